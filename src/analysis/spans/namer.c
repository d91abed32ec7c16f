#include "analysis/spans/namer.h"

#include "analysis/spans/spans.h"
#include "base/bisect.h"
#include "base/hash.h"
#include "base/text.h"
#include "model/record/event-key.h"

/* How many events are read to see whether their texts recur. */
#define MAX_SAMPLES 4096

/* In bytes. */
#define MAX_NAME 1024

typedef struct {
    uint64_t handle;
    int64_t pid, time;
    const char *name;
} Registration;

struct TlSpanNamer {
    TlSpanNaming naming;
    const TlMeaning *meaning;
    GArray *registrations; /* sorted */
    TlArena texts;
};

const TlEvent *tl_span_read_key(TlDecoder *decoder, TlEntry entry, const char *key, TlValue *value)
{
    bool by_label = g_str_equal(key, "label");
    const TlEvent *event =
        tl_decoder_decode(decoder, entry, by_label ? TL_DECODE_LABEL : tl_event_key_parts(key));
    *value = tl_value_text(NULL, event->label->str, event->label->len);
    return by_label || (tl_event_get(event, key, value) && value->kind != TL_VALUE_NULL) ? event : NULL;
}

static int compare_registrations(const void *left_data, const void *right_data)
{
    const Registration *left = left_data;
    const Registration *right = right_data;
    if (left->handle != right->handle)
        return left->handle < right->handle ? -1 : 1;
    if (left->pid != right->pid)
        return left->pid < right->pid ? -1 : 1;
    return (left->time > right->time) - (left->time < right->time);
}

static const char *find_registered(const TlSpanNamer *namer, const TlEvent *event, uint64_t handle)
{
    const Registration wanted = {handle, event->pid, event->entry.time, NULL};
    const Registration *all = (const Registration *)namer->registrations->data;
    size_t low = TL_BISECT(i, 0, namer->registrations->len, compare_registrations(&all[i], &wanted) <= 0);
    return low > 0 && all[low - 1].handle == handle && all[low - 1].pid == event->pid ? all[low - 1].name
                                                                                      : NULL;
}

static bool is_integer(const TlValue *value)
{
    return value->kind == TL_VALUE_INT || value->kind == TL_VALUE_UINT;
}

static void set_text(const TlSpanNamer *namer, const TlValue *value, GString *name)
{
    g_string_truncate(name, 0);
    if (value->kind == TL_VALUE_TEXT)
        tl_text_append(name, value->text, value->length);
    else
        tl_value_append(name, value, MAX_NAME);
    if (namer->naming.tidy)
        namer->naming.tidy(name);
}

static void add_registration(TlSpanNamer *namer, TlDecoder *decoder, TlEntry entry, GString *name)
{
    TlValue handle;
    TlValue text;
    const TlEvent *event = tl_span_read_key(decoder, entry, namer->naming.field, &handle);
    if (!event || !is_integer(&handle) || !tl_event_get(event, namer->naming.registered_name, &text))
        return;
    set_text(namer, &text, name);
    Registration registration = {handle.uint, event->pid, entry.time,
                                 tl_arena_strdup(&namer->texts, name->str)};
    g_array_append_val(namer->registrations, registration);
}

static bool read_registrations(TlSpanNamer *namer, TlTrace *trace, TlProgress *progress, GError **error)
{
    uint16_t type = 0;
    if (!tl_trace_find_type(trace, namer->naming.registering_type, &type))
        return true;
    g_autofree bool *types = g_new0(bool, trace->n_types);
    types[type] = true;
    g_autoptr(TlIndex) index = tl_index_select_types(trace->grouping->index, types, progress, error);
    if (!index)
        return false;
    g_autoptr(TlDecoder) decoder = tl_decoder_new(trace);
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t track = 0; track < trace->grouping->n_tracks; track++) {
        TlCursor cursor = tl_index_cursor(index, track, 0);
        for (TlEntry entry; tl_cursor_next(&cursor, &entry) && !tl_progress_is_cancelled(progress);)
            add_registration(namer, decoder, entry, name);
    }
    g_array_sort(namer->registrations, compare_registrations);
    return tl_progress_check(progress, error);
}

