/* What a simulated run of a user's kernel shows. A site is an index in the kernel's instructions.
 */
#pragma once

#include "analysis/banks/fix.h"
#include "kernel/launch.h"
#include "ptx/run.h"
#include "timeline/timeline.h"

typedef struct TsKernelCheck TsKernelCheck; /* in measurement.h */

typedef struct {
  int cta[3];     /* its cluster runs, and its tiles are recovered */
  bool has_cta;   /* the user chose it; or else an element leads to its own cluster */
  bool is_all;    /* the whole grid runs, and the CTA is in its first cluster */
  bool names_all; /* the whole catalog is searched for each tile, which is slow */
  bool wants_timeline, wants_samples;
  int64_t step_limit;
  const char *element; /* "A:3,5", to be followed; may be NULL */
  bool compares; /* with the launch's measurement, if it has one. Nothing may have run it yet */
} TsKernelRequest;

/* Wavefronts of shared memory, or sectors of global memory. */
typedef struct {
  int64_t requests, actual, ideal;
} TsSum;

static inline void ts_sum_add(TsSum *sum, TsSum more) {
  *sum = (TsSum){sum->requests + more.requests, sum->actual + more.actual, sum->ideal + more.ideal};
}

/* One instruction's cost, or that of the like ones of a source line. */
typedef struct {
  int site, n_sites; /* the first, and their number */
  TsSum sum;
  bool is_async;      /* cp.async, which the totals leave out */
  int leader;         /* the site that bears the cost if ptxas merges it with others; else -1 */
  int merged_bytes;   /* of the merged instruction */
  const char *caveat; /* if no GPU has confirmed the rule that costs it; else NULL */
} TsSiteCost;

typedef struct {
  int count, n_lines;
  const TsSiteCost *sites, *lines;
  TsSum total;
  const char *caveat; /* of the first site that has one */
} TsCostTable;

typedef enum { TS_LOADED, TS_STORED, TS_MMA_A, TS_MMA_B, TS_MMA_D, TS_N_HOLDINGS } TsHolding;

/* "load", "store", "A", "B" and "D". */
extern const char *const ts_holding_names[TS_N_HOLDINGS];

/* "registers", "shared", "tmem" and "global". */
extern const char *const ts_storage_names[];

/* A recovered layout. In memory, it is one stage of a buffer. */
typedef struct {
  TsStorage storage;
  TsBlock block;   /* what it held first */
  TsOrigin source; /* the first origin of the tensor, before a product was named */
  TsDType dtype;
  int site, n_sites; /* the first of the instructions that filled it, and their number */

  /* The tensor's axes, but for those beyond two along which it has one element. In registers, all
   * but the last are folded into one. */
  int rank;
  int64_t shape[TS_MAX_TENSOR_RANK];
  int copies;       /* of each element. If there are several, they are one more mode */
  bool is_ragged;   /* it reaches past the tensor's edge, where it is filled */
  const char *cute; /* holds at every element; or NULL */
  const char *text; /* that, or else an exact formula; or NULL */
  const char *tma;  /* the swizzle mode with which TMA can write it; may be NULL */
  int lead;         /* bytes from the start of its swizzle's pattern, if that shows in its layout */
  int n_names;
  const char *const *names;

  const TsPtxVariable *variable; /* in shared memory; may be NULL */
  int n_stages;
  const int *starts;  /* ascending addresses, as a TsWrite has them */
  int bytes;          /* from a stage's first to its last */
  int lanes, columns; /* that a stage spans in tensor memory */
  int64_t fills;      /* of all stages */

  TsHolding holding; /* in registers; and the rest */
  int first_thread, last_thread, n_threads, n_values;
} TsKernelTile;

typedef struct {
  TsMmaOperand operand; /* without its origins */
  TsBlock block;        /* empty for D */
} TsSiteOperand;

/* An MMA instruction, as the lowest warp first ran it. */
typedef struct {
  int site, warp, m, n, k, ctas, scale_block;
  uint32_t instruction;
  int64_t count; /* of its runs in the CTA */
  TsSiteOperand operands[3];
} TsMmaSite;

/* What a count takes ptxas to do, under a new layout, with the accesses that it merges now. */
typedef enum { TS_NONE_MERGED, TS_STILL_MERGED, TS_NO_LONGER_MERGED } TsMergeOutlook;

typedef struct {
  const char *summary, *text; /* as a TsFix has them */
  const char *index;          /* the same in C, in elements; may be NULL */
  const char *acceptance;     /* by TMA and the tensor cores; NULL if neither uses the buffer */
  int64_t wasted;             /* bytes in each stage */
  TsSum after;                /* the run's accesses to the buffer, counted again under it */
  TsMergeOutlook outlook;     /* of that */
  int64_t unmerged;           /* the wavefronts if those that are still merged are not; or 0 */
  bool is_doubtful;    /* it needs them merged, but an XOR may hide that they are neighbours */
  bool may_merge_more; /* it makes neighbours of accesses that were not */
} TsKernelFix;

