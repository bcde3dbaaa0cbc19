/* What fbx_record.c needs of each form of the file. */
#ifndef SINEW_ASSETS_FBX_SYNTAX_H
#define SINEW_ASSETS_FBX_SYNTAX_H

#include "formats/fbx/fbx_record.h"

/* Reads a binary file's header, and returns what follows it. */
sinew_fbx_span sinew_fbx_binary_open(sinew_fbx_file *file);

/* The first record among siblings, if there is one. */
sinew_fbx_record sinew_fbx_binary_record(sinew_fbx_file *file, sinew_fbx_span siblings);
sinew_fbx_record sinew_fbx_text_record(sinew_fbx_file *file, sinew_fbx_span siblings);

/* If the values are an array, turns to its elements. */
void sinew_fbx_binary_enter_array(sinew_fbx_values *values);
void sinew_fbx_text_enter_array(sinew_fbx_values *values);

/* Some bytes must be left. */
sinew_fbx_value sinew_fbx_binary_value(sinew_fbx_values *values);
sinew_fbx_value sinew_fbx_text_value(sinew_fbx_values *values);

#endif
