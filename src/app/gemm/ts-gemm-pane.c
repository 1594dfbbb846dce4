#include "app/gemm/ts-gemm-pane.h"

#include "app/gemm/ts-gemm-form.h"
#include "app/ts-task.h"
#include "app/widgets/ts-actions.h"
#include "app/widgets/ts-widgets.h"
#include "document/bundle.h"
#include "trace/run.h"

#define PAUSE_MS 200 /* after a change of the options, before the model runs them */

struct _TsGemmPane {
  TsPane parent;
  TsGemmForm *form;
  GtkWidget *status, *failure, *outdated, *measure, *simulate;
  GtkMenuButton *recorded_button;
  GtkListBox *recorded_list;
  GPtrArray *recorded; /* the list's traces, read when it is first opened */

  TsDevice *device;
  char *no_device; /* why there is none. Both are NULL during the search */

  TsTask *run;
  bool measures; /* that run is on the GPU */
  guint pause_source;
  TsTrace *loaded; /* the trace that the form was last set from */
  bool is_on_page; /* the session's input was, when it last changed */
};

G_DEFINE_FINAL_TYPE(TsGemmPane, ts_gemm_pane, TS_TYPE_PANE)

bool ts_gemm_pane_is_busy(TsGemmPane *self) {
  return self->run || self->pause_source || (!self->device && !self->no_device);
}

static bool can_measure(TsGemmPane *self) {
  const TsSample *sample = ts_gemm_form_get_sample(self->form);
  return sample && self->device && !self->device->refusals[sample->arch];
}

/* It gets a capital, unless it begins with the name of an instruction or a function. */
static char *sentence(const char *message) {
  g_autofree char *text = ts_gemm_form_rephrase(message);
  bool is_name = text[strspn(text, "abcdefghijklmnopqrstuvwxyz")] != ' ' ||
                 g_str_has_prefix(text, ts_sample_instruction(TS_SAMPLE_SM90));
  if (!is_name)
    text[0] = g_ascii_toupper(text[0]);
  return g_str_has_suffix(text, ".") ? g_steal_pointer(&text) : g_strdup_printf(_("%s."), text);
}

/* It stands by the buttons, since the form may be scrolled. NULL takes it away. */
static void show_failure(TsGemmPane *self, const char *cause) {
  g_autofree char *message = cause ? sentence(cause) : NULL;
  g_object_set(self->failure, "label", message ? message : "", "visible", cause != NULL, NULL);
}

static void fail(TsGemmPane *self, const char *cause) {
  show_failure(self, cause);
  if (!gtk_widget_get_mapped(self->failure))
    ts_toast(self, gtk_label_get_text(GTK_LABEL(self->failure)));
}

static const TsTrace *shown_trace(TsGemmPane *self) {
  return ts_session_get_input(ts_pane_get_session(self))->gemm.trace;
}

static bool shows_measurement(TsGemmPane *self) {
  return shown_trace(self) && shown_trace(self)->recording->device;
}

static bool wants_other_sample(TsGemmPane *self) {
  const TsSample *sample = ts_gemm_form_get_sample(self->form);
  const TsTrace *trace = shown_trace(self);
  return sample &&
         (!trace || memcmp(&sample->options, &trace->sample->options, sizeof sample->options) != 0);
}

static void update_buttons(TsGemmPane *self) {
  const TsSample *sample = ts_gemm_form_get_sample(self->form);
  const char *obstacle =
      self->device && sample ? self->device->refusals[sample->arch] : self->no_device;
  g_autofree char *why = obstacle ? sentence(obstacle) : NULL;
  g_autofree char *offer =
      why ? g_strdup_printf(_("%s The CPU model runs the same kernel."), why) : NULL;
  gtk_label_set_text(GTK_LABEL(self->status), offer          ? offer
                                              : self->device ? self->device->name
                                                             : _("Looking for a GPU…"));
  show_failure(self, ts_gemm_form_get_refusal(self->form));
  gtk_widget_set_visible(self->outdated, shows_measurement(self) && wants_other_sample(self));
  gtk_widget_set_sensitive(self->measure, can_measure(self));
  gtk_widget_set_sensitive(self->simulate, sample != NULL);
  ts_widget_set_class(self->measure, "suggested-action", can_measure(self));
  ts_widget_set_class(self->simulate, "suggested-action", sample && obstacle);
}

static void find_device(gpointer device, GError **error) {
  *(TsDevice **)device = ts_device_query(0, error);
}

static void on_device_found(gpointer pane, gpointer device, const GError *error) {
  TsGemmPane *self = pane;
  self->device = g_steal_pointer((TsDevice **)device);
  self->no_device = error ? g_strdup(error->message) : NULL;
  update_buttons(self);
}

static void free_device(gpointer device) {
  g_clear_pointer((TsDevice **)device, ts_device_free);
  g_free(device);
}

static void set_loaded(TsGemmPane *self, TsTrace *trace) {
  g_clear_pointer(&self->loaded, ts_trace_unref);
  self->loaded = trace ? ts_trace_ref(trace) : NULL;
}

typedef struct {
  TsSampleOptions options;
  bool measures;
  TsTrace *trace;
} Run;

static void make_trace(gpointer data, GError **error) {
  Run *run = data;
  run->trace = run->measures ? ts_trace_measure(&run->options, 0, error)
                             : ts_trace_simulate(&run->options, error);
}

static void on_run_done(gpointer self, gpointer data, const GError *error) {
  const Run *run = data;
  if (!error) {
    /* The user may have changed the controls meanwhile, so the trace must not reset them. */
    set_loaded(self, run->trace);
    ts_session_visit_trace(ts_pane_get_session(self), run->trace, false);
    update_buttons(self);
  } else if (error->domain != TS_JOB_CANCELLED) {
    fail(self, error->message);
  }
}

