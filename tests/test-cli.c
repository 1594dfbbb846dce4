/* The command line's contract, through the real program. */
#include "document/help.h"
#include "support.h"

#include <glib/gstdio.h>

#define SWIZZLED "Sw<3,3,3> o 0 o (8,64):(64,1)"
#define FRAGMENT "thread_value(((4,8),(2,2)):((32,1),(16,8)), (16,8))"

static const struct {
  const char *arguments[8];
  int status;
  const char *output; /* on standard error if the status is 2 */
} runs[] = {
    {{"eval", "zipped_divide((16,8):(1,16), (4,2))"}, 0, "((4,2),(4,4)):((1,16),(4,32))\n"},
    {{"eval", "(2,3):(3,1)", "--json"}, 0, "{\"value\":\"(2,3):(3,1)\""},
    {{"eval", "Layout_K_SW32_Atom", "--dtype=f32"},
     0,
     "Sw<1,4,3> o smem_ptr[32b](unset) o (8,8):(8,1)\n"},
    {{"table", "(2,3):(3,1)", "--json"}, 0, "{\"shape\": [2,3], \"offsets\": [0,3,1,4,2,5]}\n"},
    {{"table", "(2,3):(3,1)", "--csv"}, 0, "0,1,2\n3,4,5\n"},
    {{"table", "(2,2,2):(-1,2,10)"}, 0, "(_,_,1)\n     0  1\n  +------\n0 | 10 12\n1 |  9 11\n"},
    {{"table", "RowMajor", "--extent", "2,2", "--stride", "5", "--csv"}, 0, "0,1\n5,6\n"},
    {{"dump", "RowMajor", "--extent=1,3", "--vectorize=2"}, 0, "(0, 0)(0, 1)|(0, 2)\n"},
    {{"dump", "TensorOpMultiplicand<16,64>", "--vectorize=8", "--output-shape=64"},
     0,
     "\n(8..15, 1)|(0..7, 1)|"},
    {{"dump", "TensorOpMultiplicandCongruous<64, 16>", "--extent=16,16"}, 0, "(0, 0)|(1, 0)|"},
    {{"where", SWIZZLED, "3,10", "--dtype", "f16", "--json"},
     0,
     "{\"element\":[3,10],\"offset\":210,\"byte\":420,\"bank\":9,\"chunk\":2}"},
    {{"where", SWIZZLED, "--offset", "72"}, 0, "(1,0)"},
    {{"where", "(4,(2,3)):(1,(4,8))", "(1,(1,2))", "--json"}, 0, "\"offset\":21"},
    {{"where", "(8,32):(32,1)", "--dtype=f32", "--bank=5", "--json"}, 0, "\"count\":8"},
    {{"where", "4:1", "--dtype=f64", "--bank=3", "--json"}, 0, "\"element\":[1]"},
    {{"where", "(2,4):(5,1)", "--offset=4"}, 0, "No element"},
    {{"where", "(1048576,1048576):(1048576,1)", "--offset=1048578"}, 0, "(1,2)"},
    {{"where", FRAGMENT, "9,3", "--dtype=f16", "--json"},
     0,
     "\"thread\":5,\"warp\":0,\"lane\":5,\"value\":3,\"register\":1,\"bits\":[16,31]"},
    {{"where", FRAGMENT, "--thread=5", "--json"}, 0, "\"count\":4"},
    {{"compare", "TensorOpMultiplicand<16,64>", "Sw<3,3,3> o 0 o (64,32):(1,64)", "--extent=64,32"},
     0,
     "Equal: all 2048"},
    {{"compare", "Sw<3,3,4> o 0 o (128,8):(1,128)", "TensorOpMultiplicand<16,64>"},
     0,
     "Equal: all 1024"},
    {{"where", "wgmma.m64n8k16.f32.f16.f16", "--operand=A", "12,3", "--json"}, 0, "\"count\":1"},
    {{"where", "UMMA::tmem_frg_2sm<float>::make(((64,32),1,1))", "5,20"}, 0, "TMEM lane      69"},
    {{"where", "UMMA::tmem_e_frg<float_e2m1_t>::make(((128,128),1,1))(_,0,0)", "5"},
     0,
     "TMEM lane      5"},
    {{"where", "Sw<3,4,3>_smem_ptr[16b](0x480) o (8,64):(64,1)", "0,0"}, 0, "Address        0x490"},
    {{"where", "cutlass_tensorop_h1688gemm_256x128_32x2_nt_align8", "--operand=Warp", "1,2",
      "--json"},
     0,
     "[1,2],\"fragment\":9}"},
    {{"eval", "make_gmma_desc<Major::K>(Sw<3,4,3>_smem_ptr[16b](0x400) o (64,64):(64,1))"},
     0,
     "0x4000004000010040"},
    {{"eval",
      "void cutlass::Kernel2<cutlass_80_tensorop_s1688gemm_64x64_32x6_tn_align4>(T1::Params)"},
     0,
     "SM80"},
    {{"where", "ldmatrix.x4", "--dtype=s8", "0,1"}, 2, "fixes its own element types"},
    {{"list", "mma.m16n8k4"}, 0, "SM80_16x8x4_F32TF32TF32F32_TN"},
    {{"desc", "Layout_K_SW128_Atom<float_e2m1_t>", "--arch=sm90", "--major=K"},
     2,
     "no 4-bit types"},
    {{"compare", "(4,8):(1,4)", "32:1"}, 0, "grouped differently"},
    {{"compare", "(4,8):(1,4)", "(8,4):(1,8)"}, 1, "Different shapes"},
    {{"compare", SWIZZLED, "(8,64):(64,1)", "--json"},
     1,
     "\"count\":448,\"first\":{\"element\":[1,0],\"a\":72,\"b\":64}"},
    {{"list", "volta", "B"}, 0, "VoltaTensorOpMultiplicandBCongruous<16>"},
    {{"eval", "(8,6x4):(64,1)"}, 2, "\n  (8,6x4):(64,1)\n     ^^^\n"},
    {{"table", "Sw<3,4,3> o 0 o 512:1", "--dtype=f16"}, 2, "--swizzle-unit bytes|elements"},
    {{"table", "(65536,65536):(1,65536)"}, 2, "2^26"},
    {{"table", "(2,3):(3,1)", "--extent=4,4"}, 2, "--extent"},
    {{"table", "(2,3):(3,1)", "--stride=4"}, 2, "--stride"},
    {{"table", "RowMajor", "--extent=4"}, 2, "two integers"},
    {{"table", "4:1", "--dtype=f17"}, 2, "unknown element type"},
    {{"dump", "RowMajor", "--vectorize=0"}, 2, "--vectorize"},
    {{"dump", "RowMajor", "--vectorize=3"}, 2, "must divide"},
    {{"dump", "TensorOpMultiplicand<16,64>", "--extent=32,8"}, 2, "multiple of 64"},
    {{"where", SWIZZLED, "8,0"}, 2, "row 8 is outside"},
    {{"where", SWIZZLED, "--thread=1"}, 2, "no thread"},
    {{"render", SWIZZLED, "-o", "figure.jpg"}, 2, ".png, .svg or .pdf"},
    {{"render", SWIZZLED, "-o", "missing/figure.png"}, 2, "cannot write 'missing/figure.png'"},
    {{"render", SWIZZLED, "-o", "f.png", "--cell=nan"}, 2, "--cell"},
    {{"render", SWIZZLED, "-o", "f.png", "--color=thread"}, 2, "cannot colour by thread"},
    {{"render", "(4096,4096):(4096,1)", "-o", "f.png", "--cell=32"}, 2, "2^28"},
    {{"render", SWIZZLED}, 2, "-o FILE"},
    {{"where", "tcgen05.ld.16x256b.x4", "row=5,col=13", "--operand=Destination", "--json"},
     0,
     "\"thread\":22,"},
    {{"where", "ldmatrix.x1", "--row=5", "--column=2", "--operand=Destination", "--json"},
     0,
     "\"thread\":21,"},
    {{"where", SWIZZLED, "--column=0", "--row=1", "--json"}, 0, "\"offset\":72,"},
    {{"where", "tcgen05.ld.16x256b.x4", "37,13"}, 2, "ask 'make_tmem_copy("},
    {{"banks", "(128,64):(64,1)", "--op=ldmatrix", "--json"}, 1, "\"op\":\"ldmatrix.x4\""},
    {{"eval", "mma.m16n8k32"}, 2, "mma.m16n8k32.s32.s8.s8.s32"},
    {{"eval", "tcgen05.ld"}, 2, "tcgen05.ld.16x256b.x1"},
    {{"eval", "mma.m16n8k64.e4m3"}, 2, "one of mma.sp"},
    {{"eval", "cp.async.bulk"}, 2, "leaves out too much"},
    {{"where", SWIZZLED, "3", "10", "--json"}, 0, "\"offset\":210,"},
    {{"where", SWIZZLED, "--byte=0x1a4", "--dtype=f16", "--json"}, 0, "[3,10]"},
    {{"where", "(col:4, row:2) -> row*4 + col", "row=1,column=3", "--json"}, 0, "\"offset\":7,"},
    {{"where", "mma.m16n8k16.f32.f16.f16.f32", "--operand=B", "K=9,N=1", "--json"},
     0,
     "\"thread\":4,"},
    {{"where", "RowMajor", "strided=1"}, 2, "cannot select by 'strided'"},
    {{"where", "PitchLinear", "strided=1", "contiguous=2", "--json"}, 0, "\"offset\":18,"},
    {{"eval", "static_cast<typename Traits::Index>(8)"}, 0, "8\n"},
    {{"eval", "static_cast<unsigned int>(3000000000)"}, 0, "3000000000\n"},
    {{"eval", "static_cast<ptrdiff_t>(4294967296)"}, 0, "4294967296\n"},
    {{"eval", "static_cast<unsigned short>(70000)"}, 0, "4464\n"},
    {{"eval", "Int<static_cast<unsigned int>(kM)>{} : uint32_t(kN)", "--set=kM=8", "--set=kN=2"},
     0,
     "8:2\n"},
    {{"where", SWIZZLED, ",row=1"}, 2, "expected 2 coordinates"},
    {{"help", "where"}, 0, "--tmem-lane"},
    {{"evl", "4:1"}, 2, "did you mean 'eval'"},
    {{"eval", "(4,", "2):(1,4)"}, 2, "quotes"},
    {{"eval", "4:1", "--colour"}, 2, "--colour"},
};

