#include "validate/solve.h"

#include "validate/compare.h"
#include "validate/search.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Figures depend on each other. The steps' order settles most of that, and the rounds the rest. */
enum { ROUNDS = 3 };
static const double LEAST_SWING = 0.01; /* below this, noise would decide */
static const double LEAST_GAIN = 0.005; /* for which a choice gives way to another */
static const double GOOD_FIT = 0.1;
static const double UNANSWERED_MISFIT = 3;

struct step {
    const cJSON *json;
    struct ws_figure *figure;
    struct ws_case **cases;
    struct ws_suite *suite;
    warpsim_arch *arch; /* a scratch copy while the step is searched */
};

static warpsim_status measure_misfit(const struct step *step, double *misfit, warpsim_error *err)
{
    size_t count = step->figure->cases;
    double sum = 0;

    WS_TRY(ws_suite_predict(step->suite, step->arch, step->cases, count, err));
    for (size_t i = 0; i < count; i++) {
        const struct ws_case *one = step->cases[i];
        double off = one->unanswered.status ? UNANSWERED_MISFIT : log1p(ws_case_error(one));
        sum += off * off;
    }
    *misfit = sqrt(sum / count);
    return WARPSIM_OK;
}

static warpsim_status misfit_at(void *context, double value, double *misfit, warpsim_error *err)
{
    const struct step *step = context;

    WS_TRY(ws_profile_set_number(step->arch, step->figure->path, value, NULL, err));
    return measure_misfit(step, misfit, err);
}

/* A value of the step's field, or an object of several fields and their values. */
static warpsim_status apply(warpsim_arch *arch, const char *path, const cJSON *choice,
                            const char *origin, warpsim_error *err)
{
    const cJSON *member;

    if (cJSON_IsString(choice))
        return warpsim_arch_set(arch, path, choice->valuestring, origin, err);
    if (cJSON_IsNumber(choice))
        return ws_profile_set_number(arch, path, choice->valuedouble, origin, err);
    cJSON_ArrayForEach (member, choice)
        WS_TRY(apply(arch, member->string, member, origin, err));
    return WARPSIM_OK;
}

/* *best is NULL where the profile is best left as it is. */
static warpsim_status choose(const struct step *step, const cJSON *choices, const cJSON **best,
                             struct ws_found *found, warpsim_error *err)
{
    const cJSON *choice;
    double misfit = 0;

    WS_TRY(measure_misfit(step, &found->misfit, err));
    double present = found->start_misfit = found->misfit;
    cJSON_ArrayForEach (choice, choices) {
        WS_TRY(apply(step->arch, step->figure->path, choice, NULL, err));
        WS_TRY(measure_misfit(step, &misfit, err));
        found->swing = fmax(found->swing, fabs(misfit - present));
        if (misfit < fmin(found->misfit, present - LEAST_GAIN)) {
            found->misfit = misfit;
            *best = choice;
        }
    }
    return WARPSIM_OK;
}

static warpsim_status search_number(struct step *step, struct ws_found *found, warpsim_error *err)
{
    const warpsim_field_info *field = warpsim_arch_field_info(step->figure->path);
    const cJSON *unit = cJSON_GetObjectItem(step->json, "unit");
    const struct ws_search search = {
        .start = warpsim_arch_number(step->arch, field->path),
        .least = field->least,
        .most = field->most,
        .unit = unit ? unit->valuedouble : 0,
        .misfit = misfit_at,
        .context = step,
    };

    return ws_search(&search, found, err);
}

static warpsim_status accept(const struct step *step, warpsim_arch *arch, const cJSON *choice,
                             const struct ws_found *found, warpsim_error *err)
{
    struct ws_figure *figure = step->figure;
    char origin[512];

    figure->misfit = found->misfit;
    figure->outcome = found->misfit <= GOOD_FIT ? WS_MEASURED : WS_FITTED;
    snprintf(origin, sizeof origin, "%s: by warpsim calibrate on %s; %zu launch%s, %.1f%% off",
             figure->outcome == WS_MEASURED ? "measured" : "fitted", step->suite->device.name,
             figure->cases, figure->cases == 1 ? "" : "es", 100 * found->misfit);
    if (!cJSON_HasObjectItem(step->json, "choices"))
        return ws_profile_set_number(arch, figure->path, found->value, origin, err);
    if (choice)
        return apply(arch, figure->path, choice, origin, err);
    return warpsim_arch_set(arch, figure->path, ws_profile_value(arch, figure->path).text, origin,
                            err);
}

