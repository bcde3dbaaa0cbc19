#include "arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

sinew_error failure;

void check(sinew_status status)
{
    if (status != SINEW_OK) {
        fprintf(stderr, "arena: %s%s%s\n", failure.field, *failure.field ? ": " : "",
                failure.message);
        exit(EXIT_FAILURE);
    }
}

void *allocate(size_t size)
{
    void *block = calloc(1, size);
    if (!block) {
        perror("arena");
        exit(EXIT_FAILURE);
    }
    return block;
}

const sinew_reply *next_message(sinew_client *client)
{
    const sinew_reply *message;
    sinew_status status = sinew_client_receive(client, 0, &message, &failure);
    if (status == SINEW_TIMEOUT) {
        return NULL;
    }
    check(status);
    failure = message->error;
    check(message->error.status);
    return message;
}

void catch_up(sinew_client *client)
{
    check(sinew_client_call(client, &(sinew_request){SINEW_REQUEST(PING)}, NULL, &failure));
}

double seconds_at(int64_t tick)
{
    return (double)tick / TICK_RATE;
}

double random_spread(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) / 0x1p52 - 1;
}

void narrate(int64_t tick, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("%6.2f s  ", seconds_at(tick));
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
}
