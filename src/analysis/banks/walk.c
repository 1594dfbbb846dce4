/* The walks over a tile: the built-in one, and that of a thread-value layout. */
#include "analysis/banks/access.h"
#include "layout/place.h"

#define MAX_VALUES (1 << 20)
#define MAX_THREADS (1 << 16)
#define IDLE (-1)

/* Of the steps that start an axis or one of its nested modes, the shortest in memory. */
static int64_t nearest_step(const TsMapping *mapping) {
  int64_t best = 1, shortest = TS_HUGE, start = ts_mapping_at(mapping, 0), step = 1;
  for (const TsAxis *axis = mapping->axes; axis < mapping->axes + mapping->rank;
       step *= axis++->size)
    for (int level = -1; axis->size > 1 && level < axis->n_levels; level++) {
      int64_t period = level < 0 ? 1 : axis->levels[level];
      int64_t distance = ABS(ts_mapping_at(mapping, step * period) - start);
      if (axis->size % period == 0 && distance > 0 && distance < shortest) {
        shortest = distance;
        best = step * period;
      }
    }
  return best;
}

/* The number of the first element past the axis that holds @step. */
static int64_t end_of_axis(const TsMapping *mapping, int64_t step, int *axis) {
  int64_t end = mapping->axes[0].size;
  for (*axis = 0; end <= step && *axis + 1 < mapping->rank;)
    end *= mapping->axes[++*axis].size;
  return end;
}

TsRows ts_rows_of(const TsMapping *mapping, int64_t step) {
  TsRows rows;
  int other;
  step = step ? step : nearest_step(mapping);
  int64_t end = end_of_axis(mapping, step, &rows.axis);
  /* A tile of MMAs, ((MN, K), MMAs along MN, MMAs along K), has its rows inside the first mode. */
  const TsLayout *first = mapping->axes[0].nesting;
  if (step == 1 && mapping->rank > 2 && first && first->rank == 2 && first->modes[0]->size > 1 &&
      mapping->axes[1].size % TS_MATRIX_ROWS != 0)
    end = first->modes[0]->size;
  rows.along = (TsMode){end / step, step};
  if (step == 1) {
    int64_t plane = end_of_axis(mapping, end, &other);
    rows.across = (TsMode){plane / end, end};
    rows.rest[0] = (TsMode){1, 0};
    rows.rest[1] = (TsMode){mapping->size / plane, plane};
  } else {
    int64_t height = MIN(end_of_axis(mapping, 1, &other), step);
    rows.across = (TsMode){height, 1};
    rows.rest[0] = (TsMode){step / height, height};
    rows.rest[1] = (TsMode){mapping->size / end, end};
  }
  return rows;
}

/* Appends @count steps of @mode, which keeps what is left. */
static void take(TsFlat *flat, TsMode *mode, int64_t count) {
  ts_flat_push(flat, count, mode->stride);
  *mode = (TsMode){mode->extent / count, mode->stride * count};
}

static bool build_default(TsWalk *walk, TsArena *arena, bool goes_across, const TsMapping *mapping,
                          GError **error) {
  TsRows rows = ts_rows_of(mapping, 0);

  if (rows.along.extent % walk->vector != 0)
    return ts_refuse(error,
                     _("%s moves %d elements at once, which does not divide the %" PRId64
                       " of the contiguous mode %d"),
                     walk->op.name, walk->vector, rows.along.extent, rows.axis);
  walk->step = rows.along.stride;
  walk->n_vectors = mapping->size / walk->vector;
  TsMode along = {rows.along.extent / walk->vector, walk->step * walk->vector};
  TsMode across = rows.across;
  if (walk->op.matrices) {
    /* A tile of one row has its matrices one after another. */
    TsMode *stack = across.extent > 1 ? &across : &along;
    if (stack->extent % TS_MATRIX_ROWS != 0)
      return ts_refuse(
          error, _("%s moves blocks of 8 rows of 16 bytes, but the tile has %" PRId64 " rows"),
          walk->op.name, stack->extent);
    /* Two down and two across are the A operand of mma.m16n8k16. */
    take(&walk->starts, stack, stack->extent % 16 ? TS_MATRIX_ROWS : 16);
    walk->description = ts_format(arena, _("8 × 16-byte blocks, along mode %d"), rows.axis);
  } else if (goes_across) {
    take(&walk->starts, &across, across.extent);
    walk->description = ts_format(arena, _("lanes go across the contiguous mode %d"), rows.axis);
  } else {
    walk->description = ts_format(arena, _("lanes go along the contiguous mode %d"), rows.axis);
  }
  const TsMode others[] = {along, across, rows.rest[0], rows.rest[1]};
  for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
    ts_flat_push(&walk->starts, others[i].extent, others[i].stride);
  walk->n_instructions = ts_ceil_div(walk->n_vectors, ts_memory_op_lanes(&walk->op));
  return true;
}

