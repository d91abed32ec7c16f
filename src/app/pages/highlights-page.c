/* The Highlights page: who was busy, then a sentence for each thing that stands out. Each leads to its place.
 */
#include "analysis/highlights/highlights.h"
#include "app/pages/analysis-page.h"
#include "app/pages/pages.h"
#include "app/session/flags.h"
#include "scene/rows/place.h"

/* Without a least width, GTK measures each sentence with one letter on a line, which is slow. */
#define LEAST_SENTENCE_CHARACTERS 30

#define TL_TYPE_HIGHLIGHTS_PAGE (tl_highlights_page_get_type())
G_DECLARE_FINAL_TYPE(TlHighlightsPage, tl_highlights_page, TL, HIGHLIGHTS_PAGE, TlAnalysisPage)

struct _TlHighlightsPage {
    TlAnalysisPage page;
    GtkListBox *list;
    GtkSizeGroup *numbers, *kinds, *times;
    unsigned n_numbered;
    TlHighlights *highlights;
    TlTimeline *timeline; /* that they were found in */
    bool is_visiting;
};

G_DEFINE_TYPE(TlHighlightsPage, tl_highlights_page, TL_TYPE_ANALYSIS_PAGE)

static const struct {
    const char *title, *style;
} kinds[TL_N_HIGHLIGHT_KINDS] = {
    [TL_HIGHLIGHT_LATENCY] = {N_("Late wake-up"), "delay"},
    [TL_HIGHLIGHT_SLOW_SPAN] = {N_("Slow span"), "delay"},
    [TL_HIGHLIGHT_SILENCE] = {N_("Silence"), "delay"},
    [TL_HIGHLIGHT_BURST] = {N_("Burst"), "load"},
    [TL_HIGHLIGHT_LOSS] = {N_("Lost events"), "lack"},
    [TL_HIGHLIGHT_FUNCTION] = {N_("Hot function"), "load"},
    [TL_HIGHLIGHT_SYMBOLS] = {N_("No symbols"), "lack"},
    [TL_HIGHLIGHT_CPU] = {N_("CPU use"), "load"},
    [TL_HIGHLIGHT_BUSY] = {N_("Busiest"), "load"},
};

typedef struct {
    TlSceneScope *scene_scope;
    TlScopeMemory *memory;
    TlHighlights *highlights;
} Job;

static void *run_job(void *input, TlProgress *progress, GError **error)
{
    Job *job = input;
    g_autoptr(TlAnalyses) analyses = tl_scene_scope_analyse(job->scene_scope, progress, error);
    if (!analyses)
        return NULL;
    g_auto(TlGrowth) growth = tl_scope_memory_recall(job->memory, job->scene_scope);
    job->highlights = tl_highlights_carry_on(&job->scene_scope->scope, analyses, &growth, progress, error);
    if (job->highlights)
        tl_scope_memory_keep(job->memory, job->scene_scope, &growth);
    return job->highlights ? job : NULL;
}

static void free_job(void *input)
{
    Job *job = input;
    tl_scene_scope_unref(job->scene_scope);
    tl_scope_memory_unref(job->memory);
    g_clear_pointer(&job->highlights, tl_highlights_free);
    g_free(job);
}

static const TlHighlight *highlight_of(void *row)
{
    return g_object_get_data(row, "highlight");
}

/* That of its flags, or 0. */
static unsigned number_of(void *row)
{
    return row ? GPOINTER_TO_UINT(g_object_get_data(row, "number")) : 0;
}

static void add_flag(const TlHighlightsPage *self, GArray *flags, TlFlag flag)
{
    const TlTimeline *whole = tl_session_scene(self->page.session)->content->whole;
    flag.has_track &= tl_timeline_find_track(whole, self->timeline, flag.place.trace_id, &flag.place.track);
    g_array_append_val(flags, flag);
}

