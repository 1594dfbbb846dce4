/* The machine's state, and what its instructions share.
 *
 * An asynchronous instruction takes effect at once, and leaves a stamp on the memory that it
 * touches. Each agent has vector clocks of the stamps that it may rely on, which only the proper
 * waits, fences and barriers advance. So a missing one is found whatever order the agents run in,
 * even where hardware would let it pass. */
#pragma once

#include "machine/clock.h"
#include "machine/machine.h"

#define SHARED_END (TS_SHARED_START + TS_RUBIN_SHARED_BYTES)
#define OFFSET_MASK ((1U << TS_RANK_SHIFT) - 1)
#define CHUNK_SHIFT 4
#define TMEM_LANES 128
#define TMEM_COLUMNS TS_RUBIN_COLUMNS
#define TMEM_BAND 16                  /* lanes that are always touched together */
#define TMEM_PITCH (TMEM_COLUMNS + 4) /* the padding is for the host's cache */
#define TMEM_UNIT 32                  /* columns */
#define REMEMBERED_GROUPS 32

/* Kinds of access, each ordered by its own means. The first three are TsGroupKind's. */
typedef enum {
  BY_CP_ASYNC,
  BY_BULK,   /* what a bulk store reads */
  BY_WGMMA,  /* the agent is the warpgroup's first, and the time counts its groups */
  BY_THREAD, /* a thread's own loads and stores */
  BY_PROXY,  /* the same, as far as a fence.proxy.async has followed them */
  BY_TMA,    /* the agent is an mbarrier, and the time its phase */
  BY_TMEM_STORE,
  BY_TMEM_LOAD,
  BY_MMA, /* and by tcgen05.cp */
  N_CHANNELS,
} Channel;

typedef struct {
  int32_t agent;
  uint8_t channel, lane;
  bool is_strong;
  bool is_write; /* among readers: a strong write that a later one did not follow */
  int32_t time;  /* 0 for no access */
  int32_t site;
} Stamp;

typedef struct {
  Stamp stamp;
  uint32_t next; /* in the machine's readers; 0 for none */
} Reader;

/* The last write to a piece of shared memory, or to a column of a band of tensor memory, and the
 * reads since then that no later read is known to follow. */
typedef struct {
  Stamp written;
  Reader read;
} Accesses;

/* The stamps that an agent may rely on. Its own times are kept apart, so that agents which have
 * passed the same barriers have the same clocks. */
typedef struct {
  TsClock *clocks[N_CHANNELS];
  int32_t own[N_CHANNELS];
} Knowledge;

struct TsHandover {
  TsBarrierPhase name;           /* with the phase that is under way */
  TsClock *clocks[N_CHANNELS];   /* the join of the arrivers' clocks */
  TsClock *own[N_CHANNELS];      /* their own times, in this phase */
  TsClock *released[N_CHANNELS]; /* both, as they were when the last phase completed */
};

typedef struct {
  int number; /* in the order of their first initialisation */
  uint32_t address;
  Stamp initialised;
  int initialisation; /* the machine's count of them, before this one's */
  bool is_valid;
  int count, missing; /* arrivals in a phase, and those still to come */
  int bytes;          /* still to come */
  int64_t received;   /* bytes, in this phase */
  int32_t phase;      /* it goes on counting after mbarrier.inval */
  int32_t first_phase;
  int announced_at; /* the site */
  TsHandover handover;
} Mbarrier;

typedef struct {
  int columns; /* 0 unless one starts here */
  Stamp made;
  bool is_exclusive;
} Allocation;

typedef struct {
  int rank;
  bool has_exited, has_visitors, has_relinquished;
  uint32_t allocated; /* a bit for each TMEM_UNIT columns */
  Allocation allocations[TMEM_COLUMNS / TMEM_UNIT];
  Stamp last_allocated;

  /* A chunk is checked whole until a narrower access splits it. After s splits, its pieces are in
   * shared_accesses[s]. */
  uint8_t splits[SHARED_END / TS_CHUNK];
  Accesses *shared_accesses[CHUNK_SHIFT + 1];
  Accesses tmem_accesses[TMEM_LANES / TMEM_BAND][TMEM_COLUMNS]; /* zero outside allocations */

  /* As on a GPU, nothing clears these. */
  uint8_t shared[SHARED_END];
  uint32_t tmem[TMEM_LANES][TMEM_PITCH];
  TsOrigin shared_origins[SHARED_END];
  TsOrigin tmem_origins[TMEM_LANES][TMEM_PITCH][4];
} Cta;

struct TsAgent {
  TsMachine *machine;
  Cta *cta;
  int index;     /* in the cluster */
  int thread;    /* its first, in its CTA */
  int warpgroup; /* the index of that one's first agent */
  int site, lane;
  int32_t time;
  int32_t finished[N_CHANNELS]; /* its own accesses that it has committed or waited for */
  int32_t n_groups[TS_N_GROUP_KINDS], group_times[TS_N_GROUP_KINDS][REMEMBERED_GROUPS];
  uint32_t n_arrivals, n_copy_arrivals;
  Knowledge known;
  Knowledge fenced;     /* known at its last tcgen05.fence::after_thread_sync */
  int fenced_mbarriers; /* initialisations before its last fence.mbarrier_init */
  bool has_wgmma_fence, has_multiplied, is_silent;

