/* What came after CUTLASS 4.3: Rubin, SM120's kernels and tcgen05.ld.red. See cases/README.md. */
#include "catalog/atom.h"
#include "launched.h"

static JsonNode *json_of(Run *run) {
  ck_assert_msg(run->status == 0, "%s", run->err);
  return parse_json(run->out);
}

static void check_word(JsonObject *row) {
  g_autofree char *text = g_strdup_printf("InstrDescriptor<kind::%s,107>(%s)", member(row, "kind"),
                                          member(row, "word"));
  g_autoptr(TsDocument) document = open_text(text, NULL);
  const TsObject *object = document->value->object;
  ck_assert_msg(!object->bit_word->fault, "%s: %s", text, object->bit_word->fault);
  ck_assert_str_eq(ts_value_text(document->arena, ts_object_member(object, "Shape_MNK")),
                   member(row, "shape"));
  for (int i = 0; i < object->bit_word->n_fields; i++)
    if (g_str_equal(object->bit_word->fields[i].name, "scale type"))
      ck_assert_str_eq(object->bit_word->fields[i].meaning, member(row, "scale"));
}

static void check_steps(JsonObject *row) {
  g_autofree char *address = g_strdup_printf("%d", (int)json_object_get_int_member(row, "address"));
  g_auto(Run) run = cli("desc", member(row, "tile"), "--arch", "sm107", "--major",
                        member(row, "major"), "--address", address, "--json");
  g_autoptr(JsonNode) node = json_of(&run);
  JsonArray *steps = json_object_get_array_member(json_node_get_object(node), "steps");
  g_autofree char *found = g_strjoin(" ", json_array_get_string_element(steps, 0),
                                     json_array_get_string_element(steps, 1), NULL);
  ck_assert_str_eq(found, member(row, "steps"));
}

static void check_type(JsonObject *row) {
  g_autoptr(TsDocument) source = open_text(member(row, "expr"), NULL),
                        type = open_text(member(row, "ir"), NULL);
  const TsMmaAtom *mma = source->value->object->mma;
  ck_assert_str_eq(mma->text, type->value->object->mma->text);
  ck_assert_str_eq(ts_value_text(source->arena, ts_value_integers(source->arena, mma->shape, 3)),
                   member(row, "shape"));
}

static void check_warps(JsonObject *row) {
  g_autoptr(TsDocument) document = open_text(member(row, "name"), NULL);
  const TsMapping *held = ts_document_part(document, "CTA", NULL)->mapping;
  const char *warps = member(row, "warps");
  ck_assert_int_eq(held->size, (int64_t)strlen(warps));
  for (int64_t i = 0; i < held->size; i++)
    ck_assert_int_eq(warps[ts_mapping_at(held, i)] - '0', i % held->axes[0].size);
  g_autofree char *shape = g_strdup_printf("16×8×%d ", (int)json_object_get_int_member(row, "k"));
  assert_contains(document->value->object->caption, shape);
}

START_TEST(answers_match_cutlass_and_the_dsl) {
  g_autoptr(GPtrArray) rows = load_cases("rubin.jsonl");
  for (guint i = 0; i < rows->len; i++) {
    JsonObject *row = rows->pdata[i];
    const char *text = member(row, "expr");
    if (member(row, "cute")) {
      g_autofree char *printed = eval_text(text, NULL);
      ck_assert_msg(g_str_equal(printed, member(row, "cute")), "%s gave %s", text, printed);
    } else if (member(row, "descriptor")) {
      g_autoptr(TsDocument) document = open_text(text, NULL);
      ck_assert_uint_eq(document->value->object->bit_word->word,
                        g_ascii_strtoull(member(row, "descriptor"), NULL, 16));
    } else {
      (member(row, "word")    ? check_word
       : member(row, "steps") ? check_steps
       : member(row, "ir")    ? check_type
                              : check_warps)(row);
    }
  }
}

#define FP8_TILE "UMMA::Layout_K_SW128_Atom<float_e4m3_t>((128,128))"
#define FP4 "<float_e2m1_t,float_e2m1_t,float,"
#define NATIVE "cutlass3x_sm107_bstensorop_gemm_ue4m3xe2m1_ue4m3xe2m1_f32_void_f32_"

