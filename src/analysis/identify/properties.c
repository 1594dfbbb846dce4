#include "analysis/identify/properties.h"

#include "catalog/descriptor/tma.h"
#include "layout/flat.h"
#include "layout/place.h"

typedef struct {
  const TsMapping *mapping;
  TsProperties *properties;
  int64_t row_length;                          /* of tensor memory or of a tile; else 0 */
  int64_t nearest, farthest;                   /* along such a row */
  int64_t expected, carries[TS_MAX_BASES + 1]; /* what a carry into each bit does to the target */
} Scan;

static bool scan_span(int64_t first, int count, const int64_t *targets, void *data) {
  Scan *self = data;
  TsProperties *properties = self->properties;
  for (int i = 0; i < count; i++) {
    properties->low = MIN(properties->low, targets[i]);
    properties->high = MAX(properties->high, targets[i]);
  }
  for (int i = 0; self->row_length && i < count; i++) {
    int64_t place = ts_floor_mod(targets[i], self->row_length);
    self->nearest = MIN(self->nearest, place);
    self->farthest = MAX(self->farthest, place);
  }
  for (int i = 0; properties->has_bases && i < count; i++) {
    properties->has_bases = targets[i] == self->expected && targets[i] >= 0;
    self->expected ^= self->carries[__builtin_ctzll((uint64_t)(first + i + 1))];
  }
  return true;
}

static bool scan_targets(TsProperties *properties, const TsMapping *mapping, GError **error) {
  Scan self = {mapping, properties, .nearest = TS_HUGE, .expected = ts_mapping_at(mapping, 0)};
  self.row_length = mapping->target == TS_TARGET_TMEM   ? ts_tmem_cell_size(mapping) << 16
                    : mapping->target == TS_TARGET_TILE ? mapping->tile[0].size
                                                        : 0;
  properties->low = properties->high = properties->constant = self.expected;
  properties->has_bases = ts_is_power_of_two(mapping->size);
  properties->n_bases = properties->has_bases ? ts_log2(mapping->size) : 0;
  for (int bit = 0; bit < properties->n_bases; bit++) {
    properties->bases[bit] = ts_mapping_at(mapping, INT64_C(1) << bit) ^ properties->constant;
    self.carries[bit] = properties->bases[bit] ^ (bit ? self.carries[bit - 1] : 0);
  }
  if (!ts_mapping_scan(mapping, scan_span, &self, error))
    return false;

  properties->span = properties->high - properties->low + 1;
  properties->reaches_last_row = self.farthest == self.row_length - 1;
  if (mapping->target == TS_TARGET_TILE)
    properties->span = ts_mul(mapping->tile[0].size, mapping->tile[1].size);
  if (mapping->target == TS_TARGET_TMEM)
    properties->span = ts_mul(self.farthest - self.nearest + 1,
                              ts_floor_div(properties->high, self.row_length) -
                                  ts_floor_div(properties->low, self.row_length) + 1);
  return true;
}

typedef struct {
  const TsMapping *mapping;
  int64_t step, size; /* of the axis */
  int direction;
  int64_t unit;    /* from a target to its neighbour */
  uint64_t start;  /* the address of offset 0, in elements */
  uint64_t breaks; /* a vector divides everything that is ORed into this */
} Run;

static bool follow_run(int64_t first, int count, const int64_t *targets, void *data) {
  Run *self = data;
  const TsMapping *mapping = self->mapping;
  int64_t before[TS_SPAN] = {0}, skipped = CLAMP(self->step - first, 0, count);
  if (skipped < count)
    ts_mapping_read(mapping, first + skipped - self->step, 1, count - (int)skipped,
                    before + skipped);
  int64_t inner = first % self->step, coordinate = first / self->step % self->size;
  for (int i = 0; i < count; i++) {
    int64_t place = mapping->target != TS_TARGET_TILE ? targets[i]
                    : self->direction                 ? targets[i] / mapping->tile[0].size
                                                      : targets[i] % mapping->tile[0].size;
    self->breaks |= (uint64_t)place + self->start - (uint64_t)coordinate;
    if (i >= skipped && targets[i] - before[i] != self->unit)
      self->breaks |= (uint64_t)coordinate;
    if (++inner == self->step) {
      inner = 0;
      coordinate = coordinate + 1 == self->size ? 0 : coordinate + 1;
    }
  }
  return self->breaks % 2 == 0;
}

