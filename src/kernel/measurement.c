/* Simulates a measured launch, and sums up how the two compare. */
#include "kernel/measurement-check.h"

#define MOST_KEPT (2 * TS_MAX_LOGGED)

const char *const ts_match_names[] = {"same", "allowed", "unchecked", "different"};

typedef struct {
  TsPtxObserver observer;
  const TsKernelLaunch *launch;
  int64_t cluster;
  GArray *requests; /* TsLogged */
  GArray *maps;
  int *n_kept; /* by all threads */
} Watcher;

static void began(TsPtxObserver *observer, int64_t cluster) {
  ((Watcher *)observer)->cluster = cluster;
}

static void accessed(TsPtxObserver *observer, const TsWarpAccess *access) {
  Watcher *self = (Watcher *)observer;
  if (access->space != TS_SPACE_SHARED || self->cluster >= self->launch->measurement->n_clusters ||
      g_atomic_int_get(self->n_kept) >= MOST_KEPT)
    return;
  g_atomic_int_inc(self->n_kept);
  int64_t cta = self->cluster * ts_dim3_size(self->launch->launch.cluster) + access->cta;
  TsLogged request = {(int)cta, access->warp, access->site, access->lanes};
  TS_EACH_LANE (lane, access->lanes)
    request.at[lane] = (uint32_t)access->at[lane];
  g_array_append_val(self->requests, request);
}

static void wrote(TsObserver *observer, const TsWrite *write) {
  Watcher *self = (Watcher *)observer;
  if (write->storage == TS_IN_GLOBAL && write->address % 64 == 0 &&
      ts_opcode_is(self->launch->kernel->instructions[write->site].opcode, "tensormap")) {
    guint count = self->maps->len; /* a map comes in pieces */
    if (!count || write->address != g_array_index(self->maps, uint64_t, count - 1) + 64)
      g_array_append_vals(self->maps, &write->address, 1);
  }
}

/* Appends to @requests and @maps. No cluster is cancelled, since a GPU with room for them all
 * cancels none. */
static bool simulate(TsKernelCheck *check, TsPtxRun run, bool edits_maps, GArray *requests,
                     GArray *maps, TsPtxOutcome *outcome, GError **error) {
  int n_kept = 0;
  run.n_clusters = ts_dim3_size(run.launch->grid) / ts_dim3_size(run.launch->cluster);
  run.n_observers = (int)MIN(run.n_clusters, g_get_num_processors());
  run.cancels_no_cluster = true;
  g_autofree Watcher *watchers = g_new(Watcher, run.n_observers);
  g_autofree TsPtxObserver **observers = g_new(TsPtxObserver *, run.n_observers);
  for (int i = 0; i < run.n_observers; i++) {
    watchers[i] =
        (Watcher){{{ts_tensors_new(run.launch), edits_maps ? wrote : NULL}, began, accessed},
                  check->launch,
                  .requests = g_array_new(false, false, sizeof(TsLogged)),
                  g_array_new(false, false, sizeof(uint64_t)),
                  &n_kept};
    observers[i] = &watchers[i].observer;
  }
  run.observers = observers;
  bool has_run = ts_ptx_run(&run, check->arena, outcome, error);
  for (Watcher *it = watchers; it < watchers + run.n_observers; it++) {
    g_array_append_vals(requests, it->requests->data, it->requests->len);
    g_array_append_vals(maps, it->maps->data, it->maps->len);
    g_array_unref(it->requests);
    g_array_unref(it->maps);
    ts_tensors_free(it->observer.machine.tensors);
  }
  return has_run;
}

static const char *sum_up_outputs(TsKernelCheck *check) {
  static const char *const texts[] = {
      N_("The outputs agree."), N_("The outputs differ only as PTX allows."),
      N_("Not all outputs can be compared."), N_("The outputs differ.")};
  for (int i = 0; i < check->n_outputs; i++)
    check->outputs_match = MAX(check->outputs_match, check->outputs[i].match);
  return check->n_outputs ? _(texts[check->outputs_match]) : _("Neither run changes a tensor.");
}

