/* A function's header and body. */
#include "ptx/read/reader.h"

#define MAX_SCOPE_DEPTH 256

typedef struct {
  const char *name; /* interned */
  const TsPtxScope *scope;
  TsOperand target; /* a label, or a list of them */
} Label;

static guint hash_label(gconstpointer key) {
  const Label *label = key;
  return g_direct_hash(label->name) * 31 + g_direct_hash(label->scope);
}

static gboolean are_same_label(gconstpointer a, gconstpointer b) {
  const Label *x = a, *y = b;
  return x->name == y->name && x->scope == y->scope;
}

GHashTable *ts_ptx_new_labels(void) { return g_hash_table_new(hash_label, are_same_label); }

static void open_scope(TsPtxLinker *linker) {
  TsPtxScope *scope = ts_ptx_new(linker->module, TsPtxScope, 1);
  *scope = (TsPtxScope){linker->scope, linker->scope->depth + 1};
  linker->scope = scope;
  if (scope->depth > MAX_SCOPE_DEPTH)
    ts_ptx_fail(&linker->lexer, TS_ERROR_LIMIT, _("scopes are nested more than %d deep"),
                MAX_SCOPE_DEPTH);
}

static void close_scope(TsPtxLinker *linker) {
  linker->scope->is_closed = true;
  linker->scope = linker->scope->parent;
}

static void read_call_targets(TsPtxLinker *linker) {
  TsPtxLexer *lexer = &linker->lexer;
  do {
    TsPtxSymbol *symbol =
        ts_ptx_look_up(linker, ts_ptx_intern(linker, lexer->start, lexer->length));
    if (symbol && symbol->declaration->kind == TS_SYMBOL_FUNCTION)
      ts_ptx_address_of(linker, symbol);
    else
      ts_ptx_expected(lexer, _("a function"));
    ts_ptx_next(lexer);
  } while (ts_ptx_accept(lexer, ','));
  ts_ptx_require(lexer, ';');
}

static void read_label(TsPtxLinker *linker, const char *name, int line) {
  TsPtxLexer *lexer = &linker->lexer;
  Label *label = ts_ptx_new(linker->module, Label, 1);
  *label = (Label){name, linker->scope, {TS_OPERAND_LABEL, .value = linker->instructions->len}};
  linker->opcode = "";
  if (ts_ptx_accept_word(lexer, ".branchtargets")) {
    do
      ts_ptx_push_label(linker);
    while (ts_ptx_accept(lexer, ','));
    label->target = ts_ptx_pop_operands(linker, 0);
    ts_ptx_require(lexer, ';');
  } else if (ts_ptx_accept_word(lexer, ".calltargets")) {
    read_call_targets(linker);
  } else if (ts_ptx_accept_word(lexer, ".callprototype")) {
    ts_ptx_skip_past(lexer, ';');
  }
  if (!g_hash_table_add(linker->labels, label))
    ts_ptx_fail_at(lexer, line, TS_ERROR_INVALID, _("%s is declared twice"), name);
}

static void add_instruction(TsPtxLinker *linker, TsPtxInstruction *instruction) {
  if (linker->instructions->len >= TS_MAX_PTX_INSTRUCTIONS)
    ts_ptx_fail(&linker->lexer, TS_ERROR_LIMIT, _("the kernel has more than %d instructions"),
                TS_MAX_PTX_INSTRUCTIONS);
  instruction->function = (int)linker->functions->len;
  instruction->is_rolled = linker->is_rolled;
  linker->is_rolled = false;
  ts_ptx_locate(linker, instruction);
  g_array_append_val(linker->instructions, *instruction);
}

