/* A launch on a real GPU, where its tensors have other addresses and its tensor maps are real. */
#include "kernel/measure.h"
#include "probe/driver.h"

#define BLOCK_SHIFT 36 /* see ts_buffer_address() */
#define BLOCK_MASK ((UINT64_C(1) << BLOCK_SHIFT) - 1)
#define SM_REGISTERS 65536

/* GPUs differ in what they keep for themselves before a kernel's first shared variable. */
static const char start_ptx[] =
    ".version 7.0\n.target sm_75\n.address_size 64\n"
    ".visible .entry start(.param .u64 to) {\n"
    ".shared .align 16 .b8 first[16]; .reg .b32 at; .reg .b64 p;\n"
    "ld.param.u64 p, [to]; mov.u32 at, first; st.volatile.shared.u32 [at], at;\n"
    "ld.volatile.shared.u32 at, [at]; st.u32 [p], at; ret; }\n";

typedef struct {
  TsRunner runner;
  TsDriver *driver;
  int seconds;
  TsDevicePointer blocks[TS_MAX_BUFFERS]; /* each holds the tensors of one allocation */
  uint8_t *parameters;
  PtxTensorMap *moved; /* what each of the launch's references is on the GPU */
} Gpu;

static size_t block_of(uint64_t address) { return (address - ts_buffer_address(0)) >> BLOCK_SHIFT; }

static TsDevicePointer locate(const Gpu *gpu, uint64_t address) {
  return gpu->blocks[block_of(address)] + (address & BLOCK_MASK);
}

static bool allocate(Gpu *gpu, GError **error) {
  const TsLaunch *launch = &gpu->runner.launch->launch;
  size_t sizes[TS_MAX_BUFFERS] = {0};
  for (const TsGlobalBuffer *it = launch->buffers; it < launch->buffers + launch->n_buffers; it++) {
    size_t *size = &sizes[block_of(it->address)];
    *size = MAX(*size, (it->address & BLOCK_MASK) + it->size);
  }
  for (int i = 0; i < TS_MAX_BUFFERS; i++)
    if (sizes[i] && !ts_driver_allocate(gpu->driver, sizes[i], &gpu->blocks[i], error))
      return false;
  return ts_driver_allocate(gpu->driver, TS_LOG_BYTES, &gpu->runner.log, error);
}

static const uint8_t *original_of(const TsKernelLaunch *launch, const TsReference *reference) {
  return reference->offset + (reference->tensor < 0
                                  ? launch->parameters
                                  : launch->launch.buffers[reference->tensor].bytes);
}

static bool move_references(Gpu *gpu, GError **error) {
  const TsKernelLaunch *launch = gpu->runner.launch;
  gpu->parameters = g_memdup2(launch->parameters, (size_t)launch->kernel->parameter_bytes);
  gpu->moved = g_aligned_alloc0((size_t)launch->n_references, sizeof *gpu->moved, 128);
  for (int i = 0; i < launch->n_references; i++) {
    const TsReference *reference = &launch->references[i];
    PtxTensorMap *value = memcpy(&gpu->moved[i], original_of(launch, reference), reference->size);
    TsTensorMap map = ts_tensor_map_decode(value); /* a pointer is where its address would be */
    map.address = map.address ? locate(gpu, map.address) : 0;
    if (reference->size == sizeof map.address)
      memcpy(value, &map.address, sizeof map.address);
    else if (!ts_driver_encode_tensor_map(gpu->driver, value, &map, error))
      return false;
    if (reference->tensor < 0)
      memcpy(gpu->parameters + reference->offset, value, reference->size);
  }
  return true;
}

static bool upload(Gpu *gpu, const TsGlobalBuffer *buffers, GError **error) {
  const TsKernelLaunch *launch = gpu->runner.launch;
  for (int i = 0; i < launch->n_references; i++) {
    const TsReference *it = &launch->references[i];
    if (it->tensor >= 0)
      memcpy(buffers[it->tensor].bytes + it->offset, &gpu->moved[i], it->size);
  }
  for (const TsGlobalBuffer *it = buffers; it < buffers + launch->launch.n_buffers; it++)
    if (!ts_driver_upload(gpu->driver, locate(gpu, it->address), it->bytes, it->size, error))
      return false;
  return true;
}

