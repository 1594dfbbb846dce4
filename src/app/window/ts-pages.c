#include "app/window/ts-pages.h"

#include "app/compare/ts-compare-page.h"
#include "app/explore/ts-explore-page.h"
#include "app/gemm/ts-gemm-page.h"
#include "app/kernel/ts-kernel-page.h"
#include "app/learn/ts-learn-page.h"
#include "app/start/ts-start-page.h"
#include "app/widgets/ts-actions.h"
#include "app/widgets/ts-split-view.h"
#include "app/widgets/ts-widgets.h"

const TsPageInfo ts_page_infos[] = {
    {"explore", N_("Explore"), "<Alt>1", ts_explore_page_get_type},
    {"compare", N_("Compare"), "<Alt>2", ts_compare_page_get_type, "explore"},
    {"gemm", N_("GEMM"), "<Alt>3", ts_gemm_page_get_type},
    {"kernel", N_("Kernel"), "<Alt>5", ts_kernel_page_get_type},
    {"learn", N_("Learn"), "<Alt>4", ts_learn_page_get_type},
    {"start", N_("Start Page"), "<Alt>Home", ts_start_page_get_type, .is_home = true},
    {NULL},
};

#define N_PAGES ((int)G_N_ELEMENTS(ts_page_infos) - 1)

struct _TsPages {
  TsPane parent;
  TsPage *pages[N_PAGES];
  int overlay; /* or -1 */
};

G_DEFINE_FINAL_TYPE(TsPages, ts_pages, TS_TYPE_PANE)

static int index_of(const char *name) {
  for (int i = 0; name && i < N_PAGES; i++)
    if (g_str_equal(ts_page_infos[i].name, name))
      return i;
  return -1;
}

TsPage *ts_pages_find(TsPages *self, const char *name) {
  return index_of(name) >= 0 ? self->pages[index_of(name)] : NULL;
}

bool ts_page_is_overlay(const char *name) {
  return index_of(name) >= 0 && !g_strv_contains(ts_page_names, name);
}

static TsSplitView *split_view_of(TsPages *self) {
  return TS_SPLIT_VIEW(gtk_widget_get_ancestor(GTK_WIDGET(self), TS_TYPE_SPLIT_VIEW));
}

/* Whether the page at @index is one of those that show @input. */
static bool takes_part(TsPages *self, int index, const TsInput *input) {
  int own = index_of(ts_page_names[input->page]);
  return index == own || index == index_of(ts_page_infos[own].base) || index == self->overlay;
}

static TsPage *get_page(TsPages *self, int index) {
  if (self->pages[index])
    return self->pages[index];
  TsPage *page = self->pages[index] = g_object_new(ts_page_infos[index].get_type(), NULL);
  GtkWidget *window_box = gtk_widget_get_parent(GTK_WIDGET(split_view_of(self)));
  gtk_box_append(GTK_BOX(ts_page_infos[index].is_home ? window_box : GTK_WIDGET(self)),
                 GTK_WIDGET(page));
  ts_split_view_add(split_view_of(self), ts_page_get_sidebar(page), ts_page_get_inspector(page));
  ts_panes_set_session(window_box, ts_pane_get_session(self));
  return page;
}

static bool is_at_home(TsPages *self) {
  return self->overlay >= 0 && ts_page_infos[self->overlay].is_home;
}

/* The sidebar or the inspector of the topmost page that has one. */
static GtkWidget *find_side(TsPages *self, const TsInput *input, GtkWidget *(*get)(TsPage *)) {
  GtkWidget *found = NULL;
  for (int i = 0; i < N_PAGES; i++)
    if (takes_part(self, i, input) && get(get_page(self, i)))
      found = get(self->pages[i]);
  return found;
}

static bool has_focus(GtkWidget *widget) {
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(widget));
  return focus && gtk_widget_is_ancestor(focus, widget);
}

/* The inspector describes the figure, and so changes with the evaluation and not with the input. */
static void update(TsPages *self) {
  TsSession *session = ts_pane_get_session(self);
  const TsInput *input = ts_session_get_input(session);
  GtkWidget *split_view = GTK_WIDGET(split_view_of(self));
  bool was_at_home = !gtk_widget_get_visible(split_view);
  /* GTK would move the focus of a widget that is hidden, but only after the next frame. */
  if (was_at_home != is_at_home(self) && !(was_at_home && has_focus(split_view)))
    gtk_root_set_focus(gtk_widget_get_root(split_view), NULL);
  gtk_widget_set_visible(split_view, !is_at_home(self));
  for (int i = N_PAGES; i-- > 0;)
    if (self->pages[i] && !takes_part(self, i, input))
      ts_page_set_shown(self->pages[i], false);
  ts_split_view_show(
      split_view_of(self), find_side(self, input, ts_page_get_sidebar),
      find_side(self, &ts_session_get_evaluation(session)->input, ts_page_get_inspector));
  for (int i = 0; i < N_PAGES; i++)
    if (takes_part(self, i, input))
      ts_page_set_shown(get_page(self, i), true);
  ts_action_set_state(gtk_widget_get_root(GTK_WIDGET(self)), "page",
                      g_variant_new_string(self->overlay >= 0 ? ts_page_infos[self->overlay].name
                                                              : ts_page_names[input->page]));
  if (is_at_home(self) && !was_at_home)
    gtk_widget_grab_focus(GTK_WIDGET(self->pages[self->overlay]));
  else if (was_at_home && !is_at_home(self) && !has_focus(split_view))
    gtk_widget_activate_action(GTK_WIDGET(self), "win.focus-expression", NULL);
}

