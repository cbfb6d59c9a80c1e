/* Occupancy and launch limits, on cases worked out by hand. */
#include "support.h"

enum {
    WARPS = 1 << WS_LIMIT_WARPS,
    BLOCKS = 1 << WS_LIMIT_BLOCKS,
    REGISTERS = 1 << WS_LIMIT_REGISTERS,
    SHARED = 1 << WS_LIMIT_SHARED,
    BARRIERS = 1 << WS_LIMIT_BARRIERS
};

struct outcome {
    warpsim_status status;
    struct ws_occupancy occupancy;
    warpsim_error err;
    char note[1024]; /* the first, if any */
};

static struct outcome launch(const char *gpu, const struct ws_demand *demand)
{
    warpsim_arch *arch = open_arch(gpu);
    struct ws_notes notes = {0};
    struct outcome outcome = {0};

    outcome.status = ws_occupancy(arch, demand, &outcome.occupancy, &notes, &outcome.err);
    if (notes.count > 0)
        memcpy(outcome.note, notes.texts[0], strlen(notes.texts[0]));
    ws_notes_free(&notes);
    warpsim_arch_free(arch);
    return outcome;
}

static const struct {
    const char *why, *gpu;
    uint64_t block[3];
    uint32_t registers, shared, barriers;
    uint32_t blocks, warps, limiters;
} fits[] = {
    {"three limits tie", "gf110", {7, 3, 3}, 63, 6144, 1, 8, 16, REGISTERS | SHARED | BLOCKS},
    {"registers come in units", "gf110", {16, 16, 1}, 25, 3568, 1, 4, 32, REGISTERS},
    {"20 warps fit, so two blocks of 7", "gf110", {224, 1, 1}, 48, 0, 0, 2, 14, REGISTERS},
    {"75%", "gp102", {768, 1, 1}, 36, 0, 0, 2, 48, REGISTERS | WARPS},
    {"the file is four quarters", "ga100", {224, 1, 1}, 92, 0, 0, 2, 14, REGISTERS},
    {"six warps in each quarter", "tu102", {768, 1, 1}, 73, 0, 0, 1, 24, REGISTERS | WARPS},
    {"the largest block", "gf119", {1024, 1, 1}, 16, 0, 0, 1, 32, WARPS},
    {"the largest block", "gt200", {512, 1, 1}, 16, 0, 0, 2, 32, WARPS | REGISTERS},
    {"4 x 32 x 17 is charged 2560", "gt200", {96, 1, 1}, 17, 0, 0, 6, 18, REGISTERS},
    {"one-warp blocks", "k40c", {32, 1, 1}, 46, 3072, 1, 16, 16, BLOCKS | SHARED},
    {"two blocks", "rtx2080ti", {512, 1, 1}, 22, 0, 0, 2, 32, WARPS},
    {"one more warp halves them", "rtx2080ti", {544, 1, 1}, 22, 0, 0, 1, 17, WARPS},
    {"twice the file of one block", "gk210", {1024, 1, 1}, 64, 0, 0, 2, 64, WARPS | REGISTERS},
    {"64 barriers for all", "h100", {32, 1, 1}, 16, 0, 16, 4, 4, BARRIERS},
    {"no pool of barriers", "a100", {32, 1, 1}, 16, 0, 16, 32, 32, BLOCKS},
};

START_TEST(blocks_fit_as_worked_out)
{
    struct ws_demand demand = one_block(1, fits[_i].registers);

    memcpy(demand.block, fits[_i].block, sizeof demand.block);
    demand.static_shared_bytes = fits[_i].shared;
    demand.barriers = fits[_i].barriers;

    struct outcome got = launch(fits[_i].gpu, &demand);
    ck_assert_msg(got.status == WARPSIM_OK, "%s: %s", fits[_i].why, got.err.text);
    ck_assert_int_eq(got.occupancy.blocks_per_sm, fits[_i].blocks);
    ck_assert_int_eq(got.occupancy.blocks_per_sm * got.occupancy.warps_per_block, fits[_i].warps);
    ck_assert_int_eq(got.occupancy.limiters, fits[_i].limiters);
    ck_assert_str_eq(got.note, "");
}
END_TEST

