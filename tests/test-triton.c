/* Triton's and Gluon's layouts, against Triton itself: see cases/README.md. */
#include "import/reader.h"
#include "layout/linear.h"
#include "layout/place.h"
#include "support.h"

#define BLOCKED_FIELDS "sizePerThread = [1, 4], threadsPerWarp = [8, 4], warpsPerCTA = [2, 1]"
#define BLOCKED "#ttg.blocked<{" BLOCKED_FIELDS ", order = [1, 0]}>"
#define BLOCKED_16X16 "((4,16),4):((64,1),16)"
#define MMA                                                                                        \
  "#ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [1, 1], instrShape = [16, "  \
  "8]}>"
#define SWIZZLED "#ttg.swizzled_shared<{vec = 8, perPhase = 2, maxPhase = 4, order = [1, 0]}>"
#define NVMMA                                                                                      \
  "#ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>"
#define TMEM(fields) "#ttng.tensor_memory_encoding<" fields ">"
#define MEMDESC(shaped, encoding) "!ttg.memdesc<" shaped ", " encoding ", #smem, mutable>"

static void assert_offsets(const char *text, const TsOptions *options, const char *digest) {
  g_autoptr(TsDocument) document = open_text(text, options);
  g_autofree char *offsets = offsets_of(document->parts[0].mapping);
  g_autofree char *found = digest_of(offsets);
  ck_assert_msg(g_str_equal(found, digest), "%.600s", text);
}

static void assert_reads_back(const TsDocument *document, const char *digest) {
  assert_offsets(document->expression, NULL, digest);
  assert_offsets(ts_value_text(document->arena, document->value), NULL, digest);
}

START_TEST(every_element_matches_triton) {
  g_autoptr(GPtrArray) rows = load_cases("triton.jsonl");
  ck_assert_uint_gt(rows->len, 300);
  for (guint i = 0; i < rows->len; i++) {
    JsonObject *row = rows->pdata[i];
    TsOptions options = {.settings = member(row, "set")};
    assert_offsets(member(row, "text"), &options, member(row, "offsets"));
    g_autoptr(TsDocument) document = open_text(member(row, "text"), &options);
    assert_reads_back(document, member(row, "offsets"));
    JsonArray *shape = json_object_get_array_member(row, "shape");
    const TsMapping *mapping = document->parts[0].mapping;
    ck_assert_int_eq(mapping->rank, json_array_get_length(shape));
    for (int a = 0; a < mapping->rank; a++)
      ck_assert_int_eq(mapping->axes[a].size, json_array_get_int_element(shape, (guint)a));
  }
}

