/* What the stacks of a profile are made of. A function is a name in a module. A site is a place in a
 * function, and so a frame without its address. A table holds each of them once, so that pointers can be
 * compared. */
#pragma once

#include "model/record/event.h"

typedef enum {
    TL_FUNCTION_UNKNOWN,
    TL_FUNCTION_KERNEL,
    TL_FUNCTION_APPLICATION, /* also code that was made at run time, and a name without a module */
    TL_FUNCTION_LIBRARY,
    TL_FUNCTION_THREAD, /* no code: the name of a thread, as the outermost frame */
} TlFunctionKind;

/* Texts are raw bytes, and equal texts of one table are one pointer. */
typedef struct {
    const char *name;   /* without a symbol it is "[libc.so.6]" or "[unknown]" */
    const char *module; /* the file's name without its folder, or NULL */
    TlFunctionKind kind;
    bool has_symbol;
    /* These two hold once the table is sealed. */
    bool inlined;    /* at all of its sites */
    uint32_t number; /* from 0, in the order of name and module */
} TlFunction;

typedef struct {
    const TlFunction *function;
    const char *file; /* NULL, with a line of 0, if it is unknown or was not asked for */
    uint32_t line;
    bool inlined;    /* into its caller */
    uint32_t number; /* from 0, in no particular order */
} TlSite;

typedef struct TlFunctionTable TlFunctionTable;

TlFunctionTable *tl_function_table_new(void);

/* It starts with the functions of a sealed table, without their sites. They keep their numbers, and those
 * that are added come after them. */
TlFunctionTable *tl_function_table_new_after(const TlFunctionTable *earlier);
TlFunctionTable *tl_function_table_ref(TlFunctionTable *table);
void tl_function_table_unref(TlFunctionTable *table);

/* These copy the texts, and may be called from any thread. The result is valid as long as the table. */
const TlSite *tl_function_table_add(TlFunctionTable *table, const TlFrame *frame);
const TlSite *tl_function_table_add_thread(TlFunctionTable *table, const char *name);
const TlSite *tl_function_table_add_site(TlFunctionTable *table, const TlSite *of_another);

/* Numbers the functions. Nothing may be added afterwards, and the calls below need it. */
void tl_function_table_seal(TlFunctionTable *table);

/* Arrays of TlFunction and of TlSite pointers, by number. */
const GPtrArray *tl_function_table_functions(const TlFunctionTable *table);
const GPtrArray *tl_function_table_sites(const TlFunctionTable *table);

/* Name and module are what identifies a function from one profile to the next. NULL if there is none. */
const TlFunction *tl_function_table_find(const TlFunctionTable *table, const char *name, const char *module);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlFunctionTable, tl_function_table_unref)
