/* A lesson as pages. */
#include "document/lesson.h"

#define MOST_CAPTIONED 4 /* answers that fit under one picture */

typedef struct {
  const TsLesson *lesson;
  const TsTheme *theme;
  bool hides_expression;
  bool gathers; /* the answers share a last page; otherwise each has its own */
  int n_questions;
  int questions[TS_MAX_LESSON_STEPS];
} Handout;

char *ts_lesson_answers(const TsLesson *lesson) {
  GString *text = g_string_new(NULL);
  for (int i = 0; i < lesson->n_steps; i++)
    if (lesson->steps[i].question)
      g_string_append_printf(text, _("%sStep %d. %s"), text->len ? "\n\n" : "", i + 1,
                             lesson->steps[i].question->explanation);
  return g_string_free(text, FALSE);
}

static bool draw_picture(TsSequencePage *page, const TsSlide *slide, const char *text,
                         const Handout *handout, GError **error) {
  TsSlide captioned = *slide;
  captioned.display.caption = (char *)text;
  captioned.display.hides_expression |= handout->hides_expression;
  page->scene = ts_slide_draw(&captioned, handout->theme, error);
  /* A path's step describes itself on a second line, which the lesson's text stands in for. */
  if (page->scene && slide->input.page == TS_PAGE_GEMM)
    page->scene->subtitle =
        ts_format(page->scene->arena, "%.*s", (int)strcspn(page->scene->subtitle, "\n"),
                  page->scene->subtitle);
  /* Beside source, the text says all that it does, and with no notation. */
  if (page->scene && page->listing)
    page->scene->subtitle = "";
  return page->scene != NULL;
}

static bool draw(int index, TsSequencePage *page, gpointer data, GError **error) {
  const Handout *handout = data;
  const TsLesson *lesson = handout->lesson;
  if (index < lesson->n_steps) {
    const TsLessonStep *step = &lesson->steps[index];
    page->heading = g_strdup_printf("%d. %s", index + 1, step->title);
    page->listing = step->listing;
    if (!draw_picture(page, &step->slide, step->text, handout, error))
      return false;
    if (step->question)
      ts_question_hide_labels(step->question, page->scene);
    return true;
  }
  if (!handout->gathers) {
    int number = handout->questions[index - lesson->n_steps];
    const TsQuestion *question = lesson->steps[number].question;
    page->heading = g_strdup_printf(_("Answer to step %d"), number + 1);
    page->listing = question->listing;
    return draw_picture(page, &question->solution, question->explanation, handout, error);
  }
  g_autofree char *answers = ts_lesson_answers(lesson);
  page->heading = g_strdup(_("Answers"));
  const TsQuestion *last = lesson->steps[lesson->n_steps - 1].question;
  page->listing = last->listing;
  if (handout->n_questions <= MOST_CAPTIONED)
    return draw_picture(page, &last->solution, answers, handout, error);
  page->text = g_steal_pointer(&answers);
  return true;
}

bool ts_lesson_export(const TsLesson *lesson, const TsTheme *theme, bool hides_expression,
                      const char *path, GError **error) {
  TsFormat format = TS_FORMAT_PDF;
  if (!ts_format_of(path, &format, error))
    return false;
  Handout handout = {lesson, theme, hides_expression, format == TS_FORMAT_PDF};
  for (int i = 0; i < lesson->n_steps; i++)
    if (lesson->steps[i].question)
      handout.questions[handout.n_questions++] = i;
  TsSequence sequence = {
      lesson->title, lesson->n_steps + (handout.gathers ? 1 : handout.n_questions), draw, &handout};
  return ts_export_sequence(&sequence, path, error);
}
