#include "fighter.h"

#include <sinew/math.h>

#include <string.h>

enum { FULL_HEALTH = 100, HEAD_DAMAGE = 12, BODY_DAMAGE = 5 };
enum { SWAP_TICKS = 6, STAGGER_DEGREES = 3, ROUTINE_TICKS = 4 * TICK_RATE };

/* Red comes back sooner than a shot's rewind, so that shots at its last life meet the next. */
static const int corpse_ticks[BOTS] = {8, 150};

static const sinew_setting limp = {"strength", SINEW_NUMBER(0)};

static void add_event(fighter *self, sinew_event event)
{
    self->events[self->event_count++] = event;
}

static void play(fighter *self, const char *layer, const char *motion)
{
    add_event(self, (sinew_event){SINEW_EVENT(PLAY_MOTION), .play_motion = {layer, motion}});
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
    add_event(self, (sinew_event){SINEW_EVENT(SET), .set = {"ragdoll", &limp, 1}});
    self->died_at = tick;
    self->deaths++;
    return true;
}

/* The same character lives on. The swap gives it its strength back. The teleport stands it up, and
 * keeps its hair from whipping and the clients from gliding it across the arena; the tag tells this
 * life's hitboxes from the last one's.
 */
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

/* What a bot's player would do with its keys. */
static void act(fighter *self, sinew_frame *frame)
{
    static const struct {
        int tick;
        const char *layer, *motion;
        double pitch;
    } routine[] = {
        {30, "body", "crouch", 15},
        {45, "hands", "reload", -20},
        {90, "body", "move", 0},
        {170, "body", "roll", 0},
    };
    for (size_t i = 0; i < sizeof routine / sizeof *routine; i++) {
        if ((frame->tick + (int64_t)TICK_RATE * self->character) % ROUTINE_TICKS ==
            routine[i].tick) {
            play(self, routine[i].layer, routine[i].motion);
            self->aim = (sinew_assignment){"aim", SINEW_VECTOR(0, routine[i].pitch, 0)};
            frame->variables = &self->aim;
            frame->variable_count = 1;
        }
    }
}

sinew_frame fighter_frame(fighter *self, int64_t tick)
{
    if (self->health <= 0 && tick - self->died_at > corpse_ticks[self->character - 1]) {
        respawn(self, tick);
    }
    sinew_point centre = spawn_points[self->character - 1][self->life % 2];
    sinew_frame frame = run_round(centre, self->character, self->health > 0 ? tick : self->died_at);
    frame.tick = tick;
    /* It faces the other side all the way round, so its legs run, strafe and back away by turns. */
    frame.root.rotation =
        sinew_quat_about(sinew_axis(1), centre.x < 0 ? SINEW_PI / 2 : -SINEW_PI / 2);
    if (self->health > 0) {
        act(self, &frame);
    }
    frame.events = self->events;
    frame.event_count = self->event_count;
    self->event_count = 0;
    return frame;
}

/* No clip bends the spine, so this is all the flinch's. */
static double flinch_degrees(const sinew_output *pose)
{
    float bend = sinew_quat_angle(pose->bones[SINEW_MANNEQUIN_SPINE].rotation);
    return (double)(bend / SINEW_RADIANS_PER_DEGREE);
}

/* A fighter who staggers at half health drops its rifle and draws a pistol. */
void fighter_see(fighter *self, const sinew_output *pose)
{
    for (size_t i = 0; i < pose->notice_count; i++) {
        if (strcmp(pose->notices[i].name, "resting") == 0) {
            narrate(pose->tick, "%s comes to rest on its %s", name_of(self->character),
                    pose->notices[i].value > 0.5    ? "back"
                    : pose->notices[i].value < -0.5 ? "front"
                                                    : "side");
        }
    }
    double flinch = flinch_degrees(pose);
    bool wounded = self->health > 0 && self->health <= FULL_HEALTH / 2;
    bool staggers = flinch > STAGGER_DEGREES && flinch > self->last_flinch + 1;
    self->last_flinch = flinch;
    if (wounded && self->swapped_at == 0 && staggers) {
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
