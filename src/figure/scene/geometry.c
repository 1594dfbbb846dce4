#include "figure/scene/geometry.h"

char *ts_text_clean(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GString *clean = g_string_sized_new(strlen(valid));
  for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
    gunichar c = g_utf8_get_char(p);
    if ((c != '\n' && g_unichar_iscntrl(c)) || c == 0x2028 || c == 0x2029)
      c = ' ';
    else if ((c & 0xfffe) == 0xfffe || (c >= 0xfdd0 && c <= 0xfdef))
      c = 0xfffd;
    g_string_append_unichar(clean, c);
  }
  return g_string_free(clean, FALSE);
}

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

/* Of the character at @text. A backtick that opens or closes code in prose takes no space. */
static double step_over(const char *text, TsFace face, bool *in_code) {
  if (face == TS_FACE_PROSE && *text == '`' && (*in_code || strchr(text + 1, '`'))) {
    *in_code = !*in_code;
    return 0;
  }
  return *in_code ? TS_CODE_IN_PROSE * advance(g_utf8_get_char(text), TS_FACE_CODE)
                  : advance(g_utf8_get_char(text), face);
}

double ts_text_width(const char *text, TsFace face, double size) {
  double ems = 0;
  for (bool in_code = false; *text; text = g_utf8_next_char(text))
    ems += step_over(text, face, &in_code);
  return ems * size;
}

/* After a comma, "::" or the "<" of a template. */
static bool code_breaks_after(const char *text, const char *at) {
  return *at == ',' || (*at == '<' && !strchr("<=", at[1])) ||
         (*at == ':' && at > text && at[-1] == ':');
}

GStrv ts_text_wrap(const char *text, TsFace face, double size, double width) {
  GPtrArray *lines = g_ptr_array_new();
  for (bool starts_in_code = false; *text;) {
    const char *end = text, *gap = NULL, *gap_in_code = NULL, *joint = NULL;
    bool in_code = starts_in_code;
    for (double used = 0; *end; end = g_utf8_next_char(end)) {
      used += step_over(end, face, &in_code) * size;
      if (used > width + 0.01 && end > text)
        break;
      if (*end == ' ' || (code_breaks_after(text, end) && (face == TS_FACE_CODE || in_code)))
        *(in_code ? &gap_in_code : &gap) = end + 1;
      if (*end == '_' && face == TS_FACE_CODE && end > text)
        joint = end + 1; /* of a long name, such as a kernel's */
      /* Chinese has no spaces, and breaks before anything but punctuation. */
      gunichar next = g_utf8_get_char(g_utf8_next_char(end));
      if (!in_code && g_unichar_iswide(g_utf8_get_char(end)) && next && !g_unichar_ispunct(next))
        gap = g_utf8_next_char(end);
    }
    gap = gap ? gap : gap_in_code ? gap_in_code : joint;
    if (*end && gap) {
      end = gap;
      in_code = gap == gap_in_code;
    }
    /* Code that runs on is closed here, and opened again on the next line. */
    g_autofree char *line = g_strchomp(g_strndup(text, (size_t)(end - text)));
    g_ptr_array_add(lines, g_strconcat(starts_in_code ? "`" : "", line, in_code ? "`" : "", NULL));
    starts_in_code = in_code;
    text = end + strspn(end, " ");
  }
  g_ptr_array_add(lines, NULL);
  return (GStrv)g_ptr_array_free(lines, FALSE);
}

GPtrArray *ts_text_wrap_lines(const char *text, TsFace face, double size, double width) {
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *clean = ts_text_clean(text);
  g_auto(GStrv) paragraphs = g_strsplit(clean, "\n", -1);
  bool follows_gap = false;
  for (char **paragraph = paragraphs; *paragraph; paragraph++) {
    g_autofree GStrv wrapped = ts_text_wrap(g_strchomp(*paragraph), face, size, width);
    if (*wrapped && follows_gap)
      g_ptr_array_add(lines, g_strdup(""));
    for (char **line = wrapped; *line; line++)
      g_ptr_array_add(lines, *line);
    follows_gap = face == TS_FACE_PROSE && lines->len && !*wrapped;
  }
  return lines;
}

GStrv ts_prose_split(const char *text) {
  int backticks = 0;
  for (const char *p = text; *p; p++)
    backticks += *p == '`';
  return g_strsplit(text, "`", backticks - backticks % 2 + 1);
}

char *ts_prose_plain(const char *text) {
  g_auto(GStrv) runs = ts_prose_split(text);
  return g_strjoinv("", runs);
}
