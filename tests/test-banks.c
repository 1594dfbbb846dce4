/* The model against an H100, the walks against CuTe, and the fixes against both and brute force. */
#include "analysis/banks/fix.h"
#include "figure/scene/scene.h"
#include "support.h"
#include "trace/run.h"

#define MMA "SM80_16x8x16_F32F16F16F32_TN"
#define TILED_MMA "make_tiled_mma(" MMA "{}, Layout<Shape<_2,_2,_1>>{}, Tile<_32,_32,_16>{})"

static TsAddresses addresses_of(JsonObject *row, const char *name, const TsMemoryOp *op) {
  g_autoptr(GString) text = g_string_new(NULL);
  JsonArray *array = json_object_get_array_member(row, name);
  for (guint i = 0; i < json_array_get_length(array); i++)
    if (json_array_get_null_element(array, i))
      g_string_append(text, "_, ");
    else
      g_string_append_printf(text, "%" PRId64 ", ", json_array_get_int_element(array, i));
  TsAddresses addresses;
  ck_assert(ts_addresses_parse(&addresses, text->str, op, NULL));
  return addresses;
}

START_TEST(the_listed_cost_equals_the_source_page) {
  g_autoptr(GPtrArray) rows = load_cases("source-page.jsonl");
  ck_assert_uint_eq(rows->len, 500);
  for (guint i = 0; i < rows->len; i++) {
    JsonObject *row = rows->pdata[i];
    TsMemoryOp op;
    ck_assert(ts_memory_op_parse(&op, member(row, "op"), NULL));
    TsAddresses addresses = addresses_of(row, "addresses", &op);
    TsListedCost cost = ts_cost_as_listed(&op, &addresses);
    ck_assert_msg(cost.wavefronts == json_object_get_int_member(row, "wavefronts") &&
                      cost.ideal == json_object_get_int_member(row, "ideal"),
                  "row %u: %d against %d", i + 1, cost.wavefronts, cost.ideal);
  }
}
END_TEST

static const char *const recordings[] = {"wavefronts.jsonl", "wavefronts-lanes.jsonl",
                                         "sectors.jsonl"};

START_TEST(the_model_equals_the_h100) {
  g_autoptr(GPtrArray) rows = load_cases(recordings[_i]);
  ck_assert_uint_ge(rows->len, 500);
  for (guint i = 0; i < rows->len; i++) {
    JsonObject *row = rows->pdata[i];
    TsMemoryOp op;
    ck_assert(ts_memory_op_parse(&op, member(row, "op"), NULL));
    TsAddresses addresses = addresses_of(row, "addresses", &op);
    TsCost cost;
    ts_cost(&cost, &op, &addresses);
    TsCost global = cost;
    if (op.is_async) {
      TsAddresses source = addresses_of(row, "source", &op);
      ts_cost_of_source(&global, &op, &source, &addresses);
    }
    const char *const keys[] = {"wavefronts", "cycles", "sectors", "lines"};
    const int values[] = {cost.actual, cost.cycles, global.actual, global.lines};
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
      ck_assert_msg(json_object_get_int_member_with_default(row, keys[k], values[k]) == values[k],
                    "row %u: %s %d", i + 1, keys[k], values[k]);
    ck_assert_int_le(cost.ideal, cost.actual);
  }
}

typedef struct {
  TsArena *arena;
  int count;
  TsAccess accesses[2];
  TsTile tile;
} Setup;

