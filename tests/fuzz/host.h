/* A lobby's surroundings, without a server. */
#ifndef SINEW_TESTS_FUZZ_HOST_H
#define SINEW_TESTS_FUZZ_HOST_H

#include "fuzz.h"
#include "session.h"

/* All zero to begin with. */
typedef struct fuzz_host {
    sinew_lobby lobby;
    size_t bytes, rooms, tapes; /* That are out. */
    uint64_t keys;
} fuzz_host;

/* Its rooms are recorded, and each record must read back. It must not move from here on. */
void fuzz_host_open(fuzz_host *host, const sinew_limits *limits);

/* The meters agree with the rooms, and each room with its world. */
void fuzz_host_audit(const fuzz_host *host);

/* Every room must have ended. Nothing may be left over. */
void fuzz_host_close(fuzz_host *host);

void fuzz_host_open_session(fuzz_host *host, sinew_session *session);

#endif
