/* What coordinates.c shares with basis.c. */
#pragma once

#include "layout/coordinates.h"

/* One leaf of the layout: its digit times the ratio is added to one coordinate. */
typedef struct {
  int64_t extent, numerator, denominator;
  int coordinate;
} TsCoordinateStep;

typedef struct {
  TsMapping mapping;
  TsCoordinateBox box;
  const TsValue *shape, *stride;
  bool has_origin;
  int64_t origin[TS_MAX_COORDINATES];
  TsBasis units[TS_MAX_COORDINATES]; /* 1@i, for each coordinate */
  int n_steps;
  TsCoordinateStep *steps;
} TsCoordinates;

/* @origin may be NULL. */
const TsValue *ts_coordinates_new(TsAlgebra *algebra, const TsValue *origin, const TsValue *shape,
                                  const TsValue *stride);
