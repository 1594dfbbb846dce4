/* Pasting logs and texts with unknown values into the real window. */
#include "driver.h"

#define LOG "starting\nsA: (8,4):(4,1)\ngA: (16,?{div=8}):(?,1)\nsB: (2,3):(1,2)\ndone\n"

static GtkWidget *expression(void) { return find_part("TsExpression"); }

static void paste(const char *text) {
  gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(window)), text);
  xdo("key ctrl+l ctrl+v");
}

static void wait_for(const char *text) {
  wait_until(!ts_session_is_busy(session) && g_str_equal(shown_document()->expression, text));
  settle();
}

static const char *entry_text(void) {
  return gtk_editable_get_text(GTK_EDITABLE(find_widget(expression(), GTK_TYPE_ENTRY, 0)));
}

START_TEST(a_log_shows_its_first_layout_and_steps) {
  paste(LOG);
  wait_for("(8,4):(4,1)");
  ck_assert_str_eq(entry_text(), "(8,4):(4,1)");
  ck_assert_str_eq(adw_tab_page_get_title(adw_tab_view_get_selected_page(ts_tabs_get_view(tabs()))),
                   "(8,4):(4,1)");
  ck_assert(find_label(expression(), "1 of 3") && find_label(expression(), "sA:  line 2 · CuTe"));
  xdo("key Next Next");
  wait_for("(2,3):(1,2)");
  click_label("3 of 3");
  click_label("(8,4):(4,1)");
  wait_for("(8,4):(4,1)");
  ts_session_go(session, -1);
  wait_for("(2,3):(1,2)");
}

START_TEST(a_conversion_in_a_triton_module_opens_in_compare) {
  paste("#a = #ttg.linear<{register = [[1]], lane = [[2], [4], [8], [16], [32]]}>\n"
        "#b = #ttg.linear<{register = [[32]], lane = [[1], [2], [4], [8], [16]]}>\n"
        "module attributes {} {\n  tt.func @kernel(%x: tensor<64x!tt.ptr<f32>, #a>) {\n"
        "    %y = ttg.convert_layout %v : tensor<64xf32, #a> -> tensor<64xf32, #b>\n  }\n}\n");
  wait_until(find_label(expression(), "1 Layout") && !ts_session_is_busy(session));
  settle();
  click_label("1 Layout");
  wait_until(find_label(expression(), "shuffles"));
  settle();
  xdo("key Return");
  const TsInput *input = ts_session_get_input(session);
  wait_until(input->page == TS_PAGE_COMPARE && !ts_session_is_busy(session));
  ck_assert(input->picks[TS_A] == 2 && input->picks[TS_B] == 3);
  ck_assert_str_eq(input->texts[TS_A], input->texts[TS_B]);
}

/* The file has 9 buffers, of which %0 and %2 have one type, then 2 conversions and 2 layouts. */
START_TEST(a_triton_module_is_gone_through_by_its_buffers_and_conversions) {
  open_all(TS_SOURCE_DIR "/tests/cases/scaled.ttgir");
  ck_assert(find_label(expression(), "1 of 13") && find_label(expression(), "Buffer %0"));
  xdo("key ctrl+l Next Next");
  ck_assert_ptr_nonnull(find_label(expression(), "Buffer %2  8192 B shared · kernels.py:23:58"));
  xdo("key --repeat 9 Next");
  click_label("12 of 13");
  click_label("Conversion %6");
  ck_assert(shows_page("compare") && ts_session_get_evaluation(session)->relation);
  ck_assert_ptr_nonnull(find_label(expression(), "11 of 13"));
  ck_assert(!find_label(find_part("TsComparePage"), "%6"));
  xdo("key space");
  xdo("key Up Return");
  ck_assert(shows_page("compare") && find_label(expression(), "Conversion %5"));
  xdo("key Prior");
  ck_assert(shows_page("explore") && find_label(expression(), "Buffer %8"));

  /* A comparison of the user's own keeps its B. */
  ts_session_visit_text(session, TS_B, "(128,128):(128,1)");
  act("page::compare");
  settle();
  xdo("key Next");
  ck_assert_ptr_nonnull(find_label(expression(), "12 of 13"));
  ck_assert_str_eq(ts_session_get_input(session)->texts[TS_B], "(128,128):(128,1)");
}

