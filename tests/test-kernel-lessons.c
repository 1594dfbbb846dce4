/* The lessons that teach from a kernel: what they say of it, and how a step names its lines. */
#include "document/kernel-focus.h"
#include "document/lesson.h"
#include "pdf.h"
#include "support.h"

static TsLesson *prepare(const char *name) {
  g_autoptr(GError) error = NULL;
  TsLesson *lesson = ts_lesson_find(name, &error);
  ck_assert_msg(lesson && ts_lesson_prepare(lesson, &error), "%s", error ? error->message : "");
  return lesson;
}

/* Worked out from each kernel's source: its sizes and index arithmetic, 32 banks and sectors of 32
 * bytes. The answer is the last question's: the start of a line, or a cell. */
static const struct {
  const char *name, *answer;
  const char *claims[8];
} lessons[] = {
    /* 32 warps take 128 steps of 1 + 32 sectors, and store 4; the second load needs 2. */
    {"gemm-naive",
     "float q",
     {"1024 threads, and computes 32 × 32", "fill 4 sectors", "135296 sectors, where 12416",
      "32 sectors, where 2 would do", "which takes 1."}},
    /* Two tiles of 128 sectors in each of two steps, and C's 128. */
    {"gemm-tiled",
     "(5,12)",
     {"640 sectors in place of 135296", "32 wavefronts in place of 1", "takes 1 wavefront",
      "(0,12) and (5,12) are both in bank 6"}},
    /* Each warp makes 8 stores and 256 loads, of which 128 took 32 wavefronts. */
    {"gemm-padded",
     "(5,4)",
     {"1 wavefront in place of 32", "still take 1 wavefront", "8448 in place of 135424",
      "4220 bytes in place of 4096", "byte 132", "starts in bank 5", "at byte 668"}},
    {"gemm-swizzled",
     "(3,4)",
     {"to word 1, and that of row 5 to word 5", "Each takes 1 wavefront", "back to 4096 bytes",
      "offset 194: in row 3, and in bank 1"}},
    {"gemm-ldmatrix", "(6,8)", {"16 × 8 × 16", "takes 4 wavefronts", "goes to chunk 7"}},
    {"gemm-tma", "__syncthreads", {"two tiles of 8192 bytes", "64 × 64 × 16", "1024 bytes"}},
    {"gemm-pipelined", "__syncthreads", {"make 3 of them", "3 stages 8 times"}},
    {"gemm-warp-specialised", "wgmma_wait", {"160 threads"}},
    {"gemm-tcgen05",
     "tcgen05_commit(&empty",
     {"allocates 64 columns", "first 3 steps", "128 × 64 × 16", "32 sectors where 16"}},
    {"gemm-pair",
     "mbarrier_expect",
     {"32 rows of B in place of 64", "256 × 64 × 16", "16384 bytes of A and 4096 of B"}},
    {"bug-now-and-then", "b[y][k] ="},
    {"bug-wrong-and-slow",
     "ldmatrix_x2",
     {"starts with (5,40)", "16 wavefronts in place of 2", "17920 wavefronts where 3584"}},
    {"bug-cold-cache", "cp_async_wait", {"By step 0, 3 groups"}},
    {"bug-plausible", "uint64_t swizzle"},
    {"bug-never-ends", "int bytes", {"3 stages", "8192 bytes each"}},
    {"bug-optimised", "mbarrier_arrive"},
    {"bug-leftovers", "bool adds"},
};

static const TsListedLine *find_listed(const TsListing *listing, int number) {
  for (int i = 0; i < listing->count; i++)
    if (listing->lines[i].number == number)
      return &listing->lines[i];
  return NULL;
}

