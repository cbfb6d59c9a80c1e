/* Whole files in and out. */
#ifndef WS_BASE_FILE_H
#define WS_BASE_FILE_H

#include "base/error.h"

/* Read at most `limit` bytes, and add a NUL that *size does not count. The caller frees *bytes. */
warpsim_status ws_read_file(const char *path, size_t limit, char **bytes, size_t *size,
                            warpsim_error *err);

/* Replace a file in one step, so that a failed or interrupted write leaves the old one whole.
 * A device or a pipe, such as /dev/stdout, is written in place. */
warpsim_status ws_write_file(const char *path, const void *bytes, size_t size, warpsim_error *err);

#endif
