/* Which M and N a tcgen05.mma may have. Atoms, instruction descriptors and kernels all ask here. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  int ctas; /* 1, or 2 for a pair */
  bool weight_stationary, sparse, block_scaled;
  bool is_i8;
  bool transposes_bytes; /* B has 8-bit elements and is N-major */
} TsShapeRule;

bool ts_shape_has_m(TsShapeRule rule, int64_t m);
bool ts_shape_has_n(TsShapeRule rule, int64_t n);

/* What an N as large as @n must be a multiple of, outside the weight-stationary forms. */
int ts_shape_n_step(TsShapeRule rule, int64_t n);
