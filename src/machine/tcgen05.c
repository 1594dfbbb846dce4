/* tcgen05.mma. It learns its shape, types and majors from the instruction descriptor alone. */
#include "machine/tensor-core.h"

#define VERSION_BITS (UINT64_C(7) << 46)
#define VERSION (UINT64_C(1) << 46)
#define SHAPE_BITS 0x1f7e0000U
#define UNMODELLED_BITS 0xe0800047U        /* sparsity, the .ws shift, and reserved ones */
#define UNMODELLED_SCALED_BITS 0x8000004fU /* sparsity, and reserved ones */
#define K96_BIT (1U << 31)
#define SPARSITY_VERSION_BIT (1U << 12)
#define A_SCALE_LAYOUT_BIT (1U << 26)
#define NO_TYPE TS_PRED

typedef struct {
  TsMmaTypes types;
  Packing packing;
  int m, n, k;
  bool mn_major[2], negates[2];
  TsNumber scale_type;
  int scale_bytes[2]; /* where each operand's start in their column */
} Instruction;

/* The bit that doubles K on sm_107, or 0. */
static uint32_t larger_k_bit(PtxKind kind) {
  return kind >= PTX_KIND_MXF4       ? 1U << 3
         : kind == PTX_KIND_MXF8F6F4 ? 1U << 31
         : kind == PTX_KIND_F8F6F4   ? 1U << 29
                                     : 0;
}

/* Stops at a flag that is not modelled. Returns @bits without the flags that only sm_107 has. */
static uint32_t check_flags(const TsAgent *agent, PtxKind kind, uint32_t bits) {
  bool is_scaled = kind >= PTX_KIND_MXF8F6F4, is_packed = kind >= PTX_KIND_MXF4;
  /* A dense MMA has no use for the version of its sparsity. */
  uint32_t rubins = larger_k_bit(kind) | (is_packed ? SPARSITY_VERSION_BIT : 0);
  const char *feature = NULL;
  if (!agent->machine->launch->is_rubin && bits & rubins)
    feature = _("what only sm_107 has, in PTX for another target");
  else if (agent->machine->launch->is_rubin && is_scaled && bits & A_SCALE_LAYOUT_BIT)
    feature = _("the 128-lane layout of A's scale factors");
  else if (is_packed && bits & K96_BIT)
    feature = "K = 96";
  if (feature)
    ts_agent_stop(agent, TS_NOT_MODELLED,
                  _("instruction descriptor 0x%08x asks for %s, which is not modelled"), bits,
                  feature);
  return bits & ~rubins;
}

static TsMmaTypes decode_types(const TsAgent *agent, PtxKind kind, uint32_t word) {
  static const TsNumber inputs[][8] = {
      [PTX_KIND_F16] = {TS_F16, TS_BF16},
      [PTX_KIND_TF32] = {[2] = TS_TF32},
      [PTX_KIND_F8F6F4] = {TS_E4M3, TS_E5M2, NO_TYPE, TS_E2M3, TS_E3M2, TS_E2M1},
      [PTX_KIND_I8] = {TS_U8, TS_S8},
      [PTX_KIND_MXF8F6F4] = {TS_E4M3, TS_E5M2, NO_TYPE, TS_E2M3, TS_E3M2, TS_E2M1},
      [PTX_KIND_MXF4] = {[1] = TS_E2M1},
      [PTX_KIND_MXF4NVF4] = {[1] = TS_E2M1},
  };
  static const TsNumber outputs[] = {TS_F16, TS_F32, TS_S32, NO_TYPE};
  uint32_t bits = check_flags(agent, kind, word);
  bool is_scaled = kind >= PTX_KIND_MXF8F6F4;
  TsNumber a = inputs[kind][bits >> 7 & 7], b = inputs[kind][bits >> 10 & 7];
  TsNumber d = is_scaled ? TS_F32 : outputs[bits >> 4 & 3];
  if (bits & (is_scaled ? UNMODELLED_SCALED_BITS : UNMODELLED_BITS) || a == NO_TYPE ||
      b == NO_TYPE || d == NO_TYPE || (d == TS_S32) != (kind == PTX_KIND_I8) ||
      (kind == PTX_KIND_F16 && a != b) || (d == TS_F16 && (a == TS_BF16 || a == TS_TF32)))
    ts_agent_stop(agent, TS_NOT_MODELLED,
                  _("instruction descriptor 0x%08x has types or flags that the model lacks"), word);
  return (TsMmaTypes){a, b, d, d, d == TS_S32 && bits >> 3 & 1};
}

