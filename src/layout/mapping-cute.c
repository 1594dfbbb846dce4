/* CuTe values as mappings. */
#include "layout/flat.h"
#include "layout/place.h"

/* Up to this size a swizzled layout's bounds are measured; above it they are rounded outwards. */
#define MEASURED_SIZE (1 << 18)

/* An MMA's operand or accumulator has sides in multiples of 8. */
#define MMA_STEP 8
#define LONGEST_MMA_SIDE 256

typedef struct {
  TsMapping mapping;
  const TsValue *value; /* a layout or a composed layout */
  bool is_chain;        /* more than a swizzle stands outside the layout */
  TsSwizzle swizzle;    /* in elements */
  int64_t offset;
  TsFlat flat;
  TsFlatInverse inverse;
} CuteMapping;

static void read_span(const TsMapping *mapping, int64_t first, int64_t step, int count,
                      int64_t *targets) {
  const CuteMapping *self = (const CuteMapping *)mapping;
  if (self->is_chain) {
    for (int i = 0; i < count; i++)
      targets[i] = ts_value_at(self->value, first + i * step);
    return;
  }
  ts_flat_read(&self->flat, first, step, count, targets);
  const TsSwizzle swizzle = self->swizzle;
  const int64_t offset = self->offset;
  for (int i = 0; (swizzle.bits || offset) && i < count; i++)
    targets[i] = ts_swizzle_apply(swizzle, targets[i] + offset);
}

static TsOwners locate(const TsMapping *mapping, int64_t target) {
  const CuteMapping *self = (const CuteMapping *)mapping;
  int64_t plain = ts_add(ts_swizzle_apply(self->swizzle, target), -self->offset);
  int64_t element = ts_flat_inverse_at(&self->inverse, plain);
  return (TsOwners){element, element < 0 ? 0 : self->inverse.copies};
}

static int64_t nth_owner(const TsMapping *mapping, int64_t lowest, int64_t n) {
  return lowest + ts_flat_inverse_copy(&((const CuteMapping *)mapping)->inverse, n);
}

static void derive(const TsMapping *mapping, int64_t element, TsArena *arena,
                   TsDerivation *derivation) {
  const CuteMapping *self = (const CuteMapping *)mapping;
  const TsLayout *layout = self->value->layout;
  g_autoptr(GString) text = g_string_new(NULL);
  if (layout->depth > 1) {
    ts_layout_print_coordinate(layout, element, text);
    ts_derivation_add(derivation, _("Nested"), ts_format(arena, "%s", text->str));
  }

  TsFlat leaves;
  ts_flat_leaves(&leaves, layout);
  g_string_truncate(text, 0);
  for (int m = 0; m < leaves.count; m++) {
    const TsMode *mode = &leaves.modes[m];
    g_string_append_printf(
        text, mode->stride < 0 ? "%s%" PRId64 "×(%" PRId64 ")" : "%s%" PRId64 "×%" PRId64,
        m ? " + " : "", element / mode->weight % mode->extent, mode->stride);
  }
  if (self->offset)
    g_string_append_printf(text, " %s %" PRId64, self->offset < 0 ? "−" : "+", ABS(self->offset));
  int64_t plain = ts_layout_at(layout, element) + self->offset;
  ts_derivation_add(derivation, _("Strides"),
                    ts_format(arena, "%s%s%" PRId64, text->str, text->len ? " = " : "", plain));

  int64_t target = ts_mapping_at(mapping, element);
  if (self->is_chain)
    ts_derivation_add(derivation, _("Outer"),
                      ts_format(arena, "%" PRId64 " → %" PRId64, plain, target));
  if (self->swizzle.bits == 0)
    return;
  ts_derivation_add(
      derivation, _("Swizzle"),
      ts_format(arena, "%" PRId64 " xor %" PRId64 " = %" PRId64, plain, plain ^ target, target));
  derivation->terms[0] = (TsXorTerm){_("before"), plain, ts_swizzle_source(self->swizzle)};
  derivation->terms[1] = (TsXorTerm){_("xor"), plain ^ target, ts_swizzle_target(self->swizzle)};
  derivation->result_name = _("offset");
}

static const TsMappingOps ops = {read_span, locate, nth_owner, derive};

/* The structure is where the strides break, and where they cross an edge of the swizzle's bits. */
static void describe_axis(TsAxis *axis, const TsLayout *mode, TsSwizzle swizzle) {
  axis->size = mode->size;
  TsFlat leaves;
  ts_flat_leaves(&leaves, mode);
  axis->nesting = leaves.count > 1 ? mode : NULL;
  int64_t vector = INT64_C(1) << swizzle.base;
  const int64_t edges[] = {vector, vector << swizzle.bits, ts_swizzle_period(swizzle)};
  for (int m = 0; m < leaves.count; m++) {
    const TsMode *leaf = &leaves.modes[m];
    ts_axis_add_level(axis, leaf->weight);
    for (size_t e = 0; swizzle.bits && leaf->stride > 0 && e < G_N_ELEMENTS(edges); e++)
      if (edges[e] % leaf->stride == 0 && edges[e] / leaf->stride < leaf->extent)
        ts_axis_add_level(axis, leaf->weight * (edges[e] / leaf->stride));
  }
}

