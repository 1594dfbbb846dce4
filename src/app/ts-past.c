#include "app/ts-past.h"

#define MOST_BYTES_KEPT (1 << 24)

TsHeldOutcome *ts_outcome_hold(TsOutcome *outcome) {
  TsHeldOutcome *held = g_rc_box_new(TsHeldOutcome);
  held->outcome = outcome;
  return held;
}

static void clear_held(gpointer held) { ts_outcome_free(((TsHeldOutcome *)held)->outcome); }

void ts_outcome_release(TsHeldOutcome *held) { g_rc_box_release_full(held, clear_held); }

TsPast *ts_past_new(void) {
  TsPast *past = g_new0(TsPast, 1);
  ts_trail_init(&past->trail);
  for (TsWindowPage page = 0; page < TS_N_PAGES; page++)
    past->views[page] = page == TS_PAGE_COMPARE ? TS_VIEW_LOGICAL : TS_VIEW_BOTH;
  past->other_views = TS_VIEW_LOGICAL;
  return past;
}

void ts_past_free(TsPast *past) {
  ts_trail_clear(&past->trail);
  g_clear_pointer(&past->held, ts_outcome_release);
  g_free(past);
}

void ts_past_keep(TsPast *past, TsHeldOutcome *held) {
  for (int side = 0; side < 2; side++) {
    const TsDocument *document = held->outcome->documents[side];
    if (document && ts_arena_bytes(document->arena) > MOST_BYTES_KEPT)
      return;
  }
  past->held = g_rc_box_acquire(held);
}

void ts_past_suit_views(TsPast *past, const TsOutcome *outcome) {
  const TsDocument *document = outcome->shown[TS_A];
  if (document && !outcome->input.gemm.is_shown &&
      (document->value->kind == TS_OBJECT) != past->shows_instruction) {
    TsViews *views = &past->views[ts_input_get_page(&outcome->input)], old = *views;
    past->shows_instruction = !past->shows_instruction;
    if (past->keeps_views) {
      past->other_views = past->shows_instruction ? TS_VIEW_BOTH : TS_VIEW_LOGICAL;
    } else {
      *views = past->other_views;
      past->other_views = old;
    }
  }
  past->keeps_views = false;
}
