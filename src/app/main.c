#include "app/ts-window.h"

#include <stdio.h>

static char **arguments;
static gboolean wants_version;

static void on_activate(GtkApplication *application) {
  TsWindow *window = ts_window_new(application);
  if (arguments)
    ts_window_open(window, (const char *const *)arguments);
  gtk_window_present(GTK_WINDOW(window));
}

static int on_options(void) { return wants_version && puts("tilescope " TS_VERSION) >= 0 ? 0 : -1; }

int main(int argc, char **argv) {
  static const GOptionEntry options[] = {
      {"version", 0, 0, G_OPTION_ARG_NONE, &wants_version, N_("Print the version"), NULL},
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments, NULL, "[EXPR|FILE]..."},
      G_OPTION_ENTRY_NULL,
  };
  ts_init_locale();
  g_set_application_name("Tilescope");
  g_autoptr(AdwApplication) application =
      adw_application_new(TS_APPLICATION_ID, G_APPLICATION_NON_UNIQUE);
  g_application_add_main_option_entries(G_APPLICATION(application), options);
  g_application_set_option_context_summary(
      G_APPLICATION(application),
      _("Shows how tensor-core code lays out its data. Two layouts are compared."));
  g_signal_connect(application, "handle-local-options", G_CALLBACK(on_options), NULL);
  g_signal_connect(application, "startup", G_CALLBACK(ts_window_install_shortcuts), NULL);
  g_signal_connect(application, "activate", G_CALLBACK(on_activate), NULL);
  return g_application_run(G_APPLICATION(application), argc, argv);
}
