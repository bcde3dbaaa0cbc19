/* Telling a file's format from its content, and reading it accordingly. */
#ifndef SINEW_ASSETS_IMPORT_H
#define SINEW_ASSETS_IMPORT_H

#include "model/model.h"

/* Reads the reader's file into model. If it is a character file, returns its JSON instead. */
json_t *sinew_import_or_parse(sinew_reader *reader, sinew_model *model);

/* The same where a character file is an error. */
void sinew_import(sinew_reader *reader, sinew_model *model);

#endif
