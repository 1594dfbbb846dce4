/* Composition of plain layouts, and the proof that a result obeys its law. */
#include "layout/flat.h"
#include "layout/law.h"

typedef struct {
  TsAlgebra *algebra;
  const TsLayout *outer;
  TsFlat modes; /* of outer; the last one has no end */
} Composition;

/* An index past the size runs on along the last leaf, so that leaf counts even at extent 1. */
static void coalesce_unbounded(TsFlat *flat, const TsLayout *layout) {
  ts_flat_coalesce(flat, layout);
  while (!layout->is_leaf && layout->rank > 0)
    layout = layout->modes[layout->rank - 1];
  if (layout->size == 1)
    ts_flat_push(flat, 2, layout->stride);
}

static const TsLayout *refuse(const Composition *self, const TsLayout *leaf, const char *reason) {
  TsArena *arena = self->algebra->arena;
  return ts_fail(self->algebra->error, TS_ERROR_INVALID, _("%s after %s is no layout: %s"),
                 ts_layout_text(arena, self->outer), ts_layout_text(arena, leaf), reason);
}

/* Walks @leaf through the modes of outer, taking from each the steps that fit in it. */
static const TsLayout *compose_leaf(const TsLayout *leaf, void *data) {
  const Composition *self = data;
  TsArena *arena = self->algebra->arena;
  if (leaf->stride == 0)
    return leaf;

  TsFlat result = {0};
  int64_t steps = leaf->size, stride = leaf->stride;
  for (int m = 0; m < self->modes.count - 1; m++) {
    const TsMode *mode = &self->modes.modes[m];
    if (stride % mode->extent != 0 && stride > mode->extent)
      return refuse(self, leaf,
                    ts_format(arena,
                              _("a step of %" PRId64 " is not a multiple of the extent %" PRId64
                                " that it crosses (CuTe's stride divisibility condition)"),
                              stride, mode->extent));
    int64_t taken = MIN(ts_ceil_div(mode->extent, ABS(stride)), steps);
    if (steps % taken != 0)
      return refuse(
          self, leaf,
          ts_format(arena,
                    _("%" PRId64 " steps are not a multiple of the %" PRId64
                      " that fit in the extent %" PRId64 " (CuTe's shape divisibility condition)"),
                    steps, taken, mode->extent));
    if (taken > 1)
      result.modes[result.count++] = (TsMode){taken, ts_mul(stride, mode->stride), 0};
    steps /= taken;
    stride = ts_ceil_div(ABS(stride), mode->extent) * (stride < 0 ? -1 : 1);
  }
  if (steps > 1 || result.count == 0) {
    int64_t last_stride = self->modes.modes[self->modes.count - 1].stride;
    result.modes[result.count++] = (TsMode){steps, ts_mul(stride, last_stride), 0};
  }
  return ts_flat_to_layout(arena, &result);
}

/* Outer is additive on sums that never carry from one of its modes into the next. If inner's steps
 * cannot carry, the result is right everywhere once it is right on each single step. This decides
 * almost every case without visiting elements. */
static bool is_provably_lawful(const Composition *self, const TsLayout *inner,
                               const TsLayout *result) {
  TsFlat steps;
  ts_flat_leaves(&steps, result);
  int64_t reached[TS_MAX_FLAT] = {0};
  for (int s = 0; s < steps.count; s++) {
    int64_t jump = ts_layout_at(inner, steps.modes[s].weight);
    if ((inner->low < 0 && inner->high > 0) ||
        ts_layout_at(self->outer, jump) != steps.modes[s].stride)
      return false;
    for (int m = 0; m < self->modes.count - 1; m++) {
      const TsMode *mode = &self->modes.modes[m];
      int64_t digit = ABS(jump) / mode->weight % mode->extent;
      reached[m] = ts_add(reached[m], ts_mul(digit, steps.modes[s].extent - 1));
      if (reached[m] >= mode->extent)
        return false;
    }
  }
  return true;
}

const TsLayout *ts_compose_layouts(TsAlgebra *algebra, const TsLayout *outer,
                                   const TsLayout *inner) {
  if (!ts_layout_check(outer, algebra->error) || !ts_layout_check(inner, algebra->error))
    return NULL;
  TsArena *arena = algebra->arena;
  Composition self = {algebra, outer, {0}};
  coalesce_unbounded(&self.modes, outer);
  const TsLayout *result = ts_layout_map(arena, inner, compose_leaf, &self);
  if (!ts_layout_check(result, algebra->error))
    return NULL;
  if (self.modes.count == 1 || is_provably_lawful(&self, inner, result))
    return result;
  const TsValue *truth = ts_value_composed(arena, ts_value_layout(arena, outer), 0, 0, inner);
  return ts_law_same(algebra, ts_value_layout(arena, result), truth) ? result : NULL;
}

const TsLayout *ts_compose(TsAlgebra *algebra, const TsLayout *outer, const TsValue *tiler) {
  if (!outer || tiler->kind == TS_WILDCARD)
    return outer;
  if (tiler->kind == TS_TUPLE)
    return ts_by_mode(algebra, outer, tiler, ts_compose, false);
  if (tiler->kind == TS_INTEGER)
    return ts_compose_layouts(algebra, outer, ts_layout_leaf(algebra->arena, tiler->integer, 1));
  return ts_compose_layouts(algebra, outer, tiler->layout);
}
