#include "catalog/catalog.h"

void ts_add_index_maps(TsCatalog *catalog G_GNUC_UNUSED) {}
