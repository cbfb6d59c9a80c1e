#include "base/notes.h"

#include "base/print.h"

#include <string.h>

void ws_note(struct ws_notes *notes, const char *format, ...)
{
    char text[1024];
    va_list args;

    va_start(args, format);
    ws_vsnprintf(text, sizeof text, format, args);
    va_end(args);

    for (size_t i = 0; i < notes->count; i++)
        if (strcmp(notes->texts[i], text) == 0)
            return;
    if (notes->count == WS_MAX_NOTES) {
        notes->texts[WS_MAX_NOTES - 1] = "More was assumed than this list holds.";
        return;
    }
    const char *copy = ws_arena_strndup(&notes->arena, text, strlen(text));
    if (copy)
        notes->texts[notes->count++] = copy;
    else
        notes->out_of_memory = true;
}

void ws_notes_free(struct ws_notes *notes)
{
    ws_arena_free(&notes->arena);
    *notes = (struct ws_notes){0};
}
