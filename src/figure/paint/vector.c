#include "figure/paint/vector.h"

#include "figure/paint/glyphs.h"

#include <pango/pangocairo.h>

/* Boxes that only touch leave a seam in most viewers, so each reaches under those that come
 * later. */
#define OVERLAP 0.4
#define MOST_WAITING_GLYPHS 16384
#define GLYPHS_IN_STRING 32

/* Takes (-y, x) to (x, y). */
static const cairo_matrix_t quarter_turn = {.yx = -1, .xy = 1};

void ts_cairo_set_color(cairo_t *cr, TsColor color) {
  cairo_set_source_rgba(cr, (color >> 16 & 255) / 255.0, (color >> 8 & 255) / 255.0,
                        (color & 255) / 255.0, (color >> 24) / 255.0);
}

static void add_box(cairo_t *cr, TsBox box) {
  cairo_rectangle(cr, box.low[TS_X], box.low[TS_Y], ts_box_size(box, TS_X), ts_box_size(box, TS_Y));
}

static void flush_labels(TsVector *self) {
  TsLabelBatch *labels = &self->labels;
  for (int i = 0; i < labels->n_inks; i++) {
    GArray *glyphs = labels->waiting[i];
    cairo_save(self->cr);
    if (labels->upward)
      cairo_transform(self->cr, &quarter_turn);
    cairo_set_scaled_font(self->cr, labels->font);
    ts_cairo_set_color(self->cr, labels->inks[i]);
    cairo_show_glyphs(self->cr, (cairo_glyph_t *)(void *)glyphs->data, (int)glyphs->len);
    cairo_restore(self->cr);
    g_array_set_size(glyphs, 0);
  }
  labels->n_inks = 0;
}

/* For any mark but a label. */
static cairo_t *begin_mark(TsCanvas *canvas) {
  flush_labels((TsVector *)canvas);
  return ((TsVector *)canvas)->cr;
}

static void fill(TsCanvas *canvas, TsBox box, TsColor color) {
  if (ts_box_is_empty(box))
    return;
  cairo_t *cr = begin_mark(canvas);
  ts_cairo_set_color(cr, color);
  add_box(cr, box);
  cairo_fill(cr);
}

/* One fill for each colour, from the highest number down. */
static void band(TsCanvas *canvas, double top, double bottom, const double *edges,
                 const TsColor *colors, int count) {
  cairo_t *cr = begin_mark(canvas);
  for (TsColor color = G_MAXUINT32, next; color; color = next) {
    next = 0;
    for (int start = 0, end = 1; start < count; end++) {
      if (end < count && colors[end] == colors[start])
        continue;
      if (colors[start] == color)
        add_box(cr, (TsBox){{edges[start] - (start > 0 && colors[start - 1] < color ? OVERLAP : 0),
                             top},
                            {edges[end] + (end < count && colors[end] < color ? OVERLAP : 0),
                             bottom + OVERLAP}});
      else if (colors[start] < color)
        next = MAX(next, colors[start]);
      start = end;
    }
    ts_cairo_set_color(cr, color);
    if (cairo_has_current_point(cr))
      cairo_fill(cr);
  }
}

