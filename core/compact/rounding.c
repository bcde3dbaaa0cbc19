/* Built once more for AVX2. The loops over a batch are plain IEEE arithmetic without branches, so
 * the compiler may spread them over any number of lanes and give the same bits. */
#include "compact/rounding.h"

#include "compact/grid.h"
#include "simd/lanes.h"

/* ---- Posing a skeleton both ways ---- */

typedef struct rotation_matrix {
    double axes[3][3];
} rotation_matrix;

/* q need not be of unit length. */
LANE_INLINE rotation_matrix matrix_of(sinew_quat rotation)
{
    sinew_wide_quat q = sinew_widen(rotation);
    double scale = 2 / sinew_wide_square(q);
    double xs = q.x * scale, ys = q.y * scale, zs = q.z * scale;
    double xx = q.x * xs, yy = q.y * ys, zz = q.z * zs;
    double xy = q.x * ys, yz = q.y * zs, zx = q.z * xs;
    double wx = q.w * xs, wy = q.w * ys, wz = q.w * zs;
    return (rotation_matrix){{{1 - (yy + zz), xy + wz, zx - wy},
                              {xy - wz, 1 - (zz + xx), yz + wx},
                              {zx + wy, yz - wx, 1 - (xx + yy)}}};
}

LANE_INLINE sinew_pair pair_of(float given, float decoded)
{
    return (sinew_pair){(double)given, (double)decoded};
}

LANE_INLINE sinew_pair along(const sinew_joint_error *probe, int row, sinew_pair x, sinew_pair y,
                             sinew_pair z)
{
    return probe->axes[0][row] * x + probe->axes[1][row] * y + probe->axes[2][row] * z;
}

/* Returns the square of the joint's error. */
LANE_INLINE double probe_origin(const sinew_joint_error *parent, sinew_vec3 given,
                                sinew_vec3 decoded, sinew_joint_error *probe)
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

LANE_INLINE void probe_scale(sinew_vec3 given, sinew_vec3 decoded, sinew_joint_error *probe)
{
    for (int row = 0; row < 3; row++) {
        probe->axes[0][row] *= pair_of(given.x, decoded.x);
        probe->axes[1][row] *= pair_of(given.y, decoded.y);
        probe->axes[2][row] *= pair_of(given.z, decoded.z);
    }
}

/* ---- The root ---- */

static bool round_root(const sinew_stream_format *stream, const sinew_placement *root,
                       sinew_quantised *frame, sinew_joint_error *probe)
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

    const sinew_quat rest = {0, 0, 0, 1};
    double steps = sinew_grid_turn_steps(stream->table->root_turn_weight,
                                         sinew_grid_density(stream, frame->level));
    sinew_triple turn = sinew_rotation_to_grid(root->rotation, rest, steps);
    frame->triples[SINEW_TRIPLE_ROOT_ROTATION] = turn;
    rotation_matrix given = matrix_of(root->rotation);
    rotation_matrix decoded = matrix_of(sinew_rotation_from_grid(turn, rest, steps));
    for (int axis = 0; axis < 3; axis++) {
        for (int row = 0; row < 3; row++) {
            probe->axes[axis][row] = (sinew_pair){given.axes[axis][row], decoded.axes[axis][row]};
        }
    }
    probe_scale(root->scale, root->scale, probe);
    return true;
}

/* ---- Rotations, a batch at a time ---- */

typedef struct turns {
    sinew_quat_batch given, decoded;
    uint32_t words[3][SINEW_BATCH];
    double steps[SINEW_BATCH];
    double axes[2][3][3][SINEW_BATCH]; /* Given, then decoded. */
} turns;

/* a where the mask is all ones, and b where it is zero. */
LANE_INLINE float choose(uint32_t mask, float a, float b)
{
    return sinew_float_from_word(sinew_float_to_word(a, b) & mask, b);
}

static void round_turns(const sinew_joint_batch *joints, double density, turns *restrict batch)
{
    /* Apart, since gcc makes a branch of the clamp. */
    for (size_t i = 0; i < SINEW_BATCH; i++) {
        batch->steps[i] = sinew_grid_turn_steps(joints->turn_weight[i], density);
    }
    for (size_t i = 0; i < SINEW_BATCH; i++) {
        sinew_quat rest = sinew_batch_get(&joints->rest, i);
        double steps = batch->steps[i];
        sinew_triple t = sinew_rotation_to_grid(sinew_batch_get(&batch->given, i), rest, steps);
        sinew_quat q = sinew_rotation_unproject(t, rest, steps);
        uint32_t rests = 0U - sinew_triple_is_zero(t);
        sinew_batch_set(&batch->decoded, i,
                        (sinew_quat){choose(rests, rest.x, q.x), choose(rests, rest.y, q.y),
                                     choose(rests, rest.z, q.z), choose(rests, rest.w, q.w)});
        for (int part = 0; part < 3; part++) {
            batch->words[part][i] = t.words[part];
        }
    }
}