/* On sm_107 a narrow element then has no padding, whatever the kind. */
static void double_k(const TsAgent *agent, int ctas, const PtxTcgen05Mma *mma, Instruction *it) {
  int a_bits = ts_numbers[it->types.a].bits, b_bits = ts_numbers[it->types.b].bits;
  it->k *= 2;
  it->packing = DENSE;
  if (it->m != 128 * ctas)
    ts_agent_stop(agent, TS_FAULT_ILLEGAL, _("with K = %d, M must be %d, not %d"), it->k,
                  128 * ctas, it->m);
  if (mma->kind == PTX_KIND_F8F6F4 && MIN(a_bits, b_bits) < 8)
    ts_agent_stop(agent, TS_FAULT_ILLEGAL, _("with K = 64, kind::f8f6f4 takes only 8-bit types"));
  if (a_bits == 6 || b_bits == 6)
    ts_agent_stop(agent, TS_NOT_MODELLED, _("a 6-bit operand with K = 64 is not modelled"));
}

static Instruction decode_instruction(const TsAgent *agent, int ctas, const PtxTcgen05Mma *mma) {
  uint32_t bits = mma->instruction;
  TsMmaTypes types = decode_types(agent, mma->kind, bits);
  Packing packing = mma->kind >= PTX_KIND_MXF4 ? DENSE : PADDED;
  /* Elsewhere, the bit is M's lowest. */
  bool has_ue5m3 =
      agent->machine->launch->is_rubin && mma->kind == PTX_KIND_MXF4NVF4 && (bits >> 23 & 3) == 2;
  Instruction it = {types,
                    packing,
                    (int)(bits >> 24 & (31 - has_ue5m3)) << 4,
                    (int)(bits >> 17 & 63) << 3,
                    ts_numbers[types.a].bits < 8 && packing == PADDED
                        ? TS_STEP_BYTES
                        : 8 * TS_STEP_BYTES / ts_numbers[types.a].bits,
                    {bits >> 15 & 1, bits >> 16 & 1},
                    {bits >> 13 & 1, bits >> 14 & 1},
                    has_ue5m3        ? TS_UE5M3
                    : bits >> 23 & 1 ? TS_UE8M0
                                     : TS_UE4M3,
                    {(int)(bits >> 29 & 3), (int)(bits >> 4 & 3)}};
  if (bits & larger_k_bit(mma->kind))
    double_k(agent, ctas, mma, &it);
  int a_bits = ts_numbers[it.types.a].bits, b_bits = ts_numbers[it.types.b].bits;
  bool is_coarse =
      (mma->kind == PTX_KIND_I8 && (ctas == 2 || it.n > 32)) || (it.mn_major[1] && b_bits == 8);
  if ((it.m != 64 * ctas && it.m != 128 * ctas) || (mma->scale_block && it.m == 64) || it.n == 0 ||
      it.n > PTX_MAX_N || it.n % ((is_coarse ? 16 : 8) * ctas))
    ts_agent_stop(agent, TS_FAULT_ILLEGAL, _("M = %d with N = %d is not a legal shape"), it.m,
                  it.n);
  if (mma->is_a_in_tmem && it.mn_major[0])
    ts_agent_stop(agent, TS_FAULT_ILLEGAL, _("A in tensor memory cannot be MN-major"));
  if ((it.mn_major[0] && a_bits < 8) || (it.mn_major[1] && b_bits < 8))
    ts_agent_stop(agent, TS_FAULT_ILLEGAL, _("a 4-bit or 6-bit operand cannot be MN-major"));
  if (mma->is_a_in_tmem && a_bits < 8 && packing == PADDED)
    ts_agent_stop(agent, TS_NOT_MODELLED,
                  _("a 4-bit or 6-bit A in tensor memory is modelled only for the mxf4 kinds"));
  return it;
}

uint64_t ts_drop_version(const TsAgent *agent, uint64_t descriptor) {
  if (agent->machine->is_strict && (descriptor & VERSION_BITS) != VERSION)
    ts_agent_stop(agent, TS_FAULT_ILLEGAL, _("a descriptor's version is not 1"));
  return descriptor & ~VERSION_BITS;
}

/* The part of its CTA's rows of D that the band at @lane computes. It has no rows if it is idle. */
static Product product_at(const Instruction *it, int ctas, const PtxTcgen05Mma *mma, int lane) {
  Product product = {BY_TCGEN05, it->types,       lane,        TMEM_BAND, 0,
                     it->n,      mma->accumulate, mma->d_shift};
  if (it->m == 64) {
    product.first_row = lane / PTX_WARP * TMEM_BAND;
    product.rows = lane % PTX_WARP == (int)(mma->d >> 16) ? TMEM_BAND : 0;
  } else if (it->m / ctas == 64) {
    product.first_row = lane % 64;
    product.columns = it->n / 2;
    product.first_column = lane / 64 * product.columns;
  }
  return product;
}

