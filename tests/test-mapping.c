/* Spans, bounds and inverses, against plain enumeration. */
#include "support.h"

static void check_spans(const TsMapping *mapping, const int64_t *truth, GRand *random,
                        const char *text) {
  for (int trial = 0; trial < 20; trial++) {
    int first = g_rand_int_range(random, 0, (int)mapping->size),
        step = g_rand_int_range(random, 1, (int)mapping->size / 4 + 2);
    int count = (int)MIN((mapping->size - 1 - first) / step + 1, TS_SPAN);
    int64_t span[TS_SPAN];
    ts_mapping_read(mapping, first, step, count, span);
    for (int i = 0; i < count; i++)
      if (span[i] != truth[first + i * step])
        ck_abort_msg("%s: element %d", text, first + i * step);
  }
}

static void check_inverse(TsDocument *document, const int64_t *truth) {
  TsMapping *mapping = document->parts[0].mapping;
  ck_assert(ts_mapping_prepare_inverse(mapping, document->arena, NULL));
  int64_t found = 0, targets = 0, most = 0;
  g_autofree int64_t *listed = g_new(int64_t, mapping->size);
  for (int64_t target = mapping->low - 2; target <= mapping->high + 2; target++) {
    TsOwners owners = ts_mapping_locate(mapping, target);
    int count = ts_mapping_list_owners(mapping, owners, (int)mapping->size, listed);
    for (int i = 0; i < count; i++)
      if (truth[listed[i]] != target || (i > 0 && listed[i] <= listed[i - 1]))
        ck_abort_msg("%s: owner %d of %" PRId64, document->title, i, target);
    found += count;
    targets += count > 0;
    most = MAX(most, count);
  }
  ck_assert_msg(found == mapping->size, "%s: owners are missing", document->title);
  ck_assert_int_eq(ts_mapping_count_targets(mapping), targets);
  ck_assert_int_eq(ts_mapping_most_owners(mapping), most);
}

START_TEST(layouts_agree_with_enumeration) {
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  for (int trial = 0; trial < 600; trial++) {
    Sample sample = random_sample(random, (SampleKind)(trial % 3), 4);
    int bits = trial / 3 % 3, offset = g_rand_int_range(random, -4, 40);
    g_autofree char *text = g_strdup_printf("Sw<%d,1,2> o %d o %s", bits, offset, sample.text);
    g_autoptr(TsDocument) document = open_text(text, NULL);
    g_autofree int64_t *truth = g_new0(int64_t, sample_size(&sample));
    for (int64_t i = 0; i < sample_size(&sample); i++) {
      int64_t plain = sample_at(&sample, i) + offset;
      truth[i] = plain ^ (plain >> 2 & ((1 << bits) - 1) << 1);
    }
    check_spans(document->parts[0].mapping, truth, random, text);
    check_inverse(document, truth);
  }
}

/* The forward values are checked against CUTLASS in test-cases.c. */
START_TEST(classes_invert_at_any_extent_and_stride) {
  g_autoptr(GRand) random = g_rand_new_with_seed(11);
  for (guint p = 0; p < ts_catalog_presets()->len; p++)
    for (int trial = 0; trial < 3; trial++) {
      const TsPreset *preset = ts_catalog_presets()->pdata[p];
      if (!preset->entry->takes_stride)
        continue;
      TsOptions options = {
          .extent = {g_rand_int_range(random, 1, 80), g_rand_int_range(random, 1, 80)},
          .stride = g_rand_int_range(random, 1, 200)};
      g_autoptr(TsDocument) document = open_text(preset->name, trial ? &options : NULL);
      const TsMapping *mapping = document->parts[0].mapping;
      g_autofree int64_t *truth = g_new0(int64_t, mapping->size);
      int64_t highest = 0;
      for (int64_t i = 0; i < mapping->size; i++) {
        truth[i] = ts_mapping_at(mapping, i);
        highest = MAX(highest, truth[i]);
      }
      ck_assert_int_eq(mapping->high, highest);
      check_spans(mapping, truth, random, preset->name);
      check_inverse(document, truth);
      if (trial == 0)
        ck_assert_msg(highest + 1 == mapping->size && ts_mapping_most_owners(mapping) == 1,
                      "%s is not dense by default", preset->name);
    }
}

START_TEST(a_huge_layout_inverts_without_a_table) {
  g_autoptr(TsDocument) document = open_text("Sw<3,3,3> o 0 o (1048576,1048576):(1048576,1)", NULL);
  TsMapping *mapping = document->parts[0].mapping;
  ck_assert(ts_mapping_prepare_inverse(mapping, document->arena, NULL));
  /* Column 64 is at 72 in its row. */
  ck_assert_int_eq(ts_mapping_locate(mapping, (INT64_C(1000000) << 20) + 72).element,
                   1000000 + (INT64_C(64) << 20));
}

static void add(TCase *tests) {
  tcase_add_test(tests, layouts_agree_with_enumeration);
  tcase_add_test(tests, classes_invert_at_any_extent_and_stride);
  tcase_add_test(tests, a_huge_layout_inverts_without_a_table);
}

int main(void) { return run_tests("mapping", add); }
