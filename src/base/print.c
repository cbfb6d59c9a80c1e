#include "base/print.h"

#include <locale.h>
#include <stdio.h>

int ws_vsnprintf(char *out, size_t size, const char *format, va_list args)
{
    /* The C library holds this locale ready, so nothing is allocated. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), callers = uselocale(plain);
    int length = vsnprintf(out, size, format, args);

    uselocale(callers);
    if (plain)
        freelocale(plain);
    return length;
}
