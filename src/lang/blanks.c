#include "lang/blanks.h"

#include "catalog/kernel.h"
#include "lang/builtins.h"
#include "lang/names.h"
#include "lang/unknown.h"
#include "lang/words.h"

#define INTEGER_TYPES TS_WIDE_INTEGERS "short "
#define MOST_GUESSES 256 /* at what a name meant: each takes a while */
#define MOST_COMPARISONS 4096

typedef enum { ANYTHING, ELEMENT_TYPE, NUMBER, EXTENT, STRIDE } Role;

typedef struct {
  Role role;
  const char *mode; /* "1.0", or "" */
} Place;

/* A definition, to be visited in the role in which its name is used. */
typedef struct {
  const TsNode *value;
  Role role;
} Use;

typedef struct {
  TsArena *arena;
  const char *text, *settings;
  GHashTable *marks;     /* start -> TsBlank, for those that had to be hidden from the parser */
  GHashTable *names;     /* that the text defines -> its TsNode until that is visited for a use */
  GArray *pending;       /* of Use */
  GHashTable *meanings;  /* name -> its meaning as a symbol, or NULL if it is none */
  GHashTable *collected; /* starts */
  GArray *blanks;
} Walk;

/* Whether what ends at @end is an operand, after which ? starts a choice. */
static bool follows_operand(const char *text, const char *end) {
  end = ts_back_spaces(text, end);
  const char *word = ts_back_word(text, end);
  return word < end ? !ts_word_in(word, end, " o ") : end > text && strchr(")]}>", end[-1]);
}

/* ?, ?{div=8} or ?{i64 div=8} */
static const char *read_question_mark(const char *p, TsBlank *blank) {
  size_t length = p[1] == '{' ? strspn(p + 2, TS_WORD " =,") : 0;
  if (p[1] != '{' || p[2 + length] != '}')
    return p + 1;
  const char *divisor = g_strstr_len(p, (gssize)length + 2, "div");
  if (divisor)
    blank->divisor = MAX(g_ascii_strtoll(divisor + strspn(divisor, "div= "), NULL, 10), 1);
  return p + length + 3;
}

/* The end of the blank at @p that the parser could not take, or NULL. */
static const char *read_mark(TsArena *arena, const char *text, const char *p, TsBlank *blank) {
  const char *end = ts_skip_word(p), *letters = p + strspn(p, G_CSET_DIGITS);
  if (*p == '?')
    return follows_operand(text, p) ? NULL : read_question_mark(p, blank);
  if (*p != '0' && letters > p && letters + strspn(letters, G_CSET_A_2_Z) == end &&
      letters + strspn(letters, "UL") < end) {
    blank->factor = g_ascii_strtoll(p, NULL, 10);
    blank->name = ts_format(arena, "%.*s", (int)(end - letters), letters);
    blank->is_symbol = true;
    return end;
  }
  const char *before = ts_back_spaces(text, p), *after = ts_skip_spaces(end);
  if (ts_word_in(p, end, " smem_ptr ") && ts_word_in(after, ts_skip_word(after), " o ")) {
    blank->kind = TS_BLANK_POINTER;
    return end;
  }
  if (before == text || !strchr("<,", before[-1]) ||
      ts_word_in(ts_back_word(text, before - 1), before - 1, " static_cast "))
    return NULL;
  int words = 0;
  for (after = p; ts_word_in(after, ts_skip_word(after), INTEGER_TYPES "const "); words++)
    after = ts_skip_spaces(end = ts_skip_word(after));
  return words > 1 && *after && strchr(",>", *after) ? end : NULL;
}

/* A copy of the text with a 1 in the place of each mark. */
static char *hide_marks(Walk *walk) {
  const char *text = walk->text;
  char *copy = ts_format(walk->arena, "%s", text);
  for (const char *p = text; *p;) {
    TsBlank blank = {.factor = 1, .divisor = 1};
    const char *end = *p == '?' || ts_is_word(*p) ? read_mark(walk->arena, text, p, &blank) : NULL;
    if (end) {
      blank.range = (TsRange){(int)(p - text), (int)(end - text)};
      memset(copy + blank.range.start, ' ', (size_t)(end - p));
      copy[blank.range.start] = '1';
      g_hash_table_insert(walk->marks, GINT_TO_POINTER(blank.range.start),
                          ts_arena_copy(walk->arena, &blank, sizeof blank));
    }
    p = end ? end : ts_step(p);
  }
  return copy;
}

static const char *symbol_meaning(const char *name) {
  static const char *const known[][2] = {
      {"T", N_("the number of elements in 16 bytes")},
      {"LBO", N_("the leading byte offset, in the unit of the other strides")},
      {"SBO", N_("the stride byte offset, in the unit of the other strides")}};
  for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
    if (g_str_equal(name, known[i][0]))
      return _(known[i][1]);
  return _("a name that the text does not define");
}

