/* Holds all that a server sends one client to docs/protocol.md. */
#ifndef SINEW_TESTS_FUZZ_HEARER_H
#define SINEW_TESTS_FUZZ_HEARER_H

#include "follower.h"
#include "fuzz.h"
#include "policy.h"

/* All zero is a client that has heard nothing. */
typedef struct fuzz_hearer {
    /* Of the present connection. */
    bool is_welcome, is_dismissed, awaits_part;

    /* What it needs to resume. */
    char room[SINEW_MAX_NAME + 1];
    uint8_t key[SINEW_RESUME_KEY_BYTES];
    uint64_t heard;

    bool has_gaps; /* It has missed some news for good. */
    sinew_definitions definitions;
    sinew_follower follower;
    uint64_t answered; /* The highest sequence. */
} fuzz_hearer;

/* Takes whole messages, each with its prefix. */
void fuzz_hear(fuzz_hearer *self, sinew_bytes messages, const sinew_limits *limits);

void fuzz_hearer_free(fuzz_hearer *self);

#endif
