/* Casts a ray or a sphere. Trees are walked in floats, against boxes that are padded by more than
 * rounding can take. Shapes are met in doubles. */

#include "level/shapes.h"
#include "level/tree_walk.h"

enum { PIECE_COST = 60, RAY_COST = 20, SPHERE_COST = 70, BOX_EDGES_COST = 120 };
#define MISS HUGE_VAL

/* ---- Boxes of a tree ---- */

typedef struct slabs {
    sinew_vec4 near_origin[3], far_origin[3], near_inverse[3], far_inverse[3];
    size_t near_side[3], far_side[3]; /* Bytes into a node's bounds. */
} slabs;

WALK_INLINE void prepare_slabs(slabs *s, const sinew_level_ray *ray)
{
    typedef int32_t bits __attribute__((vector_size(16)));
    sinew_vec4 origin = sinew_vec4_of(point_rounded(ray->origin));
    sinew_vec4 way = sinew_vec4_of(point_rounded(ray->way));
    float radius = (float)ray->radius;
    bits signs = (bits)way & INT32_MIN;
    sinew_vec4 pad = (sinew_vec4_max(origin, -origin) + radius) * 0x1p-21f + (radius + 1e-6f);
    sinew_vec4 speed = sinew_vec4_max(sinew_vec4_max(way, -way), (sinew_vec4){0} + 1e-30f);
    sinew_vec4 ahead = (sinew_vec4)((bits)pad | signs),
               inverse = 1 / (sinew_vec4)((bits)speed | signs);
    sinew_vec4 near_origin = origin + ahead, far_origin = origin - ahead;
    sinew_vec4 near_inverse = inverse * (1 - 0x1p-20f);
    for (size_t axis = 0; axis < 3; axis++) {
        size_t back = signs[axis] != 0;
        s->near_origin[axis] = all_lanes(near_origin[axis]);
        s->far_origin[axis] = all_lanes(far_origin[axis]);
        s->near_inverse[axis] = all_lanes(near_inverse[axis]);
        s->far_inverse[axis] = all_lanes(inverse[axis]);
        s->near_side[axis] = (axis + 3 * back) * sizeof(sinew_vec4);
        s->far_side[axis] = (axis + 3 - 3 * back) * sizeof(sinew_vec4);
    }
}

WALK_INLINE sinew_vec4 side_at(const sinew_four_bounds *boxes, size_t offset)
{
    return *(const sinew_vec4 *)((const char *)boxes + offset);
}

/* A search begins with its slabs. */
WALK_INLINE box_distances enter_boxes(const void *search, const sinew_four_bounds *boxes,
                                      float limit)
{
    const slabs *s = search;
    sinew_vec4 in[3], out[3];
    for (int axis = 0; axis < 3; axis++) {
        in[axis] =
            (side_at(boxes, s->near_side[axis]) - s->near_origin[axis]) * s->near_inverse[axis];
        out[axis] =
            (side_at(boxes, s->far_side[axis]) - s->far_origin[axis]) * s->far_inverse[axis];
    }
    sinew_vec4 entry =
        sinew_vec4_max(sinew_vec4_max(in[0], in[1]), sinew_vec4_max(in[2], all_lanes(0)));
    sinew_vec4 exit =
        sinew_vec4_min(sinew_vec4_min(out[0], out[1]), sinew_vec4_min(out[2], all_lanes(limit)));
    return (box_distances){entry, lanes_at_most(entry, exit)};
}

WALK_INLINE sinew_vec4 square_roots(sinew_vec4 v)
{
#if defined(__x86_64__)
    return __builtin_ia32_sqrtps(v);
#else
    return (sinew_vec4){__builtin_sqrtf(v[0]), __builtin_sqrtf(v[1]), __builtin_sqrtf(v[2]),
                        __builtin_sqrtf(v[3])};
#endif
}

/* ---- Shapes, in axes where the cast leaves the origin along +z ---- */

/* From Duff and others, "Building an orthonormal basis, revisited". */
static sinew_axes axes_along(const sinew_level_ray *ray)
{
    sinew_point z = ray->way;
    double sign = copysign(1, z.z), a = -1 / (sign + z.z), b = z.x * z.y * a;
    return (sinew_axes){{1 + sign * z.x * z.x * a, sign * b, -sign * z.x},
                        {b, sign + z.y * z.y * a, -z.y},
                        z,
                        ray->origin};
}

