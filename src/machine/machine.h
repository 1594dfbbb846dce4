/* The CPU model of one cluster of a GPU: its memories, their ordering rules, and each instruction.
 *
 * The machine runs no code. An executor does: it keeps the registers, decides who goes next,
 * gathers the threads of a collective instruction, and calls that instruction here once for them
 * all. No call waits. c/executor.h runs kernels that are written in C, and ptx/run.h runs PTX.
 *
 * A parameter named @warp or @warpgroup is the first agent of those threads. A shared address has
 * its CTA's rank at TS_RANK_SHIFT. */
#pragma once

#include "machine/listener.h"

typedef struct TsMachine TsMachine;

/* What the machine orders: a thread, or a warp whose lanes share what they know. */
typedef struct TsAgent TsAgent;

#define TS_ALL_LANES 32

/* One side of a fault. */
typedef struct {
  int agent; /* -1 if that is not known */
  int lane;  /* in an agent that is a warp; may be TS_ALL_LANES */
  int site;  /* -1 if there is no such side */
} TsCulprit;

/* The memory that a fault is about, as far as that is known. */
typedef struct {
  TsStorage storage; /* shared or TMEM; else there is none */
  int cta;
  TsRange bytes; /* where it was found, as a TsWrite has addresses */
  struct {
    TsCulprit culprit;
    bool writes;
    int owner, channel, time; /* of its stamp, whose time is 0 if it leaves none */
  } sides[2];
} TsFaultPlace;

/* That of the fault that is being passed to the executor. */
const TsFaultPlace *ts_machine_fault_place(const TsMachine *machine);

/* The TsRanges of bytes whose latest accesses include that side's. The first side has left its
 * stamps only once its instruction is over, and may by then have overwritten the second's. */
GArray *ts_machine_find_footprint(const TsMachine *machine, const TsFaultPlace *place, int side);

typedef struct {
  char text[128];
} TsPlaceName;

typedef struct TsExecutor TsExecutor;
struct TsExecutor {
  /* It takes @reason. If the fault @is_fatal, this must not return. */
  void (*fault)(TsExecutor *executor, TsFaultKind kind, const TsCulprit culprits[2], char *reason,
                bool is_fatal);
  /* The mbarrier at @address has completed a phase, so a wait that failed may now succeed. */
  void (*wake)(TsExecutor *executor, uint32_t address);
  /* What a message calls a shared address, which has no rank. */
  TsPlaceName (*name_shared)(const TsExecutor *executor, uint32_t offset);

  int agent_width;      /* 1 or PTX_WARP */
  TsObserver *observer; /* NULL: origins are not followed */
  /* Every fence of the ISA is required, and every fault but a layout's is fatal. Otherwise what
   * working compilers leave out is no fault: docs/ptx.md lists it. */
  bool is_strict;
};

TsMachine *ts_machine_new(TsExecutor *executor);
void ts_machine_free(TsMachine *machine);

/* Sets up a fresh cluster of @launch, which has been checked and must outlive the run. */
void ts_machine_reset(TsMachine *machine, const TsLaunch *launch);

/* Once all threads have exited: stops if the cluster has left something undone. */
void ts_machine_finish(TsMachine *machine);

/* Agents are numbered through the cluster, one CTA after another. */
TsAgent *ts_machine_agent(TsMachine *machine, int index);

/* Says which instruction the next calls are for, and which lane. */
void ts_agent_move(TsAgent *agent, int site, int lane);

/* While it is, no listener hears of what it moves: that is no data. */
void ts_agent_set_silent(TsAgent *agent, bool is_silent);

