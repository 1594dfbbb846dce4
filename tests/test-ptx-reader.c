/* The reader of PTX. Expected values are worked out from the ISA, unless they say ptxas. */
#include "ptx/merging.h"
#include "support.h"

#define HEAD ".version 9.0\n.target sm_90a\n.address_size 64\n"
#define REGISTERS ".reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .pred %p<9>;"
/* The body starts on line 5. */
#define KERNEL(body) HEAD ".entry k() { " REGISTERS "\n" body "\n}"

static TsPtxModule *module;

static const TsPtxKernel *try_link(const char *text, const char *name, GError **error) {
  g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
  ts_ptx_module_free(module);
  module = ts_ptx_read(bytes, "a.ptx", error);
  return module ? ts_ptx_module_link(module, name, error) : NULL;
}

static const TsPtxKernel *link_text(const char *text) {
  g_autoptr(GError) error = NULL;
  const TsPtxKernel *kernel = try_link(text, NULL, &error);
  ck_assert_msg(kernel, "%s", error ? error->message : "");
  return kernel;
}

static const TsOperand *operand(const TsPtxKernel *kernel, int instruction, int index) {
  ck_assert_int_lt(index, kernel->instructions[instruction].count);
  return &kernel->instructions[instruction].operands[index];
}

static TsPtxConstant constant(const TsPtxKernel *kernel, const TsOperand *user) {
  for (int i = 0; i < kernel->n_constants; i++)
    if (kernel->constants[i].slot == user->slot)
      return kernel->constants[i];
  ck_abort_msg("slot %d is no constant's", user->slot);
  return (TsPtxConstant){0};
}

static const struct {
  const char *type, *text;
  uint64_t bits;
} literals[] = {
    {"b64", "0x1fU", 31},
    {"b64", "017", 15},
    {"b64", "0b101", 5},
    {"b64", "-1", UINT64_MAX},
    {"b64", "18446744073709551615", UINT64_MAX},
    {"b64", "WARP_SZ * 2 + 1", 65},
    {"b64", "1 + 2 * 3 << 1 | 1", 15},
    {"b64", "10 - 3 - 2", 5},
    {"b64", "-8 / 2", (uint64_t)-4},
    {"b64", "-8 / 2U", INT64_MAX - 3},
    {"b64", "-8 >> 1", (uint64_t)-4},
    {"b64", "(.u64)-8 >> 60", 15},
    {"b64", "~0 >> 63", 1},
    {"b64", "-1 % 10", 5},
    {"b64", "(-1 < 0) + 2 * (-1 < 0U)", 1},
    {"b64", "!0 && 2 >= 2 ? 7 : 9", 7},
    {"b64", "1.5 < 2.0", 1},
    {"f32", "1.5", 0x3fc00000},
    {"f32", ".5e1", 0x40a00000},
    {"f32", "-0f3F800000", 0xbf800000},
    {"f32", "0F7F800001", 0x7f800001},
    {"f32", "0d3FF0000000000000", 0x3f800000},
    {"b32", "0f3F800000", 0x3f800000},
    {"f64", "0f3F800000", 0x3f800000},
    {"f64", "1.0 / 4.0", 0x3fd0000000000000},
};

START_TEST(a_literal_has_the_bits_that_its_instruction_needs) {
  g_autofree char *text = g_strdup_printf(HEAD ".entry k() { .reg .%s x; mov.%s x, %s; }",
                                          literals[_i].type, literals[_i].type, literals[_i].text);
  const TsPtxKernel *kernel = link_text(text);
  ck_assert(operand(kernel, 0, 1)->is_literal);
  ck_assert_uint_eq(operand(kernel, 0, 1)->value, literals[_i].bits);
  ck_assert_uint_eq(constant(kernel, operand(kernel, 0, 1)).value, literals[_i].bits);
}

