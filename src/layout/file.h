/* Writing a user's file. */
#pragma once

#include "layout/base.h"

/* An existing file is either replaced whole or left as it was. */
bool ts_file_save(const char *path, GBytes *contents, GError **error);
