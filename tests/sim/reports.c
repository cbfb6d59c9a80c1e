/* Times and counts that users of real GPUs have reported. */
#include "sim/predict.h"

#include <string.h>

/* ---- A: a fifth warp on a Tesla K80 ---- */

static double k80_ms(uint64_t threads, const char *overrides)
{
    return predict_us(&(struct scenario){"gk210", overrides, .block = {threads}}) / 1000;
}

static const struct {
    uint64_t threads;
    double ms;
} k80_times[] = {{32, 280}, {64, 280}, {128, 280}, {129, 386}};

START_TEST(a_has_the_reported_times)
{
    assert_near(k80_ms(k80_times[_i].threads, NULL), k80_times[_i].ms, 0.05);
}
END_TEST

START_TEST(a_is_flat_until_the_ninth_warp)
{
    double five_warps = k80_ms(129, NULL);

    for (uint64_t threads = 160; threads <= 256; threads += 32)
        assert_near(k80_ms(threads, NULL), five_warps, 0.02);
    assert_between(k80_ms(257, NULL) / five_warps, 1.1, 1.55);
}
END_TEST

START_TEST(a_steps_where_the_schedulers_run_out)
{
    assert_near(k80_ms(64, "schedulers=2"), k80_ms(128, NULL), 0.02);
    assert_near(k80_ms(65, "schedulers=2"), k80_ms(129, NULL), 0.02);
}
END_TEST

START_TEST(a_names_the_shared_scheduler)
{
    static const int warps[] = {2, 1, 1, 1, -1};
    warpsim_result *result = predict(&(struct scenario){"gk210", .block = {129}});

    for (size_t i = 0; i < sizeof warps / sizeof *warps; i++)
        ck_assert_int_eq(warpsim_result_scheduler_warps(result, i), warps[i]);
    ck_assert_ptr_nonnull(strstr(warpsim_result_bottleneck(result), "scheduler"));
    warpsim_result_free(result);
}
END_TEST

START_TEST(a_steps_in_substitute_code_too)
{
    struct scenario loop = {"gk210", .file = "scheduler.sm_75.cubin", .kernel = "modulo_loop",
                            .block = {32}, .args = "i32[256] i32[256] i32:10240000"};
    warpsim_result *result = predict(&loop);
    double one_warp = warpsim_result_metric(result, WARPSIM_TIME_US);

    ck_assert(has_assumption(result, "substitute code"));
    warpsim_result_free(result);
    for (loop.block[0] = 64; loop.block[0] <= 128; loop.block[0] += 32)
        assert_near(predict_us(&loop), one_warp, 0.02);
    loop.block[0] = 129;
    assert_between(predict_us(&loop) / one_warp, 1.1, 1.75);
}
END_TEST

/* ---- B: a starved third warp on an RTX 2080 Ti ---- */

/* The last row is not a report: three warps that share fairly need 6 cycles a multiply, not 4. */
static const struct {
    uint64_t blocks, threads;
    const char *overrides;
    double ms;
} squaring_times[] = {{1, 1, NULL, 214},
                      {102, 128, NULL, 214},
                      {170, 128, NULL, 424},
                      {170, 128, "issue.policy=round_robin", 321}};

START_TEST(b_has_the_reported_times)
{
    struct scenario chain = {"tu102", squaring_times[_i].overrides,
                             .grid = {squaring_times[_i].blocks},
                             .block = {squaring_times[_i].threads}};

    assert_near(predict_us(&chain) / 1000, squaring_times[_i].ms, 0.05);
    chain.file = "scheduler.sm_75.cubin";
    chain.kernel = "square_chain";
    chain.args = "i32:3 i32[21760] i32:100000000";
    assert_near(predict_us(&chain) / 1000, squaring_times[_i].ms, 0.05);
}
END_TEST

/* ---- C: only even threads store ---- */

START_TEST(c_stores_half_of_the_words)
{
    struct scenario even = {"h100",
                            .file = "stream.sm_90.cubin",
                            .kernel = "even_store",
                            .grid = {1000},
                            .block = {32, 12},
                            .args = "i32[384000]"};

    ck_assert_double_eq(predict_metric(&even, WARPSIM_GLOBAL_STORE_BYTES), 4 * 192000);
}
END_TEST

/* ---- D: divergence, strides and banks on compute capability 2.0 ---- */

START_TEST(d_a_split_warp_runs_both_paths)
{
    struct scenario paths = {"gf110", .file = "patterns/two_paths.json", .grid = {128},
                             .block = {64}, .args = "i32:32"};
    double between_warps = predict_us(&paths);

    paths.args = "i32:1";
    assert_between(predict_us(&paths) / between_warps, 1.85, 2.15);
}
END_TEST

static const struct {
    const char *args;
    double lines;
} strides[] = {{"f32[262144] i32:1", 1}, {"f32[262144] i32:8", 8}};

START_TEST(d_strided_floats_take_more_lines)
{
    struct scenario loads = {"gf110", .file = "patterns/strided_floats.json", .grid = {128},
                             .block = {256}, .args = strides[_i].args};

    ck_assert_double_eq(predict_metric(&loads, WARPSIM_GLOBAL_LOAD_REQUESTS), 1024);
    ck_assert_double_eq(predict_metric(&loads, WARPSIM_GLOBAL_LOAD_LINES),
                        1024 * strides[_i].lines);
}
END_TEST

