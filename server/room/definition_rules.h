/* What the server knows of each kind of definition: one row for each. */
#ifndef SINEW_SERVER_DEFINITION_RULES_H
#define SINEW_SERVER_DEFINITION_RULES_H

#include "wire/mappings.h"

typedef struct sinew_definition_rule {
    sinew_command_kind put, drop;
    const char *noun;     /* For messages. */
    bool players_may_put; /* Under names that are private to them. */
} sinew_definition_rule;

/* In the order in which a member that predicts is sent them. A row of zeros ends it. */
extern const sinew_definition_rule sinew_definition_rules[];

/* The row of a put or a drop; NULL for any other command. */
const sinew_definition_rule *sinew_definition_rule_of(sinew_command_kind kind);

/* Whether a setting's value is the name of a clip. */
bool sinew_setting_names_clip(const Sinew__V1__Setting *setting);

/* A field of a message that holds a definition's name. */
typedef struct sinew_definition_use {
    const ProtobufCMessageDescriptor *message;
    size_t offset;
    sinew_command_kind put;
    const char *field; /* As a refusal names it. */
    bool is_optional;
} sinew_definition_use;

/* A row of zeros ends it. */
extern const sinew_definition_use sinew_definition_uses[];

#endif
