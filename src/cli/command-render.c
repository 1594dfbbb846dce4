#include "cli/traces.h"
#include "figure/export.h"

#define MAX_EXPRESSIONS 64

bool ts_invocation_export(const TsInvocation *invocation, TsScene **scenes, int count,
                          GError **error) {
  for (int i = 0; i < count; i++)
    for (char **highlight = invocation->highlights; highlight && *highlight; highlight++)
      if (!ts_scene_highlight(scenes[i], *highlight, error)) {
        g_prefix_error(error, "--highlight: ");
        return false;
      }
  g_autoptr(TsPage) page = ts_page_new((const TsScene *const *)scenes, count, invocation->page);
  return ts_export_file(page, invocation->output, invocation->scale, error);
}

static TsScene *open_scene(TsInvocation *invocation, int index, bool *has_trace, GError **error) {
  if (ts_names_trace(invocation->arguments[index])) {
    *has_trace = true;
    return ts_invocation_draw_trace(invocation, index, error);
  }
  g_autoptr(TsDocument) document = ts_invocation_open(invocation, index, error);
  return document ? ts_scene_new(document, &invocation->style, error) : NULL;
}

static int run(TsInvocation *invocation, GError **error) {
  if (!invocation->output) {
    ts_fail(error, TS_ERROR_INVALID, _("name the figure with -o FILE.png, .svg or .pdf"));
    return TS_EXIT_BAD_INPUT;
  }
  g_autoptr(GPtrArray) scenes = g_ptr_array_new_with_free_func((GDestroyNotify)ts_scene_free);
  bool has_trace = false;
  for (int i = 0; i < invocation->count; i++) {
    TsScene *scene = open_scene(invocation, i, &has_trace, error);
    if (!scene)
      return TS_EXIT_BAD_INPUT;
    g_ptr_array_add(scenes, scene);
  }
  return ts_invocation_check_flags(invocation, error) &&
                 (has_trace || ts_refuse_trace_flags(error)) &&
                 ts_invocation_export(invocation, (TsScene **)scenes->pdata, invocation->count,
                                      error)
             ? TS_EXIT_OK
             : TS_EXIT_BAD_INPUT;
}

const TsCommand ts_command_render = {
    "render",
    "EXPR|TRACE... -o FILE",
    N_("Draw layouts or traces to a PNG, SVG or PDF file"),
    "  tilescope-cli render 'Sw<3,3,3> o 0 o (8,64):(64,1)' --view both --merge vector -o "
    "swizzle.svg\n"
    "  tilescope-cli render 'UMMA::Layout_K_SW128_Atom<half_t>' --extent 128,256 -o overview.png\n"
    "  tilescope-cli render '(8,32):(36,1)' --dtype f32 --color bank --highlight _,0 -o "
    "padded.pdf\n"
    "  tilescope-cli render run.json --stage D.registers --view both -o owners.png\n",
    1,
    MAX_EXPRESSIONS,
    TS_FLAGS_EXPRESSION | TS_FLAGS_FIGURE,
    ts_trace_figure_flags,
    run,
};
