/* The Kernel page. Expected lines and layouts are read off the kernels' sources, and costs are
 * those of tests/cases/kernels' expected.json. */
#include "app/kernel/ts-code-view.h"
#include "document/kernel-run.h"
#include "driver.h"
#include "kernel/measure.h"

#include <glib/gstdio.h>
#include <utime.h>

#define CASES TS_SOURCE_DIR "/tests/cases/kernels/"
#define EXAMPLES TS_SOURCE_DIR "/data/kernels/"
#define INSPECTOR find_part("TsKernelInspector")

static const TsEvaluation *evaluation(void) { return ts_session_get_evaluation(session); }
static const TsKernelView *view(void) { return &ts_session_get_input(session)->kernel.view; }
static TsCodeView *code(const char *name) { return TS_CODE_VIEW(find_named(name)); }
static TsCodeView *source(void) { return code("Source code"); }

/* Its middle, in the view's coordinates. */
static int find_line(TsCodeView *text, int line) {
  GtkTextIter iter;
  int y, height;
  gtk_text_buffer_get_iter_at_line(gtk_text_view_get_buffer(GTK_TEXT_VIEW(text)), &iter, line - 1);
  gtk_text_view_get_line_yrange(GTK_TEXT_VIEW(text), &iter, &y, &height);
  gtk_text_view_buffer_to_window_coords(GTK_TEXT_VIEW(text), GTK_TEXT_WINDOW_WIDGET, 0,
                                        y + height / 2, NULL, &y);
  return height ? y : -1;
}

static bool is_in_sight(TsCodeView *text, int line) {
  return find_line(text, line) > 0 &&
         find_line(text, line) < gtk_widget_get_height(GTK_WIDGET(text));
}

static void click_line(TsCodeView *text, int line) {
  wait_until((settle(), is_in_sight(text, line)));
  point_at(GTK_WIDGET(text), 50, find_line(text, line));
  xdo("click 1");
}

static void on_clipboard_read(GObject *clipboard, GAsyncResult *result, gpointer text) {
  *(char **)text = gdk_clipboard_read_text_finish(GDK_CLIPBOARD(clipboard), result, NULL);
}

/* The copied function must give the offsets of @expected, over a square tile of @size. */
static void assert_copied(int size, const char *expected) {
  static char *copied;
  gdk_clipboard_read_text_async(gtk_widget_get_clipboard(ROOT), NULL, on_clipboard_read, &copied);
  wait_until(copied);
  assert_contains(copied, "(int row, int column) { return ");
  const char *body = strstr(copied, "return ") + strlen("return ");
  g_autofree char *ours =
      g_strdup_printf("(row:%d, column:%d) -> %.*s", size, size, (int)strcspn(body, ";"), body);
  g_autofree char *theirs = g_strdup_printf("(row:%d, column:%d) -> %s", size, size, expected);
  g_autofree char *a = offsets_of_text(ours), *b = offsets_of_text(theirs);
  ck_assert(g_str_equal(a, b));
}

static void copy_file(const char *from, const char *name) {
  g_autofree char *text = read_file(from);
  g_free(write_file(name, text));
}

/* Its label may have the same name. */
static GtkWidget *entry(const char *name) {
  GtkWidget *found = find_named(name);
  ck_assert_msg(found, "there is no field '%s'", name);
  return GTK_IS_LABEL(found) ? gtk_widget_get_next_sibling(found) : found;
}

static void fill_in(const char *name, const char *text) {
  gtk_editable_set_text(GTK_EDITABLE(entry(name)), text);
  gtk_widget_grab_focus(entry(name));
}

static const char *field(const char *name) {
  return gtk_editable_get_text(GTK_EDITABLE(entry(name)));
}