static bool find_vector(TsVector *vector, const TsMapping *mapping, int64_t step, int64_t size,
                        GError **error) {
  *vector = (TsVector){1};
  if (size % 2)
    return true;
  Run run = {mapping,
             step,
             size,
             .unit = ts_mapping_at(mapping, step) - ts_mapping_at(mapping, 0),
             .start = (uint64_t)ts_mapping_origin(mapping),
             .breaks = (uint64_t)size};
  run.direction = mapping->target == TS_TARGET_TILE && run.unit == mapping->tile[0].size;
  if (run.unit != 1 && !run.direction)
    return true;
  if (mapping->target == TS_TARGET_OFFSET && mapping->offset.base_address && mapping->dtype.bits)
    run.start = (uint64_t)mapping->offset.base_address * 8 / (uint64_t)mapping->dtype.bits;
  if (!ts_mapping_scan(mapping, follow_run, &run, error))
    return false;
  *vector = (TsVector){(int64_t)(run.breaks & -run.breaks), run.direction};
  return true;
}

/* A mapping with another's targets. It can take a table while another thread draws the source. */
typedef struct {
  TsMapping mapping;
  const TsMapping *source;
} Proxy;

static void read_source(const TsMapping *mapping, int64_t first, int64_t step, int count,
                        int64_t *targets) {
  ts_mapping_read(((const Proxy *)mapping)->source, first, step, count, targets);
}

static const TsMappingOps proxy_ops = {read_source};

typedef struct {
  const TsMapping *mapping;
  int64_t *aliases;
} AliasSearch;

static bool find_aliases(int64_t first G_GNUC_UNUSED, int count, const int64_t *targets,
                         void *data) {
  const AliasSearch *self = data;
  for (int i = 0; i < count; i++)
    if (ts_mapping_list_owners(self->mapping, ts_mapping_locate(self->mapping, targets[i]), 2,
                               self->aliases) == 2)
      return false;
  return true;
}

/* What stands outside a fit's layout keeps offsets apart, so the layout alone can be counted, and
 * most have a closed inverse. */
static bool count_owners(TsProperties *properties, const TsMapping *mapping, const TsFit *fit,
                         GError **error) {
  g_autoptr(TsArena) scratch = ts_arena_new();
  Proxy proxy = {
      {&proxy_ops, .size = mapping->size, .low = properties->low, .high = properties->high},
      mapping};
  TsMapping *counted = fit->layout
                           ? ts_mapping_from_value(scratch, ts_value_layout(scratch, fit->layout),
                                                   (TsDType){0}, error)
                           : &proxy.mapping;
  if (!counted || !ts_mapping_prepare_inverse(counted, scratch, error))
    return false;
  properties->n_targets = ts_mapping_count_targets(counted);
  properties->most_owners = ts_mapping_most_owners(counted);
  return properties->most_owners == 1 ||
         ts_mapping_scan(counted, find_aliases, &(AliasSearch){counted, properties->aliases},
                         error);
}

bool ts_properties_find(TsProperties *properties, TsArena *arena, const TsMapping *mapping,
                        const TsFit *fit, GError **error) {
  *properties = (TsProperties){.vectors = ts_new(arena, TsVector, mapping->rank)};
  Proxy quick = {*mapping, ts_fit_quickest(fit, mapping)};
  quick.mapping.ops = &proxy_ops;
  mapping = &quick.mapping;
  if (!ts_check_work(mapping->size, error) || !scan_targets(properties, mapping, error))
    return false;
  for (int64_t a = 0, step = 1; a < mapping->rank; step *= mapping->axes[a++].size)
    if (!find_vector(&properties->vectors[a], mapping, step, mapping->axes[a].size, error))
      return false;
  return count_owners(properties, mapping, fit, error);
}

