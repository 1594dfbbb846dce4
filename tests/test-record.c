/* tilescope-probe record, on recorded/program.c and the driver that stands in for NVIDIA's. */
#include "support.h"

#include <elf.h>
#include <glib/gstdio.h>
#include <sys/wait.h>

#define KERNELS TS_SOURCE_DIR "/tests/cases/kernels/"
#define TRANSPOSE "--ptx '" KERNELS "cuda-transpose' "
#define MATMUL "--ptx '" KERNELS "tma-sm90/kernel.ptx' "
#define SUM "--ptx '" TS_SOURCE_DIR "/tests/recorded/sum.ptx' "

/* In the scratch folder. */
static Run shell(const char *script) {
  g_autofree char *folder = scratch_path(".");
  g_autofree char *whole =
      g_strconcat("export TRITON_CACHE_DIR=$PWD/cache program=$2; probe=$0 cupti=$1;"
                  "record() { \"$probe\" record --cupti \"$cupti\" \"$@\"; };",
                  script, NULL);
  Run run = {0};
  ck_assert(g_spawn_sync(folder,
                         (char *[]){"/bin/sh", "-c", whole, TS_PROBE, TS_CUPTI, TS_PROGRAM, NULL},
                         NULL, 0, NULL, NULL, &run.out, &run.err, &run.status, NULL));
  run.status = WEXITSTATUS(run.status);
  return run;
}

static void must(const char *script) {
  g_auto(Run) run = shell(script);
  ck_assert_msg(run.status == 0, "%s: %.900s", script, run.err);
}

/* Into a new folder, "out". */
static Run record(const char *flags, const char *words, int status) {
  g_autofree char *script =
      g_strdup_printf("rm -rf out; record -o out %s -- \"$program\" %s", flags, words);
  Run run = shell(script);
  ck_assert_msg(run.status == status, "status %d: %.900s", run.status, run.err);
  return run;
}

static void record_transpose(const char *words) {
  Run run = record(TRANSPOSE, words, 0);
  run_clear(&run);
}

#define replay(...) cli("kernel", "out", "--json", __VA_ARGS__)

static JsonObject *report_of(JsonNode **root, const Run *run) {
  ck_assert_msg(run->status < 2, "%.900s", run->err);
  return json_node_get_object(*root = parse_json(run->out));
}

/* With no fault. @match is NULL where nothing is to be compared. */
static void assert_replay(Run given, const char *match, const char *unshaped) {
  g_auto(Run) run = given;
  g_autoptr(JsonNode) root = NULL;
  JsonObject *report = report_of(&root, &run);
  ck_assert_int_eq(json_array_get_length(json_object_get_array_member(report, "faults")), 0);
  JsonNode *check = json_object_get_member(report, "comparison");
  ck_assert_pstr_eq(check ? member(json_node_get_object(check), "match") : NULL, match);
  ck_assert_pstr_eq(member(report, "unshaped"), unshaped);
}

static void assert_tile(Run given, const char *tensor, const char *cute) {
  g_auto(Run) run = given;
  g_autoptr(JsonNode) root = NULL;
  JsonArray *tiles = json_object_get_array_member(report_of(&root, &run), "tiles");
  for (guint i = 0; i < json_array_get_length(tiles); i++) {
    JsonObject *tile = json_array_get_object_element(tiles, i);
    if (g_str_equal(member(tile, "tensor"), tensor) && !g_strcmp0(member(tile, "cute"), cute))
      return;
  }
  ck_abort_msg("%s has no tile %s", tensor, cute);
}

static const char *const ways[][2] = {
    {TRANSPOSE, ""},
    {TRANSPOSE, "extra"},
    {"--kernel 'trans*'", "jit"},
    {"--kernel '*' --launch 2 " TRANSPOSE, "exits"},
};

START_TEST(a_replay_gives_what_the_gpu_did) {
  g_auto(Run) run = record(ways[_i][0], ways[_i][1], 0);
  ck_assert_str_eq(run.out, "the program's own output\n");
  assert_contains(run.err, "out holds the program's tensors");
  assert_contains(run.err, "kernel out --tensor arg0=TYPE:SHAPE --tensor arg1=TYPE:SHAPE\n");
  ck_assert(!strstr(run.err, "exited with status 3") == !g_str_equal(ways[_i][1], "exits"));
  assert_replay(replay(NULL), "same", "arg0, arg1");
}