/* Where the tile ends, ld and st have inactive lanes. ldmatrix cannot, and starts over. */
static void read_default(const TsWalk *walk, int64_t instruction, TsLanes *lanes) {
  int count = ts_memory_op_lanes(&walk->op), group = walk->op.matrices ? TS_MATRIX_ROWS : TS_WARP;
  for (int lane = 0; lane < count; lane += group) {
    int64_t first = (instruction * count + lane) % walk->n_vectors, starts[TS_WARP];
    int present = (int)MIN(group, walk->n_vectors - first);
    ts_flat_read(&walk->starts, first, 1, present, starts);
    for (int i = 0; i < present; i++) {
      lanes->active |= 1U << (lane + i);
      for (int v = 0; v < walk->vector; v++)
        lanes->elements[lane + i][v] = starts[i] + v * walk->step;
    }
  }
}

/* The walk of a thread-value layout. Its threads cover a block, which repeats over the tile.
 *
 * A slot is what a group of lanes gives one instruction: 32 vectors, or the 8 rows of a matrix. An
 * ldmatrix takes a warp's next few slots, so it can reach into the next block. */
typedef struct {
  int64_t row, column; /* the row is IDLE if no thread is in the lane */
} Place;

struct TsPattern {
  int64_t extents[2]; /* of the tile; a layout of plain indices sees it as one column */
  TsMapping tile;     /* only for its axes: the places are indices in its matrix, if it has one */
  int group;          /* lanes in a slot */
  int64_t n_warps, n_slots;
  Place *places; /* by warp, slot, lane and element of the vector */
  int64_t n_blocks;
  int64_t *corners; /* each block's first element */
};

typedef struct {
  TsWalk *walk;
  TsPattern *pattern;
  TsArena *arena;
  const TsMapping *threads;
  int64_t n_threads, n_values;
  int64_t *indices; /* of the thread in each lane of each warp, or IDLE */
  bool is_tiled, swaps;
  Place neighbour; /* the step to the next element in memory */
  int per_register;
} Builder;

static Place held(const Builder *self, int64_t thread, int64_t value) {
  if (self->indices[thread] == IDLE)
    return (Place){IDLE};
  int64_t target = ts_mapping_at(self->threads, self->indices[thread] + value * self->n_threads);
  if (!self->is_tiled)
    return (Place){target, 0};
  int64_t first = target % self->threads->tile[0].size,
          second = target / self->threads->tile[0].size;
  return self->swaps ? (Place){second, first} : (Place){first, second};
}

/* The ways in which a thread's values can stand for element @v of a lane's vector in a slot. */
typedef Place (*ReadFunc)(const Builder *, int64_t warp, int64_t slot, int lane, int v);

static int slots_in_round(const Builder *self) {
  return self->walk->op.matrices
             ? (int)CLAMP(self->n_threads / TS_MATRIX_ROWS, 1, self->walk->op.matrices)
             : 1;
}

