/* Messages for one decoder, each after a word that gives its length. They are given their checksums
 * here, since no mutation would get past one. */
#include "fixtures/fuzz.h"

#include <sinew/compact.h>
#include <sinew/math.h>

#include "support/crc32.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BONES = 5, HISTORY = 3, CHECKSUM = 4, ROOM = 2048 };

static sinew_error error;

static const sinew_bone_def bone_defs[BONES] = {
    {"Tail", 2, {{0, -4, -20}, {0.6f, 0, 0, 0.8f}, {1, 1, 1}}},
    {"Armature", SINEW_NO_BONE, {{0, 0, 0}, {0, 0, 0, 1}, {0.01f, 0.01f, 0.01f}}},
    {"Hips", 1, {{0, 90, 0}, {0, 0, 0, 1}, {-1, 1.5f, 1}}},
    {"Tip", 0, {{0, 0, -30}, {0, 0, 0, 1}, {1, 1, 1}}},
    {"Hidden", SINEW_NO_BONE, {{1, 0, 0}, {0, 1, 0, 0}, {0, 0, 0}}},
};

/* NULL if memory ran out. */
static sinew_compact_table *make_table(void)
{
    sinew_rig *rig;
    sinew_compact_table *table = NULL;
    sinew_rig_def def = {sizeof def, NULL, bone_defs, BONES};
    if (fuzz_succeeded(sinew_rig_create(&def, &rig, &error), &error)) {
        sinew_compact_table_def table_def = {sizeof table_def, rig};
        fuzz_succeeded(sinew_compact_table_create(&table_def, &table, &error), &error);
        sinew_rig_destroy(rig);
    }
    return table;
}

/* All that a decoder shows. */
typedef struct view {
    sinew_compact_receipt receipt;
    float precision;
    sinew_output pose;
    sinew_transform bones[BONES];
} view;

static void look(const sinew_compact_decoder *decoder, view *v)
{
    *v = (view){sinew_compact_decoder_receipt(decoder), sinew_compact_decoder_precision(decoder)};
    for (int i = 0; i < BONES; i++) {
        v->bones[i] = bone_defs[i].rest;
    }
    fuzz_require(sinew_compact_decoder_pose(decoder, v->bones, &v->pose) == (v->receipt != 0));
}

static void require_same(const view *a, const view *b)
{
    const sinew_placement *p = &a->pose.root, *q = &b->pose.root;
    fuzz_require(a->receipt == b->receipt && a->precision == b->precision);
    fuzz_require(a->pose.time == b->pose.time && a->pose.jump_tick == b->pose.jump_tick);
    fuzz_require(memcmp(&p->translation, &q->translation, sizeof p->translation) == 0);
    fuzz_require(memcmp(&p->rotation, &q->rotation, sizeof p->rotation) == 0);
    fuzz_require(memcmp(a->bones, b->bones, sizeof a->bones) == 0);
}

static void require_sound(sinew_vec3 v, sinew_quat q)
{
    fuzz_require(isfinite(v.x) && isfinite(v.y) && isfinite(v.z));
    fuzz_require(fabsf(sinew_quat_dot(q, q) - 1) < 2e-5f);
}

static void require_pose(const view *v)
{
    sinew_point place = v->pose.root.translation;
    fuzz_require(isfinite(v->pose.time) && isfinite(place.x) && isfinite(place.y) &&
                 isfinite(place.z));
    require_sound(v->pose.root.scale, v->pose.root.rotation);
    for (int i = 0; i < BONES; i++) {
        require_sound(v->bones[i].translation, v->bones[i].rotation);
        require_sound(v->bones[i].scale, v->bones[i].rotation);
    }
}

/* Whatever odd pose an encoder takes, a decoder must take from it. */
static void relay(const view *v, sinew_compact_encoder *encoder, sinew_compact_decoder *decoder)
{
    uint8_t bytes[ROOM];
    size_t size;
    if (!fuzz_accepted(sinew_compact_encoder_push_pose(encoder, &v->pose, &error), &error)) {
        return;
    }
    fuzz_require(sinew_compact_encoder_write(encoder, SINEW_COMPACT_IN_STEP, bytes, ROOM, &size,
                                             NULL) == SINEW_OK);
    fuzz_require(sinew_compact_decoder_read(decoder, bytes, size, NULL) == SINEW_OK);
    view after;
    look(decoder, &after);
    require_pose(&after);
    fuzz_require(after.pose.tick == v->pose.tick);
    fuzz_require(fabs(after.pose.root.translation.x - v->pose.root.translation.x) <= 0.001);
}

