#include "driver.h"
#include "app/ts-task.h"
#include "app/widgets/ts-actions.h"
#include "app/window/ts-figure-bar.h"
#include "app/window/ts-shortcuts.h"

#include <gdk/x11/gdkx.h>

/* Whatever moves for longer than this moves for ever, as a spinner does. */
#define MOST_FRAMES 120

TsWindow *window;
TsSession *session;
static AdwApplication *application;
static int tasks_changed;

void spin(void) {
  g_usleep(2000);
  for (int i = 0; i < 100 && g_main_context_iteration(NULL, FALSE);)
    i++;
}

static bool is_working(void) { return g_list_model_get_n_items(ts_tasks_get_running()) > 0; }

static void count_up(int *count) { ++*count; }

/* Asks for a frame. A clock goes through the other phases only if a widget has asked for them. */
static bool next_frame_is_idle(GtkWidget *toplevel) {
  static const char *const phases[] = {"update", "layout", "paint"};
  g_autoptr(GdkFrameClock) clock = g_object_ref(gtk_widget_get_frame_clock(toplevel));
  int changes = 0, frames = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(phases); i++)
    g_signal_connect_swapped(clock, phases[i], G_CALLBACK(count_up), &changes);
  g_signal_connect_swapped(clock, "after-paint", G_CALLBACK(count_up), &frames);
  gdk_frame_clock_request_phase(clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  wait_until(frames > 0 || !gtk_widget_get_mapped(toplevel));
  g_signal_handlers_disconnect_by_data(clock, &changes);
  g_signal_handlers_disconnect_by_data(clock, &frames);
  return changes == 0;
}

/* A button that a key has pressed is clicked a quarter of a second later. */
static bool has_pressed_button(GtkWidget *widget) {
  bool is_pressed = gtk_widget_has_css_class(widget, "keyboard-activating");
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !is_pressed;
       child = gtk_widget_get_next_sibling(child))
    is_pressed = gtk_widget_get_mapped(child) && has_pressed_button(child);
  return is_pressed;
}

static bool windows_are_still(void) {
  GListModel *toplevels = gtk_window_get_toplevels();
  bool are_still = true;
  for (guint i = 0; i < g_list_model_get_n_items(toplevels); i++) {
    g_autoptr(GtkWidget) toplevel = g_list_model_get_item(toplevels, i);
    are_still &= !gtk_widget_get_mapped(toplevel) ||
                 (next_frame_is_idle(toplevel) && !has_pressed_button(toplevel));
  }
  return are_still;
}

/* The first quiet round may have only delivered what the second would draw. */
void settle(void) {
  for (int quiet = 0, frames = 0; quiet < 2 && frames < MOST_FRAMES; frames++) {
    wait_until(!is_working());
    tasks_changed = 0;
    gdk_display_sync(gdk_display_get_default()); /* the server has then sent all its events */
    bool is_quiet = windows_are_still() && !tasks_changed && !g_main_context_pending(NULL);
    quiet = is_quiet ? quiet + 1 : 0;
  }
}

static void on_exited(GObject *process G_GNUC_UNUSED, GAsyncResult *result G_GNUC_UNUSED,
                      gpointer done) {
  *(bool *)done = true;
}

/* With inherited descriptors GLib need not fork, which is slow in a process of this size. */
static void run_xdotool(const char *const *command) {
  g_autoptr(GSubprocess) process = g_subprocess_newv(
      command, G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_INHERIT_FDS, NULL);
  volatile bool done = false; /* set from the main loop */
  ck_assert_ptr_nonnull(process);
  /* A list takes a press for no click once the double-click time is over, which here is at once. So
   * the release must be waiting when the press is handled. */
  if (g_strv_contains(command, "click")) {
    g_subprocess_wait(process, NULL, NULL);
    gdk_display_sync(gdk_display_get_default());
  }
  g_subprocess_wait_async(process, NULL, on_exited, (bool *)&done);
  wait_until(done);
  ck_assert_msg(g_subprocess_get_successful(process), "xdotool %s failed", command[1]);
  settle();
}

