#include "figure/scene/grid.h"

#include "layout/place.h"

/* Positions on screen are doubles, which must still resolve a pixel at the far end. */
#define MAX_CELLS_ALONG (INT64_C(1) << 44)
#define WRAPPED_LENGTH 32

int64_t ts_tier_read(const TsTier *tier, int64_t cell) {
  int64_t value = ts_floor_div(tier->first + cell * tier->step, tier->divisor);
  return tier->modulus ? ts_floor_mod(value, tier->modulus) : value;
}

static TsTier counting(int64_t first, int64_t step) { return (TsTier){first, step, 1, 0, 1}; }
static TsTier grouping(int64_t span) { return (TsTier){0, 1, span, 0, span}; }

static TsGridAxis axis_from(TsAxis structure, int64_t step) {
  TsGridAxis axis = {structure, step, 1, {counting(0, 1)}};
  const TsLayout *nesting = structure.nesting;
  if (!nesting)
    return axis;
  /* The outer tier counts the last sub-mode that is longer than 1. */
  for (int64_t inner = 1; inner == 1 && !nesting->is_leaf;) {
    int last = nesting->rank - 1;
    while (nesting->modes[last]->size == 1)
      last--;
    nesting = nesting->modes[last];
    inner = structure.size / nesting->size;
    axis.tiers[1] = grouping(inner);
  }
  return axis;
}

static TsGridAxis plain_axis(const char *name, int64_t size, int64_t step) {
  return axis_from((TsAxis){.name = name, .size = size}, step);
}

static void arrange_panels(TsGrid *grid) {
  TsGridAxis *across = &grid->axes[TS_X], *down = &grid->axes[TS_Y];
  int64_t first_mode = ts_matrix_axes(grid->mapping)[2].size;
  double wide = sqrt(1.6 * (double)grid->n_panels * (double)down->structure.size /
                     (double)across->structure.size);
  across->panels = CLAMP(INT64_C(1) << lround(log2(MAX(wide, 1))), 1, grid->n_panels);
  if (first_mode < grid->n_panels && first_mode > 1 && first_mode <= 2 * across->panels)
    across->panels = MAX(across->panels / first_mode, 1) * first_mode;
  down->panels = ts_ceil_div(grid->n_panels, across->panels);
  across->panels = ts_ceil_div(grid->n_panels, down->panels);
}

static void lay_out_elements(TsGrid *grid, bool transposed) {
  const TsMapping *mapping = grid->mapping;
  const TsAxis *axes = ts_matrix_axes(mapping);
  int64_t length = axes[0].size;
  grid->end = mapping->size;
  if (mapping->rank == 1 && length > WRAPPED_LENGTH * INT64_C(2)) {
    int64_t width = MAX(WRAPPED_LENGTH, INT64_C(1) << (ts_log2(length) + 1) / 2);
    grid->axes[TS_X] = plain_axis(axes[0].name, width, 1);
    grid->axes[TS_Y] = plain_axis("", ts_ceil_div(length, width), width);
    grid->axes[TS_Y].tiers[0] = counting(0, width);
  } else if (mapping->rank == 1) {
    grid->axes[transposed ? TS_Y : TS_X] = axis_from(axes[0], 1);
    grid->axes[transposed ? TS_X : TS_Y] =
        (TsGridAxis){{.name = "", .size = 1}, length, .panels = 1};
  } else {
    grid->axes[transposed ? TS_X : TS_Y] = axis_from(axes[0], 1);
    grid->axes[transposed ? TS_Y : TS_X] = axis_from(axes[1], length);
    /* An operand is drawn once, at its first copy. The memory view has them all. */
    if (ts_tmem_is_picture(mapping))
      grid->end = length * axes[1].size;
    grid->n_panels = grid->end / length / axes[1].size;
  }
  if (grid->n_panels > 1)
    arrange_panels(grid);
}

