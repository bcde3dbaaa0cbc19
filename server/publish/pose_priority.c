/* Every character gets a least rate, which is as high as part of the bandwidth allows. The rest
 * goes to the nearest, by the inverse square of their distance, which is their area on the screen.
 *
 * The rates only rank what waits to be sent. Sending stops when the bytes are spent, and goes on
 * while any are left, so a poor estimate here never breaks a budget or wastes one. */
#include "publish/pose_priority.h"

#include "publish/watch_group.h"

static const double NEAR_METRES = 8; /* All within this count alike. */
static const float LEAST_RATE_SHARE = 0.55f, HIGHEST_LEAST_RATE = 10;
static const float PLANNED_SHARE = 0.85f; /* The rest is for headers, whole poses and lost ones. */

/* For so long after a step, a move of its body or a hit, a character counts as having had it. */
static const double RECENT_SECONDS = 0.5;
static const float STILL_FACTOR = 0.5f, HIT_FACTOR = 2;
static const float USUAL_BYTES = 48, STILL_BYTES = 24;

/* Between poses that come rarely, the straight path is further off than a coarse grid is. */
static const struct {
    float precision, least_rate;
} levels[] = {{0.001f, 24}, {0.004f, 12}, {0.016f, 0}};

/* A change of precision costs a whole pose, so the rate must be this far past a threshold. */
static const float HYSTERESIS = 1.2f;

static float size_of(const sinew_pose_priority *priority)
{
    return priority->size > 0 ? priority->size : USUAL_BYTES;
}

static float activity(const sinew_pose_priority *priority, double now)
{
    const sinew_room_character *character = priority->character;
    if (now - character->hit_at < RECENT_SECONDS) {
        return HIT_FACTOR;
    }
    return now - character->moved_at < RECENT_SECONDS || size_of(priority) > STILL_BYTES
               ? 1
               : STILL_FACTOR;
}

float sinew_priority_lateness(const sinew_pose_priority *priority, double seconds, double now)
{
    float rate = (priority->rate > 0 ? priority->rate : 1) * activity(priority, now);
    float lateness = (float)seconds * rate;
    /* Bytes that are left over go to the nearest, so that the rare keep a steady pace. */
    return lateness >= 1 ? lateness : lateness * priority->nearness;
}

void sinew_priority_note_delta(sinew_pose_priority *priority, size_t bytes)
{
    priority->size = size_of(priority) + ((float)bytes - size_of(priority)) / 4;
}

float sinew_priority_precision(const sinew_pose_priority *priority, float finest)
{
    return priority->coarseness > 0 ? fmaxf(levels[priority->coarseness].precision, finest)
                                    : finest;
}

bool sinew_is_standard_precision(float precision)
{
    size_t i = 0;
    while (i < SINEW_COUNT(levels) && levels[i].precision != precision) {
        i++;
    }
    return i < SINEW_COUNT(levels);
}

/* ---- Planning ---- */

typedef struct plan {
    char *first;
    size_t count, stride;
    float least_rate;
} plan;

static sinew_pose_priority *item(const plan *p, size_t index)
{
    return (void *)(p->first + index * p->stride);
}

/* NULL if it is nowhere. */
static const sinew_point *position_of(const sinew_member *member)
{
    const sinew_room *room = member->room;
    const sinew_watch_budget *budget = &member->watcher.budget;
    const sinew_room_character *followed = sinew_room_find_character(room, budget->follows);
    if (followed && followed->step > 0 && sinew_sees(member, followed)) {
        return &followed->position;
    }
    if (budget->has_position) {
        return &budget->position;
    }
    for (size_t i = 0; !sinew_is_authority(member) && i < room->characters.count; i++) {
        const sinew_room_character *own = sinew_room_character_at(room, i);
        if (own->owner == member && own->step > 0) {
            return &own->position;
        }
    }
    return NULL;
}

static float nearness(const sinew_point *from, sinew_point to)
{
    const double farthest_square = 1e8, near_square = NEAR_METRES * NEAR_METRES;
    if (!from) {
        return 1;
    }
    double x = to.x - from->x, y = to.y - from->y, z = to.z - from->z;
    double square = x * x + y * y + z * z;
    return square <= near_square
               ? 1
               : (float)(near_square / (square < farthest_square ? square : farthest_square));
}

static float rate_at(const plan *p, const sinew_pose_priority *priority, float near_rate)
{
    float rate = near_rate * priority->nearness;
    rate = rate > p->least_rate ? rate : p->least_rate;
    return rate < priority->most_rate ? rate : priority->most_rate;
}

/* The rate for a nearness of 1 that spends the bandwidth, found by halving its logarithm's range.
 * Each one's rate holds, for now, its bytes for each pose a second. */
static float find_near_rate(const plan *p, float bandwidth)
{
    enum { HALVINGS = 10 };
    float low = 0.01f, high = 1e8f;
    for (int i = 0; i < HALVINGS; i++) {
        float middle = sqrtf(low * high), spent = 0;
        for (size_t k = 0; k < p->count; k++) {
            const sinew_pose_priority *at = item(p, k);
            spent += at->rate * rate_at(p, at, middle);
        }
        *(spent > bandwidth ? &high : &low) = middle;
    }
    return low;
}

static uint8_t coarseness_for(uint8_t present, float rate)
{
    uint8_t level = 0;
    while (rate < levels[level].least_rate * (level < present ? HYSTERESIS : 1 / HYSTERESIS)) {
        level++;
    }
    return level;
}

void sinew_priorities_plan(const sinew_member *member, double bandwidth, sinew_pose_priority *first,
                           size_t count, size_t stride)
{
    double now = sinew_room_budget_clock(member->room);
    plan p = {(char *)first, count, stride};
    const sinew_point *position = position_of(member);
    float tick_rate = (float)sinew_world_tick_rate(member->room->world);
    float wanted_rate = (float)member->watcher.group->terms->rate, bytes = 0;
    for (size_t i = 0; i < count; i++) {
        sinew_pose_priority *at = item(&p, i);
        bool is_streaming = now - at->character->stepped_at < RECENT_SECONDS;
        int64_t ticks = at->character->tick - at->character->tick_before;
        float frame_rate = ticks > 1 ? fmaxf(tick_rate / (float)ticks, 1) : tick_rate;
        at->most_rate = wanted_rate > 0 ? fminf(wanted_rate, frame_rate) : frame_rate;
        at->nearness = nearness(position, at->character->position);
        at->rate = is_streaming ? size_of(at) * activity(at, now) : 0;
        bytes += at->rate;
    }
    p.least_rate = fminf(LEAST_RATE_SHARE * (float)bandwidth / (bytes + 1), HIGHEST_LEAST_RATE);
    float near_rate = find_near_rate(&p, PLANNED_SHARE * (float)bandwidth);
    for (size_t i = 0; i < count; i++) {
        sinew_pose_priority *at = item(&p, i);
        at->rate = rate_at(&p, at, near_rate);
        at->coarseness =
            at->rate < at->most_rate
                ? coarseness_for(at->coarseness, at->rate * fmaxf(activity(at, now), 1))
                : 0;
    }
}
