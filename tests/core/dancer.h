/* A random rig in random motion, with both ends of a compact stream and a judge of what arrives. */
#ifndef SINEW_TESTS_DANCER_H
#define SINEW_TESTS_DANCER_H

#include <sinew/compact.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef enum physique {
    PHYSIQUE_PLAIN,       /* Only rotations and the root move. */
    PHYSIQUE_CENTIMETRES, /* Under a bone of scale 0.01. */
    PHYSIQUE_ELASTIC,     /* Bones slide and scale, unevenly and through mirrors. */
    PHYSIQUE_KNOTTED,     /* Half the bones have no length, and some no size. */
    PHYSIQUE_ROPE,        /* One chain. */
    PHYSIQUES,
} physique;

typedef struct dancer {
    uint64_t seed, random;
    physique physique;
    size_t count;
    sinew_rig *rig;
    sinew_compact_table *table;
    sinew_transform *bones, *decoded_bones;
    sinew_output pose, decoded;
} dancer;

/* Its bones are numbered so that parents often come after their children. It starts at rest. */
dancer *dancer_create(uint64_t seed, physique kind, size_t count);
void dancer_destroy(dancer *d);

/* From 0 to below 1. */
double dancer_random(dancer *d);

/* Poses it for a tick, whatever came before. Every fourth bone stays at rest. */
void dancer_move(dancer *d, int64_t tick);

/* Both fill in the definition's size and table. */
sinew_compact_encoder *dancer_encoder(const dancer *d, sinew_compact_encoder_def def);
sinew_compact_decoder *dancer_decoder(const dancer *d, uint32_t history);

typedef struct message {
    uint8_t *bytes; /* Exactly as long as it is, for a sanitizer's sake. */
    size_t size;
} message;

message message_from(const sinew_compact_encoder *encoder, sinew_compact_receipt receipt);

/* Requires it to be accepted, and fills d->decoded. */
void dancer_receive(dancer *d, sinew_compact_decoder *decoder, message m);

/* Pushes d->pose, and receives it in step. Returns the bytes that this took. */
size_t dancer_send(dancer *d, sinew_compact_encoder *encoder, sinew_compact_decoder *decoder);

/* The furthest that a decoded joint is from the pose's in the world, by kinematics of its own. */
double dancer_error(const dancer *d);

/* Of all that is in d->decoded. */
uint64_t dancer_hash(const dancer *d);

#endif
