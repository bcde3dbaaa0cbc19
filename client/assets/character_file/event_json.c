#include "character_file/event_json.h"

#include "character_file/known_keys.h"
#include "character_file/stack_json.h"
#include "support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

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

static void read_set(const sinew_field *body, sinew_event *event)
{
    sinew_check_file_keys(*body, sinew_set_event_keys);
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
    event->set = (sinew_set_event){modifier, settings.items, settings.count};
}

static void read_bind(const sinew_field *body, sinew_event *event)
{
    sinew_check_row_keys(*body, sinew_bind_event_rows);
    sinew_bind_event bind = {.modifier = required_text(body, "modifier")};
    bind.path = required_text(body, "field");
    bind.variable = optional_text(body, "variable");
    event->bind = bind;
}

static void read_tween(const sinew_field *body, sinew_event *event)
{
    sinew_check_row_keys(*body, sinew_tween_event_rows);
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
    event->tween = tween;
}

static void read_hit(const sinew_field *body, sinew_event *event)
{
    sinew_check_keys(*body, "direction strength bone point blast_radius");
    sinew_hit_event hit = {.direction = sinew_as_vector(sinew_required(body, "direction"), zero)};
    hit.strength = sinew_as_float(sinew_member(body, "strength"), SINEW_DEFAULT_HIT_STRENGTH);
    hit.bone = optional_text(body, "bone");
    hit.has_point = sinew_given(sinew_member(body, "point"));
    hit.point = sinew_as_point(sinew_member(body, "point"));
    event->hit = hit;
    event->blast_radius = sinew_as_number(sinew_member(body, "blast_radius"), 0);
}

static void read_impulse(const sinew_field *body, sinew_event *event)
{
    sinew_check_keys(*body, "modifier force torque");
    sinew_impulse_event impulse = {.modifier = optional_text(body, "modifier")};
    impulse.force = sinew_as_vector(sinew_member(body, "force"), zero);
    impulse.torque = sinew_as_vector(sinew_member(body, "torque"), zero);
    event->impulse = impulse;
}

static void read_insert(const sinew_field *body, sinew_event *event)
{
    sinew_check_keys(*body, "modifier index");
    sinew_modifier_def *modifier = sinew_reader_allocate(body->reader, 1, sizeof *modifier);
    if (modifier) {
        *modifier = sinew_as_modifier(sinew_required(body, "modifier"));
    }
    event->insert = (sinew_insert_event){modifier, as_stack_index(sinew_member(body, "index"))};
}

static void read_move(const sinew_field *body, sinew_event *event)
{
    sinew_check_keys(*body, "modifier index");
    const char *modifier = required_text(body, "modifier");
    event->move = (sinew_move_event){modifier, as_stack_index(sinew_required(body, "index"))};
}

static void read_swap(const sinew_field *body, sinew_event *event)
{
    sinew_check_keys(*body, "profile fade");
    const char *profile = required_text(body, "profile");
    event->swap = (sinew_swap_event){profile, sinew_as_number(sinew_member(body, "fade"), 0)};
}

static void read_state(const sinew_field *body, sinew_event *event)
{
    sinew_check_keys(*body, "state duration");
    const char *state = required_text(body, "state");
    sinew_field duration = sinew_member(body, "duration");
    event->enter = (sinew_state_event){state, sinew_given(duration), sinew_as_number(duration, 0)};
}