void xdo(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *words = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *line = g_strconcat("xdotool ", words, NULL);
  g_auto(GStrv) command = g_strsplit(line, " ", -1);
  run_xdotool((const char *const *)command);
}

void type_text(const char *text) {
  run_xdotool((const char *[]){"xdotool", "type", "--delay", "4", "--", text, NULL});
}

void act(const char *detailed_name) {
  g_autofree char *name = NULL;
  g_autoptr(GVariant) target = NULL;
  ck_assert(g_action_parse_detailed_name(detailed_name, &name, &target, NULL));
  g_action_group_activate_action(G_ACTION_GROUP(window), name, target);
}

bool is_enabled(const char *action) {
  return g_action_group_get_action_enabled(G_ACTION_GROUP(window), action);
}

bool is_on(const char *action) { return ts_action_is_on(window, action); }

bool gemm_is_busy(void) {
  gboolean is_busy = FALSE;
  if (find_part("TsGemmPage"))
    g_object_get(find_part("TsGemmPage"), "busy", &is_busy, NULL);
  return is_busy;
}

TsTabs *tabs(void) { return TS_TABS(find_part("TsTabs")); }
int n_tabs(void) { return ts_tabs_count(tabs()); }

bool shows_page(const char *name) {
  g_autoptr(GVariant) page = g_action_group_get_action_state(G_ACTION_GROUP(window), "page");
  return g_str_equal(g_variant_get_string(page, NULL), name);
}

void visit(const char *text) {
  ts_session_visit_text(session, TS_A, text);
  settle();
}

void enter_expression(const char *text) {
  gtk_widget_grab_focus(find_named("Expression"));
  type_text(text);
  wait_until(g_str_equal(ts_session_get_evaluation(session)->input.texts[TS_A], text));
}

static GtkWindow *find_window(const char *title) {
  GListModel *toplevels = gtk_window_get_toplevels();
  for (guint i = 0; i < g_list_model_get_n_items(toplevels); i++) {
    g_autoptr(GtkWindow) toplevel = g_list_model_get_item(toplevels, i);
    const char *own = gtk_window_get_title(toplevel);
    if (gtk_widget_get_mapped(GTK_WIDGET(toplevel)) && own && g_str_has_prefix(own, title))
      return toplevel;
  }
  return NULL;
}

/* There is no window manager to do it. */
void focus_window(GtkWindow *toplevel) {
  settle();
  xdo("windowfocus %lu", gdk_x11_surface_get_xid(gtk_native_get_surface(GTK_NATIVE(toplevel))));
  wait_until(gtk_window_is_active(toplevel));
}

GtkWindow *focus_dialog(const char *title) {
  wait_until(find_window(title));
  GtkWindow *dialog = find_window(title);
  focus_window(dialog);
  return dialog;
}

static bool is_ready_to_save(GtkWindow *dialog, const char *path) {
  g_autoptr(GFile) file = gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog));
  return file && g_str_equal(g_file_peek_path(file), path) &&
         gtk_widget_is_sensitive(gtk_window_get_default_widget(dialog));
}

/* Typing would race with the chooser's completion. */
void save_in_chooser(const char *title, const char *path) {
  GtkWindow *dialog = focus_dialog(title);
  gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(dialog), path);
  wait_until(is_ready_to_save(dialog, path));
  xdo("key Return");
  wait_until(!ts_get_file_dialog());
  focus_window(GTK_WINDOW(window));
}

void start_gtk(void) {
  g_setenv("GDK_BACKEND", "x11", TRUE);
  g_setenv("GSK_RENDERER", "cairo", TRUE);
  g_setenv("GDK_DEBUG", "gl-disable", TRUE); /* or it loads a driver that it never uses */
  /* GTK's own stand-in for a screen reader, without which it keeps no accessible properties. */
  g_setenv("GTK_A11Y", "test", TRUE);
  g_setenv("GTK_IM_MODULE", "simple", TRUE);
  gtk_init();
  /* These prevail over /etc/gtk-4.0. No two clicks are so close as to make a double one, and no
   * test waits for a fade unless it asks for motion. */
  g_object_set(gtk_settings_get_default(), "gtk-font-name", "DejaVu Sans 10", "gtk-xft-dpi",
               96 * 1024, "gtk-icon-theme-name", "Adwaita", "gtk-decoration-layout",
               "menu:minimize,maximize,close", "gtk-enable-animations", FALSE,
               "gtk-overlay-scrolling", TRUE, "gtk-cursor-blink", FALSE, "gtk-double-click-time", 0,
               NULL);
}

