/* Whole files in and out. Each test runs in a directory of its own. */
#include "base/file.h"
#include "suite.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static char directory[32];

static void enter_directory(void)
{
    snprintf(directory, sizeof directory, "/tmp/warpsim-file-XXXXXX");
    ck_assert(mkdtemp(directory) && chdir(directory) == 0);
    ck_assert_int_eq(ws_write_file("file", "old", 3, NULL), WARPSIM_OK);
}

/* Fails if a write left a partial file behind. */
static void leave_directory(void)
{
    ck_assert(unlink("file") == 0 && chdir("/") == 0 && rmdir(directory) == 0);
}

static void assert_holds(const char *path, const char *text)
{
    char *bytes;
    size_t size;

    ck_assert_int_eq(ws_read_file(path, strlen(text), &bytes, &size, NULL), WARPSIM_OK);
    ck_assert_int_eq(size, strlen(text));
    ck_assert_str_eq(bytes, text);
    free(bytes);
}

START_TEST(replacing_keeps_links_and_permissions)
{
    struct stat info;

    ck_assert(chmod("file", 0600) == 0 && symlink("file", "link") == 0);
    ck_assert_int_eq(ws_write_file("link", "newer", 5, NULL), WARPSIM_OK);
    assert_holds("file", "newer");
    ck_assert(stat("file", &info) == 0 && (info.st_mode & 0777) == 0600);
    ck_assert_int_eq(unlink("link"), 0);
}
END_TEST

START_TEST(a_failed_write_keeps_the_old_file)
{
    static const char large[1 << 20];
    struct rlimit before, small;
    warpsim_error err;

    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &before), 0);
    small = (struct rlimit){sizeof large / 2, before.rlim_max};
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &small);
    warpsim_status status = ws_write_file("file", large, sizeof large, &err);
    setrlimit(RLIMIT_FSIZE, &before);

    ck_assert_int_eq(status, WARPSIM_EINPUT);
    ck_assert_str_eq(err.text, "cannot write file: File too large");
    assert_holds("file", "old");
}
END_TEST

START_TEST(a_pipe_is_written_in_place_and_read_to_its_end)
{
    char path[32], text[10000] = {0};
    int ends[2];

    memset(text, 'x', sizeof text - 1);
    ck_assert_int_eq(pipe(ends), 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    ck_assert_int_eq(ws_write_file(path, text, strlen(text), NULL), WARPSIM_OK);
    close(ends[1]);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    assert_holds(path, text);
    close(ends[0]);
}
END_TEST

static const struct {
    const char *path;
    size_t limit;
    const char *message;
} unreadable[] = {
    {"absent", 9, "absent: No such file or directory"},
    {".", 1 << 20, ".: Is a directory"},
    {"file", 2, "file: larger than the limit of 0 KiB"},
    {"/dev/zero", 65536, "/dev/zero: larger than the limit of 64 KiB"},
};

START_TEST(a_failed_read_names_the_file_and_the_cause)
{
    warpsim_error err;
    char *bytes;
    size_t size;

    ck_assert_int_eq(ws_read_file(unreadable[_i].path, unreadable[_i].limit, &bytes, &size, &err),
                     WARPSIM_EINPUT);
    ck_assert_ptr_null(bytes);
    ck_assert_str_eq(err.text, unreadable[_i].message);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_directory, leave_directory);
    tcase_add_test(tests, replacing_keeps_links_and_permissions);
    tcase_add_test(tests, a_failed_write_keeps_the_old_file);
    tcase_add_test(tests, a_pipe_is_written_in_place_and_read_to_its_end);
    ADD_ROWS(tests, a_failed_read_names_the_file_and_the_cause, unreadable);
}
