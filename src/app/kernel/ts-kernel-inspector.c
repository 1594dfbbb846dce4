#include "app/kernel/ts-kernel-inspector.h"

#include "app/kernel/ts-code-pane.h"
#include "app/kernel/ts-element-pane.h"
#include "app/kernel/ts-kernel-details.h"
#include "app/kernel/ts-kernel-parts.h"
#include "app/widgets/ts-widgets.h"

#define WIDEST 720
#define MOST_LISTED 100

struct _TsKernelInspector {
  TsPane parent;
  GtkStack *tabs;
  GtkWidget *lower, *tiles, *mmas;
  TsKernelRun *run;
  const TsKernelRun *listed[2]; /* in the two lists, which are filled when they are shown */
  TsKernelView view;
};

G_DEFINE_FINAL_TYPE(TsKernelInspector, ts_kernel_inspector, TS_TYPE_PANE)

static void end_list(GtkWidget *list, bool is_cut) {
  if (is_cut)
    gtk_box_append(
        GTK_BOX(list),
        ts_paragraph_new(_("“tilescope-cli kernel --long” lists the rest."), "dim-label"));
}

static void list_tiles(TsKernelInspector *self, TsWords words) {
  const TsKernelReport *report = words.report;
  for (const TsKernelTile *tile = report->tiles;
       tile < report->tiles + MIN(report->n_tiles, MOST_LISTED); tile++) {
    /* One line may hold a tile in registers twice: as it loads it, and as it stores it. */
    const char *place = tile->storage == TS_IN_REGISTERS
                            ? ts_join(words.arena, ts_words_threads(words, tile), TS_DOT,
                                      ts_report_op(report, tile->site), NULL)
                            : ts_words_stages(words, tile);
    const char *text = ts_join(words.arena, ts_words_shape(words, tile), TS_DOT, place, TS_DOT,
                               ts_report_where(report, tile->site), NULL);
    if (!tile->text)
      text = ts_format(words.arena, _("No layout holds at every element of %s"), tile->block.text);
    GtkWidget *item = ts_item_new(NULL, ts_tile_title(words.arena, tile), text);
    g_autofree char *name = ts_kernel_tile_name(report, tile);
    if (tile->text)
      ts_button_set_view(item, (TsKernelView){.tile = name});
    gtk_widget_set_sensitive(item, tile->text != NULL);
    gtk_box_append(GTK_BOX(self->tiles), item);
  }
  end_list(self->tiles, report->n_tiles > MOST_LISTED);
  if (!report->n_tiles)
    gtk_box_append(GTK_BOX(self->tiles),
                   ts_paragraph_new(_("The run recovered no layout."), "dim-label prose"));
}

/* The first of the like ones of a source line stands for them. */
static void list_mmas(TsKernelInspector *self, TsWords words) {
  const TsMmaSite *all = words.report->mmas, *end = all + words.report->n_mmas;
  bool *is_listed = ts_new(words.arena, bool, end - all);
  int listed = 0;
  for (const TsMmaSite *mma = all; mma < end && listed <= MOST_LISTED; mma++) {
    if (is_listed[mma - all] || ++listed > MOST_LISTED)
      continue;
    int n_sites = 0;
    int64_t runs = 0;
    for (const TsMmaSite *other = mma; other < end; other++)
      if (ts_words_same_mma(words, mma, other)) {
        is_listed[other - all] = true;
        n_sites++;
        runs += other->count;
      }
    const char *count =
        ts_format(words.arena, ngettext("%" PRId64 " run", "%" PRId64 " runs", (gulong)runs), runs);
    GtkWidget *item =
        ts_item_new(NULL, ts_words_op(words, mma->site, n_sites),
                    ts_words_join(words, count, TS_DOT, ts_words_site(words, mma->site)));
    g_autofree char *name =
        ts_kernel_line_name(self->run, ts_kernel_site_line(self->run, mma->site, false));
    ts_button_set_view(item, (TsKernelView){.line = name});
    gtk_box_append(GTK_BOX(self->mmas), item);
    ts_box_append_operands(self->mmas, words, mma);
  }
  end_list(self->mmas, listed > MOST_LISTED);
  if (!listed)
    gtk_box_append(GTK_BOX(self->mmas),
                   ts_paragraph_new(_("The run had no MMA."), "dim-label prose"));
}

static bool shows_tab(TsKernelInspector *self, const char *name) {
  return g_strcmp0(gtk_stack_get_visible_child_name(self->tabs), name) == 0;
}

