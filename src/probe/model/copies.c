/* From global to shared memory: cp.async, TMA, and the mbarriers that TMA and the MMA complete. */
#include "probe/addressing.h"
#include "probe/model/state.h"

G_STATIC_ASSERT(sizeof(TsTensorBox) <= sizeof(TsTensorMap));

/* @bytes are read, and the rest of the chunk is zero. */
static void copy_chunk(const Thread *thread, uint8_t *to, uintptr_t from, int bytes) {
  const Model *model = thread->model;
  uintptr_t offset = from - (uintptr_t)model->global;
  memset(to, 0, TS_CHUNK);
  if (bytes <= 0)
    return;
  if (offset >= model->global_bytes || offset % TS_CHUNK)
    ts_model_stop(thread, _("the global address is misaligned, or outside the allocation"));
  memcpy(to, model->global + offset, MIN(bytes, TS_CHUNK));
}

void ptx_cp_async(uint32_t to, const void *from, int bytes) {
  Thread *thread = ts_model_begin("cp.async");
  uint32_t offset = ts_model_shared_offset(thread, to, TS_CHUNK);
  copy_chunk(thread, ts_model_write_shared(thread, offset, ts_model_stamp(thread, BY_CP_ASYNC)),
             (uintptr_t)from, bytes);
}

void ptx_cp_async_commit(void) {
  Thread *thread = ts_model_begin("cp.async.commit_group");
  thread->finished[BY_CP_ASYNC] = ts_model_tick(thread);
}

void ptx_cp_async_wait(void) {
  Thread *thread = ts_model_begin("cp.async.wait_group");
  thread->known.times[BY_CP_ASYNC][thread->index] = thread->finished[BY_CP_ASYNC];
}

void ptx_mbarrier_init(uint32_t barrier, int count) {
  Thread *thread = ts_model_begin("mbarrier.init");
  Model *model = thread->model;
  if (model->barrier_count == MOST_BARRIERS)
    ts_model_stop(thread, _("the model has only %d mbarriers"), MOST_BARRIERS);
  thread->may_have_diverged = true;
  model->barriers[model->barrier_count++] = (Barrier){
      .rank = thread->cta->rank,
      .address = ts_model_shared_offset(thread, barrier, 8),
      .initialised = ts_model_stamp(thread, BY_THREAD),
      .count = count,
      .missing = count,
  };
}

void ptx_fence_mbarrier_init(void) {
  Thread *thread = ts_model_begin("fence.mbarrier_init");
  for (int i = 0; i < thread->model->barrier_count; i++) {
    Barrier *barrier = &thread->model->barriers[i];
    barrier->is_fenced |= barrier->initialised.agent == thread->index;
  }
}

/* The one at the same offset as @address in the CTA of @rank. */
static Barrier *find_barrier(const Thread *thread, int rank, uint32_t address, Proxy proxy) {
  uint32_t offset = ts_model_shared_offset(thread, address, 8);
  for (int i = 0; i < thread->model->barrier_count; i++) {
    Barrier *barrier = &thread->model->barriers[i];
    if (barrier->rank != rank || barrier->address != offset)
      continue;
    if (barrier->initialised.agent != thread->index &&
        !ts_clock_covers(&thread->known, barrier->initialised))
      break;
    if (proxy == ASYNC_PROXY && !barrier->is_fenced)
      ts_model_stop(thread, _("no fence.mbarrier_init has followed the mbarrier's init"));
    return barrier;
  }
  ts_model_stop(thread, _("no mbarrier.init at 0x%x in CTA %d is ordered before it"), offset, rank);
}

static Stamp phase_stamp(const Model *model, const Barrier *barrier) {
  return (Stamp){BY_TMA, barrier - model->barriers, (int16_t)(barrier->phase + 1)};
}

static void complete_if_ready(Model *model, Barrier *barrier) {
  if (barrier->missing || barrier->bytes)
    return;
  Stamp stamp = phase_stamp(model, barrier);
  barrier->gathering.times[BY_TMA][stamp.agent] = stamp.time;
  barrier->released = barrier->gathering;
  barrier->missing = barrier->count;
  barrier->phase++;
  ts_model_wake(model, &barrier->waiting);
}

