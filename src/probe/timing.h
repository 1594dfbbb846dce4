/* tilescope-probe time --op OP --addresses A,B,...: one shared-memory instruction on a real GPU. */
#pragma once

#include "layout/base.h"

/* @arguments starts with the word "time". Prints a line each of "wavefronts", "cycles", "device"
 * and "driver", with the value after a space. */
bool ts_timing_main(char **arguments, GError **error);
