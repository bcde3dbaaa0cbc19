/* Real legs. Each foot keeps its animated height over its own ground, and the pelvis over the
 * lowest of those.
 *
 * Easing a height would leave feet behind on every slope and lift. So only a jump in it is eased:
 * the part of its change that neither the ground's slope and speed nor the root's steady climb
 * explains. A root that hops up a step is such a jump too, and so the body does not hop with it. */

#include "modifiers/foot_ik/foot_ik.h"

#include "modifiers/shared/goal.h"
#include "modifiers/shared/motion.h"

/* Seconds. */
#define LOOK_AHEAD 0.13f
#define STAYS_UNEVEN 0.3f

/* How fast means fade, 1/s. */
#define HOPPING_RATE 4
#define CROUCH_RATE 1

#define LEVEL_GROUND 0.99f /* The upward part of its normal. */
#define MOST_ROLL (45 * SINEW_RADIANS_PER_DEGREE)
#define KEPT_CROUCH 0.5f
#define TIGHTEST_ANKLE (45 * SINEW_RADIANS_PER_DEGREE) /* Between the shin and the sole. */

/* In legs' lengths, and seconds. */
#define TRAILING 0.25f /* Behind the hip. */
#define ROUNDING 1e-5f
#define FARTHEST_AHEAD 0.35f
#define TOUCHING 0.03f     /* A root that is this near the ground is on it. */
#define TIGHTEST_FOLD 0.3f /* From the hip to the ankle. */
#define JUMPING_SPEED 1.5f /* Of the root, up or down. */
#define ROLLING_SPEED 0.4f /* Of a planted foot's ankle. Any faster, it slides. */
#define STILL_SPEED 0.05f
#define MOST_ACCELERATION 60 /* Of a root that climbs. Any more is a hop. */

/* A foot eases and tilts so many times as fast as the pelvis eases. Its top speed is a share of
 * interp_speed, or what steep stairs ask for at its pace. */
#define FOOT_RATE 3
#define TILT_RATE 1.5f
#define FOOT_SPEED 0.25f
#define STAIRS_SLOPE 0.75f

typedef struct stride {
    const sinew_leg *bones;
    foot_state *foot;
    stride_state *state;
    sinew_posed_leg leg;
    float planted;
    float carried;     /* The part of its lift that only follows the pelvis. */
    sinew_vec3 travel; /* Through the world on this tick, and level. */
    foot_ground ground;
} stride;

/* The root's rise on this tick, and the part of that which it does not keep up. */
typedef struct root_motion {
    float rise, hop;
} root_motion;

static sinew_vec3 level(sinew_vec3 v)
{
    return (sinew_vec3){v.x, 0, v.z};
}

/* The one that is nearer to zero, or zero if it lies between them. */
static float lesser(float a, float b)
{
    return sinew_clamp(a, sinew_min(b, 0), sinew_max(b, 0));
}

void sinew_foot_ik_tune(const void *settings, const void *plan, float seconds, void *tuning)
{
    const foot_ik_settings *ik = settings;
    *(foot_ik_tuning *)tuning = (foot_ik_tuning){
        sinew_ease_share(ik->interp_speed, seconds),
        sinew_ease_share(FOOT_RATE * ik->interp_speed, seconds),
        sinew_ease_share(TILT_RATE * ik->interp_speed, seconds),
        sinew_ease_share(HOPPING_RATE, seconds),
        sinew_ease_share(CROUCH_RATE, seconds),
        sinew_max(sinew_cos(ik->max_tilt * SINEW_RADIANS_PER_DEGREE), STEEPEST_GROUND),
    };
    (void)plan;
}

static const foot_ik_tuning *tuning_of(const sinew_step *step)
{
    return step->tuning;
}

/* ---- Looking ---- */

/* Fills in the travel, and returns where a swinging or a sliding foot is bound. That goes by its
 * speed past the body, which dies away before it lands, so that it is not lifted for a step that it
 * never gets to. */
static sinew_vec3 look_ahead(const sinew_step *step, stride *s)
{
    sinew_vec3 was = s->state->ankle, now = s->leg.ankle;
    s->state->ankle = sinew_vec3_sanitise(now);
    if (sinew_vec3_is_zero(was)) {
        return was;
    }
    s->travel = level(sinew_vec3_sub(now, sinew_affine_point(&step->carry, was)));
    sinew_vec3 way = sinew_vec3_unit(s->travel);
    float past = sinew_vec3_dot(sinew_vec3_sub(now, was), way),
          travel = sinew_vec3_length(s->travel);
    float slip = past < 0 ? ROLLING_SPEED * s->leg.length * step->seconds : 0;
    float swing = sinew_max(sinew_min(fabsf(past), travel) - slip, 0);
    return sinew_vec3_scale(
        way, sinew_min(swing * LOOK_AHEAD / step->seconds, FARTHEST_AHEAD * s->leg.length));
}

