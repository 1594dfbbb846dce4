#pragma once

#include "app/ts-window.h"

struct _TsWindow {
  AdwApplicationWindow parent;
  TsSession *session;
  bool is_loading;
  bool shows_instruction;
  const char *other_views;
  /* interned: what was chosen for the other of layouts and instructions */ /* the controls are
                                                                               being set from
                                                                               the session */
  TsColorMode color_modes[TS_N_COLOR_MODES]; /* of the rows of the drop-down */
  guint color_mask;
  GtkFileChooserNative *chooser;
  GtkWindow *browser; /* of instructions; made on first use */

  AdwToastOverlay *toasts;
  GtkMenuButton *main_button, *export_button;
  GMenuModel *main_menu, *export_menu;
  TsStage *stage;
  GtkWidget *catalog, *inspector, *progress, *expression_a, *expression_b;
  GtkWidget *verdict_row, *verdict, *verdict_icon, *next_difference, *colors, *readout;
};

/* @text is shown as it is. */
void ts_window_toast(TsWindow *self, const char *text);

/* In ts-window-actions.c. */
void ts_window_add_actions(TsWindow *self);
void ts_window_update_actions(TsWindow *self);

/* In ts-window-export.c. */
void ts_window_add_export_actions(TsWindow *self);

/* In ts-window-state.c. */
void ts_window_restore_state(TsWindow *self);
void ts_window_save_state(TsWindow *self);
