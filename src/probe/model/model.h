/* The model, for running kernels other than the sample's own. */
#pragma once

#include "probe/kernels/kernels.h"
#include "probe/machine.h"

/* Like the launch of @model, which is from ts_model_new(), with @kernel as the code. */
bool ts_model_launch(TsMachine *model, TsKernelFunction *kernel, const TsSample *sample,
                     TsLaunch *launch, GError **error);
