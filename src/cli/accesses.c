#include "cli/accesses.h"

#include "analysis/facts.h"
#include "cli/input.h"
#include "cli/output.h"
#include "lang/source.h"

#define TITLE_WIDTH 13

/* As typed, in order. */
static struct {
  int n_ops, n_threads;
  char *ops[TS_MAX_ACCESSES], *threads[TS_MAX_ACCESSES];
  int follows[TS_MAX_ACCESSES]; /* the --op before each --access */
  gboolean whole;
} given;

static gboolean on_flag(const char *flag, const char *value, gpointer data G_GNUC_UNUSED,
                        GError **error) {
  bool is_op = g_str_equal(flag, "--op");
  if ((is_op ? given.n_ops : given.n_threads) == TS_MAX_ACCESSES)
    return ts_fail(error, TS_ERROR_LIMIT, _("%s is limited to %d uses"), flag, TS_MAX_ACCESSES) !=
           NULL;
  if (is_op) {
    given.ops[given.n_ops++] = g_strdup(value);
  } else {
    given.follows[given.n_threads] = MAX(given.n_ops - 1, 0);
    given.threads[given.n_threads++] = g_strdup(value);
  }
  return TRUE;
}

const GOptionEntry ts_access_flags[] = {
    {"op", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_flag,
     N_("The instruction: ld.b8 to ld.b128, st.*, ldmatrix.x1|x2|x4[.trans], stmatrix.*, "
        "cp.async.cg.b128. banks also takes ld.global.* and st.global.*"),
     "OP"},
    {"access", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, on_flag,
     N_("Its threads: a thread-value layout, formula, tiled copy or MMA operand; or 'along' "
        "(default) or 'across' the contiguous mode"),
     "TV"},
    TS_SWITCH("whole", &given.whole, N_("Draw the whole tile, not only the part around the lanes")),
    G_OPTION_ENTRY_NULL,
};

bool ts_draws_whole(void) { return given.whole; }

bool ts_invocation_take_accesses(TsInvocation *invocation, int most, GError **error) {
  for (int i = 1; i < invocation->count; i++)
    if (!on_flag("--op", invocation->arguments[i], NULL, error))
      return false;
  if (given.n_ops == 0 || given.n_ops > most)
    return ts_refuse(error, given.n_ops
                                ? _("give one --op; it is `fix` that takes several")
                                : _("name the instruction with --op, such as --op ldmatrix.x4"));
  if (!invocation->count && given.n_threads)
    return ts_refuse(error, _("--access needs a layout to walk over"));
  TsBanksInput *banks = &invocation->slide.input.banks;
  banks->is_shown = true;
  memcpy(banks->ops, given.ops, sizeof banks->ops);
  for (int i = 0; i < given.n_threads; i++) {
    /* As many of each go in pairs. Otherwise an --access belongs to the --op before it. */
    int op = given.n_threads == given.n_ops ? i : given.follows[i];
    if (banks->threads[op])
      return ts_refuse(error, _("each --access needs an --op of its own"));
    if (!ts_flag_take_input(&given.threads[i], error))
      return false;
    banks->threads[op] = given.threads[i];
  }
  return true;
}

static bool check_report(TsBankReport *report, GError **error) {
  TsBankSide *side = &report->sides[TS_A];
  for (int i = 0; report->n_accesses < given.n_ops && i < given.n_ops; i++)
    if (side->costs[i].error) {
      bool is_op = !ts_memory_op_parse(&(TsMemoryOp){0}, report->ops[i], NULL);
      g_propagate_error(error, g_steal_pointer(&side->costs[i].error));
      ts_error_quote(error, report->threads[i]);
      return ts_fail_in(error, "%s: ", is_op ? "--op" : "--access");
    }
  GError **problem = side->error ? &side->error : &side->costs->error;
  if (*problem)
    g_propagate_error(error, g_steal_pointer(problem));
  return !*error;
}

