/* Captions, selections, and sequences of pages. */
#include "base/job.h"
#include "document/slide.h"
#include "figure/export/export.h"
#include "pdf.h"

#include <glib/gstdio.h>

#define DIVIDE "logical_divide((8,6):(6,1),(4,3))"
#define SWIZZLED "Sw<3,3,3> o 0 o (8,64):(64,1)"
#define MMA "SM80_16x8x16_F32F16F16F32_TN"

static char *without(const char *text, const char *characters) {
  g_auto(GStrv) pieces = g_strsplit_set(text, characters, -1);
  return g_strjoinv("", pieces);
}

/* Marks each character that is set as code with a '!'. */
static void append_faces(GString *out, const char *text) {
  g_auto(GStrv) runs = ts_prose_split(text);
  for (int i = 0; runs[0] && runs[i]; i++)
    for (const char *p = runs[i]; *p; p++)
      if (*p != ' ')
        g_string_append(g_string_append_c(out, *p), i % 2 ? "!" : "");
}

START_TEST(wrapping_keeps_each_character_and_its_face) {
  static const char *const pieces[] = {
      "`", " ", " ", "tile", "(8,64):(64,1)", "中", ",", "wwwwwwwwwwwwwwww"};
  g_autoptr(GRand) random = g_rand_new_with_seed(6);
  for (int round = 0; round < 2000; round++) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = g_rand_int_range(random, 0, 30); i > 0; i--)
      g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    double width = g_rand_double_range(random, 20, 300);
    g_autoptr(GPtrArray) lines = ts_text_wrap_lines(text->str, TS_FACE_PROSE, 14, width);
    g_autoptr(GString) before = g_string_new(NULL);
    g_autoptr(GString) after = g_string_new(NULL);
    append_faces(before, text->str);
    for (guint i = 0; i < lines->len; i++) {
      append_faces(after, lines->pdata[i]);
      ck_assert_double_le(ts_text_width(lines->pdata[i], TS_FACE_PROSE, 14), width + 0.02);
    }
    ck_assert_str_eq(after->str, before->str);
  }
}

START_TEST(code_wraps_between_its_names) {
  g_auto(GStrv) lines =
      ts_text_wrap("Layout_Atom<half_t,Major::Kmajor_t>", TS_FACE_CODE, 1, 14 * TS_CODE_ADVANCE);
  g_autofree char *joined = g_strjoinv("|", lines);
  ck_assert_str_eq(joined, "Layout_Atom<|half_t,Major::|Kmajor_t>");
  g_auto(GStrv) name = ts_text_wrap("cutlass3x_cooperative", TS_FACE_CODE, 1, 14 * TS_CODE_ADVANCE);
  ck_assert_str_eq(name[1], "cooperative");
}

START_TEST(a_caption_is_text_in_svg_and_pdf) {
  const char *caption = "Chunk `c ^ r` & <b>\r\n\r\nNext.";
  g_autofree char *svg = scratch_path("caption.svg");
  g_autofree char *pdf = scratch_path("caption.pdf");
  assert_ran(cli("render", SWIZZLED, "--caption", caption, "-o", svg));
  assert_ran(cli("render", SWIZZLED, "--caption", caption, "--title", "", "-o", pdf));
  g_autofree char *fonts = run_tool("pdffonts", pdf);
  assert_contains(fonts, "Mono");
  g_autofree char *source = read_file(svg);
  assert_contains(source, "monospace\">c ^ r</tspan> &amp; &lt;b&gt;</text>");
  g_auto(GStrv) pages = pages_of(pdf);
  assert_contains(pages[0], "Chunk c ^ r & <b>\nNext.");
}

