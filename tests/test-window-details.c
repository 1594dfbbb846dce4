/* The inspector's Details tab: finding elements, and going on to the next question. */
#include "app/ts-task.h"
#include "driver.h"

#define ATOM "Sw<3,4,3> o smem_ptr[16b](unset) o (_8,_64):(_64,_1)"
#define INSPECTOR find_part("TsInspector")
#define wait_for_label(part) wait_until(find_label(INSPECTOR, part))

static void find(const char *query) {
  act("find");
  type_text(query);
}

static void press(const char *label) {
  gtk_widget_activate(gtk_widget_get_parent(find_label(INSPECTOR, label)));
}

static const char *fact(const char *name) {
  return gtk_label_get_text(GTK_LABEL(gtk_widget_get_next_sibling(find_label(INSPECTOR, name))));
}

/* The contiguous dimension is first, and a stride is in bytes. */
START_TEST(a_tma_copy_lists_the_arguments_of_its_tensor_map) {
  visit("make_tma_copy(SM90_TMA_LOAD, make_tensor(make_gmem_ptr<half_t>(), (1024,512):(512,1)), "
        "tile_to_shape(GMMA::Layout_K_SW128_Atom<half_t>, (128,128)))");
  ck_assert_str_eq(fact("globalDim"), "(512,1024)");
  ck_assert_str_eq(fact("globalStrides"), "(1024)");
  ck_assert_str_eq(fact("boxDim"), "(64,128)");
}

START_TEST(a_column_is_listed_and_stepped_through) {
  visit(ATOM);
  find("_,0");
  xdo("key Return Return");
  wait_for_label("(3,0) · Offset 216");
  wait_for_label("(7,0) · Offset 504");
  ck_assert_int_eq(ts_session_get_selection(session).element, 1);
  visit("(64,8):(8,1)");
  wait_for_label("16 of 64 elements");
  find("offset=512");
  wait_for_label("No element is there");
}

START_TEST(a_tile_leads_to_its_descriptor) {
  visit(ATOM);
  int width = gtk_widget_get_width(INSPECTOR);
  press("wgmma");
  wait_for_label("0x4000000000010006");
  settle();
  ck_assert_int_eq(gtk_widget_get_width(INSPECTOR), width);
  visit("(8,8):(8,1)");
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
  visit("(8192,8192):(8192,1)");
  ts_session_set_highlight(session, "bank=3");
  wait_until(find_label(find_part("TsProgress"), "Cancel"));
  ts_session_set_highlight(session, "8000,1");
  wait_for_label("Offset 65536001");
  /* The fixture then closes the window under the running job. */
  ts_session_set_highlight(session, "bank=4");
}

START_TEST(facts_that_come_later_get_their_space) {
  visit(ATOM);
  GtkWidget *last = find_label(INSPECTOR, "Size");
  GtkWidget *pane = gtk_widget_get_ancestor(last, GTK_TYPE_SCROLLED_WINDOW);
  graphene_rect_t bounds;
  ck_assert(gtk_widget_compute_bounds(last, pane, &bounds));
  ck_assert(bounds.origin.y + bounds.size.height <= (float)gtk_widget_get_height(pane));
}

START_TEST(the_keyboard_stays_in_the_tab) {
  visit(ATOM);
  xdo("key alt+7 Tab Return");
  wait_for_label("0x4000400000010006");
  settle();
  ck_assert_ptr_nonnull(find_label(gtk_window_get_focus(GTK_WINDOW(window)), "0x4000400000010000"));
}

START_TEST(typing_in_a_field_that_goes_away_is_dropped) {
  visit("(4,8):(8,1)");
  visit("Layout_K_SW128_Atom<half_t>");
  gtk_widget_grab_focus(find_widget(INSPECTOR, GTK_TYPE_SPIN_BUTTON, 0));
  type_text("32");
  xdo("key alt+Left");
  xdo("key ctrl+l");
  ck_assert_str_eq(ts_session_get_input(session)->texts[TS_A], "(4,8):(8,1)");
}

START_TEST(an_evaluation_leaves_a_half_typed_number_alone) {
  visit("Layout_K_SW128_Atom<half_t>");
  gtk_widget_grab_focus(find_widget(INSPECTOR, GTK_TYPE_SPIN_BUTTON, 1));
  type_text("25");
  gtk_spin_button_set_value(GTK_SPIN_BUTTON(find_widget(INSPECTOR, GTK_TYPE_SPIN_BUTTON, 0)), 128);
  settle();
  xdo("key 6 Return");
  wait_until(shown_document()->parts->mapping->size == INT64_C(128) * 256);
}

