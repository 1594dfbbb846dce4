/* The launch file, and the other ways in. TS_FUZZ_SEED and TS_FUZZ_COUNT make a longer fuzz. */
#include "kernel/launch.h"
#include "support.h"

#include <glib/gstdio.h>

#define CASES TS_SOURCE_DIR "/tests/cases/launch/"
#define SAMPLE CASES "version-1.json"
#define LIST(...) ((char *[]){__VA_ARGS__, NULL})
#define HEAD ".version 8.7\n.target sm_90a\n.address_size 64\n"

static TsKernelLaunch *open_launch(const char *path, const TsLaunchOptions *options) {
  g_autoptr(GError) error = NULL;
  TsKernelLaunch *launch = ts_kernel_launch_open(path, options, &error);
  ck_assert_msg(launch, "%s", error ? error->message : "");
  return launch;
}

static void assert_refused(const char *path, const TsLaunchOptions *options, const char *message) {
  g_autoptr(GError) error = NULL;
  ck_assert_msg(!ts_kernel_launch_open(path, options, &error), "expected: %s", message);
  assert_contains(ts_word_hint(error), message);
}

static void assert_bytes(const uint8_t *bytes, size_t size, const char *hex) {
  g_autoptr(GString) found = g_string_new(NULL);
  for (size_t i = 0; i < size; i++)
    g_string_append_printf(found, "%02x", bytes[i]);
  ck_assert_str_eq(found->str, hex);
}

static const uint8_t *argument_of(const TsKernelLaunch *launch, int index) {
  return launch->parameters + launch->kernel->parameters[index].offset;
}

static void assert_argument(const TsKernelLaunch *launch, int index, const char *hex) {
  assert_bytes(argument_of(launch, index), (size_t)launch->kernel->parameters[index].size, hex);
}

/* In the order of cuTensorMapEncodeTiled(): type, address, then extent/stride/box/step by axis. */
static void assert_map(const uint8_t *bytes, const char *expected) {
  PtxTensorMap handle;
  memcpy(&handle, bytes, sizeof handle);
  TsTensorMap map = ts_tensor_map_decode(&handle);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "%d %" PRIx64, map.type, map.address);
  for (int axis = 0; axis < map.dimensions; axis++)
    g_string_append_printf(text, " %" PRIu64 "/%" PRIu64 "/%u/%u", map.extents[axis],
                           axis ? map.strides[axis - 1] : 0, map.box[axis],
                           map.element_strides[axis]);
  g_string_append_printf(text, " %d %d", map.swizzle, map.fills_with_nan);
  ck_assert_str_eq(text->str, expected);
}

static void assert_same(const TsKernelLaunch *a, const TsKernelLaunch *b) {
  ck_assert_str_eq(a->kernel->name, b->kernel->name);
  ck_assert_mem_eq(&a->launch, &b->launch, offsetof(TsLaunch, buffers));
  ck_assert(!a->kernel->parameter_bytes ||
            memcmp(a->parameters, b->parameters, (size_t)a->kernel->parameter_bytes) == 0);
  ck_assert_int_eq(a->launch.n_buffers, b->launch.n_buffers);
  for (int i = 0; i < a->launch.n_buffers; i++) {
    const TsGlobalBuffer *first = &a->launch.buffers[i], *second = &b->launch.buffers[i];
    ck_assert_str_eq(first->name, second->name);
    ck_assert_mem_eq(first->shape, second->shape, sizeof first->shape);
    ck_assert(first->size == second->size && memcmp(first->bytes, second->bytes, first->size) == 0);
  }
}

static void assert_saves(const TsKernelLaunch *launch) {
  g_autofree char *path = scratch_path("saved.json");
  ck_assert(ts_kernel_launch_save(launch, path, NULL));
  g_autoptr(TsKernelLaunch) again = open_launch(path, NULL);
  assert_same(launch, again);
}

static void copy_case(const char *name) {
  g_autofree char *path = g_strconcat(CASES, name, NULL);
  g_autofree char *text = read_file(path);
  g_free(write_file(name, text));
}

