#include "figure/scene/overlay.h"

#include "figure/machine/machine.h"
#include "figure/scene/label.h"
#include "figure/scene/scene-build.h"

typedef struct {
  TsDocument document;
  const TsOverlay *overlay;
} Document;

static int index_of(const TsPart *part) {
  return ts_stage_index(ts_part_stage(part)->operand, ts_part_stage(part)->kind);
}

bool ts_overlay_view_parse(TsOverlayView *view, const TsTrace *trace, const char *name,
                           GError **error) {
  view->stage = name && g_ascii_strcasecmp(name, "path") == 0 ? TS_PATH : TS_OVERVIEW;
  return !name || view->stage == TS_PATH || g_ascii_strcasecmp(name, "overview") == 0 ||
         (view->stage = ts_trace_find_stage(trace, name, error)) >= 0;
}

const char *ts_overlay_view_name(TsOverlayView view) {
  return view.stage >= 0 ? ts_stage_name(view.stage) : view.stage == TS_PATH ? "path" : "overview";
}

static void add_part(TsDocument *document, const TsOverlay *overlay, TsOverlayView view, int index,
                     int cta, TsPart part) {
  const TsVerdict *verdict = &overlay->stages[index];
  part.mapping = ts_placement_mapping(
      document->arena, view.shows_predicted ? verdict->predicted : verdict->observed, cta);
  document->parts[document->n_parts++] = part;
}

static const char *describe_tile(TsStageKind kind) {
  static const char *const captions[] = {
      N_("the offset of each element in shared memory"),
      N_("the element that the tensor core reads for each place"),
      N_("the lane and column of each element"), N_("the thread and value that hold each element")};
  return _(captions[kind]);
}

static void add_memories(TsDocument *document, const TsOverlay *overlay, TsOverlayView view,
                         int index) {
  const TsStage *stage = overlay->stages[index].observed->stage;
  bool is_split = stage->ctas > 1 && stage->kind != TS_STAGE_TMEM;
  for (int cta = 0; stage->kind != TS_STAGE_READ && cta <= is_split; cta++)
    add_part(document, overlay, view, index, is_split ? cta : TS_WHOLE,
             (TsPart){is_split
                          ? ts_format(document->arena, "%s, CTA %d", ts_stage_title(index), cta)
                          : ts_stage_title(index)});
}

/* The tensor core's reads have no owner to show, so the overview has where they come from. */
static int overview_stage(const TsTrace *trace, int operand) {
  int index = ts_trace_last_stage(trace, operand);
  return index % TS_N_STAGE_KINDS == TS_STAGE_READ ? ts_trace_previous_stage(trace, index) : index;
}

static const char *describe_view(TsArena *arena, const TsOverlay *overlay, TsOverlayView view) {
  const char *source = view.shows_predicted ? ts_format(arena, _("The prediction, against: %s"),
                                                        overlay->trace->source)
                                            : overlay->trace->source;
  if (view.stage < 0)
    return ts_format(arena, _("%s. %s"), source, ts_overlay_summary(arena, overlay));
  const TsVerdict *verdict = &overlay->stages[view.stage];
  int elements = ts_stage_elements(verdict->observed->stage);
  return verdict->mismatches ? ts_format(arena, _("%s. %s: %d of %d elements differ from %s"),
                                         source, ts_stage_name(view.stage), verdict->mismatches,
                                         elements, verdict->expression)
                             : ts_format(arena, _("%s. %s: all %d elements agree with %s"), source,
                                         ts_stage_name(view.stage), elements, verdict->expression);
}

/* A saved selection counts these: A and B each in global memory, in shared memory and as the MMA
 * takes it, and D where it is summed and in the epilogue. */
static void add_places(TsDocument *document, const TsOverlay *overlay, TsOverlayView view) {
  static const char *const names[] = {"A", "B", "D"};
  for (int operand = 0; operand < TS_N_GEMM_OPERANDS; operand++) {
    int last = ts_trace_last_stage(overlay->trace, operand);
    int first = operand == TS_GEMM_D ? ts_trace_previous_stage(overlay->trace, last)
                                     : ts_stage_index(operand, TS_STAGE_SHARED);
    for (int place = operand == TS_GEMM_D; place < 3; place++)
      add_part(document, overlay, view, place < 2 && first >= 0 ? first : last, TS_WHOLE,
               (TsPart){names[operand]});
  }
}

