/* TMA: a box in shared memory, and the tensor map that CuTe derives from two layouts. */
#pragma once

#include "catalog/descriptor/descriptor.h"

#define TS_TMA_RANK 5
#define TS_TMA_BOX_DIM 256

typedef struct {
  const TsSwizzleMode *mode;
  int bits;       /* of an element */
  bool is_padded; /* each 16 elements take 16 bytes */
  int interleave; /* the bytes of a slice, or 0 */
  int rank;
  int64_t dims[TS_TMA_RANK];
} TsTmaBox;

/* Where the box lies in shared memory. Fails with the rule of cuTensorMapEncodeTiled that it
 * breaks. */
const TsValue *ts_tma_box(TsAlgebra *algebra, const TsTmaBox *box);

/* The tensor cores' modes, and then those of TMA alone. NULL past the last. */
const TsSwizzleMode *ts_tma_mode_at(int index);

/* On bytes: what @mode does before its own swizzle. It has 0 bits if that is nothing. */
TsSwizzle ts_tma_inner_swizzle(const TsSwizzleMode *mode);

bool ts_tma_takes_padding(const TsSwizzleMode *mode);

/* The mode that CuTe asks for, given a swizzle of bytes. NULL if it has none. */
const TsSwizzleMode *ts_tma_mode_of(TsSwizzle swizzle);

typedef struct {
  const TsLayout *global;
  const TsLayout *tile;   /* a part of ts_tma_tags(global), in the order of @shared's elements */
  const TsLayout *shared; /* without its swizzle */
  const TsSwizzleMode *mode;
  int bits, internal_bits; /* of the tensor's elements and of the map's; both 0 if not known */
  bool is_padded;
  int64_t ctas;    /* that each fetch a share of the box, and multicast it */
  bool gathers;    /* four rows at a time, or scatters them */
  bool cuts_runs;  /* to what a box can hold, as the DSL does. C++ leaves them to fail */
  bool is_dynamic; /* of @global, the compiler knows only the strides of 1 */
} TsTmaRequest;

typedef struct {
  TsTmaBox box;
  int64_t extents[TS_TMA_RANK], strides[TS_TMA_RANK]; /* the strides are in bytes */
  int64_t elements;       /* of the tensor, that the CTAs together copy at once */
  const TsValue *steps;   /* in the map's coordinates, for each of the tensor's extents */
  const TsValue *picture; /* of what one instruction copies; NULL if the widths are not known */
} TsTensorMap;

/* @global's shape, with strides that tell after any tiling which extent a mode walks along. */
const TsLayout *ts_tma_tags(TsAlgebra *algebra, const TsLayout *global);

/* Fails with the rule that CuTe or the encoder would refuse it by. */
bool ts_tensor_map_derive(TsAlgebra *algebra, const TsTmaRequest *request, TsTensorMap *map);
