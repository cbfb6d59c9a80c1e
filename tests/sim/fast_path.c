/* The fast path against --exact, on seeded random descriptions. */
#include "base/error.h"
#include "base/hash.h"
#include "sim/predict.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CASES = 60, EXACT_INSTRUCTIONS = 1500000 };

struct writer {
    FILE *text;
    uint64_t seed;
    bool barriers, shared, global;
};

static unsigned below(struct writer *writer, unsigned limit)
{
    return (unsigned)(ws_hash(writer->seed++) % limit);
}

static void write_step(struct writer *writer, bool whole_block)
{
    static const char *const operations[] = {"ffma",  "ffma",  "fadd", "imad", "iadd",
                                             "logic", "shift", "dfma", "rsqrt"};
    unsigned kind = below(writer, 10), from = below(writer, 4), to = below(writer, 4);
    const char *operation = operations[below(writer, WS_COUNT(operations))];
    char value = operation[0] == 'd' ? 'd' : 'v';

    if (kind == 0 && writer->barriers && whole_block)
        fputs("{\"op\": \"barrier\"}", writer->text);
    else if (kind == 1 && writer->shared)
        fprintf(writer->text,
                "{\"op\": \"load\", \"buffer\": \"shared\", \"index\": \"lane * %u\", \"out\": "
                "\"v%u\"}",
                1 + below(writer, 4), to);
    else if (kind == 2 && writer->global)
        fprintf(writer->text,
                "{\"op\": \"load\", \"buffer\": \"x\", \"index\": \"i * grid_threads + global\", "
                "\"out\": \"v%u\"}",
                to);
    else
        fprintf(writer->text, "{\"op\": \"%s\", \"in\": [\"%c%u\"], \"out\": \"%c%u\"}", operation,
                value, from, value, to);
}

/* Each returns the instructions that a warp runs, roughly. */
static unsigned write_steps(struct writer *writer, bool whole_block)
{
    unsigned count = 2 + below(writer, 12);

    for (unsigned i = 0; i < count; i++) {
        fputs(i ? ", " : "", writer->text);
        write_step(writer, whole_block);
    }
    return count + 1;
}

static unsigned write_body(struct writer *writer)
{
    unsigned shape = below(writer, 4), length = write_steps(writer, true);

    if (shape == 0) {
        unsigned trips = 2 + below(writer, 12);
        fprintf(writer->text, ", {\"loop\": \"k\", \"trips\": \"%u\", \"body\": [", trips);
        length += trips * write_steps(writer, true);
        fputs("]}", writer->text);
    } else if (shape == 1) {
        fprintf(writer->text, ", {\"if\": \"%s %% 2 == 0\", \"then\": [",
                below(writer, 2) ? "lane" : "warp");
        length += write_steps(writer, false);
        fputs("]}", writer->text);
    }
    return length;
}

static unsigned write_description(struct writer *writer)
{
    writer->barriers = below(writer, 3) == 0;
    writer->shared = below(writer, 2) == 0;
    writer->global = below(writer, 3) == 0;
    fprintf(
        writer->text,
        "{\"version\": 1, \"registers\": %u, \"shared_bytes\": 1024, \"params\": [{\"name\": "
        "\"x\", "
        "\"type\": \"f32*\"}, {\"name\": \"n\", \"type\": \"i32\"}], \"body\": ["
        "{\"op\": \"mov\", \"in\": [\"v0\"], \"out\": \"v1\"}, {\"op\": \"mov\", \"out\": \"v0\"},"
        "{\"op\": \"mov\", \"out\": \"v2\"}, {\"op\": \"mov\", \"out\": \"v3\"},"
        "{\"op\": \"dadd\", \"out\": \"d0\"}, {\"op\": \"dadd\", \"out\": \"d1\"},"
        "{\"op\": \"dadd\", \"out\": \"d2\"}, {\"op\": \"dadd\", \"out\": \"d3\"},"
        "{\"loop\": \"i\", \"trips\": \"n\", \"body\": [",
        24 + 8 * below(writer, 5));

    unsigned length = write_body(writer);
    fputs("]}, {\"op\": \"store\", \"buffer\": \"x\", \"index\": \"global\", \"in\": [\"v0\"]}]}",
          writer->text);
    return length;
}

struct comparison {
    double time, instructions; /* the fast path's, over the exact ones, less 1 */
    double effort;             /* the fast path's, over the exact run's */
};

static double ratio(const warpsim_result *of, const warpsim_result *to, warpsim_metric metric)
{
    return warpsim_result_metric(of, metric) / warpsim_result_metric(to, metric);
}

static struct comparison compare(unsigned seed)
{
    static const char *const chips[] = {"gk210", "tu102", "gh100", "ga102"};
    char *text, args[64];
    size_t size;
    struct writer writer = {.text = open_memstream(&text, &size), .seed = (uint64_t)seed << 32};
    unsigned length = write_description(&writer), threads = 1 + below(&writer, 512);
    unsigned blocks = 1 + below(&writer, below(&writer, 2) ? 12 : 400);
    unsigned trips = 1 + EXACT_INSTRUCTIONS / (length * blocks * (threads / 32 + 1));

    fclose(writer.text);
    snprintf(args, sizeof args, "f32[%u] i32:%u", trips * blocks * threads, trips);

    struct scenario scenario = {.arch = chips[seed % 4],
                                .overrides = "sms=2",
                                .text = text,
                                .grid = {blocks},
                                .block = {threads},
                                .args = args};
    warpsim_result *fast = predict(&scenario);
    scenario.options[WARPSIM_OPT_EXACT] = 1;
    warpsim_result *exact = predict(&scenario);
    struct comparison comparison = {ratio(fast, exact, WARPSIM_CYCLES) - 1,
                                    ratio(fast, exact, WARPSIM_WARP_INSTRUCTIONS) - 1,
                                    ratio(fast, exact, WARPSIM_SIMULATED_INSTRUCTIONS)};

    warpsim_result_free(fast);
    warpsim_result_free(exact);
    free(text);
    return comparison;
}

/* The mean is held to 1%. Single cases get more room, since a pace measured over a short stretch
 * misses slow drifts between warps or waves. The log lists those over 1%. */
START_TEST(fast_path_follows_exact)
{
    double total = 0;
    unsigned close = 0;

    for (unsigned seed = 0; seed < CASES; seed++) {
        struct comparison found = compare(seed);

        if (fabs(found.time) > 0.01)
            printf("seed %u: %+.1f%%\n", seed, 100 * found.time);
        ck_assert_msg(fabs(found.time) <= 0.05, "seed %u: time off by %g", seed, found.time);
        ck_assert_msg(fabs(found.instructions) <= 0.01, "seed %u: count off by %g", seed,
                      found.instructions);
        ck_assert_msg(found.effort < 0.6, "seed %u: too little was skipped to show anything", seed);
        total += fabs(found.time);
        close += fabs(found.time) <= 0.01;
    }
    printf("mean difference %.2f%%; %u of %d within 1%%\n", 100 * total / CASES, close, CASES);
    fflush(stdout);
    ck_assert_double_le(total / CASES, 0.01);
    ck_assert_uint_ge(close, CASES * 7 / 10);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, fast_path_follows_exact);
}
