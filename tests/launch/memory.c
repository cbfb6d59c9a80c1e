/* Launches as programs make them: raw parameters, allocations and contents at true addresses. */
#include "sim/predict.h"

#include <string.h>

#define MUST(call) ck_assert_msg((call) == WARPSIM_OK, "%s", err.text)

enum { BLOCKS = 1024, THREADS = 64, ITEMS = BLOCKS * THREADS, SEGMENT = 2 << 20 };

static const uint64_t BASE = 0x7f1200000000;

static warpsim_arch *arch;
static warpsim_kernel *kernel;
static warpsim_launch *launch;
static warpsim_result *result;
static warpsim_error err;
static int indices[ITEMS];

/* Parameter i points 4 KiB into allocation i of thousands, which adjoin and come backwards. */
static uint64_t pointer(unsigned i)
{
    return BASE + (uint64_t)i * SEGMENT + 4096;
}

static void set_up(const char *name)
{
    const uint64_t params[] = {pointer(0), pointer(1), pointer(2), pointer(3)};
    warpsim_module *module;

    MUST(warpsim_arch_open("h100", &arch, &err));
    MUST(warpsim_module_open(source_path("tests/fixtures/launches.sm_90.cubin"), arch, NULL,
                             &module, &err));
    MUST(warpsim_kernel_load(module, name, &kernel, &err));
    warpsim_module_free(module);
    MUST(warpsim_launch_new(&launch, &err));
    warpsim_launch_set_grid(launch, BLOCKS, 1, 1);
    warpsim_launch_set_block(launch, THREADS, 1, 1);
    MUST(warpsim_launch_set_params(launch, params, sizeof params, &err));
    for (uint64_t i = 3000; i-- > 0;)
        if (warpsim_launch_add_allocation(launch, BASE + i * SEGMENT, SEGMENT, &err))
            ck_abort_msg("%s", err.text);
    for (int i = 0; i < ITEMS; i++)
        indices[i] = i;
    result = NULL;
}

static void tear_down(void)
{
    warpsim_result_free(result);
    warpsim_launch_free(launch);
    warpsim_kernel_free(kernel);
    warpsim_arch_free(arch);
}

static void give_indices(unsigned parameter, size_t first, size_t end)
{
    MUST(warpsim_launch_add_contents(launch, pointer(parameter) + first,
                                     (const char *)indices + first, end - first, &err));
}

static void renew(warpsim_status (*ask)(const warpsim_arch *, const warpsim_kernel *,
                                        const warpsim_launch *, warpsim_result **, warpsim_error *))
{
    warpsim_result_free(result);
    MUST(ask(arch, kernel, launch, &result, &err));
}

START_TEST(given_contents_steer_and_the_rest_is_said_to_be_guessed)
{
    set_up("gather_twice");
    give_indices(2, 0, sizeof indices);
    renew(warpsim_predict);
    ck_assert(has_assumption(result, "the allocation at 0x7f1200600000 (2097152 bytes)"));
    ck_assert(!has_assumption(result, "0x7f1200400000"));

    give_indices(3, 2, sizeof indices); /* two runs that meet within a word */
    give_indices(3, 0, 2);
    renew(warpsim_predict);
    ck_assert(!has_assumption(result, "allocation") && !has_assumption(result, "outside"));
    assert_near(warpsim_result_metric(result, WARPSIM_GLOBAL_LOAD_SECTORS), 3 * ITEMS / 8.0, 1e-6);
}
END_TEST

static bool covers(size_t index, uint64_t address, uint64_t bytes)
{
    const warpsim_extent *extent = warpsim_result_steering(result, index);

    return extent && extent->address <= address &&
           extent->address + extent->bytes >= address + bytes &&
           extent->bytes < 1.2 * (double)bytes;
}

START_TEST(steering_leads_from_contents_to_contents)
{
    set_up("gather_twice");
    ck_assert(warpsim_kernel_is_steered(kernel));
    renew(warpsim_find_steering);
    ck_assert(covers(0, pointer(2), sizeof indices) && !covers(1, pointer(3), sizeof indices));

    give_indices(2, 0, sizeof indices);
    renew(warpsim_find_steering);
    ck_assert(covers(0, pointer(2), sizeof indices) && covers(1, pointer(3), sizeof indices));
    ck_assert(!warpsim_result_steering(result, 1)->only_branches);
    ck_assert_ptr_null(warpsim_result_steering(result, 2));
}
END_TEST

