/* A kernel's trace: the logging, on the simulator; the file; and traces from an H100. */
#include "document/kernel-run.h"
#include "kernel/measure.h"
#include "support.h"
#include "trace/spawn.h"

#define CASES TS_SOURCE_DIR "/tests/cases/"

static const char transpose[] = CASES "measured/cuda-transpose.json";

static TsKernelLaunch *open_case(const char *name) {
  g_autoptr(GError) error = NULL;
  g_autofree char *path = g_strconcat(CASES, name, NULL);
  TsKernelLaunch *launch = ts_kernel_launch_open(path, NULL, &error);
  ck_assert_msg(launch, "%s", error->message);
  return launch;
}

/* By way of the file. */
static TsKernelLaunch *measure_on_model(const char *name, uint32_t capacity) {
  g_autoptr(TsKernelLaunch) launch = open_case(name);
  g_autoptr(TsRunner) runner = ts_runner_new_model(launch);
  runner->capacity = capacity;
  const TsMeasurement *measurement = ts_measure(runner, NULL);
  ck_assert_msg(!measurement->unlogged, "%s", measurement->unlogged);
  g_autoptr(GBytes) file = ts_kernel_trace_write(launch, measurement, NULL);
  return ts_kernel_launch_read("/nowhere/trace.json", file, NULL, NULL, NULL, NULL);
}

static const char *const launches[] = {
    "kernels/matmul-sm100",
    "kernels/scaled-sm100",
    "kernels/tma-specialized-sm100",
    "kernels/cuda-mma-plain",
    "ptx/calls.json",
    "ptx/copy-in-groups.json",
    "ptx/debug-build.json",
    "ptx/distributed-memory.json",
    "ptx/leave-early.json",
    "ptx/mixed-spaces.json",
    "ptx/reconverge.json",
    "ptx/shared-atomics.json",
    "ptx/move-matrices-48.json",
};
#define N_BLACKWELL 3

/* The simulator's observer and the inserted code find the addresses in two independent ways. */
START_TEST(the_log_has_what_the_simulator_sees) {
  g_autoptr(TsKernelLaunch) launch = measure_on_model(launches[_i], TS_MAX_LOGGED);
  g_autoptr(TsKernelCheck) check = ts_kernel_check_new(launch, 0, NULL);
  ck_assert_msg(check->match == TS_MATCH_SAME, "%s", check->summary);
  ck_assert(check->n_sites && check->n_outputs);
  for (int i = 0; i < launch->launch.n_buffers; i++)
    ck_assert_msg(!launch->measurement->is_unsteady[i], "the log changes a tensor");
}

START_TEST(a_large_grid_is_compared_only_on_request) {
  g_autofree char *ptx = write_file("idle.ptx", ".version 8.0 .target sm_90 .address_size 64 "
                                                ".entry k() { ret; }");
  TsLaunchOptions options = {.grid = _i ? "129" : "128", .block = "32"};
  g_autoptr(TsKernelLaunch) launch = ts_kernel_launch_open(ptx, &options, NULL);
  g_autoptr(TsRunner) runner = ts_runner_new_model(launch);
  g_autoptr(GBytes) file = ts_kernel_trace_write(launch, ts_measure(runner, NULL), NULL);
  g_autoptr(TsKernelLaunch) trace = ts_kernel_launch_read("t.json", file, NULL, NULL, NULL, NULL);
  for (int is_all = 0; is_all < 2; is_all++) {
    TsKernelRequest request = {.is_all = is_all, .compares = true};
    g_autoptr(TsKernelReport) report = ts_kernel_report_new(trace, &request, NULL);
    ck_assert_int_eq(report->check != NULL, is_all || !_i);
  }
  g_autofree char *path = write_file("large.json", "");
  ck_assert(ts_file_save(path, file, NULL));
  g_auto(Run) drawn = cli("render", path, "--all", "--format", "svg", "-o", "-");
  assert_contains(drawn.out, "Neither run changes a tensor");
}
END_TEST

START_TEST(logging_code_assembles_for_blackwell) {
  g_autoptr(TsKernelLaunch) launch = open_case(launches[_i]);
  g_autofree char *ptx = ts_ptx_instrument(launch->ptx, launch->kernel, &launch->launch, 1 << 20);
  ck_assert(strstr(ptx, "tcgen05.mma") && strstr(ptx, "activemask"));
  strstr(ptx, ".version 9.")[strlen(".version 9.")] = '0';
  g_autofree char *path = write_file("logged.ptx", ptx), *image = scratch_path("logged.cubin");
  g_autoptr(GError) error = NULL;
  g_autoptr(GBytes) said = ts_spawn_watched(
      (const char *[]){"ptxas", "-arch=sm_100a", path, "-o", image, NULL}, 600, &error);
  ck_assert_msg(said, "%s", error->message);
}

