/* The Learn page, used as a learner would use it. With TS_SHOTS set to a folder, every step is
 * photographed into it. */
#include "app/learn/ts-learn-page.h"
#include "document/kernel-focus.h"
#include "driver.h"

#define N_SITTINGS 4 /* so that none comes near a test's time limit under a sanitizer */
#define wait_for_label(part) wait_until(find_label(GTK_WIDGET(window), part))

static GPtrArray *list_lessons(void) {
  g_autoptr(GPtrArray) problems = g_ptr_array_new();
  return ts_lessons_list(problems);
}

static const TsLessonProgress *progress(void) {
  return ts_learn_page_get_progress(TS_LEARN_PAGE(find_part("TsLearnPage")));
}

static GtkWidget *card(void) { return find_part("TsLessonCard"); }
static bool is_asking(void) { return ts_session_get_question(session); }
static const TsLessonStep *step(void) { return &progress()->lesson->steps[progress()->step]; }

static void photograph_step(const char *suffix) {
  g_autofree char *name =
      g_strdup_printf("%.2s-%d%s", progress()->lesson->source, progress()->step + 1, suffix);
  photograph(name);
}

static void open_lesson(const char *name) {
  g_autoptr(TsLesson) lesson = ts_lesson_find(name, NULL);
  act("page::learn");
  GtkWidget *label = find_label(find_part("TsLessonList"), lesson->summary);
  gtk_widget_activate(gtk_widget_get_ancestor(label, GTK_TYPE_LIST_BOX_ROW));
  wait_until(progress());
  settle();
}

static void step_by(int steps) {
  g_action_group_activate_action(G_ACTION_GROUP(window), "lesson-step", g_variant_new_int32(steps));
  settle();
}

static bool accepts(TsPick pick) {
  return ts_question_accepts(step()->question, ts_session_get_evaluation(session),
                             ts_session_get_scene(session), pick);
}

static TsPick answer(void) {
  return ts_cells_get_pick(&step()->question->answer, ts_session_get_evaluation(session), 0);
}

static void click_cell(TsPick pick) {
  point_at_element(0, pick.part, pick.element);
  ck_assert_str_eq(readout(), "");
  xdo("click 1");
}

static void answer_wrongly_and_rightly(void) {
  TsPick wrong = {answer().part, 0};
  while (accepts(wrong))
    wrong.element++;
  g_autofree char *description = ts_lesson_describe_pick(ts_session_get_evaluation(session), wrong);
  click_cell(wrong);
  wait_for_label("Not that one.");
  ck_assert_ptr_nonnull(find_label(card(), description));
  ck_assert(!ts_lesson_is_done(progress()->lesson));
  photograph_step("b");
  click_cell(answer());
  wait_for_label("Right.");
  settle();
  photograph_step("c");
}

static void choose_line(int number) {
  g_autofree char *name = g_strdup_printf("Line %d", number);
  gtk_widget_grab_focus(find_named(name));
  xdo("key Return");
}

static void choose_lines_wrongly_and_rightly(void) {
  int wrong = step()->listing->lines->number;
  g_autofree char *description = g_strdup_printf("That is line %d.", wrong);
  choose_line(wrong);
  wait_for_label(description);
  ck_assert(!ts_session_get_evaluation(session)->focus->fault);
  photograph_step("b");
  choose_line(*step()->question->lines);
  wait_for_label("Right.");
  settle();
  ck_assert(!progress()->has_strayed);
  ck_assert_int_eq(!ts_session_get_evaluation(session)->focus->fault,
                   !step()->question->solution.input.kernel.view.fault);
  photograph_step("c");
}

START_TEST(a_bug_is_found_by_keyboard_in_a_small_window) {
  gtk_window_set_default_size(GTK_WINDOW(window), 1024, 600);
  wait_until(gtk_widget_get_width(ROOT) <= 1024);
  open_lesson("bug-plausible");
  ck_assert_ptr_nonnull(find_label(card(), "bug-4.cu"));
  xdo("key alt+Down");
  ck_assert(!is_on("show-inspector") && !find_label(ROOT, "should say the 128-byte swizzle"));
  xdo("key Down Return");
  wait_for_label("Not that one.");
  xdo("key Down Down Return");
  wait_for_label("The field should be 1.");
  wait_until(ts_session_get_evaluation(session)->focus->fault);
  ck_assert(!is_enabled("choose-line") && ts_lesson_is_done(progress()->lesson));
}

