/* Every page, as someone meets it who has a keyboard, a screen reader or a small screen. */
#include "app/widgets/ts-boxes.h"
#include "driver.h"

/* A screen of 1024 x 600, less some room for a panel or a wider font. */
#define SMALL_WIDTH (1024 - 40)
#define SMALL_HEIGHT (600 - 40)
#define TILE "smem_ptr[16b](unset) o (128,64):(64,1)"

/* Each is reached by its actions, from a window that shows its text. */
static const struct {
  const char *text, *actions;
} places[] = {
    {TILE, "inspect::details new-tab edit-caption"},
    {TILE, "inspect::identify"},
    {TILE, "inspect::banks"},
    {"SM80_16x8x16_F32F16F16F32_TN", "pin"},
    {"VoltaTensorOpMultiplicandCrosswise<16,32>", "pin"},
    {TILE, "pin inspect::banks new-tab page::learn"},
    {TILE, "page::learn lesson"},
    {"logical_divide((6,8):(8,1), (4,4))", "unfold step(1)"},
    {"Sw<3,4,3> o (8,64):(64,1)", "unfold step(1)"},
    {TILE, "page::gemm new-tab"},
    {TILE, "page::gemm stage(-1)"},
    {TILE, "page::gemm stage(-2) new-tab step(1)"},
    {TILE, "page::gemm page::learn"},
    {TILE, "page::kernel new-tab next-difference"},
    {TILE, "open-kernel(b'example:blackwell') new-tab step(1) inspect::banks"},
    {TILE, "open-kernel(b'" TS_SOURCE_DIR "/data/kernels/hopper.ptx')"},
    {TILE, "present"},
    {"XE_DPAS_TT<8,float,half_t,half_t,float>", "inspect::details"},
    {"SM100_MMA_F16BF16_SS<half_t,half_t,float,128,32,Major::K,Major::K>", "page::start"},
};

static void go_to(int place) {
  visit(places[place].text);
  g_auto(GStrv) actions = g_strsplit(places[place].actions, " ", -1);
  for (char **action = actions; *action; action++) {
    if (g_str_equal(*action, "lesson"))
      click_label("Shape and stride");
    else
      act(*action);
    wait_until(!gemm_is_busy());
    settle();
  }
}

/* The property as a screen reader gets it, or NULL. */
static char *spoken(GtkWidget *widget, GtkAccessibleProperty property) {
  GtkAccessible *accessible = GTK_ACCESSIBLE(widget);
  return gtk_test_accessible_has_property(accessible, property)
             ? gtk_test_accessible_check_property(accessible, property, "")
             : NULL;
}

static bool shows_words(GtkWidget *widget) {
  bool shows = GTK_IS_LABEL(widget) && *gtk_label_get_text(GTK_LABEL(widget));
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !shows;
       child = gtk_widget_get_next_sibling(child))
    shows = gtk_widget_get_visible(child) && shows_words(child);
  return shows;
}

/* What a field or a drop-down shows is its value, and no name. */
static bool has_name(GtkWidget *control) {
  g_autofree char *name = spoken(control, GTK_ACCESSIBLE_PROPERTY_LABEL);
  return name ||
         gtk_test_accessible_has_relation(GTK_ACCESSIBLE(control),
                                          GTK_ACCESSIBLE_RELATION_LABELLED_BY) ||
         (!GTK_IS_EDITABLE(control) && !GTK_IS_DROP_DOWN(control) && shows_words(control));
}

/* Tab stops once in a list, a row of tabs or a group of choices, where the arrow keys go on. */
static GtkWidget *stop_of(GtkWidget *control) {
  const GType lists[] = {GTK_TYPE_LIST_VIEW, GTK_TYPE_LIST_BOX, ADW_TYPE_TAB_BAR};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    if (gtk_widget_get_ancestor(control, lists[i]))
      return gtk_widget_get_ancestor(control, lists[i]);
  return control;
}