static const struct {
  const char *arguments[10];
  int status;
  const char *says;
} commands[] = {
    {{"desc", FP8_TILE, "--arch=sm107", "--major=K", "--address=0x48000"}, 0, "+64 B"},
    {{"desc", FP8_TILE, "--arch=sm100", "--major=K", "--address=0x48000"}, 2, "below 256 KiB"},
    {{"desc", "--decode=0x4000404000014800", "--arch=sm_107a"}, 0, "address 294912"},
    {{"desc", "--decode=0x4000404000014800"}, 0, "Only sm_107"},
    {{"desc", "--decode=0x4000404000014800", "--arch=sm100"}, 2, "bit 14 is reserved"},
    {{"desc", "--decode=0x4000404000018800", "--arch=sm107"}, 2, "bit 15 is reserved"},
    {{"desc", "--decode=0x28200010", "--kind=f8f6f4"}, 0, "Only sm_107"},
    {{"desc", "--decode=0x28200010", "--kind=f8f6f4", "--arch=sm100"}, 2, "bit 29 is reserved"},
    {{"desc", "--decode=0x28200010", "--kind=f16", "--arch=sm107"}, 2, "larger K"},
    {{"desc", "--decode=0x24200010", "--kind=f8f6f4", "--arch=sm107"}, 2, "M is 64"},
    {{"desc", "--decode=0x08200020", "--kind=i8", "--arch=sm107"}, 2, "no kind::i8"},
    {{"desc", "--decode=0x89201484", "--kind=mxf4nvf4"}, 0, "128 × 128 × 192"},
    {{"desc", "--decode=0x89200484", "--kind=mxf4nvf4", "--arch=sm107"}, 2, "sparsity of pairs"},
    {{"eval", "SM100_MMA_MXF4_SS" FP4 "float_ue5m3_t,128,64,16,Major::K,Major::K>"},
     2,
     "cannot be"},
    {{"eval", "SM107_MMA_MXF4NVF4_2x1SM_SS" FP4 "float_ue5m3_t,128,64,16,Major::K,Major::K>"},
     2,
     "has M = 256"},
    {{"eval", "SM107_MMA_MXF4NVF4_SS" FP4 "float_ue5m3_t,128,256,16,Major::K,Major::K>"},
     0,
     "280 of 576 columns (C 256, SFA 8, SFB 16)"},
    {{"eval", "SM107_MMA_MXF4NVF4_SS_SPARSE" FP4 "float_ue5m3_t,128,64,32,Major::K,Major::K>"},
     0,
     "Unconfirmed"},
    {{"where", "UMMA::tmem_frg_1sm<float>::make(((128,192),1,3))", "5,575"}, 0, "575"},
    {{"eval", NATIVE "512x256x256_4x4x1_0_tnn_align32_o_vs16_breuse_2sm_epi_tma"},
     0,
     "256×256×128"},
    {{"eval", NATIVE "512x256x256_4x4x1_0_tnn_align32_o_vs16_breuse_2sm_epi_tma"}, 0, "512 of 576"},
    {{"eval", NATIVE "256x256x256_0x0x1_0_tnn_align32_o_vs16_no_breuse_2sm_epi_tma"}, 0, "327 KiB"},
    {{"eval", NATIVE "256x256x256_2x1x1_0_tnn_align32_o_vs16_2sm"}, 0, "256×256×64"},
    {{"eval", "tcgen05.ld.red.sync.aligned.32x32b.x8.min.abs.NaN.f32"}, 0, "LOAD_STAT_32dp32b8x"},
    {{"instructions", "--arch=sm107", "--scale=ue5m3", "--level=0"}, 0, "256×192×128"},
    {{"eval", "tcgen05.mma.cta_group::2.kind::f8f6f4.collector::b::fill"},
     0,
     "MMA_F8F6F4_2x1SM_SS"},
    {{"eval", "make_tiled_mma(SM107_MMA_F8F6F4_SS<e4m3,e4m3,float,128,256,Major::K,Major::K>{}, "
              "(1,1,1):(0,0,0), (256,256,64))"},
     0,
     "allocate 256 for each MMA"},
    {{"eval", "sm107_utils.make_sparse_e_dtype(cutlass.TFloat32)"}, 0, "sparse<4>_ptr[8b]"},
    {{"eval", "sm107_utils.make_sparse_a_dtype(cutlass.Float16)"}, 0, "sparse<2>_ptr[16b]"},
    {{"eval",
      "cute.arch.get_max_tmem_alloc_cols(sm107_utils.canonicalize_rubin_resource_arch('sm_107a'))"},
     0,
     "576"},
    {{"list", "--arch=sm107"}, 0, "SM107_MMA_F8F6F4_SS"},
};

START_TEST(commands_know_rubin_and_keep_blackwells_limits) {
  g_auto(Run) run = run_cli(NULL, commands[_i].arguments);
  ck_assert_msg(run.status == commands[_i].status, "%s%s", run.out, run.err);
  assert_contains(run.status ? run.err : run.out, commands[_i].says);
}

