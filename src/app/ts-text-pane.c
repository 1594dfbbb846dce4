#include "app/ts-text-pane.h"

#include "lang/words.h"

/* Pango takes a line whole, and a compiler's line has no limit. */
#define LONGEST_WHOLE 32768
#define MARGIN 3000 /* bytes around the mark, of a longer text */
#define SETTLING_FRAMES 10
#define LOWEST 68 /* three lines */
#define TALLEST 132

struct _TsTextPane {
  GtkBox parent;
  TsSession *session;
  int side;
  GtkTextView *view;
  GtkTextBuffer *buffer;
  GtkTextMark *mark;
  int frames_to_follow;
  bool is_loading;
};

G_DEFINE_FINAL_TYPE(TsTextPane, ts_text_pane, GTK_TYPE_BOX)

static char *text_of(TsTextPane *self) {
  char *text;
  g_object_get(self->buffer, "text", &text, NULL);
  return text;
}

static void on_changed(TsTextPane *self) {
  g_autofree char *text = self->is_loading ? NULL : text_of(self);
  if (text)
    ts_session_type_text(self->session, self->side, text);
}

/* @position within the text, at the start of a character. */
static const char *at(const char *text, int length, int position) {
  const char *p = text + CLAMP(position, 0, length);
  while ((*p & 0xc0) == 0x80)
    p--;
  return p;
}

static void tag(TsTextPane *self, const char *name, const char *shown, int origin, TsRange range) {
  GtkTextIter ends[2];
  gtk_text_buffer_get_bounds(self->buffer, &ends[0], &ends[1]);
  gtk_text_buffer_remove_tag_by_name(self->buffer, name, &ends[0], &ends[1]);
  if (!range.end)
    return;
  for (int i = 0; i < 2; i++) {
    const char *p = at(shown, (int)strlen(shown), (i ? range.end : range.start) - origin);
    gtk_text_buffer_get_iter_at_offset(self->buffer, &ends[i],
                                       (int)g_utf8_pointer_to_offset(shown, p));
  }
  gtk_text_buffer_move_mark(self->buffer, self->mark, &ends[0]);
  /* A line in which no tag starts or ends may be drawn in the style of the last one laid out. */
  while (gtk_text_iter_compare(&ends[0], &ends[1]) < 0) {
    GtkTextIter end = ends[0];
    if (!gtk_text_iter_ends_line(&end))
      gtk_text_iter_forward_to_line_end(&end);
    gtk_text_buffer_apply_tag_by_name(self->buffer, name, &ends[0],
                                      gtk_text_iter_compare(&end, &ends[1]) < 0 ? &end : &ends[1]);
    gtk_text_iter_forward_line(&ends[0]);
  }
}

/* The lines take a few frames to get their true heights, and the pane its own. */
static gboolean follow_mark(GtkWidget *pane, GdkFrameClock *clock G_GNUC_UNUSED,
                            gpointer data G_GNUC_UNUSED) {
  TsTextPane *self = TS_TEXT_PANE(pane);
  GtkTextIter iter;
  GdkRectangle place;
  gtk_text_buffer_get_iter_at_mark(self->buffer, &iter, self->mark);
  gtk_text_view_get_iter_location(self->view, &iter, &place);
  gtk_adjustment_set_value(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->view)),
                           place.y - place.height);
  return --self->frames_to_follow > 0;
}

bool ts_text_pane_has_focus(TsTextPane *self) {
  return gtk_widget_is_focus(GTK_WIDGET(self->view));
}

void ts_text_pane_show(TsTextPane *self, const char *text, TsRange layout, TsRange mistake,
                       bool may_edit) {
  int length = (int)strlen(text), middle = mistake.end ? mistake.start : layout.start;
  bool is_whole = length <= LONGEST_WHOLE;
  const char *start = is_whole ? text : at(text, length, middle - MARGIN);
  const char *end = is_whole ? text + length : at(text, length, middle + MARGIN);
  if (start > text && ts_line_end(start) < text + middle)
    start = ts_skip_spaces(ts_line_end(start));
  g_autofree char *shown = g_strndup(start, (size_t)(MAX(start, end) - start)),
                  *old = text_of(self);
  bool is_new = !g_str_equal(shown, old);
  self->is_loading = true;
  if (is_new) {
    GtkTextIter first;
    gtk_text_buffer_set_text(self->buffer, shown, -1);
    gtk_text_buffer_get_start_iter(self->buffer, &first);
    gtk_text_buffer_place_cursor(self->buffer, &first);
  }
  self->is_loading = false;
  if (is_new || !ts_text_pane_has_focus(self))
    gtk_text_view_set_editable(self->view, is_whole && may_edit);
  tag(self, "code", shown, 0, (TsRange){0, (int)strlen(shown)});
  tag(self, "layout", shown, (int)(start - text), layout);
  tag(self, "mistake", shown, (int)(start - text), mistake);
  if ((layout.end || mistake.end) && (is_new || !ts_text_pane_has_focus(self))) {
    if (self->frames_to_follow == 0)
      gtk_widget_add_tick_callback(GTK_WIDGET(self), follow_mark, NULL, NULL);
    self->frames_to_follow = SETTLING_FRAMES;
  }
}

static void ts_text_pane_class_init(TsTextPaneClass *klass G_GNUC_UNUSED) {}

static void ts_text_pane_init(TsTextPane *self) {
  self->view = g_object_new(GTK_TYPE_TEXT_VIEW, "monospace", TRUE, "wrap-mode", GTK_WRAP_CHAR,
                            "accepts-tab", FALSE, "left-margin", 9, "right-margin", 9, "top-margin",
                            6, "bottom-margin", 6, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->view), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Pasted text"), -1);
  self->buffer = gtk_text_view_get_buffer(self->view);
  GtkTextIter start;
  gtk_text_buffer_get_start_iter(self->buffer, &start);
  self->mark = gtk_text_buffer_create_mark(self->buffer, NULL, &start, TRUE);
  gtk_text_buffer_create_tag(self->buffer, "code", "insert-hyphens", FALSE, NULL);
  gtk_text_buffer_create_tag(self->buffer, "layout", "background", "rgba(53,132,228,0.22)", NULL);
  gtk_text_buffer_create_tag(self->buffer, "mistake", "underline", PANGO_UNDERLINE_ERROR,
                             "background", "rgba(224,27,36,0.18)", NULL);
  g_signal_connect_object(self->buffer, "changed", G_CALLBACK(on_changed), self, G_CONNECT_SWAPPED);
  GtkWidget *scroller =
      g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->view, "hexpand", TRUE,
                   "min-content-height", LOWEST, "max-content-height", TALLEST,
                   "propagate-natural-height", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
  gtk_widget_add_css_class(scroller, "text-pane");
  gtk_box_append(GTK_BOX(self), scroller);
}

TsTextPane *ts_text_pane_new(TsSession *session, int side) {
  TsTextPane *self = g_object_new(TS_TYPE_TEXT_PANE, NULL);
  self->session = session;
  self->side = side;
  return self;
}