/* Or a label. */
static void read_instruction(TsPtxLinker *linker) {
  TsPtxLexer *lexer = &linker->lexer;
  TsPtxInstruction instruction = {.start = (int)(lexer->start - linker->module->text)};
  if (ts_ptx_accept(lexer, '@'))
    instruction.guard = ts_ptx_read_guard(linker);
  instruction.line = lexer->line;
  instruction.opcode = ts_ptx_intern(linker, lexer->start, lexer->length)->text;
  if (!ts_ptx_accept(lexer, TS_PTX_NAME))
    ts_ptx_expected(lexer, _("an instruction"));
  if (!instruction.guard && ts_ptx_accept(lexer, ':')) {
    read_label(linker, instruction.opcode, instruction.line);
    return;
  }
  if (lexer->kind == TS_PTX_DIRECTIVE) { /* modifiers after a space */
    GString *opcode = g_string_new(instruction.opcode);
    for (; lexer->kind == TS_PTX_DIRECTIVE; ts_ptx_next(lexer))
      g_string_append_len(opcode, lexer->start, lexer->length);
    instruction.opcode = ts_arena_adopt(linker->module->pool.arena, g_string_free(opcode, false));
  }
  ts_ptx_read_operands(linker, &instruction);
  add_instruction(linker, &instruction);
}

static void read_directive(TsPtxLinker *linker) {
  TsPtxLexer *lexer = &linker->lexer;
  TsPtxDeclaration type;
  if (ts_ptx_is(lexer, ".loc")) {
    ts_ptx_read_location(linker);
  } else if (ts_ptx_accept_word(lexer, ".pragma")) {
    linker->is_rolled |= ts_ptx_is(lexer, "\"nounroll\"");
    ts_ptx_skip_past(lexer, ';');
  } else if (ts_ptx_accept_word(lexer, ".file")) {
    ts_ptx_read_file(linker->module, lexer);
  } else if (ts_ptx_read_type(lexer, &type)) {
    type.space = type.space == TS_SPACE_PARAM ? TS_SPACE_LOCAL : type.space;
    do {
      TsPtxSymbol *symbol =
          ts_ptx_declare(linker, ts_ptx_read_declarator(linker->module, lexer, &type));
      if (type.space == TS_SPACE_LOCAL || symbol->declaration->rest.kind)
        ts_ptx_address_of(linker, symbol);
      if (symbol->declaration->rest.kind)
        ts_ptx_initialise(linker, symbol);
    } while (ts_ptx_accept(lexer, ','));
    ts_ptx_require(lexer, ';');
  } else {
    ts_ptx_expected(lexer, _("an instruction or a declaration"));
  }
}

/* Returns the line of the closing brace. */
static int read_block(TsPtxLinker *linker) {
  TsPtxLexer *lexer = &linker->lexer;
  int local_top = linker->local_top;
  ts_ptx_require(lexer, '{');
  open_scope(linker);
  while (lexer->kind && lexer->kind != '}')
    if (lexer->kind == '{')
      read_block(linker);
    else if (lexer->kind == TS_PTX_DIRECTIVE)
      read_directive(linker);
    else if (!ts_ptx_accept(lexer, ';'))
      read_instruction(linker);
  int line = lexer->line;
  ts_ptx_require(lexer, '}');
  close_scope(linker);
  linker->local_top = local_top;
  return line;
}

/* Returns whether any of them leads past the last instruction. */
static bool resolve_labels(TsPtxLinker *linker, int first) {
  TsPtxLexer *lexer = &linker->lexer;
  bool reaches_end = false;
  for (guint i = 0; i < linker->references->len && !*lexer->error; i++) {
    TsPtxReference *reference = &g_array_index(linker->references, TsPtxReference, i);
    TsOperand *operand = reference->operand;
    const Label *label = NULL;
    for (const TsPtxScope *scope = reference->scope; scope && !label; scope = scope->parent)
      label = g_hash_table_lookup(linker->labels, &(Label){operand->name, scope});
    if (!label || reference->is_list != (label->target.count > 0))
      return ts_ptx_fail_at(lexer, reference->line, TS_ERROR_INVALID,
                            reference->is_list ? _("there is no .branchtargets called %s")
                                               : _("there is no label called %s"),
                            operand->name);
    operand->value = reference->is_list ? first : label->target.value;
    operand->count = label->target.count;
    operand->items = label->target.items;
    reaches_end |= operand->value == linker->instructions->len;
  }
  g_array_set_size(linker->references, 0);
  return reaches_end;
}

static void read_body(TsPtxLinker *linker, int first) {
  TsPtxInstruction end = {"ret", .line = read_block(linker)};
  const TsPtxInstruction *all = (TsPtxInstruction *)linker->instructions->data;
  int last = (int)linker->instructions->len - 1;
  if (resolve_labels(linker, first) || last < first || all[last].guard ||
      !ts_opcode_is(all[last].opcode, "ret"))
    add_instruction(linker, &end);
}

