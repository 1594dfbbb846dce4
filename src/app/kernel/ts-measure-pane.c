#include "app/kernel/ts-measure-pane.h"

#include "app/kernel/ts-kernel-parts.h"
#include "app/kernel/ts-kernel-watch.h"
#include "app/ts-task.h"
#include "app/widgets/ts-actions.h"
#include "app/widgets/ts-file-dialog.h"
#include "app/widgets/ts-widgets.h"
#include "kernel/measurement.h"
#include "trace/run.h"

struct _TsMeasurePane {
  TsPane parent;
  GtkWidget *status, *failure, *measure, *open, *trace, *remove;
  bool has_searched, has_device;
};

G_DEFINE_FINAL_TYPE(TsMeasurePane, ts_measure_pane, TS_TYPE_PANE)

static void update(TsMeasurePane *self) {
  const TsEvaluation *evaluation = ts_pane_get_evaluation(self);
  const char *trace = evaluation->input.kernel.setup.trace;
  g_autofree char *name = trace ? g_filename_display_basename(trace) : NULL;
  const char *problem = trace && evaluation->run ? evaluation->run->trace_error : NULL;
  ts_label_show(self->trace, problem ? problem : name);
  gtk_widget_set_visible(self->remove, trace != NULL);
  gtk_widget_set_sensitive(self->measure,
                           self->has_device && evaluation->run && !evaluation->run_error);
  gtk_widget_set_sensitive(self->open, evaluation->run != NULL);
}

static void forget_failure(TsMeasurePane *self) { ts_label_show(self->failure, NULL); }

/* @path may be NULL. */
static void set_trace(TsSession *session, const char *path) {
  TsInput input = *ts_session_get_input(session);
  input.kernel.setup.trace = (char *)path;
  input.kernel.setup.revision = ts_kernel_next_revision();
  ts_session_visit(session, &input);
}

typedef struct {
  TsSession *session;
  TsKernelRun *run;
  char *path;
} Measuring;

/* The run has changed its own launch's tensors, so the GPU gets a new one. */
static void measure(gpointer data, GError **error) {
  const Measuring *job = data;
  g_autoptr(TsKernelLaunch) launch =
      ts_kernel_open(job->run->setup.path, &job->run->setup.options, error);
  g_autoptr(GBytes) trace = launch && ts_kernel_launch_check_outputs(
                                          launch, (const char *[]){job->path, NULL}, NULL, error)
                                ? ts_kernel_measure(launch, 0, error)
                                : NULL;
  if (trace)
    ts_file_save(job->path, trace, error);
}

/* The user may have gone on to another launch, or another tab. */
static void on_measured(gpointer pane, gpointer data, const GError *error) {
  TsMeasurePane *self = pane;
  const Measuring *job = data;
  if (error && error->domain == TS_JOB_CANCELLED)
    return;
  g_autofree char *name = g_filename_display_basename(job->path);
  g_autofree char *message =
      error ? ts_error_word(error, NULL) : g_strdup_printf(_("Saved %s"), name);
  ts_label_show(self->failure, error ? message : NULL);
  if (!gtk_widget_get_mapped(self->failure))
    ts_toast(self, message);
  if (!error &&
      ts_kernel_setup_equal(&ts_session_get_input(job->session)->kernel.setup, &job->run->setup))
    set_trace(job->session, job->path);
}

static void free_measuring(gpointer data) {
  g_autofree Measuring *job = data;
  g_object_unref(job->session);
  ts_kernel_run_unref(job->run);
  g_free(job->path);
}

static void start_measuring(gpointer self, const char *path, gpointer run) {
  static const TsTaskFuncs funcs = {measure, on_measured, free_measuring};
  Measuring job = {g_object_ref(ts_pane_get_session(self)), ts_kernel_run_ref(run), g_strdup(path)};
  forget_failure(self);
  ts_task_start(self, NULL, &funcs, g_memdup2(&job, sizeof job));
}

static void on_measure_clicked(TsMeasurePane *self) {
  const TsKernelRun *run = ts_pane_get_evaluation(self)->run;
  g_autofree char *name = ts_name_kernel_file(run, "measured");
  ts_choose_file(self, _("Save the GPU's Trace"), _("_Run"), name, start_measuring,
                 ts_kernel_run_ref(run), (GDestroyNotify)ts_kernel_run_unref);
}

static void on_trace_chosen(gpointer self, const char *path, gpointer data G_GNUC_UNUSED) {
  set_trace(ts_pane_get_session(self), path);
}

static void on_open_clicked(TsMeasurePane *self) {
  ts_choose_file(self, _("Open a Trace"), _("_Open"), NULL, on_trace_chosen, NULL, NULL);
}

static void on_remove_clicked(TsMeasurePane *self) { set_trace(ts_pane_get_session(self), NULL); }

static void find_device(gpointer name, GError **error) {
  g_autoptr(TsDevice) device = ts_device_query(0, error);
  *(char **)name = device ? g_strdup(device->name) : NULL;
}

static void on_device_found(gpointer pane, gpointer name, const GError *error) {
  TsMeasurePane *self = pane;
  /* A probe that was built without CUDA names no GPU, but can run PTX on one. */
  self->has_device = !error || g_file_test("/dev/nvidiactl", G_FILE_TEST_EXISTS);
  g_autofree char *why =
      self->has_device ? NULL : g_strdup_printf(_("There is no GPU to use: %s"), error->message);
  gtk_label_set_text(GTK_LABEL(self->status), why     ? why
                                              : error ? _("An NVIDIA GPU")
                                                      : *(char **)name);
  update(self);
}

static void free_name(gpointer name) {
  g_free(*(char **)name);
  g_free(name);
}

/* Starting a driver takes seconds, and so waits until somebody looks. */
static void on_mapped(TsMeasurePane *self) {
  static const TsTaskFuncs search = {find_device, on_device_found, free_name, TS_TASK_QUIET};
  if (!self->has_searched)
    ts_task_start(self, NULL, &search, g_new0(char *, 1));
  self->has_searched = true;
}

static void ts_measure_pane_class_init(TsMeasurePaneClass *klass) {
  ts_widget_class_set_template(klass, "ts-measure-pane.ui");
  TS_BIND_CHILDREN(klass, TsMeasurePane, status, failure, measure, open, trace, remove);
  TS_BIND_CALLBACKS(klass, on_mapped, on_measure_clicked, on_open_clicked, on_remove_clicked);
}

static void ts_measure_pane_init(TsMeasurePane *self) {
  ts_widget_init_template(self);
  ts_pane_watch(self, "input-changed", forget_failure);
  ts_pane_watch(self, "scene-changed", update);
}
