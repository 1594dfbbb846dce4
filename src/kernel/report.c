/* Runs a launch under observers. All of them count accesses, and the first also sees what one CTA
 * of the first cluster holds. */
#include "base/job.h"
#include "kernel/measurement.h"
#include "kernel/watch.h"

#define MOST_COMPARED 128 /* CTAs of a measured grid that are simulated unasked */

const char *const ts_holding_names[] = {"load", "store", "A", "B", "D"};
const char *const ts_storage_names[] = {"registers", "shared", "tmem", "global"};

typedef struct {
  TsPtxObserver observer;
  TsCosts costs;

  /* Only the first has the rest. */
  TsKernelReport *report;
  int cta, n_clusters;
  TsStages *stages;
  TsHoldings *holdings;
  TsNaming naming;
  TsMmaSite **mmas; /* by site, as is the next */
  TsEngine *engines;
  GArray *uses;     /* TsEngineUse */
  GHashTable *used; /* their keys */
  int64_t last_use;
} Watcher;

int ts_kernel_find_tensor(const TsKernelLaunch *launch, const char *name, GError **error) {
  return ts_launch_find_tensor(&launch->launch, name, error);
}

const TsPtxVariable *ts_kernel_find_variable(const TsPtxKernel *kernel, int64_t address) {
  for (const TsPtxVariable *v = kernel->shared; v < kernel->shared + kernel->n_shared; v++)
    if (address >= v->offset && (!v->size || address < v->offset + v->size))
      return v;
  return NULL;
}

/* These two are interned, since threads share a finished report and so not its arena. */
const char *ts_report_where(const TsKernelReport *report, int site) {
  const TsPtxInstruction *instruction = ts_report_site(report, site);
  g_autoptr(TsArena) arena = ts_arena_new();
  return g_intern_string(instruction->source ? ts_source_line_text(arena, instruction->source)
                                             : ts_format(arena, _("line %d"), instruction->line));
}

const char *ts_report_op(const TsKernelReport *report, int site) {
  static const char *const usual[] = {".sync", ".aligned", ".row.col", ".m8n8", "::cta"};
  g_autoptr(GString) op = g_string_new(ts_report_site(report, site)->opcode);
  for (size_t i = 0; i < G_N_ELEMENTS(usual); i++) {
    const char *found = strstr(op->str, usual[i]);
    size_t length = strlen(usual[i]);
    if (found && (!found[length] || found[length] == '.'))
      g_string_erase(op, found - op->str, (gssize)length);
  }
  return g_intern_string(op->str);
}

bool ts_sites_are_alike(const TsPtxKernel *kernel, int a, int b) {
  const TsPtxInstruction *first = &kernel->instructions[a], *second = &kernel->instructions[b];
  const TsSourceLine *one = first->source, *other = second->source;
  return (one && other ? one->line == other->line && g_str_equal(one->file, other->file)
                       : one == other) &&
         g_str_equal(first->opcode, second->opcode);
}

static TsOrigin source_of(const Watcher *self, const TsOrigin *origins, int count) {
  for (int i = 0; origins && i < count; i++)
    if (ts_bare(origins[i]))
      return ts_tensors_find(self->observer.machine.tensors, origins[i])->first;
  return 0;
}

/* An engine goes back to the same few buffers, so each KiB is noted once. */
static void note_use(Watcher *self, TsEngineUse use) {
  int64_t key = (int64_t)use.source << 32 | (use.address >> 10 & 0xffff) << 8 | use.engine;
  if (key != self->last_use && g_hash_table_add(self->used, g_memdup2(&key, sizeof key)))
    g_array_append_val(self->uses, use);
  self->last_use = key;
}

static TsEngine engine_of(const char *opcode) {
  if (ts_opcode_is(opcode, "cp.async.bulk") || ts_opcode_is(opcode, "cp.reduce"))
    return strstr(opcode, ".tensor") ? TS_BY_TMA : TS_BY_BULK_COPY;
  return ts_opcode_is(opcode, "tcgen05.cp") ? TS_BY_DESCRIPTOR : TS_BY_THREADS;
}

