/* Where reports go. The program checks standard output for errors once, as it ends. */
#ifndef WS_REPORT_OUTPUT_H
#define WS_REPORT_OUTPUT_H

#include "base/error.h"

#include <cJSON.h>
#include <stdio.h>

/* A file that is written in memory, then saved whole or not at all. */
struct ws_draft {
    FILE *out;
    char *bytes;
    size_t size;
};

FILE *ws_draft_begin(struct ws_draft *draft);
/* Releases the draft, even if it fails. A path of "-" is standard output. */
warpsim_status ws_draft_save(struct ws_draft *draft, const char *path, warpsim_error *err);

/* Print the tree as valid UTF-8, and delete it. In the program, cJSON's allocations never fail. */
void ws_json_print(FILE *out, cJSON *root);

/* "Label      text", wrapped to the terminal. The label may be empty. */
void ws_print_field(FILE *out, const char *label, const char *text);

#endif
