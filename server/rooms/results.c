#include "results.h"

#include "allowance.h"

/* Generous sizes on the wire, bones aside. */
enum { POSE_BYTES = 256, VERDICT_BYTES = 256, CONTACT_BYTES = 2 * SINEW_MAX_NAME + 128 };

sinew_results sinew_results_begin(const sinew_room *room, const Sinew__V1__View *view)
{
    static const Sinew__V1__View whole = SINEW__V1__VIEW__INIT;
    return (sinew_results){.room = room, .view = view ? view : &whole};
}

sinew_status sinew_view_check(const Sinew__V1__View *view, sinew_error *error)
{
    if (!view) {
        return SINEW_OK;
    }
    if (view->space != SINEW__V1__SPACE__SPACE_LOCAL &&
        view->space != SINEW__V1__SPACE__SPACE_SKELETON) {
        return sinew_fail(error, SINEW_INVALID, "view.space", "must be local or skeleton, not %d",
                          (int)view->space);
    }
    if (view->n_bones > SINEW_MAX_BONES) {
        return sinew_fail(error, SINEW_LIMIT, "view.bones", "%zu is over the limit of %d",
                          view->n_bones, SINEW_MAX_BONES);
    }
    if (view->n_bones > 0 && view->no_bones) {
        return sinew_fail(error, SINEW_INVALID, "view.bones", "must be empty with no_bones");
    }
    return SINEW_OK;
}

static size_t bones_wanted(const Sinew__V1__View *view, const sinew_rig *rig)
{
    return view->no_bones ? 0 : view->n_bones ? view->n_bones : sinew_rig_bone_count(rig);
}

static sinew_status check_size(const sinew_results *results, sinew_error *error)
{
    return results->bytes > sinew_allowed_batch(results->asker)
               ? sinew_fail_batch(results->asker, "ask for less at a time: the reply could be",
                                  error)
               : SINEW_OK;
}

static void count_pose(sinew_results *results, const sinew_rig *rig)
{
    const Sinew__V1__View *view = results->view;
    results->pose_count++;
    results->bytes += POSE_BYTES + bones_wanted(view, rig) * sizeof(sinew_transform) +
                      view->n_bones * sizeof(sinew_bone);
    if (view->space == SINEW__V1__SPACE__SPACE_SKELETON &&
        sinew_rig_bone_count(rig) > results->skeleton_capacity) {
        results->skeleton_capacity = sinew_rig_bone_count(rig);
    }
}

void sinew_results_count_pose(sinew_results *results, sinew_character_id character)
{
    count_pose(results, sinew_character_rig(results->room->world, character));
}

sinew_status sinew_results_expect_pose(sinew_results *results, sinew_character_id character,
                                       sinew_error *error)
{
    const Sinew__V1__View *view = results->view;
    const sinew_rig *rig = sinew_character_rig(results->room->world, character);
    if (!rig) {
        return SINEW_OK;
    }
    for (size_t i = 0; rig != results->checked_rig && i < view->n_bones; i++) {
        sinew_bone bone;
        sinew_status status = sinew_rig_require(rig, view->bones[i], &bone, error);
        if (status != SINEW_OK) {
            return sinew_fail_within(error, status, "view.bones.%zu", i);
        }
    }
    results->checked_rig = rig;
    count_pose(results, rig);
    return check_size(results, error);
}

sinew_status sinew_results_expect_verdict(sinew_results *results, const sinew_query *query,
                                          sinew_error *error)
{
    size_t contacts = query->max_contacts ? query->max_contacts : 1;
    contacts = contacts < SINEW_MAX_CONTACTS ? contacts : SINEW_MAX_CONTACTS;
    results->bytes += VERDICT_BYTES + contacts * CONTACT_BYTES;
    return check_size(results, error);
}

void sinew_results_reply(sinew_results *results, const sinew_verdict *verdicts, size_t count,
                         sinew_codec *codec, Sinew__V1__ServerMessage *reply)
{
    Sinew__V1__Results *message = sinew_codec_message(codec, &sinew__v1__results__descriptor);
    if (message) {
        message->poses = sinew_codec_allocate(codec, results->pose_count, sizeof *message->poses);
        SINEW_PUT_LIST(codec, message, verdicts, &sinew_wire_verdict, verdicts, count);
    }
    results->skeleton =
        sinew_codec_allocate(codec, results->skeleton_capacity, sizeof *results->skeleton);
    reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY_RESULTS;
    reply->results = results->message = message;
}

static void find_bones(sinew_results *results, const sinew_rig *rig, sinew_codec *codec)
{
    const Sinew__V1__View *view = results->view;
    if (rig == results->posed_rig) {
        return;
    }
    results->posed_rig = rig;
    if (view->n_bones == 0) {
        results->bone_count = bones_wanted(view, rig);
        return;
    }
    results->bone_count = 0;
    results->bones = sinew_codec_allocate(codec, view->n_bones, sizeof *results->bones);
    for (size_t i = 0; results->bones && i < view->n_bones; i++) {
        sinew_bone bone = sinew_rig_find(rig, view->bones[i]);
        if (bone != SINEW_NO_BONE) {
            results->bones[results->bone_count++] = bone;
        }
    }
}

static sinew_transform without_shear(const sinew_affine *matrix)
{
    sinew_placement placed = sinew_place(&(sinew_placement)SINEW_IDENTITY, matrix);
    return (sinew_transform){matrix->origin, placed.rotation, placed.scale};
}

/* A whole local pose goes out straight from the world's memory. */
static const sinew_transform *view_bones(sinew_results *results, const sinew_rig *rig,
                                         const sinew_transform *locals, sinew_codec *codec)
{
    bool in_skeleton = results->view->space == SINEW__V1__SPACE__SPACE_SKELETON;
    size_t count = results->bone_count;
    if (count == 0 || (!in_skeleton && results->view->n_bones == 0)) {
        return locals;
    }
    sinew_transform *viewed = sinew_codec_allocate(codec, count, sizeof *viewed);
    if (viewed && in_skeleton) {
        sinew_rig_to_skeleton(rig, locals, results->skeleton);
    }
    for (size_t i = 0; viewed && i < count; i++) {
        size_t bone = results->bones ? (size_t)results->bones[i] : i;
        viewed[i] = in_skeleton ? without_shear(&results->skeleton[bone]) : locals[bone];
    }
    return viewed;
}

Sinew__V1__Pose *sinew_results_add_pose(sinew_results *results, sinew_character_id character,
                                        sinew_codec *codec)
{
    const Sinew__V1__View *view = results->view;
    const sinew_world *world = results->room->world;
    const sinew_rig *rig = sinew_character_rig(world, character);
    sinew_output *output =
        sinew_codec_copy(codec, sinew_character_output(world, character), 1, sizeof *output);
    if (!output) {
        return NULL;
    }
    find_bones(results, rig, codec);
    output->bones = view_bones(results, rig, output->bones, codec);
    output->bone_count = results->bone_count;
    Sinew__V1__Pose *pose = sinew_encode(codec, &sinew_wire_pose, NULL, output);
    if (codec->status != SINEW_OK) {
        return NULL;
    }
    SINEW_PUT_NONZERO(pose, space, view->space);
    if (results->bones && pose->transforms) {
        SINEW_PUT_ARRAY(codec, pose->transforms, bones, results->bones, results->bone_count);
    }
    if (view->hash) {
        SINEW_PUT(pose, hash, sinew_character_hash(world, character));
    }
    results->message->poses[results->message->n_poses++] = pose;
    return pose;
}