START_TEST(unknown_values_become_fields) {
  visit(LOG);
  xdo("key ctrl+l Next");
  wait_until(find_label(expression(), "Enter shape1"));
  ck_assert(ts_session_shows_other_layout(session));
  xdo("key Return 1 2 Return 2 0 Return");
  wait_until(find_label(expression(), "multiple of 8, not '12'"));
  xdo("key shift+Tab 1 6");
  wait_for("(16,16):(20,1)");
  ck_assert(!ts_session_shows_other_layout(session));
  xdo("key Next");
  wait_for("(2,3):(1,2)");
  ck_assert(!find_label(expression(), "stride0"));
  ck_assert(!ts_session_get_input(session)->settings[TS_A] ||
            !*ts_session_get_input(session)->settings[TS_A]);
}

START_TEST(constants_serve_a_whole_source_file) {
  paste("template <int kM, int kN>\nstruct Traits {\n  using A = Layout<Shape<Int<kM>, _2>>;\n"
        "  using B = Layout<Shape<_3>>;\n  using C = Layout<Shape<Int<kN>, Int<kM>>>;\n};\n");
  wait_until(find_label(expression(), "Enter kM"));
  xdo("key Return 8 Return");
  wait_for("(8,2):(1,8)");
  xdo("key Next");
  wait_for("(3):(1)");
  xdo("key Next");
  wait_until(find_label(expression(), "Enter kN"));
  xdo("key Return 5 Return");
  wait_for("(5,8):(1,5)");
}

START_TEST(a_mistake_in_a_program_is_mended_in_its_text) {
  paste("constexpr int kM = 4;\nauto a = make_layout(make_shape(kM, 2));\ncoalesce(a");
  wait_until(find_label(expression(), "line 3, column 9"));
  settle();
  gtk_widget_grab_focus(find_widget(expression(), GTK_TYPE_TEXT_VIEW, 0));
  xdo("key ctrl+End parenright");
  wait_for("8:1");
}

START_TEST(a_line_with_its_end_is_an_ordinary_expression) {
  paste("(3,5):(5,1)\r\n");
  wait_for("(3,5):(5,1)");
  ck_assert_str_eq(ts_session_get_input(session)->texts[TS_A], "(3,5):(5,1)");
}

START_TEST(a_mebibyte_arrives_whole) {
  g_autoptr(GString) text = g_string_new(NULL);
  int count = 0;
  while (text->len < TS_MAX_TEXT - 64)
    g_string_append_printf(text, "tensor: (2,2):(1,%d) ", 2 + count++);
  paste(text->str);
  wait_for("(2,2):(1,2)");
  g_autofree char *place = g_strdup_printf("1 of %d", count);
  ck_assert(find_label(expression(), place));
  click_label("Text");
  click_label(place);
  click_label("(2,2):(1,4)");
  wait_for("(2,2):(1,4)");
  enter_expression("6:1");
  wait_for("6:1");
  ck_assert(!find_label(expression(), "Text"));
}

START_TEST(a_paste_outside_a_field_replaces_the_expression) {
  GdkClipboard *clipboard = gtk_widget_get_clipboard(GTK_WIDGET(window));
  gdk_clipboard_set_text(clipboard, "(3,5):(5,1)");
  xdo("key F6 ctrl+v");
  wait_for("(3,5):(5,1)");
  gdk_clipboard_set_text(clipboard, "2,1");
  xdo("key ctrl+j ctrl+v");
  ck_assert_str_eq(ts_session_get_highlight(session), "2,1");
  gdk_clipboard_set_text(clipboard, LOG);
  GtkWidget *entry = find_widget(expression(), GTK_TYPE_ENTRY, 0);
  point_at(find_widget(entry, GTK_TYPE_IMAGE, 0), 8, 8);
  xdo("click 1");
  wait_for("(8,4):(4,1)");
}

START_TEST(the_start_of_a_name_is_offered_its_endings) {
  paste("SM80_16x8x16_F32F16");
  wait_until(find_label(expression(), "SM80_16x8x16_F32F16F16F32_TN") &&
             find_widget(expression(), GTK_TYPE_LIST_BOX, 0));
  xdo("key Return");
  wait_until(shown_document()->n_parts == 3);
}

static const char *typed(void) { return ts_session_get_input(session)->texts[TS_A]; }

