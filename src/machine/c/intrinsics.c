/* From one thread's call to the machine's instruction. In a collective one, each thread leaves its
 * operands and sleeps, and the last to come calls the machine for them all. */
#include "machine/c/intrinsics.h"

#include "machine/c/executor-private.h"

#define POISON 0x7fdead7fU /* in a register whose value has not arrived */
#define FIRST_TOKEN 0x10000000U

/* The thread that is running, which now starts @instruction. */
static Task *begin(const char *instruction) {
  ts_current_task->instruction = instruction;
  if (ptx_is_watched())
    ts_agent_move(ts_current_task->agent, (int)g_quark_from_static_string(instruction), 0);
  return ts_current_task;
}

/* The same for an instruction that is .aligned. */
static Task *begin_aligned(const char *instruction) {
  Task *task = begin(instruction);
  if (task->may_have_diverged)
    ts_agent_stop(task->agent, TS_FAULT_ILLEGAL,
                  _("the warp may have diverged, and has not reconverged"));
  return task;
}

/* The same for one that lanes leave at different times, or that only some of them run. */
static Task *begin_divergent(const char *instruction) {
  ts_current_task->may_have_diverged = true;
  return begin(instruction);
}

static Task *begin_convergent(const char *instruction) {
  ts_current_task->may_have_diverged = false;
  return begin(instruction);
}

/* Waits for @count threads. True in the last to come, which goes on before any other does. */
static inline bool meet(Task *task, Meeting *meeting, int count, void *operands) {
  /* An instruction is named in one place, so its name's address identifies it. */
  if (meeting->arrived > 0 && meeting->instruction != task->instruction)
    ts_agent_stop(task->agent, TS_FAULT_ILLEGAL,
                  _("it would hang, since threads that must join in are at %s"),
                  meeting->instruction);
  meeting->instruction = task->instruction;
  task->operands = operands;
  if (++meeting->arrived < count) {
    ts_task_sleep(task, &meeting->waiting);
    return false;
  }
  meeting->arrived = 0;
  ts_c_executor_wake(task->executor, &meeting->waiting);
  return true;
}

/* The last of a whole warp to come gets the warp's first thread, and the others NULL. */
static inline Task *meet_warp(Task *task, void *operands) {
  return meet(task, task->warp, PTX_WARP, operands) ? task - task->index % PTX_WARP : NULL;
}

/* A CTA's last warp may have fewer than 32. */
static int count_lanes(const Task *task) {
  return MIN(PTX_WARP, task->executor->threads_in_cta - (int)(task->index / PTX_WARP * PTX_WARP));
}

/* Holds back @count registers until deliver(). Meanwhile their values are in pending_values. */
static void defer(Task *task, uint32_t *registers, int count) {
  for (int r = 0; r < count; r++)
    registers[r] = POISON;
  task->pending = registers;
  task->pending_count = count;
  task->is_pending_committed = false;
}

static void deliver(Task *task) {
  if (task->pending)
    memcpy(task->pending, task->pending_values, task->pending_count * sizeof(uint32_t));
  task->pending = NULL;
}

/* NULL if @word is no token. */
static const TsOrigin *redeem(const TsCExecutor *executor, uint32_t word) {
  return word - FIRST_TOKEN < executor->tokens->len
             ? (const TsOrigin *)executor->tokens->data + (size_t)4 * (word - FIRST_TOKEN)
             : NULL;
}

TsOrigin ts_c_executor_origin(const TsCExecutor *executor, uint32_t word) {
  const TsOrigin *origins = redeem(executor, word);
  return origins ? *origins : 0;
}

/* @word, or a token if its four @origins have an element. */
static uint32_t issue_token(const Task *task, uint32_t word, const TsOrigin *origins) {
  GArray *tokens = task->executor->tokens;
  return ts_bare(origins[0]) ? FIRST_TOKEN + g_array_append_vals(tokens, origins, 1)->len - 1
                             : word;
}

