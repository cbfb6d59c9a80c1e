#include "kernels.h"
#include "sim/predict.h"
#include "walk.h"

#include <string.h>

#define LAUNCH(name, blocks, arguments)                                                            \
    {                                                                                              \
        .arch = "h100", .file = "launches.sm_90.cubin", .kernel = (name), .grid = {blocks},        \
        .block = {64}, .args = (arguments)                                                         \
    }

/* With 0 trips, nothing is done in turn. */
static const struct {
    struct scenario launch;
    double turns, trips; /* to L2, at least, in each turn */
    const char *words;
} launches[] = {
    {LAUNCH("locked_add", 2000, "i32[1]:zero f32[1]"), 2000, 2, "hold one lock"},
    {LAUNCH("locked_add", 2000, "i32[1] f32[1]"), 2000, 2, "hold one lock"},
    {LAUNCH("chained", 2000, "i32[2000]:zero f32[1M]"), 1999, 2, "waits for the one before"},
    {LAUNCH("swap_add", 10, "f32[1M] f32[1]:zero"), 640, 1, "change one word"},
    {LAUNCH("swap_max", 100, "f32[1M] i32[1]:zero"), 0, 0, NULL},
    {LAUNCH("looks_back", 2000, "i32[2000]:zero f32[1M]"), 0, 0, NULL},
    {LAUNCH("grid_barrier", 2000, "f32[1] 1"), 0, 0, NULL},
    {LAUNCH("queue", 2000, "u32[1]:zero f32[1M] 16K"), 0, 0, NULL},
};

START_TEST(turns_add_up)
{
    const struct scenario *launch = &launches[_i].launch;
    double least_us =
        launches[_i].turns * launches[_i].trips * figure(launch, "l2.latency_ns") / 1000;
    warpsim_result *result = predict(launch);

    ck_assert(has_assumption(result, "turns of") == (least_us > 0));
    if (least_us > 0) {
        assert_between(warpsim_result_metric(result, WARPSIM_TIME_US), least_us, 8 * least_us);
        ck_assert_ptr_nonnull(strstr(warpsim_result_bottleneck(result), launches[_i].words));
    }
    warpsim_result_free(result);
}
END_TEST

START_TEST(swaps_queue_behind_each_other_as_in_an_exact_run)
{
    struct scenario launch = LAUNCH("swap_add", 32, "f32[1M] f32[1]:zero");
    warpsim_result *fast = predict(&launch);

    launch.options[WARPSIM_OPT_EXACT] = 1;
    warpsim_result *exact = predict(&launch);
    assert_near(warpsim_result_metric(fast, WARPSIM_TIME_US),
                warpsim_result_metric(exact, WARPSIM_TIME_US), 0.3);
    warpsim_result_free(fast);
    warpsim_result_free(exact);
}
END_TEST

START_TEST(a_queue_whose_counter_is_not_given_is_drawn_from_its_start)
{
    const struct scenario launch = LAUNCH("queue", 128, "u32[1] f32[1M] 1K");
    warpsim_result *result = predict(&launch);

    ck_assert_double_eq(warpsim_result_metric(result, WARPSIM_GLOBAL_STORE_BYTES), 1024 * 64 * 4);
    ck_assert(has_assumption(result, "taken to start as zero"));
    warpsim_result_free(result);
}
END_TEST

/* Counted by hand: one look at each block that it passes. */
static const struct {
    uint64_t blocks;
    uint64_t looks;
} look_backs[] = {{50, 11}, {128, 17}, {13200, 1 + 8 /* 132 at once */}};

START_TEST(a_look_back_goes_further_among_more_blocks)
{
    struct ws_kernel kernel;
    struct walk walk = {0};

    load_kernel(&kernel, "tests/fixtures/launches.sm_90.cubin", "looks_back");
    ck_assert(!walk_open(&walk, &kernel, (uint64_t[]){look_backs[_i].blocks, 1, 1},
                         (uint64_t[]){32, 1, 1}, 0,
                         (const char *[]){"i32[16K]:zero", "f32[1M]", NULL}));
    ck_assert(!walk_block(&walk, 49));
    ck_assert_uint_eq(walk.tallies[LOAD_REQUESTS], 1 + look_backs[_i].looks);
    walk_release(&walk);
    ws_kernel_release(&kernel);
}
END_TEST

/* What the states hold before the launch is never what a block would see. */
START_TEST(a_look_back_is_the_same_whatever_was_left_in_memory)
{
    const struct scenario cleared = LAUNCH("looks_back", 2000, "i32[2000]:zero f32[1M]");
    const struct scenario finished = LAUNCH("looks_back", 2000, "i32[2000]:fill(2) f32[1M]");

    ck_assert_double_eq(predict_us(&cleared), predict_us(&finished));
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, turns_add_up, launches);
    tcase_add_test(tests, a_look_back_is_the_same_whatever_was_left_in_memory);
    ADD_ROWS(tests, a_look_back_goes_further_among_more_blocks, look_backs);
    tcase_add_test(tests, swaps_queue_behind_each_other_as_in_an_exact_run);
    tcase_add_test(tests, a_queue_whose_counter_is_not_given_is_drawn_from_its_start);
}
