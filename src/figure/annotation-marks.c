/* What a descriptor says, drawn over its tile. */
#include "figure/annotation.h"

#define FRAME 3
#define SHAFT 2.0
#define HEAD_LENGTH 9.0
#define HEAD_WIDTH 9.0
#define HALO 1.2
#define INSET 5.0 /* arrows keep to the edges of cells, clear of their labels */
#define TAG_FONT 11
#define TAG_HEIGHT 17

static TsBox cell_of(const TsFrame *frame, int64_t element) {
  return ts_frame_box(frame, ts_grid_find(&frame->plot->grid, element));
}

/* @swell widens it on every side. */
static void paint_arrow(TsCanvas *canvas, const double from[2], const double to[2], double swell,
                        TsColor color) {
  double length = hypot(to[TS_X] - from[TS_X], to[TS_Y] - from[TS_Y]);
  if (length < 1)
    return;
  const double along[] = {(to[TS_X] - from[TS_X]) / length, (to[TS_Y] - from[TS_Y]) / length};
  double neck = MAX(length - HEAD_LENGTH, 0) - swell;
  /* One side, from the tail to the tip: how far along, and how far out. */
  const double side[][2] = {{-swell, SHAFT / 2 + swell},
                            {neck, SHAFT / 2 + swell},
                            {neck, HEAD_WIDTH / 2 + 1.6 * swell},
                            {length + 2 * swell, 0}};
  double points[7][2];
  for (int i = 0; i < 7; i++) {
    const double *point = side[i < 4 ? i : 6 - i];
    double out = i < 4 ? point[1] : -point[1];
    points[i][TS_X] = from[TS_X] + point[0] * along[TS_X] - out * along[TS_Y];
    points[i][TS_Y] = from[TS_Y] + point[0] * along[TS_Y] + out * along[TS_X];
  }
  canvas->polygon(canvas, &points[0][0], 7, color);
}

/* Beside the arrow's head, moved as far as it takes to stay on the tile. */
static void paint_tag(TsCanvas *canvas, const TsTheme *theme, const char *label,
                      const double head[2], TsBox bounds, TsBox *last) {
  const double size[] = {ceil(ts_text_width(label, TS_FACE_BOLD, TAG_FONT)) + 8, TAG_HEIGHT};
  double corner[] = {head[TS_X] + HEAD_WIDTH, head[TS_Y] - 2};
  for (int a = 0; a < 2; a++)
    corner[a] = round(MAX(MIN(corner[a], bounds.high[a] - size[a] - 1), bounds.low[a]));
  TsBox box = ts_box(corner[TS_X], corner[TS_Y], size[TS_X], size[TS_Y]);
  if (!ts_box_is_empty(ts_box_intersect(box, *last)))
    box = ts_box(corner[TS_X], last->high[TS_Y] + 2, size[TS_X], size[TS_Y]);
  *last = box;
  canvas->fill(canvas, box, theme->ink);
  canvas->text(canvas, ts_box_middle(box, TS_X), ts_box_middle(box, TS_Y),
               &(TsTextStyle){TS_FACE_BOLD, TAG_FONT, theme->background, TS_ANCHOR_MIDDLE, false},
               label);
}

static void paint_reach(TsCanvas *canvas, const TsTheme *theme, const TsFrame *frame,
                        TsBox visible) {
  const int64_t *reach = frame->plot->part->annotation->reach;
  int64_t rows = frame->plot->grid.mapping->axes[0].size;
  TsBox first = cell_of(frame, 0), last = cell_of(frame, reach[0] - 1 + (reach[1] - 1) * rows);
  TsBox box = {{round(first.low[TS_X]), round(first.low[TS_Y])},
               {round(last.high[TS_X]), round(last.high[TS_Y])}};
  box = ts_box_intersect(ts_box_grow(box, 1), ts_box_grow(visible, FRAME + 2));
  if (!ts_box_is_empty(box))
    ts_canvas_outline(canvas, box, FRAME, theme->accent);
}

void ts_paint_annotation_marks(TsCanvas *canvas, const TsTheme *theme, const TsFrame *frame,
                               TsBox visible) {
  const TsPlot *plot = frame->plot;
  const TsAnnotation *annotation = plot->part->annotation;
  if (!annotation || !annotation->reach[0] || ts_box_is_empty(canvas->clip))
    return;
  if (!plot->is_memory && annotation->n_steps)
    paint_reach(canvas, theme, frame, visible);
  double ends[2][2][2];
  for (int i = 0; i < annotation->n_arrows; i++) {
    for (int end = 0; end < 2; end++) {
      TsBox cell = cell_of(frame, end ? annotation->arrows[i].element : 0);
      for (int a = 0; a < 2; a++) {
        double size = frame->cell[a] * (double)(a == plot->grid.run_axis ? plot->grid.run : 1);
        /* In memory both often point straight down, so each has its own track. */
        double inset = INSET + (plot->is_memory && a == TS_X ? i * 2 * INSET : 0);
        ends[i][end][a] = round(cell.low[a] + MIN(inset, size * (i + 1) / 3));
      }
    }
    paint_arrow(canvas, ends[i][0], ends[i][1], HALO, theme->background);
  }
  TsBox last = {0};
  for (int i = 0; i < annotation->n_arrows; i++)
    paint_arrow(canvas, ends[i][0], ends[i][1], 0, theme->ink);
  for (int i = 0; i < annotation->n_arrows; i++)
    paint_tag(canvas, theme, annotation->arrows[i].label, ends[i][1], frame->cells, &last);
}
