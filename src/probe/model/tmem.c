/* Tensor memory: its allocation, and the loads and stores of a warp. A warp's accesses carry the
 * stamp of its first thread. */
#include "probe/model/state.h"

void ts_model_check_group(const Thread *thread, int ctas) {
  if (ctas != thread->model->ctas)
    ts_model_stop(thread, _("cta_group::%d does not suit a cluster of %d"), ctas,
                  thread->model->ctas);
}

/* In a pair, the same warp of both CTAs must come, with the same operand. */
static Thread *meet_allocators(Thread *thread, int ctas, int *columns) {
  Model *model = thread->model;
  ts_model_check_group(thread, ctas);
  if (!ts_model_meet(thread, &model->allocators, ctas * WARP, columns))
    return NULL;
  Thread *warp = &model->threads[thread->index % model->threads_in_cta - thread->index % WARP];
  for (int i = 0; i < ctas * WARP; i++) {
    const Thread *other = &warp[i / WARP * model->threads_in_cta + i % WARP];
    if (other->instruction != thread->instruction || *(int *)other->operands != *columns)
      ts_model_stop(thread, _("it needs one whole warp of each CTA, giving the same columns"));
  }
  return warp;
}

static const Thread *peer_of(const Thread *thread) {
  return &thread->model->threads[thread->index ^ thread->model->threads_in_cta];
}

void ptx_tcgen05_alloc(int ctas, uint32_t slot, int columns) {
  Thread *thread = ts_model_begin_aligned("tcgen05.alloc");
  Cta *cta = thread->cta;
  if (columns < 32 || columns > TMEM_COLUMNS || !ts_is_power_of_two(columns))
    ts_model_stop(thread, _("%d columns are not a power of 2 from 32 to 512"), columns);
  if (cta->has_relinquished)
    ts_model_stop(thread, _("the CTA has relinquished its permit"));
  if (cta->columns)
    ts_model_stop(thread, _("the model has one allocation in each CTA"));
  if (ctas == 2 && !thread->known.times[BY_THREAD][peer_of(thread)->index])
    ts_model_stop(thread, _("no cluster barrier has shown that the other CTA is running"));
  meet_allocators(thread, ctas, &columns);
  if (thread->index % WARP)
    return;

  /* At the far end, so that a kernel which assumes column 0 is caught. */
  cta->first_column = TMEM_COLUMNS - columns;
  cta->columns = columns;
  cta->allocated = ts_model_stamp(thread, BY_THREAD);
  uint32_t address = cta->first_column, offset = ts_model_shared_offset(thread, slot, 4);
  memcpy(ts_model_write_shared(thread, offset, cta->allocated), &address, sizeof address);
}

void ptx_tcgen05_relinquish(int ctas) {
  Thread *thread = ts_model_begin_aligned("tcgen05.relinquish_alloc_permit");
  ts_model_check_group(thread, ctas);
  thread->cta->has_relinquished = true;
  ts_model_meet_warp(thread, NULL);
}

static void check_unused(const Thread *thread, const Cta *cta) {
  if (cta != thread->cta && (!cta->columns || !ts_clock_covers(&thread->known, cta->allocated)))
    ts_model_stop(thread, _("no barrier has shown that the other CTA's allocation is finished"));
  for (int band = 0; band < TMEM_LANES / TMEM_BAND; band++)
    for (int column = cta->first_column; column < TMEM_COLUMNS; column++) {
      ts_model_order_tmem(thread, cta->tmem_history[band][column].read);
      ts_model_order_tmem(thread, cta->tmem_history[band][column].written);
    }
}

void ptx_tcgen05_dealloc(int ctas, uint32_t address, int columns) {
  Thread *thread = ts_model_begin_aligned("tcgen05.dealloc");
  Model *model = thread->model;
  Thread *warp = meet_allocators(thread, ctas, &columns);
  if (!warp)
    return;
  if (address != (uint32_t)thread->cta->first_column || columns != thread->cta->columns)
    ts_model_stop(thread, _("%d columns at 0x%x are not what was allocated"), columns, address);
  for (int rank = 0; rank < ctas; rank++, warp += model->threads_in_cta)
    for (int owner = 0; owner < ctas; owner++)
      check_unused(warp, &model->cta[owner]);
  for (int rank = 0; rank < ctas; rank++)
    model->cta[rank].columns = 0;
}

/* One thread's MMAs run in order while they keep their accumulator and shape (PTX ISA 9.7.16.6.2).
 * All else needs a wait. */
static void order_access(const Thread *thread, Stamp earlier, Channel channel) {
  bool is_pipelined = channel == BY_MMA && earlier.channel == BY_MMA &&
                      earlier.agent == thread->index && earlier.time >= thread->pipeline.since;
  if (!is_pipelined && !ts_clock_covers(&thread->fenced, earlier))
    ts_model_order_tmem(thread, earlier);
}

