#include "app/ts-errand.h"

struct TsErrand {
  const TsErrandKind *kind;
  TsErrand **slot; /* NULL once it is dropped */
  gpointer owner, data;
  TsJob *job; /* the task's, which outlives the errand */
};

static void work(GTask *task, gpointer source G_GNUC_UNUSED, gpointer data,
                 GCancellable *cancellable G_GNUC_UNUSED) {
  const TsErrand *self = data;
  self->kind->work(self->data);
  g_task_return_boolean(task, TRUE);
}

static void finish(GObject *source G_GNUC_UNUSED, GAsyncResult *result G_GNUC_UNUSED,
                   gpointer data) {
  g_autofree TsErrand *self = data;
  if (self->slot) {
    *self->slot = NULL;
    self->kind->done(self->owner, self->data);
  }
  self->kind->free(self->data);
}

void ts_errand_start(TsErrand **slot, TsSession *session, const TsErrandKind *kind, gpointer owner,
                     gpointer data) {
  ts_errand_drop(slot);
  TsErrand *self = *slot = g_new(TsErrand, 1);
  *self = (TsErrand){kind, slot, owner, data};
  g_autoptr(GTask) task = g_task_new(NULL, NULL, finish, self);
  g_task_set_task_data(task, self, NULL);
  self->job = ts_session_run(session, task, work);
}

void ts_errand_drop(TsErrand **slot) {
  TsErrand *self = g_steal_pointer(slot);
  if (!self)
    return;
  g_atomic_int_set(&self->job->cancelled, true);
  self->slot = NULL;
}
