/* Files that are dropped or piped in, and tabs that a crash or a failed write must not lose. */
#include "app/ts-window-tabs.h"
#include "driver.h"

#include <fcntl.h>
#include <glib/gstdio.h>

#define ROOT GTK_WIDGET(window)
#define TRACE TS_SOURCE_DIR "/data/traces/h100-wgmma-f16.json"
#define SOURCE_X 1480 /* beside the window */

static int n_tabs(void) { return adw_tab_view_get_n_pages(ts_window_get_tab_view(window)); }

#define open_all(...) (ts_window_open(window, (const char *[]){__VA_ARGS__, NULL}), settle())

static void focus(const char *title) {
  xdo("search --sync --onlyvisible --name %s windowfocus --sync", title);
}

/* This program again, as a file manager with one file in it. */
static int offer_file(const char *path) {
  gtk_init();
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GdkContentProvider) content = gdk_content_provider_new_typed(G_TYPE_FILE, file);
  GtkWidget *label = gtk_label_new("file");
  gtk_widget_add_controller(label, g_object_new(GTK_TYPE_DRAG_SOURCE, "content", content, NULL));
  gtk_window_present(g_object_new(GTK_TYPE_WINDOW, "title", "Source", "decorated", FALSE, "child",
                                  label, "default-width", 80, "default-height", 80, NULL));
  g_autoptr(GMainLoop) loop = g_main_loop_new(NULL, FALSE);
  g_timeout_add_once(120000, (GSourceOnceFunc)g_main_loop_quit, loop);
  g_main_loop_run(loop);
  return 0;
}

/* On the figure, and on the field that takes text too. */
START_TEST(a_trace_is_dropped_from_another_program) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  g_autoptr(GSubprocess) source = g_subprocess_new(0, NULL, self, TRACE, NULL);
  xdo("search --sync --onlyvisible --name ^Source$ windowmove --sync %d 0", SOURCE_X);
  xdo("mousemove %d 40 sleep 0.3 mousedown 1 sleep 0.3", SOURCE_X + 40);
  for (int x = SOURCE_X + 20; x > SOURCE_X - 60; x -= 20)
    xdo("mousemove %d 100 sleep 0.1", x - 20);
  for (int x = 40; x < 50; x += 4)
    point_at(_i ? window->expression_a : GTK_WIDGET(window->stage), x, 15);
  xdo("sleep 0.3 mouseup 1");
  wait_until(find_label(ROOT, "Measured on NVIDIA H100"));
  g_subprocess_force_exit(source);
  ck_assert_ptr_null(strstr(ts_session_get_input(session)->texts[TS_A], "h100"));
}

static char *make_pipe(void) {
  char *path = scratch_path("pipe");
  g_unlink(path);
  ck_assert_int_eq(mkfifo(path, 0600), 0);
  return path;
}

static void send_trace(const char *pipe) {
  g_autofree char *text = read_file(TRACE);
  int end = open(pipe, O_WRONLY);
  ck_assert_int_eq(write(end, text, strlen(text)), (ssize_t)strlen(text));
  close(end);
}

START_TEST(a_trace_comes_through_a_pipe_unless_it_is_cancelled) {
  g_autofree char *pipe = make_pipe();
  open_all(pipe);
  wait_until(find_label(window->progress, "Cancel"));
  click_label("Cancel");
  wait_until(!gtk_widget_get_visible(window->progress));
  send_trace(pipe);
  xdo("sleep 1");
  ck_assert_ptr_null(ts_session_get_input(session)->gemm.trace);
  open_all(pipe);
  close(open(pipe, O_WRONLY));
  wait_until(find_label(ROOT, "pipe is empty"));
  open_all(pipe);
  send_trace(pipe);
  wait_until(find_label(ROOT, "Measured on NVIDIA H100"));
}

START_TEST(the_chooser_starts_beside_the_last_file) {
  open_all(TRACE);
  xdo("key ctrl+o");
  focus("^Open$");
  g_autoptr(GFile) folder = gtk_file_chooser_get_current_folder(GTK_FILE_CHOOSER(window->chooser));
  g_autofree char *name = g_file_get_basename(folder);
  ck_assert_str_eq(name, "traces");
  xdo("key Escape");
}

static int count_kept(void) {
  g_autofree char *path =
      g_build_filename(g_get_user_state_dir(), "tilescope", "tabs.tilescope", NULL);
  g_autoptr(TsWorkspace) kept = ts_workspace_load(path, NULL);
  return kept ? kept->n_tabs : 0;
}

START_TEST(tabs_are_kept_before_the_window_closes) {
  open_all("2:1", TRACE, "4:1");
  wait_until(count_kept() == 3);
  /* Now with a trace that is still unread. */
  close_window();
  open_window();
  xdo("key ctrl+t");
  wait_until(count_kept() == 4);
}

START_TEST(tabs_that_cannot_be_kept_are_not_lost_unasked) {
  g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "tilescope", NULL);
  g_mkdir_with_parents(g_get_user_state_dir(), 0700);
  ck_assert(g_file_set_contents(folder, "no folder", -1, NULL));
  open_all("2:1", "3:1", "4:1");
  xdo("key ctrl+q");
  focus("^Save.the.Tabs");
  xdo("key Escape");
  ck_assert(gtk_widget_get_mapped(ROOT));
  open_all(TS_SOURCE_DIR "/tests/cases/version-1.tilescope");
  focus("^Save.the.Tabs");
  xdo("key Escape");
  ck_assert_int_eq(n_tabs(), 3);
  g_unlink(folder);
  close_window();
  ck_assert_int_eq(count_kept(), 3);
  open_window();
}

static void add(TCase *tests) {
  tcase_add_checked_fixture(tests, open_window, close_window);
  tcase_add_loop_test(tests, a_trace_is_dropped_from_another_program, 0, 2);
  tcase_add_test(tests, a_trace_comes_through_a_pipe_unless_it_is_cancelled);
  tcase_add_test(tests, the_chooser_starts_beside_the_last_file);
  tcase_add_test(tests, tabs_are_kept_before_the_window_closes);
  tcase_add_test(tests, tabs_that_cannot_be_kept_are_not_lost_unasked);
}

int main(int argc, char **argv) {
  return argc > 1 ? offer_file(argv[1]) : run_tests("window-files", add);
}
