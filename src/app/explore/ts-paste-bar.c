#include "app/explore/ts-paste-bar.h"

#include "app/explore/ts-text-pane.h"
#include "app/widgets/ts-widgets.h"
#include "document/kernel-words.h"
#include "lang/words.h"

#define LONGEST_ENTRY 4000
#define EXCERPT_LENGTH 90

struct _TsPasteBar {
  TsPane parent;
  int side;
  char *text;       /* that was last shown; may be NULL */
  bool reads_whole; /* the text is also one expression, which comes before its first layout */
  int row;          /* that was last chosen, since buffers may share a layout */
  GtkWidget *stepper, *previous, *next;
  GtkMenuButton *chooser;
  GtkLabel *count, *place;
  GtkToggleButton *toggle;
  GtkListView *list;
  TsTextPane *pane; /* made on first use */
};

G_DEFINE_FINAL_TYPE(TsPasteBar, ts_paste_bar, TS_TYPE_PANE)

bool ts_is_long_text(const char *text) {
  return strlen(text) > LONGEST_ENTRY || *ts_skip_spaces(ts_line_end(text));
}

TsRange ts_mistake_of(const TsEvaluation *evaluation, int side) {
  const TsErrorPrivate *details = ts_error_details(evaluation->errors[side]);
  return details ? (TsRange){details->start, details->end} : (TsRange){0};
}

static const TsEvaluation *get_evaluation(TsPasteBar *self) {
  return ts_session_get_evaluation(ts_pane_get_session(self));
}

static const TsSurvey *get_survey(TsPasteBar *self) {
  return ts_session_get_survey(ts_pane_get_session(self), self->side);
}

static const TsFind *picked_find(const TsSurvey *survey) {
  return survey->picked ? &survey->finds[survey->picked - 1] : NULL;
}

static bool has_bad_value(const TsSurvey *survey) {
  for (int i = 0; i < survey->n_unknowns; i++)
    if (survey->unknowns[i].problem)
      return true;
  return false;
}

/* The list has a Triton module's outline, or else every layout. */
static int count_rows(const TsSurvey *survey) {
  return survey->n_outline ? survey->n_outline : survey->n_finds;
}

static bool is_conversion(const TsSurvey *survey, int row) {
  return row >= 0 && row < survey->n_outline && survey->outline[row].picks[1];
}

static bool shows_row(TsPasteBar *self, int row) {
  const TsSurvey *survey = get_survey(self);
  const TsInput *input = &get_evaluation(self)->input;
  const int *picks = survey->outline[row].picks;
  return picks[1] ? input->page == TS_PAGE_COMPARE && picks[0] == input->picks[TS_A] &&
                        picks[1] == input->picks[TS_B] &&
                        g_str_equal(input->texts[TS_A], input->texts[TS_B])
                  : picks[0] == survey->picked;
}

/* The one that is shown, or -1. */
static int find_row(TsPasteBar *self) {
  const TsSurvey *survey = get_survey(self);
  int found = survey->n_outline ? -1 : survey->picked - 1;
  for (int row = 0; row < survey->n_outline; row++)
    if (shows_row(self, row) &&
        (found < 0 || is_conversion(survey, row) > is_conversion(survey, found) ||
         (row == self->row && is_conversion(survey, row) == is_conversion(survey, found))))
      found = row;
  return found;
}

/* Named values, such as kM, hold throughout the text. The unit, and the values of each "?", belong
 * to the layout that is left. A conversion's two are compared. Row -1 is the whole text. */
