/* The metadata of followed trace folders. It is read anew when it has grown, which gives another schema.
 * Packets keep the schema that they were indexed with. */
#pragma once

#include "formats/ctf/following/update.h"
#include "formats/ctf/metadata/discover.h"

typedef struct {
    TlCtfSchema *schema; /* of the latest text that could be read and has events, or NULL */
    GPtrArray *in_use;   /* the schemas that the history has taken and still holds, the latest last */
    bool is_closed;      /* its schema was freed, since no packet needed it */
    bool has_been_used;  /* this schema or one before it */
    bool is_settled;     /* the text has not changed for a while, so an event that it lacks is damage */
    bool is_found;       /* in this update */
    int64_t changed_at, read_at;
    struct stat status;
    size_t text_size; /* of that latest text */
    uint64_t text_hash;
    bool is_packetized; /* likewise */
    TlReport *report;   /* what is wrong with the text, should it stay as it is; or NULL */
    GError *error;      /* likewise */
} TlCtfMetadata;

/* A table of TlCtfMetadata, by path. */
GHashTable *tl_ctf_folders_new(void);

/* Brings the table up to date with the TlCtfFolder that were found. Fails if one cannot be followed at all.
 */
bool tl_ctf_folders_look(GHashTable *folders, const GPtrArray *found, TlCtfUpdate *update, GError **error);

/* Gives the schema to the history, once a packet needs it. */
void tl_ctf_metadata_use(TlCtfMetadata *metadata, const TlCtfUpdate *update);

/* Closes the metadata that is not in the set `needed` and has none of `schemas`, the set of those with
 * packets. Adds the latest schemas of the others to that set. */
void tl_ctf_folders_forget(GHashTable *folders, GHashTable *needed, GHashTable *schemas);

void tl_ctf_metadata_reopen(TlCtfMetadata *metadata, const TlCtfFolder *folder, TlCtfUpdate *update);
