#include "app/widgets/ts-split-view.h"

#include "app/widgets/ts-widgets.h"
#include "document/kernel-problems.h"

#define NARROW_WIDTH 1280 /* below it, a figure may not be readable between both panes */
#define WIDE_WIDTH 1600
#define INSPECTOR_WIDTH 280
#define WIDE_INSPECTOR_WIDTH 360

struct _TsSplitView {
  TsPane parent;
  GtkPaned *paned;
  GtkWidget *row, *sidebars, *inspectors;
  TsSceneView *figure;

  const TsDocument *shown[2]; /* only to tell when others come */
  bool needs_width;           /* what is shown always does */
  bool keeps_sidebar;         /* the user has opened it */
  bool has_hidden_sidebar;    /* for the figure's sake, and not at the user's wish */

  bool is_borrowed, had_sidebar, had_inspector;
  int old_position;
};

G_DEFINE_FINAL_TYPE(TsSplitView, ts_split_view, TS_TYPE_PANE)

enum { PROP_CONTENT = 1, PROP_SHOW_SIDEBAR, PROP_SHOW_INSPECTOR };

static void add(GtkWidget *column, GtkWidget *pane) {
  if (!pane)
    return;
  g_object_set(pane, "visible", FALSE, "vexpand", TRUE, NULL);
  gtk_box_append(GTK_BOX(column), pane);
}

void ts_split_view_add(TsSplitView *self, GtkWidget *sidebar, GtkWidget *inspector) {
  add(self->sidebars, sidebar);
  add(self->inspectors, inspector);
}

static void show_only(GtkWidget *column, GtkWidget *pane) {
  for (GtkWidget *child = gtk_widget_get_first_child(column); child;
       child = gtk_widget_get_next_sibling(child))
    gtk_widget_set_visible(child, child == pane);
}

void ts_split_view_show(TsSplitView *self, GtkWidget *sidebar, GtkWidget *inspector) {
  show_only(self->sidebars, sidebar);
  show_only(self->inspectors, inspector);
}

static void update_legend(TsSplitView *self) {
  if (self->figure)
    ts_scene_view_set_brief_legend(self->figure, gtk_widget_get_mapped(self->inspectors));
}

void ts_split_view_set_figure(TsSplitView *self, TsSceneView *figure) {
  g_set_weak_pointer(&self->figure, figure);
  update_legend(self);
}

void ts_split_view_restore_sidebar(TsSplitView *self) {
  bool keeps_sidebar = self->keeps_sidebar;
  if (self->has_hidden_sidebar)
    gtk_widget_set_visible(self->sidebars, TRUE);
  self->keeps_sidebar = keeps_sidebar;
}

static void on_sidebar_toggled(TsSplitView *self) {
  self->has_hidden_sidebar = false;
  self->keeps_sidebar = gtk_widget_get_visible(self->sidebars);
  g_object_notify(G_OBJECT(self), "show-sidebar");
}

static void on_inspector_toggled(TsSplitView *self) {
  g_object_notify(G_OBJECT(self), "show-inspector");
}

/* Keep the sidebar while it has the focus or the expression has an error. */
static bool figure_is_cramped(TsSplitView *self) {
  return !gtk_widget_get_focus_child(self->sidebars) &&
         !ts_session_get_evaluation(ts_pane_get_session(self))->errors[TS_A] &&
         ts_scene_view_is_cramped(self->figure);
}

/* On the GEMM and Kernel pages the sidebar has the controls. It gives way only to a kernel that has
 * run, and whose form is not in doubt. */
static void share_width(GtkWidget *widget) {
  TsSplitView *self = TS_SPLIT_VIEW(widget);
  int width = gtk_widget_get_width(widget);
  if (self->is_borrowed || width == 0 || !self->figure)
    return;
  if (width >= NARROW_WIDTH ||
      (!ts_input_shows_texts(ts_session_get_input(ts_pane_get_session(self))) &&
       !self->needs_width)) {
    ts_split_view_restore_sidebar(self);
  } else if (!self->keeps_sidebar && gtk_widget_get_visible(self->sidebars) &&
             gtk_widget_get_visible(self->inspectors) &&
             (self->needs_width || figure_is_cramped(self))) {
    if (gtk_widget_get_focus_child(self->sidebars))
      gtk_widget_activate_action(widget, "win.focus-expression", NULL);
    gtk_widget_set_visible(self->sidebars, FALSE);
    self->has_hidden_sidebar = true;
  }
}

/* A change of style alone moves nothing, since its buttons would slide from under the pointer. */
static void on_scene_changed(TsSplitView *self) {
  const TsEvaluation *evaluation = ts_session_get_evaluation(ts_pane_get_session(self));
  if (!evaluation->shown[TS_A] && ts_session_is_busy(ts_pane_get_session(self)))
    return;
  bool needs_width = evaluation->input.page == TS_PAGE_KERNEL
                         ? evaluation->run && !ts_kernel_doubts_form(evaluation->run)
                         : evaluation->step > 0;
  bool is_new = memcmp(evaluation->shown, self->shown, sizeof self->shown) != 0;
  if (needs_width && !self->needs_width)
    self->keeps_sidebar = false;
  if (!needs_width && self->needs_width)
    ts_split_view_restore_sidebar(self);
  self->needs_width = needs_width;
  memcpy(self->shown, evaluation->shown, sizeof self->shown);
  if (is_new || needs_width || !ts_input_shows_texts(&evaluation->input))
    share_width(GTK_WIDGET(self));
}