static const struct {
  const char *text, *same_as, *settings;
  int pick;
} equals[] = {
    {"tensor<16x16x!tt.ptr<f16, 1>, " BLOCKED ">", BLOCKED_16X16},
    {"Look:\r\n```mlir\r\n  #b = " BLOCKED "\r\n\r\n  tensor<16x16xf8E4M3FNUZ,\u00a0#b>\r\n```",
     BLOCKED_16X16},
    {"tensor<16x16xi1, #b>\n#b = " BLOCKED, BLOCKED_16X16},
    {BLOCKED, "((4,8,2),4):((32,1,0),8)", "shape=8x16"},
    {"tensor<16x8xf32, #ttg.nvidia_mma<{versionMajor = 2, warpsPerCTA = [1, 1]}>>",
     "SM80_16x8x16_F32F16F16F32_TN::CLayout"},
    {"tensor<64x64xf32, #triton_gpu.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = "
     "[4, 1], instrShape = [16, 64, 16]}>>",
     "((4,8,4),(2,2,8)):((128,1,16),(64,8,512))"},
    {"#m = " MMA "\ntensor<16x16xf16, #ttg.dot_op<{opIdx = 0, parent = #m}>>",
     "SM80_16x8x16_F32F16F16F32_TN::ALayout", "kWidth=2"},
    /* CTAs, as each version spells them. */
    {"tensor<32x16xf16, #triton_gpu.blocked<{" BLOCKED_FIELDS
     ", order = [1, 0], CTAsPerCGA = [2, 2], CTASplitNum = [2, 1], CTAOrder = [1, 0]}>>",
     "((4,16,2,2),4):((128,1,0,16),32)"},
    {"tensor<32x16xf16, #ttg.blocked<{" BLOCKED_FIELDS
     ", order = [1, 0], CTALayout = <{CTAsPerCGA = [2, 2], CTASplitNum = [2, 1], CTAOrder = [0, "
     "1]}>}>>",
     "((4,16,2,2),4):((128,1,16,0),32)"},
    /* Gluon's source. */
    {"layout: gl.constexpr = gl.BlockedLayout([1, 4], (32 // 4, 4), order=[1, 0],  # rows (last\n"
     "    warps_per_cta=[gl.num_warps(), 1],)",
     BLOCKED_16X16, "shape=16x16 num_warps=2"},
    {"VEC = 2 * 2\nBlockedLayout([1, VEC], [8, 4], [2, 1], [1, 0])", BLOCKED_16X16, "shape=16x16"},
    {"b2 = 4\nBlockedLayout([1, b2], [8, 4], [2, 1], [1, 0])", BLOCKED_16X16, "shape=16x16"},
    {"VEC = 8 if wide else 4\nBlockedLayout([1, VEC], [8, 4], [2, 1], [1, 0])", BLOCKED_16X16,
     "shape=16x16 wide=0"},
    {"if a:\n  V = 4\nelse:\n  V = 8\nBlockedLayout([1, V], [8, 4], [2, 1], [1, 0])", BLOCKED_16X16,
     "shape=16x16 V=4"},
    {"BlockedLayout([1, 2 * PAIRS], [(1 << 3), 36 % 8], [1 + 1, 1], [1, 0], ctas_per_cga=None)",
     BLOCKED_16X16, "shape=16x16 PAIRS=2"},
    {"b: gl.constexpr = gl.BlockedLayout([1, 4], [8, 4], [2, 1], [1, 0])\nc = b\n"
     "<[16], fp16, gl.SliceLayout(0, parent=c)>",
     "((4,16),4):((4,0),1)", NULL, 2},
    {"tensor_descriptor<<['8', '64'], fp16>, NVMMASharedLayout(128, 16)>",
     "Sw<3,3,3> o 0 o (8,64):(64,1)"},
    /* As a kernel prints a list of one. */
    {"<['128'], pointer<fp16>, BlockedLayout(size_per_thread=(1), threads_per_warp=(32), "
     "warps_per_cta=(4), order=(0), cga_layout=[])>",
     "(128,1):(1,0)"},
    {"BlockedLayout([(1), 4], [8, 4], [2, 1], [1, 0])", BLOCKED_16X16, "shape=16x16"},
    /* Positional arguments, as they were up to 3.6. */
    {"AMDWMMALayout(2, True, [2, 1])", "((16,2,2),8):((1,256,16),32)", "shape=32x16"},
    {"TensorMemoryLayout((128, 32), 1, (1, 1))", "(128,32):(65536,1)", "shape=128x32 bits=32"},
    {"gl.PaddedSharedLayout.with_identity_for([[32, 4]], [8, 32], [1, 0])", "(8,32):(36,1)"},
    /* Buffers come last. */
    {MEMDESC("3x8x32xf16", SWIZZLED), "Sw<2,3,3> o 0 o (8,32,3):(32,1,256)"},
    {MEMDESC("2x8x64xf16", NVMMA), "Sw<3,3,3> o 0 o (8,64,2):(64,1,512)"},
    {MEMDESC("3x2x4xf16", "#ttg.padded_shared<[16:+2] {order = [1, 0], shape = [2, 4]}>"),
     "(r:2, c:4, b:3) -> b*8 + r*4 + c + b/2*2"},
    {MEMDESC("3x8x2xf16", "#ttg.amd_rotating_shared<{vec = 1, perPhase = 1, maxPhase = 2, order = "
                          "[1, 0]}>"),
     "(r:8, c:2, b:3) -> b*16 + r*2 + (c ^ r%2 ^ r/2%2)"},
    {MEMDESC("2x128x32xf32", TMEM("blockM = 128, blockN = 32, colStride = 1")),
     "(128,32,2):(65536,1,32)"},
    {"!ttg.memdesc<8x16xf16, " SWIZZLED ", #smem, mutable, 2x8x32>",
     "Sw<2,3,3> o 0 o (8,32):(32,1)"},
    {"!tt.tensordesc<tensor<8x64xf16, " NVMMA ">>", "Sw<3,3,3> o 0 o (8,64):(64,1)"},
    {"tensor<16x128xf16, #triton_gpu.shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0], "
     "hasLeadingOffset = true}>>",
     "Sw<3,3,3> o 0 o (16,(64,2)):(64,(1,1024))"},
    {MEMDESC("128x32xf16", TMEM("blockM = 128, blockN = 32, unpacked = true")),
     "(128,32):(131072,2)"},
    {MEMDESC("128x32xf16", TMEM("blockM = 128, blockN = 32, unpacked = false")),
     "(128,32):(131072,1)"},
    {"#ttg.linear<{register = [[1, 1]], lane = [[0, 1], [2, 1]], warp = [], block = []}>",
     "(t:4, v:2) -> (v + t/2*2, v ^ t%2 ^ t/2)"},
    {" - x=1 -> (1, 0)\n x=2 -> (3, 0)\n - y=1 -> (7, 0)\n"
     "where out dims are: [offset (size 8), block (size 1)]",
     "(x:4, y:2) -> x%2 ^ x/2*3 ^ y*7"},
    {" - offset=1 -> (1, 0)\n offset=2 -> (2, 0)\n offset=4 -> (0, 1)\n"
     "where out dims are: [dim1 (size 4), dim0 (size 2)]",
     "(2,4):(4,1)"},
    {"Print layout attribute: " BLOCKED "\n[[T0:0, T0:1]\n[ T1:0, T1:1]]", "(2,2):(1,2)"},
};

