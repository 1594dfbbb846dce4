#include "catalog/descriptor/descriptor.h"
#include "cli/commands/kernel.h"
#include "cli/output.h"

typedef struct {
  const TsKernelReport *report;
  JsonBuilder *json;
} Writer;

/* Starts an object in an array. A fault may have no site. */
static void begin_site(Writer w, int site) {
  json_builder_begin_object(w.json);
  const TsPtxInstruction *instruction = site < 0 ? NULL : ts_report_site(w.report, site);
  ts_json_integer(w.json, "line", instruction ? instruction->line : 0);
  ts_json_string(w.json, "op", instruction ? instruction->opcode : NULL);
  ts_json_string(w.json, "source",
                 instruction ? ts_source_line_text(w.report->arena, instruction->source) : NULL);
}

static void add_line(Writer w, const char *key, int site) {
  if (site >= 0)
    ts_json_integer(w.json, key, ts_report_site(w.report, site)->line);
}

static void add_bits(Writer w, const char *key, uint32_t bits) {
  ts_json_begin_array(w.json, key);
  TS_EACH_LANE (bit, bits)
    json_builder_add_int_value(w.json, bit);
  json_builder_end_array(w.json);
}

static void add_ints(Writer w, const char *key, const int *values, int count, int less) {
  ts_json_begin_array(w.json, key);
  for (int i = 0; i < count; i++)
    json_builder_add_int_value(w.json, values[i] - less);
  json_builder_end_array(w.json);
}

/* With no @unit, only the requests are known. */
static void add_sum(Writer w, const char *unit, TsSum sum) {
  if (!unit)
    return;
  ts_json_integer(w.json, unit, sum.actual);
  ts_json_integer(w.json, "ideal", sum.ideal);
}

static void add_costs(Writer w, const char *key, const char *unit, const TsSiteCost *costs,
                      int count, bool are_lines) {
  ts_json_begin_array(w.json, key);
  for (const TsSiteCost *cost = costs; cost < costs + count; cost++) {
    begin_site(w, cost->site);
    add_sum(w, unit, cost->sum);
    ts_json_integer(w.json, "requests", cost->sum.requests);
    if (are_lines)
      ts_json_integer(w.json, "instructions", cost->n_sites);
    else
      add_line(w, "merged_into", cost->leader);
    if (cost->merged_bytes)
      ts_json_integer(w.json, "merged_bytes", cost->merged_bytes);
    if (cost->caveat)
      ts_json_string(w.json, "caveat", cost->caveat);
    json_builder_end_object(w.json);
  }
  json_builder_end_array(w.json);
}

/* Shared memory is counted from the start of the variable where the fault is. */
static void add_fault_place(Writer w, const TsFault *fault) {
  bool is_tmem = fault->storage == TS_IN_TMEM;
  const TsPtxVariable *variable =
      is_tmem ? NULL : ts_kernel_find_variable(w.report->launch->kernel, fault->bytes.start);
  int base = variable ? variable->offset : TS_SHARED_START;
  ts_json_string(w.json, "space", ts_storage_names[fault->storage]);
  ts_json_integer(w.json, "cta", fault->cta);
  if (!is_tmem)
    ts_json_string(w.json, "variable", variable ? variable->name : NULL);
  ts_json_begin_array(w.json, "accesses");
  for (const TsFaultAccess *it = fault->accesses; it < fault->accesses + 2 && it->site >= 0; it++) {
    begin_site(w, it->site);
    for (int i = 0; i < 3; i++)
      if ((int[]){it->cta, it->warp, it->lane}[i] >= 0)
        ts_json_integer(w.json, (const char *[]){"cta", "warp", "lane"}[i],
                        (int[]){it->cta, it->warp, it->lane}[i]);
    ts_json_boolean(w.json, "writes", it->writes);
    ts_json_begin_array(w.json, is_tmem ? "cells" : "bytes");
    for (const TsRange *range = it->ranges; range < it->ranges + it->n_ranges; range++) {
      int lane = range->start / TS_TMEM_LANE_BYTES, first = lane * TS_TMEM_LANE_BYTES;
      json_builder_begin_array(w.json);
      if (is_tmem)
        json_builder_add_int_value(w.json, lane);
      json_builder_add_int_value(w.json,
                                 is_tmem ? (range->start - first) / 4 : range->start - base);
      json_builder_add_int_value(w.json, is_tmem ? (range->end - first) / 4 : range->end - base);
      json_builder_end_array(w.json);
    }
    json_builder_end_array(w.json);
    json_builder_end_object(w.json);
  }
  json_builder_end_array(w.json);
}