static void click_line(int number) {
  g_autofree char *name = g_strdup_printf("Line %d", number);
  click_named(name);
}

START_TEST(a_line_is_clicked_only_while_it_is_asked_for) {
  open_lesson("bug-plausible");
  click_line(step()->listing->lines->number);
  ck_assert_int_eq(progress()->answer, TS_ANSWER_NONE);
  step_by(1);
  click_line(step()->listing->lines->number);
  wait_for_label("Not that one.");
  click_line(*step()->question->lines);
  wait_for_label("The field should be 1.");
  ck_assert(ts_lesson_is_done(progress()->lesson));
}

START_TEST(a_presentation_has_the_code_and_takes_an_answer_in_it) {
  open_lesson("bug-plausible");
  g_action_group_change_action_state(G_ACTION_GROUP(window), "present",
                                     g_variant_new_boolean(TRUE));
  settle();
  GtkWidget *talk = find_part("TsPresentation");
  ck_assert(find_label(talk, "tma_load(a, A") && !find_label(talk, "uint64_t swizzle"));
  xdo("key Page_Down");
  choose_line(*step()->question->lines);
  wait_until(find_label(talk, "The field should be 1."));
  photograph_step("-talk");
}

START_TEST(the_list_has_a_heading_for_each_track) {
  act("page::learn");
  settle();
  GtkWidget *first = find_label(find_part("TsLessonList"), "A thread for each element");
  GtkWidget *row = gtk_widget_get_ancestor(first, GTK_TYPE_LIST_BOX_ROW);
  ck_assert_str_eq(
      gtk_label_get_text(GTK_LABEL(gtk_list_box_row_get_header(GTK_LIST_BOX_ROW(row)))),
      "Building a GEMM");
}

static void play_lesson(void) {
  const char *name = progress()->lesson->name;
  for (int i = 0; i < progress()->lesson->n_steps; i++) {
    if (i > 0)
      step_by(1);
    ck_assert_int_eq(progress()->step, i);
    ck_assert_msg(find_label(card(), step()->title) && ts_session_get_scene(session) &&
                      !ts_session_get_scene_error(session) && !progress()->has_strayed,
                  "step %d of %s is not as its file says", i + 1, name);
    if (step()->slide.input.banks.is_shown) {
      wait_until(ts_scene_plot(ts_session_get_scene(session), 0)->spotlight);
      settle();
    }
    photograph_step("");
    if (step()->question && step()->question->n_lines)
      choose_lines_wrongly_and_rightly();
    else if (step()->question)
      answer_wrongly_and_rightly();
  }
  ck_assert_msg(ts_lesson_is_done(progress()->lesson), "%s is not done", name);
}

/* A window for each lesson would take longer to open than the lessons do to play. */
START_TEST(every_lesson_is_played_to_its_end) {
  g_autoptr(GPtrArray) lessons = list_lessons();
  guint first = lessons->len * _i / N_SITTINGS, end = lessons->len * (_i + 1) / N_SITTINGS;
  open_lesson(((TsLesson *)lessons->pdata[first])->name);
  for (guint i = first; i < end; i++) {
    ck_assert_str_eq(progress()->lesson->name, ((TsLesson *)lessons->pdata[i])->name);
    play_lesson();
    act("lesson-next");
    settle();
  }
  ck_assert_int_eq(!progress(), end == lessons->len);
}

static TsLabels labels(void) { return arrangement_of(0)->frames[0].detail.labels; }

static void go_to_last_question(void) {
  step_by(progress()->lesson->n_steps - 1 - progress()->step);
}

START_TEST(a_question_is_answered_by_keyboard_and_remembered) {
  xdo("key alt+4");
  xdo("key Down Return");
  wait_until(progress());
  while (progress()->step + 1 < progress()->lesson->n_steps)
    xdo("key alt+Down");
  ck_assert_int_eq(labels(), TS_LABELS_NONE);
  xdo("key Right Right Right Right");
  ck_assert_int_eq(progress()->answer, TS_ANSWER_NONE);
  xdo("key Return");
  wait_for_label("That is (0,3) · Offset 15");
  xdo("key Down Down Return");
  wait_for_label("Element (2,3) is at 2 × 1 + 3 × 5 = 17.");
  ck_assert_int_eq(labels(), TS_LABELS_CELLS);
  xdo("key Return");
  wait_for_label("One stride is not enough");
  close_window();
  open_window();
  xdo("key alt+4");
  g_autoptr(GPtrArray) lessons = list_lessons();
  g_autofree char *count = g_strdup_printf("1 of %u done", lessons->len);
  wait_for_label(count);
}

