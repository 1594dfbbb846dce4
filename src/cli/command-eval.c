#include "cli/cli.h"

#include <stdio.h>

static void print_json(const TsValue *value, const char *text, TsArena *arena) {
  g_autoptr(JsonBuilder) json = json_builder_begin_object(json_builder_new());
  ts_json_string(json, "value", text);
  if (value->layout) {
    ts_json_string(json, "shape", ts_value_text(arena, ts_value_shape(arena, value->layout)));
    ts_json_string(json, "stride", ts_value_text(arena, ts_value_stride(arena, value->layout)));
    ts_json_integer(json, "size", value->layout->size);
    ts_json_integer(json, "cosize", ts_layout_cosize(value->layout));
  }
  for (int i = 0; value->kind == TS_OBJECT && i < value->object->n_members; i++)
    ts_json_string(json, value->object->members[i].name,
                   ts_value_text(arena, value->object->members[i].value));
  ts_json_print(json_builder_end_object(json));
}

static void print_text(const TsValue *value, const char *text, TsArena *arena) {
  puts(text);
  const TsObject *object = value->kind == TS_OBJECT ? value->object : NULL;
  for (int i = 0; object && i < object->n_facts; i++)
    printf("  %-16s %s\n", object->facts[i].name, object->facts[i].text);
  for (int i = 0; object && i < object->n_members; i++)
    printf("  %-16s %s\n", object->members[i].name, ts_value_text(arena, object->members[i].value));
}

static int run(TsInvocation *invocation, GError **error) {
  g_autoptr(TsDocument) document = ts_invocation_read(invocation, 0, error);
  if (!document || !ts_invocation_check_flags(invocation, error))
    return TS_EXIT_BAD_INPUT;
  const TsValue *value = document->value;
  if (invocation->operand) {
    const TsPart *part = ts_document_map(document, error)
                             ? ts_document_part(document, invocation->operand, error)
                             : NULL;
    if (!part)
      return TS_EXIT_BAD_INPUT;
    value = value->object->operands[part - document->parts].value;
  }
  (invocation->json ? print_json : print_text)(value, ts_value_text(document->arena, value),
                                               document->arena);
  return TS_EXIT_OK;
}

const TsCommand ts_command_eval = {
    "eval",
    "EXPR",
    N_("Print an expression's value as CuTe would"),
    "  tilescope-cli eval 'zipped_divide((16,8):(1,16), (4,2))'\n"
    "  tilescope-cli eval 'tile_to_shape(UMMA::Layout_K_SW128_Atom<half_t>{}, "
    "Shape<_128,_64>{})'\n",
    1,
    1,
    TS_FLAGS_EXPRESSION | TS_FLAGS_JSON,
    NULL,
    run,
};
