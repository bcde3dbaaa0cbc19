#include "inspect/mistakes.h"
#include "model/measure.h"
#include "support/memory.h"

#include <sinew/stance.h>

#include <stdio.h>

static bool find_offset(const sinew_rig *rig, const char *from, const char *to, sinew_vec3 *way)
{
    sinew_bone a = sinew_rig_role_bone(rig, sinew_humanoid_find(from));
    sinew_bone b = sinew_rig_role_bone(rig, sinew_humanoid_find(to));
    if (a == SINEW_NO_BONE || b == SINEW_NO_BONE) {
        return false;
    }
    const sinew_affine *rest = sinew_rig_rest_in_skeleton(rig);
    *way = sinew_vec3_sub(rest[b].origin, rest[a].origin);
    return true;
}

static size_t check_size(const sinew_asset *asset, bool is_humanoid)
{
    static const struct {
        double least, most, factor;
        const char *cause;
    } sizes[] = {
        {0, 0.05, 100, "was scaled to metres twice"},
        {20, 500, 0.01, "is in centimetres"},
        {500, 1e300, 0.001, "is in millimetres"},
    };
    double size = (double)sinew_rest_size(asset->rig);
    /* Anything else may well be tiny. */
    for (size_t i = is_humanoid ? 0 : 1; i < SINEW_COUNT(sizes); i++) {
        if (size > sizes[i].least && size <= sizes[i].most) {
            printf("  The rig measures %.4g m, so it probably %s. ", size, sizes[i].cause);
            if (asset->unit > 0) {
                printf("Give --unit %g.\n", asset->unit * sizes[i].factor);
            } else {
                printf("Its lengths need multiplying by %g.\n", sizes[i].factor);
            }
            return 1;
        }
    }
    return 0;
}

/* What the loader warns of, when it has two humanoids to retarget between. */
static bool fails_to_stand(const sinew_rig *rig)
{
    return sinew_rest_faults(rig) & (SINEW_REST_SHRUGS | SINEW_REST_LIES | SINEW_REST_POSED);
}

static size_t check_rest(const sinew_asset *asset, float lean)
{
    if (lean > 45 && asset->animation_count == 0 &&
        !(sinew_rest_faults(asset->rig) & SINEW_REST_POSED)) {
        printf("  The humanoid leans %.0f degrees at rest, so its up is probably not +Y. Turn its "
               "root bone.\n",
               (double)lean);
        return 1;
    }
    if (lean <= 45 && !fails_to_stand(asset->rig)) {
        return 0;
    }
    printf("  The rig's rest is no standing pose. %s\n",
           asset->animation_count > 0
               ? "Its clips need no change, as retargeting works one out; but to use it as a "
                 "character, give it a T-pose or an A-pose."
               : "Give it a T-pose or an A-pose.");
    return 1;
}

static size_t check_source_rest(const sinew_asset *asset)
{
    if (asset->input_rig == asset->rig || !fails_to_stand(asset->input_rig)) {
        return 0;
    }
    puts(
        "  The source rig's rest is no standing pose, so retargeting is rough. Give it a T-pose or "
        "an A-pose, or play its file as a clip, whose motion shows how it stands.");
    return 1;
}

size_t sinew_print_rig_mistakes(const sinew_asset *asset)
{
    sinew_vec3 up;
    bool is_humanoid = find_offset(asset->rig, "Hips", "Head", &up);
    size_t count = check_size(asset, is_humanoid);
    float lean = is_humanoid ? sinew_vec3_angle(up, sinew_axis(1)) / SINEW_RADIANS_PER_DEGREE : 0;
    count += check_rest(asset, lean);
    return count + check_source_rest(asset);
}