static double side_of(sinew_point a, sinew_point b)
{
    return a.x * b.y - a.y * b.x;
}

/* Watertight, after Woop, Benthin and Wald: each triangle projects a vertex to the same bits, and
 * rounding can turn an edge's side to zero, which counts as inside, but never to the other sign. */
WALK_INLINE double enter_triangle(sinew_point a, sinew_point b, sinew_point c)
{
    double u = side_of(b, c), v = side_of(c, a), w = side_of(a, b), sum = u + v + w;
    if ((lesser(lesser(u, v), w) < 0 && greater(greater(u, v), w) > 0) || sum == 0) {
        return MISS;
    }
    /* One that is seen edge on has sides of zero all along its line. */
    sinew_point low = point_min(point_min(a, b), c), high = point_max(point_max(a, b), c);
    double distance = (u * a.z + v * b.z + w * c.z) / sum;
    return greater(low.x, low.y) <= 0 && lesser(high.x, high.y) >= 0 && distance > SINEW_ON_SURFACE
               ? distance
               : MISS;
}

static double sweep_corner(sinew_point a, double radius)
{
    double room = radius * radius - a.x * a.x - a.y * a.y;
    double distance = room >= 0 ? a.z - __builtin_sqrt(room) : MISS;
    return distance >= 0 ? distance : MISS;
}

static double sweep_edge(sinew_point a, sinew_point b, double radius)
{
    sinew_point edge = point_sub(b, a);
    double across = edge.x * edge.x + edge.y * edge.y, square = across + edge.z * edge.z;
    double side = side_of(a, edge), room = radius * radius * across - side * side;
    if (room < 0 || across <= 1e-18 * square) {
        return MISS;
    }
    double toward = a.x * edge.x + a.y * edge.y;
    double distance = a.z - (toward * edge.z + __builtin_sqrt(room * square)) / across;
    double along = (distance - a.z) * edge.z - toward;
    return along >= 0 && along <= square && distance >= 0 ? distance : MISS;
}

/* A sphere that is within rounding of a shape touches it, so that it cannot slip in. */
static double touching(double radius)
{
    return radius * (1 + 1e-9);
}

/* One that starts no deeper than rounding, and heads away, has bounced off and is free. */
static bool is_leaving(double gap, double radius, double outward)
{
    return outward > 0 && gap > radius * (1 - 1e-6) - SINEW_ON_SURFACE;
}

/* 0 if it touches from the start. It may give a miss for what lies beyond most. */
static double sweep_triangle(const sinew_triangle *t, double radius, double most)
{
    sinew_point a = t->corners[0], b = t->corners[1], c = t->corners[2];
    sinew_point normal = sinew_triangle_normal(t);
    double size = point_length(normal), height = point_dot(normal, a);
    normal = point_scale(normal, copysign(1 / size, height));
    height = fabs(height) / size;
    if (height > touching(radius)) {
        if (height - radius > most * normal.z) {
            return MISS;
        }
        sinew_point tip = point_scale(normal, radius);
        double u = side_of(point_sub(b, tip), point_sub(c, tip));
        double v = side_of(point_sub(c, tip), point_sub(a, tip));
        double w = side_of(point_sub(a, tip), point_sub(b, tip));
        if (lesser(lesser(u, v), w) > 0 || greater(greater(u, v), w) < 0) {
            return (height - radius) / normal.z;
        }
    } else if (lesser(lesser(a.z, b.z), c.z) <= touching(radius)) {
        sinew_point nearest = triangle_nearest(t, (sinew_point){0, 0, 0});
        double gap = point_length(nearest);
        if (gap <= touching(radius)) {
            return is_leaving(gap, radius, -nearest.z) ? MISS : 0;
        }
    }
    double edges = lesser(lesser(sweep_edge(a, b, radius), sweep_edge(b, c, radius)),
                          sweep_edge(c, a, radius));
    return lesser(lesser(edges, sweep_corner(a, radius)),
                  lesser(sweep_corner(b, radius), sweep_corner(c, radius)));
}

/* ---- A mesh ---- */

typedef struct mesh_cast {
    slabs slabs;
    const sinew_mesh *mesh;
    const sinew_level_ray *ray;
    int64_t effort;
    double distance;
    float limit;
    uint32_t triangle;

    /* A ray's. It is sheared onto its longest axis, which comes last in each of these. */
    size_t order[3];
    double start[3], shear[3];

    /* A sphere's. */
    sinew_axes axes;
    sinew_vec4 origin, way;
    float radius;
} mesh_cast;

