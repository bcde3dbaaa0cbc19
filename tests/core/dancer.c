#include "dancer.h"

#include <sinew/math.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double next(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return (double)((z ^ z >> 31) >> 11) / 0x1p53;
}

double dancer_random(dancer *d)
{
    return next(&d->random);
}

/* Each part swings within size either way, at its own pace. */
static sinew_vec3 swing(uint64_t *state, float size, int64_t tick)
{
    float parts[3];
    for (int i = 0; i < 3; i++) {
        double pace = 0.08 * next(state), phase = 7 * next(state);
        parts[i] = size * sinew_sin((float)(phase + pace * (double)(tick % 100000)));
    }
    return (sinew_vec3){parts[0], parts[1], parts[2]};
}

static sinew_transform random_rest(dancer *d, size_t rank)
{
    sinew_transform rest = SINEW_IDENTITY;
    rest.translation = swing(&d->random, d->physique == PHYSIQUE_CENTIMETRES ? 15 : 0.15f, 0);
    rest.rotation = sinew_quat_from_vector(swing(&d->random, 2, 0));
    if (d->physique == PHYSIQUE_CENTIMETRES && rank == 0) {
        rest.translation = (sinew_vec3){0, 0, 0};
        rest.scale = (sinew_vec3){0.01f, 0.01f, 0.01f};
    } else if (d->physique == PHYSIQUE_ELASTIC) {
        rest.scale = sinew_vec3_add(rest.scale, swing(&d->random, 0.3f, 0));
        rest.scale.y *= rank % 5 == 1 ? -1.0f : 1.0f;
    } else if (d->physique == PHYSIQUE_KNOTTED) {
        rest.translation = sinew_vec3_scale(rest.translation, (float)(rank % 2));
        rest.scale = sinew_vec3_scale(rest.scale, rank % 11 != 10);
    }
    return rest;
}

static void build_rig(dancer *d)
{
    sinew_bone_def *bones = calloc(d->count, sizeof *bones);
    char(*names)[24] = calloc(d->count, sizeof *names);
    size_t turn = (size_t)(dancer_random(d) * (double)d->count);
    for (size_t rank = 0; rank < d->count; rank++) {
        size_t bone = (rank + turn) % d->count;
        bool branches = d->physique != PHYSIQUE_ROPE && dancer_random(d) < 0.3;
        size_t parent = branches ? (size_t)(dancer_random(d) * (double)rank) : rank - 1;
        bool is_top = rank == 0 || (d->physique == PHYSIQUE_KNOTTED && rank % 13 == 0);
        snprintf(names[bone], sizeof *names, "b%zu", bone);
        bones[bone] = (sinew_bone_def){
            names[bone], is_top ? SINEW_NO_BONE : (sinew_bone)((parent + turn) % d->count),
            random_rest(d, rank)};
    }
    sinew_rig_def def = {sizeof def, "dancer", bones, d->count};
    assert_int_equal(sinew_rig_create(&def, &d->rig, NULL), SINEW_OK);
    free(names);
    free(bones);
}

dancer *dancer_create(uint64_t seed, physique kind, size_t count)
{
    dancer *d = malloc(sizeof *d);
    *d = (dancer){seed, seed, kind, count};
    build_rig(d);
    sinew_compact_table_def def = {sizeof def, d->rig, getenv("SINEW_SIMD")};
    assert_int_equal(sinew_compact_table_create(&def, &d->table, NULL), SINEW_OK);
    size_t size = count * sizeof(sinew_transform);
    d->bones = memcpy(malloc(size), sinew_rig_rest(d->rig), size);
    d->decoded_bones = memcpy(malloc(size), d->bones, size);
    d->pose = (sinew_output){.root = SINEW_IDENTITY, .bones = d->bones, .bone_count = count};
    return d;
}

void dancer_destroy(dancer *d)
{
    sinew_rig_destroy(d->rig);
    sinew_compact_table_destroy(d->table);
    free(d->bones);
    free(d->decoded_bones);
    free(d);
}

void dancer_move(dancer *d, int64_t tick)
{
    uint64_t state = ~d->seed;
    sinew_vec3 place = swing(&state, 3, tick);
    d->pose.tick = tick;
    d->pose.root.translation = (sinew_point){(double)place.x, (double)place.y, (double)place.z};
    d->pose.root.rotation = sinew_quat_from_vector(swing(&state, 3, tick));
    for (size_t i = 0; i < d->count; i++) {
        sinew_transform *bone = &d->bones[i];
        *bone = sinew_rig_rest(d->rig)[i];
        if (i % 4 == 3) {
            continue;
        }
        /* Some go through a half turn from rest. */
        sinew_vec3 turn = swing(&state, i % 7 == 0 ? 3 : 0.6f, tick);
        bone->rotation = sinew_quat_mul(bone->rotation, sinew_quat_from_vector(turn));
        if (d->physique == PHYSIQUE_ELASTIC || d->physique == PHYSIQUE_KNOTTED) {
            bone->translation = sinew_vec3_add(bone->translation, swing(&state, 0.3f, tick));
            bone->scale = sinew_vec3_add(bone->scale, swing(&state, i % 6 ? 0.1f : 1.5f, tick));
        }
    }
}

