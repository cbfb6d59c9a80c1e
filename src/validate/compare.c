#include "validate/compare.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH = 256 }; /* bounds the memory that results and messages take */

struct batch {
    size_t count;
    struct ws_case *cases[BATCH];
    const warpsim_kernel *kernels[BATCH];
    const warpsim_launch *launches[BATCH];
    warpsim_status statuses[BATCH];
    warpsim_result *results[BATCH];
    warpsim_error errors[BATCH];
};

static warpsim_status keep_result(struct ws_suite *suite, const struct batch *batch, size_t i,
                                  warpsim_error *err)
{
    struct ws_case *one = batch->cases[i];
    const warpsim_result *result = batch->results[i];

    one->predicted_us = 0;
    one->unanswered = (struct ws_problem){0};
    if (batch->statuses[i] == WARPSIM_ENOMEM)
        return ws_no_memory(err);
    if (batch->statuses[i] != WARPSIM_OK)
        return ws_suite_note(suite, &one->unanswered, batch->statuses[i], batch->errors[i].text,
                             err);
    one->predicted_us = warpsim_result_metric(result, WARPSIM_TIME_US);
    one->low_us = warpsim_result_metric(result, WARPSIM_TIME_LOW_US);
    one->high_us = warpsim_result_metric(result, WARPSIM_TIME_HIGH_US);
    snprintf(one->bound_by, sizeof one->bound_by, "%s", warpsim_result_bound_by(result));
    return WARPSIM_OK;
}

static warpsim_status run_batch(struct ws_suite *suite, const warpsim_arch *arch,
                                struct batch *batch, warpsim_error *err)
{
    warpsim_status status = WARPSIM_OK;

    warpsim_predict_batch(arch, batch->count, batch->kernels, batch->launches, 0, batch->statuses,
                          batch->results, batch->errors);
    for (size_t i = 0; i < batch->count; i++) {
        if (status == WARPSIM_OK)
            status = keep_result(suite, batch, i, err);
        warpsim_result_free(batch->results[i]);
    }
    batch->count = 0;
    return status;
}

warpsim_status ws_suite_predict(struct ws_suite *suite, const warpsim_arch *arch,
                                struct ws_case *const *cases, size_t count, warpsim_error *err)
{
    struct batch *batch = calloc(1, sizeof *batch);
    warpsim_status status = batch ? WARPSIM_OK : ws_no_memory(err);

    for (size_t i = 0; status == WARPSIM_OK && i < count; i++) {
        struct ws_case *one = cases ? cases[i] : &suite->cases[i];
        if (one->kernel) {
            batch->cases[batch->count] = one;
            batch->kernels[batch->count] = one->kernel;
            batch->launches[batch->count++] = one->launch;
        }
        if (batch->count == BATCH || i + 1 == count)
            status = run_batch(suite, arch, batch, err);
    }
    free(batch);
    return status;
}

double ws_case_error(const struct ws_case *one)
{
    return one->unanswered.status ? 1 : one->predicted_us / one->measured.time_us - 1;
}

static const char *kernel_of(const struct ws_case *one)
{
    return one->kernel_name ? one->kernel_name : one->source;
}

static int by_kernel(const void *left, const void *right)
{
    const struct ws_case *a = *(struct ws_case *const *)left, *b = *(struct ws_case *const *)right;
    int order = strcmp(kernel_of(a), kernel_of(b));

    return order ? order : (a > b) - (a < b);
}

static int worst_first(const void *left, const void *right)
{
    const struct ws_case *a = *(struct ws_case *const *)left, *b = *(struct ws_case *const *)right;
    double x = fabs(ws_case_error(a)), y = fabs(ws_case_error(b));

    return x != y ? (x < y) - (x > y) : (a > b) - (a < b);
}

static void average_kernels(struct ws_summary *summary)
{
    const struct ws_case **cases = summary->worst;

    qsort(cases, summary->measured, sizeof(struct ws_case *), by_kernel);
    for (size_t first = 0, end = 0; first < summary->measured; first = end) {
        const char *name = kernel_of(cases[first]);
        double sum = 0;
        for (; end < summary->measured && strcmp(kernel_of(cases[end]), name) == 0; end++)
            sum += fabs(ws_case_error(cases[end]));
        summary->kernels[summary->kernel_count++] =
            (struct ws_kernel_error){name, sum / (end - first)};
        summary->error += sum / (end - first);
    }
    summary->error /= summary->kernel_count;
}

static void count_case(struct ws_summary *summary, const struct ws_case *one)
{
    const struct ws_measurement *measured = &one->measured;

    if (measured->time_us == 0)
        return;
    summary->worst[summary->measured++] = one;
    summary->unanswered += one->unanswered.status != WARPSIM_OK;
    summary->noisy += measured->noisy;
    summary->throttled += measured->throttled;
    summary->verified += measured->verified;
    summary->within_10_percent += fabs(ws_case_error(one)) <= 0.1;
    summary->range_covers += !one->unanswered.status && one->low_us <= measured->time_us &&
                             measured->time_us <= one->high_us;
}

static warpsim_status explain_nothing(const struct ws_suite *suite, warpsim_error *err)
{
    for (const struct ws_case *one = suite->cases; one < suite->cases + suite->count; one++) {
        const struct ws_problem *problem =
            one->unmeasured.status ? &one->unmeasured : &one->unanswered;
        if (problem->status)
            return ws_fail(err, problem->status, "%s%s: %s",
                           suite->count > 1 ? "no case could be compared; the first is " : "",
                           one->id, problem->text);
    }
    return ws_fail(err, WARPSIM_EINPUT, "%s: no case has a measured time", suite->name);
}

warpsim_status ws_summarise(struct ws_suite *suite, struct ws_summary *summary, warpsim_error *err)
{
    *summary = (struct ws_summary){
        .worst = WS_NEW(&suite->arena, const struct ws_case *, suite->count),
        .kernels = WS_NEW(&suite->arena, struct ws_kernel_error, suite->count),
    };
    if (!summary->worst || !summary->kernels)
        return ws_no_memory(err);
    for (size_t i = 0; i < suite->count; i++)
        count_case(summary, &suite->cases[i]);
    if (summary->measured == summary->unanswered)
        return explain_nothing(suite, err);

    size_t count = summary->measured;
    summary->within_10_percent /= count;
    summary->range_covers /= count - summary->unanswered;
    average_kernels(summary);
    qsort(summary->worst, count, sizeof(struct ws_case *), worst_first);
    summary->median_error = (fabs(ws_case_error(summary->worst[(count - 1) / 2])) +
                             fabs(ws_case_error(summary->worst[count / 2]))) /
                            2;
    return WARPSIM_OK;
}
