/* The Learn page's pane: the list of lessons, or the one that is being read. While it is visible,
 * it drives the session and judges the learner's answers.
 *
 * Signals:
 *   step-shown  a step's picture was set up
 *   changed     anything that the functions below return may have changed */
#pragma once

#include "app/ts-lesson-card.h"
#include "app/ts-session.h"

#define TS_TYPE_LEARN_PANE (ts_learn_pane_get_type())
G_DECLARE_FINAL_TYPE(TsLearnPane, ts_learn_pane, TS, LEARN_PANE, GtkBox)

TsLearnPane *ts_learn_pane_new(TsSession *session);

/* Takes over @lesson, and prepares it on a thread. */
void ts_learn_pane_open(TsLearnPane *self, TsLesson *lesson);

/* NULL outside a lesson. */
const TsReading *ts_learn_pane_get_reading(TsLearnPane *self);

/* Stops at the lesson's ends. 0 sets the step up afresh. */
void ts_learn_pane_move(TsLearnPane *self, int steps);

/* The question that the picture poses, if it is still open. */
const TsQuestion *ts_learn_pane_get_question(TsLearnPane *self);

/* Takes the selection as the answer. */
void ts_learn_pane_answer(TsLearnPane *self);
