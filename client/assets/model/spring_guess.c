#include "model/spring_guess.h"

#include "base/json_build.h"
#include "model/body_fit.h"
#include "model/bone_name.h"
#include "model/measure.h"
#include "support/text.h"

#include <sinew/math.h>

#include <stdio.h>
#include <string.h>

enum { MOST_CHAINS = 1024 };

typedef struct strand_bone {
    const char *preset; /* NULL if it gets no spring. */
    bool is_kept;       /* It, or a bone below it, is of the body or has a spring already. */
    bool swings;        /* On a spring that it has already. */
    bool is_chained;
    size_t child_count; /* Of those that get a spring, */
    sinew_bone child;   /* and one of them. */
} strand_bone;

typedef struct chain {
    sinew_bone root, end;
    float extension; /* The length of the end bone's own tail, or 0. */
} chain;

typedef struct guesser {
    sinew_reader *reader;
    const sinew_rig *rig;
    strand_bone *bones;
    chain *chains;
    size_t chain_count;
    sinew_body body;
    float size, radius; /* Of the figure, and of each chain's joints. */
} guesser;

/* ---- Chains ---- */

static bool roots_a_spring(const char *type, const char *path)
{
    const char *last = strrchr(path, '.');
    return strcmp(type, "spring_chain") == 0 ? last && strcmp(last, ".root_bone") == 0
           : strcmp(type, "spring_tree") == 0
               ? strcmp(path, "root") == 0
               : strncmp(type, "wiggle_", strlen("wiggle_")) == 0 && strcmp(path, "bone") == 0;
}

static void note_springs(const guesser *g, const sinew_profile_def *profile)
{
    for (size_t i = 0; i < profile->modifier_count; i++) {
        const sinew_modifier_def *modifier = &profile->stack[i];
        for (size_t k = 0; k < modifier->setting_count; k++) {
            const sinew_setting *setting = &modifier->settings[k];
            bool is_root = setting->value.kind == SINEW_VALUE_TEXT &&
                           roots_a_spring(modifier->type, setting->path);
            sinew_bone bone = is_root ? sinew_rig_find(g->rig, setting->value.text) : SINEW_NO_BONE;
            if (bone != SINEW_NO_BONE) {
                g->bones[bone].swings = true;
            }
        }
    }
}

static bool is_leaf(const sinew_rig *rig, sinew_bone bone)
{
    size_t count;
    sinew_rig_subtree(rig, bone, &count);
    return count == 1;
}

/* Some exporters mark the end of a bone "Head" with a leaf "Head_tail". */
static bool marks_parents_tail(const sinew_rig *rig, sinew_bone bone, sinew_bone parent)
{
    const char *name = sinew_rig_bone_name(rig, bone), *stem = sinew_rig_bone_name(rig, parent);
    return is_leaf(rig, bone) && strncmp(name, stem, strlen(stem)) == 0 &&
           sinew_words_find("_tail .tail _Tail .Tail", name + strlen(stem)) >= 0;
}

static void choose_bones(const guesser *g)
{
    const sinew_bone *order = sinew_rig_order(g->rig);
    size_t count = sinew_rig_bone_count(g->rig);
    for (size_t rank = count; rank-- > 0;) {
        strand_bone *bone = &g->bones[order[rank]];
        sinew_bone parent = sinew_rig_parent(g->rig, order[rank]);
        bone->is_kept |= bone->swings || sinew_rig_bone_role(g->rig, order[rank]) >= 0;
        if (parent != SINEW_NO_BONE) {
            g->bones[parent].is_kept |= bone->is_kept;
        }
    }
    for (size_t rank = 0; rank < count; rank++) {
        sinew_bone index = order[rank], above = sinew_rig_parent(g->rig, index);
        strand_bone none = {0}, *bone = &g->bones[index];
        strand_bone *parent = above == SINEW_NO_BONE ? &none : &g->bones[above];
        sinew_bone_hint hint = sinew_hint_from_name(sinew_rig_bone_name(g->rig, index));
        bone->swings |= parent->swings;
        if (bone->swings || bone->is_kept || hint.is_control ||
            (parent != &none && !parent->preset && marks_parents_tail(g->rig, index, above))) {
            continue;
        }
        bone->preset = parent->preset ? parent->preset : hint.spring_preset;
        if (bone->preset) {
            parent->child_count++;
            parent->child = index;
        }
    }
}

