#include "clip/root_motion.h"

#include "math/algebra.h"
#include "rig/rig.h"

/* Metres. A performer who starts farther than this from the origin is moved onto it. */
#define FARTHEST_START 0.5f

/* Sway is what comes and goes within about a stride, and is no wider than this. */
#define STRIDE_SECONDS 1.0
#define WIDEST_SWAY 0.1f   /* Metres. */
#define WIDEST_SWING 0.35f /* Radians. */

static bool moves(const sinew_rig *rig, const sinew_transform *poses, size_t pose_count,
                  sinew_bone bone)
{
    const sinew_transform *first = &poses[bone];
    sinew_bone parent = rig->links[bone].parent;
    sinew_affine above =
        parent == SINEW_NO_BONE ? sinew_affine_identity() : rig->rest_in_skeleton[parent];
    for (size_t i = 1; i < pose_count; i++) {
        const sinew_transform *now = &poses[i * rig->count + (size_t)bone];
        sinew_vec3 way =
            sinew_affine_vector(&above, sinew_vec3_sub(now->translation, first->translation));
        if (sinew_vec3_length(way) > 1e-3f ||
            fabsf(sinew_quat_dot(now->rotation, first->rotation)) < 0.99999f) {
            return true;
        }
    }
    return false;
}

/* The highest bone that moves, among the hips and those above them; without hips, among all. */
static sinew_bone find_carrier(const sinew_rig *rig, const sinew_transform *poses,
                               size_t pose_count)
{
    sinew_bone hips = sinew_rig_role_bone(rig, sinew_humanoid_find("Hips"));
    for (size_t rank = 0; rank < rig->count; rank++) {
        sinew_bone bone = rig->order[rank];
        if ((hips == SINEW_NO_BONE || sinew_rig_descends(rig, hips, bone)) &&
            moves(rig, poses, pose_count, bone)) {
            return bone;
        }
    }
    return SINEW_NO_BONE;
}

/* A body that is upside down has no heading, so the turn follows its twist only while upright. */
static float follow_turn(float turn, sinew_quat since_start)
{
    float upright = since_start.w * since_start.w + since_start.y * since_start.y;
    float twist = sinew_quat_twist(since_start, sinew_axis(1));
    return turn + sinew_wrap_angle(twist - turn) * sinew_clamp(4 * upright - 1, 0, 1);
}

static bool ends_as_it_begins(const sinew_rig *rig, const sinew_transform *poses, size_t pose_count,
                              sinew_bone carrier)
{
    const sinew_transform *last = &poses[(pose_count - 1) * rig->count];
    for (sinew_bone bone = 0; (size_t)bone < rig->count; bone++) {
        if (bone != carrier &&
            fabsf(sinew_quat_dot(poses[bone].rotation, last[bone].rotation)) < 0.999f) {
            return false;
        }
    }
    return true;
}

/* One of x, z and the turn, at each pose. */
typedef struct channel {
    const sinew_clip_source *source;
    double *values, *trend, *spare;
} channel;

/* Each result is the mean of width values of a ring, of which the first is `back` before it. */
static void average(const double *values, size_t count, size_t width, size_t back, double *means)
{
    double sum = 0;
    for (size_t i = 0; i < width; i++) {
        sum += values[i];
    }
    for (size_t i = 0; i < count; i++) {
        means[(i + back) % count] = sum / (double)width;
        sum += values[(i + width) % count] - values[i];
    }
}

static double progress(const sinew_clip_source *source, size_t pose)
{
    return pose + 1 == source->pose_count ? 1 : (double)pose / (source->duration * source->rate);
}

/* A clip that is cut in mid-stride ends at another point of its swing, which is no turn. */
static bool ends_within_swing(const channel *c)
{
    size_t last = c->source->pose_count - 1;
    double net = c->values[last], low = 0, high = 0;
    for (size_t i = 0; i < last; i++) {
        double swing = c->values[i] - net * progress(c->source, i);
        low = swing < low ? swing : low;
        high = swing > high ? swing : high;
    }
    return fabs(net) < high - low && fabs(net) < 2 * (double)WIDEST_SWING;
}

/* Takes the sway out of the values. They are smoothed as laps that each gain net, so that a loop's
 * pose still closes, and one stride gives a steady speed. */
static void remove_sway(const channel *c, double net, float widest)
{
    size_t lap = c->source->pose_count - 1;
    size_t width = (size_t)(STRIDE_SECONDS * c->source->rate) + 1;
    width = width < lap ? width : lap;
    for (size_t i = 0; i < lap; i++) {
        c->trend[i] = c->values[i] - net * progress(c->source, i);
    }
    average(c->trend, lap, width, 0, c->spare);
    average(c->spare, lap, width, width - 1, c->trend);
    float first = 0;
    for (size_t i = 0; i <= lap; i++) {
        double smooth = c->trend[i < lap ? i : 0] + net * progress(c->source, i);
        float sway = sinew_clamp((float)(c->values[i] - smooth), -widest, widest);
        first = i == 0 ? sway : first;
        c->values[i] -= (double)(sway - first);
    }
}

