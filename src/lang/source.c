#include "lang/source.h"

#include "lang/words.h"

#define EXCERPT_MARGIN 60

static const char *skip_blanks(const char *p, const char *end) {
  while (p < end && (g_unichar_isspace(g_utf8_get_char(p)) || g_str_has_prefix(p, "\uFEFF")))
    p = g_utf8_next_char(p);
  return p;
}

/* Whether a line could be part of an expression, as opposed to words about one. */
static bool has_syntax(const char *line, const char *end) {
  char last = 0; /* the last character that is not a space */
  for (const char *p = line; p < end; p++) {
    bool number = g_ascii_isdigit(*p) || (*p == '_' && p + 1 < end && g_ascii_isdigit(p[1]));
    bool call = (*p == '(' || *p == '<') && p > line && g_ascii_isalnum(p[-1]);
    bool assigns = *p == '=' && last != '=' && last && p[1] != '=';
    bool dotted = *p == '.' && p + 1 < end && g_ascii_isalnum(p[1]);
    if (call || assigns || dotted || *p == '{' || (number && (!last || strchr("(<:", last))))
      return true;
    if ((*p == '/' && p[1] == '*') || g_str_has_prefix(p, "#define") ||
        (p == line && (g_str_has_prefix(p, "lambda ") || g_str_has_prefix(p, "SW_"))))
      return true;
    last = g_ascii_isspace(*p) ? last : *p;
  }
  return last && strchr("(<,", last);
}

static bool is_caption(const char *line, const char *end) {
  const char *space = memchr(line, ' ', (size_t)(end - line));
  bool has_words = (space && skip_blanks(space, end) < end) || end[-1] == ':';
  return has_words && !has_syntax(line, end);
}

/* "sA: " in "sA: (8,64):(64,1)". Returns its end, or @line. */
static const char *skip_label(const char *line, const char *end) {
  const char *p = line;
  while (p < end && (g_ascii_isalnum(*p) || *p == '_' || *p == ' ' || *p == '\t'))
    p++;
  if (p == end || *p != ':' || !g_ascii_isalpha(*line) || p[1] == ':' ||
      ts_word_in(line, ts_skip_word(line), " lambda "))
    return line;
  for (const char *rest = p + 1; rest < end; rest++)
    if (*rest == ':' || *rest == '<')
      return p + 1;
  return line;
}

static bool is_only(const char *line, const char *end, const char *characters) {
  return strspn(line, characters) >= (size_t)(end - line);
}

static void blank(char *text, const char *start, const char *end) {
  memset(text + (start - text), ' ', (size_t)(end - start));
}

/* A line without its surrounding space. Returns where the next one starts. */
static const char *trim_line(const char *from, const char **start, const char **end) {
  const char *stop = from + strcspn(from, "\r\n");
  *start = skip_blanks(from, stop);
  for (*end = stop; *end > *start && g_ascii_isspace((*end)[-1]);)
    --*end;
  return *stop ? stop + 1 : stop;
}

/* print_layout follows its header with a row of column numbers, then a box. */
static void blank_decoration(char *text) {
  const char *numbers = NULL, *numbers_end = NULL, *start, *end;
  bool in_table = false;
  for (const char *next = text; *next;) {
    next = trim_line(next, &start, &end);
    if (start == end)
      continue;
    bool border = g_str_has_prefix(start, "+--") && is_only(start, end, "+-");
    if (border && !in_table && numbers)
      blank(text, numbers, numbers_end);
    in_table |= border;
    numbers = is_only(start, end, "0123456789 ") ? start : NULL;
    numbers_end = end;
    if (border || g_str_has_prefix(start, "```") ||
        (in_table && end[-1] == '|' && is_only(start, end, "0123456789 |-_")))
      blank(text, start, end);
  }
}

/* A number, a coordinate, or the rule between two slices. */
static bool is_data(const char *line, const char *end) {
  for (const char *p = line; p < end; p = MAX(ts_skip_word(p), p + 1))
    if (!ts_char_in(*p, G_CSET_DIGITS " \t.,+-=()_") &&
        !ts_word_in(p, ts_skip_word(p), " nan inf "))
      return false;
  return true;
}

/* print_tensor ends its header with a second colon. operator<< prints the layout alone, and pads
 * each number on the left. */
