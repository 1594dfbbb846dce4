#include "app/kernel/ts-memory-map.h"

#include "app/kernel/ts-kernel-parts.h"
#include "app/widgets/ts-widgets.h"

#define ROW_HEIGHT 22
#define MOST_ROWS 3 /* for tiles that take turns in the same bytes */
#define MOST_STAGES 64
#define NARROWEST 4
#define N_COLORS 6

/* A stage's button has one. Its ends are fractions of the memory. */
typedef struct {
  double from, to;
  int row;
  const TsKernelTile *tile;
} Span;

struct _TsMemoryMap {
  TsPane parent;
  GtkWidget *grid;
  GPtrArray *buttons;
  TsKernelRun *run;
};

G_DEFINE_FINAL_TYPE(TsMemoryMap, ts_memory_map, TS_TYPE_PANE)

static const Span *span_of(gpointer button) { return g_object_get_data(button, "span"); }

static void measure(GtkWidget *strip, GtkOrientation orientation, int across G_GNUC_UNUSED,
                    int *least, int *natural, int *least_baseline G_GNUC_UNUSED,
                    int *natural_baseline G_GNUC_UNUSED) {
  int rows = 1;
  for (GtkWidget *child = gtk_widget_get_first_child(strip); child;
       child = gtk_widget_get_next_sibling(child))
    rows = MAX(rows, span_of(child)->row + 1);
  *least = *natural = orientation == GTK_ORIENTATION_VERTICAL ? rows * ROW_HEIGHT : 100;
}

static void allocate(GtkWidget *strip, int width, int height G_GNUC_UNUSED,
                     int baseline G_GNUC_UNUSED) {
  for (GtkWidget *child = gtk_widget_get_first_child(strip); child;
       child = gtk_widget_get_next_sibling(child)) {
    const Span *span = span_of(child);
    int left = MIN((int)lround(span->from * width), width - NARROWEST);
    int size = MAX((int)lround(span->to * width) - left,
                   MAX(NARROWEST, ts_least_size(child, GTK_ORIENTATION_HORIZONTAL, -1)));
    int tall = MAX(ROW_HEIGHT, ts_least_size(child, GTK_ORIENTATION_VERTICAL, size));
    gtk_widget_size_allocate(child, &(GtkAllocation){left, span->row * ROW_HEIGHT, size, tall}, -1);
  }
}

static Span find_span(const TsKernelTile *tile, int stage, int size) {
  bool is_shared = tile->storage == TS_IN_SHARED;
  double start = is_shared ? tile->starts[stage] - TS_SHARED_START
                           : tile->starts[stage] % TS_TMEM_LANE_BYTES / 4;
  return (Span){CLAMP(start / size, 0, 1),
                MIN((start + (is_shared ? tile->bytes : tile->columns)) / size, 1), .tile = tile};
}

/* The first row in which no other tile lies under one of its stages. */
static int find_row(GtkWidget *strip, const TsKernelTile *tile, int size) {
  unsigned taken = 0;
  for (int stage = 0; stage < MIN(tile->n_stages, MOST_STAGES); stage++) {
    Span span = find_span(tile, stage, size);
    for (GtkWidget *child = gtk_widget_get_first_child(strip); child;
         child = gtk_widget_get_next_sibling(child))
      if (span.from < span_of(child)->to - 1e-9 && span_of(child)->from < span.to - 1e-9)
        taken |= 1U << span_of(child)->row;
  }
  return __builtin_ctz(~taken);
}

static bool has_conflict(const TsKernelReport *report, const TsKernelTile *tile) {
  for (int i = 0; i < report->n_conflicts; i++)
    if (report->conflicts[i].tile == tile)
      return true;
  return false;
}

/* A tensor has one colour in both memories. */
static int choose_color(const TsKernelReport *report, const TsKernelTile *tile) {
  int index = ts_kernel_find_tensor(report->launch, tile->block.tensor, NULL);
  return (index < 0 ? report->launch->launch.n_buffers : index) % N_COLORS;
}