START_TEST(only_what_is_used_has_slots) {
  const TsPtxKernel *kernel =
      link_text(KERNEL("add.s32 %r7, %tid.x, 4; mul.wide.s32 %rd1, %r7, 2 + 2;"));
  ck_assert_int_eq(kernel->n_slots, 1 + 1 + 2 + 2 + 2); /* the first is for returning */
  ck_assert_int_eq(operand(kernel, 0, 2)->slot, operand(kernel, 1, 2)->slot);
  ck_assert_int_eq(operand(kernel, 0, 0)->slot, operand(kernel, 1, 1)->slot);
  ck_assert_str_eq(constant(kernel, operand(kernel, 0, 1)).special, "%tid.x");
  ck_assert_str_eq(kernel->instructions[2].opcode, "ret");
}

START_TEST(a_scope_has_its_own_registers_and_labels) {
  const TsPtxKernel *kernel =
      link_text(KERNEL("{ .reg .pred P; wait: @!P bra wait; @P bra out; }"
                       "{ .reg .pred P; .reg .b16 %r<2>; @P bra wait; wait: add.s16 %r1, %r2, 0; }"
                       "wait: out: mov.b32 %r1, %r2; bra wait;"));
  const TsPtxInstruction *all = kernel->instructions;
  ck_assert(all[0].guard->is_negated && !all[1].guard->is_negated);
  ck_assert_int_ne(all[0].guard->slot, all[2].guard->slot);
  static const int targets[][2] = {{0, 0}, {1, 4}, {2, 3}, {5, 4}};
  for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
    ck_assert_int_eq(operand(kernel, targets[i][0], 0)->value, targets[i][1]);
  ck_assert_int_eq(operand(kernel, 3, 0)->bits, 16);
  ck_assert_int_eq(operand(kernel, 4, 0)->bits, 32);
  ck_assert_int_eq(operand(kernel, 3, 1)->slot, operand(kernel, 4, 1)->slot);
}

START_TEST(operands_take_every_form) {
  const TsPtxKernel *kernel = link_text(
      KERNEL(".reg .v4 .f64 v; .shared .b32 s[8]; list: .branchtargets a, b;\n"
             "ld.shared .v4.f64 v, [%r1 + -4]; a: mov.f64 v.z, v.a; elect.sync _|%p1, -1;\n"
             "b: cp.async.bulk.tensor.2d.shared::cluster.global [s+8], [%rd1, {%r1, 3}], [16];\n"
             "brx.idx %r1, list; ld.shared.b32 %r1, s[3]; mov.b32 %r1, s[3];"));
  ck_assert_str_eq(kernel->instructions[0].opcode, "ld.shared.v4.f64");
  ck_assert_int_eq(operand(kernel, 0, 1)->value, -4);
  ck_assert_int_eq(operand(kernel, 0, 0)->items[2].slot, operand(kernel, 1, 0)->slot);
  ck_assert_int_eq(operand(kernel, 1, 1)->slot, operand(kernel, 1, 0)->slot + 2);
  ck_assert_int_eq(operand(kernel, 2, 0)->kind, TS_OPERAND_PAIR);
  ck_assert_int_eq(operand(kernel, 2, 0)->items[0].kind, TS_OPERAND_SINK);
  const TsOperand *copy = operand(kernel, 3, 0);
  ck_assert(copy[0].space == TS_SPACE_SHARED && copy[0].value == 8 && copy[0].size == 32);
  ck_assert(constant(kernel, copy).value == TS_SHARED_START && constant(kernel, copy).adds_rank);
  ck_assert(copy[1].count == 2 && copy[1].items[1].value == 3);
  ck_assert(copy[2].value == 16 && constant(kernel, &copy[2]).value == 0);
  const TsOperand *list = operand(kernel, 4, 1);
  ck_assert(list->count == 2 && list->items[0].value == 1 && list->items[1].value == 3);
  ck_assert(operand(kernel, 5, 1)->kind == TS_OPERAND_ADDRESS &&
            operand(kernel, 5, 1)->value == 12);
  ck_assert_int_eq(operand(kernel, 6, 1)->value, TS_SHARED_START + 12);
}

