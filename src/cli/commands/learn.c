#include "base/text.h"
#include "cli/hints.h"
#include "cli/output.h"
#include "document/lesson.h"

#define LINE_WIDTH 80

static char *output, *theme_name;
static gboolean hides_expression;

static bool list(const TsInvocation *invocation) {
  g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func((GDestroyNotify)g_error_free);
  g_autoptr(GPtrArray) lessons = ts_lessons_list(problems);
  g_autoptr(JsonBuilder) json = json_builder_begin_array(json_builder_new());
  const char *track = NULL;
  for (guint i = 0; i < lessons->len; i++) {
    const TsLesson *lesson = lessons->pdata[i];
    json_builder_begin_object(json);
    ts_json_string(json, "name", lesson->name);
    ts_json_string(json, "title", lesson->title);
    ts_json_string(json, "summary", lesson->summary);
    ts_json_string(json, "track", lesson->track);
    json_builder_end_object(json);
    if (!invocation->json && g_strcmp0(track, lesson->track))
      printf("%s%s\n", track ? "\n" : "", lesson->track);
    if (!invocation->json)
      printf("  %-24s %s\n", lesson->name, lesson->title);
    track = lesson->track;
  }
  if (invocation->json)
    ts_json_print(json_builder_end_array(json));
  for (guint i = 0; i < problems->len; i++)
    (void)fprintf(stderr, _("Left out: %s\n"), ts_word_hint(problems->pdata[i]));
  return true;
}

static void print_wrapped(const char *text) {
  int column = 0;
  while (*text) {
    int length = (int)strcspn(text, " \n");
    g_autofree char *word = g_strndup(text, length);
    int width = ts_text_columns(word);
    bool breaks = column > 0 && column + 1 + width > LINE_WIDTH;
    printf("%s%s", breaks ? "\n" : column ? " " : "", word);
    column = breaks || !column ? width : column + 1 + width;
    text += length;
    if (*text && *text++ == '\n') {
      putchar('\n');
      column = 0;
    }
  }
  putchar('\n');
}

static void print_listing(const TsListing *listing) {
  printf("   %s\n", listing->name);
  for (const TsListedLine *line = listing->lines; line < listing->lines + listing->count; line++)
    if (line->number)
      printf(" %c %3d  %s\n", line->is_marked ? '>' : ' ', line->number, line->text);
    else
      puts("   ...");
}

static void print_text(const TsLesson *lesson) {
  puts(lesson->title);
  print_wrapped(lesson->summary);
  for (int i = 0; i < lesson->n_steps; i++) {
    const TsLessonStep *step = &lesson->steps[i];
    const TsInput *input = &step->slide.input;
    printf("\n%d. %s\n", i + 1, step->title);
    if (input->page == TS_PAGE_GEMM && input->gemm.trace)
      printf("   %s\n   %s\n", input->gemm.trace->title, input->gemm.trace->source);
    for (int side = TS_A;
         ts_input_shows_texts(input) && !step->listing && side < ts_input_n_sides(input); side++) {
      const char *label = side ? "B = " : "A = ";
      printf("   %s%s\n", input->page == TS_PAGE_COMPARE ? label : "", input->texts[side]);
    }
    if (step->listing)
      print_listing(step->listing);
    print_wrapped(step->text);
  }
  g_autofree char *answers = ts_lesson_answers(lesson);
  printf("\n%s\n", _("Answers"));
  print_wrapped(answers);
}

static void add_listing(JsonBuilder *json, const TsListing *listing) {
  ts_json_string(json, "file", listing->name);
  ts_json_begin_array(json, "code");
  for (const TsListedLine *line = listing->lines; line < listing->lines + listing->count; line++)
    if (line->number) {
      json_builder_begin_object(json);
      ts_json_integer(json, "line", line->number);
      ts_json_string(json, "text", line->text);
      ts_json_boolean(json, "marked", line->is_marked);
      json_builder_end_object(json);
    }
  json_builder_end_array(json);
}

static void print_json(const TsLesson *lesson) {
  g_autoptr(JsonBuilder) json = json_builder_begin_object(json_builder_new());
  ts_json_string(json, "name", lesson->name);
  ts_json_string(json, "title", lesson->title);
  ts_json_string(json, "summary", lesson->summary);
  ts_json_begin_array(json, "steps");
  for (const TsLessonStep *step = lesson->steps; step < lesson->steps + lesson->n_steps; step++) {
    json_builder_begin_object(json);
    ts_json_string(json, "title", step->title);
    ts_json_string(json, "text", step->text);
    if (step->listing)
      add_listing(json, step->listing);
    if (step->question) {
      ts_json_string(json, "hint", step->question->hint);
      ts_json_string(json, "explanation", step->question->explanation);
    }
    json_builder_end_object(json);
  }
  ts_json_print(json_builder_end_object(json_builder_end_array(json)));
}

static bool run(TsInvocation *invocation, GError **error) {
  if (!invocation->count && output)
    return ts_refuse(error, _("name the lesson to export; without -o, they are listed"));
  if (!invocation->count)
    return list(invocation);
  const TsTheme *theme = ts_theme_find(theme_name ? theme_name : "light");
  if (!theme)
    return ts_refuse(error, _("--theme takes light, dark or grey"));
  if (output && !ts_check_output(invocation, output, TS_FORMAT_PDF, error))
    return false;
  g_autoptr(TsLesson) lesson = ts_lesson_find(invocation->arguments[0], error);
  if (!lesson || !ts_lesson_prepare(lesson, error) ||
      (output && !ts_lesson_export(lesson, theme, hides_expression, output, error)))
    return false;
  if (invocation->json)
    print_json(lesson);
  else if (!output)
    print_text(lesson);
  return true;
}

const TsCommand ts_command_learn = {
    "learn",
    "[NAME|FILE|-] [-o FILE]",
    N_("List the lessons, print one, or make it a handout"),
    "  tilescope-cli learn\n"
    "  tilescope-cli learn banks\n"
    "  tilescope-cli learn tensor-memory -o handout.pdf\n"
    "  tilescope-cli learn swizzling -o slide.png\n",
    0,
    1,
    TS_FLAGS_JSON,
    (const GOptionEntry[]){{"output", 'o', 0, G_OPTION_ARG_FILENAME, (gpointer)&output,
                            N_("Write a handout to a .pdf, or numbered images such as FILE-01.png"),
                            "FILE"},
                           {"theme", 0, 0, G_OPTION_ARG_STRING, (gpointer)&theme_name,
                            N_("light, dark or grey"), "NAME"},
                           TS_SWITCH("hide-expression", &hides_expression,
                                     N_("Leave the expression out of the title")),
                           G_OPTION_ENTRY_NULL},
    run,
};
