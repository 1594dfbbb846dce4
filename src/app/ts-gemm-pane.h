/* The left of the GEMM page: the options, what this machine can run, and the buttons that run it.
 */
#pragma once

#include "app/ts-session.h"

#include <gtk/gtk.h>

#define TS_TYPE_GEMM_PANE (ts_gemm_pane_get_type())
G_DECLARE_FINAL_TYPE(TsGemmPane, ts_gemm_pane, TS, GEMM_PANE, GtkBox)

TsGemmPane *ts_gemm_pane_new(TsSession *session);

/* On the GPU if it can run the options and @may_measure, and otherwise on the model. */
void ts_gemm_pane_run(TsGemmPane *self, bool may_measure);

/* Whether a run, or the search for a GPU, is under way or about to start. */
bool ts_gemm_pane_is_busy(TsGemmPane *self);