START_TEST(a_type_that_the_list_lacks_can_be_chosen_again) {
  static const char *const names[] = {"b24", "b48"};
  TsInput input = {.texts = {"(4,8):(8,1)"}};
  for (int i = 0; i < 2; i++) {
    ck_assert(ts_dtype_parse(names[i], &input.dtype));
    ts_session_visit(session, &input);
    settle();
  }
  GtkDropDown *types = GTK_DROP_DOWN(find_widget(INSPECTOR, GTK_TYPE_DROP_DOWN, 0));
  guint last = gtk_drop_down_get_selected(types);
  gtk_drop_down_set_selected(types, last - 1);
  ck_assert_int_eq(ts_session_get_input(session)->dtype.bits, 24);
  gtk_drop_down_set_selected(types, last);
  ck_assert_int_eq(ts_session_get_input(session)->dtype.bits, 48);
}

START_TEST(a_closed_window_cancels_its_search) {
  visit("(8192,8192):(8192,1)");
  ts_session_set_highlight(session, "bank=3");
  static GCancellable *search; /* cleared from the main loop */
  search = g_list_model_get_item(ts_tasks_get_running(), 0);
  g_signal_emit_by_name(find_named("Find elements"), "activate");
  close_window();
  ck_assert(g_cancellable_is_cancelled(search));
  g_object_add_weak_pointer(G_OBJECT(search), (gpointer *)&search);
  g_object_unref(search);
  wait_until(!search); /* its thread has ended */
  open_window();
}

START_TEST(a_half_typed_size_goes_to_no_other_tab) {
  ts_session_visit_text(session, TS_A, "mma.m16n8k16.f32.f16.f16.f32");
  xdo("key ctrl+t");
  visit("Layout_K_SW128_Atom<half_t>");
  for (int round = 0; round < 2; round++) {
    gtk_widget_grab_focus(find_widget(INSPECTOR, GTK_TYPE_SPIN_BUTTON, 0));
    xdo("key ctrl+a");
    type_text(round ? "32" : "16"); /* the window closes on the second */
    if (round == 0) {
      xdo("key ctrl+Tab");
      ck_assert_str_eq(ts_session_get_input(session)->texts[TS_A], "mma.m16n8k16.f32.f16.f16.f32");
      xdo("key ctrl+Tab");
    }
  }
}

/* Both tabs have the same controls, with the same numbers. */
START_TEST(a_half_typed_size_is_not_kept_for_a_like_tab) {
  visit("Layout_K_SW128_Atom<half_t>");
  act("new-tab");
  visit("Layout_K_SW128_Atom<bfloat16_t>");
  gtk_widget_grab_focus(find_widget(INSPECTOR, GTK_TYPE_SPIN_BUTTON, 0));
  type_text("32");
  act("step-tab(1)");
  xdo("key ctrl+l");
  ck_assert_str_eq(ts_session_get_input(session)->texts[TS_A], "Layout_K_SW128_Atom<half_t>");
  ck_assert_str_eq(
      gtk_editable_get_text(GTK_EDITABLE(find_widget(INSPECTOR, GTK_TYPE_SPIN_BUTTON, 0))), "8");
}

START_TEST(a_tab_with_an_error_shows_its_own_parameters) {
  visit("Layout_K_SW128_Atom<half_t>");
  visit("Layout_K_SW128_Atom<half_t> o");
  act("new-tab");
  visit("Layout_K_SW128_Atom<float>");
  act("step-tab(1)");
  settle();
  ck_assert_str_eq(
      gtk_editable_get_text(GTK_EDITABLE(find_widget(INSPECTOR, GTK_TYPE_SPIN_BUTTON, 1))), "64");
  ck_assert_str_eq(ts_session_get_input(session)->texts[TS_A], "Layout_K_SW128_Atom<half_t> o");
}

