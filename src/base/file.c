#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static warpsim_status too_large(const char *path, size_t limit, warpsim_error *err)
{
    return ws_fail(err, WARPSIM_EINPUT, "%s: larger than the limit of %zu KiB", path, limit >> 10);
}

static warpsim_status read_all(int fd, const char *path, size_t limit, char **bytes, size_t *size,
                               warpsim_error *err)
{
    struct stat info;

    if (fstat(fd, &info) != 0)
        return ws_fail(err, WARPSIM_EINPUT, "%s: %m", path);
    if ((uint64_t)info.st_size > limit && S_ISREG(info.st_mode))
        return too_large(path, limit, err);

    /* A pipe has no size, so the buffer may have to grow. */
    for (size_t room = 0;;) {
        if (*size == room) {
            room = WS_MIN(WS_MAX(2 * room, (size_t)info.st_size + 4096), limit + 1);
            char *grown = realloc(*bytes, room + 1);
            if (!grown)
                return ws_no_memory(err);
            *bytes = grown;
        }
        ssize_t got = read(fd, *bytes + *size, room - *size);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return ws_fail(err, WARPSIM_EINPUT, "%s: %m", path);
        *size += (size_t)WS_MAX(got, 0);
        if (*size > limit)
            return too_large(path, limit, err);
    }
    (*bytes)[*size] = '\0';
    return WARPSIM_OK;
}

warpsim_status ws_read_file(const char *path, size_t limit, char **bytes, size_t *size,
                            warpsim_error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    *bytes = NULL;
    *size = 0;
    if (fd < 0)
        return ws_fail(err, WARPSIM_EINPUT, "%s: %m", path);

    warpsim_status status = read_all(fd, path, limit, bytes, size, err);
    close(fd);
    if (status != WARPSIM_OK) {
        free(*bytes);
        *bytes = NULL;
    }
    return status;
}

static bool write_and_close(FILE *file, const void *bytes, size_t size)
{
    if (!file)
        return false;

    bool written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

static bool replace(const char *path, const struct stat *old, const void *bytes, size_t size)
{
    char *partial;

    if (asprintf(&partial, "%s.%d.partial", path, (int)gettid()) < 0)
        return false;

    bool replaced = write_and_close(fopen(partial, "we"), bytes, size) &&
                    (!old || chmod(partial, old->st_mode & 0777) == 0) &&
                    rename(partial, path) == 0;
    int cause = errno;
    if (!replaced)
        unlink(partial);
    free(partial);
    errno = cause;
    return replaced;
}

warpsim_status ws_write_file(const char *path, const void *bytes, size_t size, warpsim_error *err)
{
    struct stat old;
    char *target = NULL;
    bool written;

    if (stat(path, &old) != 0) {
        written = replace(path, NULL, bytes, size);
    } else if (S_ISREG(old.st_mode)) {
        target = realpath(path, NULL); /* a link stays a link */
        written = target && replace(target, &old, bytes, size);
    } else {
        written = write_and_close(fopen(path, "we"), bytes, size);
    }
    warpsim_status status =
        written ? WARPSIM_OK : ws_fail(err, WARPSIM_EINPUT, "cannot write %s: %m", path);
    free(target);
    return status;
}
