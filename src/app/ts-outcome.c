#include "app/ts-outcome.h"

typedef struct {
  TsOutcome outcome;
  bool is_stale[2];
} Outcome;

TsOutcome *ts_outcome_new(const TsInput *input, const TsOutcome *previous) {
  Outcome *self = g_new0(Outcome, 1);
  ts_input_copy(&self->outcome.input, input);
  for (int side = 0; side < 2; side++) {
    bool was_read = previous && previous->documents[side] && !previous->errors[side] &&
                    (side == TS_A || previous->input.comparing);
    self->is_stale[side] = !was_read || !ts_input_same_side(input, &previous->input, side);
    if (previous && previous->documents[side])
      self->outcome.documents[side] = ts_document_ref(previous->documents[side]);
  }
  return &self->outcome;
}

void ts_outcome_free(TsOutcome *outcome) {
  ts_input_clear(&outcome->input);
  for (int side = 0; side < 2; side++) {
    g_clear_pointer(&outcome->documents[side], ts_document_unref);
    g_clear_pointer(&outcome->shown[side], ts_document_unref);
    g_clear_error(&outcome->errors[side]);
  }
  g_clear_error(&outcome->comparison_error);
  g_free(outcome);
}

/* Done here so that making a scene is instant. Past the limit, it fails again there, at once. */
static bool prepare(TsDocument *document, GError **error) {
  for (int i = 0; i < document->n_parts; i++) {
    TsMapping *mapping = document->parts[i].mapping;
    if (mapping->size <= TS_MAX_WORK &&
        !ts_mapping_prepare_inverse(mapping, document->arena, error))
      return false;
  }
  return true;
}

static TsDocument *open_side(const TsInput *input, int side, TsUnit unit, GError **error) {
  TsOptions options = {input->dtype, .dtype_is_default = true, .unit = unit,
                       .settings = input->settings[side], .pick = input->picks[side]};
  g_autoptr(TsDocument) document =
      ts_document_open(input->texts[side], strlen(input->texts[side]), &options, error);
  return document && prepare(document, error) ? g_steal_pointer(&document) : NULL;
}

static bool show_readings(TsOutcome *outcome) {
  for (int i = 0; i < 2; i++)
    outcome->shown[i] =
        open_side(&outcome->input, TS_A, i ? TS_UNIT_ELEMENTS : TS_UNIT_BYTES, NULL);
  outcome->shows_readings = outcome->shown[0] && outcome->shown[1];
  for (int i = 0; !outcome->shows_readings && i < 2; i++)
    g_clear_pointer(&outcome->shown[i], ts_document_unref);
  return outcome->shows_readings;
}

/* Two instructions are compared operand by operand, as far as the first that differs. */
static void compare_shown(TsOutcome *outcome) {
  TsDocument **shown = outcome->shown;
  GError **error = &outcome->comparison_error;
  ts_documents_match_extents(shown);
  bool are_alike = shown[TS_A]->n_parts == shown[TS_B]->n_parts;
  for (int i = 0; are_alike && shown[TS_A]->n_parts > 1 && i < shown[TS_A]->n_parts; i++)
    are_alike = g_str_equal(shown[TS_A]->parts[i].name, shown[TS_B]->parts[i].name);
  if (!are_alike) {
    const TsDocument *several = shown[shown[TS_A]->n_parts == 1];
    ts_fail(error, TS_ERROR_INVALID,
            _("The two have different operands. Name one by adding .%s to %s"),
            several->parts[0].name, several->title);
    return;
  }
  for (int i = 0;
       i < shown[TS_A]->n_parts && (i == 0 || ts_comparison_is_equal(&outcome->comparison)); i++) {
    for (int side = 0; side < 2; side++)
      outcome->compared[side] = &shown[side]->parts[i];
    if (!prepare(shown[TS_A], error) || !prepare(shown[TS_B], error) ||
        !ts_compare(&outcome->comparison, outcome->compared[TS_A]->mapping,
                    outcome->compared[TS_B]->mapping, error)) {
      outcome->comparison = (TsComparison){0};
      return;
    }
  }
}

void ts_outcome_compute(TsOutcome *outcome) {
  const TsInput *input = &outcome->input;
  for (int side = 0; side <= input->comparing; side++) {
    TsDocument *fresh = ((Outcome *)outcome)->is_stale[side]
                            ? open_side(input, side, input->units[side], &outcome->errors[side])
                            : NULL;
    if (fresh) {
      g_clear_pointer(&outcome->documents[side], ts_document_unref);
      outcome->documents[side] = fresh;
    }
  }
  bool is_ambiguous = !input->comparing &&
                      g_error_matches(outcome->errors[TS_A], TS_ERROR, TS_ERROR_AMBIGUOUS_UNIT);
  if (!is_ambiguous || !show_readings(outcome))
    for (int side = 0; side <= input->comparing && outcome->documents[side]; side++)
      outcome->shown[side] = ts_document_ref(outcome->documents[side]);
  if (outcome->shown[TS_B])
    compare_shown(outcome);
}

TsScene *ts_outcome_scene(const TsOutcome *outcome, TsStyle style, GError **error) {
  TsDocument *const *shown = outcome->shown;
  if (!shown[TS_A])
    return NULL;
  bool applies = false;
  for (int i = 0; i < shown[TS_A]->n_parts; i++)
    applies |= ts_color_mode_applies(style.color, shown[TS_A]->parts[i].mapping);
  style.color = applies ? style.color : TS_COLOR_AUTO;
  if (!outcome->compared[TS_A])
    return ts_scene_new(shown[TS_A], &style, error);

  TsComparison comparison = outcome->comparison;
  if (outcome->shows_readings) {
    style.views = TS_VIEW_LOGICAL;
    comparison.differing = 0; /* neither is the wrong one */
  }
  if (!ts_color_mode_applies(style.color, outcome->compared[TS_A]->mapping))
    style.color = TS_COLOR_AUTO;
  TsScene *scene = ts_scene_new_comparison(shown, outcome->compared, &comparison, &style, error);
  if (scene && shown[TS_A]->n_parts > 1 && ts_comparison_is_equal(&comparison))
    scene->subtitle =
        ts_format(scene->arena, _("The other operands are equal. %s"), scene->subtitle);
  if (scene && outcome->shows_readings) {
    ts_scene_plot(scene, 0)->heading = _("As bytes");
    ts_scene_plot(scene, 1)->heading = _("As elements");
  }
  if (scene && (outcome->shows_readings || outcome->comparison_error))
    scene->subtitle = "";
  return scene;
}
