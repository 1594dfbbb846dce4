#include "kernel/launch-form.h"

#include "kernel/launch-file.h"

#define SUGGESTED_SIZE "128"
#define SUGGESTED_SHAPE "128x128"
#define SUGGESTED_SHARED "65536"
#define MAP_ALIGNMENT 64

typedef struct {
  TsLaunchForm *form;
  TsArena *arena;
  const TsLaunchOptions *options;
  TsTree *root;       /* may be NULL */
  GArray *tensors;    /* their fields, which come last */
  const char *folder; /* of the root */
} Maker;

static const char *copy(TsArena *arena, const char *text) {
  return text ? ts_join(arena, text, NULL) : NULL;
}

static void add(GArray *fields, TsLaunchField field) {
  field.suggestion = field.value ? NULL : field.suggestion;
  g_array_append_val(fields, field);
}

/* A list has @between its items. An object stays JSON. NULL for NULL. */
static const char *spell(TsArena *arena, TsTree *node, const char *between) {
  if (!node || ts_tree_is(node, TS_TREE_STRING))
    return node ? copy(arena, node->string) : NULL;
  char *json = ts_arena_adopt(arena, ts_tree_to_text(node, 0));
  if (!ts_tree_is(node, TS_TREE_ARRAY))
    return json;
  json[strlen(json) - 1] = '\0';
  g_auto(GStrv) items = g_strsplit(json + 1, ", ", -1);
  return ts_arena_adopt(arena, g_strjoinv(between, items));
}

static const char *spell_argument(TsArena *arena, TsTree *node) {
  TsTree *view = ts_tree_is(node, TS_TREE_OBJECT) ? node : NULL;
  const char *dtype = spell(arena, ts_tree_member(view, "dtype"), "");
  const char *value = spell(arena, ts_tree_member(view, "value"), "");
  if (dtype && value)
    return ts_join(arena, dtype, ":", value, NULL);
  const char *text = spell(arena, ts_tree_get(view, "tensor", TS_TREE_STRING, NULL), "");
  for (int i = 0; text && i < ts_tree_count(view); i++)
    if (!g_str_equal(ts_tree_key(view, i), "tensor"))
      text = ts_join(arena, text, ",", ts_tree_key(view, i), "=",
                     spell(arena, ts_tree_item(view, i), "x"), NULL);
  return text ? text : spell(arena, node, ",");
}

static const char *spell_tensor(const Maker *maker, TsTree *tensor) {
  TsArena *arena = maker->arena;
  TsTree *random = ts_tree_get(tensor, "random", TS_TREE_OBJECT, NULL);
  TsTree *range = ts_tree_member(random, ts_tree_member(random, "range") ? "range" : "integers");
  /* A recorded tensor keeps its bytes unless it is given others. */
  const char *file =
      ts_launch_is_recorded_tensor(tensor) ? NULL : ts_tree_get_string(tensor, "file", NULL);
  /* An option's path counts from the current folder. */
  g_autofree char *folder = file ? g_canonicalize_filename(maker->folder, NULL) : NULL;
  file = file ? ts_arena_adopt(arena, g_canonicalize_filename(file, folder)) : NULL;
  const char *parts[4] = {spell(arena, ts_tree_member(tensor, "dtype"), ""),
                          spell(arena, ts_tree_member(tensor, "shape"), "x"),
                          file     ? file
                          : range  ? spell(arena, range, "..")
                          : random ? "random"
                                   : spell(arena, ts_tree_member(tensor, "fill"), "")};
  return tensor ? ts_arena_adopt(arena, g_strjoinv(":", (char **)parts + !parts[0])) : NULL;
}

/* VALUE of the last "NAME=VALUE", or NULL. */
static const char *find_named(char **list, const char *name) {
  const char *found = NULL;
  for (size_t length = strlen(name); list && *list; list++)
    found = !strncmp(*list, name, length) && (*list)[length] == '=' ? *list + length + 1 : found;
  return found;
}

static void add_tensor(const Maker *maker, const char *name, const char *suggestion) {
  for (guint i = 0; i < maker->tensors->len; i++)
    if (g_str_equal(g_array_index(maker->tensors, TsLaunchField, i).name, name))
      return;
  const char *given = find_named(maker->options->tensors, name);
  TsTree *all = ts_tree_get(maker->root, "tensors", TS_TREE_OBJECT, NULL);
  add(maker->tensors,
      (TsLaunchField){TS_FIELD_TENSOR, copy(maker->arena, name), NULL,
                      given ? copy(maker->arena, given)
                            : spell_tensor(maker, ts_tree_get(all, name, TS_TREE_OBJECT, NULL)),
                      suggestion});
}

