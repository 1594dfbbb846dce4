#include "cli/commands/kernel.h"
#include "cli/input.h"
#include "cli/launches.h"
#include "cli/output.h"
#include "cli/traces.h"
#include "document/handout.h"
#include "document/kernel-scenes.h"
#include "figure/machine/machine.h"

#define MAX_EXPRESSIONS 64

static struct {
  char *caption, *select, *step, *tab, *stage, *tile, *at;
  char **note_lines;
  TsNotes *notes;
  gboolean steps, predicted, hides_expression, whole;
} given;

static const GOptionEntry flags[] = {
    TS_TEXT_FLAG("caption", &given.caption,
                 N_("Text under the figure, with any code between backticks"), "TEXT"),
    TS_LIST_FLAG("note", &given.note_lines,
                 N_("Outline some cells and say something of them: '3,5: text' or 'A: thread=5'; "
                    "may be repeated"),
                 "'CELLS: TEXT'"),
    TS_SWITCH("hide-expression", &given.hides_expression,
              N_("Leave the expression out of the title")),
    TS_TEXT_FLAG("select", &given.select,
                 N_("Ring one element in every view: 3,5 or offset=17 or A:3,5"), "ELEMENT"),
    TS_TEXT_FLAG(
        "step", &given.step,
        N_("Draw one step of an algebra expression, a trace or a launch; 0 is a whole run"), "N"),
    TS_SWITCH("steps", &given.steps,
              N_("Draw all steps, as the pages of a PDF or as numbered files")),
    TS_TEXT_FLAG("tab", &given.tab, N_("Draw one tab of a workspace"), "N"),
    TS_TEXT_FLAG(
        "stage", &given.stage,
        N_("Draw one stage of a trace, such as A.shared or D.registers, or 'path' for the machine"),
        "STAGE"),
    TS_TEXT_FLAG("at", &given.at,
                 N_("Follow an element through the machine of a trace or a launch"), "NAME:I,J"),
    TS_PREDICT_FLAG,
    TS_SWITCH("predicted", &given.predicted, N_("Label a trace's cells by the prediction")),
    TS_TEXT_FLAG("tile", &given.tile,
                 N_("Draw these tiles of a launch: A, A.shared or C.registers:614"), "TILE"),
    TS_SWITCH("whole", &given.whole,
              N_("Draw all of each tile of a launch, not its first rows or its conflict")),
    G_OPTION_ENTRY_NULL,
};

static bool is_called(const TsPart *part, bool is_trace, const char *name) {
  static const char *const operands[] = {"A", "B", "D"};
  return (part->name && g_ascii_strcasecmp(part->name, name) == 0) ||
         (is_trace && g_ascii_strcasecmp(operands[ts_part_stage(part)->operand], name) == 0);
}

static TsPick find_in(const TsScene *scene, const TsPart *part, const char *text, GError **error) {
  TsQuery query;
  int64_t count;
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(int64_t));
  if (!ts_query_parse(&query, text, part->mapping, error) ||
      !ts_query_run(&query, part->mapping, scene->documents[0]->arena, 1, found, &count, error))
    return (TsPick){0};
  return found->len ? (TsPick){part, g_array_index(found, int64_t, 0)} : (TsPick){0};
}

/* Selects the first element that --select, such as "3,5" or "A:thread=5", matches in a plot. */
static bool select_element(TsScene *scene, bool is_trace, GError **error) {
  g_autofree char *text = g_utf8_make_valid(given.select, -1);
  const char *colon = strchr(text, ':');
  g_autofree char *name = colon ? g_strstrip(g_strndup(text, (size_t)(colon - text))) : NULL;
  g_autoptr(GError) complaint = NULL;
  bool has_c = false, has_part = false;
  const TsPlot *plot;
  for (int i = 0; (plot = ts_scene_plot(scene, i)); i++)
    has_c |= plot->part->role == TS_ROLE_C;
  scene->selection = (TsPick){0};
  for (int i = 0; !scene->selection.part && (plot = ts_scene_plot(scene, i)); i++)
    if (name ? is_called(plot->part, is_trace, name) : !has_c || plot->part->role == TS_ROLE_C) {
      has_part = true;
      scene->selection =
          find_in(scene, plot->part, colon ? colon + 1 : text, complaint ? NULL : &complaint);
    }
  if (!has_part)
    return ts_refuse(error, _("--select: the figure has no operand '%s'"), name);
  return scene->selection.part ||
         (complaint ? ts_refuse(error, "--select: %s", complaint->message)
                    : ts_refuse(error, _("--select: no element matches '%s'"), text));
}