START_TEST(three_clicks_lead_from_the_red_line_to_its_fix) {
  open_all(CASES "cuda-mma-plain");
  ck_assert(shows_page("kernel") && find_label(ROOT, "Simulated"));
  ck_assert_str_eq(ts_code_view_get_badge(source(), 56), "4096/512");
  click_line(source(), 56);
  ck_assert_ptr_nonnull(find_label(ROOT, "they collide in banks 0-3"));
  click_named("Show: 128-byte swizzle");
  ck_assert_ptr_null(find_label(ROOT, "they collide"));
  ck_assert_ptr_nonnull(ts_scene_plot(ts_session_get_scene(session), 0)->spotlight);
  click_named("Copy as code: 128-byte swizzle");
  /* chunk_address() of kernels.cu, as cuda-mma-swizzled has it. */
  assert_copied(64, "row*64 + (column/8 ^ (row & 7))*8 + column%8");
}

START_TEST(the_keyboard_alone_does_it_in_a_small_window) {
  gtk_window_set_default_size(GTK_WINDOW(window), 1024, 600);
  wait_until(gtk_widget_get_width(ROOT) <= 1024);
  xdo("key alt+5");
  ck_assert(shows_page("kernel") && !is_on("show-catalog"));
  xdo("key ctrl+l ctrl+End Up Up Return");
  ck_assert_str_eq(view()->line, "transpose.cu:17");
  xdo("key alt+7 space");
  ck_assert_int_eq(view()->fix, 1);
  xdo("key Tab space");
  assert_copied(32, "row*32 + (column ^ row)");
  xdo("key alt+4");
  ck_assert(shows_page("learn"));
}

START_TEST(a_source_line_and_its_ptx_lead_to_each_other) {
  open_all(CASES "cuda-transpose");
  xdo("key ctrl+g");
  gtk_widget_activate_action(GTK_WIDGET(source()), "code.show", "s", "both");
  settle();
  /* The first load of that source line is at line 169 of the PTX. */
  ck_assert(ts_code_view_is_lit(source(), 12) && ts_code_view_is_lit(code("PTX code"), 169));
  ck_assert_str_eq(ts_code_view_get_badge(code("PTX code"), 169), "256/8");
  xdo("key alt+Left");
  ck_assert(!ts_code_view_is_lit(source(), 12));
  click_line(code("PTX code"), 169);
  ck_assert_str_eq(view()->line, "169");
  ck_assert(ts_code_view_is_lit(source(), 12));
}

START_TEST(merged_loads_and_both_lines_of_a_race_are_marked) {
  open_all(CASES "cuda-sgemm");
  assert_contains(ts_code_view_get_badge(source(), 25), "merged");
  open_all("example:bug-1");
  ck_assert_str_eq(ts_code_view_get_badge(source(), 18), "race");
  ck_assert_str_eq(ts_code_view_get_badge(source(), 24), "race");
  click_label("Race at bug-1.cu:18");
  ck_assert(ts_code_view_is_lit(source(), 18) && ts_code_view_is_lit(source(), 24));
  ck_assert(evaluation()->focus->fault && !evaluation()->focus->is_machine);
}

/* The store is unrolled, and the run goes on after it. */
START_TEST(a_fault_with_no_figure_shows_its_step_of_the_machine) {
  open_all("example:bug-7");
  xdo("key ctrl+g");
  ck_assert_ptr_nonnull(find_label(find_part("TsPlayer"), "st.global moves C"));
  ck_assert(ts_code_view_is_lit(source(), 72));
}

START_TEST(a_buffer_opens_in_banks_with_the_kernels_own_lanes) {
  open_all(CASES "cuda-mma-plain");
  click_named("A in shared memory");
  ck_assert(ts_code_view_is_lit(source(), 52));
  act("open-in::banks");
  wait_until(find_label(ROOT, "32 wavefronts"));
  const TsBanksInput *banks = &ts_session_get_input(session)->banks;
  ck_assert(g_str_equal(banks->ops[TS_READER], "ldmatrix.x4") && banks->threads[TS_READER]);
  xdo("key alt+5");
  ck_assert(g_str_has_prefix(view()->tile, "A.shared"));
  ck_assert_ptr_nonnull(ts_scene_plot(ts_session_get_scene(session), 0)->spotlight);
  xdo("key ctrl+b");
  ck_assert(shows_page("compare") && evaluation()->relation);
}

