/* Formatting that the caller's locale has no say in. */
#ifndef WS_BASE_PRINT_H
#define WS_BASE_PRINT_H

#include <stdarg.h>
#include <stddef.h>

/* vsnprintf, in the C locale. */
int ws_vsnprintf(char *out, size_t size, const char *format, va_list args)
    __attribute__((format(printf, 3, 0)));

#endif
