/* The way in: the start page, the catalog's cards and Help, in a window of 1024 x 600. */
#include "app/widgets/ts-boxes.h"
#include "driver.h"

static void open_small_window(void) {
  open_window_as_it_starts();
  gtk_window_set_default_size(GTK_WINDOW(window), 1024, 600);
  wait_until(gtk_widget_get_width(ROOT) <= 1024 && gtk_widget_get_height(ROOT) <= 600);
  settle();
}

/* With the pointer, and with no scrolling. */
static void click(GtkWidget *widget) {
  graphene_rect_t box;
  ck_assert(widget && gtk_widget_compute_bounds(widget, ROOT, &box));
  ck_assert(box.origin.y >= 0 &&
            box.origin.y + box.size.height <= (float)gtk_widget_get_height(ROOT));
  point_at(widget, box.size.width / 2, box.size.height / 2);
  xdo("click 1");
}

static void assert_shows(const char *start) {
  ck_assert_msg(shows_page("explore") && gtk_widget_get_mapped(GTK_WIDGET(figure())),
                "%s is not shown", start);
  const char *text = ts_session_get_evaluation(session)->input.texts[TS_A];
  ck_assert_msg(g_str_has_prefix(text, start), "it shows %s", text);
  ck_assert_ptr_null(ts_session_get_evaluation(session)->errors[TS_A]);
}

START_TEST(one_click_opens_each_main_family) {
  static const char *const families[][2] = {
      {"Pitch-linear", "PitchLinear"},
      {"Interleaved", "RowMajorInterleaved<"},
      {"Tensor-op operands", "TensorOpMultiplicand<"},
      {"UMMA swizzle atoms", "UMMA::Layout_K_SW128_Atom<"},
      {"(UMMA)", "SM100_MMA_F16BF16_SS<"},
      {"(TMEM)", "UMMA::tmem_frg_1sm<"},
  };
  ck_assert(shows_page("start") && find_label(ROOT, "Tilescope"));
  ck_assert_ptr_null(find_label(ROOT, "smem_ptr"));
  ck_assert_int_le(ts_least_size(ROOT, GTK_ORIENTATION_HORIZONTAL, -1), 1024 - 40);
  for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
    click(find_label(ROOT, families[i][0]));
    assert_shows(families[i][1]);
    click(find_named("Start Page"));
  }
  /* The tab has this one already. */
  click(find_label(ROOT, "(TMEM)"));
  assert_shows("UMMA::tmem_frg_1sm<");
}

START_TEST(the_start_page_comes_back_only_to_an_empty_tab) {
  close_window();
  open_window_as_it_starts();
  ck_assert(shows_page("start"));
  click(find_label(ROOT, "UMMA swizzle atoms"));
  close_window();
  open_window_as_it_starts();
  assert_shows("UMMA::Layout_K_SW128_Atom<");
  ck_assert_ptr_null(find_part("TsStartPage"));
}

START_TEST(the_keyboard_alone_gets_in_and_back) {
  type_text("(4,8):(9,1)");
  ck_assert(shows_page("start"));
  xdo("key Return");
  assert_shows("(4,8):(9,1)");
  xdo("key alt+Home");
  /* Four buttons and eleven architectures come before the first card. */
  xdo("key --repeat 16 Tab");
  xdo("key Right Return");
  assert_shows("RowMajorInterleaved<");
  xdo("key alt+Home ctrl+f");
  type_text("interleaved column");
  xdo("key Return");
  assert_shows("ColumnMajorInterleaved<");
  xdo("key ctrl+f");
  type_text("dpas");
  xdo("key Return");
  assert_shows("XE_DPAS_TT<");
}

START_TEST(a_paste_opens_at_once_and_whole) {
  g_autoptr(GString) log = g_string_new(NULL);
  while (log->len < 100000)
    g_string_append(log, "compiling the kernel\n");
  g_string_append(log, "sA: (_8,_64):(_64,_1)");
  gdk_clipboard_set_text(gtk_widget_get_clipboard(ROOT), log->str);
  xdo("key ctrl+v");
  wait_until(shows_page("explore") && ts_session_get_scene(session));
  ck_assert(g_str_equal(ts_session_get_input(session)->texts[TS_A], log->str));
  xdo("key alt+Home");
  gdk_clipboard_set_text(gtk_widget_get_clipboard(ROOT), " (3,5):(5,1)\n");
  click(find_label(gtk_widget_get_next_sibling(find_named("Type or paste")), "Paste"));
  wait_until(shows_page("explore"));
  settle();
  assert_shows("(3,5):(5,1)");
}

