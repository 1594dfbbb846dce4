#include "probe/model/model.h"

#include "probe/launch.h"
#include "probe/model/state.h"

#include <stddef.h>

static void reset(Model *model, const TsSample *sample) {
  model->ctas = sample->ctas;
  model->threads_in_cta = sample->threads;
  model->shared_bytes = sample->shared_bytes;
  model->global_bytes = ts_plan_global_memory(sample).end;
  model->barrier_count = 0;
  model->ready = (Queue){0};
  model->cluster = model->allocators = (Meeting){0};
  memset(model->warps, 0, sizeof model->warps);
  memset(model->warpgroups, 0, sizeof model->warpgroups);
  for (int rank = 0; rank < sample->ctas; rank++) {
    memset(&model->cta[rank], 0, offsetof(Cta, shared));
    model->cta[rank].rank = rank;
  }
}

bool ts_model_launch(TsMachine *machine, TsKernelFunction *kernel, const TsSample *sample,
                     TsLaunch *launch, GError **error) {
  Model *model = (Model *)machine;
  TsKernelParameters parameters;
  if (!ts_launch_parameters(machine, ts_model_encode_tensor_map, sample, launch,
                            (uintptr_t)model->global, &parameters, error))
    return false;
  reset(model, sample);
  ts_launch_pack(sample, launch, model->global);
  model->kernel = kernel;
  model->parameters = &parameters;
  ts_model_run(model);
  model->parameters = NULL;

  g_autofree char *fault = g_steal_pointer(&model->fault);
  g_autoptr(GError) late = NULL;
  ts_launch_unpack(sample, launch, model->global, &late);
  if (!late && !fault)
    return true;
  if (late && fault)
    return ts_fail(error, TS_ERROR_INVALID, _("%s, and then %s"), late->message, fault);
  return ts_fail(error, TS_ERROR_INVALID, "%s", fault ? fault : late->message);
}

static bool launch_sample(TsMachine *machine, const TsSample *sample, TsLaunch *launch,
                          GError **error) {
  static TsKernelFunction *const kernels[TS_N_SAMPLE_ARCHS] = {ts_kernel_sm80, ts_kernel_sm90,
                                                               ts_kernel_sm100};
  return ts_model_launch(machine, sample->ctas == 2 ? ts_kernel_sm100_pair : kernels[sample->arch],
                         sample, launch, error);
}

static bool can_run(G_GNUC_UNUSED TsMachine *machine, G_GNUC_UNUSED const TsSample *sample,
                    G_GNUC_UNUSED GError **error) {
  return true;
}

static void free_model(TsMachine *machine) {
  Model *model = (Model *)machine;
  for (int i = 0; i < MOST_THREADS; i++)
    ts_fiber_free(model->fibers[i]);
  ts_fiber_free(model->host);
  g_aligned_free(model->global);
  g_free(model);
}

TsMachine *ts_model_new(void) {
  Model *model = g_new0(Model, 1);
  model->machine = (TsMachine){.can_run = can_run, .launch = launch_sample, .free = free_model};
  model->host = ts_fiber_new(NULL, 0);
  model->global = g_aligned_alloc(1, TS_GLOBAL_BYTES, TS_GLOBAL_ALIGNMENT);
  return &model->machine;
}
