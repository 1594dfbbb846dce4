/* tcgen05.mma. It learns its shape, types and majors from the instruction descriptor alone. */
#include "probe/model/state.h"

#define VERSION_BITS (UINT64_C(7) << 46)
#define VERSION (UINT64_C(1) << 46)
#define MODELLED_BITS 0x1f7f9fb0u /* not sparsity, saturation, negation or the .ws shift */
#define SHAPE_BITS 0x1f7e0000u

typedef struct {
  TsSampleType type;
  int m, n;
  bool mn_major[2];
} Instruction;

static TsSampleType decode_type(const Thread *thread, PtxKind kind, uint32_t bits) {
  static const struct {
    PtxKind kind;
    uint32_t input, d;
  } codes[TS_N_SAMPLE_TYPES] = {
      [TS_SAMPLE_F16] = {PTX_KIND_F16, 0, 1},   [TS_SAMPLE_BF16] = {PTX_KIND_F16, 1, 1},
      [TS_SAMPLE_TF32] = {PTX_KIND_TF32, 2, 1}, [TS_SAMPLE_E4M3] = {PTX_KIND_F8F6F4, 0, 1},
      [TS_SAMPLE_I8] = {PTX_KIND_I8, 1, 2},
  };
  for (TsSampleType type = 0; type < TS_N_SAMPLE_TYPES && !(bits & ~MODELLED_BITS); type++)
    if (codes[type].kind == kind && codes[type].d == (bits >> 4 & 3) &&
        codes[type].input == (bits >> 7 & 7) && codes[type].input == (bits >> 10 & 7))
      return type;
  ts_model_stop(thread, _("instruction descriptor 0x%08x has types or flags that the model lacks"),
                bits);
}

static Instruction decode_instruction(const Thread *thread, int ctas, const PtxTcgen05Mma *mma) {
  uint32_t bits = mma->instruction;
  Instruction it = {decode_type(thread, mma->kind, bits),
                    (int)(bits >> 24 & 31) << 4,
                    (int)(bits >> 17 & 63) << 3,
                    {bits >> 15 & 1, bits >> 16 & 1}};
  bool is_coarse = (it.type == TS_SAMPLE_I8 && (ctas == 2 || it.n > 32)) ||
                   (it.mn_major[1] && ts_model_element_bytes(it.type) == 1);
  if ((it.m != 64 * ctas && it.m != 128 * ctas) || it.n == 0 || it.n > 256 ||
      it.n % ((is_coarse ? 16 : 8) * ctas))
    ts_model_stop(thread, _("M = %d with N = %d is not a legal shape"), it.m, it.n);
  if (mma->is_a_in_tmem && it.mn_major[0])
    ts_model_stop(thread, _("A in tensor memory cannot be MN-major"));
  return it;
}

static uint64_t without_version(const Thread *thread, uint64_t descriptor) {
  if ((descriptor & VERSION_BITS) != VERSION)
    ts_model_stop(thread, _("a descriptor's version is not 1"));
  return descriptor & ~VERSION_BITS;
}

/* The part of its CTA's rows of D that the band at @lane computes. It has no rows if it is idle. */
static Product product_at(const Instruction *it, int ctas, int lane, int lane_offset) {
  Product product = {it->type, lane, TMEM_BAND, 0, it->n};
  if (it->m == 64) {
    product.first_row = lane / WARP * TMEM_BAND;
    product.rows = lane % WARP == lane_offset ? TMEM_BAND : 0;
  } else if (it->m / ctas == 64) {
    product.first_row = lane % 64;
    product.columns = it->n / 2;
    product.first_column = lane / 64 * product.columns;
  }
  return product;
}

static void check_initialised(const Thread *thread, const Cta *cta, int lane, int column,
                              int columns) {
  for (int i = column; i < MIN(column + columns, TMEM_COLUMNS); i++) {
    Stamp written = cta->tmem_history[lane / TMEM_BAND][i].written;
    if (!written.time || (written.channel != BY_MMA && cta->tmem[lane][i] == SENTINEL))
      ts_model_stop(thread, _("the first MMA accumulates, onto tensor memory that holds no value"));
  }
}

/* Each band of lanes takes an A in tensor memory from its own lanes. */
static void multiply_in(const Thread *thread, Cta *cta, const Instruction *it,
                        const PtxTcgen05Mma *mma) {
  Model *model = thread->model;
  int d = (int)(mma->d & 0xffff), a = (int)(mma->a_tmem & 0xffff);
  if (!mma->is_a_in_tmem)
    ts_factor_read(&model->a, 0, thread, cta, without_version(thread, mma->a), it->type,
                   it->mn_major[0], it->m / model->ctas);
  for (int lane = 0; lane < TMEM_LANES; lane += TMEM_BAND) {
    Product product = product_at(it, model->ctas, lane, (int)(mma->d >> 16));
    if (!product.rows)
      continue;
    if (mma->is_a_in_tmem) {
      ts_model_touch_tmem(thread, cta, lane, a, TS_STEP_BYTES / 4, BY_MMA, false);
      for (int i = 0; i < TMEM_BAND; i++)
        ts_factor_set_row(&model->a, it->type, product.first_row + i, &cta->tmem[lane + i][a]);
    }
    product.accumulate = mma->accumulate;
    if (mma->accumulate)
      check_initialised(thread, cta, lane, d, product.columns);
    ts_model_touch_tmem(thread, cta, lane, d, product.columns, BY_MMA, true);
    ts_model_multiply(model, product, &cta->tmem[lane][d], G_N_ELEMENTS(cta->tmem[0]));
  }
}

static void join_pipeline(Thread *thread, const PtxTcgen05Mma *mma) {
  uint32_t shape = mma->instruction & SHAPE_BITS;
  if (mma->d == thread->pipeline.d && shape == thread->pipeline.shape)
    return;
  ts_model_tick(thread);
  thread->pipeline.d = mma->d;
  thread->pipeline.shape = shape;
  thread->pipeline.since = thread->time;
}

void ptx_tcgen05_mma(int ctas, const PtxTcgen05Mma *mma) {
  Thread *thread = ts_model_begin("tcgen05.mma");
  Model *model = thread->model;
  ts_model_check_group(thread, ctas);
  thread->may_have_diverged = true;
  Instruction it = decode_instruction(thread, ctas, mma);
  uint32_t lane = mma->d >> 16;
  if ((lane != 0 && (lane != TMEM_BAND || it.m != 64)) ||
      (mma->is_a_in_tmem && mma->a_tmem >> 16 != lane))
    ts_model_stop(thread, _("D and A must both start at lane 0, or both at lane 16 if M is 64"));
  join_pipeline(thread, mma);

  /* Each CTA has its share of B's rows at the same address, and all of them get the whole. */
  for (int rank = 0; rank < ctas; rank++)
    ts_factor_read(&model->b, rank * it.n / ctas, thread, &model->cta[rank],
                   without_version(thread, mma->b), it.type, it.mn_major[1], it.n / ctas);
  for (int rank = 0; rank < ctas; rank++)
    multiply_in(thread, &model->cta[rank], &it, mma);
}

void ptx_tcgen05_commit(int ctas, uint32_t barrier, uint16_t mask) {
  Thread *thread = ts_model_begin("tcgen05.commit");
  ts_model_check_group(thread, ctas);
  thread->finished[BY_MMA] = ts_model_tick(thread);
  for (int rank = 0; rank < ctas; rank++)
    if (ctas == 1 || mask >> rank & 1)
      ts_model_commit_to(thread, rank, barrier);
}
