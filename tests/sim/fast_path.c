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

START_TEST(fast_path_is_within_one_percent)
{
    static const char *const chips[] = {"gk210", "tu102", "gh100", "ga102"};
    char *text, args[64];
    size_t size;
    struct writer writer = {.text = open_memstream(&text, &size), .seed = (uint64_t)_i << 32};
    unsigned length = write_description(&writer), threads = 1 + below(&writer, 512);
    unsigned blocks = 1 + below(&writer, below(&writer, 2) ? 12 : 400);
    unsigned trips = 1 + EXACT_INSTRUCTIONS / (length * blocks * (threads / 32 + 1));

    fclose(writer.text);
    snprintf(args, sizeof args, "f32[%u] i32:%u", trips * blocks * threads, trips);

    struct scenario scenario = {.arch = chips[_i % 4],
                                .overrides = "sms=2",
                                .text = text,
                                .grid = {blocks},
                                .block = {threads},
                                .args = args};
    warpsim_result *fast = predict(&scenario);
    scenario.options[WARPSIM_OPT_EXACT] = 1;
    warpsim_result *exact = predict(&scenario);

#define BOTH(metric) warpsim_result_metric(fast, metric), warpsim_result_metric(exact, metric)
    if (getenv("V")) {
        double e = warpsim_result_metric(fast, WARPSIM_CYCLES) /
                       warpsim_result_metric(exact, WARPSIM_CYCLES) -
                   1;
        printf("%3d %s %+6.2f blocks %u thr %u K %.0f trips %u len %u b%d s%d g%d sim %.0fk %s\n",
               _i, scenario.arch, 100 * e, blocks, threads,
               warpsim_result_metric(fast, WARPSIM_BLOCKS_PER_SM), trips, length, writer.barriers,
               writer.shared, writer.global,
               warpsim_result_metric(fast, WARPSIM_SIMULATED_INSTRUCTIONS) / 1e3,
               warpsim_result_bound_by(fast));
        if (getenv("ONE"))
            puts(text);
        fflush(stdout);
        return;
    }
    assert_near(warpsim_result_metric(fast, WARPSIM_CYCLES),
                warpsim_result_metric(exact, WARPSIM_CYCLES), 0.01);
    for (warpsim_metric counter = WARPSIM_WARP_INSTRUCTIONS; counter <= WARPSIM_SHARED_WAVEFRONTS;
         counter++)
        assert_near(warpsim_result_metric(fast, counter), warpsim_result_metric(exact, counter),
                    0.01);
    /* Else the test would show nothing. */
    ck_assert_double_lt(warpsim_result_metric(fast, WARPSIM_SIMULATED_INSTRUCTIONS),
                        warpsim_result_metric(exact, WARPSIM_SIMULATED_INSTRUCTIONS) / 2);
    warpsim_result_free(fast);
    warpsim_result_free(exact);
    free(text);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, fast_path_is_within_one_percent,
                        getenv("ONE") ? atoi(getenv("ONE")) : 0,
                        getenv("ONE") ? atoi(getenv("ONE")) + 1 : CASES);
}
