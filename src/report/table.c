#include "report/table.h"

#include "report/escape.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>

/* A longer cell pushes its own row along, rather than widening every row. */
enum { WIDEST_COLUMN = 60, GAP = 2 };

static const char covered[] = ""; /* by its address, a cell that one to its left spans */

struct ws_column {
    const char *heading;
    enum ws_alignment alignment;
    size_t width; /* of its cells */
};

void ws_table_column(struct ws_table *table, const char *heading, enum ws_alignment alignment)
{
    struct ws_column column = {ws_format(&table->arena, "%s", heading), alignment, 0};

    WS_APPEND(&table->arena, table->columns, table->column_count, column);
}

void ws_table_columns(struct ws_table *table, const char *const *headings, size_t count,
                      enum ws_alignment alignment)
{
    for (size_t i = 0; i < count; i++)
        ws_table_column(table, headings[i], alignment);
}

void ws_table_cell(struct ws_table *table, const char *format, ...)
{
    struct ws_column *column = &table->columns[table->cells.count % table->column_count];
    va_list args;
    char *text;

    va_start(args, format);
    text = ws_must(vasprintf(&text, format, args) < 0 ? NULL : text);
    va_end(args);

    size_t width = WS_MIN(ws_text_width(text), WIDEST_COLUMN);
    column->width = WS_MAX(column->width, width);
    ws_words_add(&table->arena, &table->cells, ws_format(&table->arena, "%s", text));
    free(text);
}

void ws_table_end_row(struct ws_table *table)
{
    while (table->cells.count % table->column_count)
        ws_words_add(&table->arena, &table->cells, "");
}

void ws_table_span(struct ws_table *table, const char *text)
{
    ws_words_add(&table->arena, &table->cells, ws_format(&table->arena, "%s", text));
    while (table->cells.count % table->column_count)
        ws_words_add(&table->arena, &table->cells, covered);
}

void ws_table_free(struct ws_table *table)
{
    ws_arena_free(&table->arena);
    *table = (struct ws_table){0};
}

/* Row 0 holds the headings. */
static const char *cell(const struct ws_table *table, size_t row, size_t column)
{
    return row ? table->cells.items[(row - 1) * table->column_count + column]
               : table->columns[column].heading;
}

static bool spans(const struct ws_table *table, size_t row, size_t column)
{
    return column + 1 < table->column_count && cell(table, row, column + 1) == covered &&
           cell(table, row, column) != covered;
}

static size_t first_row(const struct ws_table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (*table->columns[i].heading)
            return 0;
    return 1;
}

static size_t last_row(const struct ws_table *table)
{
    return table->cells.count / table->column_count;
}

static void print_row(FILE *out, const struct ws_table *table, size_t row)
{
    int spaces = table->indent; /* owed, so that no line ends in any */

    for (size_t i = 0; i < table->column_count; i++) {
        const struct ws_column *column = &table->columns[i];
        const char *text = cell(table, row, i);

        if (!column->width && !spans(table, row, i))
            continue;
        int width = (int)WS_MAX(column->width, ws_text_width(column->heading));
        int padding = WS_MAX(width - (int)ws_text_width(text), 0);
        int before = column->alignment == WS_RIGHT ? padding : 0;
        spaces += before;
        if (*text) {
            fprintf(out, "%*s", spaces, "");
            ws_print(out, "%s", text);
            spaces = 0;
        }
        spaces += padding - before + GAP;
    }
    fputc('\n', out);
}

void ws_table_print(FILE *out, const struct ws_table *table)
{
    for (size_t row = first_row(table); table->cells.count && row <= last_row(table); row++)
        print_row(out, table, row);
}

void ws_table_html(FILE *out, const struct ws_table *table)
{
    fputs("<div class=\"scroll\"><table>\n", out);
    for (size_t row = first_row(table); row <= last_row(table); row++) {
        const char *tag = row ? "td" : "th";

        fputs("<tr>", out);
        for (size_t i = 0; i < table->column_count; i++) {
            bool right = table->columns[i].alignment == WS_RIGHT;

            if (spans(table, row, i)) {
                ws_html(out, "<td colspan=\"%zu\" class=\"muted\">%s</td>", table->column_count - i,
                        cell(table, row, i));
                break;
            }
            if (!table->columns[i].width)
                continue;
            fprintf(out, "<%s%s>", tag, right ? " class=\"number\"" : "");
            ws_html(out, "%s</%s>", cell(table, row, i), tag);
        }
        fputs("</tr>\n", out);
    }
    fputs("</table></div>\n", out);
}

void ws_table_csv(FILE *out, const struct ws_table *table)
{
    for (size_t row = 0; row <= last_row(table); row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            ws_put_csv_field(out, cell(table, row, i));
            fputc(i + 1 < table->column_count ? ',' : '\n', out);
        }
    }
}