/* Copies a thread's @count registers into, or out of, its lane of the executor's from @first. */
static inline void put(const Task *task, int first, const uint32_t *registers, int count) {
  TsRegister *to = task->executor->registers + first;
  unsigned lane = task->index % PTX_WARP;
  for (int r = 0; r < count; r++)
    to[r].bits[lane] = registers[r];
  for (int r = 0; task->executor->tokens && r < count; r++) {
    const TsOrigin *origins = redeem(task->executor, registers[r]);
    to[r].bits[lane] = origins ? 0 : registers[r];
    memcpy(ts_register_edit_origins(&to[r])[lane], origins ? origins : (TsOrigin[4]){0},
           sizeof(TsOrigin[4]));
  }
}

static inline void get(const Task *task, int first, uint32_t *registers, int count) {
  const TsRegister *from = task->executor->registers + first;
  unsigned lane = task->index % PTX_WARP;
  for (int r = 0; r < count; r++)
    registers[r] = from[r].bits[lane];
  for (int r = 0; task->executor->tokens && r < count; r++)
    if (from[r].has_origins)
      registers[r] = issue_token(task, registers[r], from[r].origins[lane]);
}

static uint32_t in_cta(int rank, uint32_t address) {
  return address + ((uint32_t)(rank - ptx_cta()) << TS_RANK_SHIFT);
}

static TsMmaTypes types_of(PtxType type) {
  static const TsNumber inputs[PTX_N_TYPES] = {TS_F16, TS_BF16, TS_TF32, TS_E4M3, TS_S8};
  TsNumber d = type == PTX_I8 ? TS_S32 : TS_F32;
  return (TsMmaTypes){inputs[type], inputs[type], d, d};
}

int ptx_thread(void) { return (int)ts_current_task->index; }

int ptx_cta(void) { return (int)ts_current_task->rank; }

int ptx_cta_id(int axis) {
  const TsCExecutor *executor = ts_current_task->executor;
  int position[3];
  ts_launch_locate_cta(executor->launch, executor->cluster, ptx_cta(), position);
  return position[axis];
}

uint32_t ptx_shared_base(void) { return ts_current_task->rank << TS_RANK_SHIFT | TS_SHARED_START; }

uint64_t ptx_nanoseconds(void) { return ts_current_task->executor->nanoseconds; }

bool ptx_is_watched(void) { return ts_current_task->executor->tokens; }

/* It orders no memory here, which errs on the strict side. */
void ptx_sync_warp(void) {
  Task *task = begin_convergent("bar.warp.sync");
  meet(task, task->warp, count_lanes(task), NULL);
}

bool ptx_vote_all(bool mine) {
  Task *task = begin_convergent("vote.sync"), *warp = task - task->index % PTX_WARP;
  int lanes = count_lanes(task);
  if (!meet(task, task->warp, lanes, &mine))
    return mine;
  for (int lane = 0; lane < lanes; lane++)
    mine &= *(bool *)warp[lane].operands;
  for (int lane = 0; lane < lanes; lane++)
    *(bool *)warp[lane].operands = mine;
  return mine;
}

void ptx_sync_cta(void) {
  Task *task = begin_convergent("bar.sync");
  TsCExecutor *executor = task->executor;
  if (meet(task, &executor->meetings[task->rank].all, executor->threads_in_cta, NULL))
    ts_barrier_sync((task - task->index)->agent, executor->threads_in_cta);
}

void ptx_sync_cluster(void) {
  Task *task = begin_convergent("barrier.cluster");
  TsCExecutor *executor = task->executor;
  if (meet(task, &executor->cluster_meeting, executor->n_tasks, NULL))
    ts_barrier_sync(executor->tasks->agent, executor->n_tasks);
}

PtxChunk ptx_ld_cluster(int rank, uint32_t address) {
  PtxChunk chunk;
  Task *task = begin("ld.shared");
  TsBytes read = ts_ld_shared(task->agent, in_cta(rank, address), TS_CHUNK, false);
  memcpy(&chunk, read.bytes, TS_CHUNK);
  for (size_t i = 0; read.origins && i < G_N_ELEMENTS(chunk.words); i++)
    chunk.words[i] = issue_token(task, chunk.words[i], read.origins + 4 * i);
  return chunk;
}

PtxChunk ptx_ld_shared(uint32_t address) { return ptx_ld_cluster(ptx_cta(), address); }