/* One warp, which has 32 columns at address t, and 8 bytes for each thread at a and c. */
static char *write_kernel(const char *target, const char *body) {
  g_autofree char *text = g_strdup_printf(
      ".version 9.0\n.target %s\n.address_size 64\n.entry k(.param .b64 pa, .param .b64 pc) {\n"
      ".shared .align 4 .b32 slot;\n.reg .b32 t, x, y, z, i;\n.reg .b64 a, c, o;\n.reg .pred p;\n"
      "ld.param.b64 a, [pa];\nld.param.b64 c, [pc];\nmov.u32 i, %%tid.x;\nmul.wide.u32 o, i, 8;\n"
      "add.s64 a, a, o;\nadd.s64 c, c, o;\nsetp.eq.u32 p, i, 99;\n"
      "tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [slot], 32;\nld.shared.b32 t, "
      "[slot];\n%s\n"
      "tcgen05.dealloc.cta_group::1.sync.aligned.b32 t, 32;\nret;\n}\n",
      target, body);
  return write_file("kernel.ptx", text);
}

#define MMA(kind, a, instruction)                                                                  \
  "tcgen05.mma.cta_group::1.kind::" kind " [t], " a ", 0x4000404000010040, " instruction ", p;"

#define ALLOC(how, columns)                                                                        \
  "tcgen05.alloc" how ".cta_group::1.sync.aligned.shared::cta.b32 [slot], " #columns ";"           \
  "ld.shared.b32 t, [slot];"
#define FREE(how, columns) "tcgen05.dealloc" how ".cta_group::1.sync.aligned.b32 t, " #columns ";"
/* In place of the kernel's own 32 columns. */
#define EXCLUSIVELY(columns, body)                                                                 \
  FREE("", 32) ALLOC(".exclusive", columns) body FREE(".exclusive", columns) ALLOC("", 32)
#define TILE "0x4000404000010040"
#define FP8(collector, b)                                                                          \
  "tcgen05.mma.cta_group::1.kind::f8f6f4.collector::b::" collector " [t], " TILE ", " b            \
  ", 0x28040010, p;"
#define SCALED(kind, instruction)                                                                  \
  "tcgen05.mma.cta_group::1.kind::" kind ".block_scale.block32 [t], " TILE ", " TILE               \
  ", " instruction ", [t+16], [t+24], p;"

/* The rules are the PTX ISA 9.4's. */
static const struct {
  const char *target, *body;
  int status;
  const char *says;
} runs[] = {
    {"sm_107a", EXCLUSIVELY(576, ""), 0, "none in this schedule"},
    {"sm_100f", EXCLUSIVELY(96, ""), 0, "none in this schedule"},
    {"sm_100f", EXCLUSIVELY(576, ""), 1, "up to 512"},
    {"sm_107a", EXCLUSIVELY(608, ""), 1, "up to 576"},
    {"sm_107a", ALLOC("", 576), 1, "power of 2"},
    {"sm_107a", FREE("", 32) ALLOC("", 512) ALLOC("", 32), 1, "hang"},
    {"sm_107a", ALLOC(".exclusive", 64), 1, "hang"},
    {"sm_107a", EXCLUSIVELY(64, ALLOC("", 32)), 1, "hang"},
    {"sm_107a", FREE(".exclusive", 32), 1, "or neither"},
    {"sm_107a", FP8("lastuse", TILE), 1, "no MMA has left it"},
    {"sm_107a", FP8("fill", TILE) FP8("use", "0x4000404000010044"), 1, "filled with another"},
    {"sm_107a", FP8("fill", TILE) FP8("lastuse", TILE) FP8("use", TILE), 1, "no MMA has left it"},
    {"sm_100a", FP8("discard", TILE), 2, "only sm_107 has"},
    {"sm_107a", MMA("f8f6f4", TILE, "0x24040010"), 1, "M must be 128"},
    {"sm_107a", MMA("f8f6f4", TILE, "0x28040290"), 1, "only 8-bit"},
    {"sm_107a", MMA("f16", TILE, "0x28040010"), 2, "flags"},
    {"sm_107a", MMA("f8f6f4", "0xc000401000010040", "0x28040010"), 2, "32-byte swizzle"},
    {"sm_107a", MMA("f8f6f4", "0x4020404000010040", "0x28040010"), 2, "bit 53"},
    {"sm_107a", SCALED("mxf8f6f4", "0x88840180"), 2, "6-bit"},
    {"sm_107a", SCALED("mxf8f6f4", "0x0c840000"), 2, "128-lane"},
    {"sm_107a", SCALED("mxf4nvf4", "0x88840480"), 2, "K = 96"},
    {"sm_107a",
     "tcgen05.commit.cta_group::1.mbarrier::arrive::one.sync_restrict::shared::read::mma::a.b64 "
     "[a];",
     2, "sync_restrict"},
    {"sm_103a",
     ".shared .align 128 .b8 m[128]; st.shared.b32 [m], 0;"
     "tensormap.replace.tile.swizzle_mode.shared::cta.b1024.b32 [m], 4;",
     2, "96-byte swizzle"},
    {"sm_107a", "mbarrier.arrive.shared::cluster.multicast::cluster::32b.b64 _, [slot], 0x10000;",
     1, "no CTA 16"},
    {"sm_107a", ".reg .b16 h; cvt.rn.satfinite.ue5m3x2.f32 h, x, y;", 2, "not modelled"},
};

