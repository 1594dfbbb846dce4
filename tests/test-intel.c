/* Intel's matrix instructions, against SYCL-TLA, tensor-layouts and Intel's specifications. */
#include "layout/place.h"
#include "support.h"

static const char *const files[] = {"intel-sycl-tla.jsonl", "intel-tensor-layouts.jsonl"};

START_TEST(layouts_print_as_in_their_source) {
  static const char *const members[][2] = {
      {"shape", "Shape_MNK"}, {"A", "ALayout"}, {"B", "BLayout"}, {"C", "CLayout"}};
  g_autoptr(GPtrArray) rows = load_cases(files[_i]);
  for (guint i = 0; i < rows->len; i++)
    for (size_t m = 0; m < G_N_ELEMENTS(members); m++) {
      JsonObject *row = rows->pdata[i];
      g_autofree char *text = g_strconcat(member(row, "expr"), "::", members[m][1], NULL);
      g_autofree char *printed = eval_text(text, NULL);
      ck_assert_msg(g_str_equal(printed, member(row, members[m][0])), "%s is %s", text, printed);
    }
}

/* From DPAS.md of Intel's graphics compiler: the column-major place of the element at @index of the
 * registers. A and C lie row by row, and B has a column's next 32 bits in each lane's word. */
static int64_t place_in_registers(const TsMapping *mapping, int operand, int64_t index) {
  int64_t first = mapping->tile[0].size, second = mapping->tile[1].size;
  if (operand != 1)
    return index / second + index % second * first;
  int64_t group = 32 / mapping->dtype.bits, word = index / group;
  return word % first + (word / first * group + index % group) * first;
}

/* In bits. The OpenCL extension passes A as M components, each a lane's share of a row, and B as
 * words. SYCL-TLA's template has vectors of the elements themselves, or of bytes. */
static int64_t component_of(const TsPreset *preset, const TsMapping *mapping, int operand) {
  int bits = mapping->dtype.bits;
  if (operand == 2 || g_str_has_prefix(preset->name, "XE_DPAS_TT"))
    return MAX(bits, 8);
  return operand ? 32 : MAX(bits, mapping->tile[1].size * bits / mapping->axes[0].size);
}

START_TEST(every_lane_holds_what_dpas_reads_from_it) {
  int checked = 0;
  for (guint i = 0; i < ts_catalog_presets()->len; i++) {
    const TsPreset *preset = ts_catalog_presets()->pdata[i];
    if (preset->entry->card != &ts_cards[TS_CARD_XE])
      continue;
    g_autoptr(TsDocument) document = open_text(preset->name, NULL);
    for (int operand = 0; operand < 3; operand++, checked++) {
      const TsMapping *mapping = document->parts[operand].mapping;
      int64_t lanes = mapping->axes[0].size, wrong = 0;
      int64_t run = component_of(preset, mapping, operand) / mapping->dtype.bits;
      for (int64_t slot = 0; slot < mapping->size; slot++) {
        int64_t value = slot / lanes;
        int64_t index = (value / run * lanes + slot % lanes) * run + value % run;
        wrong += index < mapping->tile[0].size * mapping->tile[1].size &&
                 ts_mapping_at(mapping, slot) != place_in_registers(mapping, operand, index);
      }
      ck_assert_msg(!wrong && ts_warp_size(mapping) == lanes, "%s, %d", preset->name, operand);
    }
  }
  ck_assert_int_gt(checked, 300);
}

/* Intel's manual sums a.row[m][g*k + i] * b.row[k][g*n + i] into c.row[m][n]. */
static const struct {
  const char *name;
  int group;
} tiles[] = {{"tdpbf16ps", 2}, {"_tile_dpfp16ps", 2}, {"tdpbssd", 4},
             {"tdpbsud", 4},   {"tdpbusd", 4},        {"_tile_dpbuud", 4}};

