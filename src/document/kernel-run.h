/* A user's kernel after its run, as the Kernel page and the lessons show it: the report, and what
 * it says of each line of the PTX and of the source. It never changes, so threads may share it. */
#pragma once

#include "document/kernel-input.h"
#include "kernel/report.h"

/* As ts_kernel_launch_open(), but it takes an example too. */
TsKernelLaunch *ts_kernel_open(const char *path, const TsLaunchOptions *options, GError **error);

typedef struct {
  int n_sites, site;    /* its instructions, and the first */
  TsSum shared, global; /* of those that ran */
  int fault;            /* the first that names this line, from 1; or 0 */
  int merged_into;      /* of the PTX: the line that bears its cost, if ptxas merges them; or 0 */
  bool is_merged;       /* ptxas merges some of its accesses */
} TsLineFacts;

typedef struct {
  const char *name;         /* with no folder */
  const char *file;         /* as the PTX's .file has it; NULL for the PTX itself */
  const char *path;         /* where it was found; NULL if it was not, or is an example's */
  const char *text;         /* valid UTF-8; NULL if it was not found */
  bool is_newer;            /* it was changed after the PTX was built */
  int n_lines;              /* up to the last that has an instruction */
  const TsLineFacts *lines; /* from 1 */
} TsKernelFile;

/* A line of one of a run's files, from 1; or none, if that is 0. */
typedef struct {
  int file, line;
} TsKernelLine;

#define TS_PTX_FILE 0

struct TsKernelRun {
  TsArena *arena;
  TsKernelSetup setup;
  TsKernelLaunch *launch;
  TsKernelReport *report;
  const char *trace_error; /* why the setup's trace is not in the report; or NULL */
  int n_files;
  const TsKernelFile *files; /* the PTX, then the sources, those with the most instructions first */
  const char *const *inputs; /* the paths of all that it was made from; ends with NULL */
};

/* It blocks, and reports to this thread's job. A kernel's fault is no error. @form is as
 * ts_kernel_launch_open_form() sets it. */
TsKernelRun *ts_kernel_run_new(const TsKernelSetup *setup, TsLaunchForm **form, GError **error);
TsKernelRun *ts_kernel_run_ref(const TsKernelRun *run);
void ts_kernel_run_unref(TsKernelRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsKernelRun, ts_kernel_run_unref)

/* Where an instruction is: in its source if it has one and @prefers_source, or else in the PTX. */
TsKernelLine ts_kernel_site_line(const TsKernelRun *run, int site, bool prefers_source);
bool ts_kernel_line_has_site(const TsKernelRun *run, TsKernelLine line, int site);

/* Never NULL. A line with no instruction has zeros. */
const TsLineFacts *ts_kernel_line_facts(const TsKernelRun *run, TsKernelLine line);

/* @line; or if that has no instruction, the last that has one of those that parentheses join to it.
 */
TsKernelLine ts_kernel_statement_line(const TsKernelRun *run, TsKernelLine line);

/* "gemm.cu:12" for a source, and "614" for the PTX. */
char *ts_kernel_line_name(const TsKernelRun *run, TsKernelLine line);
bool ts_kernel_line_parse(const TsKernelRun *run, const char *name, TsKernelLine *line,
                          GError **error);
