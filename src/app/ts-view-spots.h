/* How far each view of the stage is zoomed in, and where, so that a tab can be found as it was
 * left.
 */
#pragma once

#include "app/ts-stage.h"

/* Zeroed, every view fits. */
typedef struct {
  struct {
    double size; /* of a cell; 0 if the view fits */
    double position[2];
  } views[TS_MAX_SHEETS];
} TsSpots;

TsSpots ts_stage_get_spots(TsStage *self);

/* The views must have their sheets and their sizes. */
void ts_stage_set_spots(TsStage *self, const TsSpots *spots);
