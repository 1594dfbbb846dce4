#include "catalog/catalog.h"

void ts_add_kernels(TsCatalog *catalog G_GNUC_UNUSED) {}
