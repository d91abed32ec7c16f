/* The Statistics page: one table at a time, computed for the scope. */
#include "app/pages/statistics-page.h"

#include "app/pages/analysis-page.h"
#include "app/pages/pages.h"
#include "app/widgets/field-chooser.h"
#include "app/widgets/span-pane.h"
#include "app/widgets/table-view.h"

#define CHARTS_SHARE 0.3 /* of the width is left for the charts, however wide the table is */

#define TL_TYPE_STATISTICS_PAGE (tl_statistics_page_get_type())
G_DECLARE_FINAL_TYPE(TlStatisticsPage, tl_statistics_page, TL, STATISTICS_PAGE, TlAnalysisPage)

struct _TlStatisticsPage {
    TlAnalysisPage page;
    TlStatsBy by;
    TlTableView *table;
    TlSpanPane *pane;
    GtkWidget *paned, *copy_button, *slowest_button;
    GtkWidget *table_buttons[TL_STATS_PROCESS + 1];
    TlFieldChooser *split_chooser, *sum_chooser;
    char *split_by, *per; /* as the view had them last */
    int divided_at;       /* where the page itself last put the divider; the user may have moved it since */

    /* Of the table by span, while that is shown with its charts. */
    TlSceneScope *span_scope;
    TlAnalyses *analyses;
};

G_DEFINE_TYPE(TlStatisticsPage, tl_statistics_page, TL_TYPE_ANALYSIS_PAGE)

static const struct {
    const char *label;
    const char *none_at_all, *none_here;
} tables[] = {
    [TL_STATS_TYPE] = {N_("_Types"), N_("This trace has no events."), N_("There are no events here.")},
    [TL_STATS_TRACK] = {N_("T_racks"), N_("This trace has no events."), N_("There are no events here.")},
    [TL_STATS_SPAN] = {N_("_Spans"),
                       N_("No events of these tracks pair up by themselves. To make spans of your own, "
                          "right-click an event and choose “Begin a Span Here”."),
                       N_("No span lies here.")},
    [TL_STATS_THREAD] = {N_("T_hreads"), N_("This trace does not tell its threads."),
                         N_("No thread did anything here.")},
    [TL_STATS_PROCESS] = {N_("_Processes"), N_("This trace does not tell its processes."),
                          N_("No process did anything here.")},
};

typedef struct {
    TlSceneScope *scene_scope;
    TlStatsBy by;
    char *split_by, *per;
    TlAnalyses *analyses;
    TlScopeMemory *memory;
    TlTable *table;
} Job;

static void *run_job(void *input, TlProgress *progress, GError **error)
{
    Job *job = input;
    g_autofree TlSpans **spans = NULL;
    g_autofree TlSched **sched = NULL;
    if (job->by == TL_STATS_SPAN || job->by == TL_STATS_THREAD || job->by == TL_STATS_PROCESS) {
        job->analyses = tl_scene_scope_analyse(job->scene_scope, progress, error);
        if (!job->analyses)
            return NULL;
        spans = tl_analyses_spans(job->analyses);
        sched = tl_analyses_sched(job->analyses);
    }
    g_auto(TlGrowth) growth = tl_scope_memory_recall(job->memory, job->scene_scope);
    job->table = tl_stats_carry_on(&job->scene_scope->scope, job->by, (TlBreakdown){job->split_by, job->per},
                                   spans, sched, &growth, progress, error);
    if (job->table)
        tl_scope_memory_keep(job->memory, job->scene_scope, &growth);
    return job->table ? job : NULL;
}

static void free_job(void *input)
{
    Job *job = input;
    tl_scene_scope_unref(job->scene_scope);
    g_clear_pointer(&job->analyses, tl_analyses_unref);
    if (job->table)
        tl_task_discard(job->table, (GDestroyNotify)tl_table_free);
    tl_scope_memory_unref(job->memory);
    g_free(job->split_by);
    g_free(job->per);
    g_free(job);
}

static void divide(TlStatisticsPage *self, int room)
{
    GtkPaned *paned = GTK_PANED(self->paned);
    if (!self->span_scope || !tl_table_view_selected(self->table) ||
        (self->divided_at > 0 && gtk_paned_get_position(paned) != self->divided_at))
        return;
    int least = 0;
    gtk_widget_get_preferred_width(GTK_WIDGET(self->pane), &least, NULL);
    int position = MIN(tl_table_view_width(self->table), room - MAX((int)(room * CHARTS_SHARE), least + 8));
    if (position > 0 && position != self->divided_at)
        gtk_paned_set_position(paned, self->divided_at = position);
}

static void size_allocate(GtkWidget *widget, GtkAllocation *area)
{
    divide(TL_STATISTICS_PAGE(widget), area->width);
    GTK_WIDGET_CLASS(tl_statistics_page_parent_class)->size_allocate(widget, area);
}

static void follow_row(TlStatisticsPage *self)
{
    divide(self, gtk_widget_get_allocated_width(GTK_WIDGET(self)));
    const char *name = self->span_scope ? tl_table_view_selected(self->table) : NULL;
    if (name)
        tl_span_pane_set(self->pane, self->span_scope, self->analyses, name);
}