void allow_motion(gboolean moves) {
  g_object_set(gtk_settings_get_default(), "gtk-enable-animations", moves, NULL);
}

/* On a busy machine, a toast would be gone before the test looks for it. */
static gboolean keep_toast(GSignalInvocationHint *hint G_GNUC_UNUSED, guint count G_GNUC_UNUSED,
                           const GValue *values, gpointer data G_GNUC_UNUSED) {
  GObject *widget = g_value_get_object(values);
  if (g_str_equal(G_OBJECT_TYPE_NAME(widget), "TsToast")) {
    GSource *timer = g_main_context_find_source_by_user_data(NULL, widget);
    if (timer)
      g_source_set_ready_time(timer, -1);
  }
  return TRUE;
}

static void start_application(void) {
  g_autofree char *name = g_strdup_printf("state-%d", (int)getpid());
  g_autofree char *state = scratch_path(name);
  g_setenv("XDG_STATE_HOME", state, TRUE);
  g_setenv("XDG_DATA_HOME", state, TRUE);
  g_set_prgname("tilescope");
  start_gtk();
  application = adw_application_new(TS_APPLICATION_ID, G_APPLICATION_NON_UNIQUE);
  ck_assert(g_application_register(G_APPLICATION(application), NULL, NULL));
  g_autoptr(GTypeClass) widgets = g_type_class_ref(GTK_TYPE_WIDGET);
  g_signal_add_emission_hook(g_signal_lookup("map", G_TYPE_FROM_CLASS(widgets)), 0, keep_toast,
                             NULL, NULL);
  ts_shortcuts_install(GTK_APPLICATION(application));
  g_signal_connect_swapped(ts_tasks_get_running(), "items-changed", G_CALLBACK(count_up),
                           &tasks_changed);
}

static void follow_session(TsWindow *changed) {
  if (changed == window)
    session = ts_window_get_session(window);
}

void open_window_as_it_starts(void) {
  if (!application)
    start_application();
  window = ts_window_new(GTK_APPLICATION(application));
  g_signal_connect(window, "notify::session", G_CALLBACK(follow_session), NULL);
  follow_session(window);
  gtk_window_present(GTK_WINDOW(window));
  xdo("mousemove 0 0");
  focus_window(GTK_WINDOW(window));
}

void open_window(void) {
  open_window_as_it_starts();
  if (shows_page("start"))
    act("page::explore");
  settle();
}

void close_window(void) {
  gtk_window_close(GTK_WINDOW(window));
  settle();
}

void point_at(GtkWidget *widget, double x, double y) {
  graphene_point_t point;
  double left, top;
  GtkNative *native = gtk_widget_get_native(widget);
  ck_assert(gtk_widget_compute_point(widget, GTK_WIDGET(native),
                                     &GRAPHENE_POINT_INIT((float)x, (float)y), &point));
  gtk_native_get_surface_transform(native, &left, &top);
  if (GTK_IS_POPOVER(native)) {
    left += gdk_popup_get_position_x(GDK_POPUP(gtk_native_get_surface(native)));
    top += gdk_popup_get_position_y(GDK_POPUP(gtk_native_get_surface(native)));
  }
  xdo("mousemove %d %d", (int)(point.x + left), (int)(point.y + top));
}

void point_at_element(int view, const TsPart *part, int64_t element) {
  TsBox box;
  ck_assert(ts_view_locate(ts_scene_view_get_view(figure(), view), (TsPick){part, element}, &box));
  point_at(GTK_WIDGET(ts_scene_view_get_view(figure(), view)), ts_box_middle(box, TS_X),
           ts_box_middle(box, TS_Y));
}

