#include "report/output.h"

#include "base/file.h"
#include "report/escape.h"
#include "report/memory.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

enum { LABEL_WIDTH = 12, NARROWEST_LINE = 50, WIDEST_LINE = 100 };

FILE *ws_draft_begin(struct ws_draft *draft)
{
    draft->out = ws_must(open_memstream(&draft->bytes, &draft->size));
    return draft->out;
}

warpsim_status ws_draft_save(struct ws_draft *draft, const char *path, warpsim_error *err)
{
    bool whole = !ferror(draft->out);
    warpsim_status status = WARPSIM_OK;

    fflush(stdout); /* keeps the order where the path leads to the same place */
    if (fclose(draft->out) != 0 || !whole)
        status = ws_no_memory(err);
    else if (strcmp(path, "-") == 0)
        fwrite(draft->bytes, 1, draft->size, stdout);
    else
        status = ws_write_file(path, draft->bytes, draft->size, err);
    free(draft->bytes);
    return status;
}

void ws_json_print(FILE *out, cJSON *root)
{
    char *text = ws_must(cJSON_Print(root));

    ws_put_lines(out, text);
    fputc('\n', out);
    cJSON_free(text);
    cJSON_Delete(root);
}

static size_t line_width(FILE *out)
{
    struct winsize window;

    if (ioctl(fileno(out), TIOCGWINSZ, &window) != 0 || window.ws_col == 0)
        return WIDEST_LINE;
    return WS_MAX(WS_MIN(window.ws_col, WIDEST_LINE), NARROWEST_LINE);
}

void ws_print_field(FILE *out, const char *label, const char *text)
{
    char *words = ws_must(strdup(text)), *rest;
    size_t room = line_width(out) - LABEL_WIDTH, used = 0;

    fprintf(out, "%-*s", LABEL_WIDTH, label);
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        size_t width = ws_text_width(word);

        if (used && used + 1 + width > room) {
            fprintf(out, "\n%*s", LABEL_WIDTH, "");
            used = 0;
        }
        ws_print(out, "%s%s", used ? " " : "", word);
        used += width + (used > 0);
    }
    fputc('\n', out);
    free(words);
}