static void find_ground(const sinew_step *step, size_t index, stride *s)
{
    sinew_vec3 ahead = look_ahead(step, s);
    s->ground = sinew_given_sole_ground(step, index, &s->leg);
    if (!s->ground.is_found) {
        float lift = s->foot->lift + step->carry.origin.y; /* Where it was in the world. */
        s->ground = sinew_sole_ground(step, &s->leg, ahead, lift, s->state->is_on_edge != 0);
    }
    s->state->is_on_edge = s->ground.is_on_edge;
}

/* Returns the height of the highest ground, or -INFINITY for none. */
static float survey(const sinew_step *step, const stride *strides, size_t count, gait_state *gait)
{
    float lowest = INFINITY, highest = -INFINITY;
    bool is_uneven = false;
    for (const stride *s = strides; s < strides + count; s++) {
        if (s->ground.is_found) {
            lowest = sinew_min(lowest, s->ground.point.y);
            highest = sinew_max(highest, s->ground.point.y);
            is_uneven |= s->ground.is_uneven || s->ground.normal.y < LEVEL_GROUND;
        }
    }
    is_uneven |= highest - lowest > TOUCHING * strides->leg.length;
    gait->uneven_for = is_uneven ? STAYS_UNEVEN : sinew_max(gait->uneven_for - step->seconds, 0);
    return highest;
}

/* A root that leaves even ground at speed, or any ground by far, has jumped. It is in the air until
 * it lands or hangs still. */
static bool is_in_air(const sinew_step *step, const sinew_posed_leg *leg, const gait_state *gait,
                      float ground, float speed)
{
    bool is_even = gait->uneven_for == 0;
    if (ground == -INFINITY) {
        return true;
    }
    float gap = !is_even                 ? 0.5f * sinew_leg_range(step->settings, leg)
                : gait->is_airborne != 0 ? 0
                                         : TOUCHING * leg->length;
    if (-ground <= gap) {
        return false;
    }
    if (gait->is_airborne != 0) {
        return sinew_max(fabsf(speed), fabsf(gait->climb)) > STILL_SPEED * leg->length;
    }
    float fast = JUMPING_SPEED * leg->length;
    return fabsf(lesser(speed, gait->climb)) > fast ||
           (is_even && speed > fast && sinew_is_level_ahead(step, leg, ground));
}

static root_motion watch_root(const sinew_step *step, const stride *strides, size_t count,
                              gait_state *gait)
{
    float ground = survey(step, strides, count, gait);
    float rise = -step->carry.origin.y, speed = rise / step->seconds;
    bool was_airborne = gait->is_airborne != 0, is_uneven = gait->uneven_for > 0;
    gait->is_airborne = is_in_air(step, &strides->leg, gait, ground, speed);

    float lifted = lesser(speed, strides->ground.climb);
    float steady = lifted + lesser(speed - lifted, gait->climb - lifted);
    float gain = is_uneven ? MOST_ACCELERATION * strides->leg.length * step->seconds : INFINITY;
    gait->climb = sinew_sanitise(sinew_clamp(speed, steady - gain, steady + gain));
    bool was_moved = fabsf(rise) > sinew_leg_range(step->settings, &strides->leg); /* No step. */
    if (was_moved || was_airborne || gait->is_airborne != 0) {
        gait->hopping = 0;
        return (root_motion){rise, 0};
    }
    float hop = speed - steady - gait->hopping;
    gait->hopping = sinew_sanitise(
        sinew_lerp(gait->hopping, is_uneven ? speed - steady : 0, tuning_of(step)->hopping_share));
    return (root_motion){rise, hop * step->seconds};
}

/* ---- Easing ---- */

/* For one tick. */
static float top_speed(const sinew_step *step, const stride *s)
{
    const foot_ik_settings *ik = step->settings;
    return ik->interp_speed > 0 ? FOOT_SPEED * ik->interp_speed * s->leg.length * step->seconds
                                : INFINITY;
}

