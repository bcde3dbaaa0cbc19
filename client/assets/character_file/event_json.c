#include "character_file/event_json.h"

#include "character_file/stack_json.h"
#include "support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* In the order of sinew_event_kind, from 1. */
#define EVENT_NAMES                                                                                \
    "set bind tween reset teleport hit impulse play insert remove move swap enter leave track "    \
    "lod layers tag"
#define FRAME_ONLY_NAMES "shot wind property_set"

static const sinew_vec3 zero = {0, 0, 0};

static const char *optional_text(const sinew_field *body, const char *key)
{
    return sinew_as_text(sinew_member(body, key));
}

static const char *required_text(const sinew_field *body, const char *key)
{
    return sinew_as_text(sinew_required(body, key));
}

static int32_t as_stack_index(sinew_field field)
{
    return (int32_t)sinew_as_integer(field, -1, SINEW_MAX_MODIFIERS, -1);
}

static uint32_t as_uint32(sinew_field field)
{
    return (uint32_t)sinew_as_integer(field, 0, UINT32_MAX, 0);
}

static sinew_set_event as_set(const sinew_field *body)
{
    sinew_check_keys(*body, "modifier field value settings");
    const char *modifier = required_text(body, "modifier");
    const char *path = optional_text(body, "field");
    sinew_field value = sinew_member(body, "value");
    sinew_field several = sinew_member(body, "settings");
    sinew_setting_builder settings = {0};
    if (path && *path && value.json && !several.json) {
        sinew_flatten(&settings, path, value);
    } else if (several.json && !path && !value.json) {
        sinew_flatten(&settings, "", several);
    } else {
        sinew_field_fail(*body, SINEW_INVALID,
                         "needs \"field\" and \"value\", or else \"settings\"");
    }
    return (sinew_set_event){modifier, settings.items, settings.count};
}

static sinew_bind_event as_bind(const sinew_field *body)
{
    sinew_check_keys(*body, "modifier field variable");
    sinew_bind_event bind = {.modifier = required_text(body, "modifier")};
    bind.path = required_text(body, "field");
    bind.variable = optional_text(body, "variable");
    return bind;
}

static sinew_tween_event as_tween(const sinew_field *body)
{
    sinew_check_keys(*body, "modifier field variable to duration transition ease then_deactivate");
    sinew_tween_event tween = {.modifier = optional_text(body, "modifier")};
    tween.path = optional_text(body, "field");
    tween.variable = optional_text(body, "variable");
    tween.to = sinew_as_number(sinew_required(body, "to"), 0);
    tween.duration = sinew_as_number(sinew_required(body, "duration"), 0);
    tween.transition =
        (sinew_transition)sinew_as_choice(sinew_member(body, "transition"), SINEW_TRANSITION_NAMES);
    tween.ease = (sinew_ease)sinew_as_choice(sinew_member(body, "ease"), SINEW_EASE_NAMES);
    tween.then_deactivate = sinew_as_bool(sinew_member(body, "then_deactivate"), false);
    if (!tween.variable && !(tween.modifier && tween.path)) {
        sinew_field_fail(*body, SINEW_INVALID,
                         "needs \"modifier\" and \"field\", or else \"variable\"");
    }
    return tween;
}

static sinew_hit_event as_hit(const sinew_field *body)
{
    sinew_check_keys(*body, "direction strength bone point");
    sinew_hit_event hit = {.direction = sinew_as_vector(sinew_required(body, "direction"), zero)};
    hit.strength = sinew_as_float(sinew_member(body, "strength"), SINEW_DEFAULT_HIT_STRENGTH);
    hit.bone = optional_text(body, "bone");
    hit.has_point = sinew_given(sinew_member(body, "point"));
    hit.point = sinew_as_point(sinew_member(body, "point"));
    return hit;
}

