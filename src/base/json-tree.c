#include "base/json-tree.h"

TsTree *ts_tree_new(TsTreeKind kind) {
  TsTree *tree = g_new0(TsTree, 1);
  tree->kind = kind;
  if (kind >= TS_TREE_ARRAY)
    tree->items = g_ptr_array_new_with_free_func((GDestroyNotify)ts_tree_free);
  if (kind == TS_TREE_OBJECT) {
    tree->keys = g_ptr_array_new_with_free_func(g_free);
    tree->indices = g_hash_table_new(g_str_hash, g_str_equal);
  }
  return tree;
}

TsTree *ts_tree_new_integer(int64_t value) {
  return g_memdup2(&(TsTree){TS_TREE_INTEGER, .integer = value, (double)value}, sizeof(TsTree));
}

TsTree *ts_tree_new_real(double value) {
  return g_memdup2(&(TsTree){TS_TREE_REAL, .real = value}, sizeof(TsTree));
}

TsTree *ts_tree_new_string(const char *value) {
  return g_memdup2(&(TsTree){TS_TREE_STRING, .string = g_strdup(value)}, sizeof(TsTree));
}

TsTree *ts_tree_new_integers(const int64_t *values, int count) {
  TsTree *array = ts_tree_new(TS_TREE_ARRAY);
  for (int i = 0; i < count; i++)
    ts_tree_add(array, ts_tree_new_integer(values[i]));
  return array;
}

TsTree *ts_tree_copy(const TsTree *tree) {
  TsTree *copy = ts_tree_new(tree->kind);
  copy->integer = tree->integer;
  copy->real = tree->real;
  copy->string = g_strdup(tree->string);
  for (int i = 0; copy->items && i < ts_tree_count(tree); i++)
    if (copy->keys)
      ts_tree_set(copy, ts_tree_key(tree, i), ts_tree_copy(ts_tree_item(tree, i)));
    else
      ts_tree_add(copy, ts_tree_copy(ts_tree_item(tree, i)));
  return copy;
}

void ts_tree_free(TsTree *tree) {
  if (!tree)
    return;
  g_clear_pointer(&tree->indices, g_hash_table_unref);
  g_clear_pointer(&tree->keys, g_ptr_array_unref);
  g_clear_pointer(&tree->items, g_ptr_array_unref);
  g_free(tree->string);
  g_free(tree);
}

TsTree *ts_tree_add(TsTree *array, TsTree *value) {
  g_ptr_array_add(array->items, value);
  return value;
}

static int index_of(const TsTree *tree, const char *key) {
  return (tree && tree->indices ? GPOINTER_TO_INT(g_hash_table_lookup(tree->indices, key)) : 0) - 1;
}

TsTree *ts_tree_set(TsTree *object, const char *key, TsTree *value) {
  int index = index_of(object, key);
  if (index >= 0) {
    ts_tree_free(object->items->pdata[index]);
    return object->items->pdata[index] = value;
  }
  char *own = g_strdup(key);
  g_ptr_array_add(object->keys, own);
  g_hash_table_insert(object->indices, own, GUINT_TO_POINTER(object->keys->len));
  return ts_tree_add(object, value);
}

TsTree *ts_tree_member(const TsTree *tree, const char *key) {
  return ts_tree_item(tree, index_of(tree, key));
}

TsTree *ts_tree_get(const TsTree *object, const char *key, TsTreeKind kind, GError **error) {
  TsTree *member = ts_tree_member(object, key);
  if (!object || ts_tree_is(member, kind))
    return member;
  return ts_refuse(error,
                   member ? _("it is damaged: \"%s\" has the wrong kind of value")
                          : _("it is damaged: \"%s\" is missing"),
                   key);
}

const char *ts_tree_get_string(const TsTree *object, const char *key, GError **error) {
  const TsTree *member = ts_tree_get(object, key, TS_TREE_STRING, error);
  return member ? member->string : NULL;
}

bool ts_tree_get_integer(const TsTree *object, const char *key, int least, int most, int *value,
                         GError **error) {
  const TsTree *member = ts_tree_get(object, key, TS_TREE_INTEGER, error);
  if (!member)
    return false;
  if (member->integer < least || member->integer > most)
    return ts_refuse(error, _("it is damaged: \"%s\" is not from %d to %d"), key, least, most);
  *value = (int)member->integer;
  return true;
}

static void print_string(GString *text, const char *string) {
  g_string_append_c(text, '"');
  for (const char *c = string; *c; c++)
    if ((uint8_t)*c < ' ')
      g_string_append_printf(text, "\\u%04x", *c);
    else
      g_string_append_c(*c == '"' || *c == '\\' ? g_string_append_c(text, '\\') : text, *c);
  g_string_append_c(text, '"');
}

static void print_scalar(GString *text, const TsTree *tree) {
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  if (tree->kind == TS_TREE_STRING) {
    print_string(text, tree->string);
  } else if (tree->kind == TS_TREE_INTEGER) {
    g_string_append_printf(text, "%" PRId64, tree->integer);
  } else if (tree->kind == TS_TREE_REAL) { /* its point keeps it from reading as an integer */
    g_ascii_dtostr(digits, sizeof digits, tree->real);
    g_string_append_printf(text, "%s%s", digits, strpbrk(digits, ".en") ? "" : ".0");
  } else {
    g_string_append(text, tree->kind == TS_TREE_NULL ? "null" : tree->integer ? "true" : "false");
  }
}

static void print(GString *text, const TsTree *tree, int depth, int levels) {
  if (!tree->items) {
    print_scalar(text, tree);
    return;
  }
  int count = ts_tree_count(tree);
  bool breaks = depth < levels && count > (tree->keys ? 0 : 3);
  g_string_append_c(text, tree->keys ? '{' : '[');
  for (int i = 0; i < count; i++) {
    g_string_append(text, !i ? "" : breaks ? "," : ", ");
    if (breaks)
      g_string_append_printf(text, "\n%*s", 2 * depth + 2, "");
    if (tree->keys) {
      print_string(text, ts_tree_key(tree, i));
      g_string_append(text, ": ");
    }
    print(text, ts_tree_item(tree, i), depth + 1, levels);
  }
  if (breaks)
    g_string_append_printf(text, "\n%*s", 2 * depth, "");
  g_string_append_c(text, tree->keys ? '}' : ']');
}

char *ts_tree_to_text(const TsTree *tree, int levels) {
  GString *text = g_string_new(NULL);
  print(text, tree, 0, levels);
  return g_string_free(levels ? g_string_append_c(text, '\n') : text, false);
}
