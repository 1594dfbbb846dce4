#include "import/triton/syntax.h"

#define MAX_LOOKUPS 128
#define POINTER_BITS 64

typedef struct {
  TsPaste *paste;
  const char *p;
  int depth, nodes, lookups;
  const char *field; /* whose value is being read; may be NULL */
  int field_depth;   /* of that value */
  const char *name;  /* whose definition is being read; may be NULL */
  const char *end;   /* of the next value, if that is a Python definition; else NULL */
  bool in_python;
  bool lacks_value; /* a name was asked for, and has no value yet */
  bool is_answer;   /* the text is the user's value for a name, and leaves no layout open */
} Parser;

static TsTritonNode *parse_value(Parser *self);

static int place(const Parser *self, const char *p) { return (int)(p - self->paste->text); }

static const char *peek(Parser *self) {
  return self->in_python ? ts_python_gap(self->p) : ts_skip_spaces(self->p);
}

static bool accept(Parser *self, const char *word) {
  const char *end = ts_triton_skip(peek(self), word);
  self->p = end ? end : self->p;
  return end != NULL;
}

#define refuse(self, from, to, ...)                                                                \
  ts_fail_at((self)->paste->error, (&(TsRange){place(self, from), place(self, to)}), __VA_ARGS__)

static void *expected(Parser *self, const char *what) {
  const char *p = peek(self), *end = MAX(ts_triton_skip_name(p), *p ? g_utf8_next_char(p) : p);
  return refuse(self, p - !*p, end, TS_ERROR_SYNTAX,
                *p ? _("expected %s") : _("the text ends early: expected %s"), what);
}

static bool expect(Parser *self, const char *word) {
  return accept(self, word) || expected(self, ts_format(self->paste->arena, "'%s'", word));
}

/* A node for the text from @start to here. */
static TsTritonNode *new_node(Parser *self, const char *start, TsTritonNode fields) {
  fields.range = (TsRange){place(self, start), place(self, self->p)};
  if (++self->nodes > TS_MAX_NODES)
    return refuse(self, start, self->p, TS_ERROR_LIMIT,
                  _("the layout is past the limit of %d numbers"), TS_MAX_NODES);
  return ts_arena_copy(self->paste->arena, &fields, sizeof fields);
}

static TsTritonNode *new_parent(Parser *self, const char *start, const TsTritonEncoding *encoding,
                                GPtrArray *items) {
  TsTritonNode **copy =
      ts_arena_copy(self->paste->arena, items->pdata, sizeof(TsTritonNode *) * items->len);
  return new_node(self, start,
                  (TsTritonNode){encoding ? TS_TRITON_ATTRIBUTE : TS_TRITON_LIST,
                                 .encoding = encoding, .count = (int)items->len, .items = copy});
}

static TsTritonNode *new_integer(Parser *self, const char *start, int64_t integer) {
  return new_node(self, start, (TsTritonNode){TS_TRITON_INTEGER, .integer = integer});
}

static TsTritonNode *parse_integer(Parser *self) {
  const char *start = peek(self);
  bool negative = accept(self, "-");
  int64_t number;
  const char *end = ts_triton_skip_number(peek(self), &number);
  if (!end)
    return expected(self, g_ascii_isdigit(*peek(self)) ? _("a smaller number") : _("a number"));
  self->p = end;
  return new_integer(self, start, negative ? -number : number);
}

/* Inside a kernel Gluon prints a list of one as (1), which is otherwise just a number. */
static bool wants_list(const Parser *self, const TsTritonNode *item) {
  return item->kind == TS_TRITON_INTEGER && self->field && self->depth == self->field_depth &&
         ts_name_in(self->field, " sizePerThread threadsPerWarp warpsPerCTA order shape ");
}

/* "[1, 4]" and "(1, 4)". MLIR's "32:+4" is the pair that Gluon writes "[32, 4]". */
static TsTritonNode *parse_list(Parser *self) {
  const char *start = self->p++, *close = *start == '[' ? "]" : ")";
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  bool has_comma = true;
  while (has_comma && *peek(self) != *close) {
    const char *from = peek(self);
    TsTritonNode *item = parse_value(self);
    if (item && !self->in_python && accept(self, ":")) {
      g_autoptr(GPtrArray) pair = g_ptr_array_new();
      g_ptr_array_add(pair, item);
      g_ptr_array_add(pair, expect(self, "+") ? parse_integer(self) : NULL);
      item = pair->pdata[1] ? new_parent(self, from, NULL, pair) : NULL;
    }
    if (!item)
      return NULL;
    g_ptr_array_add(items, item);
    has_comma = accept(self, ",");
  }
  if (!expect(self, close))
    return NULL;
  bool only_groups =
      *start == '(' && items->len == 1 && !has_comma && !wants_list(self, items->pdata[0]);
  return only_groups ? items->pdata[0] : new_parent(self, start, NULL, items);
}

