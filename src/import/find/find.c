/* Every notation's finds as one list. */
#include "import/find/find.h"

#include "import/reader.h"

/* Where two finds overlap, the one that starts first wins, then the longer. */
static const TsReader *const readers[] = {&ts_reader_triton,   &ts_reader_cute_dump,
                                          &ts_reader_cute_dsl, &ts_reader_tilelang,
                                          &ts_reader_command,  &ts_reader_amd_builtin};

static int compare_finds(gconstpointer a, gconstpointer b) {
  TsRange x = ((const TsFind *)a)->range, y = ((const TsFind *)b)->range;
  return x.start != y.start ? x.start - y.start : y.end - x.end;
}

static gpointer run_readers(gpointer text) {
  GArray *finds = g_array_new(FALSE, FALSE, sizeof(TsFind));
  for (size_t r = 0; r < G_N_ELEMENTS(readers); r++) {
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(TsRange));
    readers[r]->find(text, ranges);
    for (guint i = 0; i < ranges->len; i++) {
      TsFind find = {g_array_index(ranges, TsRange, i), readers[r], .notation = readers[r]->name};
      g_array_append_val(finds, find);
    }
  }
  return finds;
}

/* The sort is stable, so a reader wins a tie with the expression language. */
static GArray *find_all(const char *text, const TsCode *code, bool only_few) {
  int length = (int)strlen(text);
  GThread *thread =
      length > TS_MAX_TEXT ? g_thread_try_new("find", run_readers, (gpointer)text, NULL) : NULL;
  TsFinder finder = {text, g_array_new(FALSE, FALSE, sizeof(TsFind)), .only_few = only_few};
  if (code && !only_few)
    ts_find_in_code(&finder, code);
  else
    ts_find_in_prose(&finder, (TsRange){0, length});
  for (guint i = 0; code && only_few && i < finder.finds->len; i++) {
    TsFind *find = &g_array_index(finder.finds, TsFind, i);
    find->span = ts_span_within(code->tokens, find->range);
  }
  g_autoptr(GArray) foreign = thread ? g_thread_join(thread) : run_readers((gpointer)text);
  if (foreign->len || code)
    g_array_sort(g_array_prepend_vals(finder.finds, foreign->data, foreign->len), compare_finds);
  return finder.finds;
}

/* Of the text of @span and of its names' definitions, as far as @budget lasts. */
static guint digest_of(TsSpan span, int *budget) {
  guint digest = 0;
  for (const TsToken *token = span.first; token < span.end && (*budget)-- > 0; token++) {
    const TsBinding *binding = token->binding;
    for (int i = 0; binding && binding->kind == TS_BINDING_ALIAS && i < TS_MAX_DEPTH; i++)
      binding = binding->parts[0];
    for (int i = 0; i < token->length; i++)
      digest = digest * 33 + (guchar)token->text[i];
    if (binding && binding->kind == TS_BINDING_VALUE)
      digest = digest * 33 + digest_of(binding->span, budget);
  }
  return digest;
}

/* Equal for two finds that are the same layout: in code, of the same definitions and name. */
static void write_identity(GString *key, const char *text, const TsCode *code, const TsFind *find,
                           bool only_few) {
  char *out = g_string_set_size(key, (size_t)(find->range.end - find->range.start) + 1)->str;
  *out++ = find->is_cut ? '!' : ' ';
  for (const char *p = text + find->range.start; p < text + find->range.end; p++) {
    if (*p == 'c' && strncmp(p, "cute::", strlen("cute::")) == 0)
      p += strlen("cute::") - 1;
    else if ((guchar)*p > ' ' || (ts_is_word(out[-1]) && ts_is_word(p[1])))
      *out++ = *p;
  }
  g_string_truncate(key, (size_t)(out - key->str));
  TsSpan span = code ? ts_span_within(code->tokens, find->range) : (TsSpan){0};
  if (only_few)
    g_string_append_printf(key, " %u", digest_of(span, &(int){1024}));
  for (const TsToken *token = span.first; !only_few && token < span.end; token++) {
    const TsBinding *binding = ts_binding_resolve(token->binding);
    if (binding)
      g_string_append_printf(key, " %d", binding->range.start);
  }
  if (find->binding)
    g_string_append_printf(key, " %s", find->binding->name);
}

/* Whether a notation that has no closing mark may go on, after a "...", another process's line or
 * the mark of a comment. */
