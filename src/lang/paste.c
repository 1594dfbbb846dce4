#include "lang/paste.h"

#include "lang/descriptor-paste.h"
#include "lang/log.h"
#include "lang/source.h"
#include "lang/unknown.h"
#include "lang/words.h"

#define FINDS_IN_MESSAGE 6
#define LISTED_LENGTH 72

const char *ts_list_finds(TsArena *arena, const TsSurvey *survey, int most) {
  int count = MIN(most, survey->n_finds), widths[4] = {0};
  for (int i = 0; i < count; i++) {
    const TsFind *find = &survey->finds[i];
    widths[0] = g_snprintf(NULL, 0, "%d", i + 1);
    widths[1] = g_snprintf(NULL, 0, "%d", find->line);
    widths[2] = MAX(widths[2], (int)strlen(find->notation));
  }
  GString *out = g_string_new(NULL);
  for (int i = 0; i < count; i++) {
    const TsFind *find = &survey->finds[i];
    g_string_append_printf(out, _("%s%*d  line %-*d  %-*s  %s%s%s"), i ? "\n" : "", widths[0] + 2,
                           i + 1, widths[1], find->line, widths[2], find->notation, find->label,
                           *find->label ? " " : "",
                           ts_find_excerpt(arena, survey, find, LISTED_LENGTH));
    if (find->repeats > 1)
      g_string_append_printf(out, _("  (%d times)"), find->repeats);
  }
  return ts_arena_adopt(arena, g_string_free(out, FALSE));
}

/* Mail and Markdown start each quoted line with "> ", which would close a template's bracket. */
static void blank_quote_marks(char *text) {
  int depth = 0;
  bool in_quote = false, starts_line = true;
  for (char *p = text; *p; p++) {
    if (starts_line && !g_ascii_isspace(*p)) {
      in_quote = *p == '>' && (in_quote || depth == 0) && (!p[1] || g_ascii_isspace(p[1]));
      *p = (char)(in_quote ? ' ' : *p);
      starts_line = false;
    }
    starts_line |= ts_is_line_end(*p);
    depth = MAX(depth + (*p == '<') - (*p == '>'), 0);
  }
}

/* A terminal's colour codes and a web page's odd spaces become plain ones, byte for byte. */
static const char *copy_plain(TsArena *arena, const char *text, size_t length) {
  char *copy = ts_arena_adopt(arena, g_strndup(text, length));
  for (char *p = copy; (p = strchr(p, '\033')); p++) {
    size_t code = p[1] == '[' ? 2 + strspn(p + 2, G_CSET_DIGITS ";") : 0;
    if (code && ts_char_in(p[code], "mK"))
      memset(p, ' ', code + 1);
  }
  for (char *p = copy; *p; p++) {
    gunichar c = (guchar)*p >= 0xc0 ? g_utf8_get_char_validated(p, -1) : 0;
    if (c && g_unichar_validate(c) &&
        (g_unichar_isspace(c) || g_unichar_type(c) == G_UNICODE_FORMAT))
      memset(p, ' ', (size_t)(g_utf8_next_char(p) - p));
  }
  blank_quote_marks(copy);
  return copy;
}

bool ts_scan_text(TsSurvey *survey, TsArena *arena, const char *text, size_t length,
                  GError **error) {
  if (!ts_source_clean(arena, text, length, error))
    return false;
  g_autoptr(TsLog) log = ts_log_new(arena, copy_plain(arena, text, length));
  ts_log_find(log, survey);
  return true;
}

static void read_find(TsReading *reading, TsPaste *paste, const TsLog *log, int number) {
  const TsFind *find = &reading->survey.finds[number - 1];
  *reading = (TsReading){.source = paste->text, .survey = reading->survey};
  reading->survey.picked = number;
  paste->range = find->range;
  if (find->reader)
    reading->value = find->reader->read(paste, find->range);
  else
    reading->value =
        ts_program_run(&reading->program, paste,
                       ts_log_isolate(log, find->range, paste->options->settings), paste->options);
  if (*paste->error)
    ts_error_point(paste->error, find->range.start, find->range.end);
}

