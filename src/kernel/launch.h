/* A user's kernel, with all that it takes to run it. docs/launch.md has the ways in. */
#pragma once

#include "kernel/launch-options.h"
#include "layout/dtype.h"
#include "ptx/module.h"

#define TS_LAUNCH_FORMAT "tilescope-launch"
#define TS_KERNEL_TRACE_FORMAT "tilescope-kernel-trace"

typedef struct TsLaunchFile TsLaunchFile;
typedef struct TsLaunchForm TsLaunchForm; /* in launch-form.h */
typedef struct TsMeasurement TsMeasurement;

/* A pointer or a tensor map that the launch has placed. A GPU needs its own in that place. */
typedef struct {
  int tensor; /* that holds it; -1 for the parameters */
  size_t offset, size;
} TsReference;

typedef struct {
  TsArena *arena;
  const char *ptx_name; /* for messages */
  GBytes *ptx;
  const char *ptx_path; /* NULL if it was compiled, or is inside another file */
  TsPtxModule *module;
  const TsPtxKernel *kernel;
  TsLaunch launch;       /* checked. Each buffer is a tensor, at or after a ts_buffer_address() */
  const TsDType *dtypes; /* of each */
  const uint8_t *parameters;
  int n_references;
  const TsReference *references;
  TsLaunchFile *file;               /* what it was made from, whichever the way in */
  const TsMeasurement *measurement; /* if it came from a trace or a recording; else NULL */
  const char *unshaped; /* the recorded tensors whose shapes are unknown, as in "a, b"; or NULL */
} TsKernelLaunch;

/* Whether it is a launch file, or a trace that holds one. */
bool ts_is_launch_text(GBytes *text);

/* Whether @path is one of the things that ts_kernel_launch_open() takes. */
bool ts_is_kernel_path(const char *path);

/* The .json of the only one of Triton's kernels that a folder has, or of the only one called
 * @kernel unless that is NULL. Any other @path is returned as it is. */
char *ts_triton_find_metadata(const char *path, const char *kernel, GError **error);

/* A launch file, a .ptx, a .cu, or a folder of Triton's cache. @options may be NULL. */
TsKernelLaunch *ts_kernel_launch_open(const char *path, const TsLaunchOptions *options,
                                      GError **error);

/* A launch file that is in memory, as is the PTX that @read gives for its name, or else NULL. */
TsKernelLaunch *ts_kernel_launch_read(const char *path, GBytes *text,
                                      GBytes *(*read)(const char *name),
                                      const TsLaunchOptions *options, TsLaunchForm **form,
                                      GError **error);

/* Writes a launch file that opens as @launch did, whatever a run has done to its tensors since.
 * It refers to the same PTX and tensor files. PTX that has no file is written to @path plus ".ptx".
 */
bool ts_kernel_launch_save(const TsKernelLaunch *launch, const char *path, GError **error);

/* Refuses outputs that would replace what @launch is made from, or each other. They are @paths,
 * which ends with NULL, and all that saving the launch to @saved writes, unless that is NULL. */
bool ts_kernel_launch_check_outputs(const TsKernelLaunch *launch, const char *const *paths,
                                    const char *saved, GError **error);

void ts_kernel_launch_free(TsKernelLaunch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TsKernelLaunch, ts_kernel_launch_free)
