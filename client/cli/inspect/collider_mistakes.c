#include "inspect/mistakes.h"
#include "model/measure.h"

#include <stdio.h>
#include <string.h>

/* At rest, in skeleton space. A sphere is a capsule without length. */
typedef struct collider {
    const char *name;
    sinew_bone bone; /* SINEW_NO_BONE if it is not on the character, or not enabled. */
    sinew_vec3 from, to, normal;
    float radius;
    bool is_plane, keeps_in;
} collider;

static collider read_collider(const sinew_section *item)
{
    collider c = {sinew_section_text(item, "name"), sinew_section_bone(item, "bone")};
    if (c.bone == SINEW_NO_BONE || sinew_section_number(item, "enabled") == 0) {
        return (collider){.bone = SINEW_NO_BONE};
    }
    sinew_value offset = sinew_section_value(item, "position_offset");
    sinew_value turn = sinew_section_value(item, "rotation_offset");
    const double *p = offset.numbers, *q = turn.numbers;
    sinew_affine axes =
        sinew_affine_rigid(&sinew_rig_rest_in_skeleton(item->inspected->asset->rig)[c.bone]);
    sinew_vec3 centre =
        sinew_affine_point(&axes, (sinew_vec3){(float)p[0], (float)p[1], (float)p[2]});
    sinew_quat rotation = {(float)q[0], (float)q[1], (float)q[2], (float)q[3]};
    c.normal = sinew_affine_vector(&axes, sinew_quat_rotate(rotation, sinew_axis(1)));

    bool is_capsule = sinew_section_value(item, "capsule").kind != SINEW_VALUE_NONE;
    c.is_plane = sinew_section_value(item, "plane").kind != SINEW_VALUE_NONE;
    c.radius = (float)sinew_section_number(item, is_capsule ? "capsule.radius" : "sphere.radius");
    c.keeps_in = sinew_section_number(item, is_capsule ? "capsule.inside" : "sphere.inside") != 0;
    float height = is_capsule ? (float)sinew_section_number(item, "capsule.height") : 0;
    float reach = sinew_max(height / 2 - c.radius, 0);
    c.from = sinew_vec3_add_scaled(centre, c.normal, -reach);
    c.to = sinew_vec3_add_scaled(centre, c.normal, reach);
    return c;
}

static float depth_in(const collider *c, sinew_vec3 point)
{
    if (c->is_plane) {
        return sinew_vec3_dot(sinew_vec3_sub(c->from, point), c->normal);
    }
    float depth = c->radius - sinew_segment_distance(c->from, c->to, point);
    return c->keeps_in ? -depth : depth;
}

static bool lists(const sinew_section *chain, const char *list, const char *name)
{
    size_t count = name ? (size_t)sinew_section_number(chain, list) : 0;
    for (size_t i = 0; i < count; i++) {
        sinew_section item = sinew_section_item(chain, list, i);
        const char *listed = sinew_section_text(&item, "");
        if (listed && strcmp(listed, name) == 0) {
            return true;
        }
    }
    return false;
}

static bool meets(const sinew_section *chain, const collider *c)
{
    bool meets_all = sinew_section_value(chain, "colliders").kind == SINEW_VALUE_NONE;
    return (meets_all || lists(chain, "colliders", c->name)) &&
           !lists(chain, "exclude_colliders", c->name);
}

/* Reports the deepest of its tails. The root's own origin never moves, so it may be anywhere. */
static bool check_chain(const sinew_section *chain, const collider *colliders, size_t count)
{
    const sinew_rig *rig = chain->inspected->asset->rig;
    sinew_bone root = sinew_section_bone(chain, "root_bone"),
               end = sinew_section_bone(chain, "end_bone");
    sinew_bone deepest = SINEW_NO_BONE;
    size_t culprit = 0;
    float most = 0.001f;
    for (size_t i = 0; i < count; i++) {
        for (sinew_bone bone = end; bone != root && colliders[i].bone != SINEW_NO_BONE;
             bone = sinew_rig_parent(rig, bone)) {
            float depth = depth_in(&colliders[i], sinew_rig_rest_in_skeleton(rig)[bone].origin);
            if (depth > most && meets(chain, &colliders[i])) {
                most = depth;
                deepest = bone;
                culprit = i;
            }
        }
    }
    if (deepest == SINEW_NO_BONE) {
        return false;
    }
    const collider *c = &colliders[culprit];
    printf("  \"%s\" %s: at rest, %s is %.3g m %s colliders.%zu, on %s, which will push it away. "
           "Resize the collider, or have the chain leave it out.\n",
           chain->name, chain->path, sinew_rig_bone_name(rig, deepest), (double)most,
           c->is_plane   ? "behind"
           : c->keeps_in ? "outside"
                         : "inside",
           culprit, sinew_rig_bone_name(rig, c->bone));
    return true;
}

size_t sinew_print_collider_mistakes(const sinew_inspected_character *inspected)
{
    size_t mistakes = 0;
    sinew_section modifier;
    for (size_t index = 0; sinew_inspected_modifier(inspected, index, &modifier); index++) {
        if (strcmp(modifier.type, "spring_chain") != 0) {
            continue;
        }
        collider colliders[SINEW_MAX_COLLIDERS];
        size_t count = (size_t)sinew_section_number(&modifier, "colliders");
        for (size_t i = 0; i < count; i++) {
            sinew_section item = sinew_section_item(&modifier, "colliders", i);
            colliders[i] = read_collider(&item);
        }
        for (size_t i = 0; i < (size_t)sinew_section_number(&modifier, "chains"); i++) {
            sinew_section chain = sinew_section_item(&modifier, "chains", i);
            mistakes += check_chain(&chain, colliders, count);
        }
    }
    return mistakes;
}