/* The label in the middle of each ring, between spaces. The rings are an SVG's 3-pixel frames. */
static char *ringed_labels(const char *path) {
  g_autofree char *svg = read_file(path);
  g_autoptr(GRegex) rings = g_regex_new(
      "fill=\"#1c64d8\" d=\"M([\\d.]+) ([\\d.]+)H[\\d.]+V([\\d.]+)H[\\d.]+zM[\\d.]+ \\2H([\\d.]+)V",
      0, 0, NULL);
  g_autoptr(GRegex) labels =
      g_regex_new("<text x=\"([\\d.]+)\" y=\"([\\d.]+)\"[^>]*>([^<]*)", 0, 0, NULL);
  GString *found = g_string_new(NULL);
  g_autoptr(GMatchInfo) ring = NULL;
  for (g_regex_match(rings, svg, 0, &ring); g_match_info_matches(ring);
       g_match_info_next(ring, NULL)) {
    g_auto(GStrv) box = g_match_info_fetch_all(ring);
    g_autoptr(GMatchInfo) label = NULL;
    for (g_regex_match(labels, svg, 0, &label); g_match_info_matches(label);
         g_match_info_next(label, NULL)) {
      g_auto(GStrv) parts = g_match_info_fetch_all(label);
      double x = g_ascii_strtod(parts[1], NULL), y = g_ascii_strtod(parts[2], NULL);
      if (x > g_ascii_strtod(box[1], NULL) && x < g_ascii_strtod(box[4], NULL) &&
          y > g_ascii_strtod(box[2], NULL) && y < g_ascii_strtod(box[3], NULL))
        g_string_append_printf(found, " %s", parts[3]);
    }
  }
  return g_string_free(found, FALSE);
}

/* The PTX ISA's figures give the threads: C(3,5) is c1 of lane 14, and A(9,2) is a2 of lane 5. */
static const char *const selections[][4] = {
    {"(8,12):(16,1)", "both", "3,5", " 53 3,5"},
    {"(8,12):(16,1)", "both", "offset=17", " 17 1,1"},
    {MMA, "logical", "3,5", " T14 V1"},
    {MMA, "logical", "a: 9,2", " T5 V2"},
};

START_TEST(the_selection_is_ringed_in_every_view) {
  const char *const *row = selections[_i];
  g_autofree char *svg = scratch_path("ring.svg");
  assert_ran(cli("render", row[0], "--view", row[1], "--select", row[2], "-o", svg));
  g_autofree char *labels = ringed_labels(svg);
  ck_assert_str_eq(labels, row[3]);
}

static char *write_talk(void) {
  return write_file("a talk.tilescope",
                    "{\"format\": \"tilescope-workspace\", \"version\": 1, \"tabs\": ["
                    "{\"title\": \"Rows <first>\", \"expression\": \"(4,8):(8,1)\", \"caption\": "
                    "\"One.\", \"selection\": {\"part\": 0, \"element\": 6}},"
                    "{\"expression\": \"" MMA
                    "\", \"highlight\": \"thread=5\", \"caption\": \"Two.\"},"
                    "{\"expression\": \"" DIVIDE "\", \"step\": 2},"
                    "{\"gemm\": {\"simulate\": {\"arch\": \"sm80\"}}}]}");
}

START_TEST(a_workspace_is_a_handout) {
  g_autofree char *talk = write_talk();
  g_autofree char *pdf = scratch_path("talk.pdf");
  assert_ran(cli("render", talk, "-o", pdf));
  g_auto(GStrv) pages = pages_of(pdf);
  static const char *const wanted[][3] = {{"a talk 1", "Rows <first>", "One."},
                                          {"a talk 2", "T31", "Two."},
                                          {"a talk 3", DIVIDE, "Step 2 of"},
                                          {"a talk 4", "mma.sync", "Simulated"}};
  ck_assert_uint_eq(g_strv_length(pages), 4);
  for (int i = 0; i < 12; i++)
    assert_contains(pages[i / 3], wanted[i / 3][i % 3]);
  g_autofree char *info = run_tool("pdfinfo", "-l", "4", pdf);
  g_autoptr(GString) sizes = g_string_new(info);
  ck_assert_uint_eq(g_string_replace(sizes, "842 x 595", "", 0), 4);
  g_autofree char *xml = run_tool("pdftohtml", "-xml", "-stdout", "-i", pdf);
  assert_contains(xml, "<item page=\"1\">Rows &lt;first&gt;</item>");
  assert_contains(xml, "<item page=\"3\">Step 2 of");
}

