/* The lessons, their reader, and the learn command. */
#include "document/bundle.h"
#include "document/lesson.h"
#include "figure/scene/detail.h"
#include "pdf.h"
#include "support.h"

#include <glib/gstdio.h>

static TsLesson *prepare(const char *name) {
  g_autoptr(GError) error = NULL;
  TsLesson *lesson = ts_lesson_find(name, &error);
  ck_assert_msg(lesson && ts_lesson_prepare(lesson, &error), "%s", error ? error->message : "");
  return lesson;
}

static void keep_to_scratch(void) {
  g_autofree char *name = g_strdup_printf("home-%d", (int)getpid());
  g_autofree char *home = scratch_path(name);
  g_setenv("XDG_DATA_HOME", home, TRUE);
  g_setenv("XDG_STATE_HOME", home, TRUE);
}

/* The places of the cells that are accepted, as "(row,column)" in the order of the elements. */
static char *accepted_cells(const TsLessonStep *step, int64_t *right, int64_t *wrong) {
  g_auto(TsDrawing) drawing = {0};
  ck_assert(ts_drawing_init(&drawing, &step->slide, &ts_theme_light, NULL));
  const TsPart *part = ts_cells_get_pick(&step->question->answer, drawing.evaluation, 0).part;
  GString *cells = g_string_new(NULL);
  *right = *wrong = 0;
  for (TsPick pick = {part, 0}; pick.element < part->mapping->size; pick.element++) {
    bool is_right = ts_question_accepts(step->question, drawing.evaluation, drawing.scene, pick);
    g_autofree char *text = is_right ? ts_lesson_describe_pick(drawing.evaluation, pick) : NULL;
    ++*(is_right ? right : wrong);
    if (text)
      g_string_append_len(cells, strchr(text, '('), strchr(text, ')') + 1 - strchr(text, '('));
  }
  return g_string_free(cells, FALSE);
}

/* Worked out from the definitions of CuTe and CUTLASS, and from the PTX ISA's formulas. A copy
 * atom's coordinates are (column, row). */
static const struct {
  const char *name, *first_cells;
  int count;
  const char *claims[4];
} lessons[] = {
    {"why-layouts",
     "(3,6)",
     1,
     {"takes 32 wavefronts where 1", "to itself: 1 wavefront", "4 lit elements, starting at (1,4)",
      "offset 23, and looked for at 21"}},
    {"shape-and-stride",
     "(2,3)",
     1,
     {"2 × 8 + 5 × 1 = 21", "24 elements span 30", "is 19, which is cell 3"}},
    {"nested-modes", "(2,5)", 1, {"0, 1, 4, 5", "makes 23", "L(13) = 11", "`4:8`"}},
    {"pitch-linear", "(2,5)", 1, {"0, 12, 24 and 36", "offsets 40 to 43"}},
    {"composition",
     "(2,1)",
     1,
     {"`(2,4):(16,2)`", "0, 3, 12 and 21", "B(2) = 8, and A(8) = 2", "which is element (0,2)"}},
    {"tiling",
     "(2,6)",
     1,
     {"`(2,2):(1,8)`", "`(4,(2,2)):(2,(1,8))`", "become 12", "0, 1, 8 and 9"}},
    {"banks",
     "(5,7)(2,11)",
     2,
     {"takes 1 wavefront", "8 wavefronts in place of 1", "in 4 phases",
      "offset 165, in line 5 and bank 5"}},
    {"swizzling",
     "(3,40)",
     8,
     {"8 wavefronts in place of 1", "byte 144 in", "200 becomes 208", "into 208, in chunk 2"}},
    {"bytes-and-elements", "(2,4)", 4, {"offset 72 in A, and at 64 in B"}},
    {"fragments",
     "(9,10)(9,11)",
     2,
     {"belongs to thread 10", "4 floats of thread 6 are lit, starting at (1,4)"}},
    {"ldmatrix", "(0,19)", 8, {"threads 8 to 11", "4 phases take 4", "rows 0 and 1 of column 1"}},
    {"tensor-op-multiplicand", "(8,5)", 8, {"takes 1 wavefront", "offset 184"}},
    {"tma", "(6,0)", 8, {"1024 bytes", "found at offset 208", "byte 208", "4 XOR 1 = 5"}},
    {"descriptors", "(11,16)", 8, {"8 rows: 128 bytes", "of K: 256 bytes", "SBO is 1024"}},
    {"tensor-memory",
     "(10,11)",
     1,
     {"lane 37, at column 13", "lane 69, which warp 2", "rows from 48, in the lanes from 96"}},
    {"cta-pairs", "(64,32", 1024, {"64 of the 128", "CTA 1, lane 37", "lane 69, at column 8"}},
    {"block-scaling", "(77)", 1, {"rows 0, 32, 64 and 96", "column 1 of lane 5", "byte 216"}},
    {"sparsity", "(2,10)", 1, {"8 values in a row, for a K of 16", "8 groups"}},
    {"blackwell-gemm", "(41,5)", 1, {"byte 4856", "to chunk 7", "13 of thread 37", "lane 73"}},
};