START_TEST(the_header_gives_parameters_and_sizes) {
  const TsPtxKernel *kernel = link_text(
      HEAD
      ".visible .entry k(.param .u8 a, .param .u64 .ptr .global .align 1 b, .param .align 64 .b8 "
      "c[128])"
      ".reqntid 32, 4 .maxnreg 96 .pragma \"nounroll\"; .explicitcluster .reqnctapercluster 2 {}");
  const TsPtxVariable *all = kernel->parameters;
  ck_assert(all[1].offset == 8 && all[1].is_pointer && all[1].type == TS_U64);
  ck_assert(all[2].offset == 64 && all[2].is_array && kernel->parameter_bytes == 192);
  ck_assert(!memcmp(kernel->required_block, (int[]){32, 4, 1}, 3 * sizeof(int)));
  ck_assert(!memcmp(kernel->required_cluster, (int[]){2, 1, 1}, 3 * sizeof(int)));
  ck_assert_int_eq(kernel->largest_block[0], 0);
}

/* The static ones are where ptxas 13.0 puts them. */
START_TEST(shared_variables_are_the_kernels_and_then_the_modules) {
  const TsPtxKernel *kernel = link_text(
      HEAD ".extern .shared .align 4 .b8 d[]; .extern .shared .align 256 .b8 e[]; .shared .align "
           "32 .b8 g[8];"
           ".entry k() { .shared .align 4 .b8 a[20], unused[4]; .shared .align 16 .b8 b[100];"
           "st.shared.b8 [d], 0; st.shared.b8 [g], 0; st.shared.b8 [b], 0; st.shared.b8 [a], 0; "
           "st.shared.b8 [e], 0; }");
  static const int offsets[] = {256, 160, 32, 0, 256};
  for (int i = 0; i < 5; i++)
    ck_assert_uint_eq(constant(kernel, operand(kernel, i, 0)).value, TS_SHARED_START + offsets[i]);
  ck_assert_int_eq(kernel->n_shared, 5);
  ck_assert_int_eq(kernel->static_shared_bytes, 256);
}

static const char variables[] = HEAD ".global .b8 unused[99] = {1}; .const .s16 grid[][2] = {{1, "
                                     "-1}, {3}}; .global .f32 half = 0.5;\n"
                                     ".func f() {} .func g(); .alias g, f;\n"
                                     ".global .attribute(.managed) .u64 table[] = {generic(half) + "
                                     "4, grid + 2, generic(grid), g, 0xff00(0x1234)};\n"
                                     ".entry k() { .reg .b64 a; mov.u64 a, table; }";

START_TEST(initialisers_give_the_first_contents) {
  const TsPtxKernel *kernel = link_text(variables);
  const uint64_t words[] = {TS_VARIABLES_ADDRESS + 44, 2,    TS_SPACE_WINDOW(TS_SPACE_CONST),
                            TS_FUNCTIONS_ADDRESS + 1,  0x12, 0x3f000000};
  ck_assert_int_eq(g_bytes_get_size(kernel->variables), 44);
  ck_assert(!memcmp(g_bytes_get_data(kernel->variables, NULL), words, 44));
  ck_assert_int_eq(g_bytes_get_size(kernel->constant_memory), 8);
  ck_assert(!memcmp(g_bytes_get_data(kernel->constant_memory, NULL), (int16_t[]){1, -1, 3, 0}, 8));
  ck_assert_str_eq(kernel->functions[1].name, "f");
}

static const char calls[] =
    HEAD ".extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);\n"
         ".func (.param .b32 r) f(.param .b32 x);\n"
         ".func unused() { call unused; } .func (.reg .b32 y) leaf() { mov.b32 y, 1; }\n"
         ".entry k() { " REGISTERS ".local .b8 depot[16];\n"
         "{ .param .b32 x, r; call.uni (r), f, (x); }\n"
         "{ .param .b64 x, y; .param .b32 r; call (r), vprintf, (x, y); }\n"
         "mov.u64 %rd1, leaf; type: .callprototype (.reg .b32 _) _ (); call (%r1), %rd1, type; }\n"
         ".func (.param .b32 r) f(.param .b32 x) { .reg .b32 y; call (y), leaf; ret; }";