TsBankReport *ts_invocation_report(TsInvocation *invocation, bool counts, GError **error) {
  g_autoptr(TsEvaluation) evaluation = ts_invocation_take(invocation, 0, TS_A, error)
                                           ? ts_invocation_evaluate(invocation, error)
                                           : NULL;
  if (!evaluation)
    return NULL;
  g_autoptr(TsBankReport) report = ts_bank_report_new(evaluation, &evaluation->input.banks);
  if (counts)
    ts_bank_report_compute(report, false);
  else
    ts_bank_report_read(report);
  for (int i = 0; i < report->n_accesses; i++)
    if (report->accesses[i].document)
      ts_note_unknowns(report->accesses[i].document);
  return check_report(report, error) ? g_steal_pointer(&report) : NULL;
}

TsScene *ts_bank_scene(const TsInvocation *invocation, const TsTile *tile, const TsWalk *walk,
                       const TsIssue *issue, int phase, const char *lead, GError **error) {
  TsStyle style = invocation->slide.display.style;
  style.views |= TS_VIEW_MEMORY;
  style.operand = tile->part->name;
  if (style.merge == TS_MERGE_AUTO && issue->faulty_lane < 0)
    style.merge = walk->vector & -walk->vector; /* 12 padded bytes would straddle the chunks */
  if (style.color == TS_COLOR_AUTO)
    style.color = walk->op.bytes >= 16 ? TS_COLOR_CHUNK : TS_COLOR_BANK;
  g_autoptr(TsScene) scene = ts_scene_new(tile->document, &style, error);
  if (!scene || !ts_invocation_highlight(invocation, scene, NULL, error))
    return NULL;
  g_autofree TsSpotlight *spotlight = ts_spotlight_new(issue, walk, tile->part->mapping, phase);
  ts_scene_set_spotlight(scene, tile->part, spotlight);
  if (!given.whole)
    ts_scene_crop_to_spotlight(scene);
  TsArena *arena = scene->arena;
  const char *verdict =
      issue->faulty_lane < 0
          ? ts_cost_verdict(arena, &walk->op, &issue->cost)
          : ts_format(arena, _("the vector of lane %d is broken"), issue->faulty_lane);
  if (ts_memory_op_caveat(&walk->op))
    verdict = ts_format(arena, "%s (%s)", verdict, ts_memory_op_caveat(&walk->op));
  scene->subtitle = ts_format(arena, _("%s\n%s%s, instruction %" PRId64 ": %s."), scene->subtitle,
                              lead, walk->op.name, issue->index, verdict);
  if (phase != TS_ALL_PHASES)
    scene->subtitle = ts_format(arena, "%s %s.", scene->subtitle,
                                ts_phase_text(arena, &issue->cost.phases[phase]));
  return g_steal_pointer(&scene);
}

void ts_print_titled(const char *title, const char *text) {
  ts_print_row(TITLE_WIDTH, title, text);
}

void ts_print_tile(TsArena *arena, const TsTile *tile) {
  ts_print_titled(_("Tile"), ts_describe_mapping(arena, tile->part->mapping));
  if (tile->type_note)
    ts_print_titled("", tile->type_note);
}

static void add_counts(JsonBuilder *json, const TsMemoryOp *op, int64_t actual, int64_t ideal,
                       int64_t lines) {
  ts_json_integer(json, op->is_global ? "sectors" : "wavefronts", actual);
  ts_json_integer(json, "ideal", ideal);
  if (op->is_global)
    ts_json_integer(json, "lines", lines);
}

void ts_json_tally(JsonBuilder *json, const TsMemoryOp *op, const TsBankTally *tally) {
  add_counts(json, op, tally->cost.actual, tally->cost.ideal, tally->cost.lines);
  ts_json_begin_object(json, "total");
  add_counts(json, op, tally->actual, tally->ideal, tally->lines);
  ts_json_integer(json, "instructions", tally->instructions);
  ts_json_integer(json, "conflicting", tally->conflicting);
  json_builder_end_object(json);
}

void ts_json_tile(JsonBuilder *json, const TsTile *tile) {
  ts_json_integer(json, "element_bits", tile->part->mapping->dtype.bits);
  ts_json_boolean(json, "element_bits_implied", tile->type_note != NULL);
}
