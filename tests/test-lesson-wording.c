/* What a reader of any built-in lesson can count on: terms are taught before they are used, the
 * elements that a text names are marked, and a question does not show its answer. */
#include "document/bundle.h"
#include "document/lesson.h"
#include "figure/export/figure.h"
#include "support.h"

static GPtrArray *list_lessons(void) { return ts_lessons_list(NULL); }

static void prepare(TsLesson *lesson) {
  g_autoptr(GError) error = NULL;
  ck_assert_msg(ts_lesson_prepare(lesson, &error), "%s", error ? error->message : "");
}

static JsonObject *script_of(const TsLesson *lesson, int step) {
  return json_array_get_object_element(lesson->script, (guint)step);
}

/* The words of a step and the expressions that it shows. A placeholder is never read. */
static char *words_of(JsonObject *step) {
  static const char *const keys[] = {"title", "text",       "try",        "hint",
                                     "b",     "expression", "explanation"};
  JsonObject *objects[] = {step, json_object_get_object_member(step, "show"),
                           json_object_has_member(step, "question")
                               ? json_object_get_object_member(step, "question")
                               : step};
  g_autoptr(GString) words = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(objects); i++)
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
      if (member(objects[i], keys[k]))
        g_string_append_printf(words, "%s\n", member(objects[i], keys[k]));
  g_autoptr(GRegex) placeholder = g_regex_new("\\{[^{}]*\\}", 0, 0, NULL);
  return g_regex_replace_literal(placeholder, words->str, -1, 0, "", 0, NULL);
}

/* "NAME STEP", for @term as a whole word, in the singular or the plural. */
static char *find_first_use(const GPtrArray *lessons, const char *term) {
  g_autofree char *plain = ts_prose_plain(term), *stem = g_regex_escape_string(plain, -1);
  bool ends_in_x = g_str_has_suffix(plain, "ix") || g_str_has_suffix(plain, "ex");
  g_autofree char *pattern =
      ends_in_x ? g_strdup_printf("\\b%.*s([ie]x|ices)\\b", (int)strlen(stem) - 2, stem)
                : g_strdup_printf("\\b%s(s|es|d)?\\b", stem);
  for (guint i = 0; i < lessons->len; i++) {
    const TsLesson *lesson = lessons->pdata[i];
    for (int step = 0; step < lesson->n_steps; step++) {
      g_autofree char *words = words_of(script_of(lesson, step));
      if (g_regex_match_simple(pattern, words, G_REGEX_CASELESS, 0))
        return g_strdup_printf("%s %d", lesson->name, step + 1);
    }
  }
  return g_strdup("no lesson");
}