static void arrive(Thread *thread, Barrier *barrier) {
  if (barrier->missing-- == 0)
    ts_model_stop(thread, _("the mbarrier gets more arrivals than its count"));
  thread->may_have_diverged = true;
  ts_model_tick(thread);
  ts_clock_join(&barrier->gathering, &thread->known);
  complete_if_ready(thread->model, barrier);
}

void ptx_mbarrier_arrive_expect_tx(uint32_t barrier, int bytes) {
  Thread *thread = ts_model_begin("mbarrier.arrive.expect_tx");
  Barrier *found = find_barrier(thread, thread->cta->rank, barrier, GENERIC_PROXY);
  found->bytes += bytes;
  arrive(thread, found);
}

void ts_model_commit_to(Thread *thread, int rank, uint32_t address) {
  Barrier *barrier = find_barrier(thread, rank, address, ASYNC_PROXY);
  barrier->gathering.times[BY_MMA][thread->index] = thread->finished[BY_MMA];
  arrive(thread, barrier);
}

bool ptx_mbarrier_try_wait(uint32_t barrier, int parity) {
  Thread *thread = ts_model_begin("mbarrier.try_wait");
  Barrier *found = find_barrier(thread, thread->cta->rank, barrier, GENERIC_PROXY);
  thread->may_have_diverged = true;
  if (found->phase % 2 == parity)
    ts_model_sleep(thread, &found->waiting);
  if (found->phase % 2 == parity)
    return false;
  ts_clock_join(&thread->known, &found->released);
  return true;
}

/* By CUtensorMapSwizzle. */
static const TsSampleSwizzle map_swizzles[] = {TS_SAMPLE_SWIZZLE_NONE, TS_SAMPLE_SWIZZLE_32,
                                               TS_SAMPLE_SWIZZLE_64, TS_SAMPLE_SWIZZLE_128,
                                               TS_SAMPLE_SWIZZLE_128_32};

/* The driver's format is not public, so the model's map holds the arguments that made it. It has
 * cuTensorMapEncodeTiled's rules, and one more: a box is as wide as its swizzle. */
bool ts_model_encode_tensor_map(G_GNUC_UNUSED TsMachine *machine, TsTensorMap *map,
                                const TsTensorBox *box, GError **error) {
  uint32_t width = box->box[0] * box->element_bytes;
  if (box->address % TS_CHUNK || box->pitch % TS_CHUNK || width % TS_CHUNK ||
      MAX(box->box[0], box->box[1]) > 256 || (size_t)box->swizzle >= G_N_ELEMENTS(map_swizzles) ||
      (box->swizzle && width != (uint32_t)ts_atom_width(map_swizzles[box->swizzle])))
    return ts_fail(error, TS_ERROR_INVALID,
                   _("TMA cannot move a box of %u x %u with swizzle code %d from this matrix"),
                   box->box[0], box->box[1], box->swizzle);
  memcpy(map, box, sizeof *box);
  return true;
}

void ptx_tma_load(uint32_t to, const TsTensorMap *map, int x, int y, uint32_t barrier) {
  Thread *thread = ts_model_begin("cp.async.bulk.tensor");
  Barrier *found = find_barrier(thread, thread->cta->rank, barrier, ASYNC_PROXY);
  Stamp stamp = phase_stamp(thread->model, found);
  TsTensorBox box;
  memcpy(&box, map, sizeof box);
  int next = (int)ts_model_shared_offset(thread, to, 128), e = box.element_bytes;
  int start = x * e, end = start + (int)box.box[0] * e, width = (int)box.extent[0] * e;
  for (int line = y; line < y + (int)box.box[1]; line++)
    for (int byte = start; byte < end; byte += TS_CHUNK, next += TS_CHUNK) {
      bool is_inside = line >= 0 && line < (int)box.extent[1] && byte >= 0;
      uint32_t offset = ts_swizzle_address(map_swizzles[box.swizzle], next);
      copy_chunk(thread, ts_model_write_shared(thread, offset, stamp),
                 box.address + line * box.pitch + byte, is_inside ? width - byte : 0);
    }
  found->bytes -= (end - start) * (int)box.box[1];
  complete_if_ready(thread->model, found);
}
