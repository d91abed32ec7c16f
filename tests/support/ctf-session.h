/* A CTF folder that a test writes step by step, as LTTng and Zephyr do, while it follows it. */
#pragma once

#include "support/fixtures.h"
#include "support/following.h"

#define TL_TSDL_TYPES                                                                                  \
    "/* CTF 1.8 */ typealias integer { size = 8; } := u8; typealias integer { size = 32; } := u32;"    \
    "typealias integer { size = 64; } := u64; typealias integer { size = 32; signed = true; } := s32;" \
    "clock { name = c; }; typealias integer { size = 64; map = clock.c.value; } := time;"

#define TL_TSDL_STREAM(id)                                                                                 \
    "stream { id = " #id "; event.header := struct { u8 id; time timestamp; }; packet.context := struct {" \
    "time timestamp_begin; time timestamp_end; u64 packet_seq_num; u32 packet_size; u32 cpu_id; }; };"

#define TL_TSDL_LTTNG                                                                                   \
    TL_TSDL_TYPES                                                                                       \
    "trace { byte_order = le; uuid = \"2a6422d0-6cee-11e0-8c08-cb07d7b3a564\";"                         \
    "packet.header := struct { u32 magic; u32 stream_id; u32 stream_instance_id; }; };" TL_TSDL_STREAM( \
        0) "event { name = a; id = 0; stream_id = 0; fields := struct { u64 n; }; };"

#define TL_TSDL_EVENT_B "event { name = b; id = 1; stream_id = 0; fields := struct { u64 n; }; };"

#define TL_TSDL_SWITCHES                                  \
    TL_TSDL_STREAM(1)                                     \
    "event { name = sched_switch; id = 0; stream_id = 1;" \
    "fields := struct { s32 prev_tid; s32 next_tid; }; };"

#define TL_TSDL_ZEPHYR                                                                           \
    TL_TSDL_TYPES                                                                                \
    "trace { byte_order = le; }; stream { event.header := struct { time timestamp; u8 id; }; };" \
    "event { name = lock; id = 21; fields := struct { u32 n; }; };"                              \
    "event { name = thread_switched_in; id = 17; fields := struct { u32 thread_id; }; };"

/* A packet of one event, at `time`. */
typedef struct {
    uint64_t sequence, time;
    uint32_t channel, cpu;
    uint8_t id;
    uint64_t payload;
} TlCtfTestPacket;

void tl_put_little(GByteArray *bytes, uint64_t value, unsigned size);

GByteArray *tl_ctf_test_packet_bytes(TlCtfTestPacket packet);

typedef struct {
    TlScratch *scratch;
    const char *root;
    TlFollower *follower;
    TlKeep keep;
    TlTrace *latest;
    unsigned n_starts; /* snapshots that did not go on from the one before */
} TlCtfSession;

void tl_session_append(const TlCtfSession *session, const char *name, const void *data, size_t size);

void tl_session_append_text(const TlCtfSession *session, const char *name, const char *text);

void tl_session_append_packet(const TlCtfSession *session, const char *name, TlCtfTestPacket packet);

TlCtfSession tl_session_begin(const char *metadata);

void tl_session_clear(TlCtfSession *session);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlCtfSession, tl_session_clear)

const char *tl_session_path(const TlCtfSession *session, const char *name);

/* Returns how many events there are now. */
uint64_t tl_session_poll(TlCtfSession *session);

void tl_session_wait_for(TlCtfSession *session, uint64_t n_events);

void tl_session_assert_listing(const TlCtfSession *session, const char *expected);

void tl_session_assert_as_if_finished(const TlCtfSession *session);

void tl_session_finish(TlCtfSession *session);

TlCtfTestPacket tl_ctf_test_switch(uint64_t sequence, uint64_t time, uint64_t previous, uint64_t next);