/* Only a tile's first stage takes the focus. */
static void add_stages(TsMemoryMap *self, GtkWidget *strip, TsWords words, const TsKernelTile *tile,
                       int size) {
  int row = find_row(strip, tile, size);
  g_autofree char *name = ts_kernel_tile_name(words.report, tile);
  const char *title = ts_tile_title(words.arena, tile);
  for (int stage = 0; row < MOST_ROWS && stage < MIN(tile->n_stages, MOST_STAGES); stage++) {
    Span span = find_span(tile, stage, size);
    span.row = row;
    GtkWidget *label = g_object_new(GTK_TYPE_INSCRIPTION, "text", tile->block.tensor, "xalign", 0.5,
                                    "min-chars", 0, "min-lines", 0, NULL);
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "child", label, "focusable", stage == 0, NULL);
    g_object_set_data_full(G_OBJECT(button), "span", g_memdup2(&span, sizeof span), g_free);
    gtk_widget_add_css_class(button,
                             ts_format(words.arena, "tensor-%d", choose_color(words.report, tile)));
    ts_widget_set_class(button, "later-stage", stage > 0);
    ts_widget_set_class(button, "conflict", has_conflict(words.report, tile));
    ts_set_spoken_name(button, tile->n_stages > 1
                                   ? ts_format(words.arena, _("%s, stage %d"), title, stage)
                                   : title);
    gtk_widget_set_tooltip_text(button,
                                ts_join(words.arena, title, "\n", ts_words_shape(words, tile), "\n",
                                        ts_words_stages(words, tile), NULL));
    if (tile->text)
      ts_button_set_view(button, (TsKernelView){.tile = name});
    gtk_box_append(GTK_BOX(strip), button);
    g_ptr_array_add(self->buttons, button);
  }
}

static void add_memory(TsMemoryMap *self, TsWords words, TsStorage storage) {
  const TsKernelReport *report = words.report;
  bool is_shared = storage == TS_IN_SHARED;
  int size = is_shared ? MAX(report->launch->launch.shared_bytes, 1)
                       : ts_launch_tmem_columns(&report->launch->launch);
  GtkWidget *strip = NULL;
  for (const TsKernelTile *tile = report->tiles; tile < report->tiles + report->n_tiles; tile++) {
    if (tile->storage != storage)
      continue;
    strip = strip ? strip
                  : g_object_new(GTK_TYPE_BOX, "hexpand", TRUE, "css-classes",
                                 (const char *[]){"strip", NULL}, NULL);
    add_stages(self, strip, words, tile, size);
  }
  if (!strip)
    return;
  gtk_widget_set_layout_manager(strip, gtk_custom_layout_new(NULL, measure, allocate));
  const char *extent = !is_shared ? ts_format(words.arena, _("%d columns"), size)
                       : size < 10240
                           ? ts_format(words.arena, _("%d bytes"), size)
                           : ts_format(words.arena, _("%.4g KiB"), round(size / 102.4) / 10);
  gtk_grid_attach(GTK_GRID(self->grid), ts_label_new(is_shared ? _("Shared") : "TMEM", "dim-label"),
                  0, !is_shared, 1, 1);
  gtk_grid_attach(GTK_GRID(self->grid), strip, 1, !is_shared, 1, 1);
  gtk_grid_attach(GTK_GRID(self->grid), ts_label_new(extent, "dim-label numeric"), 2, !is_shared, 1,
                  1);
}

static void on_scene_changed(TsMemoryMap *self) {
  bool is_wanted = !ts_session_is_in_lesson(ts_pane_get_session(self));
  if (ts_hold_run(&self->run, is_wanted ? ts_pane_get_run(self) : NULL)) {
    g_autoptr(TsArena) arena = ts_arena_new();
    g_ptr_array_set_size(self->buttons, 0);
    ts_remove_children(self->grid);
    for (TsStorage storage = TS_IN_SHARED; self->run && storage <= TS_IN_TMEM; storage++)
      add_memory(self, (TsWords){self->run->report, arena}, storage);
    gtk_widget_set_visible(GTK_WIDGET(self), self->buttons->len > 0);
  }
  for (guint i = 0; i < self->buttons->len; i++)
    ts_widget_set_class(self->buttons->pdata[i], "shown",
                        span_of(self->buttons->pdata[i])->tile ==
                            ts_pane_get_evaluation(self)->focus->tile);
}

static void ts_memory_map_finalize(GObject *object) {
  ts_hold_run(&TS_MEMORY_MAP(object)->run, NULL);
  g_ptr_array_unref(TS_MEMORY_MAP(object)->buttons);
  G_OBJECT_CLASS(ts_memory_map_parent_class)->finalize(object);
}

static void ts_memory_map_class_init(TsMemoryMapClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = ts_memory_map_finalize;
}

static void ts_memory_map_init(TsMemoryMap *self) {
  self->buttons = g_ptr_array_new();
  self->grid = g_object_new(GTK_TYPE_GRID, "row-spacing", 3, "column-spacing", 8, NULL);
  gtk_box_append(GTK_BOX(self), self->grid);
  gtk_widget_add_css_class(GTK_WIDGET(self), "memory-map");
  gtk_widget_set_visible(GTK_WIDGET(self), FALSE);
  ts_pane_watch(self, "scene-changed", on_scene_changed);
}
