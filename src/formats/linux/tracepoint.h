/* The layout of a Linux tracepoint, and reading its fields from a payload. Once parsed, it may be used from
 * any thread. */
#pragma once

#include "base/arena.h"
#include "base/reader.h"
#include "formats/linux/task-state.h"

typedef enum {
    TL_LINUX_SHAPE_NUMBER, /* of 1, 2, 4 or 8 bytes */
    TL_LINUX_SHAPE_TEXT,
    TL_LINUX_SHAPE_LIST,
} TlLinuxShape;

typedef enum {
    TL_LINUX_FIELD_FIXED,    /* a size of 0 reaches to the end of the payload */
    TL_LINUX_FIELD_DYNAMIC,  /* __data_loc: the field holds an offset and a length */
    TL_LINUX_FIELD_RELATIVE, /* __rel_loc: that offset counts from the field's end */
} TlLinuxFieldLocation;

typedef struct {
    const char *name;
    uint32_t offset, size;
    uint8_t shape;    /* a TlLinuxShape */
    uint8_t location; /* a TlLinuxFieldLocation */
    uint8_t item_size;
    bool is_signed;
    bool is_pointer;
    bool is_code; /* the print format shows it as a symbol */
} TlLinuxField;

typedef struct TlLinuxPrintFormat TlLinuxPrintFormat;

typedef struct {
    const char *system, *name;
    TlLinuxField *fields; /* the common ones first */
    size_t n_fields, n_common_fields;
    const TlLinuxPrintFormat *print_format; /* NULL if it calls into the kernel, or is malformed */
    const TlLinuxField *own_name;           /* the name of the thread that hit it, or NULL */
    TlTaskStates task_states;               /* if it has a `prev_state` */
    bool big_endian;
} TlLinuxTracepoint;

/* What a format needs to know of the kernel that wrote it. */
typedef struct {
    bool big_endian;
    unsigned long_size;
    const struct TlLinuxKernelString *strings; /* by address */
    size_t n_strings;
} TlLinuxKernel;

typedef struct TlLinuxKernelString {
    uint64_t address;
    const char *text;
} TlLinuxKernelString;

int tl_linux_kernel_string_compare(const void *left, const void *right);

/* The constant string at that address, or NULL. */
const char *tl_linux_kernel_string(const TlLinuxKernel *kernel, uint64_t address);

/* NULL if there is none. Borrowed. */
TlLinuxField *tl_linux_tracepoint_field(const TlLinuxTracepoint *tracepoint, const char *name);
/* NULL unless there is such a field and it is a number. */
const TlLinuxField *tl_linux_tracepoint_number_field(const TlLinuxTracepoint *tracepoint, const char *name);

/* 0 for a size that no integer has. */
static inline uint64_t tl_linux_peek_number(const uint8_t *at, size_t size, bool big_endian)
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
static inline int64_t tl_linux_sign_extend(uint64_t number, unsigned size)
{
    unsigned shift = 64 - 8 * size;
    return (int64_t)(number << shift) >> shift;
}

/* Not sign-extended; 0 if the payload is too short. */
static inline uint64_t tl_linux_field_number(const TlLinuxField *field, TlBytes payload, bool big_endian)
{
    return tl_bytes_has(payload, field->offset, field->size)
               ? tl_linux_peek_number(payload.data + field->offset, field->size, big_endian)
               : 0;
}

/* As much of the field's content as lies inside the payload. */
static inline TlBytes tl_linux_field_bytes(const TlLinuxField *field, TlBytes payload, bool big_endian)
{
    if (field->location == TL_LINUX_FIELD_FIXED)
        return tl_bytes_clip(payload, field->offset, field->size ? field->size : UINT64_MAX);
    uint64_t location = tl_linux_field_number(field, payload, big_endian);
    uint64_t base = field->location == TL_LINUX_FIELD_RELATIVE ? (uint64_t)field->offset + field->size : 0;
    /* Before Linux 2.6.32 the field had two bytes, and no length. */
    return tl_bytes_clip(payload, base + (location & 0xffff), field->size == 2 ? UINT64_MAX : location >> 16);
}