static void wrote(TsObserver *observer, const TsWrite *write) {
  Watcher *self = (Watcher *)observer;
  if (write->storage == TS_IN_GLOBAL)
    ts_naming_note(&self->naming, write);
  if (write->storage != TS_IN_GLOBAL && write->cta != self->cta)
    return;
  TsEngine engine = self->engines[write->site];
  if (write->storage != TS_IN_GLOBAL)
    ts_stages_note(self->stages, write, engine);
  if (engine)
    note_use(self, (TsEngineUse){engine, source_of(self, write->origins, write->size),
                                 write->storage == TS_IN_SHARED ? (int)write->address : -1});
}

static TsSiteOperand read_operand(Watcher *self, const TsMmaOperand *operand, int rows, int k) {
  TsSiteOperand read = {*operand};
  read.operand.origins = NULL;
  TsOrigin source = source_of(self, operand->origins, k);
  if (operand->storage == TS_IN_SHARED)
    note_use(self, (TsEngineUse){TS_BY_DESCRIPTOR, source, operand->tile.start});
  if (!source)
    return read;
  const TsTensor *tensor = ts_tensors_find(self->observer.machine.tensors, source);
  g_autofree TsOrigin *origins = g_new(TsOrigin, (size_t)rows * (size_t)k);
  for (int i = 0; i < rows * k; i++) {
    TsOrigin origin = ts_bare(operand->origins[i / k * TS_MAX_MMA_K + i % k]);
    origins[i] = origin - source < tensor->size ? origin : 0;
  }
  read.block = ts_block_of(self->report->arena, tensor, origins, rows * k, NULL);
  return read;
}

static void multiplied(TsObserver *observer, const TsMma *mma) {
  Watcher *self = (Watcher *)observer;
  if (mma->cta != self->cta)
    return;
  if (!self->mmas[mma->site])
    self->mmas[mma->site] = ts_new(self->report->arena, TsMmaSite, 1);
  TsMmaSite *site = self->mmas[mma->site];
  if (!site->count || mma->warp < site->warp)
    *site = (TsMmaSite){mma->site,
                        mma->warp,
                        mma->m,
                        mma->n,
                        mma->k,
                        mma->ctas,
                        mma->scale_block,
                        mma->instruction,
                        site->count,
                        {read_operand(self, &mma->a, mma->m, mma->k),
                         read_operand(self, &mma->b, mma->n, mma->k),
                         {mma->d}}};
  site->count++;
}

static void accessed(TsPtxObserver *observer, const TsWarpAccess *access) {
  Watcher *self = (Watcher *)observer;
  ts_costs_note(&self->costs, access);
  if (observer->executed && access->cta == self->cta)
    ts_holdings_note_access(self->holdings, access);
}

static void executed(TsPtxObserver *observer, const TsExecuted *executed) {
  Watcher *self = (Watcher *)observer;
  if (executed->cta == self->cta)
    ts_holdings_note(self->holdings, executed);
}

static void began(TsPtxObserver *observer, int64_t cluster G_GNUC_UNUSED) {
  if (((Watcher *)observer)->n_clusters++)
    *observer = (TsPtxObserver){{observer->machine.tensors}, .accessed = accessed};
}

static Watcher *new_watcher(const TsKernelLaunch *launch, const TsMerge *merges) {
  Watcher *self = g_new0(Watcher, 1);
  self->observer = (TsPtxObserver){{ts_tensors_new(&launch->launch)}, .accessed = accessed};
  ts_costs_init(&self->costs, launch->kernel, merges, self->observer.machine.tensors);
  return self;
}

