/* Finds the points of the level that are nearest to a centre, or to a capsule's axis.
 *
 * A mesh is searched once for each surface that is found, each time passing over what lies behind
 * the planes of those before. So the cost follows the number of surfaces, not of triangles. */

#include "base/hash.h"
#include "level/shapes.h"
#include "level/tree_walk.h"

enum { PIECE_COST = 40, TRIANGLE_COST = 40, SHAFT_COST = 70, PIERCE_COST = 200, HIT_COST = 30 };
enum { PLANE_COST = 4, PASSED_COST = 15, SEARCH_COST = 60 };
enum { SURFACES_PER_END = 3, MOST_PLANES = 2 * SURFACES_PER_END, HALVINGS = 14 };

/* What rises less than this above a plane, in metres, is a part of it. */
#define FLAT 1e-3

/* A slope's boxes all rise above its plane. Those that rise by less than this share of their
 * distance are passed over, or every triangle in reach would be tried. */
#define LOW_SHARE 0.25f

/* ---- Boxes of a tree ---- */

/* A box round what is searched from. A search begins with one. */
typedef struct region {
    sinew_vec4 low[3], high[3];
} region;

static region region_of(sinew_point a, sinew_point b)
{
    sinew_point size = point_max(point_abs(a), point_abs(b));
    sinew_point pad = point_add_scaled((sinew_point){1e-9, 1e-9, 1e-9}, size, 0x1p-22);
    sinew_vec4 low = sinew_vec4_of(point_rounded(point_sub(point_min(a, b), pad)));
    sinew_vec4 high = sinew_vec4_of(point_rounded(point_add(point_max(a, b), pad)));
    return (region){{SINEW_VEC4_ALL(low, 0), SINEW_VEC4_ALL(low, 1), SINEW_VEC4_ALL(low, 2)},
                    {SINEW_VEC4_ALL(high, 0), SINEW_VEC4_ALL(high, 1), SINEW_VEC4_ALL(high, 2)}};
}

WALK_INLINE box_distances square_gaps(const void *search, const sinew_four_bounds *boxes,
                                      float limit)
{
    const region *r = search;
    sinew_vec4 sum = {0};
    for (int axis = 0; axis < 3; axis++) {
        sinew_vec4 gap = sinew_vec4_max(sinew_vec4_max(boxes->sides[axis] - r->high[axis],
                                                       r->low[axis] - boxes->sides[3 + axis]),
                                        (sinew_vec4){0});
        sum += gap * gap;
    }
    return (box_distances){sum, lanes_at_most(sum, all_lanes(limit))};
}

static float limit_of(double square)
{
    return (float)(square * (1 + 0x1p-20));
}

static bool is_behind(const sinew_level_hit *plane, sinew_point point)
{
    return point_dot(point_sub(point, plane->point), plane->normal) <= FLAT;
}

/* Whether the axis rises from the plane that an end has found, so that nothing behind that plane
 * is nearer to any of it. */
static bool covers_shaft(const sinew_level_hit *plane, sinew_point span)
{
    double rise = point_dot(plane->normal, span);
    return plane->along == 0 ? rise >= -1e-6 : plane->along == 1 && rise <= 1e-6;
}

/* ---- A mesh ---- */

typedef struct plane {
    const sinew_level_hit *hit;
    sinew_vec4 normal[3], point[3];
    int sides[3]; /* Of a box, those that are highest above it. */
} plane;

typedef struct mesh_search {
    region region;
    const sinew_mesh *mesh;
    sinew_tree tree; /* The mesh's, or a branch of that. */
    sinew_point from, span;
    plane planes[MOST_PLANES];
    size_t plane_count;
    int64_t *effort;

    float limit;
    double square, along;
    sinew_point point;
    uint32_t triangle;
} mesh_search;