static bool parse_field(Parser *self, const TsTritonEncoding *encoding, GPtrArray *items) {
  TsPaste *paste = self->paste;
  const char *start = peek(self), *end = ts_triton_skip_name(start), *label = NULL;
  if (end > start && ts_triton_skip(end, "=") && !ts_triton_skip(end, "==")) {
    label = ts_format(paste->arena, "%.*s", (int)MIN(end - start, 100), start);
    self->p = ts_triton_skip(end, "=");
  }
  const char *field = ts_triton_field_named(paste->arena, encoding->fields, label, (int)items->len);
  if (!field && !label)
    return expected(self, _("a field's name"));
  if (!field)
    return refuse(self, start, end, TS_ERROR_INVALID,
                  _("%s is no field of this encoding in Triton 3.9 or earlier"), label);
  for (guint i = 0; i < items->len; i++)
    if (g_str_equal(((TsTritonNode *)items->pdata[i])->field, field))
      return refuse(self, start, end, TS_ERROR_INVALID, _("%s is given twice"),
                    label ? label : field);
  self->field = field;
  self->field_depth = self->depth + 1;
  self->name = NULL;
  TsTritonNode *value = parse_value(self);
  if (!value)
    return false;
  value->field = field;
  value->label = label ? label : field;
  g_ptr_array_add(items, value);
  return true;
}

/* MLIR groups some fields in braces, which mean nothing. */
static bool accept_group(Parser *self) {
  const char *named = ts_triton_skip(ts_triton_skip(self->p, "ctaLayout"), "=");
  const char *end = ts_triton_skip(named ? named : self->p, "{");
  self->p = end ? end : self->p;
  return end != NULL;
}

static bool parse_fields(Parser *self, const TsTritonEncoding *encoding, const char *close,
                         GPtrArray *items, int groups) {
  while (!accept(self, close)) {
    if (!*peek(self))
      return expect(self, close);
    bool is_group = groups && accept_group(self);
    if (!(is_group ? parse_fields(self, encoding, "}", items, groups - 1)
                   : parse_field(self, encoding, items)))
      return false;
    if (!accept(self, ",") && *peek(self) != '{')
      return expect(self, close);
  }
  return true;
}

/* Where today's constructor takes bases, the older one took a list of numbers. */
static void rename_older(TsArena *arena, const TsTritonEncoding *encoding, GPtrArray *items) {
  bool is_older = false;
  for (int i = 0; i < (int)items->len; i++) {
    TsTritonNode *item = items->pdata[i];
    const char *older = ts_triton_field_named(arena, encoding->older, NULL, i);
    if (item->label != item->field || !older || g_str_equal(older, item->field))
      continue;
    is_older |= item->count && item->items[0]->kind == TS_TRITON_INTEGER;
    if (!is_older)
      return;
    item->label = item->field = older;
  }
}

static TsTritonNode *parse_attribute(Parser *self, const char *start,
                                     const TsTritonEncoding *encoding, const char *close) {
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  bool was_python = self->in_python;
  self->in_python = *close == ')';
  bool parsed = parse_fields(self, encoding, close, items, *close == '>' ? 2 : 0);
  self->in_python = was_python;
  if (parsed && encoding->older)
    rename_older(self->paste->arena, encoding, items);
  return parsed ? new_parent(self, start, encoding, items) : NULL;
}

/* The value of the alias from @name to @end, if @p defines it. */
static const char *alias_defined_at(const char *p, const char *name, const char *end) {
  return strncmp(p, name, (size_t)(end - name)) == 0 ? ts_triton_skip(p + (end - name), "=") : NULL;
}

/* The nearest definition above, since a log defines an alias anew in each dump. Failing that, the
 * first below. */
static const char *find_alias(const char *text, const char *name, const char *end) {
  const char *value = NULL;
  for (const char *p = name; !value && p-- > text;)
    value = *p == '#' ? alias_defined_at(p, name, end) : NULL;
  for (const char *p = name; !value && (p = strchr(p + 1, '#'));)
    value = alias_defined_at(p, name, end);
  return value;
}

/* Whether the lines of several processes mingle between @definition and its use at @name, and give
 * that alias different values. */