static void check_initialised(const TsAgent *agent, const Cta *cta, int lane, int column,
                              int columns) {
  for (int i = column; i < MIN(column + columns, TMEM_COLUMNS); i++) {
    Stamp written = cta->tmem_accesses[lane / TMEM_BAND][i].written;
    if (!written.time || (written.channel != BY_MMA && ts_is_sentinel(agent, cta->tmem[lane][i])))
      ts_agent_stop(agent, TS_FAULT_UNWRITTEN,
                    _("the first MMA accumulates, onto tensor memory that holds no value"));
  }
}

/* Of 16 bytes, along K. */
static int count_chunks(const Instruction *it, TsNumber type) {
  return it->k / ts_chunk_elements(type, ts_numbers[type].bits < 8 ? it->packing : DENSE);
}

/* Each band of lanes takes an A in tensor memory from its own lanes. */
static void read_a_from_band(const TsAgent *agent, Cta *cta, const Instruction *it, int lane,
                             int first_row, int column) {
  const TsMachine *machine = agent->machine;
  Factor *a = &machine->core->a;
  int chunks = count_chunks(it, it->types.a);
  ts_tmem_touch(agent, cta, lane, column, 4 * chunks, BY_MMA, TMEM_READ);
  for (int i = 0; i < TMEM_BAND; i++)
    for (int chunk = 0; chunk < chunks; chunk++)
      ts_factor_set(
          machine, a, first_row + i, chunk * a->depth / chunks, false,
          (TsBytes){(const uint8_t *)&cta->tmem[lane + i][column + 4 * chunk],
                    machine->observer ? cta->tmem_origins[lane + i][column + 4 * chunk] : NULL});
}

/* Each 32 rows have a column, which every quadrant that needs them holds. Those of B are in two
 * halves, where each half of the lanes computes one. A row with eight has the last four in a second
 * set of columns. */
typedef struct {
  int rows; /* in a half */
  int count, sets;
  int first, columns, pitch;
} Scales;

static Scales find_scales(const TsAgent *agent, const Instruction *it, const PtxTcgen05Mma *mma,
                          int operand) {
  int share = it->m / agent->machine->cta_group, count = it->k / mma->scale_block;
  int rows = !operand ? share : share == 64 ? it->n / 2 : it->n;
  return (Scales){rows,
                  count,
                  (count + 3) / 4,
                  (int)(mma->scales[operand] & 0xffff),
                  (int)ts_ceil_div(rows, 32),
                  rows > 128 ? 8 : 4};
}

static void apply_scales(const TsAgent *agent, Cta *cta, const Instruction *it,
                         const PtxTcgen05Mma *mma, int operand) {
  Factor *factor = operand ? &agent->machine->core->b : &agent->machine->core->a;
  Scales scales = find_scales(agent, it, mma, operand);
  int rows = scales.rows, lanes = TMEM_LANES * rows / factor->rows;
  int count = MIN(scales.count, 4), byte = it->scale_bytes[operand];
  if (!count || byte % count)
    ts_agent_stop(agent, TS_FAULT_ILLEGAL, _("its scale factors cannot start at byte %d"), byte);
  for (int set = 0, first = scales.first; set < scales.sets; set++, first += scales.pitch) {
    for (int lane = 0; lane < TMEM_LANES; lane += TMEM_BAND)
      ts_tmem_touch(agent, cta, lane, first, scales.columns, BY_MMA, TMEM_READ);
    for (int row = 0; row < factor->rows; row++) {
      int column = first + row % rows / 32;
      int lane = operand ? row % rows % 32 + row / rows * 64 : row;
      uint32_t word = cta->tmem[lane][column] >> 8 * byte;
      for (int copy = lane + 32; operand && copy < lane + lanes; copy += 32)
        if ((cta->tmem[copy][column] >> 8 * byte ^ word) << (32 - 8 * count))
          ts_agent_report(agent, TS_FAULT_LAYOUT, NULL,
                          _("the scale factors of row %d of B differ between lanes %d and %d"), row,
                          lane, copy);
      for (int i = 0; i < count; i++)
        ts_factor_scale(factor, row, 4 * set + i, scales.count,
                        (float)ts_number_value(it->scale_type, word >> 8 * i & 0xff),
                        cta->tmem_origins[lane][column][byte + i]);
    }
  }
}

