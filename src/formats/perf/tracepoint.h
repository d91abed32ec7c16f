/* A tracepoint's format, ready for reading payloads from any thread. */
#pragma once

#include "base/arena.h"
#include "base/reader.h"

typedef enum {
    TL_PERF_SHAPE_NUMBER, /* of 1, 2, 4 or 8 bytes */
    TL_PERF_SHAPE_TEXT,
    TL_PERF_SHAPE_LIST,
} TlPerfShape;

typedef enum {
    TL_PERF_PLACE_FIXED,    /* a size of 0 reaches to the end of the payload */
    TL_PERF_PLACE_DYNAMIC,  /* __data_loc: the field holds an offset and a length */
    TL_PERF_PLACE_RELATIVE, /* __rel_loc: that offset counts from the field's end */
} TlPerfPlace;

typedef struct {
    const char *name;
    uint32_t offset, size;
    uint8_t shape; /* a TlPerfShape */
    uint8_t place; /* a TlPerfPlace */
    uint8_t item_size;
    bool is_signed;
    bool is_pointer;
    bool is_code; /* the print format shows it as a symbol */
} TlPerfField;

typedef struct TlPerfPrintFormat TlPerfPrintFormat;

typedef struct {
    const char *system, *name;
    TlPerfField *fields; /* the common ones first */
    size_t n_fields, n_common_fields;
    const TlPerfPrintFormat *print_format; /* NULL if it calls into the kernel, or is malformed */
    const TlPerfField *own_name;           /* the name of the thread that hit it, or NULL */
    unsigned taken_names;                  /* TL_PERF_SAMPLE_IP, _ADDR and _PERIOD, if fields are called so */
} TlPerfTracepoint;

/* What a format needs to know of the kernel that wrote it. */
typedef struct {
    bool big_endian;
    unsigned long_size;
    const struct TlPerfKernelString *strings; /* by address */
    size_t n_strings;
} TlPerfKernel;

typedef struct TlPerfKernelString {
    uint64_t address;
    const char *text;
} TlPerfKernelString;

int tl_perf_kernel_string_compare(const void *left, const void *right);

/* NULL if the text is malformed. The result lives in `arena`, and `kernel` must live as long. */
const TlPerfTracepoint *tl_perf_tracepoint_parse(const char *system, TlBytes text, const TlPerfKernel *kernel,
                                                 TlArena *arena);

/* NULL if there is none. */
TlPerfField *tl_perf_tracepoint_field(const TlPerfTracepoint *tracepoint, const char *name);

/* 0 for a size that no integer has. */
static inline uint64_t tl_perf_peek_number(const uint8_t *at, size_t size, bool big_endian)
{
    switch (size) {
    case 1:
        return *at;
    case 2:
        return tl_peek_u16(at, big_endian);
    case 4:
        return tl_peek_u32(at, big_endian);
    case 8:
        return tl_peek_u64(at, big_endian);
    default:
        return 0;
    }
}

/* `size` is from 1 to 8 bytes. */
static inline int64_t tl_perf_sign_extend(uint64_t number, unsigned size)
{
    unsigned shift = 64 - 8 * size;
    return (int64_t)(number << shift) >> shift;
}

/* Not sign-extended; 0 if the payload is too short. */
static inline uint64_t tl_perf_field_number(const TlPerfField *field, TlBytes payload, bool big_endian)
{
    return tl_bytes_has(payload, field->offset, field->size)
               ? tl_perf_peek_number(payload.data + field->offset, field->size, big_endian)
               : 0;
}

/* As much of the field's content as lies inside the payload. */
static inline TlBytes tl_perf_field_bytes(const TlPerfField *field, TlBytes payload, bool big_endian)
{
    if (field->place == TL_PERF_PLACE_FIXED)
        return tl_bytes_clip(payload, field->offset, field->size ? field->size : UINT64_MAX);
    uint64_t location = tl_perf_field_number(field, payload, big_endian);
    uint64_t base = field->place == TL_PERF_PLACE_RELATIVE ? (uint64_t)field->offset + field->size : 0;
    /* Before Linux 2.6.32 the field had two bytes, and no length. */
    return tl_bytes_clip(payload, base + (location & 0xffff), field->size == 2 ? UINT64_MAX : location >> 16);
}