/* The timeline has the flags for as long as the page is in view. */
static void put_flags(TlHighlightsPage *self)
{
    if (!self->page.session)
        return;
    g_autoptr(GArray) flags = g_array_new(FALSE, FALSE, sizeof(TlFlag));
    bool is_shown = self->timeline && gtk_widget_get_mapped(GTK_WIDGET(self->list));
    GtkListBoxRow *row = NULL;
    for (int i = 0; is_shown && (row = gtk_list_box_get_row_at_index(self->list, i)); i++) {
        const TlHighlight *highlight = highlight_of(row);
        if (number_of(row) == 0)
            continue;
        add_flag(self, flags, (TlFlag){number_of(row), highlight->has_track, highlight->place});
        for (unsigned at = 0; at < highlight->n_others; at++)
            add_flag(self, flags, (TlFlag){number_of(row), highlight->has_track, highlight->others[at]});
    }
    tl_session_set_flags(self->page.session, (const TlFlag *)flags->data, flags->len);
}

static void forget(TlAnalysisPage *page)
{
    TlHighlightsPage *self = TL_HIGHLIGHTS_PAGE(page);
    tl_widget_empty(GTK_CONTAINER(self->list));
    g_clear_pointer(&self->highlights, tl_highlights_free);
    g_clear_pointer(&self->timeline, tl_timeline_unref);
    self->n_numbered = 0;
    put_flags(self);
}

/* As the ruler counts, which the user may change at any time. */
static void show_time(GtkWidget *row, void *data)
{
    const TlScene *scene = tl_session_scene(((TlAnalysisPage *)data)->session);
    const TlHighlight *highlight = highlight_of(row);
    if (!highlight || !highlight->has_time)
        return;
    TlClock clock = tl_scene_clock(scene);
    int64_t elapsed = tl_time_subtract(highlight->begin, clock.zero);
    bool is_short = clock.style == TL_CLOCK_ELAPSED && scene->view->time_mode != TL_TIMES_TRACE_CLOCK;
    g_autofree char *time = is_short ? tl_units_duration(elapsed) : tl_clock_format(&clock, highlight->begin);
    g_autofree char *text = g_strdup_printf(_("at %s"), time);
    GtkLabel *label = g_object_get_data(G_OBJECT(row), "time");
    if (!g_str_equal(gtk_label_get_text(label), text))
        gtk_label_set_text(label, text);
}

static GtkWidget *add_label(GtkWidget *box, const char *text, const char *style, GtkSizeGroup *group)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "valign", GTK_ALIGN_START, NULL);
    tl_widget_add_class(label, style);
    if (group)
        gtk_size_group_add_widget(group, label);
    else
        g_object_set(label, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "hexpand", TRUE,
                     "width-chars", LEAST_SENTENCE_CHARACTERS, NULL);
    gtk_container_add(GTK_CONTAINER(box), label);
    return label;
}

/* The list marks the row under the pointer as prelit. */
static void follow_pointer(TlHighlightsPage *self, GtkStateFlags before, GtkWidget *row)
{
    GtkStateFlags now = gtk_widget_get_state_flags(row);
    if (self->page.session && (before ^ now) & GTK_STATE_FLAG_PRELIGHT)
        tl_session_stress_flags(self->page.session, now & GTK_STATE_FLAG_PRELIGHT ? number_of(row) : 0);
}

