/* The core's types that travel. Each file beside this one maps the .proto file of its name. */
#ifndef SINEW_WIRE_MAPPINGS_H
#define SINEW_WIRE_MAPPINGS_H

#include "sinew/v1/session.pb-c.h"
#include "wire/codec.h"

#include <sinew/command.h>
#include <sinew/gizmo.h>
#include <sinew/settings.h>

extern const sinew_mapping sinew_wire_value;        /* sinew_value */
extern const sinew_mapping sinew_wire_setting;      /* sinew_setting */
extern const sinew_mapping sinew_wire_modifier;     /* sinew_modifier_def */
extern const sinew_mapping sinew_wire_event;        /* sinew_event */
extern const sinew_mapping sinew_wire_rig;          /* sinew_rig_def */
extern const sinew_mapping sinew_wire_profile;      /* sinew_profile_def */
extern const sinew_mapping sinew_wire_property_set; /* sinew_property_set_def */
extern const sinew_mapping sinew_wire_placement;    /* sinew_placement */
extern const sinew_mapping sinew_wire_assignment;   /* sinew_assignment */
extern const sinew_mapping sinew_wire_notice;       /* sinew_notice */
extern const sinew_mapping sinew_wire_frame;        /* sinew_frame */
extern const sinew_mapping sinew_wire_pose;         /* sinew_output */
extern const sinew_mapping sinew_wire_query;        /* sinew_query */
extern const sinew_mapping sinew_wire_verdict;      /* sinew_verdict */
extern const sinew_mapping sinew_wire_wind;         /* sinew_wind */
extern const sinew_mapping sinew_wire_mesh;         /* sinew_mesh_def */
extern const sinew_mapping sinew_wire_piece;        /* sinew_piece_def */
extern const sinew_mapping sinew_wire_places;       /* sinew_place_list */
extern const sinew_mapping sinew_wire_command;      /* sinew_command */
extern const sinew_mapping sinew_wire_failure;      /* sinew_error */

/* Visitors are shown these only for a moment, so their messages hold copies. */
extern const sinew_mapping sinew_wire_gizmo; /* sinew_gizmo */
extern const sinew_mapping sinew_wire_row;   /* sinew_row_info */

/* The name in a put of any kind; NULL for any other command. */
char **sinew_name_in_put(const Sinew__V1__Command *command);

/* For the table of events, whose rows must be constants. */
void sinew_encode_place(sinew_codec *codec, const void *source, void *target);
void sinew_decode_place(sinew_codec *codec, const void *source, void *target);

#endif