/* A line is 128 bytes, or as many of them as hold a whole number of odd-sized elements. */
static void lay_out_banks(TsGrid *grid) {
  const TsMapping *mapping = grid->mapping;
  int bits = mapping->dtype.bits;
  int64_t width =
      (mapping->offset.row_bits ? mapping->offset.row_bits : TS_LINE_BITS) / (bits & -bits);
  grid->first =
      ts_floor_div(mapping->low + mapping->offset.origin, width) * width - mapping->offset.origin;
  int64_t lines = (mapping->high - grid->first) / width + 1;
  grid->end = grid->first + lines * width;

  TsGridAxis *across = &grid->axes[TS_X], *down = &grid->axes[TS_Y];
  *across = plain_axis(mapping->offset.row_bits ? _("word · offset in the row")
                                                : _("bank · offset in the line"),
                       width, 1);
  across->tiers[1] =
      (TsTier){0, bits, TS_BANK_BITS, TS_BANKS, TS_BANK_BITS % bits ? 1 : TS_BANK_BITS / bits};
  if (TS_CHUNK_BITS % bits == 0)
    ts_axis_add_level(&across->structure, TS_CHUNK_BITS / bits);
  *down = plain_axis(_("byte · offset"), lines, width);
  down->tiers[0] = counting(grid->first, width);
  down->tiers[1] = (TsTier){grid->first * bits, width * bits, 8, 0, 1};
  ts_axis_add_level(&down->structure, 8);
}

/* The part of the tile that the first two coordinates reach. */
static void lay_out_coordinates(TsGrid *grid) {
  const TsMapping *mapping = grid->mapping;
  const TsCoordinateBox *box = mapping->box;
  grid->first = mapping->low;
  grid->end = mapping->high + 1;
  for (int c = 0; c < 2; c++) {
    TsGridAxis *axis = &grid->axes[c ? TS_X : TS_Y];
    *axis = plain_axis(c ? _("coordinate 1") : _("coordinate 0"), box->most[c] - box->least[c] + 1,
                       c < box->count ? box->weights[c] : grid->end);
    axis->tiers[0] = counting(box->least[c], 1);
  }
}

static void lay_out_tmem(TsGrid *grid) {
  const TsMapping *mapping = grid->mapping;
  int64_t in_cell = ts_tmem_cell_size(mapping), lane = in_cell << 16;
  int64_t lanes = (int64_t)TS_TMEM_LANES * ts_tmem_ctas(mapping);
  /* The picture of one warp's tcgen05.ld or st, alone in having lanes for an axis, ends with it. */
  if (ts_tmem_is_picture(mapping) && mapping->first_across)
    lanes = TS_WARP;
  grid->first = -mapping->tmem.origin;
  grid->end = grid->first + lanes * lane;

  TsGridAxis *across = &grid->axes[TS_X], *down = &grid->axes[TS_Y];
  *across = plain_axis(_("TMEM column"), mapping->tmem.columns * in_cell, 1);
  across->tiers[0] = grouping(in_cell);
  ts_axis_add_level(&across->structure, in_cell);
  *down = plain_axis(lanes > TS_TMEM_LANES ? _("warp · lane, CTA 0 above CTA 1") : _("warp · lane"),
                     lanes, lane);
  down->tiers[1] = grouping(TS_WARP);
  if (lanes > TS_TMEM_LANES) {
    down->tiers[0].modulus = TS_TMEM_LANES;
    down->tiers[1].modulus = TS_TMEM_LANES / TS_WARP;
  }
  ts_axis_add_level(&down->structure, lanes > TS_TMEM_LANES ? TS_TMEM_LANES : TS_WARP / 2);
  ts_axis_add_level(&down->structure, TS_WARP);
}

/* A fragment of a pair is one CTA's layout, which the other repeats. This is the first target of
 * that repeat. */
static int64_t repeat_start(const TsMapping *mapping) {
  return ts_tmem_ctas(mapping) > 1 && !ts_tmem_is_picture(mapping)
             ? TS_TMEM_LANES * (ts_tmem_cell_size(mapping) << 16)
             : 0;
}

/* The rows of one MMA go down, and its columns across, followed by those of the next MMA. */
static void lay_out_mmas(TsGrid *grid, const TsLayout *mma, bool transposed) {
  const TsMapping *mapping = grid->mapping;
  int64_t rows = mma->modes[0]->size, columns = mma->size / rows;
  int64_t mmas = mapping->rank > 1 ? mapping->axes[1].size : 1;
  TsGridAxis *down = &grid->axes[transposed ? TS_X : TS_Y],
             *across = &grid->axes[transposed ? TS_Y : TS_X];
  *down = plain_axis(_("row"), rows, 1);
  ts_axis_add_level(&down->structure, mapping->tmem.fragment.extents[0]);
  *across = plain_axis(mmas > 1 ? _("MMA · column") : _("column"), columns * mmas, rows);
  if (mmas > 1) {
    across->tiers[0].modulus = columns;
    across->tiers[1] = grouping(columns);
    ts_axis_add_level(&across->structure, columns);
  }
  grid->end = mapping->size;
  grid->n_panels = mapping->size / mma->size / mmas;
  if (grid->n_panels > 1)
    arrange_panels(grid);
}

