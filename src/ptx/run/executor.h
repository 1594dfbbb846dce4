/* What the scheduler shares with the instructions. One executor runs one cluster at a time, on one
 * thread of the host, and each warp is an agent of its machine. */
#pragma once

#include "machine/machine.h"
#include "ptx/arithmetic/atomic.h"
#include "ptx/decoder.h"
#include "ptx/run.h"

#include <setjmp.h>

#define N_BARRIERS 16
#define N_POLLS 16
#define QUIET_STALLS 16 /* before time starts to pass, for kernels that give up a wait */
#define SHARED_OFFSET_MASK ((1U << TS_RANK_SHIFT) - 1)

/* A kernel, decoded. Every executor of a run reads it. */
typedef struct {
  const TsPtxRun *run;
  const TsPtxKernel *kernel;
  TsLaunch launch; /* the run's, and then a buffer of the module's variables */
  TsStep *steps;
  uint16_t *costs;           /* of each site, against the step limit */
  const uint16_t *variables; /* see ts_find_variables() */
  bool can_cancel_clusters;
  bool is_serial; /* its clusters may meet in global memory, so their order matters */
  int is_stopped; /* atomic */
} Program;

typedef enum {
  AT_BARRIER,   /* the key is its number */
  AT_WARP_SYNC, /* the key is its lanes */
  AT_CLUSTER_BARRIER,
  AT_WARPGROUP,
  AT_ALLOCATION,
  AT_MBARRIER,    /* the key is its address. From here on, a wait also ends when nothing can run */
  AT_SHARED_FLAG, /* it has read one place twice, and nothing was written in between */
  AT_GLOBAL_FLAG,
} WaitKind;

typedef struct {
  WaitKind kind;
  uint32_t key;
  int site;
} Wait;

/* The last time that an instruction read a flag. */
typedef struct {
  int site;
  uint64_t address, progress;
} Poll;

/* The wgmma that is filling a register. */
typedef struct {
  int32_t group;
  int site;
} Flight;

typedef struct Executor Executor;

typedef struct {
  TsWarpState state;
  Executor *executor;
  TsAgent *agent;
  int rank, index; /* of its CTA, and its own in that */

  /* The lanes of `group` go on together from `pc`, and each of the others from its own. */
  int site, pc, pcs[PTX_WARP];
  uint32_t group, live;
  uint32_t asleep, parked; /* parked lanes wait for others to come to their instruction */
  uint32_t yielded;        /* lanes that have kept the others waiting for long */
  int n_unfair_steps;
  Wait waits[PTX_WARP];
  bool is_deferred; /* the present instruction has not finished */

  bool has_arrived; /* at the barrier where its lanes sleep */
  uint32_t cluster_arrivals,
      cluster_passes; /* lanes: in this phase, and of the last, yet to wait */
  bool has_fenced, has_read_flag;
  int last_test;       /* plus 1: the site of its last test of an mbarrier */
  Poll polls[N_POLLS]; /* by site */

  Flight *in_flight; /* for each slot. The groups up to `landed` are complete */
  int32_t n_wgmma_groups, last_in_flight, landed;

  uint8_t *local; /* each lane's in turn; made when first needed */
  TsOrigin *local_origins;
} Warp;

typedef struct {
  TsHandover *handover;
  int arrived, expected; /* warps. It expects 0 for all that have not exited */
  uint32_t arrivers;     /* a bit for each of those warps */
  int n_votes, n_ayes;   /* threads, of bar.red */
} Barrier;

typedef struct {
  int position[3];
  int n_live; /* warps */
  Barrier barriers[N_BARRIERS];
} Block;

struct Executor {
  TsExecutor parent;
  Program *program;
  TsPtxObserver *observer;
  TsMachine *machine;
  jmp_buf stop;

  int n_ctas, warps_in_cta, n_warps;
  Warp *warps;
  Block blocks[TS_MAX_CLUSTER_CTAS];
  TsHandover *cluster_barrier;
  TsHandover *flags; /* what a release hands to any later acquire */

  int64_t cluster, next_cluster, end_cluster; /* those from the next may be cancelled */
  int64_t steps, work;                        /* the second weighs them by their costs */
  uint64_t progress;                          /* counts what could end a wait */
  int stalls; /* times that nothing could run, since the last progress */
  /* A phase has completed. Copies and MMAs take no time here, so their warp lets the others catch
   * up; or else it could pass two phases before a warp that it does not wait for has seen one. */
  bool ends_turn;
  bool may_give_up; /* the stalls are all at mbarriers */
  uint64_t registers_hash, idle_nanoseconds;

  GArray *faults;     /* of TsFault, whose messages it owns */
  GArray *places;     /* the TsFaultPlace of each of those */
  bool has_new_fault; /* in the present instruction */
  TsFaultPlace hang_place;
  TsFault hang;     /* as things stood before a wait could time out; it may have no message */
  int overrun_site; /* plus 1: the last that ran out of its variable */
  GString *printed;
  GError *error;
};