static void forget_spans(TlStatisticsPage *self)
{
    g_clear_pointer(&self->span_scope, tl_scene_scope_unref);
    g_clear_pointer(&self->analyses, tl_analyses_unref);
}

static void forget(TlAnalysisPage *page)
{
    TlStatisticsPage *self = TL_STATISTICS_PAGE(page);
    forget_spans(self);
    tl_span_pane_set(self->pane, NULL, NULL, NULL);
    tl_table_view_set(self->table, NULL, NULL);
    gtk_widget_set_sensitive(self->copy_button, FALSE);
    gtk_widget_hide(self->slowest_button);
}

static void show_pane(TlStatisticsPage *self, bool shown)
{
    gtk_widget_set_visible(GTK_WIDGET(self->pane), shown);
    gtk_widget_set_visible(self->slowest_button, shown && !self->per);
    if (!shown)
        self->divided_at = 0;
}

static void finish_job(void *owner, void *result, const GError *error)
{
    TlStatisticsPage *self = owner;
    Job *job = result;
    if (!job || job->table->note) {
        forget(&self->page);
        tl_analysis_page_show(&self->page, job ? job->table->note : error->message);
        return;
    }
    bool empty = job->table->rows->len == 0;
    forget_spans(self);
    if (job->by == TL_STATS_SPAN && !empty && !job->split_by) {
        self->span_scope = tl_scene_scope_ref(job->scene_scope);
        self->analyses = tl_analyses_ref(job->analyses);
    } else {
        tl_span_pane_set(self->pane, NULL, NULL, NULL);
    }
    tl_table_view_set(self->table, g_steal_pointer(&job->table), job->scene_scope->scope.timeline);
    show_pane(self, self->span_scope != NULL);
    gtk_widget_set_sensitive(self->copy_button, !empty);
    g_autofree char *none_here =
        g_strconcat(_(tables[job->by].none_here), " ", _("Widen the selection, or clear the search."), NULL);
    tl_analysis_page_show(&self->page, !empty                          ? NULL
                                       : job->scene_scope->is_narrowed ? none_here
                                                                       : _(tables[job->by].none_at_all));
}

static void compute(TlAnalysisPage *page)
{
    static const TlTaskClass task_class = {run_job, finish_job, free_job, NULL};
    const TlStatisticsPage *self = TL_STATISTICS_PAGE(page);
    Job *job = g_new(Job, 1);
    *job = (Job){.scene_scope = tl_scene_scope_ref(page->scene_scope),
                 .by = self->by,
                 .memory = tl_scope_memory_ref(page->memory),
                 .split_by = g_strdup(self->split_by),
                 .per = g_strdup(self->per)};
    tl_task_start(&page->task, &task_class, job, page);
}

static void choose_table(GtkToggleButton *button, TlStatisticsPage *self)
{
    if (!gtk_toggle_button_get_active(button))
        return;
    self->by = GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(button), "by"));
    gtk_widget_set_visible(GTK_WIDGET(self->split_chooser), tl_stats_can_break_down(self->by));
    gtk_widget_set_visible(GTK_WIDGET(self->sum_chooser), tl_stats_can_break_down(self->by));
    tl_analysis_page_redo(&self->page);
}

/* The table that has a use for a field of what is selected. */
static TlStatsBy table_for_selection(const TlScene *scene, TlStatsBy shown)
{
    const TlEventRef *event = &scene->selection;
    const TlSpans *spans =
        scene->has_selection && scene->analyses ? scene->analyses->traces[event->trace_id].spans : NULL;
    if (scene->has_interval || (spans && tl_spans_use_type(spans, event->entry.type)))
        return TL_STATS_SPAN;
    return shown == TL_STATS_TRACK || (shown == TL_STATS_SPAN && !spans) ? shown : TL_STATS_TYPE;
}

static void take_fields(TlStatisticsPage *self, const TlView *view)
{
    if (g_strcmp0(self->split_by, view->split_by) == 0 && g_strcmp0(self->per, view->per) == 0)
        return;
    tl_view_set_text(&self->split_by, view->split_by);
    tl_view_set_text(&self->per, view->per);
    tl_field_chooser_show(self->split_chooser, self->split_by);
    tl_field_chooser_show(self->sum_chooser, self->per);
    tl_analysis_page_redo(&self->page);
}

/* A field that was chosen elsewhere brings up the table that shows it. */
static void follow_session(void *observer, TlChange change G_GNUC_UNUSED)
{
    TlStatisticsPage *self = observer;
    const TlScene *scene = self->page.session ? tl_session_scene(self->page.session) : NULL;
    if (!scene)
        return;
    const TlView *view = scene->view;
    bool gains_field = (view->split_by && g_strcmp0(self->split_by, view->split_by) != 0) ||
                       (view->per && g_strcmp0(self->per, view->per) != 0);
    take_fields(self, view);
    if (!gains_field)
        return;
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(self->table_buttons[table_for_selection(scene, self->by)]),
                                 TRUE);
    /* A comparison may have taken the page's place. */
    gtk_stack_set_visible_child(GTK_STACK(gtk_widget_get_parent(GTK_WIDGET(self))), GTK_WIDGET(self));
}

