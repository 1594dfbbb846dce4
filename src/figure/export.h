/* A page as a file. Each format carries the page's expression. */
#pragma once

#include "figure/page.h"

#define TS_MAX_PIXELS (INT64_C(1) << 28)
#define TS_MAX_PIXELS_ALONG (1 << 20)
#define TS_MAX_VECTOR_CELLS (1 << 22)

typedef enum { TS_FORMAT_PNG, TS_FORMAT_SVG, TS_FORMAT_PDF } TsFormat;

/* By the extension. */
bool ts_format_of(const char *path, TsFormat *format, GError **error);

/* @scale is for PNG: pixels to a unit of the figure. */
GBytes *ts_export(const TsPage *page, TsFormat format, double scale, GError **error);

/* An existing file is either replaced whole or left as it was. */
bool ts_export_file(const TsPage *page, const char *path, double scale, GError **error);

/* The formats, which ts_export() calls within their limits. */
GBytes *ts_export_png(const TsPage *page, double scale, GError **error);
GBytes *ts_export_svg(const TsPage *page);
GBytes *ts_export_pdf(const TsPage *page, GError **error);
