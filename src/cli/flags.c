/* The flags that several commands take. */
#include "cli/cli.h"
#include "import/language.h"

static struct {
  char *dtype, *extent, *stride, *unit, *operand, *language, **picks, **settings;
  char *output, *format, *view, *color, *cell, *theme, *merge, *scale, *title, **highlights;
  gboolean json, transpose;
  char **arguments;
} given;

static const GOptionEntry expression_flags[] = {
    TS_TEXT_FLAG("dtype", &given.dtype, N_("The element type: f16, bf16, e4m3, half_t, b24, ..."),
                 "TYPE"),
    TS_TEXT_FLAG("extent", &given.extent,
                 N_("The extent of a CUTLASS 2 class or a shared-memory atom"), "A,B"),
    TS_TEXT_FLAG("stride", &given.stride, N_("The stride of a CUTLASS 2 class"), "N"),
    TS_TEXT_FLAG("swizzle-unit", &given.unit, N_("What a swizzle with no pointer flag counts"),
                 "bytes|elements"),
    TS_TEXT_FLAG("operand", &given.operand, N_("One layout of an MMA or a copy"), "NAME"),
    TS_LIST_FLAG("set", &given.settings,
                 N_("A value that the text leaves open, such as shape=128x64. Repeatable"),
                 "NAME=VALUE"),
    TS_LIST_FLAG("pick", &given.picks,
                 N_("One layout of a text that has several, as scan numbers or names them"),
                 "N|NAME"),
    G_OPTION_ENTRY_NULL,
};

static const GOptionEntry language_flags[] = {
    TS_TEXT_FLAG("language", &given.language,
                 N_("What the text is (default: by its file's name, or its look)"),
                 "c++|python|log"),
    G_OPTION_ENTRY_NULL,
};

static const GOptionEntry json_flags[] = {
    TS_SWITCH("json", &given.json, N_("Report as JSON")),
    G_OPTION_ENTRY_NULL,
};

static const GOptionEntry figure_flags[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output,
     N_("The figure: a .png, .svg, .pdf, .tex or .tikz file, or - for standard output"), "FILE"},
    TS_TEXT_FLAG("format", &given.format, N_("What -o - writes (default: png, or pdf for pages)"),
                 "png|svg|pdf|tex|tikz"),
    TS_TEXT_FLAG("view", &given.view,
                 N_("Which views to draw (default: logical; both for banks and fix)"),
                 "logical|memory|both"),
    TS_TEXT_FLAG("color", &given.color,
                 N_("auto, chunk, vector, bank, offset, row, column, tile, thread, warp, register, "
                    "cta or none"),
                 "MODE"),
    TS_TEXT_FLAG("cell", &given.cell,
                 N_("A cell's size (default: 32, or an overview past 8192 cells)"), "PIXELS"),
    TS_TEXT_FLAG("theme", &given.theme, N_("The colours (default: light)"), "light|dark|grey"),
    TS_LIST_FLAG("highlight", &given.highlights,
                 N_("Fade all but these elements: 3,5 or _,0..7 or bank=4 or thread=5. Repeatable"),
                 "SELECTION"),
    TS_TEXT_FLAG("merge", &given.merge, N_("Draw this many neighbours as one cell"),
                 "vector|register|N"),
    TS_SWITCH("transpose", &given.transpose, N_("Swap the logical view's axes")),
    TS_TEXT_FLAG("title", &given.title, N_("A title in place of the expression; empty for none"),
                 "TEXT"),
    TS_TEXT_FLAG("scale", &given.scale, N_("A PNG's resolution, from 1 to 8 (default: 1)"), "N"),
    G_OPTION_ENTRY_NULL,
};

int ts_parse_integers(const char *flag, const char *text, int64_t least, int most, int64_t *values,
                      GError **error) {
  int count = ts_read_integers(text, least, most, values);
  if (!count && most == 1)
    ts_refuse(error,
              _("--%s takes an integer of at least %" PRId64 " that fits in 64 bits, not '%s'"),
              flag, least, text);
  else if (!count)
    ts_refuse(error, _("--%s takes %d positive integers between commas, not '%s'"), flag, most,
              text);
  return count;
}

bool ts_parse_number(const char *flag, const char *text, int first, int64_t count, int *number,
                     GError **error) {
  int64_t value = *number;
  if (text && !ts_parse_integers(flag, text, first, 1, &value, error))
    return false;
  if (text && value - first >= count)
    return first ? ts_refuse(error, _("--%s %" PRId64 " is past the last, which is %d"), flag,
                             value, (int)count)
                 : ts_refuse(error, _("--%s counts from 0, and there are %" PRId64), flag, count);
  *number = (int)value;
  return true;
}

