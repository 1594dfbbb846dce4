#include "document/kernel-faults.h"

#include "figure/scene/accesses.h"

#define MOST_OUTLINES 256

static int count_sides(const TsFault *fault) {
  return !fault->accesses[0].n_ranges ? 0 : fault->accesses[1].n_ranges ? 2 : 1;
}

bool ts_fault_has_figure(const TsFault *fault) {
  return fault->kind != TS_FAULT_HANG && count_sides(fault) && fault->bytes.start >= 0 &&
         fault->bytes.end > fault->bytes.start &&
         (fault->storage == TS_IN_TMEM ||
          (fault->storage == TS_IN_SHARED &&
           fault->bytes.end <= TS_SHARED_START + 2 * TS_MAX_SHARED_BYTES));
}

/* Buffers may share memory, so the tile must be the one that the fault's own write fills. */
static bool fills(const TsKernelReport *report, const TsFault *fault, const TsKernelTile *tile) {
  for (int i = 0; i < count_sides(fault); i++)
    if (fault->accesses[i].writes &&
        ts_sites_are_alike(report->launch->kernel, fault->accesses[i].site, tile->site))
      return true;
  return false;
}

TsSurface ts_fault_surface(TsArena *arena, const TsKernelReport *report, const TsFault *fault) {
  TsSurface found = {0};
  int n_found = 0;
  for (int i = 0; fault->storage == TS_IN_SHARED && i < report->n_tiles; i++) {
    TsSurface stage = ts_surface_of_stage(arena, &report->tiles[i], fault->bytes.start);
    if (stage.text && fills(report, fault, stage.tile))
      return stage;
    found = stage.text ? stage : found;
    n_found += stage.text != NULL;
  }
  if (n_found == 1)
    return found;
  TsRange span = fault->storage == TS_IN_TMEM ? (TsRange){0} : fault->bytes;
  int edges = 4;
  for (const TsFaultAccess *side = fault->accesses; side < fault->accesses + count_sides(fault);
       side++)
    for (const TsRange *range = side->ranges; range < side->ranges + side->n_ranges; range++) {
      int end =
          fault->storage == TS_IN_TMEM ? (range->end - 1) % TS_TMEM_LANE_BYTES + 1 : range->end;
      span.end = MIN(MAX(span.end, end), TS_SHARED_START + 2 * TS_MAX_SHARED_BYTES);
      edges |= range->start | range->end;
    }
  return ts_surface_of_words(arena, report->launch->kernel, fault->storage, span, edges & -edges);
}

/* The bytes that both sides touch; or, of one side, those where the fault was found. */
static GArray *find_common(const TsFault *fault) {
  GArray *common = g_array_new(FALSE, FALSE, sizeof(TsRange));
  const TsFaultAccess *sides = fault->accesses;
  for (int a = 0, b = 0; a < sides[0].n_ranges && b < sides[1].n_ranges;) {
    TsRange one = sides[0].ranges[a], other = sides[1].ranges[b];
    TsRange both = {MAX(one.start, other.start), MIN(one.end, other.end)};
    if (both.start < both.end)
      g_array_append_val(common, both);
    ++*(one.end < other.end ? &a : &b);
  }
  return common->len ? common : g_array_append_val(common, fault->bytes);
}

static TsAccessSide describe_side(TsArena *arena, const TsKernelReport *report, TsFaultKind kind,
                                  const TsFaultAccess *access) {
  const char *op = ts_report_op(report, access->site);
  bool is_paired = ts_dim3_size(report->launch->launch.cluster) > 1;
  const char *who = access->warp < 0 ? ""
                    : is_paired
                        ? ts_format(arena, _(" · warp %d of CTA %d"), access->warp, access->cta)
                        : ts_format(arena, _(" · warp %d"), access->warp);
  const char *where = ts_report_where(report, access->site);
  if (kind == TS_FAULT_RACE || kind == TS_FAULT_LAYOUT)
    where = ts_format(arena, access->writes ? _("Written at %s") : _("Read at %s"), where);
  return (TsAccessSide){where, ts_format(arena, "%.*s%s", (int)strcspn(op, ":"), op, who)};
}