static void setup_clear(Setup *setup) {
  for (int i = 0; i < setup->count; i++)
    ts_access_clear(&setup->accesses[i]);
  ts_tile_clear(&setup->tile);
  ts_arena_unref(setup->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Setup, setup_clear)

/* @accesses are an instruction and its threads in turn, up to a NULL. */
static Setup set_up(const char *layout, const char *dtype, const char *const *accesses) {
  Setup setup = {ts_arena_new()};
  g_autoptr(GError) error = NULL;
  for (; *accesses; accesses += 2)
    ck_assert_msg(ts_access_init(&setup.accesses[setup.count++], accesses[0], accesses[1], NULL,
                                 NULL, &error),
                  "%s", error->message);
  TsOptions options = {0};
  ck_assert(ts_dtype_parse(dtype, &options.dtype));
  g_autoptr(TsDocument) document = open_text(layout, &options);
  TsTile tile;
  ck_assert(ts_tile_init(&tile, document, document->parts, setup.accesses, setup.count,
                         TS_UNIT_UNSTATED, NULL));
  setup.tile = tile;
  return setup;
}

static const TsWalk *walk_of(const Setup *setup, int access) {
  g_autoptr(GError) error = NULL;
  const TsWalk *walk =
      ts_walk_new(setup->arena, &setup->accesses[access], setup->tile.part->mapping, &error);
  ck_assert_msg(walk, "%s", error->message);
  return walk;
}

static TsBankTally survey_of(const Setup *setup, int access) {
  g_autoptr(GError) error = NULL;
  TsBankTally tally;
  ck_assert_msg(ts_tally(&tally, walk_of(setup, access), setup->tile.part->mapping, &error),
                "%s: %s", setup->tile.document->title, error->message);
  return tally;
}

/* Each row has the given layout, the best fix and the best padding, with what the H100 counted. */
START_TEST(fixes_are_those_that_the_h100_confirmed) {
  g_autoptr(GPtrArray) rows = load_cases("fixes.jsonl");
  ck_assert_uint_ge(rows->len, 12);
  for (guint r = 0; r < rows->len; r++) {
    JsonObject *row = rows->pdata[r];
    JsonArray *listed = json_object_get_array_member(row, "accesses"),
              *layouts = json_object_get_array_member(row, "layouts");
    const char *accesses[5] = {0};
    for (size_t i = 0; i < json_array_get_length(listed); i++) {
      accesses[2 * i] = member(json_array_get_object_element(listed, (guint)i), "op");
      accesses[2 * i + 1] = member(json_array_get_object_element(listed, (guint)i), "threads");
    }
    g_auto(Setup) given = set_up(member(row, "expr"), member(row, "dtype"), accesses);
    g_autoptr(TsFixes) fixes = ts_fixes_find(&given.tile, given.accesses, given.count, NULL);
    ck_assert_str_eq(ts_fixes_best(fixes)->text,
                     member(json_array_get_object_element(layouts, 1), "layout"));
    ck_assert(ts_fix_is_free(ts_fixes_best(fixes)) ==
              (bool)json_object_get_boolean_member(row, "conflict_free"));
    for (guint i = 0; i < json_array_get_length(layouts); i++) {
      JsonObject *layout = json_array_get_object_element(layouts, i);
      g_auto(Setup) setup = set_up(member(layout, "layout"), member(row, "dtype"), accesses);
      for (int a = 0; a < setup.count; a++)
        ck_assert_int_eq(survey_of(&setup, a).actual,
                         json_array_get_int_element(
                             json_object_get_array_member(layout, "wavefronts"), (guint)a));
    }
  }
}

/* CuTe's tiled copy says which address each lane gives; the MMA only says what its registers hold.
 */
static const struct {
  const char *layout, *op, *registers, *copy;
} twins[] = {
    {"(64,32):(32,1)", "ldmatrix.x4", TILED_MMA ".get_layoutA_TV()",
     "make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N,half_t>{}, " TILED_MMA ")"},
    {"(64,32):(32,1)", "ldmatrix.x4", TILED_MMA ".get_layoutB_TV()",
     "make_tiled_copy_B(Copy_Atom<SM75_U32x4_LDSM_N,half_t>{}, " TILED_MMA ")"},
    {"(64,32):(32,1)", "ldmatrix.x2", TILED_MMA ".get_layoutB_TV()",
     "make_tiled_copy_B(Copy_Atom<SM75_U32x2_LDSM_N,half_t>{}, " TILED_MMA ")"},
    {"(64,32):(1,64)", "ldmatrix.x4.trans", TILED_MMA ".get_layoutA_TV()",
     "make_tiled_copy_A(Copy_Atom<SM75_U16x8_LDSM_T,half_t>{}, " TILED_MMA ")"},
    {"(64,32,2):(1,64,2048)", "ldmatrix.x1.trans", TILED_MMA ".get_layoutB_TV()",
     "make_tiled_copy_B(Copy_Atom<SM75_U16x2_LDSM_T,half_t>{}, " TILED_MMA ")"},
    {"(64,64):(64,1)", "stmatrix.x4", TILED_MMA,
     "make_tiled_copy_C(Copy_Atom<SM90_U32x4_STSM_N,half_t>{}, " TILED_MMA ")"},
    {"(64,32):(32,1)", "ldmatrix.x4", MMA "::ALayout", "(lane:32, v:1) -> (lane%16, lane/16*8)"},
    {"(64,8):(8,1)", "ld.b128", "(t:32, v:16) -> (2*t + v/8, v%8)",
     "make_tiled_copy_impl(Copy_Atom<UniversalCopy<uint128_t>,half_t>{}, (32,8):(1,32), "
     "make_tile(32:2, 8:1))"},
    {"(64,32):(32,1)", "ld.b128", "((4,8),8):((512,1),64)", "(t:32, v:8) -> (t/4, t%4*8 + v)"},
};

START_TEST(two_spellings_of_an_access_give_the_same_addresses) {
  g_auto(Setup) setup = set_up(
      twins[_i].layout, "f16",
      (const char *[]){twins[_i].op, twins[_i].registers, twins[_i].op, twins[_i].copy, NULL});
  const TsWalk *walks[] = {walk_of(&setup, 0), walk_of(&setup, 1)};
  ck_assert_int_eq(walks[0]->n_instructions, walks[1]->n_instructions);
  g_autofree TsIssue *issues = g_new(TsIssue, 2);
  for (int64_t i = 0; i < walks[0]->n_instructions; i++) {
    for (int w = 0; w < 2; w++)
      ck_assert(ts_issue(&issues[w], walks[w], setup.tile.part->mapping, i, NULL));
    g_autofree char *first = ts_addresses_text(&issues[0].addresses);
    g_autofree char *second = ts_addresses_text(&issues[1].addresses);
    ck_assert_str_eq(first, second);
  }
}

#define PICK(random, table) (table)[g_rand_int_range(random, 0, G_N_ELEMENTS(table))]

typedef struct {
  char layout[96];
  const char *dtype, *accesses[5];
} Problem;

/* Dense, of either major mode, in stages, with rows of 32 to 512 bytes. */
static Problem random_problem(GRand *random) {
  static const char *const types[] = {"s4", "s8", "f16", "f32", "f64", "uint128_t"};
  static const char *const ops[] = {"ldmatrix.x4", "stmatrix.x2", "ld.b128", "st.b128", "st.b64",
                                    "ld.b64",      "ld.b32",      "st.b16",  "ld.b8"};
  static const char *const walks[] = {"along", "across", "across"};
  static const int row_bytes[] = {32, 64, 96, 128, 192, 256, 512}, heights[] = {32, 64, 96};
  int type = g_rand_int_range(random, 0, G_N_ELEMENTS(types));
  int width = PICK(random, row_bytes) * 2 >> type, height = PICK(random, heights),
      stages = g_rand_int_range(random, 1, 3);
  Problem problem = {.dtype = types[type]};
  for (int i = 0; i < 4; i += 2) {
    problem.accesses[i] = PICK(random, ops);
    problem.accesses[i + 1] = PICK(random, walks);
  }
  bool flips = g_rand_boolean(random);
  g_snprintf(problem.layout, sizeof problem.layout, "(%d,%d,%d):(%d,%d,%d)", flips ? width : height,
             flips ? height : width, stages, flips ? 1 : width, flips ? width : 1, width * height);
  return problem;
}

START_TEST(a_default_walk_moves_every_byte_once) {
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  g_autofree TsIssue *issue = g_new(TsIssue, 1);
  for (int round = 0; round < 60; round++) {
    Problem problem = random_problem(random);
    g_auto(Setup) setup = set_up(problem.layout, problem.dtype, problem.accesses);
    const TsMapping *mapping = setup.tile.part->mapping;
    const TsWalk *walk = walk_of(&setup, 0);
    int64_t vectors = mapping->size * mapping->dtype.bits / 8 / walk->op.bytes, moved = 0;
    g_autofree bool *was_moved = g_new0(bool, vectors);
    for (int64_t i = 0; i < walk->n_instructions; i++) {
      bool is_new = ts_issue(issue, walk, mapping, i, NULL);
      for (int lane = 0; is_new && lane < ts_memory_op_lanes(&walk->op); lane++, moved++) {
        is_new = !was_moved[issue->addresses.at[lane] / walk->op.bytes];
        was_moved[issue->addresses.at[lane] / walk->op.bytes] = true;
      }
      ck_assert_msg(is_new, "%s %s", problem.layout, walk->op.name);
    }
    ck_assert_int_eq(moved, vectors);
  }
}

static bool is_free_under(const Setup *setup, const char *text) {
  g_autoptr(TsDocument) document = ts_document_open(text, strlen(text), &(TsOptions){0}, NULL);
  g_autofree TsIssue *issue = g_new(TsIssue, 1);
  for (int a = 0; document && a < setup->count; a++) {
    const TsWalk *walk = walk_of(setup, a);
    for (int64_t i = 0; i < walk->n_instructions; i++)
      if (!ts_issue(issue, walk, document->parts->mapping, i, NULL) ||
          issue->cost.actual > issue->cost.ideal)
        return false;
  }
  return document != NULL;
}

static bool some_swizzle_frees(const Setup *setup, const Problem *problem) {
  for (int i = 0; i < 5 * 7 * 9; i++) {
    g_autofree char *text =
        g_strdup_printf("Sw<%d,%d,%d> o smem_ptr[%db](unset) o %s", i % 5 + 1, i / 5 % 7,
                        i / 35 + 1, setup->tile.part->mapping->dtype.bits, problem->layout);
    if (is_free_under(setup, text))
      return true;
  }
  return false;
}

START_TEST(a_fix_is_sound_and_misses_no_swizzle) {
  g_autoptr(GRand) random = g_rand_new_with_seed(11);
  int n_freed = 0, n_stuck = 0;
  for (int round = 0; round < 50; round++) {
    Problem problem = random_problem(random);
    g_auto(Setup) given = set_up(problem.layout, problem.dtype, problem.accesses);
    g_autoptr(TsFixes) fixes = ts_fixes_find(&given.tile, given.accesses, given.count, NULL);
    ck_assert_msg(fixes, "%s", problem.layout);
    for (const TsFix *fix = fixes->ranked; fix < fixes->ranked + fixes->count; fix++) {
      g_auto(Setup) fixed = set_up(fix->text, problem.dtype, problem.accesses);
      TsMapping *mapping = fixed.tile.part->mapping;
      ck_assert_str_eq(ts_mapping_size_text(given.arena, mapping),
                       ts_mapping_size_text(given.arena, given.tile.part->mapping));
      ck_assert(ts_mapping_prepare_inverse(mapping, fixed.arena, NULL));
      ck_assert_int_eq(ts_mapping_most_owners(mapping), 1);
      ck_assert_int_eq(survey_of(&fixed, 0).actual + survey_of(&fixed, 1).actual, fix->wavefronts);
      ck_assert_int_lt(fix->wavefronts, fixes->before.wavefronts);
      ck_assert_int_ge(fix->wavefronts, fixes->ranked->wavefronts);
    }
    const TsFix *best = ts_fixes_best(fixes);
    bool is_perfect = ts_fix_is_free(best) && best->wasted == 0;
    ck_assert_msg(is_perfect || !some_swizzle_frees(&given, &problem), "%s", problem.layout);
    n_freed += is_perfect && fixes->count;
    n_stuck += !ts_fix_is_free(best);
  }
  ck_assert_int_gt(n_freed, 10);
  ck_assert_int_gt(n_stuck, 0);
}

START_TEST(a_fix_is_cutes_own_atom_and_its_code_reads_back) {
  g_auto(Setup) given =
      set_up("(64,128):(128,1)", "f16", (const char *[]){"ldmatrix.x4", "", NULL});
  g_autoptr(TsFixes) fixes = ts_fixes_find(&given.tile, given.accesses, 1, NULL);
  g_autofree char *atom =
      offsets_of_text("tile_to_shape(UMMA::Layout_K_SW128_Atom<half_t>{}, Shape<_64,_128>{})");
  static const int notations[] = {TS_AS_CUTE, TS_AS_CPP, TS_AS_C};
  for (size_t i = 0; i < G_N_ELEMENTS(notations); i++) {
    g_autofree char *offsets =
        offsets_of_text(ts_fix_spell(given.arena, fixes->ranked, notations[i]).text);
    ck_assert(g_str_equal(offsets, atom));
  }
}

#define TILE "'(128,64):(64,1)' "
#define NONE_16 "_,_,_,_,_,_,_,_,_,_,_,_,_,_,_,_"

static const struct {
  const char *line;
  int status;
  const char *output;
} runs[] = {
    {"banks " TILE "--op ldmatrix.x4 --dtype f16 --json", 1,
     "{\"wavefronts\":32,\"ideal\":4,\"total\":{\"wavefronts\":1024,\"ideal\":128,"},
    {"banks " TILE "--op ldmatrix.sync.aligned.m8n8.x2.shared.b16", 1, "x2 implies 16 bits"},
    {"banks 'UMMA::Layout_K_SW32_Atom<half_t>' --op ldmatrix.x4", 0, "4 wavefronts, no conflict"},
    {"banks 'TensorOpMultiplicandCrosswise<16,32>' --op ldmatrix.x4", 0, "no conflict"},
    {"banks 'Sw<3,4,3> o 0 o (128,64):(64,1)' --op ldmatrix.x4 --swizzle-unit elements", 1,
     "acts on elements"},
    {"banks 'Sw<3,4,3> o 0 o (128,64):(64,1)' --op ldmatrix.x4 --dtype f16", 2, "--swizzle-unit"},
    {"banks " TILE "--op ldmatrix.x4 --access SM75_U32x4_LDSM_N", 1, "32 wavefronts against 4"},
    {"banks " TILE "--op ldmatrix.x4 --access " MMA, 2, "--operand"},
    {"banks " TILE "--op ldmatrix.x4 --access SM80_16x8x32_S32S8S8S32_TN --operand A", 1,
     "the access is for s8"},
    {"banks " TILE "--op ldmatrix.x4.trans --access " MMA "::ALayout", 2, "without .trans"},
    {"banks " TILE "--op ld.b32", 2, "--dtype"},
    {"banks " TILE "--op ld.b32 --dtype b6", 2, "no whole number of 6-bit"},
    {"banks " TILE "--op ld.b48 --dtype f16", 2, "unknown instruction 'ld.b48'"},
    {"banks '(128,64):(68,1)' --op ldmatrix.x4", 2, "lane 1 of instruction 0 is misaligned"},
    {"banks 'Sw<3,2,4> o 0 o (8,64):(64,1)' --op ldmatrix.x4", 2,
     "lane 1 of instruction 0 is not contiguous"},
    {"banks '((64,16),2,2):((1,64),1024,2048)' --op ldmatrix.x4.trans", 1,
     "32 wavefronts against 4"},
    {"banks '(12,64):(64,1)' --op ldmatrix.x4", 2, "has 12 rows"},
    {"banks '(5,4):(32,1)' --op ld.b32 --dtype f32", 1, "Lanes 0-19 take 5 wavefronts"},
    {"banks '(24,8):(8,1)' --op st.b64 --dtype f32 --access " MMA " --json", 0,
     "\"instructions\":3,"},
    {"banks " MMA "::ALayout --op ldmatrix.x4", 2, "Give it as the access"},
    {"banks '(65536,65536):(65536,1)' --op ldmatrix.x4", 2, "2^26"},
    {"banks '(64,64):(4096,1)' --op ld.global.v4.f32 --dtype f32 --json", 0,
     "{\"sectors\":16,\"ideal\":16,\"lines\":4,"},
    {"banks " TILE "--op cp.async.cg --dtype f16 --source '(128,64):(4096,1)' --json", 0,
     "\"source\":{\"sectors\":16,"},
    {"banks --op st.b64 --addresses 0x0,128,_,_,_,_,_,_,_,_,_,_,_,_,_,_," NONE_16 " --json", 1,
     "{\"wavefronts\":2,\"ideal\":1,"},
    {"banks --op ld.b32 --addresses 0,4,8", 2, "there are 3"},
    {"banks --op ldmatrix.x1 --addresses 0,16,32,40,64,80,96,112", 2, "lane 3 is misaligned"},
    {"banks --op ldmatrix.x1 --addresses 0,16,_,48,64,80,96,112", 2, "lane 2 is inactive"},
    {"banks --op ld.b32", 2, "either a layout or --addresses"},
    {"fix " TILE "--op ldmatrix.x4 --op st.b128 --dtype f16 --json", 0,
     "{\"layout\":\"Sw<3,4,3> o smem_ptr[16b](unset) o (128,64):(64,1)\""},
    {"fix '(128,64):(72,1)' --op ldmatrix.x4 --dtype f16 --json", 0,
     "{\"layout\":\"(128,64):(72,1)\""},
    {"fix '(128,64):(65,1)' --op ldmatrix.x4", 0, "broken → 4 wavefronts"},
    {"fix 'VoltaTensorOpMultiplicandCrosswise<16,32>' --op ldmatrix.x4", 0, "SWIZZLE_64B"},
    {"fix '(16,64):(1,16)' --op ldmatrix.x4 --access " MMA "::ALayout", 0, "mode 1 made contig"},
    {"fix '(32,64,4):(64,1,0)' --op ldmatrix.x4", 0, "o (32,64,4):(64,1,0)"},
    {"fix '(64,48):(48,1)' --op ldmatrix.x4 --json", 0,
     "\"summary\":\"32-byte swizzle\",\"conflict_free\":true,\"wasted_bytes\":0,\"tma\":null"},
    {"fix " TILE "--dtype f16 --op ld.b128 --op ld.b16 --access across", 1, "the best found"},
    {"fix " TILE "--dtype f16 --op ld.b128 --op ldmatrix.x4.trans --access " MMA "::ALayout", 2,
     "keeps every vector whole"},
    {"fix " TILE "--dtype f16 --op ld.global.b128", 2, "global memory"},
    {"fix '(4096,4096):(4096,1)' --op ldmatrix.x4", 2, "1 MiB"},
};

START_TEST(the_commands_answer_as_the_contract_says) {
  g_auto(GStrv) words = NULL;
  ck_assert(g_shell_parse_argv(runs[_i].line, NULL, &words, NULL));
  g_auto(Run) run = run_cli(NULL, (const char *const *)words);
  ck_assert_msg(run.status == runs[_i].status, "%s: %d %s", runs[_i].line, run.status, run.err);
  assert_contains(run.status == 2 ? run.err : run.out, runs[_i].output);
}

START_TEST(a_flags_value_can_come_from_standard_input) {
  g_auto(Run) addresses =
      run_cli("0, 128, 256, 384,\r\n512, 640, 768, 896\r\n",
              (const char *[]){"banks", "--op=ldmatrix.x1", "--addresses", "-", NULL});
  assert_contains(addresses.out, "8 wavefronts against 1");
  g_auto(Run) access =
      run_cli("(32,32):(1,32)\n", (const char *[]){"banks", "(32,32):(32,1)", "--dtype=f32",
                                                   "--op=ld.b32", "--access=-", NULL});
  assert_contains(access.out, "32 wavefronts against 1");
  g_auto(Run) empty =
      run_cli("\n", (const char *[]){"fix", "64:1", "--op=ld.b32", "--access=-", NULL});
  assert_contains(empty.err, "standard input is empty");
  g_auto(Run) twice =
      run_cli("64:1", (const char *[]){"banks", "-", "--op=ld.b32", "--access=-", NULL});
  assert_contains(twice.err, "only one expression");
}

START_TEST(a_figure_tags_the_lanes_before_and_after) {
  g_autofree char *path = scratch_path("fix.svg");
  g_auto(Run) run = cli("fix", "(128,64):(64,1)", "--op", "ldmatrix.x4", "-o", path);
  ck_assert_int_eq(run.status, 0);
  g_autofree char *svg = read_file(path);
  static const char *const parts[] = {"Before: ldmatrix.x4",
                                      "lane n has a bank conflict",
                                      "a bank with a conflict",
                                      "After: ldmatrix.x4",
                                      ">448..455<",
                                      ">504..511<"};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    assert_contains(svg, parts[i]);
}

static const char *const cropped[] = {"(128,512):(520,1)", "(64,(8,25),3):(1,(64,512),12800)",
                                      "Sw<3,3,3> o 0 o (200,64):(64,1)", "16384:1"};

START_TEST(a_cropped_figure_keeps_its_lanes_and_its_rulers_true) {
  g_auto(Setup) setup = set_up(cropped[_i], "f16", (const char *[]){"ldmatrix.x4", "", NULL});
  const TsWalk *walk = walk_of(&setup, 0);
  g_autofree TsIssue *issue = g_new(TsIssue, 1);
  TsStyle style = {&ts_theme_light, TS_VIEW_BOTH, .merge = 8};
  g_autoptr(TsScene) whole = ts_scene_new(setup.tile.document, &style, NULL);
  for (int64_t i = walk->n_instructions - 1; i >= 0; i -= 7) {
    ck_assert(ts_issue(issue, walk, setup.tile.part->mapping, i, NULL));
    g_autofree TsSpotlight *light = ts_spotlight_new(issue, walk, setup.tile.part->mapping, 3);
    g_autoptr(TsScene) scene = ts_scene_new(setup.tile.document, &style, NULL);
    ts_scene_set_spotlight(scene, setup.tile.part, light);
    ts_scene_crop_to_spotlight(scene);
    ck_assert_int_eq(light->count, 64);
    for (int k = 0; k < 2 * light->count; k += 3) {
      const TsGrid *grid = &ts_scene_plot(scene, k % 2)->grid,
                   *full = &ts_scene_plot(whole, k % 2)->grid;
      int64_t element = light->numbers[k / 2];
      TsGridPosition at = ts_grid_find(grid, element), was = ts_grid_find(full, element);
      ck_assert_int_eq(ts_grid_cell(grid, at).element, element);
      for (int a = 0; a < 2; a++) {
        ck_assert_int_lt(at.at[a], grid->axes[a].structure.size);
        for (int t = 0; t < 2 && grid->axes[a].tiers[t].span; t++)
          ck_assert_int_eq(ts_tier_read(&grid->axes[a].tiers[t], at.at[a]),
                           ts_tier_read(&full->axes[a].tiers[t], was.at[a]));
      }
    }
  }
}

START_TEST(a_figure_says_that_a_cost_is_assumed) {
  g_auto(Run) run = cli("banks", "(32,128):(128,1)", "--dtype=e4m3",
                        "--op=ldmatrix.m16n16.x2.trans.b8", "--format=svg", "-o", "-");
  assert_contains(run.out, "not measured");
}

START_TEST(a_measurement_is_read_or_its_absence_explained) {
  TsTiming timing;
  ck_assert(ts_timing_parse(
      &timing, "wavefronts 14\ncycles 14.00\ndevice NVIDIA H100 80GB HBM3\ndriver 580.178.04\n",
      NULL));
  ck_assert_int_eq(timing.wavefronts, 14);
  ck_assert_str_eq(timing.device, "NVIDIA H100 80GB HBM3");
  ck_assert(!ts_timing_parse(&timing, "cycles nan\ndevice X\ndriver 1\n", NULL));

  g_auto(Run) run = cli("banks", "(128,64):(64,1)", "--op", "ldmatrix.x4", "--measure");
  if (run.status == 2)
    assert_contains(run.err, "cannot measure (the model has 32 wavefronts): ");
  else
    assert_contains(run.out, "; the model has 32");
}

static void add(TCase *tests) {
  tcase_add_test(tests, a_figure_says_that_a_cost_is_assumed);
  add_table_test(tests, the_model_equals_the_h100, recordings);
  tcase_add_test(tests, the_listed_cost_equals_the_source_page);
  tcase_add_test(tests, fixes_are_those_that_the_h100_confirmed);
  add_table_test(tests, two_spellings_of_an_access_give_the_same_addresses, twins);
  tcase_add_test(tests, a_default_walk_moves_every_byte_once);
  tcase_add_test(tests, a_fix_is_sound_and_misses_no_swizzle);
  tcase_add_test(tests, a_fix_is_cutes_own_atom_and_its_code_reads_back);
  add_table_test(tests, the_commands_answer_as_the_contract_says, runs);
  tcase_add_test(tests, a_flags_value_can_come_from_standard_input);
  tcase_add_test(tests, a_figure_tags_the_lanes_before_and_after);
  add_table_test(tests, a_cropped_figure_keeps_its_lanes_and_its_rulers_true, cropped);
  tcase_add_test(tests, a_measurement_is_read_or_its_absence_explained);
}

int main(void) { return run_tests("banks", add); }
