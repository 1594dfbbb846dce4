/* BitBLAS's index maps, against its own Python: see cases/README.md. */
#include "support.h"

START_TEST(maps_match_bitblas) {
  g_autoptr(GPtrArray) rows = load_cases("bitblas.jsonl");
  for (guint i = 0; i < rows->len; i++) {
    JsonObject *row = rows->pdata[i];
    const char *text = member(row, "expr");
    if (member(row, "refused")) {
      g_autoptr(GError) error = refusal_of(text, NULL);
      ck_assert_msg(error->code == TS_ERROR_INVALID, "%s: %s", text, error->message);
      continue;
    }
    g_autoptr(TsDocument) document = open_text(text, NULL);
    const char *const spellings[] = {text, document->expression};
    for (size_t s = 0; s < G_N_ELEMENTS(spellings); s++) {
      g_autofree char *offsets = offsets_of_text(spellings[s]);
      g_autofree char *digest = digest_of(offsets);
      ck_assert_msg(g_str_equal(digest, member(row, "offsets")), "%s as %s", text, spellings[s]);
    }
  }
}

static const char *const equals[][2] = {
    {"make_mma_swizzle_layout<half_t>(extent=(8,64))", "UMMA::Layout_K_SW128_Atom<half_t>"},
    {"get_swizzle_layout<half_t>(extent=(8,32))", "UMMA::Layout_K_SW64_Atom<half_t>"},
    {"mfma_store_index_map", "composition((16,16):(16,1), v_mfma_f32_16x16x16_f16::CLayout)"},
};

START_TEST(maps_agree_with_the_hardware_layouts) {
  g_autofree char *map = offsets_of_text(equals[_i][0]), *known = offsets_of_text(equals[_i][1]);
  ck_assert_str_eq(map, known);
}

START_TEST(a_swizzle_never_puts_two_elements_in_one_place) {
  static const char *const names[] = {"get_swizzle_layout", "make_mma_swizzle_layout",
                                      "make_mfma_swizzle_layout"};
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  int accepted = 0;
  for (int trial = 0; trial < 600; trial++) {
    int bits = 1 << g_rand_int_range(random, 0, 8), rows = g_rand_int_range(random, 1, 40);
    int columns = g_rand_int_range(random, 1, 8) << g_rand_int_range(random, 0, 8);
    g_autofree char *text =
        g_strdup_printf("%s<b%d>(extent=(%d,%d))", names[trial % 3], bits, rows, columns);
    g_autoptr(TsDocument) document = ts_document_open(text, strlen(text), &(TsOptions){0}, NULL);
    if (!document)
      continue;
    TsMapping *mapping = document->parts[0].mapping;
    ck_assert(ts_mapping_prepare_inverse(mapping, document->arena, NULL));
    ck_assert_msg(ts_mapping_count_targets(mapping) == (int64_t)rows * columns, "%s", text);
    accepted++;
  }
  ck_assert_int_gt(accepted, 300);
}

static const char *const refusals[][2] = {
    {"get_ldmatrix_offset<float>", "8- or 16-bit"},
    {"get_ldmatrix_offset<half_t,2>", "0 or 1"},
    {"get_ldmatrix_offset<half_t,1,0>", "positive"},
    {"get_ldmatrix_offset<half_t,1,4611686018427387904>", "overflow"},
    {"mma_store_index_map<int8_t>", "accumulators"},
    {"get_swizzle_layout<half_t>(extent=(8,24))", "multiple of 64 bytes"},
    {"get_swizzle_layout<e2m3>", "6-bit"},
    {"get_swizzle_layout<half_t>(extent=(8,4611686018427387904))", "limit"},
    {"make_mfma_swizzle_layout<half_t,0>", "power of two"},
    {"make_mfma_swizzle_layout<half_t,4611686018427387904>", "power of two"},
    {"make_mfma_swizzle_layout<half_t>(extent=(16,96))", "row / 1 % 12"},
};

START_TEST(a_refusal_names_its_cause) {
  g_autoptr(GError) error = refusal_of(refusals[_i][0], NULL);
  assert_contains(error->message, refusals[_i][1]);
}

static void add(TCase *tests) {
  tcase_add_test(tests, maps_match_bitblas);
  add_table_test(tests, maps_agree_with_the_hardware_layouts, equals);
  tcase_add_test(tests, a_swizzle_never_puts_two_elements_in_one_place);
  add_table_test(tests, a_refusal_names_its_cause, refusals);
}

int main(void) { return run_tests("index-maps", add); }