static void outline(TsScene *scene, const TsSurface *surface, const GArray *common) {
  const TsMapping *mapping = scene->documents[0]->parts->mapping;
  g_autoptr(GString) queries = g_string_new(NULL);
  int64_t first, last;
  for (guint i = 0; i < common->len && common->len <= MOST_OUTLINES; i++) {
    if (!ts_surface_offsets(surface, mapping, g_array_index(common, TsRange, i), &first, &last))
      continue;
    g_string_append(queries, queries->len ? ";" : "");
    if (surface->storage == TS_IN_TMEM)
      g_string_append_printf(queries, "%" PRId64 "..%" PRId64 ",%" PRId64 "..%" PRId64, first >> 16,
                             last >> 16, first & 0xffff,
                             MIN(last & 0xffff, mapping->axes[1].size - 1));
    else
      g_string_append_printf(queries, "offset=%" PRId64 "..%" PRId64, first, last);
  }
  ts_scene_add_note(scene, NULL, queries->str, NULL, NULL);
}

TsScene *ts_fault_scene(const TsKernelReport *report, const TsFault *fault, TsDocument *document,
                        TsStyle style, GError **error) {
  static const char *const titles[TS_N_FAULT_KINDS] = {
      [TS_FAULT_RACE] = N_("A race"),
      [TS_FAULT_LAYOUT] = N_("Read in another layout than was stored"),
      [TS_FAULT_BOUNDS] = N_("A wrong address"),
      [TS_FAULT_UNWRITTEN] = N_("A read of what nothing wrote")};
  g_autoptr(TsArena) arena = ts_arena_new();
  TsSurface surface = ts_fault_surface(arena, report, fault);
  const TsMapping *mapping = document->parts->mapping;
  g_autoptr(GArray) common = find_common(fault);
  TsAccessSide sides[2];
  int count = count_sides(fault), edges = 16, bytes = 0;
  for (int i = 0; i < count; i++) {
    const TsFaultAccess *access = &fault->accesses[i];
    /* The earlier access comes first. */
    TsAccessSide *side = &sides[count - 1 - i];
    *side = describe_side(arena, report, fault->kind, access);
    side->spotlight = ts_arena_adopt(
        arena, ts_surface_light_bytes(&surface, mapping, access->ranges, access->n_ranges));
    for (int j = 0; j < access->n_ranges; j++)
      edges |= access->ranges[j].start | access->ranges[j].end;
  }
  for (guint i = 0; i < common->len; i++)
    bytes += g_array_index(common, TsRange, i).end - g_array_index(common, TsRange, i).start;
  g_autofree TsSpotlight *centre = ts_surface_light_bytes(&surface, mapping, &fault->bytes, 1);
  if (style.color == TS_COLOR_AUTO && surface.storage == TS_IN_SHARED)
    style.color = surface.tile ? TS_COLOR_VECTOR : TS_COLOR_CHUNK;
  if (style.merge == TS_MERGE_AUTO && surface.storage == TS_IN_SHARED && edges % 16 == 0)
    style.merge = TS_MERGE_NATURAL;
  TsScene *scene = ts_scene_new_accesses(document, sides, count, centre, &style, error);
  if (!scene)
    return NULL;
  outline(scene, &surface, common);
  scene->title = ts_format(scene->arena, _("%s · %s · simulated"),
                           titles[fault->kind] ? _(titles[fault->kind]) : _("A fault"),
                           ts_report_where(report, fault->site));
  const char *place = ts_surface_describe(arena, &surface, report->launch->kernel);
  scene->subtitle =
      count == 2 && common->len <= MOST_OUTLINES
          ? ts_format(scene->arena, _("%s. Outlined: what both touch, %d bytes in all."), place,
                      bytes)
          : ts_format(scene->arena, _("%s."), place);
  return scene;
}
