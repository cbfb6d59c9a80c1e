/* Arguments as users write them: scalars, buffers and structs. docs/launch.md has the grammar. */
#ifndef WS_TRACE_ARGS_H
#define WS_TRACE_ARGS_H

#include "base/arena.h"

#include <stdbool.h>

enum ws_number_kind { WS_SIGNED, WS_UNSIGNED, WS_REAL };

struct ws_type {
    const char *name;
    enum ws_number_kind kind;
    uint8_t bytes;
    uint8_t fraction_bits; /* of a real */
    const char *numpy;     /* as a .npy header writes it, after the byte order */
};

/* Letter case is ignored. */
warpsim_status ws_type_find(const char *name, size_t length, const struct ws_type **out,
                            warpsim_error *err);
/* The nearest value of a real type. */
uint64_t ws_real_bits(const struct ws_type *type, double value);

enum ws_fill {
    WS_FILL_RANDOM, /* uniform below `real` or `integer` */
    WS_FILL_IOTA,   /* element i is i times `real` or `integer` */
    WS_FILL_BYTES   /* `data`, then zeros */
};

/* A buffer's contents are a function of the index, so its size costs nothing. */
struct ws_buffer {
    warpsim_buffer_info info;
    const struct ws_type *type;
    enum ws_fill fill;
    double real;
    uint64_t integer;
    uint64_t seed; /* tells one random buffer from another */
    const uint8_t *data;
    uint64_t data_bytes;
};

/* A random buffer of `count` elements whose contents count as not given. */
warpsim_status ws_buffer_init(struct ws_buffer *buffer, const struct ws_type *type, uint64_t count,
                              warpsim_error *err);

/* A buffer whose address belongs at `offset` in an argument. */
struct ws_pointer {
    struct ws_pointer *next;
    uint32_t offset;
    struct ws_buffer buffer;
};

/* One argument, laid out as C would. It never changes once made, so copies of a launch share it. */
struct ws_argument {
    _Atomic unsigned references;
    struct ws_arena arena;
    struct ws_mapping *mappings; /* the files that its buffers read */
    const char *text;            /* for messages */
    const char *symbol;          /* the variable that it fills, or NULL */
    bool bare;                   /* a number with no type: `text` is all there is */
    bool is_buffer;              /* one pointer and no struct */
    uint32_t size, alignment;
    uint8_t *bytes; /* with zeros for pointers */
    struct ws_pointer *pointers;
};

warpsim_status ws_argument_parse(const char *text, struct ws_argument **out, warpsim_error *err);
warpsim_status ws_argument_from_bytes(const void *bytes, size_t size, struct ws_argument **out,
                                      warpsim_error *err);
/* `data` is borrowed; NULL means that the contents are not given. */
warpsim_status ws_argument_from_buffer(const char *type, uint64_t count, const void *data,
                                       struct ws_argument **out, warpsim_error *err);
/* Write a bare number as a value of `size` bytes, where that makes its type plain. */
warpsim_status ws_argument_settle(const struct ws_argument *bare, uint64_t size, uint8_t *out,
                                  warpsim_error *err);
struct ws_argument *ws_argument_share(struct ws_argument *argument);
void ws_argument_release(struct ws_argument *argument);

#endif