START_TEST(a_hidden_expression_leaves_the_headline_and_the_provenance) {
  g_autofree char *talk = write_talk();
  g_autofree char *pdf = scratch_path("talk.pdf");
  assert_ran(cli("render", talk, "--hide-expression", "-o", pdf));
  g_auto(GStrv) pages = pages_of(pdf);
  assert_contains(pages[0], "Rows <first>");
  assert_contains(pages[2], "Step 2 of");
  assert_contains(pages[3], "Simulated");
  ck_assert(!strstr(pages[0], "(4,8):(8,1)") && !strstr(pages[1], MMA) &&
            !strstr(pages[2], DIVIDE));

  /* An atom's subtitle spells out its layout, and says which unit the swizzle counts. */
  assert_ran(cli("render", "UMMA::Layout_K_SW128_Atom<half_t>", "--hide-expression", "-o", pdf));
  g_auto(GStrv) atom = pages_of(pdf);
  ck_assert(!strstr(atom[0], "UMMA") && !strstr(atom[0], "smem_ptr") && strstr(atom[0], "bytes"));
}

START_TEST(numbered_images_are_the_single_tabs) {
  g_autofree char *talk = write_talk();
  g_autofree char *all = scratch_path("talk.svg");
  g_autofree char *one = scratch_path("tab.svg");
  g_autofree char *first = scratch_path("talk-01.svg");
  g_autofree char *last = scratch_path("talk-04.svg");
  assert_ran(cli("render", talk, "-o", all));
  assert_ran(cli("render", talk, "--tab", "4", "-o", one));
  g_autofree char *a = read_file(last);
  g_autofree char *b = read_file(one);
  ck_assert(g_str_has_prefix(a, b) && g_str_has_prefix(a + strlen(b), "<!-- Tilescope"));
  ck_assert(!g_file_test(all, G_FILE_TEST_EXISTS));
  g_autofree char *labels = ringed_labels(first);
  ck_assert_str_eq(labels, " 17"); /* element 6 is (2,1) */
}

START_TEST(each_step_gets_a_page) {
  g_autofree char *trace = scratch_path("run.json");
  g_autofree char *pdf = scratch_path("steps.pdf");
  if (_i)
    assert_ran(cli("gemm", "--arch", "sm100", "--simulate", "-o", trace));
  assert_ran(
      _i ? cli("render", trace, "--stage", "path", "--steps", "--select", "A:3,5", "-o", pdf)
         : run_cli(DIVIDE "\r\n", (const char *[]){"render", "-", "--steps", "-o", pdf, NULL}));
  g_auto(GStrv) pages = pages_of(pdf);
  ck_assert_uint_gt(g_strv_length(pages), 2);
  for (int i = 0; pages[i]; i++) {
    g_autofree char *step = g_strdup_printf("Step %d of %u", i + 1, g_strv_length(pages));
    assert_contains(pages[i], step);
    assert_contains(pages[i], _i ? "Simulated" : DIVIDE);
  }
}

typedef struct {
  int failing, cancelling; /* pages, from 1 */
  const char *caption;
  TsJob job;
} Plan;

static bool draw(int index, TsSequencePage *page, gpointer data, GError **error) {
  Plan *plan = data;
  plan->job.cancelled = index + 1 == plan->cancelling;
  TsSlide slide = {{{index + 1 == plan->failing ? "(4,8" : "(4,8):(8,1)", ""}},
                   {{.views = TS_VIEW_LOGICAL}, .caption = (char *)plan->caption}};
  page->scene = ts_slide_draw(&slide, &ts_theme_light, error);
  return page->scene;
}

