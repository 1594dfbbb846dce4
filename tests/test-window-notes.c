/* Pinning notes and highlights, as a lecturer would. */
#include "driver.h"

#define ROWS "(4,8):(8,1)"
#define ATOM "UMMA::Layout_K_SW128_Atom<half_t>"

static int n_notes(void) { return ts_notes_count(ts_session_get_notes(session)); }
static const TsNote *note(int index) { return ts_notes_get(ts_session_get_notes(session), index); }

static void click_element(int part, int64_t element) {
  point_at_element(0, &shown_document()->parts[part], element);
  xdo("click 1");
}

static void pin_note(const char *text) {
  xdo("key ctrl+n");
  type_text(text);
  xdo("key Return");
}

static char *export_svg(void) {
  g_autofree char *path = scratch_path("figure.svg");
  unlink(path);
  act("export::svg");
  save_in_chooser("Export", path);
  wait_until(find_label(ROOT, "Exported"));
  return read_file(path);
}

START_TEST(a_note_is_pinned_edited_exported_and_removed) {
  visit(ROWS);
  xdo("key ctrl+n");
  ck_assert(n_notes() == 0 && find_label(ROOT, "Select a cell first"));
  click_element(0, 22);
  pin_note("a <b>");
  ck_assert_str_eq(note(0)->query, "2,5");
  g_autofree char *svg = export_svg();
  assert_contains(svg, "a &lt;b&gt;");

  pin_note("other");
  ck_assert(n_notes() == 1 && g_str_equal(note(0)->text, "other"));
  xdo("key Right key ctrl+d");
  ck_assert(n_notes() == 2 && g_str_equal(note(1)->query, "2,6") && !*note(1)->text);
  xdo("key ctrl+d");
  ck_assert_int_eq(n_notes(), 1);
  xdo("key ctrl+shift+n");
  gtk_widget_grab_focus(find_named("Remove Note"));
  xdo("key space");
  ck_assert_int_eq(n_notes(), 0);
}

START_TEST(what_find_has_lit_is_pinned_if_it_came_last) {
  visit(ROWS);
  click_element(0, 22);
  xdo("key ctrl+j");
  type_text("_,3");
  xdo("key ctrl+d");
  ck_assert_str_eq(note(0)->query, "_,3");
  ck_assert_str_eq(ts_session_get_highlight(session), "");
}

START_TEST(notes_stay_with_their_expression) {
  visit(ROWS);
  click_element(0, 22);
  pin_note("here");
  enter_expression("(4,8):(1,4)");
  ck_assert(n_notes() == 1 && find_named("Notes"));

  /* The tile no longer has that cell. */
  enter_expression("(2,2):(1,2)");
  ck_assert(n_notes() == 1 && find_named("Notes: not all are shown"));
  g_autofree char *svg = export_svg();
  ck_assert(!strstr(svg, ">here<") && find_label(ROOT, "without the notes"));
  xdo("key ctrl+shift+n");
  ck_assert_ptr_nonnull(find_label(ROOT, "Not shown: row 2 is outside the tile"));
  xdo("key Escape");

  visit("(8,8):(8,1)");
  ck_assert_int_eq(n_notes(), 0);
  xdo("key alt+Left");
  ck_assert_int_eq(n_notes(), 1);
}

START_TEST(a_cell_that_is_drawn_as_a_vector_is_pinned_whole) {
  visit(ATOM);
  for (int view = 0; view < 2; view++) {
    ck_assert_int_eq(arrangement_of(view)->frames->detail.labels, TS_LABELS_RUNS);
    point_at_element(view, shown_document()->parts, 3 + view + 8 * 20);
    xdo("click 1 key ctrl+d");
    ck_assert_str_eq(note(view)->query, view ? "4,16..23" : "3,16..23");
  }
}

static const struct {
  const char *from, *to;
  bool keeps;
} edits[] = {
    {ATOM, "SM100_MMA_F16BF16_SS<half_t,half_t,float,128,64,Major::K,Major::K>", false},
    {ATOM, "(16,16):(16,1)", false},
    {ROWS, "zipped_divide((16,8):(1,16), (4,2))", false},
    {"mma.m16n8k16.A", "mma.m16n8k16.C", false},
    {ATOM, "UMMA::Layout_K_SW64_Atom<half_t>", true},
    {ROWS, "Sw<2,0,3> o 0 o (4,8):(8,1)", true},
};

START_TEST(a_note_stays_behind_when_something_else_is_typed) {
  visit(edits[_i].from);
  click_element(0, 1);
  xdo("key ctrl+d ctrl+t");
  for (int i = 0; i < 3; i++) {
    ts_session_type_text(session, TS_A, i == 1 ? edits[_i].from : edits[_i].to);
    settle();
    ck_assert_int_eq(n_notes(), i == 1 || edits[_i].keeps);
  }
  xdo("key alt+Left");
  ck_assert_str_eq(ts_session_get_input(session)->texts[TS_A], edits[_i].from);
  ck_assert_int_eq(ts_scene_plot(ts_session_get_scene(session), 0)->n_notes, 1);
}

START_TEST(notes_come_back_at_the_next_start) {
  visit("SM80_16x8x16_F32F16F16F32_TN");
  click_element(0, 5); /* thread 5, value 0 of A, which the PTX ISA puts in row 1, column 2 */
  pin_note("kept");
  close_window();
  open_window();
  ck_assert_int_eq(n_notes(), 1);
  ck_assert_str_eq(note(0)->query, "A: 1,2");
  ck_assert_str_eq(note(0)->text, "kept");
}

START_TEST(the_empty_list_opens_while_nothing_has_the_focus) {
  gtk_window_set_focus(GTK_WINDOW(window), NULL);
  xdo("key ctrl+shift+n");
  ck_assert(gtk_widget_get_mapped(find_part("TsNotesPopover")));
  xdo("key Escape");
  ck_assert(!gtk_widget_get_mapped(find_part("TsNotesPopover")));
}

static void add(TCase *tests) {
  tcase_add_checked_fixture(tests, open_window, close_window);
  tcase_add_test(tests, the_empty_list_opens_while_nothing_has_the_focus);
  tcase_add_test(tests, a_note_is_pinned_edited_exported_and_removed);
  tcase_add_test(tests, what_find_has_lit_is_pinned_if_it_came_last);
  tcase_add_test(tests, notes_stay_with_their_expression);
  tcase_add_test(tests, a_cell_that_is_drawn_as_a_vector_is_pinned_whole);
  add_table_test(tests, a_note_stays_behind_when_something_else_is_typed, edits);
  tcase_add_test(tests, notes_come_back_at_the_next_start);
}

int main(void) { return run_tests("window-notes", add); }