/* Whether @length steps of @step from @first stay on one of @axes, one place at a time. */
static bool counts_along_an_axis(const TsAxis *axes, int rank, int64_t first, int64_t step,
                                 int length) {
  int64_t weight = 1;
  for (int a = 0; a < rank; weight *= axes[a++].size)
    if (step > 0 && step == weight && axes[a].size > 1)
      return first / step % axes[a].size + length <= axes[a].size;
  return false;
}

/* The number that a cell's label spells. */
static int64_t shown_in(const TsGrid *grid, TsCell cell) {
  return grid->by_target ? ts_matrix_index(grid->mapping, cell.element) : cell.target;
}

bool ts_grid_is_run(const TsGrid *grid, const TsCell *cells, int length) {
  const TsMapping *mapping = grid->mapping;
  int64_t first = shown_in(grid, cells[0]), step = shown_in(grid, cells[1]) - first;
  for (int i = 0; i < length; i++)
    if (cells[i].element < 0 || cells[i].owners != cells[0].owners ||
        shown_in(grid, cells[i]) != ts_add(first, ts_mul(i, step)))
      return false;
  if (mapping->target == TS_TARGET_TILE)
    return grid->by_target ? step == mapping->axes[0].size
                           : counts_along_an_axis(mapping->tile, 2, first, step, length);
  const TsLayout *mma = grid->by_target ? ts_tmem_mma_mode(mapping) : NULL;
  if (mma)
    return step == mma->modes[0]->size && first % mma->size + (length - 1) * step < mma->size;
  return grid->by_target ? counts_along_an_axis(ts_matrix_axes(mapping), ts_matrix_rank(mapping),
                                                first, step, length)
                         : step == 1 && mapping->target != TS_TARGET_COORDINATE;
}

static bool starts_run(const TsGrid *grid, TsGridPosition start, int axis, int64_t length) {
  TsCell cells[TS_MAX_RUN];
  ts_grid_read(grid, start, axis, 1, (int)length, cells);
  return ts_grid_is_run(grid, cells, (int)length);
}

static bool count_places(TsGrid *grid, TsMapping *mapping, TsArena *arena, GError **error) {
  if (!ts_mapping_prepare_inverse(mapping, arena, error))
    return false;
  int64_t places = grid->axes[TS_X].structure.size * grid->axes[TS_Y].structure.size;
  int64_t used = ts_mapping_count_targets(mapping);
  grid->has_sharing = used < mapping->size && ts_grid_has_labels(grid);
  grid->has_padding = used < (repeat_start(mapping) ? places / 2 : places);
  return true;
}

/* The longest run that is whole at the first element, up to a vector or a register. */
static void find_run(TsGrid *grid) {
  const TsMapping *mapping = grid->mapping;
  int bits = mapping->target == TS_TARGET_OFFSET ? TS_CHUNK_BITS : 32;
  TsGridPosition start = ts_grid_find(grid, 0);
  grid->run = 1;
  /* Lines of memory and lanes of tensor memory never share a vector. */
  bool has_lines = mapping->target == TS_TARGET_TMEM || mapping->target == TS_TARGET_OFFSET;
  int last_axis = grid->by_target && has_lines ? TS_X : TS_Y;
  for (int axis = TS_X; axis <= last_axis; axis++)
    for (int64_t run = 2; run * mapping->dtype.bits <= MAX(bits, 2 * mapping->dtype.bits);
         run *= 2) {
      TsGridPosition aligned = start;
      aligned.at[axis] -= aligned.at[axis] % run;
      if (grid->axes[axis].structure.size % run != 0 || !starts_run(grid, aligned, axis, run))
        break;
      grid->run_axis = grid->run > 1 && run <= grid->run ? grid->run_axis : axis;
      grid->run = MAX(grid->run, run);
    }
  /* A pair was tried only to learn the direction. */
  grid->run = MIN(grid->run, MAX(bits / mapping->dtype.bits, 1));
}

static bool finish(TsGrid *grid, TsMapping *mapping, TsArena *arena, GError **error) {
  if (mapping->target == TS_TARGET_TMEM && !ts_tmem_check_fit(mapping, error))
    return false;
  for (int a = 0; a < 2; a++)
    if (ts_mul(grid->axes[a].structure.size, grid->axes[a].panels) > MAX_CELLS_ALONG)
      return ts_fail(error, TS_ERROR_LIMIT,
                     _("the view is past the limit of 2^44 cells along one side"));
  if (grid->by_target && !count_places(grid, mapping, arena, error))
    return false;
  find_run(grid);
  return true;
}

