/* Writing a user's file. */
#pragma once

#include "layout/base.h"

/* An existing file is either replaced whole or left as it was. A private one stays private. */
bool ts_file_save(const char *path, GBytes *contents, GError **error);
