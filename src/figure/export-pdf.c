#include "figure/export.h"
#include "figure/vector.h"

#include <cairo-pdf.h>

#define POINTS_PER_PIXEL 0.75
#define LARGEST_PAGE 14400 /* what viewers accept, in points */

static cairo_status_t append(void *out, const unsigned char *data, unsigned int length) {
  g_byte_array_append(out, data, length);
  return CAIRO_STATUS_SUCCESS;
}

GBytes *ts_export_pdf(const TsPage *page, GError **error) {
  double scale = MIN(POINTS_PER_PIXEL, LARGEST_PAGE / MAX(page->size[TS_X], page->size[TS_Y]));
  g_autoptr(GByteArray) out = g_byte_array_new();
  cairo_surface_t *surface = cairo_pdf_surface_create_for_stream(
      append, out, page->size[TS_X] * scale, page->size[TS_Y] * scale);
  cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_TITLE, page->title);
  cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_SUBJECT, page->expression);
  cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATOR, "Tilescope " TS_VERSION);
  cairo_t *cr = cairo_create(surface);
  cairo_scale(cr, scale, scale);

  TsVector vector;
  ts_vector_init(&vector, cr, ts_box(0, 0, page->size[TS_X], page->size[TS_Y]));
  vector.canvas.fill(&vector.canvas, vector.canvas.clip, page->theme->background);
  ts_page_paint(page, &vector.canvas);
  ts_vector_clear(&vector);

  cairo_status_t status = cairo_status(cr);
  cairo_destroy(cr);
  cairo_surface_finish(surface);
  status = status ? status : cairo_surface_status(surface);
  cairo_surface_destroy(surface);
  if (status)
    return ts_fail(error, TS_ERROR_INVALID, _("cannot draw the PDF: %s"),
                   cairo_status_to_string(status));
  return g_byte_array_free_to_bytes(g_steal_pointer(&out));
}
