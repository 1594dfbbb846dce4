/* The buffers and conversions of a Triton module, against Triton's passes: see cases/README.md. */
#include "analysis/compare/relation.h"
#include "import/paste.h"
#include "support.h"

#define MODULE "module attributes {\"ttg.num-warps\" = 4 : i32} {\n  tt.func @kernel() {\n"
#define SAMPLE TS_SOURCE_DIR "/tests/cases/scaled.ttgir"

static TsSurvey scan(TsArena *arena, const char *text) {
  TsSurvey survey;
  ck_assert(ts_scan_text(&survey, arena, text, strlen(text), NULL, NULL));
  return survey;
}

static const TsOutlineRow *row_of(TsArena *arena, const char *operation) {
  TsSurvey survey = scan(arena, ts_join(arena, MODULE "    %x = ", operation, "\n  }\n}\n", NULL));
  ck_assert_int_eq(survey.n_outline, 1);
  return survey.outline;
}

static const char *const conversions[] = {"conversions.jsonl", "conversions-linear.jsonl"};

START_TEST(a_conversion_costs_what_triton_lowers_it_to) {
  static const char *const lowered[] = {"registers", "registers", "shuffles", "shared"};
  static const TsConversionCost of_move[] = {TS_COST_FREE, TS_COST_REGISTERS, TS_COST_SHUFFLES,
                                             TS_COST_SHARED, TS_COST_SHARED};
  g_autoptr(GPtrArray) rows = load_cases(conversions[_i]);
  for (guint i = 0; i < rows->len; i++) {
    JsonObject *known = rows->pdata[i];
    g_autoptr(TsArena) arena = ts_arena_new();
    const char *a = member(known, "a"), *b = member(known, "b");
    const TsOutlineRow *row =
        row_of(arena, ts_format(arena, "ttg.convert_layout %%y : %s -> %s", a, b));
    ck_assert_msg(!row->problem && g_str_equal(lowered[row->cost], member(known, "triton")),
                  "row %u", i + 1);
    /* Compare finds the least that is needed from the elements, and not from the bases. */
    g_autoptr(TsDocument) from = open_text(a, NULL);
    g_autoptr(TsDocument) to = open_text(b, NULL);
    TsConversionCost least =
        of_move[ts_conversion_new(arena, from->parts->mapping, to->parts->mapping, NULL)->farthest];
    ck_assert_msg(MAX(row->needed, TS_COST_REGISTERS) == MAX(least, TS_COST_REGISTERS) &&
                      row->needed >= least,
                  "row %u", i + 1);
  }
}

START_TEST(a_buffer_takes_what_triton_allocates) {
  g_autoptr(GPtrArray) rows = load_cases("buffers.jsonl");
  for (guint i = 0; i < rows->len; i++) {
    JsonObject *known = rows->pdata[i];
    g_autoptr(TsArena) arena = ts_arena_new();
    bool is_shared = json_object_has_member(known, "bytes");
    const TsOutlineRow *row =
        row_of(arena, ts_join(arena, is_shared ? "ttg.local_alloc" : "ttng.tmem_alloc", " : () -> ",
                              member(known, "type"), NULL));
    /* The next buffer of tensor memory starts at a multiple of 4 columns. */
    int64_t size = is_shared ? row->bytes : (row->columns + 3) / 4 * 4;
    ck_assert_msg(size == json_object_get_int_member(known, is_shared ? "bytes" : "columns"),
                  "%s takes %" PRId64, member(known, "type"), size);
  }
}

START_TEST(scan_lists_a_modules_buffers_and_conversions) {
  g_auto(Run) text = cli("scan", SAMPLE);
  assert_contains(text.out, "65536 B in 128 TMEM columns  kernels.py:23:21\n");
  assert_contains(text.out, "%6  128x8xf8E4M3FN #blocked → #linear1  shared memory");
  ck_assert_ptr_null(strstr(text.out, "tt.ptr"));
  g_auto(Run) all = cli("scan", SAMPLE, "--all");
  assert_contains(all.out, "tt.ptr");

  g_auto(Run) run = cli("scan", SAMPLE, "--json");
  g_autoptr(JsonNode) json = parse_json(run.out);
  JsonObject *row = json_array_get_object_element(json_node_get_array(json), 9);
  ck_assert_str_eq(member(row, "name"), "%5");
  ck_assert_str_eq(member(row, "cost"), "shared");
  g_autofree char *module = read_file(SAMPLE);
  JsonObject *to = json_object_get_object_member(row, "to");
  g_autofree char *picked =
      eval_text(module, &(TsOptions){.pick = (int)json_object_get_int_member(to, "pick")});
  /* The bases of #linear1, as column-major indices. */
  ck_assert_str_eq(picked, "((32,4),(4,4,2)):((1,0),(128,32,512))");
}

