#include "base/memory.h"
#include "cli/hints.h"
#include "cli/output.h"
#include "figure/paint/glyphs.h"
#include "lang/names.h"

#include <errno.h>
#include <signal.h>

enum { EXIT_DIFFERS = 1, EXIT_BAD_INPUT = 2 };

static const TsCommand *const commands[] = {
    &ts_command_list,         &ts_command_scan,   &ts_command_eval,  &ts_command_table,
    &ts_command_dump,         &ts_command_render, &ts_command_where, &ts_command_compare,
    &ts_command_identify,     &ts_command_desc,   &ts_command_banks, &ts_command_fix,
    &ts_command_instructions, &ts_command_gemm,   &ts_command_trace, &ts_command_kernel,
    &ts_command_learn,
};

static void print_usage(FILE *file) {
  (void)fputs(_("Usage: tilescope-cli COMMAND [ARGUMENT...] | --version\n\nShows how tensor-core "
                "code lays out its data.\n\nCommands:\n"),
              file);
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
    (void)fprintf(file, "  %-13s %s\n", commands[i]->name, _(commands[i]->summary));
  (void)fputs(_("\nRun 'tilescope-cli COMMAND --help' for a command's flags and examples.\n"
                "Exit status: 0 for success, 1 for a difference, a conflict or a fault, 2 for bad "
                "input.\n"),
              file);
}

static const TsCommand *find_command(const char *name, GError **error) {
  const char *names[G_N_ELEMENTS(commands) + 1] = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
    if (g_str_equal(names[i] = commands[i]->name, name))
      return commands[i];
  const char *nearest = ts_nearest_of(name, names);
  if (nearest)
    return ts_refuse(error, _("unknown command '%s'; did you mean '%s'?"), name, nearest);
  return ts_refuse(error, _("unknown command '%s'; --help lists the commands"), name);
}

/* It takes about as long as making the scene, which under a cap might take its memory. */
static gpointer read_fonts(G_GNUC_UNUSED gpointer unused) {
  ts_read_font_settings();
  return NULL;
}

static bool run(char **argv, GError **error) {
  if (g_str_equal(argv[1], "help") && argv[2] && !g_str_equal(argv[2], "help"))
    return run((char *[]){argv[0], argv[2], "--help", NULL}, error);
  if (g_str_equal(argv[1], "--help") || g_str_equal(argv[1], "-h") ||
      g_str_equal(argv[1], "help")) {
    print_usage(stdout);
    return true;
  }
  if (g_str_equal(argv[1], "--version")) {
    puts("tilescope-cli " TS_VERSION);
    return true;
  }
  /* It points into GLib's parsed flags, which last as long as the process. */
  static TsInvocation invocation;
  const TsCommand *command = find_command(argv[1], error);
  if (!command || !ts_invocation_parse(&invocation, command, argv + 1, error))
    return false;
  GThread *fonts =
      command == &ts_command_render && invocation.format == TS_FORMAT_PNG && !ts_memory_cap()
          ? g_thread_try_new("fonts", read_fonts, NULL, NULL)
          : NULL;
  bool result = command->run(&invocation, error);
  if (fonts)
    g_thread_join(fonts);
  return result;
}

int main(int argc, char **argv) {
  ts_init_program();
  (void)signal(SIGPIPE, SIG_DFL); /* a closed pipe is quiet, whatever the parent set */
  if (argc < 2) {
    print_usage(stderr);
    return EXIT_BAD_INPUT;
  }
  g_autoptr(GError) error = NULL;
  int status = run(argv, &error) ? EXIT_SUCCESS : EXIT_DIFFERS;
  if (!error && (fflush(stdout) != 0 || ferror(stdout)))
    ts_refuse(&error, _("cannot write the output: %s"), g_strerror(errno));
  if (error)
    ts_print_note("%s", ts_word_hint(error));
  return error ? EXIT_BAD_INPUT : status;
}
