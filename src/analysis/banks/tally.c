#include "analysis/banks/tally.h"

#include "base/job.h"
#include "layout/place.h"

#define TICK_PERIOD 1024

static bool G_GNUC_PRINTF(4, 5)
    refuse(TsIssue *issue, int lane, GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *reason = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  issue->faulty_lane = lane;
  if (issue->lanes.warp > 0)
    return ts_refuse(error, _("lane %d of instruction %" PRId64 " (warp %" PRId64 ") %s"), lane,
                     issue->index, issue->lanes.warp, reason);
  return ts_refuse(error, _("lane %d of instruction %" PRId64 " %s"), lane, issue->index, reason);
}

static char *name_element(const TsMapping *mapping, int64_t element) {
  GString *name = g_string_new(NULL);
  ts_mapping_print_element(mapping, element, name);
  return g_string_free(name, FALSE);
}

/* False if an element is outside the tile. Evenly spaced ones are read in one call. */
static bool read_offsets(const TsMapping *mapping, const int64_t *elements, int count,
                         int64_t *offsets) {
  int64_t step = count > 1 ? elements[1] - elements[0] : 1;
  bool is_even = step > 0;
  for (int v = 0; v < count; v++) {
    if (elements[v] == TS_OUTSIDE)
      return false;
    is_even &= elements[v] == elements[0] + v * step;
  }
  if (is_even)
    ts_mapping_read(mapping, elements[0], step, count, offsets);
  for (int v = 0; !is_even && v < count; v++)
    offsets[v] = ts_mapping_at(mapping, elements[v]);
  return true;
}

static bool place_lane(TsIssue *issue, const TsWalk *walk, const TsMapping *mapping, int lane,
                       GError **error) {
  const int64_t *elements = issue->lanes.elements[lane];
  int64_t offsets[TS_MAX_VECTOR];
  offsets[0] = 0;
  if (!read_offsets(mapping, elements, walk->vector, offsets))
    return refuse(issue, lane, error,
                  _("needs %d bytes for %s, but they reach past the tile's edge"), walk->op.bytes,
                  walk->op.name);
  for (int v = 1; v < walk->vector; v++)
    if (offsets[v] != offsets[0] + v) {
      g_autofree char *before = name_element(mapping, elements[v - 1]);
      g_autofree char *after = name_element(mapping, elements[v]);
      return refuse(issue, lane, error,
                    _("is not contiguous: %s moves %d neighbours, but %s is at offset %" PRId64
                      " and %s at %" PRId64 "%s%s"),
                    walk->op.name, walk->vector, before, offsets[v - 1], after, offsets[v],
                    walk->hint ? ". " : "", walk->hint ? walk->hint : "");
    }
  int64_t bit = ts_bit_address(mapping, offsets[0]);
  int excess = (int)(bit & (walk->op.bytes * 8 - 1));
  if (excess) {
    g_autofree char *name = name_element(mapping, elements[0]);
    return refuse(issue, lane, error,
                  excess % 8 ? _("is misaligned: %s needs a multiple of %d bytes, but %s at offset "
                                 "%" PRId64 " is %d bits past one")
                             : _("is misaligned: %s needs a multiple of %d bytes, but %s at offset "
                                 "%" PRId64 " is %d bytes past one"),
                  walk->op.name, walk->op.bytes, name, offsets[0],
                  excess % 8 ? excess : excess / 8);
  }
  issue->addresses.at[lane] = (bit >> 3) + issue->lanes.offset;
  return true;
}

bool ts_issue(TsIssue *issue, const TsWalk *walk, const TsMapping *mapping, int64_t index,
              GError **error) {
  ts_walk_read(walk, index, &issue->lanes);
  issue->index = index;
  issue->faulty_lane = -1;
  issue->cost = (TsCost){0};
  issue->addresses = (TsAddresses){issue->lanes.active};
  for (int lane = 0; lane < TS_WARP; lane++)
    if (ts_has_lane(issue->lanes.active, lane) && !place_lane(issue, walk, mapping, lane, error))
      return false;
  ts_cost(&issue->cost, &walk->op, &issue->addresses);
  return true;
}

