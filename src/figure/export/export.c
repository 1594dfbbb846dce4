#include "figure/export/export.h"

#include "base/file.h"
#include "base/job.h"
#include "base/memory.h"
#include "figure/paint/glyphs.h"

const char *const ts_format_names[] = {"png", "svg", "pdf", "tex", "tikz", NULL};

bool ts_format_of(const char *path, TsFormat *format, GError **error) {
  if (g_str_equal(path, "-"))
    return true;
  const char *dot = strrchr(path, '.');
  for (size_t i = 0; dot && ts_format_names[i]; i++)
    if (g_ascii_strcasecmp(dot + 1, ts_format_names[i]) == 0) {
      *format = (TsFormat)i;
      return true;
    }
  g_autofree char *name = g_filename_display_name(path);
  return ts_fail(error, TS_ERROR_INVALID,
                 _("cannot tell the format of '%s': end its name in .png, .svg or .pdf, or for "
                   "TikZ in .tex or .tikz"),
                 name);
}

bool ts_export_check(const TsFigure *figure, TsFormat format, double scale, GError **error) {
  double width = ceil(figure->size[TS_X] * scale), height = ceil(figure->size[TS_Y] * scale);
  if (format == TS_FORMAT_PNG &&
      (width * height > TS_MAX_PIXELS || MAX(width, height) > TS_MAX_PIXELS_ALONG))
    return ts_fail(error, TS_ERROR_LIMIT,
                   _("%.0f × %.0f pixels is past the limit of 2^28 pixels, or 2^20 along a side: "
                     "use smaller cells"),
                   width, height);
  if (format >= TS_FORMAT_TEX && MAX(figure->size[TS_X], figure->size[TS_Y]) > TS_MAX_TIKZ_SIDE)
    return ts_fail(error, TS_ERROR_LIMIT,
                   _("%.0f × %.0f pixels is past the limit of %d along a side that TeX can "
                     "measure: use smaller cells, or PDF"),
                   figure->size[TS_X], figure->size[TS_Y], TS_MAX_TIKZ_SIDE);
  if (format == TS_FORMAT_PDF && figure->samples > TS_MAX_PDF_CELLS)
    return ts_fail(error, TS_ERROR_LIMIT,
                   _("%.0f cells is past the limit of 2^20 for PDF: use smaller cells, or PNG"),
                   figure->samples);
  /* A page is at most 200 inches long, and cairo places marks to 1/256 of a point. */
  if (format == TS_FORMAT_PDF && MAX(figure->size[TS_X], figure->size[TS_Y]) > TS_MAX_PIXELS_ALONG)
    return ts_fail(
        error, TS_ERROR_LIMIT,
        _("%.0f × %.0f pixels is past the limit of 2^20 along a side for PDF: use smaller cells"),
        figure->size[TS_X], figure->size[TS_Y]);
  if (format != TS_FORMAT_PNG && figure->samples > TS_MAX_VECTOR_CELLS)
    return ts_fail(
        error, TS_ERROR_LIMIT,
        _("%.0f cells is past the limit of 2^22 for SVG and TikZ: use smaller cells, or PNG"),
        figure->samples);
  if ((format == TS_FORMAT_PNG || format == TS_FORMAT_PDF) && !ts_has_font())
    return ts_fail(
        error, TS_ERROR_INVALID,
        _("no font is installed: install Inter or DejaVu, or write SVG or TikZ, which need none"));
  return true;
}

GBytes *ts_export(const TsFigure *figure, TsFormat format, double scale, GError **error) {
  if (!ts_export_check(figure, format, scale, error))
    return NULL;
  if (format == TS_FORMAT_PNG) {
    g_autoptr(GBytes) bytes = ts_export_png(figure, scale, error);
    return bytes && ts_check_spare_memory(error) ? g_steal_pointer(&bytes) : NULL;
  }
  return format == TS_FORMAT_SVG   ? ts_export_svg(figure)
         : format == TS_FORMAT_PDF ? ts_export_pdf(figure, error)
                                   : ts_export_tikz(figure, format == TS_FORMAT_TEX, error);
}

bool ts_export_file(const TsFigure *figure, const char *path, double scale, GError **error) {
  TsFormat format = TS_FORMAT_PNG;
  g_autoptr(GBytes) bytes =
      ts_format_of(path, &format, error) ? ts_export(figure, format, scale, error) : NULL;
  return bytes && ts_job_tick(1, 1, error) && ts_file_save(path, bytes, error);
}

void ts_sequence_page_clear(TsSequencePage *page) {
  g_clear_pointer(&page->scene, ts_scene_free);
  g_clear_pointer(&page->heading, g_free);
  g_clear_pointer(&page->text, g_free);
}

bool ts_sequence_draw(const TsSequence *sequence, int index, TsSequencePage *page, GError **error) {
  return ts_job_tick(index, sequence->count, error) &&
         sequence->draw(index, page, sequence->data, error);
}
