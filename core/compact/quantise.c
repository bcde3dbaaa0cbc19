/* A grid that was safe for the worst case would spend two bits a number on errors that almost never
 * line up, and still fail a stretched or scaled pose. So the grid is one that usually does, and the
 * encoder poses the skeleton both ways and measures. If a joint is out, it takes a finer level. */
#include "quantise.h"

#include "grid.h"

enum { MOST_TRIES = 6 };

/* Leaves a little for the rounding of the receiver's own floats. */
#define USABLE_PRECISION (63.0 / 64)

static const sinew_transform identity = SINEW_IDENTITY;

/* ---- Measuring ---- */

static inline sinew_pair pair_of(float given, float decoded)
{
    return (sinew_pair){(double)given, (double)decoded};
}

static inline sinew_pair along(const sinew_probe *probe, int row, sinew_pair x, sinew_pair y,
                               sinew_pair z)
{
    return probe->axes[0][row] * x + probe->axes[1][row] * y + probe->axes[2][row] * z;
}

/* Returns the square of the joint's error. */
static inline double probe_origin(const sinew_probe *parent, sinew_vec3 given, sinew_vec3 decoded,
                                  sinew_probe *probe)
{
    sinew_pair x = pair_of(given.x, decoded.x), y = pair_of(given.y, decoded.y),
               z = pair_of(given.z, decoded.z);
    double square = 0;
    for (int row = 0; row < 3; row++) {
        sinew_pair offset = along(parent, row, x, y, z);
        probe->error[row] = parent->error[row] + (offset[1] - offset[0]);
        square += probe->error[row] * probe->error[row];
    }
    return square;
}

static inline void probe_axes(const sinew_probe *parent, sinew_quat given, sinew_quat decoded,
                              sinew_probe *probe)
{
    sinew_pair x = pair_of(given.x, decoded.x), y = pair_of(given.y, decoded.y),
               z = pair_of(given.z, decoded.z), w = pair_of(given.w, decoded.w);
    sinew_pair scale = 2 / ((x * x + y * y) + (z * z + w * w));
    sinew_pair xs = x * scale, ys = y * scale, zs = z * scale;
    sinew_pair xx = x * xs, yy = y * ys, zz = z * zs;
    sinew_pair xy = x * ys, yz = y * zs, zx = z * xs;
    sinew_pair wx = w * xs, wy = w * ys, wz = w * zs;
    for (int row = 0; row < 3; row++) {
        sinew_pair a = along(parent, row, 1 - (yy + zz), xy + wz, zx - wy);
        sinew_pair b = along(parent, row, xy - wz, 1 - (zz + xx), yz + wx);
        sinew_pair c = along(parent, row, zx + wy, yz - wx, 1 - (xx + yy));
        probe->axes[0][row] = a;
        probe->axes[1][row] = b;
        probe->axes[2][row] = c;
    }
}

static inline void probe_scale(sinew_vec3 given, sinew_vec3 decoded, sinew_probe *probe)
{
    for (int row = 0; row < 3; row++) {
        probe->axes[0][row] *= pair_of(given.x, decoded.x);
        probe->axes[1][row] *= pair_of(given.y, decoded.y);
        probe->axes[2][row] *= pair_of(given.z, decoded.z);
    }
}

/* ---- On the grid ---- */

