/* The real window on an X server, driven by real key and pointer events from xdotool. Tests know it
 * as a user or a screen reader does: by its actions, properties, widget types and spoken names. */
#pragma once

#include "app/widgets/ts-file-dialog.h"
#include "app/window/ts-tabs.h"
#include "app/window/ts-window.h"
#include "support.h"

#define ROOT GTK_WIDGET(window)

extern TsWindow *window;
extern TsSession *session; /* of the selected tab */

/* A Check fixture. The first goes on from the start page to the first example. */
void open_window(void);
void open_window_as_it_starts(void);
void close_window(void);

/* With the tests' own settings. Opening a window does it. */
void start_gtk(void);
void allow_motion(gboolean moves);

/* Runs the main loop until every event is handled, every task is over and nothing moves. */
void settle(void);

#define wait_until(condition)                                                                      \
  for (gint64 deadline = g_get_monotonic_time() + INT64_C(60) * G_USEC_PER_SEC; !(condition);      \
       spin())                                                                                     \
    if (g_get_monotonic_time() > deadline)                                                         \
  ck_abort_msg("timed out waiting for " #condition)

void spin(void);

/* Words of xdotool's command line, between spaces. */
void xdo(const char *format, ...) G_GNUC_PRINTF(1, 2);
void type_text(const char *text);

/* Activates one of the window's actions, such as "page::gemm" or "step(1)". It does not settle. */
void act(const char *detailed_name);
bool is_enabled(const char *action);
bool is_on(const char *action);
bool shows_page(const char *name);

/* Whether the GEMM page is running the sample, or is about to. */
bool gemm_is_busy(void);

#define open_all(...) (ts_window_open(window, (const char *[]){__VA_ARGS__, NULL}), settle())
TsTabs *tabs(void);
int n_tabs(void);

/* Gives it the keyboard. A dialog is waited for, and found by the start of its title. */
void focus_window(GtkWindow *toplevel);
GtkWindow *focus_dialog(const char *title);

/* Answers a file chooser, and goes back to the window. */
void save_in_chooser(const char *title, const char *path);

/* Both replace expression A: the first by keys, the second at once. */
void enter_expression(const char *text);
void visit(const char *text);

void point_at(GtkWidget *widget, double x, double y);
void point_at_element(int view, const TsPart *part, int64_t element);

/* The first mapped label under @root whose text holds @part, or NULL. */
GtkWidget *find_label(GtkWidget *root, const char *part);
void click_label_in(GtkWidget *root, const char *part);
#define click_label(part) click_label_in(ROOT, part)

/* The nth mapped widget of @type under @root, or NULL. */
GtkWidget *find_widget(GtkWidget *root, GType type, int nth);

/* The first mapped widget of the window that a screen reader calls @name, or NULL. */
GtkWidget *find_named(const char *name);
void click_named(const char *name);

bool has_focus_in(GtkWidget *widget);

/* The first widget of the window, mapped or not, whose type is called @type_name. NULL if none has
 * been made yet. */
GtkWidget *find_part(const char *type_name);

/* If TS_SHOTS names a folder, saves the window there as @name.png, with the pointer away. */
void photograph(const char *name);

/* Of the selected tab. */
TsSceneView *figure(void);
const TsArrangement *arrangement_of(int view);
const TsDocument *shown_document(void);
double cell_size(int view);

/* The line under the figure that describes a cell. */
const char *readout(void);
