#include "cli/run.h"

#include "base/file.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORDS = 80, LARGEST_OUTPUT = 64 << 20 };

static char program[PATH_MAX], scratch[PATH_MAX];

static void enter_scratch(void)
{
    char tests[PATH_MAX];
    const char *given = getenv("WARPSIM");

    ck_assert(realpath(given ? given : "build/warpsim", program));
    ck_assert(realpath(source_path("tests"), tests));
    ck_assert(mkdtemp(strcpy(scratch, "/tmp/warpsim-test-XXXXXX"))); // NOLINT: a constant that fits
    ck_assert(chdir(scratch) == 0 && symlink(tests, "tests") == 0 &&
              symlink("tests/fixtures", "fixtures") == 0);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    return remove(path);
}

static void leave_scratch(void)
{
    ck_assert_int_eq(nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

void use_scratch_folder(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
}

static void reload(const char *path, char **text)
{
    size_t size;

    free(*text);
    ck_assert_msg(ws_read_file(path, LARGEST_OUTPUT, text, &size, NULL) == WARPSIM_OK, "%s", path);
}

const char *load(const char *path)
{
    static char *text;

    reload(path, &text);
    return text;
}

void save(const char *path, const char *text)
{
    ck_assert_int_eq(ws_write_file(path, text, strlen(text), NULL), WARPSIM_OK);
}

static void redirect(int stream, const char *path)
{
    if (!*path)
        close(stream);
    else if (dup2(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0600), stream) <
             0)
        _exit(127);
}

static void become_program(const struct surroundings *surroundings, const char *errors,
                           const char *words)
{
    char *argv[MOST_WORDS] = {program}, *rest = strdup(words);

    for (size_t count = 1; rest && *rest && count + 1 < MOST_WORDS; count++) {
        bool quoted = *rest == '\'';

        rest += quoted;
        argv[count] = strsep(&rest, quoted ? "'" : " ");
        rest += rest && *rest == ' ';
    }
    redirect(STDERR_FILENO, errors);
    redirect(STDOUT_FILENO, surroundings->output ? surroundings->output : ".out");
    if (surroundings->path)
        setenv("PATH", surroundings->path, 1);
    if (surroundings->largest_file)
        setrlimit(RLIMIT_FSIZE,
                  &(struct rlimit){surroundings->largest_file, surroundings->largest_file});
    execv(program, argv);
    _exit(127);
}

static void save_screen(int terminal)
{
    static char screen[1 << 14];
    size_t length = 0;

    for (ssize_t got; (got = read(terminal, screen + length, sizeof screen - 1 - length)) > 0;)
        length += (size_t)got;
    screen[length] = '\0';
    save(".err", screen);
    close(terminal);
}

const struct run *run_in(const struct surroundings *surroundings, const char *words)
{
    static struct run last;
    int status, terminal = surroundings->terminal ? posix_openpt(O_RDWR | O_NOCTTY) : -1;

    ck_assert(!surroundings->terminal || (grantpt(terminal) == 0 && unlockpt(terminal) == 0));
    save(".out", "");

    pid_t child = fork();
    if (child == 0)
        become_program(surroundings, terminal >= 0 ? ptsname(terminal) : ".err", words);
    ck_assert(child > 0 && waitpid(child, &status, 0) == child);
    if (terminal >= 0)
        save_screen(terminal);
    reload(".out", &last.out);
    reload(".err", &last.err);
    ck_assert_msg(WIFEXITED(status) && !strstr(last.err, "Sanitizer"), "%s: crashed: %.1500s",
                  words, last.err);
    last.status = WEXITSTATUS(status);
    return &last;
}

const struct run *run(const char *words)
{
    return run_in(&(struct surroundings){0}, words);
}

const char *text_of(const char *words)
{
    const struct run *done = run(words);

    ck_assert_msg(done->status == 0, "%s: exit %d: %.1500s", words, done->status, done->err);
    return done->out;
}

const cJSON *json_of(const char *words)
{
    static cJSON *root;

    cJSON_Delete(root);
    root = cJSON_ParseWithOpts(text_of(words), NULL, true);
    ck_assert_msg(cJSON_IsObject(root), "%s: the output is not one JSON object", words);
    return root;
}

const cJSON *item_at(const cJSON *root, const char *path)
{
    char copy[128], *rest = copy;

    snprintf(copy, sizeof copy, "%s", path);
    for (const char *key; root && (key = strsep(&rest, "."));)
        root = cJSON_IsArray(root) ? cJSON_GetArrayItem(root, (int)strtol(key, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(root, key);
    ck_assert_msg(root, "no %s", path);
    return root;
}

double number_at(const cJSON *root, const char *path)
{
    ck_assert_msg(cJSON_IsNumber(item_at(root, path)), "%s is no number", path);
    return item_at(root, path)->valuedouble;
}

const char *string_at(const cJSON *root, const char *path)
{
    ck_assert_msg(cJSON_IsString(item_at(root, path)), "%s is no string", path);
    return item_at(root, path)->valuestring;
}

bool has_compiler(void)
{
    char version[256];

    return warpsim_toolkit_version(version, sizeof version, NULL) == WARPSIM_OK;
}