START_TEST(a_full_log_keeps_whole_clusters_or_says_that_it_is_cut) {
  const char *path = "../../data/kernels/transpose.json";
  g_autoptr(TsKernelLaunch) whole = measure_on_model(path, TS_MAX_LOGGED);
  int64_t clusters = whole->measurement->n_clusters;
  ck_assert_int_gt(clusters, 1);
  int each = (int)(whole->measurement->n_requests / clusters);
  g_autoptr(TsKernelLaunch) some = measure_on_model(path, each + 1);
  g_autoptr(TsKernelCheck) fewer = ts_kernel_check_new(some, 0, NULL);
  ck_assert_int_eq(some->measurement->n_requests, each);
  assert_contains(fewer->summary, "The addresses agree. The log has 1 of ");
  g_autoptr(TsKernelLaunch) part = measure_on_model(path, each / 2);
  g_autoptr(TsKernelCheck) cut = ts_kernel_check_new(part, 0, NULL);
  ck_assert(part->measurement->is_cut && cut->addresses_match == TS_MATCH_UNCHECKED);
}

static const struct {
  const char *name, *match;
  int status;
  const char *text;
} traces[] = {
    {"cuda-transpose", "same", 0, "the same at 8 of 8 instructions, in 64 requests"},
    {"distributed-memory", "same", 0, "The outputs agree. The addresses agree."},
    {"mixed-spaces", "same", 0, "The outputs agree. The addresses agree."},
    {"move-matrices", "same", 0, "The outputs agree. The addresses agree."},
    {"attention-sm90", "allowed", 0, "The outputs differ only as PTX allows. The addresses agree."},
    {"spin-lock", "allowed", 0, "atom.shared.cas.b32 at PTX line 1744: Each thread repeats"},
    {"wmma", "unchecked", 0, "Not all addresses can be compared."},
    {"fault-no-barrier", "different", 1, "DIFFERS    448 of 1024 elements of Y differ"},
};

static JsonObject *report_of(const Run *run) {
  g_autoptr(JsonNode) root = parse_json(run->out);
  return json_node_dup_object(root);
}

START_TEST(an_h100_is_compared) {
  g_autofree char *path = g_strconcat(CASES "measured/", traces[_i].name, ".json", NULL);
  g_autofree char *contents = read_file(path);
  g_auto(Run) text = run_cli(contents, (const char *[]){"trace", "-", NULL});
  ck_assert_int_eq(text.status, traces[_i].status);
  assert_contains(text.out, "Measured on NVIDIA H100 80GB HBM3, driver 580.178.04\n");
  assert_contains(text.out, traces[_i].text);
  g_auto(Run) json = cli("trace", path, "--json");
  g_autoptr(JsonObject) report = report_of(&json);
  ck_assert_str_eq(member(report, "source"), "measured");
  ck_assert_str_eq(member(report, "match"), traces[_i].match);
  ck_assert_int_eq(json_object_get_int_member(report, "mismatches"), traces[_i].status);
}

/* expected.json has them from another program's log. */
START_TEST(wavefronts_are_counted_from_the_measured_addresses) {
  g_autofree char *text = read_file(CASES "kernels/attention-sm90/expected.json");
  g_autoptr(JsonNode) expected = parse_json(text);
  JsonObject *lines = json_object_get_object_member(json_node_get_object(expected), "lines");
  g_auto(Run) run = cli("kernel", CASES "measured/attention-sm90.json", "--json");
  g_autoptr(JsonObject) report = report_of(&run);
  ck_assert_str_eq(member(report, "source"), "measured");
  JsonArray *accesses = json_object_get_array_member(report, "accesses");
  guint found = 0;
  for (guint i = 0; i < json_array_get_length(accesses); i++) {
    JsonObject *access = json_array_get_object_element(accesses, i);
    g_autofree char *line = g_strdup_printf("%" PRId64, json_object_get_int_member(access, "line"));
    if (json_object_has_member(lines, line) && ++found)
      ck_assert_int_eq(json_object_get_int_member(access, "wavefronts"),
                       json_array_get_int_element(json_object_get_array_member(lines, line), 0));
  }
  ck_assert_uint_eq(found, json_object_get_size(lines));
}

