#include "app/widgets/ts-widgets.h"

#include "app/widgets/ts-actions.h"
#include "lang/source.h"
#include "lang/words.h"

#include <adwaita.h>

/* In bytes. A longer piece of a name could be wider than its pane. */
#define LONGEST_PIECE 16
/* In characters. GTK measures text at its least width, and a line for each letter is slow. */
#define SHORTEST_LINE 7

GtkWidget *ts_label_new(const char *text, const char *classes) {
  g_auto(GStrv) names = g_strsplit(classes, " ", -1);
  return g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "css-classes", names, NULL);
}

/* Where the next word of a name in CamelCase starts, or else @end. */
static const char *next_hump(const char *start, const char *end) {
  const char *at = start + 1;
  while (at < end && !(g_ascii_isupper(*at) && g_ascii_islower(at[-1])))
    at++;
  return at;
}

/* Whether a name, or an argument, starts at @at after the punctuation of C++ or PTX. */
static bool starts_name(const char *text, const char *at) {
  bool is_aside = at[-1] == '(' && (at - text < 2 || at[-2] == ' ');
  return (g_ascii_isalnum(*at) || *at == '_') && !is_aside &&
         (ts_char_in(at[-1], ",<") || (ts_char_in(at[-1], ".(") && g_ascii_isalpha(*at)) ||
          (at - text >= 2 && strncmp(at - 2, "::", 2) == 0));
}

/* Code breaks between its names. One that is wider than the line breaks at an underscore, or
 * between its words. A hyphen at a break would read as a minus sign. */
static void choose_breaks(GtkLabel *label) {
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(FALSE));
  const char *text = gtk_label_get_text(label);
  /* Pango takes "a<b,c>" for one word, unless it is told where others start. */
  for (guint i = 1; text[0] && text[i]; i++)
    if (starts_name(text, text + i)) {
      PangoAttribute *word = pango_attr_word_new();
      word->start_index = i;
      word->end_index = i + (guint)strcspn(text + i, " .,:<(\n");
      pango_attr_list_insert(attributes, word);
    }
  for (const char *piece = text, *end; *piece; piece = end) {
    end = piece + strcspn(piece, " ._,:<(");
    end += strspn(end, " ._,:<(");
    if (end - piece > LONGEST_PIECE)
      end = next_hump(piece, end);
    if (end - piece > LONGEST_PIECE)
      continue;
    PangoAttribute *whole = pango_attr_allow_breaks_new(FALSE);
    whole->start_index = (guint)(piece - text);
    /* One short of the next piece: Pango would join ranges that touch. */
    whole->end_index = (guint)(g_utf8_prev_char(end) - text);
    whole->end_index += end - piece >= 2 && strncmp(end - 2, "::", 2) == 0; /* but :: is one mark */
    pango_attr_list_insert(attributes, whole);
  }
  gtk_label_set_attributes(label, attributes);
}

static void make_paragraph(GtkLabel *label) {
  g_object_set(label, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "width-chars",
               SHORTEST_LINE, NULL);
  if (gtk_label_get_max_width_chars(label) < 0)
    gtk_label_set_max_width_chars(label, SHORTEST_LINE);
  if (gtk_widget_has_css_class(GTK_WIDGET(label), "prose"))
    return;
  g_signal_connect(label, "notify::label", G_CALLBACK(choose_breaks), NULL);
  choose_breaks(label);
}

GtkWidget *ts_paragraph_new(const char *text, const char *classes) {
  GtkWidget *label = ts_label_new(text, classes);
  make_paragraph(GTK_LABEL(label));
  gtk_widget_set_hexpand(label, TRUE);
  return label;
}

void ts_widget_class_set_template(gpointer klass, const char *name) {
  const GType boxes[] = {TS_TYPE_ROW, TS_TYPE_WRAP_BOX, TS_TYPE_SPLIT_BOX, TS_TYPE_FIT_BOX,
                         TS_TYPE_CAPPED_BOX};
  for (size_t i = 0; i < G_N_ELEMENTS(boxes); i++)
    g_type_ensure(boxes[i]);
  g_autofree char *path = g_strconcat("/org/tilescope/Tilescope/", name, NULL);
  gtk_widget_class_set_template_from_resource(klass, path);
}

