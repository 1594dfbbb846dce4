/* Functions that are linear over XOR: each set bit of an index XORs one basis into the result.
 * With the bases 1, 2, 5, the index 6 goes to 2 xor 5 = 7. Swizzled tiles of power-of-two extents
 * and all of Triton's layouts are of this kind. */
#pragma once

#include "layout/mapping.h"

/* Indices and results lie below 2^TS_LINEAR_BITS. */
#define TS_LINEAR_BITS 48

typedef struct {
  int count;
  int64_t bases[TS_LINEAR_BITS];
} TsLinear;

static inline int64_t ts_linear_at(const TsLinear *linear, int64_t index) {
  int64_t result = 0;
  for (; index; index &= index - 1)
    result ^= linear->bases[__builtin_ctzll((uint64_t)index)];
  return result;
}

typedef struct {
  struct {
    int64_t result, index; /* a result with this top bit, or 0, and the lowest index that has it */
  } pivots[TS_LINEAR_BITS];
  TsLinear copies; /* the indices whose result is 0, ascending */
} TsLinearInverse;

void ts_linear_inverse_init(TsLinearInverse *inverse, const TsLinear *linear);

/* The lowest index with this result, or -1. */
int64_t ts_linear_inverse_at(const TsLinearInverse *inverse, int64_t result);

/* The same function as a CuTe layout, under a swizzle if it needs one; NULL if there is none.
 * Only the sizes of @axes are read: powers of two, whose bits are the index's, first axis lowest.
 */
const TsValue *ts_linear_to_cute(TsArena *arena, const TsLinear *linear, const TsAxis *axes,
                                 int rank);

/* A mapping from @axes, as above, to offsets. It copies them, and adds levels where the bases stop
 * doubling. To make the targets places in a tile, go on with ts_mapping_set_fragment(). */
TsMapping *ts_mapping_from_linear(TsArena *arena, const TsLinear *linear, const TsAxis *axes,
                                  int rank, TsDType dtype);