static void hatch(TsCanvas *canvas, TsBox box, TsColor color) {
  cairo_t *cr = begin_mark(canvas);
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

/* False if there is no font. */
static bool use_label_style(TsVector *self, const TsTextStyle *style) {
  TsLabelBatch *labels = &self->labels;
  if (labels->size != style->size || labels->upward != style->upward)
    flush_labels(self);
  labels->upward = style->upward;
  if (labels->size != style->size) {
    g_autoptr(PangoFontDescription) description = ts_font_description(TS_FACE_LABEL, style->size);
    g_autoptr(PangoFont) font =
        pango_context_load_font(pango_layout_get_context(self->layout), description);
    cairo_scaled_font_destroy(labels->font);
    labels->font = cairo_scaled_font_reference(
        font ? pango_cairo_font_get_scaled_font(PANGO_CAIRO_FONT(font)) : NULL);
    labels->size = style->size;
    memset(labels->glyphs, 0, sizeof labels->glyphs);
  }
  return labels->font != NULL;
}

static void look_up(TsLabelBatch *labels, char character) {
  cairo_glyph_t *glyphs = NULL;
  int count = 0;
  cairo_text_extents_t extents;
  cairo_scaled_font_text_to_glyphs(labels->font, 0, 0, &character, 1, &glyphs, &count, NULL, NULL,
                                   NULL);
  cairo_scaled_font_glyph_extents(labels->font, glyphs, count, &extents);
  labels->glyphs[(int)character].is_known = true;
  labels->glyphs[(int)character].index = count ? glyphs->index : 0;
  labels->glyphs[(int)character].advance = extents.x_advance;
  cairo_glyph_free(glyphs);
}

static GArray *glyphs_of_ink(TsVector *self, TsColor color) {
  TsLabelBatch *labels = &self->labels;
  int i = 0;
  while (i < labels->n_inks && labels->inks[i] != color)
    i++;
  if (i == TS_MOST_INKS || labels->waiting[i]->len >= MOST_WAITING_GLYPHS) {
    flush_labels(self);
    i = 0;
  }
  labels->inks[i] = color;
  labels->n_inks = MAX(labels->n_inks, i + 1);
  return labels->waiting[i];
}

/* Labels need no shaping. (@x, @y) is turned as the text is. */
static void add_label(TsVector *self, double x, double y, const TsTextStyle *style,
                      const char *string) {
  TsLabelBatch *labels = &self->labels;
  for (const char *p = string; *p; p++) {
    if (!labels->glyphs[(int)*p].is_known)
      look_up(labels, *p);
    x -= labels->glyphs[(int)*p].advance * style->anchor / 2;
  }
  GArray *waiting = glyphs_of_ink(self, style->color);
  /* cairo joins the glyphs of a baseline into one string, along which the file's rounded widths add
   * up to a pixel or two. An invisible step makes it state the position afresh. */
  y += waiting->len / GLYPHS_IN_STRING % 2 ? style->size / 500 : 0;
  for (const char *p = string; *p; p++) {
    cairo_glyph_t glyph = {labels->glyphs[(int)*p].index, x, y};
    g_array_append_val(waiting, glyph);
    x += labels->glyphs[(int)*p].advance;
  }
}

static void text(TsCanvas *canvas, double x, double y, const TsTextStyle *style,
                 const char *string) {
  TsVector *self = (TsVector *)canvas;
  double along = style->upward ? -y : x,
         baseline = (style->upward ? x : y) + style->size * TS_BASELINE_DROP;
  if (style->face == TS_FACE_LABEL && g_str_is_ascii(string) && use_label_style(self, style)) {
    add_label(self, along, baseline, style, string);
    return;
  }
  cairo_t *cr = begin_mark(canvas);
  ts_set_line(self->layout, string, style->face, style->size);
  int width;
  pango_layout_get_size(self->layout, &width, NULL);
  cairo_save(cr);
  ts_cairo_set_color(cr, style->color);
  if (style->upward)
    cairo_transform(cr, &quarter_turn);
  cairo_translate(cr, along, baseline);
  cairo_scale(cr, ts_text_squeeze(string, style->face, style->size, pango_units_to_double(width)),
              1);
  cairo_move_to(cr, -pango_units_to_double(width) * style->anchor / 2, 0);
  pango_cairo_show_layout_line(cr, pango_layout_get_line_readonly(self->layout, 0));
  cairo_new_path(cr);
  cairo_restore(cr);
}

void ts_cairo_polygon(cairo_t *cr, const double *points, int count, TsColor color) {
  for (const double *point = points; count-- > 0; point += 2)
    cairo_line_to(cr, point[TS_X], point[TS_Y]);
  ts_cairo_set_color(cr, color);
  cairo_fill(cr);
}

static void polygon(TsCanvas *canvas, const double *points, int count, TsColor color) {
  ts_cairo_polygon(begin_mark(canvas), points, count, color);
}

void ts_vector_init(TsVector *vector, cairo_t *cr, TsBox bounds) {
  *vector =
      (TsVector){{fill, band, hatch, text, polygon, bounds}, cr, pango_cairo_create_layout(cr)};
  for (int i = 0; i < TS_MOST_INKS; i++)
    vector->labels.waiting[i] = g_array_new(FALSE, FALSE, sizeof(cairo_glyph_t));
  pango_context_set_round_glyph_positions(pango_layout_get_context(vector->layout), FALSE);
}

void ts_vector_clear(TsVector *vector) {
  flush_labels(vector);
  for (int i = 0; i < TS_MOST_INKS; i++)
    g_array_unref(vector->labels.waiting[i]);
  cairo_scaled_font_destroy(vector->labels.font);
  g_clear_object(&vector->layout);
}
