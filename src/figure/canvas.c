#include "figure/canvas.h"

static double advance(gunichar c, TsFace face) {
  if (c > 127 && g_unichar_iswide(c))
    return face == TS_FACE_CODE ? 2 * TS_CODE_ADVANCE : 1;
  if (face == TS_FACE_CODE)
    return TS_CODE_ADVANCE;
  double weight = face == TS_FACE_BOLD ? 1.05 : 1;
  if (c == 0xb7 || (c < 128 && strchr(" .,:;'|!ijl", (int)c)))
    return 0.28 * weight;
  if (c < 128 && strchr("ftr()[]-I/", (int)c))
    return 0.39 * weight;
  if (c == 0x2026 || (c < 128 && strchr("mwMW%", (int)c)))
    return 0.92 * weight;
  return (c >= 'a' && c <= 'z' ? 0.59 : c >= '0' && c <= '9' ? 0.63 : 0.69) * weight;
}

double ts_text_width(const char *text, TsFace face, double size) {
  double ems = 0;
  for (; *text; text = g_utf8_next_char(text))
    ems += advance(g_utf8_get_char(text), face);
  return ems * size;
}

GStrv ts_text_wrap(const char *text, TsFace face, double size, double width) {
  GPtrArray *lines = g_ptr_array_new();
  while (*text) {
    const char *end = text, *gap = NULL;
    for (double used = 0; *end; end = g_utf8_next_char(end)) {
      used += advance(g_utf8_get_char(end), face) * size;
      if (used > width + 0.01 && end > text)
        break;
      if (*end == ' ' || (*end == ',' && face == TS_FACE_CODE))
        gap = end + 1;
    }
    end = *end && gap ? gap : end;
    g_ptr_array_add(lines, g_strchomp(g_strndup(text, (size_t)(end - text))));
    text = end + strspn(end, " ");
  }
  g_ptr_array_add(lines, NULL);
  return (GStrv)g_ptr_array_free(lines, FALSE);
}

void ts_canvas_outline(TsCanvas *canvas, TsBox box, double thickness, TsColor color) {
  for (int axis = 0; axis < 2; axis++) {
    TsBox near = box, far = box;
    near.high[axis] = box.low[axis] + thickness;
    far.low[axis] = box.high[axis] - thickness;
    canvas->fill(canvas, near, color);
    canvas->fill(canvas, far, color);
  }
}