G_NORETURN void ts_agent_stop(const TsAgent *agent, TsFaultKind kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Barriers and fences (ordering.c). */

/* What a barrier hands from those that arrive to those that wait. */
typedef struct TsHandover TsHandover;

TsHandover *ts_handover_new(TsBarrierKind kind, uint32_t address);
void ts_handover_free(TsHandover *handover);
void ts_handover_arrive(TsHandover *handover, TsAgent *agent);
void ts_handover_complete(TsHandover *handover, TsMachine *machine);
void ts_handover_wait(const TsHandover *handover, TsAgent *agent);

/* All three, for @count consecutive agents. */
void ts_barrier_sync(TsAgent *first, int count);

/* Orders the lanes of an agent that is a warp. */
void ts_warp_sync(TsAgent *warp);

void ts_fence_proxy_async(TsAgent *agent);
void ts_tcgen05_fence_before_sync(TsAgent *agent);
void ts_tcgen05_fence_after_sync(TsAgent *agent);

typedef enum { TS_CP_ASYNC_GROUPS, TS_BULK_GROUPS, TS_WGMMA_GROUPS, TS_N_GROUP_KINDS } TsGroupKind;

/* Returns how many groups of that kind the agent has committed. */
int32_t ts_commit_group(TsAgent *agent, TsGroupKind kind);
/* Waits for all but the latest @pending, and returns how many are then complete. */
int32_t ts_wait_group(TsAgent *agent, TsGroupKind kind, int pending);

/* Shared memory (shared.c) and global memory (global.c). A @size is a power of two, up to 16 and
 * 32, and the address is a multiple of it. */

typedef struct {
  const uint8_t *bytes;
  const TsOrigin *origins; /* NULL for none */
} TsBytes;

/* Accesses that are both strong (volatile, relaxed or atomic) do not race. */
TsBytes ts_ld_shared(TsAgent *agent, uint32_t address, int size, bool is_strong);
void ts_st_shared(TsAgent *agent, uint32_t address, int size, TsBytes from, bool is_strong);

/* All the threads of CTA @rank have exited, so its shared memory is gone. */
void ts_machine_retire_cta(TsMachine *machine, int rank);

/* Combines @size bytes of @from into @to, where a plain copy would replace them. */
typedef struct {
  void (*combine)(const void *how, uint8_t *to, const uint8_t *from, int size);
  const void *how;
} TsReduction;

/* @origins, which it fills in, and any @reduction may be NULL. */
const uint8_t *ts_ld_global(TsAgent *agent, uint64_t address, int size, TsOrigin *origins);
void ts_st_global(TsAgent *agent, uint64_t address, int size, TsBytes from,
                  const TsReduction *reduction);

/* mbarrier.c */

typedef struct {
  int count; /* of arrivals */
  int bytes; /* more to expect; negative for those that have come */
  bool drops;
} TsArrival;

void ts_mbarrier_init(TsAgent *agent, uint32_t address, int count);
void ts_mbarrier_invalidate(TsAgent *agent, uint32_t address);
void ts_fence_mbarrier_init(TsAgent *agent);

/* Returns the state before: the phase, and from bit 32 the arrivals that were missing. */
uint64_t ts_mbarrier_arrive(TsAgent *agent, uint32_t address, TsArrival arrival);
bool ts_mbarrier_test_wait(TsAgent *agent, uint32_t address, int parity);

typedef struct {
  char text[256]; /* "phase 3 has had 1 of 2 arrivals" */
  bool has_wrong_bytes;
  int last_site; /* that announced bytes, if they are wrong; else -1 */
} TsMbarrierState;

TsMbarrierState ts_mbarrier_describe(TsMachine *machine, uint32_t address);

/* Asynchronous copies (copies.c, tma.c). */

/* Writes @size bytes: @taken of them from @from, and then zeros. Returns them. */
TsBytes ts_cp_async(TsAgent *agent, uint32_t to, uint64_t from, int size, int taken);
void ts_cp_async_arrive(TsAgent *agent, uint32_t mbarrier, bool increments);

/* The shared-memory end of a copy that reports to an mbarrier. */
typedef struct {
  uint32_t address, mbarrier;
  uint32_t multicast; /* a bit for each CTA; 0 for the one that the address names */
  bool is_paired;     /* cta_group::2: the mbarrier is in the CTA of each pair that it names */
} TsDestination;

void ts_bulk_load(TsAgent *agent, const TsDestination *to, uint64_t from, uint32_t size);
void ts_bulk_store(TsAgent *agent, uint64_t to, uint32_t from, uint32_t size,
                   const TsReduction *reduction);
void ts_bulk_send(TsAgent *agent, const TsDestination *to, uint32_t from, uint32_t size,
                  const TsReduction *reduction);
void ts_st_async(TsAgent *agent, const TsDestination *to, int size, TsBytes from,
                 const TsReduction *reduction);

typedef struct {
  const PtxTensorMap *map;
  int dimensions;
  int32_t at[TS_MAX_TENSOR_DIMENSIONS];
  bool has_four_rows; /* gather4 and scatter4: @at is a column and four rows */
} TsBox;

void ts_tma_load(TsAgent *agent, const TsDestination *to, const TsBox *box);
void ts_tma_store(TsAgent *agent, const TsBox *box, uint32_t from, const TsReduction *reduction);

/* Matrices in registers (matrices.c, mma-sync.c, wgmma.c). */

typedef enum { TS_M8N8_B16, TS_M8N16_B8, TS_M16N16_B8, TS_M16N8_B8 } TsMatrixShape;

typedef struct {
  TsMatrixShape shape;
  int registers; /* each takes the addresses of 8 lanes */
  bool transposes;
  int packed_bits; /* 4 or 6 if a row's 16 elements are packed at its start; else 0 */
} TsMatrixAccess;

/* These point @origins, which may be NULL, at those of each lane's row. */
void ts_ldmatrix(TsAgent *warp, const TsMatrixAccess *access, const uint32_t *addresses,
                 TsRegister *const *registers, const TsOrigin **origins);
void ts_stmatrix(TsAgent *warp, const TsMatrixAccess *access, const uint32_t *addresses,
                 TsRegister *const *registers, const TsOrigin **origins);
void ts_movmatrix(TsRegister *to, TsRegister *from);

typedef struct {
  TsNumber a, b, c, d;
  bool saturates;
} TsMmaTypes;

typedef struct {
  const TsRegister *data;
  int byte, thread;
} TsScaleSelector;

typedef struct {
  TsMmaTypes types;
  int m, k;         /* N is 8 */
  bool is_in_bytes; /* each 4-bit or 6-bit element has a byte to itself */
  int n_scales;     /* for each row; 0 if it has no block scaling */
  TsNumber scale_type;
  TsScaleSelector scales[2];
  TsRegister *const *d, *const *a, *const *b, *const *c; /* an f64 takes two */
} TsMmaSync;

void ts_mma_sync(TsAgent *warp, const TsMmaSync *mma);

typedef struct {
  TsMmaTypes types;
  int n;
  bool accumulates, is_a_in_registers, transposes[2], negates[2];
  uint64_t descriptors[2];
  struct {
    TsRegister *const *d, *const *a;
  } warps[4];
} TsWgmma;

void ts_wgmma_fence(TsAgent *agent);
/* The registers of D in each thread. Stops if there is no such instruction. */
int ts_wgmma_count_registers(const TsAgent *agent, TsMmaTypes types, int n);
/* The executor must keep D from the kernel until the wait. */
void ts_wgmma(TsAgent *warpgroup, const TsWgmma *mma);

/* Tensor memory (tmem.c, tmem-transfers.c, tcgen05.c). @ctas is the cta_group. A pair is two CTAs
 * whose ranks differ only in bit 0, and each allocates and frees its own columns. */

/* Stops unless the kernel may use this cta_group. */
void ts_tcgen05_check_group(const TsAgent *agent, int ctas);
/* False if there is no room yet. */
bool ts_tcgen05_alloc(TsAgent *warp, int ctas, uint32_t slot, int columns, bool is_exclusive);
void ts_tcgen05_dealloc(TsAgent *warp, int ctas, uint32_t address, int columns, bool is_exclusive);
void ts_tcgen05_relinquish(TsAgent *warp, int ctas);

typedef struct {
  PtxLoadShape shape;
  int repeat;
  int split; /* of 16x32bx2: the column offset of the second half */
  uint32_t address;
  bool packs; /* a register is the low halves of two columns */
} TsTmemAccess;

/* The registers that each thread loads or stores. Stops if there is no such instruction. */
int ts_tcgen05_count_registers(const TsAgent *agent, const TsTmemAccess *access);
/* A strict executor must keep @registers from the kernel until the wait. */
void ts_tcgen05_ld(TsAgent *warp, const TsTmemAccess *access, TsRegister *const *registers);
void ts_tcgen05_st(TsAgent *warp, const TsTmemAccess *access, TsRegister *const *registers);
void ts_tcgen05_wait_ld(TsAgent *agent);
void ts_tcgen05_wait_st(TsAgent *agent);

typedef enum {
  TS_CP_128X256B,
  TS_CP_128X128B,
  TS_CP_64X128B_02_13,
  TS_CP_64X128B_01_23,
  TS_CP_32X128B,
  TS_CP_4X256B,
} TsTmemCopyShape;

void ts_tcgen05_cp(TsAgent *agent, int ctas, TsTmemCopyShape shape, uint32_t to,
                   uint64_t descriptor);
void ts_tcgen05_mma(TsAgent *agent, int ctas, const PtxTcgen05Mma *mma);
/* Arrives at the place of @mbarrier in each CTA whose rank is a bit of @mask. */
void ts_tcgen05_commit(TsAgent *agent, int ctas, uint32_t mbarrier, uint32_t mask);