static void watch_closely(Watcher *self, TsKernelReport *report, int cta) {
  const TsPtxKernel *kernel = report->launch->kernel;
  TsTensors *tensors = self->observer.machine.tensors;
  self->observer = (TsPtxObserver){{tensors, wrote, multiplied}, began, accessed, executed};
  self->report = report;
  self->cta = cta;
  self->stages = ts_stages_new(kernel, tensors);
  self->holdings = ts_holdings_new(kernel, tensors);
  self->mmas = g_new0(TsMmaSite *, kernel->n_instructions);
  self->engines = ts_new(report->arena, TsEngine, kernel->n_instructions);
  for (int site = 0; site < kernel->n_instructions; site++)
    self->engines[site] = engine_of(kernel->instructions[site].opcode);
  self->uses = g_array_new(FALSE, FALSE, sizeof(TsEngineUse));
  self->used = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  ts_naming_init(&self->naming, tensors);
}

static void free_watcher(gpointer data) {
  Watcher *self = data;
  if (self->report) {
    ts_stages_free(self->stages);
    ts_holdings_free(self->holdings);
    ts_naming_clear(&self->naming);
    g_free(self->mmas);
    g_array_unref(self->uses);
    g_hash_table_unref(self->used);
  }
  ts_costs_clear(&self->costs);
  ts_tensors_free(self->observer.machine.tensors);
  g_free(self);
}

/* A tile in tensor memory or registers, as an MMA left it. */
static bool is_result_of(const TsKernelReport *report, const TsKernelTile *tile,
                         const TsMmaSite *mma) {
  if (tile->storage != TS_IN_REGISTERS || tile->holding == TS_MMA_D)
    return tile->site == mma->site;
  bool is_read_back = ts_opcode_is(ts_report_site(report, tile->site)->opcode, "tcgen05.ld");
  for (const TsKernelTile *from = report->tiles; is_read_back && from < tile; from++)
    if (from->storage == TS_IN_TMEM && from->site == mma->site && from->source == tile->source)
      return true;
  return false;
}

/* An accumulator has its MMA's type, whatever it is stored as. */
static void type_accumulators(const TsKernelReport *report, TsKernelTile *tiles) {
  for (const TsMmaSite *mma = report->mmas; mma < report->mmas + report->n_mmas; mma++) {
    TsDType dtype = {0};
    ts_dtype_parse(ts_numbers[mma->operands[2].operand.type].name, &dtype);
    for (TsKernelTile *tile = tiles; tile < tiles + report->n_tiles; tile++)
      if (tile->dtype.bits == dtype.bits && is_result_of(report, tile, mma))
        tile->dtype = dtype;
  }
}

static bool gather(TsKernelReport *report, Watcher *watcher, bool names_all, GError **error) {
  ts_costs_report(&watcher->costs, report);
  g_autoptr(GArray) tiles = g_array_new(FALSE, FALSE, sizeof(TsKernelTile));
  g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
  TsTiler tiler = {report, &watcher->naming, names_all, tiles, known};
  ts_add_buffers(&tiler, ts_stages_finish(watcher->stages));
  ts_add_holdings(&tiler, watcher->holdings);
  TsKernelTile *kept = ts_keep(report->arena, tiles, &report->n_tiles);
  report->tiles = kept;
  g_autoptr(GArray) mmas = g_array_new(FALSE, FALSE, sizeof(TsMmaSite));
  for (int site = 0; site < report->launch->kernel->n_instructions; site++)
    if (watcher->mmas[site])
      g_array_append_vals(mmas, watcher->mmas[site], 1);
  report->mmas = ts_keep(report->arena, mmas, &report->n_mmas);
  type_accumulators(report, kept);
  /* A search that is cancelled finds nothing, which must not pass for a result. */
  return ts_find_conflicts(report, &watcher->costs, &watcher->naming, watcher->uses, error) &&
         ts_job_tick(1, 1, error);
}