/* Consecutive values are a vector. A thread with one value gives just the start of its vector. */
static Place read_vectors(const Builder *self, int64_t warp, int64_t slot, int lane, int v) {
  int64_t thread = warp * TS_WARP + slot % slots_in_round(self) * TS_MATRIX_ROWS + lane;
  if (self->n_values > 1)
    return held(self, thread, slot / slots_in_round(self) * self->walk->vector + v);
  Place start = held(self, thread, 0);
  return start.row == IDLE ? start
                           : (Place){start.row + v * self->neighbour.row,
                                     start.column + v * self->neighbour.column};
}

/* Each register is a matrix. Four lanes hold a row of it, or under .trans a column. */
static Place read_registers(const Builder *self, int64_t warp, int64_t slot, int row, int v) {
  int each = self->per_register, lane = 4 * row + v / each, part = v % each;
  if (self->walk->op.shape >= TS_MATRIX_16X16) {
    /* A lane has 2 or 4 neighbouring rows of a column, and then those of the column 8 further. */
    int slots = 1 + (self->walk->op.shape == TS_MATRIX_16X16), run = 2 * slots;
    row += (int)(slot % slots) * TS_MATRIX_ROWS;
    return held(self, warp * TS_WARP + 4 * (int64_t)(v % 8) + row / run,
                (slot / slots * 2 + v / 8) * run + row % run);
  }
  if (self->walk->op.transposes) {
    int in_half = each / 2;
    lane = 4 * (v / in_half) + row / 2;
    part = row % 2 * in_half + v % in_half;
  }
  return held(self, warp * TS_WARP + lane, slot * each + part);
}

/* Whether the first vector is a straight line of the tile. */
static bool is_straight(const Builder *self, ReadFunc reader) {
  Place first = reader(self, 0, 0, 0, 0), second = reader(self, 0, 0, 0, self->walk->vector > 1);
  Place step = {second.row - first.row, second.column - first.column};
  for (int v = 2; v < self->walk->vector; v++) {
    Place place = reader(self, 0, 0, 0, v);
    if (place.row != first.row + v * step.row || place.column != first.column + v * step.column)
      return false;
  }
  return true;
}

static ReadFunc choose_reader(Builder *self, GError **error) {
  const TsWalk *walk = self->walk;
  bool has_vectors = self->n_values == 1 || self->n_values % walk->vector == 0;
  bool has_registers =
      walk->op.matrices && self->per_register > walk->op.transposes &&
      self->n_values % (self->per_register << (walk->op.shape == TS_MATRIX_16X16)) == 0 &&
      self->n_threads >= TS_WARP && !ts_is_held(self->threads, TS_HELD_BY_ADDRESS);
  if (has_registers && !(has_vectors && is_straight(self, read_vectors)) &&
      (!has_vectors || self->threads->dtype.name || is_straight(self, read_registers))) {
    self->pattern->n_slots = self->n_values / self->per_register;
    return read_registers;
  }
  if (!has_vectors) {
    ts_refuse(error,
              _("%s moves %d elements at once, which does not divide the %" PRId64
                " values of each thread"),
              walk->op.name, walk->vector, self->n_values);
    return NULL;
  }
  self->pattern->n_slots = MAX(self->n_values / walk->vector, 1) * slots_in_round(self);
  return read_vectors;
}

static bool check_threads(const TsMapping *threads, const char *title, GError **error) {
  if (threads->target == TS_TARGET_TMEM || threads->low < 0 || threads->is_of_blocks ||
      (threads->target == TS_TARGET_TILE && !ts_has_threads(threads)))
    return ts_refuse(error, _("%s does not give each thread its own elements of a tile"), title);
  if (ts_warp_size(threads) != TS_WARP)
    return ts_refuse(error, _("%s is for warps of %d lanes, but the banks modelled are NVIDIA's"),
                     title, ts_warp_size(threads));
  const TsLayout *ids = ts_thread_ids(threads);
  if (threads->size > MAX_VALUES || threads->axes[0].size > MAX_THREADS ||
      (ids && (ids->low < 0 || ids->high >= MAX_THREADS)))
    return ts_fail(error, TS_ERROR_LIMIT,
                   _("an access is limited to 2^16 threads, and 2^20 values in all"));
  return true;
}

