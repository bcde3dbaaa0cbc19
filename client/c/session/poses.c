/* Poses into an avatar and out of it. */
#include "session/state.h"

#include <sinew/math.h>

#include <math.h>
#include <string.h>

/* ---- Fitting the skeleton to the character's rig ---- */

void sinew_avatar_unbind(sinew_avatar *avatar)
{
    if (avatar) {
        sinew_binding_state *bound = &avatar->bound;
        sinew_compact_encoder_destroy(bound->encoder);
        sinew_compact_decoder_destroy(bound->decoder);
        sinew_arena_free(&bound->arena);
        *bound = (sinew_binding_state){.arena = {avatar->session->allocator}};
    }
}

sinew_status sinew_avatar_bind(sinew_avatar *avatar, const sinew_rig *rig, sinew_error *error)
{
    sinew_binding_state *bound = &avatar->bound;
    const sinew_rig *skeleton = avatar->skeleton ? avatar->skeleton : rig;
    size_t count = sinew_rig_bone_count(skeleton);
    sinew_codec codec = {&bound->arena, error};
    codec.status = sinew_bone_map_make(skeleton, rig, &bound->arena, &bound->map, error);
    bound->rig_bones = sinew_rig_bone_count(rig);
    bound->skeleton_bones = count;
    bound->input =
        sinew_codec_copy(&codec, sinew_rig_rest(rig), bound->rig_bones, sizeof *bound->input);
    bound->before_bones =
        sinew_codec_allocate(&codec, bound->rig_bones, sizeof *bound->before_bones);
    bound->drawn = sinew_codec_allocate(&codec, count, sizeof *bound->drawn);
    bound->changed = sinew_codec_allocate(&codec, count, sizeof *bound->changed);
    if (avatar->conversion) {
        bound->converted = sinew_codec_allocate(&codec, count, sizeof *bound->converted);
    }
    bound->is_bound = codec.status == SINEW_OK;
    bound->has_failed = !bound->is_bound;
    return codec.status;
}

/* A skeleton that does not fit is news once. */
static bool is_bound_to(sinew_avatar *avatar, const sinew_rig *rig)
{
    sinew_error error;
    if (!avatar->bound.is_bound && !avatar->bound.has_failed &&
        sinew_avatar_bind(avatar, rig, &error) != SINEW_OK) {
        sinew_news_add_fault(avatar->session, avatar, &error);
    }
    return avatar->bound.is_bound && avatar->bound.rig_bones == sinew_rig_bone_count(rig);
}

/* ---- Input ---- */

void sinew_avatar_set_input(sinew_avatar *avatar, const sinew_placement *root,
                            const sinew_transform *bones)
{
    sinew_session *session = avatar->session;
    sinew_binding_state *bound = &avatar->bound;
    const sinew_world *world = session->predicted;
    const sinew_rig *rig = world ? sinew_character_rig(world, avatar->character) : NULL;
    if (!rig || !is_bound_to(avatar, rig)) {
        return;
    }
    if (bones && sinew_character_input_rig(world, avatar->character) != rig) {
        sinew_error error;
        sinew_fail(&error, SINEW_UNSUPPORTED, "source_rig",
                   "an avatar's bones pose its own rig; retarget in the engine, or use clips");
        sinew_news_add_fault(session, avatar, &error);
        return;
    }
    const sinew_bone_pairs *pairs = &bound->map.to_rig;
    sinew_placement place = sinew_convert_placement(avatar->conversion, root);
    bound->root = sinew_bone_pairs_root(pairs, &place);
    bound->has_bones = bones != NULL;
    if (bones && avatar->conversion) {
        sinew_convert_transforms(avatar->conversion, bones, bound->converted,
                                 bound->skeleton_bones);
        bones = bound->converted;
    }
    if (bones) {
        memcpy(bound->input, bones, pairs->copy_count * sizeof *bones);
    }
    for (size_t i = pairs->copy_count; bones && i < pairs->count; i++) {
        sinew_bone_pair_carry(&pairs->items[i], bones, bound->input);
    }
    if (!avatar->has_moved) {
        avatar->has_moved = true;
        avatar->next_moved = NULL;
        *session->moved_end = avatar;
        session->moved_end = &avatar->next_moved;
    }
}

/* ---- Drawing ---- */

