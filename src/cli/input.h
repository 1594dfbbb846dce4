/* Reading a whole text, for the commands that take a file. */
#pragma once

#include "cli/cli.h"

/* As UTF-8; standard input for "-". Stops soon past the limit, which is enough to refuse. */
GString *ts_invocation_read_file(TsInvocation *invocation, const char *path, GError **error);

/* Replaces an argument or a flag's @value by standard input, if it is "-". */
bool ts_flag_take_input(TsInvocation *invocation, char **value, GError **error);
