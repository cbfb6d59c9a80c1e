/* A test case that is a few instructions for sm_90, run as one block. */
#ifndef WS_TESTS_TRACE_ROWS_H
#define WS_TESTS_TRACE_ROWS_H

#include "walk.h"

struct row {
    const char *why, *sass;
    uint32_t threads;
    const char *args[4];
    uint64_t instructions; /* of warps; 0: not checked */
    uint64_t last_store;   /* see walk.h */
    const char *note;      /* part of one; NULL: there must be none */
};

/* Stores to the sector of the first argument that R0 names. Three instructions. */
#define STORE_AT_R0                                                                                \
    "LDC.64 R30, c[0x0][0x210]; IMAD.WIDE.U32 R30, R0, 0x20, R30; STG.E [R30.64], RZ;"

/* `walk` comes with its settings, and keeps its figures. */
void check_row(const struct row *row, struct walk *walk);

#endif
