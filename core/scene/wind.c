#include "scene/wind.h"

#include "base/check.h"
#include "base/hash.h"
#include "math/elementary.h"

#define DEFAULT_GUST_PERIOD 2.0
#define CROSSWIND_SHARE 0.35f

sinew_status sinew_wind_check(const sinew_wind *wind, sinew_error *error)
{
    sinew_status status = sinew_check_vector(wind->velocity, "velocity", error);
    if (status == SINEW_OK) {
        status = sinew_check_range((double)wind->gust, 0, 1000, "gust", error);
    }
    if (status == SINEW_OK && wind->gust_period != 0) {
        status = sinew_check_range((double)wind->gust_period, 1.0 / 64, 3600, "gust_period", error);
    }
    return status;
}

/* Each part from -1 to 1. */
static sinew_vec3 random_vector(uint32_t seed, double knot)
{
    uint64_t hash = SINEW_HASH_START;
    sinew_hash_integer(&hash, seed);
    sinew_hash_integer(&hash, (uint64_t)(int64_t)knot);
    float parts[3];
    for (uint64_t i = 0; i < 3; i++) {
        sinew_hash_integer(&hash, i);
        parts[i] = (float)(hash >> 40) / (1 << 23) - 1;
    }
    return (sinew_vec3){parts[0], parts[1], parts[2]};
}

sinew_vec3 sinew_wind_at(const sinew_wind *wind, sinew_point place, double time)
{
    if (wind->gust == 0) {
        return wind->velocity;
    }
    sinew_vec3 way = sinew_vec3_unit(wind->velocity);
    double downwind = place.x * (double)way.x + place.y * (double)way.y + place.z * (double)way.z;
    double speed = (double)sinew_max(sinew_vec3_length(wind->velocity), 5);
    double period = wind->gust_period > 0 ? (double)wind->gust_period : DEFAULT_GUST_PERIOD;

    /* A gust and its lull make two knots. */
    double phase = 2 * (time - downwind / speed) / period;
    double knot = sinew_floor(phase);
    float t = (float)(phase - knot);
    sinew_vec3 noise = sinew_vec3_lerp(random_vector(wind->seed, knot),
                                       random_vector(wind->seed, knot + 1), t * t * (3 - 2 * t));
    if (!sinew_vec3_is_zero(way)) {
        noise = sinew_vec3_add_scaled(noise, sinew_vec3_flatten(noise, way), CROSSWIND_SHARE - 1);
    }
    return sinew_vec3_add_scaled(wind->velocity, sinew_vec3_limit(noise, 1), wind->gust);
}