static void ease_foot(const sinew_step *step, root_motion root, const gait_state *gait, stride *s)
{
    float share = tuning_of(step)->foot_share;
    const foot_ik_settings *ik = step->settings;
    const foot_ground *ground = &s->ground;
    float range = sinew_leg_range(ik, &s->leg);
    bool is_airborne = gait->is_airborne != 0;
    float weight = is_airborne ? 0 : s->planted;
    float height = ground->is_found ? sinew_clamp(ground->point.y, -range, range) : 0;
    height = fabsf(height) < ROUNDING * s->leg.length ? 0 : height;
    /* Low ground does not pull a foot that is in the air, but lets it sink with the pelvis. */
    s->carried = is_airborne ? 0 : (1 - weight) * sinew_clamp(gait->rise, sinew_min(height, 0), 0);
    float aim = height < 0 ? weight * height + s->carried : height, change = aim - s->state->aim;

    float explained = ground->climb * step->seconds -
                      sinew_vec3_dot(ground->normal, s->travel) / ground->normal.y;
    float jump = lesser(change + root.rise - explained, change + root.hop);
    float error = s->foot->lift - s->state->aim - jump;
    float fastest = sinew_max(top_speed(step, s), STAIRS_SLOPE * sinew_vec3_length(s->travel));
    s->foot->lift = sinew_sanitise(aim + error - sinew_clamp(error * share, -fastest, fastest));
    s->state->aim = sinew_sanitise(aim);

    s->state->slide = sinew_vec3_sanitise(
        sinew_vec3_lerp(s->state->slide, sinew_vec3_scale(ground->slide, weight), share));
    sinew_vec3 normal = step->first ? UP : sinew_affine_vector(&step->carry, s->foot->normal);
    s->foot->normal = sinew_vec3_sanitise(sinew_vec3_lerp(
        normal, sinew_vec3_lerp(UP, ground->normal, weight), tuning_of(step)->tilt_share));
}

static sinew_vec3 goal_of(const stride *s)
{
    /* A tilted foot holds its ankle as far from the slope, which is higher above it. */
    float upright = sinew_clamp(sinew_vec3_unit(s->foot->normal).y, 0.5f, 1);
    float ankle_height = sinew_max(s->leg.ankle.y - sinew_leg_height(&s->leg), 0);
    sinew_vec3 goal = sinew_vec3_add(s->leg.ankle, s->state->slide);
    goal.y += s->foot->lift + ankle_height * (1 / upright - 1);
    return goal;
}

/* Over the lowest foot. That alone would bob by the whole rise of each stride, so a body that is
 * under way keeps some of its crouch while its feet pass one another. */
static float pelvis_aim(const sinew_step *step, const stride *strides, size_t count,
                        gait_state *gait)
{
    float lowest = INFINITY, mean = 0;
    for (const stride *s = strides; s < strides + count; s++) {
        lowest = sinew_min(lowest, s->foot->lift - s->carried);
        mean += (s->foot->lift - s->carried) / (float)count;
    }
    bool travels = sinew_vec3_length(level(step->carry.origin)) >
                   STILL_SPEED * strides->leg.length * step->seconds;
    gait->under_way =
        sinew_sanitise(sinew_lerp(gait->under_way, travels, tuning_of(step)->pelvis_share));
    float share = travels && gait->uneven_for > 0 ? tuning_of(step)->crouch_share
                                                  : tuning_of(step)->pelvis_share;
    gait->crouch = sinew_sanitise(sinew_max(mean - lowest, (1 - share) * gait->crouch));
    return sinew_min(lowest, mean - KEPT_CROUCH * gait->crouch);
}

/* It hurries where a planted foot would be out of reach, or a leg folded flat. */
static void ease_pelvis(const sinew_step *step, root_motion root, const stride *strides,
                        size_t count, gait_state *gait)
{
    float highest = INFINITY, lowest = -INFINITY;
    for (const stride *s = strides; s < strides + count; s++) {
        sinew_vec3 goal = goal_of(s);
        float slack = -sinew_leg_shortfall(s->leg.hip, goal, s->leg.reach);
        float room = sinew_leg_shortfall(s->leg.hip, goal, TIGHTEST_FOLD * s->leg.length);
        slack = s->planted > 0 ? sinew_max(slack, sinew_min(s->foot->lift, 0)) : INFINITY;
        highest = sinew_min(highest, slack + (1 - s->planted) * s->leg.length);
        lowest = sinew_max(lowest, sinew_min(-room, 0));
    }
    float rise = sinew_lerp(gait->rise - root.hop, pelvis_aim(step, strides, count, gait),
                            tuning_of(step)->pelvis_share);
    float needed = sinew_max(sinew_min(rise, highest), lowest) - rise;
    float most = top_speed(step, strides) / 2;
    gait->rise =
        sinew_sanitise(rise + sinew_clamp(needed * tuning_of(step)->foot_share, -most, most));
}

