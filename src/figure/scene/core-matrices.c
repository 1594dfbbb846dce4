/* An MMA reads shared memory in core matrices: 8 rows of 16 bytes. The instruction leaves their
 * addresses to a descriptor, so the figure shows the usual choice, the 128-byte swizzle. */
#include "catalog/descriptor/descriptor.h"
#include "figure/scene/explain.h"

#define CHUNKS 8 /* of 16 bytes, in a line */
#define CHUNK_WIDTH 42
#define LINE_HEIGHT 17
#define RULER_HEIGHT 16

typedef struct {
  TsPlot *plot;
  const TsSwizzleMode *mode;
  int axis;  /* of the operand, along which elements are neighbours in memory: MN is 0, K is 1 */
  int along; /* of the plot, the same */
  int64_t vector; /* the elements that 16 bytes stand for */
  int64_t extent; /* along that axis, of one CTA's part */
  int64_t ctas;
  TsCellBox atom; /* the cells that the inset shows */
} Operand;

static bool describe(Operand *self, TsPlot *plot, const TsMmaAtom *mma, bool has_zoom_lines) {
  int index = (int)plot->part->role - TS_ROLE_A;
  const TsMapping *mapping = plot->grid.mapping;
  if (plot->is_memory || (index != TS_OPERAND_A && index != TS_OPERAND_B) ||
      mapping->target != TS_TARGET_TILE || ts_has_threads(mapping))
    return false;
  bool is_mn_major = mma->mn_major[index], is_halved = mma->is_sparse && index == TS_OPERAND_A;
  /* Where a dense MMA has 32 elements of 4 or 6 bits along K, each takes the room of a byte. */
  int bits = mma->types[index].bits;
  bits = bits < 8 && mma->shape[TS_K] >> mma->is_sparse == 32 ? 8 : bits;
  if (!bits || (is_halved && is_mn_major))
    return false;
  *self = (Operand){plot, &ts_swizzle_modes[is_mn_major && bits == 32 ? 4 : 3], !is_mn_major,
                    .vector = (TS_CHUNK_BITS << is_halved) / bits};
  self->along = (plot->grid.axes[TS_X].step == 1) == is_mn_major ? TS_X : TS_Y;
  int64_t ctas = self->ctas = ts_is_held(mapping, TS_HELD_BY_CTA) ? mapping->axes[0].size : 1;
  const int64_t extents[] = {mapping->tile[0].size / ctas, mapping->tile[1].size};
  self->extent = extents[self->axis];

  /* Zoom lines start at the atom that is nearest to the inset: the last CTA's last. */
  int64_t width = CHUNKS * self->vector, skipped = is_mn_major ? (ctas - 1) * extents[0] : 0;
  self->atom = ts_grid_box(&plot->grid);
  if (has_zoom_lines) {
    self->atom.low[self->along] = skipped + (self->extent - 1) / width * width;
    self->atom.low[!self->along] =
        is_mn_major ? 0 : self->atom.high[!self->along] - self->mode->rows;
  } else {
    self->atom.high[self->along] = MIN(width, self->extent);
  }
  self->atom.high[!self->along] = self->atom.low[!self->along] + self->mode->rows;
  return extents[!self->axis] % self->mode->rows == 0;
}

static TsColor color_of(const TsSheet *sheet, int64_t vector) {
  return ts_theme_color(sheet->theme, TS_PALETTE_DATA, vector);
}

/* A K-major tile's atoms follow each other. An MN-major one's come in either order. */
static bool has_offsets(const Operand *self) { return self->axis == 1 && self->ctas == 1; }

/* A pair's operand keeps the colours and names of its CTAs, outside the inset's atom. */
static void mark_core_matrices(const Operand *self, TsSheet *sheet, bool has_zoom_lines) {
  TsPlot *plot = self->plot;
  TsArena *arena = sheet->scene->arena;
  TsAxis *structure = &plot->grid.axes[self->along].structure;
  structure->n_levels = 0;
  ts_axis_add_level(structure, self->vector);
  if (self->ctas > 1 && !has_zoom_lines)
    return;
  int split = self->axis ? !self->along : self->along; /* along which the CTAs follow each other */
  for (TsAnnotation *name = plot->annotations; name; name = name->next) {
    /* A CTA's name makes way for the atom. */
    if (name->cells.low[split] < self->atom.low[split])
      name->cells.high[split] = MIN(name->cells.high[split], self->atom.low[split]);
    else if (self->axis == 0)
      name->cells.low[!split] = self->atom.high[!split];
  }
  TsCellBox all = self->ctas > 1 ? self->atom : ts_grid_box(&plot->grid);
  double ems =
      ts_text_width(ts_format(arena, "%" PRId64, all.high[!self->along] * 128), TS_FACE_LABEL, 1);
  int64_t start = self->atom.low[self->along] % (CHUNKS * self->vector), rows = self->mode->rows;
  for (int64_t row = all.low[!self->along]; row < all.high[!self->along]; row += rows)
    for (int64_t at = all.low[self->along]; at < all.high[self->along]; at += self->vector) {
      TsAnnotation region = {TS_ANNOTATION_REGION,
                             .region.fill = color_of(sheet, (at - start) / self->vector)};
      if (has_offsets(self))
        region.text = ts_format(arena, "%" PRId64, row * 128 + at / self->vector * 16);
      region.region.ems = ems;
      region.region.needs_inset = self->ctas > 1;
      region.cells.low[self->along] = at;
      region.cells.high[self->along] = MIN(at + self->vector, all.high[self->along]);
      region.cells.low[!self->along] = row;
      region.cells.high[!self->along] = row + rows;
      ts_plot_annotate(plot, arena, region);
    }
}

