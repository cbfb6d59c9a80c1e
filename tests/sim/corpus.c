/* The measured launches whose kernels are among the fixtures. The model was fitted to them, so this
 * guards against regressions and says nothing of other kernels. */
#include "program.h"
#include "sim/predict.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const struct {
    const char *source, *fixture;
} builds[] = {{"kernels/scheduler.cu", "scheduler.sm_90.cubin"},
              {"kernels/stream.cu", "stream.sm_90.cubin"},
              {"kernels/shared.cu", "shared.sm_90.cubin"},
              {"kernels/compute.cu", "compute.sm_90.cubin"}};

enum { MOST_KERNELS = 64 };

struct score {
    struct kernel_score {
        const char *name;
        double errors, cases;
    } kernels[MOST_KERNELS];
    size_t kernel_count;
    double cases, counted, counted_right, in_range;
};

static warpsim_result *predict_case(const char *arch, const char *fixture, const cJSON *one)
{
    char *args;
    size_t size;
    FILE *words = open_memstream(&args, &size);
    const cJSON *arg;

    cJSON_ArrayForEach (arg, json_at(one, "args"))
        fprintf(words, "%s ", arg->valuestring);
    fclose(words);

    struct scenario launch = {arch, .file = fixture, .kernel = text_at(one, "kernel"),
                              .args = args};
    for (int axis = 0; axis < 3; axis++) {
        launch.grid[axis] = cJSON_GetArrayItem(json_at(one, "grid"), axis)->valueint;
        launch.block[axis] = cJSON_GetArrayItem(json_at(one, "block"), axis)->valueint;
    }
    launch.options[WARPSIM_OPT_SHARED_BYTES] = (int64_t)number_at(one, "shared");

    warpsim_result *result = predict(&launch);
    free(args);
    return result;
}

/* Within 2%, since blocks that follow random data are sampled. */
static bool counters_agree(const warpsim_result *result, const cJSON *counters)
{
    for (warpsim_metric metric = WARPSIM_WARP_INSTRUCTIONS; metric <= WARPSIM_GLOBAL_STORE_SECTORS;
         metric++) {
        double measured = number_at(counters, warpsim_metric_name(metric));
        if (!(fabs(warpsim_result_metric(result, metric) - measured) <= 0.02 * measured))
            return false;
    }
    return true;
}

static struct kernel_score *find_kernel(struct score *score, const char *name)
{
    for (size_t i = 0; i < score->kernel_count; i++)
        if (strcmp(score->kernels[i].name, name) == 0)
            return &score->kernels[i];
    ck_assert_uint_lt(score->kernel_count, MOST_KERNELS);
    score->kernels[score->kernel_count].name = name;
    return &score->kernels[score->kernel_count++];
}

static void add_case(struct score *score, const cJSON *one, const warpsim_result *result)
{
    struct kernel_score *kernel = find_kernel(score, text_at(one, "kernel"));
    const cJSON *counters = json_at(one, "measured/counters");
    double measured = number_at(one, "measured/time_us");

    ck_assert_msg(warpsim_result_metric(result, WARPSIM_BLOCKS_PER_SM) ==
                      number_at(one, "measured/blocks_per_sm"),
                  "the occupancy of %s", text_at(one, "id"));
    kernel->errors += fabs(warpsim_result_metric(result, WARPSIM_TIME_US) / measured - 1);
    kernel->cases++;
    score->cases++;
    score->in_range += warpsim_result_metric(result, WARPSIM_TIME_LOW_US) <= measured &&
                       measured <= warpsim_result_metric(result, WARPSIM_TIME_HIGH_US);
    score->counted += counters != NULL;
    score->counted_right += counters && counters_agree(result, counters);
}

/* A row takes the first `builds` of the files above. */
static const struct {
    const char *path;
    size_t builds, kernels;
    double error, worst_kernel;
} corpora[] = {{"corpus/h100.json", 1, 9, 0.03, 0.2},
               {"corpus/h100.json", 4, 34, 0.06, 0.2},
               {"corpus/h200.json", 4, 34, 0.07, 0.25}};

START_TEST(measured_launches_stay_within_their_error)
{
    const cJSON *corpus = read_json(source_path(corpora[_i].path)), *one;
    struct score score = {0};
    double errors = 0;

    cJSON_ArrayForEach (one, json_at(corpus, "cases")) {
        for (size_t i = 0; i < corpora[_i].builds; i++) {
            if (strcmp(text_at(one, "source"), builds[i].source) != 0)
                continue;
            warpsim_result *result = predict_case(text_at(corpus, "arch"), builds[i].fixture, one);
            add_case(&score, one, result);
            warpsim_result_free(result);
        }
    }
    ck_assert_uint_eq(score.kernel_count, corpora[_i].kernels);
    for (size_t i = 0; i < score.kernel_count; i++) {
        double error = score.kernels[i].errors / score.kernels[i].cases;
        ck_assert_msg(error <= corpora[_i].worst_kernel, "%s is %.3f off", score.kernels[i].name,
                      error);
        errors += error;
    }
    ck_assert_double_le(errors / (double)score.kernel_count, corpora[_i].error);
    ck_assert_double_ge(score.counted_right, 0.95 * score.counted);
    ck_assert_double_ge(score.in_range, 0.8 * score.cases);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, measured_launches_stay_within_their_error, corpora);
}
