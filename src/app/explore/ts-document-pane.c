#include "app/explore/ts-document-pane.h"

#include "app/explore/ts-parameters.h"
#include "app/widgets/ts-widgets.h"
#include "base/text.h"
#include "document/suggestion.h"

#define MOST_STEPS_LISTED 16
#define LONGEST_NAME 10   /* characters; a longer one wraps, to leave its fact the width */
#define LONGEST_BESIDE 80 /* columns of a fact beside its name */

struct _TsDocumentPane {
  TsPane parent;
  GtkWidget *about, *heading, *summary, *parameters, *suggestions, *facts;
};

G_DEFINE_FINAL_TYPE(TsDocumentPane, ts_document_pane, TS_TYPE_PANE)

/* Untranslated. May be NULL. */
static const char *heading_of(const TsDocument *document) {
  static const char *const objects[] = {[TS_OBJECT_MMA] = N_("MMA"),
                                        [TS_OBJECT_COPY] = N_("Copy"),
                                        [TS_OBJECT_THREAD] = N_("One thread"),
                                        [TS_OBJECT_OTHER] = NULL};
  if (document->entry)
    return document->entry->card->title;
  return document->value->kind == TS_OBJECT ? objects[document->value->object->kind] : N_("Layout");
}

/* A descriptor's word at each step of K. The figure has them too, but here they can be copied. */
static void append_steps(GtkWidget *form, TsArena *arena, const TsBitWord *bit_word) {
  for (int i = 0; bit_word->n_steps > 1 && i < MIN(bit_word->n_steps, MOST_STEPS_LISTED); i++) {
    const char *word = ts_bit_word_hex(arena, bit_word, bit_word->steps[i]);
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "label", word, "halign", GTK_ALIGN_START, "tooltip-text",
                     C_("button", "Copy"), "css-classes",
                     (const char *[]){"flat", "fact", "word", "numeric", NULL}, "action-target",
                     g_variant_new_string(word), "action-name", "win.copy-text", NULL);
    ts_form_append(form, ts_format(arena, "k = %" PRId64, i * bit_word->reach[1]), button);
  }
}

/* A long one goes under its name, where it has the pane's whole width. */
static void append_fact(GtkWidget *form, const char *name, const char *text) {
  GtkWidget *value = ts_paragraph_new(text, "");
  ts_form_append(form, name, value);
  GtkWidget *label = gtk_widget_get_prev_sibling(value);
  g_object_set(label, "wrap", TRUE, "max-width-chars", LONGEST_NAME, NULL);
  if (ts_text_columns(text) <= LONGEST_BESIDE)
    return;
  GtkLayoutManager *grid = gtk_widget_get_layout_manager(form);
  int row;
  gtk_grid_query_child(GTK_GRID(form), label, NULL, &row, NULL, NULL);
  g_object_set(gtk_layout_manager_get_layout_child(grid, label), "column-span", 2, NULL);
  g_object_set(gtk_layout_manager_get_layout_child(grid, value), "row", row + 1, "column", 0,
               "column-span", 2, NULL);
}

/* The arguments of cuTensorMapEncodeTiled that follow its type. They are members, and not facts. */
static void append_tensor_map(GtkWidget *form, TsArena *arena, const TsObject *object) {
  static const char *const names[] = {"tensorRank", "globalDim", "globalStrides", "boxDim"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    if (ts_object_member(object, names[i]))
      append_fact(form, names[i], ts_value_text(arena, ts_object_member(object, names[i])));
}

static void append_facts(GtkWidget *form, TsArena *arena, const TsDocument *document) {
  const TsValue *value = document->value;
  if (document->entry && value->kind != TS_OBJECT)
    return;
  for (int i = 0; value->kind == TS_OBJECT && i < value->object->n_facts; i++) {
    append_fact(form, value->object->facts[i].name, value->object->facts[i].text);
    if (g_str_equal(value->object->facts[i].name, "tensorDataType"))
      append_tensor_map(form, arena, value->object);
  }
  if (document->parts->bit_word)
    append_steps(form, arena, document->parts->bit_word);
  if (value->layout) {
    ts_form_append_text(form, _("Shape"),
                        ts_value_excerpt(arena, ts_value_shape(arena, value->layout)));
    ts_form_append_text(form, _("Stride"),
                        ts_value_excerpt(arena, ts_value_stride(arena, value->layout)));
    ts_form_append_text(form, _("Cosize"),
                        ts_format(arena, "%" PRId64, ts_layout_cosize(value->layout)));
  }
  if (document->n_parts == 1 && !document->parts->bit_word)
    ts_form_append_text(form, _("Size"),
                        ts_format(arena, "%" PRId64, document->parts->mapping->size));
}

static GtkWidget *choices_new(const TsSuggestion *suggestion) {
  GtkBox *row = g_object_new(TS_TYPE_WRAP_BOX, "gap", 4, NULL);
  for (int i = 0; i < suggestion->count; i++) {
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "label", suggestion->choices[i].label, "action-target",
                     g_variant_new("(is)", TS_A, suggestion->choices[i].expression), "action-name",
                     "win.visit", NULL);
    gtk_widget_add_css_class(button, "suggestion");
    gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   suggestion->title, -1);
    gtk_box_append(row, button);
  }
  return GTK_WIDGET(row);
}

