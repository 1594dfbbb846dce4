#include "figure/export.h"

#include "layout/file.h"
#include "layout/job.h"

bool ts_format_of(const char *path, TsFormat *format, GError **error) {
  static const char *const extensions[] = {".png", ".svg", ".pdf"};
  const char *dot = strrchr(path, '.');
  for (size_t i = 0; dot && i < G_N_ELEMENTS(extensions); i++)
    if (g_ascii_strcasecmp(dot, extensions[i]) == 0) {
      *format = (TsFormat)i;
      return true;
    }
  g_autofree char *name = g_filename_display_name(path);
  return ts_fail(error, TS_ERROR_INVALID,
                 _("cannot tell the format of '%s': end its name in .png, .svg or .pdf"), name);
}

bool ts_export_check(const TsPage *page, TsFormat format, double scale, GError **error) {
  double width = ceil(page->size[TS_X] * scale), height = ceil(page->size[TS_Y] * scale);
  if (format == TS_FORMAT_PNG &&
      (width * height > TS_MAX_PIXELS || MAX(width, height) > TS_MAX_PIXELS_ALONG))
    return ts_fail(error, TS_ERROR_LIMIT,
                   _("%.0f × %.0f pixels is past the limit of 2^28 pixels, or 2^20 along a side: "
                     "use smaller cells"),
                   width, height);
  if (format != TS_FORMAT_PNG && page->samples > TS_MAX_VECTOR_CELLS)
    return ts_fail(
        error, TS_ERROR_LIMIT,
        _("%.0f cells is past the limit of 2^22 for SVG and PDF: use smaller cells, or PNG"),
        page->samples);
  return true;
}

GBytes *ts_export(const TsPage *page, TsFormat format, double scale, GError **error) {
  if (!ts_export_check(page, format, scale, error))
    return NULL;
  return format == TS_FORMAT_PNG   ? ts_export_png(page, scale, error)
         : format == TS_FORMAT_SVG ? ts_export_svg(page)
                                   : ts_export_pdf(page, error);
}

bool ts_export_file(const TsPage *page, const char *path, double scale, GError **error) {
  TsFormat format = TS_FORMAT_PNG;
  g_autoptr(GBytes) bytes =
      ts_format_of(path, &format, error) ? ts_export(page, format, scale, error) : NULL;
  return bytes && ts_job_tick(1, 1, error) && ts_file_save(path, bytes, error);
}