/* Without a highlight, the row says that there is none. */
static void add_row(TlHighlightsPage *self, const TlHighlight *highlight)
{
    const char *text = highlight ? highlight->text : _("Nothing stands out.");
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 12);
    bool has_place = highlight && highlight->has_time && highlight->place.kind != TL_PLACE_NONE;
    unsigned number = has_place ? ++self->n_numbered : 0;
    g_autofree char *digits = has_place ? g_strdup_printf("%u", number) : NULL;
    add_label(box, digits, has_place ? "flag" : "no-flag", self->numbers);
    GtkWidget *kind = add_label(box, highlight ? _(kinds[highlight->kind].title) : "", "kind", self->kinds);
    if (highlight)
        tl_widget_add_class(kind, kinds[highlight->kind].style);
    add_label(box, text, highlight ? "sentence" : GTK_STYLE_CLASS_DIM_LABEL, NULL);
    GtkWidget *time = add_label(box, "", GTK_STYLE_CLASS_DIM_LABEL, self->times);
    gtk_label_set_xalign(GTK_LABEL(time), 1);

    GtkWidget *row = g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", highlight != NULL,
                                  "selectable", highlight != NULL, NULL);
    g_object_set_data(G_OBJECT(row), "highlight", (TlHighlight *)highlight);
    g_object_set_data(G_OBJECT(row), "time", time);
    g_object_set_data(G_OBJECT(row), "number", GUINT_TO_POINTER(number));
    tl_widget_set_name_for_reader(row, text);
    g_signal_connect_swapped(row, "state-flags-changed", G_CALLBACK(follow_pointer), self);
    show_time(row, self);
    gtk_widget_show_all(row);
    gtk_container_add(GTK_CONTAINER(self->list), row);
}

static void finish_job(void *owner, void *result, const GError *error)
{
    TlHighlightsPage *self = owner;
    Job *job = result;
    forget(&self->page);
    if (!job) {
        tl_analysis_page_show(&self->page, error->message);
        return;
    }
    const TlHighlights *highlights = self->highlights = g_steal_pointer(&job->highlights);
    self->timeline = tl_timeline_ref(job->scene_scope->scope.timeline);
    if (highlights->summary)
        add_row(self, highlights->summary);
    for (guint i = 0; i < highlights->rows->len; i++) {
        if (highlights->rows->pdata[i] != highlights->summary)
            add_row(self, highlights->rows->pdata[i]);
    }
    if (highlights->rows->len == 0)
        add_row(self, NULL);
    tl_analysis_page_show(&self->page, NULL);
    put_flags(self);
}

static void compute(TlAnalysisPage *page)
{
    static const TlTaskClass task_class = {run_job, finish_job, free_job, NULL};
    Job *job = g_new(Job, 1);
    *job = (Job){.scene_scope = tl_scene_scope_ref(page->scene_scope),
                 .memory = tl_scope_memory_ref(page->memory)};
    tl_task_start(&page->task, &task_class, job, page);
}

static void visit(TlHighlightsPage *self, const TlTimeline *timeline, TlPlace place)
{
    self->is_visiting = true;
    TlEdit edit = tl_session_edit(self->page.session);
    tl_place_visit(edit.scene, timeline, &place);
    tl_edit_end(&edit);
    self->is_visiting = false;
}

static void visit_row(TlHighlightsPage *self, GtkListBoxRow *row)
{
    const TlHighlight *highlight = highlight_of(row);
    if (highlight && highlight->place.kind != TL_PLACE_NONE)
        visit(self, self->timeline, highlight->place);
}

static void visit_flag(TlHighlightsPage *self, guint index)
{
    TlFlag flag = g_array_index(tl_session_flags(self->page.session)->list, TlFlag, index);
    GtkListBoxRow *row = NULL;
    for (int i = 0; (row = gtk_list_box_get_row_at_index(self->list, i)); i++) {
        if (number_of(row) == flag.number)
            gtk_list_box_select_row(self->list, row);
    }
    visit(self, flag.has_track ? tl_session_scene(self->page.session)->content->whole : self->timeline,
          flag.place);
    tl_session_stress_flags(self->page.session, 0); /* the flag has moved from under the pointer */
}

static void show_stress(TlHighlightsPage *self, TlSession *session)
{
    unsigned stressed = tl_session_flags(session)->stressed;
    GtkListBoxRow *row = NULL;
    for (int i = 0; self->timeline && (row = gtk_list_box_get_row_at_index(self->list, i)); i++) {
        GtkStyleContext *style = gtk_widget_get_style_context(GTK_WIDGET(row));
        if (stressed > 0 && number_of(row) == stressed)
            gtk_style_context_add_class(style, "stressed");
        else
            gtk_style_context_remove_class(style, "stressed");
    }
}