START_TEST(each_tab_has_its_own_search_and_cell) {
  visit(ATOM);
  act("highlight::3,0");
  g_signal_emit_by_name(find_named("Find elements"), "activate");
  wait_for_label("(3,0) · Offset 216");
  act("new-tab");
  visit("(8192,8192):(8192,1)");
  act("highlight::bank=3");
  ck_assert_ptr_null(find_label(INSPECTOR, "216"));
  g_signal_emit_by_name(find_named("Find elements"), "activate");
  g_autoptr(GCancellable) search = g_list_model_get_item(ts_tasks_get_running(), 0);
  act("step-tab(1)");
  ck_assert(g_cancellable_is_cancelled(search));
  settle();
  ck_assert_str_eq(ts_session_get_highlight(session), "3,0");
  ck_assert_str_eq(gtk_editable_get_text(GTK_EDITABLE(find_named("Find elements"))), "3,0");
  ck_assert_ptr_nonnull(find_label(INSPECTOR, "(3,0) · Offset 216"));
  ck_assert_int_eq(ts_session_get_selection(session).element, 3);
}

/* As the view last drew itself. */
static TsColor color_at(TsView *view, double x, double y) {
  GtkWidget *widget = GTK_WIDGET(view);
  g_autoptr(GdkPaintable) paintable = gtk_widget_paintable_new(widget);
  GtkSnapshot *snapshot = gtk_snapshot_new();
  gdk_paintable_snapshot(paintable, snapshot, gtk_widget_get_width(widget),
                         gtk_widget_get_height(widget));
  g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(snapshot);
  TsColor pixel = 0;
  cairo_surface_t *surface = cairo_image_surface_create_for_data(
      (unsigned char *)&pixel, CAIRO_FORMAT_ARGB32, 1, 1, sizeof pixel);
  cairo_t *cr = cairo_create(surface);
  cairo_translate(cr, -round(x), -round(y));
  gsk_render_node_draw(node, cr);
  cairo_destroy(cr);
  cairo_surface_destroy(surface);
  return pixel;
}

/* Row r of this accumulator is in lane r, and column c in column c. */
START_TEST(the_map_of_tensor_memory_marks_the_selection) {
  visit("UMMA::tmem_frg_1sm<float>::make(((128,256),1,1))");
  act("views::logical");
  settle();
  const int64_t cells[][2] = {{20, 16}, {110, 240}};
  for (int selected = 0; selected < 2; selected++) {
    ts_session_set_selection(
        session, (TsPick){shown_document()->parts, cells[selected][0] + 128 * cells[selected][1]});
    settle();
    ck_assert_int_eq(arrangement_of(0)->n_insets, 1);
    const TsInsetPlace *map = arrangement_of(0)->insets;
    TsBox used = ts_inset_place_box(map, map->target);
    for (int i = 0; i < 2; i++) {
      TsColor color =
          color_at(ts_scene_view_get_view(figure(), 0),
                   used.low[TS_X] + ts_box_size(used, TS_X) * (double)cells[i][1] / 256,
                   used.low[TS_Y] + ts_box_size(used, TS_Y) * (double)cells[i][0] / 128);
      ck_assert_int_eq(color == ts_session_get_scene(session)->theme->accent, i == selected);
    }
  }
}

static void add(TCase *tests) {
  tcase_add_checked_fixture(tests, open_window, close_window);
  tcase_add_test(tests, a_half_typed_size_goes_to_no_other_tab);
  tcase_add_test(tests, a_tma_copy_lists_the_arguments_of_its_tensor_map);
  tcase_add_test(tests, a_column_is_listed_and_stepped_through);
  tcase_add_test(tests, a_tile_leads_to_its_descriptor);
  tcase_add_test(tests, a_load_leads_to_the_thread_of_an_accumulator_element);
  tcase_add_test(tests, a_long_search_is_left_behind);
  tcase_add_test(tests, facts_that_come_later_get_their_space);
  tcase_add_test(tests, the_keyboard_stays_in_the_tab);
  tcase_add_test(tests, the_map_of_tensor_memory_marks_the_selection);
  tcase_add_test(tests, typing_in_a_field_that_goes_away_is_dropped);
  tcase_add_test(tests, an_evaluation_leaves_a_half_typed_number_alone);
  tcase_add_test(tests, a_type_that_the_list_lacks_can_be_chosen_again);
  tcase_add_test(tests, a_closed_window_cancels_its_search);
  tcase_add_test(tests, a_half_typed_size_is_not_kept_for_a_like_tab);
  tcase_add_test(tests, a_tab_with_an_error_shows_its_own_parameters);
  tcase_add_test(tests, each_tab_has_its_own_search_and_cell);
}

int main(void) { return run_tests("window-details", add); }