/* The sample in the scratch folder, with @from replaced up to @count times, or everywhere for 0. */
static char *edit_sample(const char *from, const char *to, guint count) {
  copy_case("version-1.ptx");
  copy_case("version-1.bin");
  g_autofree char *original = read_file(SAMPLE);
  g_autoptr(GString) text = g_string_new(original);
  ck_assert(g_string_replace(text, from, to, count));
  return write_file("launch.json", text->str);
}

/* The random bytes are from a Python program written from docs/launch.md. Those of "words" are also
 * the low halves of SplitMix64's published outputs for that seed. */
START_TEST(version_1_keeps_its_meaning) {
  static const char *const tensors[] = {"4142434445464748",
                                        "85fc08fba50f5458777cf2a3",
                                        "00c200000000000000400040",
                                        "6949d0bc684175bf513ea03f",
                                        "9ec902",
                                        "2ccbb22c",
                                        "80ff80ff"};
  static const char *const scalars[] = {
      "0000000000700000", "0300000080700000", "feffffff", "00004040",
      "acc52737",         "0000000000000040", "c03f",     "1032547698badcfe"};
  g_autoptr(TsKernelLaunch) launch = open_launch(SAMPLE, NULL);
  const TsLaunch *sizes = &launch->launch;
  ck_assert_str_eq(launch->kernel->name, "every");
  ck_assert_mem_eq(sizes, ((int[]){4, 3, 1, 64, 2, 1, 2, 1, 1, 1024 + 4096}), 10 * sizeof(int));
  ck_assert_int_eq(sizes->n_buffers, 10);
  ck_assert_int_eq(sizes->n_maps, 4);
  ck_assert_str_eq(launch->dtypes[6].name, "e2m3");
  for (size_t i = 0; i < G_N_ELEMENTS(tensors); i++)
    assert_bytes(sizes->buffers[i + 1].bytes, sizes->buffers[i + 1].size, tensors[i]);
  assert_bytes(sizes->buffers[9].bytes, 16, "00000000000000000000000010700000");
  assert_map(sizes->buffers[9].bytes + 64, "13 708000000000 256/0/32/1 8/128/8/1 1 0");
  for (int i = 0; i < (int)G_N_ELEMENTS(scalars); i++)
    assert_argument(launch, i, scalars[i]);
  assert_map(argument_of(launch, 8), "6 700000000000 128/0/64/1 32/256/8/1 3 0");
  assert_map(argument_of(launch, 9), "11 700000000020 40/0/32/1 8/256/4/2 2/0/1/1 4 1");
  assert_map(argument_of(launch, 10), "14 700000000000 512/0/128/1 32/256/8/1 3 0");
  assert_argument(launch, 11, "01020304050607080200000000700000a1a2a3a4feffa7a8");
  assert_saves(launch);
}

START_TEST(a_folder_and_crlf_change_nothing) {
  g_autoptr(TsKernelLaunch) clean = open_launch(SAMPLE, NULL);
  g_autofree char *path = edit_sample("\n", " \t\r\n", 0);
  g_autofree char *folder = g_path_get_dirname(path);
  g_autoptr(TsKernelLaunch) launch = open_launch(folder, NULL);
  assert_same(clean, launch);
  ck_assert(ts_is_kernel_path(path) && ts_is_kernel_path(folder) && !ts_is_kernel_path("8:1"));
  ck_assert(!ts_is_kernel_path(TS_SOURCE_DIR "/data/traces/h100-wgmma-f16.json"));
}

