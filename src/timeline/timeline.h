/* What one cluster did with its data, and in which order. A user's kernel has one in its report,
 * and the sample GEMM has one from ts_sample_timeline() (trace/timeline.h). It is always simulated.
 *
 * The events are in one order that the kernel's barriers allow, with each producer as far ahead as
 * it can get. That is order, never cycles. A *moment* is the index of the latest event that has
 * happened, or -1 before the first. An index of an event, role, buffer, stage or tensor is into
 * the timeline's own array. A CTA is its rank in the cluster. */
#pragma once

#include "machine/blocks.h"
#include "machine/listener.h"

#define TS_MAX_EVENTS 20000

/* What an event is for. A role may have several. */
typedef enum {
  TS_DUTY_PRODUCER, /* it brings inputs from global memory */
  TS_DUTY_MMA,      /* it multiplies, or fetches the operands for that */
  TS_DUTY_COMPUTE,  /* other work on the way: a softmax, or a product with no tensor core */
  TS_DUTY_EPILOGUE, /* it takes results out */
  TS_N_DUTIES,
} TsDuty;

/* What does a role's work. */
typedef enum { TS_UNIT_WARPS, TS_UNIT_TMA, TS_UNIT_CP_ASYNC, TS_UNIT_TENSOR_CORE } TsWorkUnit;

/* Some blocks. Those that together make one box have been joined. */
typedef struct TsHeld TsHeld;
struct TsHeld {
  int tensor;
  TsBlock block;
  const TsHeld *next; /* older; may be NULL */
};

typedef enum {
  TS_STATUS_EMPTY,
  TS_STATUS_FILLING, /* a copy is on its way, or an accumulator has more terms to come */
  TS_STATUS_FULL,
  TS_STATUS_READING,
  TS_STATUS_DRAINED, /* its last reader has finished; `held` is what it had */
} TsStatus;

typedef struct {
  int event; /* from which it holds; -1 at the start */
  TsStatus status;
  const TsHeld *held; /* NULL for nothing */
  int by;             /* the event that is at work on it, or else the last that was; or -1 */
  int fills;          /* of a stage: how many have begun */
  uint32_t allocated; /* of tensor memory as a whole: a bit for each 32 columns */
} TsTimelineState;

/* The states of one thing, in order. It may have none. */
typedef struct {
  int count;
  const TsTimelineState *states;
} TsStates;

/* A binary search. Never NULL: before the first state, a thing is empty. */
const TsTimelineState *ts_state_at(const TsStates *states, int moment);

/* One of the launch's tensors, or an MMA's product that is never stored whole, such as "(Q·K)". A
 * product that is stored goes by the name and the coordinates of where it is stored. */
typedef struct {
  const char *name;
  int rank, bits; /* of an element in global memory; 0 for a product */
  int64_t shape[TS_MAX_TENSOR_RANK];
  const char *dtype; /* may be NULL */
  bool is_global;
  TsStates read, stored; /* `held` is all that has been so far. No states if nothing ever is */
} TsTimelineTensor;

/* "warps 4–7", from a bit for each. */
const char *ts_word_warps(TsArena *arena, uint32_t warps);

/* A row of the timeline: warps that work together, or an asynchronous unit. */
typedef struct {
  const char *name; /* "Producer", "MMA + epilogue", "TMA", "Tensor core" */
  const char *who;  /* "warps 4–7", "one thread of warp 0"; NULL for a unit */
  TsWorkUnit unit;
  unsigned duties; /* a bit for each TsDuty */
  int cta;
  uint32_t warps;     /* a bit for each; 0 for a unit */
  bool is_elected;    /* one thread of each does its work */
  TsStates registers; /* no states if its registers never hold a tensor */
} TsTimelineRole;

typedef struct {
  int buffer, number; /* in that, from 0 */
  /* Shared memory: bytes from `start`, an address with no rank. Tensor memory: `size` columns from
   * column `start`, in `lanes` from `first_lane`. */
  int start, size, first_lane, lanes;
  int piece, period; /* bytes, if stages interleave: it has a piece in each period. Else 0 */
  TsStates states;
} TsTimelineStage;

/* A ring of stages in one CTA, or a single one. Buffers may overlap where a kernel reuses memory:
 * a stage then becomes empty when another is written over it. */
typedef struct {
  TsStorage storage; /* shared or TMEM */
  int cta, tensor;
  int first_stage, n_stages;
  int bits;           /* of an element there */
  const char *dtype;  /* may be NULL */
  const char *layout; /* of one stage, as an expression in elements; may be NULL */
  int tile; /* its index in a report's tiles; for the sample, its ts_stage_index(); or -1 */
} TsTimelineBuffer;

/* One end of a move. */
typedef struct {
  TsStorage storage;
  bool is_tensor_core; /* and then the rest means nothing */
  int cta;             /* unless it is global */
  int stage;           /* in shared or tensor memory; else -1 */
  int role;            /* whose registers; else -1 */
} TsEnd;

/* A block on its way. A multicast is one for each CTA that gets it. An MMA has one into the tensor
 * core for each operand, and one out of it for D. */
