/* Layouts whose strides are steps along the axes of a tile, such as (4,6):(1@0,1@1), and which
 * therefore give coordinates instead of offsets. They are rules. Conventions: algebra.h. */
#pragma once

#include "layout/algebra.h"
#include "layout/mapping.h"

/* @scale@index: an integer, a ratio or a basis, moved into item @index of a tuple. */
const TsValue *ts_basis_nest(TsAlgebra *algebra, const TsValue *scale, int64_t index);

/* @value times a ratio. @value is an integer, a ratio or a basis. */
const TsValue *ts_basis_scale(TsAlgebra *algebra, const TsValue *value, int64_t numerator,
                              int64_t denominator);

/* CuTe's make_basis_like: 1@i in each place of @shape. */
const TsValue *ts_basis_like(TsAlgebra *algebra, const TsValue *shape);

/* shape:stride, whether the strides are integers or bases. */
const TsValue *ts_pair_strides(TsAlgebra *algebra, const TsValue *shape, const TsValue *stride);

static inline bool ts_value_gives_coordinates(const TsValue *value) {
  return value->kind == TS_RULE && value->mapping->target == TS_TARGET_COORDINATE;
}

/* ArithTuple(origin) o @layout, which gives coordinates and has no origin yet. */
const TsValue *ts_coordinates_from(TsAlgebra *algebra, const TsValue *origin,
                                   const TsValue *layout);

/* The same for a @layout whose strides are all 0. */
const TsValue *ts_coordinates_at(TsAlgebra *algebra, const TsValue *origin, const TsLayout *layout);

/* For the algebra: a plain layout in whose offsets each coordinate is a digit, and the way back
 * from a @result that was made of it. */
const TsValue *ts_coordinates_pack(TsAlgebra *algebra, const TsValue *value);
const TsValue *ts_coordinates_unpack(TsAlgebra *algebra, const TsValue *value,
                                     const TsValue *result, bool keep_origin);
