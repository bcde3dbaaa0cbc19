/* --token-file: a token that another program keeps fresh while a command runs. */
#ifndef SINEW_CLI_TOKEN_FILE_H
#define SINEW_CLI_TOKEN_FILE_H

#include "cmdline/options.h"

#include <sinew/client.h>

/* A command has one such file, for all of its clients. */
sinew_option sinew_token_file_option(void);

/* If the option was given, puts the file's token in the def. */
sinew_status sinew_token_file_load(sinew_client_def *def, sinew_error *error);

/* Looks at the file twice a second, however often it is called. True if it has a new token, which
 * each client must then be given with sinew_token_file_renew(). One thread at a time. */
bool sinew_token_file_has_changed(void);

/* A refusal is only reported, since the client can stay in its room without a new token. */
void sinew_token_file_renew(sinew_client *client);

/* Both, for a command with one client, which may be NULL. */
void sinew_token_file_follow(sinew_client *client);

#endif
