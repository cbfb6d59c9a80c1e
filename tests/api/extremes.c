/* Whatever a profile accepts, a prediction ends with a time or refuses the launch. */
#include "api/support.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* One runs code as it was compiled, and one runs substitute code. */
static const char *const chips[] = {"h100", "k80"};
static const struct example every_step = {
    "every_step.json", NULL, 40, 96, {"f64[16384]", "u32[256]", "i32:16384"}};

static void predict_or_refuse(const warpsim_arch *arch, const struct example *example,
                              const warpsim_kernel *kernel, const char *path, const char *value)
{
    warpsim_launch *launch = launch_example(example);
    warpsim_result *result;
    warpsim_error err;

    printf("%s=%s\n", path, value); /* for the log, in case of a crash */
    fflush(stdout);
    MUST(warpsim_launch_set(launch, WARPSIM_OPT_EXPLAIN, 1, &err));
    warpsim_status status = warpsim_predict(arch, kernel, launch, &result, &err);
    if (status == WARPSIM_OK) {
        double time = warpsim_result_metric(result, WARPSIM_TIME_US);
        ck_assert_msg(isfinite(time) && time > 0, "%s=%s: %g us", path, value, time);
        warpsim_result_free(result);
    } else {
        ck_assert_msg(status == WARPSIM_ELAUNCH || status == WARPSIM_EUNSUPPORTED, "%s=%s: %s",
                      path, value, err.text);
    }
    warpsim_launch_free(launch);
}

/* A figure of the classes is set in all of them at once. */
static void try_value(const warpsim_arch *chip, const struct example *example,
                      const warpsim_kernel *kernel, const char *path, const char *value)
{
    const char *other;
    char pattern[128];
    warpsim_arch *arch;
    warpsim_error err;

    if (fnmatch("classes.*", path, 0) == 0)
        snprintf(pattern, sizeof pattern, "classes.*%s", strrchr(path, '.'));
    else
        snprintf(pattern, sizeof pattern, "%s", path);
    MUST(warpsim_arch_copy(chip, &arch, &err));
    for (size_t i = 0; (other = warpsim_arch_field(i)); i++)
        if (fnmatch(pattern, other, 0) == 0)
            MUST(warpsim_arch_set(arch, other, value, NULL, &err));
    predict_or_refuse(arch, example, kernel, path, value);
    warpsim_arch_free(arch);
}

static void try_field(const warpsim_arch *chip, const struct example *example,
                      const warpsim_kernel *kernel, const warpsim_field_info *field)
{
    char value[32];

    for (const char *const *choice = field->choices; choice && *choice; choice++)
        try_value(chip, example, kernel, field->path, *choice);
    for (int end = 0; end < 2 && field->least < field->most; end++) {
        snprintf(value, sizeof value, "%.15g", end ? field->most : field->least);
        try_value(chip, example, kernel, field->path, value);
    }
}

START_TEST(each_field_at_its_least_and_most)
{
    const struct example *example = _i < 2 ? &every_step : &examples[_i / 2 - 1];
    warpsim_arch *chip = open_arch(chips[_i % 2]);
    warpsim_kernel *kernel = load_example(example, chip);
    const char *path;

    for (size_t i = 0; (path = warpsim_arch_field(i)); i++)
        if (fnmatch("classes.*", path, 0) != 0 || fnmatch("classes.fp32.*", path, 0) == 0)
            try_field(chip, example, kernel, warpsim_arch_field_info(path));
    warpsim_kernel_free(kernel);
    warpsim_arch_free(chip);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_field_at_its_least_and_most, 0, 2 * (1 + EXAMPLES));
}
