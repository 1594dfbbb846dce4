/* tcgen05. */
#include "ptx/run/executor.h"

#define INFINITY_BITS 0x7f800000U
#define CANONICAL_NAN 0x7fffffffU

/* Of tcgen05.ld.red. */
typedef struct {
  const TsOperand *result;
  enum { F32, U32, S32 } type;
  bool is_max, is_absolute, keeps_nan;
} Reduction;

typedef struct {
  int ctas;
  Space space;
  bool is_exclusive;
  uint32_t ranks; /* that a mask can name */
  TsTmemAccess access;
  Reduction reduction;
  TsTmemCopyShape shape;
  PtxTcgen05Mma mma;
  const TsOperand *address, *mask, *scales, *accumulates;
} Instruction;

static uint32_t read_address(const Warp *warp, const TsOperand *operand, int lane) {
  return ts_read_word(warp, operand, lane) + (uint32_t)operand->value;
}

static void allocate(TsWarpState *state, const TsStep *step, uint32_t lanes) {
  Warp *warp = ts_warp(state);
  const Instruction *it = step->details;
  if (!ts_gather_warp(warp, lanes))
    return;
  uint32_t slot = ts_resolve_shared(warp, &step->operands[0], it->space, 0);
  if (ts_tcgen05_alloc(warp->agent, it->ctas, slot, (int)ts_read_word(warp, &step->operands[1], 0),
                       it->is_exclusive)) {
    ts_warp_sync(warp->agent);
    return;
  }
  warp->pc = warp->site;
  ts_sleep(warp, lanes, AT_ALLOCATION, 0);
}

static void deallocate(TsWarpState *state, const TsStep *step, uint32_t lanes) {
  Warp *warp = ts_warp(state), *warps = warp - warp->index;
  const Instruction *it = step->details;
  if (!ts_gather_warp(warp, lanes))
    return;
  ts_tcgen05_dealloc(ts_lane_agent(warp, TS_ALL_LANES), it->ctas,
                     ts_read_word(warp, &step->operands[0], 0),
                     (int)ts_read_word(warp, &step->operands[1], 0), it->is_exclusive);
  for (int i = 0; i < warp->executor->warps_in_cta; i++)
    warps[i].asleep &= ~ts_sleepers(&warps[i], AT_ALLOCATION, 0);
}

static void relinquish(TsWarpState *state, const TsStep *step, G_GNUC_UNUSED uint32_t lanes) {
  ts_tcgen05_relinquish(ts_warp(state)->agent, ((const Instruction *)step->details)->ctas);
}

/* A number that orders the words of a type as min and max do: -0 is below +0. */
static int64_t rank_of(const Reduction *how, uint32_t word) {
  if (how->type != F32)
    return how->type == U32 ? (int64_t)word : (int32_t)word;
  return word >> 31 ? -(int64_t)(word & INT32_MAX) - 1 : (int64_t)word;
}

static uint32_t reduce(const Reduction *how, TsRegister *const *registers, int count, int lane) {
  uint32_t best = CANONICAL_NAN;
  for (int r = 0, seen = 0; r < count; r++) {
    uint32_t word = registers[r]->bits[lane] & (how->is_absolute ? INT32_MAX : UINT32_MAX);
    bool is_nan = how->type == F32 && (word & INT32_MAX) > INFINITY_BITS;
    if (is_nan && how->keeps_nan)
      return CANONICAL_NAN;
    if (!is_nan && (!seen++ || (rank_of(how, word) > rank_of(how, best)) == how->is_max))
      best = word;
  }
  return best;
}

static void transfer(TsWarpState *state, const TsStep *step, uint32_t lanes) {
  Warp *warp = ts_warp(state);
  const Instruction *it = step->details;
  if (!ts_gather_warp(warp, lanes))
    return;
  TsTmemAccess access = it->access;
  TsRegister *registers[PTX_MAX_REGISTERS];
  access.address = read_address(warp, it->address, 0);
  for (int lane = 1; lane < PTX_WARP; lane++)
    if (read_address(warp, it->address, lane) != access.address)
      ts_agent_stop(ts_lane_agent(warp, lane), TS_FAULT_ILLEGAL,
                    _("the threads of the warp give different addresses"));
  ts_list_registers(warp, step->stored ? step->stored : step->result, 1, registers);
  (step->stored ? ts_tcgen05_st : ts_tcgen05_ld)(ts_lane_agent(warp, TS_ALL_LANES), &access,
                                                 registers);
  TS_EACH_LANE (lane, it->reduction.result ? UINT32_MAX : 0)
    ts_set_lane(warp, it->reduction.result, (int)lane,
                reduce(&it->reduction, registers, access.repeat, (int)lane));
}

/* Only .32x32b: no source says whether the two threads of a lane under .16x32bx2 reduce together.
 */
