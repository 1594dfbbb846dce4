/* What the window was showing, kept from one run to the next. A missing or unreadable value gives
 * its default. */
#include "app/ts-window-private.h"
#include "trace/run.h"

#define GROUP "Window"
#define GEMM "GEMM" /* there only if that page was shown */
#define FIRST_EXPRESSION "UMMA::Layout_K_SW128_Atom<half_t>"

static const char *const kept_actions[] = {
    "views", "merge", "transpose", "appearance", "export-theme", "show-catalog", "show-inspector"};
static const char *const side_keys[][4] = {{"a", "unit-a", "set-a", "pick-a"},
                                           {"b", "unit-b", "set-b", "pick-b"}};

static char *state_path(const char *name) {
  return g_build_filename(g_get_user_state_dir(), "tilescope", name, NULL);
}

static bool save_gemm(GKeyFile *file, const TsGemmInput *gemm) {
  g_key_file_set_integer(file, GEMM, "station", gemm->view.station);
  for (int i = 0; i < TS_N_STATIONS; i++)
    if (gemm->predictions[i])
      g_key_file_set_string(file, GEMM, ts_station_name(i), gemm->predictions[i]);
  g_autofree char *path = state_path("trace.json");
  return ts_recording_save(gemm->trace->recording, path, NULL);
}

static void restore_gemm(GKeyFile *file, TsGemmInput *gemm) {
  g_autofree char *path = state_path("trace.json");
  gemm->trace = g_key_file_has_group(file, GEMM) ? ts_trace_load(path, NULL) : NULL;
  gemm->is_shown = gemm->trace != NULL;
  int station = g_key_file_get_integer(file, GEMM, "station", NULL);
  gemm->view.station = TS_OVERVIEW;
  for (int i = 0; gemm->trace && i < TS_N_STATIONS; i++) {
    gemm->predictions[i] = g_key_file_get_string(file, GEMM, ts_station_name(i), NULL);
    gemm->view.station = i == station && gemm->trace->observed[i] ? i : gemm->view.station;
  }
}

void ts_window_save_state(TsWindow *self) {
  g_autoptr(GKeyFile) file = g_key_file_new();
  const TsInput *input = ts_session_get_input(self->session);
  for (int side = 0; side < 2; side++) {
    g_key_file_set_string(file, GROUP, side_keys[side][0], input->texts[side]);
    g_key_file_set_integer(file, GROUP, side_keys[side][1], (int)input->units[side]);
    if (input->settings[side])
      g_key_file_set_string(file, GROUP, side_keys[side][2], input->settings[side]);
    g_key_file_set_integer(file, GROUP, side_keys[side][3], input->picks[side]);
  }
  g_key_file_set_string(file, GROUP, "dtype", input->dtype.name ? input->dtype.name : "");
  g_key_file_set_boolean(file, GROUP, "comparing", input->comparing);
  g_key_file_set_string(file, GROUP, "color",
                        ts_color_mode_name(ts_session_get_style(self->session).color));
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

  g_autofree char *path = state_path("window.ini");
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(GError) error = NULL;
  g_mkdir_with_parents(folder, 0700);
  if (input->gemm.is_shown && input->gemm.trace && !save_gemm(file, &input->gemm))
    g_key_file_remove_group(file, GEMM, NULL);
  if (!g_key_file_save_to_file(file, path, &error))
    g_message("%s", error->message);
}

static void restore_input(TsWindow *self, GKeyFile *file) {
  g_auto(TsInput) input = {.comparing = g_key_file_get_boolean(file, GROUP, "comparing", NULL)};
  for (int side = 0; side < 2; side++) {
    input.texts[side] = g_key_file_get_string(file, GROUP, side_keys[side][0], NULL);
    int unit = g_key_file_get_integer(file, GROUP, side_keys[side][1], NULL);
    input.units[side] = (TsUnit)CLAMP(unit, 0, (int)TS_UNIT_ELEMENTS);
    input.settings[side] = g_key_file_get_string(file, GROUP, side_keys[side][2], NULL);
    input.picks[side] = MAX(g_key_file_get_integer(file, GROUP, side_keys[side][3], NULL), 0);
  }
  g_autofree char *dtype = g_key_file_get_string(file, GROUP, "dtype", NULL);
  if (dtype)
    ts_dtype_parse(dtype, &input.dtype);
  if (!input.texts[TS_A] || !*input.texts[TS_A]) {
    g_free(input.texts[TS_A]);
    input.texts[TS_A] = g_strdup(FIRST_EXPRESSION);
  }
  restore_gemm(file, &input.gemm);
  input.comparing &= !input.gemm.is_shown;
  ts_session_visit(self->session, &input);
}

void ts_window_restore_state(TsWindow *self) {
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_autofree char *path = state_path("window.ini");
  g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL);
  restore_input(self, file);
  for (size_t i = 0; i < G_N_ELEMENTS(kept_actions); i++) {
    g_autofree char *text = g_key_file_get_value(file, GROUP, kept_actions[i], NULL);
    g_autoptr(GVariant) state = text ? g_variant_parse(g_action_group_get_action_state_type(
                                                           G_ACTION_GROUP(self), kept_actions[i]),
                                                       text, NULL, NULL, NULL)
                                     : NULL;
    if (state)
      g_action_group_change_action_state(G_ACTION_GROUP(self), kept_actions[i], state);
  }
  g_autofree char *color = g_key_file_get_string(file, GROUP, "color", NULL);
  TsStyle style = ts_session_get_style(self->session);
  for (TsColorMode mode = 0; mode < TS_N_COLOR_MODES; mode++)
    style.color = g_strcmp0(color, ts_color_mode_name(mode)) == 0 ? mode : style.color;
  ts_session_set_style(self->session, style);

  gsize count = 0;
  g_autofree int *size = g_key_file_get_integer_list(file, GROUP, "size", &count, NULL);
  if (count == 2)
    gtk_window_set_default_size(GTK_WINDOW(self), CLAMP(size[0], 1, 16384),
                                CLAMP(size[1], 1, 16384));
  g_object_set(self, "maximized", g_key_file_get_boolean(file, GROUP, "maximized", NULL), NULL);
}
