#include "catalog/catalog.h"

void ts_add_tmem_fragments(TsCatalog *catalog G_GNUC_UNUSED) {}
