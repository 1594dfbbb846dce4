/* What can stand before the layout of a tensor: CuTe's pointers and its other iterators.
 * Conventions: algebra.h. */
#pragma once

#include "layout/algebra.h"

const TsValue *ts_value_iterator(TsArena *arena, TsIterator iterator);

/* Fails unless they are a swizzle and a pointer. */
const TsValue *ts_swizzle_pointer(TsAlgebra *algebra, const TsValue *swizzle,
                                  const TsValue *pointer);

/* iterator o layout. @iterator is a pointer or another iterator, an element type, or an origin. */
const TsValue *ts_attach(TsAlgebra *algebra, const TsValue *iterator, const TsValue *layout);

/* Tensors of coordinates, descriptors and sparse elements are rules, since their layout does not
 * give offsets in memory. An operation that only regroups modes can still work on that layout:
 * open the tensor, and close it around the result. */
bool ts_can_open(const TsValue *value);
const TsValue *ts_open(TsAlgebra *algebra, const TsValue *tensor);
const TsValue *ts_close(TsAlgebra *algebra, const TsValue *tensor, const TsValue *result,
                        bool keep_iterator);
