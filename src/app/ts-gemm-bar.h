/* Above the GEMM page's figure: where the trace comes from, its stages, and the prediction. */
#pragma once

#include "app/ts-session.h"

#include <gtk/gtk.h>

#define TS_TYPE_GEMM_BAR (ts_gemm_bar_get_type())
G_DECLARE_FINAL_TYPE(TsGemmBar, ts_gemm_bar, TS, GEMM_BAR, GtkBox)

GtkWidget *ts_gemm_bar_new(TsSession *session);

/* Plays or pauses, if a path is shown. */
void ts_gemm_bar_play(TsGemmBar *self);