START_TEST(a_buffer_is_picked_by_its_name) {
  g_autofree char *module = read_file(SAMPLE);
  g_autofree char *first = eval_text(module, &(TsOptions){.pick_name = "%0"});
  g_autofree char *repeated = eval_text(module, &(TsOptions){.pick_name = "%2"});
  ck_assert_str_eq(repeated, first);
  g_autofree char *filled = eval_text(module, &(TsOptions){.pick_name = "%8"});
  assert_contains(filled, "smem_ptr[32b]");
}

START_TEST(line_ends_change_nothing) {
  g_autofree char *module = read_file(SAMPLE);
  g_autoptr(GString) other = g_string_new(module);
  g_string_replace(other, "\n", "\r\n", 0);
  g_autoptr(TsArena) arena = ts_arena_new();
  TsSurvey a = scan(arena, module), b = scan(arena, other->str);
  ck_assert_str_eq(ts_list_outline(arena, &a, G_MAXINT), ts_list_outline(arena, &b, G_MAXINT));
}

START_TEST(a_log_line_above_changes_no_cost) {
  g_autofree char *module = read_file(SAMPLE);
  g_autoptr(TsArena) arena = ts_arena_new();
  TsSurvey a = scan(arena, ts_join(arena, "\n", module, NULL));
  TsSurvey b = scan(arena, ts_join(arena, "[INFO] compiling (128, 64) for sm_100\n", module, NULL));
  ck_assert_int_gt(a.n_outline, 0);
  ck_assert_str_eq(ts_list_outline(arena, &a, G_MAXINT), ts_list_outline(arena, &b, G_MAXINT));
}

START_TEST(a_choice_is_offered_among_the_buffers) {
  g_auto(Run) run = cli("eval", SAMPLE);
  assert_contains(run.err, "8192 B shared");
  ck_assert_ptr_null(strstr(run.err, "tensor<"));
}

/* As Triton 3.4 prints the barriers of three stages. */
START_TEST(barriers_need_not_number_a_power_of_two) {
  g_autoptr(TsArena) arena = ts_arena_new();
  const TsOutlineRow *row =
      row_of(arena, "ttg.local_alloc : () -> !ttg.memdesc<3xi64, #ttg.swizzled_shared<{vec = 1, "
                    "perPhase = 1, maxPhase = 1, order = [0]}>, #ttg.shared_memory, mutable>");
  ck_assert_str_eq(ts_outline_summary(arena, row), "24 B shared");
}

START_TEST(a_cut_module_still_scans_and_a_log_of_two_has_no_outline) {
  g_autofree char *module = read_file(SAMPLE);
  g_autoptr(TsArena) arena = ts_arena_new();
  int whole = scan(arena, module).n_outline;
  for (size_t length = 0; length < strlen(module); length += 97) {
    TsSurvey cut = scan(arena, ts_format(arena, "%.*s", (int)length, module));
    ck_assert_int_le(cut.n_outline, whole + 3);
    ck_assert(g_utf8_validate(ts_list_outline(arena, &cut, G_MAXINT), -1, NULL));
  }
  ck_assert_int_eq(scan(arena, ts_join(arena, module, module, NULL)).n_outline, 0);
}

START_TEST(a_type_that_cannot_be_read_gets_no_cost) {
  g_autoptr(TsArena) arena = ts_arena_new();
  const TsOutlineRow *row =
      row_of(arena, "ttg.convert_layout %y : tensor<8xf32, #lost> -> tensor<8xf32, #gone>");
  assert_contains(ts_outline_summary(arena, row), "#lost is not defined");
}

static void add(TCase *tests) {
  add_table_test(tests, a_conversion_costs_what_triton_lowers_it_to, conversions);
  tcase_add_test(tests, a_buffer_takes_what_triton_allocates);
  tcase_add_test(tests, scan_lists_a_modules_buffers_and_conversions);
  tcase_add_test(tests, a_buffer_is_picked_by_its_name);
  tcase_add_test(tests, line_ends_change_nothing);
  tcase_add_test(tests, a_log_line_above_changes_no_cost);
  tcase_add_test(tests, a_choice_is_offered_among_the_buffers);
  tcase_add_test(tests, barriers_need_not_number_a_power_of_two);
  tcase_add_test(tests, a_cut_module_still_scans_and_a_log_of_two_has_no_outline);
  tcase_add_test(tests, a_type_that_cannot_be_read_gets_no_cost);
}

int main(void) { return run_tests("outline", add); }