static void finish_tree(GtkWidget *widget) {
  if (ADW_IS_STATUS_PAGE(widget)) /* its labels are its own, and centred */
    return;
  if (GTK_IS_LABEL(widget) && gtk_label_get_wrap(GTK_LABEL(widget)) &&
      gtk_label_get_width_chars(GTK_LABEL(widget)) < 0)
    make_paragraph(GTK_LABEL(widget));
  if (GTK_IS_EXPANDER(widget) && gtk_expander_get_child(GTK_EXPANDER(widget)))
    finish_tree(gtk_expander_get_child(GTK_EXPANDER(widget))); /* no child while it is closed */
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child))
    finish_tree(child);
}

void ts_widget_init_template(gpointer widget) {
  gtk_widget_init_template(widget);
  finish_tree(widget);
}

void ts_check_clipboard(GtkWidget *field) {
  GdkContentFormats *formats = gdk_clipboard_get_formats(gtk_widget_get_clipboard(field));
  if (!gdk_content_formats_contain_gtype(formats, G_TYPE_STRING))
    ts_toast(field, _("The clipboard has no text to paste"));
}

/* GTK 4.8 leaves the focus in a menu that closes from a submenu, and then no key works. */
static void take_focus_back(GtkWidget *button) {
  GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(button));
  if (focus && gtk_widget_is_ancestor(focus, button) && !gtk_widget_get_mapped(focus)) {
    gtk_root_set_focus(gtk_widget_get_root(button), NULL);
    gtk_widget_grab_focus(button);
  }
}

static void on_menu_closed(GtkWidget *button) { ts_after_next_frame(button, take_focus_back); }

static void fill_menu(GtkMenuButton *button, gpointer model) {
  if (gtk_menu_button_get_menu_model(button))
    return;
  gtk_menu_button_set_menu_model(button, model);
  g_signal_connect_object(gtk_menu_button_get_popover(button), "closed", G_CALLBACK(on_menu_closed),
                          button, G_CONNECT_SWAPPED);
}

void ts_menu_button_defer(gpointer button, GMenuModel *model) {
  gtk_menu_button_set_create_popup_func(button, fill_menu, model, NULL);
}

char *ts_error_word(const GError *error, const char *text) {
  g_autofree char *message =
      text ? ts_error_describe(error, text, false) : g_strdup(error->message);
  /* Outside the GEMM page's form, an option is a key of a file. */
  if (ts_error_get_hint(error) == TS_HINT_OPTIONS)
    g_strdelimit(message, "{}", '"');
  if (ts_error_get_hint(error) == TS_HINT_DTYPE)
    return g_strdup_printf(_("%s: choose an element type"), message);
  if (ts_error_get_hint(error) != TS_HINT_OPERAND)
    return g_steal_pointer(&message);
  g_auto(GStrv) names = g_strsplit(ts_error_details(error)->choices, "|", -1);
  g_autofree char *members = g_strjoinv(", .", names);
  return g_strdup_printf(_("%s: add one of .%s"), message, members);
}

const char *ts_sentence(TsArena *arena, const char *clause) {
  /* TRANSLATORS: a clause, which the full stop makes a sentence. */
  return ts_format(arena, _("%s."), clause);
}