static bool follow_element(TsScene *scene, GError **error) {
  const char *element = given.at ? given.at : given.select;
  g_autofree char *named = element && scene->follow && !strchr(element, ':')
                               ? g_strconcat("D:", element, NULL)
                               : g_strdup(element);
  return !element || ts_machine_follow(scene, named, error) ||
         ts_fail_in(error, "%s: ", given.at ? "--at" : "--select");
}

/* What the flags add to the pages of one file. */
typedef struct {
  const TsInvocation *invocation;
  bool has_selected;
  bool has_note[TS_MAX_NOTES];
} Marks;

static bool add_notes(Marks *marks, TsScene *scene, bool is_last, GError **error) {
  const TsNote *note;
  for (int i = 0; (note = ts_notes_get(given.notes, i)); i++) {
    bool is_needed = is_last && !marks->has_note[i];
    if (ts_scene_pin(scene, note, is_needed ? error : NULL))
      marks->has_note[i] = true;
    else if (is_needed)
      return ts_fail_in(error, "--note '%s': ", note->query);
  }
  return true;
}

/* The cells of --select and of each --note must be on some page, not on every one. */
static bool add_marks(TsScene *scene, const TsEvaluation *evaluation, const TsDisplay *display,
                      bool is_last, gpointer data, GError **error) {
  Marks *marks = data;
  bool must_select = is_last && !marks->has_selected;
  if (given.at && !scene->machine)
    return ts_refuse(error, _("--at is for the machine of a trace or a launch"));
  if (given.select && !scene->machine &&
      !select_element(scene, evaluation->overlay, must_select ? error : NULL) && must_select)
    return false;
  marks->has_selected |= scene->selection.part != NULL;
  scene->hides_expression |= given.hides_expression;
  return add_notes(marks, scene, is_last, error) &&
         ts_invocation_highlight(marks->invocation, scene, display->highlight, error) &&
         (!scene->machine || follow_element(scene, error));
}

static bool refuse_trace_flags(GError **error) {
  return (!ts_given_predictions && !given.stage && !given.predicted) ||
         ts_refuse(error, _("--stage, --predict and --predicted are for a trace"));
}

static TsEvaluation *evaluate_argument(TsInvocation *invocation, int index, GError **error) {
  TsInput *input = &invocation->slide.input;
  const char *argument = invocation->arguments[index];
  input->page = ts_argument_kind(argument) == TS_FILE_TRACE ? TS_PAGE_GEMM : TS_PAGE_EXPLORE;
  input->gemm.trace = NULL;
  if (input->page == TS_PAGE_EXPLORE)
    return ts_invocation_take(invocation, index, TS_A, error)
               ? ts_invocation_evaluate(invocation, error)
               : NULL;
  g_autoptr(TsTrace) trace = ts_invocation_take_trace(invocation, argument, error);
  const char *stage = given.stage ? given.stage : invocation->batch.operand;
  if (!stage && (given.step || given.steps || given.at))
    stage = "path";
  input->gemm.view = (TsOverlayView){TS_OVERVIEW, given.predicted};
  if (!trace || !ts_overlay_view_parse(&input->gemm.view, trace, stage, error))
    return NULL;
  /* The overview has no memory view, and the result is what most people come for. */
  if (!stage && invocation->slide.display.style.views != TS_VIEW_LOGICAL)
    input->gemm.view.stage = ts_trace_last_stage(trace, TS_GEMM_D);
  return ts_invocation_evaluate(invocation, error);
}

