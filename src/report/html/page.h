/* A page that needs no network and no script, and follows the reader's light or dark theme.
 * Write its body with ws_html(), ws_table_html() and charts. */
#ifndef WS_REPORT_HTML_PAGE_H
#define WS_REPORT_HTML_PAGE_H

#include "report/escape.h"

/* Classes "c0" to "c7" colour an element; so do "good", "bad" and "idle". */
enum { WS_COLOURS = 8 };
const char *ws_colour(size_t index);

void ws_page_begin(FILE *out, const char *title, const char *subtitle);
void ws_page_section(FILE *out, const char *heading, const char *introduction); /* or NULL */
void ws_page_end(FILE *out);

/* A headline figure. Put a row of them in <div class="cards">. */
void ws_page_card(FILE *out, const char *label, const char *value, const char *detail);
/* One entry of a legend. Put them in <p class="legend">. */
void ws_page_key(FILE *out, const char *colour, const char *label);

/* A picture in the page's colours. */
void ws_svg_begin(FILE *out, double width, double height, const char *description);
void ws_svg_end(FILE *out);
/* Stands in for the page around pictures. End it with ws_svg_end(). */
void ws_svg_file_begin(FILE *out, double width, double height);
/* `classes` may hold "middle" or "end", "muted" and "strong". */
void ws_svg_text(FILE *out, double x, double y, const char *classes, const char *text);
void ws_svg_box(FILE *out, double x, double y, double width, double height, const char *colour,
                const char *tooltip);

#endif
