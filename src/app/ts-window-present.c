#include "app/ts-window-private.h"

void ts_window_add_presentation(TsWindow *self G_GNUC_UNUSED) {}