static void make_matrices(const sinew_quat_batch *rotations,
                          double (*restrict axes)[3][SINEW_BATCH])
{
    for (size_t i = 0; i < SINEW_BATCH; i++) {
        rotation_matrix m = matrix_of(sinew_batch_get(rotations, i));
        for (int axis = 0; axis < 3; axis++) {
            for (int row = 0; row < 3; row++) {
                axes[axis][row][i] = m.axes[axis][row];
            }
        }
    }
}

/* count is at least 1. */
static void turn_batch(const sinew_stream_format *stream, const sinew_transform *bones,
                       size_t first, size_t count, double density, turns *batch)
{
    const sinew_compact_joint *joints = &stream->table->joints[first];
    for (size_t i = 0; i < SINEW_BATCH; i++) {
        sinew_batch_set(&batch->given, i, bones[joints[i < count ? i : 0].bone].rotation);
    }
    round_turns(&stream->table->batches[first / SINEW_BATCH], density, batch);
    for (size_t i = 0; stream->carried && i < count; i++) {
        if (!sinew_stream_format_carries(stream, first + i)) {
            sinew_batch_set(&batch->decoded, i, sinew_batch_get(&batch->given, i));
        }
    }
    make_matrices(&batch->given, batch->axes[0]);
    make_matrices(&batch->decoded, batch->axes[1]);
}

LANE_INLINE void probe_axes(const sinew_joint_error *restrict parent, const turns *batch, size_t i,
                            sinew_joint_error *restrict probe)
{
    for (int axis = 0; axis < 3; axis++) {
        const double(*given)[SINEW_BATCH] = batch->axes[0][axis];
        const double(*decoded)[SINEW_BATCH] = batch->axes[1][axis];
        sinew_pair x = {given[0][i], decoded[0][i]}, y = {given[1][i], decoded[1][i]},
                   z = {given[2][i], decoded[2][i]};
        for (int row = 0; row < 3; row++) {
            probe->axes[axis][row] = along(parent, row, x, y, z);
        }
    }
}

/* ---- Translations and scales, which are mostly at rest ---- */

LANE_INLINE bool same_vector(const sinew_vec3 *a, const sinew_vec3 *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* Turns v into what will be decoded. False if it is too large for a word. */
static bool round_vector(sinew_vec3 *v, sinew_vec3 rest, double steps, double unit,
                         sinew_quantised *frame, size_t index)
{
    frame->extent = index < frame->extent ? frame->extent : index + 1;
    if (!sinew_vector_to_grid(*v, rest, steps, unit, &frame->triples[index])) {
        return false;
    }
    *v = sinew_vector_from_grid(frame->triples[index], rest, steps, unit);
    return true;
}

/* ---- The whole pose ---- */

double LANE_NAME(sinew_round_pose)(const sinew_stream_format *stream,
                                   const sinew_compact_input *input,
                                   sinew_joint_error *joint_errors, sinew_quantised *frame)
{
    static const sinew_vec3 one = {1, 1, 1};
    const size_t joints = stream->table->count, carried = stream->count;
    double density = sinew_grid_density(stream, frame->level), worst = 0, sum = 0;
    size_t turn = SINEW_TRIPLE_BONES;
    bool fits = round_root(stream, &input->root, frame, joint_errors);
    turns batch;
    for (size_t index = 0; fits && index < joints; index++) {
        size_t i = index % SINEW_BATCH;
        if (i == 0) {
            size_t count = joints - index < SINEW_BATCH ? joints - index : SINEW_BATCH;
            turn_batch(stream, input->bones, index, count, density, &batch);
        }
        const sinew_compact_joint *joint = &stream->table->joints[index];
        const sinew_transform *given = &input->bones[joint->bone], *rest = &joint->rest;
        sinew_vec3 translation = given->translation, scale = given->scale;
        if (sinew_stream_format_carries(stream, index)) {
            frame->triples[turn] =
                (sinew_triple){{batch.words[0][i], batch.words[1][i], batch.words[2][i]}};
            if (!same_vector(&given->translation, &rest->translation)) {
                fits &= round_vector(&translation, rest->translation, joint->move_weight * density,
                                     1, frame, turn + carried);
            }
            if (!same_vector(&given->scale, &rest->scale)) {
                fits &= round_vector(&scale, rest->scale, batch.steps[i], joint->scale_unit, frame,
                                     turn + 2 * carried);
            }
            turn++;
        }

        sinew_joint_error *parent = &joint_errors[joint->depth], *probe = parent + 1;
        double square = probe_origin(parent, given->translation, translation, probe);
        worst = square > worst ? square : worst;
        sum += square; /* Keeps a NaN, which worst would drop. */
        if (!joint->is_leaf) {
            probe_axes(parent, &batch, i, probe);
            if (!same_vector(&given->scale, &one) || !same_vector(&scale, &one)) {
                probe_scale(given->scale, scale, probe);
            }
        }
    }
    return fits && !isnan(sum) ? sqrt(worst) : HUGE_VAL;
}
