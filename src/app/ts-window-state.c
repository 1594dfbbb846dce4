/* What is kept from one run to the next: the tabs as a workspace, and the window's own settings, of
 * which a missing or unreadable one gives its default. */
#include "app/ts-window-tabs.h"
#include "layout/file.h"
#include "show/file-kind.h"

#include <glib/gstdio.h>

#define GROUP "Window"
#define SETTINGS_FILE "window.ini"
#define TABS_FILE "tabs" TS_WORKSPACE_SUFFIX
#define PUT_AWAY_KEY "ts-tabs-put-away"
#define FIRST_EXPRESSION "UMMA::Layout_K_SW128_Atom<half_t>"

static const char *const kept_actions[] = {"appearance", "export-theme", "show-catalog",
                                           "show-inspector"};
static GThread *prefetcher;

static char *state_path(const char *name) {
  return g_build_filename(g_get_user_state_dir(), "tilescope", name, NULL);
}

static void write_state(const char *name, GBytes *contents) {
  g_autofree char *path = state_path(name);
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(GError) error = NULL;
  g_mkdir_with_parents(folder, 0700);
  if (!ts_file_save(path, contents, &error))
    g_message("%s", error->message);
}

/* NULL without an error if there is none. */
static TsWorkspace *read_tabs(GError **error) {
  g_autofree char *path = state_path(TABS_FILE);
  g_autoptr(GBytes) file =
      g_file_test(path, G_FILE_TEST_EXISTS) ? ts_file_load_text(path, error) : NULL;
  return file ? ts_workspace_skim(file, TABS_FILE, error) : NULL;
}

/* Returns the new path, or NULL if the file stays where it is. */
static char *set_aside(const GError *cause) {
  g_autofree char *path = state_path(TABS_FILE);
  g_autofree char *name = g_strdup_printf("unreadable-%08x" TS_WORKSPACE_SUFFIX, g_random_int());
  g_autofree char *aside = state_path(name);
  bool is_moved = g_rename(path, aside) == 0;
  g_message(_("%s; it is kept as %s"), cause->message, is_moved ? aside : path);
  return is_moved ? g_steal_pointer(&aside) : NULL;
}

void ts_window_set_state_aside(TsWindow *self, const GError *cause) {
  g_autofree char *path = set_aside(cause);
  g_autofree char *name = path ? g_filename_display_name(path) : NULL;
  g_autofree char *message =
      path ? g_strdup_printf(_("The last tabs cannot be read, and are set aside as %s"), name)
           : g_strdup(cause->message);
  ts_window_toast(self, message);
}

bool ts_window_put_tabs_away(TsWindow *self) {
  if (g_object_get_data(G_OBJECT(self), PUT_AWAY_KEY))
    return false;
  g_object_set_data(G_OBJECT(self), PUT_AWAY_KEY, self);
  /* Another window, maybe of a newer Tilescope, may have written the file since it was read. */
  g_autoptr(GError) damage = NULL;
  G_GNUC_UNUSED g_autoptr(TsWorkspace) old = read_tabs(&damage);
  g_autofree char *aside = damage ? set_aside(damage) : NULL;
  g_autoptr(TsWorkspace) tabs = ts_window_copy_tabs(self);
  g_autoptr(GError) error = NULL;
  g_autoptr(GBytes) file = !damage || aside ? ts_workspace_write(tabs, &error) : NULL;
  if (file)
    write_state(TABS_FILE, file);
  else if (error)
    g_message("%s", error->message);
  return file != NULL;
}

void ts_window_save_state(TsWindow *self) {
  ts_window_put_tabs_away(self);
  ts_window_restore_sidebar(self);
  g_autoptr(GKeyFile) file = g_key_file_new();
  for (size_t i = 0; i < G_N_ELEMENTS(kept_actions); i++) {
    g_autoptr(GVariant) state =
        g_action_group_get_action_state(G_ACTION_GROUP(self), kept_actions[i]);
    g_autofree char *text = g_variant_print(state, FALSE);
    g_key_file_set_value(file, GROUP, kept_actions[i], text);
  }
  int size[2];
  gtk_window_get_default_size(GTK_WINDOW(self), &size[0], &size[1]);
  g_key_file_set_integer_list(file, GROUP, "size", size, 2);
  g_key_file_set_boolean(file, GROUP, "maximized", gtk_window_is_maximized(GTK_WINDOW(self)));
  gsize length;
  char *text = g_key_file_to_data(file, &length, NULL);
  g_autoptr(GBytes) contents = g_bytes_new_take(text, length);
  write_state(SETTINGS_FILE, contents);
}

static gpointer prefetch(gpointer data G_GNUC_UNUSED) { return read_tabs(NULL); }

void ts_window_prefetch_state(void) { prefetcher = g_thread_new("state", prefetch, NULL); }

static void restore_tabs(TsWindow *self) {
  g_autoptr(GError) error = NULL;
  g_autoptr(TsWorkspace) tabs = prefetcher ? g_thread_join(g_steal_pointer(&prefetcher)) : NULL;
  if (!tabs && !(tabs = read_tabs(&error))) {
    tabs = ts_workspace_new();
    tabs->tabs[tabs->n_tabs++].slide.input.texts[TS_A] = g_strdup(FIRST_EXPRESSION);
  }
  ts_window_replace_tabs(self, tabs);
  if (error)
    ts_window_set_state_aside(self, error);
}

void ts_window_restore_state(TsWindow *self) {
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_autofree char *path = state_path(SETTINGS_FILE);
  g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL);
  restore_tabs(self);
  for (size_t i = 0; i < G_N_ELEMENTS(kept_actions); i++) {
    g_autofree char *text = g_key_file_get_value(file, GROUP, kept_actions[i], NULL);
    g_autoptr(GVariant) state = text ? g_variant_parse(g_action_group_get_action_state_type(
                                                           G_ACTION_GROUP(self), kept_actions[i]),
                                                       text, NULL, NULL, NULL)
                                     : NULL;
    if (state)
      g_action_group_change_action_state(G_ACTION_GROUP(self), kept_actions[i], state);
  }
  gsize count = 0;
  g_autofree int *size = g_key_file_get_integer_list(file, GROUP, "size", &count, NULL);
  if (count == 2)
    gtk_window_set_default_size(GTK_WINDOW(self), CLAMP(size[0], 1, 16384),
                                CLAMP(size[1], 1, 16384));
  g_object_set(self, "maximized", g_key_file_get_boolean(file, GROUP, "maximized", NULL), NULL);
}