static sinew_vec3 position_of(const guesser *g, sinew_bone bone)
{
    return bone == SINEW_NO_BONE ? (sinew_vec3){0}
                                 : sinew_rig_rest_in_skeleton(g->rig)[bone].origin;
}

static sinew_vec3 offset_from_parent(const guesser *g, sinew_bone bone)
{
    return sinew_vec3_sub(position_of(g, bone), position_of(g, sinew_rig_parent(g->rig, bone)));
}

/* A chain runs to a leaf, or to a fork, below which others begin. */
static chain chain_from(const guesser *g, sinew_bone root)
{
    chain found = {root, root};
    while (g->bones[found.end].child_count == 1) {
        found.end = g->bones[found.end].child;
        g->bones[found.end].is_chained = true;
    }
    bool has_length = g->bones[found.end].child_count == 0 &&
                      !sinew_hint_from_name(sinew_rig_bone_name(g->rig, found.end)).is_tip;
    float length = sinew_vec3_length(offset_from_parent(g, found.end));
    if (has_length) {
        /* How far a lone bone is from its parent says little of its own length. */
        length = found.end == root ? sinew_min(length, 0.06f * g->size) : length;
        found.extension = sinew_round_length(length, g->size);
    }
    return found;
}

static void find_chains(guesser *g)
{
    for (size_t rank = 0; rank < sinew_rig_bone_count(g->rig); rank++) {
        sinew_bone bone = sinew_rig_order(g->rig)[rank];
        if (!g->bones[bone].preset || g->bones[bone].is_chained ||
            sinew_hint_from_name(sinew_rig_bone_name(g->rig, bone)).is_anchor) {
            continue;
        }
        chain found = chain_from(g, bone);
        if (found.end == bone && found.extension == 0) {
            continue;
        }
        if (g->chain_count == MOST_CHAINS) {
            sinew_reader_fail(g->reader, SINEW_LIMIT, NULL,
                              "the springs are over the limit of %d chains", MOST_CHAINS);
            return;
        }
        g->chains[g->chain_count++] = found;
    }
}

/* ---- Colliders ---- */

/* The largest radius at which a capsule would not touch a chain at rest. */
static float clearance(const guesser *g, const chain *strand, const sinew_body_capsule *capsule)
{
    sinew_affine axes = sinew_affine_rigid(&sinew_rig_rest_in_skeleton(g->rig)[capsule->bone]);
    sinew_vec3 from = sinew_affine_point(&axes, capsule->from);
    sinew_vec3 to = sinew_affine_point(&axes, capsule->to);
    sinew_vec3 tip = sinew_vec3_add_scaled(position_of(g, strand->end),
                                           sinew_vec3_unit(offset_from_parent(g, strand->end)),
                                           strand->extension);
    float least = sinew_segment_distance(from, to, tip);
    for (sinew_bone bone = strand->end; bone != strand->root;
         bone = sinew_rig_parent(g->rig, bone)) {
        least = sinew_min(least, sinew_segment_distance(from, to, position_of(g, bone)));
    }
    return least - g->radius;
}

/* A chain that rests within a collider would stand out from the body. The girths are only guesses,
 * so a collider shrinks for a chain that is near its surface. One that is deeper ignores it. */
static void shrink_colliders(guesser *g)
{
    const float least_share = 0.6f, margin = 0.002f * g->size;
    for (size_t i = 0; i < g->body.count; i++) {
        sinew_body_capsule *capsule = &g->body.capsules[i];
        float least = least_share * capsule->radius;
        for (size_t k = 0; k < g->chain_count; k++) {
            float room = clearance(g, &g->chains[k], capsule) - margin;
            if (room >= least && room < capsule->radius) {
                capsule->radius = sinew_round_length(room, g->size);
            }
        }
    }
}

