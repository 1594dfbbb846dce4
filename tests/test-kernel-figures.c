/* The figures of a kernel's lines, tiles and faults. Expected cells come from the kernels' source.
 */
#include "document/kernel-focus.h"
#include "document/slide.h"
#include "kernel/measure.h"
#include "support.h"

#include <gio/gio.h>

#define CASES TS_SOURCE_DIR "/tests/cases/kernels/"

static TsEvaluation *evaluate(const char *path, TsKernelView view, const TsEvaluation *previous) {
  return ts_evaluation_run(&(TsInput){.page = TS_PAGE_KERNEL, .kernel = {{(char *)path}, view}},
                           previous);
}

static TsScene *draw(TsEvaluation *evaluation) {
  g_autoptr(GError) error = NULL;
  TsScene *scene = ts_evaluation_draw(evaluation, &(TsDisplay){{.views = TS_VIEW_BOTH}},
                                      &ts_theme_light, &error);
  ck_assert_msg(scene, "%s", error->message);
  return scene;
}

/* The name of the first line of the main source that has @text. */
static char *line_with(const TsKernelRun *run, const char *text) {
  const char *source = run->files[1].text, *found = strstr(source, text);
  ck_assert_ptr_nonnull(found);
  int line = 1;
  for (; source < found; source++)
    line += *source == '\n';
  return ts_kernel_line_name(run, (TsKernelLine){1, line});
}

static int64_t byte_of(const TsPlot *plot, int group) {
  const TsMapping *mapping = plot->part->mapping;
  return ts_mapping_at(mapping, plot->spotlight->numbers[plot->spotlight->groups[group].first]) *
         mapping->dtype.bits / 8;
}

/* Lane i reads row i of 32 floats: all in one bank, and under each fix in 32. */
START_TEST(a_line_shows_its_lanes_with_and_without_the_fix) {
  g_autoptr(TsEvaluation) first = evaluate("example:transpose", (TsKernelView){0}, NULL);
  g_autofree char *line = line_with(first->run, "= tile[");
  g_autoptr(TsEvaluation) evaluation =
      evaluate("example:transpose", (TsKernelView){.line = line, .fix = _i}, first);
  ck_assert_ptr_eq(evaluation->run, first->run);
  g_autoptr(TsScene) scene = draw(evaluation);
  const TsPlot *plot = ts_scene_plot(scene, 1);
  ck_assert_int_eq(plot->spotlight->n_groups, TS_WARP);
  uint32_t banks = 0;
  for (int lane = 0; lane < TS_WARP; lane++) {
    ck_assert_int_eq(ts_mapping_coordinate(plot->part->mapping, plot->spotlight->numbers[lane], 0),
                     lane);
    banks |= 1U << byte_of(plot, lane) / 4 % 32;
  }
  ck_assert_int_eq(__builtin_popcount(banks), _i ? 32 : 1);
  assert_contains(scene->subtitle, _i ? "no conflict" : "32 wavefronts against 1");
  assert_contains(scene->title, _i ? "predicted" : "simulated");
}

static const char *const kernels[] = {
    "example:padded",       "example:ampere",       "example:blackwell",
    CASES "cuda-sgemm",     CASES "cuda-mma-plain", CASES "attention-sm80",
    CASES "transpose-sm90", CASES "scaled-sm100",   CASES "fault-no-barrier"};

/* Whatever it is drawn on, a lane is in the bank of its real address. */
START_TEST(every_line_draws_its_lanes_in_their_banks) {
  g_autoptr(TsEvaluation) first = evaluate(kernels[_i], (TsKernelView){0}, NULL);
  const TsKernelRun *run = first->run;
  int n_lit = 0;
  for (int file = 1; file >= 0; file--)
    for (int number = 1; number <= run->files[file].n_lines; number += file ? 1 : 7) {
      const TsLineFacts *facts = &run->files[file].lines[number];
      if (!facts->shared.requests && !(file && facts->n_sites))
        continue;
      g_autofree char *line = ts_kernel_line_name(run, (TsKernelLine){file, number});
      g_autoptr(TsEvaluation) evaluation =
          evaluate(kernels[_i], (TsKernelView){.line = line}, first);
      const TsSiteSample *sample = evaluation->focus->sample;
      ck_assert(sample || !facts->shared.requests);
      if (evaluation->focus->is_machine)
        continue;
      g_autoptr(TsScene) scene = draw(evaluation);
      const TsPlot *plot = ts_scene_plot(scene, 0);
      for (int i = 0; sample && i < plot->spotlight->n_groups; i++) {
        int lane = __builtin_ctz(plot->spotlight->groups[i].lanes);
        if (!plot->spotlight->groups[i].count)
          continue;
        ck_assert_int_eq(byte_of(plot, i) % 128, sample->addresses.at[lane] % 128);
        n_lit++;
      }
    }
  ck_assert(n_lit > 0 || !run->report->shared.count);
}

