#include "same.h"

#include "check.h"

/* All three compare a member of *a and *b. */
#define BITS(member) assert_memory_equal(&a->member, &b->member, sizeof a->member)
#define TEXT(member) same_text(a->member, b->member)
#define EACH(member, count, same)                                                                  \
    do {                                                                                           \
        BITS(count);                                                                               \
        for (size_t i = 0; i < a->count; i++) {                                                    \
            same(&a->member[i], &b->member[i]);                                                    \
        }                                                                                          \
    } while (false)

static void same_text(const char *a, const char *b)
{
    assert_int_equal(a == NULL, b == NULL);
    assert_string_equal(a ? a : "", b ? b : "");
}

static void same_listed_text(const char *const *a, const char *const *b)
{
    same_text(*a, *b);
}

static void same_bytes(const void *a, const void *b, size_t size)
{
    if (size > 0) {
        assert_memory_equal(a, b, size);
    }
}

void same_value(const sinew_value *a, const sinew_value *b)
{
    BITS(kind);
    if (a->kind == SINEW_VALUE_BOOL) {
        BITS(boolean);
    } else if (a->kind == SINEW_VALUE_TEXT) {
        TEXT(text);
    } else if (a->kind == SINEW_VALUE_CURVE) {
        BITS(curve.count);
        same_bytes(a->curve.points, b->curve.points, a->curve.count * sizeof *a->curve.points);
    } else {
        static const size_t counts[SINEW_VALUE_GROUP + 1] = {
            [SINEW_VALUE_NUMBER] = 1, [SINEW_VALUE_VECTOR] = 3, [SINEW_VALUE_ROTATION] = 4};
        same_bytes(a->numbers, b->numbers, counts[a->kind] * sizeof(double));
    }
}

static void same_setting(const sinew_setting *a, const sinew_setting *b)
{
    TEXT(path);
    same_value(&a->value, &b->value);
}

static void same_binding(const sinew_binding *a, const sinew_binding *b)
{
    TEXT(path), TEXT(variable);
}

static void same_modifier(const sinew_modifier_def *a, const sinew_modifier_def *b)
{
    BITS(size), TEXT(name), TEXT(type);
    EACH(settings, setting_count, same_setting);
    EACH(bindings, binding_count, same_binding);
}

static void same_event(const sinew_event *a, const sinew_event *b)
{
    BITS(size), BITS(kind);
    switch (a->kind) {
    case SINEW_EVENT_SET:
        TEXT(set.modifier);
        EACH(set.settings, set.setting_count, same_setting);
        break;
    case SINEW_EVENT_BIND:
        TEXT(bind.modifier), TEXT(bind.path), TEXT(bind.variable);
        break;
    case SINEW_EVENT_TWEEN:
        TEXT(tween.modifier), TEXT(tween.path), TEXT(tween.variable), BITS(tween.to);
        BITS(tween.duration), BITS(tween.transition), BITS(tween.ease), BITS(tween.then_deactivate);
        break;
    case SINEW_EVENT_RESET:
    case SINEW_EVENT_PLAY:
    case SINEW_EVENT_REMOVE:
        TEXT(reset.modifier);
        break;
    case SINEW_EVENT_TELEPORT:
        BITS(teleport.mode);
        break;
    case SINEW_EVENT_HIT:
        BITS(hit.direction), BITS(hit.strength), TEXT(hit.bone), BITS(hit.has_point);
        BITS(hit.point);
        break;
    case SINEW_EVENT_IMPULSE:
        TEXT(impulse.modifier), BITS(impulse.force), BITS(impulse.torque);
        break;
    case SINEW_EVENT_INSERT:
        same_modifier(a->insert.modifier, b->insert.modifier), BITS(insert.index);
        break;
    case SINEW_EVENT_MOVE:
        TEXT(move.modifier), BITS(move.index);
        break;
    case SINEW_EVENT_SWAP:
        TEXT(swap.profile), BITS(swap.fade);
        break;
    case SINEW_EVENT_ENTER:
    case SINEW_EVENT_LEAVE:
        TEXT(enter.state), BITS(enter.has_duration), BITS(enter.duration);
        break;
    case SINEW_EVENT_TRACK:
        TEXT(track.variable), BITS(track.character), TEXT(track.bone), BITS(track.offset);
        break;
    case SINEW_EVENT_LOD:
    case SINEW_EVENT_LAYERS:
        BITS(layers);
        break;
    case SINEW_EVENT_TAG:
        BITS(tag);
        break;
    }
}

static void same_bone(const sinew_bone_def *a, const sinew_bone_def *b)
{
    TEXT(name), BITS(parent), BITS(rest);
}

static void same_role(const sinew_humanoid_bone *a, const sinew_humanoid_bone *b)
{
    TEXT(role), TEXT(bone);
}

static void same_variable(const sinew_variable_def *a, const sinew_variable_def *b)
{
    BITS(size), TEXT(name), same_value(&a->value, &b->value);
}

static void same_state(const sinew_state_def *a, const sinew_state_def *b)
{
    BITS(size), TEXT(name);
    EACH(enter, enter_count, same_event);
    EACH(leave, leave_count, same_event);
}

static void same_hitbox(const sinew_hitbox_def *a, const sinew_hitbox_def *b)
{
    BITS(size), TEXT(name), TEXT(bone), BITS(from), BITS(to), BITS(radius);
}

