/* Simplifying layouts, as a whole or mode by mode. */
#include "layout/algebra.h"
#include "layout/flat.h"

const TsLayout *ts_by_mode(TsAlgebra *algebra, const TsLayout *layout, const TsValue *tiler,
                           TsTilerOp op, bool keep_rest) {
  if (tiler->count > layout->rank)
    return ts_fail(algebra->error, TS_ERROR_INVALID, _("%s has %d modes, but %s has only %d"),
                   ts_value_excerpt(algebra->arena, tiler), tiler->count,
                   ts_layout_text(algebra->arena, layout), layout->rank);
  int rank = keep_rest ? layout->rank : tiler->count;
  const TsLayout **modes = ts_new(algebra->arena, const TsLayout *, rank);
  for (int i = 0; i < rank; i++) {
    modes[i] = i < tiler->count ? op(algebra, layout->modes[i], tiler->items[i]) : layout->modes[i];
    if (!modes[i])
      return NULL;
  }
  return ts_layout_check(ts_layout_nest(algebra->arena, modes, rank), algebra->error);
}

const TsLayout *ts_coalesce(TsAlgebra *algebra, const TsLayout *layout, const TsValue *profile) {
  if (!ts_layout_check(layout, algebra->error))
    return NULL;
  if (profile && profile->kind == TS_TUPLE)
    return ts_by_mode(algebra, layout, profile, ts_coalesce, true);
  TsFlat flat;
  ts_flat_coalesce(&flat, layout);
  return ts_flat_to_layout(algebra->arena, &flat);
}

static const TsLayout *drop_broadcast(const TsLayout *leaf, void *arena) {
  return leaf->stride ? leaf : ts_layout_leaf(arena, 1, 0);
}

const TsLayout *ts_filter_zeros(TsAlgebra *algebra, const TsLayout *layout) {
  return layout ? ts_layout_map(algebra->arena, layout, drop_broadcast, algebra->arena) : NULL;
}

const TsLayout *ts_filter(TsAlgebra *algebra, const TsLayout *layout, const TsValue *profile) {
  if (layout && profile && profile->kind == TS_TUPLE)
    return ts_by_mode(algebra, layout, profile, ts_filter, true);
  return ts_coalesce(algebra, ts_filter_zeros(algebra, layout), NULL);
}
