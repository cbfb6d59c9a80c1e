#ifndef WS_VALIDATE_STATISTICS_H
#define WS_VALIDATE_STATISTICS_H

#include <stddef.h>

void ws_sort(double *values, size_t count);

/* Of at least one value. Leaves them sorted. */
double ws_median(double *values, size_t count);

/* To so many significant digits. */
double ws_round_digits(double value, int digits);

#endif
