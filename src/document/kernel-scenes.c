#include "document/kernel-scenes.h"

#include "analysis/facts.h"
#include "document/kernel-differences.h"
#include "document/kernel-faults.h"
#include "document/kernel-words.h"
#include "figure/machine/machine.h"

#define MOST_SCENES 12

/* Whether the fix is a layout of the tile that is drawn, and not of its buffer as plain lines. */
static bool draws_fix(const TsKernelFocus *focus) {
  return focus->fix && focus->tile && focus->tile == focus->conflict->tile &&
         focus->conflict->worst.walk;
}

static TsSurface choose_surface(TsArena *arena, const TsKernelReport *report,
                                const TsKernelFocus *focus) {
  const TsKernelTile *tile = focus->tile;
  const TsSiteSample *sample = focus->sample;
  if (focus->fault)
    return ts_fault_surface(arena, report, focus->fault);
  if (focus->difference)
    return ts_difference_surface(arena, report, focus->difference);
  if (!sample || draws_fix(focus))
    return (TsSurface){draws_fix(focus) ? focus->fix->text : tile->text, tile->dtype, tile->storage,
                       .tile = tile};
  TsRange bytes = ts_addresses_span(&sample->addresses, sample->op.bytes);
  TsSurface stage = tile ? ts_surface_of_stage(arena, tile, bytes.start) : (TsSurface){0};
  return stage.text && bytes.end <= stage.origin + TS_LINE_BYTES + tile->bytes
             ? stage
             : ts_surface_of_words(arena, report->launch->kernel, TS_IN_SHARED, bytes,
                                   MIN(sample->op.bytes, 4));
}

/* The real addresses; or under a fix, those that the same elements would have. A request with a
 * conflict shows its worst phase alone. Returns the cost in words. */
static const char *light_lanes(TsScene *scene, const TsSurface *surface,
                               const TsKernelFocus *focus) {
  const TsPart *part = scene->documents[0]->parts;
  const TsSiteSample *sample = focus->sample;
  g_autofree TsIssue *issue = g_new(TsIssue, 1);
  if (draws_fix(focus) && !ts_issue(issue, sample->walk, part->mapping, 0, NULL))
    return _("Under it, ptxas no longer merges these accesses.");
  const TsCost *cost = draws_fix(focus) ? &issue->cost : &sample->cost;
  bool is_costly = ts_cost_excess(&sample->cost) > 0;
  int phase =
      is_costly ? MIN(ts_cost_worst_phase(&sample->cost), cost->n_phases - 1) : TS_ALL_PHASES;
  g_autofree TsSpotlight *spotlight =
      draws_fix(focus) ? ts_spotlight_new(issue, sample->walk, part->mapping, phase)
                       : ts_surface_light_lanes(surface, part->mapping, &sample->op,
                                                &sample->addresses, cost, phase);
  ts_scene_set_spotlight(scene, part, spotlight);
  const char *verdict = ts_cost_verdict(scene->arena, &sample->op, cost);
  if (sample->caveat)
    verdict = ts_format(scene->arena, "%s (%s)", verdict, sample->caveat);
  return is_costly && cost->phases[phase].colliding
             ? ts_format(scene->arena, _("%s. %s."), verdict,
                         ts_phase_text(scene->arena, &cost->phases[phase]))
             : ts_format(scene->arena, _("%s."), verdict);
}

/* A layout counts threads, lanes and columns from its own first. */
static const char *describe(TsArena *arena, const TsKernelTile *tile, const TsMapping *mapping) {
  const char *text = ts_format(arena, "%s · %s", tile->text, ts_describe_mapping(arena, mapping));
  if (tile->storage == TS_IN_TMEM && *tile->starts)
    return ts_format(arena, _("%s · counted from lane %d, column %d"), text,
                     *tile->starts / TS_TMEM_LANE_BYTES, *tile->starts % TS_TMEM_LANE_BYTES / 4);
  if (tile->storage == TS_IN_REGISTERS && tile->last_thread >= tile->n_threads)
    return ts_format(arena, _("%s · T0 to T%d are among the CTA's threads %d-%d"), text,
                     tile->n_threads - 1, tile->first_thread, tile->last_thread);
  return text;
}

static TsStyle suit_style(TsStyle style, const TsSurface *surface, const TsSiteSample *sample) {
  if (surface->storage != TS_IN_SHARED)
    return style;
  if (!surface->tile)
    style.views = TS_VIEW_MEMORY;
  if (style.color == TS_COLOR_AUTO)
    style.color = !sample || sample->op.bytes >= 16 ? TS_COLOR_CHUNK : TS_COLOR_BANK;
  if (style.merge == TS_MERGE_AUTO)
    style.merge = sample ? MAX(sample->op.bytes * 8 / surface->dtype.bits, 1) : TS_MERGE_NATURAL;
  return style;
}

