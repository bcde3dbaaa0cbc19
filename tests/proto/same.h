/* Asserts that two of the core's values are the same to the bit, all the way down. */
#ifndef SINEW_TESTS_PROTO_SAME_H
#define SINEW_TESTS_PROTO_SAME_H

#include <sinew/command.h>
#include <sinew/gizmo.h>
#include <sinew/settings.h>

void same_value(const sinew_value *a, const sinew_value *b);
void same_command(const sinew_command *a, const sinew_command *b);
void same_output(const sinew_output *a, const sinew_output *b);
void same_verdict(const sinew_verdict *a, const sinew_verdict *b);
void same_placement(const sinew_placement *a, const sinew_placement *b);
void same_gizmo(const sinew_gizmo *a, const sinew_gizmo *b);
void same_row(const sinew_row_info *a, const sinew_row_info *b);

#endif
