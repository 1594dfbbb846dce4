/* The CuTe DSL's tensors and IR types. */
#include "lang/reader.h"

static void find(const char *text, GArray *ranges) {}

const TsReader ts_reader_cute_dsl = {"CuTe DSL", find, NULL};
