/* Pipes, issue policy, barriers and block dispatch. A row sets the figures that it rests on. */
#include "sim/workloads.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LOOP_OPERATIONS = 1024, LOOP_TRIPS = 100 };

/* A loop of independent chains, whose steps alternate between two operations. */
static char *describe_chains(const char *const operations[2], unsigned chains)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    fprintf(out, "{\"version\": 1, \"body\": [{\"loop\": \"i\", \"trips\": \"%d\", \"body\": [",
            LOOP_TRIPS);
    for (unsigned i = 0; i < LOOP_OPERATIONS; i++)
        fprintf(out, "%s{\"op\": \"%s\", \"in\": [\"v%u\"], \"out\": \"v%u\"}", i ? ", " : "",
                operations[i % 2], i % chains, i % chains);
    fputs("]}]}", out);
    fclose(out);
    return text;
}

#define SLOW_IMAD "classes.imad.latency=12 classes.imad.interval=3"
#define TWO_FAST_PIPES "classes.int.interval=1 classes.mufu.interval=1 classes.mufu.latency=9"

/* One warp takes latency / chains for each operation, unless the scheduler's warps fill a pipe or
 * its issue slots. */
static const struct {
    const char *arch, *overrides, *operations[2];
    unsigned chains, warps_per_scheduler;
    double cycles;
} pipes[] = {
    {"h100", SLOW_IMAD, {"imad", "imad"}, 1, 1, 12},
    {"h100", SLOW_IMAD, {"imad", "imad"}, 2, 1, 6},
    {"h100", SLOW_IMAD, {"imad", "imad"}, 8, 1, 3},
    {"h100", SLOW_IMAD, {"imad", "imad"}, 1, 4, 12},
    {"h100", SLOW_IMAD, {"imad", "imad"}, 1, 8, 8 * 3},
    /* FP32 has two pipes of interval 2 on an H100, and one on Turing. */
    {"h100", NULL, {"ffma", "ffma"}, 1, 1, 4},
    {"h100", NULL, {"ffma", "ffma"}, 8, 1, 1},
    {"tu102", NULL, {"ffma", "ffma"}, 8, 1, 2},
    {"tu102", NULL, {"ffma", "iadd"}, 8, 1, 1},
    {"h100", "classes.mufu.interval=8", {"rsqrt", "rsqrt"}, 8, 2, 2 * 8},
    {"h100", "issue.interval=2", {"ffma", "ffma"}, 8, 1, 2},
    /* Kepler issues two instructions at once, unless the second needs the first. */
    {"gk210", TWO_FAST_PIPES, {"iadd", "rsqrt"}, 32, 1, 0.5},
    {"gk210", TWO_FAST_PIPES " issue.width=1", {"iadd", "rsqrt"}, 32, 1, 1},
    {"gk210", TWO_FAST_PIPES " classes.int.latency=9", {"iadd", "rsqrt"}, 1, 1, 9},
};

START_TEST(pipes_have_latency_and_interval)
{
    char *text = describe_chains(pipes[_i].operations, pipes[_i].chains);
    struct scenario chains = {pipes[_i].arch, pipes[_i].overrides, .text = text,
                              .block = {128UL * pipes[_i].warps_per_scheduler}};
    double cycles = predict_metric(&chains, WARPSIM_CYCLES);

    free(text);
    assert_near(cycles / LOOP_TRIPS / LOOP_OPERATIONS, pipes[_i].cycles, 0.05);
}
END_TEST

enum { MULTIPLIES = 10000, MOST_BLOCKS = 5, MOST_WARPS = 20 };

/* Cycles for each multiply until each block ended, as clock64 read them on an H100. Warps of one
 * block ended within 8% of each other. */
static const struct {
    unsigned blocks, warps_per_scheduler;
    double ends[MOST_BLOCKS];
} finishes[] = {
    {1, 2, {4.08}},
    {1, 3, {6.03}},
    {1, 5, {10.01}},
    {3, 1, {4.09, 4.09, 8.03}},
    {5, 1, {4.08, 4.09, 8.00, 8.17, 11.94}},
    {3, 2, {4.09, 8.09, 12.09}},
    {2, 3, {6.03, 12.03}},
};

