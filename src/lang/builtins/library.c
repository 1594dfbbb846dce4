#include "lang/builtins/library.h"

#define NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_:."
#define SPARE_ARGUMENTS 4

const TsValue *ts_call_own_name(TsCall *call) {
  const char *names = call->builtin->names;
  return ts_call_symbol(call, ts_format(call->arena, "%.*s", (int)strcspn(names, " "), names));
}

const TsValue *ts_call_argument(TsCall *call) { return call->args[call->builtin->variant]; }

const char *ts_call_text(TsCall *call) {
  g_autoptr(GString) text = g_string_new(ts_call_own_name(call)->symbol);
  for (int i = 0; i < call->count; i++)
    g_string_append_printf(text, "%s%s", i ? ", " : "(", ts_value_text(call->arena, call->args[i]));
  return ts_format(call->arena, "%s)", text->str);
}

void *ts_call_unsupported(TsCall *call) {
  return ts_fail_unmodelled(call->error, ts_call_text(call));
}

void *ts_call_refuse(TsCall *call, const TsValue *argument) {
  return ts_refuse(call->error, _("%.*s does not take %s here"),
                   (int)strcspn(call->builtin->names, " "), call->builtin->names,
                   ts_value_excerpt(call->arena, argument));
}

int ts_call_choice(TsCall *call, const TsValue *value, const char *choices) {
  return ts_symbol_index(
      value->kind == TS_SYMBOL ? value : ts_call_symbol(call, ts_value_excerpt(call->arena, value)),
      choices, call->error);
}

const TsValue *ts_call_unquote(TsCall *call, const TsValue *value) {
  if (value->kind != TS_SYMBOL)
    return ts_call_unsupported(call);
  char *name = ts_join(call->arena, value->symbol, NULL);
  return ts_call_symbol(call, g_strstrip(g_strdelimit(name, "\"'", ' ')));
}

bool ts_call_sizes(TsCall *call, const TsValue *shape, int count, int64_t *sizes) {
  memset(sizes, 0, sizeof *sizes * (size_t)count);
  const TsValue *each = TS_RECIPE(call, "product_each($0)", shape);
  if (each && each->count < count)
    return ts_call_refuse(call, shape);
  for (int i = 0; each && i < count; i++)
    sizes[i] = each->items[i]->integer;
  return each;
}

/* What the entry takes in brackets follows all of its template arguments. */
static const TsValue *build_entry(TsCall *call, const char *name, const TsValue **args, int count) {
  static const TsKind kinds[] = {
      [TS_PARAM_INTEGER] = TS_INTEGER, [TS_PARAM_DTYPE] = TS_DTYPE, [TS_PARAM_SYMBOL] = TS_SYMBOL};
  const TsEntry *entry = ts_catalog_find(name);
  if (!entry)
    return ts_refuse(call->error, _("unknown name '%.100s'"), name);
  TsRequest request = {0};
  if (entry->operands)
    request.operands[0] = args[--count];
  for (int i = 0; i < MIN(count, ts_entry_n_params(entry)) && args[i]; i++) {
    if (args[i]->kind != kinds[entry->params[i].kind] ||
        (args[i]->kind == TS_INTEGER && args[i]->integer < 0))
      return ts_call_refuse(call, args[i]);
    request.args[i] = args[i];
  }
  return entry->build(entry, call->algebra, &request);
}

static const TsValue *apply(TsCall *call, const char *name, const TsValue **args, int count) {
  TsCall inner = {call->algebra, call->arena, call->error, ts_builtin_find(name), args, count};
  TsDType type;
  if (!*name)
    return ts_value_tuple(call->arena, args, count);
  if (inner.builtin)
    return ts_builtin_call(name, &inner);
  if (strpbrk(name, ":."))
    return ts_call_symbol(call, name);
  if (ts_dtype_parse(name, &type))
    return ts_value_dtype(call->arena, type);
  return build_entry(call, name, args, count);
}

static const TsValue *read_term(TsCall *call, char **text, const TsValue *const *values) {
  *text += strspn(*text, ", ");
  if (**text == '$')
    return values[g_ascii_strtoll(*text + 1, text, 10)];
  if (g_ascii_isdigit(**text))
    return ts_call_integer(call, g_ascii_strtoll(*text, text, 10));
  int length = (int)strspn(*text, NAME_LETTERS), count = 0;
  const char *name = ts_format(call->arena, "%.*s", length, *text);
  const TsValue *args[TS_MAX_PARAMS + SPARE_ARGUMENTS] = {0};
  *text += length;
  if (**text == '(') {
    for (++*text; **text != ')'; count++)
      if (!(args[count] = read_term(call, text, values)))
        return NULL;
    ++*text;
  }
  return ts_value_check(apply(call, name, args, count), call->error);
}

const TsValue *ts_recipe(TsCall *call, const char *text, const TsValue *const *values) {
  return read_term(call, (char **)&text, values);
}