void ts_model_touch_tmem(const Thread *thread, Cta *cta, int lane, int column, int columns,
                         Channel channel, bool is_write) {
  if (column < cta->first_column || column + columns > cta->first_column + cta->columns)
    ts_model_stop(thread,
                  _("columns %d to %d are not all allocated: is a barrier missing before "
                    "tcgen05.dealloc, or the address wrong?"),
                  column, column + columns - 1);
  Stamp stamp = ts_model_stamp(thread, channel);
  for (int i = column; i < column + columns; i++) {
    History *history = &cta->tmem_history[lane / TMEM_BAND][i];
    order_access(thread, history->written, channel);
    if (is_write) {
      order_access(thread, history->read, channel);
      *history = (History){stamp};
    } else if (history->written.time) {
      history->read = stamp;
    } else {
      ts_model_stop(thread, _("it reads lane %d, column %d, which nothing has written"), lane, i);
    }
  }
}

typedef struct {
  uint32_t address;
  uint32_t *registers;
} Transfer;

/* Checks the warp's access to @lanes x @columns at its address. */
static void touch_by_warp(const Thread *warp, int lanes, int columns, Channel channel) {
  uint32_t address = ((Transfer *)warp->operands)->address;
  int lane = (int)(address >> 16), own = warp->index % WARPGROUP;
  for (int i = 1; i < WARP; i++)
    if (((Transfer *)warp[i].operands)->address != address)
      ts_model_stop(&warp[i], _("the threads of the warp give different addresses"));
  if (lane < own || lane + lanes > own + WARP || lane % TMEM_BAND)
    ts_model_stop(warp, _("it addresses lanes %d to %d, but the warp's quadrant is lanes %d to %d"),
                  lane, lane + lanes - 1, own, own + WARP - 1);
  for (int i = 0; i < lanes; i += TMEM_BAND)
    ts_model_touch_tmem(warp, warp->cta, lane + i, (int)(address & 0xffff), columns, channel,
                        channel == BY_TMEM_STORE);
}

void ptx_tcgen05_st(uint32_t address, const uint32_t *registers) {
  Transfer mine = {address, (uint32_t *)registers};
  Thread *warp = ts_model_meet_warp(ts_model_begin_aligned("tcgen05.st"), &mine);
  if (!warp)
    return;
  touch_by_warp(warp, WARP, PTX_STORED, BY_TMEM_STORE);
  for (int t = 0; t < WARP; t++)
    memcpy(&warp->cta->tmem[(address >> 16) + t][address & 0xffff],
           ((Transfer *)warp[t].operands)->registers, PTX_STORED * sizeof(uint32_t));
}

void ptx_tcgen05_wait_st(void) {
  Thread *thread = ts_model_begin_aligned("tcgen05.wait::st");
  thread->finished[BY_TMEM_STORE] = ts_model_tick(thread);
}

typedef struct {
  int lane, column;
} Cell;

/* What register @r of thread @t gets. */
static inline Cell loaded_cell(TsSampleLoad shape, int repeat, int t, int r) {
  switch (shape) {
  case TS_LOAD_32X32B:
    return (Cell){t, r};
  case TS_LOAD_16X64B:
    return (Cell){t / 4 + 8 * (t % 2), t / 2 % 2 + 2 * r};
  case TS_LOAD_16X128B:
    return (Cell){t / 4 + 8 * (r % 2), t % 4 + 4 * (r / 2)};
  case TS_LOAD_16X256B:
    return (Cell){t / 4 + 8 * (r / 2 % 2), r % 2 + 2 * (t % 4) + 8 * (r / 4)};
  default:
    return (Cell){t % 16, r + t / 16 * repeat};
  }
}

void ptx_tcgen05_ld(TsSampleLoad shape, int repeat, uint32_t *registers, uint32_t address) {
  static const int registers_per_repeat[TS_N_LOADS] = {1, 1, 2, 4, 1};
  Thread *thread = ts_model_begin_aligned("tcgen05.ld");
  int count = repeat * registers_per_repeat[shape], lanes = shape == TS_LOAD_32X32B ? 32 : 16;
  if (!ts_is_power_of_two(repeat) || count > PTX_MOST_LOADED || count * WARP / lanes < 8)
    ts_model_stop(thread, _("the GPU's build has no such load with a repeat of %d"), repeat);
  if (thread->pending)
    ts_model_stop(thread, _("no tcgen05.wait::ld has followed the last load"));
  ts_model_defer(thread, registers, count);
  Transfer mine = {address};
  Thread *warp = ts_model_meet_warp(thread, &mine);
  if (!warp)
    return;
  touch_by_warp(warp, lanes, count * WARP / lanes, BY_TMEM_LOAD);
  for (int t = 0; t < WARP; t++)
    for (int r = 0; r < count; r++) {
      Cell cell = loaded_cell(shape, repeat, t, r);
      warp[t].pending_values[r] =
          warp->cta->tmem[(address >> 16) + cell.lane][(address & 0xffff) + cell.column];
    }
}

void ptx_tcgen05_wait_ld(void) {
  Thread *thread = ts_model_begin_aligned("tcgen05.wait::ld");
  thread->finished[BY_TMEM_LOAD] = ts_model_tick(thread);
  ts_model_deliver(thread);
}
