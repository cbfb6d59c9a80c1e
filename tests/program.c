#include "program.h"

#include "base/file.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORDS = 128, LARGEST_FILE = 64 << 20 };

struct file {
    char *text;
    cJSON *json;
};

struct surroundings next_run;

static char folder[PATH_MAX], program[PATH_MAX];
static struct file out, err, other;

static void enter_folder(void)
{
    const char *named = getenv("WARPSIM"), *temporary = getenv("TMPDIR");
    char tree[PATH_MAX];

    ck_assert_msg(realpath(named ? named : "build/warpsim", program), "build warpsim first");
    ck_assert(realpath(source_path("."), tree));
    snprintf(folder, sizeof folder, "%s/warpsim-test-XXXXXX", temporary ? temporary : "/tmp");
    ck_assert(mkdtemp(folder) && chdir(folder) == 0 && symlink(tree, "tree") == 0);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

static void leave_folder(void)
{
    ck_assert_int_eq(nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
}

void use_scratch_folder(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
}

static void load(struct file *file, const char *path)
{
    warpsim_error why;
    size_t size;

    free(file->text);
    cJSON_Delete(file->json);
    ck_assert_msg(ws_read_file(path, LARGEST_FILE, &file->text, &size, &why) == WARPSIM_OK, "%s",
                  why.text);
    file->json = cJSON_ParseWithOpts(file->text, NULL, 1);
}

static void split_words(char *line, char **words)
{
    for (size_t count = 0; *(line += strspn(line, " "));) {
        const char *end = *line == '\'' ? "'" : " ";
        line += *line == '\'';
        ck_assert_uint_lt(count, MOST_WORDS);
        words[count++] = line;
        line += strcspn(line, end);
        if (*line)
            *line++ = '\0';
    }
}

static void redirect(int stream, const char *path)
{
    if (!*path)
        close(stream);
    else if (dup2(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0600), stream) <
             0)
        _exit(127);
}

static void save_screen(int terminal)
{
    static char screen[1 << 14];
    size_t length = 0;

    for (ssize_t got; (got = read(terminal, screen + length, sizeof screen - 1 - length)) > 0;)
        length += (size_t)got;
    screen[length] = '\0';
    write_text(".err", screen);
    close(terminal);
}

static int run_to_end(char **words)
{
    int status, terminal = next_run.terminal ? posix_openpt(O_RDWR | O_NOCTTY) : -1;
    struct rlimit largest = {next_run.largest_file, next_run.largest_file};

    ck_assert(!next_run.terminal || (grantpt(terminal) == 0 && unlockpt(terminal) == 0));
    write_text(".out", "");

    pid_t child = fork();
    if (child == 0) {
        redirect(STDERR_FILENO, next_run.terminal ? ptsname(terminal) : ".err");
        redirect(STDOUT_FILENO, next_run.output ? next_run.output : ".out");
        if (!next_run.largest_file || setrlimit(RLIMIT_FSIZE, &largest) == 0)
            execv(program, words);
        _exit(127);
    }
    ck_assert(child > 0 && waitpid(child, &status, 0) == child);
    if (next_run.terminal)
        save_screen(terminal);
    next_run = (struct surroundings){0};
    return status;
}

struct outcome run_warpsim(const char *format, ...)
{
    char *line, *words[MOST_WORDS + 2] = {program};
    va_list args;

    va_start(args, format);
    int length = vasprintf(&line, format, args);
    va_end(args);
    ck_assert_int_ge(length, 0);
    split_words(line, words + 1);

    int status = run_to_end(words);
    free(line);

    load(&out, ".out");
    load(&err, ".err");
    /* A sanitizer ends the program with status 1, like bad input. */
    ck_assert_msg(!strstr(err.text, "Sanitizer"), "%.3000s", err.text);
    return (struct outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            out.text, err.text, out.json};
}

const char *output_of(const char *words)
{
    struct outcome run = run_warpsim("%s", words);

    assert_status(run, 0);
    return run.out;
}

const cJSON *json_of(const char *words)
{
    output_of(words);
    ck_assert_msg(cJSON_IsObject(out.json), "%s: the output is not one JSON object", words);
    return out.json;
}

void write_text(const char *path, const char *text)
{
    ck_assert_int_eq(ws_write_file(path, text, strlen(text), NULL), WARPSIM_OK);
}

const char *read_text(const char *path)
{
    load(&other, path);
    return other.text;
}

const cJSON *read_json(const char *path)
{
    load(&other, path);
    ck_assert_msg(other.json, "%s is not JSON", path);
    return other.json;
}

const cJSON *json_at(const cJSON *json, const char *path)
{
    while (json && *path) {
        int length = (int)strcspn(path, "/");
        char key[128];

        snprintf(key, sizeof key, "%.*s", length, path);
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(key, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(json, key);
        path += length + (path[length] == '/');
    }
    return json;
}

double number_at(const cJSON *json, const char *path)
{
    return cJSON_GetNumberValue(json_at(json, path));
}

const char *text_at(const cJSON *json, const char *path)
{
    return cJSON_GetStringValue(json_at(json, path));
}