static const struct {
  const char *from, *to, *message;
} mistakes[] = {
    {"\"version\": 1", "\"version\": 2", "launch.json: it has format version 2"},
    {"\"cluster\"", "\"clusters\"", "launch.json:2: \"clusters\" is not a key here"},
    {"version-1.ptx", "absent.ptx", "launch.json:1: cannot read"},
    {"\"kernel\": \"every\",", "", ": add --kernel NAME"},
    {"\"every\"", "\"other\"", ":16: the number of arguments is 12, but the kernel takes 0"},
    {"\"every\",\n \"grid\": [4, 3], \"block\": [64", "\"other\", \"grid\": [2], \"block\": [65",
     "allows a block of up to 128 threads"},
    {"[64, 2, 1]", "[128]", ":2: the kernel requires a block of 64 x 2 x 1"},
    {"[4, 3]", "[3, 3]", "not a whole number of clusters"},
    {"[4, 3]", "[4, 0]", ":2: \"grid\" takes a list of 1 to 3 integers"},
    {"[4, 3]", "[4294967300]", ":2: \"grid\" is past the limit"},
    {"4096", "232000", "bytes of shared memory, not 233024"},
    {"\"small\"", "\"a:b\"", ":7: 'a:b' cannot name a tensor"},
    {"\"s16\"", "\"short int\"", ":5: tensor loaded: 'short int' is not a type"},
    {"[2, 2]", "[2, 3]", "version-1.bin has 8 bytes, but the type and shape need 12"},
    {"[2, 2]", "[3]", "version-1.bin has 8 bytes, but the type and shape need 6"},
    {"version-1.bin", ".", "is not a regular file"},
    {"[8, 256]", "[65536, 8192]", ":12: tensor fp4: the tensors together are past the limit"},
    {"[8, 256]", "[1099511627776, 1099511627776]", "past the limit of 2^29 elements"},
    {"\"random\": {}", "\"random\": {}, \"fill\": 1", "\"random\" and \"fill\" cannot go together"},
    {"[-8, 7]", "[-8, 8]", ":9: tensor nibbles: 8 is not a value of s4"},
    {"[-8, 7]", "[7, -8]", "takes the least and the most"},
    {"\"integers\": [-8", "\"range\": [-8", "is for floating-point types"},
    {"-1.5", "8", ":10: tensor sixes: 8 is not a value of e2m3"},
    {"-1.5", "\"nan\"", "nan is not a value of e2m3"},
    {"\"bf16\", \"shape\": [2], \"fill\": \"-inf\"", "\"ue8m0\", \"shape\": [2], \"fill\": 0",
     "0 is not a value of ue8m0"},
    {"\"64\"", "\"32\"", ":15: tensor table: at byte 32: a tensor map must start at a multiple"},
    {"\"64\"", "\"128\"", "a tensor map takes 128 bytes, and so ends past the 192"},
    {"\"8\": \"loaded\"", "\"60\": \"loaded\"", "the values at bytes 60 and 64 overlap"},
    {"  \"A\",", "  \"B\",", ":17: argument 0: no tensor is called 'B'; there are: A, loaded"},
    {"\"offset\": 6", "\"offset\": 7", ":18: argument 1: element 7 of fp4 does not start a byte"},
    {"\"offset\": 6", "\"offset\": 2050", "\"offset\" takes an integer from 0 to 2048"},
    {"  -2,", "  \"A\",", ":19: argument 2: a pointer takes 8 bytes, but the parameter has 4"},
    {"  -2,", "  4294967296,", "takes an integer of 32 bits, not 4294967296"},
    {"  -2,", "  1.5,", "is .u32, and takes an integer of 32 bits, not 1.5"},
    {"  -2,", "  18446744073709551615,", "line 19 has an integer past 63 bits"},
    {"  3,", "  1e999,", "argument 3: the number is too large"},
    {"{\"dtype\": \"bf16\", \"value\": 1.5}", "1.5", "which floating-point type"},
    {"[8, 64], \"swizzle\": 128", "[8, 128], \"swizzle\": 128", ":25: argument 8: the tensor map"},
    {"[8, 64], \"swizzle\": 128", "[64], \"swizzle\": 128", "\"box\" has 1 axes"},
    {"[8, 64], \"swizzle\": 128", "[8, 64], \"swizzle\": 3", "takes 0, 32, 64 or 128"},
    {"\"A\", \"box\": [8, 64]", "null, \"box\": [8, 64]", "a map of no tensor needs"},
    {"[0, 64, 1]", "[0, 64, 2]", "last stride must be 1"},
    {"\"tf32\"", "\"e4m3\"", "needs a \"type\" among: u8, u16"},
    {"\"fill\": \"nan\"", "\"interleave\": 16", ":28: argument 9: \"interleave\" is not a key"},
    {"A8\"", "\"", ":30: argument 11: that struct takes 23 bytes, but the parameter has 24"},
    {"A8\"", "A\"", "two hex digits"},
};