START_TEST(a_form_asks_for_what_the_ptx_does_not_say) {
  open_all(EXAMPLES "transpose.ptx");
  ck_assert(!evaluation()->run && find_label(ROOT, "does not say how it is launched"));
  ck_assert_str_eq(field("Block"), "32,8");
  ck_assert_str_eq(field("Tensor X"), "f32:128x128:random");
  ck_assert_str_eq(field("Tensor Y"), "f32:128x128");
  fill_in("Tensor X", "f33:128x128");
  xdo("key Return");
  ck_assert(gtk_widget_has_css_class(entry("Tensor X"), "error"));
  fill_in("Tensor X", "f32:128x128:random");
  fill_in("Grid", "many");
  xdo("key Return");
  ck_assert(gtk_widget_has_css_class(entry("Grid"), "error"));
  ck_assert_str_eq(field("Argument N"), "128");
  fill_in("Grid", "4,4");
  fill_in("CTA", "3,1");
  xdo("key Return");
  ck_assert_int_eq(evaluation()->run->report->cta[0], 3);
  ck_assert_str_eq(ts_code_view_get_badge(source(), 17), "1024/32");

  g_autofree char *path = scratch_path("saved.json");
  click_label("Save Launch");
  save_in_chooser("Save Launch", path);
  g_auto(Run) run = cli("kernel", path);
  assert_contains(run.out, "16 CTAs of 256 threads");
}

START_TEST(a_field_overrides_a_launch_file_and_keeps_its_tensors_file) {
  open_all(CASES "cuda-transpose");
  g_autofree char *flat = g_strconcat("f32:1024", strrchr(field("Tensor X"), ':'), NULL);
  fill_in("Tensor X", flat);
  xdo("key Return");
  ck_assert(!evaluation()->run_error && evaluation()->run->launch->launch.buffers[0].rank == 1);
  fill_in("Tensor X", "");
  xdo("key Return");
  ck_assert(g_str_has_prefix(field("Tensor X"), "f32:32x32:"));
}

START_TEST(a_triton_folder_asks_by_its_parameters_names) {
  g_autofree char *folder = scratch_path("cache");
  g_mkdir(folder, 0700);
  copy_file(EXAMPLES "transpose.ptx", "cache/transpose.ptx");
  g_free(write_file("cache/transpose.json", "{\"num_warps\": 1, \"shared\": 0}"));
  g_free(write_file("cache/transpose.ttir",
                    "tt.func public @transpose(%x: !tt.ptr<f32>, %y: !tt.ptr<f32>, %n: i32)"));
  open_all(folder);
  fill_in("Tensor x", "32x32");
  fill_in("Argument n", "32");
  xdo("key ctrl+Return");
  ck_assert_uint_eq(evaluation()->run->launch->launch.buffers[0].size, sizeof(float) * 32 * 32);
  /* Its source is not there. */
  ck_assert(!evaluation()->run_error && code("PTX code") && find_label(ROOT, "was not found"));
}

/* write_file() replaces a file, as most editors do. */
START_TEST(a_changed_file_runs_again_and_an_error_keeps_the_last_run) {
  copy_file(CASES "kernels.cu", "kernels.cu");
  copy_file(CASES "cuda-transpose/kernel.ptx", "watched.ptx");
  g_autofree char *path = write_file(
      "watched.json", "{\"format\": \"tilescope-launch\", \"version\": 1, \"ptx\": "
                      "\"watched.ptx\", \"kernel\": \"transpose\","
                      " \"grid\": [1], \"block\": [32, 8], \"arguments\": [\"X\", \"X\"],"
                      " \"tensors\": {\"X\": {\"dtype\": \"f32\", \"shape\": [32, 32]}}}");
  open_all(path);
  xdo("key ctrl+g");
  act("show-fix(1)");
  settle();
  g_free(write_file("watched.ptx", "not PTX"));
  wait_until(find_label(ROOT, "This is the last good run"));
  ck_assert_str_eq(ts_code_view_get_badge(source(), 12), "1024/32");
  xdo("key ctrl+t alt+1");
  copy_file(CASES "cuda-transpose-padded/kernel.ptx", "watched.ptx");
  xdo("key ctrl+Tab");
  wait_until(evaluation()->run && !evaluation()->run_error);
  ck_assert_str_eq(ts_code_view_get_badge(source(), 12), "32");
  ck_assert(ts_code_view_is_lit(source(), 12) && !find_label(ROOT, "last good run"));
  ck_assert(!find_label(ROOT, "newer than its PTX"));
  g_autofree char *ptx = scratch_path("watched.ptx");
  ck_assert_int_eq(g_utime(ptx, &(struct utimbuf){1, 1}), 0);
  copy_file(CASES "kernels.cu", "kernels.cu");
  wait_until(find_label(ROOT, "newer than its PTX"));
}

