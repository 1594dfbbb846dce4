#include "probe/timing.h"

#include "analysis/banks.h"
#include "probe/driver.h"
#include "probe/timing/request.h"

#include <stdio.h>

#ifdef TS_HAS_TIMING_KERNEL
#include "timing-fatbin.h"
#else
static const void *const timing_fatbin = NULL;
#endif

#define ROUNDS 512
/* The first warms the instruction cache, and another program may interrupt one. */
#define LAUNCHES 3

/* Addresses past the kernel's memory keep their banks, and which of them share a line. */
static void place_lanes(TsTimingRequest *request, const TsAddresses *addresses) {
  bool fits = true;
  for (int lane = 0; lane < TS_WARP; lane++)
    fits &= !ts_has_lane(addresses->active, lane) || addresses->at[lane] < TS_TIMING_RANGE;
  for (int lane = 0; lane < TS_WARP; lane++) {
    int64_t address = addresses->at[lane];
    int line = 0;
    while (addresses->at[line] / TS_LINE_BYTES != address / TS_LINE_BYTES)
      line++;
    request->addresses[lane] =
        fits ? (int32_t)address : line * TS_LINE_BYTES + (int32_t)(address % TS_LINE_BYTES);
    /* Every lane runs ldmatrix, whether or not its address is used. */
    if (!ts_has_lane(addresses->active, lane))
      request->addresses[lane] = request->matrices ? 0 : -1;
  }
}

static bool time_request(TsDriver *driver, TsTimingRequest *request, double *cycles,
                         GError **error) {
  const void *image = timing_fatbin;
  if (!image)
    return ts_fail(error, TS_ERROR_INVALID,
                   _("this build has no GPU kernels: build it where nvcc is installed"));
  TsKernel *kernel = ts_driver_kernel(driver, image, "ts_time_access", error);
  TsDevicePointer pointer;
  if (!kernel || !ts_driver_allocate(driver, sizeof(TsTimingResult), &pointer, error))
    return false;
  int64_t least = TS_HUGE;
  for (int i = 0; i < LAUNCHES; i++) {
    TsTimingResult result = {TS_HUGE, 0};
    if (!ts_driver_upload(driver, pointer, &result, sizeof result, error) ||
        !ts_driver_launch(driver, kernel, 1, TS_TIMING_THREADS, 0, (void *[]){request, &pointer},
                          error) ||
        !ts_driver_download(driver, &result, pointer, sizeof result, error))
      return false;
    least = MIN(least, result.end - result.start);
  }
  *cycles = (double)least * TS_WARP / (TS_TIMING_THREADS * ROUNDS * TS_TIMING_UNROLL);
  return least > 0 || ts_fail(error, TS_ERROR_INVALID,
                              _("%s has no stmatrix, which needs compute capability 9.0"),
                              ts_driver_device(driver)->name);
}

static bool read_arguments(char **arguments, TsTimingRequest *request, int *index, GError **error) {
  g_autofree char *name = NULL;
  g_autofree char *list = NULL;
  const GOptionEntry entries[] = {
      {"op", 0, 0, G_OPTION_ARG_FILENAME, &name, N_("The instruction, such as ld.b64"), "OP"},
      {"addresses", 0, 0, G_OPTION_ARG_FILENAME, &list,
       N_("Each lane's byte address, or _ if it is inactive"), "A,B,..."},
      {"device", 0, 0, G_OPTION_ARG_INT, index, N_("Which GPU (default: 0)"), "N"},
      G_OPTION_ENTRY_NULL};
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_summary(context, _("Time one warp's access to shared memory"));
  g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
  g_auto(GStrv) words = g_strdupv(arguments);
  if (!g_option_context_parse_strv(context, &words, error))
    return false;
  if (!name || !list || g_strv_length(words) > 1)
    return ts_fail(error, TS_ERROR_INVALID,
                   _("usage: tilescope-probe time --op OP --addresses A,B,..."));
  TsMemoryOp op;
  TsAddresses addresses;
  if (!ts_memory_op_parse(&op, name, error) || !ts_addresses_parse(&addresses, list, &op, error))
    return false;
  if (op.is_global || op.is_async)
    return ts_fail(error, TS_ERROR_INVALID,
                   _("%s cannot be timed this way: its time is that of global memory"), op.name);
  *request = (TsTimingRequest){.bytes = op.bytes,
                               .matrices = op.matrices,
                               .stores = op.stores,
                               .transposes = op.transposes,
                               .rounds = ROUNDS};
  place_lanes(request, &addresses);
  return true;
}

bool ts_timing_main(char **arguments, GError **error) {
  TsTimingRequest request;
  int index = 0;
  double cycles = 0;
  if (!read_arguments(arguments, &request, &index, error))
    return false;
  g_autoptr(TsDriver) driver = ts_driver_open(index, error);
  if (!driver || !time_request(driver, &request, &cycles, error))
    return false;
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  const TsDriverDevice *device = ts_driver_device(driver);
  printf("wavefronts %d\ncycles %s\ndevice %s\ndriver %s\n", (int)(cycles + 0.5),
         g_ascii_formatd(number, sizeof number, "%.2f", cycles), device->name, device->driver);
  return true;
}