START_TEST(a_wrong_output_is_seen) {
  record_transpose("wrong");
  assert_replay(replay(NULL), "different", "arg0, arg1");
}

START_TEST(shapes_are_given_at_recording_or_at_replay) {
  record_transpose("");
  g_auto(Run) text = cli("kernel", "out");
  assert_contains(text.out, "--tensor");
  assert_replay(replay("--tensor", "arg0=f32:32x32"), "same", "arg1");
  assert_replay(replay("--tensor", "arg0=f32:32x32", "--tensor", "arg1=f32:32x32", "--save-launch",
                       "saved.json"),
                "same", NULL);
  assert_replay(cli("kernel", "saved.json", "--json"), "same", NULL);
  assert_tile(cli("kernel", "saved.json", "--json"), "arg0", "(32,32):(32,1)");
  g_auto(Run) large = replay("--tensor", "arg0=f32:64x32"),
              untyped = replay("--tensor", "arg0=32x32");
  assert_contains(large.err, "record again");
  assert_contains(untyped.err, "\"dtype\" is missing");

  g_auto(Run) given = record(
      TRANSPOSE "--name arg0=X --tensor X=f32:32x32 --tensor arg1=f32:32x32 --tensor Z=f32:4", "",
      0);
  assert_contains(given.err, "no pointer or tensor map is called Z");
  assert_replay(replay(NULL), "same", NULL);
  assert_tile(replay(NULL), "X", "(32,32):(32,1)");
}

START_TEST(another_launch_is_not_compared) {
  record_transpose("");
  assert_replay(replay("--tensor", "arg0=f32:32x32:random"), NULL, "arg1");
  assert_replay(replay("--arg", "1=arg0"), NULL, "arg0, arg1");
  assert_replay(replay("--grid", "2"), NULL, "arg0, arg1");
}

/* The layout is that of the case's expected.json. Fused, A and B are one tensor, whose tile has
 * B's stage 49152 bytes after A's. */
START_TEST(tensor_maps_give_shapes) {
  g_auto(Run) run = record(MATMUL, _i ? "matmul fused" : "matmul", 0);
  assert_contains(run.err, _i ? "f16 · 128 × 512" : "f16 · 128 × 256");
  assert_replay(replay(NULL), "same", NULL);
  assert_tile(replay(NULL), "arg0",
              _i ? "Sw<3,3,3> o 0 o (128,(64,2)):(64,(1,24576))"
                 : "Sw<3,3,3> o 0 o (128,64):(64,1)");
}

/* Three threads launch it at once. It has a struct, an array of pointers, a pointer to an
 * allocation's end, a variable and a cluster. */
START_TEST(all_that_the_arguments_lead_to_is_taken) {
  g_auto(Run) run = record(SUM "--launch 77", "sum", 0);
  assert_contains(run.err, "cluster 2,1,1");
  assert_replay(replay(NULL), "same", "arg0.8, arg0.16, arg0.8.8");
  must("test $(wc -l < out/kernel.ptx) = $(wc -l < '" TS_SOURCE_DIR "/tests/recorded/sum.ptx')");
}

START_TEST(a_map_that_only_holds_a_place_gives_no_shape) {
  g_auto(Run) run = record(SUM, _i ? "grouped batched" : "grouped", 0);
  assert_contains(run.err, "arg1.0");
  assert_replay(replay(NULL), "same", "arg1, arg1.0");
  must("grep -q '\"tensor\": null' out/launch.json");
}