static void add_plane(mesh_search *s, const sinew_level_hit *hit)
{
    plane *p = &s->planes[s->plane_count++];
    sinew_vec4 normal = sinew_vec4_of(point_rounded(hit->normal));
    sinew_vec4 point = sinew_vec4_of(point_rounded(hit->point));
    p->hit = hit;
    for (int axis = 0; axis < 3; axis++) {
        p->normal[axis] = all_lanes(normal[axis]);
        p->point[axis] = all_lanes(point[axis]);
        p->sides[axis] = normal[axis] < 0 ? axis : axis + 3;
    }
}

WALK_INLINE box_distances gaps_above_planes(const void *search, const sinew_four_bounds *boxes,
                                            float limit)
{
    const mesh_search *s = search;
    box_distances near = square_gaps(search, boxes, limit);
    for (size_t i = 0; i < s->plane_count; i++) {
        const plane *p = &s->planes[i];
        sinew_vec4 rise = {0};
        for (int axis = 0; axis < 3; axis++) {
            rise += (boxes->sides[p->sides[axis]] - p->point[axis]) * p->normal[axis];
        }
        rise = sinew_vec4_max(rise, (sinew_vec4){0});
        near.lanes &= lanes_at_most(near.distances * (LOW_SHARE * LOW_SHARE) + (float)(FLAT * FLAT),
                                    rise * rise);
        *s->effort -= PLANE_COST;
    }
    return near;
}

WALK_INLINE sinew_bounds bound_triangle(const void *search, uint32_t triangle)
{
    return sinew_mesh_triangle_bounds(((const mesh_search *)search)->mesh, triangle);
}

static void offer(mesh_search *s, uint32_t triangle, sinew_point point, double along)
{
    sinew_point away = point_sub(point_add_scaled(s->from, s->span, along), point);
    double square = point_dot(away, away);
    bool is_nearer = square < s->square || (square == s->square && triangle < s->triangle);
    for (size_t i = 0; is_nearer && i < s->plane_count; i++) {
        is_nearer = !is_behind(s->planes[i].hit, point);
    }
    if (is_nearer) {
        s->limit = limit_of(square);
        s->square = square;
        s->along = along;
        s->point = point;
        s->triangle = triangle;
    }
}

/* Between its ends, an axis is nearest to a triangle at an edge. */
static void meet_edges(mesh_search *s, uint32_t triangle, const sinew_triangle *t)
{
    double length = point_dot(s->span, s->span);
    for (int i = 0; i < 3; i++) {
        sinew_point corner = t->corners[i], edge = point_sub(t->corners[(i + 1) % 3], corner);
        sinew_point flat = point_add_scaled(edge, s->span, -point_dot(edge, s->span) / length);
        double share =
            point_dot(point_sub(s->from, corner), flat) / (point_dot(flat, flat) + 1e-30);
        sinew_point point = point_add_scaled(corner, edge, lesser(greater(share, 0), 1));
        double along = point_dot(point_sub(point, s->from), s->span) / length;
        if (along > 0 && along < 1) {
            offer(s, triangle, point, along);
        }
    }
}

static void meet_triangle(void *search, uint32_t triangle)
{
    mesh_search *s = search;
    sinew_triangle t = sinew_mesh_triangle(s->mesh, triangle);
    *s->effort -= PASSED_COST;
    for (size_t i = 0; i < s->plane_count; i++) {
        const sinew_level_hit *hit = s->planes[i].hit;
        if (is_behind(hit, t.corners[0]) && is_behind(hit, t.corners[1]) &&
            is_behind(hit, t.corners[2])) {
            return;
        }
    }
    if (point_dot(s->span, s->span) > 0) {
        *s->effort -= SHAFT_COST;
        meet_edges(s, triangle, &t);
    } else {
        *s->effort -= TRIANGLE_COST;
        offer(s, triangle, triangle_nearest(&t, s->from), 0);
    }
}

