#include "import/plain.h"

#include "base/text.h"
#include "import/language.h"
#include "lang/source.h"

#define LONGEST_TAG 80
#define LEVELS " DEBUG INFO WARN WARNING ERROR CRITICAL FATAL TRACE "
#define PROCESSES " rank Rank RANK default pod node worker Worker gpu GPU trainer "

static void erase_codes_and_spaces(char *text, size_t length) {
  for (char *p = text; (p = memchr(p, '\033', length - (size_t)(p - text))); p++) {
    size_t code = p[1] == '[' ? 2 + strspn(p + 2, G_CSET_DIGITS ";") : 0;
    if (code && ts_char_in(p[code], "mK"))
      memset(p, ' ', code + 1);
  }
  for (char *p = text; *(p = (char *)ts_skip_ascii(p, text + length)); p++) {
    gunichar c = (guchar)*p >= 0xc0 ? g_utf8_get_char(p) : 0;
    if (c && (g_unichar_isspace(c) || g_unichar_type(c) == G_UNICODE_FORMAT))
      memset(p, ' ', (size_t)(g_utf8_next_char(p) - p));
  }
}

static const char *skip_digits(const char *p) {
  while (g_ascii_isdigit(*p))
    p++;
  return p;
}

/* @pattern has a 0 for each digit. Returns the end, or NULL. */
static const char *match(const char *p, const char *pattern) {
  for (; *pattern; pattern++, p++)
    if (*pattern == '0' ? !g_ascii_isdigit(*p) : *p != *pattern && !(*pattern == '-' && *p == '/'))
      return NULL;
  return p;
}

/* 12:00:01, with any date before it and any fraction and zone after it. */
static const char *skip_time(const char *p) {
  const char *date = match(p, "0000-00-00");
  date = date ? date : match(p, "00-00 ") ? p + 5 : NULL;
  p = match(date && (*date == 'T' || *date == ' ') ? date + 1 : p, "00:00:00");
  if (p && (*p == '.' || *p == ',') && g_ascii_isdigit(p[1]))
    p = skip_digits(p + 1);
  const char *zone = p && (*p == '+' || *p == '-') ? match(p + 1, "00:00") : NULL;
  return zone ? zone : p ? p + (*p == 'Z') : NULL;
}

typedef enum { NO_PREFIX, PREFIX, PROCESS } Prefix;

/* "[rank0]:", "[1,0]<stdout>:", "[12:00:01]", "[INFO]", "[worker.py:12]", "(Worker pid=7)". A list
 * such as "[1, 2]" or "[rank]" is none. */
static Prefix read_tag(const char **cursor, bool follows_prefix) {
  const char *p = *cursor + 1, *end = p;
  char closer = **cursor == '[' ? ']' : ')';
  while (end - p < LONGEST_TAG && *end != closer && *end != **cursor && !ts_is_line_end(*end))
    end++;
  if (*end != closer)
    return NO_PREFIX;
  const char *after = end + 1, *letters = p;
  while (g_ascii_isalpha(*letters))
    letters++;
  bool is_mpi = *after == '<' && (match(after, "<stdout>:") || match(after, "<stderr>:"));
  after += is_mpi ? strlen("<stdout>:") : *after == ':';
  const char *number = letters + (*letters == ' ' || *letters == '_' || *letters == '-');
  bool is_process =
      is_mpi ||
      (closer == ')' ? g_strstr_len(p, end - p, "pid=") != NULL
                     : ts_word_in(p, letters, PROCESSES) && g_ascii_isdigit(*number)) ||
      (closer == ']' && end > p && skip_digits(p) == end && after > end + 1);
  bool is_note = closer == ']' && !is_process &&
                 (skip_time(p) || ts_word_in(p, letters, LEVELS) ||
                  (follows_prefix && g_ascii_isalpha(*p) && memchr(p, ':', (size_t)(end - p))));
  *cursor = is_process || is_note ? after : *cursor;
  return is_process ? PROCESS : is_note ? PREFIX : NO_PREFIX;
}

/* glog's "I0102 12:00:01.000 123 file.cc:12]". */
static const char *skip_glog(const char *p) {
  const char *end = ts_char_in(*p, "IWEF") && match(p + 1, "0000 ") ? skip_time(p + 6) : NULL;
  size_t length = end ? strcspn(end, "]\r\n") : 0;
  return end && end[length] == ']' && length < 2L * LONGEST_TAG ? end + length + 1 : NULL;
}

