/* Runs the warpsim program, in a scratch folder that goes when the test ends. */
#ifndef WS_TESTS_PROGRAM_H
#define WS_TESTS_PROGRAM_H

#include "suite.h"

#include <cJSON.h>
#include <stdbool.h>
#include <string.h>

/* Valid until the next run. */
struct outcome {
    int status; /* the exit status, or 128 and the signal */
    const char *out, *err;
    const cJSON *json; /* `out` parsed, or NULL */
};

/* Each test of the case then starts in an empty folder, where "tree" leads to the source tree. */
void use_scratch_folder(TCase *tests);

/* The arguments are the formatted text's words. Single quotes keep spaces in one. */
struct outcome run_warpsim(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For the next run only. */
extern struct surroundings {
    const char *output; /* a path for standard output; "" closes it */
    size_t largest_file;
    bool terminal; /* standard error is one */
} next_run;

/* Runs that must succeed. */
const char *output_of(const char *words);
const cJSON *json_of(const char *words);

void write_text(const char *path, const char *text);
/* Both are valid until the next call of either. */
const char *read_text(const char *path);
const cJSON *read_json(const char *path);

/* By a path of keys and indices, such as "cases/0/id"; NULL or NaN where there is none. */
const cJSON *json_at(const cJSON *json, const char *path);
double number_at(const cJSON *json, const char *path);
const char *text_at(const cJSON *json, const char *path);

#define assert_status(outcome, want)                                                               \
    ck_assert_msg((outcome).status == (want), "status %d: %.1500s", (outcome).status, (outcome).err)
#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *whole = (text);                                                                \
        ck_assert_msg(whole &&strstr(whole, part), "no \"%s\" in: %.1500s", part, whole);          \
    } while (0)

#define assert_lacks(text, part)                                                                   \
    ck_assert_msg(!strstr(text, part), "\"%s\" in: %.1500s", part, text)

#endif
