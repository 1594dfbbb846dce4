/* Wavefronts and sectors for each instruction. A kernel gives few different addresses to shared
 * memory, however long it runs, so each set is costed once, and kept for the search for a fix. */
#include "kernel/watch.h"

#define MOST_ISSUED (1 << 15)
#define ISSUED_KEY offsetof(TsIssued, actual)

static guint hash_issued(gconstpointer key) {
  const TsIssued *issued = key;
  uint32_t hash = (uint32_t)issued->site * 0x9e3779b1U + issued->lanes;
  for (uint32_t lane = 0; lane < TS_WARP; lane++)
    hash += issued->at[lane] * (lane * lane * 0x85ebca6aU + 1);
  return hash ^ hash >> 15;
}

static gboolean issued_equal(gconstpointer a, gconstpointer b) {
  return memcmp(a, b, ISSUED_KEY) == 0;
}

void ts_costs_init(TsCosts *costs, const TsPtxKernel *kernel, const TsMerge *merges,
                   const TsTensors *tensors) {
  *costs = (TsCosts){kernel,
                     merges,
                     merges ? g_new(TsCosts, 1) : NULL,
                     tensors,
                     g_new0(TsSiteTally, kernel->n_instructions),
                     .issued = g_hash_table_new_full(hash_issued, issued_equal, g_free, NULL)};
  if (merges)
    ts_costs_init(costs->unmerged, kernel, NULL, tensors);
}

void ts_costs_clear(TsCosts *costs) {
  for (int site = 0; site < costs->kernel->n_instructions; site++) {
    g_free(costs->sites[site].worst);
    g_free(costs->sites[site].turns);
  }
  if (costs->unmerged)
    ts_costs_clear(costs->unmerged);
  g_free(costs->unmerged);
  g_free(costs->sites);
  g_hash_table_unref(costs->issued);
}

static TsMemoryOp op_of(const TsWarpAccess *access) {
  return (TsMemoryOp){.bytes = access->bytes,
                      .matrices = access->matrices,
                      .stores = access->stores,
                      .transposes = access->transposes,
                      .is_global = access->space == TS_SPACE_GLOBAL,
                      .is_async = access->is_async,
                      .bypasses_l1 = access->bypasses_l1};
}

static TsAddresses addresses_of(const TsIssued *issued) {
  TsAddresses addresses = {issued->lanes};
  for (int lane = 0; lane < TS_WARP; lane++)
    addresses.at[lane] = issued->at[lane];
  return addresses;
}

/* Of equals, the lowest warp's is shown, whichever ran first. */
static bool is_worse(const TsWorst *a, const TsWorst *b) {
  return ts_worst_excess(a) > ts_worst_excess(b) ||
         (b && ts_worst_excess(a) == ts_worst_excess(b) && a->warp < b->warp);
}

/* Fills in the rest of a new @issued. */
static void assess(TsCosts *costs, const TsWarpAccess *access, TsIssued *issued) {
  TsSiteTally *tally = &costs->sites[access->site];
  TsWorst worst = {access->cta, access->warp, addresses_of(issued), .tensors = costs->tensors};
  ts_cost(&worst.cost, &tally->op, &worst.addresses);
  issued->actual = worst.cost.actual;
  issued->ideal = worst.cost.ideal;
  issued->listed = ts_cost_as_listed(&tally->op, &worst.addresses);
  issued->op = tally->op;
  issued->low = G_MAXINT;
  TS_EACH_LANE (lane, issued->lanes) {
    worst.origins[lane] = access->origins[lane] ? ts_bare(access->origins[lane][0]) : 0;
    if (!issued->source && worst.origins[lane])
      issued->source = ts_tensors_find(costs->tensors, worst.origins[lane])->first;
    issued->low = MIN(issued->low, (int)issued->at[lane]);
    issued->high = MAX(issued->high, (int)issued->at[lane] + tally->op.bytes);
  }
  if (is_worse(&worst, tally->worst) || (costs->keeps_samples && !tally->worst)) {
    g_free(tally->worst);
    tally->worst = g_memdup2(&worst, sizeof worst);
  }
}

