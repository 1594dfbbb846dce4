#include "cli/input.h"
#include "cli/output.h"
#include "import/descriptor-paste.h"

static struct { char *arch, *major, *address, *decode, *kind, *rows; } given;

static const GOptionEntry flags[] = {
    {"arch", 0, 0, G_OPTION_ARG_STRING, &given.arch, N_("For wgmma, for tcgen05 or for Rubin's"),
     "sm90|sm100|sm107"},
    {"major", 0, 0, G_OPTION_ARG_STRING, &given.major, N_("The axis that is contiguous"), "K|MN"},
    {"address", 0, 0, G_OPTION_ARG_STRING, &given.address,
     N_("The tile's shared-memory address in bytes (default: 0)"), "N"},
    {"decode", 0, 0, G_OPTION_ARG_STRING, &given.decode,
     N_("Read a descriptor; with --major, also give its tile"), "HEX|-"},
    {"rows", 0, 0, G_OPTION_ARG_STRING, &given.rows,
     N_("M or N of one MMA (default: the whole tile, up to 256)"), "N"},
    {"kind", 0, 0, G_OPTION_ARG_STRING, &given.kind,
     N_("Decode an instruction descriptor of this kind, such as f16"), "KIND"},
    G_OPTION_ENTRY_NULL,
};

static bool read_address(int64_t *address, GError **error) {
  bool is_hex = g_ascii_strncasecmp(given.address, "0x", 2) == 0;
  guint64 value = 0;
  if (!g_ascii_string_to_unsigned(given.address + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0, G_MAXINT64,
                                  &value, NULL))
    return ts_refuse(error, _("--address takes a number of bytes, such as 1024 or 0x400, not '%s'"),
                     given.address);
  *address = (int64_t)value;
  return true;
}

static bool is_one_of(const char *text, const char *const *choices) {
  g_autofree char *lower = g_ascii_strdown(text, -1);
  return g_strv_contains(choices, lower);
}

static bool read_flags(TsDescriptor *descriptor, GError **error) {
  if (given.arch &&
      !g_regex_match_simple("^sm_?(90a?|10[07][af]?)$", given.arch,
                            G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0))
    return ts_refuse(error, _("--arch takes sm90, sm100 or sm107, not '%s'"), given.arch);
  if (given.arch)
    descriptor->arch = (TsDescriptorArch)g_ascii_strtoll(strpbrk(given.arch, "19"), NULL, 10);
  descriptor->is_mn_major = given.major && g_ascii_strcasecmp(given.major, "MN") == 0;
  if (given.major && !is_one_of(given.major, (const char *[]){"k", "mn", NULL}))
    return ts_refuse(error, _("--major takes K or MN, not '%s'"), given.major);
  descriptor->start = -1;
  return !given.address || read_address(&descriptor->start, error);
}

static const TsObject *decode(const TsInvocation *invocation, TsAlgebra *algebra, const char *text,
                              const TsDescriptor *wanted) {
  GError **error = algebra->error;
  uint64_t word = 0;
  int digits = ts_read_pasted_word(text, &word);
  if (!digits)
    digits = ts_read_pasted_word(ts_format(algebra->arena, "0x%s", text), &word);
  if (!digits)
    return ts_refuse(error, _("--decode takes up to 16 hex digits, such as 0x4000404000010040"));
  if (given.address || (given.rows && !given.major) || (given.kind && given.major))
    return ts_refuse(error,
                     _("--decode takes either --kind, or --major with --dtype and --rows; the word "
                       "holds the address"));
  if (given.kind) {
    int kind = ts_mma_kind_find(given.kind, error);
    if (kind >= 0 && word > G_MAXUINT32)
      return ts_refuse(error, _("an instruction descriptor has 32 bits"));
    return kind < 0 ? NULL
                    : ts_instruction_descriptor_object(algebra, (uint32_t)word, kind, wanted->arch);
  }
  if (digits <= 8 && !given.arch && !given.major)
    return ts_refuse(
        error,
        _("give --kind for an instruction descriptor, or --arch for a shared-memory descriptor"));

  TsDescribedTile tile = {ts_descriptor_decode(word, wanted->arch)};
  if (given.major && !ts_descriptor_explain(algebra->arena, word, wanted->arch)->fault) {
    int64_t rows = 0;
    tile.first.is_mn_major = wanted->is_mn_major;
    tile.first.bits = invocation->slide.input.dtype.bits;
    if ((given.rows && !ts_parse_integers("rows", given.rows, 1, 1, &rows, error)) ||
        !ts_descriptor_unfold(algebra, rows, &tile))
      return NULL;
  }
  return ts_descriptor_object(algebra->arena, &tile, word, text);
}

static const TsObject *encode(const TsDocument *document, TsAlgebra *algebra,
                              const TsDescriptor *wanted) {
  const TsValue *value = document->value;
  if (given.kind)
    return ts_refuse(algebra->error, _("--kind goes with --decode"));
  if (value->kind == TS_OBJECT && value->object->bit_word)
    return given.arch || given.major || given.address || given.rows
               ? ts_refuse(
                     algebra->error,
                     _("the expression is a descriptor already, and takes no --arch, --major, "
                       "--address or --rows"))
               : value->object;
  if (!given.arch || !given.major)
    return ts_refuse(algebra->error, _("give --arch sm90|sm100|sm107 and --major K|MN"));
  TsDescribedTile tile = {*wanted};
  tile.first.bits = document->dtype.bits;

  if (given.rows && !ts_parse_integers("rows", given.rows, 1, 1, tile.reach, algebra->error))
    return NULL;
  return ts_descriptor_fit(algebra, value, &tile)
             ? ts_descriptor_object(algebra->arena, &tile, ts_descriptor_encode(&tile.first),
                                    document->title)
             : NULL;
}

