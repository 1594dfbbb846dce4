/* Decodes a kernel, and shares its clusters among the host's threads. */
#include "ptx/run/executor.h"

#include "base/job.h"

/* A kernel that can cancel clusters gets this many at a time. Which it cancels then does not depend
 * on the host's threads. */
#define CLUSTERS_TO_CANCEL 4

static const struct {
  const char *name;
  Decode *decode;
} decoders[] = {
    {"activemask", ts_decode_elect},
    {"applypriority", ts_decode_advice},
    {"atom", ts_decode_atomic},
    {"bar", ts_decode_barrier},
    {"barrier", ts_decode_barrier},
    {"bra", ts_decode_branch},
    {"brkpt", ts_decode_trap},
    {"brx", ts_decode_branch},
    {"call", ts_decode_call},
    {"clusterlaunchcontrol", ts_decode_cluster_launch},
    {"cp", ts_decode_cp},
    {"createpolicy", ts_decode_advice},
    {"cvta", ts_decode_cvta},
    {"elect", ts_decode_elect},
    {"exit", ts_decode_return},
    {"fence", ts_decode_fence},
    {"getctarank", ts_decode_mapa},
    {"griddepcontrol", ts_decode_advice},
    {"isspacep", ts_decode_isspacep},
    {"ld", ts_decode_ld},
    {"ldmatrix", ts_decode_matrix_move},
    {"ldu", ts_decode_ld},
    {"mapa", ts_decode_mapa},
    {"match", ts_decode_match},
    {"mbarrier", ts_decode_mbarrier},
    {"membar", ts_decode_fence},
    {"mma", ts_decode_mma},
    {"movmatrix", ts_decode_matrix_move},
    {"nanosleep", ts_decode_advice},
    {"pmevent", ts_decode_advice},
    {"prefetch", ts_decode_advice},
    {"prefetchu", ts_decode_advice},
    {"red", ts_decode_atomic},
    {"redux", ts_decode_redux},
    {"ret", ts_decode_return},
    {"setmaxnreg", ts_decode_advice},
    {"shfl", ts_decode_shfl},
    {"st", ts_decode_st},
    {"stmatrix", ts_decode_matrix_move},
    {"tcgen05", ts_decode_tcgen05},
    {"tensormap", ts_decode_tensormap},
    {"trap", ts_decode_trap},
    {"vote", ts_decode_vote},
    {"wgmma", ts_decode_wgmma},
    {"wmma", ts_decode_wmma},
};

static TsStepFunc *decode(TsDecoder *decoder) {
  for (size_t i = 0; i < G_N_ELEMENTS(decoders); i++)
    if (*decoder->name == *decoders[i].name && g_str_equal(decoder->name, decoders[i].name))
      return decoders[i].decode(decoder);
  return ts_decode_arithmetic(decoder);
}

static void refuse(TsWarpState *state, const TsStep *step, G_GNUC_UNUSED uint32_t lanes) {
  ts_agent_stop(ts_warp(state)->agent, TS_NOT_MODELLED, "%s", (const char *)step->details);
}

typedef struct {
  const TsPtxConstant *timer;
  TsStep step;
} Timed;

static void run_timed(TsWarpState *state, const TsStep *step, uint32_t lanes) {
  const Timed *timed = step->details;
  ts_load_constant(ts_warp(state), timed->timer);
  timed->step.run(state, &timed->step, lanes);
}

static bool may_meet_other_clusters(const char *opcode) {
  if (g_str_has_prefix(opcode, "cp.reduce"))
    return strstr(opcode, ".global");
  bool is_strong_load =
      ts_opcode_is(opcode, "ld") &&
      (strstr(opcode, ".volatile") || strstr(opcode, ".relaxed") || strstr(opcode, ".acquire"));
  return (is_strong_load || ts_opcode_is(opcode, "atom") || ts_opcode_is(opcode, "red")) &&
         !strstr(opcode, ".shared");
}

/* Roughly as long as they take here, so that the step limit bounds a run's time. */
static uint16_t cost_of(const char *opcode) {
  static const struct {
    const char *prefix;
    uint16_t cost;
  } costs[] = {{"cp.async.bulk.commit", 1},
               {"cp.async.bulk.wait", 1},
               {"cp.async.bulk", 200},
               {"cp.reduce", 200},
               {"mma", 4},
               {"st.bulk", 2000},
               {"tcgen05.cp", 20},
               {"tcgen05.ld", 20},
               {"tcgen05.mma", 200},
               {"tcgen05.st", 20},
               {"wgmma.mma", 25},
               {"wmma", 10}};
  for (size_t i = 0; i < G_N_ELEMENTS(costs); i++)
    if (*opcode == *costs[i].prefix && g_str_has_prefix(opcode, costs[i].prefix))
      return costs[i].cost;
  return 1;
}