START_TEST(a_test_of_data_only_branches)
{
    set_up("skip_negative");
    renew(warpsim_find_steering);
    ck_assert(covers(0, pointer(1), sizeof(float[ITEMS])));
    ck_assert(warpsim_result_steering(result, 0)->only_branches);
}
END_TEST

START_TEST(a_division_needs_no_contents)
{
    const struct scenario typed = {.arch = "h100",
                                   .file = "launches.sm_90.cubin",
                                   .kernel = "divide",
                                   .grid = {BLOCKS},
                                   .block = {THREADS},
                                   .args = "f32[64K] f32[64K]"};

    set_up("divide");
    ck_assert(!warpsim_kernel_is_steered(kernel) && warpsim_kernel_heeds_contents(kernel));
    renew(warpsim_find_steering);
    ck_assert(warpsim_result_steering(result, 0)->only_checks);
    renew(warpsim_predict);
    ck_assert_double_eq(warpsim_result_metric(result, WARPSIM_WARP_INSTRUCTIONS),
                        predict_metric(&typed, WARPSIM_WARP_INSTRUCTIONS));
}
END_TEST

START_TEST(one_long_loop_among_given_contents_is_found)
{
    const uint64_t params[] = {pointer(0), pointer(1), 0};
    const int trips = 100000;

    set_up("wide_after_data");
    MUST(warpsim_launch_set_params(launch, params, sizeof params, &err));
    for (int i = 0; i < ITEMS; i++)
        indices[i] = i == 777 * THREADS + 41 ? trips : 1;
    give_indices(0, 0, sizeof indices);
    renew(warpsim_predict);
    ck_assert_double_gt(warpsim_result_metric(result, WARPSIM_CYCLES), 4 * trips);
}
END_TEST

START_TEST(a_device_runs_a_copy_of_the_launch)
{
    warpsim_device *device;
    warpsim_launch *copy;

    set_up("divide");
    MUST(warpsim_launch_copy(launch, &copy, &err));
    warpsim_launch_free(launch);
    launch = copy;
    MUST(warpsim_device_new(arch, &device, &err));
    MUST(warpsim_device_predict(device, kernel, launch, &result, &err));
    warpsim_device_free(device);
    ck_assert(!has_assumption(result, "outside"));
    ck_assert_double_eq(warpsim_result_metric(result, WARPSIM_GLOBAL_STORE_BYTES), 4 * ITEMS);
}
END_TEST

START_TEST(a_bad_map_is_refused)
{
    set_up("divide");
    ck_assert_int_eq(warpsim_launch_add_allocation(launch, BASE, UINT64_MAX, &err), WARPSIM_EINPUT);
    MUST(warpsim_launch_add_allocation(launch, BASE + 8, 8, &err));
    ck_assert_int_eq(warpsim_predict(arch, kernel, launch, &result, &err), WARPSIM_EINPUT);
    ck_assert_str_eq(err.text, "the allocations at 0x7f1200000000 and 0x7f1200000008 overlap");
}
END_TEST

START_TEST(a_kernel_follows_a_table_to_its_buffers)
{
    struct scenario scenario = {.arch = "h100",
                                .file = "launches.sm_90.cubin",
                                .kernel = "batched",
                                .grid = {256, 16},
                                .block = {256},
                                .args = "ptr[16]:each(f32[64K]) ptr[16]:each(f32[64K])"};

    set_up("batched");
    result = predict(&scenario);
    ck_assert(!has_assumption(result, "outside") && !has_assumption(result, "not given"));
    assert_near(warpsim_result_metric(result, WARPSIM_FOOTPRINT_BYTES), 8 << 20, 0.1);
    warpsim_result_free(result);
    scenario.args = "t=ptr[16]:each(f32[64K]) t";
    assert_near(predict_metric(&scenario, WARPSIM_FOOTPRINT_BYTES), 4 << 20, 0.1);
    scenario.args = "ptr[16]:each(f32[64K]) ptr[16]:each(f32[64K-1])";
    result = predict(&scenario);
    ck_assert(has_assumption(result, "outside the buffer of an entry of argument 2 (f32[65535])"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_test(tests, given_contents_steer_and_the_rest_is_said_to_be_guessed);
    tcase_add_test(tests, steering_leads_from_contents_to_contents);
    tcase_add_test(tests, a_test_of_data_only_branches);
    tcase_add_test(tests, a_division_needs_no_contents);
    tcase_add_test(tests, one_long_loop_among_given_contents_is_found);
    tcase_add_test(tests, a_device_runs_a_copy_of_the_launch);
    tcase_add_test(tests, a_bad_map_is_refused);
    tcase_add_test(tests, a_kernel_follows_a_table_to_its_buffers);
}