START_TEST(a_lesson_says_what_is_true_and_accepts_just_its_answer) {
  g_autoptr(TsLesson) lesson = prepare(lessons[_i].name);
  g_autoptr(GString) words = g_string_new(NULL);
  for (const TsLessonStep *step = lesson->steps; step < lesson->steps + lesson->n_steps; step++)
    g_string_append(words, step->text);
  g_autofree char *answers = ts_lesson_answers(lesson);
  g_string_append(words, answers);
  for (size_t i = 0; i < G_N_ELEMENTS(lessons->claims) && lessons[_i].claims[i]; i++)
    assert_contains(words->str, lessons[_i].claims[i]);
  ck_assert_ptr_null(strpbrk(words->str, "{}"));

  int64_t right, wrong;
  for (const TsLessonStep *step = lesson->steps; step < lesson->steps + lesson->n_steps; step++)
    if (step->question) {
      g_free(accepted_cells(step, &right, &wrong));
      ck_assert(right > 0 && wrong >= 3 * right);
    }
  g_autofree char *cells = accepted_cells(&lesson->steps[lesson->n_steps - 1], &right, &wrong);
  ck_assert_msg(g_str_has_prefix(cells, lessons[_i].first_cells), "it accepts %.80s", cells);
  ck_assert_int_eq(right, lessons[_i].count);
}

START_TEST(a_handout_has_each_step_and_the_answers) {
  g_autoptr(TsLesson) lesson = prepare(lessons[_i].name);
  g_autofree char *path = scratch_path("handout.pdf"), *contents = NULL;
  g_autoptr(GError) error = NULL;
  gsize length;
  ck_assert_msg(ts_lesson_export(lesson, &ts_theme_light, false, path, &error), "%s",
                error ? error->message : "");
  ck_assert(g_file_get_contents(path, &contents, &length, NULL));
  g_autofree char *pages = g_strdup_printf("/Count %d", lesson->n_steps + 1);
  ck_assert(g_str_has_prefix(contents, "%PDF"));
  for (gsize i = 0; i < length; i++)
    if (!contents[i])
      contents[i] = ' ';
  /* Newer versions of cairo compress the list of pages. */
  ck_assert(strstr(contents, pages) || strstr(contents, "ObjStm"));
}

/* What a step's words take for granted about its picture. */
static const struct {
  const char *name;
  int step;
  const char *subtitle;
} pictures[] = {
    {"why-layouts", 5, "Different"},
    {"nested-modes", 4, "Equal"},
    {"composition", 1, "the operands"},
    {"composition", 2, "the result"},
    {"composition", 3, "mode 0"},
    {"composition", 4, "the result"},
    {"composition", 5, "where it breaks"},
    {"tiling", 1, "the complement"},
    {"tiling", 2, "the result"},
    {"tiling", 3, "zipped"},
    {"tiling", 4, "the result"},
    {"bytes-and-elements", 2, "Equal"},
    {"bytes-and-elements", 3, "Different"},
    {"bytes-and-elements", 4, "Equal"},
    {"tensor-op-multiplicand", 2, "Equal"},
    {"tensor-op-multiplicand", 4, "Equal"},
    {"tma", 4, "Measured on NVIDIA H100"},
    {"descriptors", 4, "Measured on NVIDIA H100"},
    {"blackwell-gemm", 1, "Simulated"},
    {"blackwell-gemm", 2, "TMA has copied A"},
    {"blackwell-gemm", 3, "has multiplied A[0:128, 0:16]"},
    {"blackwell-gemm", 4, "has multiplied A[0:128, 48:64]"},
    {"blackwell-gemm", 5, "tcgen05.ld moves D"},
    {"blackwell-gemm", 7, "Measured on NVIDIA H100"},
};

