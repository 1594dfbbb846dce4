/* Follows docs/tutorial.md, and sets up the manual's other screenshots. build-aux/gallery keeps the
 * pictures. */
#include "app/widgets/ts-machine-view.h"
#include "driver.h"

#define wait_for_label(part) wait_until(find_label(ROOT, part))

static void open_for_pictures(void) {
  open_window_as_it_starts();
  if (g_getenv("TS_SHOTS"))
    g_object_set(gtk_settings_get_default(), "gtk-font-name", "Inter 10", NULL);
  gtk_window_set_default_size(GTK_WINDOW(window), 1360, 780);
  wait_until(gtk_widget_get_width(ROOT) <= 1360 && gtk_widget_get_height(ROOT) <= 780 &&
             gtk_widget_get_width(ROOT) > 1330 && gtk_widget_get_height(ROOT) > 750);
  settle();
}

/* What the reader is told to type or to look for must be in the tutorial. */
static const char *quoted(const char *words) {
  g_autofree char *tutorial = read_file(TS_SOURCE_DIR "/docs/tutorial.md");
  assert_contains(tutorial, words);
  return words;
}

static void click_element(int64_t element) {
  point_at_element(0, shown_document()->parts, element);
  xdo("click 1");
}

START_TEST(the_tutorial_leads_from_a_layout_to_a_fix) {
  photograph("start");
  click_label(quoted("Explore"));
  enter_expression(quoted("(4,8):(1,4)"));
  click_element(2 + 4 * 5);
  wait_for_label("2×1 + 5×4 = 22");
  photograph("tutorial-layout");

  enter_expression(quoted("mma.m16n8k16"));
  xdo("key ctrl+j");
  type_text(quoted("thread=5"));
  wait_for_label("(9,3)");
  photograph("tutorial-threads");

  enter_expression(quoted("(16,64):(64,1)"));
  click_label(quoted("Banks"));
  wait_until(find_label(find_part("TsBanksPane"), "implies 16 bits"));
  settle();
  gtk_widget_activate(gtk_widget_get_parent(find_label(find_part("TsBanksPane"), quoted("f16"))));
  wait_for_label(quoted("32 wavefronts against"));
  wait_for_label(quoted("Fix: 128-byte swizzle"));
  photograph("tutorial-conflict");
  click_label("Fix: 128-byte swizzle");
  wait_for_label("4 wavefronts, no conflict");
  photograph("tutorial-fix");
}

START_TEST(the_tutorial_finds_a_kernels_conflict_and_its_fix) {
  click_label(quoted("Kernel"));
  wait_for_label("Simulated");
  settle();
  click_named(quoted("Next Problem"));
  wait_for_label(quoted("1024 wavefronts against 32"));
  photograph("kernel");
  click_named("Show: Sw<5,0,5> on elements");
  wait_until(ts_session_get_input(session)->kernel.view.fix == 1);
  photograph("kernel-fixed");
  ck_assert_ptr_nonnull(find_label(ROOT, quoted("Copy Code")));

  click_label(quoted("Hopper GEMM"));
  xdo("key %s", quoted("F9"));
  wait_until(ts_session_get_evaluation(session)->n_steps > 16);
  act("step(16)");
  wait_until(ts_session_get_scene(session)->machine &&
             ts_session_get_scene(session)->machine->step == 16);
  photograph("tutorial-machine");
  GtkWidget *view = find_widget(ROOT, TS_TYPE_MACHINE_VIEW, 0);
  TsBox element = ts_machine_locate(ts_session_get_scene(session),
                                    ts_machine_view_get_area(TS_MACHINE_VIEW(view)),
                                    &(TsSpot){TS_SPOT_ELEMENT, 0, {32, 32}});
  point_at(view, ts_box_middle(element, TS_X), ts_box_middle(element, TS_Y));
  xdo("click 1");
  wait_until(ts_session_get_scene(session)->machine->way);
}

START_TEST(the_other_screenshots_show_what_their_captions_say) {
  visit("UMMA::Layout_K_SW128_Atom<half_t>");
  click_element(3 + 8 * 12);
  wait_for_label("204 xor 24 = 212");
  photograph("window");

  open_all("Sw<3,3,3> o 0 o (8,64):(64,1)", "Sw<2,3,3> o 0 o (8,64):(64,1)");
  wait_for_label("256 of 512");
  photograph("compare");

  open_all(TS_SOURCE_DIR "/data/lessons/09-fragments.json");
  act("lesson-step(4)");
  wait_for_label("Find a cell that thread 5 holds");
  act("show-answer");
  wait_for_label("Here it is.");
  photograph("learn");
}

static void add(TCase *tests) {
  tcase_add_checked_fixture(tests, open_for_pictures, close_window);
  tcase_add_test(tests, the_tutorial_leads_from_a_layout_to_a_fix);
  tcase_add_test(tests, the_tutorial_finds_a_kernels_conflict_and_its_fix);
  tcase_add_test(tests, the_other_screenshots_show_what_their_captions_say);
}

int main(void) { return run_tests("window-manual", add); }
