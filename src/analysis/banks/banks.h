/* What one warp's instruction costs, by the rules that an H100 shows. docs/banks.md has them. */
#pragma once

#include "analysis/banks/op.h"

#define TS_MAX_PHASES 4
#define TS_SECTOR_BYTES 32
#define TS_LINE_BYTES (TS_LINE_BITS / 8)

/* Lanes that shared memory serves together. */
typedef struct {
  uint32_t lanes; /* the active ones */
  int wavefronts;
  uint32_t colliding; /* lanes in a bank where another wants another word */
  uint32_t banks;     /* where they do */
} TsPhase;

typedef struct {
  int actual, ideal; /* wavefronts, or sectors of global memory */
  int lines;         /* of global memory */
  int cycles;        /* of shared memory: the wavefronts, but at least one for each phase */
  int n_phases;      /* those with an active lane; none for global memory */
  TsPhase phases[TS_MAX_PHASES];
} TsCost;

static inline int ts_cost_excess(const TsCost *cost) { return cost->actual - cost->ideal; }

/* The addresses are aligned. */
void ts_cost(TsCost *cost, const TsMemoryOp *op, const TsAddresses *addresses);

typedef struct {
  int wavefronts, ideal;
} TsListedCost;

/* What Nsight Compute's Source page lists for shared memory. It works that out from the addresses,
 * and for some wide accesses differs from the hardware's counter. */
TsListedCost ts_cost_as_listed(const TsMemoryOp *op, const TsAddresses *addresses);

/* The global side of a cp.async, which depends on both sides' addresses. */
void ts_cost_of_source(TsCost *cost, const TsMemoryOp *op, const TsAddresses *source,
                       const TsAddresses *destination);

/* The first of the costliest, or -1 if there is none. */
int ts_cost_worst_phase(const TsCost *cost);

/* "Lanes 0-7: 8 wavefronts. Lanes 0-7 collide in banks 0-3." */
const char *ts_phase_text(TsArena *arena, const TsPhase *phase);

/* "32 wavefronts", or "1 sector". */
const char *ts_cost_text(TsArena *arena, const TsMemoryOp *op, int64_t count);
