/* Names: C++'s with their namespaces and template arguments, and Python's with their modules. */
#include "lang/dsl/dsl.h"
#include "lang/parser/private.h"

#define LIBRARIES " cute cutlass std "
#define NAMESPACES                                                                                 \
  LIBRARIES "gemm arch layout detail collective epilogue UMMA GMMA SM90 SM100 SM120 SPARSE TMEM "  \
            "LOAD STORE "                                                                          \
            "UTCCP BLOCKSCALED blockscaled SM103 LOAD_STAT "
#define ENUMERATIONS                                                                               \
  " Major ScaleIn ScaleOut BlockScaledInstr SparseSel Saturate TmemAllocMode MXF4Format "          \
  "BMatrixBufferReuse "
#define INTEGER_WORDS " unsigned signed char short int long "
/* Their functions are the language's own. */
#define ALGEBRA_MODULES " pycute tensor_layouts "

/* Takes namespaces, and words such as typename. Returns whether there was a namespace. The reader
 * of the statements has already looked up a name in a namespace of the text, or an attribute of
 * self. */
static bool skip_qualifiers(TsParser *parser) {
  bool is_qualified = false, in_library = false;
  for (;;) {
    if (parser->language != TS_LANGUAGE_PYTHON &&
        ts_accept_word(parser, " typename template void const volatile struct class enum "))
      continue;
    const TsToken *token = parser->token;
    if (token->kind != TS_TOKEN_NAME || (token[1].kind != TS_TOKEN_SCOPE && token[1].kind != '.'))
      return is_qualified;
    const TsBinding *binding = ts_binding_resolve(token->binding);
    bool is_namespace =
        token[1].kind == TS_TOKEN_SCOPE && (!binding || binding->kind == TS_BINDING_SCOPE) &&
        (ts_token_in(token, NAMESPACES) ||
         (in_library && g_ascii_islower(*token->text) && !ts_token_in(token, " kind ")));
    if (!is_namespace && !token[2].binding)
      return is_qualified;
    in_library |= ts_token_in(token, LIBRARIES);
    is_qualified = true;
    parser->token += 2;
  }
}

static const char *parse_integer_type(TsParser *parser) {
  static const char *const names[][2] = {
      {"int", "unsigned"}, {"int8_t", "uint8_t"}, {"int16_t", "uint16_t"}, {"long", "size_t"}};
  bool is_unsigned = false;
  int width = 0;
  for (; ts_token_in(parser->token, INTEGER_WORDS); parser->token++) {
    const TsToken *word = parser->token;
    is_unsigned |= ts_token_in(word, " unsigned ");
    width = ts_token_in(word, " char ")    ? 1
            : ts_token_in(word, " short ") ? 2
            : ts_token_in(word, " long ")  ? 3
                                           : width;
  }
  return names[width][is_unsigned];
}

/* Several words that make one name, as in "unsigned char" or "Major::K", are joined. */
static const char *parse_words(TsParser *parser) {
  const TsToken *name = parser->token;
  if (ts_token_in(name, INTEGER_WORDS) && ts_token_in(name + 1, INTEGER_WORDS))
    return parse_integer_type(parser);
  parser->token++;
  const char *text = ts_token_text(parser->arena, name);
  if (name[1].kind != TS_TOKEN_SCOPE || name[2].kind != TS_TOKEN_NAME || name->binding ||
      !ts_token_in(name, ENUMERATIONS))
    return text;
  parser->token += 2;
  return ts_join(parser->arena, text, "::", ts_token_text(parser->arena, name + 2), NULL);
}

static TsBinding *find_binding(const TsParser *parser, const TsToken *token, const char *name) {
  for (const TsLocals *locals = parser->locals; locals; locals = locals->outer)
    for (int i = 0; i < locals->function->n_parameters; i++)
      if (g_str_equal(locals->function->parameters[i]->name, name))
        return locals->function->parameters[i];
  return ts_binding_resolve(token->binding);
}

