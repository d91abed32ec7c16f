#include "formats/ctf/packets/packet.h"

#include "base/parallel.h"
#include "model/record/event.h"

#include <inttypes.h>

#define MAGIC 0xc1fc1fc1
#define MAX_HEADER_BYTES (1 << 20)
#define MAX_FALSE_STARTS 1000
#define MIN_SHARED_PACKETS 2048

typedef struct {
    TlCtfFile *file;
    TlBytes bytes;
    TlCtfWalker walker;
    unsigned false_starts; /* magic numbers that began no packet */
    char problem[160];
} Scan;

#define REJECT(scan, ...) (g_snprintf((scan)->problem, sizeof((scan)->problem), __VA_ARGS__), false)

static TlCtfCounter counter(const TlCtfWalker *walker, TlCtfRole role)
{
    return walker->seen >> role & 1 ? (TlCtfCounter){walker->role_values[role], walker->role_sizes[role]}
                                    : (TlCtfCounter){0};
}

static bool read_scopes(Scan *scan, TlCtfPacket *packet)
{
    const TlCtfSchema *schema = scan->file->schema;
    TlCtfWalker *walker = &scan->walker;
    *walker = (TlCtfWalker){.bytes = packet->bytes,
                            .end = MIN(packet->bytes.size, MAX_HEADER_BYTES) * 8,
                            .registers = walker->registers,
                            .budget = TL_CTF_MAX_VALUES};
    bool whole = tl_ctf_skip(walker, schema->packet_header);
    TlCtfCounter magic = counter(walker, TL_CTF_ROLE_MAGIC);
    if (magic.size == 32 && (uint32_t)magic.value != MAGIC)
        return REJECT(scan, "Expected a packet's magic number 0x%x, found 0x%08x.", MAGIC,
                      (uint32_t)magic.value);
    if (whole) {
        TlCtfCounter id = counter(walker, TL_CTF_ROLE_STREAM_CLASS);
        packet->stream_class = !id.size && schema->stream_classes->len == 1
                                   ? schema->stream_classes->pdata[0]
                                   : tl_ctf_schema_stream_class(schema, id.value);
        if (!packet->stream_class)
            return REJECT(scan, "Expected the ID of a stream that the metadata declares, found %" PRIu64 ".",
                          id.value);
        if (tl_ctf_skip(walker, packet->stream_class->packet_context))
            return true;
    }
    return REJECT(scan, "Expected a packet's header and context, found %s.",
                  walker->fault == TL_CTF_FAULT_END ? "too few bytes" : "an impossible length or selector");
}

/* Neither the packet's size nor its end is yet known to lie inside the file. */
static bool read_packet(Scan *scan, uint64_t offset, TlCtfPacket *packet)
{
    *packet = (TlCtfPacket){.bytes = tl_bytes_clip(scan->bytes, offset, scan->bytes.size),
                            .file = scan->file->mapping,
                            .offset = offset};
    if (!read_scopes(scan, packet))
        return false;

    const TlCtfWalker *walker = &scan->walker;
    TlCtfCounter total = counter(walker, TL_CTF_ROLE_PACKET_SIZE);
    TlCtfCounter content = counter(walker, TL_CTF_ROLE_CONTENT_SIZE);
    packet->has_content_size = content.size > 0;
    packet->is_bare = !total.size && !content.size;
    if (!total.size)
        total.value = content.size ? content.value : packet->bytes.size * 8;
    packet->first_event = walker->position;
    packet->end = content.size ? content.value : total.value;
    if (packet->end < packet->first_event || packet->end > total.value || (total.size && total.value % 8))
        return REJECT(scan,
                      "Expected a packet's sizes to hold its header and content, found %" PRIu64
                      " bits of content in %" PRIu64 ".",
                      packet->end, total.value);
    packet->size = total.value / 8 + (total.value % 8 != 0);

    TlCtfCounter cpu = counter(walker, TL_CTF_ROLE_CPU);
    packet->cpu = cpu.size && cpu.value <= INT32_MAX ? (int64_t)cpu.value : TL_UNKNOWN;
    packet->begin_time = counter(walker, TL_CTF_ROLE_BEGIN_TIME);
    packet->end_time = counter(walker, TL_CTF_ROLE_END_TIME);
    packet->discarded = counter(walker, TL_CTF_ROLE_DISCARDED);
    packet->sequence = counter(walker, TL_CTF_ROLE_SEQUENCE);
    packet->locator_shift = packet->stream_class->header_plan.align >= 8 ? 3 : 0;
    return true;
}

