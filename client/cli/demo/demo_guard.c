#include "demo/demo_guard.h"

#include <sinew/math.h>

#include <math.h>
#include <string.h>

/* The stairs rise along -z, and the last step is a landing. */
#define LANE 3.5
#define WIDTH 1.6f
#define FOOT (-0.9)
#define TREAD 0.27
#define RISE 0.18
#define LANDING 1.1
#define POST (FOOT - TREAD * (SINEW_GUARD_STEPS - 0.4))

#define MOST_WOUNDS 3.5
#define HEALING 0.25 /* Wounds a second. */
#define RISING_SECONDS 2.2
#define WALKING_SPEED 1.1
#define TURNING_SPEED 4.0f

sinew_piece_def sinew_demo_guard_step(int index)
{
    static const char *const names[SINEW_GUARD_STEPS] = {"step 1", "step 2", "step 3", "step 4",
                                                         "step 5", "step 6", "step 7", "landing"};
    double height = RISE * (index + 1), depth = index + 1 < SINEW_GUARD_STEPS ? TREAD : LANDING;
    return (sinew_piece_def){sizeof(sinew_piece_def),
                             names[index],
                             {LANE, height / 2, FOOT - TREAD * index - depth / 2},
                             .box = {WIDTH, (float)height, (float)depth}};
}

static void add_event(sinew_demo_guard *guard, sinew_event event)
{
    guard->events[guard->event_count++] = event;
}

static void enter(sinew_demo_guard *guard, sinew_guard_phase phase)
{
    guard->phase = phase;
    guard->phase_time = 0;
    guard->wounds = 0;
}

static void respawn(sinew_demo_guard *guard)
{
    static const sinew_setting strong = {"strength", SINEW_NUMBER(1)};
    add_event(guard, (sinew_event){SINEW_EVENT(SET), .set = {"ragdoll", &strong, 1}});
    add_event(guard, (sinew_event){SINEW_EVENT(TELEPORT), .teleport = {SINEW_TELEPORT_RESET}});
    guard->heading = 0;
    enter(guard, SINEW_GUARD_STANDING);
}

static void turn_to(sinew_demo_guard *guard, float heading, double seconds)
{
    float most = TURNING_SPEED * (float)seconds;
    guard->heading += sinew_clamp(sinew_wrap_angle(heading - guard->heading), -most, most);
}

/* So that there is something to see, he is shot in the back after a while. */
static void stand(sinew_demo_guard *guard, double seconds)
{
    static const struct {
        double time;
        sinew_hit_event hit;
    } shots[] = {
        {3, {{0, 0, 1}, 18, "RightUpperArm"}}, {4, {{0, 0, 1}, 18, "LeftUpperLeg"}},
        {4.8, {{0, 0, 1}, 20, "Spine"}},       {5.6, {{0, 0, 1}, 20, "Head"}},
        {5.9, {{0, 0.1f, 1}, 45, "Chest"}},
    };
    guard->place = (sinew_point){LANE, RISE * SINEW_GUARD_STEPS, POST};
    turn_to(guard, 0, seconds);
    for (size_t i = 0; i < sizeof shots / sizeof *shots; i++) {
        if (guard->phase_time >= shots[i].time && guard->phase_time - seconds < shots[i].time) {
            add_event(guard, (sinew_event){SINEW_EVENT(HIT), .hit = shots[i].hit});
        }
    }
}

/* He walks from the stairs or from before them, and from anywhere else starts afresh. */
static void go_back(sinew_demo_guard *guard, double seconds)
{
    sinew_point *place = &guard->place;
    bool is_in_lane = fabs(place->x - LANE) < (double)WIDTH / 2;
    double x = LANE - place->x, z = (is_in_lane ? POST : FOOT) - place->z, far = hypot(x, z);
    if (is_in_lane ? z > LANDING / 2 : z > 0) {
        respawn(guard);
    } else if (far < 0.03) {
        enter(guard, SINEW_GUARD_STANDING);
    } else {
        double share = fmin(WALKING_SPEED * fmin(2 * guard->phase_time, 1) * seconds / far, 1);
        double steps = fmin(fmax((FOOT - place->z) / TREAD + 0.6, 0), SINEW_GUARD_STEPS);
        turn_to(guard, sinew_atan2((float)x, (float)z), seconds);
        place->x += x * share;
        place->y += (RISE * steps * is_in_lane - place->y) * fmin(20 * seconds, 1);
        place->z += z * share;
    }
}

