/* Makes struck bones give way and recover.
 *
 * Each bone has a critically damped spring on a rotation vector, x'' + 2k x' + k^2 x = 0. From rest
 * with rate v, x peaks at v / (k e) after 1 / k seconds, so a hit adds strength * k * e to the
 * rate. The spring is linear, so hits add up. */

#include "math/algebra.h"
#include "modifiers/hit_reaction/anatomy.h"
#include "modifiers/hit_reaction/spread.h"
#include "modifiers/shared/built_in.h"
#include "modifiers/shared/rows.h"
#include "modifiers/types.h"
#include "rig/body.h"
#include "rig/rig.h"

#include <string.h>

#define EULERS_NUMBER 2.71828182846f
#define AT_REST 1e-6f /* Radians. */

enum { MAX_PARENTS = 64 };

typedef struct hit_settings {
    sinew_bone bone;
    float recovery_speed;
    int32_t parents;
    float falloff;
    float max_angle;
} hit_settings;

typedef struct hit_plan {
    sinew_bone bone;
    sinew_anatomy anatomy;
} hit_plan;

/* In the bone's own axes. */
typedef struct flinch {
    sinew_vec3 turn, rate;
} flinch;

/* The state is a bit for each bone that is not at rest, and then a flinch for every bone. */
enum { BITS = 32 };

static size_t words_for(const sinew_rig *rig)
{
    return (sinew_rig_bone_count(rig) + BITS - 1) / BITS;
}

static const sinew_row rows[] = {
    {SINEW_ROW(BONE, hit_settings, bone),
     .meaning = "Takes a hit that names no bone. Spine, if not given."},
    {SINEW_ROW(NUMBER, hit_settings, recovery_speed), .unit = "1/s", .initial = {5}, .min = 0.01,
     .max = 1000, .live = true, .meaning = "The reaction peaks one over this after the hit."},
    {SINEW_ROW(INTEGER, hit_settings, parents), .max = MAX_PARENTS, .live = true,
     .meaning = "How many of the struck bone's ancestors react too."},
    {SINEW_ROW(NUMBER, hit_settings, falloff), .initial = {0.5}, .max = 1, .live = true,
     .meaning = "Each ancestor's share of what its child takes."},
    {SINEW_ROW(NUMBER, hit_settings, max_angle), .unit = "degrees", .initial = {60}, .max = 180,
     .live = true, .meaning = "The most that one bone is seen to turn, and that hits add up to."},
    {0},
};

static sinew_status build(sinew_build *build)
{
    const hit_settings *hit = build->settings;
    sinew_status status = sinew_plan_bone(build, hit->bone, "bone", "Spine");
    if (status != SINEW_OK) {
        return status;
    }
    hit_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    if (!plan) {
        return SINEW_NO_MEMORY;
    }
    plan->bone = *(const sinew_bone *)build->plan;
    build->plan = plan;
    build->state_key = 0; /* A flinch outlives a change of bone. */
    /* Every bone may be flinching. A hit may go up through many, and look at all their children. */
    size_t bones = sinew_rig_bone_count(build->rig);
    size_t most_struck = MAX_PARENTS + (build->rig->joint_count > 0 ? SINEW_MOST_SPREAD : 0);
    double struck = (double)(bones < most_struck ? bones : most_struck);
    build->scratch_size = bones * sizeof(float);
    build->cost = (sinew_build_cost){
        .tick = 0.02 * (double)bones, .moves = bones, .cue = 0.08 * struck + 0.01 * (double)bones};
    size_t words = words_for(build->rig);
    status = sinew_anatomy_plan(build, &plan->anatomy);
    if (status == SINEW_OK) {
        status = sinew_build_state(build,
                                   &(sinew_state_field){"moving", SINEW_STATE_INTEGERS, 0, words});
    }
    if (status != SINEW_OK) {
        return status;
    }
    size_t floats = sinew_rig_bone_count(build->rig) * (sizeof(flinch) / sizeof(float));
    return sinew_build_state(build, &(sinew_state_field){"flinches", SINEW_STATE_FLOATS,
                                                         words * sizeof(uint32_t), floats});
}

static sinew_vec3 reach_to(sinew_pose *pose, sinew_bone from, sinew_bone to)
{
    sinew_vec3 start = sinew_pose_global(pose, from)->origin;
    return sinew_vec3_sub(sinew_pose_global(pose, to)->origin, start);
}

