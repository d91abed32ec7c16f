#include "app/bars/search-completion.h"

#include "analysis/filter/completion.h"

#define MAX_SUGGESTIONS 12
#define SUGGESTION_CHARACTERS 44

G_DECLARE_FINAL_TYPE(TlSearchCompletion, tl_search_completion, TL, SEARCH_COMPLETION, GtkEntryCompletion)

enum {
    COLUMN_TEXT,
    COLUMN_KIND,
    N_COLUMNS,
};

struct _TlSearchCompletion {
    GtkEntryCompletion parent;
    TlSession *session;
    GtkEntry *entry;
    TlVocabulary *vocabulary;
    const TlAnalyses *analyses; /* whose spans the vocabulary has; only compared */
    TlTask *gathering;
    TlTextRange replaced;
    guint update;
};

G_DEFINE_TYPE(TlSearchCompletion, tl_search_completion, GTK_TYPE_ENTRY_COMPLETION)

static gboolean suggest(void *data)
{
    TlSearchCompletion *completion = data;
    completion->update = 0;
    GtkListStore *store = GTK_LIST_STORE(gtk_entry_completion_get_model(GTK_ENTRY_COMPLETION(completion)));
    gtk_list_store_clear(store);
    const char *text = gtk_entry_get_text(completion->entry);
    size_t cursor =
        (size_t)(g_utf8_offset_to_pointer(text, gtk_editable_get_position(GTK_EDITABLE(completion->entry))) -
                 text);
    TlSuggestion suggestions[MAX_SUGGESTIONS];
    size_t count = completion->vocabulary ? tl_complete(completion->vocabulary, text, cursor,
                                                        &completion->replaced, suggestions, MAX_SUGGESTIONS)
                                          : 0;
    const char *const kinds[] = {_("key"), "", _("value")};
    for (size_t i = 0; i < count; i++)
        gtk_list_store_insert_with_values(store, NULL, -1, COLUMN_TEXT, suggestions[i].text, COLUMN_KIND,
                                          kinds[suggestions[i].kind], -1);
    return G_SOURCE_REMOVE;
}

/* The cursor has not moved yet when the text changes. */
static void suggest_soon(TlSearchCompletion *completion)
{
    if (!completion->update)
        completion->update = g_idle_add_full(G_PRIORITY_HIGH, suggest, completion, NULL);
}

static gboolean take_suggestion(GtkEntryCompletion *object, GtkTreeModel *model, GtkTreeIter *row)
{
    TlSearchCompletion *completion = TL_SEARCH_COMPLETION(object);
    g_autofree char *suggestion = NULL;
    gtk_tree_model_get(model, row, COLUMN_TEXT, &suggestion, -1);
    g_autoptr(GString) text = g_string_new(gtk_entry_get_text(completion->entry));
    size_t begin = MIN(completion->replaced.begin, text->len);
    g_string_erase(text, (gssize)begin, (gssize)(MIN(completion->replaced.end, text->len) - begin));
    g_autofree char *spaced = g_strconcat(suggestion, text->str[begin] == ' ' ? "" : " ", NULL);
    g_string_insert(text, (gssize)begin, spaced);
    gtk_entry_set_text(completion->entry, text->str);
    gtk_editable_set_position(GTK_EDITABLE(completion->entry),
                              (int)g_utf8_strlen(text->str, (gssize)(begin + strlen(spaced))));
    return TRUE;
}

static gboolean match_all(GtkEntryCompletion *completion G_GNUC_UNUSED, const char *key G_GNUC_UNUSED,
                          GtkTreeIter *row G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return TRUE;
}

typedef struct {
    TlTimeline *timeline;
    TlAnalyses *analyses; /* or NULL */
} Source;

static void *gather(void *input, TlProgress *progress, GError **error)
{
    const Source *source = input;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; source->analyses && i < source->analyses->n_traces; i++) {
        const TlSpans *spans = source->analyses->traces[i].spans;
        for (uint32_t label = 0; label < tl_spans_n_names(spans); label++)
            g_ptr_array_add(names, (char *)tl_spans_name(spans, label));
    }
    return tl_vocabulary_gather_with(source->timeline, names, progress, error);
}

static void free_source(void *input)
{
    Source *source = input;
    tl_timeline_unref(source->timeline);
    g_clear_pointer(&source->analyses, tl_analyses_unref);
    g_free(source);
}

static void finish_gathering(void *owner, void *vocabulary, const GError *error G_GNUC_UNUSED)
{
    TlSearchCompletion *completion = owner;
    g_clear_pointer(&completion->vocabulary, tl_vocabulary_unref);
    completion->vocabulary = vocabulary ? tl_vocabulary_ref(vocabulary) : NULL;
}