/* Joins the rest of a dotted path to a name that stands for a module. */
static void take_path(TsParser *parser, TsNode *fields) {
  bool is_imported = fields->binding && fields->binding->kind == TS_BINDING_MODULE;
  const char *path = is_imported ? fields->binding->meaning : fields->name;
  if (!is_imported && (fields->binding || parser->token->kind != '.' ||
                       !(ts_dsl_is_module(path) || ts_name_in(path, ALGEBRA_MODULES "math "))))
    return;
  while (parser->token->kind == '.' && parser->token[1].kind == TS_TOKEN_NAME &&
         (ts_dsl_is_module(path) || !ts_dsl_find(path))) {
    path = ts_join(parser->arena, path, ".", ts_token_text(parser->arena, parser->token + 1), NULL);
    parser->token += 2;
  }
  const char *dot = strchr(path, '.');
  fields->name = dot && ts_word_in(path, dot, ALGEBRA_MODULES) ? strrchr(path, '.') + 1 : path;
  fields->binding = NULL;
}

/* After a variable, < compares. After a name of no known kind, it does unless it is closed. */
static bool opens_template(const TsParser *parser, const TsNode *fields, bool is_qualified) {
  const TsToken *open = parser->token;
  const TsBinding *binding = fields->binding;
  if (open->kind != '<')
    return false;
  bool is_builtin = ts_builtin_find(fields->name) != NULL;
  if (binding && binding->kind != TS_BINDING_FUNCTION && binding->kind != TS_BINDING_SCOPE)
    return !parser->in_formula && is_builtin && open->partner && ts_token_touches(open) &&
           parser->language == TS_LANGUAGE_EITHER;
  if (parser->language == TS_LANGUAGE_EITHER && !parser->in_formula &&
      (is_builtin || ts_token_touches(open)))
    return true;
  return open->partner &&
         (binding || is_qualified || ts_token_touches(open) || (is_builtin && fields->name[1]));
}

/* static_cast<T>(x), or T(x) if that is one of C's integers. */
static TsNode *as_cast(TsParser *parser, TsNode *node) {
  TsIntegerType type;
  if (node->kind != TS_NODE_NAME || node->binding || node->count != node->n_template + 1 ||
      parser->language == TS_LANGUAGE_PYTHON ||
      !(node->n_template ? node->n_template == 1 && g_str_has_suffix(node->name, "_cast")
                         : ts_integer_type_named(node->name, &type)))
    return node;
  TsNode *target =
      node->n_template
          ? node->children[0]
          : ts_node_new(parser, (TsNode){TS_NODE_NAME, node->start, .name = node->name}, NULL, 0);
  /* Of a pointer only the type matters. */
  if (target->kind == TS_NODE_POINTER_TYPE)
    return target;
  TsNode cast = {TS_NODE_CAST, node->start, .subject = node->children[node->n_template]};
  return ts_node_new(parser, cast, &target, 1);
}

TsNode *ts_parse_named(TsParser *parser, TsNode fields) {
  bool is_member = fields.kind == TS_NODE_MEMBER;
  bool is_qualified = is_member ? ts_accept_word(parser, " template ") : skip_qualifiers(parser);
  const TsToken *name = parser->token;
  if (name->kind == TS_TOKEN_INTEGER && !is_member)
    return ts_parse_primary(parser);
  if (name->kind != TS_TOKEN_NAME)
    return ts_fail_expected(parser, _("a name"));
  fields.name = parse_words(parser);
  if (!is_member) {
    fields.binding =
        is_qualified ? ts_binding_resolve(name->binding) : find_binding(parser, name, fields.name);
    take_path(parser, &fields);
  }
  fields.name_start = name->start;
  fields.name_end = parser->token[-1].end;

  g_autoptr(GPtrArray) arguments = g_ptr_array_new();
  if (opens_template(parser, &fields, is_qualified) && !ts_parse_list(parser, arguments))
    return NULL;
  fields.n_template = (int)arguments->len;
  /* In our own language, shape<0>(shape) is the function. */
  if (fields.n_template && fields.binding && ts_binding_is_variable(fields.binding->kind))
    fields.binding = NULL;
  /* Only the lexer's cut of ArithTuple_0 leaves an integer with no space before it. */
  if (parser->token->kind == TS_TOKEN_INTEGER && parser->token == name + 1 &&
      ts_token_touches(parser->token))
    g_ptr_array_add(arguments, ts_parse_primary(parser));
  fields.is_call = parser->token->kind == '(';
  if ((fields.is_call || parser->token->kind == '{') && !ts_parse_list(parser, arguments))
    return NULL;
  /* Only the chosen branch is evaluated, as with ?: */
  if (!fields.binding && arguments->len == 3 &&
      ts_name_in(fields.name, " conditional conditional_t conditional_return "))
    return ts_node_from_list(parser, (TsNode){TS_NODE_CHOICE, .start = fields.start}, arguments);
  TsNode *node = ts_node_from_list(parser, fields, arguments);
  return node && ts_check_macro_call(parser, node) ? as_cast(parser, node) : NULL;
}