static bool is_contested(const char *text, const char *definition, const char *name,
                         const char *end) {
  size_t length = (size_t)(ts_line_end(definition) - definition);
  bool mingles = definition < name && memchr(definition, TS_BARRIER, (size_t)(name - definition));
  for (const char *p = text; mingles && (p = memchr(p, '#', (size_t)(name - p))); p++) {
    const char *other = alias_defined_at(p, name, end);
    if (other && strncmp(other, definition, length) != 0)
      return true;
  }
  return false;
}

static void relocate(TsTritonNode *node, TsRange range) {
  node->range = range;
  for (int i = 0; i < node->count; i++)
    relocate(node->items[i], range);
}

/* A layout that Python computes, from @start to here, is given as it prints. */
static TsTritonNode *ask_layout(Parser *self, const char *start, const char *name) {
  if (self->is_answer)
    return refuse(self, start, self->p, TS_ERROR_INVALID, _("unknown name '%.100s'"), name);
  TsPaste *paste = self->paste, alone = *paste;
  TsUnknown unknown = {name,
                       _("a layout, as Triton or Gluon prints it"),
                       {place(self, start), place(self, self->p)},
                       TS_TAKES_ANYTHING,
                       ts_setting_find(paste->arena, paste->options->settings, name)};
  g_autoptr(GError) error = NULL;
  alone.text = unknown.given;
  alone.code = NULL;
  alone.error = &error;
  alone.evaluator =
      &(TsEvaluator){paste->arena, &error, {paste->arena, &error}, paste->options, alone.text};
  Parser inner = {&alone, alone.text, self->depth, self->nodes, .is_answer = true};
  TsTritonNode *node = unknown.given ? parse_value(&inner) : NULL;
  if (unknown.given && (!node || !node->encoding || inner.lacks_value || *peek(&inner)))
    unknown.problem =
        ts_format(paste->arena, _("takes a value (%s)"), error ? error->message : unknown.meaning);
  ts_unknowns_add(paste->unknowns, unknown);
  self->lacks_value |= !node || unknown.problem;
  node = node ? node : new_node(self, start, (TsTritonNode){TS_TRITON_NONE});
  if (node)
    relocate(node, unknown.range);
  return node;
}

/* The layout that the name from @start to here stands for. */
static TsTritonNode *parse_reference(Parser *self, const char *start) {
  const char *text = self->paste->text, *end = self->p;
  if (++self->lookups > MAX_LOOKUPS)
    return refuse(self, start, end, TS_ERROR_LIMIT,
                  _("the layout is past the limit of %d uses of names"), MAX_LOOKUPS);
  TsRange name = {place(self, start), place(self, end)}, value = {0};
  const char *definition = *start == '#' ? find_alias(text, start, end)
                           : ts_paste_find_definition(self->paste, name, &value)
                               ? text + value.start
                               : NULL;
  if (!definition && *start == '#')
    return refuse(self, start, end, TS_ERROR_INVALID,
                  _("%.*s is not defined: paste the line that defines it too"),
                  (int)MIN(end - start, 100), start);
  self->name = ts_format(self->paste->arena, "%.*s", (int)MIN(end - start, 100), start);
  if (!definition)
    return ask_layout(self, start, g_steal_pointer(&self->name));
  self->p = definition;
  if (*start == '#' && is_contested(text, definition, start, end))
    return refuse(self, start, end, TS_ERROR_INVALID,
                  _("several processes define %.*s: keep the lines of one"),
                  (int)MIN(end - start, 100), start);
  self->end = value.end ? text + value.end : NULL;
  TsTritonNode *node = parse_value(self);
  self->p = end;
  self->name = NULL;
  return node;
}

static TsTritonNode *parse_hash(Parser *self) {
  const char *start = self->p, *name = ts_triton_skip_dialect(start);
  self->p = ts_triton_skip_name(start + 1);
  if (!memchr(start, '.', (size_t)(self->p - start)))
    return parse_reference(self, start);
  const TsTritonEncoding *encoding =
      name && name < self->p ? ts_triton_encoding_named(name, (size_t)(self->p - name)) : NULL;
  if (!encoding)
    return refuse(self, start, self->p, TS_ERROR_INVALID,
                  _("%.*s is no encoding that Tilescope reads"), (int)MIN(self->p - start, 100),
                  start);
  return accept(self, "<")
             ? parse_attribute(self, start, encoding, ">")
             : new_node(self, start, (TsTritonNode){TS_TRITON_ATTRIBUTE, .encoding = encoding});
}

/* MLIR's and Gluon's names hold the width: f8E4M3FNUZ, i32, fp8e4nv, gl.bfloat16. */
static bool read_dtype(const char *name, TsDType *dtype) {
  name = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
  const char *digits = name + strcspn(name, "0123456789");
  if (!*digits)
    return false;
  if (ts_dtype_parse(name, dtype))
    return true;
  int64_t bits;
  if (!ts_triton_skip_number(digits, &bits) || bits < 1 || bits > TS_MAX_DTYPE_BITS)
    return false;
  *dtype = (TsDType){(int)bits, NULL};
  return ts_word_in(name, digits, " f fp float i si ui int uint ");
}

