/* The inside of a report: what is noted during the run, and made into its parts afterwards. */
#pragma once

#include "kernel/report.h"
#include "ptx/merging.h"
#include "timeline/recorder.h"

/* What reads or writes shared memory by a rule of its own. */
typedef enum { TS_BY_THREADS, TS_BY_TMA, TS_BY_DESCRIPTOR, TS_BY_BULK_COPY = 4 } TsEngine;

/* costs.c. Each thread of the host counts on its own. */

/* Addresses in shared memory that a site has used, as the GPU would issue them. */
typedef struct {
  int site;
  uint32_t lanes;
  uint32_t at[TS_WARP]; /* 0 for the other lanes */
  int actual, ideal;
  TsListedCost listed;
  int64_t count;
  TsOrigin source; /* the first origin of the tensor that it first moved, or 0 */
  int low, high;   /* the first byte, and the one after the last */
  TsMemoryOp op;
} TsIssued;

typedef struct {
  int cta, warp;
  TsAddresses addresses;
  TsCost cost;
  const TsTensors *tensors;
  TsOrigin origins[TS_WARP];
} TsWorst;

static inline int ts_worst_excess(const TsWorst *worst) {
  return worst ? worst->cost.actual - worst->cost.ideal : 0;
}

typedef struct {
  TsSum shared, global, atomic;
  TsMemoryOp op;        /* on shared memory */
  TsWorst *worst;       /* NULL if it has no conflict, unless samples are kept */
  uint8_t (*turns)[32]; /* by CTA and warp, in a loop that ptxas unrolls */
} TsSiteTally;

typedef struct TsCosts TsCosts;
struct TsCosts {
  const TsPtxKernel *kernel;
  const TsMerge *merges; /* NULL in the next */
  TsCosts *unmerged;     /* of the merged sites alone, as the PTX has them */
  const TsTensors *tensors;
  TsSiteTally *sites;
  TsSum listed;
  GHashTable *issued; /* a set of TsIssued */
  bool is_full;       /* some are not in it */
  bool keeps_samples;
  TsAddresses source; /* of the cp.async that is under way */
};

void ts_costs_init(TsCosts *costs, const TsPtxKernel *kernel, const TsMerge *merges,
                   const TsTensors *tensors);
void ts_costs_clear(TsCosts *costs);
void ts_costs_note(TsCosts *costs, const TsWarpAccess *access);
void ts_costs_absorb(TsCosts *costs, TsCosts *other);
/* Of the shared-memory instruction at @site, if no GPU has confirmed its cost. */
const char *ts_costs_caveat(const TsCosts *costs, int site);
void ts_costs_report(const TsCosts *costs, TsKernelReport *report);

/* Sums the like ones of each source line. */
TsSiteCost *ts_sum_by_line(const TsKernelReport *report, const TsSiteCost *sites, int count,
                           int *n_lines);

/* tiles.c */

typedef struct {
  TsKernelReport *report;
  TsNaming *naming;
  bool names_all;
  GArray *tiles;    /* TsKernelTile */
  GPtrArray *known; /* the layouts found so far */
  int long_searches;
} TsTiler;

/* Offsets, or places in a tile, for each element of some axes. */
typedef struct {
  TsMapping mapping;
  TsAxis axes[TS_MAX_TENSOR_RANK + 1];
  const int64_t *targets;
} TsTable;

void ts_table_init(TsTable *table, int rank, const int64_t *sizes, const int64_t *targets,
                   TsDType dtype);

/* Sets the tile's rank and shape from its block, and its type from the width of its elements. */
void ts_tile_begin(const TsTiler *tiler, TsKernelTile *tile, const TsTensor *tensor, int bits);

/* Finds the tile's texts and names from @targets, and returns a number that only equal layouts
 * have. Their origin in memory is @start. */
int ts_tile_identify(TsTiler *tiler, TsKernelTile *tile, const int64_t *targets, int start);

/* stages.c notes what is written to one CTA's memories, and buffers.c makes tiles of it. */

/* One tensor's part of a batch of writes. */
typedef struct {
  TsStorage storage;
  const TsTensor *tensor;
  int site, bits;
  int64_t fills;
  bool is_computed;
  int count;
  int *addresses; /* in bits, ascending */
  TsOrigin *origins;
  uint8_t *blanks; /* a bit for each byte that the batch filled with no element; may be NULL */
} TsFill;

typedef struct TsStages TsStages;

TsStages *ts_stages_new(const TsPtxKernel *kernel, const TsTensors *tensors);
void ts_stages_free(TsStages *self);
void ts_stages_note(TsStages *self, const TsWrite *write, TsEngine engine);

/* The first TsFill of each stage. */
GPtrArray *ts_stages_finish(TsStages *self);

void ts_add_buffers(TsTiler *tiler, const GPtrArray *fills);

/* How many elements of @tensor share a byte, judging by some bytes' origins. */
int ts_elements_in_byte(const TsTensor *tensor, const TsOrigin *origins, int count);

/* holdings.c: what one CTA's threads hold at each load, store and MMA. */

typedef struct TsHoldings TsHoldings;

TsHoldings *ts_holdings_new(const TsPtxKernel *kernel, const TsTensors *tensors);
void ts_holdings_free(TsHoldings *self);
void ts_holdings_note_access(TsHoldings *self, const TsWarpAccess *access);
void ts_holdings_note(TsHoldings *self, const TsExecuted *executed);
void ts_add_holdings(TsTiler *tiler, const TsHoldings *self);

/* The 32-bit words of a register operand, which may be a vector. */
typedef struct {
  int slot, bytes;
  const char *name;
  int bit; /* of the register, at which it starts */
} TsWord;

#define TS_MAX_WORDS 512

int ts_list_words(const TsOperand *operand, TsWord *words);

/* conflicts.c */

typedef struct {
  TsEngine engine;
  TsOrigin source; /* the tensor's first origin, or 0 */
  int address;     /* -1 if it is not known */
} TsEngineUse;

bool ts_find_conflicts(TsKernelReport *report, const TsCosts *costs, TsNaming *naming,
                       const GArray *uses, GError **error);

/* journey.c. It runs the cluster on copies of the buffers. */
const TsJourney *ts_follow(const TsKernelReport *report, const TsPtxRun *run,
                           const TsKernelRequest *request, GError **error);

/* timeline.c. The report has its tiles. */
const TsTimeline *ts_report_timeline(const TsKernelReport *report, TsTimelineRecorder *recorder);
