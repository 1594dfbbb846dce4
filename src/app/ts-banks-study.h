/* What a reader and a writer cost on the layouts that are shown. Computing it may be slow, so it
 * touches nothing but itself and can run on any thread. */
#pragma once

#include "analysis/fix.h"
#include "show/outcome.h"

enum { TS_READER, TS_WRITER, TS_N_PARTIES };

typedef struct {
  const TsWalk *walk; /* NULL unless there is an instruction to show, be it a faulty one */
  TsBankSurvey survey;
  GError *error;
} TsFinding;

typedef struct {
  TsDocument *document; /* as it is shown; may be NULL */
  TsTile tile;
  bool lacks_type;
  GError *error; /* why there is no tile */
  TsFinding findings[TS_N_PARTIES];
} TsSubject;

typedef struct {
  TsArena *arena;
  const char *ops[TS_N_PARTIES]; /* NULL: there is no such party */
  const char *threads[TS_N_PARTIES];
  TsSubject subjects[2]; /* the second only in a comparison */
  TsFixes *fixes;        /* for the first; may be NULL */
  GError *fixes_error;
} TsStudy;

/* Call it on the main thread. A study is counted, as an atomic rc box. */
TsStudy *ts_study_new(const TsOutcome *outcome, const char *const *ops, const char *const *threads);
void ts_study_compute(TsStudy *study);
void ts_study_unref(TsStudy *study);

/* Whether the views draw the subject with the element width that it was studied in. */
bool ts_subject_is_drawn(const TsSubject *subject);
