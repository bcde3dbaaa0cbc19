/* A small FBX file with room for changes. As in scratch.h, ' stands for ". */
#ifndef SINEW_TESTS_FBX_SAMPLE_H
#define SINEW_TESTS_FBX_SAMPLE_H

#include "scratch.h"

#define SECOND "46186158000"
#define TWO_SECONDS "92372316000"
#define PROPERTY(name, numbers) "P: '" name "', 'type', '', '', " numbers "\n"

/* "rig:hips" (id 1), 100 units up, holds "rig:arm" (2), which holds "rig:hand" (3), 10 units along
 * x. The take "wave" (4) has a layer (5), whose curve node (6) drives one number of the arm. Unless
 * curve says otherwise, that goes straight from 0 to 90 in a second. */
typedef struct sample {
    const char *header, *templates, *settings;
    const char *hips, *arm, *hand, *take; /* Further properties. */
    const char *property, *axis, *curve;
    const char *objects, *connections;
} sample;

/* As "file". */
void write_sample(sample file);

/* Loads the text "file" as the asset and its clip, having checked that each binary form of it gives
 * the same bits. */
void play_every_form(scratch *s, unsigned version);
void play(scratch *s, sample file);

/* In the skeleton's space. */
sinew_affine posed(scratch *s, int64_t tick, const char *name);
sinew_vec3 hand_at(scratch *s, int64_t tick);

#endif