static void seat_threads(Builder *self) {
  int64_t last = 0;
  for (int64_t i = 0; i < self->n_threads; i++)
    last = MAX(last, ts_thread(self->threads, i));
  self->pattern->n_warps = last / TS_WARP + 1;
  self->indices = ts_new(self->arena, int64_t, self->pattern->n_warps * TS_WARP);
  for (int64_t i = 0; i < self->pattern->n_warps * TS_WARP; i++)
    self->indices[i] = IDLE;
  for (int64_t i = 0; i < self->n_threads; i++)
    self->indices[ts_thread(self->threads, i)] = i;
}

static int64_t count_places(const Builder *self) {
  return self->pattern->n_warps * self->pattern->n_slots * self->pattern->group *
         self->walk->vector;
}

/* Widens @block to hold them all. */
static void fill_places(Builder *self, ReadFunc reader, int64_t block[2]) {
  TsPattern *pattern = self->pattern;
  Place *place = pattern->places = ts_new(self->arena, Place, count_places(self));
  for (int64_t slot = 0; slot < pattern->n_warps * pattern->n_slots; slot++)
    for (int lane = 0; lane < pattern->group; lane++)
      for (int v = 0; v < self->walk->vector; v++, place++) {
        *place = reader(self, slot / pattern->n_slots, slot % pattern->n_slots, lane, v);
        block[0] = MAX(block[0], place->row + 1);
        block[1] = MAX(block[1], place->column + 1);
      }
}

static void repeat_in_rows(TsPattern *pattern, GArray *corners, const int64_t block[2],
                           int64_t size) {
  const int64_t *extents = pattern->extents;
  for (int64_t panel = 0; panel < size; panel += extents[0] * extents[1])
    for (int64_t column = 0; column < extents[1]; column += block[1])
      for (int64_t row = 0; row < extents[0] && corners->len <= TS_MAX_INSTRUCTIONS;
           row += block[0])
        g_array_append_val(corners, (int64_t){panel + column * extents[0] + row});
}

/* Copies fill each other's gaps, as under CuTe's complement. False if two would meet. */
static bool interleave(const Builder *self, GArray *corners, int64_t size) {
  const Place *places = self->pattern->places, *end = places + count_places(self);
  g_autofree bool *is_taken = g_new0(bool, size);
  for (int64_t corner = 0; corner < size; corner++) {
    if (is_taken[corner])
      continue;
    for (int pass = 0; pass < 2; pass++)
      for (const Place *place = places; place < end; place++) {
        if (place->row == IDLE || corner + place->row >= size)
          continue;
        if (pass == 0 && is_taken[corner + place->row])
          return false;
        is_taken[corner + place->row] = pass;
      }
    g_array_append_val(corners, corner);
    if (!is_taken[corner] ||
        corners->len * count_places(self) > MIN(4 * size + MAX_VALUES, TS_MAX_WORK))
      return false;
  }
  return true;
}

static bool repeat(Builder *self, const int64_t block[2], const TsMapping *mapping,
                   GError **error) {
  TsPattern *pattern = self->pattern;
  if (!self->is_tiled && block[0] > mapping->size)
    return ts_refuse(
        error, _("the access reaches index %" PRId64 ", but the tile has %" PRId64 " elements"),
        block[0] - 1, mapping->size);
  GArray *corners = g_array_new(FALSE, FALSE, sizeof(int64_t));
  if (self->is_tiled || !interleave(self, corners, mapping->size))
    repeat_in_rows(pattern, g_array_set_size(corners, 0), block, mapping->size);
  pattern->n_blocks = corners->len;
  pattern->corners = ts_arena_adopt(self->arena, g_array_free(corners, FALSE));
  return true;
}

