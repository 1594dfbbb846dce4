#include "app/ts-identity-pane.h"

GtkWidget *ts_identity_pane_new(TsSession *session G_GNUC_UNUSED) {
  return gtk_box_new(GTK_ORIENTATION_VERTICAL, 12);
}
