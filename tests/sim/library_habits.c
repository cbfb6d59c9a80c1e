/* What the kernels of libraries do, and what launches in sequence do to each other. */
#include "sim/workloads.h"

#include <stdio.h>
#include <stdlib.h>

static const double MIB = 1 << 20;

#define SMALL_COST(name, threads, arguments)                                                       \
    {                                                                                              \
        .arch = "h200", .file = "small_costs.sm_90.cubin", .kernel = (name), .block = {threads},   \
        .args = (arguments)                                                                        \
    }

/* The median durations of bench/programs/small_costs.cu on an H200. */
static const struct {
    struct scenario launch;
    double us;
} measured[] = {
    {SMALL_COST("yields", 32, "i32[1K] 1000"), 62.9},
    {SMALL_COST("add_to_total", 32, "f32[1K] 10"), 3.1},
    {SMALL_COST("add_to_bins", 32, "f32[1K] 1 100"), 9.5},
    {SMALL_COST("add_to_bins", 32, "f32[1K] 2 100"), 14.4},
    {SMALL_COST("add_to_bins", 32, "f32[1K] 8 100"), 46.0},
    {SMALL_COST("add_to_bins", 32, "f32[1K] 32 100"), 208.4},
    {SMALL_COST("yields", 512, "i32[1K] 1000"), 65.3},
    {SMALL_COST("add_to_total", 512, "f32[1K] 10"), 15.3},
    {SMALL_COST("add_to_bins", 512, "f32[1K] 1 100"), 9.2},
    {SMALL_COST("add_to_bins", 512, "f32[1K] 2 100"), 14.3},
    {SMALL_COST("add_to_bins", 512, "f32[1K] 8 100"), 51.7},
    {SMALL_COST("add_to_bins", 512, "f32[1K] 32 100"), 493.4},
};

START_TEST(small_costs_are_as_measured)
{
    const struct scenario *launch = &measured[_i].launch;
    double gap = figure(launch, "launch.overhead_us") - figure(launch, "launch.empty_us");

    assert_near(predict_us(launch) - gap, measured[_i].us, 0.15);
}
END_TEST

/* A struct that begins with so many words of zeros. */
static char *padded(const char *before, unsigned words, const char *after)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    fprintf(out, "%s{i32:0", before);
    while (--words)
        fputs(",i32:0", out);
    fprintf(out, "%s}", after);
    fclose(out);
    return text;
}

static double cycles_with_table(const char *kernel)
{
    char *args = padded("i32[128] ", 768, "");
    double cycles = predict_metric(&(struct scenario)SMALL_COST(kernel, 128, args), WARPSIM_CYCLES);

    free(args);
    return cycles;
}

/* The near words end in the second line of parameters, and the far ones take twelve. */
START_TEST(each_further_line_of_parameters_is_a_miss)
{
    double miss = figure(&(struct scenario){.arch = "h200"}, "constant.miss_cycles");

    assert_near(cycles_with_table("far_parameters") - cycles_with_table("near_parameters"),
                10 * miss, 0.1);
}
END_TEST

#define HABIT(name) .arch = "h100", .file = "programs.sm_90.cubin", .kernel = (name)

START_TEST(a_sum_is_not_steered_by_its_terms)
{
    char *args = padded("", 200, ",f32[64K],f32[1K],u32[1]:zero");
    warpsim_result *result = predict(
        &(struct scenario){HABIT("sum_in_two_steps"), .grid = {1024}, .block = {64}, .args = args});
    ck_assert(!has_assumption(result, "contents"));
    ck_assert(has_assumption(result, "The last of 1024 blocks"));
    free(args);
    warpsim_result_free(result);
}
END_TEST

/* Whichever block is traced first. */
START_TEST(a_narrow_block_does_not_stand_for_a_wide_one)
{
    const struct scenario launch = {HABIT("read_narrow_rows"), .grid = {2, 8000 + (uint64_t)_i},
                                    .block = {32, 4}, .args = "f32[64] f32[6M] 40"};

    assert_near(predict_metric(&launch, WARPSIM_FOOTPRINT_BYTES), 32000 * 40 * 16.0, 0.15);
}
END_TEST

START_TEST(blocks_that_load_nothing_do_not_make_the_others_share_lines)
{
    const struct scenario launch = {HABIT("copy_lower_half"), .grid = {32, 4096}, .block = {128},
                                    .args = "f32[16M] f32[16M]"};

    assert_between(predict_metric(&launch, WARPSIM_L1_HIT_RATE), 0, 0.05);
}
END_TEST