  /* Its latest run of tcgen05.mma with one accumulator and one shape. */
  struct {
    uint32_t d, shape;
    int32_t since;
  } pipeline;

  /* The descriptor or the address of the A and the B that its MMAs have left in the collector. */
  struct {
    bool is_filled;
    uint64_t operand;
  } collectors[2];
};

typedef struct TensorCore TensorCore;

struct TsMachine {
  TsExecutor *executor;
  const TsLaunch *launch;
  bool is_strict;
  TsObserver *observer;
  int n_ctas, agents_in_cta;
  int cta_group;                  /* of the kernel's tcgen05 instructions; 0 before the first */
  Cta *ctas[TS_MAX_CLUSTER_CTAS]; /* made when first needed */
  TsAgent *agents;
  GHashTable *mbarriers; /* by address */
  int n_initialisations, n_syncs;
  GArray *readers;
  uint32_t free_reader;
  int last_buffer;
  GHashTable *reported;     /* the kinds and sites of faults */
  TsFaultPlace fault_place; /* of the next fault */
  TsClockCache joins[N_CHANNELS];
  TensorCore *core;
};

/* machine.c */

/* A fault that the run may outlast. It is passed on once for each pair of sites within an agent,
 * and once between agents. */
void ts_agent_report(const TsAgent *agent, TsFaultKind kind, const Stamp *other, const char *format,
                     ...) G_GNUC_PRINTF(4, 5);

bool ts_agent_has_reported(const TsAgent *agent, TsFaultKind kind, const Stamp *other);

/* footprints.c */

typedef struct {
  Stamp stamp;
  bool writes;
} Side;

static inline TsCulprit ts_culprit_of(Stamp stamp) {
  return (TsCulprit){stamp.channel == BY_TMA || !stamp.time ? -1 : (int)stamp.agent, stamp.lane,
                     stamp.site};
}

/* Says where the next fault is, should there be one. @other has no time if there is none. */
void ts_place_fault(const TsAgent *agent, TsStorage storage, const Cta *cta, TsRange bytes,
                    Side own, Side other);

static inline void ts_forget_fault_place(const TsAgent *agent) {
  agent->machine->fault_place.storage = TS_IN_REGISTERS;
}

static inline TsPlaceName ts_name_address(const TsAgent *agent, uint32_t address) {
  return agent->machine->executor->name_shared(agent->machine->executor, address & OFFSET_MASK);
}

static inline Cta *ts_find_cta(const TsAgent *agent, int rank) {
  if (rank < 0 || rank >= agent->machine->n_ctas)
    ts_agent_stop(agent, TS_FAULT_BOUNDS, _("the cluster has no CTA %d"), rank);
  return agent->machine->ctas[rank];
}

/* The agent of the thread that is @threads after @first's first. */
static inline TsAgent *ts_agent_after(TsAgent *first, int threads) {
  return first + threads / first->machine->executor->agent_width;
}

static inline void ts_notify_write(const TsAgent *agent, TsWrite write) {
  TsObserver *observer = agent->machine->observer;
  write.site = agent->site;
  write.agent = agent->index;
  if (observer && observer->wrote && write.origins)
    observer->wrote(observer, &write);
}

static inline TsRunListener *ts_listener_of(const TsAgent *agent) {
  return agent->machine->observer ? agent->machine->observer->listener : NULL;
}

/* listening.c. The macros take the members of a TsTouch or a TsSync, and cost next to nothing when
 * nothing listens. */

void ts_tell_touch(const TsAgent *agent, TsTouch *touch);
void ts_tell_sync(const TsAgent *agent, TsSync *sync);

#define TELL_TOUCH(agent, ...)                                                                     \
  (G_UNLIKELY(ts_listener_of(agent)) ? ts_tell_touch(agent, &(TsTouch){__VA_ARGS__}) : (void)0)
#define TELL_SYNC(agent, ...)                                                                      \
  (G_UNLIKELY(ts_listener_of(agent)) ? ts_tell_sync(agent, &(TsSync){__VA_ARGS__}) : (void)0)

/* Of @touch, which has just been written to @address in global memory. */
void ts_tell_store(const TsAgent *agent, TsTouch touch, uint64_t address);

/* Of @columns in a band of lanes. */
void ts_tell_band(const TsAgent *agent, TsTouch touch, const Cta *cta, int lane, int column,
                  int columns);

/* ordering.c */

static inline int ts_own_number(const TsAgent *agent, Channel channel) {
  return channel == BY_WGMMA ? agent->warpgroup : agent->index;
}

static inline Stamp ts_stamp(const TsAgent *agent, Channel channel) {
  return (Stamp){ts_own_number(agent, channel), channel, agent->lane,
                 .time = channel == BY_WGMMA ? agent->n_groups[BY_WGMMA] + 1 : agent->time,
                 agent->site};
}