START_TEST(a_mistake_gets_its_line_and_cause) {
  g_autofree char *path = edit_sample(mistakes[_i].from, mistakes[_i].to, 1);
  assert_refused(path, NULL, mistakes[_i].message);
}

START_TEST(the_tensors_are_limited_in_number) {
  g_autoptr(GString) more = g_string_new("\"tensors\": {");
  for (int i = 10; i <= TS_MAX_BUFFERS; i++)
    g_string_append_printf(more, "\"t%d\": {\"dtype\": \"u8\", \"shape\": [1]},", i);
  g_autofree char *path = edit_sample("\"tensors\": {", more->str, 1);
  assert_refused(path, NULL, "up to 128 tensors, not 129");
}

static const TsLaunchOptions spelled = {
    "every",
    "4x3",
    NULL,
    "2",
    "4096",
    LIST("A=f16:32x128", ("loaded=s16:2x2:" CASES "version-1.bin"), "small=half:6:random",
         "sixes=e2m3:5:-1.5", "lowest=bf16:2:-inf", "ones=s8:3:1..1", "twos=f16:2:2.0..2"),
    LIST("A", "A,offset=1", "-2", "3", "1e-5", "2.0", "bf16:1.5", "u64:0xfedcba9876543210",
         "A,box=8,64,swizzle=128",
         ("A,offset=16,type=tf32,shape=2x8x40,strides=0x64x1,box=1x4x32,element-strides=1x2x1,"
          "swizzle=128,swizzle-atom=32,fill=nan"),
         "A, type=u4_padded, box=8x128, swizzle=128", "{\"at\": {\"8\": \"A\"}}")};

START_TEST(options_spell_what_a_file_does) {
  g_autoptr(TsKernelLaunch) file = open_launch(SAMPLE, NULL);
  g_autoptr(TsKernelLaunch) launch = open_launch(CASES "version-1.ptx", &spelled);
  ck_assert_mem_eq(&launch->launch, &file->launch, offsetof(TsLaunch, buffers));
  ck_assert_mem_eq(argument_of(launch, 2), argument_of(file, 2),
                   (size_t)(argument_of(file, 11) - argument_of(file, 2)));
  assert_argument(launch, 1, "0200000000700000");
  assert_argument(launch, 11, "000000000000000000000000007000000000000000000000");
  static const char *const tensors[] = {
      "4142434445464748", "00c200000000000000400040", "2ccbb22c", "80ff80ff", "010101", "00400040"};
  for (size_t i = 0; i < G_N_ELEMENTS(tensors); i++)
    assert_bytes(launch->launch.buffers[i + 1].bytes, launch->launch.buffers[i + 1].size,
                 tensors[i]);
  assert_saves(launch);
}

START_TEST(options_override_a_file) {
  g_autoptr(TsKernelLaunch) launch = open_launch(
      SAMPLE, &(TsLaunchOptions){.grid = "8", .tensors = LIST("small=2:1"), LIST("2=0x10")});
  ck_assert_mem_eq(launch->launch.grid, ((int[]){8, 1, 1}), 3 * sizeof(int));
  assert_bytes(launch->launch.buffers[3].bytes, launch->launch.buffers[3].size, "003c003c");
  assert_argument(launch, 2, "10000000");
  assert_saves(launch);
  assert_refused(SAMPLE, &(TsLaunchOptions){.arguments = LIST("12=1")}, "one of the 12 arguments");
  assert_refused(SAMPLE, &(TsLaunchOptions){.arguments = LIST("2=A")}, "argument 2: a poi");
  assert_refused(SAMPLE, &(TsLaunchOptions){.tensors = LIST("A")}, "'A' is not a tensor such as");
  assert_refused(SAMPLE, &(TsLaunchOptions){.arch = "sm90"}, "it is compiled already");
}