static void add_json_fields(JsonBuilder *json, const TsBitWord *bit_word) {
  ts_json_begin_array(json, "fields");
  for (int i = 0; i < bit_word->n_fields; i++) {
    const TsBitField *field = &bit_word->fields[i];
    json_builder_begin_object(json);
    ts_json_string(json, "name", field->name);
    ts_json_integers(json, "bits", (int64_t[]){field->low, field->low + field->bits - 1}, 2);
    ts_json_integer(json, "value", (int64_t)ts_bit_field_read(field, bit_word->word));
    ts_json_string(json, "meaning", field->meaning);
    if (field->fault)
      ts_json_string(json, "illegal", field->fault);
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
}

static void print_json(TsArena *arena, const TsObject *object) {
  const TsBitWord *bit_word = object->bit_word;
  g_autoptr(JsonBuilder) json = json_builder_begin_object(json_builder_new());
  ts_json_string(json, "descriptor", ts_bit_word_hex(arena, bit_word, bit_word->word));
  for (int i = 0; i < object->n_members; i++) {
    const TsValue *value = object->members[i].value;
    if (value->kind == TS_INTEGER)
      ts_json_integer(json, object->members[i].name, value->integer);
    else
      ts_json_string(json, object->members[i].name, ts_value_text(arena, value));
  }
  if (bit_word->reach[0]) {
    ts_json_boolean(json, "element_bits_assumed", bit_word->type_is_assumed);
    ts_json_boolean(json, "rows_assumed", bit_word->rows_are_assumed);
  }
  add_json_fields(json, bit_word);
  if (bit_word->n_steps) {
    ts_json_begin_array(json, "steps");
    for (int i = 0; i < bit_word->n_steps; i++)
      json_builder_add_string_value(json, ts_bit_word_hex(arena, bit_word, bit_word->steps[i]));
    json_builder_end_array(json);
  }
  if (bit_word->note)
    ts_json_string(json, "note", bit_word->note);
  ts_json_print(json_builder_end_object(json));
}

static void print_text(TsArena *arena, const TsObject *object) {
  const TsBitWord *bit_word = object->bit_word;
  printf("%s\n%s\n", ts_bit_word_hex(arena, bit_word, bit_word->word), object->facts[0].text);
  for (int i = 0; i < bit_word->n_fields; i++) {
    const TsBitField *field = &bit_word->fields[i];
    printf("  %-6s ", ts_bit_field_range(arena, field));
    ts_print_padded(field->name, 13);
    printf("%5" PRIu64 "  %s%s\n", ts_bit_field_read(field, bit_word->word), field->meaning,
           field->fault ? _(" (illegal)") : "");
  }
  if (bit_word->n_steps)
    printf(_("Steps along K, each %" PRId64 " × %" PRId64 ":\n"), bit_word->reach[0],
           bit_word->reach[1]);
  else if (ts_object_member(object, "layout"))
    printf(_("One MMA reads %s\n"), ts_value_text(arena, ts_object_member(object, "layout")));
  for (int i = 0; i < bit_word->n_steps; i++)
    printf("  k=%-5" PRId64 " %s  %+" PRId64 " B\n", i * bit_word->reach[1],
           ts_bit_word_hex(arena, bit_word, bit_word->steps[i]),
           ts_bit_word_step_offset(bit_word, i));
  if (bit_word->note)
    puts(bit_word->note);
}

static bool run(TsInvocation *invocation, GError **error) {
  g_autoptr(TsArena) arena = ts_arena_new();
  TsAlgebra algebra = {.arena = arena, .error = error};
  TsDescriptor wanted = {0};
  if (invocation->count != !given.decode)
    return ts_refuse(error, _("give either an expression or --decode HEX"));
  if (!read_flags(&wanted, error))
    return false;
  char **source = given.decode ? &given.decode : invocation->arguments;
  if (!ts_flag_take_input(source, error))
    return false;
  const char *text = given.decode ? g_strstrip(*source) : *source;
  uint64_t word;
  bool decodes = given.decode || ts_read_pasted_word(text, &word);
  g_autoptr(TsDocument) document = decodes ? NULL : ts_invocation_read(invocation, error);
  if (decodes ? !ts_invocation_check_flags(invocation, error) : !document)
    return false;
  const TsObject *object =
      document ? encode(document, &algebra, &wanted) : decode(invocation, &algebra, text, &wanted);
  if (!object)
    return false;
  (invocation->json ? print_json : print_text)(arena, object);
  if (!object->bit_word->fault)
    return true;
  (void)fflush(stdout); /* the fields come before the complaint */
  return ts_refuse(error, _("illegal descriptor: %s"), object->bit_word->fault);
}

const TsCommand ts_command_desc = {
    "desc",
    "EXPR --arch sm90|sm100|sm107 --major K|MN | --decode HEX",
    N_("Encode or decode a wgmma or tcgen05 descriptor"),
    "  tilescope-cli desc 'UMMA::Layout_K_SW128_Atom<half_t>' --extent 128,64 --arch sm100 --major "
    "K\n"
    "  tilescope-cli desc --decode 0x4000404000010040 --major K --dtype bf16\n"
    "  tilescope-cli desc 'make_instr_desc<half_t,half_t,float,128,256,Major::K,Major::K>()'\n"
    "  tilescope-cli desc --decode 0x08400010 --kind f16\n",
    0,
    1,
    TS_FLAGS_EXPRESSION | TS_FLAGS_JSON,
    flags,
    run,
};
