#include "catalog/catalog.h"

void ts_add_wgmma(TsCatalog *catalog G_GNUC_UNUSED) {}
