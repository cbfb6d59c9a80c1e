/* Finds the known word nearest to a misspelt one. */
#ifndef WS_BASE_SUGGEST_H
#define WS_BASE_SUGGEST_H

#include <stddef.h>

/* Start from {.typed = word}, offer every candidate, then read `best`: NULL if none is near. */
struct ws_suggestion {
    const char *typed, *best;
    size_t distance;
};

void ws_suggest(struct ws_suggestion *suggestion, const char *candidate);

#endif
