/* A fragment as an MMA's operand, repeated over warps and over a larger tile. */
#pragma once

#include "layout/mapping.h"
#include "layout/object.h"

/* The only make_tiled_mma() of @mma, which is called @atom, whose @operand ('A', 'B' or 'C') could
 * equal @mapping; or NULL. The caller compares the two. */
const char *ts_spell_tiled_mma(TsArena *arena, const TsMapping *mapping, const char *atom,
                               const TsObject *mma, char operand);