/* A tile, or a request's lanes. What is said of the lanes is the scene's caption. */
static TsScene *draw(const TsKernelReport *report, const TsKernelFocus *focus, TsDocument *document,
                     TsStyle style, GError **error) {
  static const char *const titles[] = {N_("%s in registers · %s · simulated"),
                                       N_("%s in shared memory · %s · simulated"),
                                       N_("%s in tensor memory · %s · simulated")};
  g_autoptr(TsArena) arena = ts_arena_new();
  TsSurface surface = choose_surface(arena, report, focus);
  const TsKernelTile *tile = surface.tile;
  const TsSiteSample *sample = focus->sample;
  style = suit_style(style, &surface, sample);
  TsScene *scene = ts_scene_new(document, &style, error);
  if (!scene)
    return NULL;
  const char *where = ts_report_where(report, focus->site);
  /* A request may be of a later stage than the one whose block the tile names. */
  const char *name = !tile ? NULL : sample ? tile->block.tensor : tile->block.text;
  scene->title = draws_fix(focus)
                     ? ts_format(scene->arena, _("%s with the fix · %s · predicted"), name, where)
                 : tile ? ts_format(scene->arena, _(titles[tile->storage]), name, where)
                        : ts_format(scene->arena, _("Shared memory · %s · simulated"), where);
  scene->subtitle = draws_fix(focus)
                        ? ts_format(scene->arena, "%s · %s", focus->fix->text, focus->fix->summary)
                    : tile ? describe(scene->arena, tile, document->parts->mapping)
                           : ts_surface_describe(scene->arena, &surface, report->launch->kernel);
  /* A map of tensor memory would have this tile alone, and at column 0. */
  for (int i = 0; (surface.storage == TS_IN_TMEM || sample) && i < scene->n_sheets; i++)
    scene->sheets[i].n_insets = 0;
  TsPlot *plot;
  for (int i = 0; report->launch->launch.is_rubin && (plot = ts_scene_plot(scene, i)); i++)
    if (surface.storage == TS_IN_TMEM && plot->is_memory)
      plot->caption = ts_format(scene->arena, _("%" PRId64 " of sm_107's 576 columns"),
                                plot->grid.mapping->tmem.columns);
  if (sample)
    scene->caption =
        ts_format(scene->arena, _("`%s`, warp %d: %s"), ts_report_op(report, sample->site),
                  sample->warp, light_lanes(scene, &surface, focus));
  return scene;
}

static TsDocument *open_focus(const TsKernelReport *report, const TsKernelFocus *focus,
                              GError **error) {
  g_autoptr(TsArena) arena = ts_arena_new();
  TsSurface surface = choose_surface(arena, report, focus);
  return ts_surface_open(&surface, error);
}

/* The machine draws no layout, but every scene has a document, for its title. */
static TsDocument *open_blank(GError **error) {
  return ts_surface_open(&(TsSurface){"1:1"}, error);
}

TsDocument *ts_kernel_document(const TsKernelRun *run, const TsKernelFocus *focus, GError **error) {
  return focus->is_machine ? open_blank(error) : open_focus(run->report, focus, error);
}

int ts_kernel_focus_step(const TsKernelReport *report, const TsKernelFocus *focus) {
  const TsTimeline *timeline = report->timeline;
  /* An event stands for several instructions, and names only one. */
  for (int i = 0; focus->fault && i < timeline->n_events; i++)
    if (g_strcmp0(timeline->events[i].fault, focus->fault->message) == 0)
      return i + 1;
  for (int i = 0; focus->site >= 0 && i < timeline->n_events; i++)
    if (timeline->events[i].site == focus->site && (!focus->fault || timeline->events[i].fault))
      return i + 1;
  return focus->fault ? timeline->n_events : 0;
}

TsScene *ts_kernel_machine(const TsKernelReport *report, int step, const char *element,
                           const TsStyle *style, GError **error) {
  g_autoptr(TsDocument) document = open_blank(error);
  if (!document)
    return NULL;
  document->title =
      ts_format(document->arena, "%s · %s",
                ts_words_name((TsWords){report, document->arena}, report->launch->kernel->name),
                ts_ptx_module_target(report->launch->module));
  document->expression = ts_format(document->arena, _("%s · simulated"), document->title);
  const char *facts =
      ts_format(document->arena,
                report->timeline->n_ctas > 1 ? _("Simulated: the cluster of CTA (%d,%d,%d).")
                                             : _("Simulated: CTA (%d,%d,%d)."),
                report->cta[0], report->cta[1], report->cta[2]);
  /* In a run of the whole grid, a fault may be another cluster's. */
  if (report->outcome.n_faults && report->n_clusters == 1)
    facts = ts_format(document->arena, _("%s It has a fault at %s."), facts,
                      ts_report_where(report, MAX(report->outcome.faults->site, 0)));
  g_autoptr(TsScene) scene = ts_scene_new_machine(document, report->timeline, step, facts, style);
  return ts_machine_follow(scene, element, error) ? g_steal_pointer(&scene) : NULL;
}

