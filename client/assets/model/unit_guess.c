#include "model/unit_guess.h"

#include "base/json_build.h"

#include <sinew/math.h>
#include <sinew/stance.h>

#include <math.h>
#include <string.h>

/* The top of the figure itself. What it hangs from only marks the origin of the recording. */
static sinew_bone find_top(const sinew_rig *rig, const sinew_animation *animation)
{
    sinew_bone hips = sinew_rig_role_bone(rig, sinew_humanoid_find("Hips"));
    if (hips != SINEW_NO_BONE) {
        return hips;
    }
    size_t count, below = 0;
    const sinew_bone *bones = sinew_rig_subtree(rig, sinew_rig_order(rig)[0], &count);
    if (count > 2) {
        sinew_rig_subtree(rig, bones[1], &below);
    }
    for (size_t i = 0; below > 1 && below == count - 1 && i < animation->track_count; i++) {
        const sinew_animation_track *track = &animation->tracks[i];
        if (track->bone == bones[1] && track->part == SINEW_PART_TRANSLATION) {
            return bones[1];
        }
    }
    return bones[0];
}

/* The longest side of the box round the figure as it stands: a person's height, or their arm span.
 */
static double measure(const sinew_stance *stance, const sinew_animation *animation)
{
    const sinew_rig *rig = stance->rig;
    unsigned faults = sinew_rest_faults(rig) & (SINEW_REST_POSED | SINEW_REST_SHRUGS);
    memcpy(stance->locals, sinew_rig_rest(rig), sinew_rig_bone_count(rig) * sizeof *stance->locals);
    if (faults) {
        sinew_animation_sample(animation, 0, 1, stance->locals);
    }
    sinew_bone top = find_top(rig, animation);
    stance->locals[top].translation = (sinew_vec3){0, 0, 0};
    sinew_rig_to_skeleton(rig, stance->locals, stance->skeleton);
    if (faults) {
        sinew_stance_stand_up(stance, SINEW_REST_POSED, sinew_quat_identity());
    }
    size_t count;
    const sinew_bone *bones = sinew_rig_subtree(rig, top, &count);
    sinew_vec3 low = stance->skeleton[bones[0]].origin, high = low;
    for (size_t i = 1; i < count; i++) {
        sinew_vec3 p = stance->skeleton[bones[i]].origin;
        low = (sinew_vec3){sinew_min(low.x, p.x), sinew_min(low.y, p.y), sinew_min(low.z, p.z)};
        high = (sinew_vec3){sinew_max(high.x, p.x), sinew_max(high.y, p.y), sinew_max(high.z, p.z)};
    }
    sinew_vec3 sides = sinew_vec3_sub(high, low);
    return (double)sinew_max(sides.x, sinew_max(sides.y, sides.z));
}

double sinew_guess_unit(sinew_reader *reader, const sinew_rig *rig,
                        const sinew_animation *animation)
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
    size_t count = sinew_rig_bone_count(rig);
    sinew_stance stance = {rig, sinew_reader_allocate(reader, count, sizeof *stance.locals),
                           sinew_reader_allocate(reader, count, sizeof *stance.skeleton)};
    double size = sinew_reader_ok(reader) ? measure(&stance, animation) : 0;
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

void sinew_warn_of_size(sinew_reader *reader, const sinew_rig *rig)
{
    const sinew_affine *rest = sinew_rig_rest_in_skeleton(rig);
    float low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < sinew_rig_bone_count(rig); i++) {
        low = sinew_min(low, rest[i].origin.y);
        high = sinew_max(high, rest[i].origin.y);
    }
    if (high - low > 20) {
        sinew_reader_warn(
            reader,
            "the skeleton is %.0f m tall; if the file is in centimetres, give it a unit of 0.01",
            (double)(high - low));
    }
}

static double length_of(const sinew_rig *rig, sinew_bone bone)
{
    return bone == SINEW_NO_BONE ? (double)NAN
                                 : (double)sinew_vec3_length(sinew_rig_rest(rig)[bone].translation);
}

double sinew_unit_factor(const sinew_rig *own, const sinew_rig *rig)
{
    sinew_bone count = (sinew_bone)sinew_rig_bone_count(own);
    double total = 0, wanted = 0, misfit = 0;
    for (sinew_bone bone = 0; bone < count; bone++) {
        total += length_of(own, bone);
        wanted += length_of(rig, sinew_rig_find(rig, sinew_rig_bone_name(own, bone)));
    }
    double factor = wanted / total;
    for (sinew_bone bone = 0; bone < count; bone++) {
        misfit += fabs(factor * length_of(own, bone) -
                       length_of(rig, sinew_rig_find(rig, sinew_rig_bone_name(own, bone))));
    }
    return misfit < 1e-3 * wanted && (factor < 0.1 || factor > 10) ? factor : 1;
}
