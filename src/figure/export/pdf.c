#include "figure/export/pdf.h"

#include "base/memory.h"
#include "figure/export/export.h"
#include "figure/paint/vector.h"

#define LARGEST_PAGE 14400 /* what viewers accept, in points */

static cairo_status_t append(void *out, const unsigned char *data, unsigned int length) {
  g_byte_array_append(out, data, length);
  return CAIRO_STATUS_SUCCESS;
}

void ts_pdf_begin(TsPdf *pdf, const double size[2], double scale) {
  pdf->out = g_byte_array_new();
  pdf->surface =
      cairo_pdf_surface_create_for_stream(append, pdf->out, size[TS_X] * scale, size[TS_Y] * scale);
  pdf->cr = cairo_create(pdf->surface);
  cairo_scale(pdf->cr, scale, scale);
}

void ts_pdf_paint(TsPdf *pdf, const TsFigure *figure) {
  TsVector vector;
  ts_vector_init(&vector, pdf->cr, ts_box(0, 0, figure->size[TS_X], figure->size[TS_Y]));
  ts_figure_paint(figure, &vector.canvas);
  ts_vector_clear(&vector);
}

static void describe(TsPdf *pdf, cairo_pdf_metadata_t field, const char *text) {
  g_autofree char *clean = ts_text_clean(text);
  cairo_pdf_surface_set_metadata(pdf->surface, field, clean);
}

GBytes *ts_pdf_end(TsPdf *pdf, const char *title, const char *subject, GError **error) {
  describe(pdf, CAIRO_PDF_METADATA_TITLE, title);
  describe(pdf, CAIRO_PDF_METADATA_SUBJECT, subject);
  describe(pdf, CAIRO_PDF_METADATA_CREATOR, "Tilescope " TS_VERSION);
  cairo_status_t status = cairo_status(pdf->cr);
  cairo_destroy(pdf->cr);
  cairo_surface_finish(pdf->surface);
  status = status ? status : cairo_surface_status(pdf->surface);
  cairo_surface_destroy(pdf->surface);
  g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(pdf->out);
  if (!ts_check_spare_memory(error))
    return NULL;
  if (status)
    return ts_fail(error, TS_ERROR_INVALID, _("cannot draw the PDF: %s"),
                   cairo_status_to_string(status));
  return g_steal_pointer(&bytes);
}

GBytes *ts_export_pdf(const TsFigure *figure, GError **error) {
  TsPdf pdf;
  ts_pdf_begin(
      &pdf, figure->size,
      MIN(TS_POINTS_PER_PIXEL, LARGEST_PAGE / MAX(figure->size[TS_X], figure->size[TS_Y])));
  ts_cairo_set_color(pdf.cr, figure->theme->background);
  cairo_paint(pdf.cr);
  ts_pdf_paint(&pdf, figure);
  return ts_pdf_end(&pdf, figure->title, figure->expression, error);
}
