#include "layout/mapping.h"

#include "base/job.h"

void ts_axis_add_level(TsAxis *axis, int64_t period) {
  if (period <= 1 || period >= axis->size || axis->n_levels == TS_MAX_LEVELS)
    return;
  int place = 0;
  while (place < axis->n_levels && axis->levels[place] < period)
    place++;
  if (place < axis->n_levels && axis->levels[place] == period)
    return;
  memmove(&axis->levels[place + 1], &axis->levels[place],
          sizeof(int64_t) * (size_t)(axis->n_levels++ - place));
  axis->levels[place] = period;
}

void ts_derivation_add(TsDerivation *derivation, const char *title, const char *text) {
  g_assert(derivation->n_steps < (int)G_N_ELEMENTS(derivation->steps));
  derivation->steps[derivation->n_steps].title = title;
  derivation->steps[derivation->n_steps++].text = text;
}

int64_t ts_mapping_at(const TsMapping *mapping, int64_t element) {
  int64_t target;
  ts_mapping_read(mapping, element, 1, 1, &target);
  return target;
}

bool ts_mapping_scan(const TsMapping *mapping, TsSpanFunc func, void *data, GError **error) {
  if (!ts_check_work(mapping->size, error))
    return false;
  int64_t targets[TS_SPAN];
  for (int64_t first = 0; first < mapping->size; first += TS_SPAN) {
    if (!ts_job_tick(first, mapping->size, error))
      return false;
    int count = (int)MIN(TS_SPAN, mapping->size - first);
    ts_mapping_read(mapping, first, 1, count, targets);
    if (!func(first, count, targets, data))
      break;
  }
  return true;
}

static bool widen_bounds(int64_t first G_GNUC_UNUSED, int count, const int64_t *targets,
                         void *data) {
  TsMapping *mapping = data;
  for (int i = 0; i < count; i++) {
    mapping->low = MIN(mapping->low, targets[i]);
    mapping->high = MAX(mapping->high, targets[i]);
  }
  return true;
}

bool ts_mapping_measure(TsMapping *mapping, GError **error) {
  mapping->low = mapping->high = ts_mapping_at(mapping, 0);
  return ts_mapping_scan(mapping, widen_bounds, mapping, error);
}

int64_t ts_mapping_axis_step(const TsMapping *mapping, int axis) {
  int64_t step = 1;
  for (int i = 0; i < MIN(axis, mapping->rank); i++)
    step *= mapping->axes[i].size;
  return step;
}

static int64_t digit_of(const TsAxis *axes, int rank, int64_t index, int axis) {
  if (axis >= rank)
    return 0;
  for (int a = 0; a < axis; a++)
    index /= axes[a].size;
  return index % axes[axis].size;
}

int64_t ts_mapping_coordinate(const TsMapping *mapping, int64_t element, int axis) {
  return digit_of(mapping->axes, mapping->rank, element, axis);
}

void ts_mapping_print_element(const TsMapping *mapping, int64_t element, GString *out) {
  g_string_append_c(out, '(');
  for (int i = 0; i < mapping->rank; i++) {
    g_string_append_printf(out, "%s%" PRId64, i ? "," : "", element % mapping->axes[i].size);
    element /= mapping->axes[i].size;
  }
  g_string_append_c(out, ')');
}

const char *ts_mapping_size_text(TsArena *arena, const TsMapping *mapping) {
  GString *out = g_string_new(NULL);
  for (int i = 0; i < mapping->rank; i++)
    g_string_append_printf(out, "%s%" PRId64, i ? " × " : "", mapping->axes[i].size);
  return ts_arena_adopt(arena, g_string_free(out, FALSE));
}

/* @index with its second and third digits exchanged, where the first three have these bases. */
static int64_t exchange_digits(int64_t index, int64_t first, int64_t second, int64_t third) {
  int64_t both = index / first % (second * third);
  return index + (both % second * third + both / second - both) * first;
}

int64_t ts_matrix_index(const TsMapping *mapping, int64_t element) {
  if (!mapping->matrix)
    return element;
  const TsLayout *const *tile = mapping->axes[0].nesting->modes;
  return exchange_digits(element, tile[0]->size, tile[1]->size, mapping->axes[1].size);
}

int64_t ts_matrix_element(const TsMapping *mapping, int64_t index) {
  if (!mapping->matrix)
    return index;
  const TsLayout *const *tile = mapping->axes[0].nesting->modes;
  return exchange_digits(index, tile[0]->size, mapping->axes[1].size, tile[1]->size);
}

int64_t ts_matrix_coordinate(const TsMapping *mapping, int64_t index, int axis) {
  return digit_of(ts_matrix_axes(mapping), ts_matrix_rank(mapping), index, axis);
}

int ts_mapping_vector_axis(const TsMapping *mapping) {
  const TsAxis *axes = ts_matrix_axes(mapping);
  int64_t step = 1;
  for (int i = 0; i < ts_matrix_rank(mapping); step *= axes[i++].size)
    if (axes[i].size > 1 &&
        ts_mapping_at(mapping, ts_matrix_element(mapping, step)) - ts_mapping_at(mapping, 0) == 1)
      return i;
  return -1;
}

int64_t ts_padded_vector(const TsMapping *mapping) {
  int axis = ts_mapping_vector_axis(mapping);
  const TsLayout *nesting = axis < 0 ? NULL : ts_matrix_axes(mapping)[axis].nesting;
  if (!nesting || nesting->rank < 2)
    return 0;
  int64_t run = nesting->modes[0]->size, next = ts_layout_at(nesting->modes[1], 1);
  return run < next && ts_mul(next, mapping->dtype.bits) == TS_CHUNK_BITS ? run : 0;
}

void ts_mapping_set_fragment(TsMapping *mapping, const TsFragment *fragment) {
  mapping->target = TS_TARGET_TILE;
  mapping->fragment = *fragment;
  mapping->first_across = fragment->first_across;
  for (int i = 0; i < 2; i++) {
    mapping->tile[i] = (TsAxis){.name = fragment->axis_names[i], .size = fragment->extents[i]};
    /* Tensor cores build their tiles from 8 x 8 blocks. */
    if (fragment->extents[i] % 8 == 0)
      ts_axis_add_level(&mapping->tile[i], 8);
  }
}
