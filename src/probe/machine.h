/* Something that runs the sample kernels: a GPU, or the CPU model of its instructions. */
#pragma once

#include "probe/sample.h"

/* In bytes; 0 if the sample has no such dump. */
size_t ts_dump_size(const TsSample *sample, TsDump dump);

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
