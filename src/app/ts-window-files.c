/* Choosing a file, and opening what it holds. */
#include "app/ts-window-private.h"
#include "trace/json-file.h"
#include "trace/run.h"

static void on_file_chosen(TsWindow *self, int response) {
  g_autoptr(GtkFileChooserNative) chooser = g_steal_pointer(&self->chooser);
  g_autoptr(GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(chooser)) : NULL;
  if (file && g_file_peek_path(file))
    self->on_chosen(self, g_file_peek_path(file));
  else if (file)
    ts_window_toast(self, _("Choose a folder on this computer"));
}

void ts_window_choose_file(TsWindow *self, const char *title, const char *verb, const char *name,
                           TsPathFunc func) {
  if (self->chooser)
    return;
  self->on_chosen = func;
  self->chooser = gtk_file_chooser_native_new(
      title, GTK_WINDOW(self), name ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_OPEN,
      verb, NULL);
  if (name)
    gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(self->chooser), name);
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(self->chooser), TRUE);
  g_signal_connect_swapped(self->chooser, "response", G_CALLBACK(on_file_chosen), self);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(self->chooser));
}

/* Shows a trace, or returns the text to show. */
static char *read_argument(TsWindow *self, const char *argument, GError **error) {
  bool means_trace = g_str_has_suffix(argument, ".json");
  if (!means_trace && !g_file_test(argument, G_FILE_TEST_IS_REGULAR))
    return g_utf8_make_valid(argument, -1);
  g_autoptr(GBytes) file = ts_file_load(argument, error);
  if (!file)
    return NULL;
  g_autofree char *name = g_filename_display_basename(argument);
  if (means_trace || ts_file_is_json(file)) {
    g_autoptr(TsTrace) trace = ts_trace_read(file, name, error);
    if (trace)
      ts_session_visit_trace(self->session, trace, true);
    return NULL;
  }
  size_t length = g_bytes_get_size(file);
  const char *text = length ? g_bytes_get_data(file, NULL) : "";
  if (length > TS_MAX_TEXT || !g_utf8_validate_len(text, length, NULL))
    return ts_fail(error, TS_ERROR_INVALID, _("%s is not UTF-8 text of at most 1 MiB"), name);
  return g_strchomp(g_strndup(text, length));
}

void ts_window_open(TsWindow *self, const char *const *arguments) {
  g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
  for (; *arguments; arguments++) {
    g_autoptr(GError) error = NULL;
    char *text = read_argument(self, *arguments, &error);
    if (text)
      g_ptr_array_add(texts, text);
    else if (error)
      ts_window_toast(self, error->message);
  }
  if (texts->len == 2)
    ts_session_visit(self->session,
                     &(TsInput){{texts->pdata[0], texts->pdata[1]}, .comparing = true});
  for (guint i = 0; texts->len != 2 && i < texts->len; i++)
    ts_session_visit(self->session, &(TsInput){.texts = {texts->pdata[i]}});
}

static void open_path(TsWindow *self, const char *path) {
  ts_window_open(self, (const char *[]){path, NULL});
}

static void choose_to_open(GSimpleAction *action G_GNUC_UNUSED, GVariant *value G_GNUC_UNUSED,
                           gpointer window) {
  ts_window_choose_file(window, _("Open a Trace, a Log or a Layout"), _("_Open"), NULL, open_path);
}

static gboolean on_drop(TsWindow *self, const GValue *value) {
  const char *path = g_file_peek_path(g_value_get_object(value));
  if (path)
    open_path(self, path);
  return path != NULL;
}

void ts_window_add_file_actions(TsWindow *self) {
  g_action_map_add_action_entries(G_ACTION_MAP(self), &(GActionEntry){"open", choose_to_open}, 1,
                                  self);
  GtkDropTarget *target = gtk_drop_target_new(G_TYPE_FILE, GDK_ACTION_COPY);
  g_signal_connect_swapped(target, "drop", G_CALLBACK(on_drop), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(target));
}
