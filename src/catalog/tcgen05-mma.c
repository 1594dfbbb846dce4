#include "catalog/catalog.h"

void ts_add_tcgen05_mma(TsCatalog *catalog G_GNUC_UNUSED) {}
