/* The level's part in a query. */
#ifndef SINEW_CORE_SCENE_LEVEL_QUERY_H
#define SINEW_CORE_SCENE_LEVEL_QUERY_H

#include <sinew/query.h>

#include "level/search.h"

/* The most estimated nanoseconds that one query may spend on the level. */
enum { SINEW_QUERY_EFFORT = 2 * 1000 * 1000 };

/* The first piece on a ray's or a sweep's way. */
bool sinew_level_query_stop(sinew_level_search *search, const sinew_query *query, sinew_point way,
                            sinew_contact *contact);

/* Whether a piece lies between an overlap's origin and the point at offset from it, short of the
 * last so many metres. */
bool sinew_level_query_hides(sinew_level_search *search, const sinew_query *query,
                             sinew_vec3 offset, float short_by);

/* The nearest so many pieces that an overlap touches, nearest first. Returns their number. */
size_t sinew_level_query_overlap(sinew_level_search *search, const sinew_query *query,
                                 sinew_contact *contacts, size_t most);

#endif
