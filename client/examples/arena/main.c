/* Plays a match beside a running sinewd. The clock is a count of ticks, so the match takes only as
 * long as the machine needs, and a seed decides it. */
#include "arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 12, MOST_SECONDS = 3600, SPECTATOR_JOINS = TICK_RATE, WRONG_USAGE = 2 };

static bool read_number(const char *text, long least, long most, long *number)
{
    char *end;
    *number = strtol(text, &end, 10);
    return end != text && *end == '\0' && *number >= least && *number <= most;
}

static void play(const char *url, long seconds, uint64_t seed)
{
    char room[32];
    snprintf(room, sizeof room, "arena-%ld", (long)getpid());

    link_end *game_ends[BOTS];
    bot *bots[BOTS];
    for (sinew_character_id character = RED; character <= BLUE; character++) {
        link_end *bot_end;
        link_open(&game_ends[character - 1], &bot_end, seed << 8 | character);
        bots[character - 1] = bot_open(character, bot_end, seed << 8 | character << 4);
    }
    game *server = game_open(url, room, game_ends);
    player *predictor = player_open(url, room);
    game_admit_player(server, player_member(predictor));
    spectator *viewer = NULL;

    printf("Red and Blue reach the game over UDP: %d ms each way, give or take %d, %d%% lost\n\n",
           LINK_LATENCY_MS, LINK_JITTER_MS, LINK_LOSS_PERCENT);
    for (int64_t tick = 1; tick <= seconds * TICK_RATE; tick++) {
        game_tick(server, tick);
        for (int i = 0; i < BOTS; i++) {
            bot_tick(bots[i], tick);
        }
        player_tick(predictor, tick);
        if (tick == SPECTATOR_JOINS) {
            viewer = spectator_open(url, room);
        }
        if (viewer) {
            spectator_tick(viewer, tick);
        }
    }

    putchar('\n');
    game_close(server);
    for (int i = 0; i < BOTS; i++) {
        bot_close(bots[i]);
    }
    player_close(predictor);
    spectator_close(viewer);
}

int main(int argc, char **argv)
{
    long seconds = DEFAULT_SECONDS, seed = 1;
    if (argc < 2 || argc > 4 || argv[1][0] == '-' ||
        (argc > 2 && !read_number(argv[2], 1, MOST_SECONDS, &seconds)) ||
        (argc > 3 && !read_number(argv[3], 0, INT32_MAX, &seed))) {
        fprintf(stderr,
                "Usage: arena URL [SECONDS [SEED]]\n"
                "  URL      of a running sinewd, such as " SINEW_DEFAULT_URL "\n"
                "  SECONDS  of play: a whole number from 1 to %d. Default: %d\n"
                "  SEED     for the loss, the delays and the aim: a whole number. Default: 1\n",
                MOST_SECONDS, DEFAULT_SECONDS);
        return WRONG_USAGE;
    }
    play(argv[1], seconds, (uint64_t)seed);
    return EXIT_SUCCESS;
}