START_TEST(a_run_keeps_rubins_rules_and_names_what_it_lacks) {
  g_autofree char *path = write_kernel(runs[_i].target, runs[_i].body);
  g_auto(Run) run =
      cli("kernel", path, "--grid=1", "--block=32", "--arg=0", "--arg=0", "--shared=32768");
  ck_assert_msg(run.status == runs[_i].status, "%s%s", run.out, run.err);
  g_autoptr(GRegex) breaks = g_regex_new("\\s+", 0, 0, NULL);
  g_autofree char *text =
      g_regex_replace_literal(breaks, run.status == 2 ? run.err : run.out, -1, 0, " ", 0, NULL);
  assert_contains(text, runs[_i].says);
}

/* Each thread's 8 bytes of A go to a row of 16 at 320 KiB, from there to column 572, and to C. */
static const char far_body[] = EXCLUSIVELY(
    576, ".reg .b32 s; mad.lo.u32 s, i, 16, 0x50000; ld.global.v2.b32 {x, y}, [a];"
         "st.shared.v4.b32 [s], {x, y, x, y}; fence.proxy.async;"
         ".shared .align 8 .b64 done; setp.eq.u32 p, i, 0; @p mbarrier.init.shared.b64 [done], 1;"
         "bar.sync 0; @p tcgen05.cp.cta_group::1.32x128b.warpx4 [t+572], 0x0000400800005000;"
         "@p tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [done];"
         "wait: mbarrier.try_wait.parity.shared.b64 p, [done], 0; @!p bra wait;"
         "tcgen05.ld.sync.aligned.32x32b.x2.b32 {y, x}, [t+574]; st.global.v2.b32 [c], {y, x};");
#define FAR_FLAGS                                                                                  \
  "--grid 1 --block 32 --shared 330000 --tensor A=s32:32x2:1..999 --tensor C=s32:32x2 --arg A "    \
  "--arg C"

START_TEST(the_far_ends_of_both_memories_hold_data) {
  g_autofree char *path = write_kernel("sm_107f", far_body);
  g_auto(Launched) run = launch_with(path, FAR_FLAGS " --at A:5,1");
  ck_assert_mem_eq(run.output, input_of(&run, "A"), 256);
  g_autofree char *report = json_to_string(run.report, false);
  assert_contains(report, "\"tmem_lane\":5,\"tmem_column\":573");

  g_autofree char *older = write_kernel("sm_100f", far_body);
  g_auto(Run) refused =
      cli("kernel", older, "--grid=1", "--block=32", "--arg=0", "--arg=0", "--shared=330000");
  ck_assert_int_eq(refused.status, 2);
  assert_contains(refused.err, "232448");
}

/* CTA 0 arrives at the mbarriers of CTAs 1 and 2. The others would hang if they waited. */
START_TEST(an_arrival_is_multicast_to_the_ctas_of_its_mask) {
  g_autofree char *text = g_strdup_printf(
      ".version 9.4\n.target sm_107f\n.entry k() { .shared .align 8 .b64 m; .reg .b32 r;\n"
      ".reg .pred p; mbarrier.init.shared.b64 [m], 2; barrier.cluster.arrive; "
      "barrier.cluster.wait;\n"
      "mov.u32 r, %%cluster_ctarank; setp.eq.u32 p, r, 0;\n"
      "@p mbarrier.arrive.shared::cluster.multicast::cluster::32b.b64 _, [m], 2, 6;\n"
      "setp.ne.u32 p, r, %d; @p bra end;\n"
      "wait: mbarrier.try_wait.parity.shared.b64 p, [m], 0; @!p bra wait;\n"
      "end: barrier.cluster.arrive; barrier.cluster.wait; }",
      _i);
  g_autofree char *path = write_file("kernel.ptx", text);
  g_auto(Run) run = cli("kernel", path, "--grid=4", "--cluster=4", "--block=1");
  ck_assert_msg(run.status == (_i % 3 == 0), "%s%s", run.out, run.err);
}

