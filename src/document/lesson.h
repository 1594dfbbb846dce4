/* A lesson: steps of text beside a slide, some of which ask for a cell or a line. docs/lessons.md
 * has the format. */
#pragma once

#include "document/slide.h"
#include "figure/export/export.h"

#define TS_LESSON_FORMAT "tilescope-lesson"
#define TS_LESSON_VERSION 2
#define TS_MAX_LESSON_STEPS 100

/* Elements of one part of what a slide shows. */
typedef struct {
  int side, part;
  int count;
  const int64_t *elements;
} TsCells;

typedef struct {
  TsCells answer; /* it has none if the question asks for a line */
  int n_lines;    /* of the step's listing, any of which is right */
  const int *lines;
  const char *hint, *explanation;
  bool keeps_labels;
  TsSlide solution;         /* the step's slide, with the answer picked out */
  const TsListing *listing; /* the same for the step's listing */
} TsQuestion;

/* Its texts are translated and have their numbers. Code is between backticks. */
typedef struct {
  const char *title, *text;
  const char *tip; /* something to try in the window; may be NULL */
  TsSlide slide;
  const TsListing *listing; /* of the kernel that it shows; may be NULL */
  bool shows_inspector;
  TsQuestion *question; /* may be NULL */
} TsLessonStep;

typedef struct {
  TsArena *arena;
  const char *name; /* for the command line and for remembering it */
  const char *path;
  const char *source; /* the same, for errors */
  const char *title, *summary;
  const char *track; /* the heading that it is listed under; NULL unless it is from the list */
  int n_steps;
  TsLessonStep *steps; /* NULL until it is prepared */
  GBytes *file;
  int version;
  JsonArray *script;
} TsLesson;

/* Reads all but the steps, at once. Errors start with @source, a file's name. */
TsLesson *ts_lesson_open(GBytes *file, const char *source, GError **error);

/* Draws every step and computes its numbers, which may be slow. Errors name the step. */
bool ts_lesson_prepare(TsLesson *lesson, GError **error);

/* Another of the same that is not prepared yet, and so can go to a thread. */
TsLesson *ts_lesson_copy(const TsLesson *lesson);
void ts_lesson_free(TsLesson *lesson);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsLesson, ts_lesson_free)

/* @translation if it has just the placeholders of @text, and otherwise @text. */
const char *ts_lesson_choose_text(const char *text, const char *translation);

/* In lesson-library.c: the built-in lessons in teaching order, and then the user's, none prepared.
 * Files that are no lessons add a GError to @problems. */
GPtrArray *ts_lessons_list(GPtrArray *problems);

/* A name in that list, or else a path. It is not prepared. */
TsLesson *ts_lesson_find(const char *name, GError **error);

/* What the user has finished, by name. */
bool ts_lesson_is_done(const TsLesson *lesson);
bool ts_lesson_mark_done(const TsLesson *lesson, GError **error);

/* In lesson-question.c. @scene is of @evaluation, which is of the question's slide. */
bool ts_question_accepts(const TsQuestion *question, const TsEvaluation *evaluation,
                         const TsScene *scene, TsPick pick);
bool ts_question_accepts_line(const TsQuestion *question, int line);
TsPick ts_cells_get_pick(const TsCells *cells, const TsEvaluation *evaluation, int index);

/* "(3,10) · Offset 210 · Bank 9", after the name of its part if there are several. */
char *ts_lesson_describe_pick(const TsEvaluation *evaluation, TsPick pick);

/* Takes out what would give the answer away, at every zoom: the labels, the colours that the step
 * did not choose, and a worked example. */
void ts_question_hide_labels(const TsQuestion *question, TsScene *scene);

/* In lesson-handout.c. A page for each step, and the answers on a last one; see
 * ts_export_sequence() for @path. */
bool ts_lesson_export(const TsLesson *lesson, const TsTheme *theme, bool hides_expression,
                      const char *path, GError **error);

/* "Step 2. explanation" for each question, in paragraphs. */
char *ts_lesson_answers(const TsLesson *lesson);