static sinew_impulse_event as_impulse(const sinew_field *body)
{
    sinew_check_keys(*body, "modifier force torque");
    sinew_impulse_event impulse = {.modifier = optional_text(body, "modifier")};
    impulse.force = sinew_as_vector(sinew_member(body, "force"), zero);
    impulse.torque = sinew_as_vector(sinew_member(body, "torque"), zero);
    return impulse;
}

static sinew_insert_event as_insert(const sinew_field *body)
{
    sinew_check_keys(*body, "modifier index");
    sinew_modifier_def *modifier = sinew_reader_allocate(body->reader, 1, sizeof *modifier);
    if (modifier) {
        *modifier = sinew_as_modifier(sinew_required(body, "modifier"));
    }
    return (sinew_insert_event){modifier, as_stack_index(sinew_member(body, "index"))};
}

static sinew_move_event as_move(const sinew_field *body)
{
    sinew_check_keys(*body, "modifier index");
    const char *modifier = required_text(body, "modifier");
    return (sinew_move_event){modifier, as_stack_index(sinew_required(body, "index"))};
}

static sinew_swap_event as_swap(const sinew_field *body)
{
    sinew_check_keys(*body, "profile fade");
    const char *profile = required_text(body, "profile");
    return (sinew_swap_event){profile, sinew_as_number(sinew_member(body, "fade"), 0)};
}

static sinew_state_event as_state(const sinew_field *body)
{
    sinew_check_keys(*body, "state duration");
    const char *state = required_text(body, "state");
    sinew_field duration = sinew_member(body, "duration");
    return (sinew_state_event){state, sinew_given(duration), sinew_as_number(duration, 0)};
}

static sinew_track_event as_track(const sinew_field *body)
{
    sinew_check_keys(*body, "variable character bone offset");
    sinew_track_event track = {.variable = required_text(body, "variable")};
    track.character = as_uint32(sinew_required(body, "character"));
    track.bone = track.character ? required_text(body, "bone") : optional_text(body, "bone");
    track.offset = sinew_as_vector(sinew_member(body, "offset"), zero);
    return track;
}

/* The body's one key, which is required. */
static sinew_field only(const sinew_field *body, const char *key)
{
    sinew_check_keys(*body, key);
    return sinew_required(body, key);
}

/* Text serves for the upper half of the range, which JSON's integers lack. */
static uint64_t as_tag(sinew_field field)
{
    const char *digits = json_string_value(field.json);
    if (!digits) {
        return (uint64_t)sinew_as_integer(field, 0, INT64_MAX, 0);
    }
    errno = 0;
    uint64_t tag = strtoull(digits, NULL, 10);
    if (errno != 0 || !*digits || digits[strspn(digits, "0123456789")]) {
        sinew_field_fail(field, SINEW_INVALID, "must be the digits of a 64-bit number");
    }
    return tag;
}

static void read_event(const sinew_field *body, sinew_event *event)
{
    switch (event->kind) {
    case SINEW_EVENT_SET:
        event->set = as_set(body);
        break;
    case SINEW_EVENT_BIND:
        event->bind = as_bind(body);
        break;
    case SINEW_EVENT_TWEEN:
        event->tween = as_tween(body);
        break;
    case SINEW_EVENT_RESET:
        sinew_check_keys(*body, "modifier");
        event->reset.modifier = optional_text(body, "modifier");
        break;
    case SINEW_EVENT_TELEPORT:
        sinew_check_keys(*body, "mode");
        event->teleport.mode =
            (sinew_teleport_mode)sinew_as_choice(sinew_member(body, "mode"), "keep reset");
        break;
    case SINEW_EVENT_HIT:
        event->hit = as_hit(body);
        break;
    case SINEW_EVENT_IMPULSE:
        event->impulse = as_impulse(body);
        break;
    case SINEW_EVENT_PLAY:
    case SINEW_EVENT_REMOVE:
        event->play.modifier = sinew_as_text(only(body, "modifier"));
        break;
    case SINEW_EVENT_INSERT:
        event->insert = as_insert(body);
        break;
    case SINEW_EVENT_MOVE:
        event->move = as_move(body);
        break;
    case SINEW_EVENT_SWAP:
        event->swap = as_swap(body);
        break;
    case SINEW_EVENT_ENTER:
    case SINEW_EVENT_LEAVE:
        event->enter = as_state(body);
        break;
    case SINEW_EVENT_TRACK:
        event->track = as_track(body);
        break;
    case SINEW_EVENT_LOD:
        event->lod = (int32_t)sinew_as_integer(only(body, "level"), 0, UINT8_MAX, 0);
        break;
    case SINEW_EVENT_LAYERS:
        event->layers = as_uint32(only(body, "bits"));
        break;
    case SINEW_EVENT_TAG:
        event->tag = as_tag(only(body, "value"));
        break;
    }
}