static void pick(TsPasteBar *self, int row) {
  const TsSurvey *survey = get_survey(self);
  bool is_outline = row >= 0 && survey->n_outline;
  int number = is_outline ? survey->outline[row].picks[0] : row + 1;
  int other = is_outline ? survey->outline[row].picks[1] : 0;
  TsInput input = *ts_session_get_input(ts_pane_get_session(self));
  if (is_conversion(survey, find_row(self)))
    input.page = TS_PAGE_EXPLORE;
  self->row = row;
  g_autoptr(GString) settings = g_string_new(input.settings[self->side]);
  for (int i = 0; i < survey->n_unknowns; i++)
    if (!survey->unknowns[i].is_named)
      ts_settings_remove(settings, survey->unknowns[i].name);
  TsInput picked = {.texts = {input.texts[self->side]},
                    .settings = {settings->len ? settings->str : NULL},
                    .picks = {number}};
  ts_input_borrow_side(&input, other ? TS_A : self->side, &picked, TS_A);
  if (other) {
    picked.picks[TS_A] = other;
    ts_input_borrow_side(&input, TS_B, &picked, TS_A);
    input.page = TS_PAGE_COMPARE;
  }
  ts_session_visit(ts_pane_get_session(self), &input);
}

bool ts_paste_bar_step(TsPasteBar *self, int steps) {
  TsSession *session = ts_pane_get_session(self);
  const TsInput *input = ts_session_get_input(session);
  if (!gtk_widget_is_visible(self->stepper) || g_strcmp0(input->texts[self->side], self->text) != 0)
    return false;
  /* Keys may repeat faster than layouts are read. */
  const TsSurvey *survey = get_survey(self);
  int row = (ts_session_is_busy(session) ? self->row : find_row(self)) + steps;
  /* A conversion would replace the other side of the user's own comparison. */
  while (is_conversion(survey, row) && get_evaluation(self)->input.page == TS_PAGE_COMPARE &&
         !is_conversion(survey, find_row(self)))
    row += steps;
  if (row >= -self->reads_whole && row < count_rows(survey))
    pick(self, row);
  return true;
}

static void on_step(TsPasteBar *self, GtkWidget *button) {
  ts_paste_bar_step(self, button == self->next ? 1 : -1);
}

static const char *place_of(TsArena *arena, const TsFind *find) {
  return find->repeats > 1 ? ts_format(arena, _("line %d · %s · %d times"), find->line,
                                       find->notation, find->repeats)
                           : ts_format(arena, _("line %d · %s"), find->line, find->notation);
}

static GtkWidget *short_label(const char *text, const char *classes) {
  GtkWidget *label = ts_label_new(text, classes);
  g_object_set(label, "ellipsize", PANGO_ELLIPSIZE_END, "max-width-chars", 1, "hexpand", TRUE,
               NULL);
  return label;
}

static GtkGrid *new_row(const char *name, const char *place, const char *text) {
  GtkGrid *grid = g_object_new(GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 1, NULL);
  gtk_grid_attach(grid, short_label(name, "heading"), 0, 0, 1, 1);
  gtk_grid_attach(grid, ts_label_new(place, "caption dim-label numeric"), 1, 0, 1, 1);
  gtk_grid_attach(grid, short_label(text, "monospace"), 0, 1, 2, 1);
  return grid;
}

static GtkGrid *new_find_row(TsArena *arena, const TsSurvey *survey, int index) {
  const TsFind *find = &survey->finds[index];
  return new_row(*find->label ? find->label : ts_format(arena, _("Layout %d"), index + 1),
                 place_of(arena, find), ts_find_excerpt(arena, survey, find, EXCERPT_LENGTH));
}

static const char *name_of(TsArena *arena, const TsOutlineRow *row) {
  return row->kind == TS_OUTLINE_BUFFER       ? ts_format(arena, _("Buffer %s"), row->name)
         : row->kind == TS_OUTLINE_CONVERSION ? ts_format(arena, _("Conversion %s"), row->name)
         : row->name                          ? row->name
                                              : ts_format(arena, _("Layout %d"), row->picks[0]);
}

static const char *source_of(TsArena *arena, const TsOutlineRow *row) {
  return row->source ? row->source : ts_format(arena, _("line %d"), row->line);
}