/* Moves @cursor past one prefix. @is_first: nothing stands before it on its line. */
static Prefix read_prefix(const char **cursor, bool is_first, bool follows_prefix) {
  const char *p = *cursor, *end = NULL;
  if (*p == '[' || *p == '(')
    return read_tag(cursor, follows_prefix);
  if (g_ascii_isdigit(*p) && !(end = skip_time(p))) {
    end = skip_digits(p);
    if (is_first && match(end, ". ") && (g_ascii_isalpha(end[2]) || end[2] == '(')) {
      *cursor = end + 1; /* an item of a list */
      return PREFIX;
    }
    /* srun --label */
    if (follows_prefix || end - p > 4 || !match(end, ": ") ||
        ts_char_in(*ts_skip_blanks(end + 1), G_CSET_DIGITS "-"))
      return NO_PREFIX;
    *cursor = end + 1;
    return PROCESS;
  }
  if (g_ascii_isupper(*p)) {
    const char *word = ts_skip_word(p);
    end = *p == 'E' && word == p + 1 && is_first && (match(word, "   ") || ts_is_line_end(*word))
              ? word
          : word - p > 3 && ts_word_in(p, word, LEVELS) && *ts_skip_blanks(word) != '=' &&
                  (follows_prefix || skip_time(ts_skip_blanks(word)))
              ? word + (*word == ':')
              : skip_glog(p);
  }
  /* The dashes in "time - INFO - message" */
  if (follows_prefix && (*p == '-' || *p == '|') && p[1] == ' ' && !match(ts_skip_word(p + 2), "="))
    end = ts_word_in(p + 2, ts_skip_word(p + 2), LEVELS) || p[-2] != ']' ? p + 1 : NULL;
  *cursor = end ? end : p;
  return end ? PREFIX : NO_PREFIX;
}

/* Mail and Markdown start each quoted line with "> ", which would close a template's bracket.
 * Python's prompts count too. */
static const char *skip_quote(const char *text, const char *p, bool *in_quote) {
  size_t length = *p == '>' ? strspn(p, ">") : *in_quote && match(p, "... ") ? 3 : 0;
  if (!length || (p[length] && !g_ascii_isspace(p[length]))) {
    *in_quote &= ts_is_line_end(*p);
    return p;
  }
  int depth = 0;
  for (const char *q = p; !*in_quote && q > text && p - q < 4096 && q[-1] != ';' && depth <= 0; q--)
    depth += (q[-1] == '<') - (q[-1] == '>' && (q - 1 == text || q[-2] != '-'));
  *in_quote = depth <= 0;
  return p + (*in_quote ? length : 0);
}

static void erase_prefixes(char *text, size_t length) {
  char last[LONGEST_TAG + 16];
  size_t last_length = 0;
  bool in_quote = false;
  char newline = memchr(text, '\n', length) ? '\n' : '\r';
  for (char *line = text; line; line = memchr(line, newline, length - (size_t)(line - text))) {
    line += line > text || *line == newline;
    const char *p = ts_skip_blanks(line), *end = skip_quote(text, p, &in_quote);
    bool is_other = false;
    for (int count = 0; count < 8; count++) {
      const char *start = p = ts_skip_blanks(end);
      Prefix prefix = read_prefix(&p, start == line || (count && start == end + 1), count > 0);
      if (!prefix)
        break;
      size_t size = (size_t)((end = p) - start);
      if (prefix == PROCESS && !is_other &&
          (size != last_length || memcmp(last, start, size) != 0)) {
        is_other = last_length > 0;
        memcpy(last, start, last_length = size);
      }
    }
    if (end > ts_skip_blanks(line))
      memset(line, ' ', (size_t)(end - line));
    if (is_other)
      *line = TS_BARRIER;
    if (!*line)
      break;
  }
}