WALK_INLINE sinew_bounds bound_triangle(const void *search, uint32_t triangle)
{
    return sinew_mesh_triangle_bounds(((const mesh_cast *)search)->mesh, triangle);
}

/* Padded boxes make a cube of a sphere, which is far too much among small triangles. A ball round
 * each box corrects that, where there is a choice of boxes. */
WALK_INLINE box_distances enter_balls(const void *search, const sinew_four_bounds *boxes,
                                      float limit)
{
    const mesh_cast *c = search;
    box_distances near = enter_boxes(search, boxes, limit);
    if (!(near.lanes & (near.lanes - 1))) {
        return near;
    }
    sinew_vec4 offset[3], along = {0}, size = {0}, across = {0};
    for (int axis = 0; axis < 3; axis++) {
        sinew_vec4 low = boxes->sides[axis] - c->origin[axis];
        sinew_vec4 high = boxes->sides[3 + axis] - c->origin[axis];
        offset[axis] = (low + high) * 0.5f;
        size += (high - low) * (high - low);
        along += offset[axis] * c->way[axis];
    }
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] -= along * c->way[axis];
        across += offset[axis] * offset[axis];
    }
    sinew_vec4 reach =
        square_roots(size) * 0.501f + c->radius + sinew_vec4_max(along, -along) * 0x1p-18f;
    sinew_vec4 room = sinew_vec4_max(reach * reach - across, (sinew_vec4){0});
    near.distances = sinew_vec4_max(along - square_roots(room), near.distances);
    near.lanes &=
        lanes_at_most(across, reach * reach) & lanes_at_most(near.distances, all_lanes(limit));
    return near;
}

/* A sphere that touches from the start need look no further. */
static float limit_after(const sinew_level_ray *ray, double distance)
{
    return distance == 0 && ray->radius > 0 ? -1 : (float)distance;
}

WALK_INLINE void offer(mesh_cast *c, uint32_t triangle, double distance)
{
    if ((distance < c->distance || (distance == c->distance && triangle < c->triangle)) &&
        (distance > 0 || !c->ray->ignores_start)) {
        c->distance = distance;
        c->triangle = triangle;
        c->limit = limit_after(c->ray, distance);
    }
}

WALK_INLINE sinew_point sheared(const mesh_cast *c, uint32_t vertex)
{
    const float *parts = (const float *)&c->mesh->def.vertices[vertex];
    double z = (double)parts[c->order[2]] - c->start[2];
    return (sinew_point){(double)parts[c->order[0]] - c->start[0] - z * c->shear[0],
                         (double)parts[c->order[1]] - c->start[1] - z * c->shear[1],
                         z * c->shear[2]};
}

WALK_INLINE void meet_by_ray(void *search, uint32_t triangle)
{
    mesh_cast *c = search;
    const uint32_t *corners = &c->mesh->def.triangles[(size_t)3 * triangle];
    c->effort -= RAY_COST;
    offer(c, triangle,
          enter_triangle(sheared(c, corners[0]), sheared(c, corners[1]), sheared(c, corners[2])));
}

static void meet_by_sphere(void *search, uint32_t triangle)
{
    mesh_cast *c = search;
    sinew_triangle t = sinew_mesh_triangle(c->mesh, triangle);
    for (int i = 0; i < 3; i++) {
        t.corners[i] = axes_point_in(&c->axes, t.corners[i]);
    }
    c->effort -= SPHERE_COST;
    offer(c, triangle, sweep_triangle(&t, c->ray->radius, c->distance * (1 + 1e-9)));
}

WALK_INLINE void walk_ray(mesh_cast *c)
{
    const double origin[] = {c->ray->origin.x, c->ray->origin.y, c->ray->origin.z};
    const double way[] = {c->ray->way.x, c->ray->way.y, c->ray->way.z};
    size_t longest = fabs(way[1]) > fabs(way[0]);
    longest = fabs(way[2]) > fabs(way[longest]) ? 2 : longest;
    c->order[0] = longest == 0;
    c->order[1] = longest == 2 ? 1 : 2;
    c->order[2] = longest;
    c->shear[2] = 1 / way[longest];
    for (size_t i = 0; i < 3; i++) {
        c->start[i] = origin[c->order[i]];
    }
    c->shear[0] = way[c->order[0]] * c->shear[2];
    c->shear[1] = way[c->order[1]] * c->shear[2];
    walk_tree(&c->mesh->tree, (tree_walker){enter_boxes, bound_triangle, meet_by_ray}, c, &c->limit,
              &c->effort);
}

