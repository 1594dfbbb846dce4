/* The Learn page: its pane takes the left side, and a click or Enter in the figure is an answer. */
#include "app/ts-boxes.h"
#include "app/ts-window-tabs.h"

#define READING_WIDTH 340
#define LEAST_FIGURE 468

static GtkPaned *split_of(TsWindow *self) { return GTK_PANED(gtk_widget_get_parent(self->left)); }

/* In a narrow window it leaves the figure enough for a GEMM's whole path. */
static void widen_pane(TsWindow *self) {
  int inspector = gtk_widget_get_visible(self->right)
                      ? ts_least_size(self->right, GTK_ORIENTATION_HORIZONTAL, -1)
                      : 0;
  int spare = gtk_widget_get_width(GTK_WIDGET(split_of(self))) - inspector - LEAST_FIGURE;
  int wanted = MAX(gtk_paned_get_position(split_of(self)), READING_WIDTH);
  gtk_paned_set_position(split_of(self), spare > 0 ? MIN(wanted, spare) : wanted);
}

const TsReading *ts_window_get_reading(TsWindow *self) {
  return self->learn.pane ? ts_learn_pane_get_reading(self->learn.pane) : NULL;
}

bool ts_window_is_asking(TsWindow *self) {
  return self->learn.pane && ts_learn_pane_get_question(self->learn.pane);
}

static void on_scene_changed(TsWindow *self) {
  if (ts_window_is_asking(self))
    ts_question_hide_labels(ts_learn_pane_get_question(self->learn.pane),
                            ts_session_get_scene(self->session));
}

/* A presentation hides the pane, and so the step's words become the caption. */
static void update_caption(TsWindow *self) {
  const TsReading *reading = ts_window_get_reading(self);
  bool had_caption = self->learn.has_caption;
  self->learn.has_caption = reading && ts_window_is_presenting(self);
  g_autofree char *words = self->learn.has_caption ? ts_reading_describe(reading) : NULL;
  const char *own = reading ? reading->lesson->steps[reading->step].slide.display.caption : NULL;
  if (words || had_caption)
    ts_session_set_caption(self->session, words ? words : own ? own : "");
}

static void on_changed(TsWindow *self) {
  update_caption(self);
  g_simple_action_set_enabled(
      G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), "lesson-step")),
      ts_window_get_reading(self) != NULL);
}

/* The picture gets the inspector's room unless the step speaks of that. */
static void on_step_shown(TsWindow *self) {
  const TsReading *reading = ts_window_get_reading(self);
  const TsLessonStep *step = &reading->lesson->steps[reading->step];
  gtk_widget_set_visible(self->right, step->shows_inspector);
  widen_pane(self);
  self->learn.awaits_figure = step->question != NULL;
  if (!step->question && !ts_window_is_presenting(self))
    gtk_widget_grab_focus(GTK_WIDGET(self->learn.pane));
}

static void focus_question(TsWindow *self) {
  if (self->learn.awaits_figure && ts_window_is_asking(self) &&
      !gtk_widget_get_focus_child(GTK_WIDGET(self->stage)))
    gtk_widget_grab_focus(GTK_WIDGET(self->stage));
  self->learn.awaits_figure = false;
}

static void answer(gpointer data) {
  g_autoptr(TsWindow) self = data;
  if (gtk_widget_get_realized(GTK_WIDGET(self)))
    ts_learn_pane_answer(self->learn.pane);
}

/* The arrow keys select cells on their way too, so a selection alone is no answer. A view sees the
 * click after this does. */
static gboolean on_event(TsWindow *self, GdkEvent *event) {
  GdkEventType type = gdk_event_get_event_type(event);
  guint key = type == GDK_KEY_PRESS ? gdk_key_event_get_keyval(event) : 0;
  bool is_enter = key == GDK_KEY_Return || key == GDK_KEY_KP_Enter;
  if (!ts_window_is_asking(self) ||
      !(is_enter || type == GDK_BUTTON_RELEASE || type == GDK_TOUCH_END))
    return FALSE;
  g_idle_add_once(answer, g_object_ref(self));
  return is_enter;
}

static void build(TsWindow *self) {
  self->learn.pane = ts_learn_pane_new(self->session);
  gtk_box_append(GTK_BOX(self->left), GTK_WIDGET(self->learn.pane));
  g_signal_connect_swapped(self->learn.pane, "changed", G_CALLBACK(on_changed), self);
  g_signal_connect_swapped(self->learn.pane, "step-shown", G_CALLBACK(on_step_shown), self);
  ts_session_watch(self->session, "scene-changed", focus_question, self);
  g_signal_connect_after(self, "action-state-changed::present", G_CALLBACK(update_caption), NULL);
  GtkEventController *events = gtk_event_controller_legacy_new();
  gtk_event_controller_set_propagation_phase(events, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(events, "event", G_CALLBACK(on_event), self);
  gtk_widget_add_controller(GTK_WIDGET(self->stage), events);
}

void ts_window_set_learning(TsWindow *self, bool learning) {
  if (learning == self->is_learning)
    return;
  /* A lesson replaces the picture at each step. */
  if (learning && ts_window_tab_is_precious(self))
    g_action_group_activate_action(G_ACTION_GROUP(self), "new-tab", NULL);
  bool was_asking = ts_window_is_asking(self);
  if (!self->learn.pane)
    build(self);
  self->is_learning = learning;
  gtk_widget_set_visible(GTK_WIDGET(self->learn.pane), learning);
  ts_window_show_panes(self);
  if (learning) {
    ts_window_restore_sidebar(self);
    self->learn.had_left = gtk_widget_get_visible(self->left);
    self->learn.had_right = gtk_widget_get_visible(self->right);
    self->learn.left_width = gtk_paned_get_position(split_of(self));
    widen_pane(self);
    gtk_widget_show(self->left);
    gtk_widget_grab_focus(GTK_WIDGET(self->learn.pane));
    ts_learn_pane_move(self->learn.pane, 0);
  } else {
    gtk_widget_set_visible(self->left, self->learn.had_left);
    gtk_widget_set_visible(self->right, self->learn.had_right);
    gtk_paned_set_position(split_of(self), self->learn.left_width);
  }
  if (was_asking) /* for a scene with its labels */
    ts_session_visit(self->session, ts_session_get_input(self->session));
  on_changed(self);
  ts_window_update_actions(self);
}

bool ts_window_open_lesson(TsWindow *self, GBytes *file, const char *name, GError **error) {
  TsLesson *lesson = ts_lesson_open(file, name, error);
  if (!lesson)
    return false;
  ts_window_set_learning(self, true);
  ts_learn_pane_open(self->learn.pane, lesson);
  return true;
}

static void step_lesson(GSimpleAction *action G_GNUC_UNUSED, GVariant *steps, gpointer window) {
  ts_learn_pane_move(TS_WINDOW(window)->learn.pane, g_variant_get_int32(steps));
}

void ts_window_add_learn_page(TsWindow *self) {
  g_action_map_add_action_entries(G_ACTION_MAP(self),
                                  &(GActionEntry){"lesson-step", step_lesson, "i"}, 1, self);
  on_changed(self);
  ts_session_watch(self->session, "scene-changed", on_scene_changed, self);
}
