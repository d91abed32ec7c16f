#include "analysis/filter/missing-key.h"

#include "analysis/filter/tree.h"
#include "analysis/filter/vocabulary-private.h"
#include "base/parallel.h"
#include "base/text.h"
#include "model/decoder.h"
#include "model/index/partial.h"

#include <glib/gi18n.h>

#define TRACKS_PROBED 64
#define MAX_COMPARED_LENGTH 64

static bool has_key(TlDecoder *decoder, const TlEntry *entry, const TlTerm *term)
{
    if (term->root == TL_ROOT_DETAILS)
        return tl_value_find(&tl_decoder_decode(decoder, *entry, TL_DECODE_DETAILS)->details, term->path);
    const TlEvent *event = tl_decoder_decode(decoder, *entry, TL_DECODE_FIELDS);
    TlValue value;
    return (term->key != TL_KEY_FIELD && tl_event_get(event, tl_key_name(term->key), &value) &&
            value.kind != TL_VALUE_NULL) ||
           (term->root != TL_ROOT_CONTEXT && tl_value_find(&event->fields, term->path)) ||
           (term->root != TL_ROOT_FIELDS && tl_value_find(&event->context, term->path));
}

/* Looks only at the first event of some tracks. */
static bool probe(const TlTimeline *timeline, const TlTerm *term)
{
    for (const TlAlignedTrace *aligned = timeline->traces; aligned < timeline->traces + timeline->n_traces;
         aligned++) {
        g_autoptr(TlDecoder) decoder = tl_decoder_new(aligned->trace);
        for (size_t track = 0, probed = 0; track < aligned->grouping->n_tracks && probed < TRACKS_PROBED;
             track++) {
            TlCursor cursor = tl_index_cursor(aligned->index, track, 0);
            TlEntry entry;
            if (!tl_cursor_next(&cursor, &entry))
                continue;
            if (has_key(decoder, &entry, term))
                return true;
            probed++;
        }
    }
    return false;
}

typedef struct {
    const TlTerm *term;
    TlTrace *trace;
    TlWorkerDecoders decoders;
} Search;

/* One is enough. */
static uint32_t look_for_key(const TlEntry *entries, unsigned count, size_t track G_GNUC_UNUSED,
                             unsigned worker, void *data)
{
    Search *search = data;
    TlDecoder *decoder = tl_worker_decoder(&search->decoders, worker, search->trace);
    for (unsigned i = 0; i < count; i++) {
        if (has_key(decoder, &entries[i], search->term))
            return 1U << i;
    }
    return 0;
}

/* Only from a time on. */
static bool search_trace(const TlAlignedTrace *aligned, int64_t from, const TlTerm *term, bool *found,
                         TlProgress *progress, GError **error)
{
    bool is_declared = term->key == TL_KEY_FIELD && term->root != TL_ROOT_DETAILS;
    g_autofree bool *may_have = is_declared ? tl_trace_types_with_field(aligned->trace, term->path) : NULL;
    g_autofree uint8_t *verdicts = g_malloc(aligned->trace->n_types + 1);
    for (size_t type = 0; type < aligned->trace->n_types; type++)
        verdicts[type] = (!may_have || may_have[type]) &&
                                 tl_index_type_count(aligned->trace->grouping->index, (uint16_t)type) > 0
                             ? TL_VERDICT_ASK
                             : TL_VERDICT_DROP;
    Search search = {.term = term, .trace = aligned->trace};
    g_autoptr(TlIndex) with_key =
        tl_index_select_range_among(aligned->trace->grouping->index, from == INT64_MIN ? INT64_MAX : from,
                                    from == INT64_MIN ? INT64_MIN : INT64_MAX, g_steal_pointer(&verdicts),
                                    look_for_key, &search, NULL, progress, error);
    *found =
        with_key && (from == INT64_MIN ? tl_index_has_any(with_key, progress) : tl_index_total(with_key) > 0);
    tl_worker_decoders_clear(&search.decoders);
    return with_key && tl_progress_check(progress, error);
}