START_TEST(only_what_a_gpu_logged_is_called_measured) {
  g_autoptr(TsKernelLaunch) launch = measure_on_model("kernels/cuda-transpose", TS_MAX_LOGGED);
  g_autoptr(GBytes) file = ts_kernel_trace_write(launch, launch->measurement, NULL);
  g_autofree char *path = write_file("model.trace", g_bytes_get_data(file, NULL));
  const char *paths[] = {path, CASES "measured/wmma.json"};
  for (int i = 0; i < 2; i++) {
    g_auto(Run) run = cli("kernel", paths[i], "--json");
    g_autoptr(JsonObject) report = report_of(&run);
    ck_assert_str_eq(member(report, "source"), "simulated");
    ck_assert_str_eq(member(json_object_get_object_member(report, "comparison"), "source"),
                     i ? "measured" : "simulated");
  }
  ck_assert(ts_is_kernel_path(path));
}

static const struct {
  const char *old, *new, *message;
} damages[] = {
    {"\"version\": 1", "\"version\": 2", "a newer Tilescope is needed"},
    {"H100", "B200", "do not match its checksum"},
    {"\"count\": 64", "\"count\": 63", "do not match its checksum"},
    {"\"sha256\"", "\"sum\"", "\"sha256\" is missing"},
    {"\n}\n", "", "it is truncated"},
    {"\n", "\r\n\t", NULL},
};

START_TEST(a_damaged_trace_is_refused) {
  g_autofree char *contents = read_file(transpose);
  g_autoptr(GString) text = g_string_new(contents);
  ck_assert(g_string_replace(text, damages[_i].old, damages[_i].new, 0));
  g_auto(Run) run = run_cli(text->str, (const char *[]){"trace", "-", NULL});
  ck_assert_int_eq(run.status, damages[_i].message ? 2 : 0);
  assert_contains(run.err, damages[_i].message ? damages[_i].message : "");
}

START_TEST(a_request_that_no_gpu_could_make_is_refused) {
  g_autoptr(TsKernelLaunch) launch = open_case("measured/cuda-transpose.json");
  TsLogged *request = launch->measurement->requests;
  request->cta += _i == 0;
  request->warp += _i == 1 ? 8 : 0;
  request->site = _i == 2 ? 0 : request->site;
  request->at[5] += _i == 3;
  g_autoptr(GBytes) file = ts_kernel_trace_write(launch, launch->measurement, NULL);
  g_autoptr(GError) error = NULL;
  ck_assert(!ts_kernel_launch_read("trace.json", file, NULL, NULL, NULL, &error));
  assert_contains(error->message, "request 0 does not suit its kernel");
}

/* With a checksum that matches, as another program's writer would give it. */
START_TEST(a_result_of_no_tensor_is_refused) {
  g_autoptr(TsKernelLaunch) launch = open_case("measured/cuda-transpose.json");
  TsGlobalBuffer *output = (TsGlobalBuffer *)&launch->launch.buffers[1];
  ck_assert_str_eq(output->name, "Y");
  output->name = "Z";
  g_autoptr(GBytes) file = ts_kernel_trace_write(launch, launch->measurement, NULL);
  g_autoptr(GError) error = NULL;
  ck_assert(!ts_kernel_launch_read("trace.json", file, NULL, NULL, NULL, &error));
  assert_contains(error->message, "a tensor that its launch lacks");
}

/* The kernel may round otherwise on a GPU, and it leaves huge values in the other two elements. */
START_TEST(what_a_kernel_leaves_alone_excuses_no_difference) {
  g_autofree char *path = write_file(
      "root.ptx", ".version 8.0\n.target sm_80\n.address_size 64\n.entry root(.param .u64 to) {\n"
                  ".reg .b64 p; .reg .f32 x; ld.param.u64 p, [to]; sqrt.approx.f32 x, 4.0;\n"
                  "st.global.f32 [p], x; }");
  TsLaunchOptions options = {.grid = "1",
                             .block = "1",
                             .tensors = (char *[]){"Y=f32:3:1e30", NULL},
                             .arguments = (char *[]){"Y", NULL}};
  g_autoptr(TsKernelLaunch) launch = ts_kernel_launch_open(path, &options, NULL);
  float after[] = {_i ? 2.5F : 2.000001F, 1e30F, 2e30F};
  memcpy(launch->launch.buffers->bytes + 2 * sizeof *after, &after[2], sizeof *after);
  launch->measurement =
      &(TsMeasurement){.outputs = (const uint8_t *[]){(uint8_t *)after}, .unlogged = ""};
  g_autoptr(TsKernelCheck) check = ts_kernel_check_new(launch, 0, NULL);
  ck_assert_int_eq(check->match, _i ? TS_MATCH_DIFFERENT : TS_MATCH_ALLOWED);
}