typedef struct {
  GType type;
  const char *text, *name; /* part of a label's text, and a whole spoken name; may be NULL */
  bool may_be_hidden;
  int skip;
} Search;

static bool is_named(GtkWidget *widget, const char *name) {
  GtkAccessible *accessible = GTK_ACCESSIBLE(widget);
  if (!gtk_test_accessible_has_property(accessible, GTK_ACCESSIBLE_PROPERTY_LABEL))
    return false;
  g_autofree char *other =
      gtk_test_accessible_check_property(accessible, GTK_ACCESSIBLE_PROPERTY_LABEL, name);
  return !other;
}

static GtkWidget *search(GtkWidget *root, Search *wanted) {
  if (!wanted->may_be_hidden && !gtk_widget_get_mapped(root))
    return NULL;
  if (G_TYPE_CHECK_INSTANCE_TYPE(root, wanted->type) &&
      (!wanted->text || strstr(gtk_label_get_text(GTK_LABEL(root)), wanted->text)) &&
      (!wanted->name || is_named(root, wanted->name)) && wanted->skip-- == 0)
    return root;
  GtkWidget *found = NULL;
  for (GtkWidget *child = gtk_widget_get_first_child(root); child && !found;
       child = gtk_widget_get_next_sibling(child))
    found = search(child, wanted);
  return found;
}

GtkWidget *find_label(GtkWidget *root, const char *part) {
  return search(root, &(Search){GTK_TYPE_LABEL, .text = part});
}

GtkWidget *find_widget(GtkWidget *root, GType type, int nth) {
  return search(root, &(Search){type, .skip = nth});
}

GtkWidget *find_named(const char *name) {
  return search(ROOT, &(Search){GTK_TYPE_WIDGET, .name = name});
}

GtkWidget *find_part(const char *type_name) {
  GType type = g_type_from_name(type_name);
  return type ? search(ROOT, &(Search){type, .may_be_hidden = true}) : NULL;
}

static void click(GtkWidget *widget) {
  point_at(widget, gtk_widget_get_width(widget) / 2.0, gtk_widget_get_height(widget) / 2.0);
  xdo("click 1");
}

void click_label_in(GtkWidget *root, const char *part) {
  GtkWidget *label = find_label(root, part);
  ck_assert_msg(label, "nothing says '%s'", part);
  click(label);
}

void click_named(const char *name) {
  GtkWidget *widget = find_named(name);
  ck_assert_msg(widget, "nothing is called '%s'", name);
  click(widget);
}

bool has_focus_in(GtkWidget *widget) {
  GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(window));
  return focus && (focus == widget || gtk_widget_is_ancestor(focus, widget));
}

const TsDocument *shown_document(void) { return ts_session_get_scene(session)->documents[TS_A]; }

TsSceneView *figure(void) { return ts_window_get_figure(window); }

const TsArrangement *arrangement_of(int view) {
  return ts_view_get_arrangement(ts_scene_view_get_view(figure(), view));
}

double cell_size(int view) { return arrangement_of(view)->frames[0].cell[TS_Y]; }

const char *readout(void) {
  return gtk_inscription_get_text(
      ts_figure_bar_get_readout(TS_FIGURE_BAR(find_part("TsFigureBar"))));
}

void photograph(const char *name) {
  if (!g_getenv("TS_SHOTS"))
    return;
  xdo("mousemove 1599 999");
  g_autofree char *path = g_strdup_printf("%s/%s.png", g_getenv("TS_SHOTS"), name);
  g_autoptr(GdkPaintable) paintable = gtk_widget_paintable_new(ROOT);
  GtkSnapshot *snapshot = gtk_snapshot_new();
  gdk_paintable_snapshot(paintable, snapshot, gdk_paintable_get_intrinsic_width(paintable),
                         gdk_paintable_get_intrinsic_height(paintable));
  g_autoptr(GskRenderNode) node = gtk_snapshot_free_to_node(snapshot);
  g_autoptr(GdkTexture) texture =
      gsk_renderer_render_texture(gtk_native_get_renderer(GTK_NATIVE(window)), node, NULL);
  ck_assert(gdk_texture_save_to_png(texture, path));
}
