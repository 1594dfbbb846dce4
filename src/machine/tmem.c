/* Tensor memory: its allocation, and the order of its accesses. A warp's accesses carry the stamp
 * of its first agent. */
#include "machine/machine-private.h"

void ts_tcgen05_check_group(const TsAgent *agent, int ctas) {
  TsMachine *machine = agent->machine;
  if (ctas != 1 && (ctas != 2 || machine->n_ctas % 2))
    ts_agent_stop(agent, TS_FAULT_ILLEGAL, _("cta_group::%d does not suit a cluster of %d"), ctas,
                  machine->n_ctas);
  if (machine->cta_group && ctas != machine->cta_group)
    ts_agent_stop(agent, TS_FAULT_ILLEGAL,
                  _("cta_group::%d does not suit a kernel that has used cta_group::%d"), ctas,
                  machine->cta_group);
  machine->cta_group = ctas;
}

/* The same warp in the other CTA of its pair. */
static const TsAgent *find_peer(const TsAgent *warp) {
  return warp + (ptrdiff_t)(warp->cta->rank % 2 ? -1 : 1) * warp->machine->agents_in_cta;
}

/* A bit for each unit that @columns from @first reach. */
static uint32_t units_of(int first, int columns) {
  return (2U << (first + columns - 1) / TMEM_UNIT) - (1U << first / TMEM_UNIT);
}

bool ts_tcgen05_alloc(TsAgent *warp, int ctas, uint32_t slot, int columns, bool is_exclusive) {
  Cta *cta = warp->cta;
  bool is_strict = warp->machine->is_strict;
  ts_tcgen05_check_group(warp, ctas);
  int room = is_exclusive ? ts_launch_tmem_columns(warp->machine->launch) : TS_MAX_COLUMNS;
  if (is_exclusive && (columns < TMEM_UNIT || columns > room || columns % TMEM_UNIT))
    ts_agent_stop(warp, TS_FAULT_ILLEGAL, _("%d columns are not a multiple of 32 up to %d"),
                  columns, room);
  if (!is_exclusive && (columns < TMEM_UNIT || columns > room || !ts_is_power_of_two(columns)))
    ts_agent_stop(warp, TS_FAULT_ILLEGAL, _("%d columns are not a power of 2 from 32 to 512"),
                  columns);
  if (cta->has_relinquished)
    ts_agent_stop(warp, TS_FAULT_ILLEGAL, _("the CTA has relinquished its permit"));
  if (is_strict && ctas == 2 &&
      !ts_knows(warp, (Stamp){find_peer(warp)->index, BY_THREAD, .time = 1}))
    ts_agent_stop(warp, TS_FAULT_RACE,
                  _("no cluster barrier has shown that the other CTA is running"));

  if (cta->allocated && (is_exclusive || cta->allocations->is_exclusive))
    return false;
  for (int start = 0; start + columns <= room; start += columns) {
    /* Strictly, at the far end, so that a kernel which assumes column 0 is caught. */
    uint32_t first = is_strict ? room - columns - start : start;
    if (cta->allocated & units_of((int)first, columns))
      continue;
    cta->allocated |= units_of((int)first, columns);
    cta->last_allocated = ts_stamp(warp, BY_THREAD);
    cta->allocations[first / TMEM_UNIT] = (Allocation){columns, cta->last_allocated, is_exclusive};
    /* The C executor loads whole chunks. */
    int size = is_strict ? TS_CHUNK : 4;
    ts_st_shared(warp, slot, size, (TsBytes){(const uint8_t *)&(PtxChunk){{first}}}, false);
    TELL_SYNC(warp, TS_SYNC_ALLOCATE, .count = columns, (int)first);
    return true;
  }
  return false;
}

void ts_tcgen05_relinquish(TsAgent *warp, int ctas) {
  ts_tcgen05_check_group(warp, ctas);
  warp->cta->has_relinquished = true;
}

/* An access, at one column of a band. */
typedef struct {
  Side own;
  const Cta *cta;
  int lane, column;
} Touch;

/* One thread's MMAs run in order while they keep their accumulator and shape (PTX ISA 9.7.16.6.2).
 * Working kernels rely on all of them, and its copies, doing so. All else needs a wait. */
static inline void order(const TsAgent *agent, Side other, const Touch *touch) {
  Stamp earlier = other.stamp;
  bool is_strict = agent->machine->is_strict, is_mma = touch->own.stamp.channel == BY_MMA;
  /* CUTLASS's attention hands a store to another warp's load with no tcgen05.wait::st. */
  if (!is_strict && !is_mma && earlier.channel == BY_TMEM_STORE &&
      (earlier.agent == agent->index ||
       ts_knows(agent, (Stamp){earlier.agent, BY_THREAD, .time = earlier.time})))
    return;
  bool is_pipelined = is_mma && earlier.channel == BY_MMA && earlier.agent == agent->index &&
                      (!is_strict || earlier.time >= agent->pipeline.since);
  if (!earlier.time || is_pipelined ||
      ts_covers(agent, is_strict ? &agent->fenced : &agent->known, earlier))
    return;
  int address = touch->lane * TS_TMEM_LANE_BYTES + touch->column * 4;
  ts_place_fault(agent, TS_IN_TMEM, touch->cta, (TsRange){address, address + 4}, touch->own, other);
  ts_order_tmem(agent, earlier);
  ts_forget_fault_place(agent);
}