static void walk_sphere(mesh_cast *c)
{
    const sinew_level_ray *ray = c->ray;
    c->axes = axes_along(ray);
    c->origin = sinew_vec4_of(point_rounded(ray->origin));
    c->way = sinew_vec4_of(point_rounded(ray->way));
    c->radius = (float)(ray->radius + (ray->radius + point_length(ray->origin)) * 0x1p-18);
    walk_tree(&c->mesh->tree, (tree_walker){enter_balls, bound_triangle, meet_by_sphere}, c,
              &c->limit, &c->effort);
}

WALK_INLINE bool cast_at_mesh(const sinew_mesh *mesh, const sinew_level_ray *ray, int64_t *effort,
                              sinew_level_hit *hit)
{
    mesh_cast c;
    prepare_slabs(&c.slabs, ray);
    c.mesh = mesh;
    c.ray = ray;
    c.effort = *effort;
    c.distance = ray->length;
    c.limit = (float)ray->length;
    c.triangle = UINT32_MAX;
    if (ray->radius > 0) {
        walk_sphere(&c);
    } else {
        walk_ray(&c);
    }
    *effort = c.effort;
    if (c.triangle == UINT32_MAX) {
        return false;
    }
    sinew_triangle t = sinew_mesh_triangle(mesh, c.triangle);
    sinew_point centre = point_add_scaled(ray->origin, ray->way, c.distance);
    if (ray->radius > 0) {
        *hit = triangle_hit(mesh, c.triangle, triangle_nearest(&t, centre), centre);
    } else {
        sinew_point face = triangle_face(&t, point_scale(ray->way, -1));
        *hit = (sinew_level_hit){0, c.triangle, centre, face, face};
    }
    hit->distance = c.distance;
    return true;
}

/* ---- A box ---- */

/* Where a line enters a box, and by which face; below zero if it starts within. A size is a float,
 * so the box is wider by that rounding: else a ray could slip between two that adjoin. */
static double enter_box(sinew_point half, const sinew_level_ray *ray, sinew_point *face)
{
    const double origin[] = {ray->origin.x, ray->origin.y, ray->origin.z};
    const double way[] = {ray->way.x, ray->way.y, ray->way.z}, sizes[] = {half.x, half.y, half.z};
    double in = -HUGE_VAL, out = HUGE_VAL;
    int entry = 0;
    for (int axis = 0; axis < 3; axis++) {
        double size = sizes[axis] * (1 + 0x1p-23) + ray->radius + 1e-12;
        double inverse = 1 / copysign(greater(fabs(way[axis]), 1e-100), way[axis]);
        double middle = -origin[axis] * inverse, span = size * fabs(inverse);
        entry = middle - span > in ? axis : entry;
        in = greater(middle - span, in);
        out = lesser(middle + span, out);
    }
    if (in > out || out < 0) {
        return MISS;
    }
    double sign = -copysign(1, way[entry]);
    *face = (sinew_point){entry == 0 ? sign : 0, entry == 1 ? sign : 0, entry == 2 ? sign : 0};
    return in <= 0
               ? -1
               : lesser((sign * (sizes[entry] + ray->radius) - origin[entry]) / way[entry], out);
}

static double sweep_box_edges(sinew_point half, const sinew_level_ray *ray)
{
    sinew_axes axes = axes_along(ray);
    sinew_point corners[8];
    double distance = MISS;
    for (int i = 0; i < 8; i++) {
        corners[i] =
            axes_point_in(&axes, (sinew_point){i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y,
                                               i & 4 ? half.z : -half.z});
        distance = lesser(sweep_corner(corners[i], ray->radius), distance);
        for (int bit = 1; bit <= i; bit *= 2) {
            if (i & bit) {
                distance = lesser(sweep_edge(corners[i], corners[i - bit], ray->radius), distance);
            }
        }
    }
    return distance;
}