/* Shows @other in a second tab, and goes back to the first. */
static void open_second_tab(const char *other) {
  act("new-tab");
  visit(other);
  act("step-tab(-1)");
  settle();
}

static GtkEditable *field(void) {
  return GTK_EDITABLE(find_widget(find_part("TsUnknowns"), GTK_TYPE_ENTRY, 0));
}

START_TEST(a_value_being_typed_stays_out_of_the_next_tab) {
  visit("(16,?):(1,16)");
  open_second_tab("(16,?):(1,16)");
  gtk_editable_set_text(field(), "4");
  act("step-tab(1)");
  ck_assert_str_eq(gtk_editable_get_text(field()), "");
  gtk_widget_grab_focus(GTK_WIDGET(field()));
  xdo("key ctrl+z");
  gint64 end_of_pause = g_get_monotonic_time() + G_USEC_PER_SEC / 2;
  wait_until(g_get_monotonic_time() > end_of_pause);
  ck_assert_ptr_null(ts_session_get_input(session)->settings[TS_A]);
}

START_TEST(a_paste_on_its_way_stays_out_of_the_next_tab) {
  open_second_tab("6:1");
  gtk_editable_insert_text(GTK_EDITABLE(find_named("Expression")), LOG, -1, &(int){0});
  act("step-tab(1)");
  settle();
  ck_assert_str_eq(typed(), "6:1");
  ck_assert_str_eq(entry_text(), "6:1");
}

START_TEST(a_busy_tab_shows_nothing_of_the_last_ones_text) {
  visit("auto a = make_layout(make_shape(4, 2));\ncoalesce(a)");
  click_label("Text");
  GtkTextView *view = GTK_TEXT_VIEW(find_named("Pasted text"));
  ck_assert(gtk_text_view_get_editable(view));
  act("new-tab");
  ts_session_visit_text(session, TS_A, LOG);
  act("step-tab(-1)");
  act("step-tab(1)");
  ck_assert(ts_session_is_busy(session));
  ck_assert_str_ne(entry_text(), "8:1");
  ck_assert(!gtk_text_view_get_editable(view));
  ck_assert_int_eq(gtk_text_buffer_get_char_count(gtk_text_view_get_buffer(view)), 0);
  wait_for("(8,4):(4,1)");
  ck_assert_str_eq(typed(), LOG);
  ck_assert_int_eq(gtk_text_buffer_get_char_count(gtk_text_view_get_buffer(view)), strlen(LOG));
}

START_TEST(completion_and_undo_end_with_their_tab) {
  open_second_tab("6:1");
  enter_expression("coal");
  wait_until(find_widget(expression(), GTK_TYPE_LIST_BOX, 0));
  act("step-tab(1)");
  settle();
  ck_assert_ptr_null(find_widget(expression(), GTK_TYPE_LIST_BOX, 0));
  xdo("key ctrl+l ctrl+z ctrl+z ctrl+z");
  ck_assert_str_eq(typed(), "6:1");
  xdo("key End 2");
  ck_assert_str_eq(typed(), "6:12");
  xdo("key ctrl+z");
  ck_assert_str_eq(typed(), "6:1");
}

static void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, open_window, close_window);
  tcase_add_test(tests, a_log_shows_its_first_layout_and_steps);
  tcase_add_test(tests, a_conversion_in_a_triton_module_opens_in_compare);
  tcase_add_test(tests, a_triton_module_is_gone_through_by_its_buffers_and_conversions);
  tcase_add_test(tests, unknown_values_become_fields);
  tcase_add_test(tests, constants_serve_a_whole_source_file);
  tcase_add_test(tests, a_mistake_in_a_program_is_mended_in_its_text);
  tcase_add_test(tests, a_line_with_its_end_is_an_ordinary_expression);
  tcase_add_test(tests, a_mebibyte_arrives_whole);
  tcase_add_test(tests, a_paste_outside_a_field_replaces_the_expression);
  tcase_add_test(tests, the_start_of_a_name_is_offered_its_endings);
  tcase_add_test(tests, a_value_being_typed_stays_out_of_the_next_tab);
  tcase_add_test(tests, a_paste_on_its_way_stays_out_of_the_next_tab);
  tcase_add_test(tests, a_busy_tab_shows_nothing_of_the_last_ones_text);
  tcase_add_test(tests, completion_and_undo_end_with_their_tab);
}

int main(void) { return run_tests("window-paste", add_tests); }
