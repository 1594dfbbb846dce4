#include "document/kernel-differences.h"

#include "figure/scene/accesses.h"

#define WORD 4

/* Without their CTAs' ranks. */
static TsAddresses addresses_of(const TsLogged *request) {
  TsAddresses addresses = {request->lanes};
  for (int lane = 0; lane < TS_WARP; lane++)
    addresses.at[lane] = request->at[lane] & ((1 << TS_RANK_SHIFT) - 1);
  return addresses;
}

TsSurface ts_difference_surface(TsArena *arena, const TsKernelReport *report,
                                const TsSiteCheck *difference) {
  TsAddresses measured = addresses_of(&difference->first_measured),
              simulated = addresses_of(&difference->first_simulated);
  TsRange one = ts_addresses_span(&measured, WORD), other = ts_addresses_span(&simulated, WORD);
  return ts_surface_of_words(arena, report->launch->kernel, TS_IN_SHARED,
                             (TsRange){MIN(one.start, other.start), MAX(one.end, other.end)}, WORD);
}

/* Each lane is drawn on its first word, and those that differ are marked. */
static TsSpotlight *light(const TsSurface *surface, const TsMapping *mapping,
                          const TsLogged *request, uint32_t lanes, uint32_t differing) {
  TsAddresses addresses = addresses_of(request);
  addresses.active &= lanes;
  TsSpotlight *spotlight = ts_surface_light_lanes(surface, mapping, &(TsMemoryOp){.bytes = WORD},
                                                  &addresses, &(TsCost){0}, TS_ALL_PHASES);
  spotlight->marks_differences = true;
  for (int i = 0; i < spotlight->n_groups; i++)
    spotlight->groups[i].is_wrong = spotlight->groups[i].lanes & differing;
  return spotlight;
}

TsScene *ts_difference_scene(const TsKernelReport *report, const TsSiteCheck *difference,
                             TsDocument *document, TsStyle style, GError **error) {
  g_autoptr(TsArena) arena = ts_arena_new();
  TsSurface surface = ts_difference_surface(arena, report, difference);
  const TsMapping *mapping = document->parts->mapping;
  const TsLogged *requests[] = {&difference->first_measured, &difference->first_simulated};
  TsAccessSide sides[] = {{report->launch->measurement->device ? _("Measured") : _("In the trace")},
                          {_("Simulated")}};
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(int64_t));
  for (int i = 0; i < 2; i++) {
    sides[i].caption = requests[i]->lanes ? ts_format(arena, _("CTA %d, warp %d"), requests[i]->cta,
                                                      requests[i]->warp)
                                          : _("no such request");
    sides[i].spotlight = ts_arena_adopt(
        arena, light(&surface, mapping, requests[i], UINT32_MAX, difference->differing_lanes));
    g_autofree TsSpotlight *differing =
        light(&surface, mapping, requests[i], difference->differing_lanes, 0);
    g_array_append_vals(all, differing->numbers, (guint)differing->count);
  }
  g_autofree TsSpotlight *centre =
      ts_spotlight_of_elements((int64_t *)(void *)all->data, (int)all->len, mapping);
  style.color = style.color == TS_COLOR_AUTO ? TS_COLOR_BANK : style.color;
  TsScene *scene = ts_scene_new_accesses(document, sides, 2, centre, &style, error);
  if (!scene)
    return NULL;
  scene->title = ts_format(scene->arena, "%s · %s", ts_report_op(report, difference->site),
                           ts_report_where(report, difference->site));
  scene->subtitle = ts_format(scene->arena, _("%s. %s.\n%s"), report->check->source,
                              ts_surface_describe(arena, &surface, report->launch->kernel),
                              ts_site_check_text(arena, difference));
  return scene;
}