static void add_faults(Writer w) {
  const TsPtxOutcome *outcome = &w.report->outcome;
  ts_json_begin_array(w.json, "faults");
  for (const TsFault *fault = outcome->faults; fault < outcome->faults + outcome->n_faults;
       fault++) {
    begin_site(w, fault->site);
    ts_json_string(w.json, "kind", ts_fault_kind_names[fault->kind]);
    add_line(w, "other_line", fault->other_site);
    ts_json_string(w.json, "message", fault->message);
    if (fault->storage)
      add_fault_place(w, fault);
    json_builder_end_object(w.json);
  }
  json_builder_end_array(w.json);
}

static void add_whereabouts(Writer w, const TsKernelTile *tile) {
  if (tile->storage == TS_IN_REGISTERS) {
    ts_json_string(w.json, "role", ts_holding_names[tile->holding]);
    ts_json_integer(w.json, "instructions", tile->n_sites);
    ts_json_integer(w.json, "first_thread", tile->first_thread);
    ts_json_integer(w.json, "last_thread", tile->last_thread);
    ts_json_integer(w.json, "threads", tile->n_threads);
    ts_json_integer(w.json, "values", tile->n_values);
    return;
  }
  ts_json_integer(w.json, "copies", tile->copies);
  ts_json_integer(w.json, "fills", tile->fills);
  ts_json_boolean(w.json, "ragged", tile->is_ragged);
  if (tile->storage == TS_IN_SHARED) {
    ts_json_string(w.json, "tma", tile->tma);
    ts_json_string(w.json, "variable", tile->variable ? tile->variable->name : NULL);
    ts_json_integer(w.json, "bytes", tile->bytes);
    add_ints(w, "stages", tile->starts, tile->n_stages,
             tile->variable ? tile->variable->offset : 0);
    return;
  }
  ts_json_integer(w.json, "lanes", tile->lanes);
  ts_json_integer(w.json, "columns", tile->columns);
  ts_json_begin_array(w.json, "stages");
  for (const int *start = tile->starts; start < tile->starts + tile->n_stages; start++) {
    json_builder_begin_object(w.json);
    ts_json_integer(w.json, "tmem_lane", *start / TS_TMEM_LANE_BYTES);
    ts_json_integer(w.json, "tmem_column", *start % TS_TMEM_LANE_BYTES / 4);
    json_builder_end_object(w.json);
  }
  json_builder_end_array(w.json);
}

static void add_tile(Writer w, const TsKernelTile *tile) {
  begin_site(w, tile->site);
  ts_json_string(w.json, "tensor", tile->block.tensor);
  ts_json_string(w.json, "space", ts_storage_names[tile->storage]);
  ts_json_string(w.json, "cute", tile->cute);
  if (!tile->cute)
    ts_json_string(w.json, "formula", tile->text);
  ts_json_integers(w.json, "shape", tile->shape, tile->rank);
  ts_json_string(w.json, "block", tile->block.text);
  ts_json_string(w.json, "dtype", tile->dtype.name);
  ts_json_integer(w.json, "bits", tile->dtype.bits);
  ts_json_begin_array(w.json, "names");
  for (int i = 0; i < tile->n_names; i++)
    json_builder_add_string_value(w.json, tile->names[i]);
  json_builder_end_array(w.json);
  add_whereabouts(w, tile);
  json_builder_end_object(w.json);
}

