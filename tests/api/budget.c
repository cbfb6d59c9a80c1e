/* The work budget bounds a call, and an answer that it cut short says so. */
#include "api/support.h"

#include <stdbool.h>
#include <string.h>

/* Draws pseudo-random numbers until one is small: 133,606 trips, which no shortcut can foresee. */
static const char erratic[] = "code for sm_90\n"
                              "/*0000*/ MOV R0, 0x1 ;\n"
                              "/*0010*/ MOV R1, 0x1 ;\n"
                              "/*0020*/ IMAD R0, R0, 0x19660d, R1 ;\n"
                              "/*0030*/ ISETP.GE.U32.AND P0, PT, R0, 0x10000, PT ;\n"
                              "/*0040*/ @P0 BRA 0x20 ;\n"
                              "/*0050*/ EXIT ;\n";

static warpsim_kernel *load_erratic(void)
{
    warpsim_module *module;
    warpsim_kernel *kernel;
    warpsim_error err;

    MUST(warpsim_module_parse(erratic, strlen(erratic), "erratic", NULL, NULL, &module, &err));
    MUST(warpsim_kernel_load(module, NULL, &kernel, &err));
    warpsim_module_free(module);
    return kernel;
}

static warpsim_status predict_within(const struct example *example, int64_t budget,
                                     warpsim_result **result, warpsim_error *problem)
{
    warpsim_arch *arch = open_arch("h100");
    warpsim_kernel *kernel = example->file ? load_example(example, arch) : load_erratic();
    warpsim_launch *launch = launch_example(example);
    warpsim_error err;

    MUST(warpsim_launch_set(launch, WARPSIM_OPT_BUDGET, budget, &err));
    warpsim_status status = warpsim_predict(arch, kernel, launch, result, problem);
    warpsim_launch_free(launch);
    warpsim_kernel_free(kernel);
    warpsim_arch_free(arch);
    return status;
}

static bool mentions_budget(const warpsim_result *result)
{
    for (size_t i = 0; warpsim_result_assumption(result, i); i++)
        if (strstr(warpsim_result_assumption(result, i), "budget"))
            return true;
    return false;
}

START_TEST(an_ample_budget_changes_nothing)
{
    warpsim_result *ample, *usual = predict_example(&examples[0], "h100");
    warpsim_error err;

    MUST(predict_within(&examples[0], 1000000000, &ample, &err));
    ck_assert(!mentions_budget(ample));
    ASSERT_SAME(ample, usual);
    warpsim_result_free(ample);
    warpsim_result_free(usual);
}
END_TEST

START_TEST(a_small_budget_does_less_work_and_is_owned_up_to)
{
    enum { SMALL = 20000 };
    const struct example one_warp = {.grid = 1, .block = 32};
    warpsim_result *small, *ample;
    warpsim_error err;

    MUST(predict_within(&one_warp, SMALL, &small, &err));
    MUST(predict_within(&one_warp, 1000000000, &ample, &err));
    ck_assert(mentions_budget(small));
    ck_assert(!mentions_budget(ample));
    ck_assert_double_eq(warpsim_result_metric(ample, WARPSIM_WARP_INSTRUCTIONS), 3 + 3 * 133606);
    ck_assert_double_lt(warpsim_result_metric(small, WARPSIM_SIMULATED_INSTRUCTIONS),
                        warpsim_result_metric(ample, WARPSIM_SIMULATED_INSTRUCTIONS));
    warpsim_result_free(small);
    warpsim_result_free(ample);
}
END_TEST

static const struct example vast[] = {
    {"stream.sm_90.cubin", "chase", 100000, 1024, {"i32[1048576]", "i32[102400000]", "2000000000"}},
    {"scheduler.sm_90.cubin", "growing_blocks", 2147483647, 1024, {"f32[1024]", "1"}},
    {"scheduler.sm_90.cubin",
     "modulo_loop",
     1000,
     1024,
     {"i32[1024000]", "i32[1024000]", "2000000000"}},
};

START_TEST(work_stays_near_the_budget_however_large_the_launch)
{
    enum { BUDGET = 200000 };
    warpsim_result *result;
    warpsim_error err;
    warpsim_status status = predict_within(&vast[_i], BUDGET, &result, &err);

    if (status == WARPSIM_OK)
        ck_assert_double_le(warpsim_result_metric(result, WARPSIM_SIMULATED_INSTRUCTIONS),
                            3 * BUDGET);
    else
        ck_assert_msg(status == WARPSIM_EBUDGET && strstr(err.text, "budget"), "%s", err.text);
    warpsim_result_free(result);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_ample_budget_changes_nothing);
    tcase_add_test(tests, a_small_budget_does_less_work_and_is_owned_up_to);
    ADD_ROWS(tests, work_stays_near_the_budget_however_large_the_launch, vast);
}