static const char *sum_up_addresses(TsKernelCheck *check) {
  static const char *const texts[] = {
      N_("The addresses agree."), N_("The addresses differ only as PTX allows."),
      N_("Not all addresses can be compared."), N_("The addresses differ.")};
  const TsMeasurement *measurement = check->launch->measurement;
  const TsLaunch *sizes = &check->launch->launch;
  if (measurement->unlogged) {
    check->addresses_match = TS_MATCH_UNCHECKED;
    return _("No addresses were logged.");
  }
  for (int i = 0; i < check->n_sites; i++)
    check->addresses_match = MAX(check->addresses_match, check->sites[i].match);
  const char *text = check->n_sites ? _(texts[check->addresses_match])
                                    : _("No thread loads or stores shared memory.");
  int64_t clusters = ts_dim3_size(sizes->grid) / ts_dim3_size(sizes->cluster);
  return measurement->n_clusters == clusters
             ? text
             : ts_format(check->arena, _("%s The log has %" PRId64 " of %" PRId64 " clusters."),
                         text, measurement->n_clusters, clusters);
}

static int line_of(const TsKernelLaunch *launch, const TsFault *fault) {
  return fault->site < 0 ? 0 : launch->kernel->instructions[fault->site].line;
}

TsKernelCheck *ts_kernel_check_new(const TsKernelLaunch *launch, int64_t step_limit,
                                   GError **error) {
  const TsMeasurement *measurement = launch->measurement;
  TsArena *arena = ts_arena_new();
  g_autoptr(TsKernelCheck) check = ts_new(arena, TsKernelCheck, 1);
  *check = (TsKernelCheck){arena, launch, .source = _("Simulated by the CPU model, not by a GPU")};
  if (measurement->device)
    check->source =
        ts_format(arena, _("Measured on %s, driver %s"), measurement->device, measurement->driver);
  g_autoptr(TsArena) scratch = ts_arena_new();
  g_autoptr(GArray) requests = g_array_sized_new(false, false, sizeof(TsLogged), 1);
  g_autoptr(GArray) maps = g_array_new(false, false, sizeof(uint64_t));
  TsLeeway leeway = ts_find_leeway(arena, launch);
  TsLaunch copy = launch->launch;
  copy.buffers = ts_copy_buffers(scratch, &copy);
  TsPtxRun run = {launch->kernel, &copy, launch->parameters,
                  .step_limit = step_limit ? step_limit : TS_DEFAULT_STEP_LIMIT};
  TsPtxOutcome outcome;
  if (!simulate(check, run, leeway.edits_maps, requests, maps, &outcome, error))
    return NULL;
  if (!outcome.is_complete) {
    check->match = TS_MATCH_DIFFERENT;
    check->outputs_match = check->addresses_match = TS_MATCH_UNCHECKED;
    check->summary =
        ts_format(arena, _("The GPU ran to the end, but the simulation stops at a fault. %s"),
                  outcome.faults[outcome.n_faults - 1].message);
    return g_steal_pointer(&check);
  }
  if (outcome.n_faults)
    leeway.race = ts_format(arena, _("the simulation finds a fault (%s) at PTX line %d"),
                            ts_fault_word(outcome.faults->kind), line_of(launch, outcome.faults));
  ts_compare_outputs(check, copy.buffers, maps, &leeway);
  ts_compare_addresses(check, requests, &leeway);
  const char *outputs = sum_up_outputs(check), *addresses = sum_up_addresses(check);
  check->summary = ts_format(arena, _("%s %s"), outputs, addresses);
  check->match = MAX(check->outputs_match, measurement->unlogged ? 0 : check->addresses_match);
  return g_steal_pointer(&check);
}

void ts_kernel_check_free(TsKernelCheck *check) { ts_arena_unref(check->arena); }

static int compare_sites(const void *site, const void *result) {
  return *(const int *)site - ((const TsSiteCheck *)result)->site;
}

const TsSiteCheck *ts_kernel_check_site(const TsKernelCheck *check, int site) {
  return check && check->n_sites ? bsearch(&site, check->sites, (size_t)check->n_sites,
                                           sizeof *check->sites, compare_sites)
                                 : NULL;
}

const char *ts_site_check_text(TsArena *arena, const TsSiteCheck *site) {
  return site->measured.actual == site->simulated.actual || site->match == TS_MATCH_UNCHECKED
             ? site->text
             : ts_format(arena, _("%s That makes %" PRId64 " wavefronts, not %" PRId64 "."),
                         site->text, site->measured.actual, site->simulated.actual);
}