/* A box has rows of whole 16-byte chunks with no gap between them, but for rows narrower than the
 * swizzle. More boxes may follow, each at a multiple of 128 bytes. Returns a row's length, or 0. */
static int64_t box_row(const TsFlat *sorted, int bits, const TsSwizzleMode *mode) {
  const TsMode *leaves = sorted->modes;
  int64_t width = mode->width * 8 / bits, row = 1;
  int next = 0;
  while (next < sorted->count && leaves[next].stride == row && row < width)
    row *= leaves[next++].extent;
  /* A swizzled box is no wider than its swizzle. And a tile's rows are apart in global memory, so
   * a box's row is never several of them. */
  bool is_too_wide = row > width && (mode->swizzle.bits ? sorted->count : next) > 1;
  if (is_too_wide || row * bits % TS_CHUNK_BITS != 0)
    return 0;
  int64_t end = ts_ceil_div(row, width) * width;
  for (int i = next; i < sorted->count; i++) {
    bool starts_a_box =
        i > next && leaves[i].stride > end && leaves[i].stride % (TS_LINE_BITS / bits) == 0;
    if (leaves[i].stride != end && !starts_a_box)
      return 0;
    end = ts_mul(leaves[i].stride, leaves[i].extent);
  }
  return row;
}

/* A tile of few rows never sets the higher bits that a wider swizzle reads. */
static bool acts_as(const TsFit *fit, const TsSwizzleMode *mode, int bits) {
  TsSwizzle swizzle = mode->swizzle, inner = ts_tma_inner_swizzle(mode),
            own = fit->swizzles[inner.bits > 0];
  if (!ts_swizzle_recast(&swizzle, 8, bits, NULL) ||
      (inner.bits ? fit->n_swizzles != 2 || !ts_swizzle_recast(&inner, 8, bits, NULL) ||
                        memcmp(&inner, fit->swizzles, sizeof inner) != 0
                  : fit->n_swizzles > 1))
    return false;
  if (!fit->n_swizzles || !swizzle.bits)
    return !fit->n_swizzles && !swizzle.bits;
  return own.base == swizzle.base && own.shift == swizzle.shift &&
         (own.bits == swizzle.bits ||
          (own.bits < swizzle.bits && fit->offset + fit->layout->high < ts_swizzle_period(own)));
}

TsTmaMode ts_tma_mode(const TsMapping *mapping, const TsFit *fit) {
  TsTmaMode found = {0};
  int given = mapping->dtype_assumed ? 0 : mapping->dtype.bits;
  if (mapping->target != TS_TARGET_OFFSET || !fit->layout || fit->pitch || fit->start ||
      fit->offset < 0 || (!given && !fit->n_swizzles) ||
      mapping->offset.base_address % (TS_LINE_BITS / 8) != 0)
    return found;
  TsFlat sorted;
  ts_flat_leaves(&sorted, fit->layout);
  ts_flat_sort(&sorted);
  /* A padded row has eight groups of 16 elements, each of which takes a whole chunk. */
  int64_t padded = given ? ts_padded_vector(mapping) : 0;
  bool is_padded = padded == (given == 4 ? 16 : 12) && given <= 8 && sorted.count > 1 &&
                   sorted.modes[0].extent == padded && sorted.modes[1].extent == 8;
  if (is_padded)
    sorted.modes[0].extent = TS_CHUNK_BITS / given;
  const TsSwizzleMode *mode;
  for (int bits = 4; bits <= 64; bits *= 2)
    for (int i = 0; (mode = ts_tma_mode_at(i)); i++) {
      /* Only sm_103a has the 96-byte mode, and its rows' pitch is unconfirmed. */
      int64_t row = mode->width == 96 ? 0 : box_row(&sorted, bits, mode);
      /* Of the modes that give the same offsets, the one as wide as the rows. */
      if ((!given || bits == given) && fit->offset % (TS_LINE_BITS / bits) == 0 &&
          acts_as(fit, mode, bits) && row && (!is_padded || ts_tma_takes_padding(mode)) &&
          (!found.mode || row * bits == (int64_t)mode->width * 8))
        found = (TsTmaMode){mode->symbol, mode->swizzle, bits, is_padded};
    }
  return found;
}