static void add_issued(TsCosts *costs, const TsIssued *issued) {
  costs->is_full |= g_hash_table_size(costs->issued) == MOST_ISSUED;
  if (g_hash_table_size(costs->issued) < MOST_ISSUED)
    g_hash_table_add(costs->issued, g_memdup2(issued, sizeof *issued));
}

static int take_turn(TsSiteTally *tally, const TsWarpAccess *access, int turns) {
  if (turns == 1)
    return 0;
  if (!tally->turns)
    tally->turns = g_malloc0(sizeof *tally->turns * TS_MAX_CLUSTER_CTAS);
  uint8_t *next = &tally->turns[access->cta][access->warp], turn = *next;
  *next = (uint8_t)((turn + 1) % turns);
  return turn;
}

/* The Source page counts nothing for another CTA's memory. */
static void add_listed(TsCosts *costs, const TsWarpAccess *access, const TsIssued *issued) {
  TsListedCost cost = issued->listed;
  uint32_t remote = 0;
  TS_EACH_LANE (lane, access->lanes)
    remote |= (uint32_t)(access->at[lane] >> TS_RANK_SHIFT != (uint64_t)access->cta) << lane;
  if (remote) {
    TsAddresses own = addresses_of(issued);
    own.active &= ~remote;
    cost = ts_cost_as_listed(&costs->sites[access->site].op, &own);
  }
  ts_sum_add(&costs->listed, (TsSum){1, cost.wavefronts, cost.ideal});
}

static void note_shared(TsCosts *costs, const TsWarpAccess *access) {
  TsSiteTally *tally = &costs->sites[access->site];
  TsMerge merge = costs->merges ? costs->merges[access->site] : (TsMerge){-1};
  if (merge.leader >= 0)
    note_shared(costs->unmerged, access);
  if (merge.leader >= 0 && !(merge.paying >> take_turn(tally, access, merge.turns) & 1)) {
    tally->shared.requests++;
    return;
  }
  tally->op = op_of(access);
  tally->op.bytes = merge.leader < 0 ? access->bytes : merge.bytes;
  uint32_t mask = (1U << TS_RANK_SHIFT) - (merge.leader < 0 ? 1 : (uint32_t)merge.bytes);
  TsIssued key = {access->site, access->lanes, .count = 1};
  TS_EACH_LANE (lane, access->lanes)
    key.at[lane] = (uint32_t)access->at[lane] & mask;
  TsIssued *issued = g_hash_table_lookup(costs->issued, &key);
  if (issued) {
    issued->count++;
  } else {
    assess(costs, access, issued = &key);
    add_issued(costs, issued);
  }
  ts_sum_add(&tally->shared, (TsSum){1, issued->actual, issued->ideal});
  if (!access->is_async && costs->merges)
    add_listed(costs, access, issued);
  if (access->is_async && costs->source.active) {
    TsAddresses destination = addresses_of(issued);
    TsCost cost;
    ts_cost_of_source(&cost, &tally->op, &costs->source, &destination);
    ts_sum_add(&tally->global, (TsSum){1, cost.actual, cost.ideal});
    costs->source.active = 0;
  }
}

void ts_costs_note(TsCosts *costs, const TsWarpAccess *access) {
  TsSiteTally *tally = &costs->sites[access->site];
  if (!access->lanes)
    return;
  if (access->space == TS_SPACE_SHARED && access->is_atomic) {
    tally->atomic.requests++;
  } else if (access->space == TS_SPACE_SHARED) {
    note_shared(costs, access);
  } else if (access->space == TS_SPACE_GLOBAL) {
    costs->source.active = access->lanes;
    memcpy(costs->source.at, access->at, sizeof access->at);
    if (access->is_async)
      return;
    TsMemoryOp op = op_of(access);
    TsCost cost;
    ts_cost(&cost, &op, &costs->source);
    ts_sum_add(&tally->global, (TsSum){1, cost.actual, cost.ideal});
    costs->source.active = 0;
  }
}