static inline void order_readers(const TsAgent *agent, const Accesses *accesses,
                                 const Touch *touch) {
  for (const Reader *reader = &accesses->read; reader;
       reader = ts_next_reader(agent->machine, reader))
    order(agent, (Side){reader->stamp}, touch);
}

static void check_unused(const TsAgent *agent, const Cta *cta, int first, int columns) {
  for (int band = 0; band < TMEM_LANES / TMEM_BAND; band++)
    for (int column = first; column < first + columns; column++) {
      Touch touch = {{.writes = true}, cta, band * TMEM_BAND, column};
      order_readers(agent, &cta->tmem_accesses[band][column], &touch);
      order(agent, (Side){cta->tmem_accesses[band][column].written, true}, &touch);
    }
}

static void release(Cta *cta, int first) {
  Allocation *allocation = &cta->allocations[first / TMEM_UNIT];
  for (int band = 0; band < TMEM_LANES / TMEM_BAND; band++)
    memset(&cta->tmem_accesses[band][first], 0, allocation->columns * sizeof(Accesses));
  cta->allocated &= ~units_of(first, allocation->columns);
  *allocation = (Allocation){0};
}

void ts_tcgen05_dealloc(TsAgent *warp, int ctas, uint32_t address, int columns, bool is_exclusive) {
  ts_tcgen05_check_group(warp, ctas);
  if (columns <= 0 || address >= TMEM_COLUMNS || address % TMEM_UNIT ||
      warp->cta->allocations[address / TMEM_UNIT].columns != columns)
    ts_agent_stop(warp, TS_FAULT_LEAK, _("%d columns at 0x%x are not what was allocated"), columns,
                  address);
  if (warp->cta->allocations[address / TMEM_UNIT].is_exclusive != is_exclusive)
    ts_agent_stop(warp, TS_FAULT_ILLEGAL,
                  _("tcgen05.alloc and tcgen05.dealloc must both have .exclusive, or neither"));
  check_unused(warp, warp->cta, (int)address, columns);
  if (ctas == 2 && warp->machine->is_strict) {
    const Cta *other = find_peer(warp)->cta;
    if (!other->last_allocated.time || !ts_knows(warp, other->last_allocated))
      ts_agent_stop(warp, TS_FAULT_RACE,
                    _("no barrier has shown that the other CTA's allocation is finished"));
    check_unused(warp, other, (int)address, columns);
  }
  release(warp->cta, (int)address);
  TELL_SYNC(warp, TS_SYNC_FREE, .count = columns, (int)address);
}

void ts_tmem_reset(Cta *cta) {
  cta->has_relinquished = false;
  cta->last_allocated = (Stamp){0};
  for (int first = 0; first < TMEM_COLUMNS; first += TMEM_UNIT)
    if (cta->allocations[first / TMEM_UNIT].columns)
      release(cta, first);
}

static void read_unwritten(const TsAgent *agent, Cta *cta, int lane, int column) {
  if (agent->machine->is_strict)
    ts_agent_stop(agent, TS_FAULT_UNWRITTEN,
                  _("it reads lane %d, column %d, which nothing has written"), lane, column);
  for (int i = lane; i < lane + TMEM_BAND; i++) {
    cta->tmem[i][column] = 0;
    for (int b = 0; b < 4; b++)
      cta->tmem_origins[i][column][b] = agent->site + 1;
  }
}

void ts_tmem_touch(const TsAgent *agent, Cta *cta, int lane, int column, int columns,
                   Channel channel, TmemUse use) {
  if (column < 0 || column > TMEM_COLUMNS - columns ||
      units_of(column, columns) & ~cta->allocated) {
    int address = lane * TS_TMEM_LANE_BYTES + column * 4;
    int existing = MIN(columns, ts_launch_tmem_columns(agent->machine->launch) - column);
    if (existing > 0)
      ts_place_fault(agent, TS_IN_TMEM, cta, (TsRange){address, address + existing * 4},
                     (Side){.writes = use != TMEM_READ}, (Side){0});
    ts_agent_stop(agent, TS_FAULT_BOUNDS,
                  _("columns %d to %d are not all allocated: the address is wrong, or a "
                    "barrier is missing before tcgen05.dealloc"),
                  column, column + columns - 1);
  }
  Stamp stamp = ts_stamp(agent, channel);
  Touch touch = {{stamp, use != TMEM_READ}, cta, lane};
  for (int i = column; i < column + columns; i++) {
    touch.column = i;
    Accesses *accesses = &cta->tmem_accesses[lane / TMEM_BAND][i];
    order(agent, (Side){accesses->written, true}, &touch);
    if (use != TMEM_WRITE && !accesses->written.time)
      read_unwritten(agent, cta, lane, i);
    if (use == TMEM_READ) {
      ts_add_reader(agent, accesses, stamp);
      continue;
    }
    if (accesses->read.stamp.time) {
      order_readers(agent, accesses, &touch);
      ts_drop_readers(agent->machine, accesses);
    }
    accesses->written = stamp;
  }
}

void ts_tmem_notify(const TsAgent *agent, const Cta *cta, int lane, int column, int columns,
                    Channel channel) {
  ts_notify_write(agent, (TsWrite){TS_IN_TMEM, 0, cta->rank,
                                   (uint64_t)lane * TS_TMEM_LANE_BYTES + (uint64_t)column * 4,
                                   columns * 4, cta->tmem_origins[lane][column],
                                   ts_batch(agent, ts_stamp(agent, channel))});
}
