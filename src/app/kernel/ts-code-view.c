#include "app/kernel/ts-code-view.h"

#include "app/widgets/ts-widgets.h"

#include <adwaita.h>

#define LONGEST_LINE 1000 /* bytes. Pango lays out a whole line at once */
#define BADGE_PADDING 5
#define BADGE_MARGIN 3
#define SETTLING_FRAMES 6

typedef struct {
  TsSeverity severity;
  char *badge, *description;
} Mark;

struct _TsCodeView {
  GtkSourceView parent;
  char *text;
  GHashTable *marks, *lit; /* by line */
  GtkWidget *badges;
  int badge_width;
  size_t longest_badge;
  int frames_to_follow;
  guint layout_wait;
};

G_DEFINE_FINAL_TYPE(TsCodeView, ts_code_view, GTK_SOURCE_TYPE_VIEW)

static guint line_chosen;

static GtkTextBuffer *buffer_of(TsCodeView *self) {
  return gtk_text_view_get_buffer(GTK_TEXT_VIEW(self));
}

static const Mark *find_mark(TsCodeView *self, int line) {
  return g_hash_table_lookup(self->marks, GINT_TO_POINTER(line));
}

static GdkRGBA find_color(TsCodeView *self, const char *name, float opacity) {
  GdkRGBA color = {0};
  gtk_style_context_lookup_color(gtk_widget_get_style_context(GTK_WIDGET(self)), name, &color);
  color.alpha *= opacity;
  return color;
}

static PangoLayout *lay_out_badge(TsCodeView *self, const Mark *mark) {
  PangoLayout *layout = gtk_widget_create_pango_layout(self->badges, mark->badge);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  pango_attr_list_insert(attributes, pango_attr_scale_new(0.88));
  if (mark->severity > TS_SEVERITY_NOTE)
    pango_attr_list_insert(attributes, pango_attr_weight_new(PANGO_WEIGHT_BOLD));
  pango_layout_set_attributes(layout, attributes);
  return layout;
}

/* The gutter's column of badges. */
G_DECLARE_FINAL_TYPE(TsBadges, ts_badges, TS, BADGES, GtkSourceGutterRenderer)
struct _TsBadges {
  GtkSourceGutterRenderer parent;
};
G_DEFINE_FINAL_TYPE(TsBadges, ts_badges, GTK_SOURCE_TYPE_GUTTER_RENDERER)

static void snapshot_badge(GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot,
                           GtkSourceGutterLines *lines, guint line) {
  static const char *const colors[][2] = {{"view_fg_color", "view_fg_color"},
                                          {"warning_bg_color", "warning_fg_color"},
                                          {"error_bg_color", "error_fg_color"}};
  TsCodeView *self = TS_CODE_VIEW(gtk_source_gutter_renderer_get_view(renderer));
  const Mark *mark = find_mark(self, (int)line + 1);
  if (!mark)
    return;
  g_autoptr(PangoLayout) layout = lay_out_badge(self, mark);
  int y, row, width, height;
  G_GNUC_BEGIN_IGNORE_DEPRECATIONS /* its successor is newer than Debian 12 */
      gtk_source_gutter_lines_get_line_yrange(
          lines, line, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_FIRST, &y, &row);
  G_GNUC_END_IGNORE_DEPRECATIONS
  pango_layout_get_pixel_size(layout, &width, &height);
  int left = self->badge_width - BADGE_MARGIN - BADGE_PADDING - width, top = y + (row - height) / 2;
  bool is_note = mark->severity == TS_SEVERITY_NOTE;
  GdkRGBA fill = find_color(self, colors[mark->severity][0], is_note ? 0.08F : 1);
  GdkRGBA ink = find_color(self, colors[mark->severity][1], is_note ? 0.85F : 1);
  GskRoundedRect pill;
  gsk_rounded_rect_init_from_rect(
      &pill, &GRAPHENE_RECT_INIT(left - BADGE_PADDING, top, width + 2 * BADGE_PADDING, height), 4);
  gtk_snapshot_push_rounded_clip(snapshot, &pill);
  gtk_snapshot_append_color(snapshot, &fill, &pill.bounds);
  gtk_snapshot_pop(snapshot);
  gtk_snapshot_save(snapshot);
  gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(left, top));
  gtk_snapshot_append_layout(snapshot, layout, &ink);
  gtk_snapshot_restore(snapshot);
}

static void ts_badges_class_init(TsBadgesClass *klass) {
  GTK_SOURCE_GUTTER_RENDERER_CLASS(klass)->snapshot_line = snapshot_badge;
}

