#include "driver.h"
#include "app/ts-shortcuts.h"

TsWindow *window;
TsSession *session;
static AdwApplication *application;

void spin(void) {
  g_usleep(2000);
  for (int i = 0; i < 100 && g_main_context_iteration(NULL, FALSE);)
    i++;
}

void settle(void) {
  gint64 counter = -1;
  for (int quiet = 0, rounds = 0; quiet < 30 && (rounds++ < 400 || ts_session_is_busy(session));
       spin()) {
    GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));
    gint64 now = clock ? gdk_frame_clock_get_frame_counter(clock) : 0;
    quiet = now == counter && !ts_session_is_busy(session) ? quiet + 1 : 0;
    counter = now;
  }
}

static void on_exited(GObject *process G_GNUC_UNUSED, GAsyncResult *result G_GNUC_UNUSED,
                      gpointer done) {
  *(bool *)done = true;
}

static void run_xdotool(const char *const *command) {
  g_autoptr(GSubprocess) process =
      g_subprocess_newv(command, G_SUBPROCESS_FLAGS_STDOUT_SILENCE, NULL);
  volatile bool done = false; /* set from the main loop */
  ck_assert_ptr_nonnull(process);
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

void enter_expression(const char *text) {
  gtk_widget_grab_focus(window->expression_a);
  type_text(text);
  wait_until(g_str_equal(ts_session_get_outcome(session)->input.texts[TS_A], text));
}

void open_window(void) {
  if (!application) {
    g_autofree char *name = g_strdup_printf("state-%d", (int)getpid());
    g_autofree char *state = scratch_path(name);
    g_setenv("XDG_STATE_HOME", state, TRUE);
    g_setenv("XDG_DATA_HOME", state, TRUE);
    g_set_prgname("tilescope");
    application = adw_application_new(TS_APPLICATION_ID, G_APPLICATION_NON_UNIQUE);
    ck_assert(g_application_register(G_APPLICATION(application), NULL, NULL));
    ts_shortcuts_install(GTK_APPLICATION(application));
    g_object_set(gtk_settings_get_default(), "gtk-cursor-blink", FALSE, NULL);
  }
  window = ts_window_new(GTK_APPLICATION(application));
  session = ts_window_get_session(window);
  gtk_window_present(GTK_WINDOW(window));
  settle();
  xdo("mousemove 0 0 search --sync --onlyvisible --name ^Tilescope$ windowfocus --sync");
}

void close_window(void) {
  gtk_window_close(GTK_WINDOW(window));
  for (int i = 0; i < 20; i++)
    spin();
}

void point_at(GtkWidget *widget, double x, double y) {
  graphene_point_t point;
  double left, top;
  ck_assert(gtk_widget_compute_point(widget, GTK_WIDGET(window),
                                     &GRAPHENE_POINT_INIT((float)x, (float)y), &point));
  gtk_native_get_surface_transform(GTK_NATIVE(window), &left, &top);
  xdo("mousemove %d %d", (int)(point.x + left), (int)(point.y + top));
}

void point_at_element(int view, const TsPart *part, int64_t element) {
  TsBox box;
  ck_assert(ts_view_locate(ts_stage_get_view(window->stage, view), (TsPick){part, element}, &box));
  point_at(GTK_WIDGET(ts_stage_get_view(window->stage, view)), ts_box_middle(box, TS_X),
           ts_box_middle(box, TS_Y));
}

static GtkWidget *search(GtkWidget *root, GType type, const char *part, int *skip) {
  if (!gtk_widget_get_mapped(root))
    return NULL;
  if (G_TYPE_CHECK_INSTANCE_TYPE(root, type) &&
      (!part || strstr(gtk_label_get_text(GTK_LABEL(root)), part)) && (*skip)-- == 0)
    return root;
  GtkWidget *found = NULL;
  for (GtkWidget *child = gtk_widget_get_first_child(root); child && !found;
       child = gtk_widget_get_next_sibling(child))
    found = search(child, type, part, skip);
  return found;
}

GtkWidget *find_label(GtkWidget *root, const char *part) {
  return search(root, GTK_TYPE_LABEL, part, &(int){0});
}
GtkWidget *find_widget(GtkWidget *root, GType type, int nth) {
  return search(root, type, NULL, &nth);
}

void click_label(const char *part) {
  GtkWidget *label = find_label(GTK_WIDGET(window), part);
  ck_assert_msg(label, "nothing says '%s'", part);
  point_at(label, gtk_widget_get_width(label) / 2.0, gtk_widget_get_height(label) / 2.0);
  xdo("click 1");
}

const TsDocument *shown_document(void) { return ts_session_get_scene(session)->documents[TS_A]; }

double cell_size(int view) {
  return ts_view_get_arrangement(ts_stage_get_view(window->stage, view))->frames[0].cell[TS_Y];
}
