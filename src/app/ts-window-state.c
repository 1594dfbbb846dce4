/* What is kept from one run to the next: the tabs as a workspace, and the window's own settings, of
 * which a missing or unreadable one gives its default. */
#include "app/ts-window-tabs.h"
#include "layout/file.h"
#include "show/file-kind.h"
#include "trace/json-file.h"

#include <glib/gstdio.h>

#define GROUP "Window"
#define SETTINGS_FILE "window.ini"
#define TABS_FILE "tabs" TS_WORKSPACE_SUFFIX
#define KEEPER_KEY "ts-keeper"
#define BACKUP_SECONDS 5
#define FIRST_EXPRESSION "UMMA::Layout_K_SW128_Atom<half_t>"

static const char *const kept_actions[] = {"appearance", "export-theme", "show-catalog",
                                           "show-inspector"};
static GThread *prefetcher;

/* A copy of the tabs has a number, so that a slow backup never replaces a later copy. */
static guint last_copied, last_written;
G_LOCK_DEFINE_STATIC(last_written);

typedef struct {
  bool has_put_away;
  guint backup_source;
} Keeper;

static void free_keeper(gpointer keeper) {
  g_clear_handle_id(&((Keeper *)keeper)->backup_source, g_source_remove);
  g_free(keeper);
}

static Keeper *keeper_of(TsWindow *self) {
  if (!g_object_get_data(G_OBJECT(self), KEEPER_KEY))
    g_object_set_data_full(G_OBJECT(self), KEEPER_KEY, g_new0(Keeper, 1), free_keeper);
  return g_object_get_data(G_OBJECT(self), KEEPER_KEY);
}

static char *state_path(const char *name) {
  return g_build_filename(g_get_user_state_dir(), "tilescope", name, NULL);
}

static bool write_state(const char *name, GBytes *contents, GError **error) {
  g_autofree char *path = state_path(name);
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(GBytes) old = ts_file_load(path, NULL);
  g_mkdir_with_parents(folder, 0700);
  return (old && g_bytes_equal(old, contents)) || ts_file_save(path, contents, error);
}

/* NULL without an error if there is none. */
static TsWorkspace *read_tabs(GError **error) {
  g_autofree char *path = state_path(TABS_FILE);
  g_autoptr(GBytes) file = g_file_test(path, G_FILE_TEST_EXISTS) ? ts_file_load(path, error) : NULL;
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

static bool write_tabs(const TsWorkspace *tabs, GError **error) {
  /* Another window, maybe of a newer Tilescope, may have written the file since it was read. */
  g_autoptr(GError) damage = NULL;
  G_GNUC_UNUSED g_autoptr(TsWorkspace) old = read_tabs(&damage);
  g_autofree char *aside = damage ? set_aside(damage) : NULL;
  if (damage && !aside) {
    g_propagate_error(error, g_steal_pointer(&damage));
    return false;
  }
  g_autoptr(GBytes) file = ts_workspace_write(tabs, error);
  return file && write_state(TABS_FILE, file, error);
}

/* On any thread. */
static bool write_copy(const TsWorkspace *tabs, guint number, GError **error) {
  G_LOCK(last_written);
  bool is_kept = number < last_written || write_tabs(tabs, error);
  last_written = MAX(last_written, number);
  G_UNLOCK(last_written);
  return is_kept;
}

bool ts_window_put_tabs_away(TsWindow *self, GError **error) {
  Keeper *keeper = keeper_of(self);
  if (keeper->has_put_away)
    return false;
  g_clear_handle_id(&keeper->backup_source, g_source_remove);
  g_autoptr(TsWorkspace) tabs = ts_window_copy_tabs(self);
  g_autoptr(GError) failure = NULL;
  bool is_kept = write_copy(tabs, ++last_copied, error ? error : &failure);
  if (failure)
    g_message("%s", failure->message);
  keeper->has_put_away = is_kept || !error;
  return is_kept;
}

bool ts_window_tabs_are_work(TsWindow *self) {
  const TsTrace *trace = ts_session_get_input(self->session)->gemm.trace;
  return adw_tab_view_get_n_pages(ts_window_get_tab_view(self)) > 1 ||
         ts_window_tab_is_precious(self) || (trace && trace->recording->device);
}

typedef struct {
  TsWorkspace *tabs;
  guint number;
} Backup;

/* A failure is told when the window closes. */
static void write_backup(GTask *task, gpointer source G_GNUC_UNUSED, gpointer data,
                         GCancellable *cancellable G_GNUC_UNUSED) {
  g_autofree Backup *backup = data;
  g_autoptr(TsWorkspace) tabs = backup->tabs;
  g_task_return_boolean(task, write_copy(tabs, backup->number, NULL));
}

static gboolean start_backup(gpointer self) {
  keeper_of(self)->backup_source = 0;
  if (ts_window_get_workspace_path(self) || !ts_window_tabs_are_work(self))
    return G_SOURCE_REMOVE;
  Backup backup = {ts_window_copy_tabs_for_thread(self), ++last_copied};
  g_autoptr(GTask) task = g_task_new(NULL, NULL, NULL, NULL);
  g_task_set_task_data(task, g_memdup2(&backup, sizeof backup), NULL);
  g_task_run_in_thread(task, write_backup);
  return G_SOURCE_REMOVE;
}

void ts_window_back_up_tabs(TsWindow *self) {
  Keeper *keeper = keeper_of(self);
  if (!keeper->has_put_away && !keeper->backup_source)
    keeper->backup_source = g_timeout_add_seconds(BACKUP_SECONDS, start_backup, self);
}

void ts_window_save_state(TsWindow *self) {
  ts_window_put_tabs_away(self, NULL);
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
  g_autoptr(GError) error = NULL;
  if (!write_state(SETTINGS_FILE, contents, &error))
    g_message("%s", error->message);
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
