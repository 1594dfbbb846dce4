#include "document/kernel-focus.h"

#include "document/kernel-faults.h"
#include "document/kernel-problems.h"

char *ts_kernel_tile_name(const TsKernelReport *report, const TsKernelTile *tile) {
  return g_strdup_printf("%s.%s:%d", tile->block.tensor, ts_storage_names[tile->storage],
                         ts_report_site(report, tile->site)->line);
}

bool ts_kernel_tile_is_called(const TsKernelReport *report, const TsKernelTile *tile,
                              const char *name) {
  g_autofree char *own = ts_kernel_tile_name(report, tile);
  return g_str_has_prefix(own, name) && strchr(".:", own[strlen(name)]);
}

void *ts_kernel_refuse_tile(const TsKernelReport *report, const char *name, GError **error) {
  g_autoptr(GString) all = g_string_new(NULL);
  for (int i = 0; i < report->n_tiles; i++) {
    g_autofree char *own = ts_kernel_tile_name(report, &report->tiles[i]);
    if (report->tiles[i].text)
      g_string_append_printf(all, "%s%s", all->len ? ", " : "", own);
  }
  if (!all->len)
    return ts_refuse(error, _("the run recovered no layout, so there is nothing to draw"));
  return ts_refuse(error, _("no tile is called '%s'; the run has %s"), name, all->str);
}

TsKernelFocus ts_kernel_focus_on_tile(const TsKernelReport *report, const TsKernelTile *tile) {
  TsKernelFocus focus = {.site = tile->site, .tile = tile};
  for (int i = report->n_conflicts; i--;)
    if (report->conflicts[i].tile == tile)
      focus.conflict = &report->conflicts[i];
  if (focus.conflict && focus.conflict->worst.walk) {
    focus.sample = &focus.conflict->worst;
    focus.site = focus.sample->site;
  }
  return focus;
}

static bool focus_on_tile(TsKernelFocus *focus, const TsKernelRun *run, const char *name,
                          GError **error) {
  const TsKernelReport *report = run->report;
  for (const TsKernelTile *tile = report->tiles; tile < report->tiles + report->n_tiles; tile++)
    if (tile->text && ts_kernel_tile_is_called(report, tile, name)) {
      *focus = ts_kernel_focus_on_tile(report, tile);
      focus->line = ts_kernel_site_line(run, focus->site, true);
      return true;
    }
  return ts_kernel_refuse_tile(report, name, error);
}

static bool focus_on_fault(TsKernelFocus *focus, const TsKernelRun *run, int number,
                           GError **error) {
  if (number > run->report->outcome.n_faults)
    return ts_refuse(error, _("the run has no fault %d"), number);
  focus->fault = &run->report->outcome.faults[number - 1];
  focus->site = focus->fault->site;
  if (focus->site >= 0)
    focus->line = ts_kernel_site_line(run, focus->site, true);
  return true;
}

/* The costliest request of the line's instructions. */
static const TsSiteSample *find_sample(const TsKernelRun *run, TsKernelLine line) {
  const TsCostTable *all = &run->report->shared;
  const TsSiteSample *worst = NULL;
  for (const TsSiteCost *cost = all->sites; cost < all->sites + all->count; cost++) {
    const TsSiteSample *sample = ts_kernel_line_has_site(run, line, cost->site)
                                     ? ts_report_sample(run->report, cost->site)
                                     : NULL;
    if (sample && (!worst || ts_cost_excess(&sample->cost) > ts_cost_excess(&worst->cost)))
      worst = sample;
  }
  return worst;
}

static const TsConflict *find_conflict(const TsKernelReport *report, const TsSiteSample *sample) {
  const TsConflict *found = NULL;
  for (int i = report->n_conflicts; ts_cost_excess(&sample->cost) && i--;) {
    const TsConflict *conflict = &report->conflicts[i];
    for (int j = 0; j < conflict->n_lines; j++)
      if (ts_sites_are_alike(report->launch->kernel, conflict->lines[j].site, sample->site) &&
          (!found || conflict->tile == sample->tile))
        found = conflict;
  }
  return found;
}

/* Like instructions make one tile, which is known by the first of them. Of an MMA's, it is D. */
static const TsKernelTile *find_tile(const TsKernelRun *run, TsKernelLine line) {
  const TsKernelReport *report = run->report;
  int site = ts_kernel_line_facts(run, line)->site;
  const TsKernelTile *found = NULL;
  for (const TsKernelTile *tile = report->tiles; tile < report->tiles + report->n_tiles; tile++) {
    if (!tile->text)
      continue;
    if (line.file != TS_PTX_FILE) {
      if (ts_kernel_line_has_site(run, line, tile->site) &&
          (!found || (tile->site == found->site && tile->holding == TS_MMA_D)))
        found = tile;
    } else if (tile->site <= site && (!found || tile->site >= found->site)) {
      int between = 0;
      for (int other = tile->site; other <= site; other++)
        between += ts_sites_are_alike(run->launch->kernel, other, site);
      if (ts_sites_are_alike(run->launch->kernel, tile->site, site) && between <= tile->n_sites)
        found = tile;
    }
  }
  return found;
}

static bool focus_on_line(TsKernelFocus *focus, const TsKernelRun *run, const char *name,
                          GError **error) {
  const TsKernelReport *report = run->report;
  if (!ts_kernel_line_parse(run, name, &focus->line, error))
    return false;
  const TsLineFacts *facts = ts_kernel_line_facts(run, focus->line);
  if (!facts->n_sites)
    return true;
  for (int i = report->n_mmas; i--;)
    if (ts_kernel_line_has_site(run, focus->line, report->mmas[i].site))
      focus->mma = &report->mmas[i];
  focus->difference = ts_kernel_find_difference(run, focus->line);
  focus->sample = find_sample(run, focus->line);
  if (focus->sample) {
    focus->conflict = find_conflict(report, focus->sample);
    focus->tile = focus->sample->walk ? focus->sample->tile : NULL;
  } else {
    focus->tile = find_tile(run, focus->line);
  }
  focus->site = focus->sample ? focus->sample->site : focus->tile ? focus->tile->site : facts->site;
  return true;
}

bool ts_kernel_focus_init(TsKernelFocus *focus, const TsKernelRun *run, const TsKernelView *view,
                          GError **error) {
  *focus = (TsKernelFocus){.site = -1};
  bool is_found = view->fault  ? focus_on_fault(focus, run, view->fault, error)
                  : view->line ? focus_on_line(focus, run, view->line, error)
                               : !view->tile || focus_on_tile(focus, run, view->tile, error);
  if (is_found && view->fix && (!focus->conflict || view->fix > focus->conflict->n_fixes))
    is_found = ts_refuse(error, _("there is no fix %d for it"), view->fix);
  else if (is_found && view->fix)
    focus->fix = &focus->conflict->fixes[view->fix - 1];
  if (focus->fix || (focus->difference && !focus->difference->differing_lanes))
    focus->difference = NULL;
  if (!is_found)
    *focus = (TsKernelFocus){.site = -1};
  focus->is_machine = focus->fault ? !ts_fault_has_figure(focus->fault)
                                   : !focus->tile && !focus->sample && !focus->difference;
  return is_found;
}
