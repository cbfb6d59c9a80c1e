/* An answer depends on its inputs alone: not on earlier calls, on threads or on batching.
 * CI also runs this under ThreadSanitizer. */
#include "api/support.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 6 };

static struct {
    warpsim_arch *arch;
    warpsim_kernel *kernels[EXAMPLES];
    warpsim_launch *launches[EXAMPLES];
    warpsim_result *expected[EXAMPLES]; /* from handles of their own */
} shared;

static void set_up(void)
{
    shared.arch = open_arch("h100");
    for (size_t i = 0; i < EXAMPLES; i++) {
        shared.kernels[i] = load_example(&examples[i], shared.arch);
        shared.launches[i] = launch_example(&examples[i]);
        shared.expected[i] = predict_example(&examples[i], "h100");
    }
}

static void tear_down(void)
{
    for (size_t i = 0; i < EXAMPLES; i++) {
        warpsim_result_free(shared.expected[i]);
        warpsim_launch_free(shared.launches[i]);
        warpsim_kernel_free(shared.kernels[i]);
    }
    warpsim_arch_free(shared.arch);
}

/* Each thread returns NULL, or what went wrong. */
static void run_threads(void *(*work)(void *), void *argument)
{
    pthread_t threads[THREADS];
    void *problems[THREADS];

    for (size_t i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work, argument), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], &problems[i]);
    for (size_t i = 0; i < THREADS; i++)
        ck_assert_pstr_eq(problems[i], NULL);
}

static const char *check_prediction(const warpsim_arch *arch, const warpsim_kernel *kernel,
                                    const warpsim_launch *launch, const warpsim_result *expected)
{
    warpsim_result *result;

    if (warpsim_predict(arch, kernel, launch, &result, NULL) != WARPSIM_OK)
        return "a prediction failed";

    const char *problem = difference(result, expected);
    warpsim_result_free(result);
    return problem;
}

START_TEST(earlier_calls_leave_no_trace)
{
    warpsim_arch *other = open_arch("b200");
    warpsim_error err;

    for (size_t i = 0; i < EXAMPLES; i++) {
        warpsim_launch *changed;

        MUST(warpsim_launch_copy(shared.launches[i], &changed, &err));
        MUST(warpsim_launch_set(changed, WARPSIM_OPT_COLD_CACHE, 1, &err));
        warpsim_launch_set_grid(changed, 1, 1, 1);
        warpsim_result_free(predict(other, shared.kernels[i], changed));
        warpsim_launch_free(changed);
        for (int repeat = 0; repeat < 2; repeat++)
            ck_assert_pstr_eq(check_prediction(shared.arch, shared.kernels[i], shared.launches[i],
                                               shared.expected[i]),
                              NULL);
    }
    warpsim_arch_free(other);
}
END_TEST

static void *predict_shared(void *unused)
{
    const char *problem = unused;

    for (size_t i = 0; i < EXAMPLES && !problem; i++) {
        warpsim_launch *copy; /* copies share their arguments */

        if (warpsim_launch_copy(shared.launches[i], &copy, NULL) != WARPSIM_OK)
            return "a copy failed";
        problem = check_prediction(shared.arch, shared.kernels[i], copy, shared.expected[i]);
        warpsim_launch_free(copy);
    }
    return (void *)problem;
}

START_TEST(threads_share_a_profile_kernels_and_launches)
{
    run_threads(predict_shared, NULL);
}
END_TEST

static void *open_and_load(void *module)
{
    warpsim_arch *arch;
    warpsim_kernel *kernel = NULL;
    const char *problem = "opening or loading failed";

    if (warpsim_arch_open("h100", &arch, NULL) == WARPSIM_OK &&
        warpsim_kernel_load(module, examples[0].kernel, &kernel, NULL) == WARPSIM_OK)
        problem = check_prediction(arch, kernel, shared.launches[0], shared.expected[0]);
    warpsim_kernel_free(kernel);
    warpsim_arch_free(arch);
    return (void *)problem;
}

START_TEST(threads_open_profiles_and_load_from_one_module)
{
    size_t size;
    char *bytes = read_fixture(examples[0].file, &size);
    warpsim_module *module;
    warpsim_error err;

    MUST(warpsim_module_parse(bytes, size, "stream", shared.arch, NULL, &module, &err));
    run_threads(open_and_load, module);
    warpsim_module_free(module);
    free(bytes);
}
END_TEST

static const unsigned thread_counts[] = {0, 1, 3, 1000};

START_TEST(a_batch_equals_single_calls_and_a_failure_stays_in_its_job)
{
    enum { ILLEGAL = 2 };
    const warpsim_kernel *kernels[EXAMPLES];
    const warpsim_launch *launches[EXAMPLES];
    warpsim_result *results[EXAMPLES];
    warpsim_status statuses[EXAMPLES];
    warpsim_error errors[EXAMPLES];

    for (size_t i = 0; i < EXAMPLES; i++) {
        kernels[i] = shared.kernels[i];
        launches[i] = shared.launches[i];
    }
    warpsim_launch_set_block(shared.launches[ILLEGAL], 1025, 1, 1);
    warpsim_predict_batch(shared.arch, EXAMPLES, kernels, launches, thread_counts[_i], statuses,
                          results, errors);

    ck_assert_ptr_null(results[ILLEGAL]);
    ck_assert_ptr_nonnull(strstr(errors[ILLEGAL].text, "1024"));
    for (size_t i = 0; i < EXAMPLES; i++) {
        ck_assert_int_eq(statuses[i], i == ILLEGAL ? WARPSIM_ELAUNCH : WARPSIM_OK);
        if (i != ILLEGAL)
            ASSERT_SAME(results[i], shared.expected[i]);
        warpsim_result_free(results[i]);
    }
}
END_TEST

START_TEST(an_empty_batch_writes_nothing)
{
    warpsim_status status = WARPSIM_EUSAGE;

    warpsim_predict_batch(shared.arch, 0, NULL, NULL, 0, &status, NULL, NULL);
    ck_assert_int_eq(status, WARPSIM_EUSAGE);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, earlier_calls_leave_no_trace);
    tcase_add_test(tests, threads_share_a_profile_kernels_and_launches);
    tcase_add_test(tests, threads_open_profiles_and_load_from_one_module);
    ADD_ROWS(tests, a_batch_equals_single_calls_and_a_failure_stays_in_its_job, thread_counts);
    tcase_add_test(tests, an_empty_batch_writes_nothing);
}
