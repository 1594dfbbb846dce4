#include "app/ts-gemm-identity.h"

#include "analysis/identify.h"
#include "app/ts-widgets.h"

#define NAMES_SHOWN 3

/* It lives in its arena. The worker touches neither the session nor the job. */
typedef struct {
  TsArena *arena;
  TsSession *session;
  const TsTrace *trace;
  int station;
  TsJob *job; /* while it runs */
  const TsIdentity *identity;
} Inquiry;

static Inquiry *inquiry_of(gpointer button) { return g_object_get_data(button, "inquiry"); }
static void release_inquiry(gpointer inquiry) { ts_arena_unref(((Inquiry *)inquiry)->arena); }

GtkWidget *ts_gemm_text_new(const char *text, const char *classes) {
  GtkWidget *label = ts_paragraph_new(text, classes);
  gtk_label_set_selectable(GTK_LABEL(label), TRUE);
  /* Not "focusable": a selectable label without that takes Tab, and never passes it on. */
  gtk_widget_set_can_focus(label, FALSE);
  return label;
}

static GtkWidget *new_button(const char *label) {
  return g_object_new(GTK_TYPE_BUTTON, "label", label, "halign", GTK_ALIGN_START, "css-classes",
                      (const char *[]){"flat", "fact", NULL}, NULL);
}

static void on_link_clicked(GtkButton *button, TsSession *session) {
  ts_session_visit_text(session, TS_A, g_object_get_data(G_OBJECT(button), "expression"));
}

GtkWidget *ts_gemm_link_new(TsSession *session, const char *label, const char *expression) {
  GtkWidget *button = new_button(label);
  gtk_widget_set_tooltip_text(button, _("Open it on the Explore page"));
  g_object_set_data_full(G_OBJECT(button), "expression", g_strdup(expression), g_free);
  g_signal_connect(button, "clicked", G_CALLBACK(on_link_clicked), session);
  return button;
}

static void identify(GTask *task, gpointer source G_GNUC_UNUSED, gpointer data,
                     GCancellable *cancellable G_GNUC_UNUSED) {
  Inquiry *inquiry = data;
  GError *error = NULL;
  const TsMapping *mapping =
      ts_trace_mapping(inquiry->arena, inquiry->trace, inquiry->station, &error);
  inquiry->identity = mapping ? ts_identify(inquiry->arena, mapping, &error) : NULL;
  if (inquiry->identity)
    g_task_return_boolean(task, TRUE);
  else
    g_task_return_error(task, error);
}

static void append_identity(GtkBox *box, const Inquiry *inquiry) {
  const TsIdentity *identity = inquiry->identity;
  const TsSpelling *cute = &identity->spellings[TS_AS_CUTE];
  if (!cute->text) {
    gtk_box_append(box, ts_gemm_text_new(cute->obstacle, "dim-label"));
    return;
  }
  gtk_box_append(box, ts_gemm_text_new(cute->text, "monospace"));
  for (int i = 0; i < MIN(identity->n_names, NAMES_SHOWN); i++)
    gtk_box_append(box, ts_gemm_text_new(identity->names[i].text, "dim-label"));
  gtk_box_append(box, ts_gemm_link_new(inquiry->session, _("Explore it"), cute->text));
}

static void on_identified(GObject *source G_GNUC_UNUSED, GAsyncResult *result, gpointer data) {
  g_autoptr(GtkWidget) button = data;
  Inquiry *inquiry = inquiry_of(button);
  g_autoptr(GError) error = NULL;
  g_task_propagate_boolean(G_TASK(result), &error);
  inquiry->job = NULL;
  if (!gtk_widget_get_root(button) || (error && error->domain == TS_JOB_CANCELLED))
    return;
  GtkWidget *box = gtk_widget_get_parent(button);
  if (error)
    gtk_box_append(GTK_BOX(box), ts_gemm_text_new(error->message, "dim-label"));
  else
    append_identity(GTK_BOX(box), inquiry);
  if (gtk_widget_is_focus(button))
    gtk_widget_grab_focus(gtk_widget_get_last_child(box));
  gtk_widget_set_visible(button, FALSE);
}

/* The button outlives the task, and the inquiry lives as long as the button. */
static void on_clicked(GtkWidget *button) {
  Inquiry *inquiry = inquiry_of(button);
  if (inquiry->job)
    return;
  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_identified, g_object_ref(button));
  g_task_set_task_data(task, inquiry, NULL);
  inquiry->job = ts_session_run(inquiry->session, task, identify);
}

static void abandon(GtkWidget *button) {
  if (inquiry_of(button)->job)
    g_atomic_int_set(&inquiry_of(button)->job->cancelled, true);
}

GtkWidget *ts_gemm_identity_new(TsSession *session, TsTrace *trace, int station) {
  TsArena *arena = ts_arena_new();
  ts_arena_hold(arena, trace->arena);
  Inquiry *inquiry = ts_new(arena, Inquiry, 1);
  *inquiry = (Inquiry){arena, session, trace, station};
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 3), *button = new_button(_("Identify"));
  g_object_set_data_full(G_OBJECT(button), "inquiry", inquiry, release_inquiry);
  g_signal_connect(button, "clicked", G_CALLBACK(on_clicked), NULL);
  g_signal_connect(button, "unrealize", G_CALLBACK(abandon), NULL);
  gtk_box_append(GTK_BOX(box), button);
  return box;
}
