/* Large rigs and modifiers from a few words. All that these return lasts until recipe_forget(). */
#ifndef SINEW_TESTS_RECIPE_H
#define SINEW_TESTS_RECIPE_H

#include <sinew/sinew.h>

/* Zeroed. */
void *recipe_allocate(size_t count, size_t size);
const char *recipe_text(const char *format, ...) SINEW_PRINTF(1, 2);
void recipe_forget(void);

/* The mannequin, named "rig", with more bones: B0 is the first of them, and so on. They hang from
 * Hips in strands of a length. */
const sinew_rig_def *recipe_rig(size_t strands, size_t length);

/* Settings are words such as "bone=Head", "weight=0.5", "on=true" or "target=1,2,3". A word with a
 * # is repeated count times, and # counts them from 0. @ is the first bone of that strand, or
 * with a + the last. */
typedef struct recipe {
    const char *type, *settings;
    size_t count;
} recipe;

sinew_modifier_def recipe_modifier(const recipe *r, size_t strands, size_t length);

#endif