static void fill_tab(TsKernelInspector *self) {
  bool is_mmas = self->run && shows_tab(self, "mmas");
  if (!self->run || (!is_mmas && !shows_tab(self, "tiles")) || self->listed[is_mmas])
    return;
  self->listed[is_mmas] = self->run;
  g_autoptr(TsArena) arena = ts_arena_new();
  (is_mmas ? list_mmas : list_tiles)(self, (TsWords){self->run->report, arena});
}

/* A list stays while the user goes through it. What is chosen elsewhere brings its details. */
static void on_scene_changed(TsKernelInspector *self) {
  const TsKernelView *view = &ts_pane_get_evaluation(self)->input.kernel.view;
  if (ts_hold_run(&self->run, ts_pane_get_run(self))) {
    ts_remove_children(self->tiles);
    ts_remove_children(self->mmas);
    self->listed[0] = self->listed[1] = NULL;
  }
  gtk_widget_set_visible(self->lower, self->run != NULL);
  if (!ts_kernel_view_equal(view, &self->view) &&
      !gtk_widget_get_focus_child(GTK_WIDGET(self->tabs)))
    gtk_stack_set_visible_child_name(self->tabs, view->element ? "element" : "details");
  ts_kernel_view_clear(&self->view);
  ts_kernel_view_copy(&self->view, view);
  fill_tab(self);
}

void ts_kernel_inspector_focus_tab(TsKernelInspector *self, const char *name) {
  if (!self->run)
    return;
  gtk_stack_set_visible_child_name(self->tabs, name);
  gtk_root_set_focus(gtk_widget_get_root(GTK_WIDGET(self)), NULL);
  gtk_widget_child_focus(gtk_stack_get_visible_child(self->tabs), GTK_DIR_TAB_FORWARD);
}

/* Code wants more width than other inspectors do, and takes it where the figure can spare it. */
static void measure(GtkWidget *widget, GtkOrientation orientation, int across, int *least,
                    int *natural, int *least_baseline G_GNUC_UNUSED,
                    int *natural_baseline G_GNUC_UNUSED) {
  gtk_widget_measure(gtk_widget_get_first_child(widget), orientation, across, least, natural, NULL,
                     NULL);
  GdkSurface *surface = gtk_widget_get_realized(widget)
                            ? gtk_native_get_surface(gtk_widget_get_native(widget))
                            : NULL;
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    *natural = MAX(*least, MIN(surface ? gdk_surface_get_width(surface) / 5 + 230 : 0, WIDEST));
}

static void allocate(GtkWidget *widget, int width, int height, int baseline) {
  gtk_widget_allocate(gtk_widget_get_first_child(widget), width, height, baseline, NULL);
}

static void ts_kernel_inspector_realize(GtkWidget *widget) {
  GTK_WIDGET_CLASS(ts_kernel_inspector_parent_class)->realize(widget);
  g_signal_connect_object(gtk_native_get_surface(gtk_widget_get_native(widget)), "notify::width",
                          G_CALLBACK(gtk_widget_queue_resize), widget, G_CONNECT_SWAPPED);
  gtk_widget_queue_resize(widget);
}

static void ts_kernel_inspector_finalize(GObject *object) {
  ts_hold_run(&TS_KERNEL_INSPECTOR(object)->run, NULL);
  ts_kernel_view_clear(&TS_KERNEL_INSPECTOR(object)->view);
  G_OBJECT_CLASS(ts_kernel_inspector_parent_class)->finalize(object);
}

static void ts_kernel_inspector_class_init(TsKernelInspectorClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = ts_kernel_inspector_finalize;
  GTK_WIDGET_CLASS(klass)->realize = ts_kernel_inspector_realize;
  g_type_ensure(TS_TYPE_CODE_PANE);
  g_type_ensure(TS_TYPE_ELEMENT_PANE);
  g_type_ensure(TS_TYPE_KERNEL_DETAILS);
  ts_widget_class_set_template(klass, "ts-kernel-inspector.ui");
  TS_BIND_CHILDREN(klass, TsKernelInspector, tabs, lower, tiles, mmas);
  TS_BIND_CALLBACKS(klass, fill_tab);
}

static void ts_kernel_inspector_init(TsKernelInspector *self) {
  ts_widget_init_template(self);
  gtk_widget_set_layout_manager(GTK_WIDGET(self), gtk_custom_layout_new(NULL, measure, allocate));
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
  g_autoptr(GPropertyAction) tab = g_property_action_new("tab", self->tabs, "visible-child-name");
  g_action_map_add_action(G_ACTION_MAP(actions), G_ACTION(tab));
  gtk_widget_insert_action_group(GTK_WIDGET(self), "inspector", G_ACTION_GROUP(actions));
  ts_pane_watch(self, "scene-changed", on_scene_changed);
}