static void same_profile(const sinew_profile_def *a, const sinew_profile_def *b)
{
    BITS(size), TEXT(name), TEXT(rig), TEXT(source_rig);
    EACH(variables, variable_count, same_variable);
    EACH(stack, modifier_count, same_modifier);
    EACH(states, state_count, same_state);
    EACH(hitboxes, hitbox_count, same_hitbox);
    EACH(presets, preset_count, same_listed_text);
    assert_int_equal(a->bounds == NULL, b->bounds == NULL);
    if (a->bounds && b->bounds) {
        BITS(bounds->max_bone_offset), BITS(bounds->max_hips_offset), BITS(bounds->max_scale);
        BITS(bounds->max_root_speed), BITS(bounds->may_teleport);
    }
}

static void same_channel(const sinew_channel *a, const sinew_channel *b, size_t size)
{
    BITS(count);
    same_bytes(a->values, b->values, a->count * size);
    assert_int_equal(a->bones == NULL, b->bones == NULL);
    same_bytes(a->bones, b->bones, a->bones ? a->count * sizeof *a->bones : 0);
}

static void same_assignment(const sinew_assignment *a, const sinew_assignment *b)
{
    TEXT(variable), same_value(&a->value, &b->value);
}

static void same_frame(const sinew_frame *a, const sinew_frame *b)
{
    BITS(size), BITS(character), BITS(by_tick), BITS(time), BITS(tick), BITS(root_parts);
    if (a->root_parts & SINEW_PART_TRANSLATION) {
        BITS(root.translation);
    }
    if (a->root_parts & SINEW_PART_ROTATION) {
        BITS(root.rotation);
    }
    if (a->root_parts & SINEW_PART_SCALE) {
        BITS(root.scale);
    }
    BITS(space);
    same_channel(&a->transforms, &b->transforms, sizeof(sinew_transform));
    same_channel(&a->translations, &b->translations, sizeof(sinew_vec3));
    same_channel(&a->rotations, &b->rotations, sizeof(sinew_quat));
    same_channel(&a->scales, &b->scales, sizeof(sinew_vec3));
    EACH(variables, variable_count, same_assignment);
    EACH(events, event_count, same_event);
}

static void same_query(const sinew_query *a, const sinew_query *b)
{
    BITS(size), BITS(kind), BITS(origin), BITS(direction), BITS(radius), BITS(max_distance);
    BITS(has_time), BITS(time), BITS(mask), BITS(ignore_count), BITS(max_contacts), BITS(strength);
    same_bytes(a->ignore, b->ignore, a->ignore_count * sizeof *a->ignore);
}

void same_command(const sinew_command *a, const sinew_command *b)
{
    BITS(kind);
    switch (a->kind) {
    case SINEW_COMMAND_PUT_RIG:
        BITS(put_rig->size), TEXT(put_rig->name);
        EACH(put_rig->bones, put_rig->bone_count, same_bone);
        EACH(put_rig->humanoid, put_rig->humanoid_count, same_role);
        break;
    case SINEW_COMMAND_PUT_PROFILE:
        same_profile(a->put_profile, b->put_profile);
        break;
    case SINEW_COMMAND_PUT_PROPERTY_SET:
        BITS(put_property_set->size), TEXT(put_property_set->name), TEXT(put_property_set->type);
        EACH(put_property_set->settings, put_property_set->setting_count, same_setting);
        break;
    case SINEW_COMMAND_DROP_RIG:
    case SINEW_COMMAND_DROP_PROFILE:
    case SINEW_COMMAND_DROP_PROPERTY_SET:
        TEXT(drop);
        break;
    case SINEW_COMMAND_SPAWN:
        BITS(spawn->size), BITS(spawn->character), TEXT(spawn->profile);
        break;
    case SINEW_COMMAND_DESPAWN:
        BITS(despawn);
        break;
    case SINEW_COMMAND_STEP:
        BITS(step->size);
        EACH(step->frames, step->frame_count, same_frame);
        EACH(step->shots, step->shot_count, same_query);
        break;
    case SINEW_COMMAND_EVENTS:
        BITS(events->size), BITS(events->character);
        EACH(events->events, events->event_count, same_event);
        break;
    case SINEW_COMMAND_WIND:
        BITS(wind->size), BITS(wind->velocity), BITS(wind->gust), BITS(wind->gust_period);
        BITS(wind->seed);
        break;
    }
}

void same_placement(const sinew_placement *a, const sinew_placement *b)
{
    BITS(translation), BITS(rotation), BITS(scale);
}

static void same_notice(const sinew_notice *a, const sinew_notice *b)
{
    TEXT(modifier), TEXT(name), BITS(tick), BITS(value);
}

void same_output(const sinew_output *a, const sinew_output *b)
{
    BITS(character), BITS(tick), BITS(time), BITS(skipped_ticks), BITS(jump_tick), BITS(bone_count);
    same_placement(&a->root, &b->root);
    same_bytes(a->bones, b->bones, a->bone_count * sizeof *a->bones);
    EACH(notices, notice_count, same_notice);
}

static void same_contact(const sinew_contact *a, const sinew_contact *b)
{
    BITS(character), BITS(tag), TEXT(hitbox), TEXT(bone), BITS(point), BITS(normal), BITS(distance);
}

void same_verdict(const sinew_verdict *a, const sinew_verdict *b)
{
    BITS(status), TEXT(message);
    EACH(contacts, contact_count, same_contact);
}

void same_gizmo(const sinew_gizmo *a, const sinew_gizmo *b)
{
    BITS(shape), TEXT(role), TEXT(path), BITS(from), BITS(to), BITS(radius), BITS(angle);
}

void same_row(const sinew_row_info *a, const sinew_row_info *b)
{
    TEXT(path), BITS(kind), TEXT(unit), TEXT(meaning), BITS(required), BITS(live), BITS(has_range);
    same_value(&a->initial, &b->initial);
    if (a->has_range) {
        BITS(min), BITS(max);
    }
    EACH(choices, choice_count, same_listed_text);
}