static void append_suggestions(GtkBox *box, TsArena *arena, const TsDocument *document) {
  TsSuggestion suggestions[TS_MAX_SUGGESTIONS];
  int count = ts_find_suggestions(arena, document, suggestions);
  for (const TsSuggestion *each = suggestions; each < suggestions + count; each++) {
    GtkWidget *section = gtk_box_new(GTK_ORIENTATION_VERTICAL, 4);
    gtk_box_append(GTK_BOX(section), ts_paragraph_new(each->title, "dim-label"));
    gtk_box_append(GTK_BOX(section), each->obstacle ? ts_paragraph_new(each->obstacle, "caption")
                                                    : choices_new(each));
    gtk_box_append(box, section);
  }
}

static void on_scene_changed(TsDocumentPane *self) {
  const TsEvaluation *evaluation = ts_session_get_evaluation(ts_pane_get_session(self));
  const TsDocument *document = evaluation->shown[TS_A];
  g_autoptr(TsArena) arena = ts_arena_new();
  bool had_focus =
      gtk_widget_get_focus_child(self->facts) || gtk_widget_get_focus_child(self->suggestions);
  /* Otherwise GTK would look for the next focus from the place of the button that is removed. */
  if (had_focus)
    gtk_root_set_focus(gtk_widget_get_root(GTK_WIDGET(self)), NULL);
  ts_remove_children(self->facts);
  ts_remove_children(self->suggestions);

  const char *heading = document ? heading_of(document) : NULL;
  gtk_widget_set_visible(self->about, heading != NULL);
  if (heading) {
    gtk_label_set_text(GTK_LABEL(self->heading), _(heading));
    ts_label_show(self->summary, document->entry ? _(document->entry->summary) : NULL);
  }
  if (document) {
    append_facts(self->facts, arena, document);
    if (!evaluation->shown[TS_B] && !evaluation->step && !evaluation->overlay)
      append_suggestions(GTK_BOX(self->suggestions), arena, document);
    /* A small window shows only the top. An instruction's facts matter more than its parameters,
     * whereas a layout's facts only repeat its text, and its suggestions may need a parameter. */
    gtk_box_reorder_child_after(GTK_BOX(self), self->parameters,
                                document->value->kind == TS_OBJECT ? self->facts : self->about);
  }
  gtk_widget_set_visible(self->facts, gtk_widget_get_first_child(self->facts) != NULL);
  gtk_widget_set_visible(self->suggestions, gtk_widget_get_first_child(self->suggestions) != NULL);
  if (had_focus)
    gtk_widget_grab_focus(GTK_WIDGET(self));
}

/* On a suggestion or a descriptor's word if there is one, or else on the tab's first control. */
static gboolean ts_document_pane_grab_focus(GtkWidget *widget) {
  TsDocumentPane *self = TS_DOCUMENT_PANE(widget);
  return gtk_widget_child_focus(self->suggestions, GTK_DIR_TAB_FORWARD) ||
         gtk_widget_child_focus(self->facts, GTK_DIR_TAB_FORWARD) ||
         gtk_widget_child_focus(gtk_widget_get_ancestor(widget, TS_TYPE_SPLIT_BOX),
                                GTK_DIR_TAB_FORWARD);
}

static void ts_document_pane_class_init(TsDocumentPaneClass *klass) {
  GTK_WIDGET_CLASS(klass)->grab_focus = ts_document_pane_grab_focus;
  g_type_ensure(TS_TYPE_PARAMETERS);
  ts_widget_class_set_template(klass, "ts-document-pane.ui");
  TS_BIND_CHILDREN(klass, TsDocumentPane, about, heading, summary, parameters, suggestions, facts);
}

static void ts_document_pane_init(TsDocumentPane *self) {
  ts_widget_init_template(self);
  ts_pane_watch(self, "scene-changed", on_scene_changed);
}