static GtkGrid *new_outline_row(TsArena *arena, const TsOutlineRow *row) {
  GtkGrid *grid = new_row(name_of(arena, row), source_of(arena, row), ts_outline_types(arena, row));
  if (row->kind != TS_OUTLINE_LAYOUT)
    gtk_grid_attach(grid, short_label(ts_outline_summary(arena, row), "numeric"), 0, 2, 2, 1);
  gtk_widget_set_tooltip_text(GTK_WIDGET(grid), row->problem);
  return grid;
}

static void bind_row(TsPasteBar *self, GtkListItem *item) {
  const TsSurvey *survey = get_survey(self);
  int index = (int)gtk_list_item_get_position(item);
  if (index >= count_rows(survey))
    return;
  g_autoptr(TsArena) arena = ts_arena_new();
  GtkGrid *grid = survey->n_outline ? new_outline_row(arena, &survey->outline[index])
                                    : new_find_row(arena, survey, index);
  ts_widget_set_class(GTK_WIDGET(grid), "picked", index == find_row(self));
  gtk_list_item_set_child(item, GTK_WIDGET(grid));
}

static void on_row_activated(TsPasteBar *self, guint position) {
  gtk_menu_button_popdown(self->chooser);
  if ((int)position < count_rows(get_survey(self)))
    pick(self, (int)position);
}

/* The popover has by now given the focus to the first row. */
static void focus_picked(GtkWidget *list) {
  for (GtkWidget *row = gtk_widget_get_first_child(list); row;
       row = gtk_widget_get_next_sibling(row))
    if (gtk_widget_get_first_child(row) &&
        gtk_widget_has_css_class(gtk_widget_get_first_child(row), "picked"))
      gtk_widget_grab_focus(row);
}

static void on_list_mapped(TsPasteBar *self) {
  gtk_widget_activate_action(GTK_WIDGET(self->list), "list.scroll-to-item", "u",
                             (guint)MAX(find_row(self), 0));
  ts_after_next_frame(GTK_WIDGET(self->list), focus_picked);
}

/* Each time that the list opens. Its items are empty: a row knows its layout by its position. */
static void fill_list(GtkMenuButton *button G_GNUC_UNUSED, gpointer data) {
  TsPasteBar *self = data;
  int count = count_rows(get_survey(self));
  g_autofree const char **rows = g_new0(const char *, count + 1);
  for (int i = 0; i < count; i++)
    rows[i] = "";
  g_autoptr(GtkNoSelection) model = gtk_no_selection_new(G_LIST_MODEL(gtk_string_list_new(rows)));
  gtk_list_view_set_model(self->list, GTK_SELECTION_MODEL(model));
}

static void update_pane(TsPasteBar *self) {
  if (!gtk_toggle_button_get_active(self->toggle))
    return;
  if (!self->pane) {
    self->pane = ts_text_pane_new(self->side);
    g_object_bind_property(self->toggle, "active", self->pane, "visible", G_BINDING_DEFAULT);
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->pane));
    ts_panes_set_session(self->pane, ts_pane_get_session(self));
  }
  /* An edit would number the layouts anew, so a log of several is only shown. */
  const TsFind *find = picked_find(get_survey(self));
  if (!ts_session_is_busy(ts_pane_get_session(self)))
    ts_text_pane_show(self->pane, self->text, find ? find->range : (TsRange){0},
                      ts_mistake_of(get_evaluation(self), self->side),
                      !find || get_survey(self)->n_finds == 1);
}

