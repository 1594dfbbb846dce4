/* Tensor maps, boxes and the vectors of copies, against CuTe, the DSL and an H200: see
 * cases/README.md. */
#include "figure/scene/scene.h"
#include "support.h"

static const char *const files[] = {"tma-maps.jsonl", "copy-vectors.jsonl"};

START_TEST(cute_agrees) {
  g_autoptr(GPtrArray) rows = load_cases(files[_i]);
  for (guint i = 0; i < rows->len; i++) {
    JsonObject *row = rows->pdata[i];
    const char *expression = member(row, "expr");
    if (member(row, "refused")) {
      g_autoptr(GError) error = refusal_of(expression, NULL);
      assert_contains(error->message, member(row, "refused"));
      continue;
    }
    g_autofree char *text = eval_text(expression, NULL);
    ck_assert_msg(g_str_equal(text, member(row, "cute")), "%s gives %s", expression, text);
  }
}

/* From the tables and the words of the PTX ISA. */
static const char *const same[][2] = {
    {"tma_box<uint64_t,SWIZZLE_128B_ATOM_64B,16,4>", "(r:4, c:16) -> r*16 + (c ^ r%2*8)"},
    {"tma_box<uint64_t,SWIZZLE_128B_ATOM_32B_FLIP_8B,16,4>",
     "(r:4, c:16) -> r*16 + (c ^ r*4 ^ r%2)"},
    {"tma_box<uint64_t,SWIZZLE_96B,12,4>", "(r:4, c:12) -> (r*12 + c) ^ (r*12 + c)/16%2*2"},
    {"tma_box_padded<e2m1,SWIZZLE_NONE,128,2>", "(r:2, c:128) -> r*256 + c/16*32 + c%16"},
    {"tma_box_padded<e3m2,SWIZZLE_NONE,128,2>", "(r:2, c:96) -> r*128 + c/12*16 + c%12"},
    {"tma_gather4<half_t,SWIZZLE_128B,64>", "(r:4, c:64) -> r*64 + (c ^ r*8)"},
};

START_TEST(blackwells_boxes_follow_the_isa) {
  g_autofree char *box = offsets_of_text(same[_i][0]);
  g_autofree char *formula = offsets_of_text(same[_i][1]);
  ck_assert_str_eq(box, formula);
}

static const char *const matrices[] = {
    "ldmatrix.m16n16.x1.trans.b8", "ldmatrix.m16n16.x2.trans.b8x16.b4x16_p64",
    "ldmatrix.m8n16.x4.b8x16.b6x16_p32", "stmatrix.m16n8.x2.trans.b8"};

/* The registers of an atom lead back to its own rows, which are dense. */
START_TEST(banks_take_8_bit_matrices) {
  const char *op = matrices[_i];
  g_auto(Run) run = cli("banks", "(32,16):(16,1)", "--op", op, "--access", op, "--operand",
                        *op == 's' ? "Source" : "Destination");
  ck_assert_msg(run.status == 0, "%s", run.err);
  assert_contains(run.out, op);
  assert_contains(run.out, "no conflict");
  assert_contains(run.out, "not measured on Blackwell");
  g_auto(Run) wide = cli("banks", "(32,16):(16,1)", "--op", op, "--dtype", "f16");
  assert_contains(wide.err, "moves 8-bit elements");
}

#define GLOBAL(address) "gmem_ptr[16b](" address ") o (1024,512):(512,1)"
#define SW128 "tile_to_shape(GMMA::Layout_K_SW128_Atom<half_t>{}, Shape<_128,_64>{})"
#define PAIR                                                                                       \
  "make_tiled_mma(SM100_MMA_F16BF16_2x1SM_SS<half_t,half_t,float,256,256,Major::K,Major::K>{})"
#define INFO                                                                                       \
  "info = cpasync.make_tiled_tma_atom(cpasync.CopyBulkTensorTileG2SOp(), " GLOBAL(                 \
      "0x0") ", (128,64,3):(64,1,8192), (128,64))\n"
#define ANY_WIDTH "make_tiled_copy(Copy_Atom<DefaultCopy,half_t>{}, (16,8):(8,1), (1,8):(0,1))"

