/* Play, pause, step and scrub through a GEMM's path, with the step's sentence below. */
#pragma once

#include "app/ts-session.h"

#include <gtk/gtk.h>

#define TS_TYPE_GEMM_PLAYER (ts_gemm_player_get_type())
G_DECLARE_FINAL_TYPE(TsGemmPlayer, ts_gemm_player, TS, GEMM_PLAYER, GtkBox)

/* It shows only with the path. @extra goes at the end of its controls. */
GtkWidget *ts_gemm_player_new(TsSession *session, GtkWidget *extra);

/* Plays or pauses, if a path is shown. */
void ts_gemm_player_toggle(TsGemmPlayer *self);