START_TEST(calls_have_three_operands_and_frames_of_their_own) {
  const TsPtxKernel *kernel = link_text(calls);
  const TsPtxFunction *functions = kernel->functions;
  ck_assert_int_eq(kernel->n_functions, 4);
  ck_assert_int_eq(functions[2].first, -1);
  ck_assert_uint_eq(operand(kernel, 0, 1)->value, TS_FUNCTIONS_ADDRESS + 1);
  const TsOperand *first = operand(kernel, 0, 2)->items, *second = operand(kernel, 1, 2)->items;
  ck_assert(first->space == TS_SPACE_LOCAL && first->value == 16 && first->size == 4);
  ck_assert(second->value == 16 && second->size == 8);
  ck_assert_int_eq(functions[1].results.items[0].value, 36);
  ck_assert_int_eq(functions[1].parameters.items[0].value, 40);
  ck_assert_int_eq(kernel->instructions[3].count, 3);
  ck_assert_int_eq(operand(kernel, 3, 1)->kind, TS_OPERAND_REGISTER);
  ck_assert_int_eq(operand(kernel, 3, 2)->count, 0);
  const TsPtxInstruction *all = kernel->instructions;
  ck_assert_int_lt(all[functions[3].first + 1].rank, all[functions[1].first].rank);
  ck_assert_int_lt(all[functions[1].first + 1].rank, all[0].rank);
}

static const char lines[] = KERNEL(
    "nop; .loc 1 10 3\n nop; .loc 2 20 1, function_name $L__s0+4, inlined_at 1 10 3\n"
    ".loc 3 30 1, function_name $L__s1, inlined_at 2 20 1\n nop; .loc 3 31 1\n nop; .loc 1 0 3\n "
    "nop;") ".file 1 \"C:\\\\cutlass\\\\mine.cu\", 1, 2 .file 2 \"/x/include/cute/copy.hpp\"\n"
            ".file 3 \"/usr/local/cuda/include/sm_30_intrinsics.hpp\"\n"
            ".section .debug_str { $L__s0: .b8 1 // }\n }";

START_TEST(a_source_line_is_followed_out_to_the_users_file) {
  const TsPtxInstruction *all = link_text(lines)->instructions;
  g_autoptr(TsArena) arena = ts_arena_new();
  const char *expected[] = {NULL, "mine.cu:10", "mine.cu:10", "sm_30_intrinsics.hpp:31", NULL};
  for (int i = 0; i < 5; i++)
    ck_assert_pstr_eq(ts_source_line_text(arena, all[i].source), expected[i]);
  ck_assert_int_eq(all[2].innermost->line, 30);
  ck_assert_int_eq(all[2].innermost->inlined_at->line, 20);
}

START_TEST(inline_assembly_is_all_at_its_statements_line) {
  const TsPtxInstruction *all =
      link_text(KERNEL(".loc 1 24 5\n// begin inline asm\n{ nop; .loc 1 28 5\n nop; }\n"
                       "// end inline asm\n nop; .loc 1 25 17\n nop;") ".file 1 \"k.py\"")
          ->instructions;
  for (int i = 0; i < 4; i++)
    ck_assert_int_eq(all[i].source->line, i < 3 ? 24 : 25);
}

START_TEST(odd_spaces_and_comments_change_nothing) {
  const TsPtxKernel *kernel = link_text("\xef\xbb\xbf.version 9.0\r\n.target\xc2\xa0sm_80 // {\r\n"
                                        ".entry k() { /* }\r\n */ bar.sync\xe3\x80\x80 7;\r\n}");
  ck_assert_str_eq(ts_ptx_module_target(module), "sm_80");
  ck_assert_int_eq(kernel->instructions[0].line, 4);
  ck_assert_int_eq(operand(kernel, 0, 0)->value, 7);
}

START_TEST(an_entry_is_found_by_its_plain_name) {
  const char *text = HEAD ".entry _ZN2ns4gemmILi8EEEvPf() {} .entry _Z4copyPf() {} .entry "
                          "_Z4copyPd() {} .entry broken() { ? }";
  ck_assert_str_eq(try_link(text, "gemm", NULL)->name, "_ZN2ns4gemmILi8EEEvPf");
  ck_assert_ptr_nonnull(ts_ptx_module_link(module, "ns::gemm", NULL));
  ck_assert_ptr_nonnull(ts_ptx_module_link(module, "_Z4copyPd", NULL));
  ck_assert_int_eq(g_strv_length((char **)ts_ptx_module_entries(module)), 4);
  g_autoptr(GError) several = NULL, none = NULL;
  ck_assert_ptr_null(ts_ptx_module_link(module, "copy", &several));
  assert_contains(several->message, "must be named: _Z4copyPf, _Z4copyPd");
  ck_assert_ptr_null(ts_ptx_module_link(module, "ns", &none));
  assert_contains(none->message, "no kernel called ns");
}

