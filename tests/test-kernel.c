/* The kernel command, on the launches of cases/kernels. The expected values are from numpy, an
 * H100, the kernels' sources and the ISA. */
#include "support.h"

#include <gio/gio.h>
#include <math.h>
#include <signal.h>

#define CASES TS_SOURCE_DIR "/tests/cases/kernels/"

#define integer(object, key) json_object_get_int_member(object, key)

/* Runs the statement after it for each @item of the array @key. */
#define EACH_ITEM(item, object, key)                                                               \
  for (guint item##_index = 0; item##_index < count_of(object, key); item##_index++)               \
    for (JsonObject * (item) = nth(object, key, item##_index); (item); (item) = NULL)

static guint count_of(JsonObject *object, const char *key) {
  return json_array_get_length(json_object_get_array_member(object, key));
}

static JsonObject *nth(JsonObject *object, const char *key, guint index) {
  ck_assert_uint_lt(index, count_of(object, key));
  return json_array_get_object_element(json_object_get_array_member(object, key), index);
}

static JsonObject *object_of(const char *text) {
  g_autoptr(JsonNode) node = parse_json(text);
  return json_node_dup_object(node);
}

static JsonObject *report_of(Run run) {
  ck_assert_msg(run.status != 2, "%s", run.err);
  JsonObject *report = object_of(run.out);
  run_clear(&run);
  return report;
}

#define report_on(name, ...) report_of(cli("kernel", (CASES name), "--json", __VA_ARGS__))

static JsonObject *find_tile(JsonObject *report, const char *tensor, const char *space) {
  EACH_ITEM (tile, report, "tiles")
    if (g_str_equal(member(tile, "tensor"), tensor) && g_str_equal(member(tile, "space"), space))
      return tile;
  ck_abort_msg("no tile of %s in %s", tensor, space);
}

static void assert_equal_layouts(const char *found, const char *expected) {
  ck_assert_ptr_nonnull(found);
  g_auto(Run) run = cli("compare", found, expected);
  ck_assert_msg(run.status == 0, "%s is not %s: %s%s", found, expected, run.out, run.err);
}

static GBytes *load(const char *path) {
  char *bytes;
  size_t size;
  ck_assert_msg(g_file_get_contents(path, &bytes, &size, NULL), "cannot read %s", path);
  return g_bytes_new_take(bytes, size);
}

/* Only outputs of f32 have a tolerance. */
static void check_output(const char *saved, const char *folder, JsonObject *expected) {
  g_autofree char *path = g_build_filename(folder, member(expected, "file"), NULL);
  g_autoptr(GBytes) found = load(saved), wanted = load(path);
  double tolerance = json_object_get_double_member(expected, "tolerance");
  size_t size;
  const float *a = g_bytes_get_data(found, &size), *b = g_bytes_get_data(wanted, NULL);
  ck_assert_uint_eq(size, g_bytes_get_size(wanted));
  size_t wrong = 0;
  for (size_t i = 0; i < size / sizeof *a; i++)
    wrong += memcmp((const char *)&a[i], (const char *)&b[i], sizeof *a) != 0 &&
             !(fabsf(a[i] - b[i]) <= tolerance);
  ck_assert_uint_eq(wrong, 0);
}

static void check_lines(JsonObject *report, JsonObject *lines) {
  guint count = 0;
  EACH_ITEM (access, report, "accesses") {
    if (g_str_has_prefix(member(access, "op"), "cp.async"))
      continue;
    g_autofree char *line = g_strdup_printf("%" PRId64, integer(access, "line"));
    ck_assert_msg(json_object_has_member(lines, line), "line %s did not run on the GPU", line);
    JsonArray *pair = json_object_get_array_member(lines, line);
    ck_assert_int_eq(integer(access, "wavefronts"), json_array_get_int_element(pair, 0));
    ck_assert_int_eq(integer(access, "ideal"), json_array_get_int_element(pair, 1));
    ck_assert(g_str_has_prefix(member(access, "source"), "kernels."));
    count++;
  }
  ck_assert_uint_eq(count, json_object_get_size(lines));
}

static void check_counts(JsonObject *report, JsonObject *expected) {
  if (json_object_has_member(expected, "wavefronts")) {
    ck_assert_int_eq(integer(report, "wavefronts"), integer(expected, "wavefronts"));
    ck_assert_int_eq(integer(report, "ideal"), integer(expected, "ideal"));
    ck_assert_int_eq(count_of(report, "conflicts") > 0,
                     integer(expected, "wavefronts") > integer(expected, "ideal"));
  }
  if (json_object_has_member(expected, "lines"))
    check_lines(report, json_object_get_object_member(expected, "lines"));
}

static const char *const launches[] = {
    "attention-sm80",
    "attention-sm90",
    "attention-sm100",
    "cuda-mma-plain",
    "cuda-mma-swizzled",
    "cuda-sgemm",
    "cuda-transpose",
    "cuda-transpose-padded",
    "fault-byte-count-sm100",
    "fault-no-barrier",
    "fault-no-copy-wait",
    "fault-swizzle-sm90",
    "matmul-sm80",
    "matmul-sm90",
    "matmul-sm100",
    "scaled-sm100",
    "tma-sm90",
    "tma-specialized-sm100",
    "transpose-sm90",
};

START_TEST(a_launch_gives_what_was_recorded) {
  g_autofree char *folder = g_strconcat(CASES, launches[_i], NULL);
  g_autofree char *path = g_build_filename(folder, "expected.json", NULL), *text = read_file(path);
  g_autoptr(JsonObject) expected = object_of(text);
  const char *output = member(expected, "output"), *fault = member(expected, "fault");
  g_autofree char *saved = scratch_path(launches[_i]),
                  *save = g_strconcat(output, "=", saved, NULL);
  g_auto(Run) run = cli("kernel", folder, "--json", "--all", output ? "--save" : NULL, save);
  ck_assert_msg(run.status != 2, "%s", run.err);
  g_autoptr(JsonObject) report = object_of(run.out);
  ck_assert_str_eq(member(report, "source"), "simulated");
  ck_assert_int_eq(run.status, fault || count_of(report, "conflicts"));
  if (fault) {
    ck_assert_str_eq(member(nth(report, "faults", 0), "kind"), fault);
    ck_assert_int_gt(integer(nth(report, "faults", 0), "line"), 0);
    return;
  }
  ck_assert_uint_eq(count_of(report, "faults"), 0);
  check_output(saved, folder, expected);
  check_counts(report, expected);
  if (json_object_has_member(expected, "tiles")) {
    JsonObject *tiles = json_object_get_object_member(expected, "tiles");
    g_autoptr(GList) names = json_object_get_members(tiles);
    for (GList *name = names; name; name = name->next)
      assert_equal_layouts(member(find_tile(report, name->data, "shared"), "cute"),
                           member(tiles, name->data));
  }
}

START_TEST(every_form_of_text_fits_a_terminal) {
  g_autofree char *folder = g_strconcat(CASES, launches[_i], NULL);
  g_auto(Run) run = cli("kernel", folder), long_run = cli("kernel", folder, "--long");
  ck_assert_int_eq(run.status, long_run.status);
  ck_assert_uint_ge(strlen(long_run.out), strlen(run.out));
  g_auto(GStrv) lines = g_strsplit(run.out, "\n", -1);
  assert_contains(lines[0], "simulated");
  for (char **line = lines; *line; line++)
    ck_assert_msg(g_utf8_strlen(*line, -1) <= 100 || strstr(*line, "):(") || strstr(*line, ") -> "),
                  "too long: %s", *line);
}

/* load-boxes.ptx's arguments are count, bytes, start, step, x, y and z. */
static const struct {
  const char *tensor, *map, *arguments, *block, *layout;
} boxes[] = {
    {"f16:3x128x256", "1x64x64,swizzle=128", "1 8192 0 0 64 64 2", "A[2, 64:128, 64:128]",
     "Sw<3,3,3> o 0 o (64,64):(64,1)"},
    {"f16:1x128x256", "1x128x64,swizzle=128", "2 16384 1024 64 0 0 0", "A[0, 0:128, 0:128]",
     "Sw<3,3,3> o 0 o (128,(64,2)):(64,(1,8192))"},
    {"f32:4x16x32", "2x8x16,swizzle=64", "1 1024 0 0 16 8 1", "A[1:3, 8:16, 16:32]",
     "Sw<2,2,3> o 0 o (2,8,16):(128,16,1)"},
    {"u8:1x24x48", "1x24x48", "1 1152 128 0 0 0 0", "A[0, 0:24, 0:48]", "(24,48):(48,1)"},
    /* The swizzle is of addresses, and the tile starts at the fourth row of its pattern. */
    {"f16:1x16x64", "1x16x64,swizzle=128", "1 2048 384 0 0 0 0", "A[0, 0:16, 0:64]",
     "(r:16, c:64) -> r*64 + (c ^ (r+3)%8*8)"},
    {"f16:1x100x256", "1x128x64,swizzle=128", "1 16384 0 0 0 0 0", "A[0, 0:100, 0:64]",
     "Sw<3,3,3> o 0 o (128,64):(64,1)"},
    {"f16:1x40x72", "1x96x64,swizzle=128", "2 12288 0 64 0 0 0", "A[0, 0:40, 0:72]",
     "Sw<3,3,3> o 0 o (96,(64,2)):(64,(1,6144))"},
    {"e2m1:1x32x256", "1x32x256,swizzle=128", "1 4096 0 0 0 0 0", "A[0, 0:32, 0:256]",
     "Sw<3,5,3> o 0 o (32,256):(256,1)"},
};

START_TEST(a_stage_is_all_the_boxes_of_one_phase) {
  g_autofree char *tensor = g_strconcat("--tensor=A=", boxes[_i].tensor, NULL);
  g_autofree char *map = g_strconcat("--arg=A,box=", boxes[_i].map, NULL);
  g_auto(GStrv) n = g_strsplit(boxes[_i].arguments, " ", -1);
  g_autoptr(JsonObject) report =
      report_on("load-boxes.ptx", "--grid=1", "--block=1", tensor, map, "--arg", n[0], "--arg",
                n[1], "--arg", n[2], "--arg", n[3], "--arg", n[4], "--arg", n[5], "--arg", n[6]);
  ck_assert_uint_eq(count_of(report, "tiles"), 1);
  JsonObject *tile = find_tile(report, "A", "shared");
  ck_assert_str_eq(member(tile, "block"), boxes[_i].block);
  assert_equal_layouts(member(tile, "cute"), boxes[_i].layout);
  JsonArray *stages = json_object_get_array_member(tile, "stages");
  ck_assert_int_eq(json_array_get_int_element(stages, 0), g_ascii_strtoll(n[2], NULL, 10));
}

/* Triton gives each operand as many stages as fill the launch's shared memory. */
static const struct {
  const char *name;
  guint stages;
} pipelines[] = {{"matmul-sm80", 2},
                 {"matmul-sm90", 3},
                 {"matmul-sm100", 3},
                 {"tma-sm90", 3},
                 {"tma-specialized-sm100", 3}};

START_TEST(a_pipeline_is_one_tile_with_its_stages) {
  g_autofree char *folder = g_strconcat(CASES, pipelines[_i].name, NULL);
  g_autoptr(JsonObject) report = report_of(cli("kernel", folder, "--json"));
  JsonObject *a = find_tile(report, "A", "shared");
  assert_equal_layouts(member(a, "cute"), "Sw<3,3,3> o 0 o (128,64):(64,1)");
  ck_assert_uint_eq(count_of(a, "stages"), pipelines[_i].stages);
  ck_assert_int_eq(integer(a, "fills"), 256 / 64);
  ck_assert_str_eq(member(a, "tma"), "SWIZZLE_128B");
  assert_contains(json_array_get_string_element(json_object_get_array_member(a, "names"), 0),
                  "Layout_K_SW128_Atom");
  ck_assert_uint_eq(count_of(find_tile(report, "B", "shared"), "stages"), pipelines[_i].stages);
}

START_TEST(an_accumulator_is_named_after_its_output) {
  g_autoptr(JsonObject) report = report_on("matmul-sm100", NULL);
  assert_equal_layouts(member(find_tile(report, "C", "tmem"), "cute"), "(128,128):(65536,1)");
  JsonObject *mma = nth(report, "mmas", 1), *a = json_object_get_object_member(mma, "a"),
             *b = json_object_get_object_member(mma, "b");
  ck_assert_str_eq(member(a, "block"), "A[0:128, 16:32]");
  ck_assert_str_eq(member(a, "major"), "K");
  ck_assert_int_eq(integer(a, "sbo"), 1024);
  ck_assert_str_eq(member(b, "block"), "B[16:32, 0:128]");
  ck_assert_str_eq(member(b, "major"), "MN");
}

/* A row's maximum is no element of the row, so the scores keep their origins through softmax. */
START_TEST(attention_keeps_its_tensors_through_reductions) {
  g_autoptr(JsonObject) report = report_on("attention-sm100", "--at=O:3,5");
  assert_equal_layouts(member(find_tile(report, "O", "tmem"), "cute"), "(128,64):(65536,1)");
  ck_assert_int_eq(integer(nth(report, "places", 0), "tmem_lane"), 3);
  ck_assert_int_eq(integer(nth(report, "places", 0), "tmem_column"), 5);
}

/* The last statement of mma_gemm in kernels.cu. */
START_TEST(unrolled_stores_make_one_tile) {
  g_autoptr(JsonObject) report = report_on("cuda-mma-plain", NULL);
  int count = 0;
  EACH_ITEM (tile, report, "tiles")
    if (g_strcmp0(member(tile, "role"), "store") == 0) {
      ck_assert_str_eq(member(tile, "block"), "C[0:64, 0:64]");
      assert_equal_layouts(member(tile, "cute"),
                           "(t:128, v:32) -> (t/32*16 + t%32/4 + v%4/2*8, v/4*8 + t%4*2 + v%2)");
      count++;
    }
  ck_assert_int_eq(count, 1);
}

START_TEST(merged_loads_are_counted_at_their_first) {
  g_autoptr(JsonObject) report = report_on("cuda-sgemm", "--cta=3,2");
  ck_assert_int_eq(integer(report, "wavefronts"), 37888 / 16);
  ck_assert_str_eq(member(find_tile(report, "A", "shared"), "block"), "A[32:48, 0:16]");
  int merged = 0;
  EACH_ITEM (access, report, "accesses")
    if (json_object_has_member(access, "merged_into")) {
      ck_assert_int_eq(integer(access, "wavefronts") > 0,
                       integer(access, "merged_into") == integer(access, "line"));
      merged++;
    }
  ck_assert_int_gt(merged, 0);
}

/* The H100's counts for the mended kernels are those of the other two cases. */
START_TEST(a_fix_is_what_the_mended_kernel_has) {
  g_autoptr(JsonObject) transpose = report_on("cuda-transpose", NULL);
  JsonObject *conflict = nth(transpose, "conflicts", 0),
             *worst = json_object_get_object_member(conflict, "worst");
  ck_assert_uint_eq(count_of(worst, "lanes"), 32);
  ck_assert_uint_eq(count_of(worst, "banks"), 1);
  ck_assert_str_eq(
      json_array_get_string_element(json_object_get_array_member(worst, "elements"), 31),
      "X(31,0)");
  ck_assert_int_eq(integer(conflict, "wavefronts"), 1056);
  ck_assert(!json_object_get_boolean_member(nth(conflict, "fixes", 0), "may_merge_more"));
  ck_assert_int_eq(integer(nth(conflict, "fixes", 0), "wavefronts"), 64);
  assert_equal_layouts(member(nth(conflict, "fixes", 1), "cute"), "(32,32):(33,1)");

  g_autoptr(JsonObject) mma = report_on("cuda-mma-plain", NULL);
  ck_assert_uint_eq(count_of(mma, "conflicts"), 2);
  EACH_ITEM (each, mma, "conflicts") {
    JsonObject *fix = nth(each, "fixes", 0);
    assert_equal_layouts(member(fix, "cute"), "Sw<3,3,3> o 0 o (64,64):(64,1)");
    ck_assert_int_eq(integer(fix, "wavefronts"), integer(fix, "ideal"));
  }
}

START_TEST(a_fix_keeps_to_what_tma_can_store) {
  g_autoptr(JsonObject) report = report_on("tma-sm90", NULL);
  JsonObject *conflict = nth(report, "conflicts", 0);
  ck_assert_str_eq(member(conflict, "tensor"), "C");
  ck_assert_int_eq(integer(nth(conflict, "fixes", 0), "wavefronts"), 512);
  EACH_ITEM (fix, conflict, "fixes") {
    g_auto(Run) run = cli("identify", member(fix, "cute"), "--dtype=f32");
    assert_contains(run.out, "TMA        SWIZZLE_");
    ck_assert_ptr_null(strstr(run.out, "ATOM_32B")); /* which Hopper lacks */
  }
}

START_TEST(an_element_is_followed_from_either_end) {
  g_autoptr(JsonObject) report =
      report_on("cuda-transpose-padded", _i ? "--at=Y:5,3" : "--at=X:3,5");
  ck_assert_uint_eq(count_of(report, "places"), 3);
  ck_assert_int_eq(integer(nth(report, "places", 0), "thread"), 3 * 32 + 5);
  ck_assert_str_eq(member(nth(report, "places", 1), "space"), "shared");
  ck_assert_int_eq(integer(nth(report, "places", 1), "byte"), (3 * 33 + 5) * 4L);
  ck_assert_int_eq(integer(nth(report, "places", 2), "thread"), 5 * 32 + 3);
}

START_TEST(a_product_is_followed_from_its_accumulator) {
  g_autoptr(JsonObject) warp = report_on("cuda-mma-plain", "--at=C:25,3");
  ck_assert_uint_gt(count_of(warp, "places"), 0);
  EACH_ITEM (place, warp, "places")
    ck_assert_int_eq(integer(place, "thread"), 32 + 25 % 8 * 4 + 3 / 2);
  g_autoptr(JsonObject) tmem = report_on("matmul-sm100", "--at=C:70,9");
  JsonObject *first = nth(tmem, "places", 0);
  ck_assert_str_eq(member(first, "space"), "tmem");
  ck_assert_int_eq(integer(first, "tmem_lane"), 70);
  ck_assert_int_eq(integer(first, "tmem_column"), 9);
  ck_assert_int_eq(integer(nth(tmem, "places", 1), "thread"), 70);
}

/* A CTA of sgemm makes 16 × 16 of C, with a thread for each element. */
START_TEST(an_element_is_followed_in_its_own_cluster) {
  g_autoptr(JsonObject) all = report_on("cuda-sgemm", "--all", "--at=C:40,21");
  assert_contains(member(json_object_get_object_member(all, "element"), "note"), "CTA 1,2,0");
  ck_assert_int_eq(integer(nth(all, "places", 0), "thread"), 8 * 16 + 5);
  g_autoptr(JsonObject) one = report_on("cuda-sgemm", "--cta=0", "--at=C:40,21");
  assert_contains(member(json_object_get_object_member(one, "element"), "note"), "--cta 1,2,0");
  ck_assert_uint_eq(count_of(one, "places"), 0);
}

START_TEST(a_name_suits_its_storage) {
  g_autoptr(JsonObject) report = report_on("cuda-transpose", "--long");
  JsonObject *tile = find_tile(report, "X", "shared");
  g_autofree char *names = json_to_string(json_object_get_member(tile, "names"), false);
  assert_contains(names, "RowMajor");
  ck_assert_ptr_null(strstr(names, "DstLayout"));
}

#define SUM_FLAGS                                                                                  \
  "--grid=1", "--block=256", "--tensor=X=f32:256", "--tensor=Y=f32:1", "--arg=X", "--arg=Y"

/* The padding parts the one pair of loads that ptxas merges. */
START_TEST(a_fix_may_undo_a_merge) {
  g_autoptr(JsonObject) plain = report_on("sum.ptx", "--kernel=plain", SUM_FLAGS);
  g_autoptr(JsonObject) padded = report_on("sum.ptx", "--kernel=padded", SUM_FLAGS);
  JsonObject *fix = nth(nth(plain, "conflicts", 0), "fixes", 1);
  assert_equal_layouts(member(fix, "c"), "(i:256) -> i + i/32");
  ck_assert(!json_object_get_boolean_member(fix, "if_merged"));
  ck_assert_int_eq(integer(fix, "wavefronts"), integer(padded, "wavefronts"));
  ck_assert_uint_eq(count_of(padded, "conflicts"), 0);

  g_autoptr(JsonObject) sgemm = report_on("cuda-sgemm", NULL);
  /* ptxas sees neighbours through a padding, but not always through an XOR. */
  ck_assert_int_gt(integer(nth(nth(sgemm, "conflicts", 0), "fixes", 0), "wasted"), 0);
  fix = nth(nth(sgemm, "conflicts", 0), "fixes", 1);
  assert_equal_layouts(member(fix, "c"), "Sw<2,2,3> o 0 o (16,16):(16,1)");
  ck_assert(json_object_get_boolean_member(fix, "if_merged"));
  ck_assert_int_gt(integer(fix, "unmerged_wavefronts"), integer(fix, "wavefronts"));
}

/* Three swizzled stages of 8 × 64 halves, each by its own instruction. The edge masks or fills. */
START_TEST(a_ragged_stage_is_of_its_buffer) {
  int width = 128 + 8 * (1 + _i / 2);
  g_autoptr(GString) ptx = g_string_new(NULL);
  g_string_printf(
      ptx,
      ".version 8.0\n.target sm_80\n.address_size 64\n.entry k(.param .u64 x) {\n"
      ".shared .align 1024 .b8 s[3072];\n.reg .b32 r, c, to, n;\n.reg .b64 at;\n.reg .pred p;\n"
      "mov.u32 r, %%tid.y;\nmov.u32 c, %%tid.x;\nld.param.u64 at, [x];\nxor.b32 to, r, c;\n"
      "mad.lo.u32 to, r, 8, to;\nmad.lo.u32 to, to, 16, s;\nmad.wide.u32 at, r, %d, at;\n"
      "mad.wide.u32 at, c, 16, at;\n",
      2 * width);
  for (int i = 0; i < 3; i++)
    g_string_append_printf(
        ptx,
        "setp.lt.u32 p, c, %d;\nselp.u32 n, 16, 0, p;\n"
        "%s cp.async.cg.shared.global [to+%d], [at+%d], 16, n;\ncp.async.commit_group;\n",
        width / 8 - 8 * i, _i % 2 ? "@p" : "", 1024 * i, 128 * i);
  g_autofree char *path =
      write_file("ragged.ptx", g_string_append(ptx, "cp.async.wait_all;\nret;\n}\n")->str);
  g_autofree char *tensor = g_strdup_printf("--tensor=X=f16:8x%d", width);
  g_autoptr(JsonObject) report =
      report_of(cli("kernel", path, "--json", "--grid=1", "--block=8,8", tensor, "--arg=X"));
  ck_assert_uint_eq(count_of(report, "tiles"), 1);
  assert_equal_layouts(member(nth(report, "tiles", 0), "cute"), "Sw<3,3,3> o 0 o (8,64):(64,1)");
  ck_assert_uint_eq(count_of(nth(report, "tiles", 0), "stages"), 3);
}

static const struct {
  const char *command, *flags[2], *says;
} clashes[] = {
    {"kernel", {"--save=X=own.ptx"}, "an input"},
    {"kernel", {"--save=X=./own.bin"}, "an input"},
    {"kernel", {"--save=X=own.svg"}, "an input"},
    {"kernel", {"--save-launch=own.json"}, "an input"},
    {"render", {"--output=own.svg"}, "an input"},
    {"kernel", {"--save=X=new.bin", "--save=X=./new.bin"}, "two outputs"},
    {"kernel", {"--save=X=new.link", "--save-launch=new.bin"}, "two outputs"},
};

START_TEST(an_output_replaces_no_input) {
  g_free(write_file("own.ptx",
                    ".version 8.0\n.target sm_80\n.address_size 64\n.entry k() {\nret;\n}\n"));
  g_autofree char *data = write_file("own.bin", "data"), *fresh = scratch_path("new.bin");
  g_autofree char *launch = write_file(
      "own.json",
      "{\"format\": \"tilescope-launch\", \"version\": 1, \"ptx\": \"own.ptx\", \"grid\": [1], "
      "\"block\": [1], \"tensors\": {\"X\": {\"dtype\": \"u8\", \"shape\": [4], \"file\": "
      "\"own.bin\"}}}");
  for (int i = 0; i < 2; i++) {
    g_autofree char *path = scratch_path(i ? "new.link" : "own.svg");
    g_autoptr(GFile) link = g_file_new_for_path(path);
    g_file_make_symbolic_link(link, i ? fresh : data, NULL, NULL);
  }
  g_auto(Run) run = cli(clashes[_i].command, launch, clashes[_i].flags[0], clashes[_i].flags[1]);
  ck_assert_int_eq(run.status, 2);
  assert_contains(run.err, clashes[_i].says);
  ck_assert(!g_file_test(fresh, G_FILE_TEST_EXISTS));
}

static const struct {
  const char *name, *flag;
  int status;
  const char *says;
} runs[] = {
    {"cuda-sgemm", "--at=C:63,40", 1, "CTA 2,3,0 ran"},
    {"cuda-sgemm", "--block=2000", 2, "cli: the launch's block.x"},
    {"../ptx/sgemm-even-pitch.json", NULL, 1, "It makes new neighbours"},
    {"cuda-sgemm", "--grid=0", 2, "cli: '0' is not a grid"},
    {"cuda-sgemm", "--tensor=A=f17:4", 2, "cli: tensor A: 'f17' is not a type"},
    {"cuda-sgemm", "--arg=A=A", 2, "only Triton's arguments have names"},
    {"fault-no-barrier", NULL, 1, "other lanes move no tensor's"},
    {"attention-sm100", NULL, 0, "(Q·K)  128 × 64 · f32"},
    {"cuda-sgemm", "--cta=4", 2, "there is no CTA 4,0,0"},
    {"cuda-sgemm", "--cta=-1", 2, "--cta takes"},
    {"cuda-sgemm", "--at=D:0,0", 2, "the launch has A, B, C"},
    {"cuda-sgemm", "--at=A:1", 2, "A has 2 axes"},
    {"cuda-sgemm", "--at=A:1,64", 2, "axis 1 ends at 63"},
    {"cuda-sgemm", "--at=A", 2, "such as A:3,5"},
    {"cuda-sgemm", "--save=C", 2, "such as C=c.bin"},
    {"cuda-sgemm", "--save=D=d.bin", 2, "no tensor 'D'"},
    {"cuda-sgemm", "--max-steps=100", 2, "100"},
    {"fault-byte-count-sm100", "--save=C=unsaved.bin", 1, "wrote nothing"},
};

START_TEST(a_flag_is_answered_or_refused) {
  g_autofree char *folder = g_strconcat(CASES, runs[_i].name, NULL);
  g_auto(Run) run = cli("kernel", folder, runs[_i].flag);
  ck_assert_int_eq(run.status, runs[_i].status);
  g_autofree char *both = g_strconcat(run.out, run.err, NULL),
                  *unsaved = scratch_path("unsaved.bin");
  assert_contains(both, runs[_i].says);
  ck_assert(!g_file_test(unsaved, G_FILE_TEST_EXISTS));
}

/* Stages 0 and 1 are filled before the first barrier, and then each alone. */
static const char double_buffer[] =
    ".version 8.0\n.target sm_80\n.address_size 64\n"
    ".entry k(.param .u64 x) {\n"
    ".shared .align 4 .b8 tile[256];\n.reg .b32 %i, %t, %to, %v;\n.reg .b64 %from;\n.reg .pred "
    "%p;\n"
    "ld.param.u64 %from, [x];\nmov.u32 %t, %tid.x;\nmad.wide.u32 %from, %t, 4, %from;\nmov.u32 %i, "
    "0;\n"
    "next: ld.global.u32 %v, [%from];\nand.b32 %to, %i, 1;\nmad.lo.u32 %to, %to, 32, %t;\n"
    "mad.lo.u32 %to, %to, 4, tile;\nst.shared.u32 [%to], %v;\n"
    "setp.ne.u32 %p, %i, 0;\n@%p bar.sync 0;\n"
    "add.u64 %from, %from, 128;\nadd.u32 %i, %i, 1;\nsetp.ne.u32 %p, %i, 6;\n@%p bra "
    "next;\nret;\n}\n";

START_TEST(stages_that_are_filled_together_are_told_apart) {
  g_autofree char *path = write_file("double.ptx", double_buffer);
  g_auto(Run) run = cli("kernel", path, "--grid=1", "--block=32", "--tensor=X=f32:24x8", "--arg=X",
                        "--save-launch=double.json");
  ck_assert_msg(run.status == 0, "%s", run.err);
  g_autoptr(JsonObject) report = report_of(cli("kernel", "double.json", "--json"));
  JsonObject *tile = find_tile(report, "X", "shared");
  assert_equal_layouts(member(tile, "cute"), "(4,8):(8,1)");
  ck_assert_uint_eq(count_of(tile, "stages"), 2);
}

/* A's rows 8 to 15 are the high nibbles of the bytes whose low ones are its rows 0 to 7. */
static const char packed_rows[] =
    ".version 8.0\n.target sm_80\n.address_size 64\n.entry k(.param .u64 w, .param .u64 x) {\n"
    ".shared .b32 s[128];\n.reg .b32 t, to, a0, a1, b, d<4>;\n.reg .b64 at;\n"
    "mov.u32 t, %tid.x;\nld.param.u64 at, [w];\nmad.wide.u32 at, t, 4, at;\n"
    "ld.global.b32 a0, [at];\nshr.u32 a1, a0, SHIFT;\n"
    "and.b32 a0, a0, 0x0f0f0f0f;\nand.b32 a1, a1, 0x0f0f0f0f;\n"
    "ld.param.u64 at, [x];\nmad.wide.u32 at, t, 4, at;\nld.global.b32 b, [at];\n"
    "mma.sync.aligned.m16n8k16.row.col.s32.s8.s8.s32 {d0, d1, d2, d3}, {a0, a1}, {b}, {0, 0, 0, "
    "0};\n"
    "mad.lo.u32 to, t, 8, s;\nst.shared.v2.b32 [to], {d0, d1};\n"
    "st.shared.v2.b32 [to+256], {d2, d3};\nret;\n}\n";

/* With no shift, the rows are true copies, as a clamped edge gives. */
START_TEST(different_rows_do_not_share_a_name) {
  g_autoptr(GString) ptx = g_string_new(packed_rows);
  g_string_replace(ptx, "SHIFT", _i ? "4" : "0", 1);
  g_autofree char *path = write_file("packed.ptx", ptx->str);
  g_auto(Run) run = cli("kernel", path, "--grid=1", "--block=32", "--tensor=W=u8:8x16:0..255",
                        "--tensor=X=s8:8x16:random", "--arg=W", "--arg=X", "--long");
  ck_assert_msg(run.status == 0, "%s", run.err);
  ck_assert_int_eq(strstr(run.out, "(W·X)") == NULL, _i);
}

/* The signal is repeated, since a shell may have had it ignored until the run begins. */
START_TEST(an_interrupt_ends_a_run_and_writes_nothing) {
  g_autofree char *path = write_file(
      "endless.ptx",
      ".version 8.0\n.target sm_80\n.address_size 64\n"
      ".entry k(.param .u64 x) {\n.reg .b32 %i;\nnext: add.u32 %i, %i, 1;\nbra next;\n}\n");
  g_autofree char *saved = scratch_path("endless.bin"),
                  *save = g_strconcat("--save=X=", saved, NULL);
  g_autoptr(GSubprocess) process = g_subprocess_new(
      G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL, TS_CLI, "kernel", path, "--grid=1", "--block=32",
      "--tensor=X=f32:8", "--arg=X", "--max-steps=1000000000000", save, NULL);
  while (g_subprocess_get_identifier(process)) {
    g_usleep(200000);
    g_subprocess_send_signal(process, SIGINT);
  }
  ck_assert(g_subprocess_wait(process, NULL, NULL) && g_subprocess_get_if_signaled(process));
  ck_assert_int_eq(g_subprocess_get_term_sig(process), SIGINT);
  ck_assert(!g_file_test(saved, G_FILE_TEST_EXISTS));
}

START_TEST(a_launch_is_drawn) {
  const char *folder = CASES "cuda-mma-plain";
  g_auto(Run) all = cli("render", folder, "-o", "-", "--format=svg");
  ck_assert_int_eq(all.status, 0);
  assert_contains(all.out, "A in shared memory · kernels.cu:52 · simulated");
  assert_contains(all.out, "B in shared memory");
  assert_contains(all.out, "32 wavefronts against 4");
  g_auto(Run) one = cli("render", folder, "--tile=C.registers", "-o", "-", "--format=svg");
  assert_contains(one.out, "C[0:64, 0:64] in registers");
  ck_assert_ptr_null(strstr(one.out, "in shared memory"));
  g_auto(Run) none = cli("render", folder, "--tile=C.tmem", "-o", "-", "--format=svg");
  ck_assert_int_eq(none.status, 2);
  assert_contains(none.err, "A.shared:");
}

static void add(TCase *tests) {
  add_table_test(tests, a_launch_gives_what_was_recorded, launches);
  add_table_test(tests, every_form_of_text_fits_a_terminal, launches);
  add_table_test(tests, a_stage_is_all_the_boxes_of_one_phase, boxes);
  add_table_test(tests, a_pipeline_is_one_tile_with_its_stages, pipelines);
  tcase_add_test(tests, an_accumulator_is_named_after_its_output);
  tcase_add_test(tests, attention_keeps_its_tensors_through_reductions);
  tcase_add_test(tests, unrolled_stores_make_one_tile);
  tcase_add_test(tests, merged_loads_are_counted_at_their_first);
  tcase_add_test(tests, a_fix_is_what_the_mended_kernel_has);
  tcase_add_test(tests, a_fix_keeps_to_what_tma_can_store);
  tcase_add_loop_test(tests, an_element_is_followed_from_either_end, 0, 2);
  tcase_add_test(tests, a_product_is_followed_from_its_accumulator);
  tcase_add_test(tests, an_element_is_followed_in_its_own_cluster);
  tcase_add_test(tests, a_name_suits_its_storage);
  tcase_add_test(tests, a_fix_may_undo_a_merge);
  tcase_add_loop_test(tests, a_ragged_stage_is_of_its_buffer, 0, 6);
  tcase_add_loop_test(tests, different_rows_do_not_share_a_name, 0, 2);
  add_table_test(tests, an_output_replaces_no_input, clashes);
  add_table_test(tests, a_flag_is_answered_or_refused, runs);
  tcase_add_test(tests, stages_that_are_filled_together_are_told_apart);
  tcase_add_test(tests, an_interrupt_ends_a_run_and_writes_nothing);
  tcase_add_test(tests, a_launch_is_drawn);
}

int main(void) { return run_tests("kernel", add); }