static void gather_controls(GtkWidget *widget, GPtrArray *controls) {
  if (!gtk_widget_get_mapped(widget) || !gtk_widget_is_sensitive(widget) ||
      GTK_IS_WINDOW_CONTROLS(widget) || GTK_IS_SCROLLBAR(widget) || ADW_IS_TAB_BAR(widget))
    return;
  /* In a map of memory, a tile's first stage stands for the others. */
  if (gtk_widget_has_css_class(widget, "later-stage"))
    return;
  if (GTK_IS_BUTTON(widget) || GTK_IS_CHECK_BUTTON(widget) || GTK_IS_MENU_BUTTON(widget) ||
      GTK_IS_DROP_DOWN(widget) || GTK_IS_EDITABLE(widget) || GTK_IS_TEXT_VIEW(widget) ||
      GTK_IS_RANGE(widget) || GTK_IS_SWITCH(widget) || TS_IS_VIEW(widget)) {
    g_ptr_array_add(controls, widget);
    return;
  }
  if (GTK_IS_EXPANDER(widget) || (GTK_IS_LIST_BOX_ROW(widget) && gtk_widget_get_focusable(widget)))
    g_ptr_array_add(controls, widget);
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child))
    gather_controls(child, controls);
}

static void complain(GString *faults, GtkWidget *control, const char *fault) {
  g_autofree char *name = spoken(control, GTK_ACCESSIBLE_PROPERTY_LABEL);
  GtkWidget *owner = gtk_widget_get_parent(control);
  while (!g_str_has_prefix(G_OBJECT_TYPE_NAME(owner), "Ts"))
    owner = gtk_widget_get_parent(owner);
  g_string_append_printf(faults, "%s '%s' in %s %s; ", G_OBJECT_TYPE_NAME(control),
                         name ? name : "", G_OBJECT_TYPE_NAME(owner), fault);
}

static void check_names(GString *faults) {
  g_autoptr(GPtrArray) controls = g_ptr_array_new();
  gather_controls(ROOT, controls);
  ck_assert_uint_gt(controls->len, 0);
  for (guint i = 0; i < controls->len; i++)
    if (!has_name(controls->pdata[i]))
      complain(faults, controls->pdata[i], "has no name");
}

static GtkLabel *find_wrapping_label(GtkWidget *widget) {
  if (!gtk_widget_get_mapped(widget) ||
      gtk_widget_get_request_mode(widget) == GTK_SIZE_REQUEST_CONSTANT_SIZE)
    return NULL;
  GtkLabel *found = GTK_IS_LABEL(widget) ? GTK_LABEL(widget) : NULL;
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !found;
       child = gtk_widget_get_next_sibling(child))
    found = find_wrapping_label(child);
  return found;
}

/* Wrapped text belongs in a TsRow: GTK's own row shapes it dozens of times to measure it. */
static void check_rows(GtkWidget *widget, GString *faults) {
  GtkLayoutManager *layout = gtk_widget_get_layout_manager(widget);
  GtkLabel *label =
      GTK_IS_BOX(widget) && GTK_IS_BOX_LAYOUT(layout) &&
              gtk_orientable_get_orientation(GTK_ORIENTABLE(layout)) == GTK_ORIENTATION_HORIZONTAL
          ? find_wrapping_label(widget)
          : NULL;
  if (label)
    g_string_append_printf(faults, "a plain row, a %s, wraps '%.20s'; ", G_OBJECT_TYPE_NAME(widget),
                           gtk_label_get_text(label));
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child))
    check_rows(child, faults);
}

static void check_size(GString *faults) {
  g_object_set(find_part("TsSplitView"), "show-sidebar", TRUE, "show-inspector", TRUE, NULL);
  int width = ts_least_size(ROOT, GTK_ORIENTATION_HORIZONTAL, -1);
  int height = ts_least_size(ROOT, GTK_ORIENTATION_VERTICAL, MAX(width, SMALL_WIDTH));
  if (width > SMALL_WIDTH || height > SMALL_HEIGHT)
    g_string_append_printf(faults, "the window needs %d x %d; ", width, height);
  settle();
}

/* A control that goes away when the focus leaves it, as the caption's editor does, is excused. */
static void check_tab(GString *faults) {
  g_autoptr(GPtrArray) missed = g_ptr_array_new_with_free_func(g_object_unref);
  gather_controls(ROOT, missed);
  for (guint i = 0; i < missed->len; i++)
    g_object_ref(missed->pdata[i]);
  for (int presses = 0; missed->len && presses < 300; presses++) {
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(window));
    for (guint i = missed->len; focus && i-- > 0;) {
      GtkWidget *stop = stop_of(missed->pdata[i]);
      if (focus == stop || gtk_widget_is_ancestor(focus, stop) || !gtk_widget_get_mapped(stop))
        g_ptr_array_remove_index(missed, i);
    }
    g_signal_emit_by_name(window, "move-focus", GTK_DIR_TAB_FORWARD);
  }
  for (guint i = 0; i < missed->len; i++)
    complain(faults, missed->pdata[i], "is out of Tab's reach");
}

