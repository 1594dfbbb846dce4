#include "lang/builtins.h"

const TsBuiltin ts_descriptor_builtins[] = {{0}};