static void choose_find(TsReading *reading, TsPaste *paste, const TsLog *log) {
  const TsSurvey *survey = &reading->survey;
  int pick = paste->options->pick;
  g_clear_error(paste->error);
  g_array_set_size(paste->unknowns, 0);
  reading->value = NULL;
  if (pick > survey->n_finds)
    ts_fail(paste->error, TS_ERROR_INVALID,
            ngettext("there is no layout %d: the text has %d layout",
                     "there is no layout %d: the text has %d layouts", (gulong)survey->n_finds),
            pick, survey->n_finds);
  else if (pick || survey->n_finds == 1)
    read_find(reading, paste, log, MAX(pick, 1));
  else
    ts_fail(paste->error, TS_ERROR_SEVERAL_LAYOUTS,
            _("the text has %d layouts: choose one with --pick N\n%s%s"), survey->n_finds,
            ts_list_finds(paste->arena, survey, FINDS_IN_MESSAGE),
            survey->n_finds > FINDS_IN_MESSAGE ? _("\n  The scan command lists them all.") : "");
}

static bool has_foreign_find(const TsSurvey *survey) {
  for (int i = 0; i < survey->n_finds; i++)
    if (survey->finds[i].reader)
      return true;
  return false;
}

/* Whether a layout was taken for a caption, or for a table under another. */
static bool hides_a_find(const TsSurvey *survey, const char *clean) {
  for (int i = 0; i < survey->n_finds; i++)
    if (clean[survey->finds[i].range.start] == ' ')
      return true;
  return false;
}

/* A pasted function looks like a source file, but it is what is meant. */
static bool ends_in_formula(const TsNode *tree) {
  const TsNode *last = tree ? tree->children[tree->count - 1] : NULL;
  return last && (last->kind == TS_NODE_BINDING ? last->subject : last)->kind == TS_NODE_FORMULA;
}

/* A text that is an expression as a whole is read as one, whatever layouts it has inside. */
static void read_value(TsReading *reading, TsPaste *paste, const char *clean) {
  g_autoptr(TsLog) log = ts_log_new(paste->arena, paste->text);
  TsSurvey *survey = &reading->survey;
  ts_log_find(log, survey);
  int pick = paste->options->pick;
  bool is_typed = ts_log_is_typed(log, clean, survey->finds, survey->n_finds);
  if (pick > !survey->n_finds || (!is_typed && has_foreign_find(survey))) {
    choose_find(reading, paste, log);
    return;
  }
  reading->source = clean;
  reading->value = ts_program_run(&reading->program, paste, clean, paste->options);
  if (*paste->error && (*paste->error)->domain != TS_ERROR)
    return;
  if (reading->value ? hides_a_find(survey, clean)
                     : !is_typed && !ends_in_formula(reading->program.tree))
    choose_find(reading, paste, log);
  else if (!*ts_skip_spaces(ts_line_end(ts_skip_spaces(paste->text))))
    survey->n_finds = 0;
}

bool ts_read_text(TsReading *reading, TsArena *arena, const char *text, size_t length,
                  const TsOptions *options, GError **error) {
  *reading = (TsReading){0};
  const char *plain = copy_plain(arena, text, length);
  const char *clean = ts_source_clean(arena, plain, length, error);
  if (!clean || !ts_check_pasted_descriptor(arena, plain, length, false, error))
    return false;
  g_autoptr(GArray) unknowns = g_array_new(FALSE, FALSE, sizeof(TsUnknown));
  TsPaste paste = {arena, error, options, plain, .unknowns = unknowns};
  read_value(reading, &paste, clean);
  if (!reading->value && !*error)
    ts_paste_fail_unknowns(&paste);
  reading->survey.unknowns =
      ts_arena_copy(arena, unknowns->data, sizeof(TsUnknown) * unknowns->len);
  reading->survey.n_unknowns = (int)unknowns->len;
  return reading->value != NULL;
}
