#include "document/lesson-source.h"

#include "document/kernel-focus.h"
#include "timeline/timeline.h"

#define MOST_LISTED 24 /* lines, which must fit beside a picture */
#define RANGE " ... "

enum { LEFT_OUT, SHOWN, MARKED };

struct TsLessonSource {
  TsKernelRun *run;
  int file, count;
  GStrv lines;     /* from 1 */
  uint8_t *states; /* of each */
};

TsLessonSource *ts_lesson_source_new(const TsKernelSetup *setup, GError **error) {
  TsKernelRun *run = ts_kernel_run_new(setup, NULL, error);
  if (!run)
    return NULL;
  TsLessonSource *source = g_new(TsLessonSource, 1);
  *source = (TsLessonSource){run, run->n_files > 1 && run->files[1].text ? 1 : TS_PTX_FILE};
  g_autoptr(GString) text = g_string_new(run->files[source->file].text);
  g_string_replace(g_string_prepend_c(text, '\n'), "\t", "  ", 0);
  source->lines = g_strsplit(text->str, "\n", -1);
  for (char **line = source->lines + 1; *line; line++, source->count++)
    g_strchomp(*line);
  source->states = g_new0(uint8_t, source->count + 1);
  return source;
}

void ts_lesson_source_free(TsLessonSource *source) {
  ts_kernel_run_unref(source->run);
  g_strfreev(source->lines);
  g_free(source->states);
  g_free(source);
}

static int indent_of(const TsLessonSource *source, int line) {
  return (int)strspn(source->lines[line], " ");
}

/* The end of a range is the first match @after its start. Otherwise a name must leave no doubt. */
static int find_line(const TsLessonSource *source, const char *name, int after, GError **error) {
  const char *hash = strrchr(name, '#'), *file = source->run->files[source->file].name;
  guint64 wanted = 0;
  bool is_numbered = hash && g_ascii_string_to_unsigned(hash + 1, 10, 1, G_MAXINT, &wanted, NULL);
  g_autofree char *text = g_strndup(name, is_numbered ? (size_t)(hash - name) : strlen(name));
  int found = 0, count = 0;
  for (int line = after + 1; *text && line <= source->count; line++)
    if (strstr(source->lines[line], text) && ++count == MAX((int)wanted, 1))
      found = line;
  if (!found)
    ts_refuse(error, _("no line of %s has '%s'"), file, name);
  else if (count > 1 && !is_numbered && !after)
    return ts_refuse(error, _("%d lines of %s have '%s'; say more of one, or add #1"), count, file,
                     name) != NULL;
  return found;
}

/* A statement goes on while a parenthesis is open. */
static int end_of_statement(const TsLessonSource *source, int line) {
  for (int depth = 0;; line++) {
    for (const char *p = source->lines[line]; *p && !g_str_has_prefix(p, "//"); p++)
      depth += (*p == '(') - (*p == ')');
    if (depth <= 0 || line == source->count)
      return line;
  }
}

/* A block is all that is indented further, and its closing brace unless that opens another. */
static int end_of_block(const TsLessonSource *source, int first) {
  int last = end_of_statement(source, first), line = last + 1;
  for (; line <= source->count; line++)
    if (indent_of(source, line) > indent_of(source, first))
      last = line;
    else if (*source->lines[line] && *source->lines[line] != '#')
      break;
  return line <= source->count && indent_of(source, line) == indent_of(source, first) &&
                 g_str_equal(source->lines[line] + indent_of(source, line), "}")
             ? line
             : last;
}

/* Returns how many lines it has, or 0. */
static int find_statement(const TsLessonSource *source, const char *name, TsKernelLine *line,
                          GError **error) {
  *line = (TsKernelLine){source->file, find_line(source, name, 0, error)};
  return line->line ? end_of_statement(source, line->line) - line->line + 1 : 0;
}

static bool raise_lines(TsLessonSource *source, int first, int last, uint8_t state,
                        GError **error) {
  int listed = 0;
  for (int line = 1; line <= source->count; line++) {
    if (line >= first && line <= last)
      source->states[line] = MAX(source->states[line], state);
    listed += source->states[line] != LEFT_OUT;
  }
  return listed <= MOST_LISTED ||
         ts_fail(error, TS_ERROR_LIMIT, _("a step shows up to %d lines, not %d"), MOST_LISTED,
                 listed);
}

static bool show_range(TsLessonSource *source, const char *range, GError **error) {
  g_auto(GStrv) ends = g_strsplit(range, RANGE, 2);
  int first = find_line(source, *range ? ends[0] : "", 0, error);
  int last = !first    ? 0
             : ends[1] ? find_line(source, ends[1], first, error)
                       : end_of_block(source, first);
  return last && raise_lines(source, first, end_of_statement(source, last), SHOWN, error);
}

