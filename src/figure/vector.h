/* A canvas on cairo and Pango, for PDF. */
#pragma once

#include "figure/canvas.h"

#include <cairo.h>
#include <pango/pango.h>

typedef struct {
  TsCanvas canvas;
  cairo_t *cr;
  PangoLayout *layout;
  double label_size; /* of the font that cr has for labels */
} TsVector;

void ts_vector_init(TsVector *vector, cairo_t *cr, TsBox bounds);
void ts_vector_clear(TsVector *vector);

void ts_cairo_set_color(cairo_t *cr, TsColor color);
void ts_cairo_polygon(cairo_t *cr, const double *points, int count, TsColor color);
