/* Dividing a layout into tiles, and repeating a tile. Conventions: algebra.h. */
#pragma once

#include "layout/algebra.h"

/* (tile, rest): @layout after the tiler and the tiler's complement. */
const TsLayout *ts_logical_divide(TsAlgebra *algebra, const TsLayout *layout, const TsValue *tiler);

/* (block, repeats): copies of @block, arranged as the tiler says. */
const TsLayout *ts_logical_product(TsAlgebra *algebra, const TsLayout *block, const TsValue *tiler);

typedef enum {
  TS_LOGICAL, /* ((TileM,RestM),(TileN,RestN),L) */
  TS_ZIPPED,  /* ((TileM,TileN),(RestM,RestN,L)) */
  TS_TILED,   /* ((TileM,TileN),RestM,RestN,L) */
  TS_FLAT,    /* (TileM,TileN,RestM,RestN,L) */
} TsGrouping;

/* Regroups the result of a logical divide or product by @tiler. */
const TsLayout *ts_regroup(TsAlgebra *algebra, const TsLayout *layout, const TsValue *tiler,
                           TsGrouping grouping);

/* Mode by mode, (block, repeats); or (repeats, block) if @raked. */
const TsLayout *ts_blocked_product(TsAlgebra *algebra, const TsLayout *block, const TsLayout *tiler,
                                   bool raked);

/* Repeats @block to fill @shape. @order is as for ts_make_layout(). */
const TsLayout *ts_tile_to_shape(TsAlgebra *algebra, const TsLayout *block, const TsValue *shape,
                                 const TsValue *order);

/* Repeats @block to fill ((MMA_M,MMA_K),tiles along M,tiles along K,...), with that shape. */
const TsLayout *ts_tile_to_mma_shape(TsAlgebra *algebra, const TsLayout *block,
                                     const TsValue *shape, const TsValue *order);
