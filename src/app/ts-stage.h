/* The centre of the window: a view for each sheet, the thread that joins the selected element's
 * places in them, and the legend. */
#pragma once

#include "app/ts-view.h"

#define TS_TYPE_STAGE (ts_stage_get_type())
G_DECLARE_FINAL_TYPE(TsStage, ts_stage, TS, STAGE, GtkWidget)

void ts_stage_bind(TsStage *self, TsSession *session);
TsView *ts_stage_get_view(TsStage *self, int index);

/* Lets a low stage leave out of its legend what the inspector has too. */
void ts_stage_allow_brevity(TsStage *self, bool allows);

/* Whether the figure would gain by more room. */
bool ts_stage_is_cramped(TsStage *self);

/* The view with the focus, or all if none has it. A @factor of 0 fits them all. */
void ts_stage_zoom(TsStage *self, double factor);