static void free_run(gpointer run) {
  g_clear_pointer(&((Run *)run)->trace, ts_trace_unref);
  g_free(run);
}

static void drop_run(TsGemmPane *self) {
  g_clear_handle_id(&self->pause_source, g_source_remove);
  ts_task_drop(&self->run);
}

static void start_run(TsGemmPane *self, bool measures) {
  static const TsTaskFuncs funcs = {make_trace, on_run_done, free_run};
  const TsSample *sample = ts_gemm_form_get_sample(self->form);
  if (!sample) {
    fail(self, ts_gemm_form_get_refusal(self->form));
    return;
  }
  drop_run(self);
  show_failure(self, NULL);
  self->measures = measures;
  ts_task_start(self, &self->run, &funcs,
                g_memdup2(&(Run){sample->options, measures}, sizeof(Run)));
}

void ts_gemm_pane_run(TsGemmPane *self) { start_run(self, can_measure(self)); }
static void simulate(TsGemmPane *self) { start_run(self, false); }

static void on_paused(gpointer self) {
  TS_GEMM_PANE(self)->pause_source = 0;
  simulate(self);
}

/* A simulation follows the controls. A measurement, shown or under way, is never replaced unasked.
 */
static void on_options_changed(TsGemmPane *self) {
  update_buttons(self);
  if (self->run && self->measures)
    return;
  drop_run(self);
  if (!wants_other_sample(self) || shows_measurement(self))
    return;
  /* A half-typed number takes effect when the page is left. It is not run, and the trace resets it
   * when the input next changes. */
  if (ts_session_get_input(ts_pane_get_session(self))->page == TS_PAGE_GEMM)
    self->pause_source = g_timeout_add_once(PAUSE_MS, on_paused, self);
  else
    set_loaded(self, NULL);
}

/* A trace from a file or from the history brings its options, and takes the place of a run. Without
 * one the page would be empty, and the model is safe to run unasked. */
static void on_input_changed(TsGemmPane *self) {
  const TsInput *input = ts_session_get_input(ts_pane_get_session(self));
  bool was_on_page = self->is_on_page;
  self->is_on_page = input->page == TS_PAGE_GEMM;
  if (input->gemm.trace && input->gemm.trace != self->loaded) {
    drop_run(self);
    set_loaded(self, input->gemm.trace);
    ts_gemm_form_set_sample(self->form, input->gemm.trace->sample);
  } else if (!input->gemm.trace && self->is_on_page && !was_on_page) {
    update_buttons(self);
    simulate(self);
  }
}

static void on_recorded_chosen(TsGemmPane *self, GtkListBoxRow *row) {
  gtk_menu_button_popdown(self->recorded_button);
  ts_session_visit_trace(ts_pane_get_session(self),
                         self->recorded->pdata[gtk_list_box_row_get_index(row)], true);
}

static void list_recorded(GtkMenuButton *button G_GNUC_UNUSED, gpointer pane) {
  TsGemmPane *self = pane;
  g_auto(GStrv) names = ts_bundle_list("traces");
  for (char **name = names + self->recorded->len; *name; name++) {
    g_autoptr(GBytes) file = ts_bundle_read("traces", *name);
    TsTrace *trace = ts_trace_read(file, *name, NULL);
    GtkWidget *lines = gtk_box_new(GTK_ORIENTATION_VERTICAL, 2);
    gtk_box_append(GTK_BOX(lines), ts_label_new(trace->title, ""));
    gtk_box_append(GTK_BOX(lines), ts_label_new(trace->source, "dim-label caption"));
    gtk_list_box_append(self->recorded_list, lines);
    g_ptr_array_add(self->recorded, trace);
  }
}

static void ts_gemm_pane_leave_session(TsPane *pane) {
  TsGemmPane *self = TS_GEMM_PANE(pane);
  ts_gemm_form_revert(self->form);
  drop_run(self);
  set_loaded(self, NULL);
  self->is_on_page = false;
}

static void ts_gemm_pane_finalize(GObject *object) {
  TsGemmPane *self = TS_GEMM_PANE(object);
  drop_run(self);
  set_loaded(self, NULL);
  g_ptr_array_unref(self->recorded);
  g_clear_pointer(&self->device, ts_device_free);
  g_free(self->no_device);
  G_OBJECT_CLASS(ts_gemm_pane_parent_class)->finalize(object);
}

static void ts_gemm_pane_class_init(TsGemmPaneClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = ts_gemm_pane_finalize;
  TS_PANE_CLASS(klass)->leave_session = ts_gemm_pane_leave_session;
  g_type_ensure(TS_TYPE_GEMM_FORM);
  ts_widget_class_set_template(klass, "ts-gemm-pane.ui");
  TS_BIND_CHILDREN(klass, TsGemmPane, form, status, failure, outdated, measure, simulate,
                   recorded_button, recorded_list);
  TS_BIND_CALLBACKS(klass, on_options_changed, ts_gemm_pane_run, simulate, on_recorded_chosen);
}

static void ts_gemm_pane_init(TsGemmPane *self) {
  static const TsTaskFuncs search = {find_device, on_device_found, free_device, TS_TASK_QUIET};
  ts_widget_init_template(self);
  self->recorded = g_ptr_array_new_with_free_func((GDestroyNotify)ts_trace_unref);
  gtk_menu_button_set_create_popup_func(self->recorded_button, list_recorded, self, NULL);
  ts_pane_watch(self, "input-changed", on_input_changed);
  ts_task_start(self, NULL, &search, g_new0(TsDevice *, 1));
}