/* ---- Bending ---- */

/* That which a foot turns about as its heel rises. */
static sinew_vec3 roll_axis(const sinew_posed_leg *leg)
{
    return sinew_vec3_unit(sinew_vec3_cross(sinew_vec3_sub(leg->ankle, leg->heel),
                                            sinew_vec3_sub(leg->ball, leg->heel)));
}

static float ankle_angle(const sinew_posed_leg *leg)
{
    sinew_vec3 shin = sinew_vec3_sub(leg->knee, leg->ankle),
               up = sinew_vec3_sub(leg->ankle, leg->heel);
    return SINEW_PI / 2 - sinew_vec3_angle_about(up, shin, roll_axis(leg));
}

/* A foot that is left on a higher step rolls onto its toes, as no ankle could keep it flat. */
static void raise_heel(sinew_pose *pose, const stride *s, float under_way)
{
    sinew_vec3 forward = level(sinew_vec3_unit(sinew_vec3_sub(s->leg.ball, s->leg.heel)));
    float behind = -sinew_vec3_dot(sinew_vec3_sub(s->leg.ankle, s->leg.hip), forward);
    float weight = under_way * sinew_min(behind / (TRAILING * s->leg.length), 1);
    if (!(weight > 0)) {
        return;
    }
    sinew_posed_leg bent = sinew_leg_read(pose, s->bones);
    float excess = sinew_min(ankle_angle(&s->leg), TIGHTEST_ANKLE) - ankle_angle(&bent);
    if (excess <= 0) {
        return;
    }
    sinew_quat roll = sinew_quat_about(roll_axis(&bent), weight * sinew_min(excess, MOST_ROLL));
    sinew_vec3 to_ankle = sinew_quat_rotate(roll, sinew_vec3_sub(bent.ankle, bent.ball));
    sinew_leg_reach(pose, s->bones, sinew_vec3_add(bent.ball, to_ankle), roll);
    if (s->bones->toes != SINEW_NO_BONE) {
        sinew_pose_turn(
            pose, s->bones->toes,
            sinew_quat_nlerp(sinew_quat_identity(), sinew_quat_inverse(roll), s->planted));
    }
}

static void bend(sinew_pose *pose, const stride *s, float drop, float under_way)
{
    sinew_vec3 goal = goal_of(s), moved = sinew_vec3_sub(goal, s->leg.ankle);
    moved.y += drop;
    if (sinew_vec3_is_zero(moved) && sinew_vec3_is_zero(level(s->foot->normal))) {
        return;
    }
    sinew_vec3 span = sinew_vec3_add(sinew_vec3_sub(s->leg.ankle, s->leg.hip), moved);
    sinew_leg_reach(pose, s->bones,
                    sinew_vec3_add(s->leg.hip, sinew_vec3_limit(span, s->leg.reach)),
                    sinew_quick_arc(UP, s->foot->normal));
    raise_heel(pose, s, under_way);
}

float sinew_legs_step(const sinew_step *step, sinew_pose *pose, float least_drop)
{
    const foot_ik_plan *plan = step->plan;
    foot_ik_state *state = step->state;
    gait_state *gait = (gait_state *)((char *)state + plan->gait);

    stride strides[MAX_FEET];
    size_t count = 0;
    for (size_t i = 0; i < plan->count; i++) {
        if (!plan->feet[i].is_proxy) {
            stride *s = &strides[count];
            *s = (stride){&plan->feet[i].leg, &state->feet[i], &gait->strides[count],
                          sinew_leg_read(pose, &plan->feet[i].leg)};
            s->planted = sinew_leg_planted(&s->leg);
            find_ground(step, i, s);
            count++;
        }
    }
    if (count == 0) {
        return least_drop;
    }
    root_motion root = watch_root(step, strides, count, gait);
    for (size_t i = 0; i < count; i++) {
        ease_foot(step, root, gait, &strides[i]);
    }
    ease_pelvis(step, root, strides, count, gait);
    float drop = sinew_max(0 - gait->rise, least_drop);
    for (size_t i = 0; i < count; i++) {
        bend(pose, &strides[i],
             sinew_rig_descends(step->rig, strides[i].bones->thigh, plan->pelvis) ? drop : 0,
             gait->under_way);
    }
    return drop;
}
