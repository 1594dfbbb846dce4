/* Which access may follow which, and the fences that decide it. */
#include "probe/model/state.h"

#define RANK_SHIFT 24 /* where a shared address has its CTA's rank */
#define POISON 0x7fdead7fu

void ts_clock_join(Clock *restrict clock, const Clock *restrict other) {
  for (int channel = 0; channel < N_CHANNELS; channel++)
    for (int i = 0; i < MOST_THREADS; i++)
      clock->times[channel][i] = MAX(clock->times[channel][i], other->times[channel][i]);
}

int16_t ts_model_tick(Thread *thread) {
  if (thread->time == INT16_MAX)
    ts_model_stop(thread, _("the kernel has run for longer than the model can count"));
  thread->known.times[BY_THREAD][thread->index] = thread->time;
  return thread->time++;
}

static bool has_committed(const Thread *thread, Stamp stamp) {
  return thread->model->threads[stamp.agent].finished[stamp.channel] >= stamp.time;
}

/* Whether the access's own thread has done its part. */
static bool is_published(const Thread *thread, Stamp stamp) {
  return ts_clock_covers(&thread->model->threads[stamp.agent].known, stamp);
}

static const char *missing_for_shared(const Thread *thread, Stamp stamp, Proxy proxy) {
  bool is_own = stamp.channel == BY_THREAD && stamp.agent == thread->index;
  if (is_own || ts_clock_covers(&thread->known, stamp)) {
    bool changes_proxy = proxy == ASYNC_PROXY && stamp.channel == BY_THREAD;
    return changes_proxy && thread->known.times[BY_PROXY][stamp.agent] < stamp.time
               ? _("a thread's access, with no fence.proxy.async in between")
               : NULL;
  }
  if (stamp.channel == BY_TMA)
    return _("a TMA copy, with no wait for its mbarrier in between");
  if (stamp.channel == BY_MMA)
    return _("an MMA, with no wait for it in between");
  if (stamp.channel == BY_CP_ASYNC && !has_committed(thread, stamp))
    return _("a cp.async, with no cp.async.commit_group in between");
  if (stamp.channel == BY_CP_ASYNC && !is_published(thread, stamp))
    return _("a cp.async, with no cp.async.wait_group in between");
  return _("another thread's access, with no barrier in between");
}

static void order_shared(const Thread *thread, uint32_t offset, Stamp stamp, Proxy proxy) {
  const char *missing = missing_for_shared(thread, stamp, proxy);
  if (missing)
    ts_model_stop(thread, _("at shared address 0x%x it races with %s"), offset, missing);
}

static History *history_at(const Thread *thread, Cta *cta, uint32_t offset) {
  if (offset < SHARED_START || offset >= SHARED_START + (uint32_t)thread->model->shared_bytes)
    ts_model_stop(thread, _("address 0x%x is outside the CTA's shared memory"), offset);
  return &cta->shared_history[offset / TS_CHUNK];
}

uint32_t ts_model_shared_offset(const Thread *thread, uint32_t address, int alignment) {
  uint32_t offset = address - ((uint32_t)thread->cta->rank << RANK_SHIFT);
  history_at(thread, thread->cta, offset);
  if (offset & (alignment - 1))
    ts_model_stop(thread, _("shared address 0x%x is not a multiple of %d"), offset, alignment);
  return offset;
}

const uint8_t *ts_model_read_shared(const Thread *thread, Cta *cta, uint32_t offset, Proxy proxy) {
  History *history = history_at(thread, cta, offset);
  if (!history->written.time)
    ts_model_stop(thread, _("it reads shared address 0x%x, which nothing has written"), offset);
  order_shared(thread, offset, history->written, proxy);
  history->read = ts_model_stamp(thread, proxy == ASYNC_PROXY ? BY_MMA : BY_THREAD);
  return cta->shared + offset;
}

