#include "catalog/catalog.h"

void ts_add_mma_sync(TsCatalog *catalog G_GNUC_UNUSED) {}
