/* The first half of pairing: turns a track's entries into begins and ends, a batch at a time, and reads what
 * they need from the trace. It does not depend on which spans are open, so it can start anywhere. */
#pragma once

#include "analysis/id-map.h"
#include "analysis/spans/spans-private.h"

#define TL_PAIR_BATCH_SIZE 512

/* The low bits of an action's code. */
enum {
    TL_ACTION_BEGINS = 1 << 0,
    TL_ACTION_ENDS = 1 << 1,
    TL_ACTION_ANY_NAME = 1 << 2,   /* an end that fits a begin of any name */
    TL_ACTION_HAS_NUMBER = 1 << 3, /* an end that fits only a begin of its number */
    TL_ACTION_READS = 1 << 4,
    TL_ACTION_FIRST_EXCLUSIVE = 1 << 5, /* an exclusive family sets this bit, shifted by its number */
    TL_ACTION_EXCLUSIVE = ((1 << TL_N_SPAN_KINDS) - 1) * TL_ACTION_FIRST_EXCLUSIVE,
    TL_ACTION_FAMILY_SHIFT = 5 + TL_N_SPAN_KINDS,
};

/* A TlPairingStep, packed for the inner loops. */
typedef struct {
    uint32_t name, code;
} TlPairAction;

typedef struct {
    int64_t time;
    TlPairAction action;
    uint64_t number;
    uint32_t offset; /* of its rank from the batch's */
    uint8_t tie;
} TlPairEvent;

typedef struct {
    uint64_t rank;
    unsigned count;
    TlPairEvent events[TL_PAIR_BATCH_SIZE + 1]; /* after the last comes one that does nothing */
} TlPairBatch;

/* What all workers share. Each array has an item for each type. */
typedef struct {
    TlSpans *spans;
    const TlPairingStep *steps;
    TlSpanNamer *const *namers;
    TlPairAction *actions;
    uint64_t *uses; /* bit 0: it begins or ends; bit 32: it is a begin that is read */
    const char **stems;
    bool reads_begins, reads_ends; /* of some type */
} TlPairPlan;

TlPairPlan tl_pair_plan(TlSpans *spans, const TlPairingStep *steps, TlSpanNamer *const *namers);
void tl_pair_plan_clear(TlPairPlan *plan);

/* Events of a batch that are to be read. */
typedef struct {
    unsigned count;
    TlEntry entries[TL_PAIR_BATCH_SIZE];
    TlPairEvent *events[TL_PAIR_BATCH_SIZE];
    TlEventNumber numbers[TL_PAIR_BATCH_SIZE];
} TlPairReading;

typedef struct {
    const TlPairPlan *plan;
    TlDecoder *decoder;
    size_t track;
    uint64_t rank;
    TlCursor cursor;
    TlTies ties;
    TlIdMap by_number[TL_N_SPAN_KINDS]; /* labels, plus 1 */
    TlIdMap by_hash;                    /* the same, for a namer's hashes */
    GString *text;
    TlPairReading begins, ends;
} TlPairReader;

void tl_pair_reader_init(TlPairReader *reader, const TlPairPlan *plan);
void tl_pair_reader_clear(TlPairReader *reader);

/* Goes to a rank. Functions are named anew from there, since an address may mean something else. */
void tl_pair_reader_seek(TlPairReader *reader, size_t track, uint64_t rank);

/* Moves on by at least one entry, but not beyond the rank `end`. */
void tl_pair_reader_read(TlPairReader *reader, uint64_t end, TlPairBatch *batch);