START_TEST(amx_multiplies_the_elements_that_its_manual_does) {
  g_autoptr(TsDocument) document = open_text(tiles[_i].name, NULL);
  const TsPart *parts = document->parts;
  int64_t group = tiles[_i].group, depth = 16 * group, wrong = 0;
  for (int64_t x = 0; x < 16; x++)
    for (int64_t k = 0; k < depth; k++) {
      wrong += ts_mapping_at(parts[0].mapping, x + 16 * k) != x * depth + k;
      wrong +=
          ts_mapping_at(parts[1].mapping, x + 16 * k) != k / group * depth + group * x + k % group;
      wrong += k < 16 && ts_mapping_at(parts[2].mapping, x + 16 * k) != x * 16 + k;
    }
  ck_assert_int_eq(wrong, 0);
  ck_assert_int_eq(parts[1].mapping->dtype.bits, 32 / group);
}

START_TEST(a_model_says_so_and_names_the_real_instruction) {
  g_autoptr(GPtrArray) rows = load_cases(files[1]);
  for (guint i = 0; i < rows->len; i++) {
    const char *name = member(rows->pdata[i], "expr");
    g_autoptr(TsDocument) document = open_text(name, NULL);
    const TsObject *object = document->value->object;
    assert_contains(object->caption, "simplified model");
    for (int part = 0; part < document->n_parts; part++)
      assert_contains(document->parts[part].caption, "not the hardware");
    g_autoptr(TsDocument) real = open_text(object->facts[object->n_facts - 1].text, NULL);
    ck_assert_int_ne(real->entry->traits.kind, TS_ENTRY_MODEL);
    if (g_str_has_prefix(name, "Xe"))
      ck_assert_int_eq(ts_warp_size(real->parts->mapping), strstr(name, "HPC") ? 16 : 8);
  }
}

START_TEST(a_tiled_atom_counts_sub_groups) {
  g_auto(Run) run =
      cli("where", "make_tiled_mma(XE_8x16x16_F32F16F16F32_TT{}, Layout<Shape<_2,_1>>{})", "8,3",
          "--operand", "C", "--json");
  assert_contains(run.out, "\"thread\":19,\"warp\":1,\"lane\":3");
}

START_TEST(nvidias_warps_and_banks_are_not_named) {
  g_auto(Run) xe = cli("where", "XE_DPAS_TT<8,float,half_t>", "3,5", "--operand", "C");
  assert_contains(xe.out, "Sub-group");
  ck_assert_ptr_null(strstr(xe.out, "Warp"));
  g_auto(Run) amx = cli("where", "tdpbf16ps", "3,5", "--operand", "B", "--json");
  assert_contains(amx.out, "\"register_row\":2");
  ck_assert_ptr_null(strstr(amx.out, "bank"));
  g_auto(Run) model = cli("where", "AMX_16x16x32_F32BF16BF16F32", "3,5", "--json");
  assert_contains(model.out, "\"thread\":0,\"value\":83");
  g_auto(Run) banks = cli("banks", "tdpbf16ps", "--operand", "B", "--op", "ld.b32");
  assert_contains(banks.err, "no banks");
}

static const char *const refused[][2] = {
    {"XE_DPAS_TT<9,float,half_t>", "M is 1 to 8"},
    {"XE_DPAS_TT<8,float,half_t,bfloat16_t>", "the types are"},
    {"XE_DPAS_TT<8,uint32_t,int8_t>", "the types are"},
    {"XE_DPAS_TT<3,float,tfloat32_t>", "odd M"},
    {"intel_sub_group_i8_u8_matrix_mad_k32<32>", "8 work-items"},
    {"intel_sub_group_i8_u8_matrix_mad_k32<16,3>", "M is 1, 2, 4 or 8"},
};

START_TEST(what_the_hardware_lacks_is_refused) {
  g_autoptr(GError) error = refusal_of(refused[_i][0], NULL);
  assert_contains(error->message, refused[_i][1]);
}

static void add(TCase *tests) {
  add_table_test(tests, layouts_print_as_in_their_source, files);
  tcase_add_test(tests, every_lane_holds_what_dpas_reads_from_it);
  add_table_test(tests, amx_multiplies_the_elements_that_its_manual_does, tiles);
  tcase_add_test(tests, a_model_says_so_and_names_the_real_instruction);
  tcase_add_test(tests, a_tiled_atom_counts_sub_groups);
  tcase_add_test(tests, nvidias_warps_and_banks_are_not_named);
  add_table_test(tests, what_the_hardware_lacks_is_refused, refused);
}

int main(void) { return run_tests("intel", add); }