/* It leaves the file "compiled", and gives the example's PTX. */
static char *install_stand_in_for_nvcc(void) {
  char *mark = scratch_path("compiled");
  g_unlink(mark);
  g_autofree char *script =
      g_strdup_printf("#!/bin/sh\n: >'%s'\ncp '" EXAMPLES "transpose.ptx' \"$5\"\n", mark);
  g_autofree char *nvcc = write_file("nvcc", script), *folder = g_path_get_dirname(nvcc);
  g_autofree char *path = g_strconcat(folder, ":", g_getenv("PATH"), NULL);
  ck_assert_int_eq(g_chmod(nvcc, 0700), 0);
  g_setenv("PATH", path, TRUE);
  return mark;
}

START_TEST(cuda_is_searched_for_layouts_and_compiled_only_when_asked) {
  g_autofree char *mark = install_stand_in_for_nvcc();
  open_all(EXAMPLES "transpose.cu");
  ck_assert(shows_page("explore"));
  g_autofree char *workspace = write_file(
      "theirs.tilescope", "{\"format\": \"tilescope-workspace\", \"version\": 2, \"tabs\": "
                          "[{\"kernel\": {\"file\": \"" EXAMPLES "transpose.cu\"}}]}");
  ck_assert(find_label(ROOT, "Run Kernel") && !g_file_test(mark, G_FILE_TEST_EXISTS));
  click_label("Run Kernel");
  ck_assert(shows_page("kernel") && find_named("Tensor X") && g_unlink(mark) == 0);
  open_all(workspace);
  ck_assert(find_label(ROOT, "has to be compiled") && !g_file_test(mark, G_FILE_TEST_EXISTS));
  click_label("Compile");
  ck_assert(find_named("Tensor X") && g_unlink(mark) == 0);
  open_all(EXAMPLES "transpose.cu");
  ck_assert(shows_page("kernel") && g_file_test(mark, G_FILE_TEST_EXISTS));
}

START_TEST(the_start_page_leads_to_the_examples) {
  act("page::start");
  settle();
  click_label("Run a Kernel");
  ck_assert_ptr_nonnull(evaluation()->run);
  click_named("Hopper GEMM");
  click_label("MMAs");
  ck_assert_ptr_nonnull(find_label(INSPECTOR, "SWIZZLE_128B"));
}

static bool has_chosen(GtkWindow *dialog, GFile *file) {
  g_autoptr(GFile) chosen = gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog));
  return chosen && g_file_equal(chosen, file);
}

START_TEST(a_gpus_trace_is_laid_over_the_run_and_taken_away) {
  open_all(CASES "cuda-transpose");
  click_named("GPU");
  click_label("Lay a Trace Over");
  GtkWindow *dialog = focus_dialog("Open a Trace");
  g_autoptr(GFile) trace =
      g_file_new_for_path(TS_SOURCE_DIR "/tests/cases/measured/cuda-transpose.json");
  gtk_file_chooser_set_file(GTK_FILE_CHOOSER(dialog), trace, NULL);
  wait_until(has_chosen(dialog, trace));
  gtk_dialog_response(GTK_DIALOG(dialog), GTK_RESPONSE_ACCEPT);
  wait_until(find_label(ROOT, "Measured on NVIDIA H100"));
  ck_assert(!gtk_widget_has_css_class(find_label(ROOT, "The GPU agrees"), "error"));
  ck_assert(gtk_widget_has_css_class(find_label(ROOT, "1 line with a bank conflict"), "error"));
  ck_assert_ptr_nonnull(find_label(INSPECTOR, "The rest is simulated"));
  focus_window(GTK_WINDOW(window));
  click_label("Take the Trace Away");
  ck_assert(!find_label(ROOT, "Measured on") && find_label(ROOT, "Simulated"));
}