static void read_track(const sinew_field *body, sinew_event *event)
{
    sinew_check_keys(*body, "variable character bone offset");
    sinew_track_event track = {.variable = required_text(body, "variable")};
    track.character = as_uint32(sinew_required(body, "character"));
    track.bone = track.character ? required_text(body, "bone") : optional_text(body, "bone");
    track.offset = sinew_as_vector(sinew_member(body, "offset"), zero);
    event->track = track;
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

static void read_reset(const sinew_field *body, sinew_event *event)
{
    sinew_check_row_keys(*body, sinew_reset_event_rows);
    event->reset.modifier = optional_text(body, "modifier");
}

static void read_teleport(const sinew_field *body, sinew_event *event)
{
    sinew_check_keys(*body, "mode");
    event->teleport.mode =
        (sinew_teleport_mode)sinew_as_choice(sinew_member(body, "mode"), "keep reset");
}

static void read_play(const sinew_field *body, sinew_event *event)
{
    sinew_check_row_keys(*body, sinew_play_event_rows);
    event->play.modifier = required_text(body, "modifier");
    sinew_field fade = sinew_member(body, "fade");
    if (sinew_given(sinew_member(body, "motion")) || sinew_given(fade)) {
        const char *motion = required_text(body, "motion");
        event->kind = SINEW_EVENT_PLAY_MOTION;
        event->play_motion = (sinew_play_event){event->play.modifier, motion, sinew_given(fade),
                                                sinew_as_number(fade, 0)};
    }
}

static void read_remove(const sinew_field *body, sinew_event *event)
{
    event->remove.modifier = sinew_as_text(only(body, "modifier"));
}

static void read_lod(const sinew_field *body, sinew_event *event)
{
    event->lod = (int32_t)sinew_as_integer(only(body, "level"), 0, UINT8_MAX, 0);
}

static void read_layers(const sinew_field *body, sinew_event *event)
{
    event->layers = as_uint32(only(body, "bits"));
}

static void read_tag(const sinew_field *body, sinew_event *event)
{
    event->tag = as_tag(only(body, "value"));
}

static void read_place(const sinew_field *body, sinew_event *event)
{
    sinew_check_keys(*body, "piece translation rotation teleport time");
    sinew_field translation = sinew_member(body, "translation");
    sinew_field rotation = sinew_member(body, "rotation"), time = sinew_member(body, "time");
    sinew_place_event place = {.piece = required_text(body, "piece")};
    place.has_translation = sinew_given(translation);
    place.translation = sinew_as_point(translation);
    place.has_rotation = sinew_given(rotation);
    place.rotation = sinew_as_rotation(rotation);
    place.teleport = sinew_as_bool(sinew_member(body, "teleport"), false);
    event->place = place;
    event->has_time = sinew_given(time);
    event->time = sinew_as_number(time, 0);
}

static sinew_command as_property_set_command(sinew_field body)
{
    const char *name = required_text(&body, "name");
    return sinew_property_set_command(body.reader, sinew_as_property_set(body, name, "name"));
}

/* All that a list of events may hold. Only a frames file may hold those that have no kind. */
static const struct event_reader {
    const char *name;
    sinew_event_kind kind;
    void (*read)(const sinew_field *body, sinew_event *event);
    sinew_command (*as_command)(sinew_field body);
} event_readers[] = {
    {"set", SINEW_EVENT_SET, read_set},
    {"bind", SINEW_EVENT_BIND, read_bind},
    {"tween", SINEW_EVENT_TWEEN, read_tween},
    {"reset", SINEW_EVENT_RESET, read_reset},
    {"teleport", SINEW_EVENT_TELEPORT, read_teleport},
    {"hit", SINEW_EVENT_HIT, read_hit},
    {"impulse", SINEW_EVENT_IMPULSE, read_impulse},
    {"play", SINEW_EVENT_PLAY, read_play},
    {"insert", SINEW_EVENT_INSERT, read_insert},
    {"remove", SINEW_EVENT_REMOVE, read_remove},
    {"move", SINEW_EVENT_MOVE, read_move},
    {"swap", SINEW_EVENT_SWAP, read_swap},
    {"enter", SINEW_EVENT_ENTER, read_state},
    {"leave", SINEW_EVENT_LEAVE, read_state},
    {"track", SINEW_EVENT_TRACK, read_track},
    {"lod", SINEW_EVENT_LOD, read_lod},
    {"layers", SINEW_EVENT_LAYERS, read_layers},
    {"tag", SINEW_EVENT_TAG, read_tag},
    {"place", SINEW_EVENT_PLACE, read_place},
    {"shot"},
    {"wind", .as_command = sinew_as_wind_command},
    {"property_set", .as_command = as_property_set_command},
};

static const struct event_reader *find_reader(const char *name)
{
    for (size_t i = 0; i < SINEW_COUNT(event_readers); i++) {
        if (strcmp(event_readers[i].name, name) == 0) {
            return &event_readers[i];
        }
    }
    return NULL;
}

static void fail_unknown_event(sinew_field body)
{
    sinew_guess guess = {.wanted = body.key};
    for (size_t i = 0; i < SINEW_COUNT(event_readers); i++) {
        sinew_guess_offer(&guess, event_readers[i].name);
    }
    sinew_error error;
    sinew_fail_unknown(&error, SINEW_NOT_FOUND, NULL, "event", &guess);
    sinew_field_adopt(*body.parent, &error);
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
    const struct event_reader *found = find_reader(body.key);
    if (!found) {
        fail_unknown_event(body);
    } else if (!found->read) {
        sinew_field_fail(body, SINEW_INVALID, "belongs in a frames file");
    } else {
        event.kind = found->kind;
        found->read(&body, &event);
    }
    return event;
}

bool sinew_as_frame_command(sinew_field body, sinew_command *command)
{
    const struct event_reader *found = body.json ? find_reader(body.key) : NULL;
    if (!found || !found->as_command) {
        return false;
    }
    *command = found->as_command(body);
    return true;
}

sinew_query sinew_as_shot(sinew_field body)
{
    sinew_check_keys(body, "origin direction time strength radius range max_distance mask "
                           "max_contacts every_hitbox meets_untrusted overlap");
    sinew_query shot = {.size = sizeof shot};
    shot.origin = sinew_as_point(sinew_required(&body, "origin"));
    bool is_overlap = sinew_as_bool(sinew_member(&body, "overlap"), false);
    shot.direction = sinew_as_vector(
        is_overlap ? sinew_member(&body, "direction") : sinew_required(&body, "direction"), zero);
    shot.has_time = sinew_given(sinew_member(&body, "time"));
    shot.time = sinew_as_number(sinew_member(&body, "time"), 0);
    shot.strength = sinew_as_float(sinew_member(&body, "strength"), 0);
    shot.radius = sinew_as_float(sinew_member(&body, "radius"), 0);
    shot.kind = is_overlap         ? SINEW_QUERY_OVERLAP
                : shot.radius != 0 ? SINEW_QUERY_SWEEP
                                   : SINEW_QUERY_RAY;
    shot.max_distance = sinew_as_number(sinew_member(&body, "max_distance"), 0);
    shot.mask = as_uint32(sinew_member(&body, "mask"));
    shot.has_range = sinew_given(sinew_member(&body, "range"));
    shot.range = sinew_as_number(sinew_member(&body, "range"), 0);
    shot.max_contacts = as_uint32(sinew_member(&body, "max_contacts"));
    shot.every_hitbox = sinew_as_bool(sinew_member(&body, "every_hitbox"), false);
    shot.meets_untrusted = sinew_as_bool(sinew_member(&body, "meets_untrusted"), false);
    return shot;
}

sinew_command sinew_as_wind_command(sinew_field body)
{
    sinew_check_row_keys(body, sinew_wind_rows);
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