/* The offset of the first sound packet from `offset` on, or the file's size. Only a magic number finds
 * one. */
static uint64_t find_packet(Scan *scan, uint64_t offset)
{
    const TlCtfField *header = scan->file->schema->packet_header;
    if (!header || header->n_children == 0 || !(header->children->roles & TL_CTF_ROLE(MAGIC)))
        return scan->bytes.size;
    uint32_t pattern = header->children->big_endian ? GUINT32_TO_BE(MAGIC) : GUINT32_TO_LE(MAGIC);
    for (; offset < scan->bytes.size && scan->false_starts < MAX_FALSE_STARTS;
         offset++, scan->false_starts++) {
        const uint8_t *found =
            memmem(scan->bytes.data + offset, scan->bytes.size - offset, &pattern, sizeof pattern);
        if (!found)
            break;
        offset = (uint64_t)(found - scan->bytes.data);
        TlCtfPacket packet;
        if (read_packet(scan, offset, &packet))
            return offset;
    }
    return scan->bytes.size;
}

static void identify_stream(Scan *scan, const TlCtfPacket *packet)
{
    g_clear_pointer(&scan->file->stream_name, g_free);
    scan->file->stream_id = counter(&scan->walker, TL_CTF_ROLE_STREAM);
    if (!packet->stream_class->stream_name)
        return;
    TlBytes name = tl_ctf_watched_text(&scan->walker, packet->stream_class->stream_name);
    if (name.size > 0 && name.data[0])
        scan->file->stream_name = g_strndup((const char *)name.data, name.size);
}

/* A packet that is longer than its file is either cut off or has a wrong size. */
static void shorten(Scan *scan, TlCtfPacket *packet, TlReport *report)
{
    uint64_t kept =
        find_packet(scan, packet->offset + tl_ctf_align(packet->first_event, 8) / 8) - packet->offset;
    tl_report_diagnostic(report, TL_SEVERITY_DAMAGE, scan->file->path, (int64_t)packet->offset,
                         "Expected a packet of %" PRIu64 " bytes, found %s after %" PRIu64 ".", packet->size,
                         kept < packet->bytes.size ? "the next packet" : "the end of the file", kept);
    packet->is_misfit = true;
    packet->precedes_damage = kept == packet->bytes.size;
    packet->cut = packet->end > kept * 8;
    packet->end = MIN(packet->end, kept * 8);
    packet->size = kept;
}

/* Gives the offset to go on from after a bad header. That may be the fault of the packet before, whose size
 * is wrong or which lacks bytes, so the search starts inside that one. */
static uint64_t skip_bad_header(Scan *scan)
{
    GArray *packets = scan->file->packets;
    if (packets->len == 0)
        return find_packet(scan, scan->file->scan_from);
    TlCtfPacket *last = &g_array_index(packets, TlCtfPacket, packets->len - 1);
    uint64_t found = find_packet(scan, last->offset + tl_ctf_align(last->first_event, 8) / 8);
    last->is_misfit = true;
    last->precedes_damage = found == scan->bytes.size;
    last->cut |= last->end > (found - last->offset) * 8;
    last->end = MIN(last->end, (found - last->offset) * 8);
    return found;
}

/* A stretch of a long file in which a worker looks for packets ahead of time. It can only guess where the
 * first begins, so they count only if the scan from the file's start arrives there too. */
typedef struct {
    uint64_t from, to;
    GArray *packets;
} Piece;

typedef struct {
    TlCtfFile *file;
    TlProgress *progress;
    Piece *pieces;
    unsigned count, next;
} Pieces;

static void scan_piece(size_t number, G_GNUC_UNUSED unsigned worker, void *data)
{
    const Pieces *all = data;
    g_autofree uint64_t *registers = g_new0(uint64_t, all->file->schema->n_registers);
    Scan scan = {
        .file = all->file, .bytes = tl_mapped_file_bytes(all->file->mapping), .walker.registers = registers};
    Piece *piece = &all->pieces[number];
    uint64_t limit = piece->to;
    piece->packets = g_array_new(false, false, sizeof(TlCtfPacket));
    piece->to = piece->from;
    for (TlCtfPacket packet; piece->to < limit && !tl_progress_is_cancelled(all->progress) &&
                             read_packet(&scan, piece->to, &packet) && packet.size <= packet.bytes.size;
         piece->to += packet.size)
        g_array_append_val(piece->packets, packet);
}