static void update_labels(TsPasteBar *self, const TsSurvey *survey, int row) {
  g_autoptr(TsArena) arena = ts_arena_new();
  const TsFind *find = picked_find(survey);
  gulong lines = 0;
  for (const char *p = self->text; *p; lines++)
    p += strcspn(p, "\n") + (p[strcspn(p, "\n")] != '\0');
  gtk_widget_set_tooltip_text(
      GTK_WIDGET(self->toggle),
      ts_format(arena, ngettext("Show the Text (%lu Line)", "Show the Text (%lu Lines)", lines),
                lines));
  int count = count_rows(survey);
  gtk_label_set_text(
      self->count,
      row >= 0 ? ts_format(arena, _("%d of %d"), row + 1, count)
               : ts_format(arena, ngettext("%d Layout", "%d Layouts", (gulong)count), count));
  const char *name = find ? find->label : "";
  const char *place = find ? place_of(arena, find) : _("Read as one expression");
  if (row >= 0 && survey->n_outline) {
    const char *summary = ts_outline_summary(arena, &survey->outline[row]);
    name = name_of(arena, &survey->outline[row]);
    place = ts_join(arena, summary, *summary ? TS_DOT : "", source_of(arena, &survey->outline[row]),
                    NULL);
  }
  g_autofree char *markup = g_markup_printf_escaped("<b>%s</b>%s<span alpha='60%%'>%s</span>", name,
                                                    *name ? "  " : "", place);
  gtk_label_set_markup(self->place, markup);
}

static void forget_text(TsPane *pane) {
  TsPasteBar *self = TS_PASTE_BAR(pane);
  g_clear_pointer(&self->text, g_free);
  self->reads_whole = false;
  self->row = -1;
  gtk_menu_button_popdown(self->chooser);
}

static void on_scene_changed(TsPasteBar *self) {
  const TsSurvey *survey = get_survey(self);
  const char *text = get_evaluation(self)->input.texts[self->side];
  if (g_strcmp0(self->text, text) != 0) {
    forget_text(TS_PANE(self));
    self->text = g_strdup(text);
  }
  self->reads_whole |= !survey->picked;
  bool has_mistake = ts_mistake_of(get_evaluation(self), self->side).end;
  bool has_choice = survey->n_finds > 1 || (survey->n_finds && !survey->picked && has_mistake);
  bool is_needed = has_choice || ts_is_long_text(text) ||
                   (self->pane && gtk_widget_get_focus_child(GTK_WIDGET(self->pane)));
  int row = find_row(self);
  /* A's bar speaks for both sides of a conversion. */
  is_needed &= self->side == TS_A || !is_conversion(survey, row);
  if (!ts_session_is_busy(ts_pane_get_session(self)))
    self->row = row;
  update_labels(self, survey, row);
  gtk_widget_set_visible(self->stepper, has_choice);
  gtk_widget_set_sensitive(self->previous, row > -self->reads_whole);
  gtk_widget_set_sensitive(self->next, row + 1 < count_rows(survey));
  gtk_widget_set_visible(GTK_WIDGET(self), is_needed);
  /* The text opens by itself to show a mistake that neither the entry nor a field can show. */
  if (!is_needed || (has_mistake && ts_is_long_text(text) && !has_bad_value(survey)))
    gtk_toggle_button_set_active(self->toggle, is_needed);
  update_pane(self);
}

static void ts_paste_bar_finalize(GObject *object) {
  g_free(TS_PASTE_BAR(object)->text);
  G_OBJECT_CLASS(ts_paste_bar_parent_class)->finalize(object);
}

static void ts_paste_bar_class_init(TsPasteBarClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = ts_paste_bar_finalize;
  TS_PANE_CLASS(klass)->leave_session = forget_text;
  ts_widget_class_set_template(klass, "ts-paste-bar.ui");
  TS_BIND_CHILDREN(klass, TsPasteBar, stepper, previous, next, chooser, count, list, place, toggle);
  TS_BIND_CALLBACKS(klass, on_step, bind_row, on_row_activated, on_list_mapped, update_pane);
}

static void ts_paste_bar_init(TsPasteBar *self) {
  ts_widget_init_template(self);
  gtk_menu_button_set_create_popup_func(self->chooser, fill_list, self, NULL);
  ts_pane_watch(self, "scene-changed", on_scene_changed);
}

TsPasteBar *ts_paste_bar_new(int side) {
  TsPasteBar *self = g_object_new(TS_TYPE_PASTE_BAR, NULL);
  self->side = side;
  return self;
}
