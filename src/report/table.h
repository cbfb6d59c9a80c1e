/* One table, for a terminal, a page or a spreadsheet. A zeroed table is empty and ready.
 *
 *     ws_table_column(&table, "Kernel", WS_LEFT);
 *     ws_table_cell(&table, "%s", name);          cells fill the rows from left to right
 *     ws_table_print(stdout, &table);
 */
#ifndef WS_REPORT_TABLE_H
#define WS_REPORT_TABLE_H

#include "report/memory.h"

#include <stdio.h>

enum ws_alignment { WS_LEFT, WS_RIGHT };

struct ws_table {
    struct ws_arena arena;
    struct ws_column *columns;
    size_t column_count;
    struct ws_words cells;
    int indent; /* in a terminal */
};

void ws_table_column(struct ws_table *table, const char *heading, enum ws_alignment alignment);
void ws_table_columns(struct ws_table *table, const char *const *headings, size_t count,
                      enum ws_alignment alignment);
void ws_table_cell(struct ws_table *table, const char *format, ...) WS_PRINTF(2);
void ws_table_end_row(struct ws_table *table); /* leaves the rest of a started row empty */
void ws_table_span(struct ws_table *table, const char *text); /* one cell for the rest of the row */
void ws_table_free(struct ws_table *table);

/* The first two leave out a column with nothing in it, and the headings if all are empty. */
void ws_table_print(FILE *out, const struct ws_table *table);
void ws_table_html(FILE *out, const struct ws_table *table);
void ws_table_csv(FILE *out, const struct ws_table *table);

#endif