/* A part of what eval says. The sizes of the first two are those in CUTLASS's tutorials. */
static const char *const said[][2] = {
    {"template <class T> void gemm(T const* A) {\n"
     "  Tensor mA = make_tensor(A, make_shape(1024,512), make_stride(512,_1{}));\n"
     "  auto tma = make_tma_atom(SM90_TMA_LOAD{}, mA, " SW128 ", make_shape(128,64));\n}",
     "(1,8192):(0,1)"},
    {"make_tma_atom_A_sm107<false,half_t>(SM100_TMA_2SM_LOAD_MULTICAST{}, " GLOBAL(
         "0x0") ", "
                "UMMA::tile_to_mma_shape(UMMA::Layout_K_SW128_Atom<half_t>{}, ((128,16),1,4)), "
                "(256,256,64), " PAIR ", (2,2,4,1))",
     "(2,8192):(8192,1)"},
    {"make_tma_copy(SM90_TMA_LOAD{}, " GLOBAL("0x0") ", " SW128 ")",
     "the tensor's own, of 16 bits"},
    {"make_tma_copy(SM90_TMA_LOAD{}, " GLOBAL("0x7f08") ", " SW128 ")",
     "globalAddress must be a multiple of 16"},
    {"make_tma_copy(SM90_TMA_LOAD{}, " GLOBAL("0x0") ", (128,64):(72,1))", "144 bytes apart"},
    {"make_tma_copy(SM90_TMA_LOAD{}, (1024,512):(512,1), (128,64):(64,1))", "with an element type"},
    {"import cutlass.cute as cute\n" INFO "info.tma_tensor", "(1024,512):(1@1,1@0)"},
    {"import cutlass.cute as cute\n" INFO "info.smem_layout", "(128,64,3):(64,1,8192)"},
    {"check_copy(" ANY_WIDTH ", (128,64):(64,1), Sw<3,3,3> o 0 o (128,64):(64,1))",
     "allow 128 bits"},
    {"check_copy(" ANY_WIDTH ", (128,64):(68,1))", "allow 64 bits"},
    {"check_copy(" ANY_WIDTH ", (128,64):(68,1))", "(1,0) starts 8 bytes past"},
    {"check_copy(" ANY_WIDTH ", _, Sw<2,1,4> o 0 o (128,64):(64,1))", "allow 32 bits"},
    {"check_copy(" ANY_WIDTH ", (128,64):(64,1), (128,64):(1,128))", "allow 16 bits"},
};

START_TEST(eval_says_what_a_kernels_author_needs) {
  g_auto(Run) run =
      cli("eval", said[_i][0], g_str_has_prefix(said[_i][0], "template") ? "--pick=tma" : NULL);
  assert_contains(run.status ? run.err : run.out, said[_i][1]);
}

/* Eight rows that lie 128 bytes apart share four banks, unless a swizzle spreads them. */
static const char *const padded[][3] = {
    {"tma_box_padded<e2m1,SWIZZLE_NONE,128,32>", "ldmatrix.m8n16.b4x16_p64",
     "32 wavefronts against 4"},
    {"tma_box_padded<e2m1,SWIZZLE_128B,128,32>", "ldmatrix.m16n16.trans.b4x16_p64", "no conflict"},
    {"tma_box_padded<e3m2,SWIZZLE_NONE,128,32>", "ldmatrix.m8n16.b6x16_p32",
     "32 wavefronts against 4"},
    {"tma_box_padded<e3m2,SWIZZLE_128B,128,32>", "ldmatrix.m8n16.b6x16_p32", "no conflict"},
    {"tma_box_padded<e2m1,SWIZZLE_128B,128,32>", "ldmatrix.m8n16.b6x16_p32",
     "moves 8-bit elements"},
    {"tma_box<e2m1,SWIZZLE_64B,128,32>", "ldmatrix.m8n16.b4x16_p64", "moves 8-bit elements"},
};

START_TEST(a_padded_ldmatrix_reads_a_padded_box) {
  g_auto(Run) run = cli("banks", padded[_i][0], "--op", padded[_i][1]);
  assert_contains(run.status == 2 ? run.err : run.out, padded[_i][2]);
}

static const char *const drawn[][2] = {
    {"tma_box_padded<e2m1,SWIZZLE_128B,128,32>", "8 bytes of padding"},
    {"tma_box_padded<e3m2,SWIZZLE_128B,128,32>", "a cell is a byte"},
    {"tma_box<half_t,SWIZZLE_128B_ATOM_32B_FLIP_8B,64,8>", "unconfirmed"},
    {"tma_gather4<half_t,SWIZZLE_128B,32>", "unconfirmed"},
    {"tma_box_interleaved<half_t,SWIZZLE_32B,32,16,1,1>", "slice of 32 bytes"},
};

/* In memory each 16 bytes have one colour, which the next 16 of their row do not share. */
START_TEST(a_box_is_drawn_with_its_caveat_and_by_its_vectors) {
  g_autoptr(TsDocument) document = open_text(drawn[_i][0], NULL);
  TsStyle style = {.theme = &ts_theme_light, .views = TS_VIEW_LOGICAL | TS_VIEW_MEMORY};
  g_autoptr(TsScene) scene = ts_scene_new(document, &style, NULL);
  assert_contains(scene->subtitle, drawn[_i][1]);
  const TsPlot *memory = ts_scene_plot(scene, 1);
  ck_assert_int_eq(memory->grid.run_axis, TS_X);
  const TsMapping *mapping = document->parts->mapping;
  for (int64_t element = 0; element < mapping->size; element += mapping->axes[0].size) {
    int64_t offset = ts_mapping_at(mapping, element);
    ck_assert_int_eq(ts_coloring_index(&memory->coloring, element, offset),
                     offset * mapping->dtype.bits / TS_CHUNK_BITS);
  }
}

