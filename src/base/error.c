#include "base/error.h"

#include "base/print.h"

void ws_error_set(warpsim_error *err, const char *format, ...)
{
    va_list args;

    if (!err)
        return;
    va_start(args, format);
    ws_vsnprintf(err->text, sizeof err->text, format, args);
    va_end(args);
}

void ws_error_prefix(warpsim_error *err, const char *format, ...)
{
    warpsim_error prefix;
    va_list args;

    if (!err)
        return;
    va_start(args, format);
    ws_vsnprintf(prefix.text, sizeof prefix.text, format, args);
    va_end(args);

    warpsim_error cause = *err;
    ws_error_set(err, "%s: %s", prefix.text, cause.text);
}
