#include "formats/chrome/document.h"

#include "base/units.h"

#define UTF8_MARK "\xef\xbb\xbf"
#define MOST_ENTRIES_TO_RECOGNISE 16
#define MAX_PROPERTY 400
#define MAX_PROPERTIES_OF_MEMBER 100

static TlJsonReader read_from_start(TlBytes text)
{
    bool is_marked = tl_json_text_is(tl_bytes_clip(text, 0, strlen(UTF8_MARK)), UTF8_MARK);
    return tl_json_reader(tl_bytes_clip(text, is_marked ? strlen(UTF8_MARK) : 0, SIZE_MAX));
}

static bool has_phase_soon(TlJsonReader *reader)
{
    for (int i = 0; i < MOST_ENTRIES_TO_RECOGNISE; i++) {
        TlChromeEntry entry;
        bool is_whole = tl_chrome_entry_read(reader, TL_CHROME_ALL_MEMBERS, &entry);
        if (g_ascii_isgraph(entry.phase) && *entry.tokens[TL_CHROME_PH].data == '"')
            return true;
        if (!is_whole || !tl_json_take(reader, ','))
            break;
    }
    return false;
}

bool tl_chrome_document_recognise(TlBytes text)
{
    TlJsonReader reader = read_from_start(text);
    if (tl_json_take(&reader, '['))
        return has_phase_soon(&reader);
    bool goes_on = tl_json_take(&reader, '{');
    for (TlBytes name, token; goes_on && tl_json_read_name(&reader, &name);) {
        if (tl_chrome_name_is(name, "traceEvents"))
            return tl_json_peek(&reader) == '[';
        goes_on = tl_json_next_item(&reader, &token);
    }
    return false;
}

static void add_property(TlReport *report, TlBytes section, TlBytes name, TlBytes token)
{
    g_autoptr(GString) title = g_string_new(NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GString) value = g_string_new(NULL);
    tl_json_append_unescaped(title, section, MAX_PROPERTY);
    tl_json_append_unescaped(key, name, MAX_PROPERTY);
    tl_json_append_unescaped(value, token, MAX_PROPERTY);
    if (value->len > 0 && (*token.data | 0x20) != '{')
        tl_report_property(report, title->str, key->str, "%s%s", value->str,
                           tl_json_unquote(token).size > MAX_PROPERTY ? "…" : "");
}

static void add_properties(TlReport *report, TlBytes name, TlBytes token)
{
    add_property(report, (TlBytes){(const uint8_t *)"File", strlen("File")}, name, token);
    TlJsonReader members = tl_json_members(token);
    TlBytes member, value;
    for (int i = 0; i < MAX_PROPERTIES_OF_MEMBER && tl_json_next_member(&members, &member, &value); i++)
        add_property(report, name, member, value);
}

static void take_member(TlChromeIndexer *indexer, TlBytes name, TlBytes token)
{
    TlChromeLog *log = indexer->log;
    TlReport *report = tl_load_report(indexer->load);
    int64_t start = 0;
    if ((tl_chrome_name_is(name, "baseTimeNanoseconds") && tl_chrome_parse_integer(token, &start)) ||
        (tl_chrome_name_is(name, "beginningOfTime") && tl_chrome_parse_microseconds(token, &start)))
        tl_load_set_wall_clock(indexer->load, start);
    if (tl_chrome_name_is(name, "otherData") && tl_chrome_find_member(token, "origin_ns").size > 0) {
        log->is_own_export = true;
        tl_chrome_tracks_expect_own_export(log->tracks);
    }

    if (tl_chrome_name_is(name, "stackFrames"))
        log->frames_offset = (uint64_t)(token.data - log->bytes.data);
    else if (!tl_chrome_name_is(name, "systemTraceEvents"))
        add_properties(report, name, token);
    else if (token.size > 2)
        tl_report_diagnostic(report, TL_SEVERITY_NOTE, tl_mapped_file_name(log->file),
                             token.data - log->bytes.data,
                             "The kernel's events in \"systemTraceEvents\" are not read.");
}

typedef struct {
    TlChromeDocument *document;
    TlChromeIndexer *indexer;
    TlJsonReader reader;
    bool is_last;
} Reading;

static uint64_t offset_of(const Reading *reading, const uint8_t *at)
{
    return (uint64_t)(at - reading->indexer->log->bytes.data);
}

