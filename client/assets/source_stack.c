#include "source_stack.h"

#include "base/json_build.h"

#include <sinew/math.h>
#include <sinew/stance.h>

#include <string.h>

typedef struct connection {
    sinew_reader *reader;
    const sinew_model *source;
    const sinew_rig *rig; /* NULL if the source is no clip. */
} connection;

static bool has_role(const sinew_rig *rig, const char *role)
{
    return sinew_rig_role_bone(rig, sinew_humanoid_find(role)) != SINEW_NO_BONE;
}

/* Returns the index of the first entry of a type, after adding one at place if there is none. */
static size_t require_entry(sinew_reader *reader, json_t *stack, const char *type, size_t place)
{
    for (size_t i = 0; i < json_array_size(stack); i++) {
        if (json_object_get(json_array_get(stack, i), type)) {
            return i;
        }
    }
    json_t *entry = json_pack("{s:{}}", type);
    sinew_reader_check_allocation(reader,
                                  json_array_insert_new(stack, place, entry) == 0 ? entry : NULL);
    return place;
}

/* Takes over value, which is NULL for a setting's default. */
static void tell(const connection *c, json_t *settings, const char *key, json_t *value)
{
    if (c->rig) {
        json_object_del(settings, key);
    }
    if (value && json_is_object(settings) && !json_object_get(settings, key)) {
        sinew_put(c->reader, settings, key, json_incref(value));
    }
    json_decref(value);
}

static void connect_profile(const connection *c, json_t *profile)
{
    const char *gaze = c->source->gaze_bone;
    json_t *stack = json_object_get(profile, "stack");
    if (c->rig && json_is_object(profile)) {
        stack = json_is_array(stack) ? stack : sinew_put(c->reader, profile, "stack", json_array());
        size_t retarget = require_entry(c->reader, stack, "retarget", 0);
        if (gaze && has_role(c->rig, "Head") &&
            (has_role(c->rig, "LeftEye") || has_role(c->rig, "RightEye"))) {
            require_entry(c->reader, stack, "eye_gaze", retarget + 1);
        }
    }
    for (size_t i = 0; i < json_array_size(stack); i++) {
        json_t *entry = json_array_get(stack, i);
        tell(c, json_object_get(entry, "retarget"), "source_is_t_pose",
             c->source->declares_t_pose ? json_true() : NULL);
        tell(c, json_object_get(entry, "eye_gaze"), "source_bone", gaze ? json_string(gaze) : NULL);
    }
}

static void connect_profiles(const connection *c, json_t *document)
{
    connect_profile(c, document);
    json_t *profiles = json_object_get(document, "profiles");
    for (void *at = json_object_iter(profiles); at; at = json_object_iter_next(profiles, at)) {
        connect_profile(c, json_object_iter_value(at));
    }
}

void sinew_describe_source(sinew_reader *reader, json_t *document, const sinew_model *source)
{
    connect_profiles(&(connection){reader, source}, document);
}

void sinew_connect_clip(sinew_reader *reader, json_t *document, const sinew_model *clip,
                        const sinew_rig *rig)
{
    connect_profiles(&(connection){reader, clip, rig}, document);
}

void sinew_warn_of_rest(sinew_reader *reader, const sinew_rig *rig, const sinew_rig *other,
                        const char *what)
{
    unsigned faults = sinew_rest_faults(rig) & ~(unsigned)(SINEW_REST_STOOPS | SINEW_REST_ASKEW);
    if (!faults || !has_role(other, "Hips")) {
        return;
    }
    size_t count = sinew_rig_bone_count(rig);
    sinew_stance stance = {rig, sinew_reader_allocate(reader, count, sizeof *stance.locals),
                           sinew_reader_allocate(reader, count, sizeof *stance.skeleton)};
    if (!sinew_reader_ok(reader)) {
        return;
    }
    memcpy(stance.locals, sinew_rig_rest(rig), count * sizeof *stance.locals);
    sinew_rig_to_skeleton(rig, stance.locals, stance.skeleton);
    sinew_reader_warn(
        reader, "the %s's rest is no standing pose, %s", what,
        sinew_stance_stand_up(&stance, faults, sinew_quat_identity())
            ? "so one is worked out from its skeleton"
            : "and none can be worked out without a head and two legs that are apart; "
              "retargeting will go wrong");
}
