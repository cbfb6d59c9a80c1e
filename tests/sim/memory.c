/* Banks, caches, DRAM and atomics, against times worked out from the profile's figures. */
#include "sim/workloads.h"

static const double MIB = 1 << 20;

static const struct {
    struct scenario loads;
    double ways;
} conflicts[] = {{{BANKS(0)}, 1}, {{BANKS(1)}, 1},   {{BANKS(4)}, 4},
                 {{BANKS(8)}, 8}, {{BANKS(32)}, 32}, {{BANKS(33)}, 1}};

START_TEST(a_conflict_repeats_the_pass_over_the_banks)
{
    const struct scenario *loads = &conflicts[_i].loads;
    double ways = conflicts[_i].ways, loads_per_sm = 32 * 1024;

    assert_near(predict_metric(loads, WARPSIM_SHARED_CONFLICT_WAVEFRONTS),
                132 * loads_per_sm * (ways - 1), 0.001);
    if (ways > 1) /* else the issue slots set the time */
        assert_near(predict_metric(loads, WARPSIM_CYCLES),
                    loads_per_sm * ways * figure(loads, "shared.wavefront_cycles"), 0.06);
}
END_TEST

static const struct {
    const char *overrides;
    double gbs;
} bandwidths[] = {{"dram.peak_gbs=2000 dram.mixed_efficiency=0.9", 1800},
                  {"dram.peak_gbs=1000 dram.mixed_efficiency=0.9", 900},
                  {"dram.peak_gbs=2000 dram.mixed_efficiency=0.6", 1200},
                  {"dram.peak_gbs=2000 dram.mixed_efficiency=0.9 clock_mhz=1400", 1800}};

START_TEST(a_large_copy_runs_at_the_bandwidth_of_dram)
{
    struct scenario copy = {COPY(33554432), .overrides = bandwidths[_i].overrides};

    assert_near(predict_metric(&copy, WARPSIM_DRAM_READ_BYTES), 512 * MIB, 0.02);
    assert_near(predict_metric(&copy, WARPSIM_DRAM_WRITE_BYTES), 512 * MIB, 0.02);
    assert_near(predict_us(&copy), 1024 * MIB / bandwidths[_i].gbs / 1000, 0.05);
}
END_TEST

START_TEST(only_a_cold_cache_reads_what_fits_from_dram)
{
    struct scenario warm = {COPY(524288), .overrides = "dram.peak_gbs=500"}, cold = warm;
    double reading_us = 8 * MIB / 500 / 1000;

    cold.options[WARPSIM_OPT_COLD_CACHE] = 1;
    ck_assert_double_eq(predict_metric(&warm, WARPSIM_DRAM_READ_BYTES), 0);
    assert_near(predict_metric(&cold, WARPSIM_DRAM_READ_BYTES), 8 * MIB, 0.02);
    ck_assert_double_lt(predict_us(&warm), reading_us / 2);
    assert_between(predict_us(&cold) / reading_us, 1, 2.5); /* the writes may follow, or stay */
}
END_TEST

/* Its last trips issue copies that read nothing. Two matrices of 2048 x 2048 halves are 16 MiB. */
START_TEST(a_pipelined_loop_reads_all_its_operands)
{
    struct scenario product = {
        .arch = "h100",
        .file = "../../corpus/cubins/triton_matmul_128_128_32_4_3.cubin",
        .grid = {16, 16},
        .block = {128},
        .args = "f16[4194304] f16[4194304] f16[4194304] i32:2048 u64:0 u64:0",
        .options = {[WARPSIM_OPT_SHARED_BYTES] = 49152, [WARPSIM_OPT_COLD_CACHE] = 1}};

    assert_near(predict_metric(&product, WARPSIM_DRAM_READ_BYTES), 16 * MIB, 0.05);
}
END_TEST

/* The copy touches 64 MiB. */
static const struct {
    const char *overrides;
    double overflows;
} capacities[] = {{"l2.bytes=33554432", 1}, {"l2.bytes=268435456", 0}};

