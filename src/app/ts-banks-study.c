#include "app/ts-banks-study.h"

TsStudy *ts_study_new(const TsOutcome *outcome, const char *const *ops,
                      const char *const *threads) {
  TsStudy *study = g_atomic_rc_box_new0(TsStudy);
  study->arena = ts_arena_new();
  for (int party = 0; party < TS_N_PARTIES; party++) {
    study->ops[party] = ts_arena_adopt(study->arena, g_strdup(ops[party]));
    study->threads[party] = ts_arena_adopt(study->arena, g_strdup(threads[party]));
  }
  for (int side = TS_A; side <= TS_B; side++)
    if (outcome->shown[side] && !outcome->shows_readings)
      study->subjects[side].document = ts_document_ref(outcome->shown[side]);
  return study;
}

static void clear_study(gpointer data) {
  TsStudy *study = data;
  for (TsSubject *subject = study->subjects; subject < study->subjects + 2; subject++) {
    g_clear_pointer(&subject->document, ts_document_unref);
    ts_tile_clear(&subject->tile);
    g_clear_error(&subject->error);
    for (int party = 0; party < TS_N_PARTIES; party++)
      g_clear_error(&subject->findings[party].error);
  }
  g_clear_pointer(&study->fixes, ts_fixes_free);
  g_clear_error(&study->fixes_error);
  ts_arena_unref(study->arena);
}

void ts_study_unref(TsStudy *study) { g_atomic_rc_box_release_full(study, clear_study); }

static void find(TsFinding *finding, TsArena *arena, const TsAccess *access, const TsTile *tile) {
  const TsWalk *walk = ts_walk_new(arena, access, tile->part->mapping, &finding->error);
  if (walk && (ts_survey(&finding->survey, walk, tile->part->mapping, &finding->error) ||
               finding->survey.has_fault))
    finding->walk = walk;
}

/* A fix that leaves a mistyped access out could make that one worse, so there is none. */
static void find_fixes(TsStudy *study, const TsAccess *accesses, int count) {
  const TsSubject *subject = &study->subjects[TS_A];
  for (int party = 0; party < TS_N_PARTIES; party++)
    if (study->ops[party] && !subject->findings[party].walk)
      return;
  TsAccess shared[TS_N_PARTIES];
  int n_shared = 0;
  for (int i = 0; i < count; i++)
    if (!accesses[i].op.is_global)
      shared[n_shared++] = accesses[i];
  if (n_shared)
    study->fixes = ts_fixes_find(&subject->tile, shared, n_shared, &study->fixes_error);
}

void ts_study_compute(TsStudy *study) {
  TsAccess accesses[TS_N_PARTIES];
  int parties[TS_N_PARTIES], count = 0;
  for (int party = 0; party < TS_N_PARTIES; party++) {
    if (!study->ops[party])
      continue;
    if (ts_access_init(&accesses[count], study->ops[party], study->threads[party], NULL, NULL,
                       &study->subjects[TS_A].findings[party].error))
      parties[count++] = party;
    else
      ts_access_clear(&accesses[count]);
  }
  for (TsSubject *subject = study->subjects; count && subject < study->subjects + 2; subject++)
    if (subject->document &&
        ts_tile_init(&subject->tile, subject->document, subject->document->parts, accesses, count,
                     &subject->lacks_type, &subject->error))
      for (int i = 0; i < count; i++)
        find(&subject->findings[parties[i]], study->arena, &accesses[i], &subject->tile);
  find_fixes(study, accesses, count);
  for (int i = 0; i < count; i++)
    ts_access_clear(&accesses[i]);
}

bool ts_subject_is_drawn(const TsSubject *subject) {
  return subject->tile.part &&
         subject->tile.part->mapping->dtype.bits == subject->document->parts->mapping->dtype.bits;
}