static warpsim_status solve_step(struct step *step, warpsim_arch *arch, warpsim_error *err)
{
    const cJSON *choices = cJSON_GetObjectItem(step->json, "choices"), *choice = NULL;
    struct ws_found found = {0};

    WS_TRY(warpsim_arch_copy(arch, &step->arch, err));
    warpsim_status status =
        choices ? choose(step, choices, &choice, &found, err) : search_number(step, &found, err);
    warpsim_arch_free(step->arch);
    WS_TRY(status);

    /* A value that leaves most of a large misfit would only stand in for what the model lacks. */
    bool explains = found.misfit <= fmax(GOOD_FIT, found.start_misfit / 2);
    if (found.swing >= LEAST_SWING && explains)
        return accept(step, arch, choice, &found, err);
    step->figure->misfit = found.start_misfit;
    if (step->figure->outcome < WS_MEASURED)
        step->figure->outcome = found.swing < LEAST_SWING ? WS_UNDETERMINED : WS_UNEXPLAINED;
    return WARPSIM_OK;
}

static bool is_named(const cJSON *patterns, const char *id)
{
    const cJSON *pattern;

    cJSON_ArrayForEach (pattern, patterns)
        if (fnmatch(pattern->valuestring, id, 0) == 0)
            return true;
    return false;
}

static bool is_wanted(const struct ws_solving *how, const cJSON *step)
{
    return !how->only ||
           fnmatch(how->only, cJSON_GetObjectItem(step, "field")->valuestring, 0) == 0;
}

bool ws_solving_needs(const struct ws_case *one, const void *solving)
{
    const struct ws_solving *how = solving;
    const cJSON *step;

    cJSON_ArrayForEach (step, how->steps)
        if (is_wanted(how, step) && (is_named(cJSON_GetObjectItem(step, "cases"), one->id) ||
                                     is_named(cJSON_GetObjectItem(step, "otherwise"), one->id)))
            return true;
    return false;
}

static size_t find_cases(const struct step *step, const char *key)
{
    const cJSON *patterns = cJSON_GetObjectItem(step->json, key);
    struct ws_suite *suite = step->suite;
    size_t count = 0;

    for (struct ws_case *one = suite->cases; one < suite->cases + suite->count; one++)
        if (one->measured.time_us > 0 && one->kernel && is_named(patterns, one->id))
            step->cases[count++] = one;
    return count;
}

/* A case counts if it can be predicted, or if a start of 0 says that the GPU lacks its unit. */
static warpsim_status gather_cases(struct step *step, const warpsim_arch *arch, warpsim_error *err)
{
    bool lacks_unit = warpsim_arch_number(arch, step->figure->path) == 0;

    step->cases = WS_NEW(&step->suite->arena, struct ws_case *, step->suite->count);
    if (!step->cases)
        return ws_no_memory(err);
    size_t count = find_cases(step, "cases");
    if (count == 0)
        count = find_cases(step, "otherwise");
    WS_TRY(ws_suite_predict(step->suite, arch, step->cases, count, err));
    for (size_t i = 0; i < count; i++)
        if (!step->cases[i]->unanswered.status || lacks_unit)
            step->cases[step->figure->cases++] = step->cases[i];
    return WARPSIM_OK;
}

static warpsim_status plan(struct ws_suite *suite, const struct ws_solving *how,
                           const warpsim_arch *arch, struct step *steps, struct ws_figure *figures,
                           size_t *count, warpsim_error *err)
{
    const cJSON *json;

    *count = 0;
    cJSON_ArrayForEach (json, how->steps) {
        const char *path = cJSON_GetStringValue(cJSON_GetObjectItem(json, "field"));
        const warpsim_field_info *field = warpsim_arch_field_info(path);
        if (!field)
            return ws_fail(err, WARPSIM_EINPUT, "calibration.json: %s: no such field", path);
        if (!is_wanted(how, json))
            continue;
        figures[*count] = (struct ws_figure){field->path, .start = ws_profile_value(arch, path)};
        steps[*count] = (struct step){json, &figures[*count], .suite = suite};
        WS_TRY(gather_cases(&steps[(*count)++], arch, err));
    }
    return WARPSIM_OK;
}

warpsim_status ws_solve(struct ws_suite *suite, const struct ws_solving *how, warpsim_arch *arch,
                        struct ws_figure **figures, size_t *count, warpsim_error *err)
{
    size_t most = (size_t)cJSON_GetArraySize(how->steps);
    struct step *steps = WS_NEW(&suite->arena, struct step, most);

    *figures = WS_NEW(&suite->arena, struct ws_figure, most);
    if (!steps || !*figures)
        return ws_no_memory(err);
    WS_TRY(plan(suite, how, arch, steps, *figures, count, err));
    for (size_t done = 0; done < ROUNDS * *count; done++) {
        struct step *step = &steps[done % *count];
        if (step->figure->cases > 0)
            WS_TRY(solve_step(step, arch, err));
        if (how->progress)
            how->progress(step->figure->path, done + 1, ROUNDS * *count);
    }
    for (size_t i = 0; i < *count; i++)
        (*figures)[i].value = ws_profile_value(arch, (*figures)[i].path);
    return WARPSIM_OK;
}
