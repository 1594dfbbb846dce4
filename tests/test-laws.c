/* Each operation's law, on seeded random layouts that the tests evaluate for themselves. */
#include "support.h"

#define TRIALS 400

static GRand *random_source;
static int accepted;

static Sample draw(SampleKind kind, int most_leaves) {
  return random_sample(random_source, kind, most_leaves);
}
static int64_t between(int low, int high) { return g_rand_int_range(random_source, low, high + 1); }

static void setup(void) { random_source = g_rand_new_with_seed(20270102); }

/* A law that is only ever met by refusing has not been tested. */
static void teardown(void) {
  g_rand_free(random_source);
  ck_assert_int_ge(accepted, TRIALS / 5);
}

G_GNUC_PRINTF(2, 3) static TsDocument *attempt(GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  TsDocument *document = ts_document_open(text, strlen(text), &(TsOptions){0}, error);
  accepted += document != NULL;
  return document;
}

static int64_t size_of(const TsDocument *result) { return result->parts[0].mapping->size; }
static int64_t at(const TsDocument *result, int64_t index) {
  return ts_mapping_at(result->parts[0].mapping, index);
}

#define check_law(holds, result)                                                                   \
  do {                                                                                             \
    if (!(holds))                                                                                  \
      ck_abort_msg("%s: %s", (result)->title, #holds);                                             \
  } while (0)

static bool add_offset(GHashTable *set, int64_t offset) {
  return g_hash_table_add(set, g_memdup2(&offset, sizeof offset));
}
static GHashTable *new_set(void) {
  return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

START_TEST(coalescing_and_regrouping_keep_every_offset) {
  static const char *const functions[] = {"coalesce", "flatten", "group<0,-1>"};
  for (int trial = 0; trial < TRIALS; trial++) {
    Sample a = draw(SAMPLE_ANY, 5);
    g_autoptr(TsDocument) result = attempt(NULL, "%s(%s)", functions[trial % 3], a.text);
    check_law(size_of(result) == sample_size(&a), result);
    for (int64_t i = 0; i < sample_size(&a); i++)
      check_law(at(result, i) == sample_at(&a, i), result);
  }
}

START_TEST(filtering_keeps_the_set_of_offsets) {
  for (int trial = 0; trial < TRIALS; trial++) {
    Sample a = draw(SAMPLE_ANY, 4);
    g_autoptr(TsDocument) result = attempt(NULL, "filter(%s)", a.text);
    g_autoptr(GHashTable) seen = new_set();
    for (int64_t i = 0; i < size_of(result); i++)
      add_offset(seen, at(result, i));
    guint count = g_hash_table_size(seen);
    g_autoptr(GHashTable) wanted = new_set();
    for (int64_t i = 0; i < sample_size(&a); i++) {
      check_law(!add_offset(seen, sample_at(&a, i)), result);
      add_offset(wanted, sample_at(&a, i));
    }
    check_law(count == g_hash_table_size(wanted), result);
  }
}

START_TEST(composition_is_lawful_or_refused_with_a_true_witness) {
  int breaches = 0;
  for (int trial = 0; trial < 10 * TRIALS; trial++) {
    Sample a = draw(SAMPLE_ANY, 4), b = draw(trial % 2 ? SAMPLE_ANY : SAMPLE_INJECTIVE, 3);
    g_autoptr(GError) error = NULL;
    g_autoptr(TsDocument) result = attempt(&error, "composition(%s, %s)", a.text, b.text);
    for (int64_t i = 0; result && i < sample_size(&b); i++)
      check_law(size_of(result) == sample_size(&b) &&
                    at(result, i) == sample_at(&a, sample_at(&b, i)),
                result);
    if (result || error->code != TS_ERROR_UNLAWFUL)
      continue;
    g_autoptr(TsDocument) claimed = open_text(ts_error_details(error)->claimed, NULL);
    g_autoptr(TsDocument) truth = open_text(ts_error_details(error)->truth, NULL);
    int64_t first = 0;
    while (first < size_of(claimed) && at(claimed, first) == sample_at(&a, sample_at(&b, first)))
      first++;
    check_law(first < size_of(claimed) && at(truth, first) == sample_at(&a, sample_at(&b, first)),
              claimed);
    g_autofree char *witness = g_strdup_printf("element %" PRId64 " of", first);
    assert_contains(error->message, witness);
    breaches++;
  }
  ck_assert_int_gt(breaches, 20);
}

START_TEST(a_complement_ascends_and_its_copies_do_not_meet) {
  for (int trial = 0; trial < TRIALS; trial++) {
    Sample a = draw(SAMPLE_INJECTIVE, 3);
    int64_t bound = between(1, 400);
    g_autoptr(TsDocument) result = attempt(NULL, "complement(%s, %" PRId64 ")", a.text, bound);
    g_autoptr(GHashTable) seen = new_set();
    for (int64_t j = 0; j < size_of(result); j++) {
      check_law(j == 0 || at(result, j - 1) < at(result, j), result);
      for (int64_t i = 0; i < sample_size(&a); i++)
        check_law(add_offset(seen, at(result, j) + sample_at(&a, i)), result);
    }
    for (int64_t offset = 0; offset < bound; offset++)
      check_law(g_hash_table_contains(seen, &offset), result);
  }
}

START_TEST(inverses_undo_the_layout) {
  for (int trial = 0; trial < TRIALS; trial++) {
    SampleKind kind = (SampleKind)(trial % 3);
    Sample a = draw(kind, 4);
    g_autoptr(TsDocument) right = attempt(NULL, "right_inverse(%s)", a.text);
    check_law(kind != SAMPLE_DENSE || size_of(right) == sample_size(&a), right);
    for (int64_t i = 0; i < size_of(right); i++)
      check_law(sample_at(&a, at(right, i)) == i, right);
    g_autoptr(TsDocument) left = attempt(NULL, "left_inverse(%s)", a.text);
    check_law(left || kind == SAMPLE_ANY, right);
    for (int64_t i = 0; left && i < sample_size(&a); i++) {
      int64_t back = ts_value_at(left->value, sample_at(&a, i));
      check_law(kind == SAMPLE_ANY ? sample_at(&a, back) == sample_at(&a, i) : back == i, left);
    }
  }
}

START_TEST(a_divide_puts_the_tile_first_and_loses_nothing) {
  static const char *const forms[] = {"logical", "zipped", "tiled", "flat"};
  for (int trial = 0; trial < TRIALS; trial++) {
    Sample a = draw(SAMPLE_INJECTIVE, 4), tile = draw(SAMPLE_INJECTIVE, 2);
    g_autoptr(TsDocument) result =
        attempt(NULL, "%s_divide(%s, %s)", forms[trial % 4], a.text, tile.text);
    g_autoptr(GHashTable) seen = new_set();
    for (int64_t i = 0; result && i < size_of(result); i++) {
      check_law(i >= sample_size(&tile) || at(result, i) == sample_at(&a, sample_at(&tile, i)),
                result);
      add_offset(seen, at(result, i));
    }
    for (int64_t i = 0; result && i < sample_size(&a); i++)
      check_law(!add_offset(seen, sample_at(&a, i)), result);
  }
}

START_TEST(dividing_by_mode_addresses_tile_then_rest) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const int64_t tile[] = {between(1, 4), between(1, 4)}, rest[] = {between(1, 4), between(1, 4)},
                  strides[] = {between(-3, 9), between(1, 50)};
    g_autoptr(TsDocument) result = attempt(
        NULL, "flat_divide((%d,%d):(%d,%d), (%d,%d))", (int)(tile[0] * rest[0]),
        (int)(tile[1] * rest[1]), (int)strides[0], (int)strides[1], (int)tile[0], (int)tile[1]);
    for (int64_t i = 0; i < size_of(result); i++) {
      int64_t block = i / (tile[0] * tile[1]);
      int64_t row = i % tile[0] + block % rest[0] * tile[0],
              column = i / tile[0] % tile[1] + block / rest[0] * tile[1];
      check_law(at(result, i) == row * strides[0] + column * strides[1], result);
    }
  }
}