START_TEST(controls_are_named_and_reached_in_a_small_window) {
  g_autoptr(GString) faults = g_string_new(NULL);
  go_to(_i);
  check_size(faults);
  check_names(faults);
  check_tab(faults);
  gtk_widget_grab_focus(GTK_WIDGET(figure()));
  xdo("key Right Down");
  check_size(faults);
  check_names(faults);
  check_tab(faults);
  check_rows(ROOT, faults);
  ck_assert_msg(faults->len == 0, "after %s: %.900s", places[_i].actions, faults->str);
}

/* The header grows with a workspace's mark, and the toolbar with the name of the colouring. */
START_TEST(every_colouring_fits_a_small_window) {
  g_autoptr(GString) faults = g_string_new(NULL);
  g_autofree char *path = scratch_path("a workspace with a rather long name.tilescope");
  ck_assert(g_file_set_contents(
      path, "{\"format\": \"tilescope-workspace\", \"version\": 1, \"tabs\": [{}]}", -1, NULL));
  open_all(path);
  go_to(_i);
  ck_assert(g_str_has_prefix(gtk_window_get_title(GTK_WINDOW(window)), "• a workspace"));
  GtkWidget *bar = find_part("TsFigureBar"), *control = gtk_widget_get_first_child(bar);
  while (!GTK_IS_DROP_DOWN(control))
    control = gtk_widget_get_next_sibling(control);
  GtkDropDown *colors = GTK_DROP_DOWN(control);
  for (guint i = 0; i < g_list_model_get_n_items(gtk_drop_down_get_model(colors)); i++) {
    gtk_drop_down_set_selected(colors, i);
    check_size(faults);
  }
  ck_assert_msg(faults->len == 0, "after %s: %.900s", places[_i].actions, faults->str);
}

/* They hang under the header. */
START_TEST(the_menus_fit_a_small_screen) {
  xdo("key %s", _i ? "F10" : "alt+x");
  GtkWidget *menu = find_widget(ROOT, GTK_TYPE_POPOVER_MENU, 0);
  ck_assert_int_le(gtk_widget_get_height(menu), SMALL_HEIGHT);
}

START_TEST(keys_work_after_a_submenu) {
  xdo("key F10");
  xdo("key g");
  xdo("key %s", _i ? "t" : "Escape");
  ck_assert_int_eq(is_on("transpose"), _i);
  xdo("key alt+2");
  ck_assert(shows_page("compare"));
}

static void assert_grid_says(const char *words) {
  GtkWidget *grid = gtk_window_get_focus(GTK_WINDOW(window));
  ck_assert(gtk_test_accessible_has_role(GTK_ACCESSIBLE(grid), GTK_ACCESSIBLE_ROLE_GRID));
  g_autofree char *description = spoken(grid, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION);
  assert_contains(description ? description : "", words);
}

START_TEST(the_grid_reports_its_selected_cell) {
  enter_expression("(4,8):(8,1)");
  xdo("key F6 Right Right Down");
  assert_grid_says("(1,1)");
  assert_grid_says("9");
  /* The selection stays through typing, and what the cell holds does not. */
  ts_session_type_text(session, TS_A, "(4,8):(70,1)");
  settle();
  assert_grid_says("71");
  xdo("key alt+3");
  wait_until(!gemm_is_busy());
  xdo("key F6 space Right Down");
  assert_grid_says("(1,1)");
}

static void add(TCase *tests) {
  tcase_add_checked_fixture(tests, open_window, close_window);
  add_table_test(tests, controls_are_named_and_reached_in_a_small_window, places);
  add_table_test(tests, every_colouring_fits_a_small_window, places);
  tcase_add_loop_test(tests, the_menus_fit_a_small_screen, 0, 2);
  tcase_add_loop_test(tests, keys_work_after_a_submenu, 0, 2);
  tcase_add_test(tests, the_grid_reports_its_selected_cell);
}

int main(void) { return run_tests("window-access", add); }
