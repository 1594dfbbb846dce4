/* What a mapping's values say about it, whatever its form. All of it holds at every element. */
#pragma once

#include "analysis/identify/fit.h"

#define TS_MAX_BASES 26

typedef struct {
  int64_t length; /* the widest aligned run of consecutive targets: a power of two */
  int direction;  /* TS_TARGET_TILE: the axis of the tile that it runs along */
} TsVector;

typedef struct {
  int64_t low, high; /* the extreme targets */
  int64_t n_targets, most_owners;
  int64_t aliases[2]; /* if most_owners exceeds 1: the first two elements with one target */
  int64_t span;       /* from low to high; the tile; or the lanes by the columns that are reached */
  bool reaches_last_row; /* of a tile */
  TsVector *vectors;     /* one for each axis */

  /* If every size is a power of two, a target may be the XOR of element 0's with one base for each
   * bit of the element's number. */
  bool has_bases;
  int n_bases;
  int64_t constant, bases[TS_MAX_BASES];
} TsProperties;

/* @fit is that of @mapping, found or not. The mapping is only read. */
bool ts_properties_find(TsProperties *properties, TsArena *arena, const TsMapping *mapping,
                        const TsFit *fit, GError **error);

/* The swizzle mode with which TMA writes a tile. */
typedef struct {
  const char *mode;  /* "SWIZZLE_128B"; NULL if TMA writes no such tile */
  TsSwizzle swizzle; /* on bytes */
  int bits;          /* of an element: the mapping's own, or those that the swizzle implies */
  bool is_padded;    /* the type is 16U4_ALIGN16B, or with 8 bits 16U6_ALIGN16B */
} TsTmaMode;

TsTmaMode ts_tma_mode(const TsMapping *mapping, const TsFit *fit);
