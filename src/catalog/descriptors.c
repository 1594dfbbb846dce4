#include "catalog/catalog.h"

void ts_add_descriptors(TsCatalog *catalog G_GNUC_UNUSED) {}