START_TEST(the_cost_of_a_matrix_of_bytes_is_marked_as_assumed) {
  g_autofree char *body =
      g_strdup_printf("mad.lo.u32 z, i, 16, 2048; ldmatrix.sync.aligned.%s {x, y}, [z];",
                      _i ? "m16n16.x1.trans.shared.b8" : "m8n8.x2.trans.shared.b16");
  g_autofree char *path = write_kernel("sm_100a", body);
  for (int json = 0; json < 2; json++) {
    g_auto(Run) run = cli("kernel", path, "--grid=1", "--block=32", "--arg=0", "--arg=0",
                          "--shared=4096", json ? "--json" : NULL);
    ck_assert_msg(run.status == 0, "%s%s", run.out, run.err);
    ck_assert_int_eq(strstr(run.out, "not measured on Blackwell") != NULL, _i);
  }
}

static const char *const reductions[] = {"max.f32",     "min.f32", "max.abs.NaN.f32",
                                         "min.abs.f32", "max.s32", "min.u32"};

static double number_in(const char *reduction, uint32_t bits) {
  float real;
  memcpy(&real, &bits, sizeof real);
  if (strstr(reduction, "f32"))
    return strstr(reduction, "abs") ? ABS(real) : real;
  return strstr(reduction, "s32") ? (double)(int32_t)bits : (double)bits;
}

START_TEST(a_reducing_load_gives_each_lanes_extreme) {
  const char *reduction = reductions[_i];
  g_autofree char *body =
      g_strdup_printf("ld.global.v2.b32 {x, y}, [a];\ntcgen05.st.sync.aligned.32x32b.x2.b32 [t], "
                      "{x, y};\ntcgen05.wait::st.sync.aligned;\n"
                      "tcgen05.ld.red.sync.aligned.32x32b.x2.%s {y, x}, %s, "
                      "[t];\ntcgen05.wait::ld.sync.aligned;\nst.global.v2.b32 [c], {z, x};",
                      reduction, _i % 2 ? "{z}" : "z"); /* the first is Triton's spelling */
  g_autofree char *path = write_kernel("sm_107a", body);
  g_auto(Launched) run = launch_with(
      path,
      "--grid 1 --block 32 --tensor A=f32:32x2:-6.0..6.0 --tensor C=f32:32x2 --arg A --arg C");
  const uint32_t *in = input_of(&run, "A");
  for (int64_t i = 0; i < 64; i += 2) {
    double x = number_in(reduction, in[i]), y = number_in(reduction, in[i + 1]);
    double found =
        number_in(strstr(reduction, "f32") ? "f32" : reduction, bits_at(run.output, 32 * i, 32));
    ck_assert(found == (reduction[1] == 'a' ? MAX(x, y) : MIN(x, y)));
    ck_assert_uint_eq(bits_at(run.output, 32 * i + 32, 32), in[i + 1]);
  }
}

START_TEST(a_trace_says_that_it_ran_the_familys_build) {
  g_autoptr(TsTrace) simulated = simulate("arch=sm100 n=16");
  TsRecording recording = *simulated->recording;
  recording.device = recording.driver = "made up";
  recording.capability = _i ? 107 : 103;
  g_autofree char *path = scratch_path("family.json");
  ck_assert(ts_recording_save(&recording, path, NULL));
  g_autoptr(TsTrace) trace = load_trace(path);
  ck_assert_int_eq(strstr(trace->source, "as sm_100f code") != NULL, _i);
}

static void add(TCase *tests) {
  tcase_add_test(tests, answers_match_cutlass_and_the_dsl);
  add_table_test(tests, commands_know_rubin_and_keep_blackwells_limits, commands);
  add_table_test(tests, a_run_keeps_rubins_rules_and_names_what_it_lacks, runs);
  tcase_add_test(tests, the_far_ends_of_both_memories_hold_data);
  tcase_add_loop_test(tests, an_arrival_is_multicast_to_the_ctas_of_its_mask, 0, 4);
  tcase_add_loop_test(tests, the_cost_of_a_matrix_of_bytes_is_marked_as_assumed, 0, 2);
  add_table_test(tests, a_reducing_load_gives_each_lanes_extreme, reductions);
  tcase_add_loop_test(tests, a_trace_says_that_it_ran_the_familys_build, 0, 2);
}

int main(void) { return run_tests("rubin", add); }