START_TEST(a_product_is_disjoint_copies_of_the_block) {
  static const char *const forms[] = {"logical", "zipped", "tiled", "flat", "blocked", "raked"};
  for (int trial = 0; trial < TRIALS; trial++) {
    Sample block = draw(SAMPLE_INJECTIVE, 3), tiler = draw(SAMPLE_INJECTIVE, 3);
    g_autoptr(TsDocument) result =
        attempt(NULL, "%s_product(%s, %s)", forms[trial % 6], block.text, tiler.text);
    g_autoptr(GHashTable) seen = new_set();
    int64_t size = sample_size(&block);
    for (int64_t i = 0; result && i < size_of(result); i++) {
      check_law(size_of(result) == size * sample_size(&tiler) && add_offset(seen, at(result, i)),
                result);
      check_law(trial % 6 >= 4 ||
                    at(result, i) == at(result, i - i % size) + sample_at(&block, i % size),
                result);
    }
  }
}

START_TEST(tile_to_shape_repeats_the_block_in_order) {
  for (int trial = 0; trial < TRIALS; trial++) {
    int rows = (int)between(1, 4), columns = (int)between(1, 4), down = (int)between(1, 3),
        across = (int)between(1, 3);
    bool by_rows = trial % 2;
    g_autoptr(TsDocument) result =
        attempt(NULL, "tile_to_shape((%d,%d):(%d,1), (%d,%d), %s)", rows, columns, columns,
                rows * down, columns * across, by_rows ? "Step<_2,_1>{}" : "LayoutLeft{}");
    for (int i = 0; i < size_of(result); i++) {
      int row = i % (rows * down), column = i / (rows * down);
      int block =
          by_rows ? row / rows * across + column / columns : row / rows + column / columns * down;
      check_law(at(result, i) == block * rows * columns + row % rows * columns + column % columns,
                result);
    }
  }
}