TsDocument *ts_overlay_document(const TsOverlay *overlay, TsOverlayView view) {
  static const char *const names[] = {"A", "B", "D"};
  const TsTrace *trace = overlay->trace;
  view.shows_predicted &= view.stage != TS_PATH;
  TsArena *arena = ts_arena_new();
  ts_arena_hold(arena, overlay->arena);
  TsObject *object = ts_object_new(arena, TS_OBJECT_OTHER, trace->title);
  object->caption = describe_view(arena, overlay, view);
  Document *self = ts_new(arena, Document, 1);
  self->overlay = overlay;
  TsDocument *document = &self->document;
  *document = (TsDocument){arena,
                           ts_value_object(arena, object),
                           .source = "",
                           .title = trace->title,
                           .expression = ts_format(arena, "%s. %s", trace->title, trace->source),
                           .type_is_fixed = true};
  if (view.stage == TS_PATH) {
    add_places(document, overlay, view);
    return document;
  }
  if (view.stage < 0) {
    for (int operand = 0; operand < TS_N_GEMM_OPERANDS; operand++) {
      int index = overview_stage(trace, operand);
      add_part(document, overlay, view, index, TS_WHOLE,
               (TsPart){names[operand], ts_stage_title(index), TS_ROLE_A + operand});
    }
    return document;
  }
  const TsStage *stage = trace->observed[view.stage]->stage;
  const char *caption = describe_tile(stage->kind);
  if (stage->ctas > 1)
    caption =
        ts_format(arena, _("%s; CTA 1 has the rows from %d"), caption, ts_stage_cta_rows(stage));
  add_part(document, overlay, view, view.stage, TS_WHOLE, (TsPart){names[stage->operand], caption});
  int previous = ts_trace_previous_stage(trace, view.stage);
  if (previous >= 0)
    add_memories(document, overlay, view, previous);
  add_memories(document, overlay, view, view.stage);
  return document;
}

/* The overview marks an element that differs at any stage of its operand. */
static const bool *differences(TsArena *arena, const TsOverlay *overlay, const TsPart *part) {
  const TsStage *stage = ts_part_stage(part);
  bool *differs = NULL;
  for (TsStageKind kind = 0; kind < TS_N_STAGE_KINDS; kind++) {
    const TsVerdict *verdict = &overlay->stages[ts_stage_index(stage->operand, kind)];
    if (!verdict->mismatches || (part->role == TS_ROLE_ALONE && kind != stage->kind))
      continue;
    differs = differs ? differs : ts_new(arena, bool, ts_stage_elements(stage));
    for (int element = 0; element < ts_stage_elements(stage); element++)
      differs[element] |= verdict->differs[element];
  }
  return differs;
}

/* A plot of @part, with its mismatches marked. */
static TsPlot *add_plot(TsScene *scene, TsSheet *sheet, const TsPart *part, TsStyle style,
                        bool is_memory, bool transposed, GError **error) {
  const TsOverlay *overlay = ((const Document *)scene->documents[0])->overlay;
  const TsPlacement *placement = ts_placement_of(part->mapping);
  bool shows_reads = placement->stage->kind == TS_STAGE_READ;
  bool colors_vectors = shows_reads && style.color == TS_COLOR_AUTO;
  if (style.color == TS_COLOR_AUTO && (shows_reads || placement->stage->kind == TS_STAGE_TMEM))
    style.color = shows_reads ? TS_COLOR_TILE : TS_COLOR_WARP;
  /* TMA and descriptors move 16-byte vectors whole. */
  if (style.merge == TS_MERGE_AUTO && ts_stage_is_in_shared(placement->stage->kind))
    style.merge = TS_MERGE_NATURAL;
  TsPlot *plot = ts_scene_add_plot(scene, sheet, part, scene->documents[0]->arena, &style,
                                   is_memory || shows_reads, transposed, error);
  if (!plot)
    return NULL;
  plot->heading = part->name;
  plot->caption = part->caption ? part->caption : plot->caption;
  /* A and B have ramps of their own. */
  if (plot->overview.mode == TS_COLOR_OFFSET && part->role != TS_ROLE_ALONE)
    plot->overview.title = ts_format(scene->arena, "%s: %s", part->name, plot->overview.title);
  if (colors_vectors)
    plot->coloring.title = plot->overview.title = _("16-byte vector of the tile");

  /* The grid counts on every element having as many owners as the first, which a table need not. */
  bool shows_slots = is_memory || shows_reads;
  plot->grid.has_padding = shows_slots ? placement->has_empty_slot || plot->grid.has_padding
                                       : placement->has_missing_element;
  plot->grid.has_sharing =
      plot->grid.by_target && (shows_slots ? placement->max_elements : placement->max_homes) > 1;
  ts_label_measure(&plot->grid, plot->label_ems);
  const bool *differs = differences(scene->arena, overlay, part);
  const TsVerdict *verdict = &overlay->stages[index_of(part)];
  const TsPlacement *other =
      placement == verdict->observed ? verdict->predicted : verdict->observed;
  if (differs)
    plot->rival = shows_reads ? ts_placement_mapping(scene->arena, other, TS_WHOLE)
                              : ts_placement_mask(scene->arena, part->mapping, differs);
  plot->comparison = ts_new(scene->arena, TsComparison, 1); /* with no differences to pin */
  return plot;
}