bool ts_grid_init_logical(TsGrid *grid, TsMapping *mapping, TsArena *arena, bool transposed,
                          GError **error) {
  *grid =
      (TsGrid){.mapping = mapping, .by_target = mapping->target == TS_TARGET_TILE, .n_panels = 1};
  if (!ts_check_addresses(mapping, error))
    return false;
  if (grid->by_target) {
    grid->axes[transposed ? TS_X : TS_Y] = axis_from(mapping->tile[0], 1);
    grid->axes[transposed ? TS_Y : TS_X] = axis_from(mapping->tile[1], mapping->tile[0].size);
    grid->end = mapping->tile[0].size * mapping->tile[1].size;
  } else if (ts_tmem_mma_mode(mapping)) {
    lay_out_mmas(grid, ts_tmem_mma_mode(mapping), transposed);
  } else {
    lay_out_elements(grid, transposed);
  }
  return finish(grid, mapping, arena, error);
}

bool ts_grid_init_memory(TsGrid *grid, TsMapping *mapping, TsArena *arena, GError **error) {
  *grid =
      (TsGrid){.mapping = mapping, .by_target = mapping->target != TS_TARGET_TILE, .n_panels = 1};
  if (!ts_check_addresses(mapping, error))
    return false;
  if (mapping->target == TS_TARGET_TILE)
    lay_out_elements(grid, true);
  else if (mapping->target == TS_TARGET_TMEM)
    lay_out_tmem(grid);
  else if (mapping->target == TS_TARGET_COORDINATE)
    lay_out_coordinates(grid);
  else
    lay_out_banks(grid);
  return finish(grid, mapping, arena, error);
}

void ts_grid_read(const TsGrid *grid, TsGridPosition start, int axis, int64_t step, int count,
                  TsCell *cells) {
  const TsGridAxis *axes = grid->axes;
  int64_t first = grid->first +
                  start.panel * axes[TS_X].structure.size * axes[TS_Y].structure.size +
                  start.at[TS_X] * axes[TS_X].step + start.at[TS_Y] * axes[TS_Y].step;
  step *= axes[axis].step;
  int present = (int)CLAMP(ts_ceil_div(grid->end - first, step), 0, count);
  for (int i = present; i < count; i++)
    cells[i] = (TsCell){TS_BLANK, 0, 0};

  int64_t repeat = repeat_start(grid->mapping);
  for (int i = 0; grid->by_target && i < present; i++) {
    int64_t target = first + i * step;
    TsOwners owners = ts_mapping_locate(grid->mapping, repeat ? target % repeat : target);
    cells[i] = (TsCell){owners.element, target, owners.count};
  }
  /* Where tiles lie below each other, the elements along a line are not evenly spaced. */
  int span = grid->mapping->matrix && grid->mapping->axes[1].size > 1 ? 1 : TS_SPAN;
  int64_t targets[TS_SPAN];
  for (int done = 0; !grid->by_target && done < present; done += span) {
    int size = MIN(span, present - done);
    int64_t element = ts_matrix_element(grid->mapping, first + done * step);
    ts_mapping_read(grid->mapping, element, step, size, targets);
    for (int i = 0; i < size; i++)
      cells[done + i] = targets[i] > grid->mapping->high
                            ? (TsCell){TS_PADDING, 0, 0} /* an observation found nothing */
                            : (TsCell){element + i * step, targets[i], 1};
  }
}

TsCell ts_grid_cell(const TsGrid *grid, TsGridPosition position) {
  TsCell cell;
  ts_grid_read(grid, position, TS_X, 1, 1, &cell);
  return cell;
}

TsGridPosition ts_grid_find(const TsGrid *grid, int64_t element) {
  const TsGridAxis *axes = grid->axes;
  int64_t rest = (grid->by_target ? ts_mapping_at(grid->mapping, element)
                                  : ts_matrix_index(grid->mapping, element)) -
                 grid->first;
  TsGridPosition position = {0};
  if (!grid->by_target && ts_tmem_is_picture(grid->mapping))
    rest %= grid->end;
  if (grid->n_panels > 1) {
    position.panel = rest / (axes[TS_X].structure.size * axes[TS_Y].structure.size);
    rest %= axes[TS_X].structure.size * axes[TS_Y].structure.size;
  }
  bool same_step = axes[TS_X].step == axes[TS_Y].step;
  int slow = same_step ? axes[TS_Y].structure.size > 1 : axes[TS_Y].step > axes[TS_X].step;
  position.at[slow] = rest / axes[slow].step;
  position.at[!slow] = rest % axes[slow].step;
  return position;
}