static bool breaks_off(const char *text, const TsFind *find) {
  const char *end = text + find->range.end, *next = ts_skip_spaces(end);
  if (g_ascii_isdigit(end[-1]) && (g_str_has_prefix(end, "...") || g_str_has_prefix(end, "…")))
    return true;
  bool is_formula = g_str_equal(find->notation, "Formula");
  const char *sign = ts_skip_blanks(next + strspn(next, "#/"));
  return (*next == TS_BARRIER &&
          (is_formula || (text[find->range.start] == '-' && end[-1] != ']'))) ||
         (is_formula && sign > next && ts_char_in(*sign, "+-*/%&|^") && sign[1] == ' ');
}

/* Whether a line's end may have split the first or the last number of a printout such as _128:_16.
 * Inside brackets that is a syntax error anyway. @floor is where the layout before it ends. */
static bool splits_number(const char *text, const char *floor, TsRange range) {
  const char *start = text + range.start, *end = text + range.end;
  const char *next = end + (*end == '\r') + (end[*end == '\r'] == '\n');
  const char *digits_end = next + strspn(next, G_CSET_DIGITS);
  if (g_ascii_isdigit(end[-1]) && next > end && digits_end > next &&
      !ts_char_in(*digits_end, TS_WORD ":."))
    return true;
  if (!g_ascii_isdigit(*start) || start == floor || !ts_is_line_end(start[-1]))
    return false;
  const char *above = start - 1 - (start - floor > 1 && start[-2] == '\r');
  const char *word = ts_back_word(floor, above);
  return word < above &&
         word + (*word == '_') + strspn(word + (*word == '_'), G_CSET_DIGITS) == above;
}

#define LONGEST_LABEL 40
#define LABEL_REACH 200 /* bytes before a layout */

static const char *words(TsArena *arena, const char *start, const char *end) {
  return ts_one_line(arena, start, (TsRange){0, (int)(end - start)}, LONGEST_LABEL);
}

/* Over what stands between a label and its layout. */
static const char *back_wrappers(const char *first, const char *p) {
  for (;;) {
    p = ts_back_spaces(first, p);
    const char *end = p - (p > first && p[-1] == '('), *word = ts_back_word(first, end);
    if (p > first && ts_char_in(p[-1], "\"'`"))
      p--;
    else if (p - first >= 3 && g_str_has_prefix(p - 3, "‘"))
      p -= 3;
    else if (ts_word_in(word, end, " decltype typename const struct class "))
      p = word;
    else
      return p;
  }
}

/* The name in "Alias" (aka "type"); or "". @aka is where that word starts. */
static const char *alias_before(TsArena *arena, const char *reach, const char *aka) {
  const char *end = back_wrappers(reach, aka - 1);
  end -= end - reach >= 3 && g_str_has_prefix(end - 3, "’") ? 3 : 0;
  return words(arena, ts_back_word(reach, end), end);
}

/* The words before the layout at @position, on its line or at the end of the one above; or "".
 * @floor is where the last layout ends. */
static const char *label_before(TsArena *arena, const char *text, int floor, int position) {
  const char *first = text + floor, *layout = text + position;
  const char *reach = layout - MIN(layout - first, LABEL_REACH),
             *line = ts_line_start(reach, layout);
  const char *result = ts_skip_blanks(line);
  /* An IR operation is known by its result. */
  if (*result == '%' && result < layout)
    return words(arena, result, ts_skip_word(result + 1));
  const char *end = back_wrappers(reach, layout), *start = end;
  const char *word = ts_back_word(reach, end);
  if (word > reach && ts_word_in(word, end, " aka "))
    return alias_before(arena, reach, word);
  bool is_marked = end > reach && ts_char_in(end[-1], ":=");
  if (end == reach ||
      (!is_marked && (end <= line || !ts_is_word(end[-1]) || ts_skip_blanks(end) != layout)))
    return "";
  int count = 0;
  for (const char *p = end - 1; p >= reach && end - p <= LONGEST_LABEL; p--) {
    const char *before = p > text ? p - 1 : "\n";
    bool ends =
        ts_is_line_end(*before) || p == first ||
        (*before == ' ' && before > reach && ts_char_in(before[-1], ",;:]{/\"") && p < end - 1);
    if ((ends || *before == ' ') && !g_ascii_isspace(*p) && (*p & 0xc0) != 0x80) {
      start = p;
      count++;
    }
    if (ends)
      break;
  }
  start += strspn(start, ",;[ ");
  if (g_str_has_prefix(start, "with "))
    start += strlen("with ");
  bool is_label = (is_marked || count == 1) && start < end && ts_is_word(*start);
  return is_label ? words(arena, start, end) : "";
}

