/* CuTe's printouts of MMAs and copies. */
#include "lang/reader.h"

static void find(const char *text, GArray *ranges) {}

const TsReader ts_reader_cute_dump = {"CuTe dump", find, NULL};