static void add_setting(const Maker *maker, TsFieldKind kind, const char *key, const char *given,
                        const char *suggestion) {
  add(maker->form->fields,
      (TsLaunchField){kind, key, NULL,
                      given ? copy(maker->arena, given)
                            : spell(maker->arena, ts_tree_member(maker->root, key), ","),
                      suggestion});
}

/* A launch that was made on another machine may have its source beside it, or beside its PTX. */
const char *ts_launch_find_source(const TsLaunchFile *file, TsArena *arena, const char *name) {
  g_autofree char *own = g_canonicalize_filename(file->folder, NULL);
  const char *named = ts_tree_get_string(file->root, "ptx", NULL);
  g_autofree char *ptx = g_canonicalize_filename(named ? named : "kernel.ptx", own);
  g_autofree char *beside = g_path_get_dirname(ptx), *base = g_path_get_basename(name);
  for (int i = 0; i < 4; i++) {
    char *path =
        ts_arena_adopt(arena, g_canonicalize_filename(i < 2 ? name : base, i % 2 ? own : beside));
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
      return path;
  }
  return NULL;
}

/* The declarations of the kernel's parameters in its CUDA source, or NULL. */
static GStrv read_declarations(const TsKernelLaunch *launch) {
  const TsPtxKernel *kernel = launch->kernel;
  const TsSourceLine *source = NULL;
  for (int i = 0; !source && i < kernel->n_instructions; i++)
    source = kernel->instructions[i].source;
  const char *path =
      source ? ts_launch_find_source(launch->file, launch->arena, source->file) : NULL;
  g_autoptr(GBytes) text = path ? ts_file_load(path, NULL) : NULL;
  g_autofree char *plain = ts_ptx_plain_name(kernel->name);
  g_autofree char *name =
      g_regex_escape_string(strrchr(plain, ':') ? strrchr(plain, ':') + 1 : plain, -1);
  g_autofree char *pattern = g_strdup_printf("__global__[^;{]*?\\b%s\\s*\\(([^()]*)\\)", name);
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!text || !regex || !g_bytes_get_size(text) ||
      !g_regex_match(regex, g_bytes_get_data(text, NULL), 0, &match))
    return NULL;
  g_autofree char *found = g_match_info_fetch(match, 1);
  g_autofree char *list = g_utf8_make_valid(found, -1);
  g_auto(GStrv) declarations = g_strsplit(list, ",", -1);
  return (int)g_strv_length(declarations) == kernel->n_parameters ? g_steal_pointer(&declarations)
                                                                  : NULL;
}

/* Its last word is the name, and @dtype may be any before that. */
static const char *read_declaration(TsArena *arena, const char *declaration, const char **dtype) {
  g_auto(GStrv) words = g_regex_split_simple("\\W+", declaration, 0, 0);
  const char *name = NULL;
  TsDType type;
  for (char **word = words; *word; word++) {
    if (**word && name && ts_dtype_parse(name + strspn(name, "_"), &type) && type.name)
      *dtype = type.name;
    name = **word ? *word : name;
  }
  return name && ts_launch_is_name(name) ? copy(arena, name) : NULL;
}