sinew_field sinew_event_body(const sinew_field *event)
{
    if (json_object_size(event->json) != 1) {
        sinew_field_fail(*event, SINEW_INVALID,
                         "an event is an object of one key, as in {\"reset\": {}}");
    }
    return sinew_first_member(event);
}

sinew_event sinew_as_event(sinew_field body)
{
    sinew_event event = {.size = sizeof event};
    if (!body.json) {
        return event;
    }
    int index = sinew_words_find(EVENT_NAMES, body.key);
    if (index >= 0) {
        event.kind = (sinew_event_kind)(index + 1);
        read_event(&body, &event);
    } else if (sinew_words_find(FRAME_ONLY_NAMES, body.key) >= 0) {
        sinew_field_fail(body, SINEW_INVALID, "belongs in a frames file");
    } else {
        sinew_field_fail_unknown(*body.parent, "event", body.key, EVENT_NAMES " " FRAME_ONLY_NAMES);
    }
    return event;
}

sinew_query sinew_as_shot(sinew_field body)
{
    sinew_check_keys(body, "origin direction time strength radius max_distance mask");
    sinew_query shot = {.size = sizeof shot};
    shot.origin = sinew_as_point(sinew_required(&body, "origin"));
    shot.direction = sinew_as_vector(sinew_required(&body, "direction"), zero);
    shot.has_time = sinew_given(sinew_member(&body, "time"));
    shot.time = sinew_as_number(sinew_member(&body, "time"), 0);
    shot.strength = sinew_as_float(sinew_member(&body, "strength"), 0);
    shot.radius = sinew_as_float(sinew_member(&body, "radius"), 0);
    shot.kind = shot.radius != 0 ? SINEW_QUERY_SWEEP : SINEW_QUERY_RAY;
    shot.max_distance = sinew_as_number(sinew_member(&body, "max_distance"), 0);
    shot.mask = as_uint32(sinew_member(&body, "mask"));
    return shot;
}

sinew_command sinew_as_wind_command(sinew_field body)
{
    sinew_check_keys(body, "velocity gust gust_period seed");
    sinew_wind *wind = sinew_reader_allocate(body.reader, 1, sizeof *wind);
    if (wind) {
        wind->size = sizeof *wind;
        wind->velocity = sinew_as_vector(sinew_member(&body, "velocity"), zero);
        wind->gust = sinew_as_float(sinew_member(&body, "gust"), 0);
        wind->gust_period = sinew_as_float(sinew_member(&body, "gust_period"), 0);
        wind->seed = as_uint32(sinew_member(&body, "seed"));
    }
    return (sinew_command){SINEW_COMMAND_WIND, .wind = wind};
}

sinew_command sinew_property_set_command(sinew_reader *reader, sinew_property_set_def def)
{
    sinew_property_set_def *kept = sinew_reader_allocate(reader, 1, sizeof *kept);
    if (kept) {
        *kept = def;
    }
    return (sinew_command){SINEW_COMMAND_PUT_PROPERTY_SET, .put_property_set = kept};
}