TsScene *ts_kernel_scene(const TsKernelRun *run, const TsKernelFocus *focus, TsDocument *document,
                         TsStyle style, GError **error) {
  if (focus->fault)
    return ts_fault_scene(run->report, focus->fault, document, style, error);
  if (focus->difference)
    return ts_difference_scene(run->report, focus->difference, document, style, error);
  TsScene *scene = draw(run->report, focus, document, style, error);
  if (!scene || !focus->sample)
    return scene;
  ts_scene_crop_to_spotlight(scene);
  /* The caption is the user's here. */
  g_autofree char *plain = ts_prose_plain(g_steal_pointer(&scene->caption));
  scene->subtitle = ts_format(scene->arena, "%s\n%s", scene->subtitle, plain);
  if (focus->fix && !draws_fix(focus))
    scene->subtitle = ts_format(scene->arena, _("%s This is without the fix."), scene->subtitle);
  return scene;
}

/* A tile's first rows show its pattern, and all of them would take pages. */
static void crop_to_corner(TsScene *scene) {
  const TsPart *part = scene->documents[0]->parts;
  g_autofree TsSpotlight *corner = ts_spotlight_of_elements((int64_t[]){0}, 1, part->mapping);
  ts_scene_set_spotlight(scene, part, corner);
  ts_scene_crop_to_spotlight(scene);
  ts_scene_set_spotlight(scene, NULL, NULL);
}

static TsScene *draw_for_export(const TsKernelReport *report, const TsKernelTile *tile,
                                TsStyle style, bool is_whole, GError **error) {
  TsKernelFocus focus = ts_kernel_focus_on_tile(report, tile);
  if (tile->storage == TS_IN_SHARED && style.views == TS_VIEW_LOGICAL)
    style.views = TS_VIEW_BOTH;
  g_autoptr(TsDocument) document = open_focus(report, &focus, error);
  /* Scale factors that are stored in blocks would be thousands of small panels. */
  if (document && tile->storage == TS_IN_TMEM && style.views == TS_VIEW_LOGICAL &&
      ts_matrix_rank(document->parts->mapping) > 3)
    style.views = TS_VIEW_MEMORY;
  TsScene *scene = document ? draw(report, &focus, document, style, error) : NULL;
  if (scene && !is_whole && tile->storage == TS_IN_SHARED)
    (focus.sample ? ts_scene_crop_to_spotlight : crop_to_corner)(scene);
  if (scene && focus.sample && focus.conflict->n_fixes)
    scene->caption = ts_format(
        scene->arena,
        _("%s Under `%s`, the buffer's accesses take %" PRId64 " wavefronts, not %" PRId64 "."),
        scene->caption, focus.conflict->fixes->text, focus.conflict->fixes->after.actual,
        focus.conflict->before.actual);
  return scene;
}

/* The first request of each source line whose addresses on the GPU differ. */
static bool add_differences(GPtrArray *scenes, const TsKernelReport *report, TsStyle style,
                            GError **error) {
  const TsSiteCheck *last = NULL;
  style.views = style.views == TS_VIEW_LOGICAL ? TS_VIEW_BOTH : style.views;
  for (int i = 0; i < report->check->n_sites && scenes->len < MOST_SCENES / 3; i++) {
    const TsSiteCheck *site = &report->check->sites[i];
    if (site->match != TS_MATCH_DIFFERENT ||
        (last && ts_sites_are_alike(report->launch->kernel, last->site, site->site)))
      continue;
    last = site;
    g_autoptr(TsDocument) document =
        open_focus(report, &(TsKernelFocus){.difference = site}, error);
    TsScene *scene = document ? ts_difference_scene(report, site, document, style, error) : NULL;
    if (!scene)
      return false;
    g_ptr_array_add(scenes, scene);
  }
  return true;
}

GPtrArray *ts_kernel_draw(const TsKernelReport *report, const char *choice, const TsStyle *style,
                          bool is_whole, GError **error) {
  g_autoptr(GPtrArray) scenes = g_ptr_array_new_with_free_func((GDestroyNotify)ts_scene_free);
  if (report->check && !choice && !add_differences(scenes, report, *style, error))
    return NULL;
  bool has_memory = false;
  for (int i = 0; i < report->n_tiles && scenes->len < MOST_SCENES; i++) {
    const TsKernelTile *tile = &report->tiles[i];
    bool is_held = tile->storage == TS_IN_REGISTERS;
    if (!tile->text || (choice && !ts_kernel_tile_is_called(report, tile, choice)) ||
        (is_held && has_memory))
      continue;
    has_memory |= !is_held;
    TsScene *scene = draw_for_export(report, tile, *style, is_whole, error);
    if (!scene)
      return NULL;
    g_ptr_array_add(scenes, scene);
  }
  return scenes->len ? g_steal_pointer(&scenes) : ts_kernel_refuse_tile(report, choice, error);
}