int ts_lesson_source_mark(TsLessonSource *source, const char *name, TsKernelLine *line,
                          GError **error) {
  int count = find_statement(source, name, line, error);
  return count && raise_lines(source, line->line, line->line + count - 1, MARKED, error) ? count
                                                                                         : 0;
}

GPtrArray *ts_lesson_source_read_names(const TsLessonSource *source, JsonObject *object,
                                       const char *key, GError **error) {
  if (!source) {
    ts_refuse(error, _("\"%s\" needs a step that shows a kernel"), key);
    return NULL;
  }
  JsonNode *node = json_object_get_member(object, key);
  JsonArray *list = JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (guint i = 0; i < (list ? json_array_get_length(list) : 1); i++) {
    JsonNode *item = list ? json_array_get_element(list, i) : node;
    if (json_node_get_value_type(item) != G_TYPE_STRING)
      return ts_refuse(error, _("\"%s\" takes a list of strings"), key);
    g_ptr_array_add(names, (gpointer)json_node_get_string(item));
  }
  if (!names->len)
    return ts_refuse(error, _("\"%s\" is empty"), key);
  g_ptr_array_add(names, NULL);
  return g_steal_pointer(&names);
}

static bool read_code(TsLessonSource *source, JsonObject *step, GError **error) {
  g_autoptr(GPtrArray) ranges = ts_lesson_source_read_names(source, step, "code", error);
  for (guint i = 0; ranges && ranges->pdata[i]; i++)
    if (!show_range(source, ranges->pdata[i], error))
      return ts_fail_in(error, "\"code\": ");
  return ranges != NULL;
}

/* "when" is the start of what a statement does, and "after" its end if that comes later. */
static bool read_moment(TsLessonSource *source, JsonObject *step, const char *key, int *moment,
                        GError **error) {
  g_autoptr(GPtrArray) names = ts_lesson_source_read_names(source, step, key, error);
  int time = 1, count = 0;
  if (!names || (json_object_has_member(step, "time") &&
                 !ts_json_get_integer(step, "time", 1, TS_MAX_EVENTS, &time, error)))
    return false;
  TsKernelLine line;
  if (!ts_lesson_source_mark(source, names->pdata[0], &line, error))
    return ts_fail_in(error, "\"%s\": ", key);
  const TsTimeline *timeline = source->run->report->timeline;
  for (int i = 0; timeline && i < timeline->n_events; i++) {
    const TsTimelineEvent *event = &timeline->events[i];
    if ((event->partner < 0 || event->partner > i) && event->site >= 0 &&
        ts_kernel_line_has_site(source->run, line, event->site) && ++count == time) {
      *moment = 1 + (g_str_equal(key, "after") ? MAX(i, event->partner) : i);
      return true;
    }
  }
  return ts_refuse(
      error, _("\"%s\": line %d causes only %d of the timeline's events, so \"time\" cannot be %d"),
      key, line.line, count, time);
}

/* It may also be as a workspace has it. */
static bool read_line(TsLessonSource *source, char **name, GError **error) {
  TsKernelLine line;
  if (ts_kernel_line_parse(source->run, *name, &line, NULL))
    return true;
  if (!ts_lesson_source_mark(source, *name, &line, error))
    return ts_fail_in(error, "\"line\": ");
  g_free(*name);
  *name = ts_kernel_line_name(source->run, line);
  return true;
}

bool ts_lesson_source_read(TsLessonSource **source, TsInput *input, JsonObject *step,
                           GError **error) {
  TsKernelInput *kernel = input->kernel.setup.path ? &input->kernel : NULL;
  if (*source && (!kernel || !ts_kernel_setup_equal(&(*source)->run->setup, &kernel->setup)))
    g_clear_pointer(source, ts_lesson_source_free);
  if (kernel && !*source && !(*source = ts_lesson_source_new(&kernel->setup, error)))
    return ts_fail_in(error, "\"show\": ");
  if (*source)
    memset((*source)->states, LEFT_OUT, (size_t)(*source)->count + 1);
  const char *moment = json_object_has_member(step, "after") ? "after" : "when";
  if (json_object_has_member(step, "time") && !json_object_has_member(step, moment))
    return ts_refuse(error, _("\"time\" needs \"when\" or \"after\""));
  return (!json_object_has_member(step, "code") || read_code(*source, step, error)) &&
         (!json_object_has_member(step, moment) ||
          read_moment(*source, step, moment, &input->step, error)) &&
         (!kernel || !kernel->view.line || read_line(*source, &kernel->view.line, error));
}

