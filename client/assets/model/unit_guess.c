#include "model/unit_guess.h"

#include "base/json_build.h"

#include <sinew/math.h>

/* The longest side of the box round the first skeleton: a person's height, or their arm span. */
static double measure(const sinew_bone_def *bones, size_t count, sinew_vec3 *places)
{
    sinew_vec3 low = {0}, high = {0};
    for (size_t i = 1; i < count && bones[i].parent != SINEW_NO_BONE; i++) {
        sinew_vec3 p = places[i] =
            sinew_vec3_add(places[bones[i].parent], bones[i].rest.translation);
        low = (sinew_vec3){sinew_min(low.x, p.x), sinew_min(low.y, p.y), sinew_min(low.z, p.z)};
        high = (sinew_vec3){sinew_max(high.x, p.x), sinew_max(high.y, p.y), sinew_max(high.z, p.z)};
    }
    sinew_vec3 sides = sinew_vec3_sub(high, low);
    return (double)sinew_max(sides.x, sinew_max(sides.y, sides.z));
}

double sinew_guess_unit(sinew_reader *reader, const sinew_bone_def *bones, size_t count)
{
    static const double person = 1.7;
    static const struct {
        const char *name;
        double metres, smallest, largest;
    } units[] = {
        {"metres", 1, 0.5, 3},
        {"the CMU database's unit", 0.056444, 20, 38},
        {"inches", 0.0254, 45, 85},
        {"centimetres", 0.01, 85, 300},
        {"millimetres", 0.001, 850, 3000},
    };
    sinew_vec3 *places = sinew_reader_allocate(reader, count, sizeof *places);
    double size = places ? measure(bones, count, places) : 0;
    bool measurable = size > 1e-6 && size < 1e30;
    double unit = measurable ? sinew_round_digits(person / size, 3) : 1;
    const char *name = measurable ? "to make it human-sized" : "metres";
    for (size_t i = 0; i < SINEW_COUNT(units); i++) {
        if (size >= units[i].smallest && size < units[i].largest) {
            unit = units[i].metres;
            name = units[i].name;
        }
    }
    sinew_reader_warn(reader, "guessed a unit of %g m (%s), so the skeleton measures %.2f m", unit,
                      name, size * unit);
    return unit;
}