/* s comes with its mesh, tree, planes and effort. */
static bool search_mesh(mesh_search *s, sinew_point from, sinew_point to, double reach,
                        sinew_level_hit *hit)
{
    *s->effort -= SEARCH_COST;
    s->region = region_of(from, to);
    s->from = from;
    s->span = point_sub(to, from);
    s->square = reach * reach;
    s->limit = limit_of(s->square);
    s->triangle = UINT32_MAX;
    walk_tree(&s->tree, (tree_walker){gaps_above_planes, bound_triangle, meet_triangle}, s,
              &s->limit, s->effort);
    if (s->triangle == UINT32_MAX) {
        return false;
    }
    *s->effort -= HIT_COST;
    *hit = triangle_hit(s->mesh, s->triangle, s->point, point_add_scaled(from, s->span, s->along));
    hit->along = s->along;
    return true;
}

/* Leaves half of the effort, so that fine triangles at one end cannot hide what is at the other. */
static bool search_with_half(mesh_search *s, sinew_point from, sinew_point to, double reach,
                             sinew_level_hit *hit)
{
    int64_t kept = *s->effort > 0 ? *s->effort / 2 : 0;
    *s->effort -= kept;
    bool found = search_mesh(s, from, to, reach, hit);
    *s->effort += kept;
    return found;
}

/* Goes down to the branch that holds all within reach, once for all searches. False if none does.
 */
static bool find_branch(mesh_search *s, const sinew_point *ends, double reach)
{
    region whole = region_of(ends[0], ends[1]);
    while (s->tree.item_count > 0 && s->tree.root % 8 == 0) {
        const sinew_tree_node *node = &s->tree.nodes[s->tree.root / 8];
        unsigned lanes = square_gaps(&whole, &node->bounds, limit_of(reach * reach)).lanes;
        *s->effort -= NODE_COST;
        if (lanes == 0 || lanes & (lanes - 1)) {
            return lanes != 0;
        }
        s->tree.root = node->children[__builtin_ctz(lanes)];
    }
    return true;
}

/* Every end has its nearest surface before any has a second, in case the effort runs out. */
static size_t touch_mesh(mesh_search *s, const sinew_point *ends, size_t end_count, double reach,
                         sinew_level_hit *hits)
{
    if (!find_branch(s, ends, reach)) {
        return 0;
    }
    size_t count = 0;
    for (size_t round = 0; round < SURFACES_PER_END; round++) {
        for (size_t end = 0; end < end_count; end++) {
            s->plane_count = 0;
            for (size_t i = 0; i < count; i++) {
                if (hits[i].along == (double)end) {
                    add_plane(s, &hits[i]);
                }
            }
            if (s->plane_count == round &&
                search_with_half(s, ends[end], ends[end], reach, &hits[count])) {
                hits[count++].along = (double)end;
            }
        }
    }
    s->plane_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (covers_shaft(&hits[i], point_sub(ends[1], ends[0]))) {
            add_plane(s, &hits[i]);
        }
    }
    return count + (end_count > 1 && search_with_half(s, ends[0], ends[1], reach, &hits[count]));
}

/* ---- A box ---- */

/* How fast half the square of its distance from a box grows, as a point moves along a span. */
static double box_slope(sinew_point half, sinew_point p, sinew_point span)
{
    return point_dot(point_sub(p, box_clamp(half, p)), span);
}

/* For an axis whose ends are outside the box, and both lean towards it. The slope is linear between
 * the places where the axis crosses the faces' planes, so its zero can be interpolated. */
static sinew_level_hit pass_box(sinew_point half, sinew_point from, sinew_point span)
{
    const double sides[] = {half.x, half.y, half.z}, starts[] = {from.x, from.y, from.z};
    const double steps[] = {span.x, span.y, span.z};
    double alongs[] = {0, 1};
    double slopes[] = {box_slope(half, from, span), box_slope(half, point_add(from, span), span)};
    for (int i = 0; i < 6; i++) {
        double along = ((i % 2 ? sides[i / 2] : -sides[i / 2]) - starts[i / 2]) / steps[i / 2];
        if (along > alongs[0] && along < alongs[1]) {
            double slope = box_slope(half, point_add_scaled(from, span, along), span);
            alongs[slope >= 0] = along;
            slopes[slope >= 0] = slope;
        }
    }
    double along = alongs[0] + (alongs[1] - alongs[0]) * slopes[0] / (slopes[0] - slopes[1]);
    sinew_level_hit hit = box_nearest(half, point_add_scaled(from, span, along));
    hit.along = along;
    return hit;
}