START_TEST(an_address_that_differs_on_the_gpu_marks_its_line) {
  g_autoptr(TsKernelLaunch) launch =
      ts_kernel_launch_open(TS_SOURCE_DIR "/tests/cases/measured/cuda-transpose.json", NULL, NULL);
  TsLogged *request = launch->measurement->requests;
  request->at[0] += 4;
  g_autoptr(GBytes) changed = ts_kernel_trace_write(launch, launch->measurement, NULL);
  g_autofree char *path = scratch_path("differs.json");
  ck_assert(ts_file_save(path, changed, NULL));
  copy_file(CASES "kernels.cu", "kernels.cu");
  open_all(path);
  /* A warp's first access is its store to the tile. */
  ck_assert_str_eq(ts_code_view_get_badge(source(), 9), "≠ GPU");
  xdo("key ctrl+g");
  ck_assert(ts_code_view_is_lit(source(), 9) && find_label(INSPECTOR, "The GPU differs"));
}

START_TEST(an_element_is_followed_and_each_stop_lights_its_line) {
  open_all("example:transpose");
  xdo("key ctrl+j");
  type_text("X:3,5");
  xdo("key Return");
  click_label("ld.shared · transpose.cu:17");
  ck_assert(ts_code_view_is_lit(source(), 17) && !ts_code_view_is_lit(source(), 12));
  click_named("X in shared memory");
  ts_session_set_selection(session, (TsPick){shown_document()->parts, 7 + 32 * 9});
  click_label("Element");
  click_label("Follow X:7,9");
  ck_assert(evaluation()->focus->is_machine && g_str_equal(view()->element, "X:7,9"));
}

START_TEST(nothing_marks_the_fault_while_a_lesson_asks_for_it) {
  open_all(TS_SOURCE_DIR "/data/lessons/30-bug-now-and-then.json");
  for (int steps = 0; steps < 5 && !ts_session_get_question(session); steps++)
    xdo("key alt+Down");
  ck_assert(ts_session_get_question(session) && evaluation()->run->report->outcome.n_faults);
  g_object_set(find_part("TsSplitView"), "show-inspector", TRUE, NULL);
  settle();
  for (int line = 1; line <= evaluation()->run->files[1].n_lines; line++)
    ck_assert(!ts_code_view_get_badge(source(), line) && !ts_code_view_is_lit(source(), line));
  ck_assert(!find_label(ROOT, "Race at") && !is_enabled("next-difference"));
  act("show-answer");
  settle();
  ck_assert(is_enabled("next-difference"));
}

START_TEST(a_fault_of_a_later_cta_is_found_with_all_and_keeps_the_form_open) {
  gtk_window_set_default_size(GTK_WINDOW(window), 1200, 800);
  wait_until(gtk_widget_get_width(ROOT) <= 1200);
  open_all(EXAMPLES "transpose.ptx");
  fill_in("Grid", "4,4");
  fill_in("Tensor X", "f32:96x128");
  xdo("key Return");
  ck_assert(find_label(ROOT, "only 1 of 16 CTAs ran") && !is_on("show-catalog"));
  act("edit-launch");
  settle();
  fill_in("CTA", "all");
  xdo("key Return");
  ck_assert(find_label(ROOT, "Out of bounds") && find_label(ROOT, "Check the form first"));
  ck_assert(!find_label(ROOT, "CTAs ran") && is_on("show-catalog"));
  ck_assert_str_eq(field("CTA"), "all");
}

