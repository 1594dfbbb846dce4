#include "lang/builtins.h"

const TsBuiltin ts_tmem_builtins[] = {{0}};
