/* Runs the program as a user would, in a scratch folder where "fixtures" leads to ours. */
#ifndef WS_TESTS_CLI_RUN_H
#define WS_TESTS_CLI_RUN_H

#include "suite.h"

#include <cJSON.h>
#include <stdbool.h>
#include <sys/resource.h>

/* Valid until the next run. */
struct run {
    int status;
    char *out, *err;
};

struct surroundings {
    const char *output; /* a path for standard output; "" closes it */
    const char *path;   /* the PATH */
    rlim_t largest_file;
    bool terminal; /* standard error is one */
};

void use_scratch_folder(TCase *tests);

/* Words are split at spaces, except inside single quotes. */
const struct run *run_in(const struct surroundings *surroundings, const char *words);
const struct run *run(const char *words);
/* These two demand success. The tree is valid until the next that is asked for. */
const char *text_of(const char *words);
const cJSON *json_of(const char *words);

/* `path` is like "results.0.grid.2"; the item must exist. */
const cJSON *item_at(const cJSON *root, const char *path);
double number_at(const cJSON *root, const char *path);
const char *string_at(const cJSON *root, const char *path);

void save(const char *path, const char *text);
const char *load(const char *path); /* valid until the next call */
bool has_compiler(void);

#define assert_has(text, part) ck_assert_msg(strstr(text, part), "no '%s' in: %.1500s", part, text)
#define assert_lacks(text, part) ck_assert_msg(!strstr(text, part), "'%s' in: %.1500s", part, text)

#endif