START_TEST(commands_answer_as_the_contract_says) {
  g_auto(Run) run = run_cli(NULL, runs[_i].arguments);
  assert_contains(runs[_i].status == 2 ? run.err : run.out, runs[_i].output);
  ck_assert_int_eq(run.status, runs[_i].status);
  ck_assert_str_eq(runs[_i].status == 2 ? run.out : run.err, "");
}

static const struct {
  const char *arguments[5], *whole, *output;
} short_spellings[] = {
    {{"eval", "mma.m16n8k16"}, "mma.m16n8k16.f32.f16.f16.f32", "SM80_16x8x16_F32F16F16F32_TN"},
    {{"eval", "mma.m16n8k16", "--dtype=bf16"}, "bf16.bf16.f32", "F32BF16BF16F32"},
    {{"eval", "mma.m16n8k32.u8"}, "mma.m16n8k32.s32.u8.u8.s32", "S32U8U8S32_TN\n"},
    {{"eval", "wgmma.m64n24k8"}, "wgmma.m64n24k8.f32.tf32.tf32", "SM90_64x24x8_F32TF32TF32_SS"},
    {{"eval", "ldmatrix.trans"}, ".x4.trans", "SM75_U16x8_LDSM_T"},
    {{"eval", "tcgen05.mma.kind::i8"}, "cta_group::1", "SM100_MMA_S8_SS"},
    {{"where", "tcgen05.ld.16x256b", "37,13", "--json"}, "accumulator", "\"thread\":54,"},
    {{"where", "tcgen05.ld.16x256b", "5,3", "--json"}, "accumulator", "\"thread\":21,"},
};