void ptx_st_shared(uint32_t address, PtxChunk chunk) {
  ts_st_shared(begin("st.shared")->agent, address, TS_CHUNK, (TsBytes){(uint8_t *)&chunk}, false);
}

void ptx_cp_async(uint32_t to, const void *from, int bytes) {
  ts_cp_async(begin("cp.async")->agent, to, (uintptr_t)from, TS_CHUNK, bytes);
}

void ptx_cp_async_commit(void) {
  ts_commit_group(begin("cp.async.commit_group")->agent, TS_CP_ASYNC_GROUPS);
}

void ptx_cp_async_wait(void) {
  ts_wait_group(begin("cp.async.wait_group")->agent, TS_CP_ASYNC_GROUPS, 0);
}

void ptx_fence_proxy_async(void) { ts_fence_proxy_async(begin("fence.proxy.async")->agent); }

void ptx_mbarrier_init(uint32_t barrier, int count) {
  ts_mbarrier_init(begin_divergent("mbarrier.init")->agent, barrier, count);
}

void ptx_fence_mbarrier_init(void) { ts_fence_mbarrier_init(begin("fence.mbarrier_init")->agent); }

void ptx_mbarrier_arrive(int rank, uint32_t barrier) {
  ts_mbarrier_arrive(begin_divergent("mbarrier.arrive")->agent, in_cta(rank, barrier),
                     (TsArrival){1});
}

void ptx_mbarrier_arrive_expect_tx(uint32_t barrier, int bytes) {
  ts_mbarrier_arrive(begin_divergent("mbarrier.arrive.expect_tx")->agent, barrier,
                     (TsArrival){1, bytes});
}

bool ptx_mbarrier_try_wait(uint32_t barrier, int parity) {
  Task *task = begin_divergent("mbarrier.try_wait");
  if (ts_mbarrier_test_wait(task->agent, barrier, parity))
    return true;
  task->awaited = barrier;
  ts_task_sleep(task, &task->executor->at_mbarriers);
  return ts_mbarrier_test_wait(task->agent, barrier, parity);
}

void ptx_tma_load(uint32_t to, const PtxTensorMap *map, int dimensions, const int *coordinates,
                  uint32_t barrier) {
  TsBox box = {map, dimensions};
  memcpy(box.at, coordinates, dimensions * sizeof *coordinates);
  ts_tma_load(begin("cp.async.bulk.tensor")->agent, &(TsDestination){to, barrier}, &box);
}

/* One thread's operands of an instruction that moves registers to or from memory. */
typedef struct {
  uint32_t *registers;
  uint32_t address;
} Transfer;

void ptx_ldmatrix(int count, bool transpose, uint32_t *registers, uint32_t address) {
  Task *warp = meet_warp(begin_aligned("ldmatrix"), &(Transfer){registers, address});
  if (!warp)
    return;
  uint32_t addresses[PTX_WARP];
  for (int lane = 0; lane < PTX_WARP; lane++)
    addresses[lane] = ((Transfer *)warp[lane].operands)->address;
  ts_ldmatrix(warp->agent, &(TsMatrixAccess){TS_M8N8_B16, count, transpose}, addresses,
              warp->executor->pointers, NULL);
  for (int lane = 0; lane < PTX_WARP; lane++)
    get(&warp[lane], 0, ((Transfer *)warp[lane].operands)->registers, count);
}

void ptx_mma(PtxType type, uint32_t *d, const uint32_t *a, const uint32_t *b) {
  Task *warp = meet_warp(begin_aligned("mma.sync"), (const uint32_t *[]){d, a, b});
  if (!warp)
    return;
  for (int lane = 0; lane < PTX_WARP; lane++)
    for (int i = 0; i < 3; i++)
      put(&warp[lane], 4 * i, ((const uint32_t **)warp[lane].operands)[i], i == 2 ? 2 : 4);
  TsRegister *const *all = warp->executor->pointers;
  ts_mma_sync(warp->agent, &(TsMmaSync){types_of(type), 16, TS_STEP_BYTES / ts_type_bytes(type),
                                        .d = all, all + 4, all + 8, all});
  for (int lane = 0; lane < PTX_WARP; lane++)
    get(&warp[lane], 0, *(uint32_t **)warp[lane].operands, 4);
}