START_TEST(a_failure_leaves_the_folder_as_it_was) {
  static const char *const names[][2] = {{"x.pdf", "x.pdf"}, {"x.png", "x-01.png"}};
  g_autofree char *name = g_strdup_printf("failure-%d", _i);
  g_autofree char *folder = scratch_path(name);
  g_autofree char *path = g_build_filename(folder, names[_i % 2][0], NULL);
  g_autofree char *old = g_build_filename(folder, names[_i % 2][1], NULL);
  ck_assert(g_mkdir(folder, 0700) == 0 && g_file_set_contents(old, "old", -1, NULL));
  Plan plan = {.failing = _i < 2 ? 3 : 0, .cancelling = _i < 2 ? 0 : 3};
  g_autoptr(GError) error = NULL;
  ts_job_attach(&plan.job);
  ck_assert(!ts_export_sequence(&(TsSequence){NULL, 3, draw, &plan}, path, &error));
  ts_job_attach(NULL);
  ck_assert((error->domain == TS_JOB_CANCELLED) == (_i >= 2));
  g_autofree char *kept = read_file(old);
  ck_assert_str_eq(kept, "old");
  ck_assert_msg(g_unlink(old) == 0 && g_rmdir(folder) == 0, "a file was left behind");
}

START_TEST(a_long_caption_runs_on_to_further_pages) {
  g_autoptr(GString) caption = g_string_new(NULL);
  for (int i = 0; i < 1500; i++)
    g_string_append_printf(caption, "w%d ", i);
  g_autofree char *pdf = scratch_path("long.pdf");
  ck_assert(ts_export_sequence(&(TsSequence){NULL, 1, draw, &(Plan){.caption = caption->str}}, pdf,
                               NULL));
  g_auto(GStrv) pages = pages_of(pdf);
  ck_assert_uint_gt(g_strv_length(pages), 2);
  g_autoptr(GString) found = g_string_new(NULL);
  for (char **page = pages; *page; page++)
    g_string_append(found, strstr(*page, "\nw"));
  g_autofree char *a = without(found->str, " \n");
  g_autofree char *b = without(caption->str, " ");
  ck_assert(g_str_equal(a, b));
}

static const char *const refusals[][6] = {
    {"no steps", "(4,8):(8,1)", "--steps"},
    {"column", "logical_divide((4,8", "--steps"},
    {"past the last", DIVIDE, "--step", "99999999999"},
    {"at least 1", DIVIDE, "--step", "0"},
    {"not both", DIVIDE, "--step", "1", "--steps"},
    {"one expression", DIVIDE, DIVIDE, "--steps"},
    {"for a workspace", DIVIDE, "--tab", "1"},
    {"for a trace", DIVIDE, "--steps", "--stage", "path"},
    {"--select", DIVIDE, "--steps", "--select", "offset=999"},
    {"--select", "(4,8):(8,1)", "--select", "4,0"},
    {"no operand 'Q'", MMA, "--select", "Q:0,0"},
    {"not UTF-8", MMA, "--caption", "\xff"},
    {"missing.tilescope", "missing.tilescope"},
    {"past the last, which is 4", NULL, "--tab", "5"},
    {"--tab N", NULL, "--steps"},
    {"its own", NULL, "--view", "both"},
    {"alone", NULL, MMA},
};

START_TEST(bad_requests_are_refused) {
  const char *const *row = refusals[_i];
  g_autofree char *talk = write_talk();
  g_autofree char *pdf = scratch_path("refused.pdf");
  assert_refused(cli("render", "-o", pdf, row[1] ? row[1] : talk, row[2], row[3], row[4]), row[0]);
  ck_assert(!g_file_test(pdf, G_FILE_TEST_EXISTS));
}

static void add(TCase *tests) {
  tcase_add_test(tests, code_wraps_between_its_names);
  tcase_add_test(tests, wrapping_keeps_each_character_and_its_face);
  tcase_add_test(tests, a_caption_is_text_in_svg_and_pdf);
  add_table_test(tests, the_selection_is_ringed_in_every_view, selections);
  tcase_add_test(tests, a_workspace_is_a_handout);
  tcase_add_test(tests, a_hidden_expression_leaves_the_headline_and_the_provenance);
  tcase_add_test(tests, numbered_images_are_the_single_tabs);
  tcase_add_loop_test(tests, each_step_gets_a_page, 0, 2);
  tcase_add_loop_test(tests, a_failure_leaves_the_folder_as_it_was, 0, 4);
  tcase_add_test(tests, a_long_caption_runs_on_to_further_pages);
  add_table_test(tests, bad_requests_are_refused, refusals);
}

int main(void) { return run_tests("sequence", add); }