START_TEST(a_step_shows_what_it_speaks_of) {
  g_autoptr(TsLesson) lesson = prepare(pictures[_i].name);
  g_autoptr(TsScene) scene =
      ts_slide_draw(&lesson->steps[pictures[_i].step - 1].slide, &ts_theme_light, NULL);
  g_autofree char *said = g_strconcat(scene->title, " ", scene->subtitle, NULL);
  assert_contains(said, pictures[_i].subtitle);
}

/* The places of the tile that are lit in @plot, as a sum that tells one set from another. */
static int64_t sum_lit(const TsPlot *plot) {
  const TsMapping *mapping = plot->part->mapping;
  int64_t sum = 0;
  for (int64_t element = 0; element < mapping->size; element++)
    for (int i = 0; i < plot->n_highlights; i++)
      if (ts_query_matches(&plot->highlights[i], mapping, element,
                           ts_mapping_at(mapping, element)) &&
          ts_element_at_place(mapping, ts_place_of(mapping, element)) == element)
        sum += (ts_place_of(mapping, element) + 1) * (ts_place_of(mapping, element) + 1);
  return sum;
}

static const struct {
  const char *name;
  int step;
  const char *thread; /* that the text speaks of */
} copies[] = {{"ldmatrix", 4, "thread=4"},
              {"tensor-memory", 4, "thread=5"},
              {"tensor-memory", 5, "thread=6"}};

START_TEST(a_copy_lights_a_threads_data_on_both_sides) {
  g_autoptr(TsLesson) lesson = prepare(copies[_i].name);
  g_autoptr(TsScene) scene =
      ts_slide_draw(&lesson->steps[copies[_i].step - 1].slide, &ts_theme_light, NULL);
  const int64_t lit[] = {sum_lit(ts_scene_plot(scene, 0)), sum_lit(ts_scene_plot(scene, 1))};
  ck_assert(ts_scene_set_marks(scene, copies[_i].thread, (TsPick){0}, NULL, NULL));
  for (int side = 0; side < 2; side++)
    ck_assert_int_eq(lit[side], sum_lit(ts_scene_plot(scene, 1)));
}

START_TEST(a_question_on_vectors_keeps_their_cells) {
  g_autoptr(TsLesson) lesson = prepare("swizzling");
  g_autoptr(TsScene) scene = ts_slide_draw(&lesson->steps[6].slide, &ts_theme_light, NULL);
  ts_question_hide_labels(lesson->steps[6].question, scene);
  ck_assert_int_eq(ts_detail_for(ts_scene_plot(scene, 0), (double[]){4, 32}).unit[TS_X], 8);
}

static const struct {
  const char *name;
  int step;
  const char *unwanted;
} printed[] = {{"tiling", 1, "0..3"},
               {"shape-and-stride", 5, "0..1"},
               {"cta-pairs", 2, "the thread and value"}};

START_TEST(a_page_does_not_contradict_its_text) {
  g_autoptr(TsLesson) lesson = prepare(printed[_i].name);
  g_autofree char *path = scratch_path("page.pdf");
  ck_assert(ts_lesson_export(lesson, &ts_theme_light, false, path, NULL));
  g_auto(GStrv) pages = pages_of(path);
  ck_assert_ptr_null(strstr(pages[printed[_i].step - 1], printed[_i].unwanted));
}

START_TEST(the_bits_of_the_swizzle_are_those_of_its_offsets) {
  g_autoptr(TsLesson) lesson = prepare("swizzling");
  g_autoptr(GString) text = g_string_new(lesson->steps[4].text);
  g_string_replace(text, " ", "", 0);
  const int64_t plain = 3 * 64 + 8;
  ck_assert_int_eq(g_ascii_strtoll(strstr(text->str, "(3,8)is`") + 8, NULL, 2), plain);
  ck_assert_int_eq(g_ascii_strtoll(strstr(text->str, "resultis`") + 9, NULL, 2),
                   plain ^ (plain >> 3 & 070));
}

