#include "app/window/ts-notes-button.h"

#include "app/widgets/ts-actions.h"
#include "app/widgets/ts-widgets.h"
#include "app/window/ts-notes-popover.h"
#include "app/window/ts-window.h"

struct _TsNotesButton {
  TsPane parent;
  GtkMenuButton *button;
  TsNotesPopover *popover; /* made when it is first opened */
  char *highlight;         /* the session's, as last seen */
  bool is_selection_newer;
  int view; /* in which the selection was made */
};

G_DEFINE_FINAL_TYPE(TsNotesButton, ts_notes_button, TS_TYPE_PANE)

static TsView *get_view(TsNotesButton *self, int index) {
  TsWindow *window = TS_WINDOW(gtk_widget_get_root(GTK_WIDGET(self)));
  return ts_scene_view_get_view(ts_window_get_figure(window), index);
}

/* The plot that @pick was selected in, if it has one label for each vector. */
static const TsPlot *find_runs(TsNotesButton *self, TsPick pick) {
  TsView *view = get_view(self, self->view);
  TsGridPosition position;
  const TsFrame *frame = view ? ts_view_frame_of(view, pick, &position) : NULL;
  return frame && frame->detail.labels == TS_LABELS_RUNS ? frame->plot : NULL;
}

/* What a new note would be on: the selected cell or what Find has lit, whichever came last. NULL if
 * there is neither. */
static char *get_target(TsNotesButton *self) {
  TsSession *session = ts_pane_get_session(self);
  const TsScene *scene = ts_session_get_scene(session);
  const char *highlight = ts_session_get_highlight(session);
  TsPick pick = ts_session_get_selection(session);
  bool is_lit = scene && *highlight && !ts_session_get_highlight_error(session);
  if (scene && scene->machine)
    return NULL;
  if (pick.part && (self->is_selection_newer || !is_lit))
    return ts_note_query_for(ts_session_get_evaluation(session), scene, pick,
                             find_runs(self, pick));
  return is_lit ? g_strstrip(g_strdup(highlight)) : NULL;
}

static void update(TsNotesButton *self) {
  TsSession *session = ts_pane_get_session(self);
  bool has_stray = ts_session_count_stray_notes(session) > 0;
  gtk_menu_button_set_icon_name(self->button, has_stray ? "dialog-warning-symbolic"
                                                        : "chat-message-new-symbolic");
  ts_widget_set_class(GTK_WIDGET(self->button), "warning", has_stray);
  ts_named(GTK_WIDGET(self->button), has_stray ? _("Notes: not all are shown") : _("Notes"));
  if (self->popover) {
    g_autofree char *target = get_target(self);
    ts_notes_popover_update(self->popover, session, target);
  }
}

static void on_selection_changed(TsNotesButton *self) {
  self->is_selection_newer = true;
  self->view = 0;
  for (int i = 0; get_view(self, i); i++)
    if (gtk_widget_is_focus(GTK_WIDGET(get_view(self, i))))
      self->view = i;
}

static void on_highlight_changed(TsNotesButton *self) {
  const char *highlight = ts_session_get_highlight(ts_pane_get_session(self));
  if (g_strcmp0(highlight, self->highlight) == 0)
    return;
  g_free(self->highlight);
  self->highlight = g_strdup(highlight);
  self->is_selection_newer = false;
}

static void prepare_popover(GtkMenuButton *button, gpointer data) {
  TsNotesButton *self = data;
  /* GTK 4.8 cannot open a popover with no control in it while nothing has the focus. */
  if (!gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(button))))
    gtk_widget_grab_focus(GTK_WIDGET(button));
  if (!self->popover) {
    self->popover = g_object_new(TS_TYPE_NOTES_POPOVER, NULL);
    gtk_menu_button_set_popover(button, GTK_WIDGET(self->popover));
  }
  update(self);
}

/* Returns the index of the note on @query, which may be new; or -1, and says why. */
static int pin(TsNotesButton *self, const char *query) {
  TsSession *session = ts_pane_get_session(self);
  g_autoptr(TsNotes) notes = ts_notes_ref(ts_session_get_notes(session));
  g_autoptr(GError) error = NULL;
  TsNote note = {(char *)query, NULL, ts_evaluation_shown_step(ts_session_get_evaluation(session))};
  if (!query ||
      (ts_session_find_note(session, query) < 0 && !ts_notes_append(&notes, &note, &error))) {
    ts_toast(self, error ? error->message : _("Select a cell first, or find some with Ctrl+J"));
    return -1;
  }
  /* The note takes the place of what Find has lit. */
  g_autofree char *highlight = g_strstrip(g_strdup(ts_session_get_highlight(session)));
  if (g_str_equal(query, highlight))
    ts_session_set_highlight(session, "");
  ts_session_set_notes(session, notes);
  return ts_session_find_note(session, query);
}

TS_ACTION(show_notes, TsNotesButton) {
  g_action_group_change_action_state(G_ACTION_GROUP(gtk_widget_get_root(GTK_WIDGET(self))),
                                     "present", g_variant_new_boolean(FALSE));
  /* Its bar is hidden under the machine, which can still have a caption. */
  for (GtkWidget *widget = GTK_WIDGET(self); widget && !gtk_widget_get_mapped(widget);
       widget = gtk_widget_get_parent(widget))
    gtk_widget_set_visible(widget, TRUE);
  gtk_menu_button_popup(self->button);
}

TS_ACTION(pin_note, TsNotesButton) {
  g_autofree char *target = get_target(self);
  int index = pin(self, target);
  if (index < 0)
    return;
  show_notes(NULL, NULL, self);
  ts_notes_popover_edit(self->popover, index);
}

/* The same key takes a plain highlight off again. */
TS_ACTION(pin_highlight, TsNotesButton) {
  TsSession *session = ts_pane_get_session(self);
  g_autofree char *target = get_target(self);
  int index = ts_session_find_note(session, target);
  if (index >= 0 && !*ts_notes_get(ts_session_get_notes(session), index)->text) {
    g_autoptr(TsNotes) rest = ts_notes_replace(ts_session_get_notes(session), index, NULL);
    ts_session_set_notes(session, rest);
  } else {
    pin(self, target);
  }
}

void ts_notes_button_add_actions(TsNotesButton *self, GActionMap *window) {
  static const GActionEntry actions[] = {
      {"pin-note", pin_note}, {"pin-highlight", pin_highlight}, {"show-notes", show_notes}};
  g_action_map_add_action_entries(window, actions, G_N_ELEMENTS(actions), self);
}

static void close_popover(TsPane *pane) { gtk_menu_button_popdown(TS_NOTES_BUTTON(pane)->button); }

static void ts_notes_button_finalize(GObject *object) {
  g_free(TS_NOTES_BUTTON(object)->highlight);
  G_OBJECT_CLASS(ts_notes_button_parent_class)->finalize(object);
}

static void ts_notes_button_class_init(TsNotesButtonClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = ts_notes_button_finalize;
  TS_PANE_CLASS(klass)->leave_session = close_popover;
}

static void ts_notes_button_init(TsNotesButton *self) {
  self->button = g_object_new(GTK_TYPE_MENU_BUTTON, "direction", GTK_ARROW_UP, NULL);
  gtk_menu_button_set_create_popup_func(self->button, prepare_popover, self, NULL);
  gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->button));
  ts_pane_watch(self, "scene-changed", update);
  ts_pane_watch(self, "selection-changed", on_selection_changed);
  ts_pane_watch(self, "highlight-changed", on_highlight_changed);
}