START_TEST(an_architecture_narrows_the_gallery_and_the_sidebar) {
  click(find_label(ROOT, "sm75"));
  ck_assert_ptr_null(find_label(ROOT, "(TMEM)"));
  click(find_label(ROOT, "Warp MMA"));
  assert_shows("SM75_16x8x8_");
  xdo("key ctrl+f");
  type_text("wgmma");
  ck_assert_ptr_nonnull(find_label(ROOT, "Nothing matches for this architecture"));
  act("architecture::sm90");
  xdo("key Return");
  assert_shows("SM90_64x128x16_F32F16F16_SS");
}

START_TEST(an_empty_clipboard_says_so) {
  gdk_clipboard_set_content(gtk_widget_get_clipboard(ROOT), NULL);
  xdo("key ctrl+v");
  ck_assert(shows_page("start") && find_label(ROOT, "no text to paste"));
}

START_TEST(a_few_families_make_one_gallery) {
  wait_until(find_label(ROOT, "More families"));
  click(find_label(ROOT, "AMD"));
  wait_until(find_label(ROOT, "AMD Radeon"));
  ck_assert_ptr_null(find_label(ROOT, "More families"));
  click(find_label(ROOT, "All"));
  ck_assert_ptr_nonnull(find_label(ROOT, "More families"));
}

/* On the open card. NULL if it has none such. */
static GtkWidget *control(const char *name) {
  GtkWidget *label = find_label(find_part("TsCatalogPane"), name);
  return label ? gtk_widget_get_next_sibling(label) : NULL;
}

START_TEST(a_cards_controls_follow_the_figure_and_change_it) {
  visit("SM100_MMA_TF32_SS<tfloat32_t,tfloat32_t,float,128,64,Major::K,Major::K>");
  xdo("key ctrl+f");
  ck_assert_ptr_nonnull(find_label(control("Kind"), "tf32"));
  click(control("CTAs"));
  xdo("key Down Return");
  assert_shows("SM100_MMA_TF32_2x1SM_SS<tfloat32_t,tfloat32_t,float,256,64,");
  xdo("key alt+Left");
  ck_assert_uint_eq(gtk_drop_down_get_selected(GTK_DROP_DOWN(control("CTAs"))), 0);
  visit("(4,8):(8,1)");
  ck_assert_ptr_null(control("Kind"));
}

START_TEST(a_search_lists_every_match_on_request) {
  xdo("key ctrl+f");
  type_text("Layout_MN");
  ck_assert_ptr_null(find_label(ROOT, "MN-major · 128-byte swizzle of 32"));
  click(find_label(ROOT, "1 more"));
  click(find_label(ROOT, "MN-major · 128-byte swizzle of 32"));
  assert_shows("UMMA::Layout_MN_SW128_32B_Atom<");
}

START_TEST(help_opens_its_examples_and_lessons) {
  xdo("key F1");
  GtkWidget *help = GTK_WIDGET(focus_dialog("Help"));
  ck_assert(gtk_widget_get_width(help) <= 1024 && gtk_widget_get_height(help) <= 600);
  gtk_widget_activate(
      gtk_widget_get_ancestor(find_label(help, "A swizzled"), GTK_TYPE_LIST_BOX_ROW));
  settle();
  ck_assert(!gtk_widget_get_visible(help));
  assert_shows("Sw<3,3,3>");
  act("help");
  gtk_widget_activate_action(help, "help.lesson", "u", 0);
  settle();
  ck_assert(shows_page("learn"));
  ck_assert_ptr_nonnull(find_label(find_part("TsLessonCard"), "Why layouts matter"));
}

static void add(TCase *tests) {
  tcase_add_checked_fixture(tests, open_small_window, close_window);
  tcase_add_test(tests, one_click_opens_each_main_family);
  tcase_add_test(tests, the_start_page_comes_back_only_to_an_empty_tab);
  tcase_add_test(tests, the_keyboard_alone_gets_in_and_back);
  tcase_add_test(tests, a_paste_opens_at_once_and_whole);
  tcase_add_test(tests, an_architecture_narrows_the_gallery_and_the_sidebar);
  tcase_add_test(tests, an_empty_clipboard_says_so);
  tcase_add_test(tests, a_few_families_make_one_gallery);
  tcase_add_test(tests, a_cards_controls_follow_the_figure_and_change_it);
  tcase_add_test(tests, a_search_lists_every_match_on_request);
  tcase_add_test(tests, help_opens_its_examples_and_lessons);
}

int main(void) { return run_tests("window-start", add); }
