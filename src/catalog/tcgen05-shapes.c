#include "catalog/tcgen05-shapes.h"

bool ts_shape_has_m(TsShapeRule rule, int64_t m) {
  if (rule.weight_stationary)
    return !rule.block_scaled && (m == 32 || m == 64 || m == 128);
  bool may_be_half = !rule.block_scaled || (rule.ctas == 2 && !rule.sparse);
  return m == INT64_C(128) * rule.ctas || (may_be_half && m == INT64_C(64) * rule.ctas);
}

int ts_shape_n_step(TsShapeRule rule, int64_t n) {
  bool is_coarse = rule.transposes_bytes || (rule.is_i8 && (rule.ctas == 2 || n > 32));
  return 8 * rule.ctas * (is_coarse ? 2 : 1);
}

bool ts_shape_has_n(TsShapeRule rule, int64_t n) {
  if (rule.weight_stationary)
    return n == 64 || n == 128 || (n == 256 && !rule.sparse);
  return n > 0 && n <= 256 && n % ts_shape_n_step(rule, n) == 0;
}