START_TEST(older_blocks_win_and_their_warps_share)
{
    unsigned warps = 4 * finishes[_i].warps_per_scheduler;
    struct scenario chain = {SQUARINGS(finishes[_i].blocks, 32UL * warps),
                             .overrides = "sms=1 clock_mhz=1000"};
    double ends[MOST_BLOCKS][MOST_WARPS] = {{0}};
    const warpsim_span *span;

    chain.options[WARPSIM_OPT_TIMELINE] = 1;
    warpsim_result *result = predict(&chain);
    for (size_t i = 0; (span = warpsim_result_warp_span(result, i)); i++)
        ends[span->block][span->slot] = fmax(ends[span->block][span->slot], span->end_us * 1000);
    warpsim_result_free(result);

    for (unsigned block = 0; block < finishes[_i].blocks; block++)
        for (unsigned warp = 0; warp < warps; warp++)
            assert_between(ends[block][warp] / MULTIPLIES / finishes[_i].ends[block], 0.9, 1.05);
}
END_TEST

/* An SM holds two blocks of 100 KB. Their two warps on a scheduler do not slow each other,
 * so a wave takes as long whether it is full or not. */
static const struct {
    uint64_t blocks;
    double rounds;
} waves[] = {{1, 1}, {132, 1}, {264, 1}, {265, 2}, {528, 2}, {529, 3}, {2640, 10}, {2641, 11}};

START_TEST(a_tail_takes_a_whole_wave)
{
    struct scenario one = {SQUARINGS(1, 128)}, many = {SQUARINGS(waves[_i].blocks, 128)};

    many.options[WARPSIM_OPT_SHARED_BYTES] = 100000;
    ck_assert_double_eq(predict_metric(&many, WARPSIM_BLOCKS_PER_SM), 2);
    assert_near(predict_metric(&many, WARPSIM_WAVES), (double)waves[_i].blocks / 264, 1e-9);
    assert_near(predict_metric(&many, WARPSIM_CYCLES) / predict_metric(&one, WARPSIM_CYCLES),
                waves[_i].rounds, 0.04);
}
END_TEST

static const struct {
    const char *overrides;
    uint64_t blocks;
    double us;
} dispatches[] = {{"launch.overhead_us=5", 1, 5},
                  {"launch.block_ns=1", 1000000, 1000},
                  {"launch.block_ns=3", 1000000, 3000},
                  {"launch.block_ns=3 sms=66", 1000000, 3000}};

START_TEST(empty_blocks_take_the_time_to_start_them)
{
    struct scenario empty = {EMPTY(dispatches[_i].blocks), .overrides = dispatches[_i].overrides};

    assert_near(predict_us(&empty), dispatches[_i].us, 0.03);
}
END_TEST

static const struct {
    const char *overrides;
    uint64_t warps;
    double cycles;
} barriers[] = {{"barrier.cycles=400 barrier.warp_cycles=0", 32, 400},
                {"barrier.cycles=400 barrier.warp_cycles=8", 8, 400 + 8 * 8},
                {"barrier.cycles=400 barrier.warp_cycles=8", 32, 400 + 32 * 8}};

START_TEST(a_barrier_costs_more_with_more_warps)
{
    struct scenario meetings = {"h100", barriers[_i].overrides, "patterns/barriers.json",
                                .block = {32 * barriers[_i].warps}};

    assert_near(predict_metric(&meetings, WARPSIM_CYCLES) / 10000, barriers[_i].cycles, 0.05);
}
END_TEST

/* A turn is 1000 operations of 4 cycles. Four warps' turns overlap, unless barriers part them. */
START_TEST(a_barrier_waits_for_the_slowest_warp)
{
    struct scenario relay = {"h100", .file = "patterns/relay.json", .block = {128},
                             .args = "i32:10 i32:1"};

    assert_between(predict_metric(&relay, WARPSIM_CYCLES) / (1000 * 4000), 1, 1.1);
    relay.args = "i32:10 i32:0";
    assert_between(predict_metric(&relay, WARPSIM_CYCLES) / (250 * 4000), 1, 1.15);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, pipes_have_latency_and_interval, pipes);
    ADD_ROWS(tests, older_blocks_win_and_their_warps_share, finishes);
    ADD_ROWS(tests, a_tail_takes_a_whole_wave, waves);
    ADD_ROWS(tests, empty_blocks_take_the_time_to_start_them, dispatches);
    ADD_ROWS(tests, a_barrier_costs_more_with_more_warps, barriers);
    tcase_add_test(tests, a_barrier_waits_for_the_slowest_warp);
}