static void add_operand(Writer w, const char *key, const TsSiteOperand *read) {
  const TsMmaOperand *operand = &read->operand;
  ts_json_begin_object(w.json, key);
  ts_json_string(w.json, "space", ts_storage_names[operand->storage]);
  ts_json_string(w.json, "type", ts_numbers[operand->type].name);
  if (read->block.tensor) {
    ts_json_string(w.json, "tensor", read->block.tensor);
    ts_json_string(w.json, "block", read->block.text);
  }
  if (operand->storage == TS_IN_SHARED) {
    ts_json_string(w.json, "descriptor",
                   ts_format(w.report->arena, "0x%016" PRIx64, operand->descriptor));
    ts_json_integer(w.json, "address", operand->tile.start);
    ts_json_integer(w.json, "lbo", operand->tile.lbo);
    ts_json_integer(w.json, "sbo", operand->tile.sbo);
    ts_json_string(w.json, "swizzle", ts_swizzle_modes[operand->tile.swizzle].symbol);
    ts_json_string(w.json, "major", operand->tile.mn_major ? "MN" : "K");
  } else if (operand->storage == TS_IN_TMEM) {
    ts_json_integer(w.json, "tmem_lane", operand->tmem_address >> 16);
    ts_json_integer(w.json, "tmem_column", operand->tmem_address & 0xffff);
  }
  json_builder_end_object(w.json);
}

static void add_mma(Writer w, const TsMmaSite *mma) {
  begin_site(w, mma->site);
  ts_json_integers(w.json, "shape",
                   (int64_t[]){(int64_t)mma->m * MAX(mma->ctas, 1), mma->n, mma->k}, 3);
  ts_json_integer(w.json, "ctas", MAX(mma->ctas, 1));
  ts_json_integer(w.json, "count", mma->count);
  if (mma->instruction)
    ts_json_string(w.json, "descriptor", ts_format(w.report->arena, "0x%08x", mma->instruction));
  if (mma->scale_block)
    ts_json_integer(w.json, "scale_block", mma->scale_block);
  for (int i = 0; i < 3; i++)
    add_operand(w, (const char *[]){"a", "b", "d"}[i], &mma->operands[i]);
  json_builder_end_object(w.json);
}

static void add_worst(Writer w, const TsConflict *conflict) {
  const TsPhase *phase = &conflict->worst.cost.phases[ts_cost_worst_phase(&conflict->worst.cost)];
  json_builder_set_member_name(w.json, "worst");
  begin_site(w, conflict->worst.site);
  ts_json_integer(w.json, "warp", conflict->worst.warp);
  add_sum(w, "wavefronts", (TsSum){1, conflict->worst.cost.actual, conflict->worst.cost.ideal});
  ts_json_string(w.json, "addresses",
                 ts_arena_adopt(w.report->arena, ts_addresses_text(&conflict->worst.addresses)));
  add_bits(w, "lanes", phase->colliding);
  add_bits(w, "banks", phase->banks);
  ts_json_begin_array(w.json, "elements");
  TS_EACH_LANE (lane, phase->colliding)
    if (conflict->worst.elements[lane])
      json_builder_add_string_value(w.json, conflict->worst.elements[lane]);
    else
      json_builder_add_null_value(w.json);
  json_builder_end_array(w.json);
  json_builder_end_object(w.json);
}

static void add_conflict(Writer w, const TsConflict *conflict) {
  json_builder_begin_object(w.json);
  ts_json_string(w.json, "tensor", conflict->tile ? conflict->tile->block.tensor : NULL);
  ts_json_string(w.json, "variable", conflict->variable ? conflict->variable->name : NULL);
  ts_json_string(w.json, "layout", conflict->layout);
  add_sum(w, "wavefronts", conflict->before);
  add_costs(w, "source_lines", "wavefronts", conflict->lines, conflict->n_lines, true);
  add_worst(w, conflict);
  ts_json_begin_array(w.json, "fixes");
  for (const TsKernelFix *fix = conflict->fixes; fix < conflict->fixes + conflict->n_fixes; fix++) {
    json_builder_begin_object(w.json);
    ts_json_string(w.json, "cute", fix->text);
    ts_json_string(w.json, "c", fix->index);
    ts_json_string(w.json, "change", fix->summary);
    add_sum(w, "wavefronts", fix->after);
    if (fix->outlook)
      ts_json_boolean(w.json, "if_merged", fix->outlook == TS_STILL_MERGED);
    ts_json_boolean(w.json, "may_merge_more", fix->may_merge_more);
    if (fix->unmerged)
      ts_json_integer(w.json, "unmerged_wavefronts", fix->unmerged);
    ts_json_integer(w.json, "wasted", fix->wasted);
    json_builder_end_object(w.json);
  }
  json_builder_end_array(w.json);
  ts_json_string(w.json, "verdict", conflict->verdict);
  json_builder_end_object(w.json);
}

