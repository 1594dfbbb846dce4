#include "catalog/catalog.h"

void ts_add_copies(TsCatalog *catalog G_GNUC_UNUSED) {}