START_TEST(recasting_covers_the_same_memory) {
  for (int trial = 0; trial < TRIALS; trial++) {
    Sample a = draw(SAMPLE_INJECTIVE, 4);
    int factor = 1 << between(1, 3);
    g_autoptr(TsDocument) narrow = attempt(NULL, "downcast<%d>(%s)", factor, a.text);
    g_autoptr(TsDocument) wide = attempt(NULL, "upcast<%d>(%s)", factor, a.text);
    g_autoptr(GHashTable) pieces = new_set();
    g_autoptr(GHashTable) wholes = new_set();
    for (int64_t i = 0; narrow && i < size_of(narrow); i++)
      check_law(size_of(narrow) == factor * sample_size(&a) && add_offset(pieces, at(narrow, i)),
                narrow);
    for (int64_t i = 0; wide && i < size_of(wide); i++)
      add_offset(wholes, at(wide, i));
    for (int64_t i = 0; i < sample_size(&a); i++) {
      check_law(!narrow || !add_offset(pieces, sample_at(&a, i) * factor + i % factor), narrow);
      check_law(!wide || !add_offset(wholes, sample_at(&a, i) / factor), wide);
    }
  }
}

static int64_t swizzled(int64_t offset, int bits, int base, int shift) {
  for (int bit = base; bit < base + bits; bit++)
    offset ^= (offset >> (bit + shift) & 1) << bit;
  return offset;
}