static void ts_badges_init(TsBadges *self G_GNUC_UNUSED) {}

static void ts_code_view_snapshot_layer(GtkTextView *view, GtkTextViewLayer layer,
                                        GtkSnapshot *snapshot) {
  TsCodeView *self = TS_CODE_VIEW(view);
  GTK_TEXT_VIEW_CLASS(ts_code_view_parent_class)->snapshot_layer(view, layer, snapshot);
  if (layer != GTK_TEXT_VIEW_LAYER_BELOW_TEXT)
    return;
  GdkRectangle sight;
  GtkTextIter iter;
  int y, height;
  gtk_text_view_get_visible_rect(view, &sight);
  gtk_text_view_get_line_at_y(view, &iter, sight.y, NULL);
  do {
    int line = gtk_text_iter_get_line(&iter) + 1;
    const Mark *mark = find_mark(self, line);
    bool is_lit = ts_code_view_is_lit(self, line),
         is_error = mark && mark->severity == TS_SEVERITY_ERROR;
    gtk_text_view_get_line_yrange(view, &iter, &y, &height);
    GdkRGBA tint =
        find_color(self, is_error ? "error_bg_color" : "accent_bg_color", is_lit ? 0.22F : 0.1F);
    GdkRGBA edge = find_color(self, "accent_color", 1);
    if (is_lit || is_error)
      gtk_snapshot_append_color(snapshot, &tint,
                                &GRAPHENE_RECT_INIT(sight.x, y, sight.width, height));
    if (is_lit)
      gtk_snapshot_append_color(snapshot, &edge, &GRAPHENE_RECT_INIT(sight.x, y, 3, height));
  } while (y + height < sight.y + sight.height && gtk_text_iter_forward_line(&iter));
}

/* Only a line feed ends a line, as it does for the compiler's line numbers. */
static char *tidy(const char *at) {
  size_t size = at ? strlen(at) : 0;
  GString *tidied = g_string_sized_new(size);
  while (size) {
    const char *end = memchr(at, '\n', size);
    size_t length = end ? (size_t)(end - at) : size, taken = length + (end != NULL);
    g_autofree char *line = g_utf8_make_valid(at, (gssize)MIN(length, LONGEST_LINE));
    g_string_append(tidied, g_strchomp(g_strdelimit(line, "\r\f", ' ')));
    g_string_append(tidied, length > LONGEST_LINE ? "…" : "");
    at += taken;
    size -= taken;
    g_string_append(tidied, size ? "\n" : "");
  }
  g_string_replace(tidied, "\u2029", " ", 0);
  return g_string_free(tidied, FALSE);
}

void ts_code_view_load(TsCodeView *self, const char *name, const char *text) {
  if (g_strcmp0(text, self->text) == 0)
    return;
  g_free(self->text);
  self->text = g_strdup(text);
  const char *language = g_str_has_suffix(name, ".ptx") ? "ptx"
                         : strstr(name, ".py")          ? "python3"
                                                        : "cuda";
  g_autofree char *tidied = tidy(text);
  gtk_text_buffer_set_text(buffer_of(self), tidied, -1);
  gtk_source_buffer_set_language(GTK_SOURCE_BUFFER(buffer_of(self)),
                                 gtk_source_language_manager_get_language(
                                     gtk_source_language_manager_get_default(), language));
  GtkTextIter start;
  gtk_text_buffer_get_start_iter(buffer_of(self), &start);
  gtk_text_buffer_place_cursor(buffer_of(self), &start);
}