#define ONE                                                                                        \
    {                                                                                              \
        1, 1, 1                                                                                    \
    }

static const struct {
    const char *gpu;
    struct ws_demand demand;
    const char *cuda_error, *limit;
    uint32_t largest;
} failures[] = {
    /* clang-format off */
    {"gf119", {.grid = ONE, .block = {1025, 1, 1}}, "InvalidConfiguration", "limit of 1024 threads", 1024},
    {"gt200", {.grid = ONE, .block = {513, 1, 1}}, "InvalidConfiguration", "limit of 512 threads", 512},
    {"h100", {.grid = ONE, .block = {32, 33, 1}}, "InvalidConfiguration", "1056 threads", 1024},
    {"h100", {.grid = ONE, .block = {1, 1, 65}}, "InvalidConfiguration", "block's z is 65", 1024},
    {"h100", {.grid = ONE, .block = {0, 1, 1}}, "InvalidConfiguration", "block's x is 0", 1024},
    {"h100", {.grid = ONE, .block = {1ULL << 32, 1ULL << 32, 1}}, "InvalidConfiguration", "limit of 1024", 1024},
    {"h100", {.grid = {1, 65536, 1}, .block = ONE}, "InvalidConfiguration", "grid's y is 65536", 1024},
    {"k80", {.grid = {1, 1, 65536}, .block = ONE}, "InvalidConfiguration", "1 to 65535", 1024},
    {"h100", {.grid = {1ULL << 31, 1, 1}, .block = ONE}, "InvalidConfiguration", "1 to 2147483647", 1024},
    {"gf110", {.grid = {65536, 1, 1}, .block = ONE}, "InvalidConfiguration", "grid's x", 1024},
    {"gt200", {.grid = {1, 1, 2}, .block = ONE}, "InvalidConfiguration", "grid's z", 512},
    {"tu102", {.grid = ONE, .block = {800, 1, 1}, .registers = 73}, "LaunchOutOfResources", "charged 71680 registers", 768},
    {"ad102", {.grid = ONE, .block = {512, 1, 1}, .registers = 162}, "LaunchOutOfResources", "limit is 65536", 384},
    {"gk210", {.grid = ONE, .block = {1024, 1, 1}, .registers = 65}, "LaunchOutOfResources", "limit is 65536", 896},
    {"gf110", {.grid = ONE, .block = ONE, .registers = 64}, "LaunchOutOfResources", "limit of 63 per thread", 0},
    {"h100", {.grid = ONE, .block = ONE, .barriers = 17}, "LaunchOutOfResources", "17 barriers", 0},
    {"tu104", {.grid = ONE, .block = ONE, .dynamic_shared_bytes = 81920}, "InvalidValue", "limit of 65536", 0},
    {"h100", {.grid = ONE, .block = ONE, .dynamic_shared_bytes = 232449}, "InvalidValue", "limit of 232448", 0},
    {"gk210", {.grid = ONE, .block = ONE, .dynamic_shared_bytes = 49153}, "InvalidValue", "limit of 49152", 0},
    {"h100", {.grid = ONE, .block = ONE, .static_shared_bytes = 8, .dynamic_shared_bytes = UINT64_MAX}, "InvalidValue", "shared memory", 0},
    {"h100", {.grid = ONE, .block = {201, 1, 1}, .max_threads = 200}, "InvalidValue", "launch bounds of 200", 200},
    {"h100", {.grid = ONE, .block = {64, 2, 1}, .required_block = {128, 1, 1}}, "InvalidValue", "exactly 128x1x1", 128},
    /* clang-format on */
};

