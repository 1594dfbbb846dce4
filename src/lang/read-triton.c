/* Triton's and Gluon's layouts. */
#include "lang/reader.h"

static void find(const char *text, GArray *ranges) {}

const TsReader ts_reader_triton = {"Triton", find, NULL};
