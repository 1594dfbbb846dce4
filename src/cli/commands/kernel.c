#include "cli/commands/kernel.h"

#include "base/job.h"
#include "cli/launches.h"
#include "cli/output.h"
#include "document/kernel-run.h"
#include "kernel/measurement.h"

#include <signal.h>
#include <unistd.h>

#define QUIET_MICROSECONDS 500000 /* before progress is shown */
#define TICK_MICROSECONDS 100000

static struct {
  char *cta, *steps, *element, *launch, **saves;
  gboolean all, is_long, timeline;
} given;

static const GOptionEntry run_flags[] = {
    TS_SWITCH("all", &given.all, N_("Run the whole grid, and sum the counts")),
    TS_TEXT_FLAG("cta", &given.cta,
                 N_("Run this CTA's cluster, and show its tiles (default: 0,0,0)"), "X,Y,Z"),
    TS_TEXT_FLAG("max-steps", &given.steps,
                 N_("Stop a cluster after so many warp instructions (default: 50000000)"), "N"),
    G_OPTION_ENTRY_NULL,
};

bool ts_has_run_flags(void) {
  return given.all || given.cta || given.steps || ts_has_launch_flags();
}

TsKernelLaunch *ts_open_launch_argument(const char *path, GError **error) {
  return ts_kernel_open(path, &ts_given_launch, error);
}

static TsJob job;

static void cancel(int number G_GNUC_UNUSED) { g_atomic_int_set(&job.cancelled, 1); }

/* Until anything comes down the queue. */
static gpointer show_progress(gpointer queue) {
  bool has_shown = false;
  while (!g_async_queue_timeout_pop(queue, has_shown ? TICK_MICROSECONDS : QUIET_MICROSECONDS)) {
    (void)fputc('\r', stderr);
    (void)fprintf(stderr, _("Simulating: %d%%. Ctrl-C cancels."),
                  g_atomic_int_get(&job.permille) / 10);
    (void)fputs("\033[K", stderr);
    has_shown = true;
  }
  if (has_shown)
    (void)fputs("\r\033[K", stderr);
  return NULL;
}

static bool read_run_flags(TsKernelRequest *request, GError **error) {
  int64_t cta[3] = {0};
  if (given.cta && !ts_read_integers(given.cta, 0, 3, cta))
    return ts_refuse(error, _("--cta takes up to 3 integers from 0, between commas, not '%s'"),
                     given.cta);
  request->is_all = given.all;
  request->has_cta = given.cta;
  for (int axis = 0; axis < 3; axis++)
    request->cta[axis] = (int)MIN(cta[axis], G_MAXINT);
  return !given.steps ||
         ts_parse_integers("max-steps", given.steps, 1, 1, &request->step_limit, error);
}

typedef struct {
  GAsyncQueue *queue;
  GThread *thread;
  void (*handler)(int);
} Progress;

static Progress begin_progress(void) {
  Progress self = {g_async_queue_new(), .handler = signal(SIGINT, cancel)};
  if (isatty(STDERR_FILENO))
    self.thread = g_thread_try_new("progress", show_progress, self.queue, NULL);
  ts_job_attach(&job);
  return self;
}

static void end_progress(Progress self) {
  ts_job_attach(NULL);
  (void)signal(SIGINT, self.handler);
  g_async_queue_push(self.queue, &job);
  if (self.thread)
    g_thread_join(self.thread);
  g_async_queue_unref(self.queue);
  if (g_atomic_int_get(&job.cancelled)) {
    ts_print_note("%s", _("cancelled; nothing was written"));
    (void)signal(SIGINT, SIG_DFL);
    (void)raise(SIGINT);
  }
}

TsKernelReport *ts_run_launch(const TsKernelLaunch *launch, TsKernelRequest request,
                              GError **error) {
  if (!read_run_flags(&request, error))
    return NULL;
  request.compares = true;
  Progress progress = begin_progress();
  TsKernelReport *report = ts_kernel_report_new(launch, &request, error);
  end_progress(progress);
  return report;
}

TsKernelCheck *ts_check_launch(const TsKernelLaunch *launch, GError **error) {
  Progress progress = begin_progress();
  TsKernelCheck *check = ts_kernel_check_new(launch, 0, error);
  end_progress(progress);
  return check;
}

/* The tensor that a --save names, or -1. Its path follows the first "=". */
static int find_saved(const TsKernelLaunch *launch, const char *save, GError **error) {
  const char *equals = strchr(save, '=');
  if (!equals || !equals[1] || g_str_equal(equals, "=-")) {
    ts_refuse(error, _("--save takes a tensor and a file, such as C=c.bin, not '%s'"), save);
    return -1;
  }
  g_autofree char *name = g_strndup(save, (size_t)(equals - save));
  int index = ts_kernel_find_tensor(launch, name, error);
  g_prefix_error(error, "--save: ");
  return index;
}

