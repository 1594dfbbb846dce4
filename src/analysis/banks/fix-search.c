/* Lists the candidates of one kind in order of preference, and finds the first of the cheapest. */
#include "analysis/banks/fix-search.h"

#include "base/job.h"
#include "catalog/descriptor/descriptor.h"

#define LINE_SHIFT 7
#define MOST_SWIZZLE_BITS 5
#define SAMPLES 6 /* instructions of each access */

typedef struct {
  TsMapping mapping;
  int64_t *offsets;
} Table;

static void read_table(const TsMapping *mapping, int64_t first, int64_t step, int count,
                       int64_t *targets) {
  for (int i = 0; i < count; i++)
    targets[i] = ((const Table *)mapping)->offsets[first + i * step];
}

static bool fill_table(int64_t first, int count, const int64_t *targets, void *offsets) {
  memcpy((int64_t *)offsets + first, targets, sizeof *targets * (size_t)count);
  return true;
}

const TsMapping *ts_tabulate(TsArena *arena, const TsMapping *mapping, GError **error) {
  static const TsMappingOps ops = {read_table};
  Table *table = ts_new(arena, Table, 1);
  *table = (Table){*mapping, ts_arena_adopt(arena, g_new(int64_t, mapping->size))};
  table->mapping.ops = &ops;
  return ts_mapping_scan(mapping, fill_table, table->offsets, error) ? &table->mapping : NULL;
}

static int64_t bytes_of(const TsSearch *search, const TsBase *base) {
  return ts_ceil_div((base->layout->high + 1) * search->bits, 8);
}

static void add_swizzle(GArray *candidates, TsBase *base, TsSwizzle swizzle) {
  g_array_append_val(candidates, ((TsCandidate){base, swizzle, .wasted = base->gaps}));
}

/* Every swizzle that moves whole units within a line: the simplest and the coarsest first. */
static void list_swizzles(const TsSearch *search, TsBase *base, GArray *candidates) {
  int address_bits = ts_log2(MAX(bytes_of(search, base) - 1, 1)) + 1;
  add_swizzle(candidates, base, (TsSwizzle){0});
  for (int bits = 1; bits <= MOST_SWIZZLE_BITS; bits++)
    for (int low = LINE_SHIFT - bits; low >= ts_log2(search->unit); low--)
      for (int shift = bits; low + shift + bits <= address_bits; shift++)
        add_swizzle(candidates, base, (TsSwizzle){bits, low, shift});
}

/* The canonical tiles, the widest first: TMA moves those in the fewest boxes. */
static void list_hardware(const TsSearch *search, TsBase *base, GArray *candidates) {
  int count = search->tile->n_hardware_modes;
  for (int i = 0; i < (count ? count : TS_N_SWIZZLE_MODES); i++)
    if (ts_swizzle_modes[i].width == base->slab)
      add_swizzle(candidates, base, ts_swizzle_modes[i].swizzle);
}

/* After each step of a mode, or after every second, fourth and so on. */
static void list_paddings(const TsSearch *search, TsBase *base, GArray *candidates) {
  TsFlat leaves;
  ts_flat_leaves(&leaves, base->layout);
  for (const TsMode *leaf = leaves.modes; leaf < leaves.modes + leaves.count; leaf++)
    for (int64_t steps = 1; steps < leaf->extent && leaf->extent % steps == 0; steps *= 2) {
      int64_t period_bits = leaf->stride * steps * search->bits, period = period_bits / 8;
      for (int64_t pad = search->unit;
           period && period_bits % (INT64_C(8) * search->unit) == 0 && pad < TS_LINE_BYTES;
           pad += search->unit)
        g_array_append_val(candidates,
                           ((TsCandidate){base, .period = period, .pad = pad,
                                          .wasted = (bytes_of(search, base) / period - 1) * pad}));
    }
}

static int compare_preference(const void *a, const void *b, void *by_slab) {
  const TsCandidate *first = a, *second = b;
  if (by_slab)
    return second->base->slab - first->base->slab;
  return ts_sign(first->wasted - second->wasted);
}

