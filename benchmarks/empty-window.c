/* The baseline for start-up: an empty libadwaita window of Tilescope's size. */
#include <adwaita.h>

static void on_activate(GtkApplication *application) {
  gtk_window_present(g_object_new(ADW_TYPE_APPLICATION_WINDOW, "application", application,
                                  "default-width", 1440, "default-height", 860, NULL));
}

int main(int argc, char **argv) {
  g_autoptr(AdwApplication) application = adw_application_new(NULL, G_APPLICATION_NON_UNIQUE);
  g_signal_connect(application, "activate", G_CALLBACK(on_activate), NULL);
  return g_application_run(G_APPLICATION(application), argc, argv);
}
