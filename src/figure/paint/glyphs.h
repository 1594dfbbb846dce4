/* Text as coverage masks, drawn once by Pango and then only copied. Safe from any thread. */
#pragma once

#include "figure/paint/canvas.h"

#include <pango/pango.h>

/* Coverage is a multiple of the step. Finer shades cannot be seen, and would overflow a palette. */
#define TS_TEXT_SHADES 15
#define TS_SHADE_STEP 17
#define TS_MASK_SPARE 8

typedef struct {
  int left, top; /* of the mask, from the pen on the baseline */
  int width, height;
  int advance;
  uint8_t coverage[]; /* and TS_MASK_SPARE bytes more, so that any row can be read in words */
} TsMask;

#define TS_MAX_GLYPH_SIZE 255

/* An ASCII character of the label face, @size pixels to the em. It lasts as long as the process. */
const TsMask *ts_glyph(char character, int size);

/* A whole line, shaped. Release it with g_atomic_rc_box_release(). */
TsMask *ts_text_mask(const char *text, TsFace face, double size);

/* The factor that narrows a line of @width to the room that ts_text_width() gave it. That suits
 * Inter, and the font that stands in for it may be wider. */
double ts_text_squeeze(const char *text, TsFace face, double size, double width);

/* With none, Pango draws boxes or nothing, and reports no error. */
bool ts_has_font(void);

/* For a short process, before it uses a font. Left to itself, fontconfig takes twice as long, since
 * it also reads every setting that is not enabled. */
void ts_read_font_settings(void);

PangoFontDescription *ts_font_description(TsFace face, double size);
void ts_set_line(PangoLayout *layout, const char *text, TsFace face, double size);
