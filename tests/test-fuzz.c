/* Mutates every form of paste, and reads the result. TS_FUZZ_SEED and TS_FUZZ_COUNT make a longer
 * run. TS_FUZZ_LAST names a file that keeps the last input, for after a crash. */
#include "lang/paste.h"
#include "lang/source.h"
#include "support.h"

#define ROUNDS 4
#define QUICK_COUNT 1500
#define LARGEST_COMPARED 65536

static const char *const pieces[] = {"(",
                                     ")",
                                     "[",
                                     "]",
                                     "<",
                                     ">",
                                     "{",
                                     "}",
                                     ",",
                                     ":",
                                     "::",
                                     " o ",
                                     "?",
                                     "?{div=8}",
                                     "@",
                                     "\"",
                                     "\n",
                                     "\r\n",
                                     " ",
                                     "_",
                                     "-",
                                     "=",
                                     ";",
                                     "#",
                                     "->",
                                     "//",
                                     "/*",
                                     "int",
                                     "x",
                                     "T",
                                     "4T",
                                     "_rep",
                                     "∘",
                                     "‘",
                                     "\xc2\xa0",
                                     "\033[m",
                                     " (aka \"",
                                     "let a = ",
                                     "\n#include <a>\n",
                                     "\nsA: (2,2):(1,2)\n"};
static const char *const numbers[] = {"0",
                                      "1",
                                      "2",
                                      "3",
                                      "7",
                                      "16",
                                      "64",
                                      "-1",
                                      "128",
                                      "4294967296",
                                      "9223372036854775806",
                                      "99999999999999999999"};
static const char *const sources[] = {
    ("#pragma once\n#define N 4\nstruct A {\n  constexpr int k = N * 2;\n"
     "  using S = Layout<Shape<Int<k>, Int<B::m>>>;\n};"),
    "auto a = tile_to_shape(GMMA::Layout_K_SW32_Atom<E>{}, make_shape(8 * m, _16{}));",
    "def f(r, c, ld=16):\n    p = r // 2 % 4\n    return r * ld + (c ^ p if r > 1 else c)",
    "__device__ int f(int r, int c) { int p = (r & 3) << 1; p ^= c; return r * 8 + p; }",
    "#define IDX(r, c) ((r) * 8 + ((c) ^ (r)))",
    "lambda r, c: (r // 4, r % 4 * 2 + c)"};
static const char *const settings[] = {
    NULL, "shape=16x16 r=8 c=8", "shape=64x128 shape0=8 shape1=16 stride0=16 stride1=1 value=0",
    "T=8 m=2 SBO=256 x=0 replicate=2 bits=16 E=f16 r=4 c=2",
    "shape=3 shape0=-1 T=9223372036854775806 value=x"};

#define any(random, table) (table)[g_rand_int_range(random, 0, G_N_ELEMENTS(table))]

static guint32 from_environment(const char *name, guint32 otherwise) {
  return g_getenv(name) ? (guint32)g_ascii_strtoull(g_getenv(name), NULL, 10) : otherwise;
}

static GPtrArray *load_forms(void) {
  static const char *const files[] = {"pastes.jsonl", "tilelang.jsonl", "compiler-logs.jsonl"};
  GPtrArray *forms = g_ptr_array_new_with_free_func(g_free);
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
    g_autoptr(GPtrArray) cases = load_cases(files[i]);
    for (guint row = 0; row < cases->len; row++)
      g_ptr_array_add(forms, g_strdup(member(cases->pdata[row], "text")));
  }
  for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
    g_ptr_array_add(forms, g_strdup(sources[i]));
  return forms;
}

static const char *any_form(GRand *random, const GPtrArray *forms) {
  return forms->pdata[g_rand_int_range(random, 0, (gint32)forms->len)];
}

static void mutate(GRand *random, GString *text, const GPtrArray *forms) {
  int at = g_rand_int_range(random, 0, (gint32)text->len + 1), rest = (int)text->len - at;
  int length = g_rand_int_range(random, 0, MIN(rest, 12) + 1);
  g_autofree char *span = g_strndup(text->str + at, (size_t)length);
  const char *other = any_form(random, forms);
  switch (g_rand_int_range(random, 0, 10)) {
  case 0:
    g_string_erase(text, at, length);
    break;
  case 1:
    g_string_truncate(text, (size_t)at);
    break;
  case 2:
    for (int copies = g_rand_int_range(random, 1, 12); copies > 0; copies--)
      g_string_insert(text, at, span);
    break;
  case 3:
    g_string_insert(text, at, other + g_rand_int_range(random, 0, (gint32)strlen(other)));
    break;
  case 4:
    g_string_append_printf(text, "\n%s", other);
    break;
  case 5:
  case 6:
    g_string_insert(text, at, any(random, pieces));
    break;
  default:
    at += (int)strcspn(text->str + at, G_CSET_DIGITS);
    g_string_erase(text, at, (gssize)strspn(text->str + at, G_CSET_DIGITS));
    g_string_insert(text, at, any(random, numbers));
  }
}