START_TEST(a_term_is_first_used_where_the_glossary_says_that_it_is_taught) {
  g_autoptr(GPtrArray) lessons = list_lessons();
  g_autofree char *glossary = read_file(TS_SOURCE_DIR "/docs/glossary.md");
  g_autoptr(GRegex) row =
      g_regex_new("^\\| ([^|]+) \\|[^|]+\\| ([a-z0-9-]+ \\d+) \\|$", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  g_autoptr(GString) problems = g_string_new(NULL);
  int count = 0;
  for (g_regex_match(row, glossary, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL), count++) {
    g_auto(GStrv) cells = g_match_info_fetch_all(match), terms = g_strsplit(cells[1], ", ", -1);
    for (char **term = terms; *term; term++) {
      g_autofree char *first = find_first_use(lessons, *term);
      if (!g_str_equal(first, cells[2]))
        g_string_append_printf(problems, "%s is used in %s, and taught in %s. ", *term, first,
                               cells[2]);
    }
  }
  ck_assert_msg(!problems->len, "%s", problems->str);
  ck_assert_int_ge(count, 30);
}

static bool any_matches(const TsQuery *queries, int count, const TsMapping *mapping,
                        int64_t element) {
  bool matches = false;
  for (int i = 0; i < count; i++)
    matches |= ts_query_matches(&queries[i], mapping, element, ts_mapping_at(mapping, element));
  return matches;
}

/* By the selection's ring, a highlight, a note or a lane's tag. */
static bool is_marked(const TsScene *scene, TsPick pick) {
  bool marked = scene->selection.part == pick.part && scene->selection.element == pick.element;
  const TsPlot *plot;
  for (int i = 0; (plot = ts_scene_plot(scene, i)); i++) {
    const TsMapping *mapping = plot->part->mapping;
    int64_t element = ts_scene_follow(scene, plot, pick);
    if (element < 0)
      continue;
    marked |=
        ts_scene_follow(scene, plot, scene->selection) == element ||
        any_matches(plot->highlights, plot->n_highlights, mapping, element) ||
        (plot->spotlight && ts_spotlight_has(plot->spotlight, ts_mapping_at(mapping, element)));
    for (int n = 0; n < plot->n_notes; n++)
      marked |= any_matches(plot->notes[n].queries, plot->notes[n].n_queries, mapping, element);
  }
  return marked;
}

/* A lesson's reader finds @cells, as the answer to a question on the same picture. */
static TsLesson *ask_for(const TsSlide *slide, const char *cells) {
  g_autoptr(JsonBuilder) json = json_builder_begin_object(json_builder_new());
  ts_slide_write(slide, json);
  g_autoptr(JsonNode) root = json_builder_get_root(json_builder_end_object(json));
  g_autofree char *show = json_to_string(root, FALSE);
  char *text = g_strdup_printf(
      "{\"format\": \"tilescope-lesson\", \"version\": 2, \"title\": \"t\", \"summary\": \"s\", "
      "\"steps\": [{\"title\": \"t\", \"text\": \"t\", \"show\": %s, \"question\": "
      "{\"answer\": \"%s\", \"hint\": \"h\", \"explanation\": \"e\"}}]}",
      show, cells);
  g_autoptr(GBytes) file = g_bytes_new_take(text, strlen(text));
  TsLesson *lesson = ts_lesson_open(file, cells, NULL);
  prepare(lesson);
  return lesson;
}

/* A text names an element by a fact of it, as in {bank 4,3}, or spells out its coordinates. Those
 * of a bare {bank} are the selection's, or the answer's. */
static void list_unmarked(const TsLesson *lesson, int step, GString *unmarked) {
  g_autoptr(GRegex) naming =
      g_regex_new("(?|\\{(?!count|wavefronts|ideal|phases)[a-z_]+ ([^{}]+)\\}|"
                  "[Ee]lement \\(([0-9,]+)\\))",
                  0, 0, NULL);
  const TsSlide *slide = &lesson->steps[step].slide;
  g_auto(TsDrawing) drawing = {0};
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(naming, member(script_of(lesson, step), "text"), 0, &match);
       g_match_info_matches(match); g_match_info_next(match, NULL)) {
    ck_assert(drawing.scene || ts_drawing_init(&drawing, slide, &ts_theme_light, NULL));
    g_autofree char *cells = g_match_info_fetch(match, 1);
    bool is_swizzle = drawing.scene->step && drawing.scene->step->swizzle;
    g_autofree char *whole = g_strconcat(is_swizzle ? "Before: " : "", cells, NULL);
    g_autoptr(TsLesson) probe = ask_for(slide, whole);
    if (!is_marked(drawing.scene,
                   ts_cells_get_pick(&probe->steps->question->answer, drawing.evaluation, 0)))
      g_string_append_printf(unmarked, "step %d: %s; ", step + 1, cells);
  }
}

static TsLesson *prepare_built_in(int index) {
  g_autoptr(GPtrArray) lessons = list_lessons();
  TsLesson *lesson = g_ptr_array_steal_index(lessons, (guint)index);
  prepare(lesson);
  return lesson;
}

START_TEST(an_element_that_a_text_names_is_marked) {
  g_autoptr(TsLesson) lesson = prepare_built_in(_i);
  g_autoptr(GString) unmarked = g_string_new(NULL);
  for (int step = 0; step < lesson->n_steps; step++)
    if (!lesson->steps[step].listing)
      list_unmarked(lesson, step, unmarked);
  ck_assert_msg(!unmarked->len, "%s: %s", lesson->name, unmarked->str);
}

START_TEST(a_mark_that_a_text_speaks_of_is_drawn) {
  g_autoptr(TsLesson) lesson = prepare_built_in(_i);
  for (const TsLessonStep *step = lesson->steps; step < lesson->steps + lesson->n_steps; step++) {
    bool says_lit = g_regex_match_simple("\\blit\\b", step->text, 0, 0);
    bool says_outlined = strstr(step->text, "outlined");
    if (step->slide.input.page == TS_PAGE_KERNEL || !(says_lit || says_outlined))
      continue;
    g_autoptr(TsScene) scene = ts_slide_draw(&step->slide, &ts_theme_light, NULL);
    const TsPlot *plot;
    for (int i = 0; (plot = ts_scene_plot(scene, i)); i++) {
      says_lit &= !plot->n_highlights && !plot->spotlight;
      says_outlined &= !plot->n_notes;
    }
    ck_assert_msg(!says_lit && !says_outlined, "%s: %s", lesson->name, step->title);
  }
}