static bool render_together(TsInvocation *invocation, GError **error) {
  g_autoptr(GPtrArray) scenes = g_ptr_array_new_with_free_func((GDestroyNotify)ts_scene_free);
  TsDisplay display = invocation->slide.display;
  bool has_trace = false;
  for (int i = 0; i < invocation->count; i++) {
    g_autoptr(TsEvaluation) evaluation = evaluate_argument(invocation, i, error);
    display.caption = i + 1 == invocation->count ? given.caption : NULL;
    TsScene *scene =
        evaluation ? ts_evaluation_draw(evaluation, &display, display.style.theme, error) : NULL;
    if (!scene)
      return false;
    g_ptr_array_add(scenes, scene);
    if (!add_marks(scene, evaluation, &display, true, &(Marks){invocation}, error))
      return false;
    has_trace |= evaluation->overlay != NULL;
  }
  return ts_invocation_check_flags(invocation, error) && (has_trace || refuse_trace_flags(error)) &&
         ts_invocation_export(invocation, (TsScene **)scenes->pdata, invocation->count, error);
}

static TsHandout handout_of(Marks *marks, const TsSavedTab *tabs, int n_tabs) {
  return (TsHandout){tabs, n_tabs, .theme = marks->invocation->slide.display.style.theme,
                     .finish = add_marks, .data = marks};
}

static bool render_pages(const TsInvocation *invocation, TsHandout *handout, const char *title,
                         GError **error) {
  TsSequence sequence = {title,
                         ts_handout_count_pages(handout),
                         ts_handout_draw_page,
                         handout,
                         invocation->figure,
                         invocation->scale};
  return ts_invocation_export_pages(invocation, &sequence, error);
}

/* With --step or --steps, @evaluation is of the tab and has counted its steps. */
static bool render_tab(TsInvocation *invocation, TsSavedTab *tab, const TsEvaluation *evaluation,
                       GError **error) {
  int count = evaluation ? evaluation->n_steps : 1;
  if (count == 0)
    return ts_evaluation_check(evaluation, error) &&
           ts_refuse(
               error,
               _("this has no steps: --step and --steps are for an algebra expression, such as "
                 "logical_divide(...), or for the machine of a trace or a launch"));
  Marks marks = {invocation};
  TsHandout handout = handout_of(&marks, tab, 1);
  handout.previous = evaluation;
  handout.n_steps = given.steps ? count : 0;
  if (given.steps)
    return render_pages(invocation, &handout, NULL, error);
  g_auto(TsSequencePage) page = {0};
  invocation->figure.heading = tab->title;
  return ts_parse_number("step", given.step,
                         evaluation && !ts_input_shows_texts(&evaluation->input) ? 0 : 1, count,
                         &tab->slide.input.step, error) &&
         ts_handout_draw_page(0, &page, &handout, error) &&
         ts_invocation_export(invocation, &page.scene, 1, error);
}

static bool render_steps(TsInvocation *invocation, GError **error) {
  invocation->slide.input.step = 1;
  invocation->slide.display.caption = given.caption;
  g_autoptr(TsEvaluation) evaluation = evaluate_argument(invocation, 0, error);
  /* A refused operation has steps, but no document to tell which flags it used. */
  return evaluation && (evaluation->overlay || refuse_trace_flags(error)) &&
         (evaluation->errors[TS_A] || ts_invocation_check_flags(invocation, error)) &&
         render_tab(invocation, &(TsSavedTab){.slide = invocation->slide}, evaluation, error);
}

static bool refuse_tab_flags(const TsInvocation *invocation, GError **error) {
  const TsStyle *style = &invocation->slide.display.style;
  const TsInput *input = &invocation->slide.input;
  if (style->views != TS_VIEW_LOGICAL || style->color != TS_COLOR_AUTO || style->merge ||
      style->transposed || style->operand || input->dtype.bits || input->batch->extent[0] ||
      input->batch->stride || input->units[TS_A] || invocation->settings || invocation->picks)
    return ts_refuse(error,
                     _("each tab of a workspace has its own expression, type, views and colouring, "
                       "which flags do not change"));
  return refuse_trace_flags(error);
}

