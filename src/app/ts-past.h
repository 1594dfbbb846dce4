/* What a tab has besides its slide, and does not save. Only the session looks inside. */
#pragma once

#include "show/outcome.h"
#include "show/trail.h"

/* An outcome that the session and a past may both hold, on the main thread. */
typedef struct {
  TsOutcome *outcome;
} TsHeldOutcome;

/* Takes over @outcome. */
TsHeldOutcome *ts_outcome_hold(TsOutcome *outcome);
void ts_outcome_release(TsHeldOutcome *held);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsHeldOutcome, ts_outcome_release)

typedef struct {
  TsTrail trail;
  TsViews views[TS_N_PAGES];
  bool shows_instruction;
  TsViews other_views; /* those of the other of layouts and instructions */
  bool keeps_views;    /* they came with a slide, whose outcome is awaited */
  TsHeldOutcome *held; /* the one that the tab was left with; may be NULL */
} TsPast;

TsPast *ts_past_new(void);
void ts_past_free(TsPast *past);

/* So that coming back is instant. One that takes much memory is let go. */
void ts_past_keep(TsPast *past, TsHeldOutcome *held);

/* Changes the views if @outcome is an instruction after a layout, or the other way round. */
void ts_past_suit_views(TsPast *past, const TsOutcome *outcome);