START_TEST(last_blocks_of_several_columns_share_an_sm)
{
    struct scenario launch = {HABIT("end_with_conflicts"), .grid = {1, 200}, .block = {128},
                              .args = "u32[16]:zero 1000"};
    double alone = predict_us(&launch);

    launch.grid[0] = 12;
    assert_between(predict_us(&launch) / alone, 3, 5.2);
}
END_TEST

/* Some SMs have three blocks, and the others two. */
START_TEST(one_wave_of_unequal_blocks_has_all_of_dram)
{
    const struct scenario launch = {HABIT("scale_chunks"), .grid = {300}, .block = {512},
                                    .args = "f32[75M] 128"};
    double bytes = 2 * 270 * 128 * 512 * 16.0;

    assert_between(bytes / predict_us(&launch) / 1000 / figure(&launch, "dram.peak_gbs"), 0.72, 1);
}
END_TEST

/* Among 128 blocks, most pass 17 others with a look at each. */
START_TEST(a_part_may_be_published_by_an_exchange)
{
    const struct scenario launch = {HABIT("look_back_after_exchange"), .grid = {128}, .block = {32},
                                    .args = "i32[128]:zero"};

    assert_between(predict_metric(&launch, WARPSIM_GLOBAL_LOAD_REQUESTS) / 128, 14, 17);
}
END_TEST

static warpsim_arch *arch;
static warpsim_device *device;

static void open_device(void)
{
    ck_assert_int_eq(warpsim_arch_open("h100", &arch, NULL), WARPSIM_OK);
    ck_assert_int_eq(warpsim_device_new(arch, &device, NULL), WARPSIM_OK);
}

static void close_device(void)
{
    warpsim_device_free(device);
    warpsim_arch_free(arch);
}

static double third_in_a_row(struct scenario launch, warpsim_metric metric)
{
    launch.device = device;
    predict_us(&launch);
    predict_us(&launch);
    return predict_metric(&launch, metric);
}

/* Each warp waits for one line of L2 after another, as it does when the launch is alone. */
START_TEST(a_repeated_launch_finds_its_lines_in_the_near_partition)
{
    const struct scenario launch = {HABIT("sum_columns"), .grid = {128}, .block = {32},
                                    .args = "f32[4K] f32[1M] 256"};

    open_device();
    assert_near(third_in_a_row(launch, WARPSIM_TIME_US), predict_us(&launch), 0.03);
    close_device();
}
END_TEST

/* L2 keeps up to 25 MiB dirty. Past that, each line goes back just before it is written again. */
static const struct {
    unsigned mebibytes;
    double least, most;
} fills[] = {{16, 0, 0.05}, {29, 0.6, 1.05}};

START_TEST(lines_that_are_written_again_go_back_again)
{
    char args[32];
    const struct scenario launch = {HABIT("fill"), .grid = {fills[_i].mebibytes * 512UL},
                                    .block = {128}, .args = args};

    sprintf(args, "f32[%uK]", fills[_i].mebibytes * 256);
    open_device();
    assert_between(third_in_a_row(launch, WARPSIM_DRAM_WRITE_BYTES) / MIB / fills[_i].mebibytes,
                   fills[_i].least, fills[_i].most);
    close_device();
}
END_TEST

/* 48 MiB, of which all blocks read their own part at once. */
START_TEST(what_overflows_l2_in_parts_is_gone_by_the_next_launch)
{
    const struct scenario launch = {HABIT("sum_rows"), .grid = {512}, .block = {256},
                                    .args = "f32[128K] f32[6M] f32[6M] 48"};

    open_device();
    assert_near(third_in_a_row(launch, WARPSIM_DRAM_READ_BYTES), 48 * MIB, 0.03);
    close_device();
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, small_costs_are_as_measured, measured);
    tcase_add_test(tests, each_further_line_of_parameters_is_a_miss);
    tcase_add_test(tests, a_sum_is_not_steered_by_its_terms);
    tcase_add_loop_test(tests, a_narrow_block_does_not_stand_for_a_wide_one, 0, 4);
    tcase_add_test(tests, blocks_that_load_nothing_do_not_make_the_others_share_lines);
    tcase_add_test(tests, last_blocks_of_several_columns_share_an_sm);
    tcase_add_test(tests, one_wave_of_unequal_blocks_has_all_of_dram);
    tcase_add_test(tests, a_part_may_be_published_by_an_exchange);
    tcase_add_test(tests, a_repeated_launch_finds_its_lines_in_the_near_partition);
    ADD_ROWS(tests, lines_that_are_written_again_go_back_again, fills);
    tcase_add_test(tests, what_overflows_l2_in_parts_is_gone_by_the_next_launch);
}
