/* The inspector's Details tab: finding elements, and going on to the next question. */
#include "app/ts-inspector.h"
#include "driver.h"

#define ATOM "Sw<3,4,3> o smem_ptr[16b](unset) o (_8,_64):(_64,_1)"
#define wait_for_label(part) wait_until(find_label(window->inspector, part))

static void show(const char *text) {
  ts_session_visit_text(session, TS_A, text);
  settle();
}

static void find(const char *query) {
  ts_inspector_focus_finder(TS_INSPECTOR(window->inspector));
  type_text(query);
}

static void press(const char *label) {
  gtk_widget_activate(gtk_widget_get_parent(find_label(window->inspector, label)));
}

START_TEST(a_column_is_listed_and_stepped_through) {
  show(ATOM);
  find("_,0");
  xdo("key Return Return");
  wait_for_label("(3,0) · Offset 216");
  wait_for_label("(7,0) · Offset 504");
  ck_assert_int_eq(ts_session_get_selection(session).element, 1);
  show("(64,8):(8,1)");
  wait_for_label("16 of 64 elements");
  find("offset=512");
  wait_for_label("No element is there");
}

START_TEST(a_tile_leads_to_its_descriptor) {
  show(ATOM);
  int width = gtk_widget_get_width(window->inspector);
  press("wgmma");
  wait_for_label("0x4000000000010006");
  settle();
  ck_assert_int_eq(gtk_widget_get_width(window->inspector), width);
  show("(8,8):(8,1)");
  wait_for_label("Choose an element type first");
}

START_TEST(a_load_leads_to_the_thread_of_an_accumulator_element) {
  xdo("key ctrl+l");
  type_text("tcgen05.ld.16x256b");
  xdo("key Return");
  wait_for_label("128 × 32");
  press("128 × 32");
  wait_until(strstr(shown_document()->title, "make_tmem_copy"));
  find("37,13");
  wait_for_label("(37,13) · Thread 54");
}

START_TEST(a_long_search_is_left_behind) {
  show("(8192,8192):(8192,1)");
  ts_session_set_highlight(session, "bank=3");
  wait_until(find_label(window->progress, "Cancel"));
  ts_session_set_highlight(session, "8000,1");
  wait_for_label("Offset 65536001");
  /* The fixture then closes the window under the running job. */
  ts_session_set_highlight(session, "bank=4");
}

static void add(TCase *tests) {
  tcase_add_checked_fixture(tests, open_window, close_window);
  tcase_add_test(tests, a_column_is_listed_and_stepped_through);
  tcase_add_test(tests, a_tile_leads_to_its_descriptor);
  tcase_add_test(tests, a_load_leads_to_the_thread_of_an_accumulator_element);
  tcase_add_test(tests, a_long_search_is_left_behind);
}

int main(void) { return run_tests("window-details", add); }
