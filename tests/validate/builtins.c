/* The built-in suites, sized for cards from the smallest to the largest. */
#include "cli/gpu/sizing.h"
#include "suite.h"
#include "validate/builtin.h"
#include "validate/load.h"
#include "validate/reference.h"

#include <fnmatch.h>
#include <string.h>

/* Those that CUDA 11.4 or later can drive. The first is the smallest: a GT 730. */
#define CARD(cc, sm_count, l2, threads, shared, free_mib)                                          \
    {                                                                                              \
        .major = (cc) / 10, .minor = (cc) % 10, .sms = (sm_count), .l2_bytes = (l2) << 10,         \
        .threads_per_sm = (threads), .shared_per_block = (shared) << 10,                           \
        .free_bytes = (free_mib)*1048576.0                                                         \
    }
static const struct ws_device cards[] = {
    CARD(35, 2, 512, 2048, 48, 200),        CARD(37, 13, 1536, 2048, 48, 11000),
    CARD(75, 68, 5632, 1024, 64, 10000),    CARD(89, 128, 73728, 1536, 99, 900),
    CARD(90, 132, 51200, 2048, 227, 80000),
};
static const char *const templates[] = {"suite.json", "probes.json"};

static void size_suite(const char *name, const struct ws_device *card, struct ws_suite *suite)
{
    warpsim_error err;

    ck_assert_msg(ws_sized_suite(name, card, suite, &err) == WARPSIM_OK, "%s", err.text);
}

START_TEST(every_case_fits_in_half_the_free_memory)
{
    for (size_t t = 0; t < WS_COUNT(templates); t++) {
        struct ws_suite suite;
        size_suite(templates[t], &cards[_i], &suite);
        ck_assert_uint_ge(suite.count, 60);
        for (const struct ws_case *one = suite.cases; one < suite.cases + suite.count; one++) {
            const warpsim_buffer_info *buffer;
            double bytes = 0;
            for (size_t i = 0; (buffer = warpsim_launch_buffer(one->launch, i)); i++)
                bytes += buffer->bytes;
            ck_assert_msg(bytes <= cards[_i].free_bytes / 2, "%s: %g bytes", one->id, bytes);
            ck_assert_msg(warpsim_launch_grid(one->launch)[0] > 0, "%s", one->id);
        }
        ws_suite_free(&suite);
    }
}
END_TEST

START_TEST(every_kernel_with_a_result_has_a_reference)
{
    struct ws_suite suite;

    size_suite("suite.json", &cards[WS_COUNT(cards) - 1], &suite);
    for (const struct ws_case *one = suite.cases; one < suite.cases + suite.count; one++)
        ck_assert_msg(!warpsim_launch_buffer(one->launch, 0) || ws_reference_for(one), "%s",
                      one->id);
    ws_suite_free(&suite);
}
END_TEST

START_TEST(every_step_of_calibration_names_a_field_and_launches)
{
    struct ws_suite suite;
    cJSON *table = NULL, *step, *pattern;

    size_suite("probes.json", &cards[WS_COUNT(cards) - 1], &suite);
    ck_assert_int_eq(ws_builtin_json("calibration.json", &table, NULL), WARPSIM_OK);
    cJSON_ArrayForEach (step, cJSON_GetObjectItem(table, "steps")) {
        const char *field = cJSON_GetObjectItem(step, "field")->valuestring;
        ck_assert_msg(warpsim_arch_field_info(field), "no field %s", field);
        cJSON_ArrayForEach (pattern, cJSON_GetObjectItem(step, "cases")) {
            bool found = false;
            for (size_t i = 0; i < suite.count; i++)
                found |= fnmatch(pattern->valuestring, suite.cases[i].id, 0) == 0;
            ck_assert_msg(found, "%s: no launch is %s", field, pattern->valuestring);
        }
    }
    cJSON_Delete(table);
    ws_suite_free(&suite);
}
END_TEST

/* A watchdog allows 2 s. Small and old cards are the slowest. */
START_TEST(on_a_small_card_every_launch_is_short_and_stays_in_its_buffers)
{
    struct ws_suite suite;
    warpsim_arch *arch = NULL;

    size_suite(templates[_i], &cards[0], &suite);
    ck_assert_int_eq(warpsim_arch_open("k20", &arch, NULL), WARPSIM_OK);
    ck_assert_int_eq(warpsim_arch_set(arch, "sms", "2", NULL, NULL), WARPSIM_OK);
    ck_assert_int_eq(warpsim_arch_set(arch, "dram.peak_gbs", "14", NULL, NULL), WARPSIM_OK);
    ck_assert_int_eq(ws_suite_load_kernels(&suite, &(struct ws_loading){.arch = arch}, NULL), 0);
    for (const struct ws_case *one = suite.cases; one < suite.cases + suite.count; one++) {
        warpsim_result *result = NULL;
        warpsim_error err;
        const char *assumption;
        ck_assert_msg(one->kernel, "%s: %s", one->id, one->unanswered.text);
        ck_assert_msg(warpsim_predict(arch, one->kernel, one->launch, &result, &err) == WARPSIM_OK,
                      "%s: %s", one->id, err.text);
        ck_assert_msg(warpsim_result_metric(result, WARPSIM_TIME_US) < 200e3, "%s", one->id);
        for (size_t i = 0; (assumption = warpsim_result_assumption(result, i)); i++)
            ck_assert_msg(!strstr(assumption, "outside"), "%s: %s", one->id, assumption);
        warpsim_result_free(result);
    }
    warpsim_arch_free(arch);
    ws_suite_free(&suite);
}
END_TEST

void add_tests(TCase *tests)
{
    char version[64];

    ADD_ROWS(tests, every_case_fits_in_half_the_free_memory, cards);
    tcase_add_test(tests, every_kernel_with_a_result_has_a_reference);
    tcase_add_test(tests, every_step_of_calibration_names_a_field_and_launches);
    if (warpsim_toolkit_version(version, sizeof version, NULL) == WARPSIM_OK)
        ADD_ROWS(tests, on_a_small_card_every_launch_is_short_and_stays_in_its_buffers, templates);
}