/* @specials has, for each slot, the special register that is not fixed at the start. */
static void decode_site(Program *program, TsArena *arena, const TsPtxConstant **specials,
                        int site) {
  const TsPtxInstruction *instruction = &program->kernel->instructions[site];
  TsStep *step = &program->steps[site];
  const char *refusal = ts_decode(arena, program->kernel, site, step, decode);
  for (int i = 0; i < instruction->count && !refusal; i++)
    for (int j = 0; j < ts_count_items(&instruction->operands[i]); j++) {
      const TsOperand *item = ts_item(&instruction->operands[i], j);
      const TsPtxConstant *special =
          item->kind == TS_OPERAND_CONSTANT ? specials[item->slot] : NULL;
      if (special && ts_special_kind(special->special) == UNKNOWN_REGISTER) {
        refusal =
            ts_format(arena, _("%s is not declared, and is no special register that is modelled"),
                      special->special);
      } else if (special && !ts_opcode_is(instruction->opcode, "mov") &&
                 !ts_opcode_is(instruction->opcode, "cvt")) {
        refusal = _("its operands do not suit it");
      } else if (special) {
        step->details = ts_arena_copy(arena, &(Timed){special, *step}, sizeof(Timed));
        step->run = run_timed;
      }
    }
  if (refusal)
    *step = (TsStep){refuse, .details = refusal};
  program->can_cancel_clusters |= ts_opcode_is(instruction->opcode, "clusterlaunchcontrol") &&
                                  !program->run->cancels_no_cluster;
  program->is_serial |= may_meet_other_clusters(instruction->opcode);
  program->costs[site] = cost_of(instruction->opcode);
}

static void prepare(Program *program, TsArena *arena, const TsPtxRun *run) {
  const TsPtxKernel *kernel = run->kernel;
  *program = (Program){run, kernel, *run->launch, ts_new(arena, TsStep, kernel->n_instructions),
                       ts_new(arena, uint16_t, kernel->n_instructions)};
  g_autofree const TsPtxConstant **specials = g_new0(const TsPtxConstant *, kernel->n_slots);
  for (int i = 0; i < kernel->n_constants; i++) {
    const TsPtxConstant *constant = &kernel->constants[i];
    if (constant->special && ts_special_kind(constant->special) != FIXED_REGISTER)
      specials[constant->slot] = constant;
  }
  for (int site = 0; site < kernel->n_instructions; site++)
    decode_site(program, arena, specials, site);
  program->variables = ts_find_variables(arena, kernel, program->steps);

  TsGlobalBuffer *buffers = ts_new(arena, TsGlobalBuffer, run->launch->n_buffers + 1);
  for (int i = 0; i < run->launch->n_buffers; i++)
    buffers[i] = run->launch->buffers[i];
  size_t size;
  const void *variables = g_bytes_get_data(kernel->variables, &size);
  buffers[program->launch.n_buffers++] = (TsGlobalBuffer){
      TS_VARIABLES_ADDRESS, size ? ts_arena_copy(arena, variables, size) : NULL, size};
  program->launch.buffers = buffers;
}

typedef struct {
  Program program;
  GMutex lock;
  int64_t next_cluster, steps;
  bool is_complete;

  /* Of the first cluster that has any, and of the first that stopped. */
  int64_t faulty_cluster, failed_cluster;
  GArray *faults;
  GError *error;
  char *printed;
} Shared;

typedef struct {
  Shared *shared;
  Executor *executor;
} Worker;

/* With the lock. */
static void take_clusters(Shared *shared, Executor *executor) {
  const TsPtxRun *run = shared->program.run;
  executor->next_cluster = shared->next_cluster;
  executor->end_cluster =
      MIN(shared->next_cluster + (shared->program.can_cancel_clusters ? CLUSTERS_TO_CANCEL : 1),
          run->first_cluster + (shared->is_complete ? run->n_clusters : 0));
  shared->next_cluster = executor->end_cluster;
}