static bool render_workspace(TsInvocation *invocation, GError **error) {
  const char *path = invocation->arguments[0];
  GBytes *file = refuse_tab_flags(invocation, error) ? ts_load_argument(path, error) : NULL;
  g_autofree char *shown = ts_file_name(path);
  g_autoptr(TsWorkspace) workspace = file ? ts_workspace_read(file, path, error) : NULL;
  int number = 0;
  if (!workspace || !ts_parse_number("tab", given.tab, 1, workspace->n_tabs, &number, error))
    return false;
  for (int i = 0; given.caption && i < workspace->n_tabs; i++) {
    g_free(workspace->tabs[i].slide.display.caption);
    workspace->tabs[i].slide.display.caption = g_strdup(given.caption);
  }
  bool has_steps = given.step || given.steps;
  if (number) {
    TsSavedTab *tab = &workspace->tabs[number - 1];
    g_autoptr(TsEvaluation) evaluation =
        has_steps ? ts_evaluation_run(&tab->slide.input, NULL) : NULL;
    return render_tab(invocation, tab, evaluation, error);
  }
  if (has_steps)
    return ts_refuse(error, _("say whose steps to draw with --tab N"));
  g_autofree char *name = ts_workspace_name(shown);
  Marks marks = {invocation};
  TsHandout handout = handout_of(&marks, workspace->tabs, workspace->n_tabs);
  return render_pages(invocation, &handout, name, error);
}

typedef struct {
  Marks marks;
  const TsKernelReport *report;
} Launch;

/* The user's, or else its @own and then what a GPU says of the launch. */
static const char *last_caption(const TsKernelReport *report, const char *own) {
  const TsKernelCheck *check = report->check;
  if (given.caption || !check)
    return given.caption ? given.caption : own;
  const char *text = ts_format(report->arena, _("%s%s%s. %s"), own ? own : "", own ? "\n" : "",
                               check->source, check->summary);
  for (int i = 0; i < check->n_outputs; i++)
    if (check->outputs[i].match == TS_MATCH_DIFFERENT)
      text = ts_format(report->arena, _("%s %s"), text, check->outputs[i].text);
  return text;
}

static bool draw_step(int index, TsSequencePage *page, gpointer data, GError **error) {
  Launch *launch = data;
  page->scene = ts_kernel_machine(launch->report, index + 1, NULL,
                                  &launch->marks.invocation->slide.display.style, error);
  if (page->scene)
    page->scene->caption = last_caption(launch->report, NULL);
  return page->scene &&
         add_marks(page->scene, &(TsEvaluation){0}, &(TsDisplay){0}, true, &launch->marks, error);
}

static bool render_machine(TsInvocation *invocation, const TsKernelReport *report, GError **error) {
  Launch launch = {{invocation}, report};
  int count = report->timeline->n_events, step = 0;
  if (given.steps && count)
    return ts_invocation_export_pages(
        invocation,
        &(TsSequence){NULL, count, draw_step, &launch, invocation->figure, invocation->scale},
        error);
  g_auto(TsSequencePage) page = {0};
  return ts_parse_number("step", given.step, 0, count, &step, error) &&
         draw_step(step - 1, &page, &launch, error) &&
         ts_invocation_export(invocation, &page.scene, 1, error);
}

/* Unless some are chosen, the machine comes first. */
static bool render_tiles(TsInvocation *invocation, const TsKernelReport *report, GError **error) {
  const TsStyle *style = &invocation->slide.display.style;
  g_autoptr(GPtrArray) scenes = ts_kernel_draw(report, given.tile, style, given.whole, error);
  Marks marks = {invocation};
  for (guint i = 0; scenes && i < scenes->len; i++) {
    TsScene *scene = scenes->pdata[i];
    bool is_last = i + 1 == scenes->len;
    scene->caption = is_last ? last_caption(report, scene->caption) : scene->caption;
    if (!add_marks(scene, &(TsEvaluation){0}, &(TsDisplay){0}, is_last, &marks, error))
      return false;
  }
  TsScene *machine =
      scenes && report->timeline ? ts_kernel_machine(report, 0, NULL, style, NULL) : NULL;
  if (machine)
    g_ptr_array_insert(scenes, 0, machine);
  return scenes &&
         ts_invocation_export(invocation, (TsScene **)scenes->pdata, (int)scenes->len, error);
}