START_TEST(a_choice_that_the_run_lacks_gives_way_to_the_whole_run) {
  open_all(CASES "cuda-transpose");
  act("show-view(('', 'kernels.cu:1', 0))");
  wait_until(find_label(ROOT, "has no instruction now"));
  ck_assert(find_label(INSPECTOR, "Bank conflict at") && !find_label(ROOT, "0 instructions"));
  act("show-view(('', '', 1))");
  wait_until(find_label(ROOT, "The fault that was shown is gone"));
}

START_TEST(any_line_of_a_statement_leads_to_its_instruction) {
  open_all(CASES "cuda-mma-plain");
  click_line(source(), 57);
  ck_assert_str_eq(view()->line, "kernels.cu:59");
  ck_assert_ptr_nonnull(evaluation()->focus->mma);
  /* It has only the brace that ends the loop. */
  ck_assert_int_eq(ts_kernel_statement_line(evaluation()->run, (TsKernelLine){1, 60}).line, 60);
}

START_TEST(the_keyboard_goes_to_the_form_and_to_its_mistake) {
  gtk_window_set_default_size(GTK_WINDOW(window), 1024, 600);
  wait_until(gtk_widget_get_width(ROOT) <= 1024);
  open_all(EXAMPLES "transpose.ptx");
  ck_assert(has_focus_in(entry("Grid")));
  type_text("4,4");
  xdo("key Return");
  ck_assert(evaluation()->run && !is_on("show-catalog") && has_focus_in(GTK_WIDGET(source())));
  xdo("key alt+6 Tab");
  type_text("many");
  xdo("key ctrl+l F9 ctrl+Return");
  ck_assert(has_focus_in(entry("Block")) && gtk_widget_has_css_class(entry("Block"), "error"));
}

static bool is_running(void) { return find_label(find_part("TsProgress"), "Cancel"); }

/* Each CTA stays under the limit on steps, and together they would take hours. */
START_TEST(a_run_is_cancelled_and_the_last_good_one_stays) {
  g_autofree char *path = write_file(
      "spin.ptx",
      ".version 8.0\n.target sm_80\n.address_size 64\n.entry spin() { .reg .b32 n; .reg .pred p;\n"
      "mov.u32 n, 0; again: add.u32 n, n, 1; setp.lt.u32 p, n, 1000000; @p bra again; ret; }\n");
  open_all(path);
  fill_in("Grid", "1000000");
  fill_in("Block", "32");
  xdo("key Return");
  const TsKernelRun *good = evaluation()->run;
  ck_assert_ptr_nonnull(good);
  act("edit-launch");
  settle();
  fill_in("CTA", "all");
  act("run");
  wait_until(is_running());
  gtk_widget_mnemonic_activate(find_label(find_part("TsProgress"), "Cancel"), FALSE);
  wait_until(find_label(ROOT, "The newest was cancelled"));
  ck_assert(evaluation()->run == good && g_str_equal(field("CTA"), "all"));
  fill_in("CTA", "7");
  xdo("key Return");
  ck_assert(evaluation()->run->report->cta[0] == 7 && !find_label(ROOT, "cancelled"));
}

static bool drop(GSList *files) {
  g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(ROOT);
  g_auto(GValue) value = G_VALUE_INIT;
  g_value_set_boxed(g_value_init(&value, GDK_TYPE_FILE_LIST), files);
  gboolean is_taken = FALSE;
  for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
    g_autoptr(GObject) controller = g_list_model_get_item(controllers, i);
    if (GTK_IS_DROP_TARGET(controller))
      g_signal_emit_by_name(controller, "drop", &value, 0.0, 0.0, &is_taken);
  }
  settle();
  return is_taken;
}