START_TEST(a_short_spelling_says_what_it_is_read_as) {
  g_auto(Run) run = run_cli(NULL, short_spellings[_i].arguments);
  ck_assert_int_eq(run.status, 0);
  assert_contains(run.err, short_spellings[_i].whole);
  assert_contains(run.out, short_spellings[_i].output);
}

START_TEST(a_spelling_is_noted_once) {
  g_auto(Run) run = cli("eval", "let a = mma.m16n8k8; let b = mma.m16n8k16; mma.m16n8k8");
  ck_assert_str_eq(run.err,
                   "tilescope-cli: mma.m16n8k8 is read as mma.m16n8k8.f32.f16.f16.f32\n"
                   "tilescope-cli: mma.m16n8k16 is read as mma.m16n8k16.f32.f16.f16.f32\n");
}

START_TEST(a_title_has_its_spellings_whole) {
  g_autoptr(TsDocument) document =
      open_text(" make_tmem_copy(tcgen05.ld.16x256b, tcgen05.mma)", NULL);
  ck_assert_str_eq(document->title,
                   "make_tmem_copy(tcgen05.ld.16x256b.x1.b32, tcgen05.mma.cta_group::1.kind::f16)");
}

START_TEST(a_dash_reads_standard_input) {
  g_auto(Run) run =
      run_cli("smem layout:\r\n(_2,_3):(_3,_1)\r\n", (const char *[]){"eval", "-", NULL});
  ck_assert_str_eq(run.out, "(2,3):(3,1)\n");
  g_auto(Run) word = run_cli("desc: 0x4000404000010040\r\n", (const char *[]){"desc", "-", NULL});
  assert_contains(word.out, "address 1024");
}