static void name_by_place(TsArena *arena, TsBlank *blank, Place place) {
  blank->name = ts_format(arena, "%s%s",
                          place.role == EXTENT   ? "shape"
                          : place.role == STRIDE ? "stride"
                                                 : "value",
                          place.role >= EXTENT ? place.mode : "");
  if (place.role < EXTENT)
    blank->meaning = _("a value known only at run time");
  else if (!*place.mode)
    blank->meaning = place.role == EXTENT ? _("the extent, known only at run time")
                                          : _("the stride, known only at run time");
  else
    blank->meaning =
        ts_format(arena,
                  place.role == EXTENT ? _("the extent of mode %s, known only at run time")
                                       : _("the stride of mode %s, known only at run time"),
                  place.mode);
  if (blank->divisor > 1)
    blank->meaning =
        ts_format(arena, _("%s; a multiple of %" PRId64), blank->meaning, blank->divisor);
}

static void collect(Walk *walk, TsBlank blank, Place place) {
  if (!g_hash_table_add(walk->collected, GINT_TO_POINTER(blank.range.start)))
    return;
  if (place.role == ELEMENT_TYPE && blank.is_symbol && blank.factor == 1) {
    blank.kind = TS_BLANK_TYPE;
    blank.meaning = _("an element type that the text does not define");
  } else if (blank.is_symbol)
    blank.meaning = blank.meaning ? blank.meaning : symbol_meaning(blank.name);
  else
    name_by_place(walk->arena, &blank, place);
  g_array_append_val(walk->blanks, blank);
}

static bool is_language_name(const char *name) {
  TsDType dtype;
  const TsBuiltin *builtin = ts_builtin_find(name);
  /* With no argument, a function of one letter such as C is a symbol too. */
  return (builtin && (name[1] || !*builtin->kinds)) || ts_dtype_parse(name, &dtype) ||
         strchr(name, ':') || ts_catalog_find(name) || ts_is_kernel_name(name);
}

/* Whether @name is a name of the language with a slip in it, or one that is still being typed. */
static bool is_slip(const char *name, const char *const *defined, Place place) {
  for (const char *const *other = defined; *other; other++)
    if (g_str_has_prefix(*other, name))
      return true;
  bool may_be_the_languages =
      place.role == ELEMENT_TYPE ? g_ascii_islower(*name) : place.role >= EXTENT && !*place.mode;
  g_autofree char *nearest =
      may_be_the_languages && strlen(name) > 3 ? ts_nearest_name(name, NULL) : NULL;
  return nearest != NULL;
}

/* NULL if @name is no symbol. */
static const char *judge_name(const Walk *walk, const char *name, Place place) {
  if (is_language_name(name))
    return NULL;
  if (ts_setting_find(walk->arena, walk->settings, name) ||
      g_hash_table_size(walk->meanings) > MOST_GUESSES)
    return symbol_meaning(name);
  g_autofree const char **defined =
      (const char **)g_hash_table_get_keys_as_array(walk->names, NULL);
  if (is_slip(name, defined, place))
    return NULL;
  bool is_quick =
      g_hash_table_size(walk->meanings) * g_hash_table_size(walk->names) <= MOST_COMPARISONS;
  const char *nearest = is_quick && strlen(name) > 2 ? ts_nearest_of(name, defined) : NULL;
  return nearest
             ? ts_format(walk->arena, _("%s (did you mean '%s'?)"), symbol_meaning(name), nearest)
             : symbol_meaning(name);
}

static void visit_name(Walk *walk, const TsNode *node, Place place) {
  TsBlank blank = {
      .range = {node->start, node->end}, .name = node->name, .factor = 1, .divisor = 1};
  gpointer definition;
  if (ts_name_in(node->name, INTEGER_TYPES)) {
    if (place.role != ELEMENT_TYPE)
      collect(walk, blank, place);
  } else if (g_hash_table_lookup_extended(walk->names, node->name, NULL, &definition)) {
    if (definition)
      g_array_append_val(walk->pending, ((Use){definition, MIN(place.role, NUMBER)}));
    g_hash_table_insert(walk->names, (gpointer)node->name, NULL);
  } else {
    if (!g_hash_table_contains(walk->meanings, node->name))
      g_hash_table_insert(walk->meanings, (gpointer)node->name,
                          (gpointer)judge_name(walk, node->name, place));
    blank.is_symbol = true;
    if ((blank.meaning = g_hash_table_lookup(walk->meanings, node->name)))
      collect(walk, blank, place);
  }
}

static bool is_bare_name(const TsNode *node) { return node->kind == TS_NODE_NAME && !node->count; }

/* Traits::kM or self.m, where the text does not say what Traits is. */
static bool is_foreign_member(const Walk *walk, const TsNode *node) {
  return node->kind == TS_NODE_MEMBER && !node->count && is_bare_name(node->subject) &&
         (walk->text[node->subject->end] == ':' || g_str_equal(node->subject->name, "self")) &&
         !is_language_name(node->subject->name) &&
         !g_hash_table_contains(walk->names, node->subject->name) &&
         !ts_name_in(node->name, " value type ");
}

