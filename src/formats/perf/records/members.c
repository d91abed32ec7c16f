#include "formats/perf/records/members.h"

#include "base/hash.h"

/* An inherited counter has one id, and a total for each thread. */
typedef struct {
    uint64_t id;
    int64_t tid;
    uint64_t total;
} Counter;

static guint hash_counter(const void *data)
{
    const Counter *counter = data;
    uint64_t key = counter->id ^ (uint64_t)counter->tid << 32;
    return tl_hash_int64(&key);
}

static gboolean is_same_counter(const void *left, const void *right)
{
    const Counter *a = left;
    const Counter *b = right;
    return a->id == b->id && a->tid == b->tid;
}

TlPerfCounters *tl_perf_counters_new(void)
{
    return g_hash_table_new_full(hash_counter, is_same_counter, g_free, NULL);
}

void tl_perf_counters_free(TlPerfCounters *counters)
{
    g_hash_table_unref(counters);
}

static int compare_readings(const void *left, const void *right)
{
    const TlPerfReading *a = left;
    const TlPerfReading *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->locator > b->locator) - (a->locator < b->locator);
}

static uint64_t advance_counter(GHashTable *counters, Counter now)
{
    Counter *counter = g_hash_table_lookup(counters, &now);
    if (!counter) {
        g_hash_table_add(counters, g_memdup2(&now, sizeof now));
        return now.total;
    }
    uint64_t increase = now.total - counter->total;
    counter->total = now.total;
    return increase;
}

const TlPerfAttr *tl_perf_member_attr(const TlPerfRecording *recording, const TlPerfSample *sample,
                                      size_t index)
{
    const TlPerfAttr *attr = tl_perf_attrs_find(&recording->attrs, tl_perf_sample_counter(sample, index).id);
    return attr ? attr : sample->attr;
}

static void index_reading(const TlPerfRecording *recording, const TlPerfReading *reading,
                          GHashTable *counters, GArray *members, TlIndexWriter *writer)
{
    TlPerfRecord record = tl_perf_recording_record(recording, reading->locator);
    const TlPerfAttr *attr = tl_perf_attrs_of_sample(&recording->attrs, record.bytes, recording->big_endian);
    if (!attr || record.bytes.size < attr->min_sample_size)
        return;
    int64_t tid =
        attr->inherit ? tl_perf_sample_origin(attr, record.bytes.data, recording->big_endian).tid : 0;
    TlPerfSample sample;
    tl_perf_sample_read(&sample, attr, record, recording->big_endian);
    for (size_t index = 0; index < sample.n_counters; index++) {
        TlPerfCounter counter = tl_perf_sample_counter(&sample, index);
        uint64_t period = advance_counter(counters, (Counter){counter.id, tid, counter.value});
        if (period == 0)
            continue;
        TlPerfMember member = {reading->locator + index, index, period};
        g_array_append_val(members, member);
        tl_index_writer_add(writer, reading->track, reading->time,
                            tl_perf_member_attr(recording, &sample, index)->event_type, member.locator);
    }
}

void tl_perf_index_members(TlPerfRecording *recording, TlPerfCounters *counters, GArray *readings,
                           TlIndexWriter *writer)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(TlPerfMember));
    g_array_sort(readings, compare_readings);
    for (guint i = 0; i < readings->len; i++)
        index_reading(recording, &g_array_index(readings, TlPerfReading, i), counters, members, writer);
    tl_perf_table_add(&recording->members, members);
}
