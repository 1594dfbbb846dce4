#include "catalog/catalog.h"

void ts_add_tmem_copies(TsCatalog *catalog G_GNUC_UNUSED) {}
