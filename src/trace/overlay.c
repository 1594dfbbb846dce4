#include "trace/overlay.h"

#define HOMES_NAMED 4

static bool is_blank(const char *text) { return !text || !text[strspn(text, " \t\r\n")]; }

/* One wrong read can disturb two elements: the one that it takes, and the one that it leaves. */
static int count_misreads(const TsPlacement *observed, const TsPlacement *predicted) {
  int count = 0;
  for (int cta = 0; cta < observed->stage->ctas; cta++)
    for (int slot = 0; slot < observed->slots; slot++)
      count += ts_placement_element_at(observed, cta, slot) !=
               ts_placement_element_at(predicted, cta, slot);
  return count;
}

static bool compare_stage(TsOverlay *overlay, int index, const char *own, TsUnit unit,
                          GError **error) {
  TsArena *arena = overlay->arena;
  const TsPlacement *observed = overlay->trace->observed[index];
  TsVerdict verdict = {observed, .is_own = !is_blank(own)};
  verdict.expression = verdict.is_own
                           ? ts_format(arena, "%s", own)
                           : ts_expected_expression(arena, overlay->trace->sample, observed->stage);
  verdict.predicted =
      ts_predict(arena, overlay->trace, index, verdict.expression, unit,
                 overlay->stages[ts_stage_index(TS_GEMM_D, TS_STAGE_TMEM)].predicted, error);
  if (!verdict.predicted)
    return false;
  bool *differs = ts_new(arena, bool, ts_stage_elements(observed->stage));
  for (int element = 0; element < ts_stage_elements(observed->stage); element++) {
    differs[element] = !ts_placements_agree(observed, verdict.predicted, element);
    verdict.mismatches += differs[element];
  }
  verdict.differs = differs;
  if (observed->stage->kind == TS_STAGE_READ)
    verdict.mismatches = count_misreads(observed, verdict.predicted);
  overlay->stages[index] = verdict;
  overlay->mismatches += verdict.mismatches;
  return true;
}

TsOverlay *ts_overlay_new(TsTrace *trace, const char *const *predictions, TsUnit unit,
                          int *failed_stage, GError **error) {
  TsArena *arena = ts_arena_new();
  g_autoptr(TsOverlay) overlay = ts_new(arena, TsOverlay, 1);
  *overlay = (TsOverlay){arena, trace};
  ts_arena_hold(arena, trace->arena);
  for (int index = 0; index < TS_N_STAGES; index++)
    if (trace->observed[index] &&
        !compare_stage(overlay, index, predictions ? predictions[index] : NULL, unit, error)) {
      if (failed_stage)
        *failed_stage = index;
      return NULL;
    }
  return g_steal_pointer(&overlay);
}

TsOverlay *ts_overlay_ref(TsOverlay *overlay) {
  ts_arena_ref(overlay->arena);
  return overlay;
}

void ts_overlay_unref(TsOverlay *overlay) { ts_arena_unref(overlay->arena); }

const char *ts_overlay_summary(TsArena *arena, const TsOverlay *overlay) {
  g_autoptr(GString) where = g_string_new(NULL);
  int stages = 0, errors = overlay->trace->product_errors;
  for (int index = 0; index < TS_N_STAGES; index++) {
    stages += overlay->stages[index].observed != NULL;
    if (overlay->stages[index].mismatches)
      g_string_append_printf(where, "%s%s", where->len ? ", " : "", ts_stage_name(index));
  }
  int count = overlay->mismatches;
  const char *format = ngettext("%d mismatch, in %s.", "%d mismatches, in %s.", (gulong)count);
  const char *mapping = count ? ts_format(arena, format, count, where->str)
                              : ts_format(arena, _("No mismatch in %d stages."), stages);
  const char *product =
      errors ? ts_format(arena, _("The product is wrong in %d of %d elements."), errors,
                         overlay->trace->sample->m * overlay->trace->sample->n)
             : _("The product is right.");
  return ts_format(arena, _("%s %s"), mapping, product);
}

int ts_verdict_next_mismatch(const TsVerdict *verdict, int element) {
  int count = ts_stage_elements(verdict->observed->stage);
  for (int step = 1; verdict->mismatches && step <= count; step++)
    if (verdict->differs[(element + step) % count])
      return (element + step) % count;
  return -1;
}

int ts_home_facts(const TsStage *stage, TsHome home, TsHomeFact facts[TS_MAX_HOME_FACTS]) {
  int count = 0, bits = stage->dtype.bits;
  facts[count++] = (TsHomeFact){"cta", "CTA", home.cta};
  if (stage->kind == TS_STAGE_SHARED) {
    facts[count++] = (TsHomeFact){"offset", _("offset"), home.slot};
    facts[count++] = (TsHomeFact){"byte", _("byte"), home.slot * bits / 8};
    facts[count++] = (TsHomeFact){"bank", _("bank"), home.slot * bits / TS_BANK_BITS % TS_BANKS};
    return count;
  }
  if (stage->kind == TS_STAGE_READ) {
    facts[count++] =
        (TsHomeFact){"read_row", _("as row"),
                     home.slot / stage->extents[1] + home.cta * ts_stage_cta_rows(stage)};
    facts[count++] = (TsHomeFact){"read_k", "k", home.slot % stage->extents[1]};
    return count;
  }
  bool in_tmem = stage->kind == TS_STAGE_TMEM;
  int holders = in_tmem ? TS_TMEM_LANES : stage->threads, bit = home.slot / holders * bits;
  facts[count++] = (TsHomeFact){in_tmem ? "tmem_lane" : "thread", in_tmem ? _("lane") : _("thread"),
                                home.slot % holders};
  facts[count++] = (TsHomeFact){in_tmem ? "tmem_column" : "register",
                                in_tmem ? _("column") : _("register"), bit / 32};
  if (bits < 32)
    facts[count++] = (TsHomeFact){"bit", _("from bit"), bit % 32};
  return count;
}

const char *ts_describe_homes(TsArena *arena, const TsPlacement *placement, int element) {
  int homes = ts_placement_count_homes(placement, element);
  GString *text = g_string_new(homes ? "" : _("nowhere"));
  for (int i = 0; i < MIN(homes, HOMES_NAMED); i++) {
    TsHomeFact facts[TS_MAX_HOME_FACTS];
    int count = ts_home_facts(placement->stage, ts_placement_home(placement, element, i), facts);
    int first = placement->stage->ctas == 1;
    g_string_append(text, i ? "; " : "");
    for (int f = first; f < count; f++)
      g_string_append_printf(text, "%s%s %d", f > first ? ", " : "", facts[f].title,
                             facts[f].value);
  }
  if (homes > HOMES_NAMED)
    g_string_append_printf(text, _("; and %d more"), homes - HOMES_NAMED);
  return ts_arena_adopt(arena, g_string_free(text, FALSE));
}