static Place place_of_child(const Walk *walk, const TsNode *node, Place place, int index) {
  const char *name = node->kind == TS_NODE_NAME ? node->name : "";
  /* Two bare words around a colon are more likely a message than a layout. */
  if (node->kind == TS_NODE_LAYOUT && is_bare_name(node->children[0]) &&
      is_bare_name(node->children[1]) && place.role == ANYTHING)
    return place;
  if (node->kind == TS_NODE_LAYOUT)
    return (Place){index ? STRIDE : EXTENT, ""};
  if (ts_name_in(name, " Layout make_layout ") && index < 2)
    return (Place){is_bare_name(node->children[index]) ? ANYTHING : index ? STRIDE : EXTENT, ""};
  if ((g_str_has_suffix(name, "_Atom") && g_str_has_prefix(name, "Layout_") && index == 0) ||
      (ts_name_in(name, " Copy_Atom ") && index > 0 && index == node->n_template - 1) ||
      ts_name_in(name, " sizeof sizeof_bits sizeof_bits_v "))
    return (Place){ELEMENT_TYPE, ""};
  if (place.role < EXTENT && ts_name_in(name, " Shape make_shape Stride make_stride "))
    place = (Place){strstr(name, "hape") ? EXTENT : STRIDE, ""};
  if (node->kind == TS_NODE_TUPLE ||
      ts_name_in(name, " tuple Shape make_shape Stride make_stride ")) {
    if (place.role >= EXTENT)
      place.mode = ts_format(walk->arena, "%s%s%d", place.mode, *place.mode ? "." : "", index);
    return place;
  }
  if (node->kind == TS_NODE_BINDING || ts_name_in(name, " ScaledBasis "))
    return place;
  if (node->kind == TS_NODE_CHOICE)
    return (Place){index ? MIN(place.role, NUMBER) : NUMBER, ""};
  if (node->kind == TS_NODE_OPERATOR && node->token == '@')
    return place;
  bool is_number =
      (ts_cast_target(node) && index == node->n_template) || node->kind == TS_NODE_OPERATOR ||
      node->kind == TS_NODE_FORMULA ||
      ts_name_in(name, " Int C Sw S Swizzle ceil_div min max ArithmeticTuple counting_iterator ");
  return (Place){is_number ? NUMBER : ANYTHING, ""};
}

static void visit(Walk *walk, const TsNode *node, Place place) {
  const TsBlank *mark = g_hash_table_lookup(walk->marks, GINT_TO_POINTER(node->start));
  if (node->kind == TS_NODE_LITERAL && mark)
    collect(walk, *mark, place);
  else if (is_bare_name(node) && place.role != ANYTHING)
    visit_name(walk, node, place);
  else if (place.role != ANYTHING && is_foreign_member(walk, node))
    collect(walk, (TsBlank){TS_BLANK_VALUE, {node->start, node->end}, node->name, NULL, true, 1, 1},
            place);

  for (int i = 0; node->kind == TS_NODE_FORMULA && i < node->subject->count; i++) {
    const TsNode *axis = node->subject->children[i];
    if (axis->kind == TS_NODE_LAYOUT && is_bare_name(axis->children[0])) {
      g_hash_table_insert(walk->names, (gpointer)axis->children[0]->name, NULL);
      visit(walk, axis->children[1], (Place){NUMBER, ""});
    }
  }
  if (node->subject && node->kind != TS_NODE_FORMULA)
    visit(walk, node->subject, node->kind == TS_NODE_BINDING ? place : (Place){ANYTHING, ""});
  for (int i = 0; i < node->count; i++)
    visit(walk, node->children[i], place_of_child(walk, node, place, i));
}

static int compare_blanks(gconstpointer a, gconstpointer b) {
  return ((const TsBlank *)a)->range.start - ((const TsBlank *)b)->range.start;
}

GArray *ts_find_blanks(TsArena *arena, const char *text, const char *settings, GError **error) {
  g_autoptr(GHashTable) marks = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) meanings = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Use));
  g_autoptr(GHashTable) collected = g_hash_table_new(NULL, NULL);
  Walk walk = {arena, text, settings, marks, names, pending, meanings, .collected = collected};
  const TsNode *program = ts_parse(arena, hide_marks(&walk), error);
  if (!program)
    return NULL;
  walk.blanks = g_array_new(FALSE, FALSE, sizeof(TsBlank));
  for (int i = 0; i < program->count; i++) {
    const TsNode *statement = program->children[i];
    visit(&walk, statement, (Place){ANYTHING, ""});
    while (pending->len) {
      Use use = g_array_index(pending, Use, pending->len - 1);
      g_array_set_size(pending, pending->len - 1);
      visit(&walk, use.value, (Place){use.role, ""});
    }
    if (statement->kind == TS_NODE_BINDING)
      g_hash_table_insert(names, (gpointer)statement->name, statement->subject);
  }
  g_array_sort(walk.blanks, compare_blanks);
  return walk.blanks;
}