static bool is_negligible(sinew_vec3 v)
{
    return !(sinew_vec3_dot(v, v) > 1e-10f);
}

/* The trunk's bones are short and lie at odd angles, and the head's children are eyes and hair. So
 * they all point at the head. Zero for other bones. */
static sinew_vec3 length_in_trunk(const sinew_rig *rig, sinew_pose *pose, sinew_bone bone)
{
    int role = sinew_rig_bone_role(rig, bone);
    sinew_bone head = sinew_rig_role_bone(rig, ROLE_HEAD);
    if (role < ROLE_HIPS || role > ROLE_HEAD || head == SINEW_NO_BONE) {
        return (sinew_vec3){0, 0, 0};
    }
    return reach_to(pose, bone == head ? sinew_rig_parent(rig, bone) : bone, head);
}

/* Else toward the next humanoid bone, else the farthest child, else on from the parent. */
static sinew_vec3 length_of(const sinew_rig *rig, sinew_pose *pose, sinew_bone bone)
{
    sinew_vec3 in_trunk = length_in_trunk(rig, pose, bone);
    if (!is_negligible(in_trunk)) {
        return in_trunk;
    }
    int role = sinew_rig_bone_role(rig, bone);
    while (role >= 0 && (role = sinew_humanoid_roles()[role].next) >= 0) {
        sinew_bone next = sinew_rig_role_bone(rig, role);
        if (next != SINEW_NO_BONE && !is_negligible(reach_to(pose, bone, next))) {
            return reach_to(pose, bone, next);
        }
    }
    sinew_vec3 longest = {0, 0, 0};
    size_t count, below;
    const sinew_bone *subtree = sinew_rig_subtree(rig, bone, &count);
    for (size_t i = 1; i < count; i += below) {
        sinew_rig_subtree(rig, subtree[i], &below);
        sinew_vec3 reach = reach_to(pose, bone, subtree[i]);
        longest = sinew_vec3_dot(reach, reach) > sinew_vec3_dot(longest, longest) ? reach : longest;
    }
    if (is_negligible(longest)) {
        longest = reach_to(pose, sinew_rig_parent(rig, bone), bone);
    }
    return is_negligible(longest) ? sinew_axis(1) : longest;
}

/* In the bone's own axes: a bend of one unit with the blow, and a twist of less than one. That
 * grows with how far to the side of the bone the blow passes, compared with the bone's length. */
static sinew_vec3 turn_of_blow(const sinew_rig *rig, sinew_pose *pose, sinew_bone bone,
                               const sinew_cue *hit)
{
    sinew_affine frame = sinew_affine_rigid(sinew_pose_global(pose, bone));
    sinew_vec3 blow = sinew_affine_unrotate(&frame, hit->force);
    sinew_vec3 length = sinew_affine_unrotate(&frame, length_of(rig, pose, bone));
    sinew_vec3 along = sinew_vec3_unit(length), bend = sinew_vec3_cross(along, blow);
    bend =
        sinew_vec3_length(bend) > 1e-3f ? sinew_vec3_unit(bend) : sinew_vec3_perpendicular(along);
    if (!hit->has_point) {
        return bend;
    }
    sinew_vec3 lever = sinew_affine_unrotate(&frame, sinew_vec3_sub(hit->point, frame.origin));
    float aside = sinew_vec3_dot(sinew_vec3_cross(lever, blow), along);
    float twist = sinew_vec3_unit((sinew_vec3){aside, sinew_vec3_length(length), 0}).x;
    return sinew_vec3_add_scaled(bend, along, twist);
}

/* Adds the rate that peaks at a turn from rest. Hits pile up only to about most, or a burst would
 * snap the bone to its limit and hold it there long after. */
static void kick(flinch *f, sinew_vec3 turn, float k, float most)
{
    float gain = k * EULERS_NUMBER;
    sinew_vec3 peak = sinew_vec3_add_scaled(f->turn, f->rate, 1 / gain);
    most = sinew_max(most, sinew_max(sinew_vec3_length(peak), sinew_vec3_length(turn)));
    peak = sinew_vec3_limit(sinew_vec3_add(peak, turn), most);
    f->rate = sinew_vec3_scale(sinew_vec3_sub(peak, f->turn), gain);
}