static void draw_line(const Operand *self, TsSheet *sheet, TsInset *inset, int line) {
  TsArena *arena = sheet->scene->arena;
  const TsTheme *theme = sheet->theme;
  double y = RULER_HEIGHT + line * LINE_HEIGHT;
  for (int vector = 0; vector < CHUNKS; vector++) {
    int64_t chunk = ts_swizzle_apply(self->mode->swizzle, line * 128 + vector * 16) % 128 / 16;
    int64_t first = self->atom.low[self->along] + vector * self->vector,
            last = MIN(first + self->vector, self->atom.high[self->along]) - 1;
    TsColor fill = last >= first ? color_of(sheet, vector) : theme->background;
    const char *text = last >= first ? ts_range_text(arena, first, last) : NULL;
    double font = TS_INSET_FONT -
                  (text && ts_text_width(text, TS_FACE_TEXT, TS_INSET_FONT) > CHUNK_WIDTH - 2);
    ts_inset_add_shape(
        inset, (TsShape){ts_box((double)chunk * CHUNK_WIDTH, y, CHUNK_WIDTH + 1, LINE_HEIGHT + 1),
                         fill,
                         theme->hatch,
                         text,
                         {TS_FACE_TEXT, font, ts_color_ink_for(fill), TS_ANCHOR_MIDDLE}});
  }
  ts_inset_write(inset, ts_box(CHUNKS * CHUNK_WIDTH + 6, y, 0, LINE_HEIGHT), TS_ANCHOR_START,
                 theme->muted,
                 ts_format(arena, "%s %" PRId64, self->plot->grid.axes[!self->along].structure.name,
                           self->atom.low[!self->along] + line));
}

static void add_inset(const Operand *self, TsSheet *sheet, const char *heading, bool has_lines) {
  TsArena *arena = sheet->scene->arena;
  const TsTheme *theme = sheet->theme;
  TsBox atom =
      ts_box(0, RULER_HEIGHT, CHUNKS * CHUNK_WIDTH + 1, self->mode->rows * LINE_HEIGHT + 1);
  TsInset *inset = ts_sheet_add_inset(
      sheet,
      (TsInset){heading,
                ts_format(arena, _("in shared memory, if it has a %s"), _(self->mode->title)),
                self->plot, has_lines ? self->atom : (TsCellBox){{0}}, true, .target = atom});
  for (int line = 0; line < self->mode->rows; line++)
    draw_line(self, sheet, inset, line);
  ts_inset_add_shape(inset, (TsShape){atom, .outline = theme->border});
  for (int chunk = 0; chunk < CHUNKS; chunk++)
    ts_inset_write(inset, ts_box(chunk * CHUNK_WIDTH + 2, 0, 0, RULER_HEIGHT - 2), TS_ANCHOR_START,
                   theme->muted, ts_format(arena, "%d", 16 * chunk));
  ts_inset_write(inset, ts_box(atom.high[TS_X] + 5, 0, 0, RULER_HEIGHT - 2), TS_ANCHOR_START,
                 theme->ink, _("byte"));

  const TsGridAxis *axes = self->plot->grid.axes;
  const char *along = axes[self->along].structure.name, *across = axes[!self->along].structure.name;
  const char *lines[] = {
      ts_format(arena, _("A cell is 16 bytes, with that range of %s."), along),
      self->axis
          ? ts_format(arena, _("Empty cells are for the next MMAs. SBO leads to the next 8 of %s."),
                      across)
          : ts_format(arena, _("SBO leads to the next %d of K, and LBO to the next %d of %s."),
                      self->mode->rows, (int)(CHUNKS * self->vector), along)};
  for (int i = 0; i < 2; i++)
    ts_inset_write(inset,
                   ts_box(0, atom.high[TS_Y] + 3 + i * (TS_INSET_FONT + 5), 0, TS_INSET_FONT + 5),
                   TS_ANCHOR_START, theme->ink, lines[i]);
}

void ts_show_core_matrices(TsSheet *sheet, const TsMmaAtom *mma) {
  TsArena *arena = sheet->scene->arena;
  Operand operands[2];
  int count = 0;
  for (int i = sheet->n_plots; i-- > 0;)
    count += count < 2 && describe(&operands[count], sheet->plots[i], mma, count == 0);
  bool are_alike = count == 2 && operands[0].axis == operands[1].axis &&
                   operands[0].vector == operands[1].vector;
  for (const Operand *operand = operands; operand < operands + count; operand++) {
    TsPlot *plot = operand->plot;
    mark_core_matrices(operand, sheet, operand == operands);
    ts_plot_add_brace(plot, arena, operand->along, 0, MIN(operand->vector, operand->extent),
                      operand->vector <= operand->extent ? _("16 bytes") : _("8 bytes"));
    if (operand == operands || !are_alike)
      add_inset(operand, sheet, are_alike ? _("B, and A alike") : plot->part->name,
                operand == operands);
  }
}