/* bug-3 reads a stage that its cp.async has not been waited for. */
START_TEST(a_race_shows_the_write_and_then_the_read) {
  g_autoptr(TsEvaluation) evaluation = evaluate("example:bug-3", (TsKernelView){.fault = 1}, NULL);
  g_autoptr(TsScene) scene = draw(evaluation);
  const TsPlot *write = ts_scene_plot(scene, 0), *read = ts_scene_plot(scene, 1);
  assert_contains(write->heading, "Written at");
  assert_contains(read->heading, "Read at");
  assert_contains(write->caption, "cp.async");
  assert_contains(read->caption, "a part: ldmatrix.x4");
  /* 32 lanes of 8 halves each. */
  ck_assert_int_eq(write->spotlight->count, 256);
  ck_assert_int_eq(read->spotlight->count, 256);
  const TsMapping *mapping = read->part->mapping;
  int n_common = 0;
  for (int64_t element = 0; element < mapping->size; element++) {
    int64_t target = ts_mapping_at(mapping, element);
    bool is_outlined = false;
    for (int i = 0; i < read->notes->n_queries; i++)
      is_outlined |= ts_query_matches(&read->notes->queries[i], mapping, element, target);
    ck_assert(is_outlined == (ts_spotlight_has(write->spotlight, target) &&
                              ts_spotlight_has(read->spotlight, target)));
    n_common += is_outlined;
  }
  ck_assert_int_gt(n_common, 0);
}

#define FAR_LOAD                                                                                   \
  ".entry k() { .reg .b32 t; mov.b32 t, 570; tcgen05.ld.sync.aligned.32x32b.x1.b32 {t}, [t]; }"

/* Nothing is allocated, and only sm_107 has such a column. */
START_TEST(a_fault_is_drawn_past_column_511) {
  g_autofree char *ptx =
      g_strdup_printf(".version 9.4\n.target %s\n" FAR_LOAD, _i ? "sm_107a" : "sm_100a");
  g_free(write_file("far.ptx", ptx));
  g_autofree char *path =
      write_file("far.json", "{\"format\": \"tilescope-launch\", \"version\": 1, \"ptx\": "
                             "\"far.ptx\", \"grid\": [1], \"block\": [32], \"arguments\": []}");
  g_autoptr(TsEvaluation) evaluation = evaluate(path, (TsKernelView){.fault = 1}, NULL);
  g_autoptr(TsScene) scene = draw(evaluation);
  ck_assert_int_eq(scene->machine == NULL, _i);
  if (_i)
    ck_assert_int_eq(ts_scene_plot(scene, 0)->part->mapping->size, INT64_C(128) * 576);
}

START_TEST(every_fault_has_a_picture_and_marks_its_lines) {
  g_autofree char *path = g_strdup_printf("example:bug-%d", _i);
  g_autoptr(TsEvaluation) evaluation = evaluate(path, (TsKernelView){.fault = 1}, NULL);
  g_autoptr(TsScene) scene = draw(evaluation);
  assert_contains(scene->machine ? scene->subtitle : scene->title,
                  scene->machine ? "Simulated" : "simulated");
  const TsKernelRun *run = evaluation->run;
  const TsFault *fault = evaluation->focus->fault;
  ck_assert_int_eq(ts_kernel_line_facts(run, evaluation->focus->line)->fault, 1);
  if (fault->other_site >= 0)
    ck_assert_int_eq(
        ts_kernel_line_facts(run, ts_kernel_site_line(run, fault->other_site, false))->fault, 1);
}

START_TEST(a_lane_that_the_gpu_had_elsewhere_is_marked_on_both_sides) {
  g_autoptr(TsKernelLaunch) launch =
      ts_kernel_open(CASES "../measured/cuda-transpose.json", NULL, NULL);
  TsLogged *request = launch->measurement->requests;
  uint32_t real = request->at[5] - TS_SHARED_START;
  request->at[5] += 3 * 128;
  g_autoptr(GBytes) file = ts_kernel_trace_write(launch, launch->measurement, NULL);
  g_autofree char *path = write_file("moved.json", g_bytes_get_data(file, NULL));
  g_autofree char *line = g_strdup_printf("%d", launch->kernel->instructions[request->site].line);
  g_autoptr(TsEvaluation) evaluation = evaluate(path, (TsKernelView){.line = line}, NULL);
  g_autoptr(TsScene) scene = draw(evaluation);
  assert_contains(scene->subtitle, "Measured on NVIDIA H100");
  for (int side = 0; side < 2; side++) {
    const TsPlot *plot = ts_scene_plot(scene, side);
    ck_assert_str_eq(plot->heading, side ? "Simulated" : "Measured");
    for (int lane = 0; lane < TS_WARP; lane++)
      ck_assert(plot->spotlight->groups[lane].is_wrong == (lane == 5));
    ck_assert_int_eq(byte_of(plot, 5), real + (side ? 0 : 3 * 128));
  }
}

