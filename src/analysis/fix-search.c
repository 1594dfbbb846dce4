/* Lists the candidates of one kind in order of preference, and finds the first of the cheapest. */
#include "analysis/fix-search.h"

#include "catalog/descriptor.h"
#include "layout/job.h"

#define LINE_SHIFT 7
#define MOST_SWIZZLE_BITS 5
#define SAMPLES 6 /* instructions of each access */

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
static void list_hardware(TsBase *base, GArray *candidates) {
  for (int i = 0; i < TS_N_SWIZZLE_MODES; i++)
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
  return (first->wasted > second->wasted) - (first->wasted < second->wasted);
}

/* Finds the base's addresses on first use. False if it breaks a vector. */
static bool prepare(const TsSearch *search, TsBase *base) {
  if (base->was_tried)
    return base->addresses[0] != NULL;
  base->was_tried = true;
  const TsMapping *mapping =
      ts_mapping_from_value(search->arena, ts_value_layout(search->arena, base->layout),
                            (TsDType){search->bits, NULL}, NULL);
  g_autofree TsIssue *issue = g_new(TsIssue, 1);
  for (int a = search->n_accesses - 1; mapping && a >= 0; a--) {
    const TsWalk *walk = search->before->walks[a];
    TsAddresses *addresses = ts_new(search->arena, TsAddresses, walk->n_instructions);
    for (int64_t i = 0; i < walk->n_instructions; i++) {
      if (!ts_issue(issue, walk, mapping, i, NULL))
        return false;
      addresses[i] = issue->addresses;
    }
    base->addresses[a] = addresses;
  }
  return mapping != NULL;
}

static int excess_of(const TsSearch *search, const TsCandidate *candidate, int access,
                     int64_t instruction) {
  TsAddresses moved = candidate->base->addresses[access][instruction];
  for (int lane = 0; lane < TS_WARP; lane++)
    moved.at[lane] =
        candidate->pad
            ? moved.at[lane] +
                  (int64_t)((uint32_t)moved.at[lane] / (uint32_t)candidate->period) * candidate->pad
            : ts_swizzle_apply(candidate->swizzle, moved.at[lane]);
  TsCost cost;
  ts_cost(&cost, &search->before->walks[access]->op, &moved);
  return cost.actual - cost.ideal;
}

/* The wavefronts over the ideal, or an estimate of a multiple of them. It stops at @bound. */
static int64_t score(const TsSearch *search, const TsCandidate *candidate, bool samples,
                     int64_t bound) {
  int64_t excess = 0;
  for (int a = 0; a < search->n_accesses; a++) {
    int64_t count = search->before->walks[a]->n_instructions;
    for (int64_t i = 0; excess < bound && i < (samples ? SAMPLES : count); i++)
      excess += samples
                    ? count * excess_of(search, candidate, a, ts_scattered_element(count, (int)i))
                    : excess_of(search, candidate, a, i);
  }
  return excess;
}

bool ts_search_best(TsSearch *search, TsFixKind kind, TsCandidate *best, GError **error) {
  g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(TsCandidate));
  for (TsBase *base = search->bases; base < search->bases + search->n_bases; base++)
    if (kind == TS_BY_SWIZZLE)
      list_swizzles(search, base, candidates);
    else if (kind == TS_BY_HARDWARE)
      list_hardware(base, candidates);
    else if (!base->gaps && base < search->bases + 2 &&
             (base == search->bases || !prepare(search, search->bases)))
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
    if (!prepare(search, candidate->base))
      continue;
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