START_TEST(the_buttons_go_on_and_back) {
  open_lesson("shape-and-stride");
  ck_assert(!is_enabled("lesson-back"));
  click_label("Next");
  ck_assert_int_eq(progress()->step, 1);
  click_label("Back");
  ck_assert_int_eq(progress()->step, 0);
}

START_TEST(show_me_explains_but_does_not_finish_the_lesson) {
  open_lesson("fragments");
  go_to_last_question();
  ck_assert_int_eq(labels(), TS_LABELS_NONE);
  click_label("Show Me");
  wait_for_label("thread 5 holds (9,10)");
  ck_assert_int_eq(ts_session_get_selection(session).element, 5 + 32 * 6);
  ck_assert(!ts_lesson_is_done(progress()->lesson));
  click_label("Try It Again");
  ck_assert(is_asking());

  /* The other pages never lack their labels, or their panes. */
  xdo("key alt+1");
  ck_assert_int_eq(labels(), TS_LABELS_CELLS);
  ck_assert(gtk_widget_get_mapped(find_part("TsCatalogPane")) &&
            gtk_widget_get_mapped(find_part("TsInspector")));
  ck_assert(!is_enabled("lesson-step"));
  xdo("key alt+4");
  ck_assert(is_asking());
}

START_TEST(the_learner_strays_and_returns) {
  open_lesson("shape-and-stride");
  go_to_last_question();
  enter_expression("(4,6):(6,1)");
  ck_assert(!is_asking());
  ck_assert_int_eq(labels(), TS_LABELS_CELLS);
  point_at_element(0, shown_document()->parts, 2 + 4 * 3);
  xdo("click 1");
  ck_assert_int_eq(progress()->answer, TS_ANSWER_NONE);
  click_label("Return to This Step");
  ck_assert_str_eq(shown_document()->title, "(4,6):(1,5)");
  ck_assert(is_asking());
}

START_TEST(a_presentation_shows_the_words_and_lights_the_lanes) {
  open_lesson("banks");
  ck_assert_str_eq(ts_session_get_caption(session), "");
  g_action_group_change_action_state(G_ACTION_GROUP(window), "present",
                                     g_variant_new_boolean(TRUE));
  settle();
  xdo("key Page_Down Page_Down");
  assert_contains(ts_session_get_caption(session), "8 wavefronts in place of 1");
  wait_until(ts_scene_plot(ts_session_get_scene(session), 0)->spotlight &&
             ts_scene_plot(ts_session_get_scene(session), 0)->spotlight->banks == 0x01010101);
  photograph_step("-talk");
  xdo("key Page_Down Page_Down Page_Down");
  click_cell(answer());
  assert_contains(ts_session_get_caption(session), "Right.");
  photograph_step("-talk");
  xdo("key Escape");
  ck_assert_str_eq(ts_session_get_caption(session), "");
  wait_for_label("Right.");
}

START_TEST(a_lesson_waits_in_its_tab) {
  act("new-tab");
  open_lesson("shape-and-stride");
  go_to_last_question();
  TsSession *left = session;
  ck_assert(is_asking() && !is_on("show-inspector"));
  act("step-tab(1)");
  settle();
  ck_assert(shows_page("explore") && is_on("show-inspector") && !progress());
  ck_assert(!is_asking() && !ts_session_get_question(left));
  open_lesson("banks");
  step_by(2);
  act("step-tab(1)");
  settle();
  ck_assert_str_eq(shown_document()->title, "(4,6):(1,5)");
  ck_assert(shows_page("learn") && is_asking() && !is_on("show-inspector"));
  ck_assert_int_eq(labels(), TS_LABELS_NONE);
  click_cell(answer());
  wait_for_label("Right.");

  act("step-tab(1)");
  wait_for_label("A conflict");
  wait_until(ts_scene_plot(ts_session_get_scene(session), 0)->spotlight);
  ck_assert(!progress()->has_strayed && is_on("show-inspector"));
  act("step-tab(1)");
  wait_for_label("Right.");
  ck_assert(!is_asking() && !progress()->has_strayed);
}

