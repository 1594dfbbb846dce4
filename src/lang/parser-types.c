/* The words of C++ types, as people write them and as compilers print them. */
#include "lang/parser-private.h"

#define NAMESPACES                                                                                 \
  " cute cutlass gemm arch layout std detail UMMA GMMA SM90 SM100 SM120 SPARSE TMEM LOAD STORE "   \
  "UTCCP BLOCKSCALED SM103 "
#define ENUMERATIONS " Major ScaleIn ScaleOut SparseSel Saturate TmemAllocMode MXF4Format "
#define INTEGER_WORDS " unsigned signed char short int long "

void ts_skip_qualifiers(TsParser *parser) {
  for (;;) {
    const TsToken *token = parser->token;
    if (ts_token_in(parser, token, " typename template void const volatile struct class enum "))
      parser->token++;
    else if ((ts_token_in(parser, token, NAMESPACES) && token[1].kind == TS_TOKEN_SCOPE) ||
             (ts_token_in(parser, token, " cute cutlass pycute ") && token[1].kind == '.'))
      parser->token += 2;
    else
      return;
  }
}

static const char *parse_integer_type(TsParser *parser) {
  bool is_unsigned = false;
  const char *narrow = NULL, *wide = "int";
  for (; ts_token_in(parser, parser->token, INTEGER_WORDS); parser->token++) {
    is_unsigned |= ts_token_in(parser, parser->token, " unsigned ");
    if (ts_token_in(parser, parser->token, " char short "))
      narrow = ts_token_in(parser, parser->token, " char ") ? "uint8_t" : "uint16_t";
    if (ts_token_in(parser, parser->token, " long "))
      wide = "long";
  }
  return narrow ? narrow + !is_unsigned : is_unsigned && *wide == 'i' ? "unsigned" : wide;
}

const char *ts_parse_name(TsParser *parser) {
  const TsToken *name = parser->token;
  if (ts_token_in(parser, name, INTEGER_WORDS) && ts_token_in(parser, name + 1, INTEGER_WORDS))
    return parse_integer_type(parser);
  parser->token++;
  if (!ts_token_in(parser, name, ENUMERATIONS) || name[1].kind != TS_TOKEN_SCOPE ||
      name[2].kind != TS_TOKEN_NAME)
    return ts_token_text(parser, name);
  parser->token += 2;
  return ts_join(parser->arena, ts_token_text(parser, name), "::", ts_token_text(parser, name + 2),
                 NULL);
}

/* The last word of a type in brackets, or NULL. */
static const TsToken *cast_type(const TsParser *parser) {
  const TsToken *token = parser->token + 1;
  if (parser->token->kind != '(')
    return NULL;
  while (token->kind == TS_TOKEN_NAME || token->kind == TS_TOKEN_SCOPE)
    token++;
  return token->kind == ')' ? token - 1 : NULL;
}

bool ts_accept_cast(TsParser *parser, const char *types) {
  const TsToken *type = cast_type(parser);
  if (!type || !ts_token_in(parser, type, types))
    return false;
  int next = type[2].kind;
  bool found = next == TS_TOKEN_INTEGER || next == TS_TOKEN_NAME || next == '(' || next == '-' ||
               next == '~';
  parser->token = found ? type + 2 : parser->token;
  return found;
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
                     {" GMMA ", " SparseSel ", 0, "SparseSel::Zero"},
                     {" GMMA ", " SparseSel ", 1, "SparseSel::One"},
                     {" UMMA ", " Saturate ", 0, "Saturate::False"},
                     {" UMMA ", " Saturate ", 1, "Saturate::True"}};
  const TsToken *type = cast_type(parser);
  if (!type || type - parser->token < 3)
    return NULL;
  const TsToken *number = type + 2 + (type[2].kind == '-');
  for (size_t i = 0; number->kind == TS_TOKEN_INTEGER && i < G_N_ELEMENTS(enumerators); i++)
    if (ts_token_in(parser, type - 2, enumerators[i].scope) &&
        ts_token_in(parser, type, enumerators[i].type) &&
        (type[2].kind == '-' ? -number->integer : number->integer) == enumerators[i].value) {
      parser->token = number + 1;
      return enumerators[i].name;
    }
  return NULL;
}