static bool add_overview(TsScene *scene, const TsStyle *style, GError **error) {
  TsSheet *sheet = ts_scene_add_sheet(scene);
  TsStyle logical = *style;
  logical.views = TS_VIEW_LOGICAL;
  for (int operand = 0; operand < TS_N_GEMM_OPERANDS; operand++)
    if (!add_plot(scene, sheet, &scene->documents[0]->parts[operand], logical, false,
                  operand == TS_GEMM_B, error))
      return false;
  ts_sheet_place_plots(sheet, true);
  return true;
}

static int64_t link_in_operand(const TsScene *scene G_GNUC_UNUSED, const TsPlot *plot,
                               TsPick pick) {
  return ts_part_stage(plot->part)->operand == ts_part_stage(pick.part)->operand
             ? ts_element_at_place(plot->part->mapping,
                                   ts_place_of(pick.part->mapping, pick.element))
             : -1;
}

static bool add_stage(TsScene *scene, const TsStyle *style, GError **error) {
  const TsDocument *document = scene->documents[0];
  const TsPart *tile = document->parts, *last = &document->parts[document->n_parts - 1];
  scene->link = link_in_operand;
  if (style->views & TS_VIEW_LOGICAL &&
      !add_plot(scene, ts_scene_add_sheet(scene), tile, *style, false,
                tile->mapping->first_across != style->transposed, error))
    return false;
  TsSheet *sheet = NULL;
  for (const TsPart *part = tile + 1; style->views & TS_VIEW_MEMORY && part <= last; part++) {
    if (style->views == TS_VIEW_MEMORY && index_of(part) != index_of(last))
      continue;
    if (!sheet || index_of(part) != index_of(part - 1))
      sheet = ts_scene_add_sheet(scene);
    /* A memory with no tile of its own beside it is coloured as it would be alone. */
    TsStyle own = *style;
    own.views = index_of(part) == index_of(tile) ? style->views : TS_VIEW_MEMORY;
    if (!add_plot(scene, sheet, part, own, true, false, error))
      return false;
    ts_sheet_place_plots(sheet, false);
  }
  return true;
}

static void follow_selection(TsScene *scene) {
  TsPick pick = scene->selection;
  g_autofree char *element = NULL;
  if (pick.part) {
    const TsStage *stage = ts_part_stage(pick.part);
    int place = (int)ts_place_of(pick.part->mapping, pick.element);
    element = g_strdup_printf("%c:%d,%d", ts_operand_letter(stage->operand),
                              place % stage->extents[0], place / stage->extents[0]);
  }
  ts_machine_follow(scene, element, NULL);
}

TsScene *ts_scene_new_path(TsDocument *document, const TsTimeline *timeline, int step,
                           const TsStyle *style) {
  static const int places[TS_N_STAGE_KINDS] = {TS_IN_SHARED, TS_IN_CORE, TS_IN_TMEM,
                                               TS_IN_REGISTERS};
  const TsOverlay *overlay = ((const Document *)document)->overlay;
  const char *verdict = document->value->object->caption;
  g_autofree char *facts = overlay->trace->recording->device
                               ? g_strdup_printf(_("%s The picture is simulated."), verdict)
                               : g_strdup(verdict);
  TsScene *scene = ts_scene_new_machine(document, timeline, step, facts, style);
  scene->follow = follow_selection;
  for (int kind = 0; kind < TS_N_STAGE_KINDS; kind++) {
    int count = 0;
    for (int operand = 0; operand < TS_N_GEMM_OPERANDS; operand++)
      count += overlay->stages[ts_stage_index(operand, kind)].mismatches;
    if (count)
      scene->machine->alerts[places[kind]] =
          ts_format(scene->arena, ngettext("%d mismatch", "%d mismatches", (gulong)count), count);
  }
  return scene;
}

TsScene *ts_scene_new_overlay(TsDocument *document, const TsStyle *style, GError **error) {
  g_autoptr(TsScene) scene = ts_scene_begin(document, style);
  scene->subtitle = document->value->object->caption;
  bool is_built =
      (document->parts[0].role == TS_ROLE_ALONE ? add_stage : add_overview)(scene, style, error);
  return is_built ? g_steal_pointer(&scene) : NULL;
}

const TsPart *ts_overlay_find(const TsDocument *document, int operand, int64_t place,
                              int64_t *element) {
  for (const TsPart *part = document->parts; part < document->parts + document->n_parts; part++)
    if (ts_part_stage(part)->operand == operand && place < ts_stage_elements(ts_part_stage(part)) &&
        (*element = ts_element_at_place(part->mapping, place)) >= 0)
      return part;
  return NULL;
}
