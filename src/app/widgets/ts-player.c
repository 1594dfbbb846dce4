#include "app/widgets/ts-player.h"

#include "app/widgets/ts-machine-view.h"
#include "app/widgets/ts-widgets.h"

struct _TsPlayer {
  TsPane parent;
  GtkWidget *play, *counter, *text, *longest;
  GtkAdjustment *position;
  const TsTimeline *timeline; /* only to tell when it changes */
  guint timer;                /* while it plays */
};

G_DEFINE_FINAL_TYPE(TsPlayer, ts_player, TS_TYPE_PANE)

static const TsMachineScene *shown_machine(TsPlayer *self) {
  const TsScene *scene = ts_session_get_scene(ts_pane_get_session(self));
  return scene ? scene->machine : NULL;
}

static int last_step(TsPlayer *self) {
  return shown_machine(self) ? shown_machine(self)->timeline->n_events : 0;
}

/* While the steps are read, a tooltip would cover their sentence. */
static void show_state(TsPlayer *self) {
  gtk_button_set_icon_name(GTK_BUTTON(self->play), self->timer ? "media-playback-pause-symbolic"
                                                               : "media-playback-start-symbolic");
  ts_set_spoken_name(self->play, self->timer ? _("Pause") : _("Play"));
  bool has_begun = self->timer || gtk_adjustment_get_value(self->position) > 0;
  gtk_widget_set_tooltip_text(self->play, has_begun ? NULL : _("Play (Alt+P)"));
}

static void pause_playing(TsPlayer *self) {
  g_clear_handle_id(&self->timer, g_source_remove);
  show_state(self);
}

/* The input's step is ahead of the figure's while it is computed. */
static int wanted_step(TsPlayer *self) {
  TsSession *session = ts_pane_get_session(self);
  return ts_session_is_busy(session) || !shown_machine(self)
             ? CLAMP(ts_session_get_input(session)->step, 0, last_step(self))
             : shown_machine(self)->step;
}

static void go_to(TsPlayer *self, int step) {
  if (step != wanted_step(self) && step >= 0 && step <= last_step(self))
    ts_session_go_to_step(ts_pane_get_session(self), step);
}

static gboolean advance(gpointer data) {
  TsPlayer *self = data;
  int last = last_step(self);
  go_to(self, wanted_step(self) % MAX(last, 1) + 1);
  if (wanted_step(self) == last)
    pause_playing(self);
  return G_SOURCE_CONTINUE;
}

void ts_player_toggle(TsPlayer *self) {
  if (self->timer) {
    pause_playing(self);
    return;
  }
  self->timer = g_timeout_add(ts_step_duration(last_step(self)), advance, self);
  show_state(self);
  advance(self);
}

static void on_back(TsPlayer *self) {
  pause_playing(self);
  go_to(self, wanted_step(self) - 1);
}

static void on_forward(TsPlayer *self) {
  pause_playing(self);
  go_to(self, wanted_step(self) + 1);
}

static void on_scrubbed(TsPlayer *self) {
  pause_playing(self);
  go_to(self, (int)lround(gtk_adjustment_get_value(self->position)));
}

static void on_input_changed(TsPlayer *self) {
  TsSession *session = ts_pane_get_session(self);
  if (ts_session_get_input(session)->page != ts_session_get_evaluation(session)->input.page)
    pause_playing(self);
}

static void show_words(GtkWidget *label, const char *title, const char *sentence) {
  g_autoptr(TsArena) arena = ts_arena_new();
  g_autofree char *words =
      g_markup_printf_escaped("<b>%s</b> %s", ts_sentence(arena, title), sentence);
  g_autoptr(GString) markup = g_string_new(words);
  g_string_replace(markup, "–", "–\u2060", 0); /* a range such as 0–7 stays on one line */
  gtk_label_set_markup(GTK_LABEL(label), markup->str);
}

static void reserve_room(TsPlayer *self, const TsTimeline *timeline) {
  const char *title = "", *sentence = "";
  for (const TsTimelineEvent *e = timeline->events; e < timeline->events + timeline->n_events; e++)
    if (strlen(e->title) + strlen(e->sentence) > strlen(title) + strlen(sentence)) {
      title = e->title;
      sentence = e->sentence;
    }
  show_words(self->longest, title, sentence);
  self->timeline = timeline;
}

static void on_scene_changed(TsPlayer *self) {
  const TsMachineScene *machine = shown_machine(self);
  gtk_widget_set_visible(GTK_WIDGET(self), machine != NULL);
  if (!machine) {
    pause_playing(self);
    return;
  }
  g_signal_handlers_block_by_func(self->position, on_scrubbed, self);
  gtk_adjustment_configure(self->position, machine->step, 0, last_step(self), 1, 4, 0);
  g_signal_handlers_unblock_by_func(self->position, on_scrubbed, self);
  show_state(self);
  g_autofree char *count = g_strdup_printf("%d / %d", machine->step, last_step(self));
  gtk_label_set_text(GTK_LABEL(self->counter), count);
  show_words(self->text, machine->title, machine->sentence);
  if (machine->timeline != self->timeline)
    reserve_room(self, machine->timeline);
}

static void ts_player_leave_session(TsPane *pane) {
  pause_playing(TS_PLAYER(pane));
  TS_PLAYER(pane)->timeline = NULL;
}

static void ts_player_dispose(GObject *object) {
  g_clear_handle_id(&TS_PLAYER(object)->timer, g_source_remove);
  G_OBJECT_CLASS(ts_player_parent_class)->dispose(object);
}

static void ts_player_class_init(TsPlayerClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = ts_player_dispose;
  TS_PANE_CLASS(klass)->leave_session = ts_player_leave_session;
  ts_widget_class_set_template(klass, "ts-player.ui");
  TS_BIND_CHILDREN(klass, TsPlayer, play, position, counter, text, longest);
  TS_BIND_CALLBACKS(klass, on_back, on_forward, on_scrubbed);
}

static void ts_player_init(TsPlayer *self) {
  ts_widget_init_template(self);
  ts_pane_watch(self, "input-changed", on_input_changed);
  ts_pane_watch(self, "scene-changed", on_scene_changed);
}