static bool go_to(Reading *reading, TlChromePlace place)
{
    reading->document->place = place;
    reading->document->list.at = offset_of(reading, reading->reader.at);
    if (place == TL_CHROME_IN_LIST && reading->document->n_lists++ == 0)
        reading->document->events_offset = reading->document->list.at;
    return true;
}

static bool report_cut(Reading *reading, const char *sentence)
{
    if (reading->is_last)
        tl_report_diagnostic(tl_load_report(reading->indexer->load), TL_SEVERITY_DAMAGE,
                             tl_mapped_file_name(reading->indexer->log->file),
                             (int64_t)reading->document->list.at, "%s", sentence);
    return false;
}

static bool fail(Reading *reading)
{
    const TlJsonReader *reader = &reading->reader;
    if (reader->at == reader->end || (reader->is_unsure && !reading->is_last))
        return report_cut(reading, "The file ends too early, after its events.");
    tl_chrome_report_fault(reading->indexer, reader, "The rest is not read.");
    return go_to(reading, TL_CHROME_GIVEN_UP);
}

static bool read_start(Reading *reading)
{
    TlJsonReader *reader = &reading->reader;
    *reader = read_from_start((TlBytes){reader->at, (size_t)(reader->end - reader->at)});
    reading->document->is_object = tl_json_take(reader, '{');
    return (reading->document->is_object || tl_json_take(reader, '[')) &&
           go_to(reading, reading->document->is_object ? TL_CHROME_IN_OBJECT : TL_CHROME_IN_LIST);
}

static bool read_member(Reading *reading)
{
    TlChromeDocument *document = reading->document;
    TlJsonReader *reader = &reading->reader;
    tl_json_take(reader, ',');
    if (tl_json_take(reader, '}'))
        return go_to(reading, TL_CHROME_AT_END);
    TlBytes name, token;
    if (!tl_json_read_name(reader, &name))
        return fail(reading);
    bool is_events = tl_chrome_name_is(name, "traceEvents"), is_samples = tl_chrome_name_is(name, "samples");
    if ((is_events || (is_samples && document->n_lists > 0)) && tl_json_take(reader, '['))
        return go_to(reading, TL_CHROME_IN_LIST);
    if (!tl_json_read_token(reader, TL_CHROME_MAX_DEPTH, &token) || !tl_json_end_item(reader, '}'))
        return fail(reading);
    if (is_samples && tl_json_token_starts(token, '['))
        document->samples_offset = offset_of(reading, token.data + 1);
    else
        take_member(reading->indexer, name, token);
    return go_to(reading, TL_CHROME_IN_OBJECT);
}

static bool read_list(Reading *reading)
{
    TlChromeDocument *document = reading->document;
    const uint64_t end = offset_of(reading, reading->reader.end);
    TlChromeListEnd outcome = tl_chrome_list_walk(&document->list, reading->indexer, end, reading->is_last);
    if (document->samples_offset > 0 && (outcome == TL_CHROME_LIST_CLOSED || reading->is_last)) {
        tl_chrome_list_walk(&(TlChromeList){document->samples_offset, false}, reading->indexer,
                            document->list.at, true);
        document->samples_offset = 0;
    }
    if (outcome == TL_CHROME_LIST_CUT)
        return report_cut(reading, "The file ends in the middle of this entry.");
    if (outcome == TL_CHROME_LIST_OPEN)
        return document->is_object && !document->list.is_lost &&
               report_cut(reading, "The file ends before its list of events does.");
    document->list.at++;
    document->place = document->is_object ? TL_CHROME_IN_OBJECT : TL_CHROME_AT_END;
    return true;
}

static bool read_end(Reading *reading)
{
    tl_json_peek(&reading->reader);
    if (reading->reader.at == reading->reader.end)
        return false;
    tl_json_expect(&reading->reader, "the end of the file");
    return fail(reading);
}

void tl_chrome_document_read(TlChromeDocument *document, TlChromeIndexer *indexer, uint64_t end, bool is_last)
{
    static bool (*const steps[])(Reading *) = {[TL_CHROME_AT_START] = read_start,
                                               [TL_CHROME_IN_OBJECT] = read_member,
                                               [TL_CHROME_IN_LIST] = read_list,
                                               [TL_CHROME_AT_END] = read_end};
    const uint8_t *text = indexer->log->bytes.data;
    Reading reading = {document, indexer, .is_last = is_last};
    for (bool goes_on = true; goes_on && document->place != TL_CHROME_GIVEN_UP;) {
        reading.reader = (TlJsonReader){.at = text + document->list.at, .end = text + end};
        goes_on = steps[document->place](&reading);
    }
}