static void add_parameter(const Maker *maker, const TsPtxVariable *parameter, int index,
                          const char *declaration) {
  TsArena *arena = maker->arena;
  bool is_map = parameter->size == sizeof(PtxTensorMap) && parameter->alignment >= MAP_ALIGNMENT;
  const char *type = ts_numbers[parameter->type].name, *dtype = is_map ? "f16" : "f32";
  const char *name = declaration ? read_declaration(arena, declaration, &dtype) : NULL;
  bool is_pointer = declaration ? strchr(declaration, '*') != NULL
                                : !parameter->is_array && parameter->size == 8 && *type != 'f';
  bool is_real = *type == 'f' || (declaration && strstr(declaration, "float"));
  const char *tensor = name ? name : ts_format(arena, "T%d", index);
  TsLaunchField field = {TS_FIELD_ARGUMENT,
                         name ? name : ts_format(arena, "%d", index),
                         type,
                         NULL,
                         is_real ? "1.0" : SUGGESTED_SIZE,
                         index};
  if (is_map) {
    field.type = _("a tensor map");
    field.suggestion = ts_join(arena, tensor, ",box=64x64,swizzle=128", NULL);
  } else if (parameter->is_array) {
    field.type = ts_format(arena, _("a struct of %d bytes"), parameter->size);
    field.suggestion = "{\"at\": {}}";
  } else if (is_pointer) {
    field.type = _("a pointer");
    field.suggestion = tensor;
  }
  TsTree *list = ts_tree_get(maker->root, "arguments", TS_TREE_ARRAY, NULL);
  if (list && index < ts_tree_count(list))
    field.value = spell_argument(arena, ts_tree_item(list, index));
  add(maker->form->fields, field);

  const char *text = field.value ? field.value : field.suggestion;
  const char *used = ts_format(arena, "%.*s", (int)strcspn(text, ","), text);
  bool is_output = declaration && !strstr(declaration, "const");
  if (ts_launch_is_name(used))
    add_tensor(maker, used,
               ts_join(arena, dtype, ":" SUGGESTED_SHAPE, is_output ? "" : ":random", NULL));
}

static const char *suggest_block(TsArena *arena, const TsPtxKernel *kernel) {
  if (kernel->required_block[0])
    return NULL;
  for (int i = 0; i < kernel->n_constants; i++)
    if (g_strcmp0(kernel->constants[i].special, "%tid.y") == 0)
      return "32,8";
  return kernel->largest_block[0] ? ts_format(arena, "%d", kernel->largest_block[0]) : "128";
}

static void add_kernel(const Maker *maker, const TsKernelLaunch *launch) {
  const TsPtxKernel *kernel = launch->kernel;
  bool is_dynamic = false;
  for (int i = 0; i < kernel->n_shared; i++)
    is_dynamic |= !kernel->shared[i].size;
  const TsLaunchOptions *options = maker->options;
  add_setting(maker, TS_FIELD_GRID, "grid", options->grid, "1");
  add_setting(maker, TS_FIELD_BLOCK, "block", options->block, suggest_block(maker->arena, kernel));
  add_setting(maker, TS_FIELD_CLUSTER, "cluster", options->cluster, NULL);
  if (is_dynamic || options->shared)
    add_setting(maker, TS_FIELD_SHARED, "shared", options->shared, SUGGESTED_SHARED);
  g_auto(GStrv) declarations = read_declarations(launch);
  for (int i = 0; i < kernel->n_parameters; i++)
    add_parameter(maker, &kernel->parameters[i], i, declarations ? declarations[i] : NULL);
  TsTree *tensors = ts_tree_get(maker->root, "tensors", TS_TREE_OBJECT, NULL);
  for (int i = 0; i < ts_tree_count(tensors); i++)
    add_tensor(maker, ts_tree_key(tensors, i), NULL);
}

/* A plain name stands for an entry only if no other has it. */
static void add_entries(const Maker *maker, const TsKernelLaunch *launch) {
  const char *const *entries = ts_ptx_module_entries(launch->module);
  guint count = g_strv_length((char **)entries);
  const char **names = ts_new(maker->arena, const char *, count + 1), *chosen = NULL;
  g_autoptr(GHashTable) plain = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < count; i++) {
    names[i] = ts_arena_adopt(maker->arena, ts_ptx_plain_name(entries[i]));
    g_hash_table_add(plain, (gpointer)names[i]);
  }
  bool are_distinct = g_hash_table_size(plain) == count;
  for (guint i = 0; i < count; i++) {
    names[i] = are_distinct ? names[i] : copy(maker->arena, entries[i]);
    chosen = launch->kernel && g_str_equal(launch->kernel->name, entries[i]) ? names[i] : chosen;
  }
  maker->form->entries = names;
  if (count > 1 || (count && !chosen))
    add(maker->form->fields, (TsLaunchField){TS_FIELD_KERNEL, "kernel", NULL, chosen, names[0]});
}

