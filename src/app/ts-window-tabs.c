#include "app/ts-window-private.h"

void ts_window_add_tabs(TsWindow *self G_GNUC_UNUSED) {}