/* Sets the run's first cluster, and returns the CTA's rank in it; or -1. */
static int locate_cta(TsPtxRun *run, const int *cta, GError **error) {
  const TsLaunch *launch = run->launch;
  int rank = 0;
  run->first_cluster = 0;
  for (int axis = 3; axis--;) {
    if (cta[axis] >= launch->grid[axis]) {
      ts_refuse(error, _("there is no CTA %d,%d,%d: the grid is %d × %d × %d, and counts from 0"),
                cta[0], cta[1], cta[2], launch->grid[0], launch->grid[1], launch->grid[2]);
      return -1;
    }
    run->first_cluster = run->first_cluster * (launch->grid[axis] / launch->cluster[axis]) +
                         cta[axis] / launch->cluster[axis];
    rank = rank * launch->cluster[axis] + cta[axis] % launch->cluster[axis];
  }
  return rank;
}

TsKernelReport *ts_kernel_report_new(const TsKernelLaunch *launch, const TsKernelRequest *request,
                                     GError **error) {
  TsArena *arena = ts_arena_new();
  g_autoptr(TsKernelReport) report = ts_new(arena, TsKernelReport, 1);
  int64_t clusters = ts_dim3_size(launch->launch.grid) / ts_dim3_size(launch->launch.cluster);
  *report = (TsKernelReport){arena, launch, .n_clusters = request->is_all ? clusters : 1,
                             .grid_clusters = clusters};
  memcpy(report->cta, request->cta, sizeof report->cta);
  TsPtxRun run = {launch->kernel, &launch->launch, launch->parameters,
                  .n_clusters = report->n_clusters,
                  .step_limit = request->step_limit ? request->step_limit : TS_DEFAULT_STEP_LIMIT};
  int cta = locate_cta(&run, request->cta, error);
  if (cta < 0)
    return NULL;
  if (request->is_all && run.first_cluster)
    return ts_refuse(error, _("a run of the whole grid shows a CTA of its first cluster"));
  if (request->compares && launch->measurement &&
      (request->is_all || ts_dim3_size(launch->launch.grid) <= MOST_COMPARED)) {
    g_autoptr(TsKernelCheck) check = ts_kernel_check_new(launch, request->step_limit, error);
    if (!(report->check = check))
      return NULL;
    ts_arena_hold(arena, check->arena);
  }
  if (request->element && !(report->journey = ts_follow(report, &run, request, error)))
    return NULL;
  if (report->journey && !request->is_all) {
    memcpy(report->cta, report->journey->cta, sizeof report->cta);
    cta = locate_cta(&run, report->cta, NULL);
  }

  const TsMerge *merges = ts_ptx_find_merges(arena, launch->kernel);
  g_autoptr(GPtrArray) watchers = g_ptr_array_new_with_free_func(free_watcher);
  run.n_observers = (int)MIN(run.n_clusters, g_get_num_processors());
  for (int i = 0; i < run.n_observers; i++)
    g_ptr_array_add(watchers, new_watcher(launch, merges));
  Watcher *first = watchers->pdata[0];
  watch_closely(first, report, cta);
  first->costs.keeps_samples = request->wants_samples;
  g_autoptr(TsTimelineRecorder) recorder =
      request->wants_timeline
          ? ts_timeline_recorder_new(&launch->launch, first->observer.machine.tensors, PTX_WARP,
                                     false)
          : NULL;
  first->observer.machine.listener = recorder ? ts_timeline_recorder_listener(recorder) : NULL;
  run.observers = (TsPtxObserver *const *)watchers->pdata;
  if (!ts_ptx_run(&run, arena, &report->outcome, error))
    return NULL;
  for (int i = 1; i < run.n_observers; i++)
    ts_costs_absorb(&first->costs, &((Watcher *)watchers->pdata[i])->costs);
  if (!gather(report, first, request->names_all, error))
    return NULL;
  if (report->check)
    ts_report_use_measurement(report);
  report->timeline = recorder ? ts_report_timeline(report, recorder) : NULL;
  if (recorder && request->element)
    report->way = ts_timeline_follow(arena, report->timeline, request->element, NULL);
  return g_steal_pointer(&report);
}

void ts_kernel_report_free(TsKernelReport *report) { ts_arena_unref(report->arena); }
