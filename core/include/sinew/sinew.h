/* libsinew: skeleton modifiers that give the same bits on every machine. Start at world.h. */
#ifndef SINEW_SINEW_H
#define SINEW_SINEW_H

#include "compact.h"
#include "engine.h"
#include "math.h"
#include "snapshot.h"
#include "world.h"

#endif