static const char *const written[][2] = {
    {"tma_box<half_t,SWIZZLE_128B_ATOM_64B,64,8>", "SWIZZLE_128B_ATOM_64B\n"},
    {"tma_box<half_t,SWIZZLE_128B_ATOM_32B_FLIP_8B,64,8>", "SWIZZLE_128B_ATOM_32B_FLIP_8B\n"},
    {"tma_box_padded<e2m1,SWIZZLE_128B,128,8>", "SWIZZLE_128B, 16U4_ALIGN16B"},
    {"tma_box_padded<e3m2,SWIZZLE_NONE,128,8>", "SWIZZLE_NONE, 16U6_ALIGN16B"},
    {"ptr[4b](unset) o (8,(16,4)):(128,(1,32))", "no mode writes this"},
};

START_TEST(identify_knows_that_tma_writes_its_own_boxes) {
  g_auto(Run) run = cli("identify", written[_i][0]);
  assert_contains(run.out, written[_i][1]);
}

START_TEST(lines_of_memory_are_not_merged_into_one) {
  g_autoptr(TsDocument) document = open_text("tma_box_padded<e2m1,SWIZZLE_NONE,128,32>", NULL);
  TsGrid grid;
  ck_assert(ts_grid_init_memory(&grid, document->parts->mapping, document->arena, NULL));
  ck_assert_int_eq(grid.run_axis, TS_X);
  ck_assert_int_eq(grid.run, 16);
}

/* NULL: its operands choose the layout, or there are two instructions. */
static const char *const spelled[][2] = {
    {"ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {d0, d1}, [addr];",
     "ldmatrix_m16n16_x1_trans"},
    {"tcgen05.ld.red.sync.aligned.32x32b.x2.f32.max {r0, r1}, redVal, [taddr3];",
     "SM100_TMEM_LOAD_STAT_32dp32b2x"},
    {"tcgen05.ld.sync.aligned.16x32bx2.x2.b32 {r0, r1}, [taddr], 16;", NULL},
    {"mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32\r\n  {%f0,%f1,%f2,%f3}, {%r0,%r1}, {%r2}, "
     "{%f0,%f1,%f2,%f3};",
     "SM80_16x8x8_F32F16F16F32_TN"},
    {"asm volatile(\"ldmatrix.sync.aligned.x1.m8n8.shared.b16 {%0}, [%1];\" : \"=r\"(a.x) : "
     "\"r\"(p));",
     "SM75_U32x1_LDSM_N"},
    {"ldmatrix.sync.aligned.x1.m8n8.b16 {a}, [p];\nldmatrix.sync.aligned.x2.m8n8.b16 {a, b}, [p];",
     NULL},
    {"ldmatrix.m16n16", "ldmatrix_m16n16_x2_trans"},
    {"ldmatrix.m8n16.b4x16_p64", "SM100_SU4_DU8x16_x4_LDSM_N"},
    {"tcgen05.ld.red.32x32b", "SM100_TMEM_LOAD_STAT_32dp32b2x"},
};

START_TEST(a_line_of_ptx_or_a_short_spelling_names_its_atom) {
  g_auto(Run) run = cli("eval", spelled[_i][0]);
  ck_assert_int_eq(run.status, spelled[_i][1] ? 0 : 2);
  ck_assert_msg(!spelled[_i][1] || g_str_has_prefix(run.out, spelled[_i][1]), "%s", run.out);
}

START_TEST(a_reduction_is_not_called_by_another_ones_name) {
  g_auto(Run) run = cli("eval", "tcgen05.ld.red.sync.aligned.32x32b.x32.min.s32");
  assert_contains(run.out, "tcgen05.ld.red.sync.aligned.32x32b.x32\n");
}

static void add(TCase *tests) {
  add_table_test(tests, eval_says_what_a_kernels_author_needs, said);
  add_table_test(tests, a_padded_ldmatrix_reads_a_padded_box, padded);
  add_table_test(tests, a_box_is_drawn_with_its_caveat_and_by_its_vectors, drawn);
  add_table_test(tests, identify_knows_that_tma_writes_its_own_boxes, written);
  tcase_add_test(tests, lines_of_memory_are_not_merged_into_one);
  add_table_test(tests, a_line_of_ptx_or_a_short_spelling_names_its_atom, spelled);
  tcase_add_test(tests, a_reduction_is_not_called_by_another_ones_name);
  add_table_test(tests, cute_agrees, files);
  add_table_test(tests, blackwells_boxes_follow_the_isa, same);
  add_table_test(tests, banks_take_8_bit_matrices, matrices);
}

int main(void) { return run_tests("tma", add); }