static void set_badge_width(TsCodeView *self, int width) {
  self->badge_width = width;
  gtk_widget_set_size_request(self->badges, width, -1);
  gtk_widget_queue_draw(self->badges);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void ts_code_view_clear_marks(TsCodeView *self) {
  g_hash_table_remove_all(self->marks);
  self->longest_badge = 0;
  set_badge_width(self, 0);
}

void ts_code_view_mark(TsCodeView *self, int line, TsLineMark given) {
  Mark *mark =
      g_memdup2(&(Mark){given.severity, g_strdup(given.badge), g_strdup(given.text)}, sizeof(Mark));
  g_hash_table_insert(self->marks, GINT_TO_POINTER(line), mark);
  /* The PTX may have thousands of badges, and the font is monospaced as far as ASCII goes. */
  if (g_str_is_ascii(mark->badge)) {
    if (strlen(mark->badge) <= self->longest_badge)
      return;
    self->longest_badge = strlen(mark->badge);
  }
  g_autoptr(PangoLayout) layout = lay_out_badge(self, mark);
  int width;
  pango_layout_get_pixel_size(layout, &width, NULL);
  set_badge_width(self, MAX(self->badge_width, width + 2 * (BADGE_PADDING + BADGE_MARGIN)));
}

static void free_mark(gpointer mark) {
  g_free(((Mark *)mark)->badge);
  g_free(((Mark *)mark)->description);
  g_free(mark);
}

const char *ts_code_view_get_badge(TsCodeView *self, int line) {
  return find_mark(self, line) ? find_mark(self, line)->badge : NULL;
}

void ts_code_view_clear_lights(TsCodeView *self) {
  g_hash_table_remove_all(self->lit);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void ts_code_view_light(TsCodeView *self, int line) {
  g_hash_table_add(self->lit, GINT_TO_POINTER(line));
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

bool ts_code_view_is_lit(TsCodeView *self, int line) {
  return g_hash_table_contains(self->lit, GINT_TO_POINTER(line));
}

static GtkTextIter find_cursor(TsCodeView *self) {
  GtkTextIter iter;
  gtk_text_buffer_get_iter_at_mark(buffer_of(self), &iter,
                                   gtk_text_buffer_get_insert(buffer_of(self)));
  return iter;
}

static int find_line(TsCodeView *self, int y) {
  GtkTextIter iter;
  gtk_text_view_window_to_buffer_coords(GTK_TEXT_VIEW(self), GTK_TEXT_WINDOW_WIDGET, 0, y, NULL,
                                        &y);
  gtk_text_view_get_line_at_y(GTK_TEXT_VIEW(self), &iter, y, NULL);
  return gtk_text_iter_get_line(&iter) + 1;
}

static void on_laid_out(gpointer self) { TS_CODE_VIEW(self)->layout_wait = 0; }

/* Lines get their heights in idle time, and until all have them a scroll may miss. So this goes on
 * until an idle call of lower priority has come, and for some frames more. */
static gboolean follow_cursor(GtkWidget *widget, GdkFrameClock *clock G_GNUC_UNUSED,
                              gpointer data G_GNUC_UNUSED) {
  TsCodeView *self = TS_CODE_VIEW(widget);
  GtkTextIter cursor = find_cursor(self);
  GdkRectangle sight;
  int y, height;
  gtk_text_view_get_visible_rect(GTK_TEXT_VIEW(self), &sight);
  gtk_text_view_get_line_yrange(GTK_TEXT_VIEW(self), &cursor, &y, &height);
  bool is_in_sight = height > 0 && y >= sight.y && y + height <= sight.y + sight.height;
  if (!is_in_sight && gtk_widget_get_mapped(widget) && sight.height > 0)
    gtk_text_view_scroll_to_mark(GTK_TEXT_VIEW(self), gtk_text_buffer_get_insert(buffer_of(self)),
                                 0, TRUE, 0.1, 0.4);
  /* The first frame has given the view its size, which starts its layout again. */
  if (self->frames_to_follow == SETTLING_FRAMES - 1 && !self->layout_wait) {
    self->layout_wait = g_idle_add_once(on_laid_out, self);
    self->frames_to_follow--;
  }
  return self->layout_wait || --self->frames_to_follow > 0;
}

void ts_code_view_go_to(TsCodeView *self, int line) {
  GtkTextIter iter = find_cursor(self);
  if (!ts_code_view_is_lit(self, gtk_text_iter_get_line(&iter) + 1)) {
    gtk_text_buffer_get_iter_at_line(buffer_of(self), &iter, MAX(line - 1, 0));
    gtk_text_buffer_place_cursor(buffer_of(self), &iter);
  }
  if (self->frames_to_follow == 0)
    gtk_widget_add_tick_callback(GTK_WIDGET(self), follow_cursor, NULL, NULL);
  self->frames_to_follow = SETTLING_FRAMES;
}

static void on_pressed(TsCodeView *self, int presses, double x G_GNUC_UNUSED, double y) {
  if (presses == 1)
    g_signal_emit(self, line_chosen, 0, find_line(self, (int)y));
}

static gboolean choose_at_cursor(GtkWidget *self, GVariant *value G_GNUC_UNUSED,
                                 gpointer data G_GNUC_UNUSED) {
  GtkTextIter cursor = find_cursor(TS_CODE_VIEW(self));
  g_signal_emit(self, line_chosen, 0, gtk_text_iter_get_line(&cursor) + 1);
  return TRUE;
}

/* A screen reader cannot see the gutter. */
static void on_cursor_moved(TsCodeView *self) {
  GtkTextIter cursor = find_cursor(self);
  const Mark *mark = find_mark(self, gtk_text_iter_get_line(&cursor) + 1);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 mark ? mark->description : "", -1);
}

static gboolean ts_code_view_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                           GtkTooltip *tooltip) {
  TsCodeView *self = TS_CODE_VIEW(widget);
  GtkWidget *gutter = gtk_text_view_get_gutter(GTK_TEXT_VIEW(self), GTK_TEXT_WINDOW_LEFT);
  const Mark *mark =
      by_keyboard || x > gtk_widget_get_width(gutter) ? NULL : find_mark(self, find_line(self, y));
  if (mark)
    gtk_tooltip_set_text(tooltip, mark->description);
  return mark != NULL;
}

static void update_scheme(TsCodeView *self) {
  bool is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());
  gtk_source_buffer_set_style_scheme(
      GTK_SOURCE_BUFFER(buffer_of(self)),
      gtk_source_style_scheme_manager_get_scheme(gtk_source_style_scheme_manager_get_default(),
                                                 is_dark ? "Adwaita-dark" : "Adwaita"));
}