static void add_triton_parameter(void *data, const char *name, const char *dtype, bool is_tensor) {
  const Maker *maker = data;
  const char *given = find_named(maker->options->arguments, name);
  if (is_tensor && !given)
    add_tensor(maker, name,
               ts_format(maker->arena, "%s:" SUGGESTED_SHAPE ":random", dtype ? dtype : "f32"));
  else
    add(maker->form->fields,
        (TsLaunchField){TS_FIELD_ARGUMENT, copy(maker->arena, name), dtype,
                        copy(maker->arena, given),
                        dtype && strchr("fb", *dtype) ? "1.0" : SUGGESTED_SIZE, -1});
}

/* What its .json says is not the user's to choose. */
static void add_triton(Maker *maker, const char *path) {
  maker->root = NULL;
  add_setting(maker, TS_FIELD_GRID, "grid", maker->options->grid, "1");
  maker->form->is_triton =
      ts_triton_list_parameters(path, maker->options->kernel, false, add_triton_parameter, maker);
  if (!maker->form->is_triton)
    g_array_set_size(maker->form->fields, 0);
  if (!maker->form->is_triton || maker->form->ptx || !g_str_has_suffix(path, ".json"))
    return;
  g_autofree char *ptx = g_strdup_printf("%.*s.ptx", (int)(strlen(path) - strlen(".json")), path);
  maker->form->ptx = g_file_test(ptx, G_FILE_TEST_IS_REGULAR) ? ts_file_load(ptx, NULL) : NULL;
}

static bool has_positional(char **arguments) {
  for (; arguments && *arguments; arguments++)
    if (!ts_launch_argument_name_length(*arguments))
      return true;
  return false;
}

TsLaunchForm *ts_launch_form_new(const TsKernelLaunch *launch, const char *path,
                                 const TsLaunchOptions *options) {
  TsLaunchForm *form = g_atomic_rc_box_new0(TsLaunchForm);
  form->arena = ts_arena_new();
  form->fields = g_array_new(false, false, sizeof(TsLaunchField));
  form->inputs = g_ptr_array_new_with_free_func(g_free);
  form->ptx = launch->ptx ? g_bytes_ref(launch->ptx) : NULL;
  const TsLaunchFile *file = launch->file;
  g_ptr_array_add(form->inputs, g_strdup(path));
  for (guint i = 0; file && i < file->inputs->len; i++)
    g_ptr_array_add(form->inputs, g_strdup(file->inputs->pdata[i]));

  g_autoptr(GArray) tensors = g_array_new(false, false, sizeof(TsLaunchField));
  Maker maker = {form, form->arena, options, NULL, tensors, file ? file->folder : "."};
  if (g_str_has_suffix(path, ".cu")) {
    add_setting(&maker, TS_FIELD_ARCH, "arch", options->arch, NULL);
    g_autofree char *flags = options->nvcc_flags ? g_strjoinv(" ", options->nvcc_flags) : NULL;
    add_setting(&maker, TS_FIELD_NVCC_FLAGS, "flags", flags, NULL);
  } else if (!g_str_has_suffix(path, ".ptx")) {
    add_triton(&maker, path);
  }
  if (!form->is_triton && file && launch->module) {
    maker.root = file->root;
    form->has_listed_arguments =
        ts_tree_member(maker.root, "arguments") && !has_positional(options->arguments);
    add_entries(&maker, launch);
    if (launch->kernel)
      add_kernel(&maker, launch);
  }
  g_array_append_vals(form->fields, tensors->data, tensors->len);
  return form;
}

static void clear_form(void *data) {
  TsLaunchForm *form = data;
  g_array_unref(form->fields);
  g_ptr_array_unref(form->inputs);
  g_clear_pointer(&form->ptx, g_bytes_unref);
  ts_arena_unref(form->arena);
}

void ts_launch_form_unref(TsLaunchForm *form) { g_atomic_rc_box_release_full(form, clear_form); }

/* @list without its items that start with @prefix, and then with @text after that prefix. Either
 * may be NULL. The result is NULL if it is empty. */
static char **replace(TsArena *arena, char **list, const char *prefix, const char *text) {
  char **result = ts_new(arena, char *, (list ? g_strv_length(list) : 0) + 2), **end = result;
  for (; list && *list; list++)
    if (!prefix || !g_str_has_prefix(*list, prefix))
      *end++ = *list;
  *end = text ? ts_join(arena, prefix ? prefix : "", text, NULL) : NULL;
  return *result ? result : NULL;
}

