#include "report/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *ws_must(void *memory)
{
    if (!memory) {
        fputs("warpsim: out of memory\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return memory;
}

void *ws_grow(struct ws_arena *arena, void *items, size_t count, size_t size)
{
    if (count & (count - 1)) /* arrays are full only at powers of two */
        return items;

    void *grown = ws_must(ws_arena_alloc(arena, count ? 2 * count : 1, size));
    return count ? memcpy(grown, items, count * size) : grown;
}

void ws_words_add(struct ws_arena *arena, struct ws_words *words, const char *word)
{
    WS_APPEND(arena, words->items, words->count, word);
}

void ws_words_add_once(struct ws_arena *arena, struct ws_words *words, const char *word)
{
    for (size_t i = 0; i < words->count; i++)
        if (strcmp(words->items[i], word) == 0)
            return;
    ws_words_add(arena, words, word);
}

const char *ws_words_last(const struct ws_words *words)
{
    return words->count ? words->items[words->count - 1] : NULL;
}

const char *ws_words_join(struct ws_arena *arena, const struct ws_words *words,
                          const char *separator, const char *last_separator)
{
    size_t size = strlen(last_separator) + 1;

    for (size_t i = 0; i < words->count; i++)
        size += strlen(words->items[i]) + strlen(separator);

    char *joined = WS_MAKE(arena, char, size), *end = joined;
    for (size_t i = 0; i < words->count; i++) {
        if (i > 0)
            end = stpcpy(end, i + 1 == words->count ? last_separator : separator);
        end = stpcpy(end, words->items[i]);
    }
    return joined;
}

char *ws_trimmed(struct ws_arena *arena, const char *text, size_t length)
{
    for (; length && isspace((unsigned char)*text); length--)
        text++;
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return ws_must(ws_arena_strndup(arena, text, length));
}

const char *ws_shortened(struct ws_arena *arena, const char *text, size_t most)
{
    if (strlen(text) <= most + 3)
        return text;
    while (most && (text[most] & 0xc0) == 0x80) /* inside a character */
        most--;
    return ws_format(arena, "%.*s...", (int)most, text);
}