/* Sets @index to that of @text among @names, unless there is no @text. */
static bool choose(const char *flag, const char *text, const char *const *names, int *index,
                   GError **error) {
  if (!text)
    return true;
  for (*index = 0; names[*index]; ++*index)
    if (g_str_equal(names[*index], text))
      return true;
  g_autofree char *all = g_strjoinv("|", (char **)names);
  return ts_refuse(error, _("--%s takes %s, not '%s'"), flag, all, text);
}

static bool read_dtype(TsDType *dtype, GError **error) {
  g_autofree char *text = g_utf8_make_valid(given.dtype, -1);
  guint64 bits;
  if (g_ascii_string_to_unsigned(text, 10, 1, TS_MAX_DTYPE_BITS, &bits, NULL)) {
    dtype->bits = (int)bits;
    return true;
  }
  if (ts_dtype_parse(text, dtype))
    return true;
  g_autoptr(GString) all = g_string_new(NULL);
  for (const TsNamedDType *row = ts_dtypes(); row->cpp; row++)
    g_string_append_printf(all, "%s, ", row->type.name);
  return ts_refuse(error,
                   _("unknown element type '%s'; --dtype takes %sor a width from 1 to 128 bits"),
                   text, all->str);
}

static bool read_settings(TsInvocation *invocation, GError **error) {
  g_autoptr(TsArena) arena = ts_arena_new();
  g_autoptr(GString) all = g_string_new(NULL);
  TsLanguage language;
  if (given.language && !ts_language_parse(given.language, &language))
    return choose("language", given.language, (const char *[]){"c++", "python", "log", NULL},
                  &(int){0}, error);
  if (given.language)
    ts_settings_append(all, TS_LANGUAGE_SETTING, given.language);
  for (char **flag = given.settings; flag && *flag; flag++) {
    char *name = ts_arena_adopt(arena, g_utf8_make_valid(*flag, -1));
    char *value = name + strspn(name, TS_WORD ".:@");
    if (value == name || *value != '=' || !value[1])
      return ts_refuse(error, _("--set takes NAME=VALUE, such as shape=128x64, not '%s'"), name);
    *value++ = '\0';
    if (ts_setting_find(arena, all->str, name))
      return ts_refuse(error, _("--set gives %s twice"), name);
    ts_settings_append(all, name, value);
  }
  invocation->settings = all->len ? g_intern_string(all->str) : NULL;
  return true;
}

static bool read_picks(TsInvocation *invocation, bool has_sides, GError **error) {
  int count = given.picks ? (int)g_strv_length(given.picks) : 0;
  if (count > (has_sides ? 2 : 1))
    return ts_refuse(error,
                     _("--pick is given %d times: give it once, or in compare once for each side"),
                     count);
  for (int i = 0; i < count; i++) {
    const char *pick = given.picks[i];
    bool is_name =
        g_utf8_validate(pick, -1, NULL) && (g_ascii_isalpha(*pick) || ts_char_in(*pick, "_%#"));
    if (!is_name && !ts_parse_integers("pick", pick, 1, 1, &(int64_t){0}, error))
      return false;
  }
  invocation->picks = given.picks;
  return true;
}

/* A flag after each side would seem to be that side's own, but only the last would count. */
static bool refuse_repeats(char **argv, GError **error) {
  for (const GOptionEntry *flag = expression_flags; flag->long_name; flag++) {
    size_t length = strlen(flag->long_name);
    int count = 0;
    for (char **word = argv; *word; word++)
      count += g_str_has_prefix(*word, "--") && strcspn(*word + 2, "=") == length &&
               g_str_has_prefix(*word + 2, flag->long_name);
    if (count > 1 && flag->arg == G_OPTION_ARG_FILENAME)
      return ts_refuse(
          error, _("--%s is given twice, but holds for both sides: write it into an expression"),
          flag->long_name);
  }
  return true;
}

static bool read_expression_flags(TsInvocation *invocation, GError **error) {
  TsInput *input = &invocation->slide.input;
  TsBatch *batch = &invocation->batch;
  int count =
          given.extent ? ts_parse_integers("extent", given.extent, 1, 2, batch->extent, error) : 2,
      unit = -1;
  if (count == 1)
    return ts_refuse(error, _("--extent takes two integers, such as 64,32"));
  if (count == 0 || (given.dtype && !read_dtype(&input->dtype, error)) ||
      (given.stride && !ts_parse_integers("stride", given.stride, 1, 1, &batch->stride, error)) ||
      !read_settings(invocation, error) ||
      !choose("swizzle-unit", given.unit, (const char *[]){"bytes", "elements", NULL}, &unit,
              error))
    return false;
  input->units[TS_A] = input->units[TS_B] = input->gemm.unit = (TsUnit)(unit + 1);
  batch->operand = invocation->slide.display.style.operand = given.operand;
  input->batch = batch;
  return true;
}

