#include "probe/launch.h"

/* On Blackwell, TMA may touch this much from a matrix's start, however small the matrix: a known
 * issue of cuTensorMapEncodeTiled() in NVIDIA's notes for driver 595. The block covers it. */
#define TMA_REACH (128 << 10)

static size_t reserve(TsGlobalPlan *plan, size_t bytes) {
  size_t start = plan->end;
  plan->end += ts_ceil_div((int64_t)bytes, TS_GLOBAL_ALIGNMENT) * TS_GLOBAL_ALIGNMENT;
  return start;
}

TsGlobalPlan ts_plan_global_memory(const TsSample *sample) {
  TsGlobalPlan plan = {0};
  reserve(&plan, sizeof(TsKernelReport));
  for (int operand = 0; operand < 2; operand++)
    plan.operands[operand] = reserve(&plan, ts_operand_bytes(sample, operand));
  for (TsDump dump = 0; dump < TS_N_DUMPS; dump++)
    plan.dumps[dump] = reserve(&plan, ts_dump_size(sample, dump));
  g_assert(plan.end <= TS_GLOBAL_BYTES && plan.dumps[0] + TMA_REACH <= TS_GLOBAL_BYTES);
  return plan;
}

void ts_launch_pack(const TsSample *sample, const TsLaunch *launch, uint8_t *block) {
  TsGlobalPlan plan = ts_plan_global_memory(sample);
  memset(block, TS_SAMPLE_SENTINEL, plan.end);
  memset(block, 0, sizeof(TsKernelReport));
  for (int operand = 0; operand < 2; operand++)
    memcpy(block + plan.operands[operand], launch->operands[operand],
           ts_operand_bytes(sample, operand));
}

bool ts_launch_unpack(const TsSample *sample, TsLaunch *launch, const uint8_t *block,
                      GError **error) {
  TsGlobalPlan plan = ts_plan_global_memory(sample);
  const TsKernelReport *report = (const TsKernelReport *)block;
  if (report->timed_out[TS_WAIT_FOR_TILES])
    return ts_fail(error, TS_ERROR_LIMIT,
                   _("the kernel gave up waiting for TMA to load the tiles"));
  if (report->timed_out[TS_WAIT_FOR_MMA])
    return ts_fail(error, TS_ERROR_LIMIT,
                   _("the kernel gave up waiting for tcgen05.commit to report the MMAs"));
  launch->words = report->words;
  for (TsDump dump = 0; dump < TS_N_DUMPS; dump++)
    if (launch->dumps[dump])
      memcpy(launch->dumps[dump], block + plan.dumps[dump], ts_dump_size(sample, dump));
  return true;
}

/* One CTA's rows, so that TMA pads its tile with zeros and not with the other CTA's rows. */
static TsTensorBox describe_box(const TsSample *sample, int operand, int cta,
                                TsDevicePointer data) {
  /* CUtensorMapSwizzle, by TsSampleSwizzle. */
  static const int swizzles[TS_N_SAMPLE_SWIZZLES] = {0, 1, 2, 3, 4};
  const TsSampleTile *tile = &sample->tiles[operand];
  uint64_t e = sample->element_bytes, rows = tile->rows, k = sample->k;
  return (TsTensorBox){
      .address = data + cta * rows * (tile->mn_major ? 1 : k) * e,
      .extent = {tile->mn_major ? rows : k, tile->mn_major ? k : rows},
      .pitch = (tile->mn_major ? rows * sample->ctas : k) * e,
      .box = {tile->atom_width / sample->element_bytes,
              tile->mn_major ? tile->atom_lines : tile->padded[0]},
      .element_bytes = sample->element_bytes,
      .swizzle = swizzles[tile->swizzle],
  };
}

static void *pointer_to(TsDevicePointer address) { return (void *)(uintptr_t)address; }

bool ts_launch_parameters(TsMachine *machine, TsEncodeTensorMap *encode, const TsSample *sample,
                          const TsLaunch *launch, TsDevicePointer block,
                          TsKernelParameters *parameters, GError **error) {
  TsGlobalPlan plan = ts_plan_global_memory(sample);
  *parameters = (TsKernelParameters){.sample = *sample, .report = pointer_to(block)};
  for (TsDump dump = 0; dump < TS_N_DUMPS; dump++)
    parameters->dumps[dump] = pointer_to(block + plan.dumps[dump]);
  for (int operand = 0; operand < 2; operand++) {
    TsDevicePointer data = block + plan.operands[operand];
    parameters->operands[operand] = pointer_to(data);
    parameters->use_edits[operand] = launch->use_edits[operand];
    for (int cta = 0; sample->arch != TS_SAMPLE_SM80 && cta < sample->ctas; cta++) {
      TsTensorBox box = describe_box(sample, operand, cta, data);
      if (!encode(machine, &parameters->maps[cta][operand], &box, error))
        return false;
    }
  }
  return true;
}