START_TEST(a_steps_own_notes_ask_for_no_new_tab) {
  open_lesson("nested-modes");
  TsSession *first = session;
  ck_assert_ptr_nonnull(ts_session_get_notes(session));
  act("page::explore");
  act("page::learn");
  ck_assert(session == first && progress());
  act("page::explore");
  ts_session_set_caption(session, "Mine");
  act("page::learn");
  ck_assert(session != first && progress());
  ck_assert_str_eq(ts_session_get_caption(first), "Mine");
}

START_TEST(an_open_question_is_blank_when_presented_or_exported) {
  open_lesson("blackwell-gemm");
  go_to_last_question();
  g_action_group_change_action_state(G_ACTION_GROUP(window), "present",
                                     g_variant_new_boolean(TRUE));
  settle();
  ck_assert_int_eq(labels(), TS_LABELS_NONE);
  g_autoptr(TsScene) exported = ts_session_copy_scene(session, &ts_theme_light);
  ck_assert(ts_scene_plot(exported, 0)->grid.hides_labels);
}

START_TEST(the_list_takes_the_question_away) {
  open_lesson("shape-and-stride");
  go_to_last_question();
  gtk_widget_activate(find_named("All Lessons"));
  wait_for_label("From a layout's strides");
  settle();
  ck_assert(!is_asking() && !is_enabled("lesson-step") && !is_enabled("show-answer"));
  ck_assert_int_eq(labels(), TS_LABELS_CELLS);
}

static void open_own(const char *expression, const char *text) {
  g_autofree char *path = scratch_path("own.json");
  g_autofree char *contents = g_strdup_printf(
      "{\"format\": \"tilescope-lesson\", \"version\": 1, \"title\": \"<b>\", \"summary\": \"s\", "
      "\"steps\": [{\"title\": \"t\", \"text\": \"%s\", \"show\": {\"expression\": \"%s\"}, "
      "\"question\": {\"answer\": \"1,1\", \"hint\": \"h\", \"explanation\": \"e\"}}]}",
      text, expression);
  ck_assert(g_file_set_contents(path, contents, -1, NULL));
  ts_window_open(window, (const char *[]){path, NULL});
}

START_TEST(a_teachers_file_opens_or_says_what_is_wrong) {
  open_own("(2,2):(1,", "x");
  wait_for_label("own.json: step 1: \"show\"");
  open_own("(2,2):(1,4)", "<i> & `<u>` {offset}");
  wait_for_label("<i> & <u> 5");
  g_autoptr(GError) error = NULL;
  g_autoptr(GBytes) other = g_bytes_new_static("{}", 2);
  ck_assert(!ts_lesson_open(other, "other.json", &error));
  ck_assert_str_eq(error->message, "other.json: it is not a tilescope-lesson file");
}

static void add(TCase *tests) {
  tcase_add_checked_fixture(tests, open_window, close_window);
  tcase_add_test(tests, a_question_is_answered_by_keyboard_and_remembered);
  tcase_add_test(tests, the_buttons_go_on_and_back);
  tcase_add_test(tests, show_me_explains_but_does_not_finish_the_lesson);
  tcase_add_test(tests, the_learner_strays_and_returns);
  tcase_add_test(tests, a_presentation_shows_the_words_and_lights_the_lanes);
  tcase_add_test(tests, a_lesson_waits_in_its_tab);
  tcase_add_test(tests, a_steps_own_notes_ask_for_no_new_tab);
  tcase_add_test(tests, an_open_question_is_blank_when_presented_or_exported);
  tcase_add_test(tests, the_list_takes_the_question_away);
  tcase_add_test(tests, a_teachers_file_opens_or_says_what_is_wrong);
  tcase_add_test(tests, a_bug_is_found_by_keyboard_in_a_small_window);
  tcase_add_test(tests, a_line_is_clicked_only_while_it_is_asked_for);
  tcase_add_test(tests, a_presentation_has_the_code_and_takes_an_answer_in_it);
  tcase_add_test(tests, the_list_has_a_heading_for_each_track);
  tcase_add_loop_test(tests, every_lesson_is_played_to_its_end, 0, N_SITTINGS);
}

int main(void) { return run_tests("window-learn", add); }
