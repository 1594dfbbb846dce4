/* What a program does when memory runs out, as it may under `ulimit -v` on a shared server. */
#pragma once

#include "base/base.h"

/* That of `ulimit -v` in MiB, or 0 if there is none. */
int ts_memory_cap(void);

/* From now on a failed allocation, in any library, ends the program as below and not by a crash. */
void ts_watch_memory(void);

/* Says so, and exits with status 2. Files are written whole or not at all, so none is harmed. */
G_NORETURN void ts_run_out_of_memory(void);

/* Fails if the program has ever come near its cap. The font libraries then leave text out, and
 * tell nobody, so this follows any drawing with them. */
bool ts_check_spare_memory(GError **error);