static inline bool same_vector(const sinew_vec3 *a, const sinew_vec3 *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static bool round_root(const sinew_stream *stream, const sinew_placement *root,
                       sinew_quantised *frame, sinew_probe *probe)
{
    const double place[3] = {root->translation.x, root->translation.y, root->translation.z};
    double place_steps = sinew_grid_place_steps(stream);
    for (int axis = 0; axis < 3; axis++) {
        if (fabs(place[axis] * place_steps) > 0x1p50) {
            return false;
        }
        double whole = sinew_nearest(place[axis] * place_steps);
        uint32_t low = sinew_nearest_word(whole);
        frame->triples[SINEW_TRIPLE_PLACE_LOW].words[axis] = low;
        frame->triples[SINEW_TRIPLE_PLACE_HIGH].words[axis] =
            sinew_nearest_word((whole - sinew_word_value(low)) / 0x1p32);
        probe->error[axis] = whole / place_steps - place[axis];
    }

    static const sinew_probe world = {{{{1, 1}}, {{0}, {1, 1}}, {{0}, {0}, {1, 1}}}};
    double steps = sinew_grid_turn_steps(stream->table->root_turn_weight,
                                         sinew_grid_density(stream, frame->level));
    sinew_triple turn = sinew_rotation_to_grid(root->rotation, identity.rotation, steps);
    frame->triples[SINEW_TRIPLE_ROOT_ROTATION] = turn;
    probe_axes(&world, root->rotation, sinew_rotation_from_grid(turn, identity.rotation, steps),
               probe);
    probe_scale(root->scale, root->scale, probe);
    return true;
}

static inline void extend(sinew_quantised *frame, size_t index)
{
    frame->extent = index < frame->extent ? frame->extent : index + 1;
}

/* False if a number is too large for its word. */
static bool round_bones(const sinew_stream *stream, const sinew_transform *bones,
                        sinew_quantised *frame)
{
    double density = sinew_grid_density(stream, frame->level);
    size_t turn = SINEW_TRIPLE_BONES;
    for (size_t i = 0; i < stream->table->count; i++) {
        if (!sinew_stream_carries(stream, i)) {
            continue;
        }
        const sinew_compact_joint *joint = &stream->table->joints[i];
        const sinew_transform *bone = &bones[joint->bone], *rest = &joint->rest;
        size_t move = turn + stream->count, scale = move + stream->count;
        double steps = sinew_grid_turn_steps(joint->turn_weight, density);
        if (memcmp(&bone->rotation, &rest->rotation, sizeof rest->rotation) != 0) {
            frame->triples[turn] = sinew_rotation_to_grid(bone->rotation, rest->rotation, steps);
        }
        if (!same_vector(&bone->translation, &rest->translation)) {
            extend(frame, move);
            if (!sinew_vector_to_grid(bone->translation, rest->translation,
                                      joint->move_weight * density, 1, &frame->triples[move])) {
                return false;
            }
        }
        if (!same_vector(&bone->scale, &rest->scale)) {
            extend(frame, scale);
            if (!sinew_vector_to_grid(bone->scale, rest->scale, steps, joint->scale_unit,
                                      &frame->triples[scale])) {
                return false;
            }
        }
        turn++;
    }
    return true;
}

/* The furthest that any joint is from its place. Infinite if the numbers overflow. */
static double measure(const sinew_stream *stream, const sinew_transform *bones,
                      const sinew_quantised *frame, sinew_probe *probes)
{
    double density = sinew_grid_density(stream, frame->level), worst = 0, sum = 0;
    size_t turn = SINEW_TRIPLE_BONES;
    for (size_t i = 0; i < stream->table->count; i++) {
        const sinew_compact_joint *joint = &stream->table->joints[i];
        const sinew_transform *given = &bones[joint->bone];
        sinew_transform decoded = *given;
        if (sinew_stream_carries(stream, i)) {
            decoded = sinew_bone_from_grid(stream, frame, turn++, joint, density);
        }
        sinew_probe *parent = &probes[joint->depth], *probe = parent + 1;
        double square = probe_origin(parent, given->translation, decoded.translation, probe);
        worst = square > worst ? square : worst;
        sum += square;
        if (joint->is_leaf) {
            continue;
        }
        probe_axes(parent, given->rotation, decoded.rotation, probe);
        if (!same_vector(&given->scale, &identity.scale) ||
            !same_vector(&decoded.scale, &identity.scale)) {
            probe_scale(given->scale, decoded.scale, probe);
        }
    }
    return isnan(sum) ? HUGE_VAL : sqrt(worst);
}

/* ---- Exactly ---- */

static sinew_quat unit(sinew_quat rotation)
{
    sinew_wide_quat q = sinew_widen(rotation);
    double square = sinew_wide_square(q), length = sqrt(square);
    return fabs(square - 1) <= SINEW_UNIT_TOLERANCE
               ? rotation
               : (sinew_quat){(float)(q.x / length), (float)(q.y / length), (float)(q.z / length),
                              (float)(q.w / length)};
}

static void copy_rotation(const sinew_stream *stream, sinew_quat rotation, sinew_quat rest,
                          size_t turn, sinew_quantised *frame)
{
    sinew_quat q = unit(rotation);
    frame->triples[turn] =
        sinew_vector_to_words((sinew_vec3){q.x, q.y, q.z}, (sinew_vec3){rest.x, rest.y, rest.z});
    *sinew_w_word(stream, frame, turn) = sinew_float_to_word(q.w, rest.w);
}

static void copy_exactly(const sinew_stream *stream, const sinew_moment *moment,
                         sinew_quantised *frame)
{
    frame->level = SINEW_LEVEL_EXACT;
    frame->extent = sinew_triple_count(stream->count);
    uint64_t place[3];
    memcpy(place, &moment->root.translation, sizeof place);
    for (int axis = 0; axis < 3; axis++) {
        frame->triples[SINEW_TRIPLE_PLACE_LOW].words[axis] = (uint32_t)place[axis];
        frame->triples[SINEW_TRIPLE_PLACE_HIGH].words[axis] = (uint32_t)(place[axis] >> 32);
    }
    copy_rotation(stream, moment->root.rotation, identity.rotation, SINEW_TRIPLE_ROOT_ROTATION,
                  frame);
    size_t turn = SINEW_TRIPLE_BONES;
    for (size_t i = 0; i < stream->table->count; i++) {
        if (sinew_stream_carries(stream, i)) {
            const sinew_compact_joint *joint = &stream->table->joints[i];
            const sinew_transform *bone = &moment->bones[joint->bone];
            copy_rotation(stream, bone->rotation, joint->rest.rotation, turn, frame);
            frame->triples[turn + stream->count] =
                sinew_vector_to_words(bone->translation, joint->rest.translation);
            frame->triples[turn + 2 * stream->count] =
                sinew_vector_to_words(bone->scale, joint->rest.scale);
            turn++;
        }
    }
}

/* ---- Choosing a level ---- */

/* The least level that is at least this fine, which may be out of range. */
static int level_for(double fineness)
{
    uint64_t bits;
    memcpy(&bits, &fineness, sizeof bits);
    return (int)((bits + ((uint64_t)1 << 50) - 1) >> 50) - 4 * 1023;
}

/* A root's scale magnifies every error. A little over 1 is not worth a level. */
static int first_level(sinew_vec3 scale)
{
    float most = fabsf(scale.x) > fabsf(scale.y) ? fabsf(scale.x) : fabsf(scale.y);
    int level = level_for(0.9375 * (double)(most > fabsf(scale.z) ? most : fabsf(scale.z)));
    return level > SINEW_LEVEL_LEAST ? level : SINEW_LEVEL_LEAST;
}

static bool round_within_precision(const sinew_stream *stream, const sinew_moment *moment,
                                   sinew_probe *probes, sinew_quantised *frame)
{
    double allowed = USABLE_PRECISION * (double)stream->precision;
    frame->level = first_level(moment->root.scale);
    frame->extent = SINEW_TRIPLE_BONES + stream->count;
    for (int tries = 0; tries < MOST_TRIES && frame->level <= SINEW_LEVEL_MOST; tries++) {
        if (!round_root(stream, &moment->root, frame, probes) ||
            !round_bones(stream, moment->bones, frame)) {
            return false;
        }
        double error = measure(stream, moment->bones, frame, probes);
        if (error <= allowed) {
            return true;
        }
        frame->level = level_for(sinew_level_fineness(frame->level) * (error / allowed) * 1.125);
    }
    return false;
}

static sinew_triple split(uint64_t bits, uint32_t third)
{
    return (sinew_triple){{(uint32_t)bits, (uint32_t)(bits >> 32), third}};
}

void sinew_quantise(const sinew_stream *stream, const sinew_moment *moment, sinew_probe *probes,
                    sinew_quantised *frame)
{
    sinew_quantised_clear(frame);
    uint64_t clock = (uint64_t)moment->tick;
    if (!moment->by_tick) {
        memcpy(&clock, &moment->time, sizeof clock);
    }
    frame->triples[SINEW_TRIPLE_CLOCK] = split(clock, !moment->by_tick);
    frame->triples[SINEW_TRIPLE_JUMP] = split((uint64_t)moment->jump_tick, 0);
    frame->triples[SINEW_TRIPLE_ROOT_SCALE] =
        sinew_vector_to_words(moment->root.scale, identity.scale);
    if (!round_within_precision(stream, moment, probes, frame)) {
        copy_exactly(stream, moment, frame);
    }
    sinew_quantised_settle(frame, stream);
}