static void blank_tensor_data(char *text) {
  const char *start, *end;
  enum { NONE, PADDED, ANY } expected = NONE;
  for (const char *next = text; *next;) {
    const char *line = next;
    next = trim_line(line, &start, &end);
    if (start == end)
      continue;
    bool is_rule = end - start > 2 && is_only(start, end, "-=");
    bool is_padded = start - line >= 1 && (g_ascii_isdigit(start[*start == '-']) || is_rule) &&
                     !memchr(start, ')', (size_t)(end - start));
    if ((expected == ANY || (expected == PADDED && (is_padded || is_rule))) &&
        is_data(start, end)) {
      blank(text, start, end);
      continue;
    }
    const char *sign = g_strstr_len(start, end - start, " o ");
    bool is_header = sign && end[-1] == ':' && memchr(sign, ':', (size_t)(end - 1 - sign));
    bool is_layout = end[-1] == ')' && g_strstr_len(start, end - start, "):(");
    expected = is_header ? ANY : is_layout ? PADDED : NONE;
  }
}

static void blank_captions(char *text) {
  const char *start, *end, *text_end = text + strlen(text);
  for (const char *next = text; *next;) {
    next = trim_line(next, &start, &end);
    if (start == end)
      continue;
    bool continues = end - start > 2 && end[-1] == 'o' && end[-2] == ' ';
    if (continues || skip_blanks(next, text_end) == text_end || !is_caption(start, end)) {
      blank(text, start, skip_label(start, end));
      return;
    }
    blank(text, start, end);
  }
}

char *ts_source_clean(TsArena *arena, const char *text, size_t length, GError **error) {
  if (length > TS_MAX_TEXT)
    return ts_fail(error, TS_ERROR_LIMIT, _("the text is past the limit of 1 MiB"));
  const char *invalid;
  if (!g_utf8_validate_len(text, length, &invalid))
    return ts_fail(error, TS_ERROR_SYNTAX, _("the text is not UTF-8: byte %d is 0x%02x"),
                   (int)(invalid - text) + 1, (unsigned char)*invalid);
  char *copy = ts_arena_adopt(arena, g_strndup(text, length));
  blank_decoration(copy);
  blank_tensor_data(copy);
  blank_captions(copy);
  return copy;
}

void *ts_error_point(GError **error, int start, int end) {
  TsErrorPrivate *details = error ? ts_error_details(*error) : NULL;
  if (details && details->end == 0) {
    details->start = start;
    details->end = MAX(end, start + 1);
  }
  return NULL;
}

static void append_excerpt(GString *out, const char *line, const char *start, const char *end) {
  const char *line_end = line + strcspn(line, "\r\n");
  glong before = MIN(g_utf8_pointer_to_offset(line, start), EXCERPT_MARGIN);
  const char *from = g_utf8_offset_to_pointer(start, -before);
  g_autoptr(GString) carets = g_string_new(NULL);
  g_string_append(out, "\n  ");
  int shown = 0;
  for (const char *p = from; p < line_end && shown++ < 2 * EXCERPT_MARGIN;
       p = g_utf8_next_char(p)) {
    gunichar c = g_utf8_get_char(p);
    g_string_append_unichar(out, g_unichar_isprint(c) ? c : ' ');
    for (int width = g_unichar_iswide(c) ? 2 : 1; p < end && width > 0; width--)
      g_string_append_c(carets, p < start ? ' ' : '^');
  }
  g_string_append_printf(out, "\n  %s%s", carets->str, start >= line_end ? "^" : "");
}

char *ts_error_describe(const GError *error, const char *text, bool excerpt) {
  const TsErrorPrivate *details = ts_error_details(error);
  if (!details || details->end == 0)
    return g_strdup(error->message);
  const char *start = text + details->start, *line = text;
  int line_number = 1;
  for (const char *p = text; p < start; p++)
    if (*p == '\n' || (*p == '\r' && p[1] != '\n')) {
      line = p + 1;
      line_number++;
    }
  GString *out = g_string_new(NULL);
  int column = (int)g_utf8_pointer_to_offset(line, start) + 1;
  if (line_number > 1)
    g_string_printf(out, _("line %d, column %d: %s"), line_number, column, error->message);
  else
    g_string_printf(out, _("column %d: %s"), column, error->message);
  if (excerpt)
    append_excerpt(out, line, start, text + details->end);
  return g_string_free(out, FALSE);
}
