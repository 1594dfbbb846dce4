/* Other tools' notations. A reader finds its own in a text, and reads each into a value. */
#pragma once

#include "lang/evaluate.h"

typedef struct {
  int start, end; /* bytes */
} TsRange;

typedef struct {
  TsArena *arena;
  GError **error;
  const TsOptions *options;
  const char *text; /* all of it, as valid UTF-8: a layout may use aliases from other lines */
  GArray *unknowns; /* what ts_paste_ask() was asked */
} TsPaste;

typedef struct {
  const char *name; /* "Triton" */
  /* Appends the TsRange of each layout in @text, in order, in time linear in its length. */
  void (*find)(const char *text, GArray *ranges);
  /* Errors point into the text. */
  const TsValue *(*read)(TsPaste *paste, TsRange range);
} TsReader;

/* A value that the text leaves open, such as "shape". Stores up to @room integers that the user set
 * for it, and returns how many. If there are none it returns 0, and the reader goes on to ask for
 * the rest and then returns NULL with no error of its own. @meaning is translated. */
int ts_paste_ask(TsPaste *paste, const char *name, const char *meaning, int room, int64_t *values);
