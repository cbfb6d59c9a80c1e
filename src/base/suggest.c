#include "base/suggest.h"

#include "base/error.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_WORD = 96 };

static int same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Edits between two words; swapping neighbours counts as one. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][LONGEST_WORD + 1] = {{0}};

    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];

        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = WS_MIN(above[j], row[j - 1]) + 1;
            row[j] = WS_MIN(row[j], above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                row[j] = WS_MIN(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void ws_suggest(struct ws_suggestion *suggestion, const char *candidate)
{
    size_t typed_length = strlen(suggestion->typed), length = strlen(candidate);

    if (typed_length > LONGEST_WORD || length > LONGEST_WORD)
        return;

    size_t distance = edit_distance(suggestion->typed, typed_length, candidate, length);
    if (distance <= 1 + typed_length / 4 &&
        (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