/* ---- The stream ---- */

sinew_compact_encoder *dancer_encoder(const dancer *d, sinew_compact_encoder_def def)
{
    sinew_compact_encoder *encoder;
    def.size = sizeof def;
    def.table = d->table;
    assert_int_equal(sinew_compact_encoder_create(&def, &encoder, NULL), SINEW_OK);
    return encoder;
}

sinew_compact_decoder *dancer_decoder(const dancer *d, uint32_t history)
{
    sinew_compact_decoder *decoder;
    sinew_compact_decoder_def def = {sizeof def, d->table, history};
    assert_int_equal(sinew_compact_decoder_create(&def, &decoder, NULL), SINEW_OK);
    return decoder;
}

message message_from(const sinew_compact_encoder *encoder, sinew_compact_receipt receipt)
{
    message m;
    size_t room;
    assert_int_equal(sinew_compact_encoder_write(encoder, receipt, NULL, 0, &room, NULL),
                     SINEW_LIMIT);
    m.bytes = malloc(room);
    assert_int_equal(sinew_compact_encoder_write(encoder, receipt, m.bytes, room, &m.size, NULL),
                     SINEW_OK);
    assert_int_equal(m.size, room);
    return m;
}

void dancer_receive(dancer *d, sinew_compact_decoder *decoder, message m)
{
    sinew_error error;
    if (sinew_compact_decoder_read(decoder, m.bytes, m.size, &error) != SINEW_OK) {
        fail_msg("%s", error.message);
    }
    assert_true(sinew_compact_decoder_pose(decoder, d->decoded_bones, &d->decoded));
}

size_t dancer_send(dancer *d, sinew_compact_encoder *encoder, sinew_compact_decoder *decoder)
{
    assert_int_equal(sinew_compact_encoder_push_pose(encoder, &d->pose, NULL), SINEW_OK);
    message m = message_from(encoder, SINEW_COMPACT_IN_STEP);
    dancer_receive(d, decoder, m);
    free(m.bytes);
    return m.size;
}

/* ---- Judging ---- */

typedef struct vector {
    double x, y, z;
} vector;

static vector cross(vector a, vector b)
{
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static vector scale_and_turn(vector v, sinew_vec3 scale, sinew_quat q)
{
    v = (vector){v.x * (double)scale.x, v.y * (double)scale.y, v.z * (double)scale.z};
    vector axis = {(double)q.x, (double)q.y, (double)q.z};
    double w = (double)q.w, k = 2 / (axis.x * axis.x + axis.y * axis.y + axis.z * axis.z + w * w);
    vector once = cross(axis, v), twice = cross(axis, once);
    return (vector){v.x + k * (w * once.x + twice.x), v.y + k * (w * once.y + twice.y),
                    v.z + k * (w * once.z + twice.z)};
}

/* Carries the joint up its chain. The root's translation is left out. */
static vector joint_of(const sinew_rig *rig, const sinew_output *pose, sinew_bone bone)
{
    vector v = {0, 0, 0};
    for (; bone != SINEW_NO_BONE; bone = sinew_rig_parent(rig, bone)) {
        const sinew_transform *t = &pose->bones[bone];
        v = scale_and_turn(v, t->scale, t->rotation);
        v = (vector){v.x + (double)t->translation.x, v.y + (double)t->translation.y,
                     v.z + (double)t->translation.z};
    }
    return scale_and_turn(v, pose->root.scale, pose->root.rotation);
}

double dancer_error(const dancer *d)
{
    sinew_point from = d->pose.root.translation, to = d->decoded.root.translation;
    double worst = 0;
    for (sinew_bone bone = 0; (size_t)bone < d->count; bone++) {
        vector a = joint_of(d->rig, &d->pose, bone), b = joint_of(d->rig, &d->decoded, bone);
        double error = hypot(hypot(b.x - a.x + (to.x - from.x), b.y - a.y + (to.y - from.y)),
                             b.z - a.z + (to.z - from.z));
        assert_true(error >= 0); /* Not NaN, which fmax would hide. */
        worst = fmax(worst, error);
    }
    return worst;
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3U;
    }
    return hash;
}

uint64_t dancer_hash(const dancer *d)
{
    const sinew_output *pose = &d->decoded;
    uint64_t hash = hash_bytes(1, &pose->tick, sizeof pose->tick);
    hash = hash_bytes(hash, &pose->jump_tick, sizeof pose->jump_tick);
    hash = hash_bytes(hash, &pose->root.translation, sizeof pose->root.translation);
    hash = hash_bytes(hash, &pose->root.rotation, sizeof pose->root.rotation);
    hash = hash_bytes(hash, &pose->root.scale, sizeof pose->root.scale);
    return hash_bytes(hash, pose->bones, pose->bone_count * sizeof *pose->bones);
}
