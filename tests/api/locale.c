/* The caller's locale changes nothing that the library reads or writes. */
#include "api/support.h"

#include <locale.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SKIPPED = 77 };

static locale_t turkish;

static void use_turkish(void)
{
    char text[8];

    uselocale(turkish);
    snprintf(text, sizeof text, "%.1f", 0.5);
    ck_assert_str_eq(text, "0,5");
}

static void use_c(void)
{
    uselocale(LC_GLOBAL_LOCALE);
}

START_TEST(predictions_and_their_sentences_are_the_same)
{
    warpsim_result *expected = predict_example(&examples[_i], "h100");

    use_turkish();
    warpsim_result *result = predict_example(&examples[_i], "h100");
    ck_assert_ptr_eq(uselocale((locale_t)0), turkish);
    ck_assert_str_eq(warpsim_result_bottleneck(result), warpsim_result_bottleneck(expected));
    ASSERT_SAME(result, expected);
    warpsim_result_free(result);
    warpsim_result_free(expected);
}
END_TEST

START_TEST(a_listing_reads_the_same)
{
    struct example choose = {"features.nvdisasm.sass", "choose", 1, 32, {"f32[32]", "2"}};
    warpsim_result *expected = predict_example(&choose, "h100");

    use_turkish();
    warpsim_result *result = predict_example(&choose, "h100");
    ASSERT_SAME(result, expected);
    warpsim_result_free(result);
    warpsim_result_free(expected);
}
END_TEST

static char *changed_profile(warpsim_error *refusal)
{
    warpsim_arch *arch = open_arch("TITAN RTX");
    warpsim_error err;
    char *json;

    MUST(warpsim_arch_set(arch, "clock_mhz", "1234.5", NULL, &err));
    ck_assert_double_eq(warpsim_arch_number(arch, "clock_mhz"), 1234.5);
    ck_assert_int_ne(warpsim_arch_set(arch, "clock_mhz", "-0.5", NULL, refusal), WARPSIM_OK);
    MUST(warpsim_arch_to_json(arch, &json, &err));
    warpsim_arch_free(arch);
    return json;
}

START_TEST(profiles_are_named_set_and_saved_the_same)
{
    warpsim_error expected_refusal, refusal;
    char *expected = changed_profile(&expected_refusal);

    use_turkish();
    char *json = changed_profile(&refusal);
    ck_assert(strcmp(json, expected) == 0);
    ck_assert_str_eq(refusal.text, expected_refusal.text);
    warpsim_string_free(json);
    warpsim_string_free(expected);
}
END_TEST

START_TEST(arguments_take_a_decimal_point)
{
    struct example saxpy = {
        "stream.sm_90.cubin", "saxpy", 1, 1, {"I32:1", "0.5", "u64:0", "u64:0"}};
    warpsim_error err;
    float params[6];

    use_turkish();
    warpsim_kernel *kernel = load_example(&saxpy, NULL);
    warpsim_launch *launch = launch_example(&saxpy);
    MUST(warpsim_launch_pack(launch, kernel, NULL, params, sizeof params, &err));
    ck_assert_float_eq(params[1], 0.5F);
    warpsim_launch_free(launch);
    warpsim_kernel_free(kernel);
}
END_TEST

static bool load_turkish(void)
{
    setenv("LOCPATH", "tests/api/locales", 1);
    /* By way of setlocale, since newlocale leaks its copy of LOCPATH. */
    bool found = setlocale(LC_ALL, "tr_TR");
    unsetenv("LOCPATH");
    turkish = duplocale(LC_GLOBAL_LOCALE);
    setlocale(LC_ALL, "C");
    return found;
}

void add_tests(TCase *tests)
{
    if (!load_turkish()) {
        puts("skipped: localedef could not make tr_TR; Debian's package is locales");
        exit(SKIPPED);
    }
    tcase_add_checked_fixture(tests, use_c, use_c);
    ADD_ROWS(tests, predictions_and_their_sentences_are_the_same, examples);
    tcase_add_test(tests, a_listing_reads_the_same);
    tcase_add_test(tests, profiles_are_named_set_and_saved_the_same);
    tcase_add_test(tests, arguments_take_a_decimal_point);
}