static bool read_number(const char *flag, const char *text, double least, double most,
                        double *value, GError **error) {
  char *end = NULL;
  *value = text ? g_ascii_strtod(text, &end) : *value;
  return !text || (*end == '\0' && *value >= least && *value <= most) ||
         ts_refuse(error, _("--%s takes a number from %g to %g, not '%s'"), flag, least, most,
                   text);
}

static bool read_style(TsStyle *style, GError **error) {
  const char *modes[TS_N_COLOR_MODES + 1] = {0};
  for (TsColorMode mode = 0; mode < TS_N_COLOR_MODES; mode++)
    modes[mode] = ts_color_mode_name(mode);
  int view = 0, color = 0;
  if (!choose("view", given.view, ts_view_names + 1, &view, error) ||
      !choose("color", given.color, modes, &color, error))
    return false;
  style->views = (TsViews)(view + 1);
  style->color = (TsColorMode)color;
  style->transposed = given.transpose;
  style->theme = ts_theme_find(given.theme ? given.theme : "light");
  if (!style->theme)
    return choose("theme", given.theme, (const char *[]){"light", "dark", "grey", NULL}, &(int){0},
                  error);
  if (g_strcmp0(given.merge, "vector") == 0 || g_strcmp0(given.merge, "register") == 0)
    style->merge = TS_MERGE_NATURAL;
  return !given.merge || style->merge ||
         ts_parse_integers("merge", given.merge, 1, 1, &style->merge, error);
}

static bool read_output(TsInvocation *invocation, GError **error) {
  int format = TS_FORMAT_PNG;
  if (!choose("format", given.format, ts_format_names, &format, error))
    return false;
  invocation->output = given.output;
  invocation->format = (TsFormat)format;
  invocation->is_format_given = given.format != NULL;
  if (given.output && !ts_format_of(given.output, &invocation->format, error))
    return false;
  return !given.format || (given.output && invocation->format == (TsFormat)format) ||
         ts_refuse(error, _("--format is for -o -; a file's name gives its format"));
}

static bool read_figure_flags(TsInvocation *invocation, GError **error) {
  invocation->highlight = given.highlights ? g_strjoinv(";", given.highlights) : NULL;
  invocation->figure.title = given.title;
  invocation->scale = 1;
  if (given.title && !g_utf8_validate(given.title, -1, NULL))
    return ts_refuse(error, _("--title is not UTF-8"));
  return read_output(invocation, error) && read_style(&invocation->slide.display.style, error) &&
         read_number("cell", given.cell, 0.001, TS_MAX_CELL, &invocation->figure.cell, error) &&
         read_number("scale", given.scale, 1, 8, &invocation->scale, error);
}

bool ts_invocation_parse(TsInvocation *invocation, const TsCommand *command, char **argv,
                         GError **error) {
  static const GOptionEntry rest[] = {
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.arguments, NULL, NULL},
      G_OPTION_ENTRY_NULL};
  const GOptionEntry *const tables[] = {
      command->shared_flags,
      command->flags,
      command->groups & TS_FLAGS_FIGURE ? figure_flags : NULL,
      command->groups & TS_FLAGS_EXPRESSION ? expression_flags : NULL,
      command->groups & (TS_FLAGS_EXPRESSION | TS_FLAGS_LANGUAGE) ? language_flags : NULL,
      command->groups & TS_FLAGS_JSON ? json_flags : NULL,
      rest,
  };
  g_autofree char *program = g_strconcat("tilescope-cli ", command->name, NULL);
  g_autofree char *examples = g_strconcat(_("Examples:\n"), command->examples, NULL);
  g_set_prgname(program);
  g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
  g_option_context_set_summary(context, _(command->summary));
  g_option_context_set_description(context, examples);
  for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
    if (tables[i])
      g_option_context_add_main_entries(context, tables[i], GETTEXT_PACKAGE);
  if (command->more_flags)
    g_option_context_add_group(context, command->more_flags());
  g_auto(GStrv) words = g_strdupv(argv);
  if (!g_option_context_parse_strv(context, &words, error))
    return false;

  invocation->count = given.arguments ? (int)g_strv_length(given.arguments) : 0;
  invocation->arguments = given.arguments;
  invocation->json = given.json;
  if (invocation->count < command->fewest || invocation->count > command->most)
    return ts_refuse(error,
                     invocation->count < command->fewest
                         ? _("too few arguments. Usage: %s %s")
                         : _("too many arguments; put each expression in quotes. Usage: %s %s"),
                     program, command->arguments);
  bool has_sides = command->groups & TS_FLAGS_SIDES;
  return (!has_sides || refuse_repeats(argv, error)) && read_picks(invocation, has_sides, error) &&
         read_expression_flags(invocation, error) && read_figure_flags(invocation, error);
}