sinew_frame sinew_demo_guard_frame(sinew_demo_guard *guard, double time)
{
    static const sinew_setting limp = {"strength", SINEW_NUMBER(0)};
    double seconds = fmin(time - guard->time, 0.1);
    guard->time = time;
    guard->phase_time += seconds;
    guard->wounds = fmax(guard->wounds - HEALING * seconds, 0);
    if (guard->phase == SINEW_GUARD_RISING && guard->phase_time > RISING_SECONDS) {
        enter(guard, SINEW_GUARD_RETURNING);
    } else if (guard->phase == SINEW_GUARD_RETURNING) {
        go_back(guard, seconds);
    }
    if (guard->phase == SINEW_GUARD_STANDING) {
        stand(guard, seconds);
    }
    if (guard->wounds > MOST_WOUNDS && guard->phase != SINEW_GUARD_DOWN) {
        add_event(guard, (sinew_event){SINEW_EVENT(SET), .set = {"ragdoll", &limp, 1}});
        enter(guard, SINEW_GUARD_DOWN);
    }
    sinew_frame frame = {
        .size = sizeof frame,
        .root_parts = SINEW_PART_TRANSLATION | SINEW_PART_ROTATION,
        .root = {guard->place, sinew_quat_about(sinew_axis(1), guard->heading), {1, 1, 1}},
        .events = guard->events,
        .event_count = guard->event_count,
    };
    guard->event_count = 0;
    return frame;
}

void sinew_demo_guard_take_hit(sinew_demo_guard *guard)
{
    guard->wounds += guard->phase != SINEW_GUARD_DOWN;
}

static sinew_status read_back(sinew_client *client, sinew_character_id character, const char *name,
                              sinew_value *value, sinew_error *error)
{
    sinew_request get = {SINEW_REQUEST(GET), character, .modifier = "ragdoll", .path = name};
    const sinew_reply *reply;
    sinew_status status = sinew_client_call(client, &get, &reply, error);
    *value = status == SINEW_OK ? reply->value : (sinew_value)SINEW_NONE;
    return status;
}

static sinew_status get_up(sinew_demo_guard *guard, sinew_client *client,
                           sinew_character_id character, bool is_on_back, sinew_error *error)
{
    sinew_value ground, heading;
    sinew_status status = read_back(client, character, "ground", &ground, error);
    status = status == SINEW_OK ? read_back(client, character, "heading", &heading, error) : status;
    if (status != SINEW_OK) {
        return status;
    }
    guard->place = (sinew_point){ground.numbers[0], ground.numbers[1], ground.numbers[2]};
    guard->heading = (float)heading.number * SINEW_RADIANS_PER_DEGREE;
    const char *motion = is_on_back ? "rise_from_back" : "rise_from_front";
    add_event(guard, (sinew_event){SINEW_EVENT(TELEPORT)});
    add_event(guard,
              (sinew_event){SINEW_EVENT(PLAY_MOTION), .play_motion = {"body", motion, true, 0}});
    add_event(guard, (sinew_event){SINEW_EVENT(TWEEN),
                                   .tween = {"ragdoll", "strength", .to = 1, .duration = 0.7}});
    enter(guard, SINEW_GUARD_RISING);
    return SINEW_OK;
}

sinew_status sinew_demo_guard_see(sinew_demo_guard *guard, sinew_client *client,
                                  const sinew_output *pose, sinew_error *error)
{
    for (size_t i = 0; i < pose->notice_count && guard->phase == SINEW_GUARD_DOWN; i++) {
        if (strcmp(pose->notices[i].name, "resting") == 0) {
            return get_up(guard, client, pose->character, pose->notices[i].value > 0, error);
        }
        if (strcmp(pose->notices[i].name, "lost") == 0) {
            respawn(guard);
        }
    }
    return SINEW_OK;
}
