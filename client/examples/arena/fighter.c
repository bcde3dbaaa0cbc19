#include "fighter.h"

#include <sinew/math.h>

#include <string.h>

enum { FULL_HEALTH = 100, HEAD_DAMAGE = 12, BODY_DAMAGE = 5 };
enum { FALL_TICKS = 12, SWAP_TICKS = 6, STAGGER_DEGREES = 5 };

/* Red comes back sooner than a shot's rewind, so that shots at its last life meet the next. */
static const int corpse_ticks[BOTS] = {8, 60};
static const sinew_point spawn_points[BOTS][2] = {{{-6, 0, -5}, {-6, 0, 5}},
                                                  {{6, 0, -5}, {6, 0, 5}}};

static void add_event(fighter *self, sinew_event event)
{
    self->events[self->event_count++] = event;
}

void fighter_start(fighter *self, sinew_character_id character, sinew_character_id rival)
{
    *self = (fighter){.character = character, .health = FULL_HEALTH};
    add_event(self, (sinew_event){SINEW_EVENT(TRACK), .track = {"gaze", rival, "Chest"}});
}

bool fighter_wound(fighter *self, const char *hitbox, int64_t tick)
{
    self->health -= strcmp(hitbox, "head") == 0 ? HEAD_DAMAGE : BODY_DAMAGE;
    if (self->health > 0) {
        return false;
    }
    /* Its hitboxes stay, on a layer that bullets do not meet. */
    add_event(self, (sinew_event){SINEW_EVENT(LAYERS), .layers = LAYER_CORPSE});
    self->died_at = tick;
    self->deaths++;
    return true;
}

/* The same character lives on. The teleport keeps its hair from whipping and the clients from
 * gliding it across the arena; the tag tells this life's hitboxes from the last one's. */
static void respawn(fighter *self, int64_t tick)
{
    self->life++;
    self->health = FULL_HEALTH;
    self->swapped_at = 0;
    add_event(self, (sinew_event){SINEW_EVENT(SWAP), .swap = {"rifle"}});
    add_event(self, (sinew_event){SINEW_EVENT(TELEPORT), .teleport = {SINEW_TELEPORT_RESET}});
    add_event(self, (sinew_event){SINEW_EVENT(TAG), .tag = self->life});
    add_event(self, (sinew_event){SINEW_EVENT(LAYERS), .layers = LAYER_LIVING});
    narrate(tick, "%s respawns", name_of(self->character));
}

/* The last stride of its run, falling over backwards. */
static sinew_frame fall(fighter *self, sinew_point centre, int64_t tick)
{
    sinew_frame frame = run_round(centre, self->character, self->died_at, &self->stride);
    float fallen = sinew_min((float)(tick - self->died_at) / FALL_TICKS, 1);
    sinew_quat tilt = sinew_quat_about((sinew_vec3){1, 0, 0}, -fallen * SINEW_PI / 2);
    frame.root.rotation = sinew_quat_mul(frame.root.rotation, tilt);
    frame.tick = tick;
    return frame;
}

sinew_frame fighter_frame(fighter *self, int64_t tick)
{
    if (self->health <= 0 && tick - self->died_at > corpse_ticks[self->character - 1]) {
        respawn(self, tick);
    }
    sinew_point centre = spawn_points[self->character - 1][self->life % 2];
    sinew_frame frame = self->health > 0 ? run_round(centre, self->character, tick, &self->stride)
                                         : fall(self, centre, tick);
    frame.events = self->events;
    frame.event_count = self->event_count;
    self->event_count = 0;
    return frame;
}

/* How far the stack has bent the spine from its animation. */
static double flinch_degrees(const fighter *self, const sinew_output *pose)
{
    sinew_quat animated = self->stride.bones[SINEW_MANNEQUIN_SPINE].rotation;
    sinew_quat bend =
        sinew_quat_mul(sinew_quat_inverse(animated), pose->bones[SINEW_MANNEQUIN_SPINE].rotation);
    return (double)(sinew_quat_angle(bend) / SINEW_RADIANS_PER_DEGREE);
}

/* A fighter who staggers at half health drops its rifle and draws a pistol. */
void fighter_see(fighter *self, const sinew_output *pose)
{
    double flinch = flinch_degrees(self, pose);
    bool wounded = self->health > 0 && self->health <= FULL_HEALTH / 2;
    if (wounded && self->swapped_at == 0 && flinch > STAGGER_DEGREES) {
        add_event(self,
                  (sinew_event){SINEW_EVENT(SWAP), .swap = {"pistol", seconds_at(SWAP_TICKS)}});
        self->swapped_at = pose->tick;
        self->flinch_at_swap = flinch;
    } else if (self->swapped_at != 0 && pose->tick == self->swapped_at + SWAP_TICKS) {
        self->swaps++;
        self->flinches_kept += flinch > self->flinch_at_swap / 2;
        narrate(pose->tick, "%s has drawn a pistol in mid-flinch: %.0f degrees before, %.0f after",
                name_of(self->character), self->flinch_at_swap, flinch);
    }
}
