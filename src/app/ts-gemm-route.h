/* The right of the GEMM page: the run, the selected element at each stage, and the descriptors.
 * It takes the focus on its Find field. */
#pragma once

#include "app/ts-session.h"

#include <gtk/gtk.h>

#define TS_TYPE_GEMM_ROUTE (ts_gemm_route_get_type())
G_DECLARE_FINAL_TYPE(TsGemmRoute, ts_gemm_route, TS, GEMM_ROUTE, GtkBox)

GtkWidget *ts_gemm_route_new(TsSession *session);