START_TEST(what_the_ptx_does_not_say_is_asked_for) {
  const char *path = CASES "version-1.ptx";
  assert_refused(path, &(TsLaunchOptions){"other"}, "add --grid X,Y,Z --block X,Y,Z");
  assert_refused(path, &(TsLaunchOptions){"every", "1"}, "add --arg TENSOR|NUMBER for each");
  assert_refused(path, &(TsLaunchOptions){"every"},
                 "10  a tensor map  packed_map\n  11  a struct of 24 bytes  fields");
}

/* A script stands in for nvcc, and is all that PATH has. */
static bool may_write(const TsKernelLaunch *launch, const char *path, const char *saved) {
  return ts_kernel_launch_check_outputs(launch, (const char *[]){path, NULL}, saved, NULL);
}

START_TEST(a_cu_file_goes_through_nvcc) {
  g_autofree char *source = write_file("my kernel;.cu", "");
  g_autofree char *folder = scratch_path("bin");
  ck_assert(g_mkdir(folder, 0700) == 0 && g_setenv("PATH", folder, true));
  TsLaunchOptions options = {"other", "1", "32", .arch = "sm100", LIST("-DA=1 2")};
  assert_refused(source, &options, "needs nvcc, which is not in PATH");

  g_autofree char *nvcc = write_file(
      "bin/nvcc",
      "#!/bin/sh\n"
      "[ -f \"$6\" ] && [ \"$1 $2 $3 $7\" = '-ptx -lineinfo -arch=sm_100a -DA=1 2' ] ||\n"
      "  { echo \"k.cu(3): error: {m} for $3\" >&2; exit 1; }\n"
      "echo '" HEAD ".entry other() { ret; }' > \"$5\"\n");
  ck_assert(g_chmod(nvcc, 0700) == 0);
  g_autoptr(TsKernelLaunch) launch = open_launch(source, &options);
  assert_saves(launch);
  g_autofree char *saved = scratch_path("new.json"), *beside = scratch_path("new.json.ptx");
  ck_assert(may_write(launch, beside, NULL) && !may_write(launch, beside, saved));
  ck_assert(!may_write(launch, source, NULL) && !may_write(launch, NULL, source));
  options.arch = "sm_89";
  assert_refused(source, &options, "nvcc failed:\nk.cu(3): error: {m} for -arch=sm_89");
  g_autofree char *odd = write_file("$x.cu", "");
  assert_refused(odd, &options, "cannot safely take a path");
}

/* These are in the forms that Triton 3.9 writes. */
static const char triton_json[] =
    "{\"num_warps\": 8, \"num_ctas\": 2, \"maxnreg\": null, \"tensordesc_meta\": [{\"swizzle\": 3, "
    "\"elem_size\": 2, \"elem_type\": 10, \"block_size\": [16, 64], \"fp4_padded\": false, "
    "\"is_im2col\": false}], \"shared\": 2056, \"global_scratch_size\": 384, "
    "\"profile_scratch_size\": 0, \"name\": \"k\"}";
static const char triton_ir[] =
    "module {\n  tt.func public @k(%a: !tt.tensordesc<32x128xbf16> loc(\"a\"(#loc)), %a.shape.0: "
    "i32 loc(\"a.shape.0\"(#loc)), %a.shape.1: i32 loc(\"a.shape.1\"(#loc)), %a.stride.0: i64 "
    "loc(\"a.stride.0\"(#loc)), %a.stride.1: i64 loc(\"a.stride.1\"(#loc)), %c: !tt.ptr<f8E4M3FN> "
    "{tt.divisibility = 16 : i32, tt.pointer_range = 32 : i32} loc(\"c\"(#loc)), %K: i32 "
    "{tt.divisibility = 16 : i32} loc(\"K\"(#loc)), %scale: f32 loc(\"scale\"(#loc))) attributes "
    "{noinline = false} {\n";
static const char triton_ptx[] =
    HEAD ".entry k(.param .align 64 .b8 a[128], .param .u32 b, .param .u32 c, .param .u64 d, "
         ".param .u64 e, .param .u64 f, .param .u32 g, .param .b32 h, .param .u64 i, .param .u64 j)"
         " .reqntid 256 { ret; }";
