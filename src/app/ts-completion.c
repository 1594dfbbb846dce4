#include "app/ts-completion.h"

#include "app/ts-widgets.h"
#include "lang/names-ptx.h"

#define ROWS 7
#define WIDTH 580 /* for the usual PTX spellings */
#define COMPLETION_KEY "ts-completion"

typedef struct {
  GtkEntry *entry;
  GtkWidget *popover; /* made on first use, with the list */
  GtkListBox *list;
  TsCompletion items[ROWS];
  int count;
  int start, end; /* the word being completed, in characters */
  guint update_source;
} Completion;

static void hide(Completion *self) {
  g_clear_handle_id(&self->update_source, g_source_remove);
  if (self->popover)
    gtk_popover_popdown(GTK_POPOVER(self->popover));
}

/* Only typing keeps the list, whose word may be gone after any other change. */
static void on_changed(Completion *self) {
  if (!self->update_source)
    hide(self);
}

static void accept(Completion *self, GtkListBoxRow *row) {
  const TsCompletion *item = &self->items[gtk_list_box_row_get_index(row)];
  g_autofree char *text = g_strdup_printf("%s%.1s", item->text, item->usage);
  int position = self->start;
  gtk_editable_delete_text(GTK_EDITABLE(self->entry), self->start, self->end);
  gtk_editable_insert_text(GTK_EDITABLE(self->entry), text, -1, &position);
  gtk_editable_set_position(GTK_EDITABLE(self->entry), position);
  hide(self);
}

static void make_popover(Completion *self) {
  self->list = g_object_new(GTK_TYPE_LIST_BOX, "width-request", WIDTH, NULL);
  gtk_widget_add_css_class(GTK_WIDGET(self->list), "navigation-sidebar");
  g_signal_connect_swapped(self->list, "row-activated", G_CALLBACK(accept), self);
  self->popover =
      g_object_new(GTK_TYPE_POPOVER, "child", self->list, "autohide", FALSE, "has-arrow", FALSE,
                   "can-focus", FALSE, "halign", GTK_ALIGN_START, NULL);
  gtk_widget_add_css_class(self->popover, "completion");
  gtk_widget_set_parent(self->popover, GTK_WIDGET(self->entry));
}

static GtkWidget *row_for(const TsCompletion *item) {
  g_autofree char *code = g_strconcat(item->text, item->usage, NULL);
  GtkWidget *row = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *labels[] = {ts_label_new(code, "monospace"),
                         ts_label_new(item->detail, "caption dim-label")};
  /* An instruction's spellings differ at their ends. */
  for (int i = 0; i < 2; i++) {
    g_object_set(labels[i], "ellipsize",
                 i || *item->usage ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_MIDDLE,
                 "max-width-chars", 1, NULL);
    gtk_box_append(GTK_BOX(row), labels[i]);
  }
  return g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", row, "focusable", FALSE, NULL);
}

static gboolean update(gpointer data) {
  Completion *self = data;
  self->update_source = 0;
  const char *text = gtk_editable_get_text(GTK_EDITABLE(self->entry));
  self->end = gtk_editable_get_position(GTK_EDITABLE(self->entry));
  int cursor = (int)(g_utf8_offset_to_pointer(text, self->end) - text), start;
  self->count = ts_complete_instruction(text, cursor, &start, ROWS, self->items);
  if (self->count == 0)
    self->count = ts_complete(text, cursor, &start, ROWS, self->items);
  self->start = (int)g_utf8_pointer_to_offset(text, text + start);
  if (self->count == 0 ||
      (self->count == 1 && (int)strlen(self->items[0].text) == cursor - start)) {
    hide(self);
    return G_SOURCE_REMOVE;
  }
  if (!self->popover)
    make_popover(self);
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->list, 0));)
    gtk_list_box_remove(self->list, GTK_WIDGET(row));
  for (int i = 0; i < self->count; i++)
    gtk_list_box_append(self->list, row_for(&self->items[i]));
  gtk_list_box_select_row(self->list, gtk_list_box_get_row_at_index(self->list, 0));
  gtk_popover_popup(GTK_POPOVER(self->popover));
  gtk_popover_present(GTK_POPOVER(self->popover));
  return G_SOURCE_REMOVE;
}

/* Only typing opens the list. It waits for the cursor, which moves after the text has changed. */
static void on_typed(Completion *self) {
  if (!self->update_source)
    self->update_source = g_idle_add(update, self);
}

static gboolean on_key(Completion *self, guint key, guint code G_GNUC_UNUSED,
                       GdkModifierType modifiers) {
  bool is_plain = !(modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK));
  bool accepts =
      is_plain && (key == GDK_KEY_Tab || key == GDK_KEY_Return || key == GDK_KEY_KP_Enter);
  if (self->update_source && accepts) {
    g_source_remove(self->update_source);
    update(self);
  }
  GtkListBoxRow *row = self->popover && gtk_widget_get_visible(self->popover)
                           ? gtk_list_box_get_selected_row(self->list)
                           : NULL;
  if (row && (key == GDK_KEY_Up || key == GDK_KEY_Down)) {
    int next = gtk_list_box_row_get_index(row) + (key == GDK_KEY_Up ? self->count - 1 : 1);
    gtk_list_box_select_row(self->list,
                            gtk_list_box_get_row_at_index(self->list, next % self->count));
  } else if (row && accepts) {
    accept(self, row);
  } else if (row && key == GDK_KEY_Escape) {
    hide(self);
  } else {
    if (is_plain && (gdk_keyval_to_unicode(key) >= ' ' || key == GDK_KEY_BackSpace))
      on_typed(self);
    else if (key != GDK_KEY_Shift_L && key != GDK_KEY_Shift_R)
      hide(self);
    return FALSE;
  }
  return TRUE;
}

void ts_completion_offer(GtkEntry *entry) {
  const char *text = gtk_editable_get_text(GTK_EDITABLE(entry));
  if (!strpbrk(text, " ,(<"))
    on_typed(g_object_get_data(G_OBJECT(entry), COMPLETION_KEY));
}

static void on_destroy(Completion *self) {
  hide(self);
  g_clear_pointer(&self->popover, gtk_widget_unparent);
}

void ts_completion_attach(GtkEntry *entry) {
  Completion *self = g_new0(Completion, 1);
  self->entry = entry;
  g_object_set_data_full(G_OBJECT(entry), COMPLETION_KEY, self, g_free);
  g_signal_connect_swapped(entry, "changed", G_CALLBACK(on_changed), self);
  g_signal_connect_swapped(entry, "destroy", G_CALLBACK(on_destroy), self);

  GtkEventController *keys = gtk_event_controller_key_new(),
                     *focus = gtk_event_controller_focus_new();
  gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
  g_signal_connect_swapped(focus, "leave", G_CALLBACK(hide), self);
  gtk_widget_add_controller(GTK_WIDGET(entry), keys);
  gtk_widget_add_controller(GTK_WIDGET(entry), focus);
}
