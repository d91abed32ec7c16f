#include "formats/ctf/indexing/seen-tracks.h"

#define FIRST_BITS 6

static void allocate(TlCtfSeenTracks *seen, unsigned bits)
{
    seen->slots = g_new0(TlCtfSeenTrack, (size_t)1 << bits);
    seen->bits = bits;
}

/* A name that fills the slot may be cut. */
static void confirm_name(const TlCtfSeenTracks *seen, TlCtfSeenTrack *known)
{
    size_t length = strnlen((const char *)known->name, known->name_size);
    if (known->repeated_at != INT64_MIN && length > 0 && length < TL_CTF_SEEN_NAME_SIZE)
        tl_threads_confirm_name(seen->threads, tl_track_key_id(known->key), known->named_at,
                                known->repeated_at, (const char *)known->name, length);
    known->repeated_at = INT64_MIN;
}

void tl_ctf_seen_tracks_clear(TlCtfSeenTracks *seen)
{
    for (size_t i = 0; i < (size_t)1 << seen->bits; i++)
        confirm_name(seen, &seen->slots[i]);
    g_free(seen->slots);
}

void tl_ctf_seen_tracks_init(TlCtfSeenTracks *seen, TlThreads *threads)
{
    *seen = (TlCtfSeenTracks){.threads = threads};
    allocate(seen, FIRST_BITS);
}

static void grow(TlCtfSeenTracks *seen)
{
    g_autofree TlCtfSeenTrack *old = seen->slots;
    size_t n_old = (size_t)1 << seen->bits;
    allocate(seen, seen->bits + 1);
    for (size_t i = 0; i < n_old; i++) {
        if (old[i].key)
            *tl_ctf_seen_tracks_slot(seen, old[i].key) = old[i];
    }
}

bool tl_ctf_seen_tracks_update(TlCtfSeenTracks *seen, TlTrackKey key, int64_t pid, TlBytes name, int64_t time)
{
    if (seen->count >= (size_t)1 << (seen->bits - 2))
        grow(seen);
    TlCtfSeenTrack *known = tl_ctf_seen_tracks_slot(seen, key);
    bool is_new = known->key != key;
    if (is_new) {
        *known = (TlCtfSeenTrack){.key = key, .pid = TL_UNKNOWN, .repeated_at = INT64_MIN};
        seen->count++;
    }
    if (pid != TL_UNKNOWN) {
        is_new |= pid != known->pid;
        known->pid = pid;
    }
    size_t size = MIN(name.size, TL_CTF_SEEN_NAME_SIZE);
    if (size == 0)
        return is_new;
    /* What follows a name's NUL may change while the name does not. */
    size_t length = strnlen((const char *)name.data, size);
    if (length == strnlen((const char *)known->name, known->name_size) &&
        memcmp(known->name, name.data, length) == 0) {
        known->repeated_at = time;
    } else {
        confirm_name(seen, known);
        known->named_at = time;
        is_new = true;
    }
    memcpy(known->name, name.data, size);
    known->name_size = (uint8_t)size;
    return is_new;
}
