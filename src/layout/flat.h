/* A layout without its nesting: the form in which it is computed with, walked and inverted. */
#pragma once

#include "layout/layout.h"

/* A size that fits in 64 bits has under 64 factors; a complement can double their number. */
#define TS_MAX_FLAT 130

typedef struct {
  int64_t extent, stride;
  int64_t weight; /* what one step of this mode adds to the index */
} TsMode;

typedef struct {
  int count;
  TsMode modes[TS_MAX_FLAT];
} TsFlat;

/* Appends a mode, unless its extent is 1 or it can merge into the last. */
void ts_flat_push(TsFlat *flat, int64_t extent, int64_t stride);

/* The leaves of extent above 1, each on its own. */
void ts_flat_leaves(TsFlat *flat, const TsLayout *layout);
void ts_flat_coalesce(TsFlat *flat, const TsLayout *layout);

/* By stride. Ties fall as in CuTe's exchange sort, which decides its inverses. */
void ts_flat_sort(TsFlat *flat);

/* No mode gives 1:0, and one mode a leaf. */
const TsLayout *ts_flat_to_layout(TsArena *arena, const TsFlat *flat);

/* The offsets of @count indices, @step apart from @first. All are within the size. */
void ts_flat_read(const TsFlat *flat, int64_t first, int64_t step, int count, int64_t *offsets);

/* Finds indices from offsets by division, with no table. */
typedef struct {
  TsFlat moving; /* strides made positive, ascending; a flipped mode has a negative weight */
  TsFlat still;  /* modes of stride 0 */
  int64_t low, index_at_low;
  int64_t copies; /* how many indices share each offset */
} TsFlatInverse;

/* False if some modes overlap or interleave. */
bool ts_flat_inverse_init(TsFlatInverse *inverse, const TsFlat *flat);

/* The lowest index at @offset, or -1. */
int64_t ts_flat_inverse_at(const TsFlatInverse *inverse, int64_t offset);

/* What to add to that index to get the @n-th of its copies. */
int64_t ts_flat_inverse_copy(const TsFlatInverse *inverse, int64_t n);
