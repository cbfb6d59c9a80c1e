/* What a prediction assumed, in words, each said once. A zeroed list is empty and ready. */
#ifndef WS_BASE_NOTES_H
#define WS_BASE_NOTES_H

#include "base/arena.h"

#include <stdbool.h>

enum { WS_MAX_NOTES = 32 };

struct ws_notes {
    struct ws_arena arena;
    const char *texts[WS_MAX_NOTES]; /* when it overflows, the last says that there are more */
    size_t count;
    bool out_of_memory; /* sticky, so that callers check once */
};

void ws_note(struct ws_notes *notes, const char *format, ...) WS_PRINTF(2);
void ws_notes_free(struct ws_notes *notes);

#endif