static void add_to_cache(const char *folder, unsigned flags, const char *change) {
  g_autofree char *script = g_strdup_printf(
      "mkdir -p cache/%s; cd cache/%s; echo '{\"num_warps\": 4}' > matmul_tma.json;"
      "sed '%s' '" KERNELS "tma-sm90/kernel.ptx' > matmul_tma.ptx;"
      "d() { printf '%%%%%%s: !tt.tensordesc<128x64x%%s> loc(\"%%s\"(#loc)), %%%%0: i32, "
      "%%%%1: i32, %%%%2: i64, %%%%3: i64, ' $1 $2 $1; };"
      "echo \"tt.func public @matmul_tma($(d a f16; d b f16; d c f32)%%K: i32)\" > matmul_tma.ttir",
      folder, folder, change);
  must(script);
  Elf64_Ehdr cubin = {ELFMAG, .e_flags = flags, .e_shoff = sizeof cubin};
  g_autofree char *name = g_strdup_printf("cache/%s/matmul_tma.cubin", folder);
  g_autofree char *path = scratch_path(name);
  ck_assert(g_file_set_contents(path, (char *)&cubin, sizeof cubin, NULL));
}

START_TEST(tritons_kernel_is_chosen_by_its_cubin) {
  must("rm -rf cache");
  add_to_cache("1", 1, "s/65536/0/");
  add_to_cache("3", 3, "s/16384/0/");
  g_auto(Run) none = record("--ptx cache", "matmul", 1);
  assert_contains(none.err, "cache/3/matmul_tma.ptx: the cubin beside it is not the one that ran");
  add_to_cache("2", 2, "");
  g_auto(Run) run = record(_i ? "--ptx cache" : "", "matmul", 0);
  assert_contains(run.err, "cache/2/matmul_tma.ptx, whose cubin");
  assert_replay(replay(NULL), "same", NULL);
  assert_tile(replay(NULL), "b", "Sw<3,3,3> o 0 o (128,64):(64,1)");
  /* As torch.compile loads it, from a cache of its own. */
  must("rm -rf inductor; mv cache inductor");
  g_auto(Run) compiled = record("", "matmul file", 0);
  assert_contains(compiled.err, "inductor/2/matmul_tma.ptx, whose cubin");
}

START_TEST(ptx_is_never_guessed_and_can_be_added) {
  must("mkdir -p many; cd many; from='" KERNELS "cuda-transpose/kernel.ptx'; cp \"$from\" a.ptx;"
       "cp a.ptx same.ptx; sed s/sm_80/sm_100a/ a.ptx > later.ptx;"
       "sed '0,/.param .u64/s//.param .u32/' a.ptx > other.ptx");
  g_auto(Run) one = record("--ptx many", "", 0);
  assert_contains(one.err, "PTX: many/a.ptx");
  must("echo // >> many/same.ptx");
  g_auto(Run) two = record("--ptx many", "", 1);
  assert_contains(two.err, "Which is it?\n  many/a.ptx\n  many/same.ptx\n");
  assert_contains(two.err, "--keep");
  g_auto(Run) early = replay(NULL);
  ck_assert_int_eq(early.status, 2);
  assert_contains(early.err, "has no PTX yet: copy the file that has transpose to out/kernel.ptx");
  must("cp many/a.ptx out/kernel.ptx");
  assert_replay(replay(NULL), "same", "arg0, arg1");
}

static const char *const mishaps[][2] = {
    {"fails", "failed on the GPU with CUDA_ERROR_ILLEGAL_ADDRESS"},
    {"dies", "The program was ended by signal 9"},
};

START_TEST(a_crash_loses_only_the_outputs) {
  g_auto(Run) run = record(TRANSPOSE, mishaps[_i][0], 1);
  assert_contains(run.err, mishaps[_i][1]);
  assert_replay(replay(NULL), NULL, "arg0, arg1");
}

START_TEST(child_processes_are_counted_together) {
  must("rm -rf out; record -o out --launch 2 " TRANSPOSE
       "sh -c '\"$program\" wrong; \"$program\"; \"$program\" wrong'");
  assert_replay(replay(NULL), "same", "arg0, arg1");
}

