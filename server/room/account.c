#include "room/account.h"

#include "support/memory.h"

/* By then its buckets have all but drained. */
static const double KEPT_SECONDS = 60;

sinew_account *sinew_account_open(sinew_account **list, const sinew_allocator *allocator,
                                  uint64_t token)
{
    sinew_account *account = token != 0 ? *list : NULL;
    while (account && account->token != token) {
        account = account->next;
    }
    if (!account && (account = sinew_allocate(allocator, 1, sizeof *account))) {
        *account = (sinew_account){*list, token};
        *list = account;
    }
    if (account) {
        account->members++;
    }
    return account;
}

static void remove_first(sinew_account **list, const sinew_allocator *allocator)
{
    sinew_account *account = *list;
    *list = account->next;
    sinew_release(allocator, account, 1, sizeof *account);
}

void sinew_account_close(sinew_account **list, const sinew_allocator *allocator,
                         sinew_account *account, double now)
{
    account->members--;
    account->closed_at = now;
    while (*list) {
        const sinew_account *at = *list;
        if (at->members == 0 && at->bytes + at->stream_bytes == 0 &&
            (at->token == 0 || now - at->closed_at > KEPT_SECONDS)) {
            remove_first(list, allocator);
        } else {
            list = &(*list)->next;
        }
    }
}

void sinew_accounts_free(sinew_account **list, const sinew_allocator *allocator)
{
    while (*list) {
        remove_first(list, allocator);
    }
}