/* The twin gets only what the first accepts, so a refusal that changed anything would part them. */
enum { FIRST, TWIN, RELAYED, DECODERS };

static void take(const uint8_t *data, size_t size, sinew_compact_decoder *const *decoders,
                 sinew_compact_encoder *encoder)
{
    uint8_t *bytes = memcpy(malloc(size + CHECKSUM), data, size);
    fuzz_put_word(bytes + size, sinew_crc32(0, data, size));
    size += CHECKSUM;
    bool accepted =
        fuzz_accepted(sinew_compact_decoder_read(decoders[FIRST], bytes, size, &error), &error);
    fuzz_require(!accepted || !sinew_compact_decoder_read(decoders[TWIN], bytes, size, NULL));
    free(bytes);

    view first, twin;
    look(decoders[FIRST], &first);
    look(decoders[TWIN], &twin);
    require_same(&first, &twin);
    if (accepted) {
        require_pose(&first);
        relay(&first, encoder, decoders[RELAYED]);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sinew_compact_table *table = make_table();
    sinew_compact_encoder *encoder = NULL;
    sinew_compact_decoder *decoders[DECODERS] = {0};
    sinew_compact_encoder_def sender = {sizeof sender, table};
    sinew_compact_decoder_def receiver = {sizeof receiver, table, HISTORY};
    bool ready =
        table && fuzz_succeeded(sinew_compact_encoder_create(&sender, &encoder, &error), &error);
    for (int i = 0; ready && i < DECODERS; i++) {
        ready =
            fuzz_succeeded(sinew_compact_decoder_create(&receiver, &decoders[i], &error), &error);
    }
    while (ready && size >= 4) {
        size_t length = fuzz_get_word(data) < size - 4 ? fuzz_get_word(data) : size - 4;
        take(data + 4, length, decoders, encoder);
        data += 4 + length;
        size -= 4 + length;
    }
    for (int i = 0; i < DECODERS; i++) {
        sinew_compact_decoder_destroy(decoders[i]);
    }
    sinew_compact_encoder_destroy(encoder);
    sinew_compact_table_destroy(table);
    return 0;
}

/* ---- Seeds ---- */

/* Six frames, with a whole pose again on the fourth. The root's scale grows by a factor on each. */
static void add_seed(const char *name, sinew_compact_encoder_def def, float growth)
{
    sinew_compact_table *table = make_table();
    sinew_compact_encoder *encoder;
    def.size = sizeof def;
    def.table = table;
    fuzz_require(sinew_compact_encoder_create(&def, &encoder, NULL) == SINEW_OK);
    fuzz_bytes seed = {0};
    sinew_transform bones[BONES];
    sinew_output pose = {.root = SINEW_IDENTITY, .bones = bones, .bone_count = BONES};
    for (; pose.tick < 6; pose.tick++) {
        float turn = 0.1f * (float)pose.tick;
        for (int i = 0; i < BONES; i++) {
            bones[i] = bone_defs[i].rest;
            bones[i].rotation.z += turn * (float)(i % 3);
        }
        bones[2].translation.y += turn;
        bones[0].scale.x += turn;
        pose.root.translation.x += 0.04;
        pose.root.scale.y *= growth;

        uint8_t bytes[4 + ROOM];
        size_t size;
        sinew_compact_receipt receipt =
            pose.tick == 3 ? SINEW_COMPACT_WHOLE : SINEW_COMPACT_IN_STEP;
        fuzz_require(sinew_compact_encoder_push_pose(encoder, &pose, NULL) == SINEW_OK);
        fuzz_require(!sinew_compact_encoder_write(encoder, receipt, bytes + 4, ROOM, &size, NULL));
        fuzz_put_word(bytes, size - CHECKSUM);
        fuzz_append(&seed, bytes, 4 + size - CHECKSUM);
    }
    fuzz_seed(name, FUZZ_SWEPT, seed.data, seed.size);
    free(seed.data);
    sinew_compact_encoder_destroy(encoder);
    sinew_compact_table_destroy(table);
}

void fuzz_make_seeds(void)
{
    static const sinew_bone some[] = {0, 2};
    add_seed("plain", (sinew_compact_encoder_def){0}, 1);
    add_seed("some-bones", (sinew_compact_encoder_def){.bones = some, .bone_count = 2}, 1);
    add_seed("levels-then-exact", (sinew_compact_encoder_def){.precision = 1e-4f}, 9);
}