/* A reference that the kernel has left alone is no output. */
static bool download(Gpu *gpu, const TsGlobalBuffer *buffers, GError **error) {
  const TsKernelLaunch *launch = gpu->runner.launch;
  for (const TsGlobalBuffer *it = buffers; it < buffers + launch->launch.n_buffers; it++)
    if (!ts_driver_download(gpu->driver, it->bytes, locate(gpu, it->address), it->size, error))
      return false;
  for (int i = 0; i < launch->n_references; i++) {
    const TsReference *it = &launch->references[i];
    uint8_t *place = it->tensor < 0 ? NULL : buffers[it->tensor].bytes + it->offset;
    if (place && !memcmp(place, (const uint8_t *)&gpu->moved[i], it->size))
      memcpy(place, original_of(launch, it), it->size);
  }
  return true;
}

/* What lets the block fit in an SM, where the PTX does not state its size; or 0. */
static int limit_registers(const TsKernelLaunch *launch) {
  int64_t most = SM_REGISTERS / (ts_ceil_div(ts_dim3_size(launch->launch.block), 128) * 128) & ~7;
  bool is_stated = launch->kernel->required_block[0] || launch->kernel->largest_block[0];
  return is_stated || most > 255 ? 0 : (int)most;
}

static bool run(TsRunner *runner, const char *ptx, const TsGlobalBuffer *buffers, TsLog *log,
                GError **error) {
  Gpu *gpu = (Gpu *)runner;
  const TsKernelLaunch *launch = runner->launch;
  const TsPtxKernel *entry = launch->kernel;
  TsKernel *kernel =
      ts_driver_compile(gpu->driver, ptx, entry->name, limit_registers(launch), error);
  if (!kernel)
    return ts_fail_in(error, _("%s, of compute capability %d.%d, cannot run this PTX for %s: "),
                      runner->about.device, runner->about.capability / 10,
                      runner->about.capability % 10, ts_ptx_module_target(launch->module));
  g_autofree void **arguments = g_new(void *, entry->n_parameters + 1);
  for (int i = 0; i < entry->n_parameters; i++)
    arguments[i] = gpu->parameters + entry->parameters[i].offset;
  TsDriverLaunch how = {&launch->launch, launch->launch.shared_bytes - entry->static_shared_bytes,
                        ts_dim3_size(launch->launch.cluster) > 1 || strstr(ptx, ".explicitcluster"),
                        arguments, gpu->seconds};
  if (!upload(gpu, buffers, error) ||
      (log && !ts_driver_upload(gpu->driver, runner->log, log, sizeof *log, error)) ||
      !ts_driver_run(gpu->driver, kernel, &how, error) || !download(gpu, buffers, error))
    return false;
  return !log || (ts_driver_download(gpu->driver, log, runner->log, sizeof *log, error) &&
                  ts_driver_download(
                      gpu->driver, log, runner->log,
                      sizeof *log + MIN(log->count, runner->capacity) * sizeof(TsLogEntry), error));
}

static bool find_shared_start(Gpu *gpu, GError **error) {
  TsRunner *runner = &gpu->runner;
  TsKernel *kernel = ts_driver_compile(gpu->driver, start_ptx, "start", 0, error);
  return kernel &&
         ts_driver_launch(gpu->driver, kernel, 1, 1, 0, (void *[]){&runner->log}, error) &&
         ts_driver_download(gpu->driver, &runner->about.shared_start, runner->log, 4, error);
}

static void free_gpu(TsRunner *runner) {
  Gpu *gpu = (Gpu *)runner;
  ts_driver_close(gpu->driver);
  g_aligned_free(gpu->moved);
  g_free(gpu->parameters);
  g_free(gpu);
}

TsRunner *ts_runner_new_gpu(const TsKernelLaunch *launch, int device, int seconds, GError **error) {
  TsDriver *driver = ts_driver_open(device, error);
  if (!driver)
    return NULL;
  const TsDriverDevice *found = ts_driver_device(driver);
  Gpu *gpu = g_new(Gpu, 1);
  *gpu = (Gpu){{launch,
                {ts_join(launch->arena, found->name, NULL),
                 ts_join(launch->arena, found->driver, NULL), found->capability},
                .capacity = TS_MAX_LOGGED,
                run,
                free_gpu},
               driver,
               seconds};
  g_autoptr(TsRunner) runner = &gpu->runner;
  return allocate(gpu, error) && find_shared_start(gpu, error) && move_references(gpu, error)
             ? g_steal_pointer(&runner)
             : NULL;
}