static gboolean copy_row(TlHighlightsPage *self, const GdkEventKey *event)
{
    GtkListBoxRow *row = gtk_list_box_get_selected_row(self->list);
    if (!row || !tl_widget_is_copy_key(event))
        return FALSE;
    tl_widget_copy_text(GTK_WIDGET(self), highlight_of(row)->text);
    return TRUE;
}

static void follow_session(void *observer, TlChange change)
{
    TlHighlightsPage *self = observer;
    if (self->page.session && change & TL_CHANGE_LOOK)
        gtk_container_foreach(GTK_CONTAINER(self->list), show_time, self);
    if (change & (TL_CHANGE_CONTENT | TL_CHANGE_GROWN) && !(change & TL_CHANGE_TRACES))
        put_flags(self);
}

static void finalize(GObject *object)
{
    g_object_unref(TL_HIGHLIGHTS_PAGE(object)->numbers);
    g_object_unref(TL_HIGHLIGHTS_PAGE(object)->kinds);
    g_object_unref(TL_HIGHLIGHTS_PAGE(object)->times);
    G_OBJECT_CLASS(tl_highlights_page_parent_class)->finalize(object);
}

static void tl_highlights_page_class_init(TlHighlightsPageClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    class->parent_class.compute = compute;
    class->parent_class.forget = forget;
    class->parent_class.is_unasked = true;
}

static void tl_highlights_page_init(TlHighlightsPage *self)
{
    self->numbers = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
    self->kinds = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
    self->times = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
    self->list = GTK_LIST_BOX(gtk_list_box_new());
    tl_widget_add_class(GTK_WIDGET(self->list), "highlights");
    tl_widget_set_name_for_reader(GTK_WIDGET(self->list), _("Highlights"));
    g_signal_connect_swapped(self->list, "row-activated", G_CALLBACK(visit_row), self);
    g_signal_connect_swapped(self->list, "key-press-event", G_CALLBACK(copy_row), self);
    g_signal_connect_swapped(self->list, "map", G_CALLBACK(put_flags), self);
    g_signal_connect_swapped(self->list, "unmap", G_CALLBACK(put_flags), self);
}

/* A highlight leaves the focus here, and the next question is what held its span up. */
static gboolean ask_for_path(GtkWidget *page, const GdkEventKey *event)
{
    if (gdk_keyval_to_lower(event->keyval) != GDK_KEY_k ||
        event->state & gtk_accelerator_get_default_mod_mask())
        return GDK_EVENT_PROPAGATE;
    tl_widget_activate(page, "critical-path", NULL);
    return GDK_EVENT_STOP;
}

GtkWidget *tl_highlights_page_new(TlSession *session)
{
    TlHighlightsPage *self = g_object_new(TL_TYPE_HIGHLIGHTS_PAGE, NULL);
    GtkWidget *scrolled = tl_widget_scrolled(GTK_WIDGET(self->list));
    gtk_scrolled_window_set_policy(GTK_SCROLLED_WINDOW(scrolled), GTK_POLICY_NEVER, GTK_POLICY_AUTOMATIC);
    tl_analysis_page_set_up(&self->page, session, scrolled);
    tl_session_observe(session, follow_session, self);
    g_signal_connect_object(session, "flags-changed", G_CALLBACK(show_stress), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(session, "flag-chosen", G_CALLBACK(visit_flag), self, G_CONNECT_SWAPPED);
    g_signal_connect(self, "key-press-event", G_CALLBACK(ask_for_path), NULL);
    return GTK_WIDGET(self);
}

bool tl_highlights_page_is_visiting(GtkWidget *widget)
{
    return TL_HIGHLIGHTS_PAGE(widget)->is_visiting;
}
