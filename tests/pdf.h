/* Reading exported files back with other people's programs. */
#pragma once

#include "support.h"

/* The standard output of a program that must succeed. @folder may be NULL. */
static inline char *output_of(const char *folder, const char *const *command) {
  g_autofree char *out = NULL;
  int status;
  g_autoptr(GError) error = NULL;
  ck_assert_msg(g_spawn_sync(folder, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out,
                             NULL, &status, &error),
                "cannot run %s: %s", command[0], error->message);
  ck_assert_msg(status == 0, "%s failed: %s", command[0], out + (MAX(strlen(out), 600) - 600));
  return g_strdup(out);
}

#define run_tool(...) output_of(NULL, (const char *[]){__VA_ARGS__, NULL})

/* The text of each page, as poppler finds it. */
static inline GStrv pages_of(const char *pdf) {
  g_autofree char *text = run_tool("pdftotext", "-raw", pdf, "-");
  *strrchr(text, '\f') = '\0';
  return g_strsplit(text, "\f", -1);
}

static inline void assert_ran(Run run) {
  ck_assert_msg(run.status == 0, "%s", run.err);
  run_clear(&run);
}

static inline void assert_refused(Run run, const char *reason) {
  ck_assert_int_eq(run.status, 2);
  assert_contains(run.err, reason);
  run_clear(&run);
}