static inline Warp *ts_warp(TsWarpState *state) { return (Warp *)state; }

static inline int ts_first_lane(uint32_t lanes) { return __builtin_ctz(lanes); }

static inline const TsPtxInstruction *ts_instruction_at(const Executor *executor, int site) {
  return &executor->program->kernel->instructions[site];
}

static inline uint32_t ts_read_word(const Warp *warp, const TsOperand *operand, int lane) {
  return warp->state.slots[operand->slot].bits[lane];
}

static inline bool ts_read_predicate(const Warp *warp, const TsOperand *operand, int lane) {
  return (ts_read_word(warp, operand, lane) != 0) != operand->is_negated;
}

/* Sets a lane of a register to a value that is no element. */
static inline void ts_set_lane(Warp *warp, const TsOperand *operand, int lane, uint64_t value) {
  ts_write_lane(&warp->state, operand, lane, value);
  for (int word = 0; word <= (operand->bits > 32); word++)
    ts_register_clear_origins(&warp->state.slots[operand->slot + word], 1U << lane);
}

/* Has the machine act for one lane. */
static inline TsAgent *ts_lane_agent(const Warp *warp, int lane) {
  ts_agent_move(warp->agent, warp->site, lane);
  return warp->agent;
}

/* cluster.c */

Executor *ts_executor_new(Program *program, TsPtxObserver *observer);
void ts_executor_free(Executor *executor);

/* False if a fault or executor->error has stopped it. */
bool ts_executor_run(Executor *executor, int64_t cluster);

/* lanes.c: which lanes of a warp go next. */

/* Runs some instructions. False if no lane could. */
bool ts_warp_run(Warp *warp);

/* These take @lanes out of the group. Those that sleep go on from the next instruction. */
void ts_jump(Warp *warp, uint32_t lanes, int pc);
void ts_sleep(Warp *warp, uint32_t lanes, WaitKind kind, uint32_t key);

uint32_t ts_sleepers(const Warp *warp, WaitKind kind, uint32_t key);

/* Whether all of @members that have not exited are at this instruction. They are then ordered in
 * memory. If not, the group will run it again once others come. */
bool ts_gather(Warp *warp, uint32_t members);

/* The same for an .aligned instruction, which stops unless @lanes are the whole warp. */
bool ts_gather_warp(Warp *warp, uint32_t lanes);

void ts_notify_executed(const Warp *warp, int site, uint32_t lanes);

/* special.c */

typedef enum { UNKNOWN_REGISTER, FIXED_REGISTER, TIMER_REGISTER } SpecialKind;

SpecialKind ts_special_kind(const char *name);
void ts_load_constant(Warp *warp, const TsPtxConstant *constant);

/* faults.c */

GArray *ts_faults_new(void);
void ts_take_fault(TsExecutor *parent, TsFaultKind kind, const TsCulprit culprits[2], char *reason,
                   bool is_fatal);

/* After an instruction that had a fault, finds all the bytes that it touched. */
void ts_finish_faults(Executor *executor);

/* One that the run outlasts, at the warp's present instruction. @other_site may be -1, and
 * @place NULL. */
void ts_report(const Warp *warp, TsFaultKind kind, int lane, int other_site, const char *reason,
               const TsFaultPlace *place);

/* Names the lanes that sleep, and what they wait for. */
G_NORETURN void ts_report_hang(Executor *executor);

/* A kernel may give up a long wait, and trap. The fault is then the hang that was noted before. */
void ts_note_hang(Executor *executor);
void ts_check_gave_up(const Warp *warp);

G_NORETURN void ts_report_step_limit(Warp *warp);

/* variables.c */

/* For each slot, which shared variable its address is into. NULL if there is nothing to check. */
const uint16_t *ts_find_variables(TsArena *arena, const TsPtxKernel *kernel, const TsStep *steps);

/* Reports an @offset in shared memory that is outside the variable that @operand is into. */
void ts_check_variable(const Warp *warp, const TsOperand *operand, int lane, uint32_t offset);

TsPlaceName ts_name_shared(const TsExecutor *parent, uint32_t offset);

/* addresses.c */

/* An instruction's state space. */
typedef struct {
  TsSpace space;
  bool reaches_cluster; /* .shared::cluster */
} Space;

/* Takes the first. */
Space ts_take_space(TsDecoder *decoder);

typedef struct {
  TsSpace space; /* not generic */
  uint64_t at;
} Address;

Address ts_resolve_generic(uint64_t address);
Address ts_resolve(const Warp *warp, const TsOperand *operand, Space space, int lane);

/* These stop if the address is in another space. */
uint32_t ts_resolve_shared(const Warp *warp, const TsOperand *operand, Space space, int lane);
uint64_t ts_resolve_global(const Warp *warp, const TsOperand *operand, int lane);

