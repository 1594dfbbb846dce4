#include "figure/vector.h"

#include "figure/glyphs.h"

#include <pango/pangocairo.h>

/* Boxes that only touch leave a seam in most viewers, so each reaches under the next. */
#define OVERLAP 0.4

void ts_cairo_set_color(cairo_t *cr, TsColor color) {
  cairo_set_source_rgba(cr, (color >> 16 & 255) / 255.0, (color >> 8 & 255) / 255.0,
                        (color & 255) / 255.0, (color >> 24) / 255.0);
}

static void add_box(cairo_t *cr, TsBox box) {
  cairo_rectangle(cr, box.low[TS_X], box.low[TS_Y], ts_box_size(box, TS_X), ts_box_size(box, TS_Y));
}

static void fill(TsCanvas *canvas, TsBox box, TsColor color) {
  cairo_t *cr = ((TsVector *)canvas)->cr;
  ts_cairo_set_color(cr, color);
  add_box(cr, box);
  cairo_fill(cr);
}

static void band(TsCanvas *canvas, double top, double bottom, const double *edges,
                 const TsColor *colors, int count) {
  for (int start = 0, end = 1; start < count; end++)
    if (end == count || colors[end] != colors[start]) {
      fill(canvas, (TsBox){{edges[start], top}, {edges[end] + OVERLAP, bottom + OVERLAP}},
           colors[start]);
      start = end;
    }
}

static void hatch(TsCanvas *canvas, TsBox box, TsColor color) {
  cairo_t *cr = ((TsVector *)canvas)->cr;
  cairo_save(cr);
  add_box(cr, box);
  cairo_clip(cr);
  int64_t last = (int64_t)((box.high[TS_X] + box.high[TS_Y]) / TS_HATCH_PITCH);
  for (int64_t i = (int64_t)((box.low[TS_X] + box.low[TS_Y]) / TS_HATCH_PITCH); i <= last; i++) {
    double sum = (double)i * TS_HATCH_PITCH;
    cairo_move_to(cr, sum - box.low[TS_Y] + 1, box.low[TS_Y] - 1);
    cairo_line_to(cr, sum - box.high[TS_Y] - 1, box.high[TS_Y] + 1);
  }
  ts_cairo_set_color(cr, color);
  cairo_set_line_width(cr, 0.8);
  cairo_stroke(cr);
  cairo_restore(cr);
}

/* Labels need no shaping, and skipping it makes a page of them ten times faster. */
static double prepare_label(TsVector *self, double size, const char *string) {
  if (self->label_size != size) {
    g_autoptr(PangoFontDescription) description = ts_font_description(TS_FACE_LABEL, size);
    g_autoptr(PangoFont) font =
        pango_context_load_font(pango_layout_get_context(self->layout), description);
    if (font)
      cairo_set_scaled_font(self->cr, pango_cairo_font_get_scaled_font(PANGO_CAIRO_FONT(font)));
    self->label_size = size;
  }
  cairo_text_extents_t extents;
  cairo_text_extents(self->cr, string, &extents);
  return extents.x_advance;
}

static double prepare_line(TsVector *self, const TsTextStyle *style, const char *string) {
  ts_set_line(self->layout, string, style->face, style->size);
  int width;
  pango_layout_get_size(self->layout, &width, NULL);
  return (double)width / PANGO_SCALE;
}

static void text(TsCanvas *canvas, double x, double y, const TsTextStyle *style,
                 const char *string) {
  TsVector *self = (TsVector *)canvas;
  bool is_label = style->face == TS_FACE_LABEL && g_str_is_ascii(string);
  double length =
      is_label ? prepare_label(self, style->size, string) : prepare_line(self, style, string);
  cairo_save(self->cr);
  ts_cairo_set_color(self->cr, style->color);
  cairo_translate(self->cr, x, y);
  if (style->upward)
    cairo_rotate(self->cr, -G_PI_2);
  cairo_move_to(self->cr, -length * style->anchor / 2, style->size * TS_BASELINE_DROP);
  if (is_label)
    cairo_show_text(self->cr, string);
  else
    pango_cairo_show_layout_line(self->cr, pango_layout_get_line_readonly(self->layout, 0));
  cairo_new_path(self->cr);
  cairo_restore(self->cr);
}

void ts_cairo_polygon(cairo_t *cr, const double *points, int count, TsColor color) {
  for (const double *point = points; count-- > 0; point += 2)
    cairo_line_to(cr, point[TS_X], point[TS_Y]);
  ts_cairo_set_color(cr, color);
  cairo_fill(cr);
}

static void polygon(TsCanvas *canvas, const double *points, int count, TsColor color) {
  ts_cairo_polygon(((TsVector *)canvas)->cr, points, count, color);
}

void ts_vector_init(TsVector *vector, cairo_t *cr, TsBox bounds) {
  *vector =
      (TsVector){{fill, band, hatch, text, polygon, bounds}, cr, pango_cairo_create_layout(cr), 0};
  pango_context_set_round_glyph_positions(pango_layout_get_context(vector->layout), FALSE);
}

void ts_vector_clear(TsVector *vector) { g_clear_object(&vector->layout); }
