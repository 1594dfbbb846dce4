/* Text as it comes from files, and as it stands in a terminal. */
#pragma once

#include "layout/base.h"

/* @file as UTF-8 with no byte order mark, even if it was saved as UTF-16. Errors call it @name. */
GBytes *ts_text_decode(GBytes *file, const char *name, GError **error);

/* The columns that @text takes in a terminal: two for a Chinese character, none for an accent. */
int ts_text_columns(const char *text);