START_TEST(a_slice_plus_its_offset_is_the_original) {
  for (int trial = 0; trial < TRIALS; trial++) {
    int bits = (int)between(0, 3), base = (int)between(0, 3), shift = (int)between(bits, 4);
    int rows = 1 << between(1, 4), columns = 1 << between(1, 6), pitch = columns + (trial % 5 == 0),
        keep = trial % 2;
    int fixed = (int)between(0, (keep ? rows : columns) - 1);
    g_autofree char *slice =
        g_strdup_printf(keep ? "slice_and_offset((%d,_), Sw<%d,%d,%d> o 0 o (%d,%d):(%d,1))"
                             : "slice_and_offset((_,%d), Sw<%d,%d,%d> o 0 o (%d,%d):(%d,1))",
                        fixed, bits, base, shift, rows, columns, pitch);
    g_autoptr(TsDocument) result = attempt(NULL, "get<0>(%s)", slice);
    g_autoptr(TsDocument) pair = ts_document_read(slice, strlen(slice), &(TsOptions){0}, NULL);
    for (int i = 0; result && i < size_of(result); i++)
      check_law(pair->value->items[1]->integer + at(result, i) ==
                    swizzled(keep ? fixed * pitch + i : i * pitch + fixed, bits, base, shift),
                result);
  }
}

START_TEST(a_flagged_swizzle_acts_on_byte_addresses) {
  for (int trial = 0; trial < TRIALS; trial++) {
    Sample a = draw(SAMPLE_INJECTIVE, 5);
    int bits = (int)between(0, 3), width = 1 << between(0, 7),
        address = 128 * (int)between(0, 20) * (trial % 2);
    g_autoptr(TsDocument) result =
        attempt(NULL, "Sw<%d,4,3>_smem_ptr[%db](%d) o %s", bits, width, address, a.text);
    int64_t period = INT64_C(128) << bits;
    for (int64_t i = 0; i < size_of(result); i++) {
      int64_t bit = address % period * 8 + sample_at(&a, i) * width;
      check_law(at(result, i) * width == swizzled(bit / 8, bits, 4, 3) * 8 + bit % 8, result);
    }
  }
}

START_TEST(a_swizzled_inverse_is_lawful_or_refused) {
  for (int trial = 0; trial < TRIALS; trial++) {
    int bits = (int)between(1, 2), base = (int)between(0, 2), shift = (int)between(bits, 3),
        columns = 1 << between(2, 5);
    int rows = 1 << between(2, 4);
    g_autoptr(TsDocument) result = attempt(NULL, "right_inverse(Sw<%d,%d,%d> o 0 o (%d,%d):(%d,1))",
                                           bits, base, shift, rows, columns, columns);
    for (int64_t i = 0; result && i < size_of(result); i++)
      check_law(
          swizzled(at(result, i) % rows * columns + at(result, i) / rows, bits, base, shift) == i,
          result);
  }
}

static void add(TCase *tests) {
  tcase_add_checked_fixture(tests, setup, teardown);
  tcase_add_test(tests, coalescing_and_regrouping_keep_every_offset);
  tcase_add_test(tests, filtering_keeps_the_set_of_offsets);
  tcase_add_test(tests, composition_is_lawful_or_refused_with_a_true_witness);
  tcase_add_test(tests, a_complement_ascends_and_its_copies_do_not_meet);
  tcase_add_test(tests, inverses_undo_the_layout);
  tcase_add_test(tests, a_divide_puts_the_tile_first_and_loses_nothing);
  tcase_add_test(tests, dividing_by_mode_addresses_tile_then_rest);
  tcase_add_test(tests, a_product_is_disjoint_copies_of_the_block);
  tcase_add_test(tests, tile_to_shape_repeats_the_block_in_order);
  tcase_add_test(tests, recasting_covers_the_same_memory);
  tcase_add_test(tests, a_slice_plus_its_offset_is_the_original);
  tcase_add_test(tests, a_flagged_swizzle_acts_on_byte_addresses);
  tcase_add_test(tests, a_swizzled_inverse_is_lawful_or_refused);
}

int main(void) { return run_tests("laws", add); }