void ptx_wgmma_fence(void) { ts_wgmma_fence(begin_aligned("wgmma.fence")->agent); }

void ptx_wgmma(int n, uint32_t *d, const PtxWgmma *mma) {
  Task *task = begin_aligned("wgmma.mma_async"), *group = task - task->index % PTX_WARPGROUP;
  int count = ts_wgmma_count_registers(task->agent, types_of(mma->type), n);
  if (task->pending && (task->pending != d || mma->is_a_in_registers))
    ts_agent_stop(task->agent, TS_FAULT_ILLEGAL,
                  _("its registers are still in flight, with no wait for them"));
  if (!task->pending)
    memcpy(task->pending_values, d, count * sizeof *d);
  defer(task, d, count);
  Meeting *meeting = &task->executor->meetings[task->rank].warpgroups[task->index / PTX_WARPGROUP];
  if (!meet(task, meeting, PTX_WARPGROUP, (void *)mma))
    return;

  mma = group->operands;
  TsWgmma whole = {types_of(mma->type),
                   n,
                   mma->accumulate,
                   mma->is_a_in_registers,
                   {mma->transpose_a, mma->transpose_b},
                   .descriptors = {mma->a, mma->b}};
  for (int i = 0; i < PTX_WARPGROUP; i++) {
    const PtxWgmma *theirs = group[i].operands;
    int first = i / PTX_WARP * (count + 4);
    if (theirs->a != mma->a || theirs->b != mma->b)
      ts_agent_stop(group[i].agent, TS_FAULT_ILLEGAL, _("the threads give different descriptors"));
    put(&group[i], first, group[i].pending_values, count);
    put(&group[i], first + count, theirs->a_registers, 4);
    whole.warps[i / PTX_WARP].d = &task->executor->pointers[first];
    whole.warps[i / PTX_WARP].a = &task->executor->pointers[first + count];
  }
  ts_wgmma(group->agent, &whole);
  for (int i = 0; i < PTX_WARPGROUP; i++)
    get(&group[i], i / PTX_WARP * (count + 4), group[i].pending_values, count);
}

void ptx_wgmma_commit(void) {
  Task *task = begin_aligned("wgmma.commit_group");
  ts_commit_group(task->agent, TS_WGMMA_GROUPS);
  task->is_pending_committed = true;
}

void ptx_wgmma_wait(G_GNUC_UNUSED int n, G_GNUC_UNUSED uint32_t *d) {
  Task *task = begin_aligned("wgmma.wait_group");
  if (task->pending && !task->is_pending_committed)
    ts_agent_stop(task->agent, TS_FAULT_ILLEGAL,
                  _("no wgmma.commit_group has put the MMA in a group to wait for"));
  ts_wait_group(task->agent, TS_WGMMA_GROUPS, 0);
  deliver(task);
}

typedef struct {
  uint32_t address;
  int columns;
} Allocation;

/* In a pair, the same warp of both CTAs must come. The last thread then acts for both. */
static void run_allocator(Task *task, int ctas, Allocation mine, bool frees) {
  TsCExecutor *executor = task->executor;
  ts_tcgen05_check_group(task->agent, ctas);
  size_t first = task->rank - task->rank % ctas, lane_0 = task->index - task->index % PTX_WARP;
  if (!meet(task, &executor->meetings[first].allocators, ctas * PTX_WARP, &mine))
    return;
  Task *warp = &executor->tasks[first * executor->threads_in_cta + lane_0];
  uint32_t addresses[2] = {0};
  for (int i = 0; i < ctas * PTX_WARP; i++) {
    const Task *other = &warp[i / PTX_WARP * executor->threads_in_cta + i % PTX_WARP];
    if (count_lanes(task) < PTX_WARP || other->instruction != task->instruction ||
        ((Allocation *)other->operands)->columns != mine.columns)
      ts_agent_stop(task->agent, TS_FAULT_ILLEGAL,
                    _("it needs one whole warp of each CTA, giving the same columns"));
    addresses[i / PTX_WARP] = ((Allocation *)other->operands)->address;
  }
  for (int i = 0; i < ctas; i++, warp += executor->threads_in_cta) {
    if (frees)
      ts_tcgen05_dealloc(warp->agent, ctas, addresses[i], mine.columns, false);
    else if (!ts_tcgen05_alloc(warp->agent, ctas, addresses[i], mine.columns, false))
      ts_agent_stop(warp->agent, TS_FAULT_HANG, _("tensor memory has no room"));
  }
}

