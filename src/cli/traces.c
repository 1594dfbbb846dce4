#include "cli/traces.h"

#include "figure/overlay-scene.h"
#include "lang/source.h"
#include "trace/json-file.h"
#include "trace/run.h"

char **ts_given_predictions;

static struct {
  char *stage;
  gboolean shows_predicted;
} given;

const GOptionEntry ts_trace_figure_flags[] = {
    {"stage", 0, 0, G_OPTION_ARG_FILENAME, &given.stage,
     N_("Draw one stage of a trace, such as A.shared or D.registers"), "STAGE"},
    TS_PREDICT_FLAG,
    {"predicted", 0, 0, G_OPTION_ARG_NONE, &given.shows_predicted,
     N_("Label a trace's cells by the prediction"), NULL},
    G_OPTION_ENTRY_NULL,
};

bool ts_names_trace(const char *argument) {
  if (g_str_has_suffix(argument, ".json"))
    return true;
  g_autoptr(GBytes) file =
      g_file_test(argument, G_FILE_TEST_IS_REGULAR) ? ts_file_load(argument, NULL) : NULL;
  return file && ts_file_is_json(file);
}

bool ts_refuse_trace_flags(GError **error) {
  return (!ts_given_predictions && !given.stage && !given.shows_predicted) ||
         ts_fail(error, TS_ERROR_INVALID, _("--stage, --predict and --predicted are for a trace"));
}

static bool read_predictions(const TsTrace *trace, const char **texts, GError **error) {
  for (char **flag = ts_given_predictions; flag && *flag; flag++) {
    size_t length = strcspn(*flag, "=");
    if (!(*flag)[length] || !(*flag)[length + 1])
      return ts_fail(error, TS_ERROR_INVALID,
                     _("--predict takes STAGE=EXPR, such as 'A.shared=(64,64):(64,1)'"));
    g_autofree char *name = g_strstrip(g_strndup(*flag, length));
    int index = ts_trace_find_station(trace, name, error);
    if (index < 0)
      return false;
    if (texts[index])
      return ts_fail(error, TS_ERROR_INVALID, _("--predict names %s twice"),
                     ts_station_name(index));
    texts[index] = *flag + length + 1;
  }
  return true;
}

TsOverlay *ts_invocation_open_trace(TsInvocation *invocation, int index, GError **error) {
  const char *path = invocation->arguments[index], *texts[TS_N_STATIONS] = {0};
  g_autoptr(TsTrace) trace = ts_trace_load(g_str_equal(path, "-") ? "/dev/stdin" : path, error);
  if (!trace || !read_predictions(trace, texts, error))
    return NULL;
  int culprit;
  g_autoptr(GError) problem = NULL;
  TsOverlay *overlay = ts_overlay_new(trace, texts, invocation->options.unit, &culprit, &problem);
  if (!overlay) {
    g_autofree char *message =
        ts_error_describe(problem, texts[culprit] ? texts[culprit] : "", true);
    ts_fail(error, TS_ERROR_INVALID, _("the prediction for %s: %s"), ts_station_name(culprit),
            message);
  }
  return overlay;
}

TsScene *ts_invocation_draw_trace(TsInvocation *invocation, int index, GError **error) {
  g_autoptr(TsOverlay) overlay = ts_invocation_open_trace(invocation, index, error);
  if (!overlay)
    return NULL;
  const char *stage = given.stage ? given.stage : invocation->operand;
  TsOverlayView view = {TS_OVERVIEW, given.shows_predicted};
  if (!ts_overlay_view_parse(&view, overlay->trace, stage, error))
    return NULL;
  /* The overview has no memory to show, and the result is what most people come for. */
  if (!stage && invocation->style.views != TS_VIEW_LOGICAL)
    view.station = ts_trace_last_station(overlay->trace, TS_GEMM_D);
  g_autoptr(TsDocument) document = ts_overlay_document(overlay, view, 0);
  return ts_scene_new_overlay(overlay, document, &invocation->style, error);
}