static void name_results(const TsAgent *agent, Cta *cta, const Product *product, int lane,
                         int column) {
  const TsMachine *machine = agent->machine;
  int last = product->columns - 1, width = product->types.d == TS_F16 ? 2 : 4;
  for (int i = 0; i < product->rows; i++) {
    TsOrigin(*origins)[4] = &cta->tmem_origins[lane + i][column];
    int row = product->first_row + i;
    /* A long K loop finds the names that its last step gave. */
    if (product->accumulates && !machine->core->has_unwritten && origins[0][0] &&
        origins[0][0] == ts_name_result(machine, row, product->first_column, 0) &&
        origins[last][0] == ts_name_result(machine, row, product->first_column + last, 0)) {
      machine->core->has_kept_name = true;
      continue;
    }
    for (int n = 0; n <= last; n++) {
      TsOrigin origin = ts_name_result(machine, row, product->first_column + n,
                                       product->accumulates ? origins[n][0] : 0);
      for (int b = 0; b < 4; b++)
        origins[n][b] = b < width ? origin : 0;
    }
    ts_tmem_notify(agent, cta, lane + i, column, product->columns, BY_MMA);
  }
}

static void multiply_band(const TsAgent *agent, Cta *cta, const Product *product, int lane,
                          int column) {
  if (product->accumulates && agent->machine->is_strict)
    check_initialised(agent, cta, lane, column, product->columns);
  ts_tmem_touch(agent, cta, lane, column, product->columns, BY_MMA,
                product->accumulates ? TMEM_UPDATE : TMEM_WRITE);
  ts_multiply_factors(agent->machine->core, product, &cta->tmem[lane][column], TMEM_PITCH);
  if (agent->machine->observer)
    name_results(agent, cta, product, lane, column);
  ts_tell_band(agent, (TsTouch){TS_ACT_TCGEN05_MMA, .part = TS_PART_D}, cta, lane, column,
               product->columns);
}

/* Once the factors are named. */
static void tell_band_operands(const TsAgent *agent, const Cta *cta, const Instruction *it,
                               const PtxTcgen05Mma *mma, int lane) {
  if (mma->is_a_in_tmem)
    ts_tell_band(agent, (TsTouch){TS_ACT_TCGEN05_MMA, .part = TS_PART_A}, cta, lane,
                 (int)(mma->a_tmem & 0xffff), 4 * count_chunks(it, it->types.a));
  for (int operand = 0; mma->scale_block && operand < 2; operand++) {
    Scales scales = find_scales(agent, it, mma, operand);
    for (int set = 0; set < scales.sets; set++)
      ts_tell_band(agent, (TsTouch){TS_ACT_TCGEN05_MMA, .part = TS_PART_SCALES}, cta, lane,
                   scales.first + set * scales.pitch, scales.columns);
  }
}

/* @group has the CTAs of the pair, or just @cta. Each has its share of B's rows at the same
 * address, and all of them get the whole. */
static void multiply_in(const TsAgent *agent, Cta *const *group, Cta *cta, const Instruction *it,
                        const PtxTcgen05Mma *mma) {
  TsMachine *machine = agent->machine;
  Factor *a = &machine->core->a, *b = &machine->core->b;
  int ctas = machine->cta_group, a_column = (int)(mma->a_tmem & 0xffff);
  bool reads_b = cta == group[0] || mma->scale_block;
  Stamp stamp = ts_stamp(agent, BY_MMA);
  if (reads_b) {
    ts_factor_begin(machine, b, TS_IN_SHARED, it->types.b, it->packing, it->n,
                    count_chunks(it, it->types.b));
    ts_factor_read(agent, b, group, ctas, ts_drop_version(agent, mma->b), it->mn_major[1], stamp);
    b->operand.descriptor = mma->b;
  }
  ts_factor_begin(machine, a, mma->is_a_in_tmem ? TS_IN_TMEM : TS_IN_SHARED, it->types.a,
                  it->packing, it->m / ctas, count_chunks(it, it->types.a));
  if (!mma->is_a_in_tmem)
    ts_factor_read(agent, a, &cta, 1, ts_drop_version(agent, mma->a), it->mn_major[0], stamp);
  a->operand.descriptor = mma->a;
  a->operand.tmem_address = mma->a_tmem;

  /* A pair's 64 rows of A in tensor memory are there twice, once for each half of the lanes. */
  int span = mma->is_a_in_tmem && ctas == 2 && it->m == 128 ? 64 : TMEM_LANES;
  for (int start = 0; start < TMEM_LANES; start += span) {
    for (int lane = start; mma->is_a_in_tmem && lane < start + span; lane += TMEM_BAND) {
      Product product = product_at(it, ctas, mma, lane);
      if (product.rows)
        read_a_from_band(agent, cta, it, lane, product.first_row, a_column);
    }
    if (it->negates[0] != it->negates[1])
      ts_factor_negate(a);
    for (int operand = 0; mma->scale_block && operand < (start ? 1 : 2); operand++)
      apply_scales(agent, cta, it, mma, operand);
    ts_check_factors(agent, (TsMma){.cta = cta->rank,
                                    .ctas = ctas,
                                    .d = {TS_IN_TMEM, it->types.d, .tmem_address = mma->d},
                                    .instruction = mma->instruction,
                                    .scale_block = mma->scale_block,
                                    .accumulates = mma->accumulate});
    ts_tell_mma(agent, TS_ACT_TCGEN05_MMA);
    for (int lane = start; lane < start + span; lane += TMEM_BAND) {
      Product product = product_at(it, ctas, mma, lane);
      if (product.rows && ts_listener_of(agent))
        tell_band_operands(agent, cta, it, mma, lane);
      if (product.rows)
        multiply_band(agent, cta, &product, lane, (int)(mma->d & 0xffff));
    }
    ts_check_accumulator(agent);
  }
}