/* With the lock. */
static void hand_in(Shared *shared, Executor *executor, bool is_complete) {
  shared->steps += executor->steps;
  shared->is_complete &= is_complete;
  if (executor->faults->len && executor->cluster < shared->faulty_cluster) {
    GArray *later = shared->faults;
    shared->faulty_cluster = executor->cluster;
    shared->faults = executor->faults;
    executor->faults = later;
  }
  bool is_cancelled = executor->error && executor->error->domain == TS_JOB_CANCELLED;
  if (is_cancelled || (!is_complete && executor->cluster < shared->failed_cluster)) {
    shared->failed_cluster = is_cancelled ? -1 : executor->cluster;
    g_clear_error(&shared->error);
    shared->error = g_steal_pointer(&executor->error);
  }
  if (executor->cluster == shared->program.run->first_cluster && executor->printed->len)
    shared->printed = g_utf8_make_valid(executor->printed->str, (gssize)executor->printed->len);
}

static void *work(void *data) {
  Shared *shared = ((Worker *)data)->shared;
  Executor *executor = ((Worker *)data)->executor;
  while (executor->next_cluster < executor->end_cluster) {
    bool is_complete = ts_executor_run(executor, executor->next_cluster++);
    g_mutex_lock(&shared->lock);
    hand_in(shared, executor, is_complete);
    if (!is_complete || executor->next_cluster == executor->end_cluster)
      take_clusters(shared, executor);
    g_mutex_unlock(&shared->lock);
  }
  return NULL;
}

static TsFault copy_fault(TsArena *arena, TsFault fault) {
  fault.message = ts_format(arena, "%s", fault.message);
  for (TsFaultAccess *access = fault.accesses; access < fault.accesses + 2; access++)
    if (access->n_ranges)
      access->ranges = ts_arena_copy(arena, access->ranges, sizeof(TsRange) * access->n_ranges);
  return fault;
}

/* A race explains a read of what nothing wrote, and comes before a layout that it may have spoiled.
 * But a race at the very MMA that has a wrong layout may be that layout's doing. */
static void list_faults(const GArray *faults, TsArena *arena, TsPtxOutcome *outcome) {
  const TsFault *all = (const TsFault *)faults->data;
  TsFault *listed = ts_new(arena, TsFault, faults->len);
  bool has_race = false, has_own_race = false;
  for (guint i = 0; i < faults->len; i++) {
    bool is_own = all[i].kind == TS_FAULT_RACE;
    has_race |= is_own;
    for (guint j = 0; j < faults->len; j++)
      is_own &= all[j].kind != TS_FAULT_LAYOUT ||
                (all[j].site != all[i].site && all[j].site != all[i].other_site);
    has_own_race |= is_own;
  }
  for (int is_late = 0; is_late < 2; is_late++)
    for (guint i = 0; i < faults->len; i++)
      if ((all[i].kind == TS_FAULT_LAYOUT && has_own_race) == is_late &&
          (all[i].kind != TS_FAULT_UNWRITTEN || !has_race)) {
        listed[outcome->n_faults++] = copy_fault(arena, all[i]);
      }
  outcome->faults = listed;
}

bool ts_ptx_run(const TsPtxRun *run, TsArena *arena, TsPtxOutcome *outcome, GError **error) {
  g_autoptr(TsArena) scratch = ts_arena_new();
  Shared shared = {.next_cluster = run->first_cluster,
                   .is_complete = true,
                   .faulty_cluster = TS_HUGE,
                   .failed_cluster = TS_HUGE,
                   .faults = ts_faults_new()};
  prepare(&shared.program, scratch, run);
  int count = shared.program.is_serial ? 1 : (int)MIN(run->n_observers, run->n_clusters);
  Worker *workers = ts_new(scratch, Worker, count);
  GThread **threads = ts_new(scratch, GThread *, count);
  for (int i = 0; i < count; i++) {
    workers[i] = (Worker){&shared, ts_executor_new(&shared.program, run->observers[i])};
    take_clusters(&shared, workers[i].executor);
  }
  for (int i = 1; i < count; i++)
    threads[i] = g_thread_try_new("clusters", work, &workers[i], NULL);
  for (int i = 0; i < count; i++) {
    if (threads[i])
      g_thread_join(threads[i]);
    else /* the first, and any whose thread could not start */
      work(&workers[i]);
    ts_executor_free(workers[i].executor);
  }

  *outcome =
      (TsPtxOutcome){.is_complete = shared.is_complete,
                     .steps = shared.steps,
                     .printed = shared.printed ? ts_arena_adopt(arena, shared.printed) : NULL};
  list_faults(shared.faults, arena, outcome);
  g_array_unref(shared.faults);
  g_mutex_clear(&shared.lock);
  if (shared.error)
    g_propagate_error(error, shared.error);
  return !shared.error;
}
