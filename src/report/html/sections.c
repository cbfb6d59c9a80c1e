#include "report/html/sections.h"

#include <math.h>
#include <string.h>

void ws_list_section(FILE *out, const char *heading, const struct ws_words *items)
{
    if (!items->count)
        return;
    ws_page_section(out, heading, NULL);
    fputs("<ul>\n", out);
    for (size_t i = 0; i < items->count; i++)
        ws_html(out, "<li>%s</li>\n", items->items[i]);
    fputs("</ul>\n", out);
}

void ws_bar_cell(FILE *out, double share, const char *colour)
{
    fputs("<td class=\"track\">", out);
    if (share > 0)
        ws_html(out, "<div class=\"bar %s\" style=\"width:%.1f%%\"></div>", colour,
                100 * fmin(share, 1));
    fputs("</td>", out);
}

const char *ws_stall_colour(const warpsim_result *result, const char *stall)
{
    const warpsim_share *known;
    size_t rank = 0;

    if (!stall || strcmp(stall, "selected") == 0)
        return "good";
    for (size_t i = 0; (known = warpsim_result_stall(result, i)); i++) {
        if (strcmp(known->name, stall) == 0)
            break;
        rank += strcmp(known->name, "selected") != 0;
    }
    return ws_colour(WS_MIN(rank, WS_COLOURS - 1));
}
