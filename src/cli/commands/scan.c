#include "cli/input.h"
#include "cli/output.h"
#include "import/paste.h"

static gboolean all;

static void add_spelling(JsonBuilder *json, const TsSurvey *survey, int pick) {
  TsRange range = survey->finds[pick - 1].range;
  g_autofree char *text = g_strndup(survey->text + range.start, (size_t)(range.end - range.start));
  ts_json_string(json, "text", text);
}

static void add_row(JsonBuilder *json, const TsSurvey *survey, const TsOutlineRow *row) {
  static const char *const kinds[] = {"buffer", "conversion", "layout"};
  static const char *const costs[] = {"free", "registers", "shuffles", "shared"};
  ts_json_string(json, "kind", kinds[row->kind]);
  if (row->source)
    ts_json_string(json, "source", row->source);
  ts_json_string(json, "shape", row->shape);
  ts_json_string(json, "type", row->type);
  ts_json_string(json, "layout", row->layouts[0]);
  if (row->kind == TS_OUTLINE_CONVERSION) {
    ts_json_begin_object(json, "to");
    ts_json_integer(json, "pick", row->picks[1]);
    ts_json_string(json, "layout", row->layouts[1]);
    add_spelling(json, survey, row->picks[1]);
    json_builder_end_object(json);
  }
  if (row->problem) {
    ts_json_string(json, "problem", row->problem);
  } else if (row->kind == TS_OUTLINE_CONVERSION) {
    ts_json_string(json, "cost", costs[row->cost]);
    ts_json_string(json, "needed", costs[row->needed]);
  } else if (row->kind == TS_OUTLINE_BUFFER) {
    ts_json_string(json, "memory", row->columns ? "tensor" : "shared");
    ts_json_integer(json, "bytes", row->bytes);
    if (row->columns)
      ts_json_integer(json, "columns", row->columns);
  }
}

static void print_json(const TsSurvey *survey) {
  g_autoptr(JsonBuilder) json = json_builder_begin_array(json_builder_new());
  for (int i = 0; i < (survey->n_outline ? survey->n_outline : survey->n_finds); i++) {
    const TsOutlineRow *row = survey->n_outline ? &survey->outline[i] : NULL;
    int pick = row ? row->picks[0] : i + 1;
    const TsFind *find = &survey->finds[pick - 1];
    const char *name = row ? row->name : find->name;
    json_builder_begin_object(json);
    ts_json_integer(json, "pick", pick);
    ts_json_integer(json, "line", row ? row->line : find->line);
    ts_json_string(json, "label", row && name ? name : find->label);
    if (name)
      ts_json_string(json, "name", name);
    ts_json_string(json, "notation", find->notation);
    ts_json_integer(json, "repeats", row ? 1 : find->repeats);
    add_spelling(json, survey, pick);
    if (row)
      add_row(json, survey, row);
    json_builder_end_object(json);
  }
  ts_json_print(json_builder_end_array(json));
}

static bool run(TsInvocation *invocation, GError **error) {
  const TsInput *input = &invocation->slide.input;
  g_autoptr(TsArena) arena = ts_arena_new();
  TsSurvey survey;
  if (!ts_invocation_take_file(invocation, invocation->arguments[0], TS_A, error) ||
      !ts_scan_text(&survey, arena, input->texts[TS_A], strlen(input->texts[TS_A]),
                    input->settings[TS_A], error))
    return false;
  if (all)
    survey.n_outline = 0;
  if (invocation->json)
    print_json(&survey);
  else if (survey.n_outline)
    puts(ts_list_outline(arena, &survey, survey.n_outline));
  else if (survey.n_finds)
    puts(ts_list_finds(arena, &survey, NULL, survey.n_finds));
  else
    (void)fputs(_("The text has no layouts.\n"), stderr);
  return true;
}

const TsCommand ts_command_scan = {
    "scan",
    "FILE|-",
    N_("List the layouts in a log, a compiler's output, a source file or an IR dump"),
    "  tilescope-cli scan -\n"
    "  tilescope-cli scan - --json\n"
    "  nvcc -c gemm.cu 2>&1 | tilescope-cli scan -\n"
    "  ./kernel | tilescope-cli render - --pick 3 -o third.png\n",
    1,
    1,
    TS_FLAGS_JSON | TS_FLAGS_LANGUAGE,
    (const GOptionEntry[]){
        TS_SWITCH("all", &all,
                  N_("List every type of a .ttgir file, not its buffers and conversions")),
        G_OPTION_ENTRY_NULL},
    run,
};
