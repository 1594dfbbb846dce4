/* Boxes, and the size of text. Neither depends on a canvas or a font. */
#pragma once

#include "base/base.h"

#include <math.h>

enum { TS_X, TS_Y };

typedef struct {
  double low[2], high[2];
} TsBox;

static inline TsBox ts_box(double x, double y, double width, double height) {
  return (TsBox){{x, y}, {x + width, y + height}};
}

static inline double ts_box_size(TsBox box, int axis) { return box.high[axis] - box.low[axis]; }
static inline double ts_box_middle(TsBox box, int axis) {
  return (box.low[axis] + box.high[axis]) / 2;
}
static inline bool ts_box_is_empty(TsBox box) {
  return ts_box_size(box, TS_X) <= 0 || ts_box_size(box, TS_Y) <= 0;
}

static inline TsBox ts_box_intersect(TsBox a, TsBox b) {
  return (TsBox){{MAX(a.low[0], b.low[0]), MAX(a.low[1], b.low[1])},
                 {MIN(a.high[0], b.high[0]), MIN(a.high[1], b.high[1])}};
}

static inline bool ts_box_meets(TsBox a, TsBox b) {
  return !ts_box_is_empty(ts_box_intersect(a, b));
}

static inline TsBox ts_box_grow(TsBox box, double by) {
  return (TsBox){{box.low[0] - by, box.low[1] - by}, {box.high[0] + by, box.high[1] + by}};
}

typedef enum {
  TS_FACE_LABEL, /* short ASCII in great numbers, drawn glyph by glyph */
  TS_FACE_TEXT,
  TS_FACE_BOLD,
  TS_FACE_CODE,
  TS_FACE_PROSE, /* text, with code between backticks */
} TsFace;

#define TS_CODE_ADVANCE 0.603
#define TS_CODE_IN_PROSE 0.94 /* its size, since the code face is the wider one */

/* @text as every format can hold it. XML and cairo refuse noncharacters, and Pango breaks a line at
 * more than a newline, so the first become U+FFFD and other control characters become spaces. */
char *ts_text_clean(const char *text);

/* An upper estimate, from no font: geometry is then the same in every format and on every machine.
 */
double ts_text_width(const char *text, TsFace face, double size);

/* Breaks @text into lines of at most @width, after spaces or commas where it can. */
GStrv ts_text_wrap(const char *text, TsFace face, double size, double width);

/* The same for each line of any text, which it cleans. */
GPtrArray *ts_text_wrap_lines(const char *text, TsFace face, double size, double width);

/* The runs of a line of prose: text, code, text and so on. A backtick with no partner is text. */
GStrv ts_prose_split(const char *text);

/* Those runs joined, with no backticks between them. */
char *ts_prose_plain(const char *text);
