#include "session/bone_map.h"

#include <sinew/math.h>

#include <math.h>
#include <string.h>

#define ROUNDING 1e-4f        /* Matrices that differ by less are the same. */
#define SHAPE_TOLERANCE 0.01f /* Of the rig's size. */

typedef struct side {
    const sinew_rig *rig;
    const sinew_affine *rests; /* In skeleton space. */
    sinew_bone *partners;      /* Each bone's on the other side, or SINEW_NO_BONE. */
} side;

typedef struct match {
    side skeleton, rig;
    sinew_bone *bones; /* The rig's that have partners, parents first. */
    size_t count;
    float size; /* Of the rig, in metres. */

    sinew_affine space; /* Takes the skeleton's space to the rig's. */
    bool has_same_axes;
} match;

/* ---- Matrices ---- */

static sinew_affine times(sinew_affine a, sinew_affine b)
{
    return sinew_affine_mul(&a, &b);
}

/* A rest that is scaled to nothing has no inverse, and nothing of it is seen. */
static sinew_affine inverse(sinew_affine m)
{
    sinew_affine result = sinew_affine_identity();
    sinew_affine_invert(&m, &result);
    return result;
}

static float distance(sinew_vec3 a, sinew_vec3 b)
{
    return sinew_vec3_length(sinew_vec3_sub(a, b));
}

static bool is_near(sinew_affine a, sinew_affine b, float length)
{
    return distance(a.x, b.x) + distance(a.y, b.y) + distance(a.z, b.z) <=
               ROUNDING * sinew_vec3_length(a.x) &&
           distance(a.origin, b.origin) <= ROUNDING * length;
}

/* The product of the local transforms of a bone's ancestors, up to one that has a partner. */
static sinew_affine gap_at_rest(const side *s, sinew_bone bone)
{
    sinew_affine gap = sinew_affine_identity();
    for (bone = sinew_rig_parent(s->rig, bone);
         bone != SINEW_NO_BONE && s->partners[bone] == SINEW_NO_BONE;
         bone = sinew_rig_parent(s->rig, bone)) {
        gap = times(sinew_affine_from(&sinew_rig_rest(s->rig)[bone]), gap);
    }
    return gap;
}

static sinew_bone matched_ancestor(const side *s, sinew_bone bone)
{
    do {
        bone = sinew_rig_parent(s->rig, bone);
    } while (bone != SINEW_NO_BONE && s->partners[bone] == SINEW_NO_BONE);
    return bone;
}

/* ---- Names ---- */

enum { BY_NAME, BY_GODOT_NAME, BY_ROLE, WAYS };

static sinew_bone find_partner(const match *m, sinew_bone bone, int way)
{
    if (way == BY_ROLE) {
        int role = sinew_rig_bone_role(m->rig.rig, bone);
        return role < 0 ? SINEW_NO_BONE
                        : sinew_rig_find(m->skeleton.rig, sinew_humanoid_roles()[role].name);
    }
    char name[SINEW_MAX_NAME + 1];
    const char *given = sinew_rig_bone_name(m->rig.rig, bone);
    memcpy(name, given, strlen(given) + 1);
    for (char *at = name; way == BY_GODOT_NAME && (at = strpbrk(at, ":/"));) {
        *at = '_';
    }
    sinew_bone found = sinew_rig_find(m->skeleton.rig, name);
    bool is_name =
        found != SINEW_NO_BONE && strcmp(sinew_rig_bone_name(m->skeleton.rig, found), name) == 0;
    return is_name ? found : SINEW_NO_BONE;
}