/* Until it is evaluated, a new input differs from the evaluation's. */
static void on_input_changed(TsPages *self) {
  TsSession *session = ts_pane_get_session(self);
  if (is_at_home(self) && !ts_input_same_place(ts_session_get_input(session),
                                               &ts_session_get_evaluation(session)->input))
    self->overlay = -1;
  if (ts_session_has_lesson(session))
    self->overlay = index_of("learn");
  update(self);
}

/* Keys such as Ctrl+L and F6 send the focus to what the start page covers. */
static void on_focus_moved(TsPages *self) {
  if (is_at_home(self) && has_focus(GTK_WIDGET(split_view_of(self))))
    ts_pages_close_overlay(self);
}

void ts_pages_close_overlay(TsPages *self) {
  if (self->overlay < 0)
    return;
  self->overlay = -1;
  update(self);
}

void ts_pages_show(TsPages *self, const char *name) {
  self->overlay = ts_page_is_overlay(name) ? index_of(name) : -1;
  update(self);
  TsInput input = *ts_session_get_input(ts_pane_get_session(self));
  input.step = 0;
  if (!input.kernel.setup.path && g_str_equal(name, ts_page_names[TS_PAGE_KERNEL]))
    input.kernel.setup.path = TS_FIRST_KERNEL;
  for (input.page = 0; input.page < TS_N_PAGES; input.page++)
    if (g_str_equal(ts_page_names[input.page], name))
      ts_session_visit(ts_pane_get_session(self), &input);
}

/* The first page that shows anything here, or the one after that which has the focus. */
TS_ACTION(focus_page, TsPages) {
  GtkWidget *focus = gtk_widget_get_focus_child(GTK_WIDGET(self)), *target = NULL;
  bool follows_focus = false;
  for (int i = 0; i < N_PAGES; i++) {
    GtkWidget *page = GTK_WIDGET(self->pages[i]);
    if (!page || !gtk_widget_get_visible(page) || ts_page_infos[i].is_home)
      continue;
    target = !target || follows_focus ? page : target;
    follows_focus = page == focus;
  }
  if (target)
    gtk_widget_grab_focus(target);
}

TS_ACTION(paste, TsPages) {
  for (int i = N_PAGES; i-- > 0;) {
    TsPage *page = self->pages[i];
    if (page && gtk_widget_get_mapped(GTK_WIDGET(page)) && TS_PAGE_GET_CLASS(page)->paste &&
        TS_PAGE_GET_CLASS(page)->paste(page))
      return;
  }
}

TS_ACTION(search_catalog, TsPages) {
  ts_pages_close_overlay(self);
  if (!takes_part(self, index_of("explore"), ts_session_get_input(ts_pane_get_session(self))))
    ts_pages_show(self, "explore");
  g_object_set(split_view_of(self), "show-sidebar", TRUE, NULL);
  gtk_widget_grab_focus(ts_page_get_sidebar(ts_pages_find(self, "explore")));
  /* Unlike other fields, a search entry does not select its text. */
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(self)));
  if (GTK_IS_EDITABLE(focus))
    gtk_editable_select_region(GTK_EDITABLE(focus), 0, -1);
}

void ts_pages_add_actions(TsPages *self, GActionMap *window, GtkBox *switcher) {
  static const GActionEntry actions[] = {
      {"focus-expression", focus_page}, {"paste", paste}, {"focus-search", search_catalog}};
  g_action_map_add_action_entries(window, actions, G_N_ELEMENTS(actions), self);
  g_signal_connect_object(window, "notify::focus-widget", G_CALLBACK(on_focus_moved), self,
                          G_CONNECT_SWAPPED);
  for (const TsPageInfo *info = ts_page_infos; info->name; info++) {
    GtkWidget *button =
        g_object_new(GTK_TYPE_TOGGLE_BUTTON, "has-frame", FALSE, "action-target",
                     g_variant_new_string(info->name), "action-name", "win.page", NULL);
    if (info->is_home) {
      gtk_button_set_icon_name(GTK_BUTTON(button), "go-home-symbolic");
      gtk_box_prepend(switcher, ts_named(button, _(info->title)));
    } else {
      gtk_button_set_label(GTK_BUTTON(button), _(info->title));
      gtk_widget_add_css_class(button, "page");
      gtk_box_append(switcher, button);
    }
  }
}

static void ts_pages_leave_session(TsPane *pane) {
  TsPages *self = TS_PAGES(pane);
  int overlay = self->overlay;
  ts_pages_close_overlay(self);
  if (overlay == index_of("learn"))
    ts_learn_page_leave_lesson_in_tab(TS_LEARN_PAGE(self->pages[overlay]));
}

static void ts_pages_class_init(TsPagesClass *klass) {
  TS_PANE_CLASS(klass)->leave_session = ts_pages_leave_session;
}

static void ts_pages_init(TsPages *self) {
  self->overlay = -1;
  ts_pane_watch(self, "input-changed", on_input_changed);
  ts_pane_watch(self, "scene-changed", update);
}
