#include "room/definition_store.h"

#include <stdio.h>
#include <string.h>

enum { PUT_TO_DROP = SINEW_COMMAND_DROP_RIG - SINEW_COMMAND_PUT_RIG };

sinew_command_kind sinew_put_for(sinew_command_kind drop)
{
    return (sinew_command_kind)((int)drop - PUT_TO_DROP);
}

sinew_command_kind sinew_drop_for(sinew_command_kind put)
{
    return (sinew_command_kind)((int)put + PUT_TO_DROP);
}

char **sinew_name_in_put(const Sinew__V1__Command *command)
{
    switch (command->kind_case) {
    case SINEW__V1__COMMAND__KIND_PUT_RIG:
        return &command->put_rig->name;
    case SINEW__V1__COMMAND__KIND_PUT_PROFILE:
        return &command->put_profile->name;
    case SINEW__V1__COMMAND__KIND_PUT_PROPERTY_SET:
        return &command->put_property_set->name;
    default:
        return NULL;
    }
}

static void destroy(sinew_library *library, sinew_definition *definition)
{
    sinew_packet_drop(definition->news);
    sinew_compact_table_destroy(definition->table);
    sinew_release(&library->allocator, definition, 1, sizeof *definition + definition->size);
}

void sinew_library_close(sinew_library *library)
{
    while (library->first) {
        sinew_definition *definition = library->first;
        library->first = definition->next;
        destroy(library, definition);
    }
}

sinew_definition *sinew_library_find(const sinew_library *library, sinew_command_kind kind,
                                     const char *name)
{
    for (sinew_definition *at = library->first; at && name; at = at->next) {
        if (at->is_named && at->kind == kind && strcmp(at->name, name) == 0) {
            return at;
        }
    }
    return NULL;
}

sinew_definition *sinew_definition_hold(sinew_definition *definition)
{
    if (definition) {
        definition->holders++;
    }
    return definition;
}

sinew_definition *sinew_library_copy(sinew_library *library, const Sinew__V1__Command *put,
                                     uint32_t owner)
{
    size_t size = protobuf_c_message_get_packed_size(&put->base);
    sinew_definition *copy = sinew_allocate(&library->allocator, 1, sizeof *copy + size);
    if (!copy) {
        return NULL;
    }
    copy->kind = (sinew_command_kind)put->kind_case;
    copy->owner = owner;
    copy->holders = 1;
    copy->size = size;
    sinew_envelope_pack(&put->base, copy->put);
    snprintf(copy->name, sizeof copy->name, "%s", sinew_or_empty(*sinew_name_in_put(put)));
    if (copy->kind == SINEW_COMMAND_PUT_PROFILE) {
        copy->rig = sinew_definition_hold(
            sinew_library_find(library, SINEW_COMMAND_PUT_RIG, put->put_profile->rig));
        copy->source_rig = sinew_definition_hold(
            sinew_library_find(library, SINEW_COMMAND_PUT_RIG, put->put_profile->source_rig));
    }
    return copy;
}

/* The link that points at it, or the last one. */
static sinew_definition **link_to(sinew_library *library, const sinew_definition *definition)
{
    sinew_definition **link = &library->first;
    while (*link && *link != definition) {
        link = &(*link)->next;
    }
    return link;
}

void sinew_library_add(sinew_library *library, sinew_definition *definition)
{
    sinew_library_drop(library, sinew_library_find(library, definition->kind, definition->name));
    library->last_id = library->last_id % UINT32_MAX + 1;
    definition->id = library->last_id;
    definition->is_named = true;
    *link_to(library, NULL) = sinew_definition_hold(definition);
}

void sinew_library_adopt(sinew_library *library, sinew_definition *definition, uint32_t id,
                         sinew_definition *rig, sinew_definition *source_rig, bool is_named)
{
    sinew_library_release(library, definition->rig);
    sinew_library_release(library, definition->source_rig);
    definition->rig = sinew_definition_hold(rig);
    definition->source_rig = sinew_definition_hold(source_rig);
    definition->id = id;
    definition->is_named = is_named;
    definition->holders += is_named;
    *link_to(library, NULL) = definition;
}

void sinew_library_drop(sinew_library *library, sinew_definition *definition)
{
    if (definition) {
        definition->is_named = false;
        sinew_library_release(library, definition);
    }
}

void sinew_library_release(sinew_library *library, sinew_definition *definition)
{
    if (!definition || --definition->holders > 0) {
        return;
    }
    sinew_definition **link = link_to(library, definition);
    if (*link) {
        *link = definition->next;
    }
    if (definition->news) {
        library->forget(library->context, definition->id);
    }
    sinew_library_release(library, definition->rig);
    sinew_library_release(library, definition->source_rig);
    destroy(library, definition);
}

Sinew__V1__Command *sinew_definition_put(const sinew_definition *definition, sinew_codec *codec)
{
    ProtobufCMessage *put = NULL;
    if (codec->status == SINEW_OK) {
        codec->status = sinew_envelope_unpack(&sinew__v1__command__descriptor, definition->put,
                                              definition->size, codec->arena, &put, codec->error);
    }
    return (Sinew__V1__Command *)put;
}
