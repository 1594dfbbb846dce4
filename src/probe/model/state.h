/* The CPU model of a GPU: a cluster of one or two CTAs, whose threads are fibers.
 *
 * An asynchronous instruction takes effect at once, and leaves a stamp on the memory that it
 * touches. Each thread has a vector clock of the stamps that it may rely on, which only the proper
 * waits, fences and barriers advance. So a missing one is found whatever order the threads run in,
 * even where hardware would let it pass. */
#pragma once

#include "probe/driver.h"
#include "probe/kernels/instructions.h"
#include "probe/machine.h"
#include "probe/model/fiber.h"

#define WARP 32
#define WARPGROUP 128
#define MOST_THREADS 256 /* in the cluster */
#define MOST_BARRIERS 8
#define SHARED_START 0x400 /* the driver keeps the first KiB */
#define SHARED_END (228 << 10)
#define TMEM_LANES 128
#define TMEM_COLUMNS 512
#define TMEM_BAND 16 /* lanes that are always touched together */
#define SENTINEL (TS_SAMPLE_SENTINEL * 0x01010101u)

/* Kinds of access, each ordered by its own means. */
typedef enum {
  BY_THREAD, /* a thread's own loads and stores */
  BY_PROXY,  /* the same, as far as a fence.proxy.async has followed them */
  BY_CP_ASYNC,
  BY_TMA, /* the agent is an mbarrier, and the time its phase */
  BY_TMEM_STORE,
  BY_TMEM_LOAD,
  BY_MMA,
  N_CHANNELS,
} Channel;

typedef struct {
  uint8_t channel, agent;
  int16_t time; /* 0 for no access */
} Stamp;

typedef struct {
  Stamp written, read;
} History;

typedef struct {
  int16_t times[N_CHANNELS][MOST_THREADS];
} Clock;

typedef struct Model Model;
typedef struct Thread Thread;

typedef struct {
  Thread *first, *last;
} Queue;

/* Where threads gather for one collective instruction. */
typedef struct {
  const char *instruction;
  int arrived;
  Queue waiting;
} Meeting;

typedef struct {
  int rank;
  uint32_t address;
  Stamp initialised;
  bool is_fenced;
  int count, missing, bytes; /* arrivals in a phase, those still to come, and bytes still to come */
  int phase;
  Clock gathering, released;
  Queue waiting;
} Barrier;

typedef struct {
  int rank;
  Meeting meeting;
  int first_column, columns; /* of its allocation */
  Stamp allocated;
  bool has_relinquished;
  History shared_history[SHARED_END / TS_CHUNK];
  History tmem_history[TMEM_LANES / TMEM_BAND][TMEM_COLUMNS];
  /* From here on, nothing is cleared between launches. */
  uint8_t shared[SHARED_END];
  uint32_t tmem[TMEM_LANES][TMEM_COLUMNS + 4]; /* the padding is for the host's cache */
} Cta;

struct Thread {
  Model *model;
  Cta *cta;
  TsFiber *fiber;
  Thread *next;
  int index;               /* in the cluster */
  const char *instruction; /* the one that it is in */
  void *operands;          /* of that, if it is collective */
  bool has_exited;
  bool may_have_diverged;

  int16_t time;
  int16_t finished[N_CHANNELS]; /* its own accesses that it has committed or waited for */
  bool has_wgmma_fence, has_multiplied;

  /* Its latest run of tcgen05.mma with one accumulator and one shape. */
  struct {
    uint32_t d, shape;
    int16_t since;
  } pipeline;

  /* Registers that an instruction in flight will fill. */
  uint32_t *pending, pending_values[PTX_MOST_ACCUMULATORS];
  int pending_count;
  bool is_pending_committed;

  Clock known;
  Clock fenced; /* known at its last tcgen05.fence::after_thread_sync */
};

/* One step of A or B as numbers: [k][row]. */
typedef struct {
  float at[TS_STEP_BYTES][TS_SAMPLE_MAX_EXTENT + 8];
} Factor;

struct Model {
  TsMachine machine;
  TsFiber *host, *fibers[MOST_THREADS];
  uint8_t *global;
  Factor a, b;
  uint32_t d[64][TS_SAMPLE_MAX_EXTENT + 8];

