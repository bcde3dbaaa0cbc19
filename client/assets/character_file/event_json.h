/* Events from JSON. Each is an object of one key, its kind: {"reset": {"modifier": "hair"}}. */
#ifndef SINEW_ASSETS_EVENT_JSON_H
#define SINEW_ASSETS_EVENT_JSON_H

#include "base/field.h"

/* The one member of an event, whose key is its kind. Absent on failure. */
sinew_field sinew_event_body(const sinew_field *event);

/* Each takes such a body. */
sinew_event sinew_as_event(sinew_field body);
sinew_query sinew_as_shot(sinew_field body);

/* False unless the body is a command that a frames file may list among its events, as wind is. */
bool sinew_as_frame_command(sinew_field body, sinew_command *command);

/* In the reader's arena. */
sinew_command sinew_as_wind_command(sinew_field body);
sinew_command sinew_property_set_command(sinew_reader *reader, sinew_property_set_def def);

#endif