static bool render_launch(TsInvocation *invocation, GError **error) {
  bool wants_tiles = given.tile || given.whole,
       wants_machine = given.step || given.steps || given.at;
  if (invocation->count > 1 || given.tab)
    return ts_refuse(error, _("a launch is drawn alone, and has no tabs"));
  if (wants_tiles && wants_machine)
    return ts_refuse(error, _("--step, --steps and --at draw the machine, and --tile and --whole "
                              "draw tiles: give one kind"));
  g_autoptr(TsKernelLaunch) launch =
      refuse_trace_flags(error) ? ts_open_launch_argument(invocation->arguments[0], error) : NULL;
  if (!launch || !ts_kernel_launch_check_outputs(launch, (const char *[]){invocation->output, NULL},
                                                 NULL, error))
    return false;
  g_autoptr(TsKernelReport) report = ts_run_launch(
      launch, (TsKernelRequest){.element = given.at, .wants_timeline = !wants_tiles}, error);
  if (!report)
    return false;
  if (report->outcome.n_faults)
    ts_print_note(_("the kernel has a fault: %s"), report->outcome.faults->message);
  for (int i = 0; i < report->n_tiles && !wants_machine; i++)
    wants_tiles |= report->tiles[i].text != NULL;
  return (wants_tiles ? render_tiles : render_machine)(invocation, report, error) &&
         !ts_kernel_check_differs(report->check);
}

static bool run(TsInvocation *invocation, GError **error) {
  if (!invocation->output)
    return ts_refuse(error, _("name the figure with -o FILE.png, .svg or .pdf"));
  if (given.caption && !g_utf8_validate(given.caption, -1, NULL))
    return ts_refuse(error, _("--caption is not UTF-8"));
  for (char **line = given.note_lines; line && *line; line++)
    if (!ts_notes_append_parsed(&given.notes, *line, error))
      return ts_fail_in(error, "--note: ");
  if (given.step && given.steps)
    return ts_refuse(error, _("give --step N or --steps, not both"));
  /* With no flag of a launch, a .cu file is source in which to find layouts. */
  const char *first = invocation->arguments[0];
  bool asks_for_launch = given.tile || given.whole || ts_has_run_flags();
  if ((asks_for_launch || !g_str_has_suffix(first, ".cu")) &&
      (ts_is_example(first) || ts_is_kernel_path(first)))
    return render_launch(invocation, error);
  if (asks_for_launch)
    return ts_refuse(error, _("--tile, --whole, --cta and the flags of a launch are for a kernel"));
  bool has_workspace = false, has_steps = given.step || given.steps;
  for (int i = 0; i < invocation->count; i++)
    has_workspace |= ts_argument_kind(invocation->arguments[i]) == TS_FILE_WORKSPACE;
  if (given.tab && !has_workspace)
    return ts_refuse(error, _("--tab is for a workspace"));
  if (invocation->count > 1 && (has_workspace || has_steps))
    return ts_refuse(error, has_workspace ? _("a workspace is drawn alone")
                                          : _("--step and --steps take one expression or trace"));
  return (has_workspace ? render_workspace
          : has_steps   ? render_steps
                        : render_together)(invocation, error);
}

const TsCommand ts_command_render = {
    "render",
    "EXPR|TRACE|WORKSPACE|LAUNCH... -o FILE",
    N_("Draw layouts, traces, a workspace or a kernel as PNG, SVG, PDF or TikZ"),
    "  tilescope-cli render 'Sw<3,3,3> o 0 o (8,64):(64,1)' --view both --merge vector -o "
    "swizzle.svg\n"
    "  tilescope-cli render 'UMMA::Layout_K_SW128_Atom<half_t>' --extent 128,256 -o overview.png\n"
    "  tilescope-cli render '(8,32):(36,1)' --dtype f32 --color bank --highlight _,0 -o "
    "padded.pdf\n"
    "  tilescope-cli render SM80_16x8x16_F32F16F16F32_TN --select 3,5 -o mma.tikz\n"
    "  tilescope-cli gemm --simulate -o run.json\n"
    "  tilescope-cli render run.json --stage D.registers --view both -o owners.png\n"
    "  tilescope-cli render run.json --steps -o handout.pdf\n"
    "  tilescope-cli render example:blackwell --step 20 --at A:3,5 -o machine.svg\n"
    "  tilescope-cli render example:hopper --tile A.shared -o tile.png\n",
    1,
    MAX_EXPRESSIONS,
    TS_FLAGS_EXPRESSION | TS_FLAGS_FIGURE,
    flags,
    run,
    ts_list_run_flags,
};