static const char *describe(const Builder *self, ReadFunc reader, const int64_t block[2]) {
  const char *threads = ts_format(
      self->arena,
      reader == read_registers
          ? _("the rows that go with the registers of %" PRId64 " threads")
          : ngettext("%" PRId64 " thread", "%" PRId64 " threads", (gulong)self->n_threads),
      self->n_threads);
  if (!self->is_tiled)
    return ts_format(self->arena, _("%s, whose values are column-major indices in the whole tile"),
                     threads);
  const int64_t *extents = self->pattern->extents;
  return ts_format(self->arena, _("%s, in blocks of %" PRId64 " × %" PRId64 "%s"), threads,
                   block[0], block[1],
                   extents[0] % block[0] || extents[1] % block[1]
                       ? _("; lanes past the tile's edge are inactive")
                       : "");
}

static bool build_pattern(TsWalk *walk, TsArena *arena, const TsAccess *access,
                          const TsMapping *mapping, GError **error) {
  const TsMapping *threads = access->threads->mapping;
  if (!check_threads(threads, access->document->title, error))
    return false;
  TsPattern *pattern = ts_new(arena, TsPattern, 1);
  TsRows rows = ts_rows_of(mapping, 0);
  Builder self = {walk,
                  pattern,
                  arena,
                  threads,
                  threads->axes[0].size,
                  threads->size / threads->axes[0].size,
                  .is_tiled = threads->target == TS_TARGET_TILE,
                  .per_register = TS_BANK_BITS / (walk->op.shape ? 8 : mapping->dtype.bits)};
  pattern->group = walk->op.matrices ? TS_MATRIX_ROWS : TS_WARP;
  pattern->tile = self.is_tiled ? *mapping : (TsMapping){0};
  pattern->extents[0] = self.is_tiled ? ts_matrix_axes(mapping)[0].size : mapping->size;
  pattern->extents[1] = self.is_tiled && mapping->rank > 1 ? ts_matrix_axes(mapping)[1].size : 1;
  int64_t step = ts_matrix_index(&pattern->tile, rows.along.stride);
  self.neighbour = (Place){step % pattern->extents[0], step / pattern->extents[0]};
  /* A bare copy atom's tile has no orientation but that of memory. */
  self.swaps = self.is_tiled && threads->fragment.first_across &&
               (mapping->matrix ? self.neighbour.column > 0 : rows.axis == 1);
  if (threads->high > TS_MAX_WORK)
    return ts_fail(error, TS_ERROR_LIMIT,
                   _("the elements of an access reach past the limit of index 2^26"));
  seat_threads(&self);
  ReadFunc reader = choose_reader(&self, error);
  if (!reader)
    return false;
  if (count_places(&self) > INT64_C(4) * MAX_VALUES)
    return ts_fail(error, TS_ERROR_LIMIT,
                   _("an access moves more than the limit of 2^22 elements before it repeats"));

  int64_t block[2] = {1, 1};
  for (int a = 0; self.is_tiled && a < 2; a++)
    block[a] = threads->tile[a != self.swaps].size;
  fill_places(&self, reader, block);
  if (!repeat(&self, block, mapping, error))
    return false;
  walk->pattern = pattern;
  if (reader == read_registers && self.per_register > 1 && !walk->op.shape)
    walk->hint = walk->op.transposes ? _("Try it without .trans") : _("Try .trans");
  walk->description = describe(&self, reader, block);
  walk->n_instructions = pattern->n_warps * ts_ceil_div(pattern->n_blocks * pattern->n_slots,
                                                        MAX(walk->op.matrices, 1));
  return true;
}

