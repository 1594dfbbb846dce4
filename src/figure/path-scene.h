/* A GEMM's whole path as one sheet: A above B, each from global memory to the MMA, and then D.
 * Plot i shows stop i. */
#pragma once

#include "figure/arrangement.h"
#include "trace/path.h"

/* Between a plot and the rulers of the next, for the arrow and its name. */
#define TS_PATH_GAP 40

bool ts_scene_add_path(TsScene *scene, const TsStyle *style, GError **error);

/* NULL for any other sheet. */
const TsPath *ts_sheet_path(const TsSheet *sheet);

/* The plots differ too much in shape to share a cell size, so each fills a box of its own. The
 * zoom's least is the room at which the sheet fits, and its size magnifies that. */
TsZoom ts_path_zoom_to_fit(const double room[2]);
void ts_path_arrange(TsArrangement *arrangement, const TsSheet *sheet, TsZoom zoom);

/* At the size and shape of a slide. */
void ts_path_arrange_page(TsArrangement *arrangement, const TsSheet *sheet);

/* In path-marks.c: the arrows, the step's light and the selection's route. */
void ts_paint_path(TsCanvas *canvas, const TsArrangement *arrangement, TsBox viewport);
