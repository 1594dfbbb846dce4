/* Changing a plain layout's element width. */
#include "layout/law.h"

typedef struct {
  TsAlgebra *algebra;
  int64_t factor;
  int widened; /* how many leaves downcast has made longer */
} Recast;

static const TsLayout *upcast_leaf(const TsLayout *leaf, void *data) {
  const Recast *self = data;
  int64_t stride = ABS(leaf->stride);
  if (stride == 0)
    return leaf;
  if (stride % self->factor != 0 && self->factor % stride != 0)
    return ts_fail(self->algebra->error, TS_ERROR_INVALID,
                   _("cannot upcast by %" PRId64 ": stride %" PRId64
                     " is neither a multiple nor a divisor of it (CuTe's divisibility condition)"),
                   self->factor, leaf->stride);
  return ts_layout_leaf(self->algebra->arena,
                        ts_ceil_div(leaf->size, ts_ceil_div(self->factor, stride)),
                        ts_ceil_div(stride, self->factor) * (leaf->stride < 0 ? -1 : 1));
}

const TsLayout *ts_upcast(TsAlgebra *algebra, const TsLayout *layout, int64_t factor) {
  Recast self = {algebra, factor, 0};
  const TsLayout *result =
      layout ? ts_layout_map(algebra->arena, layout, upcast_leaf, &self) : NULL;
  if (result && result->high != layout->high / factor)
    ts_law_breach(algebra, ts_format(algebra->arena,
                                     _("offset %" PRId64 " lies in wide element %" PRId64
                                       ", which the result does not reach"),
                                     layout->high, layout->high / factor));
  return result;
}

static const TsLayout *downcast_leaf(const TsLayout *leaf, void *data) {
  Recast *self = data;
  if (leaf->stride != 1)
    return ts_layout_leaf(self->algebra->arena, leaf->size, ts_mul(leaf->stride, self->factor));
  self->widened++;
  return ts_layout_leaf(self->algebra->arena, ts_mul(leaf->size, self->factor), leaf->stride);
}

const TsLayout *ts_downcast(TsAlgebra *algebra, const TsLayout *layout, int64_t factor) {
  if (!layout)
    return NULL;
  Recast self = {algebra, factor, 0};
  const TsLayout *result = ts_layout_map(algebra->arena, layout, downcast_leaf, &self);
  if (self.widened == 0)
    return ts_fail(algebra->error, TS_ERROR_INVALID,
                   _("cannot downcast %s: it has no mode of stride 1 to hold the narrow elements"),
                   ts_layout_text(algebra->arena, layout));
  if (self.widened > 1 && factor > 1)
    ts_law_breach(algebra, ts_format(algebra->arena,
                                     _("it has %" PRId64 " elements instead of %" PRId64
                                       ", because %d modes have stride 1"),
                                     result->size, ts_mul(layout->size, factor), self.widened));
  return ts_layout_check(result, algebra->error);
}