static char **split_flags(TsArena *arena, const char *text) {
  g_auto(GStrv) words = g_strsplit_set(text ? text : "", " \t", -1);
  char **flags = NULL;
  for (char **word = words; *word; word++)
    flags = replace(arena, flags, NULL, **word ? *word : NULL);
  return flags;
}

bool ts_launch_form_check(const TsLaunchForm *form, guint index, const char *text, GError **error) {
  const TsLaunchField *field = ts_launch_form_get(form, index);
  g_autofree char *value = g_strstrip(g_strdup(text));
  if (!*value)
    return field->kind != TS_FIELD_ARGUMENT || form->has_listed_arguments ||
           ts_refuse(error, _("it needs a value"));
  if (field->kind == TS_FIELD_ARGUMENT) {
    g_autoptr(TsTree) argument = ts_launch_argument_name_length(value)
                                     ? ts_refuse(error, _("give the value alone, with no name"))
                                     : ts_launch_parse_argument(value, error);
    return argument;
  }
  g_autofree char *tensor = g_strconcat(field->name, "=", value, NULL);
  g_autoptr(TsLaunchFile) trial = ts_launch_file_new(".");
  TsLaunchOptions options = {.grid = field->kind == TS_FIELD_GRID ? value : NULL,
                             .block = field->kind == TS_FIELD_BLOCK ? value : NULL,
                             .cluster = field->kind == TS_FIELD_CLUSTER ? value : NULL,
                             .tensors =
                                 (char *[]){field->kind == TS_FIELD_TENSOR ? tensor : NULL, NULL}};
  return g_strcmp0(value, field->value) == 0 || ts_launch_apply_options(trial, &options, error);
}

TsLaunchOptions ts_launch_form_fill(const TsLaunchForm *form, TsArena *arena,
                                    TsLaunchOptions options, const char *const *texts) {
  char **const settings[] = {&options.arch,  NULL,           &options.kernel,
                             &options.grid,  &options.block, &options.cluster,
                             &options.shared};
  const TsLaunchField *field;
  for (guint i = 0; (field = ts_launch_form_get(form, i)); i++) {
    char *text = g_strstrip(ts_join(arena, texts[i], NULL));
    if (field->kind == TS_FIELD_ARGUMENT && !form->is_triton && !form->has_listed_arguments) {
      options.arguments = replace(arena, field->index ? options.arguments : NULL, NULL, text);
      continue;
    }
    text = *text ? text : NULL;
    if (g_strcmp0(text, field->value) == 0)
      continue;
    if (field->kind == TS_FIELD_KERNEL) /* the other fields are the old kernel's */
      return (TsLaunchOptions){text, .arch = options.arch, .nvcc_flags = options.nvcc_flags};
    const char *prefix = field->kind == TS_FIELD_ARGUMENT && !form->is_triton
                             ? ts_format(arena, "%d=", field->index)
                             : ts_join(arena, field->name, "=", NULL);
    if (field->kind == TS_FIELD_NVCC_FLAGS)
      options.nvcc_flags = split_flags(arena, text);
    else if (field->kind == TS_FIELD_ARGUMENT)
      options.arguments = replace(arena, options.arguments, prefix, text);
    else if (field->kind == TS_FIELD_TENSOR)
      options.tensors = replace(arena, options.tensors, prefix, text);
    else
      *settings[field->kind] = text;
  }
  return options;
}

/* The reader says where it was in the words that are looked for here. */
static bool is_named(TsArena *arena, const TsLaunchField *field, const char *message) {
  if (field->kind == TS_FIELD_TENSOR)
    return strstr(message, ts_format(arena, _("tensor %s: "), field->name));
  if (field->kind == TS_FIELD_ARGUMENT)
    return strstr(message, ts_format(arena, _("argument %d: "), field->index));
  if (field->kind == TS_FIELD_ARCH)
    return strstr(message, "architecture");
  return field->kind >= TS_FIELD_GRID &&
         g_regex_match_simple(ts_format(arena, "\\b%s\\b", field->name), message, G_REGEX_RAW, 0);
}

int ts_launch_form_blame(const TsLaunchForm *form, const GError *error) {
  g_autoptr(TsArena) arena = ts_arena_new();
  const char *line = ts_format(arena, "%.*s", (int)strcspn(error->message, "\n"), error->message);
  for (guint i = form->fields->len; i-- > 0;)
    if (is_named(arena, ts_launch_form_get(form, i), line))
      return (int)i;
  return -1;
}