/* A half-warp's 16 doubles fill the 32 banks once. Every second one uses half of them twice. */
START_TEST(d_every_second_double_conflicts)
{
    enum { HALF_WARP_LOADS = 2 * 32 * 1000 };
    struct scenario loads = {"gf110", .file = "patterns/shared_doubles.json", .block = {1024},
                             .args = "i32:1"};
    double consecutive = predict_us(&loads);

    ck_assert_double_eq(predict_metric(&loads, WARPSIM_SHARED_WAVEFRONTS), HALF_WARP_LOADS);
    ck_assert_double_eq(predict_metric(&loads, WARPSIM_SHARED_CONFLICT_WAVEFRONTS), 0);
    loads.args = "i32:2";
    ck_assert_double_eq(predict_metric(&loads, WARPSIM_SHARED_CONFLICT_WAVEFRONTS),
                        HALF_WARP_LOADS);
    assert_between(predict_us(&loads) / consecutive, 1.7, 2.05);
}
END_TEST

/* ---- Waves, occupancy and a transpose ---- */

static double k40_us(uint64_t blocks)
{
    return predict_us(&(struct scenario){"k40c", .file = "patterns/waiting_loads.json",
                                         .grid = {blocks}, .block = {32},
                                         .args = "f32[262144] i32:64"});
}

/* Reported: 66, 120, 130 and 183 us. */
START_TEST(a_k40_runs_waves_of_240_blocks)
{
    assert_between(k40_us(241) / k40_us(240), 1.7, 2.1);
    assert_between(k40_us(480) / k40_us(241), 0.99, 1.15);
    assert_between(k40_us(481) / k40_us(480), 1.3, 1.55);
}
END_TEST

/* The same 18,496 warps both times. 17 at a time instead of 32 can take up to 32/17 as long. */
START_TEST(a_2080_ti_loses_a_block_at_544_threads)
{
    struct scenario two = {"rtx2080ti", .file = "patterns/waiting_loads.json", .grid = {68 * 17UL},
                           .block = {512}, .args = "f32[9469952] i32:64"};
    struct scenario one = two;

    one.grid[0] = 68 * 16UL;
    one.block[0] = 544;
    ck_assert_double_eq(predict_metric(&two, WARPSIM_BLOCKS_PER_SM), 2);
    ck_assert_double_eq(predict_metric(&one, WARPSIM_BLOCKS_PER_SM), 1);
    assert_between(predict_us(&one) / predict_us(&two), 1.25, 1.9);
}
END_TEST

/* A column of the unpadded tile lies in one pair of banks. */
static const struct {
    const char *arch, *args;
    double store_wavefronts;
} transposes[] = {{"v100", "f64[1048576] f64[1048576] i32:1024 i32:32", 32},
                  {"h100", "f64[1048576] f64[1048576] i32:1024 i32:32", 32},
                  {"h100", "f64[1048576] f64[1048576] i32:1024 i32:33", 2}};

START_TEST(a_transpose_of_doubles_has_exact_counts)
{
    enum { WARPS = 1024 * 1024 / 32, LOAD_WAVEFRONTS = 2 };
    warpsim_result *result = predict(
        &(struct scenario){transposes[_i].arch, .file = "patterns/transpose_doubles.json",
                           .grid = {32, 32}, .block = {32, 32}, .args = transposes[_i].args});

    ck_assert_double_eq(warpsim_result_metric(result, WARPSIM_GLOBAL_LOAD_REQUESTS), WARPS);
    ck_assert_double_eq(warpsim_result_metric(result, WARPSIM_GLOBAL_STORE_REQUESTS), WARPS);
    ck_assert_double_eq(warpsim_result_metric(result, WARPSIM_GLOBAL_LOAD_SECTORS), 8 * WARPS);
    ck_assert_double_eq(warpsim_result_metric(result, WARPSIM_GLOBAL_STORE_SECTORS), 8 * WARPS);
    ck_assert_double_eq(warpsim_result_metric(result, WARPSIM_SHARED_WAVEFRONTS),
                        (LOAD_WAVEFRONTS + transposes[_i].store_wavefronts) * WARPS);
    warpsim_result_free(result);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, a_has_the_reported_times, k80_times);
    tcase_add_test(tests, a_is_flat_until_the_ninth_warp);
    tcase_add_test(tests, a_steps_where_the_schedulers_run_out);
    tcase_add_test(tests, a_names_the_shared_scheduler);
    tcase_add_test(tests, a_steps_in_substitute_code_too);
    ADD_ROWS(tests, b_has_the_reported_times, squaring_times);
    tcase_add_test(tests, c_stores_half_of_the_words);
    tcase_add_test(tests, d_a_split_warp_runs_both_paths);
    ADD_ROWS(tests, d_strided_floats_take_more_lines, strides);
    tcase_add_test(tests, d_every_second_double_conflicts);
    tcase_add_test(tests, a_k40_runs_waves_of_240_blocks);
    tcase_add_test(tests, a_2080_ti_loses_a_block_at_544_threads);
    ADD_ROWS(tests, a_transpose_of_doubles_has_exact_counts, transposes);
}
