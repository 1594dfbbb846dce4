#include "app/ts-progress.h"

#define POLL_MS 120

struct _TsProgress {
  GtkBox parent;
  GPtrArray *jobs;
  guint poll_source;
  int polls; /* since the newest job started */
  GtkWidget *bar;
};

G_DEFINE_FINAL_TYPE(TsProgress, ts_progress, GTK_TYPE_BOX)

static void cancel_all(TsProgress *self) {
  for (guint i = 0; i < self->jobs->len; i++)
    g_atomic_int_set(&((TsJob *)self->jobs->pdata[i])->cancelled, true);
}

static void build(TsProgress *self) {
  self->bar =
      g_object_new(GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, "width-request", 180, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->bar), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Progress"), -1);
  GtkWidget *cancel = gtk_button_new_with_mnemonic(_("_Cancel"));
  g_signal_connect_swapped(cancel, "clicked", G_CALLBACK(cancel_all), self);
  gtk_box_append(GTK_BOX(self), self->bar);
  gtk_box_append(GTK_BOX(self), cancel);
}

/* A job that has not said how far it is, as when a driver starts, must not look stuck. */
static void show_progress(TsProgress *self, TsJob *job) {
  int permille = g_atomic_int_get(&job->permille);
  if (permille > 0)
    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(self->bar), permille / 1000.0);
  else
    gtk_progress_bar_pulse(GTK_PROGRESS_BAR(self->bar));
}

/* A cancelled one may go on unseen, as when it waits for a pipe. */
static bool is_over(TsJob *job) {
  return g_atomic_int_get(&job->finished) || g_atomic_int_get(&job->cancelled);
}

static gboolean poll_jobs(gpointer data) {
  TsProgress *self = data;
  for (guint i = self->jobs->len; i-- > 0;)
    if (is_over(self->jobs->pdata[i]))
      g_ptr_array_remove_index(self->jobs, i);
  bool is_slow = self->jobs->len && (++self->polls > 1 || gtk_widget_get_visible(GTK_WIDGET(self)));
  if (is_slow && !self->bar)
    build(self);
  if (is_slow)
    show_progress(self, self->jobs->pdata[0]);
  gtk_widget_set_visible(GTK_WIDGET(self), is_slow);
  if (self->jobs->len == 0)
    self->poll_source = 0;
  return self->jobs->len > 0;
}

static void on_job_started(TsProgress *self, TsJob *job) {
  g_ptr_array_add(self->jobs, g_atomic_rc_box_acquire(job));
  self->polls = 0;
  if (!self->poll_source)
    self->poll_source = g_timeout_add(POLL_MS, poll_jobs, self);
}

static void ts_progress_finalize(GObject *object) {
  TsProgress *self = TS_PROGRESS(object);
  g_clear_handle_id(&self->poll_source, g_source_remove);
  g_ptr_array_unref(self->jobs);
  G_OBJECT_CLASS(ts_progress_parent_class)->finalize(object);
}

static void ts_progress_class_init(TsProgressClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = ts_progress_finalize;
}

static void ts_progress_init(TsProgress *self) {
  self->jobs = g_ptr_array_new_with_free_func(g_atomic_rc_box_release);
}

void ts_progress_bind(TsProgress *self, TsSession *session) {
  ts_session_watch(session, "job-started", on_job_started, self);
}