START_TEST(what_overflows_l2_comes_from_dram_again)
{
    struct scenario copy = {COPY(2097152), .overrides = capacities[_i].overrides};

    assert_near(predict_metric(&copy, WARPSIM_FOOTPRINT_BYTES), 64 * MIB, 0.02);
    ck_assert_double_eq(predict_metric(&copy, WARPSIM_L2_OVERFLOWS), capacities[_i].overflows);
    assert_near(predict_metric(&copy, WARPSIM_DRAM_READ_BYTES), capacities[_i].overflows * 32 * MIB,
                0.05);
}
END_TEST

/* The side with no stride moves 32 MiB. A read fetches 64 bytes; a write to part of a sector has to
 * read it first. */
static const struct {
    struct scenario copy;
    double read_mib, written_mib;
} traffic[] = {
    {{STRIDED("strided_read", 8)}, 256, 32},        {{STRIDED("strided_read", 16)}, 512, 32},
    {{STRIDED("strided_read", 32)}, 512, 32},       {{STRIDED("strided_write", 4)}, 32 + 128, 128},
    {{STRIDED("strided_write", 8)}, 32 + 256, 256},
};

START_TEST(dram_moves_whole_sectors)
{
    const struct scenario *copy = &traffic[_i].copy;

    assert_near(predict_metric(copy, WARPSIM_DRAM_READ_BYTES) / MIB, traffic[_i].read_mib, 0.05);
    assert_near(predict_metric(copy, WARPSIM_DRAM_WRITE_BYTES) / MIB, traffic[_i].written_mib,
                0.05);
}
END_TEST

START_TEST(atomics_on_one_address_take_turns)
{
    struct scenario one_bin = {HISTOGRAM(1), .overrides = "atomic.same_address_ns=2"};
    struct scenario spread = {HISTOGRAM(1048576), .overrides = "atomic.sectors_per_ns=40"};

    assert_near(predict_us(&one_bin), 4194304 * 2 / 1000.0, 0.05);
    assert_near(predict_us(&spread), 4194304 / 40.0 / 1000, 0.1);
}
END_TEST

/* Without its own cost, a launch gains at least `gain`; the other options leave it alone. */
static const struct {
    struct scenario launch;
    warpsim_what_if cost;
    double gain;
} what_ifs[] = {{{BANKS(32)}, WARPSIM_IF_NO_BANK_CONFLICTS, 15},
                {{STRIDED("strided_read", 16)}, WARPSIM_IF_COALESCED, 4},
                {{HISTOGRAM(1)}, WARPSIM_IF_NO_ATOMIC_CONTENTION, 20}};

START_TEST(a_what_if_removes_its_own_cost_alone)
{
    struct scenario launch = what_ifs[_i].launch;
    double as_written = predict_us(&launch);

    for (unsigned cost = 1; cost <= WARPSIM_IF_NO_ATOMIC_CONTENTION; cost *= 2) {
        launch.options[WARPSIM_OPT_WHAT_IF] = cost;
        if (cost == what_ifs[_i].cost)
            ck_assert_double_gt(as_written / predict_us(&launch), what_ifs[_i].gain);
        else
            assert_near(predict_us(&launch), as_written, 0.01);
    }
}
END_TEST

START_TEST(removing_conflicts_gives_the_time_of_a_launch_without_them)
{
    struct scenario ideal = {BANKS(32),
                             .options[WARPSIM_OPT_WHAT_IF] = WARPSIM_IF_NO_BANK_CONFLICTS};

    assert_near(predict_us(&ideal), predict_us(&(struct scenario){BANKS(1)}), 0.03);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, a_conflict_repeats_the_pass_over_the_banks, conflicts);
    ADD_ROWS(tests, a_large_copy_runs_at_the_bandwidth_of_dram, bandwidths);
    tcase_add_test(tests, a_pipelined_loop_reads_all_its_operands);
    tcase_add_test(tests, only_a_cold_cache_reads_what_fits_from_dram);
    ADD_ROWS(tests, what_overflows_l2_comes_from_dram_again, capacities);
    ADD_ROWS(tests, dram_moves_whole_sectors, traffic);
    tcase_add_test(tests, atomics_on_one_address_take_turns);
    ADD_ROWS(tests, a_what_if_removes_its_own_cost_alone, what_ifs);
    tcase_add_test(tests, removing_conflicts_gives_the_time_of_a_launch_without_them);
}