static const char *const refusals[][2] = {
    {"int main() {}", ":1: this is not PTX"},
    {".version 9.0\n\xff", ":2: this is not UTF-8"},
    {HEAD "#include <x>", ":4: the C preprocessor"},
    {HEAD ".address_size 32", ":4: only .address_size 64"},
    {HEAD ".entry k() {\n{}", ":4: this { is never closed"},
    {HEAD "/*\n\n", ":4: this comment is never closed"},
    {HEAD ".entry k() .blocksareclusters {}", ":4: the directive .blocksareclusters"},
    {HEAD ".func f() { call f; }\n.entry k() { call f; }", ":4: f can call itself"},
    {HEAD ".func f(.reg .b32 x) {}\n.entry k() { call f; }", ":5: this call does not suit"},
    {HEAD ".extern .global .b8 x;\n.entry k() { prefetch [x]; }", ":5: x is defined in another"},
    {HEAD ".global .b8 x[1] = {1,\n2}; .entry k() { prefetch [x]; }", ":5: x has too many values"},
    {KERNEL("mov.b32 %r1, x;"), ":5: x is not declared"},
    {KERNEL("mov.b32 %r9, 0;"), ":5: %r9 is not declared"},
    {KERNEL("mov.b32 %r1, 0\nret;"), ":5: this instruction does not end"},
    {KERNEL("mov.b32 %r1, 1 / 0;"), ":5: this expression divides by zero"},
    {KERNEL("mov.b64 %rd1, 18446744073709551616;"), "is not a number of 64 bits"},
    {KERNEL("vadd.u32 %r1, %r1.b0, %r2;"), ":5: the selector in %r1.b0"},
    {KERNEL("@%r1 ret;"), ":5: a guard must be"},
    {KERNEL("{ in: ret; }\nbra in;"), ":6: there is no label called in"},
    {KERNEL("a:\na:"), ":6: a is declared twice"},
    {KERNEL(".local .b8 big[65537];"), ":5: big takes its state space past"},
};

START_TEST(bad_text_is_refused_with_its_line_and_cause) {
  g_autoptr(GError) error = NULL;
  ck_assert_ptr_null(try_link(refusals[_i][0], NULL, &error));
  assert_contains(error->message, refusals[_i][1]);
}

enum { BLOCKS = 9 };

/* Which blocks lead to which, by paths that avoid those that rank below @least. */
static void close_paths(const TsPtxKernel *kernel, int least, bool leads[BLOCKS][BLOCKS]) {
  const TsPtxInstruction *all = kernel->instructions;
  for (int a = 0; a < BLOCKS; a++)
    for (int b = 0; b < BLOCKS; b++)
      leads[a][b] = all[a].rank >= least && all[b].rank >= least &&
                    (all[a].operands[0].value == b || (all[a].guard && b == a + 1));
  for (int via = 0; via < BLOCKS; via++)
    for (int a = 0; a < BLOCKS; a++)
      for (int b = 0; b < BLOCKS; b++)
        leads[a][b] |= leads[a][via] && leads[via][b];
}

/* A weak topological order: whatever is left once the first few blocks are gone has its loops in
 * one piece, and only a loop goes back. */