/* The last word of a type in brackets, or NULL. */
static const TsToken *cast_type(const TsParser *parser) {
  const TsToken *token = parser->token + 1;
  if (parser->token->kind != '(')
    return NULL;
  while (token->kind == TS_TOKEN_NAME || token->kind == TS_TOKEN_SCOPE)
    token++;
  return token->kind == ')' && token[-1].kind == TS_TOKEN_NAME ? token - 1 : NULL;
}

bool ts_at_cast(const TsParser *parser) {
  const TsToken *word = parser->language == TS_LANGUAGE_PYTHON ? NULL : cast_type(parser);
  if (!word)
    return false;
  int next = word[2].kind;
  bool is_operand = next == TS_TOKEN_INTEGER || next == TS_TOKEN_NAME || next == '~' || next == '!';
  TsIntegerType type;
  if (ts_integer_type_named(ts_token_text(parser->arena, word), &type))
    return is_operand || next == '(' || next == '-' || next == '+';
  return is_operand && parser->language == TS_LANGUAGE_CPP && !parser->in_formula;
}

const char *ts_accept_enumerator(TsParser *parser) {
  static const struct {
    const char *scope, *type;
    int value;
    const char *name;
  } enumerators[] = {{" GMMA UMMA ", " Major ", 0, "Major::K"},
                     {" GMMA UMMA ", " Major ", 1, "Major::MN"},
                     {" GMMA ", " ScaleIn ", 1, "ScaleIn::One"},
                     {" GMMA ", " ScaleIn ", -1, "ScaleIn::Neg"},
                     {" UMMA ", " ScaleIn ", 0, "ScaleIn::One"},
                     {" UMMA ", " ScaleIn ", 1, "ScaleIn::Neg"},
                     {" UMMA ", " BMatrixBufferReuse ", 0, "BMatrixBufferReuse::None"},
                     {" UMMA ", " BMatrixBufferReuse ", 1, "BMatrixBufferReuse::Keep"},
                     {" UMMA ", " BMatrixBufferReuse ", 2, "BMatrixBufferReuse::Reuse"},
                     {" GMMA ", " SparseSel ", 0, "SparseSel::Zero"},
                     {" GMMA ", " SparseSel ", 1, "SparseSel::One"},
                     {" UMMA ", " Saturate ", 0, "Saturate::False"},
                     {" UMMA ", " Saturate ", 1, "Saturate::True"}};
  const TsToken *type = cast_type(parser);
  if (!type || type - parser->token < 3)
    return NULL;
  const TsToken *number = type + 2 + (type[2].kind == '-');
  for (size_t i = 0; number->kind == TS_TOKEN_INTEGER && i < G_N_ELEMENTS(enumerators); i++)
    if (ts_token_in(type - 2, enumerators[i].scope) && ts_token_in(type, enumerators[i].type) &&
        (type[2].kind == '-' ? -number->integer : number->integer) == enumerators[i].value) {
      parser->token = number + 1;
      return enumerators[i].name;
    }
  return NULL;
}