static const TsLaunchOptions for_triton = {
    .grid = "3,2", .tensors = LIST("a=40x256:random", "c=8"), LIST("scale=2", "K=256")};

/* Returns the cache's folder. */
static char *write_triton_cache(const char *json, const char *ir) {
  g_autofree char *folder = scratch_path("cache/HASH");
  ck_assert(g_mkdir_with_parents(folder, 0700) == 0);
  g_free(write_file("cache/HASH/__grp__k.json", "{}"));
  g_free(write_file("cache/HASH/k.json", json));
  g_free(write_file("cache/HASH/k.ttir", ir));
  g_free(write_file("cache/HASH/k.ptx", triton_ptx));
  return scratch_path("cache");
}

START_TEST(tritons_cache_supplies_the_rest) {
  static const char *const scalars[] = {"28000000",         "00010000",         "0001000000000000",
                                        "0100000000000000", "0000000010700000", "00010000",
                                        "00000040",         "0000000020700000", "0000000000000000"};
  /* The last is as Triton 3.5 has it, with the descriptor's name on each of its parts. */
  g_autoptr(GRegex) part = g_regex_new("\\.(shape|stride)\\.\\d", 0, 0, NULL);
  g_autofree char *older = g_regex_replace(part, triton_ir, -1, 0, "", 0, NULL);
  g_autofree char *cache = write_triton_cache(triton_json, _i < 2 ? triton_ir : older);
  g_autofree char *path = g_strconcat(cache, (char *[]){"", "/HASH", "/HASH/k.json"}[_i], NULL);
  ck_assert(ts_is_kernel_path(path));
  TsLaunchOptions options = for_triton;
  options.tensors = _i == 1 ? LIST("a=e2m1:40x1024", "c=8") : options.tensors;
  g_autoptr(TsKernelLaunch) launch = open_launch(path, &options);
  const TsLaunch sizes = {{6, 2, 1}, {256, 1, 1}, {2, 1, 1}, 2056};
  ck_assert(memcmp(&launch->launch, &sizes, offsetof(TsLaunch, buffers)) == 0);
  assert_map(argument_of(launch, 0), "9 700000000000 256/0/64/1 40/512/16/1 3 0");
  for (int i = 0; i < (int)G_N_ELEMENTS(scalars); i++)
    assert_argument(launch, i + 1, scalars[i]);
  ck_assert_str_eq(launch->dtypes[1].name, "e4m3");
  ck_assert_uint_eq(launch->launch.buffers[2].size, (size_t)12 * 384);
  for (int i = 0; i < 5; i++) {
    g_autofree char *file = g_build_filename(
        cache, "HASH", (char *[]){"c.bin", "k.json", "k.ttir", "k.ptx", "__grp__k.json"}[i], NULL);
    ck_assert_int_eq(may_write(launch, file, NULL), i == 0);
  }
  assert_saves(launch);
}

START_TEST(tritons_parameters_are_asked_for_by_name) {
  g_autofree char *cache = write_triton_cache(triton_json, triton_ir);
  assert_refused(cache, NULL,
                 "add --grid X,Y,Z --tensor a=SHAPE --tensor c=SHAPE --arg K=VALUE --arg "
                 "scale=VALUE\n  a: a tensor of bf16\n  c: a tensor of e4m3\n  K: s32\n");
  TsLaunchOptions options = for_triton;
  options.arguments = LIST("scale=2", "K=250");
  assert_refused(cache, &options, "for a multiple of 16 in K");
  options.arguments = LIST("BM=2");
  assert_refused(cache, &options, "'BM=2' is not NAME=VALUE for one of");
  options.kernel = "other";
  assert_refused(cache, &options, "no other.json");
}

