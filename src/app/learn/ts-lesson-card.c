#include "app/learn/ts-lesson-card.h"

#include "app/learn/ts-listing-view.h"
#include "app/widgets/ts-widgets.h"
#include "figure/paint/canvas.h"

#define LONGEST_CODE 26 /* that is sure to fit on a line */

struct _TsLessonCard {
  GtkBox parent;
  GtkWidget *lesson, *count, *bar, *title, *text, *listing, *prompt;
  GtkWidget *verdict, *icon, *headline, *details, *reveal, *restore, *next;
  GtkAdjustment *position;
  bool asks_line;
  const TsLessonStep *step; /* only compared, to scroll to the top for another */
};

G_DEFINE_FINAL_TYPE(TsLessonCard, ts_lesson_card, GTK_TYPE_BOX)

static void set_prose(GtkWidget *label, const char *text) {
  g_auto(GStrv) pieces = ts_prose_split(text);
  g_autoptr(GString) markup = g_string_new("<span size='106%'>");
  for (int i = 0; pieces[i]; i++) {
    g_autofree char *escaped = g_markup_escape_text(pieces[i], -1);
    if (i % 2)
      g_string_append_printf(markup,
                             "<span face='monospace' size='90%%' allow_breaks='%s'>%s</span>",
                             strlen(pieces[i]) > LONGEST_CODE ? "true" : "false", escaped);
    else
      g_string_append(markup, escaped);
  }
  gtk_label_set_markup(GTK_LABEL(label), g_string_append(markup, "</span>")->str);
}

static const char *headline_of(TsAnswer answer) {
  return answer == TS_ANSWER_WRONG   ? _("Not that one.")
         : answer == TS_ANSWER_RIGHT ? _("Right.")
                                     : _("Here it is.");
}

static char *details_of(const TsLessonProgress *progress, const char *separator) {
  const TsQuestion *question = progress->lesson->steps[progress->step].question;
  g_assert(question);
  return progress->answer == TS_ANSWER_WRONG
             ? g_strdup_printf(_("That is %s.%s%s"), progress->clicked, separator, question->hint)
             : g_strdup(question->explanation);
}

char *ts_lesson_progress_describe(const TsLessonProgress *progress) {
  g_autofree char *details = progress->answer ? details_of(progress, " ") : NULL;
  g_autofree char *text = g_strdup_printf(
      details ? "%s\n%s %s" : "%s%s%s", progress->lesson->steps[progress->step].text,
      details ? headline_of(progress->answer) : "", details ? details : "");
  return ts_prose_plain(text);
}

static bool is_asking(const TsLessonProgress *progress) {
  return progress->lesson->steps[progress->step].question && progress->answer <= TS_ANSWER_WRONG;
}

void ts_lesson_progress_show_listing(const TsLessonProgress *progress, GtkWidget *view) {
  const TsLessonStep *step = progress ? &progress->lesson->steps[progress->step] : NULL;
  bool is_solved = step && step->question && !is_asking(progress);
  ts_listing_view_show(TS_LISTING_VIEW(view),
                       is_solved ? step->question->listing
                       : step    ? step->listing
                                 : NULL,
                       step && is_asking(progress) && step->question->n_lines);
}

static void show_verdict(TsLessonCard *self, const TsLessonProgress *progress) {
  gtk_widget_set_visible(self->verdict, progress->answer != TS_ANSWER_NONE);
  if (!progress->answer)
    return;
  g_autofree char *details = details_of(progress, "\n");
  bool is_wrong = progress->answer == TS_ANSWER_WRONG;
  ts_widget_set_class(self->verdict, "equal", !is_wrong);
  gtk_image_set_from_icon_name(GTK_IMAGE(self->icon),
                               is_wrong ? "dialog-warning-symbolic" : "emblem-ok-symbolic");
  gtk_label_set_text(GTK_LABEL(self->headline), headline_of(progress->answer));
  set_prose(self->details, details);
}

void ts_lesson_card_show(TsLessonCard *self, const TsLessonProgress *progress) {
  const TsLesson *lesson = progress->lesson;
  const TsLessonStep *step = &lesson->steps[progress->step];
  bool is_open = is_asking(progress);
  self->asks_line = is_open && step->question->n_lines;
  g_autofree char *count = g_strdup_printf(_("%d of %d"), progress->step + 1, lesson->n_steps);
  gtk_label_set_text(GTK_LABEL(self->lesson), lesson->title);
  gtk_label_set_text(GTK_LABEL(self->count), count);
  gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(self->bar),
                                (progress->step + 1.0) / lesson->n_steps);
  gtk_label_set_text(GTK_LABEL(self->title), step->title);
  set_prose(self->text, step->text);
  ts_lesson_progress_show_listing(progress, self->listing);
  show_verdict(self, progress);
  const char *prompt = step->tip;
  if (!prompt && is_open && !progress->answer && !progress->has_strayed)
    prompt = self->asks_line
                 ? _("Click the line, or go to it with the arrow keys and press Enter.")
                 : _("Click it in the picture, or go to it with the arrow keys and press Enter.");
  set_prose(self->prompt, prompt ? prompt : "");
  gtk_widget_set_visible(self->prompt, prompt != NULL);
  gtk_widget_set_visible(self->reveal, is_open);
  gtk_widget_set_visible(self->restore,
                         progress->has_strayed || progress->answer == TS_ANSWER_SHOWN);
  gtk_button_set_label(GTK_BUTTON(self->restore),
                       progress->has_strayed ? _("_Return to This Step") : _("T_ry It Again"));
  gtk_button_set_label(GTK_BUTTON(self->next), progress->step + 1 < lesson->n_steps ? _("_Next")
                                               : progress->has_next ? _("_Next Lesson")
                                                                    : _("Fi_nish"));
  ts_widget_set_class(self->next, "suggested-action", !is_open);
  if (step != self->step)
    gtk_adjustment_set_value(self->position, 0);
  self->step = step;
}

static gboolean scroll_to_end(gpointer position) {
  gtk_adjustment_set_value(position, gtk_adjustment_get_upper(position));
  return G_SOURCE_REMOVE;
}

/* In a small window the verdict would appear out of sight. This comes while the card is being laid
 * out, when a new position would be ignored. */
static void keep_verdict_in_sight(TsLessonCard *self, GtkAdjustment *position) {
  if (self->step && gtk_widget_get_visible(self->verdict))
    g_idle_add_full(G_PRIORITY_HIGH, scroll_to_end, g_object_ref(position), g_object_unref);
}

static gboolean ts_lesson_card_grab_focus(GtkWidget *widget) {
  TsLessonCard *self = TS_LESSON_CARD(widget);
  return gtk_widget_grab_focus(self->asks_line ? self->listing : self->next);
}

static void ts_lesson_card_class_init(TsLessonCardClass *klass) {
  GTK_WIDGET_CLASS(klass)->grab_focus = ts_lesson_card_grab_focus;
  g_type_ensure(TS_TYPE_LISTING_VIEW);
  ts_widget_class_set_template(klass, "ts-lesson-card.ui");
  TS_BIND_CHILDREN(klass, TsLessonCard, lesson, count, bar, position, title, text, prompt, verdict);
  TS_BIND_CHILDREN(klass, TsLessonCard, icon, headline, details, restore, reveal, next, listing);
  TS_BIND_CALLBACKS(klass, keep_verdict_in_sight);
}

static void ts_lesson_card_init(TsLessonCard *self) { ts_widget_init_template(self); }
