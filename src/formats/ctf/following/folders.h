/* The metadata of followed trace folders. It is read anew when it has grown, which gives another schema.
 * Packets keep the schema that they were indexed with. */
#pragma once

#include "formats/ctf/following/update.h"
#include "formats/ctf/metadata/discover.h"

typedef struct {
    TlCtfSchema *schema; /* of the latest text that could be read and has events, or NULL */
    bool is_in_use;      /* the source owns the schema */
    bool has_been_used;  /* this schema or one before it */
    bool is_settled;     /* the text has not changed for a while, so an event that it lacks is damage */
    bool is_found;       /* in this update */
    int64_t changed_at, read_at;
    struct stat status;
    GBytes *text;
    TlReport *report; /* what is wrong with the text, should it stay as it is */
    GError *error;    /* likewise */
} TlCtfMetadata;

/* A table of TlCtfMetadata, by path. */
GHashTable *tl_ctf_folders_new(void);

/* Brings the table up to date with the TlCtfFolder that were found. Fails if one cannot be followed at all.
 */
bool tl_ctf_folders_look(GHashTable *folders, const GPtrArray *found, TlCtfUpdate *update, GError **error);

/* Gives the schema to the source, once a packet needs it. */
void tl_ctf_metadata_use(TlCtfMetadata *metadata, TlCtfSource *source);