static TsTritonNode *node_of_value(Parser *self, const char *start, const TsValue *value) {
  if (value->kind == TS_INTEGER || value->kind == TS_DTYPE)
    return new_integer(self, start, value->kind == TS_DTYPE ? value->dtype.bits : value->integer);
  if (value->kind == TS_WILDCARD)
    return new_node(self, start, (TsTritonNode){TS_TRITON_NONE});
  if (value->kind != TS_TUPLE)
    return refuse(self, start, self->p, TS_ERROR_INVALID, _("expected a number or a list"));
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  for (int i = 0; i < value->count; i++) {
    g_ptr_array_add(items, node_of_value(self, start, value->items[i]));
    if (!items->pdata[i])
      return NULL;
  }
  return new_parent(self, start, NULL, items);
}

static bool wants_layout(const Parser *self) {
  return self->field && ts_name_in(self->field, " parent partitionLayout ");
}

/* Python from @start to here. If it lacks a value, the parser goes on to ask for the others. */
static TsTritonNode *evaluate(Parser *self, const char *start) {
  if (wants_layout(self) && self->name)
    return ask_layout(self, start, self->name);
  if (wants_layout(self))
    return refuse(self, start, self->p, TS_ERROR_INVALID,
                  _("expected a layout's constructor, or a name for one"));
  const TsValue *value =
      ts_paste_evaluate(self->paste, (TsRange){place(self, start), place(self, self->p)});
  self->lacks_value |= !value;
  return value                 ? node_of_value(self, start, value)
         : *self->paste->error ? NULL
                               : new_integer(self, start, 1);
}

static TsTritonNode *parse_call(Parser *self, const char *start, const char *name) {
  const TsTritonEncoding *encoding = ts_triton_called(start);
  if (encoding && accept(self, "("))
    return parse_attribute(self, start, encoding, ")");
  if (g_str_has_suffix(name, "constexpr")) {
    const char *close = *self->p++ == '[' ? "]" : ")";
    TsTritonNode *node = parse_value(self);
    return node && expect(self, close) ? node : NULL;
  }
  if ((g_str_has_suffix(name, ".num_warps") || g_str_has_suffix(name, ".num_ctas")) &&
      accept(self, "()")) {
    int64_t count = 1;
    self->lacks_value |= !ts_paste_ask(self->paste, strrchr(name, '.') + 1,
                                       _("an option of the kernel's launch"), 1, &count);
    return new_integer(self, start, count);
  }
  self->p = ts_python_step(self->p);
  return evaluate(self, start);
}

static TsTritonNode *parse_name(Parser *self) {
  const char *start = self->p;
  self->p = ts_triton_skip_name(start);
  g_autofree char *name = g_strndup(start, (size_t)(self->p - start));
  if (ts_char_in(*self->p, "([") || ts_triton_called(start))
    return parse_call(self, start, name);
  bool is_true = ts_name_in(name, " true True ");
  if (is_true || ts_name_in(name, " false False "))
    return new_node(self, start, (TsTritonNode){TS_TRITON_BOOLEAN, .integer = is_true});
  if (g_str_equal(name, "None"))
    return new_node(self, start, (TsTritonNode){TS_TRITON_NONE});
  if (!self->in_python && ts_name_in(name, " mnThenK kThenMn "))
    return new_integer(self, start, *name == 'k');
  TsDType dtype;
  if (g_strcmp0(self->field, "elementBitWidth") == 0 && (!self->in_python || strchr(name, '.')) &&
      read_dtype(name, &dtype))
    return new_integer(self, start, dtype.bits);
  if (self->in_python)
    return wants_layout(self) ? parse_reference(self, start) : evaluate(self, start);
  self->p = start;
  return expected(self, _("a number"));
}

/* Gluon prints a shape's numbers as strings. */
static TsTritonNode *parse_string(Parser *self) {
  const char quote[] = {*self->p++, 0};
  bool was_python = self->in_python;
  self->in_python = false;
  TsTritonNode *node = parse_value(self);
  self->in_python = was_python;
  return node && expect(self, quote) ? node : NULL;
}

/* The end of the Python argument at @start if it computes, and is not just a number, a name, a
 * string, a list or a call. Else NULL. */
