/* Something that runs the sample kernels: a GPU, or the CPU model of its instructions. */
#pragma once

#include "probe/sample.h"

/* What a kernel leaves behind, raw. In each, the first CTA's part comes before the second's. */
typedef enum {
  TS_DUMP_SHARED_A, /* the tile's bytes */
  TS_DUMP_SHARED_B,
  /* [thread][register] as ldmatrix filled them: one MMA's, then along M or N, then along K.
   * Or [128 lanes][column] of tensor memory. Empty for an operand read from shared memory. */
  TS_DUMP_HELD_A,
  TS_DUMP_HELD_B,
  TS_DUMP_TMEM_D,      /* [128 lanes][column] */
  TS_DUMP_REGISTERS_D, /* [thread][register]: one instruction's, then along M, then along N */
  TS_N_DUMPS,
} TsDump;

/* In bytes; 0 if the sample has no such dump. */
size_t ts_dump_size(const TsSample *sample, TsDump dump);

/* What the kernel gave the tensor core. 0 where the instruction has no such operand. */
typedef struct {
  uint64_t shared[2][TS_SAMPLE_MAX_STEPS]; /* A's and B's descriptor at each step along K */
  uint32_t instruction;
} TsIssuedWords;

typedef struct {
  const uint8_t *operands[2]; /* A (M x K) and B (N x K), packed, with the major axis contiguous */
  bool use_edits[2];          /* read the operand through its edited descriptor */
  uint8_t *dumps[TS_N_DUMPS]; /* the caller's; one that is NULL is not wanted */
  TsIssuedWords words;
} TsLaunch;

typedef struct TsMachine TsMachine;
struct TsMachine {
  const char *device, *driver; /* "NVIDIA H100 80GB HBM3", "580.65"; NULL for the model */
  int capability;              /* 90 for 9.0 */
  /* Says why not, for people. */
  bool (*can_run)(TsMachine *machine, const TsSample *sample, GError **error);
  bool (*launch)(TsMachine *machine, const TsSample *sample, TsLaunch *launch, GError **error);
  void (*free)(TsMachine *machine);
};

/* It may run on any thread, beside other models. */
TsMachine *ts_model_new(void);

/* Only tilescope-probe links this. The error says whether the build lacks CUDA, the machine a
 * driver, or the driver a GPU. */
TsMachine *ts_gpu_new(int index, GError **error);

static inline void ts_machine_free(TsMachine *machine) { machine->free(machine); }
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsMachine, ts_machine_free)