START_TEST(dropped_kernels_run_in_a_tab_each) {
  g_autoptr(GFile) folder = g_file_new_for_path(CASES "cuda-transpose");
  g_autoptr(GFile) launch = g_file_new_for_path(CASES "cuda-mma-plain/launch.json");
  g_autoptr(GFile) pathless = g_file_new_for_uri("resource:///kernel.ptx");
  ck_assert(!drop(&(GSList){pathless}) && find_label(ROOT, "Only a file on this computer"));
  ck_assert(drop(&(GSList){folder, &(GSList){launch}}) && n_tabs() == 2);
  ck_assert_str_eq(ts_code_view_get_badge(source(), 56), "4096/512");
  act("step-tab(-1)");
  settle();
  ck_assert_str_eq(ts_code_view_get_badge(source(), 12), "1024/32");
}

static void run_on_gpu(const char *path) {
  click_label("Run on GPU");
  save_in_chooser("Save the GPU's Trace", path);
}

/* See stand-in-probe.in. */
START_TEST(a_launch_is_measured_on_the_gpu_unless_it_fails_there) {
  g_setenv("TS_CUDA_VERSION", "13000", TRUE);
  g_autofree char *path = scratch_path("measured.json");
  open_all(CASES "cuda-transpose");
  click_named("GPU");
  g_setenv("TS_CUDA_EDIT", "ret;|trap;", TRUE);
  run_on_gpu(path);
  ck_assert(find_label(find_part("TsMeasurePane"), "the kernel failed with") &&
            !find_label(ROOT, "Measured on"));
  ck_assert(!g_file_test(path, G_FILE_TEST_EXISTS));
  g_unsetenv("TS_CUDA_EDIT");
  run_on_gpu(path);
  ck_assert(find_label(ROOT, "Measured on Stand-in") && find_label(ROOT, "The GPU agrees"));
  ck_assert_ptr_null(find_label(ROOT, "the kernel failed with"));
  g_auto(Run) run = cli("trace", path);
  assert_contains(run.out, "The outputs agree. The addresses agree.");
}

static void add(TCase *tests) {
  tcase_add_checked_fixture(tests, open_window, close_window);
  tcase_add_test(tests, three_clicks_lead_from_the_red_line_to_its_fix);
  tcase_add_test(tests, the_keyboard_alone_does_it_in_a_small_window);
  tcase_add_test(tests, a_source_line_and_its_ptx_lead_to_each_other);
  tcase_add_test(tests, merged_loads_and_both_lines_of_a_race_are_marked);
  tcase_add_test(tests, a_fault_with_no_figure_shows_its_step_of_the_machine);
  tcase_add_test(tests, a_buffer_opens_in_banks_with_the_kernels_own_lanes);
  tcase_add_test(tests, a_form_asks_for_what_the_ptx_does_not_say);
  tcase_add_test(tests, a_field_overrides_a_launch_file_and_keeps_its_tensors_file);
  tcase_add_test(tests, a_triton_folder_asks_by_its_parameters_names);
  tcase_add_test(tests, a_changed_file_runs_again_and_an_error_keeps_the_last_run);
  tcase_add_test(tests, cuda_is_searched_for_layouts_and_compiled_only_when_asked);
  tcase_add_test(tests, a_gpus_trace_is_laid_over_the_run_and_taken_away);
  tcase_add_test(tests, an_address_that_differs_on_the_gpu_marks_its_line);
  tcase_add_test(tests, an_element_is_followed_and_each_stop_lights_its_line);
  tcase_add_test(tests, nothing_marks_the_fault_while_a_lesson_asks_for_it);
  tcase_add_test(tests, a_fault_of_a_later_cta_is_found_with_all_and_keeps_the_form_open);
  tcase_add_test(tests, a_choice_that_the_run_lacks_gives_way_to_the_whole_run);
  tcase_add_test(tests, any_line_of_a_statement_leads_to_its_instruction);
  tcase_add_test(tests, the_start_page_leads_to_the_examples);
  tcase_add_test(tests, the_keyboard_goes_to_the_form_and_to_its_mistake);
  tcase_add_test(tests, a_run_is_cancelled_and_the_last_good_one_stays);
  tcase_add_test(tests, dropped_kernels_run_in_a_tab_each);
  tcase_add_test(tests, a_launch_is_measured_on_the_gpu_unless_it_fails_there);
}

int main(void) { return run_tests("window-kernel", add); }