/* A ray from a box's surface meets it only by heading in. */
static bool starts_in_box(const sinew_level_ray *ray, sinew_point half, const sinew_level_hit *near)
{
    double skin = point_dot(point_abs(near->face_normal), half) * 0x1p-23 + 1e-12;
    return ray->radius > 0 ? near->distance <= touching(ray->radius) + 2 * skin
                           : near->distance < -skin || point_dot(near->normal, ray->way) < 0;
}

static bool cast_at_box(sinew_point half, const sinew_level_ray *ray, int64_t *effort,
                        sinew_level_hit *hit)
{
    sinew_point face = {0, 0, 0};
    double distance = enter_box(half, ray, &face);
    if (distance > ray->length) {
        return false;
    }
    sinew_point centre = point_add_scaled(ray->origin, ray->way, greater(distance, 0));
    if (ray->radius == 0 && distance >= 0) {
        *hit = (sinew_level_hit){0, 0, centre, face, face, distance};
        return true;
    }
    *hit = box_nearest(half, centre);
    if (distance < 0 && ray->radius > 0 &&
        is_leaving(hit->distance, ray->radius, point_dot(hit->normal, ray->way))) {
        return false;
    }
    bool touches = starts_in_box(ray, half, hit);
    if (!touches && ray->radius > 0) {
        *effort -= BOX_EDGES_COST;
        distance = sweep_box_edges(half, ray);
        if (distance > ray->length) {
            return false;
        }
        *hit = box_nearest(half, point_add_scaled(ray->origin, ray->way, distance));
    } else if (distance < 0 && (!touches || ray->ignores_start)) {
        return false;
    }
    hit->distance = greater(distance, 0);
    return true;
}

/* ---- The level ---- */

typedef struct level_cast {
    slabs slabs;
    sinew_level_search *search;
    sinew_level_ray ray; /* It ends at the hit. */
    float limit;
    bool has_hit;
    sinew_level_hit *hit;
} level_cast;

WALK_INLINE sinew_bounds bound_piece(const void *search, uint32_t piece)
{
    return ((const level_cast *)search)->search->level->bounds[piece];
}

static void meet_piece(void *search, uint32_t index)
{
    level_cast *c = search;
    const sinew_piece *piece = sinew_level_piece(c->search->level, index);
    if (!(piece->def.layers & c->search->mask)) {
        return;
    }
    sinew_axes spare;
    const sinew_axes *axes = sinew_level_axes(c->search, index, &spare);
    sinew_level_ray ray = {axes_point_in(axes, c->ray.origin), axes_vector_in(axes, c->ray.way),
                           c->ray.length, c->ray.radius, c->ray.ignores_start};
    const sinew_mesh *mesh = piece->def.built_mesh;
    int64_t *effort = &c->search->effort;
    *effort -= PIECE_COST;
    sinew_level_hit hit;
    if ((mesh ? cast_at_mesh(mesh, &ray, effort, &hit)
              : cast_at_box(piece->half, &ray, effort, &hit)) &&
        (!c->has_hit || hit.distance < c->ray.length || index < c->hit->piece)) {
        sinew_level_hit_out(c->hit, &hit, index, axes);
        c->has_hit = true;
        c->ray.length = hit.distance;
        c->limit = limit_after(&ray, hit.distance);
    }
}

static double keep_deepest(void *context, const sinew_level_hit *hit)
{
    sinew_level_hit *deepest = context;
    if (hit->distance < deepest->distance) {
        *deepest = *hit;
    }
    return greater(deepest->distance, 0);
}

bool sinew_level_cast(sinew_level_search *search, const sinew_level_ray *ray, sinew_level_hit *hit)
{
    level_cast c;
    c.search = search;
    /* Member by member: a copy of a struct that has just been written stalls. */
    c.ray.origin = ray->origin;
    c.ray.way = ray->way;
    c.ray.length = ray->length;
    c.ray.radius = ray->radius;
    c.ray.ignores_start = ray->ignores_start;
    c.limit = (float)ray->length;
    c.has_hit = false;
    c.hit = hit;
    if (search->level->count == 1) {
        meet_piece(&c, 0);
    } else {
        prepare_slabs(&c.slabs, ray);
        walk_tree(&search->level->tree, (tree_walker){enter_boxes, bound_piece, meet_piece}, &c,
                  &c.limit, &search->effort);
    }
    if (c.limit < 0) {
        hit->distance = HUGE_VAL;
        sinew_level_overlap(search, ray->origin, ray->radius, keep_deepest, hit);
        hit->distance = 0;
    }
    return c.has_hit;
}