START_TEST(the_words_of_scales_are_cutlass_s_atom) {
  g_autoptr(TsLesson) lesson = prepare("block-scaling");
  g_autoptr(TsDocument) words = open_text(lesson->steps[1].slide.input.texts[TS_A], NULL);
  g_autoptr(TsDocument) atom = open_text("Sm1xxBlockScaledConfig<16>::SfAtom", NULL);
  for (int64_t row = 0; row < 128; row++)
    ck_assert_int_eq(4 * ts_mapping_at(words->parts->mapping, row),
                     ts_mapping_at(atom->parts->mapping, row));
}

static const char sound[] =
    "{\"format\": \"tilescope-lesson\", \"version\": 1, \"title\": \"T\", \"summary\": \"S\", "
    "\"steps\": [{\"title\": \"One\", \"text\": \"{wavefronts} {{x}} {= size(L)} {bank 1,0}\", "
    "\"show\": {\"expression\": \"(32,8):(8,1)\", \"dtype\": \"f32\", \"banks\": {\"reader\": "
    "\"ld.b32\", \"reader_threads\": \"across\", \"instruction\": 2, \"phase\": \"all\"}}}, "
    "{\"title\": \"Two\", \"text\": \"Find {offset}.\", \"show\": {\"expression\": "
    "\"(4,4):(4,1)\", "
    "\"view\": \"both\"}, \"question\": {\"answer\": \"offset=6\", \"hint\": \"H\", "
    "\"explanation\": \"{element}\"}}]}";

static TsLesson *read_lesson(const char *text, size_t length, GError **error) {
  g_autoptr(GBytes) file = g_bytes_new(text, length);
  g_autoptr(TsLesson) lesson = ts_lesson_open(file, "own.json", error);
  return lesson && ts_lesson_prepare(lesson, error) ? g_steal_pointer(&lesson) : NULL;
}

START_TEST(the_banks_tab_is_part_of_a_slide) {
  g_autoptr(TsLesson) lesson = read_lesson(sound, strlen(sound), NULL);
  ck_assert_str_eq(lesson->steps[0].text, "8 {x} 256 8");
  g_autoptr(JsonBuilder) json = json_builder_begin_object(json_builder_new());
  ts_slide_write(&lesson->steps[0].slide, json);
  g_autoptr(JsonNode) written = json_builder_get_root(json_builder_end_object(json));
  g_auto(TsSlide) slide = {0};
  ck_assert(ts_slide_check_keys(json_node_get_object(written), NULL));
  ck_assert(ts_slide_read(&slide, json_node_get_object(written), NULL));
  ck_assert(ts_slide_looks_alike(&slide, &lesson->steps[0].slide));
  g_autoptr(TsScene) scene = ts_slide_draw(&slide, &ts_theme_light, NULL);
  /* The third instruction reads column 2, which lies in banks 2, 10, 18 and 26. */
  ck_assert_uint_eq(ts_scene_plot(scene, 0)->spotlight->banks, 0x04040404);
}

/* Its fifth step is past the end of today's picture of a GEMM. */
START_TEST(version_1_opens) {
  g_autofree char *text = read_file(TS_SOURCE_DIR "/tests/cases/lesson-version-1.json");
  g_autoptr(GError) error = NULL;
  g_autoptr(TsLesson) lesson = read_lesson(text, strlen(text), &error);
  ck_assert_msg(lesson, "%s", error->message);
  ck_assert_int_gt(lesson->steps[4].slide.input.step, lesson->steps[3].slide.input.step);
}