/* A button is labelled by its child, which newer versions of GTK prefer to any other name. */
void ts_set_spoken_name(GtkWidget *control, const char *name) {
  gtk_accessible_reset_relation(GTK_ACCESSIBLE(control), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
  gtk_accessible_update_property(GTK_ACCESSIBLE(control), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

GtkWidget *ts_named(GtkWidget *control, const char *name) {
  gtk_widget_set_tooltip_text(control, name);
  ts_set_spoken_name(control, name);
  return control;
}

void ts_label_show(GtkWidget *label, const char *text) {
  g_object_set(label, "label", text ? text : "", "visible", text != NULL, NULL);
}

void ts_entry_show(GtkWidget *entry, const char *text) {
  if (!g_str_equal(text, gtk_editable_get_text(GTK_EDITABLE(entry))))
    gtk_editable_set_text(GTK_EDITABLE(entry), text);
}

const char *ts_verdict_icon(bool is_good) {
  return is_good ? "object-select-symbolic" : "dialog-warning-symbolic";
}

void ts_drop_down_select_text(GtkDropDown *drop_down, const char *text) {
  GtkStringList *choices = GTK_STRING_LIST(gtk_drop_down_get_model(drop_down));
  guint row = 0;
  while (gtk_string_list_get_string(choices, row) &&
         !g_str_equal(gtk_string_list_get_string(choices, row), text))
    row++;
  if (!gtk_string_list_get_string(choices, row))
    gtk_string_list_append(choices, text);
  gtk_drop_down_set_selected(drop_down, row);
}

const char *ts_drop_down_get_text(GtkDropDown *drop_down) {
  return gtk_string_object_get_string(gtk_drop_down_get_selected_item(drop_down));
}

/* From GTK 4.12 on a plain box may have no name. */
GtkWidget *ts_linked_box_new(void) {
  GtkWidget *box = g_object_new(GTK_TYPE_BOX, "accessible-role", GTK_ACCESSIBLE_ROLE_GROUP, NULL);
  gtk_widget_add_css_class(box, "linked");
  return box;
}

GtkWidget *ts_form_new(void) {
  return g_object_new(GTK_TYPE_GRID, "row-spacing", 4, "column-spacing", 12, NULL);
}

void ts_form_append(GtkWidget *form, const char *name, GtkWidget *value) {
  int row = 0;
  while (gtk_grid_get_child_at(GTK_GRID(form), 0, row))
    row++;
  GtkWidget *label = ts_label_new(name, "dim-label");
  gtk_label_set_yalign(GTK_LABEL(label), GTK_IS_LABEL(value) ? 0 : 0.5F);
  gtk_widget_set_hexpand(value, TRUE);
  gtk_grid_attach(GTK_GRID(form), label, 0, row, 1, 1);
  gtk_grid_attach(GTK_GRID(form), value, 1, row, 1, 1);
  const char *words = GTK_IS_BUTTON(value) ? gtk_button_get_label(GTK_BUTTON(value)) : NULL;
  g_autofree char *spoken = words ? g_strdup_printf(_("%s: %s"), name, words) : g_strdup(name);
  if (!GTK_IS_LABEL(value))
    ts_set_spoken_name(value, spoken);
}

void ts_form_append_text(GtkWidget *form, const char *name, const char *text) {
  ts_form_append(form, name, ts_paragraph_new(text, "numeric"));
}

typedef struct {
  void (*func)(GtkWidget *widget);
  bool has_had_a_frame;
} Deferred;

/* A tick comes before its frame is drawn. */
static gboolean on_tick(GtkWidget *widget, GdkFrameClock *clock G_GNUC_UNUSED, gpointer data) {
  Deferred *deferred = data;
  if (deferred->has_had_a_frame) {
    deferred->func(widget);
    return G_SOURCE_REMOVE;
  }
  deferred->has_had_a_frame = true;
  return G_SOURCE_CONTINUE;
}

void ts_after_next_frame(GtkWidget *widget, void (*func)(GtkWidget *widget)) {
  gtk_widget_add_tick_callback(widget, on_tick, g_memdup2(&(Deferred){func}, sizeof(Deferred)),
                               g_free);
}

/* They are freed later, since one may be the drop-down whose signal has led here. */
void ts_remove_children(GtkWidget *widget) {
  /* A box that is refilled while it is hidden would keep the size that it last had. */
  gtk_widget_queue_resize(widget);
  for (GtkWidget *child; (child = gtk_widget_get_first_child(widget));) {
    g_idle_add_once(g_object_unref, g_object_ref(child));
    gtk_widget_unparent(child);
  }
}

void ts_widget_set_class(GtkWidget *widget, const char *name, gboolean present) {
  (present ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(widget, name);
}