START_TEST(ranks_put_a_loop_before_its_exits) {
  g_autoptr(GRand) random = g_rand_new_with_seed(15);
  for (int round = 0; round < 300; round++) {
    g_autoptr(GString) text = g_string_new(HEAD ".entry k() { .reg .pred p;");
    for (int i = 0; i < BLOCKS; i++)
      g_string_append_printf(text, "L%d: %s bra L%d;", i,
                             g_rand_int_range(random, 0, 4) ? "@p" : "",
                             g_rand_int_range(random, 0, BLOCKS));
    const TsPtxKernel *kernel = link_text(g_string_append(text, "}")->str);
    const TsPtxInstruction *all = kernel->instructions;
    for (int head = 0; head < BLOCKS; head++) {
      bool leads[BLOCKS][BLOCKS], is_sound = true;
      close_paths(kernel, all[head].rank, leads);
      for (int a = 0; a < BLOCKS; a++) {
        bool is_inside = leads[head][a] && leads[a][head];
        is_sound &= !leads[a][head] || is_inside;
        for (int b = 0; b < BLOCKS; b++)
          is_sound &= !is_inside || all[b].rank <= all[head].rank || all[b].rank > all[a].rank ||
                      (leads[head][b] && leads[b][head]);
      }
      ck_assert_msg(is_sound, "%s", text->str);
    }
  }
}

START_TEST(deep_nests_do_not_overflow_the_stack) {
  enum { DEPTH = 20000 };
  g_autoptr(GString) loops = g_string_new(HEAD ".entry k() { .reg .pred p;");
  for (int i = 0; i < 2 * DEPTH; i++)
    g_string_append_printf(loops, i < DEPTH ? "L%d: nop;" : "@p bra L%d;",
                           MIN(i, 2 * DEPTH - 1 - i));
  const TsPtxKernel *kernel = link_text(g_string_append(loops, "}")->str);
  ck_assert_int_eq(kernel->instructions[kernel->n_instructions - 1].rank,
                   kernel->n_instructions - 1);

  g_autofree char *open = g_strnfill(DEPTH, '{'), *close = g_strnfill(DEPTH, '}'),
                  *signs = g_strnfill(DEPTH, '-');
  g_autofree char *scopes = g_strconcat(HEAD ".entry k()", open, close, NULL);
  g_autofree char *expression = g_strconcat(HEAD ".entry k() { bar.sync ", signs, "1; }", NULL);
  ck_assert_ptr_null(try_link(scopes, NULL, NULL));
  ck_assert_ptr_null(try_link(expression, NULL, NULL));
}

static void check_operand(const TsPtxKernel *kernel, const TsOperand *used) {
  g_assert_cmpint(used->slot + (used->bits + 31) / 32, <=, kernel->n_slots);
  g_assert_true(used->kind != TS_OPERAND_LABEL || used->value < kernel->n_instructions);
  for (int i = 0; i < used->count; i++) {
    g_assert_cmpint(used->items[i].count, ==, 0);
    check_operand(kernel, &used->items[i]);
  }
}

static void check_kernel(const TsPtxKernel *kernel) {
  g_autoptr(TsArena) arena = ts_arena_new();
  bool *has_rank = ts_new(arena, bool, kernel->n_instructions);
  const TsMerge *merges = ts_ptx_find_merges(arena, kernel);
  for (int i = 0; i < kernel->n_instructions; i++) {
    const TsPtxInstruction *instruction = &kernel->instructions[i];
    g_assert_false(has_rank[instruction->rank]);
    has_rank[instruction->rank] = true;
    g_assert_true(merges[i].leader < 0 || merges[merges[i].leader].leader == merges[i].leader);
    for (int j = 0; j < instruction->count; j++)
      check_operand(kernel, &instruction->operands[j]);
  }
}

START_TEST(damaged_text_is_refused_or_gives_a_sound_kernel) {
  const char *seeds[] = {
      variables, calls, lines,
      KERNEL(
          ".shared .b32 s[8]; .reg .v2 .b32 v; t: .branchtargets a, b; mov.b32 %r1, s;\n"
          "a: ld.shared.b32 %r2, [%r1]; ld.shared.b32 %r3, [%r1+4]; add.s32 %r1, %r1, (1 << 3);\n"
          "setp.ne.s32 %p1|_, %r2, %r3; @!%p1 bra a; b: st.shared.v2.b32 [s], v; brx.idx v.x, t;")};
  g_autoptr(GRand) random = g_rand_new_with_seed(15);
  int linked = 0;
  for (int round = 0; round < 8000; round++) {
    g_autoptr(GString) text = g_string_new(seeds[round % 4]);
    for (int n = g_rand_int_range(random, 1, 4); n; n--) {
      const char *donor = seeds[g_rand_int_range(random, 0, 4)];
      int at = g_rand_int_range(random, sizeof HEAD - 1, (int)text->len - 8);
      g_string_erase(text, at, g_rand_int_range(random, 0, 4));
      g_string_insert_len(text, at, donor + g_rand_int_range(random, 0, (int)strlen(donor) - 8),
                          g_rand_int_range(random, 0, 8));
    }
    g_autoptr(GError) error = NULL;
    const TsPtxKernel *kernel = try_link(text->str, NULL, &error);
    g_assert_true(kernel ? !error : g_str_has_prefix(error->message, "a.ptx"));
    if (kernel)
      check_kernel(kernel);
    linked += kernel != NULL;
  }
  ck_assert_int_gt(linked, 200);
}