static const char *const damage[][3] = {
    {"\"version\": 1", "\"version\": 3", "a newer Tilescope is needed"},
    {"-lesson", "-trace", "it is not a tilescope-lesson file"},
    {"}}]}", "", "it is truncated"},
    {"\"summary\"", "\"sumary\"", "unknown key \"sumary\"; expected summary"},
    {"\"One\"", "\" \"", "step 1: \"title\" is empty"},
    {"\"One\"", "1", "step 1: it is damaged: \"title\" has the wrong kind"},
    {"[{", "[7, {", "step 1: it is not an object"},
    {"\"view\"", "\"veiw\"", "step 2: \"show\": unknown key \"veiw\"; expected view"},
    {"\"reader\"", "\"raeder\"", "step 1: \"show\": unknown key \"raeder\""},
    {"ld.b32", "ld.b33", "step 1: \"show\": banks: "},
    {"(4,4):(4,1)", "(4,4):(4,", "step 2: \"show\": column"},
    {"\"view\": \"both\"", "\"step\": 40", "step 2: \"show\": \"step\" is 40"},
    {"\"view\": \"both\"", "\"gemm\": {\"simulate\": {\"ach\": 1}}", "unknown key \"ach\""},
    {"\"answer\": \"offset=6\", ", "", "step 2: it is damaged: \"answer\" is missing"},
    {"offset=6", "offset=60", "step 2: \"answer\": no cell matches 'offset=60'"},
    {"offset=6", "_,_", "step 2: \"answer\": '_,_' matches too many"},
    {"offset=6", "thread=6", "step 2: \"answer\": the elements of this layout have no thread"},
    {"}}]}", "}}, {\"title\": \"t\", \"text\": \"t\", \"show\": {\"expression\": \"4:1\"}}]}",
     "step 3: a lesson's last step needs a \"question\""},
    {"{offset}", "{ofset}", "step 2: \"text\": {ofset}: this cell has no 'ofset'"},
    {"{offset}", "{offset", "step 2: \"text\": a { has no partner"},
    {"{offset}", "offset}", "step 2: \"text\": a } has no partner"},
    {"{offset}", "{wavefronts}", "step 2: \"text\": {wavefronts}: the step shows no such access"},
    {"{bank 1,0}", "{bank}", "step 1: \"text\": {bank}: it names no cell"},
    {"size(L)", "size(M)", "step 1: \"text\": {= size(M)}: "},
};

START_TEST(a_damaged_lesson_is_refused_with_its_step) {
  g_autoptr(GString) text = g_string_new(sound);
  g_autoptr(GError) error = NULL;
  ck_assert_uint_eq(g_string_replace(text, damage[_i][0], damage[_i][1], 1), 1);
  ck_assert_ptr_null(read_lesson(text->str, text->len, &error));
  ck_assert(g_str_has_prefix(error->message, "own.json: "));
  assert_contains(error->message, damage[_i][2]);
}

