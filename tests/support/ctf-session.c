#include "support/ctf-session.h"

#include "model/growth.h"

#include <check.h>
#include <stdio.h>

void tl_put_little(GByteArray *bytes, uint64_t value, unsigned size)
{
    value = GUINT64_TO_LE(value);
    g_byte_array_append(bytes, (const uint8_t *)&value, size);
}

GByteArray *tl_ctf_test_packet_bytes(TlCtfTestPacket packet)
{
    const uint64_t members[][2] = {{0xc1fc1fc1, 4},       {packet.channel, 4}, {packet.cpu, 4},
                                   {packet.time, 8},      {packet.time, 8},    {packet.sequence, 8},
                                   {UINT64_C(61) * 8, 4}, {packet.cpu, 4},     {packet.id, 1},
                                   {packet.time, 8},      {packet.payload, 8}};
    GByteArray *bytes = g_byte_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        tl_put_little(bytes, members[i][0], (unsigned)members[i][1]);
    return bytes;
}

void tl_session_append(const TlCtfSession *session, const char *name, const void *data, size_t size)
{
    g_autofree char *path = g_build_filename(session->root, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    FILE *file = fopen(path, "ab");
    ck_assert(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

void tl_session_append_text(const TlCtfSession *session, const char *name, const char *text)
{
    tl_session_append(session, name, text, strlen(text));
}

void tl_session_append_packet(const TlCtfSession *session, const char *name, TlCtfTestPacket packet)
{
    g_autoptr(GByteArray) bytes = tl_ctf_test_packet_bytes(packet);
    tl_session_append(session, name, bytes->data, bytes->len);
}

TlCtfSession tl_session_begin(const char *metadata)
{
    TlCtfSession session = {.scratch = tl_scratch_new(), .keep = TL_KEEP_ALL};
    session.root = tl_scratch_path(session.scratch, "session");
    tl_session_append_text(&session, "trace/metadata", metadata);
    session.follower = tl_follower_new(session.root, NULL, NULL);
    return session;
}

void tl_session_clear(TlCtfSession *session)
{
    g_clear_pointer(&session->latest, tl_trace_unref);
    tl_follower_unref(session->follower);
    tl_scratch_free(session->scratch);
}

const char *tl_session_path(const TlCtfSession *session, const char *name)
{
    g_autofree char *inner = g_build_filename("session", name, NULL);
    return tl_scratch_path(session->scratch, inner);
}

uint64_t tl_session_poll(TlCtfSession *session)
{
    TlTrace *snapshot = tl_follower_poll(session->follower, session->keep, NULL);
    g_autoptr(GError) error = NULL;
    tl_follower_has_ended(session->follower, &error);
    ck_assert_msg(!error, "%s", error->message);
    if (snapshot) {
        session->n_starts += !session->latest || !tl_trace_continues(snapshot, session->latest);
        g_clear_pointer(&session->latest, tl_trace_unref);
        session->latest = snapshot;
    }
    return session->latest ? session->latest->n_events : 0;
}

void tl_session_wait_for(TlCtfSession *session, uint64_t n_events)
{
    while (tl_session_poll(session) < n_events)
        g_usleep(10000);
}

void tl_session_assert_listing(const TlCtfSession *session, const char *expected)
{
    g_autofree char *listing = tl_test_listing(session->latest);
    ck_assert_str_eq(listing, expected);
}

void tl_session_assert_as_if_finished(const TlCtfSession *session)
{
    g_autoptr(TlTrace) whole = tl_test_open(session->root, NULL);
    tl_test_assert_same_trace(session->latest, whole);
    ck_assert(tl_trace_is_damaged(session->latest) == tl_trace_is_damaged(whole));
}

void tl_session_finish(TlCtfSession *session)
{
    tl_follower_expect_end(session->follower);
    while (!tl_follower_has_ended(session->follower, NULL))
        tl_session_poll(session);
}

TlCtfTestPacket tl_ctf_test_switch(uint64_t sequence, uint64_t time, uint64_t previous, uint64_t next)
{
    return (TlCtfTestPacket){sequence, time, .channel = 1, .payload = previous | next << 32};
}