static const char *computed_end(Parser *self, const char *start) {
  const char *end = self->end ? self->end : ts_python_end(start, ",");
  const char *p =
      g_ascii_isdigit(*start) ? start + strspn(start, G_CSET_DIGITS) : ts_triton_skip_name(start);
  self->end = NULL;
  if (p < end && !g_ascii_isdigit(*start) &&
      ts_char_in(*ts_skip_blanks(p), p > start ? "([" : "(['\""))
    p = ts_python_step(ts_skip_blanks(p));
  return p < end ? end : NULL;
}

static TsTritonNode *parse_operand(Parser *self) {
  const char *start = self->p = peek(self),
             *end = self->in_python ? computed_end(self, start) : NULL;
  if (end) {
    self->p = end;
    return evaluate(self, start);
  }
  if (*start == '[' || *start == '(')
    return parse_list(self);
  if (*start == '#')
    return parse_hash(self);
  if (accept(self, "{") || accept(self, "<"))
    return parse_attribute(self, start, ts_triton_encoding_named("cta_layout", 10),
                           *start == '{' ? "}" : ">");
  if (*start == '\'' || *start == '"')
    return parse_string(self);
  return ts_triton_skip_name(start) > start ? parse_name(self) : parse_integer(self);
}

static TsTritonNode *parse_value(Parser *self) {
  if (self->depth == TS_MAX_DEPTH)
    return refuse(self, self->p - 1, self->p, TS_ERROR_LIMIT,
                  _("the layout is past the limit of %d levels of nesting"), TS_MAX_DEPTH);
  self->depth++;
  TsTritonNode *node = parse_operand(self);
  self->depth--;
  return node;
}

/* "16x16x", or "2x16x16". */
static TsTritonNode *parse_extents(Parser *self) {
  const char *start = peek(self);
  g_autoptr(GPtrArray) items = g_ptr_array_new();
  do {
    TsTritonNode *extent = parse_integer(self);
    if (!extent)
      return NULL;
    g_ptr_array_add(items, extent);
  } while (accept(self, "x") && g_ascii_isdigit(*self->p));
  return new_parent(self, start, NULL, items);
}

/* "?" is Tilescope's own, for an element type that nobody gave. */
static bool parse_dtype(Parser *self, TsDType *dtype) {
  const char *start = peek(self), *end = ts_triton_skip_shaped(start);
  g_autofree char *name = g_strndup(start, (size_t)(end - start));
  if (g_str_has_prefix(name, "!tt.ptr<") || g_str_has_prefix(name, "pointer<"))
    *dtype = (TsDType){POINTER_BITS, NULL};
  else if (!g_str_equal(name, "?") && !read_dtype(name, dtype))
    return expected(self, _("an element type"));
  self->p = end;
  return true;
}

/* The memory space and "mutable" add nothing to the encoding. */
static bool parse_mlir_type(Parser *self, TsTritonType *type) {
  if (!(type->shape = parse_extents(self)) || !parse_dtype(self, &type->dtype) ||
      !expect(self, ",") || !(type->attribute = parse_value(self)))
    return false;
  while (accept(self, ",")) {
    self->p = peek(self);
    if (!g_ascii_isdigit(*self->p))
      self->p = ts_triton_skip_name(self->p + (*self->p == '#'));
    else if (!(type->allocation = parse_extents(self)))
      return false;
  }
  return expect(self, ">");
}

/* A tensor's has its shape first, and a memory descriptor's its element type. A tensor descriptor's
 * has its block's type in brackets. */
static bool parse_gluon_type(Parser *self, TsTritonType *type) {
  bool has_block = accept(self, "<");
  if (!g_ascii_isalpha(*peek(self)) && !((type->shape = parse_value(self)) && expect(self, ",")))
    return false;
  if (!parse_dtype(self, &type->dtype) || (has_block && !expect(self, ">")) || !expect(self, ","))
    return false;
  if (!type->shape && !((type->shape = parse_value(self)) && expect(self, ",")))
    return false;
  return (type->attribute = parse_value(self)) &&
         (!accept(self, ",") || (type->allocation = parse_value(self))) && expect(self, ">");
}

bool ts_triton_parse(TsPaste *paste, TsRange range, TsTritonType *type) {
  const char *start = paste->text + range.start;
  Parser self = {paste};
  *type = (TsTritonType){0};
  bool parsed;
  if ((self.p = ts_triton_skip_type_name(start))) {
    parsed = parse_mlir_type(&self, type);
  } else if ((self.p = ts_triton_skip_gluon_type_name(start))) {
    parsed = parse_gluon_type(&self, type);
  } else {
    self.p = start;
    parsed = (type->attribute = parse_value(&self)) != NULL;
  }
  return parsed && !self.lacks_value;
}
