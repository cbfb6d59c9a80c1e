#include "validate/statistics.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

void ws_sort(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
}

double ws_median(double *values, size_t count)
{
    ws_sort(values, count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

double ws_round_digits(double value, int digits)
{
    if (value == 0 || !isfinite(value))
        return value;

    /* Positive powers of ten are exact, so the result prints without a tail of digits. */
    int shift = digits - 1 - (int)floor(log10(fabs(value)));
    double scale = pow(10, abs(shift));
    return shift >= 0 ? round(value * scale) / scale : round(value / scale) * scale;
}