static void assert_lines_are_marked(const char *text, const TsListing *listing) {
  g_autoptr(GRegex) naming = g_regex_new("[Ll]ines? (\\d+)(?: and (\\d+))?", 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(naming, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_auto(GStrv) numbers = g_match_info_fetch_all(match);
    for (char **number = numbers + 1; *number; number++) {
      const TsListedLine *line = find_listed(listing, (int)g_ascii_strtoll(*number, NULL, 10));
      ck_assert_msg(line && line->is_marked, "line %s is not marked in: %s", *number, text);
    }
  }
}

static void assert_answer(const TsLessonStep *step, const char *expected) {
  const TsQuestion *question = step->question;
  if (question->n_lines) {
    const char *text = find_listed(step->listing, *question->lines)->text;
    ck_assert_msg(g_str_has_prefix(text + strspn(text, " "), expected), "it accepts %s", text);
    return;
  }
  g_autoptr(TsEvaluation) evaluation = ts_evaluation_run(&step->slide.input, NULL);
  g_autofree char *cell =
      ts_lesson_describe_pick(evaluation, ts_cells_get_pick(&question->answer, evaluation, 0));
  assert_contains(cell, expected);
}

/* A question on lines leaves a choice, and marks none that is right. */
static void assert_open(const TsLessonStep *step) {
  const TsQuestion *question = step->question;
  ck_assert_int_eq(step->slide.input.kernel.view.fault, 0);
  ck_assert_int_ge(step->listing->count, 4 * (int64_t)question->n_lines);
  for (int i = 0; i < question->n_lines; i++) {
    ck_assert(!find_listed(step->listing, question->lines[i])->is_marked);
    ck_assert(find_listed(question->listing, question->lines[i])->is_marked);
  }
}

START_TEST(a_lesson_says_what_is_true_and_marks_the_lines_that_it_names) {
  g_autoptr(TsLesson) lesson = prepare(lessons[_i].name);
  g_autofree char *answers = ts_lesson_answers(lesson);
  g_autoptr(GString) words = g_string_new(answers);
  const TsLessonStep *last = &lesson->steps[lesson->n_steps - 1];
  for (const TsLessonStep *step = lesson->steps; step <= last; step++) {
    g_string_append(words, step->text);
    ck_assert_ptr_nonnull(step->listing);
    assert_lines_are_marked(step->text, step->listing);
    if (step->question) {
      assert_lines_are_marked(step->question->explanation, step->question->listing);
      assert_open(step);
    }
  }
  for (const char *const *claim = lessons[_i].claims; *claim; claim++)
    assert_contains(words->str, *claim);
  assert_answer(last, lessons[_i].answer);
  ck_assert_int_eq(last->question->solution.input.kernel.view.fault > 0,
                   g_str_has_prefix(lesson->name, "bug-"));
}

static TsKernelRun *run_example(const char *name) {
  g_autofree char *path = g_strconcat(TS_EXAMPLE_PREFIX, name, NULL);
  TsKernelRun *run = ts_kernel_run_new(&(TsKernelSetup){path}, NULL, NULL);
  ck_assert_ptr_nonnull(run);
  return run;
}

static void assert_site_has(const TsKernelRun *run, int site, const char *part) {
  TsKernelLine line = ts_kernel_site_line(run, site, true);
  g_auto(GStrv) lines = g_strsplit(run->files[line.file].text, "\n", -1);
  assert_contains(lines[line.line - 1], part);
}

/* The fault that an answer shows is the one that its explanation tells of. */
static const struct {
  const char *lesson, *line, *other_line, *message;
} faults[] = {
    {"bug-now-and-then", "float q", "b[y][k] =", "no barrier"},
    {"bug-wrong-and-slow", "mma_16x8x16", NULL, "operand B"},
    {"bug-cold-cache", "ldmatrix_x4", "cp_async16", "no cp.async.wait_group"},
    {"bug-plausible", "wgmma_64", NULL, "the 128-byte swizzle, not the 32-byte swizzle"},
    {"bug-never-ends", "mbarrier_wait", NULL, "still expects 32768 bytes after the 16384"},
    {"bug-optimised", "tma_load(a", "wgmma_64", "races"},
    {"bug-leftovers", "tcgen05_mma", "store4", "nothing had written"},
};

START_TEST(the_answer_to_a_bug_shows_its_fault) {
  g_autoptr(TsLesson) lesson = prepare(faults[_i].lesson);
  g_auto(TsDrawing) drawing = {0};
  ck_assert(ts_drawing_init(&drawing, &lesson->steps[lesson->n_steps - 1].question->solution,
                            &ts_theme_light, NULL));
  const TsFault *fault = drawing.evaluation->focus->fault;
  assert_contains(fault->message, faults[_i].message);
  assert_site_has(drawing.evaluation->run, fault->site, faults[_i].line);
  if (faults[_i].other_line)
    assert_site_has(drawing.evaluation->run, fault->other_site, faults[_i].other_line);
}

static const char *layout_of(const TsKernelRun *run, const char *tile) {
  TsKernelFocus focus;
  ck_assert(ts_kernel_focus_init(&focus, run, &(TsKernelView){(char *)tile}, NULL));
  return focus.tile->cute;
}

START_TEST(hardware_takes_over_the_layouts_that_threads_had) {
  g_autoptr(TsKernelRun) threads = run_example("ldmatrix"), hardware = run_example("wgmma");
  ck_assert_str_eq(layout_of(threads, "A.shared"), layout_of(hardware, "A.shared"));
  ck_assert_str_eq(layout_of(threads, "C.registers"), layout_of(hardware, "C.registers"));
  ck_assert_int_eq(hardware->report->shared.total.requests, 0);
  ck_assert_int_lt(4 * hardware->report->outcome.steps, threads->report->outcome.steps);
}

/* The events of the kinds in @kinds that precede the moment of a step, or are it. */
#define KIND(name) (1U << TS_EVENT_##name)
static const struct {
  const char *lesson;
  int step;
  unsigned kinds;
  int count;
} moments[] = {
    {"gemm-tma", 1, KIND(COPY), 0},           /* it has only been asked for */
    {"gemm-tma", 2, KIND(MULTIPLY), 0},       /* the threads have yet to read */
    {"gemm-pipelined", 2, KIND(ISSUE), 3},    /* every stage has been asked for... */
    {"gemm-pipelined", 2, KIND(MULTIPLY), 0}, /* ...before the first MMA */
    {"gemm-warp-specialised", 1, KIND(ISSUE), 3},
    {"gemm-warp-specialised", 1, KIND(MULTIPLY), 0},
    {"gemm-warp-specialised", 3, KIND(PRODUCT), 1}, /* a refill follows the first release */
    {"gemm-tcgen05", 4, KIND(PRODUCT), 8},          /* the accumulator is whole */
    {"bug-optimised", 2, KIND(ISSUE), 3},           /* no stage has been refilled */
};

START_TEST(a_step_shows_the_moment_that_it_speaks_of) {
  g_autoptr(TsLesson) lesson = prepare(moments[_i].lesson);
  const TsInput *input = &lesson->steps[moments[_i].step - 1].slide.input;
  g_autoptr(TsEvaluation) evaluation = ts_evaluation_run(input, NULL);
  ck_assert(evaluation->focus->is_machine && input->step > 0);
  int count = 0;
  for (int i = 0; i < input->step; i++)
    count += (int)(moments[_i].kinds >> evaluation->run->report->timeline->events[i].kind & 1);
  ck_assert_int_eq(count, moments[_i].count);
}

/* What the texts say of the timeline's rows and arrows. */
static const struct {
  const char *kernel;
  int rows, multipliers; /* of warps, and those of them that multiply */
  bool crosses;          /* some arrow goes from one CTA to the other */
} teams[] = {{"pipelined", 2, 1},
             {"hopper", 2, 1},
             {"blackwell", 3, 1},
             {"multicast", 6, 2, true},
             {"pair", 5, 1, true}};

START_TEST(a_kernels_warps_have_the_jobs_that_its_lesson_gives_them) {
  g_autoptr(TsKernelRun) run = run_example(teams[_i].kernel);
  const TsTimeline *timeline = run->report->timeline;
  int rows = 0, multipliers = 0, fills = 0, frees = 0;
  bool crosses = false;
  for (const TsTimelineRole *role = timeline->roles; role < timeline->roles + timeline->n_roles;
       role++) {
    rows += role->unit == TS_UNIT_WARPS;
    multipliers += role->unit == TS_UNIT_WARPS && role->duties >> TS_DUTY_MMA & 1;
  }
  for (const TsSignal *arrow = timeline->signals; arrow < timeline->signals + timeline->n_signals;
       arrow++) {
    ++*(arrow->frees ? &frees : &fills);
    crosses |= timeline->roles[timeline->events[arrow->from].role].cta !=
               timeline->roles[timeline->events[arrow->to].role].cta;
  }
  ck_assert_int_eq(rows, teams[_i].rows);
  ck_assert_int_eq(multipliers, teams[_i].multipliers);
  ck_assert(fills > 0 && frees > 0 && crosses == teams[_i].crosses);
}

/* Thread 5 of the kernel has the elements that the instruction's own picture lights. */
START_TEST(a_picture_of_an_instruction_is_true_of_the_kernel) {
  g_autoptr(TsLesson) lesson = prepare("gemm-ldmatrix");
  g_autoptr(TsKernelRun) run = run_example("ldmatrix");
  g_autoptr(TsDocument) atom = open_text(lesson->steps[_i].slide.input.texts[TS_A], NULL);
  const TsKernelTile *tile = run->report->tiles;
  while (tile->storage != TS_IN_REGISTERS || tile->holding != (_i ? TS_MMA_A : TS_MMA_D))
    tile++;
  g_autoptr(TsDocument) whole = open_text(tile->cute, NULL);
  for (int64_t value = 0; value < atom->parts->mapping->size / 32; value++) {
    int64_t place = ts_mapping_at(atom->parts->mapping, 5 + 32 * value);
    ck_assert_int_eq(ts_mapping_at(whole->parts->mapping, 5 + 128 * value),
                     place % 16 + place / 16 * 64);
  }
}

START_TEST(a_row_of_the_accumulator_is_a_lane_of_tensor_memory) {
  g_autoptr(TsKernelRun) run = run_example("blackwell");
  assert_contains(layout_of(run, "C.tmem"), "(128,64):(65536,1)");
}

START_TEST(without_its_release_a_pipeline_hangs_after_one_lap) {
  g_autoptr(TsLesson) lesson = prepare("gemm-tcgen05");
  g_autoptr(TsKernelRun) run = run_example("blackwell");
  TsKernelLine answer = {1, *lesson->steps[lesson->n_steps - 1].question->lines};
  g_auto(GStrv) lines = g_strsplit(run->files[TS_PTX_FILE].text, "\n", -1);
  for (int site = 0; site < run->launch->kernel->n_instructions; site++) {
    char *line = lines[ts_report_site(run->report, site)->line - 1];
    if (ts_kernel_line_has_site(run, answer, site) && strstr(line, "commit"))
      *line = '\0';
  }
  g_autofree char *ptx = g_strjoinv("\n", lines);
  g_autofree char *launch = read_file(TS_SOURCE_DIR "/data/kernels/blackwell.json");
  g_free(write_file("blackwell.ptx", ptx));
  g_autofree char *path = write_file("blackwell.json", launch);
  g_autoptr(TsKernelRun) broken = ts_kernel_run_new(&(TsKernelSetup){path}, NULL, NULL);
  ck_assert_int_eq(broken->report->outcome.faults->kind, TS_FAULT_HANG);
  ck_assert_int_eq(broken->report->tiles->fills, 3);
}

static const char own[] =
    "{\"format\": \"tilescope-lesson\", \"version\": 2, \"title\": \"T\", \"summary\": \"S\", "
    "\"steps\": [{\"title\": \"One\", \"text\": \"{line __shared__} {wavefronts Y[} "
    "{sectors X[} {bytes X.shared} {in example:naive threads}\", \"show\": {\"kernel\": {\"file\": "
    "\"example:transpose\", \"tile\": \"X.shared\"}}, \"code\": [\"for (int r#2\"], \"question\": "
    "{\"line\": \"Y[\", \"hint\": \"H\", \"explanation\": \"{line __sync}\"}}]}";

START_TEST(a_teachers_step_is_printed_with_its_code) {
  g_autofree char *path = write_file("own.json", own), *pdf = scratch_path("own.pdf");
  g_auto(Run) text = cli("learn", path), json = cli("learn", path, "--json");
  assert_contains(text.out, "1. One\n"
                            "   transpose.cu\n"
                            " >   6  __shared__ float tile[32][32];\n"
                            "   ...\n"
                            "    15  for (int r = 0; r < 32; r += 8) {\n"
                            "    16    int y = threadIdx.y + r;\n"
                            "    17    Y[(j + y) * N + i + x] = tile[x][y];\n"
                            "    18  }\n"
                            "6 32 4 4096 1024\n\nAnswers\nStep 1. 14\n");
  assert_contains(json.out, "int y = threadIdx.y + r;");
  g_auto(Run) handout = cli("learn", path, "-o", pdf);
  g_auto(GStrv) pages = pages_of(pdf);
  assert_contains(pages[0], "tile[x][y];");
  ck_assert_ptr_null(strstr(pages[0], "__syncthreads"));
  assert_contains(pages[1], "__syncthreads");
  g_autofree char *images = scratch_path("own.svg"), *first = scratch_path("own-01.svg");
  g_auto(Run) slides = cli("learn", path, "-o", images);
  g_autofree char *image = read_file(first);
  assert_contains(image, "r &lt; 32");
  ck_assert(handout.status == 0 && slides.status == 0);
}

static const char *const damage[][3] = {
    {"r#2", "r", "\"code\": 2 lines of transpose.cu have 'for (int r'; say more"},
    {"r#2", "r#3", "\"code\": no line of transpose.cu has 'for (int r#3'"},
    {"r#2", "r#2 ... __shared__", "no line of transpose.cu has '__shared__'"},
    {"for (int r#2", "", "no line of transpose.cu has ''"},
    {"[\"for (int r#2\"]", "[]", "\"code\" is empty"},
    {"[\"for (int r#2\"]", "[{}]", "\"code\" takes a list of strings"},
    {"example:transpose", "example:nothing", "\"show\": there is no example 'nothing'"},
    {"\"tile\": \"X.shared\"", "\"line\": \"tile[z]\"", "\"line\": no line of transpose.cu"},
    {"\"kernel\": {\"file\": \"example:transpose\", \"tile\": \"X.shared\"}",
     "\"expression\": \"4:1\"", "\"code\" needs a step that shows a kernel"},
    {"\"code\"", "\"time\": 2, \"code\"", "\"time\" needs \"when\" or \"after\""},
    {"\"code\"", "\"when\": \"int x\", \"code\"", "\"when\": line 7 causes only 0 of the"},
    {"{wavefronts Y[}", "{wavefronts int x}", "line 7 makes no such access"},
    {"{bytes X.shared}", "{bytes Z}", "no tile is called 'Z'"},
    {"{bytes X.shared}", "{mma}", "the kernel runs no MMA"},
    {"naive threads", "naive", "it takes a kernel's file, and then a number"},
    {"\"line\": \"Y[\"", "\"line\": \"X[\"", "\"line\": the step does not show 'X['"},
    {"\"hint\"", "\"answer\": \"0,0\", \"hint\"", "\"answer\" or \"line\", and not both"},
    {"\"hint\"", "\"fault\": 1, \"hint\"", "\"fault\" needs a step that shows a kernel with one"},
};

START_TEST(a_step_that_names_what_its_kernel_lacks_is_refused) {
  GString *text = g_string_new(own);
  ck_assert_uint_eq(g_string_replace(text, damage[_i][0], damage[_i][1], 1), 1);
  g_autoptr(GBytes) file = g_string_free_to_bytes(text);
  g_autoptr(TsLesson) lesson = ts_lesson_open(file, "own.json", NULL);
  g_autoptr(GError) error = NULL;
  ck_assert(!ts_lesson_prepare(lesson, &error));
  ck_assert(g_str_has_prefix(error->message, "own.json: step 1: "));
  assert_contains(error->message, damage[_i][2]);
}

static void add(TCase *tests) {
  add_table_test(tests, a_lesson_says_what_is_true_and_marks_the_lines_that_it_names, lessons);
  add_table_test(tests, the_answer_to_a_bug_shows_its_fault, faults);
  tcase_add_test(tests, hardware_takes_over_the_layouts_that_threads_had);
  add_table_test(tests, a_step_shows_the_moment_that_it_speaks_of, moments);
  add_table_test(tests, a_kernels_warps_have_the_jobs_that_its_lesson_gives_them, teams);
  tcase_add_loop_test(tests, a_picture_of_an_instruction_is_true_of_the_kernel, 0, 2);
  tcase_add_test(tests, a_row_of_the_accumulator_is_a_lane_of_tensor_memory);
  tcase_add_test(tests, without_its_release_a_pipeline_hangs_after_one_lap);
  tcase_add_test(tests, a_teachers_step_is_printed_with_its_code);
  add_table_test(tests, a_step_that_names_what_its_kernel_lacks_is_refused, damage);
}

int main(void) { return run_tests("kernel-lessons", add); }
