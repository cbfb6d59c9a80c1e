/* Printing that keeps users' text from acting as markup, a formula or a terminal command. */
#ifndef WS_REPORT_ESCAPE_H
#define WS_REPORT_ESCAPE_H

#include "base/error.h"

#include <stdio.h>

/* Like fprintf, but the text of each %s is escaped: for HTML and SVG, and for a terminal. They
 * take %s and %% with no width, and %d, %u, %x, %zu, %f and %g with any but '*'. */
void ws_html(FILE *out, const char *format, ...) WS_PRINTF(2);
void ws_print(FILE *out, const char *format, ...) WS_PRINTF(2);

/* For a terminal too, but line breaks and tabs are kept. Stray bytes become '?'. */
void ws_put_lines(FILE *out, const char *text);
void ws_put_csv_field(FILE *out, const char *text);

/* Characters, not bytes. */
size_t ws_text_width(const char *text);

#endif
