/* The moves of the room target. Unless it says otherwise, who is one of the clients. */
#ifndef SINEW_TESTS_FUZZ_ROOM_MOVES_H
#define SINEW_TESTS_FUZZ_ROOM_MOVES_H

enum {
    DO_ASK,    /* Sends its bytes under the next sequence. */
    DO_SEND,   /* Sends them as they are, connecting first if need be. */
    DO_RESUME, /* On a new connection. With an amount of 1, without a count; with more, lying. */
    DO_CUT,    /* Loses the connection, and all that was on its way. With an amount, by idling. */
    DO_STALL,  /* Stops reading, or starts again. */
    DO_WAIT,   /* For so many milliseconds. */
    DO_HOLD,   /* From here on, strides run only when a move waits for them; or no longer so. */
    DO_SURVEY,
    DO_PING,
    DO_LIMIT, /* Before any other move: lowers limit number who to its least, times 1 + amount. */
    ACTIONS,
};

/* Each has the grant that its name says. All but the first are for the room "a". */
enum { ANYONE, AUTHORITY, PLAYER, PLAYER_GIVEN_1_AND_2, PLAYER_OF_ONE, VIEWER, CLIENTS };

#endif
