/* What the machine tells whoever watches a run. A site is the executor's number for an
 * instruction. Nothing that these point to lasts beyond the call. */
#pragma once

#include "machine/addressing.h"
#include "machine/number.h"
#include "machine/origin.h"

#define TS_SHARED_START 0x400   /* the driver keeps the first KiB */
#define TS_RANK_SHIFT 24        /* where a shared address has its CTA's rank */
#define TS_TMEM_LANE_BYTES 4096 /* from one lane to the next: the power of 2 that holds any */

typedef enum { TS_IN_REGISTERS, TS_IN_SHARED, TS_IN_TMEM, TS_IN_GLOBAL } TsStorage;

/* Consecutive bytes that have just been written. */
typedef struct {
  TsStorage storage; /* not registers */
  int site, cta;     /* the rank of the CTA that owns the memory */
  /* Shared: with no rank. TMEM: lane * TS_TMEM_LANE_BYTES + column * 4. Global: generic. */
  uint64_t address;
  int size;
  const TsOrigin *origins; /* of each byte */

  /* Equal for writes that are handed over together, which is what makes a stage: those of one phase
   * of an mbarrier (TMA), of each warp's n-th group (cp.async), or else those after each warp's
   * n-th arrival at a barrier. */
  uint64_t batch;
  const TsTensorMap *map; /* if TMA wrote them */
  int agent;              /* that issued it, numbered in the cluster */
} TsWrite;

typedef struct {
  TsStorage storage;
  TsNumber type;
  uint64_t descriptor; /* in shared memory; and the next */
  TsOperandTile tile;
  uint32_t tmem_address;
  /* Element (row, k) of A or B is origins[row * TS_MAX_MMA_K + k]. NULL for D. */
  const TsOrigin *origins;
} TsMmaOperand;

#define TS_MAX_MMA_K 128

typedef struct {
  int site, cta, warp; /* of a warpgroup, the first */
  int m, n, k;         /* m is that of this CTA: a pair's MMA is seen once for each */
  int ctas;
  TsMmaOperand a, b, d;
  uint32_t instruction; /* tcgen05's descriptor */
  int scale_block;      /* elements along K that share a scale factor; 0 if there are none */
  bool accumulates;
} TsMma;

typedef struct TsRunListener TsRunListener; /* listener.h */

typedef struct TsObserver TsObserver;
struct TsObserver {
  TsTensors *tensors; /* the run adds its products */
  /* Each may be NULL, and may change between calls. */
  void (*wrote)(TsObserver *observer, const TsWrite *write);
  void (*multiplied)(TsObserver *observer, const TsMma *mma);
  TsRunListener *listener;
};

typedef enum {
  TS_FAULT_RACE,
  TS_FAULT_LAYOUT,
  TS_FAULT_HANG,
  TS_FAULT_BOUNDS, /* or misaligned */
  TS_FAULT_LEAK,
  TS_FAULT_UNWRITTEN,
  TS_FAULT_TRAP,    /* or a failed assertion */
  TS_FAULT_ILLEGAL, /* any other rule of the ISA */
  TS_N_FAULT_KINDS,
  TS_NOT_MODELLED = TS_N_FAULT_KINDS, /* no fault of the kernel's, but it stops the run */
} TsFaultKind;

/* "race", "layout" and so on. */
extern const char *const ts_fault_kind_names[TS_N_FAULT_KINDS];
const char *ts_fault_word(TsFaultKind kind); /* its name, translated */
