#include "app/ts-banks-pane.h"

GtkWidget *ts_banks_pane_new(TsSession *session G_GNUC_UNUSED) {
  return gtk_box_new(GTK_ORIENTATION_VERTICAL, 12);
}
