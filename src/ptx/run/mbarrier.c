/* mbarriers. */
#include "ptx/run/executor.h"

#define MOST_AHEAD 256 /* instructions */

typedef enum {
  INIT,
  INVALIDATE,
  ARRIVE,
  ARRIVE_DROP,
  TEST_WAIT,
  TRY_WAIT,
  PENDING_COUNT,
  COMPLETE_TX,
  EXPECT_TX,
} Action;

typedef struct {
  Action action;
  Space space;
  bool counts_bytes, looks_ahead;
  const TsOperand *address, *value, *mask; /* the last two may be NULL */
} Instruction;

static void update(TsWarpState *state, const TsStep *step, uint32_t lanes) {
  Warp *warp = ts_warp(state);
  const Instruction *it = step->details;
  warp->executor->progress++;
  TS_EACH_LANE (lane, lanes) {
    uint32_t address = ts_resolve_shared(warp, it->address, it->space, (int)lane);
    uint32_t value = it->value ? ts_read_word(warp, it->value, (int)lane) : 1;
    int amount = (int)MIN(value, INT32_MAX);
    TsAgent *agent = ts_lane_agent(warp, (int)lane);
    if (it->action == INIT) {
      ts_mbarrier_init(agent, address, amount);
    } else if (it->action == INVALIDATE) {
      ts_mbarrier_invalidate(agent, address);
    } else {
      TsArrival arrival =
          it->action >= COMPLETE_TX
              ? (TsArrival){0, it->action == EXPECT_TX ? amount : -amount}
              : (TsArrival){it->counts_bytes ? 1 : amount, it->counts_bytes ? amount : 0,
                            it->action == ARRIVE_DROP};
      uint32_t ranks = it->mask ? ts_read_word(warp, it->mask, (int)lane) : 0;
      if (ranks >> warp->executor->n_ctas)
        ts_agent_stop(agent, TS_FAULT_BOUNDS, _("the cluster has no CTA %d"), ts_log2(ranks));
      TS_EACH_LANE (rank, ranks)
        ts_mbarrier_arrive(agent, rank << TS_RANK_SHIFT | address % (1U << TS_RANK_SHIFT), arrival);
      uint64_t before = it->mask ? 0 : ts_mbarrier_arrive(agent, address, arrival);
      if (step->result)
        ts_set_lane(warp, step->result, (int)lane, before);
    }
  }
}

/* Lanes that fail sleep before they go on, which a kernel cannot tell from being slow. A phase's
 * parity is bit 0 of a state too. */
static void test(TsWarpState *state, const TsStep *step, uint32_t lanes) {
  Warp *warp = ts_warp(state);
  const Instruction *it = step->details;
  uint32_t last_address = 0, last_parity = 0;
  bool is_done = false;
  /* That a look ahead succeeds is luck, which a timeline would take for a rule. */
  if (it->looks_ahead && warp->executor->observer->machine.listener &&
      warp->last_test != warp->site + 1) {
    warp->last_test = warp->site + 1;
    TS_EACH_LANE (lane, lanes)
      ts_set_lane(warp, step->result, (int)lane, false);
    return;
  }
  warp->last_test = warp->site + 1;
  TS_EACH_LANE (lane, lanes) {
    uint32_t address = ts_resolve_shared(warp, it->address, it->space, (int)lane);
    uint32_t parity = ts_read_word(warp, it->value, (int)lane) & 1;
    if (address != last_address || parity != last_parity || !address)
      is_done = ts_mbarrier_test_wait(ts_lane_agent(warp, (int)lane), address, (int)parity);
    last_address = address;
    last_parity = parity;
    ts_set_lane(warp, step->result, (int)lane, is_done);
    if (!is_done)
      ts_sleep(warp, 1U << lane, AT_MBARRIER, address);
  }
}

static void count_pending(TsWarpState *state, const TsStep *step, uint32_t lanes) {
  TS_EACH_LANE (lane, lanes)
    ts_set_lane(ts_warp(state), step->result, (int)lane,
                ts_read_lane(state, &step->operands[1], (int)lane) >> 32);
}

/* CUTLASS tests the next stage's mbarrier, keeps the answer for later, and works on this stage. */
static bool looks_ahead(const TsDecoder *decoder) {
  const TsPtxInstruction *all = decoder->kernel->instructions, *test = decoder->instruction;
  const TsPtxInstruction *end = all + MIN(decoder->kernel->n_instructions, test - all + MOST_AHEAD);
  if (test + 1 == end || !ts_opcode_is(test[1].opcode, "selp"))
    return false;
  for (const TsPtxInstruction *it = test + 1; it < end && !strstr(it->opcode, "_wait"); it++) {
    if (ts_opcode_is(it->opcode, "bra") && it->count && it->operands[0].value <= test - all)
      return false;
    if (ts_opcode_is(it->opcode, "cp.async.bulk") || ts_opcode_is(it->opcode, "tcgen05.mma"))
      return true;
  }
  return false;
}

TsStepFunc *ts_decode_mbarrier(TsDecoder *decoder) {
  static const char *const signatures[] = {"av",    "a",  "ra?v", "ra?v", "rav",
                                           "rav?v", "rv", "av",   "av"};
  int action = ts_take_one_of(decoder,
                              "init inval arrive arrive_drop test_wait try_wait pending_count "
                              "complete_tx expect_tx",
                              -1);
  if (action < 0)
    return NULL;
  Instruction *it = ts_new_details(decoder, Instruction);
  bool arrives = action == ARRIVE || action == ARRIVE_DROP;
  bool waits = action == TEST_WAIT || action == TRY_WAIT;
  *it = (Instruction){action, ts_take_space(decoder), arrives && ts_take(decoder, "expect_tx"),
                      waits && looks_ahead(decoder)};
  ts_take(decoder, waits ? "parity" : "noComplete");
  ts_take_semantics(decoder);
  bool multicasts =
      (arrives || action >= COMPLETE_TX) && ts_take(decoder, "multicast::cluster::32b");
  if (!ts_take(decoder, "b64") || !ts_expect(decoder, !multicasts ? signatures[action]
                                                      : arrives   ? "rav?v"
                                                                  : "avv"))
    return NULL;
  int first = decoder->step->result != NULL;
  it->address = &decoder->step->operands[first];
  int count = decoder->instruction->count - multicasts;
  it->mask = multicasts ? &decoder->step->operands[count] : NULL;
  it->value = count > first + 1 ? it->address + 1 : NULL;
  return action == PENDING_COUNT ? count_pending : waits ? test : update;
}