START_TEST(a_mangled_lesson_is_read_or_refused) {
  static const char letters[] = "{}[]\":,=`L0189-_ .\\u\xff";
  g_autoptr(GRand) random = g_rand_new_with_seed(6);
  int n_read = 0;
  for (int trial = 0; trial < 3000; trial++) {
    g_autoptr(GString) text = g_string_new(sound);
    for (int edits = g_rand_int_range(random, 1, 3); edits > 0; edits--) {
      int place = g_rand_int_range(random, 0, (int)text->len);
      g_string_erase(text, place, g_rand_int_range(random, 0, 2));
      if (g_rand_boolean(random))
        g_string_insert_c(text, place, letters[g_rand_int_range(random, 0, sizeof letters)]);
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(TsLesson) lesson = read_lesson(text->str, text->len, &error);
    ck_assert_msg(!lesson != !error, "%s", text->str);
    ck_assert(g_utf8_validate(lesson ? lesson->steps[0].text : error->message, -1, NULL));
    n_read += lesson != NULL;
  }
  ck_assert_int_gt(n_read, 100);
}

START_TEST(a_translation_must_keep_the_placeholders) {
  const char *text = "{row} and {= f(X{})}";
  ck_assert_str_eq(ts_lesson_choose_text(text, "{= f(X{})} {{et}} {row}"),
                   "{= f(X{})} {{et}} {row}");
  static const char *const broken[] = {"{ligne} {= f(X{})}", "{row}", "{row} {= f(X{})} {bank}",
                                       "{row} {= f(X{})} {"};
  for (size_t i = 0; i < G_N_ELEMENTS(broken); i++)
    ck_assert_ptr_eq(ts_lesson_choose_text(text, broken[i]), text);
}

START_TEST(the_command_lists_the_built_in_lessons_and_then_the_users) {
  g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "tilescope/lessons", NULL);
  g_mkdir_with_parents(folder, 0700);
  static const char *const files[][2] = {
      {"1-mine.json", sound}, {"banks.json", sound}, {"torn.json", "{\"format\""}};
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
    g_autofree char *path = g_build_filename(folder, files[i][0], NULL);
    ck_assert(g_file_set_contents(path, files[i][1], -1, NULL));
  }
  g_auto(Run) list = cli("learn", "--json");
  g_autoptr(JsonNode) rows = parse_json(list.out);
  g_auto(GStrv) built_in = ts_bundle_list("lessons");
  guint count = g_strv_length(built_in);
  ck_assert_uint_eq(json_array_get_length(json_node_get_array(rows)), count + 1);
  for (guint i = 0; i <= count; i++) {
    JsonObject *row = json_array_get_object_element(json_node_get_array(rows), i);
    const char *name = member(row, "name");
    if (i < G_N_ELEMENTS(lessons) || i == count)
      ck_assert_str_eq(name, i < count ? lessons[i].name : "mine");
    ck_assert_str_eq(member(row, "track"), i == count                        ? "Your Lessons"
                                           : g_str_has_prefix(name, "gemm-") ? "Building a GEMM"
                                           : g_str_has_prefix(name, "bug-")  ? "Find the Bug"
                                                                             : "Layouts");
    ck_assert_ptr_nonnull(member(row, "title"));
  }
  assert_contains(list.err, "a lesson called 'banks' already");
  g_auto(Run) mine = cli("learn", "mine"), torn = cli("learn", "torn"), typo = cli("learn", "bnks");
  assert_contains(mine.out, "2. Two\n   (4,4):(4,1)\nFind 6.\n\nAnswers\nStep 2. (1,2)\n");
  assert_contains(torn.err, "torn.json: it is truncated");
  assert_contains(typo.err, "did you mean 'banks'?");
  ck_assert(list.status == 0 && mine.status == 0 && torn.status == 2 && typo.status == 2);
}

START_TEST(images_are_numbered_and_end_with_the_answer) {
  g_autofree char *path = scratch_path("slide.svg"), *question = scratch_path("slide-06.svg"),
                  *answer = scratch_path("slide-08.svg");
  g_auto(Run) run = cli("learn", "shape-and-stride", "-o", path);
  ck_assert_int_eq(run.status, 0);
  g_autofree char *blank = read_file(question), *solved = read_file(answer);
  ck_assert_ptr_null(strstr(blank, ">17<"));
  assert_contains(solved, ">17<");
}

static void add(TCase *tests) {
  tcase_add_checked_fixture(tests, keep_to_scratch, NULL);
  add_table_test(tests, a_lesson_says_what_is_true_and_accepts_just_its_answer, lessons);
  add_table_test(tests, a_handout_has_each_step_and_the_answers, lessons);
  add_table_test(tests, a_step_shows_what_it_speaks_of, pictures);
  add_table_test(tests, a_copy_lights_a_threads_data_on_both_sides, copies);
  tcase_add_test(tests, a_question_on_vectors_keeps_their_cells);
  add_table_test(tests, a_page_does_not_contradict_its_text, printed);
  tcase_add_test(tests, the_bits_of_the_swizzle_are_those_of_its_offsets);
  tcase_add_test(tests, the_words_of_scales_are_cutlass_s_atom);
  tcase_add_test(tests, the_banks_tab_is_part_of_a_slide);
  tcase_add_test(tests, version_1_opens);
  add_table_test(tests, a_damaged_lesson_is_refused_with_its_step, damage);
  tcase_add_test(tests, a_mangled_lesson_is_read_or_refused);
  tcase_add_test(tests, a_translation_must_keep_the_placeholders);
  tcase_add_test(tests, the_command_lists_the_built_in_lessons_and_then_the_users);
  tcase_add_test(tests, images_are_numbered_and_end_with_the_answer);
}

int main(void) { return run_tests("lessons", add); }