/* How many letters have to be added, dropped, changed or swapped. Case does not count. */
static size_t edit_distance(const char *left, const char *right)
{
    size_t left_length = strlen(left);
    size_t right_length = strlen(right);
    if (MAX(left_length, right_length) > MAX_COMPARED_LENGTH)
        return SIZE_MAX;
    g_autofree char *a = g_ascii_strdown(left, -1);
    g_autofree char *b = g_ascii_strdown(right, -1);
    size_t costs[MAX_COMPARED_LENGTH + 1][MAX_COMPARED_LENGTH + 1];
    for (size_t i = 0; i <= left_length; i++) {
        for (size_t j = 0; j <= right_length; j++) {
            size_t cost = i + j;
            if (i > 0 && j > 0)
                cost = MIN(MIN(costs[i - 1][j], costs[i][j - 1]) + 1,
                           costs[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost = MIN(cost, costs[i - 2][j - 2] + 1);
            costs[i][j] = cost;
        }
    }
    return costs[left_length][right_length];
}

static bool may_be_absent(TlKey key)
{
    return key == TL_KEY_FIELD || (key >= TL_KEY_CPU && key <= TL_KEY_COMM);
}

/* NULL if none is near enough to have been meant. */
static const char *nearest_key(const TlVocabulary *vocabulary, const char *path)
{
    const char *nearest = NULL;
    size_t least = strlen(path) / 3 + 1;
    for (guint i = 0; i < vocabulary->keys->len; i++) {
        const TlKeyWords *key = vocabulary->keys->pdata[i];
        bool is_absent = !key->is_field && may_be_absent(i) && key->values->len == 0;
        size_t distance =
            edit_distance(path, key->word.plain + strlen(tl_root_prefix(tl_root_of_path(key->word.plain))));
        if (!is_absent && distance < least) {
            nearest = key->word.written;
            least = distance;
        }
    }
    return nearest;
}

static char *explain(const TlTerm *term, TlTimeline *whole, TlProgress *progress, GError **error)
{
    g_autoptr(TlVocabulary) vocabulary = tl_vocabulary_gather(whole, progress, error);
    if (!vocabulary)
        return NULL;
    const char *prefix = tl_root_prefix(term->root);
    const char *nearest = nearest_key(vocabulary, term->path);
    g_autofree char *text = nearest ? g_strdup_printf(_("No event has the key “%s%s”. Did you mean “%s”?"),
                                                      prefix, term->path, nearest)
                                    : g_strdup_printf(_("No event has the key “%s%s”."), prefix, term->path);
    return tl_text_printable(text);
}

GHashTable *tl_key_answers_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static bool find_key(const TlTerm *term, const TlKeySearch *search, bool *found, TlProgress *progress,
                     GError **error)
{
    g_autofree char *key = g_strconcat(tl_root_prefix(term->root), term->path, NULL);
    void *answer = NULL;
    if (g_hash_table_lookup_extended(search->answers, key, NULL, &answer)) {
        *found = answer != NULL;
        return true;
    }
    bool was_sought =
        search->earlier_answers && g_hash_table_lookup_extended(search->earlier_answers, key, NULL, &answer);
    *found = answer || probe(search->matches, term) || probe(search->whole, term);
    for (size_t i = 0; !*found && i < search->whole->n_traces; i++) {
        int64_t from = was_sought ? search->pasts[i].changed_from : INT64_MIN;
        if (!search_trace(&search->whole->traces[i], from, term, found, progress, error))
            return false;
    }
    g_hash_table_insert(search->answers, g_steal_pointer(&key), GINT_TO_POINTER(*found));
    return true;
}

bool tl_filter_find_span_key(const TlFilter *filter, const TlKeySearch *search, bool *found,
                             TlProgress *progress, GError **error)
{
    bool is_field = true;
    for (guint i = 0; is_field && i < filter->terms->len; i++) {
        const TlTerm *term = filter->terms->pdata[i];
        if (term->question != TL_ASKS_EITHER_EVENT && !find_key(term, search, &is_field, progress, error))
            return false;
    }
    *found = !is_field;
    return true;
}

bool tl_filter_find_missing_key(const TlFilter *filter, const TlKeySearch *search, bool sees_spans,
                                char **message, TlProgress *progress, GError **error)
{
    *message = NULL;
    for (guint i = 0; i < filter->terms->len; i++) {
        const TlTerm *term = filter->terms->pdata[i];
        if (!may_be_absent(term->key) ||
            (sees_spans ? term->question != TL_ASKS_EITHER_EVENT : term->is_inner))
            continue;
        bool found = false;
        if (!find_key(term, search, &found, progress, error))
            return false;
        if (!found) {
            *message = explain(term, search->whole, progress, error);
            return *message != NULL;
        }
    }
    return true;
}
