/* A break lies between two neighbouring records of a track where a loss may hold others of that track. */
#pragma once

#include "analysis/spans/spans-private.h"

typedef struct {
    int64_t time;  /* from when records may be missing */
    uint64_t rank; /* of the first record after it; UINT64_MAX if there is no break */
    bool own_cpu;  /* otherwise the thread would have had to move to the CPU that lost data */
} TlBreak;

/* It owns nothing. */
typedef struct {
    const TlSpans *spans;
    bool has_switches; /* the trace tells when a thread leaves its CPU */
} TlBreakFinder;

TlBreakFinder tl_break_finder(const TlSpans *spans);

/* The first break after the track's record of that rank. */
TlBreak tl_break_find(const TlBreakFinder *finder, TlDecoder *decoder, size_t track, uint64_t after);