START_TEST(a_files_text_has_steps) {
  g_autofree char *text = scratch_path("divide.txt"), *figure = scratch_path("step.svg");
  ck_assert(g_file_set_contents(text, "logical_divide(24:1, 4:2)\n", -1, NULL));
  g_auto(Run) run = cli("render", text, "--step=1", "-o", figure);
  ck_assert_msg(run.status == 0, "%s", run.err);
}

static const struct {
  const char *name, *magic;
} formats[] = {{"figure.png", "\x89PNG"}, {"figure.SVG", "<?xml"}, {"figure.pdf", "%PDF"}};

START_TEST(a_failed_render_leaves_the_old_file) {
  g_autofree char *path = scratch_path(formats[_i].name);
  g_auto(Run) good = cli("render", SWIZZLED, FRAGMENT, "--view=both", "--theme=dark",
                         "--highlight=1,_", "-o", path);
  ck_assert_int_eq(good.status, 0);
  g_autofree char *first = read_file(path);
  ck_assert(g_str_has_prefix(first, formats[_i].magic));

  ck_assert(g_file_set_contents(path, "precious", -1, NULL));
  g_auto(Run) bad = cli("render", "(8192,8192):(8192,1)", "--cell=32", "-o", path);
  ck_assert_int_eq(bad.status, 2);
  g_autofree char *after = read_file(path);
  ck_assert_str_eq(after, "precious");
}

/* The 25 that CUTLASS's 03_visualize_layout registers, and the nine shared-memory atoms. */
START_TEST(the_catalog_lists_every_upstream_name) {
  g_auto(GStrv) names = g_strsplit(
      "PitchLinear ColumnMajor RowMajor ColumnMajorInterleaved<4> RowMajorInterleaved<4> "
      "TensorOpMultiplicand<1,256> TensorOpMultiplicand<1,512> TensorOpMultiplicand<1,1024> "
      "TensorOpMultiplicand<4,64> TensorOpMultiplicand<4,128> TensorOpMultiplicand<4,256> "
      "TensorOpMultiplicand<8,32> TensorOpMultiplicand<8,64> TensorOpMultiplicand<8,128> "
      "TensorOpMultiplicand<16,32> TensorOpMultiplicand<16,64> TensorOpMultiplicand<32,16> "
      "TensorOpMultiplicand<32,32> TensorOpMultiplicandCongruous<32,32> "
      "TensorOpMultiplicandCongruous<64,16> TensorOpMultiplicand64bCrosswise "
      "TensorOpMultiplicandCongruous<128,4> TensorOpMultiplicandCrosswise<128,4> "
      "VoltaTensorOpMultiplicandCongruous<16> VoltaTensorOpMultiplicandCrosswise<16,32> "
      "UMMA::Layout_K_INTER_Atom<half_t> UMMA::Layout_K_SW32_Atom<half_t> "
      "UMMA::Layout_K_SW64_Atom<half_t> "
      "UMMA::Layout_K_SW128_Atom<half_t> UMMA::Layout_MN_INTER_Atom<half_t> "
      "UMMA::Layout_MN_SW32_Atom<half_t> "
      "UMMA::Layout_MN_SW64_Atom<half_t> UMMA::Layout_MN_SW128_Atom<half_t> "
      "UMMA::Layout_MN_SW128_32B_Atom<tfloat32_t>",
      " ", -1);
  g_auto(Run) run = cli("list", "--json");
  g_autoptr(JsonNode) json = parse_json(run.out);
  JsonObject *first = json_array_get_object_element(json_node_get_array(json), 0);
  ck_assert(member(first, "name") && member(first, "family") && member(first, "example"));
  for (char **name = names; *name; name++) {
    g_autofree char *quoted = g_strdup_printf("\"name\":\"%s\"", *name);
    assert_contains(run.out, quoted);
  }
}