void ts_tally_add(TsBankTally *tally, int64_t index, const TsCost *cost) {
  int excess = ts_cost_excess(cost), most = ts_cost_excess(&tally->cost);
  if (excess > most || (excess == most && cost->actual > tally->cost.actual)) {
    tally->worst = index;
    tally->cost = *cost;
  }
  tally->instructions += cost->actual > 0;
  tally->conflicting += excess > 0;
  tally->actual += cost->actual;
  tally->ideal += cost->ideal;
  tally->lines += cost->lines;
}

/* With a @source, it counts that side. */
static bool run_tally(TsBankTally *tally, const TsWalk *walk, const TsMapping *mapping,
                      const TsMapping *source, GError **error) {
  *tally = (TsBankTally){0};
  g_autofree TsIssue *issue = g_new(TsIssue, 1);
  for (int64_t i = 0; i < walk->n_instructions; i++) {
    if (i % TICK_PERIOD == 0 && !ts_job_tick(i, walk->n_instructions, error))
      return false;
    bool is_sound = ts_issue(issue, walk, mapping, i, error);
    if (is_sound && source) {
      TsAddresses destination = issue->addresses;
      is_sound = ts_issue(issue, walk, source, i, error);
      ts_cost_of_source(&issue->cost, &walk->op, &issue->addresses, &destination);
    }
    if (!is_sound) {
      *tally = (TsBankTally){i, .has_fault = true};
      return false;
    }
    ts_tally_add(tally, i, &issue->cost);
  }
  return tally->instructions || ts_refuse(error, _("no lane of the access lies inside the tile"));
}

bool ts_tally(TsBankTally *tally, const TsWalk *walk, const TsMapping *mapping, GError **error) {
  return run_tally(tally, walk, mapping, NULL, error);
}

bool ts_tally_source(TsBankTally *tally, const TsWalk *walk, const TsMapping *source,
                     const TsMapping *destination, GError **error) {
  bool is_alike = source->rank == destination->rank && source->target == TS_TARGET_OFFSET &&
                  source->dtype.bits == destination->dtype.bits;
  for (int a = 0; is_alike && a < source->rank; a++)
    is_alike = source->axes[a].size == destination->axes[a].size;
  if (!is_alike)
    return ts_refuse(
        error, _("the source must be a tile in memory with the shape and the element width of "
                 "the destination"));
  return ts_check_addresses(source, error) && run_tally(tally, walk, destination, source, error);
}

const char *ts_cost_verdict(TsArena *arena, const TsMemoryOp *op, const TsCost *cost) {
  const char *actual = ts_cost_text(arena, op, cost->actual);
  if (op->is_global)
    actual = ts_format(arena,
                       ngettext("%s in %d cache line", "%s in %d cache lines", (gulong)cost->lines),
                       actual, cost->lines);
  if (cost->actual > cost->ideal)
    return ts_format(arena, op->is_global ? _("%s, against %d sectors") : _("%s against %d"),
                     actual, cost->ideal);
  return ts_format(arena, op->is_global ? _("%s, coalesced") : _("%s, no conflict"), actual);
}

const char *ts_tally_totals(TsArena *arena, const TsMemoryOp *op, const TsBankTally *tally) {
  const char *actual = ts_cost_text(arena, op, tally->actual);
  if (tally->conflicting)
    actual = ts_format(arena, _("%s against %" PRId64), actual, tally->ideal);
  const char *instructions = ts_format(
      arena,
      ngettext("%" PRId64 " instruction", "%" PRId64 " instructions", (gulong)tally->instructions),
      tally->instructions);
  if (tally->conflicting == 0 || tally->conflicting == tally->instructions)
    return ts_format(arena, _("%s, in %s"), actual, instructions);
  return ts_format(arena, _("%s, in %s, %" PRId64 " of them over the ideal"), actual, instructions,
                   tally->conflicting);
}