/* Spaces at the end of each word make up for the length. */
static void unescape_line(char *p, const char *end, char sign) {
  static const char *const escapes[][2] = {{"\\u003c", "<"}, {"\\u003e", ">"}, {"\\\"", "\""},
                                           {"\\n", " "},     {"\\\\", "\\"},   {"&lt;", "<"},
                                           {"&gt;", ">"},    {"&quot;", "\""}};
  for (char *out = p; p <= end;) {
    if (p == end || *p == ' ') {
      memset(out, ' ', (size_t)(p - out));
      out = ++p;
      continue;
    }
    size_t i = *p == sign ? 0 : G_N_ELEMENTS(escapes);
    while (i < G_N_ELEMENTS(escapes) && strncmp(p, escapes[i][0], strlen(escapes[i][0])) != 0)
      i++;
    bool is_escape = i < G_N_ELEMENTS(escapes);
    *out++ = *(is_escape ? escapes[i][1] : p);
    p += is_escape ? strlen(escapes[i][0]) : 1;
  }
}

/* JSON lines and HTML hide the brackets of a layout. */
static void unescape(char *text) {
  for (const char *sign = "\\&"; *sign; sign++)
    for (char *p = text, *end; (p = strchr(p, *sign)); p = end) {
      end = (char *)ts_line_end(p);
      if (*sign == '&' ? g_strstr_len(p, end - p, "&lt;") && g_strstr_len(p, end - p, "&gt;")
                       : strncmp(ts_skip_blanks(ts_line_start(text, p)), "{\"", 2) == 0)
        unescape_line(p, end, *sign);
    }
}

char *ts_text_plain(TsArena *arena, const char *text, size_t length, GError **error) {
  if (length > TS_MAX_LOG)
    return ts_fail(error, TS_ERROR_LIMIT, _("the text is past the limit of 256 MiB"));
  if (!ts_source_check_encoding(text, length, error))
    return NULL;
  char *copy = ts_arena_adopt(arena, ts_use_huge_pages(g_malloc(length + 1), length));
  memcpy(copy, text, length);
  copy[length] = '\0';
  erase_codes_and_spaces(copy, length);
  erase_prefixes(copy, length);
  unescape(copy);
  return copy;
}

/* The rest erases what surrounds a pasted expression. */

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

/* "sA: " in "sA: (8,64):(64,1)". Returns its end, or @line. */
static const char *skip_label(const char *line, const char *end) {
  const char *p = line;
  while (p < end && (ts_is_word(*p) || ts_char_in(*p, " \t")))
    p++;
  if (p == end || *p != ':' || !g_ascii_isalpha(*line) || p[1] == ':' ||
      ts_word_in(line, ts_skip_word(line), " lambda "))
    return line;
  for (const char *rest = p + 1; rest < end; rest++)
    if (*rest == ':' || *rest == '<' ||
        (*rest == '(' && p[1] == ' ' && g_ascii_isalpha(rest[-1]) &&
         !memchr(p, '=', (size_t)(rest - p))))
      return p + 1;
  return line;
}

/* As opposed to Python's "rows: int = 8" or "else: ...". */
static bool is_label(const char *line, const char *end) {
  const char *colon = skip_label(line, end), *equals = memchr(line, '=', (size_t)(end - line));
  return colon > line &&
         !(equals && ts_skip_blanks(ts_skip_word(ts_skip_blanks(colon))) == equals) &&
         !ts_word_in(line, ts_skip_word(line), " if else for while class struct template ");
}

static bool is_only(const char *line, const char *end, const char *characters) {
  return strspn(line, characters) >= (size_t)(end - line);
}

static void erase(char *text, const char *start, const char *end) {
  memset(text + (start - text), ' ', (size_t)(end - start));
}

/* The next line that is not blank, without its surrounding space. Returns where to go on, or NULL
 * if there is none. */
static const char *trim_line(const char *from, const char **start, const char **end) {
  *start = ts_skip_spaces(from);
  const char *stop = ts_line_end(*start);
  *end = ts_back_spaces(*start, stop);
  return **start ? stop : NULL;
}

/* print_layout follows its header with a row of column numbers, then a box. */
static void erase_decoration(char *text, bool has_tables) {
  const char *numbers = NULL, *numbers_end = NULL, *start, *end;
  bool in_table = false;
  for (const char *next = text; (next = trim_line(next, &start, &end));) {
    bool border = has_tables && g_str_has_prefix(start, "+--") && is_only(start, end, "+-");
    if (border && !in_table && numbers)
      erase(text, numbers, numbers_end);
    in_table |= border;
    numbers = is_only(start, end, "0123456789 ") ? start : NULL;
    numbers_end = end;
    if (border || g_str_has_prefix(start, "```") ||
        (in_table && end[-1] == '|' && is_only(start, end, "0123456789 |-_")))
      erase(text, start, end);
  }
}