uint8_t *ts_model_write_shared(const Thread *thread, uint32_t offset, Stamp stamp) {
  History *history = history_at(thread, thread->cta, offset);
  Proxy proxy = stamp.channel == BY_TMA ? ASYNC_PROXY : GENERIC_PROXY;
  order_shared(thread, offset, history->written, proxy);
  order_shared(thread, offset, history->read, proxy);
  *history = (History){stamp};
  return thread->cta->shared + offset;
}

static const char *missing_for_tmem(const Thread *thread, Stamp stamp) {
  if (ts_clock_covers(&thread->fenced, stamp))
    return NULL;
  if (ts_clock_covers(&thread->known, stamp) &&
      (stamp.channel == BY_MMA || stamp.agent != thread->index))
    return "tcgen05.fence::after_thread_sync";
  if (stamp.channel == BY_MMA)
    return has_committed(thread, stamp) ? _("wait for the commit's mbarrier") : "tcgen05.commit";
  if (!has_committed(thread, stamp))
    return stamp.channel == BY_TMEM_LOAD ? "tcgen05.wait::ld" : "tcgen05.wait::st";
  if (stamp.agent == thread->index)
    return NULL;
  return is_published(thread, stamp) ? _("barrier")
                                     : _("tcgen05.fence::before_thread_sync and barrier");
}

void ts_model_order_tmem(const Thread *thread, Stamp stamp) {
  const char *missing = missing_for_tmem(thread, stamp);
  if (missing)
    ts_model_stop(thread, _("it races with a %s, with no %s in between"),
                  stamp.channel == BY_MMA         ? "tcgen05.mma"
                  : stamp.channel == BY_TMEM_LOAD ? "tcgen05.ld"
                                                  : "tcgen05.st",
                  missing);
}

uint32_t *ts_model_defer(Thread *thread, uint32_t *registers, int count) {
  for (int r = 0; r < count; r++)
    registers[r] = POISON;
  thread->pending = registers;
  thread->pending_count = count;
  thread->is_pending_committed = false;
  return thread->pending_values;
}

void ts_model_deliver(Thread *thread) {
  if (thread->pending)
    memcpy(thread->pending, thread->pending_values, thread->pending_count * sizeof(uint32_t));
  thread->pending = NULL;
}

uint32_t ptx_shared_base(void) { return (uint32_t)ptx_cta() << RANK_SHIFT | SHARED_START; }

PtxChunk ptx_ld_shared(uint32_t address) {
  Thread *thread = ts_model_begin("ld.shared");
  uint32_t offset = ts_model_shared_offset(thread, address, TS_CHUNK);
  PtxChunk chunk;
  memcpy(&chunk, ts_model_read_shared(thread, thread->cta, offset, GENERIC_PROXY), TS_CHUNK);
  return chunk;
}

void ptx_st_shared(uint32_t address, PtxChunk chunk) {
  Thread *thread = ts_model_begin("st.shared");
  uint32_t offset = ts_model_shared_offset(thread, address, TS_CHUNK);
  memcpy(ts_model_write_shared(thread, offset, ts_model_stamp(thread, BY_THREAD)), &chunk,
         TS_CHUNK);
}

void ptx_fence_proxy_async(void) {
  Thread *thread = ts_model_begin("fence.proxy.async");
  ts_model_tick(thread);
  memcpy(thread->known.times[BY_PROXY], thread->known.times[BY_THREAD],
         sizeof thread->known.times[BY_PROXY]);
}

void ptx_tcgen05_fence_before_sync(void) {
  Thread *thread = ts_model_begin("tcgen05.fence::before_thread_sync");
  thread->known.times[BY_TMEM_STORE][thread->index] = thread->finished[BY_TMEM_STORE];
  thread->known.times[BY_TMEM_LOAD][thread->index] = thread->finished[BY_TMEM_LOAD];
}

void ptx_tcgen05_fence_after_sync(void) {
  Thread *thread = ts_model_begin("tcgen05.fence::after_thread_sync");
  thread->fenced = thread->known;
}
