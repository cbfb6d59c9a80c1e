#include "arch/devicetext.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_LINE = 512, LONGEST_NUMBER = 15 };

/* A line is known by words before its colon, in lower case. The first row that matches wins. */
static const struct wording {
    const char *label;
    enum ws_device_figure first;
    int count; /* numbers on the line, for consecutive figures */
} wordings[] = {
    {"major/minor", WS_DEVICE_MAJOR, 2},
    {"major revision", WS_DEVICE_MAJOR, 1},
    {"minor revision", WS_DEVICE_MINOR, 1},
    {"number of multiprocessors", WS_DEVICE_SMS, 1},
    {"multiprocessors x cores", WS_DEVICE_SMS, 1},
    {"memory clock rate", WS_DEVICE_MEMORY_MHZ, 1},
    {"clock rate", WS_DEVICE_CLOCK_MHZ, 1},
    {"clock speed", WS_DEVICE_CLOCK_MHZ, 1},
    {"memory bus width", WS_DEVICE_BUS_BITS, 1},
    {"l2 cache size", WS_DEVICE_L2_BYTES, 1},
    {"shared memory per block", WS_DEVICE_SHARED_PER_BLOCK, 1},
    {"shared memory per multiprocessor", WS_DEVICE_SHARED_PER_SM, 1},
    {"registers available per block", WS_DEVICE_REGISTERS_PER_BLOCK, 1},
    {"threads per multiprocessor", WS_DEVICE_THREADS_PER_SM, 1},
    {"threads per block", WS_DEVICE_THREADS_PER_BLOCK, 1},
    {"of a thread block", WS_DEVICE_BLOCK_X, 3},
    {"dimension of a block", WS_DEVICE_BLOCK_X, 3},
    {"of a grid", WS_DEVICE_GRID_X, 3},
};

struct line {
    char text[LONGEST_LINE];  /* single-spaced */
    char lower[LONGEST_LINE]; /* the same in lower case */
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Web pages put no-break spaces and curly quotes into a paste, so all that is not printable ASCII
 * counts as a space. */
static void tidy(const char *start, const char *end, struct line *line)
{
    size_t length = 0;

    for (; start < end && length + 1 < LONGEST_LINE; start++) {
        char c = (char)(*start > ' ' && *start <= '~' ? *start : ' ');

        if (c == ' ' && (length == 0 || line->text[length - 1] == ' '))
            continue;
        line->text[length] = c;
        line->lower[length++] = (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
    }
    line->text[length] = line->lower[length] = '\0';
}

/* The next run of digits at or after *at, or NaN. *scale becomes 10 to the power of its length. */
static double next_whole(const char **at, double *scale)
{
    double value = 0;

    *scale = 1;
    *at += strcspn(*at, "0123456789");
    if (!**at)
        return NAN;
    for (int digits = 0; is_digit(**at); ++*at) {
        if (digits++ < LONGEST_NUMBER) {
            value = 10 * value + (**at - '0');
            *scale *= 10;
        }
    }
    return value;
}

/* "1545 MHz (1.54 GHz)", "1.30 GHz" or "1296000 kilohertz" */
static double read_mhz(const char *at)
{
    double scale, value = next_whole(&at, &scale);

    if ((*at == '.' || *at == ',') && is_digit(at[1])) {
        double fraction = next_whole(&at, &scale);
        value += fraction / scale;
    }
    at += *at == ' ';
    if (*at == 'k')
        return value / 1000;
    return *at == 'g' ? value * 1000 : value;
}

static void read_figures(const char *lower, double *figures)
{
    const char *at = strstr(lower, ") multiprocessors");
    double scale;

    if (at) { /* "( 68) Multiprocessors, ( 64) CUDA Cores/MP: ..." */
        while (at > lower && *at != '(')
            at--;
        figures[WS_DEVICE_SMS] = next_whole(&at, &scale);
        return;
    }
    for (size_t i = 0; i < WS_COUNT(wordings); i++) {
        const struct wording *wording = &wordings[i];
        bool is_clock =
            wording->first == WS_DEVICE_CLOCK_MHZ || wording->first == WS_DEVICE_MEMORY_MHZ;

        at = strstr(lower, wording->label);
        at = at ? strchr(at, ':') : NULL;
        if (!at)
            continue;
        for (int n = 0; n < wording->count; n++) {
            double *figure = &figures[(int)wording->first + n];
            double value = is_clock ? read_mhz(at) : next_whole(&at, &scale);

            /* The first wins: prose after the listing may use the same words. */
            *figure = isnan(*figure) ? value : *figure;
        }
        return;
    }
}

/* The name in `Device 0: "Tesla K80"`, or NULL for any other line. Other samples' lines, such as
 * `GPU Device 0: "Tesla K80" with compute capability 3.7`, match too, and lead to no figures. */
static const char *device_name(const struct line *line)
{
    const char *at = strstr(line->lower, "device ");

    if (!at || !is_digit(at[strlen("device ")]))
        return NULL;
    at += strlen("device ");
    at += strspn(at, "0123456789 ");
    return *at == ':' ? line->text + (at + 1 - line->lower) : NULL;
}

static void start_device(struct ws_device_text *device, const char *name)
{
    name += strspn(name, " \"");

    size_t length = strcspn(name, "\"");
    while (length > 0 && name[length - 1] == ' ')
        length--;
    snprintf(device->name, sizeof device->name, "%.*s", (int)length, name);
    for (int i = 0; i < WS_DEVICE_FIGURE_COUNT; i++)
        device->figures[i] = NAN;
}

/* Only a listing that gives the compute capability counts as a device. */
static void end_device(const struct ws_device_text *current, size_t *count, size_t index,
                       struct ws_device_text *wanted)
{
    if (!isnan(current->figures[WS_DEVICE_MAJOR]) && (*count)++ == index)
        *wanted = *current;
}

size_t ws_device_text_read(const char *text, size_t size, size_t index,
                           struct ws_device_text *device)
{
    struct ws_device_text current;
    struct line line;
    size_t count = 0;

    start_device(&current, "");
    for (size_t start = 0, end; start < size; start = end + 1) {
        for (end = start; end < size && text[end] != '\n' && text[end] != '\r';)
            end++;
        tidy(text + start, text + end, &line);

        const char *name = device_name(&line);
        if (name) {
            end_device(&current, &count, index, device);
            start_device(&current, name);
        } else {
            read_figures(line.lower, current.figures);
        }
    }
    end_device(&current, &count, index, device);
    return count;
}