/* Packets tend to be of one size. Where they are not, their magic number shows them. */
static void scan_pieces(Pieces *all, Scan *scan, uint64_t packet_size, unsigned n_workers)
{
    uint64_t n_packets = scan->bytes.size / MAX(packet_size, 1);
    if (n_workers < 2 || n_packets < MIN_SHARED_PACKETS)
        return;
    all->count = n_workers;
    all->pieces = g_new(Piece, n_workers);
    uint64_t to = scan->bytes.size;
    for (unsigned i = n_workers; i-- > 0;) {
        uint64_t guess = MAX(n_packets / n_workers * i, 1) * packet_size;
        uint64_t found = find_packet(scan, guess);
        all->pieces[i] = (Piece){.from = found < scan->bytes.size ? found : guess, .to = to};
        to = all->pieces[i].from;
    }
    scan->false_starts = 0;
    tl_parallel_for(n_workers, scan_piece, all);
}

/* Takes the packets that were found from `offset` on, and gives the offset after them. */
static uint64_t take_pieces(Pieces *all, uint64_t offset)
{
    for (; all->next < all->count && all->pieces[all->next].from <= offset; all->next++) {
        const Piece *piece = &all->pieces[all->next];
        if (piece->from < offset)
            continue;
        g_array_append_vals(all->file->packets, piece->packets->data, piece->packets->len);
        offset = piece->to;
    }
    return offset;
}

/* Whether what is no whole packet may yet become one. A packet after it shows that it will not. */
static bool is_unfinished(const Scan *scan, uint64_t offset)
{
    Scan ahead = *scan;
    return find_packet(&ahead, offset + 1) == scan->bytes.size;
}

void tl_ctf_find_packets(TlCtfFile *file, unsigned n_workers, TlReport *report, TlProgress *progress)
{
    g_autofree uint64_t *registers = g_new0(uint64_t, file->schema->n_registers);
    Scan scan = {.file = file, .bytes = tl_mapped_file_bytes(file->mapping), .walker.registers = registers};
    Pieces pieces = {.file = file, .progress = progress};

    uint64_t steps = 0;
    bool damaged = false;
    for (uint64_t offset = file->scan_from;
         offset < scan.bytes.size && !tl_progress_is_cancelled(progress);) {
        TlCtfPacket packet;
        bool is_read = read_packet(&scan, offset, &packet);
        if (file->is_growing && (!is_read || packet.size > packet.bytes.size) && is_unfinished(&scan, offset))
            break;
        if (!is_read) {
            tl_report_diagnostic(report, TL_SEVERITY_DAMAGE, file->path, (int64_t)offset, "%s", scan.problem);
            offset = skip_bad_header(&scan);
            damaged = true;
            continue;
        }
        packet.follows_damage = damaged;
        damaged = false;
        if (file->packets->len == 0 && file->scan_from == 0)
            identify_stream(&scan, &packet);
        if (packet.size > packet.bytes.size)
            shorten(&scan, &packet, report);
        if (offset == 0 && !packet.is_misfit)
            scan_pieces(&pieces, &scan, packet.size, n_workers);
        g_array_append_val(file->packets, packet);
        uint64_t reached = offset * TL_CTF_SCAN_STEPS / scan.bytes.size;
        if (reached > steps) {
            tl_progress_advance(progress, reached - steps);
            steps = reached;
        }
        offset = take_pieces(&pieces, offset + packet.size);
    }
    tl_progress_advance(progress, TL_CTF_SCAN_STEPS - steps);
    for (unsigned i = 0; i < pieces.count; i++)
        g_array_unref(pieces.pieces[i].packets);
    g_free(pieces.pieces);
}

bool tl_ctf_packets_share_file(const TlCtfPacket *one, const TlCtfPacket *other)
{
    const struct stat *left = tl_mapped_file_status(one->file);
    const struct stat *right = tl_mapped_file_status(other->file);
    return one->file == other->file ||
           (left && right && left->st_ino == right->st_ino && left->st_dev == right->st_dev);
}

void tl_ctf_packet_add_break(TlCtfPacket *packet, TlCtfBreak stream_break)
{
    if (!packet->breaks)
        packet->breaks = g_array_new(false, false, sizeof(TlCtfBreak));
    g_array_append_val(packet->breaks, stream_break);
}

void tl_ctf_file_clear(TlCtfFile *file)
{
    for (unsigned i = 0; file->packets && i < file->packets->len; i++)
        g_clear_pointer(&g_array_index(file->packets, TlCtfPacket, i).breaks, g_array_unref);
    g_clear_pointer(&file->mapping, tl_mapped_file_unref);
    g_clear_pointer(&file->inflated, tl_mapped_file_unref);
    g_clear_pointer(&file->packets, g_array_unref);
    g_free(file->stream_name);
}