static void put_collider(const guesser *g, json_t *list, const sinew_body_capsule *capsule)
{
    sinew_vec3 span = sinew_vec3_sub(capsule->to, capsule->from);
    sinew_vec3 centre = sinew_vec3_lerp(capsule->from, capsule->to, 0.5f);
    centre =
        (sinew_vec3){sinew_round_length(centre.x, g->size), sinew_round_length(centre.y, g->size),
                     sinew_round_length(centre.z, g->size)};
    float height = sinew_round_length(sinew_vec3_length(span) + 2 * capsule->radius, g->size);
    json_t *collider = sinew_append(g->reader, list, json_object());
    sinew_put_text(g->reader, collider, "name", capsule->name);
    sinew_put_text(g->reader, collider, "bone", sinew_rig_bone_name(g->rig, capsule->bone));
    sinew_put_vector(g->reader, collider, "position_offset", centre, (sinew_vec3){0});
    sinew_put_rotation(g->reader, collider, "rotation_offset",
                       sinew_quat_arc(sinew_axis(1), sinew_vec3_scale(span, span.y < 0 ? -1 : 1)));
    json_t *shape = sinew_put(g->reader, collider, "capsule", json_object());
    sinew_put_float(g->reader, shape, "radius", capsule->radius, SINEW_NO_DEFAULT);
    sinew_put_float(g->reader, shape, "height", height, SINEW_NO_DEFAULT);
}

/* ---- The modifier ---- */

static void put_chain(const guesser *g, json_t *list, const chain *strand)
{
    json_t *item = sinew_append(g->reader, list, json_object()), *excluded = NULL;
    sinew_put_text(g->reader, item, "root_bone", sinew_rig_bone_name(g->rig, strand->root));
    sinew_put_text(g->reader, item, "end_bone", sinew_rig_bone_name(g->rig, strand->end));
    sinew_put_text(g->reader, item, "preset", g->bones[strand->root].preset);
    sinew_put_float(g->reader, item, "radius", g->radius, SINEW_NO_DEFAULT);
    if (strand->extension > 0) {
        sinew_put(g->reader, item, "extend_end_bone", json_true());
        sinew_put_float(g->reader, item, "end_bone_length", strand->extension, SINEW_NO_DEFAULT);
    }
    for (size_t i = 0; i < g->body.count; i++) {
        const sinew_body_capsule *capsule = &g->body.capsules[i];
        if (clearance(g, strand, capsule) < capsule->radius) {
            excluded =
                excluded ? excluded : sinew_put(g->reader, item, "exclude_colliders", json_array());
            sinew_append(g->reader, excluded, json_string(capsule->name));
        }
    }
}

static bool has_modifier(const sinew_profile_def *profile, const char *name)
{
    for (size_t i = 0; i < profile->modifier_count; i++) {
        if (profile->stack[i].name && strcmp(profile->stack[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

static void put_modifier(const guesser *g, const sinew_profile_def *profile, json_t *document)
{
    char name[32] = "auto_springs";
    for (int number = 2; has_modifier(profile, name); number++) {
        snprintf(name, sizeof name, "auto_springs_%d", number);
    }
    json_t *stack = json_object_get(document, "stack");
    stack = json_is_array(stack) ? stack : sinew_put(g->reader, document, "stack", json_array());
    json_t *entry = sinew_append(g->reader, stack, json_object());
    sinew_put_text(g->reader, entry, "name", name);
    json_t *settings = sinew_put(g->reader, entry, "spring_chain", json_object());
    json_t *chains = sinew_put(g->reader, settings, "chains", json_array());
    for (size_t i = 0; i < g->chain_count; i++) {
        put_chain(g, chains, &g->chains[i]);
    }
    json_t *colliders =
        g->body.count > 0 ? sinew_put(g->reader, settings, "colliders", json_array()) : NULL;
    for (size_t i = 0; i < g->body.count; i++) {
        put_collider(g, colliders, &g->body.capsules[i]);
    }
}

void sinew_guess_springs(sinew_reader *reader, const sinew_asset *asset, json_t *document)
{
    guesser g = {reader, asset->rig, .body = sinew_fit_body(asset->rig)};
    g.bones = sinew_reader_allocate(reader, sinew_rig_bone_count(g.rig), sizeof *g.bones);
    g.chains = sinew_reader_allocate(reader, MOST_CHAINS, sizeof *g.chains);
    if (!g.bones || !g.chains) {
        return;
    }
    g.size = g.body.count > 0 ? g.body.height : sinew_rest_size(g.rig);
    g.radius = sinew_round_length(0.01f * g.size, g.size);
    note_springs(&g, asset->profile);
    choose_bones(&g);
    find_chains(&g);
    if (g.chain_count == 0) {
        sinew_reader_warn(reader, "no springs were added: no bone that lacks one is named like "
                                  "hair, a tail, an ear, a skirt or a cape");
        return;
    }
    if (g.body.count == 0) {
        sinew_reader_warn(reader, "the rig is no humanoid, so its springs get no colliders");
    }
    shrink_colliders(&g);
    put_modifier(&g, asset->profile, document);
}