static void read_pattern(const TsWalk *walk, int64_t instruction, TsLanes *lanes) {
  const TsPattern *pattern = walk->pattern;
  const int64_t *extents = pattern->extents;
  int taken = MAX(walk->op.matrices, 1);
  lanes->warp = instruction % pattern->n_warps;
  for (int i = 0; i < taken; i++) {
    int64_t slot =
        (instruction / pattern->n_warps * taken + i) % (pattern->n_blocks * pattern->n_slots);
    int64_t corner = pattern->corners[slot / pattern->n_slots];
    Place left = {extents[0] - corner % extents[0], extents[1] - corner / extents[0] % extents[1]};
    const Place *place =
        pattern->places +
        (lanes->warp * pattern->n_slots + slot % pattern->n_slots) * pattern->group * walk->vector;
    for (int lane = i * pattern->group; lane < (i + 1) * pattern->group; lane++)
      for (int v = 0; v < walk->vector; v++, place++) {
        bool is_inside = place->row != IDLE && place->row < left.row && place->column < left.column;
        lanes->elements[lane][v] =
            is_inside ? ts_matrix_element(&pattern->tile,
                                          corner + place->row + place->column * extents[0])
                      : TS_OUTSIDE;
        lanes->active |= (uint32_t)(is_inside || walk->op.matrices) << lane;
      }
  }
}

static void read_recorded(const TsWalk *walk, int64_t instruction, TsLanes *lanes) {
  const int32_t *element = walk->recorded + instruction * TS_WARP * walk->vector;
  for (int lane = 0; lane < TS_WARP; lane++) {
    lanes->active |= (uint32_t)(*element != TS_OUTSIDE) << lane;
    for (int v = 0; v < walk->vector; v++)
      lanes->elements[lane][v] = *element++;
  }
}

const TsWalk *ts_walk_new(TsArena *arena, const TsAccess *access, const TsMapping *mapping,
                          GError **error) {
  int bits = mapping->dtype.bits, moved = access->op.bytes * 8;
  /* A tile may leave out the padding, as tma_box_padded does. Threads count 16 values in a row. */
  int64_t padded = access->op.packed_bits ? ts_padded_vector(mapping) : 0;
  bool skips_padding = padded * bits == INT64_C(16) * access->op.packed_bits && padded &&
                       (padded == 16 || !access->threads);
  if (access->op.shape && bits != 8 && !skips_padding)
    return ts_refuse(
        error,
        access->op.packed_bits
            ? _("%s moves 8-bit elements, not %d-bit ones. For a padded type, give the "
                "layout in uint8_t, as CUTLASS does")
            : _("%s moves 8-bit elements, not %d-bit ones"),
        access->op.name, bits);
  if (moved % bits != 0 && bits % moved != 0)
    return ts_refuse(error,
                     _("%s moves %d bits, which is no whole number of %d-bit elements. Give the "
                       "layout in bytes, or in the padded type that memory holds"),
                     access->op.name, moved, bits);
  TsWalk *walk = ts_new(arena, TsWalk, 1);
  walk->op = access->op;
  walk->vector = skips_padding ? (int)padded : MAX(moved / bits, 1);
  walk->pieces = MAX(bits / moved, 1);
  walk->recorded = access->recorded;
  walk->n_instructions = access->n_recorded;
  if (walk->recorded)
    return walk;
  if (!ts_check_work(mapping->size, error) ||
      !(access->threads ? build_pattern(walk, arena, access, mapping, error)
                        : build_default(walk, arena, access->goes_across, mapping, error)))
    return NULL;
  if (ts_memory_op_caveat(&walk->op))
    walk->description =
        ts_join(arena, walk->description, "; ", ts_memory_op_caveat(&walk->op), NULL);
  walk->n_instructions = ts_mul(walk->n_instructions, walk->pieces);
  if (walk->n_instructions > TS_MAX_INSTRUCTIONS)
    return ts_fail(error, TS_ERROR_LIMIT, _("the walk is past the limit of 2^22 instructions"));
  int64_t vectors = walk->n_instructions / walk->pieces * ts_memory_op_lanes(&walk->op);
  return ts_check_work(vectors * walk->vector, error) ? walk : NULL;
}

void ts_walk_read(const TsWalk *walk, int64_t instruction, TsLanes *lanes) {
  lanes->active = 0;
  lanes->warp = -1;
  lanes->offset = (int)(instruction % walk->pieces) * walk->op.bytes;
  (walk->recorded  ? read_recorded
   : walk->pattern ? read_pattern
                   : read_default)(walk, instruction / walk->pieces, lanes);
}