/* The depth in a box is concave along a line, so halving finds where it stops growing. */
static sinew_level_hit pierce_box(sinew_point half, sinew_point from, sinew_point span,
                                  sinew_level_hit falling, sinew_level_hit rising)
{
    for (int i = 0; i < HALVINGS; i++) {
        double along = (falling.along + rising.along) / 2;
        sinew_level_hit hit = box_nearest(half, point_add_scaled(from, span, along));
        hit.along = along;
        *(point_dot(hit.normal, span) < 0 ? &falling : &rising) = hit;
    }
    /* Inside, the normal jumps from one face to another. The way out is across the axis. */
    sinew_level_hit hit = falling.along > 0 ? falling : rising;
    sinew_point across =
        point_add_scaled(point_scale(falling.normal, point_dot(rising.normal, span)), rising.normal,
                         -point_dot(falling.normal, span));
    hit.normal = point_unit(across, hit.normal);
    return hit;
}

static size_t touch_box(sinew_point half, const sinew_point *ends, size_t end_count,
                        int64_t *effort, sinew_level_hit *hits)
{
    for (size_t end = 0; end < end_count; end++) {
        hits[end] = box_nearest(half, ends[end]);
        hits[end].along = (double)end;
    }
    sinew_point span = point_sub(ends[1], ends[0]);
    if (end_count == 1 || covers_shaft(&hits[0], span) || covers_shaft(&hits[1], span)) {
        return end_count;
    }
    *effort -= SHAFT_COST;
    if (hits[0].distance > FLAT && hits[1].distance > FLAT) {
        hits[2] = pass_box(half, ends[0], span);
        if (hits[2].distance > FLAT) {
            return 3;
        }
    }
    *effort -= PIERCE_COST;
    hits[2] = pierce_box(half, ends[0], span, hits[0], hits[1]);
    return 3;
}

/* ---- The level ---- */

typedef struct level_search {
    region region;
    sinew_level_search *search;
    sinew_point ends[2];
    size_t end_count;
    double reach;
    float limit;
    bool is_overlap; /* It wants one point of each piece. */
    sinew_level_visitor *visit;
    void *context;
} level_search;

WALK_INLINE sinew_bounds bound_piece(const void *search, uint32_t piece)
{
    return ((const level_search *)search)->search->level->bounds[piece];
}

static void meet_piece(void *search, uint32_t index)
{
    level_search *s = search;
    const sinew_piece *piece = sinew_level_piece(s->search->level, index);
    if (!(piece->def.layers & s->search->mask)) {
        return;
    }
    sinew_axes spare;
    const sinew_axes *axes = sinew_level_axes(s->search, index, &spare);
    const sinew_point ends[] = {axes_point_in(axes, s->ends[0]), axes_point_in(axes, s->ends[1])};
    sinew_level_hit hits[MOST_PLANES + 1];
    mesh_search in_mesh;
    in_mesh.mesh = piece->def.built_mesh;
    if (in_mesh.mesh) {
        in_mesh.tree = in_mesh.mesh->tree;
    }
    in_mesh.plane_count = 0;
    in_mesh.effort = &s->search->effort;
    s->search->effort -= PIECE_COST;
    size_t count = !in_mesh.mesh ? touch_box(piece->half, ends, s->end_count, in_mesh.effort, hits)
                   : s->is_overlap ? search_mesh(&in_mesh, ends[0], ends[0], s->reach, hits)
                                   : touch_mesh(&in_mesh, ends, s->end_count, s->reach, hits);
    for (size_t i = 0; i < count; i++) {
        if (hits[i].distance <= s->reach) {
            sinew_level_hit_out(&hits[i], &hits[i], index, axes);
            s->search->effort -= HIT_COST;
            s->reach = lesser(s->visit(s->context, &hits[i]), s->reach);
            s->limit = limit_of(s->reach * s->reach);
        }
    }
}

