#include "base/revision.h"
#include "support/suite.h"

#define N_HELD 5

typedef struct {
    TlRevision *revision;
    GByteArray *twin;
} Held;

static void release(Held *held)
{
    g_clear_pointer(&held->revision, tl_revision_unref);
    g_clear_pointer(&held->twin, g_byte_array_unref);
}

static Held revise(const Held *earlier, GRand *random)
{
    size_t size = earlier->twin ? earlier->twin->len : 0;
    size_t cut = (size_t)g_rand_int_range(random, 0, 3) * (size_t)g_rand_int_range(random, 0, 9);
    size_t kept = size - MIN(size, cut);
    size_t added = (size_t)g_rand_int_range(random, 0, 30);
    Held held = {tl_revision_new(earlier->revision, kept, kept + added, TL_IN_MEMORY),
                 g_byte_array_sized_new(1)};
    if (kept > 0)
        g_byte_array_append(held.twin, earlier->twin->data, (guint)kept);
    for (size_t at = kept; at < kept + added; at++) {
        uint8_t byte = (uint8_t)g_rand_int(random);
        ((uint8_t *)held.revision->data)[at] = byte;
        g_byte_array_append(held.twin, &byte, 1);
    }
    return held;
}

START_TEST(test_no_revision_changes_whichever_others_come_and_go)
{
    for (uint32_t seed = 0; seed < 30; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        Held held[N_HELD] = {0};
        for (int step = 0, newest = 0; step < 400; step++) {
            int from = g_rand_int_range(random, 0, 4) == 0 ? g_rand_int_range(random, 0, N_HELD) : newest;
            Held next = revise(&held[from], random);
            newest = g_rand_int_range(random, 0, N_HELD);
            release(&held[newest]);
            held[newest] = next;
            for (const Held *one = held; one < held + N_HELD; one++) {
                if (one->revision && (one->revision->size != one->twin->len ||
                                      memcmp(one->revision->data, one->twin->data, one->twin->len) != 0))
                    ck_abort_msg("seed %u, step %d", seed, step);
            }
        }
        for (int i = 0; i < N_HELD; i++)
            release(&held[i]);
    }
}

START_TEST(test_rewriting_the_end_takes_turns_between_two_arrays)
{
    g_autoptr(GHashTable) arrays = g_hash_table_new(NULL, NULL);
    TlRevision *latest = tl_revision_new(NULL, 0, 100000, TL_IN_MEMORY);
    for (int step = 0; step < 1000; step++) {
        g_autoptr(TlRevision) earlier = latest;
        latest = tl_revision_new(earlier, earlier->size - 10, earlier->size + 10, TL_IN_MEMORY);
        g_hash_table_add(arrays, latest->data);
    }
    tl_revision_unref(latest);
    ck_assert_uint_eq(g_hash_table_size(arrays), 2);
}

TL_TEST_MAIN("revision", test_no_revision_changes_whichever_others_come_and_go,
             test_rewriting_the_end_takes_turns_between_two_arrays)