void ptx_tcgen05_alloc(int ctas, uint32_t slot, int columns) {
  run_allocator(begin_aligned("tcgen05.alloc"), ctas, (Allocation){slot, columns}, false);
}

void ptx_tcgen05_dealloc(int ctas, uint32_t address, int columns) {
  run_allocator(begin_aligned("tcgen05.dealloc"), ctas, (Allocation){address, columns}, true);
}

void ptx_tcgen05_relinquish(int ctas) {
  Task *warp = meet_warp(begin_aligned("tcgen05.relinquish_alloc_permit"), NULL);
  if (warp)
    ts_tcgen05_relinquish(warp->agent, ctas);
}

void ptx_tcgen05_fence_before_sync(void) {
  ts_tcgen05_fence_before_sync(begin("tcgen05.fence::before_thread_sync")->agent);
}

void ptx_tcgen05_fence_after_sync(void) {
  ts_tcgen05_fence_after_sync(begin("tcgen05.fence::after_thread_sync")->agent);
}

static inline void run_transfer(Task *task, const TsTmemAccess *access, uint32_t *registers,
                                bool is_store) {
  Task *warp = meet_warp(task, &(Transfer){registers, access->address});
  if (!warp)
    return;
  int count = ts_tcgen05_count_registers(warp->agent, access);
  for (int lane = 0; lane < PTX_WARP; lane++) {
    const Transfer *theirs = warp[lane].operands;
    if (theirs->address != ((Transfer *)warp->operands)->address)
      ts_agent_stop(warp[lane].agent, TS_FAULT_ILLEGAL,
                    _("the threads of the warp give different addresses"));
    put(&warp[lane], 0, theirs->registers, is_store ? count : 0);
  }
  (is_store ? ts_tcgen05_st : ts_tcgen05_ld)(warp->agent, access, warp->executor->pointers);
  for (int lane = 0; !is_store && lane < PTX_WARP; lane++)
    get(&warp[lane], 0, ((Transfer *)warp[lane].operands)->registers, count);
}

void ptx_tcgen05_st(uint32_t address, const uint32_t *registers) {
  TsTmemAccess access = {PTX_LOAD_32X32B, 8, 0, address};
  run_transfer(begin_aligned("tcgen05.st"), &access, (uint32_t *)registers, true);
}

void ptx_tcgen05_wait_st(void) { ts_tcgen05_wait_st(begin_aligned("tcgen05.wait::st")->agent); }

void ptx_tcgen05_ld(PtxLoadShape shape, int repeat, uint32_t *registers, uint32_t address) {
  Task *task = begin_aligned("tcgen05.ld");
  TsTmemAccess access = {shape, repeat, repeat, address};
  if (task->pending)
    ts_agent_stop(task->agent, TS_FAULT_ILLEGAL,
                  _("no tcgen05.wait::ld has followed the last load"));
  defer(task, registers, ts_tcgen05_count_registers(task->agent, &access));
  run_transfer(task, &access, task->pending_values, false);
}

void ptx_tcgen05_wait_ld(void) {
  Task *task = begin_aligned("tcgen05.wait::ld");
  ts_tcgen05_wait_ld(task->agent);
  deliver(task);
}

void ptx_tcgen05_mma(int ctas, const PtxTcgen05Mma *mma) {
  ts_tcgen05_mma(begin_divergent("tcgen05.mma")->agent, ctas, mma);
}

void ptx_tcgen05_commit(int ctas, uint32_t barrier, uint16_t mask) {
  ts_tcgen05_commit(begin_divergent("tcgen05.commit")->agent, ctas, barrier,
                    ctas == 1 ? 1 << ptx_cta() : mask);
}