/* Returns whether the text can stand alone. A mere number says nothing without the stem. */
static bool read_text(const TlSpanNamer *namer, TlDecoder *decoder, TlEntry entry, GString *name)
{
    g_string_truncate(name, 0);
    if (!namer->naming.field) {
        uint64_t number = 0;
        if (tl_decoder_read_number(decoder, entry, namer->meaning, &number))
            tl_decoder_name_number(decoder, entry, namer->meaning, number, name);
        return true;
    }
    TlValue value;
    const TlEvent *event = tl_span_read_key(decoder, entry, namer->naming.field, &value);
    if (!event)
        return false;
    const char *registered = is_integer(&value) ? find_registered(namer, event, value.uint) : NULL;
    if (registered)
        g_string_assign(name, registered);
    else
        set_text(namer, &value, name);
    return registered || value.kind == TL_VALUE_TEXT || value.symbol || (value.labels && *value.labels);
}

/* Names come twice or more on average, and are no numbers. */
static bool texts_recur(const TlSpanNamer *namer, TlTrace *trace, uint16_t type, TlProgress *progress)
{
    const TlIndex *index = trace->grouping->index;
    uint64_t wanted = MIN(tl_index_type_count(index, type), MAX_SAMPLES);
    g_autoptr(TlDecoder) decoder = tl_decoder_new(trace);
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    uint64_t count = 0;
    for (size_t track = 0; track < trace->grouping->n_tracks && !tl_progress_is_cancelled(progress);
         track++) {
        TlCursor cursor = tl_index_cursor(index, track, 0);
        for (TlEntry entry; count < wanted && tl_cursor_next(&cursor, &entry);) {
            if (entry.type != type)
                continue;
            if (!read_text(namer, decoder, entry, name) || g_ascii_isdigit(name->str[name->str[0] == '-']))
                return false;
            g_hash_table_add(seen, g_strdup(name->str));
            count++;
        }
    }
    return g_hash_table_size(seen) <= count / 2;
}

TlSpanNamer *tl_span_namer_new(TlTrace *trace, uint16_t type, const TlMeaning *meaning,
                               const TlSpanNaming *naming, TlProgress *progress, GError **error)
{
    g_autoptr(TlSpanNamer) namer = g_new(TlSpanNamer, 1);
    *namer =
        (TlSpanNamer){*naming, meaning, .registrations = g_array_new(FALSE, FALSE, sizeof(Registration))};
    if (naming->registering_type && !read_registrations(namer, trace, progress, error))
        return NULL;
    return !naming->only_if_recurring || texts_recur(namer, trace, type, progress) ? g_steal_pointer(&namer)
                                                                                   : NULL;
}

void tl_span_namer_free(TlSpanNamer *namer)
{
    g_array_unref(namer->registrations);
    tl_arena_clear(&namer->texts);
    g_free(namer);
}

size_t tl_span_namer_n_registered(const TlSpanNamer *namer)
{
    return namer->registrations->len;
}

bool tl_span_namer_hash(const TlSpanNamer *namer, TlDecoder *decoder, TlEntry entry, uint64_t *hash)
{
    uint64_t number = 0;
    if (namer->naming.field || !tl_decoder_read_number(decoder, entry, namer->meaning, &number))
        return false;
    *hash = tl_hash_mix(tl_hash_mix(TL_HASH_SEED, entry.type), number);
    return true;
}

const char *tl_span_namer_read(const TlSpanNamer *namer, TlDecoder *decoder, TlEntry entry, const char *stem,
                               GString *name)
{
    bool stands_alone = read_text(namer, decoder, entry, name) && !namer->naming.follows_stem;
    if (name->len > MAX_NAME)
        g_string_truncate(name, MAX_NAME);
    if (name->len == 0)
        g_string_assign(name, stem);
    else if (!stands_alone)
        g_string_prepend(g_string_prepend_c(name, ' '), stem);
    return name->str;
}