/* The worst request of a shared-memory instruction, as the GPU would issue it. Of equals, it is the
 * lowest warp's first. */
typedef struct {
  int site, cta, warp;
  TsMemoryOp op;
  TsAddresses addresses;
  TsCost cost;
  const char *elements[TS_WARP]; /* the first that each lane moves; may be NULL */
  const TsKernelTile *tile;      /* NULL if it reaches none that has a layout */
  const TsWalk *walk;            /* of that request alone, over the tile; may be NULL */
  const char *caveat;            /* as for its TsSiteCost */
} TsSiteSample;

/* A buffer whose accesses have conflicts. */
typedef struct {
  const TsKernelTile *tile;      /* NULL if it holds none that has a layout */
  const TsPtxVariable *variable; /* may be NULL */
  int n_lines;
  const TsSiteCost *lines; /* those with a conflict, the worst first */

  TsSiteSample worst;

  TsSum before;        /* of every access to the buffer */
  const char *layout;  /* that the fixes replace: the tile's, or else the buffer as plain lines */
  const char *verdict; /* why no fix is free of conflicts, or what limits them; may be NULL */
  int n_fixes;
  TsKernelFix fixes[TS_MAX_FIXES]; /* the best first */
} TsConflict;

typedef struct {
  TsStorage storage; /* not global */
  int site, cta;
  bool is_transfer;              /* a load, a store, a copy or an MMA put it there */
  const TsPtxVariable *variable; /* may be NULL */
  int byte;                      /* from the start of that */
  int thread;
  const char *name; /* of the register */
  int tmem_lane, tmem_column;
  int bit; /* within the register or the column */
} TsPlace;

/* One element's way through the cluster. */
typedef struct {
  const char *element; /* "A(3,5)" */
  const char *note;    /* why it has no places, or whose they are; may be NULL */
  int cta[3];          /* in the cluster that it is followed through */
  int stored_at;       /* the site that writes it to global memory, or -1 */
  int count;
  const TsPlace *places;
} TsJourney;

typedef struct {
  TsArena *arena;
  const TsKernelLaunch *launch; /* must outlive the report */
  int cta[3];
  int64_t n_clusters, grid_clusters; /* that ran, and that the grid has */
  TsPtxOutcome outcome;

  TsCostTable shared, global;
  TsSum listed; /* shared's total, as Nsight Compute's Source page would have it */
  /* On shared memory. There is no rule for them, so they have requests alone. */
  TsCostTable atomics;
  int n_tiles, n_mmas, n_conflicts;
  const TsKernelTile *tiles; /* shared memory by address, tensor memory, and registers by site */
  const TsMmaSite *mmas;
  const TsConflict *conflicts; /* the worst first */
  int n_samples;
  const TsSiteSample *samples; /* by site; only on request */
  const TsJourney *journey;    /* NULL unless it was asked for */
  const TsTimeline *timeline;  /* likewise. It is of the first cluster that ran */
  const TsWay *way;            /* in that, if both were asked for */
  const TsKernelCheck *check;  /* likewise */
  bool is_measured; /* `shared`, `listed` and `atomics` are counted from a GPU's addresses */
} TsKernelReport;

/* Runs @launch, which changes its buffers. A kernel's fault is no error. */
TsKernelReport *ts_kernel_report_new(const TsKernelLaunch *launch, const TsKernelRequest *request,
                                     GError **error);
void ts_kernel_report_free(TsKernelReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsKernelReport, ts_kernel_report_free)

/* That of @site, or of the site that ptxas merges it into. NULL if it has none, as an atomic. */
const TsSiteSample *ts_report_sample(const TsKernelReport *report, int site);

/* The index of the buffer called @name, or -1 with @error. */
int ts_kernel_find_tensor(const TsKernelLaunch *launch, const char *name, GError **error);

/* The shared variable that has @address, or NULL. */
const TsPtxVariable *ts_kernel_find_variable(const TsPtxKernel *kernel, int64_t address);

static inline const TsPtxInstruction *ts_report_site(const TsKernelReport *report, int site) {
  return &report->launch->kernel->instructions[site];
}

/* "kernels.cu:12", or "line 98" of the PTX if it has no source. */
const char *ts_report_where(const TsKernelReport *report, int site);

/* The opcode without the modifiers that every such instruction has. */
const char *ts_report_op(const TsKernelReport *report, int site);

/* Whether two sites have one opcode and one source line, which may be none. */
bool ts_sites_are_alike(const TsPtxKernel *kernel, int a, int b);
