#include "figure/scene/scene.h"

#include <stdlib.h>

#define LONGEST_UNCUT 32 /* in cells, of which a merged run is one */
#define SHORTEST_CUT 16

static size_t size_for(int count) {
  return sizeof(TsSpotlight) + 2 * sizeof(int64_t) * (size_t)count;
}

static int compare_numbers(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static TsLaneGroup *find_group(TsSpotlight *self, const TsIssue *issue, int lane) {
  for (TsLaneGroup *group = self->groups; group < self->groups + self->n_groups; group++)
    if (issue->addresses.at[__builtin_ctz(group->lanes)] == issue->addresses.at[lane])
      return group;
  return NULL;
}

static TsSpotlight *find_targets(TsSpotlight *self, const TsMapping *mapping) {
  int64_t *targets = self->numbers + self->count;
  for (int i = 0; i < self->count; i++)
    targets[i] = ts_mapping_at(mapping, self->numbers[i]);
  qsort(targets, (size_t)self->count, sizeof *targets, compare_numbers);
  return self;
}

TsSpotlight *ts_spotlight_new(const TsIssue *issue, const TsWalk *walk, const TsMapping *mapping,
                              int phase) {
  TsSpotlight *self = g_malloc0(size_for(TS_WARP * walk->vector));
  self->has_fault = issue->faulty_lane >= 0;
  uint32_t wrong = self->has_fault ? 1U << issue->faulty_lane : 0;
  uint32_t lanes = self->has_fault ? wrong : issue->lanes.active;
  for (int i = 0; i < issue->cost.n_phases; i++) {
    const TsPhase *served = &issue->cost.phases[i];
    lanes = i == phase ? served->lanes : lanes;
    wrong |= served->colliding;
    self->banks |= i == phase || phase == TS_ALL_PHASES ? served->banks : 0;
  }
  for (int lane = 0; lane < TS_WARP; lane++) {
    if (!ts_has_lane(lanes, lane))
      continue;
    TsLaneGroup *group = find_group(self, issue, lane);
    if (!group) {
      group = &self->groups[self->n_groups++];
      group->first = self->count;
      for (int v = 0; v < walk->vector; v++)
        if (issue->lanes.elements[lane][v] != TS_OUTSIDE)
          self->numbers[self->count++] = issue->lanes.elements[lane][v];
      group->count = self->count - group->first;
    }
    group->lanes |= 1U << lane;
    group->is_wrong |= ts_has_lane(wrong, lane);
  }
  return find_targets(self, mapping);
}

TsSpotlight *ts_spotlight_of_elements(const int64_t *elements, int count,
                                      const TsMapping *mapping) {
  TsSpotlight *self = g_malloc0(size_for(count));
  for (; self->count < count; self->count++)
    self->numbers[self->count] = elements[self->count];
  return find_targets(self, mapping);
}

const TsSpotlight *ts_spotlight_copy(TsArena *arena, const TsSpotlight *spotlight) {
  return spotlight ? ts_arena_copy(arena, spotlight, size_for(spotlight->count)) : NULL;
}

bool ts_spotlight_has(const TsSpotlight *spotlight, int64_t target) {
  const int64_t *targets = spotlight->numbers + spotlight->count;
  return spotlight->count && target >= targets[0] && target <= targets[spotlight->count - 1] &&
         bsearch(&target, targets, (size_t)spotlight->count, sizeof *targets, compare_numbers);
}

void ts_scene_set_spotlight(TsScene *scene, const TsPart *part, const TsSpotlight *spotlight) {
  const TsSpotlight *copy = ts_spotlight_copy(scene->arena, spotlight);
  TsPlot *plot;
  for (int i = 0; (plot = ts_scene_plot(scene, i)); i++)
    if (!part || plot->part == part) {
      plot->spotlight = part ? copy : NULL;
      if (plot->recolors_for_banks)
        ts_coloring_init(&plot->coloring, plot->spotlight ? TS_COLOR_CHUNK : TS_COLOR_VECTOR,
                         plot->grid.mapping, scene->theme);
    }
}

/* Keeps the smallest aligned stretch, a power of two long, that holds @low to @high. */
static bool cut(TsGrid *grid, int axis, int64_t low, int64_t high, int64_t shortest) {
  TsGridAxis *line = &grid->axes[axis];
  int64_t length = shortest;
  while (length < line->structure.size && low / length != high / length)
    length *= 2;
  if (length >= line->structure.size)
    return false;
  int64_t start = low / length * length;
  for (TsTier *tier = line->tiers; tier < line->tiers + 2; tier++)
    if (tier->span && length % tier->span != 0 && tier->span % length != 0)
      return false;
  for (TsTier *tier = line->tiers; tier < line->tiers + 2; tier++)
    tier->first += start * tier->step;
  grid->first += start * line->step;
  line->structure.size = MIN(length, line->structure.size - start);
  /* Lines are counted from the first cell, so only those that repeat from there stay. */
  TsAxis whole = line->structure;
  line->structure.n_levels = 0;
  for (int i = 0; i < whole.n_levels; i++)
    if (start % whole.levels[i] == 0)
      ts_axis_add_level(&line->structure, whole.levels[i]);
  return true;
}

static void crop(TsPlot *plot, TsArena *arena) {
  TsGrid *grid = &plot->grid;
  TsGridPosition low = ts_grid_find(grid, plot->spotlight->numbers[0]), high = low;
  for (int i = 1; i < plot->spotlight->count; i++) {
    TsGridPosition position = ts_grid_find(grid, plot->spotlight->numbers[i]);
    if (position.panel != low.panel)
      return;
    for (int a = 0; a < 2; a++) {
      low.at[a] = MIN(low.at[a], position.at[a]);
      high.at[a] = MAX(high.at[a], position.at[a]);
    }
  }
  bool is_cut = grid->n_panels > 1;
  grid->first += low.panel * grid->axes[TS_X].structure.size * grid->axes[TS_Y].structure.size;
  grid->n_panels = grid->axes[TS_X].panels = grid->axes[TS_Y].panels = 1;
  for (int a = 0; a < 2; a++) {
    int64_t merged = plot->shrinks && a == grid->run_axis ? grid->run : 1;
    if ((a == TS_Y || !plot->is_memory) && grid->axes[a].structure.size > LONGEST_UNCUT * merged)
      is_cut |= cut(grid, a, low.at[a], high.at[a], SHORTEST_CUT / (merged > 1 ? 2 : 1) * merged);
  }
  plot->is_cropped = is_cut;
  if (is_cut && ts_matrix_rank(grid->mapping) > 2 && !plot->is_memory)
    plot->caption = ts_format(arena, _("a part of panel %" PRId64), low.panel);
  else if (is_cut)
    plot->caption = ts_format(arena, _("a part: %s"), plot->caption);
}

void ts_scene_crop_to_spotlight(TsScene *scene) {
  TsPlot *plot;
  for (int i = 0; (plot = ts_scene_plot(scene, i)); i++)
    if (plot->spotlight && plot->spotlight->count)
      crop(plot, scene->arena);
}