/* A number, a coordinate, or the rule between two slices. */
static bool is_data(const char *line, const char *end) {
  for (const char *p = line; p < end; p = ts_step(p))
    if (!ts_char_in(*p, G_CSET_DIGITS " \t.,+-=()_") &&
        !ts_word_in(p, ts_skip_word(p), " nan inf "))
      return false;
  return true;
}

/* print_tensor ends its header with a second colon. operator<< prints the layout alone, and pads
 * each number on the left. */
static void erase_tensor_data(char *text) {
  const char *start, *end;
  enum { NONE, PADDED, ANY } expected = NONE;
  for (const char *next = text; (next = trim_line(next, &start, &end));) {
    bool is_rule = end - start > 2 && is_only(start, end, "-=");
    bool is_padded = start > ts_line_start(text, start) &&
                     (g_ascii_isdigit(start[*start == '-']) || is_rule) &&
                     !memchr(start, ')', (size_t)(end - start));
    if ((expected == ANY || (expected == PADDED && (is_padded || is_rule))) &&
        is_data(start, end)) {
      erase(text, start, end);
      continue;
    }
    const char *sign = g_strstr_len(start, end - start, " o ");
    bool is_header = sign && end[-1] == ':' && memchr(sign, ':', (size_t)(end - 1 - sign));
    bool is_layout = end[-1] == ')' && g_strstr_len(start, end - start, "):(");
    expected = is_header ? ANY : is_layout ? PADDED : NONE;
  }
}

static void erase_captions(char *text) {
  const char *start, *end;
  for (const char *next = text; (next = trim_line(next, &start, &end));) {
    TsLanguage language = ts_language_of_line(start, end);
    /* A comment stays one, and a statement is no caption, though it may follow a label. */
    if (ts_char_in(*start, "#/\"") ||
        (language != TS_LANGUAGE_EITHER && (!is_label(start, end) || end[-1] == ':')))
      return;
    bool continues = end - start > 2 && end[-1] == 'o' && end[-2] == ' ';
    bool has_words = memchr(start, ' ', (size_t)(end - start)) || end[-1] == ':';
    if (continues || !*ts_skip_spaces(next) || !has_words || has_syntax(start, end)) {
      erase(text, start, skip_label(start, end));
      return;
    }
    erase(text, start, end);
  }
}

/* A line of PTX, bare or in asm(""), is its instruction. Those whose operands choose a layout are
 * left to be refused: wgmma, the other tcgen05 ones, and the offset of 16x32bx2. */
static void erase_operands(char *text) {
  const char *start = ts_skip_spaces(text);
  if (ts_word_in(start, ts_skip_word(start), " asm __asm__ ") && strchr(start, '"'))
    start = ts_skip_spaces(strchr(start, '"') + 1);
  const char *opcode = ts_skip_word(start);
  if (*opcode != '.' ||
      !(ts_word_in(start, opcode, " mma ldmatrix stmatrix movmatrix ") ||
        g_str_has_prefix(start, "tcgen05.ld.") || g_str_has_prefix(start, "tcgen05.st.")))
    return;
  const char *end = start + strspn(start, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._:");
  const char *operands = end + strspn(end, " \t\r\n\"");
  if (ts_char_in(*operands, "{[%") && operands > end && !strstr(end, ".sync") &&
      !strstr(start, "16x32bx2")) {
    erase(text, text, start);
    erase(text, end, end + strlen(end));
  }
}

char *ts_text_without_captions(TsArena *arena, const char *text, TsLanguage language) {
  char *copy = ts_format(arena, "%s", text);
  erase_operands(copy);
  /* In a source file, a row of numbers is code. */
  erase_decoration(copy, language == TS_LANGUAGE_EITHER);
  if (language == TS_LANGUAGE_EITHER)
    erase_tensor_data(copy);
  erase_captions(copy);
  return copy;
}