static void add_place(Writer w, const TsPlace *place) {
  begin_site(w, place->site);
  ts_json_string(w.json, "space", ts_storage_names[place->storage]);
  ts_json_integer(w.json, "cta", place->cta);
  if (place->storage == TS_IN_SHARED) {
    ts_json_string(w.json, "variable", place->variable ? place->variable->name : NULL);
    ts_json_integer(w.json, "byte", place->byte);
  } else if (place->storage == TS_IN_TMEM) {
    ts_json_integer(w.json, "tmem_lane", place->tmem_lane);
    ts_json_integer(w.json, "tmem_column", place->tmem_column);
  } else {
    ts_json_integer(w.json, "thread", place->thread);
    ts_json_string(w.json, "register", place->name);
  }
  ts_json_integer(w.json, "bit", place->bit);
  json_builder_end_object(w.json);
}

#define ADD_ALL(w, key, add, items, count)                                                         \
  do {                                                                                             \
    ts_json_begin_array((w).json, key);                                                            \
    for (int i = 0; i < (count); i++)                                                              \
      add(w, &(items)[i]);                                                                         \
    json_builder_end_array((w).json);                                                              \
  } while (0)

static void add_journey(Writer w, const TsJourney *journey) {
  ts_json_begin_object(w.json, "element");
  ts_json_string(w.json, "name", journey->element);
  add_ints(w, "cta", journey->cta, 3, 0);
  add_line(w, "stored_at", journey->stored_at);
  ts_json_string(w.json, "note", journey->note);
  json_builder_end_object(w.json);
  ADD_ALL(w, "places", add_place, journey->places, journey->count);
}

void ts_print_kernel_json(const TsKernelReport *report) {
  g_autoptr(JsonBuilder) json = json_builder_begin_object(json_builder_new());
  Writer w = {report, json};
  const TsCostTable *shared = &report->shared, *global = &report->global;
  ts_json_string(json, "source", report->is_measured ? "measured" : "simulated");
  ts_json_string(json, "kernel", report->launch->kernel->name);
  ts_json_string(json, "target", ts_ptx_module_target(report->launch->module));
  if (report->launch->unshaped)
    ts_json_string(json, "unshaped", report->launch->unshaped);
  add_ints(w, "cta", report->cta, 3, 0);
  ts_json_integer(json, "clusters", report->n_clusters);
  ts_json_boolean(json, "complete", report->outcome.is_complete);
  ts_json_integer(json, "steps", report->outcome.steps);
  add_faults(w);
  add_sum(w, "wavefronts", report->listed);
  add_costs(w, "accesses", "wavefronts", shared->sites, shared->count, false);
  add_costs(w, "source_lines", "wavefronts", shared->lines, shared->n_lines, true);
  add_costs(w, "atomics", NULL, report->atomics.sites, report->atomics.count, false);
  ts_json_begin_object(json, "global");
  add_sum(w, "sectors", global->total);
  add_costs(w, "accesses", "sectors", global->sites, global->count, false);
  add_costs(w, "source_lines", "sectors", global->lines, global->n_lines, true);
  json_builder_end_object(json);
  ADD_ALL(w, "conflicts", add_conflict, report->conflicts, report->n_conflicts);
  ADD_ALL(w, "tiles", add_tile, report->tiles, report->n_tiles);
  ADD_ALL(w, "mmas", add_mma, report->mmas, report->n_mmas);
  if (report->check) {
    ts_add_kernel_check(ts_json_begin_object(json, "comparison"), report->check);
    json_builder_end_object(json);
  }
  if (report->journey)
    add_journey(w, report->journey);
  if (report->timeline)
    ts_add_kernel_timeline(json, report);
  if (report->outcome.printed)
    ts_json_string(json, "printed",
                   ts_arena_adopt(report->arena, g_utf8_make_valid(report->outcome.printed, -1)));
  ts_json_print(json_builder_end_object(json));
}