typedef struct {
  int tensor;
  TsBlock block;
  TsEnd from, to;
  TsMmaPart part;
  const struct TsElements *elements; /* private */
} TsTransfer;

typedef enum {
  TS_EVENT_MOVE,     /* warps load or store */
  TS_EVENT_ISSUE,    /* they start a copy, which has not moved anything yet */
  TS_EVENT_COPY,     /* that copy is done. Its role is a unit's */
  TS_EVENT_MULTIPLY, /* warps run MMAs, or start asynchronous ones */
  TS_EVENT_PRODUCT,  /* the asynchronous ones are done. Its role is the tensor core */
  TS_EVENT_ALLOCATE, /* tensor memory. From here on, an event has no transfers */
  TS_EVENT_FREE,
  TS_EVENT_STUCK, /* a wait that never ends */
  TS_EVENT_FAULT, /* at an instruction that moved nothing */
} TsEventKind;

/* All of one kind that a role does between two barriers. */
typedef struct {
  TsEventKind kind;
  TsDuty duty;
  int role;
  uint32_t warps; /* that run it, or that started it */
  int partner;    /* the other of an asynchronous start and its end, which share transfers; or -1 */
  int site;       /* its first instruction; -1 in the sample */
  const char *op; /* "TMA", "cp.async", "ldmatrix", "wgmma", "tcgen05.ld", "st.global" */
  const char *where;    /* "kernels.cu:12" or "line 98"; NULL in the sample */
  const char *title;    /* "Fill stage 2" */
  const char *sentence; /* whole, with its full stop */
  const char *fault;    /* the message of a fault that was found here; or NULL */
  int n_transfers;      /* an MMA lacks those whose values have lost their origins */
  const TsTransfer *transfers;
} TsTimelineEvent;

static inline bool ts_event_is_end(const TsTimelineEvent *event) {
  return event->kind == TS_EVENT_COPY || event->kind == TS_EVENT_PRODUCT;
}

/* A barrier at work: `to` needs what `from` wrote, or overwrites what it read, and waits for that.
 * The two may be of one role, as at a __syncthreads. */
typedef struct {
  int from, to;               /* events; from < to */
  bool frees;                 /* `to` overwrites; or else it reads */
  int stage;                  /* that it is about */
  int signal_site, wait_site; /* -1 in the sample */
  const char *barrier; /* "mbarrier at byte 8 of full", "cp.async.wait_group, then barrier 0" */
  const char *meaning; /* "stage 2 is full", "stage 2 is free" */
} TsSignal;

typedef struct {
  TsStates tensor_core; /* READING while it multiplies: `by` is the event, and has the operands */
  TsStates tmem;        /* `allocated`. No states if the kernel has no tensor memory */
} TsTimelineCta;

typedef struct {
  TsArena *arena; /* holds it all: ts_arena_hold() or ts_arena_ref() keeps it */
  int n_tensors, n_roles, n_buffers, n_stages, n_events, n_signals, n_ctas;
  int tmem_columns; /* that an SM has */
  const TsTimelineTensor *tensors;
  const TsTimelineRole *roles;     /* by CTA, and then in the order that data flows */
  const TsTimelineBuffer *buffers; /* by CTA; shared memory by address, then tensor memory */
  const TsTimelineStage *stages;
  const TsTimelineEvent *events;
  const TsSignal *signals; /* in the order of `to` */
  const TsTimelineCta *ctas;
  bool is_cut; /* the run went on past TS_MAX_EVENTS, or past what can be kept */
  const struct TsTimelineOrigins *origins; /* private */
} TsTimeline;

/* The coordinates of the element that @transfer has at @address of its stage (as a TsWrite has
 * addresses). False if there is none. */
bool ts_transfer_element_at(const TsTimeline *timeline, const TsTransfer *transfer, int address,
                            int64_t *coordinates);

/* Where an event has taken the followed element, or what has come of it. */
typedef struct {
  int event;                  /* never an ISSUE, nor the start of asynchronous MMAs */
  const TsTransfer *transfer; /* of that event; the element is now at its `to` */
  int tensor;
  TsBlock block;    /* the element; after an MMA, the row or the column that it feeds */
  int address;      /* in a stage, as a TsWrite has it, of the block's first element; else -1 */
  uint32_t warps;   /* whose registers have it; else 0 */
  const char *text; /* "A(3,5) is in stage 0 of shared memory, at byte 442 of it" */
} TsWayStop;

typedef struct {
  const char *element; /* "A(3,5)" */
  int tensor;
  int64_t at[TS_MAX_TENSOR_RANK];
  int count;              /* 0 if this cluster never moves it */
  const TsWayStop *stops; /* in order */
  const char *note;       /* why it ends early, or follows another element; may be NULL */
} TsWay;

/* The way of an element such as "A:3,5", with no new run. An input leads on through each MMA to
 * the output. An output's way is that of what was stored there, from its first term. A report's
 * journey has the threads and the registers too, but takes a run. */
const TsWay *ts_timeline_follow(TsArena *arena, const TsTimeline *timeline, const char *element,
                                GError **error);
