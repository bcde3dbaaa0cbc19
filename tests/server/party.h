/* A room with a member of each role, without sockets. */
#ifndef SINEW_TESTS_SERVER_PARTY_H
#define SINEW_TESTS_SERVER_PARTY_H

#include "check.h"
#include "visitor.h"

typedef struct party {
    ledger book;
    sinew_lobby lobby;
    crowd *people; /* Three of five bones. The room has its definitions, but no characters. */
    visitor boss, player, guest; /* An authority; a player that predicts; and one not yet in. */
} party;

/* cmocka fixtures. Nothing may be left over at the end. */
int party_set_up(void **state);
int party_set_up_live(void **state);
int party_tear_down(void **state);

#define PARTY_TEST(name) cmocka_unit_test_setup_teardown(name, party_set_up, party_tear_down)

/* Lets the guest in. subscription may be NULL for none. */
void party_invite(party *self, sinew_member_role role, const sinew_subscription *subscription);

/* Asserts that the reply is no refusal. */
const sinew_reply *granted(const sinew_reply *reply);
void expect_refusal(const sinew_reply *reply, sinew_status status, const char *field,
                    const char *words);

/* Asserts that this is what it hears next. */
const sinew_reply *expect_news(visitor *self, sinew_news_kind kind);
void skip_news(visitor *self);

const sinew_reply *spawn_with(visitor *self, const char *profile, sinew_spawn_options options);
const sinew_reply *send_frame(visitor *self, sinew_frame frame);
const sinew_reply *send_event(visitor *self, sinew_character_id character, sinew_event event);
const sinew_reply *read_pose(visitor *self, sinew_character_id character);

/* A frame that holds nothing else. */
sinew_frame frame_at(sinew_character_id character, int64_t tick);

/* The same with the root at x. */
sinew_frame frame_to(sinew_character_id character, int64_t tick, double x);

extern const sinew_event a_hit;

#endif