static void choose_field(TlFieldChooser *chooser, const char *key, TlStatisticsPage *self)
{
    g_auto(TlEdit) edit = tl_session_edit(self->page.session);
    if (!edit.scene)
        return;
    TlView *view = edit.scene->view;
    tl_view_set_text(chooser == self->sum_chooser ? &view->per : &view->split_by, key);
    take_fields(self, view);
}

static TlFieldChooser *add_field_chooser(TlStatisticsPage *self, TlSession *session,
                                         const TlFieldChooserTexts *texts)
{
    TlFieldChooser *chooser = tl_field_chooser_new(session, texts);
    g_signal_connect(chooser, "chosen", G_CALLBACK(choose_field), self);
    gtk_container_add(GTK_CONTAINER(self->page.movable), GTK_WIDGET(chooser));
    return chooser;
}

static GtkWidget *make_chooser(TlStatisticsPage *self)
{
    const char *titles[G_N_ELEMENTS(tables)];
    GtkWidget **buttons = self->table_buttons;
    for (guint by = 0; by < G_N_ELEMENTS(tables); by++)
        titles[by] = _(tables[by].label);
    GtkWidget *box = tl_widget_choices(titles, G_N_ELEMENTS(tables), buttons);
    for (guint by = 0; by < G_N_ELEMENTS(tables); by++) {
        g_object_set_data(G_OBJECT(buttons[by]), "by", GUINT_TO_POINTER(by));
        g_signal_connect(buttons[by], "toggled", G_CALLBACK(choose_table), self);
    }
    return box;
}

static void offer_copying(TlStatisticsPage *self, GtkWidget *button)
{
    tl_table_view_show_menu(self->table, button, NULL);
}

static void go_to_slowest(TlStatisticsPage *self)
{
    tl_table_view_visit(self->table);
}

static void finalize(GObject *object)
{
    g_free(TL_STATISTICS_PAGE(object)->split_by);
    g_free(TL_STATISTICS_PAGE(object)->per);
    G_OBJECT_CLASS(tl_statistics_page_parent_class)->finalize(object);
}

static void tl_statistics_page_class_init(TlStatisticsPageClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    GTK_WIDGET_CLASS(class)->size_allocate = size_allocate;
    class->parent_class.compute = compute;
    class->parent_class.forget = forget;
}

static void tl_statistics_page_init(TlStatisticsPage *self)
{
    self->copy_button = tl_widget_icon_button("edit-copy-symbolic", _("Copy"));
    g_signal_connect_swapped(self->copy_button, "clicked", G_CALLBACK(offer_copying), self);
    gtk_container_add(GTK_CONTAINER(self->page.bar), make_chooser(self));
    self->slowest_button = g_object_new(GTK_TYPE_BUTTON, "label", _("_Go to Slowest"), "use-underline", TRUE,
                                        "focus-on-click", FALSE, "no-show-all", TRUE, NULL);
    g_signal_connect_swapped(self->slowest_button, "clicked", G_CALLBACK(go_to_slowest), self);
}

GtkWidget *tl_statistics_page_new(TlSession *session)
{
    static const TlFieldChooserTexts splitting = {
        N_("Sp_lit"), N_("Sp_lit by"), N_("A row for each value of a field"), N_("Stop splitting"), true};
    static const TlFieldChooserTexts summing = {N_("Su_m"), N_("Su_m"),
                                                N_("Sum up a field, and give the time for each unit of it"),
                                                N_("Stop summing"), false};
    TlStatisticsPage *self = g_object_new(TL_TYPE_STATISTICS_PAGE, NULL);
    tl_analysis_page_add_movable(&self->page, gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 8));
    self->split_chooser = add_field_chooser(self, session, &splitting);
    self->sum_chooser = add_field_chooser(self, session, &summing);
    gtk_container_add(GTK_CONTAINER(self->page.bar), self->copy_button);
    gtk_container_add(GTK_CONTAINER(self->page.bar), self->slowest_button);
    self->table = tl_table_view_new(session, _("Statistics"));
    g_signal_connect_swapped(self->table, "changed", G_CALLBACK(follow_row), self);
    self->pane = TL_SPAN_PANE(tl_span_pane_new(session));
    self->paned = gtk_paned_new(GTK_ORIENTATION_HORIZONTAL);
    gtk_paned_pack1(GTK_PANED(self->paned), GTK_WIDGET(self->table), FALSE, FALSE);
    gtk_paned_pack2(GTK_PANED(self->paned), GTK_WIDGET(self->pane), TRUE, FALSE);
    tl_analysis_page_set_up(&self->page, session, self->paned);
    tl_session_observe(session, follow_session, self);
    return GTK_WIDGET(self);
}

TlStatsBy tl_statistics_page_table(GtkWidget *widget)
{
    return TL_STATISTICS_PAGE(widget)->by;
}