static void check_range(const GString *text, int start, int end) {
  ck_assert_msg(0 <= start && start < end && end <= (int)text->len + 1 &&
                    (text->str[start] & 0xc0) != 0x80,
                "range %d to %d of: %s", start, end, text->str);
}

static void check_error(const GString *text, const GError *error) {
  const TsErrorPrivate *details = ts_error_details(error);
  if (details && details->end)
    check_range(text, details->start, details->end);
  g_autofree char *message = ts_error_describe(error, text->str, true);
  ck_assert_msg(g_utf8_validate(message, -1, NULL), "the message is not UTF-8: %s", text->str);
}

static void check_reads_back(const GString *text, const TsDocument *document) {
  g_autoptr(GError) error = NULL;
  g_autoptr(TsDocument) again =
      ts_document_open(document->expression, strlen(document->expression), &(TsOptions){0}, &error);
  ck_assert_msg(again && again->n_parts == document->n_parts,
                "%s does not read back (%s), from: %s", document->expression,
                error ? error->message : "", text->str);
  for (int i = 0; i < document->n_parts; i++) {
    if (document->parts[i].mapping->size > LARGEST_COMPARED)
      continue;
    g_autofree char *first = offsets_of(document->parts[i].mapping);
    g_autofree char *second = offsets_of(again->parts[i].mapping);
    ck_assert_msg(g_str_equal(first, second), "%s reads back changed, from: %s",
                  document->expression, text->str);
  }
}

static int count_finds(const GString *text) {
  g_autoptr(TsArena) arena = ts_arena_new();
  TsSurvey survey = {0};
  ts_scan_text(&survey, arena, text->str, text->len, NULL);
  for (int i = 0; i < survey.n_finds; i++) {
    check_range(text, survey.finds[i].range.start, survey.finds[i].range.end);
    ck_assert(i == 0 || survey.finds[i - 1].range.end <= survey.finds[i].range.start);
  }
  ck_assert_msg(g_utf8_validate(ts_list_finds(arena, &survey, 100), -1, NULL), "%s", text->str);
  return survey.n_finds;
}

START_TEST(mutated_pastes_are_read_or_refused) {
  g_autoptr(GPtrArray) forms = load_forms();
  g_autoptr(GRand) random =
      g_rand_new_with_seed(from_environment("TS_FUZZ_SEED", 1) * ROUNDS + (guint32)_i);
  guint32 count = from_environment("TS_FUZZ_COUNT", QUICK_COUNT), accepted = 0;
  g_autofree char *last_input = g_strdup_printf("%s.%d", g_getenv("TS_FUZZ_LAST"), _i);
  for (guint32 n = 0; n < count; n++) {
    g_autoptr(GString) text = g_string_new(any_form(random, forms));
    for (int edits = g_rand_int_range(random, 1, 4); edits > 0; edits--)
      mutate(random, text, forms);
    if (g_getenv("TS_FUZZ_LAST"))
      g_file_set_contents_full(last_input, text->str, (gssize)text->len,
                               G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
    TsOptions options = {.settings = any(random, settings)};
    options.pick = g_rand_int_range(random, TS_PICK_ANY, count_finds(text) + 1);
    g_autoptr(GError) error = NULL;
    g_autoptr(TsDocument) document = ts_document_open(text->str, text->len, &options, &error);
    ck_assert_msg(!document != !error, "neither or both of a document and an error: %s", text->str);
    if (error)
      check_error(text, error);
    else
      check_reads_back(text, document);
    accepted += document != NULL;
  }
  /* Mutations that always broke the text would not reach the readers' depths. */
  ck_assert_uint_gt(accepted, count / 20);
}

static void add_tests(TCase *tests) {
  if (g_getenv("TS_FUZZ_COUNT"))
    tcase_set_timeout(tests, 0);
  tcase_add_loop_test(tests, mutated_pastes_are_read_or_refused, 0, ROUNDS);
}

int main(void) { return run_tests("fuzz", add_tests); }