static void describe_axes(CuteMapping *self, TsArena *arena) {
  TsMapping *mapping = &self->mapping;
  const TsLayout *layout = self->value->layout;
  mapping->rank = MAX(layout->rank, 1);
  mapping->axes = ts_new(arena, TsAxis, mapping->rank);
  for (int i = 0; i < mapping->rank; i++) {
    describe_axis(&mapping->axes[i], layout->rank ? layout->modes[i] : layout, self->swizzle);
    mapping->axes[i].name = mapping->rank == 1 ? _("index")
                            : i == 0           ? _("row")
                            : i == 1           ? _("column")
                                               : ts_format(arena, _("mode %d"), i);
  }
}

/* A plain tile can have nested rows of such sizes too, as tile_to_shape gives them. But then the
 * second mode is its columns: 8 or more of them, or else neighbours in memory. */
static bool is_tile_of_mmas(const TsLayout *layout) {
  if (layout->rank < 3 || layout->modes[0]->rank != 2)
    return false;
  const TsLayout *tile = layout->modes[0], *down = layout->modes[1];
  for (int a = 0; a < 2; a++)
    if (tile->modes[a]->size % MMA_STEP != 0 || tile->modes[a]->size > LONGEST_MMA_SIDE)
      return false;
  return tile->size > (int64_t)MMA_STEP * MMA_STEP && down->size < MMA_STEP &&
         (down->size == 1 || ts_layout_at(down, 1) != 1);
}

static void describe_matrix(CuteMapping *self, TsArena *arena) {
  const TsLayout *layout = self->value->layout;
  TsAxis *axes = ts_new(arena, TsAxis, layout->rank - 1);
  for (int a = 0; a < 2; a++) {
    describe_axis(&axes[a], ts_layout_pair(arena, layout->modes[0]->modes[a], layout->modes[a + 1]),
                  self->swizzle);
    axes[a].name = a ? _("column") : _("row");
  }
  memcpy(axes + 2, self->mapping.axes + 3, sizeof *axes * (size_t)(layout->rank - 3));
  if (layout->rank > 3)
    axes[2].name = _("stage");
  self->mapping.matrix = axes;
}

static bool find_bounds(CuteMapping *self, GError **error) {
  TsMapping *mapping = &self->mapping;
  if (self->is_chain || (self->swizzle.bits && mapping->size <= MEASURED_SIZE)) {
    if (!ts_mapping_measure(mapping, error))
      return false;
  } else {
    int64_t target = ts_swizzle_target(self->swizzle);
    int64_t loose = target ? (INT64_C(2) << ts_log2(target)) - 1 : 0;
    mapping->low = (self->value->layout->low + self->offset) & ~loose;
    mapping->high = (self->value->layout->high + self->offset) | loose;
  }
  return !ts_overflowed(ts_add(mapping->high, -MAX(mapping->low, -TS_HUGE))) ||
         ts_fail(error, TS_ERROR_LIMIT, _("overflow: an offset does not fit in 64 bits"));
}

/* A printout has lost its type, but Blackwell's scale factors have 128 rows of (32,4):(16,4), and
 * elements that share a scale. */
static bool resembles_scales(const TsLayout *layout) {
  TsFlat leaves;
  ts_flat_leaves(&leaves, layout);
  bool has_rows = false, shares = false;
  for (const TsMode *leaf = leaves.modes; leaf < leaves.modes + leaves.count; leaf++) {
    has_rows |= leaf > leaves.modes && leaf[-1].extent == 32 && leaf[-1].stride == 16 &&
                leaf->extent == 4 && leaf->stride == 4;
    shares |= leaf->extent >= 16 && leaf->stride == 0;
  }
  return has_rows && shares;
}

static void describe_swizzle(CuteMapping *self, TsArena *arena) {
  TsMapping *mapping = &self->mapping;
  mapping->permuted = self->swizzle.bits > 0;
  mapping->offset.swizzle = self->swizzle;
  mapping->offset.base_address = self->value->kind == TS_COMPOSED ? self->value->address : 0;
  if (mapping->permuted && self->value->flag_bits)
    mapping->note =
        ts_format(arena, _("Sw<%d,%d,%d> acts on bytes: Sw<%d,%d,%d> on elements"),
                  TS_SWIZZLE_ARGS(self->value->outer->swizzle), TS_SWIZZLE_ARGS(self->swizzle));
  else if (mapping->permuted)
    mapping->note =
        ts_format(arena, _("Sw<%d,%d,%d> acts on elements"), TS_SWIZZLE_ARGS(self->swizzle));
  if (mapping->permuted && self->value->may_start_later)
    mapping->note = ts_format(arena, _("%s, if the pointer is a multiple of %" PRId64 " bytes"),
                              mapping->note, ts_swizzle_period(self->value->outer->swizzle));
  mapping->permuted |= self->is_chain && self->value->outer->kind == TS_SWIZZLE &&
                       self->value->outer->swizzle.bits && ts_value_is_swizzled(self->value->inner);

  mapping->dtype_assumed = mapping->dtype.bits == 0;
  if (mapping->dtype_assumed)
    mapping->dtype.bits =
        resembles_scales(self->value->layout) ? 8 : ts_assumed_bits(self->swizzle);
}

