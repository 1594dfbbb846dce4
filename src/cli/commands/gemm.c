#include "cli/traces.h"
#include "trace/run.h"

static TsSampleOptions options;
static gboolean simulates;
static char *output;
static int device;

static const GOptionEntry flags[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
     N_("Write the trace to this file, or for - to standard output"), "FILE"},
    TS_SWITCH("simulate", &simulates, N_("Run on the CPU model, not on a GPU")),
    {"device", 0, 0, G_OPTION_ARG_INT, &device, N_("The GPU's number; 0 by default"), "N"},
    G_OPTION_ENTRY_NULL,
};

static GOptionGroup *sample_flags(void) {
  ts_sample_options_init(&options);
  return ts_sample_option_group(&options);
}

static TsTrace *measure(GError **error) {
  TsTrace *trace = ts_trace_measure(&options, device, error);
  if (!trace)
    ts_error_take_message(
        *error, g_strdup_printf(_("%s\nWith --simulate, the same kernel runs on the CPU model."),
                                (*error)->message));
  return trace;
}

static bool run(TsInvocation *invocation, GError **error) {
  TsSample sample;
  if (options.values[TS_OPTION_ARCH] != TS_SAMPLE_UNSET &&
      !ts_sample_init(&sample, &options, error))
    return false;
  g_autoptr(TsTrace) trace = simulates ? ts_trace_simulate(&options, error) : measure(error);
  bool prints_trace = g_strcmp0(output, "-") == 0;
  if (!trace || (output && !prints_trace && !ts_recording_save(trace->recording, output, error)))
    return false;
  g_autoptr(TsOverlay) overlay = ts_overlay_new(trace, NULL, TS_UNIT_UNSTATED, NULL, error);
  if (!overlay)
    return false;
  if (!prints_trace)
    return ts_report_trace(overlay, -1, -1, invocation->json);
  g_autoptr(GBytes) file = ts_recording_write(trace->recording);
  (void)fwrite(g_bytes_get_data(file, NULL), 1, g_bytes_get_size(file), stdout);
  return ts_overlay_agrees(overlay);
}

const TsCommand ts_command_gemm = {
    "gemm",
    "[-o FILE]",
    N_("Run a sample GEMM, and record where its data goes"),
    "  tilescope-cli gemm --arch sm90 --n 128 --dtype bf16 -o hopper.json  # on a GPU\n"
    "  tilescope-cli gemm --arch sm100 --simulate --cta-group 2 --ld 16x256b -o pair.json\n"
    "  tilescope-cli gemm --arch sm100 --simulate --read-swizzle-a 64 -o misread.json\n",
    0,
    0,
    TS_FLAGS_JSON,
    flags,
    run,
    sample_flags,
};