/* See TsWrite. */
static inline uint64_t ts_batch(const TsAgent *agent, Stamp stamp) {
  uint64_t count = stamp.channel == BY_TMA ? (uint64_t)stamp.agent << 32 | (uint32_t)stamp.time
                   : stamp.channel == BY_CP_ASYNC
                       ? agent->n_groups[BY_CP_ASYNC] + agent->n_copy_arrivals
                       : agent->n_arrivals;
  return (uint64_t)(stamp.channel + 1) << 56 | count;
}

/* @knowledge is @agent's known or fenced. */
static inline bool ts_covers(const TsAgent *agent, const Knowledge *knowledge, Stamp stamp) {
  return ts_clock_time(knowledge->clocks[stamp.channel], stamp.agent) >= stamp.time ||
         (stamp.agent == ts_own_number(agent, stamp.channel) &&
          knowledge->own[stamp.channel] >= stamp.time);
}

static inline bool ts_knows(const TsAgent *agent, Stamp stamp) {
  return ts_covers(agent, &agent->known, stamp);
}

/* Adds 1 to an agent's time or an mbarrier's phase, and returns what it was. */
int32_t ts_advance(const TsAgent *agent, int32_t *time);

/* Advances the agent's time, so that others can learn what it has done. Returns the old time. */
int32_t ts_tick(TsAgent *agent);

void ts_handover_clear(TsHandover *handover);

/* Notes a read. It replaces an earlier one that it follows, since what follows it follows that. */
void ts_add_reader(const TsAgent *agent, Accesses *accesses, Stamp stamp);
void ts_drop_readers(TsMachine *machine, Accesses *accesses);

static inline Reader *ts_next_reader(const TsMachine *machine, const Reader *reader) {
  return reader->next ? &g_array_index(machine->readers, Reader, reader->next) : NULL;
}

/* What is missing for @agent to follow the access at @stamp, or NULL. */
const char *ts_missing_for_shared(const TsAgent *agent, Stamp stamp, bool needs_proxy_fence);

/* Reports a race unless @agent may now follow the access at @earlier. */
void ts_order_tmem(const TsAgent *agent, Stamp earlier);

/* shared.c */

typedef struct {
  Cta *cta;
  uint32_t offset;
} SharedPlace;

/* Stops unless @size bytes at @address exist, and it is a multiple of @alignment. */
SharedPlace ts_shared_locate(const TsAgent *agent, uint32_t address, uint32_t size, int alignment);

/* Up to a chunk, whose address is a multiple of its size. */
TsBytes ts_shared_read(const TsAgent *agent, SharedPlace place, int size, Stamp stamp);
void ts_shared_write(const TsAgent *agent, SharedPlace place, int size, TsBytes from, Stamp stamp,
                     const TsTensorMap *map);

/* The last write to any of @size bytes that is not @known; or else one of time 0. */
Stamp ts_shared_last_write(SharedPlace place, int size, Stamp known);

/* global.c. These take any size. @origins and @reduction may be NULL. */

const uint8_t *ts_global_read(const TsAgent *agent, uint64_t address, int size, TsOrigin *origins);
void ts_global_write(const TsAgent *agent, uint64_t address, int size, TsBytes from,
                     const TsReduction *reduction);
void ts_global_check_alignment(const TsAgent *agent, uint64_t address, int alignment);

/* mbarrier.c */

/* Once its use, from the async proxy if @is_async, is known to be in order. */
Mbarrier *ts_mbarrier_find(const TsAgent *agent, uint32_t address, bool is_async);
void ts_mbarrier_update(Mbarrier *mbarrier, TsAgent *agent, TsArrival arrival);

/* copies.c */

/* One CTA's part of a copy that reports to an mbarrier. */
typedef struct {
  uint32_t address;
  Mbarrier *mbarrier;
  Stamp stamp;
} Delivery;

/* Returns how many CTAs get it. */
int ts_list_deliveries(const TsAgent *agent, const TsDestination *to,
                       Delivery deliveries[TS_MAX_CLUSTER_CTAS]);

/* Its mbarrier gets the @bytes that have come. */
void ts_end_delivery(TsAgent *agent, const Delivery *delivery, TsAct act, int bytes);

/* Reads a chunk, and stores its first @size bytes. */
void ts_bulk_store_chunk(const TsAgent *agent, uint64_t to, SharedPlace from, int size,
                         const TsReduction *reduction);

/* tmem.c */

typedef enum { TMEM_READ, TMEM_WRITE, TMEM_UPDATE } TmemUse;

/* Checks an access to @columns of the band of lanes at @lane, and stamps it. A read of what nothing
 * wrote marks the origins there. */
void ts_tmem_touch(const TsAgent *agent, Cta *cta, int lane, int column, int columns,
                   Channel channel, TmemUse use);
void ts_tmem_reset(Cta *cta);

/* Tells the observer of a write to @columns of one lane. */
void ts_tmem_notify(const TsAgent *agent, const Cta *cta, int lane, int column, int columns,
                    Channel channel);

static inline bool ts_is_sentinel(const TsAgent *agent, uint32_t word) {
  return word && word == agent->machine->launch->sentinel;
}
