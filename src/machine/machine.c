#include "machine/tensor-core.h"

const char *const ts_fault_kind_names[TS_N_FAULT_KINDS] = {
    NC_("fault", "race"), NC_("fault", "layout"),    NC_("fault", "hang"), NC_("fault", "bounds"),
    NC_("fault", "leak"), NC_("fault", "unwritten"), NC_("fault", "trap"), NC_("fault", "illegal"),
};

const char *ts_fault_word(TsFaultKind kind) {
  return g_dpgettext2(NULL, "fault", ts_fault_kind_names[kind]);
}

static void free_mbarrier(void *mbarrier) {
  ts_handover_clear(&((Mbarrier *)mbarrier)->handover);
  g_free(mbarrier);
}

TsMachine *ts_machine_new(TsExecutor *executor) {
  TsMachine *machine = g_new0(TsMachine, 1);
  machine->executor = executor;
  machine->is_strict = executor->is_strict;
  machine->observer = executor->observer;
  machine->mbarriers = g_hash_table_new_full(NULL, NULL, NULL, free_mbarrier);
  machine->reported = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  machine->readers = g_array_new(FALSE, TRUE, sizeof(Reader));
  machine->core = g_new0(TensorCore, 1);
  return machine;
}

static void forget_run(TsMachine *machine) {
  g_hash_table_remove_all(machine->mbarriers);
  g_hash_table_remove_all(machine->reported);
  for (int i = 0; i < machine->n_ctas * machine->agents_in_cta; i++)
    for (Channel channel = 0; channel < N_CHANNELS; channel++) {
      ts_clock_assign(&machine->agents[i].known.clocks[channel], NULL);
      ts_clock_assign(&machine->agents[i].fenced.clocks[channel], NULL);
    }
  for (Channel channel = 0; channel < N_CHANNELS; channel++)
    ts_clock_cache_clear(&machine->joins[channel]);
}

void ts_machine_free(TsMachine *machine) {
  forget_run(machine);
  for (int rank = 0; rank < TS_MAX_CLUSTER_CTAS && machine->ctas[rank]; rank++) {
    for (int splits = 0; splits <= CHUNK_SHIFT; splits++)
      g_free(machine->ctas[rank]->shared_accesses[splits]);
    g_free(machine->ctas[rank]);
  }
  g_hash_table_unref(machine->mbarriers);
  g_hash_table_unref(machine->reported);
  g_array_unref(machine->readers);
  g_free(machine->core);
  g_free(machine->agents);
  g_free(machine);
}

static Cta *reset_cta(TsMachine *machine, int rank) {
  Cta *cta = machine->ctas[rank];
  if (!cta) {
    cta = machine->ctas[rank] = g_new0(Cta, 1);
    cta->rank = rank;
    cta->shared_accesses[0] = g_new0(Accesses, SHARED_END / TS_CHUNK);
    return cta;
  }
  size_t chunks = ts_ceil_div(TS_SHARED_START + machine->launch->shared_bytes, TS_CHUNK);
  cta->has_exited = cta->has_visitors = false;
  memset(cta->splits, 0, chunks);
  memset(cta->shared_accesses[0], 0, chunks * sizeof(Accesses));
  ts_tmem_reset(cta);
  return cta;
}

void ts_machine_reset(TsMachine *machine, const TsLaunch *launch) {
  int width = machine->executor->agent_width;
  forget_run(machine);
  machine->launch = launch;
  machine->n_ctas = (int)ts_dim3_size(launch->cluster);
  machine->agents_in_cta = (int)ts_ceil_div(ts_dim3_size(launch->block), width);
  machine->cta_group = machine->n_initialisations = machine->n_syncs = machine->last_buffer = 0;
  machine->free_reader = 0;
  machine->fault_place = (TsFaultPlace){0};
  g_array_set_size(machine->readers, 1);
  machine->agents =
      g_renew(TsAgent, machine->agents, (size_t)machine->n_ctas * machine->agents_in_cta);
  for (int rank = 0, index = 0; rank < machine->n_ctas; rank++) {
    Cta *cta = reset_cta(machine, rank);
    for (int i = 0; i < machine->agents_in_cta; i++, index++)
      machine->agents[index] =
          (TsAgent){machine, cta, index, i * width, index - i % (PTX_WARPGROUP / width), .time = 1};
  }
}

void ts_machine_finish(TsMachine *machine) {
  for (int rank = 0; rank < machine->n_ctas; rank++)
    for (int i = 0; i < TMEM_COLUMNS / TMEM_UNIT; i++) {
      const Allocation *allocation = &machine->ctas[rank]->allocations[i];
      if (!allocation->columns)
        continue;
      TsAgent *maker = &machine->agents[allocation->made.agent];
      ts_agent_move(maker, allocation->made.site, (int)allocation->made.lane);
      ts_agent_report(maker, TS_FAULT_LEAK, NULL,
                      _("at the end, %d columns of tensor memory are still allocated, with no "
                        "tcgen05.dealloc"),
                      allocation->columns);
    }
}

TsAgent *ts_machine_agent(TsMachine *machine, int index) { return &machine->agents[index]; }

void ts_agent_move(TsAgent *agent, int site, int lane) {
  agent->site = site;
  agent->lane = lane;
}

G_GNUC_PRINTF(5, 0)
static void pass_on(const TsAgent *agent, TsFaultKind kind, const Stamp *other, bool is_fatal,
                    const char *format, va_list *arguments) {
  TsCulprit culprits[2] = {{agent->index, agent->lane, agent->site}, {-1, 0, -1}};
  if (other)
    culprits[1] = ts_culprit_of(*other);
  char *reason = g_strdup_vprintf(format, *arguments);
  va_end(*arguments);
  TsExecutor *executor = agent->machine->executor;
  executor->fault(executor, kind, culprits, reason, is_fatal);
  ts_forget_fault_place(agent);
}

void ts_agent_stop(const TsAgent *agent, TsFaultKind kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  pass_on(agent, kind, NULL, true, format, &arguments);
  g_assert_not_reached();
}

static int64_t key_of(const TsAgent *agent, TsFaultKind kind, const Stamp *other) {
  bool is_own = other && other->channel != BY_TMA && other->agent == agent->index;
  return (int64_t)kind << 57 | (int64_t)is_own << 56 | (int64_t)agent->site << 28 |
         (other ? other->site + 1 : 0);
}

bool ts_agent_has_reported(const TsAgent *agent, TsFaultKind kind, const Stamp *other) {
  return g_hash_table_contains(agent->machine->reported, &(int64_t){key_of(agent, kind, other)});
}

void ts_agent_report(const TsAgent *agent, TsFaultKind kind, const Stamp *other, const char *format,
                     ...) {
  TsMachine *machine = agent->machine;
  if (ts_agent_has_reported(agent, kind, other)) {
    ts_forget_fault_place(agent);
    return;
  }
  g_hash_table_add(machine->reported,
                   g_memdup2(&(int64_t){key_of(agent, kind, other)}, sizeof(int64_t)));
  va_list arguments;
  va_start(arguments, format);
  pass_on(agent, kind, other, machine->is_strict && kind != TS_FAULT_LAYOUT, format, &arguments);
}