/* Runs each line of @text that starts with @prompt. Returns how many there were. */
static int run_examples(const char *text, const char *prompt) {
  static const char *const links[][2] = {
      {"kernels", TS_SOURCE_DIR "/tests/cases/kernels"},
      {"tests", TS_SOURCE_DIR "/tests"},
      {"transpose.ptx", TS_SOURCE_DIR "/data/kernels/transpose.ptx"}};
  for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
    g_autofree char *path = scratch_path(links[i][0]);
    ck_assert(g_file_test(path, G_FILE_TEST_EXISTS) || symlink(links[i][1], path) == 0);
  }
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  int count = 0;
  for (char **line = lines; *line; line++) {
    g_auto(GStrv) words = NULL;
    if (!g_str_has_prefix(*line, prompt) || strstr(*line, "# on a GPU"))
      continue;
    ck_assert(g_shell_parse_argv(*line + strlen(prompt), NULL, &words, NULL));
    g_auto(Run) run = run_cli(NULL, (const char *const *)words);
    g_autofree char *both = g_strconcat(run.out, run.err, NULL);
    bool has_output = *prompt == '$' && line[1] && line[1][0] != '$' && line[1][0] != '`';
    ck_assert_msg(run.status != 2 || has_output, "%s: %s", *line, run.err);
    for (char **shown = line + 1; has_output && *shown && **shown != '$' && **shown != '`'; shown++)
      if (!g_str_equal(*shown, "..."))
        assert_contains(both, *shown);
    count++;
  }
  return count;
}

START_TEST(the_examples_in_each_commands_help_run) {
  g_auto(Run) usage = cli("--help");
  g_auto(GStrv) lines = g_strsplit(usage.out, "\n  ", -1);
  ck_assert_uint_ge(g_strv_length(lines), 8);
  for (char **line = lines + 1; *line; line++) {
    g_autofree char *command = g_strndup(*line, strcspn(*line, " "));
    g_auto(Run) help = cli(command, "--help");
    ck_assert_int_ge(run_examples(strstr(help.out, "Examples:"), "  tilescope-cli "), 2);
  }
}

START_TEST(the_examples_in_the_docs_print_what_they_show) {
  g_autofree char *readme = read_file(TS_SOURCE_DIR "/README.md");
  int count = run_examples(readme, "$ tilescope-cli ");
  /* Its table of jobs gives the commands alone. */
  g_autoptr(GRegex) job = g_regex_new("`(?!ssh )([a-z]+ [^`]+)`", 0, 0, NULL);
  const char *start = strstr(readme, "| To |");
  g_autofree char *table = g_strndup(start, (size_t)(strstr(start, "\n\n") - start));
  g_autofree char *jobs = g_regex_replace(job, table, -1, 0, "\n> \\1\n", 0, NULL);
  ck_assert_int_ge(run_examples(jobs, "> "), 8);
  g_autoptr(GDir) folder = g_dir_open(TS_SOURCE_DIR "/docs", 0, NULL);
  for (const char *name; (name = g_dir_read_name(folder));) {
    g_autofree char *path = g_build_filename(TS_SOURCE_DIR, "docs", name, NULL);
    g_autofree char *text = g_str_has_suffix(name, ".md") ? read_file(path) : g_strdup("");
    count += run_examples(text, "$ tilescope-cli ");
  }
  ck_assert_int_gt(count, 50);
}

/* Whether a heading of @page, as GitHub names it, or an explicit anchor is @anchor. */
static bool has_anchor(const char *page, const char *anchor) {
  g_autoptr(GRegex) marks = g_regex_new("^#+ |[^\\w -]", 0, 0, NULL);
  g_auto(GStrv) lines = g_strsplit(page, "\n", -1);
  g_autofree char *tag = g_strdup_printf("<a id=\"%s\">", anchor);
  bool found = strstr(page, tag);
  for (char **line = lines; *line && !found; line++) {
    g_autofree char *words = g_regex_replace_literal(marks, *line, -1, 0, "", 0, NULL);
    found = **line == '#' && g_ascii_strcasecmp(g_strdelimit(words, " ", '-'), anchor) == 0;
  }
  return found;
}