static const struct {
  const char *path;
  TsKernelView view;
  const char *message;
} refusals[] = {
    {"example:nothing", {0}, "there is no example 'nothing'; there are ampere, "},
    {"example:index", {0}, "there is no example 'index'"},
    {"example:transpose", {.tile = "Z"}, "no tile is called 'Z'; the run has X.shared:"},
    {"example:transpose",
     {.line = "other.cu:3"},
     "no instruction of the kernel comes from 'other.cu'"},
    {"example:transpose", {.line = "three"}, "a line is FILE:NUMBER"},
    {"example:transpose", {.fault = 1}, "the run has no fault 1"},
    {"example:padded", {.tile = "A", .fix = 1}, "there is no fix 1"},
    {CASES "sum.cu", {0}, "a saved file does not start nvcc"},
};

START_TEST(what_the_run_lacks_is_named) {
  g_autoptr(TsEvaluation) evaluation = evaluate(refusals[_i].path, refusals[_i].view, NULL);
  g_autoptr(GError) error = NULL;
  ck_assert(!ts_evaluation_check(evaluation, &error));
  assert_contains(error->message, refusals[_i].message);
}

START_TEST(a_slide_keeps_its_kernel_but_not_the_right_to_compile) {
  TsSlide slide = {{.page = TS_PAGE_KERNEL,
                    .kernel = {{"a b.cu",
                                {"k", "2,2", "128", "2", "64", (char *[]){"A=f16:8x8", NULL},
                                 (char *[]){"A", "4", NULL}, "sm80", (char *[]){"-DN=1", NULL}},
                                {1, 0, 3},
                                "run.json",
                                .may_compile = true},
                               {"A.shared", "a b.cu:4", 2, 1, "A:1,2"}}}};
  g_autoptr(JsonBuilder) json = json_builder_begin_object(json_builder_new());
  ts_slide_write(&slide, json);
  g_autoptr(JsonNode) root = json_builder_get_root(json_builder_end_object(json));
  g_auto(TsSlide) read = {0};
  ck_assert(ts_slide_check_keys(json_node_get_object(root), NULL));
  ck_assert(ts_slide_read(&read, json_node_get_object(root), NULL));
  ck_assert(ts_input_same_place(&read.input, &slide.input));
  ck_assert(!read.input.kernel.setup.may_compile);
}

START_TEST(a_workspace_or_a_lesson_finds_the_kernel_beside_it) {
  g_autofree char *link = scratch_path("beside"), *figure = scratch_path("beside.pdf");
  g_autoptr(GFile) folder = g_file_new_for_path(link);
  ck_assert(g_file_make_symbolic_link(folder, CASES "cuda-transpose", NULL, NULL));
  g_autofree char *workspace =
      write_file("beside.tilescope", "{\"format\": \"tilescope-workspace\", \"version\": 2, "
                                     "\"tabs\": [{\"kernel\": {\"file\": \"beside\"}}]}");
  g_auto(Run) drawn = cli("render", workspace, "-o", figure);
  ck_assert_msg(!drawn.status, "%s", drawn.err);
  g_autofree char *lesson =
      write_file("beside.json",
                 "{\"format\": \"tilescope-lesson\", \"version\": 2, \"title\": \"T\", "
                 "\"summary\": \"S\", \"steps\": [{"
                 "\"title\": \"T\", \"text\": \"T\", \"show\": {\"kernel\": {\"file\": \"beside\", "
                 "\"tile\": \"X\"}},"
                 "\"question\": {\"answer\": \"0,0\", \"hint\": \"H\", \"explanation\": \"E\"}}]}");
  g_auto(Run) told = cli("learn", lesson);
  ck_assert_msg(!told.status, "%s", told.err);
}

static void add(TCase *tests) {
  tcase_add_loop_test(tests, a_line_shows_its_lanes_with_and_without_the_fix, 0, 3);
  tcase_add_loop_test(tests, every_line_draws_its_lanes_in_their_banks, 0, G_N_ELEMENTS(kernels));
  tcase_add_test(tests, a_race_shows_the_write_and_then_the_read);
  tcase_add_loop_test(tests, a_fault_is_drawn_past_column_511, 0, 2);
  tcase_add_loop_test(tests, every_fault_has_a_picture_and_marks_its_lines, 1, 8);
  tcase_add_loop_test(tests, what_the_run_lacks_is_named, 0, G_N_ELEMENTS(refusals));
  tcase_add_test(tests, a_lane_that_the_gpu_had_elsewhere_is_marked_on_both_sides);
  tcase_add_test(tests, a_workspace_or_a_lesson_finds_the_kernel_beside_it);
  tcase_add_test(tests, a_slide_keeps_its_kernel_but_not_the_right_to_compile);
}

int main(void) { return run_tests("kernel-figures", add); }