/* A bone that several struck ones hang from takes the largest of their shares. */
static void share_with_parents(const sinew_step *step, sinew_struck_bone struck, float *shares)
{
    const hit_settings *hit = step->settings;
    for (int32_t i = 0; i <= hit->parents && struck.bone != SINEW_NO_BONE; i++) {
        shares[struck.bone] = sinew_max(shares[struck.bone], struck.share);
        struck.bone = sinew_rig_parent(step->rig, struck.bone);
        struck.share *= hit->falloff;
    }
}

static void take_hit(const sinew_step *step, sinew_pose *pose, const sinew_cue *cue,
                     uint32_t *moving, flinch *flinches)
{
    const hit_settings *hit = step->settings;
    const hit_plan *plan = step->plan;
    size_t bones = sinew_rig_bone_count(step->rig);
    float *shares = memset(step->scratch, 0, bones * sizeof *shares);
    sinew_struck_bone struck[SINEW_MOST_SPREAD];
    size_t count = sinew_spread_hit(
        step->rig, pose, cue->bone != SINEW_NO_BONE ? cue->bone : plan->bone, cue, struck);
    for (size_t i = 0; i < count; i++) {
        share_with_parents(step, struck[i], shares);
    }
    for (sinew_bone bone = 0; (size_t)bone < bones; bone++) {
        if (shares[bone] > 0) {
            sinew_vec3 turn = turn_of_blow(step->rig, pose, bone, cue);
            kick(&flinches[bone], sinew_vec3_scale(turn, shares[bone] * cue->strength),
                 hit->recovery_speed, shares[bone] * hit->max_angle * SINEW_RADIANS_PER_DEGREE);
            moving[bone / BITS] |= 1U << bone % BITS;
        }
    }
}

/* The exact solution over one tick. False once it has come to rest. */
static bool advance(flinch *f, float k, float decay, float seconds)
{
    sinew_vec3 drift = sinew_vec3_scale(sinew_vec3_add_scaled(f->rate, f->turn, k), seconds);
    f->turn = sinew_vec3_scale(sinew_vec3_add(f->turn, drift), decay);
    f->rate = sinew_vec3_scale(sinew_vec3_add_scaled(f->rate, drift, -k), decay);
    return sinew_vec3_length(f->turn) > AT_REST || sinew_vec3_length(f->rate) > AT_REST * k;
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const hit_settings *hit = step->settings;
    size_t words = words_for(step->rig);
    uint32_t *moving = step->state;
    flinch *flinches = (flinch *)(moving + words);

    sinew_cue cue;
    for (size_t cursor = 0; sinew_step_next_cue(step, &cursor, &cue);) {
        cue.point = cue.has_point ? sinew_step_hit_point(step, pose, cursor) : cue.point;
        take_hit(step, pose, &cue, moving, flinches);
    }
    const hit_plan *plan = step->plan;
    sinew_flinching flinching;
    sinew_flinching_begin(&flinching, &plan->anatomy, pose);
    float most = hit->max_angle * SINEW_RADIANS_PER_DEGREE;
    float decay = sinew_exp(-hit->recovery_speed * step->seconds);
    for (size_t word = 0; word < words; word++) {
        for (uint32_t bits = moving[word]; bits != 0; bits &= bits - 1) {
            sinew_bone bone = (sinew_bone)word * BITS + __builtin_ctz(bits);
            if ((size_t)bone >= sinew_rig_bone_count(step->rig)) {
                break; /* Only a forged snapshot sets such a bit. */
            }
            if (!advance(&flinches[bone], hit->recovery_speed, decay, step->seconds)) {
                flinches[bone] = (flinch){{0, 0, 0}, {0, 0, 0}};
                moving[word] &= ~(1U << bone % BITS);
                continue;
            }
            sinew_flinching_turn(&flinching, bone, sinew_vec3_limit(flinches[bone].turn, most));
        }
    }
    sinew_flinching_end(&flinching, most);
}

const sinew_modifier_type sinew_hit_reaction_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "hit_reaction",
    .meaning =
        "Makes the bone that a hit or a shot strikes give way with the blow and recover. Hits "
        "add up, and one off the centre also twists the bone. A humanoid's joints stay in range, "
        "and its planted feet stay planted.",
    .example = "{\"bone\": \"Spine\", \"parents\": 1}",
    .rows = rows,
    .settings_size = sizeof(hit_settings),
    .cues = SINEW_CUE_HIT,
    .build = build,
    .step = step,
};