static TsStepFunc *decode_reduction(TsDecoder *decoder, Instruction *it) {
  const TsOperand *operands = decoder->step->operands;
  int repeat = 2 << ts_take_one_of(decoder, "x2 x4 x8 x16 x32 x64 x128", 7);
  int operation = ts_take_one_of(decoder, "min max", -1);
  int type = ts_take_one_of(decoder, "f32 u32 s32", -1);
  if (!ts_take(decoder, "32x32b") || repeat > PTX_MAX_REGISTERS || operation < 0 || type < 0 ||
      !ts_expect(decoder, "RRa"))
    return NULL;
  it->access = (TsTmemAccess){PTX_LOAD_32X32B, repeat};
  it->reduction =
      (Reduction){ts_item(&operands[1], 0), type, operation, type == F32 && ts_take(decoder, "abs"),
                  type == F32 && ts_take(decoder, "NaN")};
  it->address = &operands[2];
  decoder->step->is_transfer = true;
  return ts_expect_items(decoder, operands, repeat, 4) &&
                 ts_expect_items(decoder, &operands[1], 1, 4)
             ? transfer
             : NULL;
}

static TsStepFunc *decode_transfer(TsDecoder *decoder, Instruction *it, bool stores) {
  const TsOperand *operands = decoder->step->operands;
  int shape = ts_take_one_of(decoder, "32x32b 16x64b 16x128b 16x256b 16x32bx2", -1);
  int repeat = 1 << ts_take_one_of(decoder, "x1 x2 x4 x8 x16 x32 x64 x128", 8);
  int count = repeat * (shape == PTX_LOAD_16X256B ? 4 : shape == PTX_LOAD_16X128B ? 2 : 1);
  bool splits = shape == PTX_LOAD_16X32BX2;
  it->access = (TsTmemAccess){MAX(shape, 0), repeat,
                              .packs = ts_take(decoder, stores ? "unpack::16b" : "pack::16b")};
  if (shape < 0 || count > PTX_MAX_REGISTERS || !ts_take(decoder, "b32") ||
      !ts_expect(decoder, stores   ? (splits ? "aiV" : "aV")
                          : splits ? "Rai"
                                   : "Ra"))
    return NULL;
  const TsOperand *data = &operands[stores ? 1 + splits : 0];
  it->address = &operands[!stores];
  it->access.split = splits ? (uint16_t)it->address[1].value : 0;
  decoder->step->stored = stores ? data : NULL;
  decoder->step->is_transfer = true;
  return ts_expect_items(decoder, data, count, 4) ? transfer : NULL;
}

static void wait_for_stores(TsWarpState *state, G_GNUC_UNUSED const TsStep *step,
                            G_GNUC_UNUSED uint32_t lanes) {
  ts_tcgen05_wait_st(ts_warp(state)->agent);
}

static void copy(TsWarpState *state, const TsStep *step, uint32_t lanes) {
  Warp *warp = ts_warp(state);
  const Instruction *it = step->details;
  TS_EACH_LANE (lane, lanes)
    ts_tcgen05_cp(ts_lane_agent(warp, (int)lane), it->ctas, it->shape,
                  read_address(warp, &step->operands[0], (int)lane),
                  ts_read_lane(state, &step->operands[1], (int)lane));
}

static TsStepFunc *decode_copy(TsDecoder *decoder, Instruction *it) {
  int shape = ts_take_one_of(decoder, "128x256b 128x128b 64x128b - 32x128b 4x256b", -1);
  if (shape == TS_CP_64X128B_02_13)
    shape += ts_take_one_of(decoder, "warpx2::02_13 warpx2::01_23", -shape - 1);
  it->shape = MAX(shape, 0);
  return shape >= 0 && (shape != TS_CP_32X128B || ts_take(decoder, "warpx4")) &&
                 ts_expect(decoder, "av")
             ? copy
             : NULL;
}

static void multiply(TsWarpState *state, const TsStep *step, uint32_t lanes) {
  Warp *warp = ts_warp(state);
  const Instruction *it = step->details;
  const TsOperand *operands = step->operands;
  TS_EACH_LANE (each, lanes) {
    int lane = (int)each;
    TsAgent *agent = ts_lane_agent(warp, lane);
    PtxTcgen05Mma mma = it->mma;
    mma.d = read_address(warp, &operands[0], lane);
    if (mma.is_a_in_tmem)
      mma.a_tmem = read_address(warp, &operands[1], lane);
    else
      mma.a = ts_read_lane(state, &operands[1], lane);
    mma.b = ts_read_lane(state, &operands[2], lane);
    mma.instruction = ts_read_word(warp, &operands[3], lane);
    mma.accumulate = ts_read_predicate(warp, it->accumulates, lane);
    for (int i = 0; it->scales && i < 2; i++)
      mma.scales[i] = read_address(warp, &it->scales[i], lane);
    for (int i = 0; it->mask && i < it->mask->count; i++)
      if (ts_read_word(warp, &it->mask->items[i], lane))
        ts_agent_stop(agent, TS_NOT_MODELLED, _("disabled output lanes are not modelled"));
    ts_tcgen05_mma(agent, it->ctas, &mma);
  }
}