/* Where a bone has gone, and how far it has turned, since the first pose. */
typedef struct path {
    channel x, z, turn;
} path;

static void trace(const path *way, const sinew_transform *poses, sinew_bone bone,
                  sinew_affine *skeleton)
{
    const sinew_clip_source *source = way->x.source;
    sinew_rig_to_skeleton(source->rig, poses, skeleton);
    sinew_quat unturn = sinew_quat_inverse(sinew_affine_rotation(&skeleton[bone]));
    sinew_vec3 start = skeleton[bone].origin;
    float turn = 0;
    for (size_t i = 0; i < source->pose_count; i++) {
        sinew_rig_to_skeleton(source->rig, &poses[i * source->rig->count], skeleton);
        turn = follow_turn(turn, sinew_quat_mul(sinew_affine_rotation(&skeleton[bone]), unturn));
        way->x.values[i] = (double)(skeleton[bone].origin.x - start.x);
        way->z.values[i] = (double)(skeleton[bone].origin.z - start.z);
        way->turn.values[i] = (double)turn;
    }
}

static void take_out(const path *way, sinew_transform *poses, sinew_bone bone,
                     sinew_affine *skeleton, sinew_root_key *keys)
{
    const sinew_rig *rig = way->x.source->rig;
    sinew_bone parent = rig->links[bone].parent;
    sinew_rig_to_skeleton(rig, poses, skeleton);
    sinew_vec3 start = skeleton[bone].origin, rest = rig->rest_in_skeleton[bone].origin;
    sinew_vec3 away = sinew_vec3_flatten(sinew_vec3_sub(start, rest), sinew_axis(1));
    sinew_vec3 held = sinew_vec3_length(away) > FARTHEST_START ? rest : start;
    held.y = start.y = 0;
    for (size_t i = 0; i < way->x.source->pose_count; i++) {
        sinew_transform *pose = &poses[i * rig->count];
        sinew_rig_to_skeleton(rig, pose, skeleton);
        float turn = (float)way->turn.values[i];
        sinew_vec3 gone = {(float)way->x.values[i], 0, (float)way->z.values[i]};
        sinew_quat heading = sinew_quat_about(sinew_axis(1), turn);
        sinew_vec3 place =
            sinew_vec3_sub(sinew_vec3_add(gone, held), sinew_quat_rotate(heading, held));
        keys[i] = (sinew_root_key){place.x, place.z, turn};

        sinew_affine now = skeleton[bone], to_parent = sinew_affine_identity();
        now.origin = sinew_vec3_sub(sinew_vec3_sub(now.origin, start), gone);
        sinew_affine back =
            sinew_affine_from(&(sinew_transform){held, sinew_quat_inverse(heading), {1, 1, 1}});
        sinew_affine in_place = sinew_affine_mul(&back, &now);
        if (parent == SINEW_NO_BONE || sinew_affine_invert(&skeleton[parent], &to_parent)) {
            sinew_affine local = sinew_affine_mul(&to_parent, &in_place);
            pose[bone] = sinew_affine_split(&local);
        }
    }
}

bool sinew_root_motion_extract(const sinew_clip_source *source, sinew_arena *arena,
                               sinew_transform *poses, sinew_root_key *keys)
{
    const sinew_rig *rig = source->rig;
    size_t count = source->pose_count;
    sinew_bone bone = find_carrier(rig, poses, count);
    if (bone == SINEW_NO_BONE) {
        return true;
    }
    sinew_affine *skeleton = sinew_arena_allocate(arena, rig->count, sizeof *skeleton);
    double *rows = sinew_arena_allocate(arena, count, 5 * sizeof *rows);
    if (!skeleton || !rows) {
        return false;
    }
    double *trend = rows + 3 * count, *spare = rows + 4 * count;
    path way = {{source, rows, trend, spare},
                {source, rows + count, trend, spare},
                {source, rows + 2 * count, trend, spare}};
    trace(&way, poses, bone, skeleton);
    /* A bone above the hips is the animator's own root, and has no sway. */
    sinew_bone hips = sinew_rig_role_bone(rig, sinew_humanoid_find("Hips"));
    if (hips == SINEW_NO_BONE || bone == hips) {
        bool turns = ends_as_it_begins(rig, poses, count, bone) || !ends_within_swing(&way.turn);
        remove_sway(&way.x, way.x.values[count - 1], WIDEST_SWAY);
        remove_sway(&way.z, way.z.values[count - 1], WIDEST_SWAY);
        remove_sway(&way.turn, turns ? way.turn.values[count - 1] : 0, WIDEST_SWING);
    }
    take_out(&way, poses, bone, skeleton, keys);
    return true;
}
