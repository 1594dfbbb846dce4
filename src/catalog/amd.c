#include "catalog/catalog.h"

void ts_add_amd(TsCatalog *catalog G_GNUC_UNUSED) {}