START_TEST(other_spellings_equal_cute) {
  g_autofree char *offsets = offsets_of_text(equals[_i].same_as);
  g_autofree char *digest = digest_of(offsets);
  TsOptions options = {.settings = equals[_i].settings, .pick = equals[_i].pick};
  assert_offsets(equals[_i].text, &options, digest);
  g_autoptr(TsDocument) document = open_text(equals[_i].text, &options);
  assert_reads_back(document, digest);
}

static const char *const refusals[][2] = {
    {BLOCKED, "--set shape"},
    {"tensor<16x24xf16, " BLOCKED ">", "shape: 24 is no power of two"},
    {"tensor<16xf16, " BLOCKED ">", "rank 2"},
    {"tensor<16x16xf16, #blocked>", "#blocked is not defined"},
    {"#a = #ttg.slice<{dim = 0, parent = #a}>\ntensor<4xf16, #a>", "limit"},
    {"gl.SliceLayout(1, blocked)", "--set blocked=VALUE"},
    {"gl.SliceLayout(1, a if wide else b)", "a layout's constructor"},
    {"PartitionedSharedLayout(2, 2, 0, SwizzledSharedLayout(1, 1, 1, [1, 0]))",
     "partitioned_shared"},
    {"#ttg.later<{parent = " BLOCKED "}>", "#ttg.later is no encoding"},
    {"Block: 0:\nOffset: 0 -> (0)\nBlock: 1:\nOffset: 0 -> (0)", "incomplete"},
    {"tensor<16x16xf16, #ttg.blocked<{" BLOCKED_FIELDS "}>>", "order is missing"},
    {"tensor<16x16xf16, #ttg.blocked<{" BLOCKED_FIELDS ", order = [1, 1]}>>",
     "order: expected each"},
    {"tensor<16x16xf16, #ttg.blocked<{" BLOCKED_FIELDS ", order = [0]}>>",
     "order: expected a list of 2"},
    {"tensor<16x16xf16, #ttg.blocked<{" BLOCKED_FIELDS ", skew = 1}>>", "skew is no field"},
    {"tensor<16x16xf16, #ttg.blocked<{" BLOCKED_FIELDS, "ends early"},
    {"<[4], fp16, BlockedLayout(size_per_thread=[3], threads_per_warp=[32], warps_per_cta=[1], "
     "order=[0])>",
     "size_per_thread: 3 is no power of two"},
    {"tensor<16xf16, #ttg.slice<{dim = 2, parent = " BLOCKED "}>>", "dim:"},
    {"tensor<16xf16, #ttg.slice<{dim = 0, parent = " SWIZZLED "}>>", "parent:"},
    {"tensor<16x16xf16, #ttg.dot_op<{opIdx = 2, parent = " MMA ", kWidth = 2}>>", "opIdx:"},
    {"tensor<16x16xf16, #ttg.dot_op<{opIdx = 0, parent = " MMA "}>>", "--set kWidth"},
    {"tensor<16x16xf16, #triton_gpu.mma<{versionMajor = 1, warpsPerCTA = [1, 1]}>>",
     "versionMajor:"},
    {"tensor<16x16xf16, #gluon.auto_encoding>", "#gluon.auto_encoding is no encoding"},
    {"#ttg.linear<{register = [[2]], lane = [], warp = [], block = []}>", "never reach index 1"},
    {MEMDESC("8x32xf16", NVMMA), "8 rows of 64"},
    {MEMDESC("4x4xf16", "#ttg.shared_linear<{offset = [[0, 1]]}>"), "the bases span 1x2"},
    {MEMDESC("128x1024xf32", TMEM("blockM = 128, blockN = 256, colStride = 1")), "1024 columns"},
    {MEMDESC("128x32xf32", TMEM("blockM = 32, blockN = 32, colStride = 1")), "blockM:"},
    {"tensor<1073741824x1073741824xf16, " BLOCKED ">", "limit of 2^40"},
    {" - lane=1 -> (1)\n lane=4 -> (2)\nwhere out dims are: [dim0 (size 4)]", "lane=2 is missing"},
    {" - lane=1 -> (1)\n lane=2 -> (2)\n lane=4 -> (", "breaks off"},
    {"[[T0:0, T0:1]\n[ T1:0, T1:1]", "incomplete"},
    {"[T0:0, T1:0, T2:0, T4:0, T3:0, T5:0, T6:0, T7:0]", "no XOR bases"},
};