static bool check_outputs(const TsKernelLaunch *launch, GError **error) {
  guint count = given.saves ? g_strv_length(given.saves) : 0;
  g_autofree const char **paths = g_new0(const char *, count + 1);
  for (guint i = 0; i < count; i++) {
    if (find_saved(launch, given.saves[i], error) < 0)
      return false;
    paths[i] = strchr(given.saves[i], '=') + 1;
  }
  return ts_kernel_launch_check_outputs(launch, paths, given.launch, error);
}

static bool save_tensors(const TsKernelReport *report, GError **error) {
  if (given.saves && !report->outcome.is_complete) {
    ts_print_note("%s", _("a fault stopped the run, so --save wrote nothing"));
    return true;
  }
  for (char **save = given.saves; save && *save; save++) {
    const TsKernelLaunch *launch = report->launch;
    const TsGlobalBuffer *buffer = &launch->launch.buffers[find_saved(launch, *save, NULL)];
    g_autoptr(GBytes) bytes = g_bytes_new_static(buffer->bytes, buffer->size);
    if (!ts_file_save(strchr(*save, '=') + 1, bytes, error))
      return false;
  }
  if (given.saves && report->n_clusters < report->grid_clusters)
    ts_print_note(_("--save has the work of 1 of %" PRId64 " clusters; --all runs them all"),
                  report->grid_clusters);
  return true;
}

static bool run(TsInvocation *invocation, GError **error) {
  g_autoptr(TsKernelLaunch) launch = ts_open_launch_argument(invocation->arguments[0], error);
  if (!launch || !check_outputs(launch, error))
    return false;
  g_autoptr(TsKernelReport) report = ts_run_launch(
      launch,
      (TsKernelRequest){
          .names_all = given.is_long, .wants_timeline = given.timeline, .element = given.element},
      error);
  if (!report || !save_tensors(report, error) ||
      (given.launch && !ts_kernel_launch_save(launch, given.launch, error)))
    return false;
  if (invocation->json)
    ts_print_kernel_json(report);
  else
    ts_print_kernel_text(report, given.is_long);
  return !report->outcome.n_faults && !report->n_conflicts &&
         !ts_kernel_check_differs(report->check);
}

/* --help lists them with the command's own. */
static void add_flags(GOptionGroup *group, const GOptionEntry *flags) {
  for (; flags->long_name; flags++) {
    GOptionEntry entry[] = {*flags, G_OPTION_ENTRY_NULL};
    entry->flags |= G_OPTION_FLAG_IN_MAIN;
    g_option_group_add_entries(group, entry);
  }
}

GOptionGroup *ts_list_run_flags(void) {
  GOptionGroup *group = g_option_group_new("launch", "", "", NULL, NULL);
  g_option_group_set_translation_domain(group, GETTEXT_PACKAGE);
  add_flags(group, run_flags);
  add_flags(group, ts_launch_flags);
  return group;
}

const TsCommand ts_command_kernel = {
    "kernel",
    "LAUNCH|PTX|CU|FOLDER|TRACE",
    N_("Run your own kernel on the CPU, and report its layouts, conflicts and faults"),
    "  tilescope-cli kernel example:transpose\n"
    "  tilescope-cli kernel example:tiled --all --save C=c.bin\n"
    "  tilescope-cli kernel example:blackwell --at A:3,5\n"
    "  tilescope-cli kernel transpose.ptx --grid 1 --block 32,8 --tensor X=f32:32x32:random "
    "--tensor Y=f32:32x32 --arg X --arg Y --arg 32\n",
    1,
    1,
    TS_FLAGS_JSON,
    (const GOptionEntry[]){
        TS_TEXT_FLAG("at", &given.element, N_("Follow one element through the kernel"), "NAME:I,J"),
        TS_SWITCH("timeline", &given.timeline,
                  N_("List who moves which data, in order, and the waits between")),
        TS_LIST_FLAG("save", &given.saves,
                     N_("Write a tensor's bytes after the run; may be repeated"), "NAME=PATH"),
        TS_TEXT_FLAG("save-launch", &given.launch,
                     N_("Write a launch file that says what the flags did"), "FILE"),
        TS_SWITCH("long", &given.is_long,
                  N_("List every access, MMA and register tile, and search the whole catalog")),
        G_OPTION_ENTRY_NULL},
    run,
    ts_list_run_flags,
};