static char *mutate(GRand *random, const char *original) {
  static const char *const pieces[] = {
      "0",     "-1",   "1",      "9",    "1.5",      "1e300",    "null",
      "true",  "[]",   "{}",     "\"\"", "\"A\"",    "\"\\\"\"", "[1,1,1,1,1,1,1,1,1]",
      "b3",    "b64",  "s128",   "f64",  "ue8m0",    "at",       "9223372036854775807",
      "shape", "fill", "tensor", "",     "\xc3\xa9", "(",        ")",
      ",",     "=",    ":",      "x",    "..",       "{",        "1099511627776"};
  GString *text = g_string_new(original);
  for (int left = g_rand_int_range(random, 1, 3); left > 0 && text->len; left--) {
    /* A word, a string or a list gives way to a piece, so most of it stays JSON. */
    size_t start = (size_t)g_rand_int_range(random, 0, (int)text->len);
    while (start > 0 && g_ascii_isalnum(text->str[start - 1]))
      start--;
    const char *at = text->str + start, *closer = *at == '[' ? "]" : *at == '"' ? "\"" : NULL;
    size_t length =
        closer ? strcspn(at + 1, closer) + 2 : strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS);
    g_string_erase(text, (gssize)start, (gssize)MIN(length, text->len - start));
    g_string_insert(text, (gssize)start, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
  }
  return g_string_free(text, false);
}

/* What opens must save and open the same, and anything else must be explained. */
static int try_launch(const char *path, const TsLaunchOptions *options) {
  g_autoptr(GError) error = NULL;
  g_autoptr(TsKernelLaunch) launch = ts_kernel_launch_open(path, options, &error);
  ck_assert(launch ? !error : error && g_utf8_validate(ts_word_hint(error), -1, NULL));
  if (launch)
    assert_saves(launch);
  return launch != NULL;
}

static int try_options(GRand *random, const char *path, TsLaunchOptions options) {
  g_auto(GStrv) tensors = options.tensors = g_strdupv(options.tensors);
  g_auto(GStrv) arguments = options.arguments = g_strdupv(options.arguments);
  char **list = g_rand_boolean(random) ? tensors : arguments;
  char **item = list + g_rand_int_range(random, 0, (int)g_strv_length(list));
  g_autofree char *original = *item;
  *item = mutate(random, original);
  return try_launch(path, &options);
}

static int setting(const char *name, int usual) {
  return g_getenv(name) ? (int)g_ascii_strtoll(g_getenv(name), NULL, 10) : usual;
}

START_TEST(mutated_launches_open_or_are_refused) {
  g_autoptr(GRand) random = g_rand_new_with_seed((guint32)setting("TS_FUZZ_SEED", 1));
  g_autofree char *path = edit_sample(" ", " ", 1);
  g_autofree char *sample = read_file(path);
  int opened = 0, count = setting("TS_FUZZ_COUNT", 150);
  for (int i = 0; i < count; i++) {
    g_autofree char *text = mutate(random, sample);
    g_free(write_file("launch.json", text));
    opened += try_launch(path, NULL) + try_options(random, CASES "version-1.ptx", spelled);
    g_autofree char *json = i % 3 == 0 ? mutate(random, triton_json) : g_strdup(triton_json);
    g_autofree char *ir = i % 3 == 1 ? mutate(random, triton_ir) : g_strdup(triton_ir);
    g_autofree char *cache = write_triton_cache(json, ir);
    opened += i % 3 == 2 ? try_options(random, cache, for_triton) : try_launch(cache, &for_triton);
  }
  ck_assert(opened > count / 10 && opened < 2 * count);
}

static void add(TCase *tests) {
  tcase_add_test(tests, version_1_keeps_its_meaning);
  tcase_add_test(tests, a_folder_and_crlf_change_nothing);
  add_table_test(tests, a_mistake_gets_its_line_and_cause, mistakes);
  tcase_add_test(tests, the_tensors_are_limited_in_number);
  tcase_add_test(tests, options_spell_what_a_file_does);
  tcase_add_test(tests, options_override_a_file);
  tcase_add_test(tests, what_the_ptx_does_not_say_is_asked_for);
  tcase_add_test(tests, a_cu_file_goes_through_nvcc);
  tcase_add_loop_test(tests, tritons_cache_supplies_the_rest, 0, 3);
  tcase_add_test(tests, tritons_parameters_are_asked_for_by_name);
  tcase_add_test(tests, mutated_launches_open_or_are_refused);
}

int main(void) { return run_tests("launch", add); }