START_TEST(a_refusal_names_its_cause) {
  g_autoptr(GError) error = refusal_of(refusals[_i][0], NULL);
  assert_contains(error->message, refusals[_i][1]);
}

START_TEST(types_give_the_element_and_the_warp) {
  g_autoptr(TsDocument) wave = open_text(
      "tensor<16x16xbf16, #ttg.amd_mfma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [1, 1], "
      "instrShape = [16, 16], isTransposed = false}>>",
      NULL);
  ck_assert_int_eq(ts_warp_size(wave->parts[0].mapping), 64);
  ck_assert_str_eq(wave->parts[0].mapping->dtype.name, "bf16");
  /* This is Sw<3,4,3>, which would be ambiguous if CuTe had printed it. */
  TsOptions options = {.dtype = {16, "f16"}, .settings = "shape=8x128"};
  g_autoptr(TsDocument) wide = open_text("SwizzledSharedLayout(16, 1, 8, [1, 0])", &options);
  ck_assert_int_eq(ts_mapping_at(wide->parts[0].mapping, 1), 128 + 16);
}

START_TEST(a_dump_lists_each_layout_once) {
  const char *text =
      "#a = " BLOCKED "\n#m = " MMA "\n#idle = " SWIZZLED "\n#s = " NVMMA "\n"
      "%0 = f : tensor<16x16xf16, #a> -> tensor<16x16xf16,  #a>, tensor<4xf32>\n"
      "%1 = g : tensor<16x16xf16, #ttg.dot_op<{opIdx = 0, parent = #m, kWidth = 2}>>\n"
      "%2 = h : !ttg.memdesc<8x64xf16, #s, #smem>, " MEMDESC(
          "8x64xf16", "#s") "\n"
                            "// -----\n#a = " MMA "\n%0 = f : tensor<16x16xf16, #a>\n";
  static const char *const layouts[] = {NULL, BLOCKED_16X16, "((4,8),(2,2,2)):((32,1),(16,8,128))",
                                        "smem_ptr[16b](unset) o Sw<3,3,3> o 0 o (8,64):(64,1)",
                                        "((4,8),(2,2,2)):((32,1),(16,8,128))"};
  g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(TsRange));
  ts_reader_triton.find(text, ranges);
  ck_assert_uint_eq(ranges->len, G_N_ELEMENTS(layouts));
  ck_assert(g_str_has_prefix(text + g_array_index(ranges, TsRange, 0).start, SWIZZLED));
  for (int i = 1; i < (int)G_N_ELEMENTS(layouts); i++) {
    g_autofree char *found = eval_text(text, &(TsOptions){.pick = i + 1});
    ck_assert_str_eq(found, layouts[i]);
  }
}

