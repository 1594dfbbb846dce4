#include "cli/commands/kernel.h"
#include "cli/input.h"
#include "cli/kernel-check.h"
#include "cli/output.h"
#include "cli/traces.h"
#include "document/kernel-run.h"

static char *at, *identified;

static bool read_place(const TsSample *sample, int *operand, int *element, GError **error) {
  const char *letter = at[0] && at[1] == ':' ? strchr("ABD", g_ascii_toupper(at[0])) : NULL;
  int64_t place[2];
  if (!letter || ts_parse_integers("at", at + 2, 0, 2, place, NULL) != 2)
    return ts_refuse(error, _("--at takes A, B or D, a row and a column, such as D:37,13"));
  *operand = *letter == 'D' ? TS_GEMM_D : *letter - 'A';
  int extents[2];
  ts_operand_extents(sample, *operand, extents);
  if (place[0] >= extents[0] || place[1] >= extents[1])
    return ts_refuse(error, _("--at: (%" PRId64 ",%" PRId64 ") is outside %c, which is %d × %d"),
                     place[0], place[1], *letter, extents[0], extents[1]);
  *element = (int)(place[0] + extents[0] * place[1]);
  return true;
}

/* @file is NULL for an example or a recorded folder. */
static bool check_kernel(const TsInvocation *invocation, GBytes *file, GError **error) {
  const char *path = invocation->arguments[0];
  if (at || identified || ts_given_predictions)
    return ts_refuse(error, _("--at, --identify and --predict are for a trace of the sample GEMM. "
                              "The command kernel takes this one, with its own --at"));
  g_autoptr(TsKernelLaunch) launch =
      file ? ts_kernel_launch_read(path, file, NULL, NULL, NULL, error)
           : ts_kernel_open(path, NULL, error);
  if (launch && !launch->measurement)
    return ts_refuse(error, _("that launch has not been measured: use tilescope-probe run"));
  g_autoptr(TsKernelCheck) check = launch ? ts_check_launch(launch, error) : NULL;
  if (check && invocation->json) {
    g_autoptr(JsonBuilder) json = json_builder_begin_object(json_builder_new());
    ts_add_kernel_check(json, check);
    ts_json_print(json_builder_end_object(json));
  } else if (check) {
    ts_print_kernel_check(check);
  }
  return check && !ts_kernel_check_differs(check);
}

static bool run(TsInvocation *invocation, GError **error) {
  const char *path = invocation->arguments[0];
  g_autofree char *inside = g_build_filename(path, "launch.json", NULL);
  if (ts_is_example(path) || (*path && g_file_test(inside, G_FILE_TEST_EXISTS)))
    return check_kernel(invocation, NULL, error);
  GBytes *file = ts_peek_argument(path, error);
  if (!file || ts_is_launch_text(file))
    return file && check_kernel(invocation, file, error);
  g_autoptr(TsOverlay) overlay = ts_invocation_open_trace(invocation, error);
  if (overlay && identified && (at || ts_given_predictions))
    return ts_refuse(error, _("--identify goes with neither --at nor --predict"));
  if (overlay && identified)
    return ts_identify_stage(invocation, overlay->trace, identified, error);
  int operand = -1, element = -1;
  return overlay && (!at || read_place(overlay->trace->sample, &operand, &element, error)) &&
         ts_report_trace(overlay, operand, element, invocation->json);
}

const TsCommand ts_command_trace = {
    "trace",
    "FILE|-",
    N_("Compare a trace with the predicted layouts, or with its kernel's simulation"),
    "  tilescope-cli gemm --simulate -o run.json\n"
    "  tilescope-cli trace run.json --identify A.shared\n"
    "  tilescope-cli trace run.json --at D:37,13 --json\n"
    "  tilescope-cli trace run.json --predict 'A.shared=Layout_K_SW64_Atom<half_t>'\n",
    1,
    1,
    TS_FLAGS_JSON,
    (const GOptionEntry[]){
        TS_TEXT_FLAG("at", &at, N_("Follow one element of A, B or D"), "D:ROW,COL"),
        TS_TEXT_FLAG("identify", &identified, N_("Name the layout that was observed at a stage"),
                     "STAGE"),
        TS_PREDICT_FLAG, G_OPTION_ENTRY_NULL},
    run,
};