/* Swizzles are made to move 16-byte vectors, which suggests the width. */
int ts_assumed_bits(TsSwizzle swizzle) {
  if (swizzle.bits == 0 || swizzle.base > 7)
    return 32;
  return ts_swizzle_is_hardware(swizzle) ? 8 : TS_CHUNK_BITS >> swizzle.base;
}

static bool widen_columns(int64_t first G_GNUC_UNUSED, int count, const int64_t *targets,
                          void *data) {
  TsMapping *mapping = data;
  for (int i = 0; i < count; i++)
    mapping->tmem.columns = MAX(mapping->tmem.columns, ts_tmem_column(mapping, targets[i]) + 1);
  return true;
}

static void describe_tmem(TsMapping *mapping, const TsTmemFragment *fragment, TsArena *arena) {
  mapping->tmem.fragment = *fragment;
  mapping->first_across = fragment->first_across;
  if (fragment->dtype.bits == mapping->dtype.bits)
    mapping->dtype = fragment->dtype;
  for (int a = 0; ts_tmem_is_picture(mapping) && a < mapping->rank; a++)
    mapping->axes[a].name = a < 2 ? fragment->axis_names[a] : _("copy");

  int64_t copies = (ts_tmem_is_picture(mapping) ? mapping->size : mapping->axes[0].size) /
                   (fragment->extents[0] * fragment->extents[1]);
  if (copies > 1)
    mapping->note = ts_format(arena, _("stored %" PRId64 " times"), copies);
}

static bool place_in_memory(TsMapping *mapping, const TsValue *tensor, TsArena *arena,
                            GError **error) {
  TsPointer pointer = tensor->pointer;
  if (pointer.space != TS_MEMORY_TENSOR) {
    mapping->offset.origin =
        (pointer.address % (TS_LINE_BITS / 8) * 8 + pointer.bit) / pointer.bits;
    mapping->offset.base_address = pointer.address;
    return true;
  }
  if (!ts_tmem_check_bits(pointer.bits, error))
    return false;
  mapping->target = TS_TARGET_TMEM;
  mapping->tmem = (TsTmemTarget){.counts_halves = pointer.counts_halves};
  const TsTmemFragment *fragment =
      tensor->pointee->kind == TS_LAYOUT ? tensor->pointee->tmem : NULL;
  if (fragment)
    describe_tmem(mapping, fragment, arena);
  mapping->tmem.origin = pointer.address * ts_tmem_cell_size(mapping);
  /* CuTe allocates some fragments that do not fit. They keep their table, and are not drawn. */
  return ts_check_addresses(mapping, error) &&
         ts_mapping_scan(mapping, widen_columns, mapping, error) &&
         (fragment || ts_tmem_check_fit(mapping, error));
}

TsMapping *ts_mapping_from_value(TsArena *arena, const TsValue *value, TsDType dtype,
                                 GError **error) {
  CuteMapping *self = ts_new(arena, CuteMapping, 1);
  TsMapping *mapping = &self->mapping;
  *mapping = (TsMapping){.ops = &ops, .size = value->layout->size, .dtype = dtype};
  self->value = value->kind == TS_TENSOR ? value->pointee : value;
  if (ts_value_is_swizzled(self->value)) {
    self->swizzle = ts_value_element_swizzle(self->value);
    self->offset = self->value->offset;
  } else {
    self->is_chain = self->value->kind == TS_COMPOSED;
  }
  ts_flat_coalesce(&self->flat, value->layout);
  mapping->has_closed_inverse =
      !self->is_chain && ts_flat_inverse_init(&self->inverse, &self->flat);
  describe_axes(self, arena);
  describe_swizzle(self, arena);
  if (value->kind == TS_LAYOUT && value->fragment) {
    ts_mapping_set_fragment(mapping, value->fragment);
    TsHolder holder = value->fragment->holder;
    mapping->axes[0].name = holder == TS_HELD_BY_CTA    ? "CTA"
                            : holder == TS_HELD_BY_WARP ? _("warp")
                                                        : _("thread");
    mapping->axes[1].name = _("value");
  }
  if (!find_bounds(self, error) ||
      (value->kind == TS_TENSOR && !place_in_memory(mapping, value, arena, error)))
    return NULL;
  if (mapping->target == TS_TARGET_OFFSET && is_tile_of_mmas(value->layout))
    describe_matrix(self, arena);
  return mapping;
}
