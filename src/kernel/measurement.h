/* A launch as a GPU ran it, and its comparison with the simulation. docs/measuring.md has the file.
 * ts_kernel_launch_open() opens such a trace, and the launch then has a `measurement`. */
#pragma once

#include "kernel/report.h"

/* One warp's run of one instruction on shared memory. */
typedef struct {
  int cta; /* its cluster times the cluster's size, plus its rank */
  int warp, site;
  uint32_t lanes;
  uint32_t at[TS_WARP]; /* as a TsWarpAccess has them; 0 for the other lanes */
} TsLogged;

struct TsMeasurement {
  const char *device, *driver; /* NULL if the CPU model stood in for a GPU */
  int capability;              /* 90 for 9.0 */
  int shared_start;            /* the GPU's address for what is TS_SHARED_START here */
  const uint8_t **outputs;     /* each tensor afterwards; NULL if it was left as it was */
  bool *is_unsteady;           /* of each tensor: the GPU's own runs differ in it. May be NULL */
  bool *is_unknown; /* of each tensor: what the GPU left in it was not kept. May be NULL */

  int64_t n_clusters; /* the first of the grid, whose requests are logged */
  bool is_cut;        /* the log was full before the first cluster ended */
  int n_requests;
  TsLogged *requests;   /* by CTA and warp, and then in the order that they ran */
  const char *unlogged; /* why there are no addresses at all; else NULL */
};

/* From the best to the worst. */
typedef enum {
  TS_MATCH_SAME,
  TS_MATCH_ALLOWED,   /* they differ, in a way that PTX leaves open */
  TS_MATCH_UNCHECKED, /* they could not be compared */
  TS_MATCH_DIFFERENT,
} TsMatch;

/* "same", "allowed", "unchecked" and "different". */
extern const char *const ts_match_names[];

typedef struct {
  int tensor; /* its index in the launch */
  TsMatch match;
  const char *text; /* whole sentences, which say all of the rest */
  int64_t elements, n_differing;
  int64_t first[TS_MAX_TENSOR_RANK]; /* that differs */
  double measured, simulated;        /* there */
  double largest;                    /* difference */
} TsOutputCheck;

/* An instruction on shared memory, over all of the logged clusters. */
typedef struct {
  int site;
  TsMatch match;
  const char *text;          /* whole sentences */
  TsSum measured, simulated; /* by the bank rule, from each one's addresses */
  int64_t n_differing;       /* requests */

  /* The first that differs. One that only one side made has no lanes on the other. */
  TsLogged first_measured, first_simulated;
  uint32_t differing_lanes;
} TsSiteCheck;

struct TsKernelCheck {
  TsArena *arena;
  const TsKernelLaunch *launch; /* must outlive it */
  TsMatch match;                /* the worse of the next two; the outputs' if nothing was logged */
  TsMatch outputs_match, addresses_match;
  const char *source;  /* "Measured on NVIDIA H100 80GB HBM3, driver 580.65" */
  const char *summary; /* a sentence or two */
  int n_outputs, n_sites;
  const TsOutputCheck *outputs; /* the tensors that either side changed */
  const TsSiteCheck *sites;     /* those that either side ran, in order */
};

/* Simulates the whole grid of a @launch that has a measurement, on copies of its tensors, which
 * nothing may have run yet. It reports to this thread's job. @step_limit may be 0. A report that
 * `compares` has one of these. */
TsKernelCheck *ts_kernel_check_new(const TsKernelLaunch *launch, int64_t step_limit,
                                   GError **error);
void ts_kernel_check_free(TsKernelCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsKernelCheck, ts_kernel_check_free)

static inline bool ts_kernel_check_differs(const TsKernelCheck *check) {
  return check && check->match == TS_MATCH_DIFFERENT;
}

/* Its text, and its wavefronts on both sides if those differ. */
const char *ts_site_check_text(TsArena *arena, const TsSiteCheck *site);

/* NULL if @check is, or if neither side ran the site. */
const TsSiteCheck *ts_kernel_check_site(const TsKernelCheck *check, int site);

/* Counts the report's `shared`, `listed` and `atomics` again from the GPU's addresses, if a GPU
 * logged all that they cover. */
void ts_report_use_measurement(TsKernelReport *report);

/* Runs @launch, which nothing has run yet, on GPU number @device through the probe, and returns a
 * trace file's contents. It blocks, and reports to this thread's job. */
GBytes *ts_kernel_measure(const TsKernelLaunch *launch, int device, GError **error);

/* Gives @launch the measurement of @traced, if the two are one launch. Nothing has run either. */
bool ts_kernel_take_measurement(TsKernelLaunch *launch, const TsKernelLaunch *traced,
                                GError **error);
