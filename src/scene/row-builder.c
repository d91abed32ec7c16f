#include "scene/row-builder.h"

#include "base/text.h"
#include "scene/row-kind.h"

#include <sys/mman.h>

#define USUAL_ROWS_PER_TRACK 4
#define HUGE_PAGE ((size_t)2 << 20)

/* With very many tracks, copying a list that grows and touching its pages would cost more than filling it. */
GArray *tl_row_builder_new_list(guint n_tracks)
{
    guint room = n_tracks * USUAL_ROWS_PER_TRACK + 1;
    GArray *list = g_array_sized_new(FALSE, FALSE, sizeof(TlRow), room);
    size_t lead = -(uintptr_t)list->data % HUGE_PAGE;
    size_t size = room * sizeof(TlRow);
    if (size >= lead + HUGE_PAGE)
        madvise(list->data + lead, (size - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return list;
}

const char *tl_row_builder_text(const TlRowBuilder *builder, char *raw)
{
    g_autofree char *printable = tl_text_printable(raw);
    g_free(raw);
    return g_string_chunk_insert(builder->titles, printable);
}

/* Names are as in the track list, with a word in front that no process has. */
const char *tl_row_builder_name(const TlRowBuilder *builder, uint32_t trace_id, const char *kind,
                                const char *label)
{
    return tl_row_builder_text(builder, trace_id > 0 ? g_strdup_printf("%u: %s %s", trace_id + 1, kind, label)
                                                     : g_strjoin(" ", kind, label, NULL));
}

bool tl_row_builder_wants(const TlRowBuilder *builder, const TlRow *row)
{
    const TlTrackSettings *settings = tl_view_track(builder->view, row->name);
    const char *search = builder->view->track_search;
    return !settings->hidden && settings->pinned == row->is_pinned &&
           (row->is_pinned || !search || strcasestr(row->label, search));
}

void tl_row_builder_add_lanes(TlRowBuilder *builder, const TlTrackSettings *settings)
{
    builder->track_row = builder->list->len - 1;
    const TlRow whole = g_array_index(builder->list, TlRow, builder->track_row);
    for (TlRowKind kind = 0; builder->analyses && kind < TL_N_ROW_KINDS; kind++) {
        const TlRowClass *class = tl_row_class(kind);
        const guint first = builder->list->len;
        for (uint32_t i = 0; class->add_under && i < whole.n_tracks; i++) {
            TlRow part = whole;
            part.tracks += i;
            part.n_tracks = 1;
            part.lane.trace_id = part.tracks[0]->trace_id;
            part.lane.owner = part.tracks[0]->track;
            class->add_under(builder, &part, settings);
        }
        if (class->join && whole.n_tracks > 1 && builder->list->len > first)
            class->join(builder, first);
    }
}

void tl_row_builder_attach(const TlRowBuilder *builder, TlRow row, TlRowKind kind, size_t owner, size_t depth,
                           const char *label)
{
    row.label = label;
    row.has_events = row.has_spans = false;
    row.is_attached = true;
    row.lane = (TlLaneId){kind, row.lane.trace_id, (uint32_t)owner, (uint32_t)depth};
    g_array_append_val(builder->list, row);
}