static void ts_code_view_constructed(GObject *object) {
  TsCodeView *self = TS_CODE_VIEW(object);
  G_OBJECT_CLASS(ts_code_view_parent_class)->constructed(object);
  g_object_set(self, "editable", FALSE, "accepts-tab", FALSE, "monospace", TRUE,
               "show-line-numbers", TRUE, "has-tooltip", TRUE, "tab-width", 4, "left-margin", 6,
               "top-margin", 4, "bottom-margin", 4, "pixels-below-lines", 2, NULL);
  g_object_set(buffer_of(self), "enable-undo", FALSE, "highlight-matching-brackets", FALSE, NULL);
  g_object_bind_property(self, "has-focus", self, "highlight-current-line", G_BINDING_DEFAULT);
  self->badges = g_object_new(ts_badges_get_type(), NULL);
  gtk_source_gutter_insert(gtk_source_view_get_gutter(GTK_SOURCE_VIEW(self), GTK_TEXT_WINDOW_LEFT),
                           GTK_SOURCE_GUTTER_RENDERER(self->badges), 0);
  g_signal_connect_object(buffer_of(self), "cursor-moved", G_CALLBACK(on_cursor_moved), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                          G_CALLBACK(update_scheme), self, G_CONNECT_SWAPPED);
  update_scheme(self);
}

static void ts_code_view_finalize(GObject *object) {
  TsCodeView *self = TS_CODE_VIEW(object);
  g_clear_handle_id(&self->layout_wait, g_source_remove);
  g_free(self->text);
  g_hash_table_unref(self->marks);
  g_hash_table_unref(self->lit);
  G_OBJECT_CLASS(ts_code_view_parent_class)->finalize(object);
}

static void ts_code_view_class_init(TsCodeViewClass *klass) {
  G_OBJECT_CLASS(klass)->constructed = ts_code_view_constructed;
  G_OBJECT_CLASS(klass)->finalize = ts_code_view_finalize;
  GTK_WIDGET_CLASS(klass)->query_tooltip = ts_code_view_query_tooltip;
  GTK_TEXT_VIEW_CLASS(klass)->snapshot_layer = ts_code_view_snapshot_layer;
  gtk_widget_class_add_binding(GTK_WIDGET_CLASS(klass), GDK_KEY_Return, 0, choose_at_cursor, NULL);
  gtk_widget_class_add_binding(GTK_WIDGET_CLASS(klass), GDK_KEY_KP_Enter, 0, choose_at_cursor,
                               NULL);
  line_chosen = g_signal_new("line-chosen", TS_TYPE_CODE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                             NULL, G_TYPE_NONE, 1, G_TYPE_INT);
  gtk_source_language_manager_append_search_path(gtk_source_language_manager_get_default(),
                                                 "resource:///org/tilescope/Tilescope/languages/");
}

static void ts_code_view_init(TsCodeView *self) {
  self->marks = g_hash_table_new_full(NULL, NULL, NULL, free_mark);
  self->lit = g_hash_table_new(NULL, NULL);
  GtkEventController *click =
      g_object_new(GTK_TYPE_GESTURE_CLICK, "propagation-phase", GTK_PHASE_CAPTURE, NULL);
  g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_pressed), self);
  gtk_widget_add_controller(GTK_WIDGET(self), click);
}
