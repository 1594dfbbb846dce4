/* The instructions whose operands are spread over registers: ldmatrix, mma.sync and wgmma. Lane l
 * has row l / 4 of each 8 x 16-byte matrix, and its word l % 4. */
#include "probe/model/state.h"

#define D_PITCH G_N_ELEMENTS(((Model *)NULL)->d[0])
#define STEP_WORDS (TS_STEP_BYTES / 4)

typedef struct {
  uint32_t *registers;
  uint32_t address;
} MatrixLoad;

void ptx_ldmatrix(int count, bool transpose, uint32_t *registers, uint32_t address) {
  MatrixLoad mine = {registers, address};
  Thread *warp = ts_model_meet_warp(ts_model_begin_aligned("ldmatrix"), &mine);
  for (int i = 0; warp && i < count; i++) {
    uint16_t matrix[8][8];
    for (int row = 0; row < 8; row++) {
      const Thread *giver = &warp[i * 8 + row];
      uint32_t offset =
          ts_model_shared_offset(giver, ((MatrixLoad *)giver->operands)->address, TS_CHUNK);
      memcpy(matrix[row], ts_model_read_shared(giver, giver->cta, offset, GENERIC_PROXY), TS_CHUNK);
    }
    for (int lane = 0; lane < WARP; lane++) {
      int row = lane / 4, column = lane % 4 * 2;
      uint32_t low = transpose ? matrix[column][row] : matrix[row][column];
      uint32_t high = transpose ? matrix[column + 1][row] : matrix[row][column + 1];
      ((MatrixLoad *)warp[lane].operands)->registers[i] = low | high << 16;
    }
  }
}

/* A warp's fragments of @rows (8 or 16), by lane, become the factor's rows from @first_row. */
static inline void gather(Factor *factor, TsSampleType type, int first_row, int rows,
                          const uint32_t *const *fragments) {
  uint32_t words[16][STEP_WORDS];
  int blocks = rows / 8;
  for (int lane = 0; lane < WARP; lane++)
    for (int r = 0; r < 2 * blocks; r++)
      words[lane / 4 + r % blocks * 8][lane % 4 + r / blocks * 4] = fragments[lane][r];
  for (int row = 0; row < rows; row++)
    ts_factor_set_row(factor, type, first_row + row, words[row]);
}

/* Copies the accumulators of thread @index of a warp or warpgroup to or from the model's D. */
static inline void exchange(Model *model, int index, uint32_t *registers, int count,
                            bool to_model) {
  int row = index / WARP * 16 + index % WARP / 4, column = index % 4 * 2;
  for (int r = 0; r < count; r += 2) {
    uint32_t *cells = &model->d[row + r / 2 % 2 * 8][column + r / 4 * 8];
    memcpy(to_model ? cells : registers + r, to_model ? registers + r : cells, 2 * sizeof *cells);
  }
}

typedef struct {
  uint32_t *d;
  const uint32_t *a, *b;
} WarpMma;

void ptx_mma(TsSampleType type, uint32_t *d, const uint32_t *a, const uint32_t *b) {
  WarpMma mine = {d, a, b};
  Thread *warp = ts_model_meet_warp(ts_model_begin_aligned("mma.sync"), &mine);
  if (!warp)
    return;
  Model *model = warp->model;
  const uint32_t *as[WARP], *bs[WARP];
  for (int lane = 0; lane < WARP; lane++) {
    const WarpMma *theirs = warp[lane].operands;
    as[lane] = theirs->a;
    bs[lane] = theirs->b;
    exchange(model, lane, theirs->d, 4, true);
  }
  gather(&model->a, type, 0, 16, as);
  gather(&model->b, type, 0, 8, bs);
  ts_model_multiply(model, (Product){type, 0, 16, 0, 8, true}, model->d[0], D_PITCH);
  for (int lane = 0; lane < WARP; lane++)
    exchange(model, lane, ((WarpMma *)warp[lane].operands)->d, 4, false);
}