static void name_find(TsFind *find, TsArena *arena, const char *text, int floor) {
  const char *label = label_before(arena, text, floor, find->range.start);
  const char *end = label + strlen(label);
  while (end > label && !ts_is_word(end[-1]))
    end--;
  const char *word = ts_back_word(label, end);
  word -= word > label && word[-1] == '%';
  /* In code, what stands before a part of an expression does not name it. */
  find->label = !find->span.first ? label
                : find->binding   ? ts_join(arena, find->binding->name, " =", NULL)
                                  : "";
  find->name = find->binding                     ? find->binding->name
               : !find->span.first && word < end ? ts_substring(arena, word, end)
                                                 : NULL;
}

/* As sA, as sA@57 on that line, or as x for self.x. */
static bool is_called(const TsFind *find, const char *wanted) {
  size_t length = strcspn(wanted, "@");
  const char *name = find->name, *last = name ? ts_last_word(name) : NULL;
  return name &&
         (!wanted[length] || g_ascii_strtoll(wanted + length + 1, NULL, 10) == find->line) &&
         ((strncmp(name, wanted, length) == 0 && !name[length]) ||
          (strncmp(last, wanted, length) == 0 && !last[length]));
}

static int count_lines(const char *start, const char *end, bool has_newlines) {
  int count = 0;
  while ((start = memchr(start, has_newlines ? '\n' : '\r', (size_t)(end - start))))
    count += start++ != NULL;
  return count;
}

/* A buffer's type may have occurred before, or share its line with another. Its name then picks it,
 * unless that already picks one layout. */
static void match_buffers(const TsSurvey *survey, const char *wanted, GArray *matches) {
  bool is_settled = matches->len > 0;
  for (guint i = 1; i < matches->len; i++)
    is_settled &= g_array_index(matches, int, i) == g_array_index(matches, int, 0);
  for (int i = 0, found = 0; !is_settled && i < survey->n_outline; i++) {
    const TsOutlineRow *row = &survey->outline[i];
    if (row->kind == TS_OUTLINE_BUFFER &&
        is_called(&(TsFind){.name = row->name, .line = row->line}, wanted))
      g_array_append_val(g_array_set_size(matches, (guint)found++), row->picks[0]);
  }
}

void ts_find_layouts(TsSurvey *survey, TsArena *arena, const char *text, const TsCode *code,
                     const TsOptions *options, GArray *matches) {
  const char *wanted = options->pick_name;
  bool only_few = ts_setting_find(arena, options->settings, TS_FEW_FINDS_SETTING);
  g_autoptr(GArray) all = find_all(text, code, only_few);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GString) identity = g_string_new(NULL);
  GArray *finds = g_array_new(FALSE, FALSE, sizeof(TsFind));
  bool has_newlines = strchr(text, '\n');
  int line = 1, counted = 0, floor = 0;
  for (guint i = 0; i < all->len; i++) {
    TsFind *find = &g_array_index(all, TsFind, i);
    if (find->range.start < floor)
      continue;
    find->is_cut |= breaks_off(text, find) || (!find->reader && !find->span.first &&
                                               splits_number(text, text + floor, find->range));
    write_identity(identity, text, code, find, only_few);
    /* An alias may be defined anew, so Triton's reader leaves out those repeats itself. */
    if (find->reader == &ts_reader_triton &&
        memchr(text + find->range.start, '#', (size_t)(find->range.end - find->range.start)))
      g_string_append_printf(identity, " %d", find->range.start);
    int number = GPOINTER_TO_INT(g_hash_table_lookup(seen, identity->str));
    if (!number || wanted) {
      find->line = line += count_lines(text + counted, text + find->range.start, has_newlines);
      counted = find->range.start;
      name_find(find, arena, text, floor);
    }
    if (!number) {
      number = (int)g_array_append_val(finds, *find)->len;
      g_hash_table_insert(seen, g_strdup(identity->str), GINT_TO_POINTER(number));
    }
    g_array_index(finds, TsFind, number - 1).repeats++;
    if (wanted && is_called(find, wanted))
      g_array_append_val(matches, number);
    floor = find->range.end;
  }
  survey->text = text;
  survey->n_finds = (int)finds->len;
  survey->finds = ts_arena_adopt(arena, g_array_free(finds, FALSE));
  ts_outline_survey(survey, arena);
  if (wanted)
    match_buffers(survey, wanted, matches);
}
