/* Checks an answer of the algebra against its law, element by element. */
#pragma once

#include "layout/algebra.h"

/* The law claimed(i) = truth(i), for every i of @claimed. Records the first breach.
 * False only if there are too many elements to decide. */
bool ts_law_same(TsAlgebra *algebra, const TsValue *claimed, const TsValue *truth);

/* The law 0 <= claimed(i) < @size, for every i of @claimed. Otherwise the same. */
bool ts_law_within(TsAlgebra *algebra, const TsValue *claimed, int64_t size);

/* Records a breach that has no cell to show. */
void ts_law_breach(TsAlgebra *algebra, const char *reason);