START_TEST(a_failed_launch_names_limit_error_and_largest_block)
{
    struct outcome got = launch(failures[_i].gpu, &failures[_i].demand);
    const char *largest = strstr(got.err.text, "the largest block that fits is ");

    ck_assert_int_eq(got.status, WARPSIM_ELAUNCH);
    ASSERT_CONTAINS(got.err.text, failures[_i].cuda_error);
    ASSERT_CONTAINS(got.err.text, failures[_i].limit);
    ck_assert_int_eq(got.occupancy.largest_block, failures[_i].largest);
    ck_assert_int_eq(largest ? strtol(strpbrk(largest, "0123456789"), NULL, 10) : 0,
                     failures[_i].largest);
}
END_TEST

static const struct {
    const char *gpu;
    uint32_t shared;
    int percent, cache_config;
    uint32_t charged, blocks, carveout_kb;
} carveouts[] = {
    {"ga102", 4224, -1, 0, 5248, 6, 32}, /* six blocks by warps need 31488 bytes */
    {"h100", 0, -1, 0, 1024, 8, 8},        {"tu102", 0, -1, 0, 0, 4, 32},
    {"h100", 19456, 25, 0, 20480, 3, 64},  {"h100", 19456, 0, 0, 20480, 1, 32},
    {"h100", 19456, -1, 3, 20480, 6, 132}, {"k40c", 8192, -1, 0, 8192, 6, 48},
    {"k40c", 8192, -1, 3, 8192, 4, 32},    {"k40c", 8192, -1, 2, 8192, 2, 16},
    {"k40c", 20480, -1, 2, 20480, 2, 48},  {"gf110", 8192, -1, 2, 8192, 2, 16},
};

START_TEST(the_carveout_follows_the_preference)
{
    struct ws_demand demand = one_block(256, 16);

    demand.static_shared_bytes = carveouts[_i].shared;
    demand.carveout_percent = carveouts[_i].percent;
    demand.cache_config = carveouts[_i].cache_config;

    struct outcome got = launch(carveouts[_i].gpu, &demand);
    ck_assert_int_eq(got.occupancy.shared_bytes_per_block, carveouts[_i].charged);
    ck_assert_int_eq(got.occupancy.blocks_per_sm, carveouts[_i].blocks);
    ck_assert_int_eq(got.occupancy.carveout_bytes, carveouts[_i].carveout_kb << 10);
}
END_TEST

START_TEST(opting_in_to_more_shared_memory_is_stated)
{
    struct ws_demand demand = one_block(128, 16);

    demand.dynamic_shared_bytes = 49152;
    struct outcome got = launch("a100", &demand);
    ck_assert_str_eq(got.note, "");

    demand.dynamic_shared_bytes++;
    got = launch("a100", &demand);
    ck_assert_int_eq(got.occupancy.blocks_per_sm, 3);
    ASSERT_CONTAINS(got.note, "more than 48 KB");
    ASSERT_CONTAINS(got.note, "opt in");
}
END_TEST

START_TEST(substitute_code_keeps_to_the_chips_registers)
{
    struct ws_demand demand = one_block(256, 90);

    demand.substitute = true;
    struct outcome got = launch("gf110", &demand);
    ck_assert_int_eq(got.occupancy.registers, 63);
    ASSERT_CONTAINS(got.note, "90 registers are taken as 63");

    demand.max_threads = 1024;
    got = launch("gf110", &demand);
    ck_assert_int_eq(got.occupancy.registers, 32);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, blocks_fit_as_worked_out, fits);
    ADD_ROWS(tests, a_failed_launch_names_limit_error_and_largest_block, failures);
    ADD_ROWS(tests, the_carveout_follows_the_preference, carveouts);
    tcase_add_test(tests, opting_in_to_more_shared_memory_is_stated);
    tcase_add_test(tests, substitute_code_keeps_to_the_chips_registers);
}
