#include "formats/ctf/source/namespaces.h"

#include "model/record/event.h"

#include <stdatomic.h>

#define N_NUMBERS ((1U << TL_CTF_SCOPE_BITS) - 1)
#define MAX_PROBES 64

typedef struct {
    TlCtfInnerId inner;
    int64_t since;
    int64_t host_tid;
    uint64_t born;
} Pairing;

struct TlCtfNamespaces {
    GMutex lock;
    bool settled;
    GArray *pairings;              /* by inner id and time, once finished */
    atomic_uint inodes[N_NUMBERS]; /* by number less 1; 0 is free */
};

TlCtfNamespaces *tl_ctf_namespaces_new(void)
{
    TlCtfNamespaces *namespaces = g_new0(TlCtfNamespaces, 1);
    g_mutex_init(&namespaces->lock);
    namespaces->pairings = g_array_new(false, false, sizeof(Pairing));
    return namespaces;
}

TlCtfNamespaces *tl_ctf_namespaces_copy(const TlCtfNamespaces *namespaces)
{
    TlCtfNamespaces *copy = tl_ctf_namespaces_new();
    g_array_append_vals(copy->pairings, namespaces->pairings->data, namespaces->pairings->len);
    for (uint32_t at = 0; at < N_NUMBERS; at++)
        atomic_init(&copy->inodes[at], namespaces->inodes[at]);
    copy->settled = namespaces->settled;
    return copy;
}

void tl_ctf_namespaces_free(TlCtfNamespaces *namespaces)
{
    g_array_unref(namespaces->pairings);
    g_mutex_clear(&namespaces->lock);
    g_free(namespaces);
}

/* The kernel hands out neighbouring inodes, so nearly all get their first choice, whoever asks first. */
uint32_t tl_ctf_namespaces_number(TlCtfNamespaces *namespaces, uint32_t inode)
{
    uint32_t at = inode % N_NUMBERS;
    for (unsigned probes = 0; probes < MAX_PROBES; probes++, at = (at + 1) % N_NUMBERS) {
        unsigned owner = namespaces->inodes[at];
        if ((owner == 0 && atomic_compare_exchange_strong(&namespaces->inodes[at], &owner, inode)) ||
            owner == inode)
            break;
    }
    return at + 1;
}

void tl_ctf_namespaces_add(TlCtfNamespaces *namespaces, TlCtfInnerId inner, int64_t host_tid, int64_t time,
                           bool born)
{
    if (!tl_ctf_is_container(inner.inode) || inner.tid <= 0 || host_tid <= 0)
        return;
    const Pairing pairing = {inner, time, host_tid, born};
    g_mutex_lock(&namespaces->lock);
    g_array_append_val(namespaces->pairings, pairing);
    g_mutex_unlock(&namespaces->lock);
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_ids(const TlCtfInnerId *a, const TlCtfInnerId *b)
{
    if (a->inode != b->inode)
        return COMPARE(a->inode, b->inode);
    return a->tid != b->tid ? COMPARE(a->tid, b->tid) : COMPARE(a->host_scope, b->host_scope);
}

static int compare_pairings(const void *left, const void *right)
{
    const Pairing *a = left;
    const Pairing *b = right;
    int order = compare_ids(&a->inner, &b->inner);
    return order ? order : COMPARE(a->since, b->since);
}

size_t tl_ctf_namespaces_reopen(TlCtfNamespaces *namespaces)
{
    namespaces->settled = false;
    return namespaces->pairings->len;
}

/* Each job tells again what the one before it has told. */
size_t tl_ctf_namespaces_finish(TlCtfNamespaces *namespaces)
{
    g_array_sort(namespaces->pairings, compare_pairings);
    Pairing *all = (Pairing *)namespaces->pairings->data;
    guint kept = 0;
    for (guint i = 0; i < namespaces->pairings->len; i++) {
        if (kept == 0 || (all[i].born && (all[i].since != all[kept - 1].since || !all[kept - 1].born)) ||
            all[i].host_tid != all[kept - 1].host_tid ||
            compare_ids(&all[i].inner, &all[kept - 1].inner) != 0)
            all[kept++] = all[i];
    }
    g_array_set_size(namespaces->pairings, kept);
    namespaces->settled = true;
    return kept;
}

TlCtfHostId tl_ctf_namespaces_find(const TlCtfNamespaces *namespaces, TlCtfInnerId inner, int64_t time)
{
    TlCtfHostId found = {TL_UNKNOWN, INT64_MIN, INT64_MAX};
    if (!namespaces->settled)
        return found;
    const Pairing *all = (const Pairing *)namespaces->pairings->data;
    const Pairing key = {.inner = inner, .since = time};
    size_t later = 0;
    for (size_t high = namespaces->pairings->len; later < high;) {
        size_t middle = (later + high) / 2;
        if (compare_pairings(&all[middle], &key) <= 0)
            later = middle + 1;
        else
            high = middle;
    }
    if (later < namespaces->pairings->len && compare_ids(&all[later].inner, &inner) == 0) {
        found.until = all[later].since;
        found.tid = all[later].born ? TL_UNKNOWN : all[later].host_tid;
    }
    if (later > 0 && compare_ids(&all[later - 1].inner, &inner) == 0) {
        found.from = all[later - 1].since;
        found.tid = all[later - 1].host_tid;
    }
    return found;
}

void tl_ctf_namespaces_save(const TlCtfNamespaces *namespaces, TlPack *pack)
{
    tl_pack_array(pack, namespaces->pairings);
    for (uint32_t at = 0; at < N_NUMBERS; at++) {
        if (namespaces->inodes[at]) {
            tl_pack_number(pack, at + 1);
            tl_pack_number(pack, namespaces->inodes[at]);
        }
    }
    tl_pack_number(pack, 0);
}

void tl_ctf_namespaces_restore(TlCtfNamespaces *namespaces, TlReader *reader)
{
    tl_unpack_array(reader, namespaces->pairings);
    namespaces->settled = true;
    for (size_t number; (number = tl_unpack_number_below(reader, N_NUMBERS + 1)) > 0 && !reader->overrun;)
        namespaces->inodes[number - 1] = (uint32_t)tl_unpack_number(reader);
}