void ts_costs_absorb(TsCosts *costs, TsCosts *other) {
  for (int site = 0; site < costs->kernel->n_instructions; site++) {
    TsSiteTally *to = &costs->sites[site], *from = &other->sites[site];
    to->op = to->op.bytes ? to->op : from->op;
    ts_sum_add(&to->shared, from->shared);
    ts_sum_add(&to->global, from->global);
    ts_sum_add(&to->atomic, from->atomic);
    if (ts_worst_excess(from->worst) > ts_worst_excess(to->worst)) {
      g_free(to->worst);
      to->worst = g_steal_pointer(&from->worst);
    }
  }
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, other->issued);
  for (gpointer issued; g_hash_table_iter_next(&iterator, &issued, NULL);) {
    TsIssued *known = g_hash_table_lookup(costs->issued, issued);
    if (known)
      known->count += ((TsIssued *)issued)->count;
    else
      add_issued(costs, issued);
  }
  costs->is_full |= other->is_full;
  ts_sum_add(&costs->listed, other->listed);
  if (costs->unmerged)
    ts_costs_absorb(costs->unmerged, other->unmerged);
}

TsSiteCost *ts_sum_by_line(const TsKernelReport *report, const TsSiteCost *sites, int count,
                           int *n_lines) {
  TsSiteCost *lines = ts_new(report->arena, TsSiteCost, count);
  *n_lines = 0;
  for (const TsSiteCost *site = sites; site < sites + count; site++) {
    int i = *n_lines - 1;
    while (i >= 0 && !ts_sites_are_alike(report->launch->kernel, lines[i].site, site->site))
      i--;
    if (i < 0) {
      lines[(*n_lines)++] = *site;
      continue;
    }
    ts_sum_add(&lines[i].sum, site->sum);
    lines[i].n_sites++;
    lines[i].merged_bytes = MAX(lines[i].merged_bytes, site->merged_bytes);
  }
  return lines;
}

const char *ts_costs_caveat(const TsCosts *costs, int site) {
  TsMemoryOp op;
  return costs->sites[site].op.matrices &&
                 ts_memory_op_parse(&op, costs->kernel->instructions[site].opcode, NULL)
             ? ts_memory_op_caveat(&op)
             : NULL;
}

/* Of the TsSum at @member of each tally. */
static TsCostTable tabulate(const TsCosts *costs, const TsKernelReport *report, size_t member) {
  g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(TsSiteCost));
  bool is_shared = member == offsetof(TsSiteTally, shared);
  TsCostTable table = {0};
  for (int site = 0; site < costs->kernel->n_instructions; site++) {
    const TsSiteTally *tally = &costs->sites[site];
    int leader = is_shared ? costs->merges[site].leader : -1;
    TsSiteCost cost = {site,
                       1,
                       G_STRUCT_MEMBER(TsSum, tally, member),
                       tally->op.is_async,
                       leader,
                       leader < 0 ? 0 : costs->merges[site].bytes,
                       is_shared ? ts_costs_caveat(costs, site) : NULL};
    if (cost.sum.requests)
      g_array_append_val(sites, cost);
    table.caveat = table.caveat ? table.caveat : cost.caveat;
    if (!is_shared || !cost.is_async)
      ts_sum_add(&table.total, cost.sum);
  }
  table.sites = ts_keep(report->arena, sites, &table.count);
  table.lines = ts_sum_by_line(report, table.sites, table.count, &table.n_lines);
  return table;
}

void ts_costs_report(const TsCosts *costs, TsKernelReport *report) {
  report->shared = tabulate(costs, report, offsetof(TsSiteTally, shared));
  report->listed = costs->listed;
  report->global = tabulate(costs, report, offsetof(TsSiteTally, global));
  report->atomics = tabulate(costs, report, offsetof(TsSiteTally, atomic));
}