START_TEST(an_output_that_was_not_kept_does_not_agree) {
  g_autoptr(TsKernelLaunch) launch = open_case("measured/cuda-transpose.json");
  TsMeasurement partial = *launch->measurement;
  partial.is_unknown = (bool[]){true, false}; /* the simulation leaves this one alone */
  launch->measurement = &partial;
  g_autoptr(TsKernelCheck) check = ts_kernel_check_new(launch, 0, NULL);
  ck_assert_int_eq(check->match, TS_MATCH_UNCHECKED);
}

START_TEST(a_trace_keeps_its_launch) {
  g_auto(Run) changed = cli("kernel", transpose, "--grid", "2");
  assert_contains(changed.err, "cannot be changed");
  g_auto(Run) plain = cli("trace", CASES "kernels/cuda-transpose");
  assert_contains(plain.err, "has not been measured");
  ck_assert(changed.status == 2 && plain.status == 2);
}

START_TEST(a_trace_lies_only_over_its_own_launch) {
  static const char *const problems[] = {NULL, "another launch", "other PTX"};
  TsKernelSetup setup = {_i < 2 ? CASES "kernels/cuda-transpose" : "example:transpose",
                         {.tensors = _i == 1 ? (char *[]){"X=f32:32x32:1", NULL} : NULL},
                         .trace = (char *)transpose};
  g_autoptr(TsKernelRun) run = ts_kernel_run_new(&setup, NULL, NULL);
  ck_assert(run->report->is_measured == !problems[_i] && !run->report->check == !!problems[_i]);
  if (problems[_i])
    assert_contains(run->trace_error, problems[_i]);
}

static const struct {
  const char *example, *trace;
  TsMatch match;
} examples[] = {
    {"example:transpose", "example:transpose-h100", TS_MATCH_SAME},
    {"example:bug-1", "example:bug-1-h100", TS_MATCH_DIFFERENT},
};

/* After a change to such an example, measure it again with tilescope-probe run. */
START_TEST(a_shipped_trace_is_of_its_example) {
  TsKernelSetup setup = {(char *)examples[_i].example, .trace = (char *)examples[_i].trace};
  g_autoptr(TsKernelRun) run = ts_kernel_run_new(&setup, NULL, NULL);
  ck_assert_msg(!run->trace_error, "%s", run->trace_error);
  ck_assert_int_eq(run->report->check->match, examples[_i].match);
}

static void add(TCase *tests) {
  g_autofree char *ptxas = g_find_program_in_path("ptxas");
  add_table_test(tests, the_log_has_what_the_simulator_sees, launches);
  tcase_add_loop_test(tests, logging_code_assembles_for_blackwell, 0, ptxas ? N_BLACKWELL : 0);
  tcase_add_test(tests, a_full_log_keeps_whole_clusters_or_says_that_it_is_cut);
  tcase_add_loop_test(tests, a_large_grid_is_compared_only_on_request, 0, 2);
  add_table_test(tests, an_h100_is_compared, traces);
  tcase_add_test(tests, wavefronts_are_counted_from_the_measured_addresses);
  tcase_add_test(tests, only_what_a_gpu_logged_is_called_measured);
  add_table_test(tests, a_damaged_trace_is_refused, damages);
  tcase_add_loop_test(tests, a_request_that_no_gpu_could_make_is_refused, 0, 4);
  tcase_add_test(tests, a_result_of_no_tensor_is_refused);
  tcase_add_loop_test(tests, what_a_kernel_leaves_alone_excuses_no_difference, 0, 2);
  tcase_add_test(tests, an_output_that_was_not_kept_does_not_agree);
  tcase_add_test(tests, a_trace_keeps_its_launch);
  tcase_add_loop_test(tests, a_trace_lies_only_over_its_own_launch, 0, 3);
  add_table_test(tests, a_shipped_trace_is_of_its_example, examples);
}

int main(void) { return run_tests("measure", add); }
