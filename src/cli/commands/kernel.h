/* The parts of the kernel command, and what render takes from it. */
#pragma once

#include "cli/cli.h"
#include "kernel/report.h"

/* --all, --cta, --max-steps and the flags of a launch. */
GOptionGroup *ts_list_run_flags(void);

/* Whether the user gave any of those. */
bool ts_has_run_flags(void);

/* Opens @path with those flags. */
TsKernelLaunch *ts_open_launch_argument(const char *path, GError **error);

/* Adds those flags to @request, and runs @launch. A long run shows its progress on a terminal, and
 * an interrupt ends the program. */
TsKernelReport *ts_run_launch(const TsKernelLaunch *launch, TsKernelRequest request,
                              GError **error);

/* Compares a measured launch with a simulation of its whole grid, in the same manner. */
TsKernelCheck *ts_check_launch(const TsKernelLaunch *launch, GError **error);

void ts_print_kernel_text(const TsKernelReport *report, bool is_long);
void ts_print_kernel_json(const TsKernelReport *report);

/* @text after @label, broken at spaces. */
void ts_print_wrapped(int indent, const char *label, int label_width, const char *text);

/* Of a report that has a timeline. With an element, the text lists only that one's events. */
void ts_print_kernel_timeline(const TsKernelReport *report);
void ts_add_kernel_timeline(JsonBuilder *json, const TsKernelReport *report);

/* Adds members to the object that is being built. */
void ts_add_kernel_check(JsonBuilder *json, const TsKernelCheck *check);