static TsOperand read_parameters(TsPtxLinker *linker, bool is_kernel) {
  TsPtxLexer *lexer = &linker->lexer;
  if (ts_ptx_accept(lexer, '(') && !ts_ptx_accept(lexer, ')')) {
    do {
      TsPtxDeclaration type;
      if (!ts_ptx_read_type(lexer, &type) ||
          (type.space != TS_SPACE_PARAM && (is_kernel || type.kind != TS_SYMBOL_REGISTER))) {
        ts_ptx_expected(lexer, _("a parameter"));
        break;
      }
      type.space = type.space == TS_SPACE_PARAM && !is_kernel ? TS_SPACE_LOCAL : type.space;
      TsPtxSymbol *symbol =
          ts_ptx_declare(linker, ts_ptx_read_declarator(linker->module, lexer, &type));
      if (is_kernel) {
        ts_ptx_address_of(linker, symbol);
        continue;
      }
      TsOperand operand = ts_ptx_symbol_operand(linker, symbol, 0);
      if (operand.count || symbol->declaration->range >= 0)
        ts_ptx_fail(lexer, TS_ERROR_UNSUPPORTED, _("only a scalar is modelled here"));
      g_array_append_val(linker->operands, operand);
    } while (ts_ptx_accept(lexer, ','));
    ts_ptx_require(lexer, ')');
  }
  return ts_ptx_pop_operands(linker, 0);
}

/* What comes between the parameters and the body. */
static void read_tuning(TsPtxLinker *linker, bool is_kernel) {
  static const char *const without_effect[] = {
      ".maxnreg",         ".minnctapersm",   ".maxnctapersm", ".noreturn",
      ".explicitcluster", ".maxclusterrank", ".abi_preserve", ".abi_preserve_control"};
  TsPtxLexer *lexer = &linker->lexer;
  TsPtxKernel *kernel = linker->kernel;
  while (lexer->kind == TS_PTX_DIRECTIVE) {
    if (ts_ptx_accept_word(lexer, ".pragma")) {
      ts_ptx_skip_past(lexer, ';');
      continue;
    }
    int *sizes = ts_ptx_is(lexer, ".reqntid")             ? kernel->required_block
                 : ts_ptx_is(lexer, ".maxntid")           ? kernel->largest_block
                 : ts_ptx_is(lexer, ".reqnctapercluster") ? kernel->required_cluster
                                                          : NULL;
    bool is_known = sizes;
    for (size_t i = 0; i < G_N_ELEMENTS(without_effect); i++)
      is_known |= ts_ptx_is(lexer, without_effect[i]);
    if (!is_known)
      ts_ptx_fail(lexer, TS_ERROR_UNSUPPORTED, _("the directive %.*s is not modelled"),
                  lexer->length, lexer->start);
    ts_ptx_next(lexer);
    for (int i = 0; i < 3; i++) {
      int size = (i ? ts_ptx_accept(lexer, ',') : lexer->kind == TS_PTX_NUMBER)
                     ? ts_ptx_read_count(lexer)
                     : 1;
      if (sizes && is_kernel)
        sizes[i] = size;
    }
  }
}

void ts_ptx_read_function(TsPtxLinker *linker, int index) {
  const TsPtxSymbol *symbol = linker->callees->pdata[index];
  TsPtxLexer *lexer = &linker->lexer;
  GError **error = lexer->error;
  *lexer = symbol->declaration->at;
  lexer->error = error;
  lexer->is_in_asm = false;
  linker->location = NULL;
  linker->local_top = linker->kernel->local_bytes;
  TsPtxFunction function = {symbol->name, -1, ts_ptx_new_slots(linker, 1)};
  open_scope(linker);
  function.results = read_parameters(linker, false);
  ts_ptx_next(lexer);
  function.parameters = read_parameters(linker, !index);
  read_tuning(linker, !index);
  /* Another kernel can be named, but not called. */
  if (symbol->declaration->rest.kind && (!index || !symbol->declaration->is_entry))
    read_body(linker, function.first = (int)linker->instructions->len);
  close_scope(linker);
  g_array_append_val(linker->functions, function);
}