/* Over so short a way, a normalised lerp is as good as a slerp, and quicker. */
static sinew_transform mix(const sinew_transform *a, const sinew_transform *b, double share)
{
    sinew_transform mixed = *a;
    if (memcmp(&a->rotation, &b->rotation, sizeof a->rotation) != 0) {
        mixed.rotation = sinew_quat_nlerp(a->rotation, b->rotation, (float)share);
    }
    if (memcmp(&a->translation, &b->translation, sizeof a->translation) != 0) {
        mixed.translation = sinew_vec3_lerp(a->translation, b->translation, (float)share);
    }
    if (memcmp(&a->scale, &b->scale, sizeof a->scale) != 0) {
        mixed.scale = sinew_vec3_lerp(a->scale, b->scale, (float)share);
    }
    return mixed;
}

/* Draws a share of the way from before, which may be NULL, to output. changed may be NULL, for
 * every bone. */
static void show(sinew_avatar *avatar, const sinew_output *before, const sinew_output *output,
                 double share, const bool *changed)
{
    sinew_binding_state *bound = &avatar->bound;
    const sinew_bone_pairs *pairs = &bound->map.to_skeleton;
    /* Each conversion to an engine follows the one from it. */
    sinew_conversion conversion = avatar->conversion ? avatar->conversion + 1 : 0;
    size_t count = 0;
    for (size_t i = 0; i < pairs->copy_count; i++) {
        if (!changed || changed[i]) {
            bound->drawn[i] =
                before ? mix(&before->bones[i], &output->bones[i], share) : output->bones[i];
            bound->changed[count++] = (sinew_bone)i;
        }
    }
    for (size_t i = pairs->copy_count; i < pairs->count; i++) {
        const sinew_bone_pair *pair = &pairs->items[i];
        if (!changed || sinew_bone_pair_reads(pair, changed)) {
            sinew_bone_pair_carry(pair, output->bones, bound->drawn);
            bound->changed[count++] = pair->to;
            if (before) {
                sinew_transform later = bound->drawn[pair->to];
                sinew_bone_pair_carry(pair, before->bones, bound->drawn);
                bound->drawn[pair->to] = mix(&bound->drawn[pair->to], &later, share);
            }
        }
    }
    for (size_t i = 0; conversion && i < count; i++) {
        sinew_transform *bone = &bound->drawn[bound->changed[i]];
        sinew_convert_transforms(conversion, bone, bone, 1);
    }
    double time = before ? before->time + share * (output->time - before->time) : output->time;
    sinew_placement root =
        before ? sinew_placement_between(&before->root, &output->root, share) : output->root;
    root = sinew_bone_pairs_root(pairs, &root);
    bound->pose = (sinew_avatar_pose){
        time,         changed == NULL, sinew_convert_placement(conversion, &root),
        bound->drawn, bound->changed,  count};
    bound->has_pose = true;
}

static void draw_own(sinew_avatar *avatar)
{
    const sinew_session *session = avatar->session;
    const sinew_world *world = session->predicted;
    sinew_frame last = {sizeof last};
    if (!is_bound_to(avatar, sinew_character_rig(world, avatar->character)) ||
        !sinew_character_input(world, avatar->character, &last)) {
        return;
    }
    const sinew_output *output = sinew_character_output(world, avatar->character);
    const sinew_output *before = &avatar->bound.before;
    double time = session->time - 1.0 / sinew_world_tick_rate(world), share = 0;
    if (!before->bones || session->draws_ticks || time >= output->time ||
        before->time >= output->time || output->time > avatar->bound.step_time) {
        before = NULL;
    } else if (before->jump_tick == output->jump_tick) {
        share = fmax((time - before->time) / (output->time - before->time), 0);
    }
    show(avatar, before, output, share, sinew_character_changed_bones(world, avatar->character));
}

const sinew_avatar_pose *sinew_avatar_draw(sinew_avatar *avatar)
{
    const sinew_session *session = avatar->session;
    const sinew_watched *watched = sinew_id_map_get(&session->watched, avatar->character);
    if (sinew_avatar_is_own(avatar)) {
        /* One that has just been given over must not be held where it was last watched. */
        avatar->bound.has_pose = false;
        draw_own(avatar);
    } else if (watched && is_bound_to(avatar, watched->rig)) {
        const sinew_output *output = sinew_buffer_draw(watched->buffer, session->now);
        if (output) {
            show(avatar, NULL, output, 0, NULL);
        }
    }
    return avatar->bound.has_pose ? &avatar->bound.pose : NULL;
}