static int compare_widths(gconstpointer a, gconstpointer b) {
  return *(const int *)a - *(const int *)b;
}

START_TEST(merging_gives_the_widths_that_ptxas_does) {
  g_autoptr(GPtrArray) rows = load_cases("merges.jsonl");
  g_autofree char *frame = read_file(TS_SOURCE_DIR "/tests/cases/merges.ptx");
  g_autoptr(TsArena) arena = ts_arena_new();
  for (guint r = 0; r < rows->len; r++) {
    JsonObject *row = rows->pdata[r];
    g_autoptr(GString) text = g_string_new(frame);
    g_string_replace(text, "BODY", member(row, "ptx"), 1);
    const TsPtxKernel *kernel = link_text(text->str);
    const TsMerge *merges = ts_ptx_find_merges(arena, kernel);
    g_autoptr(GArray) widths = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < kernel->n_instructions; i++) {
      const char *opcode = kernel->instructions[i].opcode;
      if (!g_regex_match_simple("^(ld|st)\\..*shared", opcode, 0, 0) ||
          (merges[i].leader >= 0 && merges[i].leader != i))
        continue;
      int own = (int)g_ascii_strtoll(strrchr(opcode, '.') + 2, NULL, 10) / 8 *
                (strstr(opcode, ".v4")   ? 4
                 : strstr(opcode, ".v2") ? 2
                                         : 1);
      int width = merges[i].leader < 0 ? own : merges[i].bytes;
      for (int n = MAX(__builtin_popcountll(merges[i].paying), 1); n; n--)
        g_array_append_val(widths, width);
    }
    g_array_sort(widths, compare_widths);
    g_string_truncate(text, 0);
    for (guint i = 0; i < widths->len; i++)
      g_string_append_printf(text, i ? " %d" : "%d", g_array_index(widths, int, i));
    ck_assert_msg(g_str_equal(text->str, member(row, "widths")), "%s gives %s, not %s",
                  member(row, "ptx"), text->str, member(row, "widths"));
  }
}

static void add(TCase *tests) {
  add_table_test(tests, a_literal_has_the_bits_that_its_instruction_needs, literals);
  tcase_add_test(tests, only_what_is_used_has_slots);
  tcase_add_test(tests, a_scope_has_its_own_registers_and_labels);
  tcase_add_test(tests, operands_take_every_form);
  tcase_add_test(tests, the_header_gives_parameters_and_sizes);
  tcase_add_test(tests, shared_variables_are_the_kernels_and_then_the_modules);
  tcase_add_test(tests, initialisers_give_the_first_contents);
  tcase_add_test(tests, calls_have_three_operands_and_frames_of_their_own);
  tcase_add_test(tests, a_source_line_is_followed_out_to_the_users_file);
  tcase_add_test(tests, inline_assembly_is_all_at_its_statements_line);
  tcase_add_test(tests, odd_spaces_and_comments_change_nothing);
  tcase_add_test(tests, an_entry_is_found_by_its_plain_name);
  add_table_test(tests, bad_text_is_refused_with_its_line_and_cause, refusals);
  tcase_add_test(tests, ranks_put_a_loop_before_its_exits);
  tcase_add_test(tests, deep_nests_do_not_overflow_the_stack);
  tcase_add_test(tests, damaged_text_is_refused_or_gives_a_sound_kernel);
  tcase_add_test(tests, merging_gives_the_widths_that_ptxas_does);
}

int main(void) { return run_tests("ptx-reader", add); }
