/* The host's side of a launch, which is the same for a GPU and for the model. Global memory is one
 * block: the report, the operands, then the dumps. */
#pragma once

#include "probe/driver.h"
#include "probe/kernels/kernels.h"
#include "probe/machine.h"

#define TS_GLOBAL_BYTES (4 << 20) /* more than any sample needs */
#define TS_GLOBAL_ALIGNMENT 256

/* Offsets in the block. */
typedef struct {
  size_t operands[2], dumps[TS_N_DUMPS], end;
} TsGlobalPlan;

TsGlobalPlan ts_plan_global_memory(const TsSample *sample);

/* Writes what the kernel starts with in @block, which has the plan's size. */
void ts_launch_pack(const TsSample *sample, const TsLaunch *launch, uint8_t *block);

/* Reads what it left there. Fails if one of its waits ran out. */
bool ts_launch_unpack(const TsSample *sample, TsLaunch *launch, const uint8_t *block,
                      GError **error);

typedef bool TsEncodeTensorMap(TsMachine *machine, TsTensorMap *map, const TsTensorBox *box,
                               GError **error);

/* @block is the address that the kernel sees. */
bool ts_launch_parameters(TsMachine *machine, TsEncodeTensorMap *encode, const TsSample *sample,
                          const TsLaunch *launch, TsDevicePointer block,
                          TsKernelParameters *parameters, GError **error);