  TsKernelFunction *kernel;
  const TsKernelParameters *parameters;
  int ctas, threads_in_cta, shared_bytes;
  size_t global_bytes;
  char *fault;
  uint64_t nanoseconds;
  Queue ready;
  Meeting warps[MOST_THREADS / WARP], warpgroups[MOST_THREADS / WARPGROUP], cluster, allocators;
  int barrier_count;
  Barrier barriers[MOST_BARRIERS];
  Cta cta[2];
  Thread threads[MOST_THREADS];
};

/* threads.c */

/* Runs the kernel until it ends or is stopped, which sets the model's fault. */
void ts_model_run(Model *model);

extern _Thread_local Thread *ts_model_thread;

/* The thread that is running, which now starts @instruction. */
static inline Thread *ts_model_begin(const char *instruction) {
  ts_model_thread->instruction = instruction;
  return ts_model_thread;
}

/* The same for an instruction that is .aligned. */
Thread *ts_model_begin_aligned(const char *instruction);

G_NORETURN void ts_model_stop(const Thread *thread, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Waits for @count threads. True in the last to come, which does the work before any other goes on.
 */
bool ts_model_meet(Thread *thread, Meeting *meeting, int count, void *operands);

/* The same for its warp. The last to come gets the warp's first thread, and the others NULL. */
Thread *ts_model_meet_warp(Thread *thread, void *operands);

void ts_model_sleep(Thread *thread, Queue *queue);
void ts_model_wake(Model *model, Queue *queue);

/* ordering.c */

typedef enum { GENERIC_PROXY, ASYNC_PROXY } Proxy;

static inline Stamp ts_model_stamp(const Thread *thread, Channel channel) {
  return (Stamp){channel, thread->index, thread->time};
}

static inline bool ts_clock_covers(const Clock *clock, Stamp stamp) {
  return clock->times[stamp.channel][stamp.agent] >= stamp.time;
}

void ts_clock_join(Clock *clock, const Clock *other);

/* Ends the thread's present moment, so that others can learn of it, and returns its time. */
int16_t ts_model_tick(Thread *thread);

/* The offset in @cta's shared memory of an address, which must be aligned. */
uint32_t ts_model_shared_offset(const Thread *thread, uint32_t address, int alignment);

/* These give the 16 bytes at @offset, once the access is known to be in order. */
const uint8_t *ts_model_read_shared(const Thread *thread, Cta *cta, uint32_t offset, Proxy proxy);
uint8_t *ts_model_write_shared(const Thread *thread, uint32_t offset, Stamp stamp);

/* Stops the kernel unless a tcgen05 instruction of @thread may follow the access at @stamp. */
void ts_model_order_tmem(const Thread *thread, Stamp stamp);

/* Holds back @count registers until ts_model_deliver(), and returns where to put their values. */
uint32_t *ts_model_defer(Thread *thread, uint32_t *registers, int count);
void ts_model_deliver(Thread *thread);

/* copies.c */

bool ts_model_encode_tensor_map(TsMachine *machine, TsTensorMap *map, const TsTensorBox *box,
                                GError **error);

/* The arrival of tcgen05.commit. */
void ts_model_commit_to(Thread *thread, int rank, uint32_t address);

/* tmem.c */

/* Checks an access to @columns of a band of lanes, and stamps it. */
void ts_model_touch_tmem(const Thread *thread, Cta *cta, int lane, int column, int columns,
                         Channel channel, bool is_write);
void ts_model_check_group(const Thread *thread, int ctas);

/* product.c */

int ts_model_element_bytes(TsSampleType type);

/* Sets @row of @factor from a step's 32 bytes. */
void ts_factor_set_row(Factor *factor, TsSampleType type, int row, const void *bytes);

/* Reads @rows through a descriptor into @factor, starting at @first_row of it. */
void ts_factor_read(Factor *factor, int first_row, const Thread *thread, Cta *cta,
                    uint64_t descriptor, TsSampleType type, bool mn_major, int rows);

typedef struct {
  TsSampleType type;
  int first_row, rows;       /* of the model's A; a multiple of 4 */
  int first_column, columns; /* rows of its B; a multiple of 8 */
  bool accumulate;
} Product;

/* @d has @pitch words in a row. */
void ts_model_multiply(const Model *model, Product product, uint32_t *d, size_t pitch);