/* NULL if the base breaks a vector, there or in an earlier instruction. */
static const TsAddresses *addresses_of(const TsSearch *search, TsBase *base, int access,
                                       int64_t instruction) {
  TsArena *arena = search->arena;
  const TsWalk *walk = search->before->walks[access];
  if (!base->mapping) {
    const TsMapping *mapping = ts_mapping_from_value(arena, ts_value_layout(arena, base->layout),
                                                     (TsDType){search->bits, NULL}, NULL);
    base->mapping = mapping ? ts_tabulate(arena, mapping, NULL) : NULL;
  }
  if (!base->addresses[access])
    base->addresses[access] = ts_new(arena, TsAddresses, walk->n_instructions);
  TsAddresses *addresses = &base->addresses[access][instruction];
  if (!addresses->active && !base->breaks_a_vector) {
    base->breaks_a_vector =
        !base->mapping || !ts_issue(search->issue, walk, base->mapping, instruction, NULL);
    *addresses = search->issue->addresses;
  }
  return base->breaks_a_vector ? NULL : addresses;
}

static int excess_of(const TsCandidate *candidate, const TsMemoryOp *op, TsAddresses addresses) {
  for (int64_t *at = addresses.at; at < addresses.at + TS_WARP; at++)
    *at = candidate->pad ? *at + (uint32_t)*at / (uint32_t)candidate->period * candidate->pad
                         : ts_swizzle_apply(candidate->swizzle, *at);
  TsCost cost;
  ts_cost(&cost, op, &addresses);
  return ts_cost_excess(&cost);
}

/* The wavefronts over the ideal, or with @samples an estimate of a multiple of them; TS_HUGE if a
 * vector breaks. It stops at @bound. */
static int64_t score(const TsSearch *search, const TsCandidate *candidate, bool samples,
                     int64_t bound) {
  int64_t excess = 0;
  for (int a = 0; a < search->n_accesses; a++) {
    const TsWalk *walk = search->before->walks[a];
    int64_t count = walk->n_instructions;
    for (int64_t i = 0; excess < bound && i < (samples ? SAMPLES : count); i++) {
      const TsAddresses *addresses = addresses_of(
          search, candidate->base, a, samples ? ts_scattered_element(count, (int)i) : i);
      if (!addresses)
        return TS_HUGE;
      excess += (samples ? count : 1) * excess_of(candidate, &walk->op, *addresses);
    }
  }
  return excess;
}

/* Padding is for code that keeps its indexing, so it takes the nearest dense base that works. */
static TsBase *base_to_pad(TsSearch *search) {
  for (TsBase *base = search->bases; base < search->bases + search->n_bases; base++)
    if (!base->gaps && score(search, &(TsCandidate){base}, true, TS_HUGE) < TS_HUGE)
      return base;
  return NULL;
}

bool ts_search_best(TsSearch *search, TsFixKind kind, TsCandidate *best, GError **error) {
  g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(TsCandidate));
  for (TsBase *base = search->bases; base < search->bases + search->n_bases; base++)
    if (kind == TS_BY_SWIZZLE)
      list_swizzles(search, base, candidates);
    else if (kind == TS_BY_HARDWARE)
      list_hardware(search, base, candidates);
    else if (base == base_to_pad(search))
      list_paddings(search, base, candidates);
  g_array_sort_with_data(candidates, compare_preference, kind == TS_BY_HARDWARE ? search : NULL);

  /* A few instructions rule most candidates out. One with no conflict among them is always scored
   * in full, so no conflict-free candidate is missed. */
  int64_t least = TS_HUGE, least_sampled = TS_HUGE;
  *best = (TsCandidate){0};
  for (guint i = 0; i < candidates->len && least > 0; i++) {
    const TsCandidate *candidate = &g_array_index(candidates, TsCandidate, i);
    if (!ts_job_tick(i, candidates->len, error))
      return false;

    int64_t bound = MAX(least_sampled, 1), sampled = score(search, candidate, true, bound);
    int64_t excess = sampled < bound ? score(search, candidate, false, least) : TS_HUGE;
    if (excess < least) {
      *best = *candidate;
      least = excess;
      least_sampled = sampled;
    }
  }
  return true;
}
