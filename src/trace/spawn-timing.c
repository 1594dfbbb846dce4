#include "trace/spawn-timing.h"

#include "trace/spawn.h"

#define MOST_CYCLES 1e6

bool ts_timing_parse(TsTiming *timing, const char *text, GError **error) {
  *timing = (TsTiming){0};
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
  for (char **line = lines; *line; line++) {
    const char *space = strchr(*line, ' ');
    if (g_str_has_prefix(*line, "cycles "))
      timing->cycles = g_ascii_strtod(space, NULL);
    else if (g_str_has_prefix(*line, "device "))
      g_strlcpy(timing->device, space + 1, sizeof timing->device);
    else if (g_str_has_prefix(*line, "driver "))
      g_strlcpy(timing->driver, space + 1, sizeof timing->driver);
  }
  if (!(timing->cycles > 0 && timing->cycles < MOST_CYCLES) || !*timing->device || !*timing->driver)
    return ts_fail(error, TS_ERROR_INVALID, _("the probe's answer has no time or no GPU in it"));
  timing->wavefronts = (int)(timing->cycles + 0.5);
  return true;
}

bool ts_timing_run(TsTiming *timing, const TsMemoryOp *op, const TsAddresses *addresses,
                   GError **error) {
  /* A tile may lie below its pointer. Whole lines change no bank. */
  TsAddresses raised = *addresses;
  int64_t lowest = 0;
  for (int lane = 0; lane < TS_WARP; lane++)
    lowest = MIN(lowest, addresses->at[lane]);
  for (int lane = 0; lane < TS_WARP; lane++)
    raised.at[lane] -= ts_floor_div(lowest, TS_LINE_BYTES) * TS_LINE_BYTES;
  g_autofree char *list = ts_addresses_text(&raised);
  g_autofree char *output =
      ts_probe_ask((const char *[]){"time", "--op", op->name, "--addresses", list, NULL}, error);
  return output && ts_timing_parse(timing, output, error);
}

const char *ts_timing_text(TsArena *arena, const TsTiming *timing, const TsCost *predicted) {
  return ts_format(arena, _("%.2f cycles on %s, driver %s; the model has %d%s"), timing->cycles,
                   timing->device, timing->driver, predicted->cycles,
                   predicted->cycles > predicted->actual
                       ? _(", since a phase with no active lane takes a cycle but no wavefront")
                       : "");
}