START_TEST(an_element_with_no_mark_is_found) {
  static const char text[] =
      "{\"format\": \"tilescope-lesson\", \"version\": 2, \"title\": \"t\", \"summary\": \"s\", "
      "\"steps\": [{\"title\": \"t\", \"text\": \"{offset 0,1} {offset 1,1} {offset 2,1}, element "
      "(3,1), element (3,2)\", \"select\": \"0,1\", \"show\": {\"expression\": \"(4,4):(4,1)\", "
      "\"highlight\": \"1,_\", \"notes\": [{\"cells\": \"3,1\"}]}, \"question\": {\"answer\": "
      "\"0,0\", \"hint\": \"h\", \"explanation\": \"e\"}}]}";
  g_autoptr(GBytes) file = g_bytes_new_static(text, sizeof text - 1);
  g_autoptr(TsLesson) lesson = ts_lesson_open(file, "own.json", NULL);
  g_autoptr(GString) unmarked = g_string_new(NULL);
  prepare(lesson);
  list_unmarked(lesson, 0, unmarked);
  ck_assert_str_eq(unmarked->str, "step 1: 2,1; step 1: 3,2; ");
}

/* At any size, from a thumbnail to a projector's, no cell has a label or a colour of its own. */
static void assert_blank(const TsScene *scene) {
  for (int s = 0; s < scene->n_sheets; s++)
    for (int size = 4; size <= TS_MAX_CELL; size *= 2) {
      TsArrangement arrangement;
      ts_arrange(&arrangement, &scene->sheets[s], (TsZoom){.size = size, .magnifies = true});
      ck_assert(!arrangement.n_insets && !arrangement.has_magnifier);
      for (int i = 0; i < arrangement.sheet->n_plots; i++) {
        const TsDetail *detail = &arrangement.frames[i].detail;
        ck_assert(detail->labels == TS_LABELS_NONE && !detail->shows_regions);
        ck_assert_int_eq(detail->coloring->mode, TS_COLOR_NONE);
      }
    }
}

START_TEST(a_question_does_not_show_its_answer) {
  g_autoptr(TsLesson) lesson = prepare_built_in(_i);
  for (const TsLessonStep *step = lesson->steps; step < lesson->steps + lesson->n_steps; step++) {
    if (!step->question || step->slide.input.page == TS_PAGE_KERNEL)
      continue;
    g_auto(TsDrawing) drawing = {0};
    ck_assert(ts_drawing_init(&drawing, &step->slide, &ts_theme_light, NULL));
    ts_question_hide_labels(step->question, drawing.scene);
    if (!step->question->keeps_labels)
      assert_blank(drawing.scene);
    /* A mark may show where to look, if it leaves a choice. */
    TsPick cell = ts_cells_get_pick(&step->question->answer, drawing.evaluation, 0);
    int marked = 0;
    if (!is_marked(drawing.scene, cell))
      continue;
    for (cell.element = 0; cell.element < cell.part->mapping->size; cell.element++)
      marked += is_marked(drawing.scene, cell);
    ck_assert_int_ge(marked, 4 * (int64_t)step->question->answer.count);
  }
}

static const char *const tempting[] = {
    "mma.m16n8k16.C", "(8,8):(8,1)", "Sw<3,3,3> o 0 o (8,64):(64,1)",
    "SM100_MMA_F16BF16_SS<half_t,half_t,float,64,16,Major::K,Major::K>.C"};

START_TEST(a_teachers_question_is_blank_with_no_settings) {
  TsSlide slide = {.input.texts = {(char *)tempting[_i], ""}, .display.style.views = TS_VIEW_BOTH};
  g_autoptr(TsScene) scene = ts_slide_draw(&slide, &ts_theme_light, NULL);
  ts_question_hide_labels(&(TsQuestion){0}, scene);
  assert_blank(scene);
}

static void add(TCase *tests) {
  g_auto(GStrv) names = ts_bundle_list("lessons");
  int count = (int)g_strv_length(names);
  tcase_add_test(tests, a_term_is_first_used_where_the_glossary_says_that_it_is_taught);
  tcase_add_loop_test(tests, an_element_that_a_text_names_is_marked, 0, count);
  tcase_add_loop_test(tests, a_mark_that_a_text_speaks_of_is_drawn, 0, count);
  tcase_add_test(tests, an_element_with_no_mark_is_found);
  tcase_add_loop_test(tests, a_question_does_not_show_its_answer, 0, count);
  add_table_test(tests, a_teachers_question_is_blank_with_no_settings, tempting);
}

int main(void) { return run_tests("lesson-wording", add); }
