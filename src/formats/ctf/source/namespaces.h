/* Maps the ids of threads in containers to their ids on the host. With Linux's pid namespaces a thread has
 * both, and a user-space trace may know only the first. */
#pragma once

#include "base/pack.h"

/* A thread's scope is its machine and, in so many low bits, an idle task's CPU or a container's number. */
#define TL_CTF_SCOPE_BITS 14

/* A thread as its own namespace knows it. */
typedef struct {
    uint32_t host_scope;
    uint32_t inode; /* of the namespace */
    int64_t tid;
} TlCtfInnerId;

typedef struct {
    int64_t tid;         /* or TL_UNKNOWN */
    int64_t from, until; /* the times for which that holds */
} TlCtfHostId;

typedef struct TlCtfNamespaces TlCtfNamespaces;

TlCtfNamespaces *tl_ctf_namespaces_new(void);
TlCtfNamespaces *tl_ctf_namespaces_copy(const TlCtfNamespaces *namespaces);
void tl_ctf_namespaces_free(TlCtfNamespaces *namespaces);

/* The host's own namespace has the same inode on every kernel. LTTng writes 0 where it cannot tell. */
static inline bool tl_ctf_is_container(uint32_t inode)
{
    return inode != 0 && inode != 0xeffffffc;
}

/* A small number for the namespace: from 1, and below 2^TL_CTF_SCOPE_BITS. Thread-safe. */
uint32_t tl_ctf_namespaces_number(TlCtfNamespaces *namespaces, uint32_t inode);

/* Thread-safe. `born` says that the thread was created at `time`; otherwise it may have had these ids earlier
 * too. */
void tl_ctf_namespaces_add(TlCtfNamespaces *namespaces, TlCtfInnerId inner, int64_t host_tid, int64_t time,
                           bool born);

/* Additions come between these two, and meanwhile nothing is found. Each gives the number of pairs of ids. */
size_t tl_ctf_namespaces_reopen(TlCtfNamespaces *namespaces);
size_t tl_ctf_namespaces_finish(TlCtfNamespaces *namespaces);

TlCtfHostId tl_ctf_namespaces_find(const TlCtfNamespaces *namespaces, TlCtfInnerId inner, int64_t time);

void tl_ctf_namespaces_save(const TlCtfNamespaces *namespaces, TlPack *pack);
void tl_ctf_namespaces_restore(TlCtfNamespaces *namespaces, TlReader *reader);