void ts_split_view_borrow(TsSplitView *self) {
  ts_split_view_restore_sidebar(self);
  self->is_borrowed = true;
  self->had_sidebar = gtk_widget_get_visible(self->sidebars);
  self->had_inspector = gtk_widget_get_visible(self->inspectors);
  self->old_position = gtk_paned_get_position(self->paned);
}

void ts_split_view_give_back(TsSplitView *self) {
  self->is_borrowed = false;
  gtk_widget_set_visible(self->sidebars, self->had_sidebar);
  gtk_widget_set_visible(self->inspectors, self->had_inspector);
  gtk_paned_set_position(self->paned, self->old_position);
}

void ts_split_view_widen_sidebar(TsSplitView *self, int width, int least_content) {
  int spare = gtk_widget_get_width(GTK_WIDGET(self)) - least_content -
              ts_least_size(self->inspectors, GTK_ORIENTATION_HORIZONTAL, -1);
  int wanted = MAX(gtk_paned_get_position(self->paned), width);
  gtk_paned_set_position(self->paned, spare > 0 ? MIN(wanted, spare) : wanted);
}

/* This comes before the widgets have their new sizes. */
static void on_resized(TsSplitView *self, GParamSpec *property G_GNUC_UNUSED, GdkSurface *surface) {
  int width = gdk_surface_get_width(surface) < WIDE_WIDTH ? INSPECTOR_WIDTH : WIDE_INSPECTOR_WIDTH;
  gtk_widget_set_size_request(self->inspectors, width, -1);
  ts_after_next_frame(GTK_WIDGET(self), share_width);
}

static void ts_split_view_realize(GtkWidget *widget) {
  GTK_WIDGET_CLASS(ts_split_view_parent_class)->realize(widget);
  GdkSurface *surface = gtk_native_get_surface(gtk_widget_get_native(widget));
  g_signal_connect_object(surface, "notify::width", G_CALLBACK(on_resized), widget,
                          G_CONNECT_SWAPPED);
  on_resized(TS_SPLIT_VIEW(widget), NULL, surface);
}

static GtkWidget *column_of(GObject *object, guint id) {
  TsSplitView *self = TS_SPLIT_VIEW(object);
  return id == PROP_SHOW_SIDEBAR ? self->sidebars : self->inspectors;
}

static void ts_split_view_set_property(GObject *object, guint id, const GValue *value,
                                       GParamSpec *spec G_GNUC_UNUSED) {
  if (id == PROP_CONTENT)
    gtk_box_prepend(GTK_BOX(TS_SPLIT_VIEW(object)->row), g_value_get_object(value));
  else
    gtk_widget_set_visible(column_of(object, id), g_value_get_boolean(value));
}

static void ts_split_view_get_property(GObject *object, guint id, GValue *value,
                                       GParamSpec *spec G_GNUC_UNUSED) {
  g_value_set_boolean(value, gtk_widget_get_visible(column_of(object, id)));
}

static void ts_split_view_dispose(GObject *object) {
  g_clear_weak_pointer(&TS_SPLIT_VIEW(object)->figure);
  G_OBJECT_CLASS(ts_split_view_parent_class)->dispose(object);
}

static void ts_split_view_class_init(TsSplitViewClass *klass) {
  GObjectClass *object_class = G_OBJECT_CLASS(klass);
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY;
  object_class->set_property = ts_split_view_set_property;
  object_class->get_property = ts_split_view_get_property;
  object_class->dispose = ts_split_view_dispose;
  GTK_WIDGET_CLASS(klass)->realize = ts_split_view_realize;
  g_object_class_install_property(
      object_class, PROP_CONTENT,
      g_param_spec_object("content", NULL, NULL, GTK_TYPE_WIDGET, G_PARAM_WRITABLE));
  g_object_class_install_property(object_class, PROP_SHOW_SIDEBAR,
                                  g_param_spec_boolean("show-sidebar", NULL, NULL, TRUE, flags));
  g_object_class_install_property(object_class, PROP_SHOW_INSPECTOR,
                                  g_param_spec_boolean("show-inspector", NULL, NULL, TRUE, flags));
  ts_widget_class_set_template(klass, "ts-split-view.ui");
  TS_BIND_CHILDREN(klass, TsSplitView, paned, row, sidebars, inspectors);
  TS_BIND_CALLBACKS(klass, on_sidebar_toggled, on_inspector_toggled, update_legend);
}

static void ts_split_view_init(TsSplitView *self) {
  ts_widget_init_template(self);
  ts_pane_watch(self, "scene-changed", on_scene_changed);
}