/* A finder that went back over the text would run into Check's time limit. */
START_TEST(finding_is_linear) {
  static const char *const pieces[] = {
      "tensor<1xi1, #a", "#ttg.slice<", "[ # ",  "[[T0:0,",  "<[ ", "- a=1 -> (0) ",
      "Warp0:",          "a.",          "#a = ", "a.Layout", "a.b<"};
  for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
    g_autoptr(GString) text = g_string_new(NULL);
    while (text->len < TS_MAX_TEXT)
      g_string_append(text, pieces[i]);
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(TsRange));
    ts_reader_triton.find(text->str, ranges);
    ck_assert_uint_le(ranges->len, 2);
  }
}

static void damage(GRand *random, GString *text) {
  static const char *const pieces[] = {"0", "1", "3", "64",   "1073741824", "[", "]", ", 1", "[]",
                                       "-", "x", "#", "None", "true",       ")", "{", "é"};
  const char *digit =
      strpbrk(text->str + g_rand_int_range(random, 0, (int)text->len), "0123456789,");
  if (!digit)
    return;
  gssize at = digit - text->str;
  g_string_erase(text, at, g_rand_boolean(random));
  g_string_insert(text, at, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
}

START_TEST(damaged_text_is_refused_or_reads_back) {
  g_autoptr(GPtrArray) rows = load_cases("triton.jsonl");
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  for (guint i = 0; i < 8 * rows->len; i++) {
    JsonObject *row = rows->pdata[i % rows->len];
    g_autoptr(GString) text = g_string_new(member(row, "text"));
    for (int n = g_rand_int_range(random, 1, 3); n > 0; n--)
      damage(random, text);
    g_autoptr(GError) error = NULL;
    TsOptions options = {.settings = member(row, "set")};
    g_autoptr(TsDocument) document = ts_document_open(text->str, text->len, &options, &error);
    ck_assert_msg(!document != !error, "%s", text->str);
    if (document && document->parts[0].mapping->size <= 4096) {
      g_autofree char *offsets = offsets_of(document->parts[0].mapping);
      g_autofree char *digest = digest_of(offsets);
      assert_reads_back(document, digest);
    }
  }
}

START_TEST(a_linear_mapping_agrees_with_brute_force) {
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  for (int round = 0; round < 200; round++) {
    g_autoptr(TsArena) arena = ts_arena_new();
    TsLinear linear = {6};
    int64_t truth[64] = {0}, read[64], owners[64], high = 0;
    for (int bit = 0; bit < linear.count; bit++) {
      linear.bases[bit] =
          round % 2 ? g_rand_int_range(random, 0, 32) : (1 << g_rand_int_range(random, 0, 8)) / 2;
      for (int i = 0; i < 1 << bit; i++)
        truth[i + (1 << bit)] = truth[i] ^ linear.bases[bit];
    }
    TsAxis axes[] = {{"a", 4}, {"b", 16}};
    TsMapping *mapping = ts_mapping_from_linear(arena, &linear, axes, 2, (TsDType){0});
    const TsValue *cute = ts_linear_to_cute(arena, &linear, axes, 2);
    ts_mapping_read(mapping, 1, 3, 21, read);
    for (int i = 0; i < 64; i++) {
      ck_assert(i % 3 != 1 || read[i / 3] == truth[i]);
      ck_assert(!cute || ts_value_at(cute, i) == truth[i]);
      high = MAX(high, truth[i]);
    }
    ck_assert_int_eq(mapping->high, high);
    for (int64_t target = 0; target <= high; target++) {
      int count = ts_mapping_list_owners(mapping, ts_mapping_locate(mapping, target), 64, owners);
      int seen = 0;
      for (int i = 0; i < 64; i++)
        if (truth[i] == target)
          ck_assert(seen < count && owners[seen++] == i);
      ck_assert_int_eq(seen, count);
    }
  }
}

static void add_tests(TCase *tests) {
  tcase_add_test(tests, every_element_matches_triton);
  add_table_test(tests, other_spellings_equal_cute, equals);
  add_table_test(tests, a_refusal_names_its_cause, refusals);
  tcase_add_test(tests, types_give_the_element_and_the_warp);
  tcase_add_test(tests, a_dump_lists_each_layout_once);
  tcase_add_test(tests, finding_is_linear);
  tcase_add_test(tests, damaged_text_is_refused_or_reads_back);
  tcase_add_test(tests, a_linear_mapping_agrees_with_brute_force);
}

int main(void) { return run_tests("triton", add_tests); }