static const char *const refusals[][3] = {
    {"--kernel nothing", "",
     "called nothing\nThe program launched these; --kernel and --launch "
     "choose:\n      1 × at::fill\n      1 × transpose"},
    {"--kernel fill --launch 2", "", "there was no launch 2"},
    {SUM, "", "--ptx has none"},
    {TRANSPOSE, "graph", "only captured into a CUDA graph"},
    {TRANSPOSE "--max-size 3", "large", "take 4 MiB, and --max-size is 3"},
    {TRANSPOSE "--tensor arg0=f32:1024x1024", "", "larger than the 15872 bytes"},
    {TRANSPOSE "--tensor arg0=f32:33x32 --tensor arg1=f32:32x32", "", "arg1 starts inside arg0"},
    {TRANSPOSE "--tensor arg0=32x32", "", "the type of arg0 is unknown"},
    {MATMUL, "matmul im2col", "arg5 is a tensor map of a kind that is not modelled (im2col)"},
    {MATMUL, "matmul changed", "arg10 is a tensor map that the program changed"},
    {SUM, "sum escapes", "its variable bias holds a pointer"},
    {"--cupti /bin/sh", "", "needs NVIDIA's CUPTI"},
    {"--cupti nowhere", "", "there is no file 'nowhere'"},
    {"--ptx nowhere.ptx", "", "there is no file 'nowhere.ptx'"},
    {"--tensor A", "", "--tensor takes"},
    {"--name a=../b", "", "--name takes"},
    {"--launch 0", "", "counts from 1"},
    {"true", "", "did not start CUDA"},
    {"./nowhere", "", "nowhere"},
};

START_TEST(a_refusal_names_its_cause_and_leaves_nothing) {
  g_auto(Run) run = record(refusals[_i][0], refusals[_i][1], 2);
  assert_contains(run.err, refusals[_i][2]);
  must("test ! -e out");
}

START_TEST(another_profiler_is_named) {
  g_setenv("TS_HAS_PROFILER", "1", TRUE);
  g_auto(Run) run = record("", "", 2);
  assert_contains(run.err, "one tool at a time");
  assert_contains(run.out, "the program's own output");
}

START_TEST(a_folder_in_use_is_refused_before_the_program_runs) {
  g_auto(Run) run = shell("mkdir used; echo mine > used/launch.json; record -o used \"$program\"");
  ck_assert_int_eq(run.status, 2);
  ck_assert_str_eq(run.out, "");
  must("test $(cat used/*) = mine && mkdir empty temporary && export TMPDIR=temporary &&"
       "record -o empty " TRANSPOSE "\"$program\" && rmdir temporary");
}

static const char *const names[] = {"arg1.bin", "kernel.ptx", "launch.json", "arg1-after.bin"};

START_TEST(what_the_program_writes_in_the_folder_is_kept) {
  g_setenv("name", names[_i], TRUE);
  g_auto(Run) run =
      shell("rm -rf out; record -o out " TRANSPOSE "sh -c 'echo mine > out/$name; \"$program\"'");
  ck_assert_int_eq(run.status, strstr(names[_i], "after") ? 1 : 2);
  assert_contains(run.err, "something else has written");
  must("test $(cat out/$name) = mine");
}

static void add(TCase *tests) {
  add_table_test(tests, a_replay_gives_what_the_gpu_did, ways);
  tcase_add_test(tests, a_wrong_output_is_seen);
  tcase_add_test(tests, shapes_are_given_at_recording_or_at_replay);
  tcase_add_test(tests, another_launch_is_not_compared);
  tcase_add_loop_test(tests, tensor_maps_give_shapes, 0, 2);
  tcase_add_loop_test(tests, a_map_that_only_holds_a_place_gives_no_shape, 0, 2);
  tcase_add_test(tests, all_that_the_arguments_lead_to_is_taken);
  tcase_add_loop_test(tests, tritons_kernel_is_chosen_by_its_cubin, 0, 2);
  tcase_add_test(tests, ptx_is_never_guessed_and_can_be_added);
  add_table_test(tests, a_crash_loses_only_the_outputs, mishaps);
  tcase_add_test(tests, child_processes_are_counted_together);
  add_table_test(tests, a_refusal_names_its_cause_and_leaves_nothing, refusals);
  tcase_add_test(tests, another_profiler_is_named);
  tcase_add_test(tests, a_folder_in_use_is_refused_before_the_program_runs);
  add_table_test(tests, what_the_program_writes_in_the_folder_is_kept, names);
}

int main(void) { return run_tests("record", add); }
