/* Asks the cache for a character while the one before it is worked on. A crowd does not fit in the
 * cache, and its memory is in too many pieces for the processor to see what comes next. */
#ifndef SINEW_CORE_CHARACTER_PREFETCH_H
#define SINEW_CORE_CHARACTER_PREFETCH_H

#include "character/character.h"

/* Each takes NULL. The first only asks; the others read what it asked for, so call it a character
 * earlier. */
void sinew_prefetch_character(const sinew_character *character);
void sinew_prefetch_for_checking(const sinew_character *character);
void sinew_prefetch_for_ticking(const sinew_character *character);

#endif
