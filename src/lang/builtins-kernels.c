#include "lang/builtins.h"

const TsBuiltin ts_kernel_builtins[] = {{0}};