/* Empty lines and pragmas are left out with no sign, to keep it short. */
static bool says_something(const char *text) {
  return *text && !g_str_has_prefix(text, "#pragma unroll");
}

const TsListing *ts_lesson_source_list(const TsLessonSource *source, TsArena *arena) {
  int indent = INT_MAX, count = 0;
  for (int line = 1; line <= source->count; line++)
    if (source->states[line] && says_something(source->lines[line]))
      indent = MIN(indent, indent_of(source, line));
  if (indent == INT_MAX)
    return NULL;
  TsListedLine *lines = ts_new(arena, TsListedLine, (size_t)2 * MOST_LISTED);
  bool skips = false;
  for (int line = 1; line <= source->count; line++) {
    if (!says_something(source->lines[line]))
      continue;
    if (source->states[line] && skips && count)
      lines[count++].text = "";
    if (source->states[line])
      lines[count++] = (TsListedLine){line, ts_format(arena, "%s", source->lines[line] + indent),
                                      source->states[line] == MARKED};
    skips = !source->states[line];
  }
  TsListing listing = {ts_format(arena, "%s", source->run->files[source->file].name), count, lines};
  return ts_arena_copy(arena, &listing, sizeof listing);
}

static const char *const of_line[] = {"line",    "wavefronts",    "ideal",
                                      "sectors", "ideal_sectors", NULL};
static const char *const of_tile[] = {"rows", "columns", "bytes", "stages", "fills", NULL};
static const char *const of_run[] = {"threads", "instructions", "mma", "sbo", NULL};

bool ts_lesson_source_knows(const char *key) {
  return g_strv_contains(of_line, key) || g_strv_contains(of_tile, key) ||
         g_strv_contains(of_run, key);
}

/* A line's cost is that of one warp's instruction, on average. With no line it is the total. */
static bool count_line(TsLessonSource *source, const char *key, const char *name, double *value,
                       GError **error) {
  const TsKernelReport *report = source->run->report;
  TsKernelLine line = {0};
  if (g_str_equal(key, "line")) {
    *value = ts_lesson_source_mark(source, name, &line, error) ? line.line : 0;
    return *value > 0;
  }
  if (*name && !find_statement(source, name, &line, error))
    return false;
  TsLineFacts all = {.shared = report->shared.total, .global = report->global.total};
  const TsLineFacts *facts = *name ? ts_kernel_line_facts(source->run, line) : &all;
  TsSum sum = strstr(key, "sectors") ? facts->global : facts->shared;
  if (*name && !sum.requests)
    return ts_refuse(error, _("line %d makes no such access"), line.line);
  *value =
      (double)(strstr(key, "ideal") ? sum.ideal : sum.actual) / (double)(*name ? sum.requests : 1);
  return true;
}

static bool count_tile(const TsKernelReport *report, const char *key, const char *name,
                       double *value, GError **error) {
  for (const TsKernelTile *tile = report->tiles; tile < report->tiles + report->n_tiles; tile++)
    if (*name && ts_kernel_tile_is_called(report, tile, name)) {
      *value = (double)(g_str_equal(key, "rows")      ? tile->shape[0]
                        : g_str_equal(key, "columns") ? tile->shape[tile->rank - 1]
                        : g_str_equal(key, "bytes")   ? tile->bytes
                        : g_str_equal(key, "stages")  ? tile->n_stages
                                                      : tile->fills);
      return true;
    }
  return ts_kernel_refuse_tile(report, name, error);
}

static double count_run(const TsKernelReport *report, const char *key) {
  const int *block = report->launch->launch.block;
  return (double)(g_str_equal(key, "threads") ? (int64_t)block[0] * block[1] * block[2]
                  : g_str_equal(key, "sbo")   ? report->mmas->operands[1].operand.tile.sbo
                                              : report->outcome.steps);
}

const char *ts_lesson_source_tell(TsLessonSource *source, TsArena *arena, const char *key,
                                  const char *subject, GError **error) {
  const TsKernelReport *report = source->run->report;
  const TsMmaSite *mma = report->mmas;
  if ((g_str_equal(key, "mma") || g_str_equal(key, "sbo")) && !report->n_mmas)
    return ts_refuse(error, _("the kernel runs no MMA"));
  if (g_str_equal(key, "mma"))
    return ts_format(arena, "%d × %d × %d", mma->ctas * mma->m, mma->n, mma->k);
  double value = 0;
  if (g_strv_contains(of_run, key))
    value = count_run(report, key);
  else if (g_strv_contains(of_line, key) ? !count_line(source, key, subject, &value, error)
                                         : !count_tile(report, key, subject, &value, error))
    return NULL;
  return ts_format(arena, value == floor(value) ? "%.0f" : "%.1f", value);
}