static TsStepFunc *decode_mma(TsDecoder *decoder, Instruction *it) {
  const TsOperand *operands = decoder->step->operands;
  int count = decoder->instruction->count;
  int kind = ts_take_one_of(decoder,
                            "kind::f16 kind::tf32 kind::f8f6f4 kind::i8 kind::mxf8f6f4 kind::mxf4 "
                            "kind::mxf4nvf4",
                            -1);
  bool is_scaled = kind >= PTX_KIND_MXF8F6F4,
       has_mask = count > 4 && operands[4].kind == TS_OPERAND_VECTOR;
  if (kind < 0 || (is_scaled && !ts_take(decoder, "block_scale")))
    return NULL;
  it->mma = (PtxTcgen05Mma){kind, count > 1 && operands[1].kind == TS_OPERAND_ADDRESS};
  if (is_scaled)
    it->mma.scale_block =
        ts_take_one_of(decoder, "block16 scale_vec::4X block32 scale_vec::2X scale_vec::1X", 2) < 2
            ? 16
            : 32;
  it->mma.collectors[0] = ts_take_one_of(
      decoder, "collector::a::discard collector::a::fill collector::a::use collector::a::lastuse",
      PTX_DISCARD);
  it->mma.collectors[1] = ts_take_one_of(
      decoder, "collector::b::discard collector::b::fill collector::b::use collector::b::lastuse",
      PTX_DISCARD);
  g_autofree char *signature = g_strconcat(it->mma.is_a_in_tmem ? "aavv" : "avvv",
                                           is_scaled  ? "aav"
                                           : has_mask ? "Vv?i"
                                                      : "v?i",
                                           NULL);
  if (!ts_expect(decoder, signature))
    return NULL;
  int next = is_scaled ? 6 : 4 + has_mask;
  it->scales = is_scaled ? &operands[4] : NULL;
  it->mask = has_mask ? &operands[4] : NULL;
  it->accumulates = &operands[next];
  it->mma.d_shift = count > next + 1 ? (int)operands[next + 1].value : 0;
  decoder->has_bad_operands = (unsigned)it->mma.d_shift > 15;
  return multiply;
}

static void commit(TsWarpState *state, const TsStep *step, uint32_t lanes) {
  Warp *warp = ts_warp(state);
  const Instruction *it = step->details;
  warp->executor->progress++;
  TS_EACH_LANE (lane, lanes) {
    uint32_t address = ts_resolve_shared(warp, &step->operands[0], it->space, (int)lane);
    uint32_t rank = MIN(address >> TS_RANK_SHIFT, TS_MAX_CLUSTER_CTAS - 1);
    ts_tcgen05_commit(ts_lane_agent(warp, (int)lane), it->ctas, address,
                      it->mask ? ts_read_word(warp, it->mask, (int)lane) & it->ranks : 1U << rank);
  }
}

static TsStepFunc *decode_commit(TsDecoder *decoder, Instruction *it) {
  it->ranks = ts_take_multicast(decoder);
  it->mask = it->ranks ? &decoder->step->operands[1] : NULL;
  return ts_take(decoder, "mbarrier::arrive::one") && ts_take(decoder, "b64") &&
                 ts_expect(decoder, it->mask ? "av" : "a")
             ? commit
             : NULL;
}

TsStepFunc *ts_decode_tcgen05(TsDecoder *decoder) {
  enum { ALLOC, DEALLOC, RELINQUISH, LD, ST, WAIT_ST, CP, MMA, COMMIT, FIRST_UNCHECKED };
  Instruction *it = ts_new_details(decoder, Instruction);
  int action = ts_take_one_of(decoder,
                              "alloc dealloc relinquish_alloc_permit ld st wait::st cp mma commit "
                              "wait::ld fence::before_thread_sync fence::after_thread_sync",
                              -1);
  /* Working compilers leave these out. */
  if (action >= FIRST_UNCHECKED)
    return ts_decode_advice(decoder);
  it->ctas = 1 + ts_take_one_of(decoder, "cta_group::1 cta_group::2", 0);
  it->space = ts_take_space(decoder);
  it->is_exclusive = action <= DEALLOC && ts_take(decoder, "exclusive");
  if (action < CP && !ts_take_aligned(decoder))
    return NULL;
  switch (action) {
  case ALLOC:
    return ts_take(decoder, "b32") && ts_expect(decoder, "av") ? allocate : NULL;
  case DEALLOC:
    return ts_take(decoder, "b32") && ts_expect(decoder, "vv") ? deallocate : NULL;
  case RELINQUISH:
    return ts_expect(decoder, "") ? relinquish : NULL;
  case LD:
  case ST:
    return action == LD && ts_take(decoder, "red") ? decode_reduction(decoder, it)
                                                   : decode_transfer(decoder, it, action == ST);
  case WAIT_ST:
    return ts_expect(decoder, "") ? wait_for_stores : NULL;
  case CP:
    return decode_copy(decoder, it);
  case MMA:
    return decode_mma(decoder, it);
  case COMMIT:
    return decode_commit(decoder, it);
  default:
    return NULL;
  }
}