/* memory.c */

#define MAX_ACCESS 32 /* bytes */

/* What one lane moves. */
typedef struct {
  uint8_t bytes[MAX_ACCESS];
  TsOrigin origins[MAX_ACCESS];
} Parcel;

/* These take one lane's @size bytes in any space. */
void ts_load(Warp *warp, int lane, Address address, int size, bool is_strong, Parcel *to);
void ts_store(Warp *warp, int lane, Address address, int size, bool is_strong, TsBytes from);

/* Between a lane's bytes and the items of an operand, each of which takes @width of them. */
TsBytes ts_pack(const Warp *warp, const TsOperand *operand, int lane, int width, Parcel *to);
void ts_unpack(Warp *warp, const TsOperand *operand, int lane, int width, const Parcel *from);

/* Whether @operand has @count items, each of at least @width bytes. If not, the operands are bad.
 */
bool ts_expect_items(TsDecoder *decoder, const TsOperand *operand, int count, int width);

/* Takes a type and a vector's length, which must suit @operand, and gives their @size. */
bool ts_take_vector(TsDecoder *decoder, const TsOperand *operand, TsPackedType *type, int *size);

/* Takes what only advises a cache. True if there is then a cache policy as the last operand. */
bool ts_take_cache_hints(TsDecoder *decoder);

/* The bits that count in the instruction's mask of CTAs; 0 if it has none. */
static inline uint32_t ts_take_multicast(TsDecoder *decoder) {
  int width = ts_take_one_of(
      decoder, "multicast::cluster multicast::cluster::16b multicast::cluster::32b", -1);
  return width < 0 ? 0 : width < 2 ? UINT16_MAX : UINT32_MAX;
}

typedef struct {
  bool is_strong, acquires, releases;
} Semantics;

Semantics ts_take_semantics(TsDecoder *decoder);

/* Before a strong write, and after a strong read. The latter may put @lanes to sleep. */
void ts_release(Warp *warp, Semantics semantics);
void ts_acquire(Warp *warp, Semantics semantics, uint32_t lanes, Address polled);

/* An access of each space that is in use, as the lanes fill them in. */
typedef struct {
  TsWarpAccess shared, global;
} Accesses;

void ts_accesses_begin(Accesses *accesses, const Warp *warp, int bytes, bool stores);
void ts_accesses_add(Accesses *accesses, int lane, Address address, const TsOrigin *origins);
void ts_accesses_notify(const Accesses *accesses, const Warp *warp);

/* atomics.c */

typedef struct {
  TsAtomicOp op;
  TsPackedType type;
  bool is_global;
} Atomic;

/* Takes the operation. False if there is none. */
bool ts_take_atomic_op(TsDecoder *decoder, Atomic *atomic);

/* A TsReduction's function, for an Atomic. */
void ts_reduce(const void *atomic, uint8_t *to, const uint8_t *from, int size);

/* barriers.c */

/* Lanes have exited, and no barrier waits for them any longer. */
void ts_barriers_forget(Warp *warp);

/* system-calls.c */

void ts_call_system(Warp *warp, int lane, const char *name, const TsOperand *arguments);

/* copies.c */

/* commit_group, wait_group or wait_all. */
TsStepFunc *ts_decode_group(TsDecoder *decoder, TsGroupKind kind);

/* wgmma.c */

/* Before an instruction of a warp with a wgmma in flight. */
void ts_check_in_flight(Warp *warp, const TsStep *step);

/* matrices.c */

/* Points @registers at each 32-bit word of an operand's items, each of which has @words. */
void ts_list_registers(const Warp *warp, const TsOperand *operand, int words,
                       TsRegister **registers);

bool ts_take_aligned(TsDecoder *decoder);
bool ts_are_mma_types(TsMmaTypes types);

/* Takes a shape such as m16n8k16. */
bool ts_take_shape(TsDecoder *decoder, int shape[3]);

/* A decoder for each opcode, by its first word. */
typedef TsStepFunc *Decode(TsDecoder *decoder);

Decode ts_decode_branch, ts_decode_call, ts_decode_return, ts_decode_trap, ts_decode_advice;
Decode ts_decode_cvta, ts_decode_mapa, ts_decode_isspacep;
Decode ts_decode_ld, ts_decode_st, ts_decode_atomic, ts_decode_st_async;
Decode ts_decode_shfl, ts_decode_vote, ts_decode_match, ts_decode_redux, ts_decode_elect;
Decode ts_decode_barrier, ts_decode_fence, ts_decode_mbarrier;
Decode ts_decode_cp, ts_decode_bulk, ts_decode_tensormap, ts_decode_cluster_launch;
Decode ts_decode_matrix_move, ts_decode_mma, ts_decode_wgmma, ts_decode_wmma, ts_decode_tcgen05;