static gboolean start_gathering(TlSearchCompletion *completion)
{
    static const TlTaskClass task_class = {gather, finish_gathering, free_source,
                                           (GDestroyNotify)tl_vocabulary_unref};
    const TlScene *scene = tl_session_scene(completion->session);
    if (!scene ||
        ((completion->vocabulary || completion->gathering) && completion->analyses == scene->analyses))
        return GDK_EVENT_PROPAGATE;
    completion->analyses = scene->analyses;
    Source source = {tl_timeline_ref(scene->content->whole),
                     scene->analyses ? tl_analyses_ref(scene->analyses) : NULL};
    tl_task_start(&completion->gathering, &task_class, g_memdup2(&source, sizeof source), completion);
    return GDK_EVENT_PROPAGATE;
}

/* While the suggestions show, their window has the keyboard, and passes keys to the entry alone. */
static gboolean pass_on_accelerator(TlSearchCompletion *completion, GdkEventKey *event)
{
    bool is_function_key = event->keyval >= GDK_KEY_F1 && event->keyval <= GDK_KEY_F12;
    if (!gtk_grab_get_current() || event->is_modifier ||
        !(is_function_key || event->state & (GDK_CONTROL_MASK | GDK_MOD1_MASK)))
        return GDK_EVENT_PROPAGATE;
    /* GTK closes the list of suggestions only when the completion is removed from its entry. */
    g_autoptr(GtkEntryCompletion) reference = g_object_ref(GTK_ENTRY_COMPLETION(completion));
    gtk_entry_set_completion(completion->entry, NULL);
    gtk_entry_set_completion(completion->entry, reference);
    return !gtk_grab_get_current() &&
           gtk_widget_event(gtk_widget_get_toplevel(GTK_WIDGET(completion->entry)), (GdkEvent *)event);
}

static void forget(TlSearchCompletion *completion)
{
    tl_task_cancel(&completion->gathering);
    g_clear_pointer(&completion->vocabulary, tl_vocabulary_unref);
    g_clear_handle_id(&completion->update, g_source_remove);
}

static void follow_session(TlSearchCompletion *completion, TlChange change)
{
    if (change & TL_CHANGE_TRACES)
        forget(completion);
    if (change & TL_CHANGE_ROWS && !(change & TL_CHANGE_GROWN) &&
        (completion->vocabulary || completion->gathering))
        start_gathering(completion);
}

static void tl_search_completion_class_init(TlSearchCompletionClass *class)
{
    GTK_ENTRY_COMPLETION_CLASS(class)->match_selected = take_suggestion;
}

static void tl_search_completion_init(TlSearchCompletion *completion G_GNUC_UNUSED)
{
}

void tl_search_completion_attach(GtkEntry *entry, TlSession *session)
{
    g_autoptr(GtkListStore) store = gtk_list_store_new(N_COLUMNS, G_TYPE_STRING, G_TYPE_STRING);
    TlSearchCompletion *completion =
        g_object_new(tl_search_completion_get_type(), "model", store, "popup-set-width", FALSE, NULL);
    completion->session = session;
    completion->entry = entry;
    GtkCellLayout *layout = GTK_CELL_LAYOUT(completion);
    GtkCellRenderer *text = g_object_new(GTK_TYPE_CELL_RENDERER_TEXT, "xpad", 8, "ellipsize",
                                         PANGO_ELLIPSIZE_END, "width-chars", SUGGESTION_CHARACTERS, NULL);
    GtkCellRenderer *kind =
        g_object_new(GTK_TYPE_CELL_RENDERER_TEXT, "xpad", 8, "scale", 0.85, "sensitive", FALSE, NULL);
    gtk_cell_layout_pack_start(layout, text, TRUE);
    gtk_cell_layout_pack_start(layout, kind, FALSE);
    gtk_cell_layout_add_attribute(layout, text, "text", COLUMN_TEXT);
    gtk_cell_layout_add_attribute(layout, kind, "text", COLUMN_KIND);
    gtk_entry_completion_set_match_func(GTK_ENTRY_COMPLETION(completion), match_all, NULL, NULL);

    g_signal_connect_object(entry, "changed", G_CALLBACK(suggest_soon), completion, G_CONNECT_SWAPPED);
    g_signal_connect_object(entry, "focus-in-event", G_CALLBACK(start_gathering), completion,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(entry, "key-press-event", G_CALLBACK(pass_on_accelerator), completion,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(entry, "destroy", G_CALLBACK(forget), completion, G_CONNECT_SWAPPED);
    tl_session_observe(session, (TlChangedFunc)follow_session, completion);
    gtk_entry_set_completion(entry, GTK_ENTRY_COMPLETION(completion));
    g_object_unref(completion);
}
