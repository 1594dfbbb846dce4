/* Complements and inverses: what follows from sorting a layout's modes by stride. */
#include "layout/flat.h"
#include "layout/law.h"

static bool sort_modes(TsAlgebra *algebra, const TsLayout *layout, TsFlat *flat) {
  if (!ts_layout_check(layout, algebra->error))
    return false;
  ts_flat_coalesce(flat, layout);
  ts_flat_sort(flat);
  return true;
}

static const TsLayout *refuse_overlap(TsAlgebra *algebra, const TsLayout *layout, TsMode small,
                                      TsMode large) {
  const char *text = ts_layout_text(algebra->arena, layout);
  if (large.stride % small.stride == 0)
    return ts_fail(algebra->error, TS_ERROR_INVALID,
                   _("%s has no complement because it is not injective: modes %" PRId64 ":%" PRId64
                     " and %" PRId64 ":%" PRId64 " both reach offset %" PRId64),
                   text, small.extent, small.stride, large.extent, large.stride, large.stride);
  return ts_fail(algebra->error, TS_ERROR_INVALID,
                 _("%s has no complement because modes %" PRId64 ":%" PRId64 " and %" PRId64
                   ":%" PRId64 " interleave, which CuTe counts as not injective"),
                 text, small.extent, small.stride, large.extent, large.stride);
}

const TsLayout *ts_complement(TsAlgebra *algebra, const TsLayout *layout,
                              const TsLayout *cotarget) {
  TsFlat modes, result = {0};
  if (!sort_modes(algebra, ts_filter_zeros(algebra, layout), &modes))
    return NULL;
  if (layout->low < 0)
    return ts_fail(algebra->error, TS_ERROR_INVALID,
                   _("%s has no complement because it has a negative stride"),
                   ts_layout_text(algebra->arena, layout));
  if (!cotarget)
    cotarget = ts_layout_leaf(algebra->arena, ts_layout_cosize(layout), 0);
  if (!ts_layout_check(cotarget, algebra->error))
    return NULL;

  int64_t covered = 1;
  for (int m = 0; m < modes.count; m++) {
    if (m > 0 && modes.modes[m].stride < covered)
      return refuse_overlap(algebra, layout, modes.modes[m - 1], modes.modes[m]);
    ts_flat_push(&result, modes.modes[m].stride / covered, covered);
    covered = ts_mul(modes.modes[m].stride, modes.modes[m].extent);
  }

  /* CuTe rounds up in each mode of the cotarget, not once in its size. */
  TsFlat target;
  ts_flat_leaves(&target, cotarget);
  int64_t repeats = 1, divisor = covered;
  for (int m = 0; m < target.count; m++) {
    repeats *= ts_ceil_div(target.modes[m].extent, divisor);
    divisor = ts_ceil_div(divisor, target.modes[m].extent);
  }
  ts_flat_push(&result, repeats, covered);
  return ts_layout_check(ts_flat_to_layout(algebra->arena, &result), algebra->error);
}

const TsLayout *ts_right_inverse(TsAlgebra *algebra, const TsLayout *layout) {
  TsFlat modes, result = {0};
  if (!sort_modes(algebra, layout, &modes))
    return NULL;
  int64_t covered = 1;
  for (int m = 0; m < modes.count; m++)
    if (modes.modes[m].stride == covered) {
      ts_flat_push(&result, modes.modes[m].extent, modes.modes[m].weight);
      covered *= modes.modes[m].extent;
    }
  return ts_flat_to_layout(algebra->arena, &result);
}

const TsLayout *ts_left_inverse(TsAlgebra *algebra, const TsLayout *layout) {
  TsArena *arena = algebra->arena;
  TsFlat modes, result = {0};
  if (!sort_modes(algebra, layout, &modes))
    return NULL;
  if (layout->low < 0)
    return ts_fail(algebra->error, TS_ERROR_INVALID,
                   _("%s has no left inverse because it has a negative stride"),
                   ts_layout_text(arena, layout));

  TsMode previous = {1, 1, 0};
  bool overlaps = false;
  for (int m = 0; m < modes.count; m++) {
    TsMode mode = modes.modes[m];
    if (mode.stride == 0)
      continue;
    if (mode.stride % previous.stride != 0)
      return ts_fail(algebra->error, TS_ERROR_INVALID,
                     _("%s has no left inverse: stride %" PRId64
                       " is not a multiple of stride %" PRId64
                       " (CuTe's left inverse divisibility condition)"),
                     ts_layout_text(arena, layout), mode.stride, previous.stride);
    overlaps |= mode.stride / previous.stride < previous.extent;
    ts_flat_push(&result, mode.stride / previous.stride, previous.weight);
    previous = mode;
  }
  if (modes.count)
    ts_flat_push(&result, modes.modes[modes.count - 1].extent, previous.weight);

  const TsLayout *inverse = ts_layout_check(ts_flat_to_layout(arena, &result), algebra->error);
  if (!inverse || !overlaps)
    return inverse;
  const TsValue *forward = ts_value_layout(arena, layout);
  const TsValue *round_trip =
      ts_value_composed(arena, ts_value_composed(arena, forward, 0, 0, inverse), 0, 0, layout);
  return ts_law_same(algebra, round_trip, forward) ? inverse : NULL;
}

const TsLayout *ts_nullspace(TsAlgebra *algebra, const TsLayout *layout) {
  TsFlat leaves, result = {0};
  ts_flat_leaves(&leaves, layout);
  for (int m = 0; m < leaves.count; m++)
    if (leaves.modes[m].stride == 0)
      result.modes[result.count++] = (TsMode){leaves.modes[m].extent, leaves.modes[m].weight, 0};
  return ts_flat_to_layout(algebra->arena, &result);
}

const TsLayout *ts_max_common_layout(TsAlgebra *algebra, const TsLayout *a, const TsLayout *b) {
  TsArena *arena = algebra->arena;
  /* Only the first mode of this composition is used, so only that one need be lawful. */
  TsAlgebra lenient = {arena, algebra->error, .breach.reason = ""};
  const TsLayout *inverse = ts_right_inverse(algebra, b);
  const TsLayout *common = ts_coalesce(algebra, ts_compose_layouts(&lenient, a, inverse), NULL);
  if (!common || common->modes[0]->stride != 1)
    return common ? ts_layout_leaf(arena, 1, 0) : NULL;
  const TsLayout *result = ts_compose_layouts(algebra, inverse, common->modes[0]);
  const TsValue *offsets = ts_value_composed(arena, ts_value_layout(arena, a), 0, 0, result);
  return offsets && ts_law_same(algebra, offsets, ts_value_layout(arena, common->modes[0])) ? result
                                                                                            : NULL;
}
