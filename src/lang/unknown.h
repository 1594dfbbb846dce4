/* Values that a text leaves open. The user sets them; they are never guessed. */
#pragma once

#include "lang/reader.h"

typedef struct {
  const char *name, *meaning;
  TsRange range;
  bool is_set;
} TsUnknown;

/* After reading @value: fails if a value that was asked for is not set. */
bool ts_paste_finish(TsPaste *paste, const TsValue *value);