static void search_level(sinew_level_search *search, const sinew_point *ends, double reach,
                         bool is_overlap, sinew_level_visitor *visit, void *context)
{
    sinew_point span = point_sub(ends[1], ends[0]);
    level_search s = {region_of(ends[0], ends[1]),
                      search,
                      {ends[0], ends[1]},
                      point_dot(span, span) > 1e-12 ? 2 : 1,
                      reach,
                      limit_of(reach * reach),
                      is_overlap,
                      visit,
                      context};
    walk_tree(&search->level->tree, (tree_walker){square_gaps, bound_piece, meet_piece}, &s,
              &s.limit, &search->effort);
}

void sinew_level_overlap(sinew_level_search *search, sinew_point centre, double reach,
                         sinew_level_visitor *visit, void *context)
{
    search_level(search, (sinew_point[]){centre, centre}, reach, true, visit, context);
}

/* A sum, so that the order of the tree cannot show. */
static void stamp_piece(void *search, uint32_t index)
{
    level_search *s = search;
    const sinew_piece *piece = sinew_level_piece(s->search->level, index);
    sinew_axes spare;
    const sinew_axes *axes = sinew_level_axes(s->search, index, &spare);
    sinew_point centre = point_sub(axes_point_in(axes, s->ends[0]), piece->centre);
    s->search->effort -= PIECE_COST;
    if (piece->def.layers & s->search->mask &&
        box_nearest(piece->half, centre).distance <= s->reach) {
        uint64_t hash = piece->header.hash;
        const sinew_point moved[] = {axes->origin, axes->x, axes->y};
        for (size_t i = 0; axes == &spare && i < SINEW_COUNT(moved); i++) {
            sinew_hash_double(&hash, moved[i].x);
            sinew_hash_double(&hash, moved[i].y);
            sinew_hash_double(&hash, moved[i].z);
        }
        *(uint32_t *)s->context += (uint32_t)hash;
    }
}

uint32_t sinew_level_stamp(sinew_level_search *search, sinew_point centre, double reach)
{
    uint32_t stamp = 0;
    level_search s = {region_of(centre, centre), search,           {centre}, 1, reach,
                      limit_of(reach * reach),   .context = &stamp};
    walk_tree(&search->level->tree, (tree_walker){square_gaps, bound_piece, stamp_piece}, &s,
              &s.limit, &search->effort);
    return stamp;
}

typedef struct surfaces {
    sinew_level_hit *hits;
    size_t count;
    sinew_point span;
} surfaces;

static bool hides(const surfaces *s, const sinew_level_hit *near, const sinew_level_hit *far)
{
    bool is_between = far->along > 0 && far->along < 1;
    return (near->along == far->along || (is_between && covers_shaft(near, s->span))) &&
           is_behind(near, far->point);
}

static double keep_surface(void *context, const sinew_level_hit *hit)
{
    surfaces *s = context;
    size_t place = 0;
    for (; place < s->count && s->hits[place].distance <= hit->distance; place++) {
        if (hides(s, &s->hits[place], hit)) {
            return HUGE_VAL;
        }
    }
    if (place == SINEW_MAX_SURFACES) {
        return HUGE_VAL;
    }
    size_t kept = place;
    for (size_t i = place; i < s->count; i++) {
        if (!hides(s, hit, &s->hits[i])) {
            s->hits[kept++] = s->hits[i];
        }
    }
    s->count = kept + (kept < SINEW_MAX_SURFACES);
    for (size_t i = s->count - 1; i > place; i--) {
        s->hits[i] = s->hits[i - 1];
    }
    s->hits[place] = *hit;
    return HUGE_VAL;
}

size_t sinew_level_touch(sinew_level_search *search, const sinew_point ends[2], double reach,
                         sinew_level_hit hits[SINEW_MAX_SURFACES])
{
    surfaces s = {hits, 0, point_sub(ends[1], ends[0])};
    search_level(search, ends, reach, false, keep_surface, &s);
    return s.count;
}