static void list_broken_links(const char *path, GString *broken) {
  g_autofree char *text = read_file(path), *folder = g_path_get_dirname(path);
  g_autoptr(GRegex) link =
      g_regex_new("\\]\\(([\\w./-]*\\.[a-z]+|(?=#))#?([\\w-]*)\\)", 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(link, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    g_autofree char *target = *parts[1] ? g_build_filename(folder, parts[1], NULL) : g_strdup(path);
    g_autofree char *page = NULL;
    if (!g_file_get_contents(target, &page, NULL, NULL) ||
        (*parts[2] && !has_anchor(page, parts[2])))
      g_string_append_printf(broken, "%s %s; ", strrchr(path, '/') + 1, parts[0]);
  }
}

START_TEST(every_link_of_the_manual_leads_somewhere) {
  g_autoptr(GString) broken = g_string_new(NULL);
  g_autofree char *readme = read_file(TS_SOURCE_DIR "/README.md");
  list_broken_links(TS_SOURCE_DIR "/README.md", broken);
  list_broken_links(TS_SOURCE_DIR "/CHANGELOG.md", broken);
  g_autoptr(GDir) folder = g_dir_open(TS_SOURCE_DIR "/docs", 0, NULL);
  for (const char *name; (name = g_dir_read_name(folder));) {
    g_autofree char *path = g_build_filename(TS_SOURCE_DIR, "docs", name, NULL);
    if (!g_str_has_suffix(name, ".md"))
      continue;
    list_broken_links(path, broken);
    ck_assert_msg(strstr(readme, name), "the README does not list %s", name);
  }
  for (const TsManualPage *page = ts_manual_pages; page->title; page++) {
    g_autofree char *path = g_build_filename(TS_SOURCE_DIR, page->path, NULL);
    ck_assert_msg(g_file_test(path, G_FILE_TEST_EXISTS), "Help has no %s", page->path);
  }
  ck_assert_msg(!broken->len, "%s", broken->str);
}

START_TEST(the_manual_names_the_releases_that_the_tests_install) {
  g_autofree char *script = read_file(TS_SOURCE_DIR "/build-aux/test-python");
  g_autofree char *page = read_file(TS_SOURCE_DIR "/docs/versions.md");
  g_auto(GStrv) pieces = g_regex_split_simple("\\w==([\\d.]+)", script, 0, 0);
  ck_assert_uint_gt(g_strv_length(pieces), 1);
  for (guint i = 1; i < g_strv_length(pieces); i += 2)
    assert_contains(page, pieces[i]);
}

START_TEST(the_catalog_page_is_up_to_date) {
  g_autofree char *page = read_file(TS_SOURCE_DIR "/docs/catalog.md");
  g_auto(Run) run = cli("list", "--markdown");
  ck_assert_msg(g_str_equal(page, run.out), "run: tilescope-cli list --markdown > docs/catalog.md");
}

START_TEST(an_export_writes_through_a_link) {
  g_autofree char *target = scratch_path("target.svg");
  g_autofree char *link = scratch_path("link.svg");
  ck_assert(g_file_set_contents(target, "old", -1, NULL) && symlink(target, link) == 0);
  g_auto(Run) run = cli("render", "8:1", "-o", link);
  ck_assert_int_eq(run.status, 0);
  g_autofree char *written = read_file(target);
  assert_contains(written, "<svg");
  ck_assert(g_file_test(link, G_FILE_TEST_IS_SYMLINK));
}

static void add(TCase *tests) {
  add_table_test(tests, commands_answer_as_the_contract_says, runs);
  add_table_test(tests, a_short_spelling_says_what_it_is_read_as, short_spellings);
  tcase_add_test(tests, a_spelling_is_noted_once);
  tcase_add_test(tests, a_title_has_its_spellings_whole);
  tcase_add_test(tests, a_files_text_has_steps);
  tcase_add_test(tests, a_dash_reads_standard_input);
  add_table_test(tests, a_failed_render_leaves_the_old_file, formats);
  tcase_add_test(tests, the_catalog_lists_every_upstream_name);
  tcase_add_test(tests, the_examples_in_each_commands_help_run);
  tcase_add_test(tests, the_examples_in_the_docs_print_what_they_show);
  tcase_add_test(tests, an_export_writes_through_a_link);
  tcase_add_test(tests, every_link_of_the_manual_leads_somewhere);
  tcase_add_test(tests, the_manual_names_the_releases_that_the_tests_install);
  tcase_add_test(tests, the_catalog_page_is_up_to_date);
}

int main(void) { return run_tests("cli", add); }
