#include "analysis/listing.h"
#include "cli/cli.h"

static gboolean csv;

static int run(TsInvocation *invocation, GError **error) {
  if (csv && invocation->json) {
    ts_fail(error, TS_ERROR_INVALID, _("choose one of --csv and --json"));
    return TS_EXIT_BAD_INPUT;
  }
  g_autoptr(TsDocument) document = NULL;
  const TsPart *part = ts_invocation_open_part(invocation, &document, error);
  TsTableFormat format = csv ? TS_TABLE_CSV : invocation->json ? TS_TABLE_JSON : TS_TABLE_GRID;
  return part && ts_write_table(stdout, part->mapping, format, error) ? TS_EXIT_OK
                                                                      : TS_EXIT_BAD_INPUT;
}

const TsCommand ts_command_table = {
    "table",
    "EXPR",
    N_("Print the offset of every element"),
    "  tilescope-cli table '(4,(2,2)):(2,(1,8))'\n"
    "  tilescope-cli table 'TensorOpMultiplicand<16,64>' --extent 64,8 --csv\n",
    1,
    1,
    TS_FLAGS_EXPRESSION | TS_FLAGS_JSON,
    (const GOptionEntry[]){
        {"csv", 0, 0, G_OPTION_ARG_NONE, &csv, N_("Print comma-separated rows"), NULL},
        G_OPTION_ENTRY_NULL},
    run,
};
