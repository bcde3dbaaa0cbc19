/* Casts a ray or a sphere. Trees are walked in floats, against boxes that are padded by more than
 * rounding can take. Shapes are met in doubles. */

#include "level/shapes.h"
#include "level/tree_walk.h"

enum { PIECE_COST = 50, RAY_COST = 15, SPHERE_COST = 40, BOX_EDGES_COST = 120 };
#define MISS HUGE_VAL

/* ---- Boxes of a tree ---- */

typedef struct slabs {
    sinew_vec4 near_origin[3], far_origin[3], inverse[3];
    int near_side[3], far_side[3];
} slabs;

WALK_INLINE void prepare_slabs(slabs *s, const sinew_level_ray *ray)
{
    const double origin[] = {ray->origin.x, ray->origin.y, ray->origin.z};
    const double way[] = {ray->way.x, ray->way.y, ray->way.z};
    for (int axis = 0; axis < 3; axis++) {
        double pad = ray->radius + (fabs(origin[axis]) + ray->radius) * 0x1p-22 + 1e-6;
        int back = signbit(way[axis]) != 0;
        double ahead = copysign(pad, way[axis]);
        float inverse = 1 / (float)copysign(greater(fabs(way[axis]), 1e-30), way[axis]);
        s->near_origin[axis] = (float)(origin[axis] + ahead) - (sinew_vec4){0};
        s->far_origin[axis] = (float)(origin[axis] - ahead) - (sinew_vec4){0};
        s->inverse[axis] = inverse - (sinew_vec4){0};
        s->near_side[axis] = axis + 3 * back;
        s->far_side[axis] = axis + 3 - 3 * back;
    }
}

/* A search begins with its slabs. */
WALK_INLINE sinew_vec4 enter_boxes(const void *search, const sinew_four_bounds *boxes)
{
    const slabs *s = search;
    sinew_vec4 in[3], out[3];
    for (int axis = 0; axis < 3; axis++) {
        in[axis] = (boxes->sides[s->near_side[axis]] - s->near_origin[axis]) * s->inverse[axis];
        out[axis] = (boxes->sides[s->far_side[axis]] - s->far_origin[axis]) * s->inverse[axis];
    }
    sinew_vec4 entry =
        sinew_vec4_max(sinew_vec4_max(in[0], in[1]), sinew_vec4_max(in[2], (sinew_vec4){0})) *
        (1 - 0x1p-20f);
    return unless_above(entry, entry, sinew_vec4_min(sinew_vec4_min(out[0], out[1]), out[2]));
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
static double enter_triangle(sinew_point a, sinew_point b, sinew_point c)
{
    double u = side_of(b, c), v = side_of(c, a), w = side_of(a, b), sum = u + v + w;
    if ((lesser(lesser(u, v), w) < 0 && greater(greater(u, v), w) > 0) || sum == 0) {
        return MISS;
    }
    /* One that is seen edge on has sides of zero all along its line. */
    sinew_point low = point_min(point_min(a, b), c), high = point_max(point_max(a, b), c);
    double distance = (u * a.z + v * b.z + w * c.z) / sum;
    return greater(low.x, low.y) <= 0 && lesser(high.x, high.y) >= 0 && distance >= 0 ? distance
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
    } else if (lesser(lesser(a.z, b.z), c.z) <= touching(radius) &&
               point_length(triangle_nearest(t, (sinew_point){0, 0, 0})) <= touching(radius)) {
        return 0;
    }
    double edges = lesser(lesser(sweep_edge(a, b, radius), sweep_edge(b, c, radius)),
                          sweep_edge(c, a, radius));
    return lesser(lesser(edges, sweep_corner(a, radius)),
                  lesser(sweep_corner(b, radius), sweep_corner(c, radius)));
}

/* ---- A mesh ---- */

typedef struct mesh_cast {
    slabs slabs;
    sinew_vec4 origin, way; /* These three are a sphere's alone. */
    float radius;
    sinew_axes axes;
    const sinew_mesh *mesh;
    const sinew_level_ray *ray;
    int64_t effort;
    double distance;
    float limit;
    uint32_t triangle;
} mesh_cast;

WALK_INLINE sinew_bounds bound_triangle(const void *search, uint32_t triangle)
{
    return sinew_mesh_triangle_bounds(((const mesh_cast *)search)->mesh, triangle);
}

/* Padded boxes make a cube of a sphere, which is far too much among small triangles. A ball round
 * each box corrects that. */
WALK_INLINE sinew_vec4 enter_balls(const void *search, const sinew_four_bounds *boxes)
{
    const mesh_cast *c = search;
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
    return unless_above(sinew_vec4_max(along - square_roots(room), enter_boxes(search, boxes)),
                        across, reach * reach);
}

/* A sphere that touches from the start need look no further. */
static float limit_after(const sinew_level_ray *ray, double distance)
{
    return distance == 0 && ray->radius > 0 ? -1 : (float)distance;
}

static void meet_triangle(void *search, uint32_t triangle)
{
    mesh_cast *c = search;
    sinew_triangle t = sinew_mesh_triangle(c->mesh, triangle);
    for (int i = 0; i < 3; i++) {
        t.corners[i] = axes_point_in(&c->axes, t.corners[i]);
    }
    double radius = c->ray->radius;
    double distance = radius > 0 ? sweep_triangle(&t, radius, c->distance * (1 + 1e-9))
                                 : enter_triangle(t.corners[0], t.corners[1], t.corners[2]);
    c->effort -= radius > 0 ? SPHERE_COST : RAY_COST;
    if ((distance < c->distance || (distance == c->distance && triangle < c->triangle)) &&
        (distance > 0 || !c->ray->ignores_start)) {
        c->distance = distance;
        c->triangle = triangle;
        c->limit = limit_after(c->ray, distance);
    }
}

static bool cast_at_mesh(const sinew_mesh *mesh, const sinew_level_ray *ray, int64_t *effort,
                         sinew_level_hit *hit)
{
    mesh_cast c;
    prepare_slabs(&c.slabs, ray);
    c.axes = axes_along(ray);
    c.mesh = mesh;
    c.ray = ray;
    c.effort = *effort;
    c.distance = ray->length;
    c.limit = (float)ray->length;
    c.triangle = UINT32_MAX;
    if (ray->radius > 0) {
        c.origin = sinew_vec4_of(point_rounded(ray->origin));
        c.way = sinew_vec4_of(point_rounded(ray->way));
        c.radius = (float)(ray->radius + (ray->radius + point_length(ray->origin)) * 0x1p-18);
        walk_tree(&mesh->tree, (tree_walker){enter_balls, bound_triangle, meet_triangle}, &c,
                  &c.limit, &c.effort);
    } else {
        walk_tree(&mesh->tree, (tree_walker){enter_boxes, bound_triangle, meet_triangle}, &c,
                  &c.limit, &c.effort);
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
        sinew_level_hit_out(&hit, index, axes);
        *c->hit = hit;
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
    prepare_slabs(&c.slabs, ray);
    c.search = search;
    c.ray = *ray;
    c.limit = (float)ray->length;
    c.has_hit = false;
    c.hit = hit;
    walk_tree(&search->level->tree, (tree_walker){enter_boxes, bound_piece, meet_piece}, &c,
              &c.limit, &search->effort);
    if (c.limit < 0) {
        hit->distance = HUGE_VAL;
        sinew_level_overlap(search, ray->origin, ray->radius, keep_deepest, hit);
        hit->distance = 0;
    }
    return c.has_hit;
}