static void join_pipeline(TsAgent *agent, const PtxTcgen05Mma *mma) {
  uint32_t shape = mma->instruction & SHAPE_BITS;
  if (mma->d == agent->pipeline.d && shape == agent->pipeline.shape)
    return;
  ts_tick(agent);
  agent->pipeline.d = mma->d;
  agent->pipeline.shape = shape;
  agent->pipeline.since = agent->time;
}

/* Hardware may use what the collector holds or read the operand again, so the two must be the same.
 * The model reads it again. */
static void check_collectors(TsAgent *agent, const PtxTcgen05Mma *mma) {
  const uint64_t operands[] = {mma->is_a_in_tmem ? mma->a_tmem : mma->a, mma->b};
  for (int i = 0; i < 2; i++) {
    PtxCollector use = mma->collectors[i];
    if (use >= PTX_USE &&
        (!agent->collectors[i].is_filled || agent->collectors[i].operand != operands[i]))
      ts_agent_report(agent, TS_FAULT_ILLEGAL, NULL,
                      agent->collectors[i].is_filled
                          ? _("it reuses operand %c, but the collector was filled with another")
                          : _("it reuses operand %c, but no MMA has left it in the collector"),
                      'A' + i);
    agent->collectors[i].is_filled = use == PTX_FILL || use == PTX_USE;
    agent->collectors[i].operand = operands[i];
  }
}

void ts_tcgen05_mma(TsAgent *agent, int ctas, const PtxTcgen05Mma *mma) {
  ts_tcgen05_check_group(agent, ctas);
  Instruction it = decode_instruction(agent, ctas, mma);
  uint32_t lane = mma->d >> 16;
  if ((lane != 0 && (lane != TMEM_BAND || it.m != 64)) ||
      (mma->is_a_in_tmem && mma->a_tmem >> 16 != lane))
    ts_agent_stop(agent, TS_FAULT_BOUNDS,
                  _("D and A must both start at lane 0, or both at lane 16 if M is 64"));
  check_collectors(agent, mma);
  join_pipeline(agent, mma);
  Cta *const *group = &agent->machine->ctas[agent->cta->rank & -ctas];
  for (int i = 0; i < ctas; i++)
    multiply_in(agent, group, group[i], &it, mma);
}

void ts_tcgen05_commit(TsAgent *agent, int ctas, uint32_t mbarrier, uint32_t mask) {
  ts_tcgen05_check_group(agent, ctas);
  agent->finished[BY_MMA] = ts_tick(agent);
  TS_EACH_LANE (rank, mask) {
    uint32_t base = (uint32_t)ts_find_cta(agent, (int)rank)->rank << TS_RANK_SHIFT;
    Mbarrier *found = ts_mbarrier_find(agent, base | (mbarrier & OFFSET_MASK), true);
    ts_clock_raise(&found->handover.own[BY_MMA], agent->index, agent->finished[BY_MMA]);
    TELL_SYNC(agent, TS_SYNC_REPORT, found->handover.name, TS_ACT_TCGEN05_MMA);
    ts_mbarrier_update(found, agent, (TsArrival){1});
  }
}
