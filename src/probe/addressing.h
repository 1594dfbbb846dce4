/* Where the tensor core looks for an operand, given a descriptor's fields. The kernels never use
 * this: they lay tiles out by their own rule, and the hardware or the model reads them by this. */
#pragma once

#include "probe/sample.h"

/* The bytes in a row of an atom. */
static inline int ts_atom_width(TsSampleSwizzle swizzle) {
  return swizzle == TS_SAMPLE_SWIZZLE_128_32 ? 128 : TS_CHUNK << swizzle;
}

static inline int ts_atom_rows(TsSampleSwizzle swizzle) {
  return swizzle == TS_SAMPLE_SWIZZLE_128_32 ? 4 : 8;
}

static inline int ts_swizzle_address(TsSampleSwizzle swizzle, int address) {
  return address ^
         (swizzle == TS_SAMPLE_SWIZZLE_128_32 ? address >> 2 & 0x60
                                              : address >> 3 & (ts_atom_width(swizzle) - TS_CHUNK));
}

typedef struct {
  int start, lbo, sbo;
  TsSampleSwizzle swizzle;
  bool mn_major;
} TsDescribedTile;

/* K-major: @line is a row, and @byte counts along K. MN-major: @line is a k, and @byte counts along
 * M or N. */
static inline int ts_described_address(const TsDescribedTile *tile, int line, int byte) {
  int width = ts_atom_width(tile->swizzle), rows = ts_atom_rows(tile->swizzle);
  bool is_traded = tile->mn_major && tile->swizzle == TS_SAMPLE_SWIZZLE_NONE;
  int along = is_traded ? tile->sbo : tile->lbo, across = is_traded ? tile->lbo : tile->sbo;
  return ts_swizzle_address(tile->swizzle, tile->start + byte % width + byte / width * along +
                                               line % rows * width + line / rows * across);
}