static sinew_status pair_bones(match *m, sinew_error *error)
{
    const sinew_rig *rig = m->rig.rig;
    size_t count = sinew_rig_bone_count(rig);
    for (int way = 0; way < WAYS; way++) {
        for (sinew_bone bone = 0; bone < (sinew_bone)count; bone++) {
            sinew_bone found =
                m->rig.partners[bone] == SINEW_NO_BONE ? find_partner(m, bone, way) : SINEW_NO_BONE;
            if (found != SINEW_NO_BONE && m->skeleton.partners[found] == SINEW_NO_BONE) {
                m->rig.partners[bone] = found;
                m->skeleton.partners[found] = bone;
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        sinew_bone bone = sinew_rig_order(rig)[i], partner = m->rig.partners[bone];
        if (partner == SINEW_NO_BONE) {
            continue;
        }
        sinew_bone above = matched_ancestor(&m->rig, bone);
        if (matched_ancestor(&m->skeleton, partner) !=
            (above == SINEW_NO_BONE ? above : m->rig.partners[above])) {
            return sinew_fail(error, SINEW_INVALID, "skeleton",
                              "bone \"%s\" hangs from another bone than it does in the rig",
                              sinew_rig_bone_name(m->skeleton.rig, partner));
        }
        m->bones[m->count++] = bone;
        m->size =
            fmaxf(m->size, distance(m->rig.rests[bone].origin, m->rig.rests[m->bones[0]].origin));
    }
    m->size = m->size > 0 ? m->size : 1;
    return m->count > 0 ? SINEW_OK
                        : sinew_fail(error, SINEW_NOT_FOUND, "skeleton",
                                     "has no bone of the rig, such as \"%s\"",
                                     sinew_rig_bone_name(rig, (sinew_bone)count - 1));
}

/* ---- Spaces and axes ---- */

/* The rest of a bone's partner, in the rig's space. */
static sinew_affine partner_rest(const match *m, sinew_bone bone)
{
    return times(m->space, m->skeleton.rests[m->rig.partners[bone]]);
}

static bool rests_are_equal(const match *m)
{
    size_t i = 0;
    while (i < m->count &&
           is_near(m->rig.rests[m->bones[i]], partner_rest(m, m->bones[i]), m->size)) {
        i++;
    }
    return i == m->count;
}

/* The first bone whose partner is somewhere else, or SINEW_NO_BONE. */
static sinew_bone first_misplaced(const match *m)
{
    for (size_t i = 0; i < m->count; i++) {
        sinew_bone bone = m->bones[i];
        if (!(distance(m->rig.rests[bone].origin, partner_rest(m, bone).origin) <=
              SHAPE_TOLERANCE * m->size)) {
            return bone;
        }
    }
    return SINEW_NO_BONE;
}

/* Whether nearly all bones lie the same way from their parents, in those parents' axes. They do if
 * the two rests are different poses of one skeleton. */
static bool offsets_are_equal(const match *m)
{
    size_t unequal = 0;
    for (size_t i = 0; i < m->count; i++) {
        sinew_bone bone = m->bones[i];
        sinew_vec3 own = sinew_rig_rest(m->rig.rig)[bone].translation;
        sinew_vec3 other = sinew_rig_rest(m->skeleton.rig)[m->rig.partners[bone]].translation;
        unequal +=
            i > 0 && distance(own, other) > SHAPE_TOLERANCE * sinew_vec3_length(own) + ROUNDING;
    }
    return 10 * unequal <= m->count;
}

/* Axes along a triangle's first side and in its plane, as long as that side. */
static sinew_affine frame_of(sinew_vec3 a, sinew_vec3 b, sinew_vec3 c)
{
    sinew_vec3 x = sinew_vec3_sub(b, a), along = sinew_vec3_unit(x);
    sinew_vec3 y = sinew_vec3_unit(sinew_vec3_flatten(sinew_vec3_sub(c, a), along));
    y = sinew_vec3_scale(y, sinew_vec3_length(x));
    return (sinew_affine){x, y, sinew_vec3_cross(along, y), a};
}

/* The joint that is farthest from the line through the first, or with no direction from itself. */
static sinew_bone farthest(const match *m, sinew_vec3 direction)
{
    sinew_bone best = m->bones[0];
    float most = 0;
    for (size_t i = 0; i < m->count; i++) {
        sinew_vec3 offset =
            sinew_vec3_sub(m->rig.rests[m->bones[i]].origin, m->rig.rests[m->bones[0]].origin);
        float length = sinew_vec3_length(sinew_vec3_flatten(offset, direction));
        if (length > most) {
            most = length;
            best = m->bones[i];
        }
    }
    return best;
}

/* The space that lays a large triangle of the skeleton's joints on the rig's. */
static sinew_affine space_from_joints(const match *m)
{
    const sinew_affine *own = m->rig.rests, *other = m->skeleton.rests;
    const sinew_bone *partners = m->rig.partners;
    sinew_bone a = m->bones[0], b = farthest(m, (sinew_vec3){0});
    sinew_bone c = farthest(m, sinew_vec3_unit(sinew_vec3_sub(own[b].origin, own[a].origin)));
    return times(frame_of(own[a].origin, own[b].origin, own[c].origin),
                 inverse(frame_of(other[partners[a]].origin, other[partners[b]].origin,
                                  other[partners[c]].origin)));
}

/* Tries the simplest explanation of the two rests first. */
static sinew_status find_space(match *m, sinew_error *error)
{
    sinew_bone top = m->bones[0], partner = m->rig.partners[top];
    const sinew_affine top_nodes =
        times(gap_at_rest(&m->rig, top), inverse(gap_at_rest(&m->skeleton, partner)));
    m->space = top_nodes;
    m->has_same_axes = rests_are_equal(m);
    if (m->has_same_axes) {
        return SINEW_OK;
    }
    /* Joints in one line make no triangle, so then the top bones' axes have to tell. */
    const sinew_affine spaces[] = {times(m->rig.rests[top], inverse(m->skeleton.rests[partner])),
                                   top_nodes, space_from_joints(m)};
    sinew_bone misplaced = SINEW_NO_BONE;
    for (size_t i = 0; i < SINEW_COUNT(spaces); i++) {
        m->space = spaces[i];
        misplaced = first_misplaced(m);
        if (misplaced == SINEW_NO_BONE && sinew_affine_determinant(&m->space) != 0) {
            return SINEW_OK;
        }
    }
    m->space = top_nodes;
    m->has_same_axes = offsets_are_equal(m);
    return m->has_same_axes
               ? SINEW_OK
               : sinew_fail(
                     error, SINEW_INVALID, "skeleton",
                     "has another shape at rest than the rig, as at bone \"%s\"; make both "
                     "from one model, in one pose",
                     sinew_rig_bone_name(m->rig.rig, misplaced == SINEW_NO_BONE ? top : misplaced));
}

/* ---- Pairs ---- */

/* A partner's axes in its bone's, where space takes from's skeleton space to to's. */
static sinew_affine axes_of(const match *m, const side *from, const side *to, sinew_affine space,
                            sinew_bone bone)
{
    sinew_affine axes =
        times(inverse(times(space, from->rests[bone])), to->rests[from->partners[bone]]);
    axes.origin = (sinew_vec3){0};
    return m->has_same_axes ? sinew_affine_identity() : axes;
}

static bool make_pair(const match *m, const side *from, const side *to, sinew_affine space,
                      sinew_arena *arena, sinew_bone_pair *pair)
{
    sinew_bone above = matched_ancestor(from, pair->from), at = pair->from;
    while ((at = sinew_rig_parent(from->rig, at)) != above) {
        pair->gap_count++;
    }
    sinew_bone *gap = sinew_arena_allocate(arena, pair->gap_count + 1, sizeof *gap);
    at = pair->from;
    for (size_t i = 0; gap && i < pair->gap_count; i++) {
        gap[i] = at = sinew_rig_parent(from->rig, at);
    }
    pair->gap = gap;

    const sinew_affine identity = sinew_affine_identity();
    const sinew_affine ends[] = {
        times(inverse(gap_at_rest(to, pair->to)),
              above == SINEW_NO_BONE ? space : inverse(axes_of(m, from, to, space, above))),
        axes_of(m, from, to, space, pair->from),
    };
    if (pair->gap_count == 0 && is_near(ends[0], identity, 1) && is_near(ends[1], identity, 1)) {
        return gap != NULL;
    }
    pair->before_and_after = sinew_arena_copy(arena, ends, SINEW_COUNT(ends), sizeof *ends);
    return gap && pair->before_and_after;
}

static bool make_pairs(const match *m, const side *from, const side *to, sinew_affine space,
                       sinew_arena *arena, sinew_bone_pairs *pairs)
{
    *pairs = (sinew_bone_pairs){sinew_arena_allocate(arena, m->count, sizeof *pairs->items), 0, 0,
                                inverse(space), is_near(space, sinew_affine_identity(), 1)};
    bool is_made = pairs->items != NULL;
    for (sinew_bone bone = 0; is_made && pairs->count < m->count; bone++) {
        if (from->partners[bone] != SINEW_NO_BONE) {
            sinew_bone_pair *pair = &pairs->items[pairs->count++];
            *pair = (sinew_bone_pair){bone, from->partners[bone]};
            is_made = make_pair(m, from, to, space, arena, pair);
            pairs->copy_count +=
                (size_t)bone == pairs->copy_count && pair->to == bone && !pair->before_and_after;
        }
    }
    return is_made;
}

static side side_of(const sinew_rig *rig, sinew_arena *arena)
{
    size_t count = sinew_rig_bone_count(rig);
    side s = {rig, sinew_rig_rest_in_skeleton(rig),
              sinew_arena_allocate(arena, count, sizeof *s.partners)};
    for (size_t i = 0; s.partners && i < count; i++) {
        s.partners[i] = SINEW_NO_BONE;
    }
    return s;
}

sinew_status sinew_bone_map_make(const sinew_rig *skeleton, const sinew_rig *rig,
                                 sinew_arena *arena, sinew_bone_map *map, sinew_error *error)
{
    match m = {side_of(skeleton, arena), side_of(rig, arena),
               sinew_arena_allocate(arena, sinew_rig_bone_count(rig), sizeof *m.bones)};
    if (!m.skeleton.partners || !m.rig.partners || !m.bones) {
        return sinew_out_of_memory(error);
    }
    sinew_status status = pair_bones(&m, error);
    status = status == SINEW_OK ? find_space(&m, error) : status;
    if (status == SINEW_OK &&
        !(make_pairs(&m, &m.skeleton, &m.rig, m.space, arena, &map->to_rig) &&
          make_pairs(&m, &m.rig, &m.skeleton, inverse(m.space), arena, &map->to_skeleton))) {
        return sinew_out_of_memory(error);
    }
    return status;
}

/* ---- Poses ---- */

sinew_transform sinew_bone_pair_convert(const sinew_bone_pair *pair, const sinew_transform *from)
{
    sinew_affine local = sinew_affine_from(&from[pair->from]);
    for (size_t i = 0; i < pair->gap_count; i++) {
        local = times(sinew_affine_from(&from[pair->gap[i]]), local);
    }
    local = times(times(pair->before_and_after[0], local), pair->before_and_after[1]);
    return sinew_affine_split(&local);
}

sinew_placement sinew_bone_pairs_root(const sinew_bone_pairs *pairs, const sinew_placement *root)
{
    return pairs->has_same_root ? *root : sinew_place(root, &pairs->root);
}