void ptx_wgmma_fence(void) { ts_model_begin_aligned("wgmma.fence")->has_wgmma_fence = true; }

static void check_wgmma(const Thread *thread, int n, const uint32_t *d, const PtxWgmma *mma) {
  if (!thread->has_wgmma_fence)
    ts_model_stop(thread, _("no wgmma.fence has followed the last use of its registers"));
  if (thread->pending && (thread->pending != d || mma->is_a_in_registers))
    ts_model_stop(thread, _("its registers are still in flight, with no wait for them"));
  if (mma->accumulate && !thread->has_multiplied && d[0] == SENTINEL)
    ts_model_stop(thread, _("the first MMA accumulates, onto registers that hold no value"));
  if (n < 8 || n > 256 || n % (mma->type == TS_SAMPLE_I8 && n > 32 ? 16 : 8))
    ts_model_stop(thread, _("there is no instruction with N = %d"), n);
  if ((mma->transpose_a || mma->transpose_b) && ts_model_element_bytes(mma->type) != 2)
    ts_model_stop(thread, _("only 16-bit types can be transposed"));
}

static void read_wgmma_operands(Thread *group, int n) {
  Model *model = group->model;
  const PtxWgmma *mma = group->operands;
  const uint32_t *as[WARPGROUP];
  for (int i = 0; i < WARPGROUP; i++) {
    const PtxWgmma *theirs = group[i].operands;
    if (theirs->a != mma->a || theirs->b != mma->b)
      ts_model_stop(&group[i], _("the threads give different descriptors"));
    as[i] = theirs->a_registers;
  }
  for (int i = 0; mma->is_a_in_registers && i < WARPGROUP; i += WARP)
    gather(&model->a, mma->type, i / WARP * 16, 16, as + i);
  if (!mma->is_a_in_registers)
    ts_factor_read(&model->a, 0, group, group->cta, mma->a, mma->type, mma->transpose_a, 64);
  ts_factor_read(&model->b, 0, group, group->cta, mma->b, mma->type, mma->transpose_b, n);
}

void ptx_wgmma(int n, uint32_t *d, const PtxWgmma *mma) {
  Thread *thread = ts_model_begin_aligned("wgmma.mma_async");
  Model *model = thread->model;
  check_wgmma(thread, n, d, mma);
  thread->has_multiplied = true;
  if (!thread->pending)
    memcpy(thread->pending_values, d, n / 2 * sizeof *d);
  ts_model_defer(thread, d, n / 2);
  if (!ts_model_meet(thread, &model->warpgroups[thread->index / WARPGROUP], WARPGROUP, (void *)mma))
    return;

  Thread *group = thread - thread->index % WARPGROUP;
  read_wgmma_operands(group, n);
  for (int i = 0; i < WARPGROUP; i++)
    exchange(model, i, group[i].pending_values, n / 2, true);
  ts_model_multiply(model, (Product){mma->type, 0, 64, 0, n, mma->accumulate}, model->d[0],
                    D_PITCH);
  for (int i = 0; i < WARPGROUP; i++)
    exchange(model, i, group[i].pending_values, n / 2, false);
}

void ptx_wgmma_commit(void) {
  Thread *thread = ts_model_begin_aligned("wgmma.commit_group");
  thread->finished[BY_MMA] = ts_model_tick(thread);
  thread->is_pending_committed = true;
}

void ptx_wgmma_wait(G_GNUC_UNUSED int n, G_GNUC_UNUSED uint32_t *d) {
  Thread *thread = ts_model_begin_aligned("wgmma.wait_group");
  if (thread->pending && !thread->is_pending_committed)
    ts_model_stop(thread, _("no wgmma.commit_group has put the MMA in a group to wait for"));
  thread->known.times[BY_MMA][thread->index] = thread->finished[BY_MMA];
  thread->has_wgmma_fence = false;
  ts_model_deliver(thread);
}
