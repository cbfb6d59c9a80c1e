#include "cli/gpu/verdict.h"

#include "report/escape.h"
#include "report/format.h"
#include "report/output.h"
#include "validate/measure.h"
#include "validate/recording.h"

#include <math.h>
#include <string.h>

enum { WORST_SHOWN = 5 };
static const double CLOCK_TOLERANCE = 0.03;

static void warn_of_card(struct ws_arena *arena, struct ws_verdict *verdict)
{
    const struct ws_device *device = &verdict->suite->device;
    double clock_mhz = warpsim_arch_number(verdict->arch, "clock_mhz");
    double sms = warpsim_arch_number(verdict->arch, "sms");

    if (device->sms && device->sms != sms)
        ws_words_add(arena, &verdict->warnings,
                     ws_format(arena, "The GPU has %d SMs, and the profile %g.", device->sms, sms));
    if (verdict->clock_mhz && fabs(verdict->clock_mhz / clock_mhz - 1) > CLOCK_TOLERANCE)
        ws_words_add(arena, &verdict->warnings,
                     ws_format(arena,
                               "The GPU ran at %.0f MHz, and the profile has %.0f. Predict with "
                               "--clock %.0f, or run 'warpsim calibrate'.",
                               verdict->clock_mhz, clock_mhz, verdict->clock_mhz));
    else if (strcmp(warpsim_arch_text(verdict->arch, "validation"), "documents") == 0)
        ws_words_add(arena, &verdict->warnings,
                     "The profile comes from documents alone. 'warpsim calibrate' measures one.");
}

static void warn_of_cases(struct ws_arena *arena, struct ws_verdict *verdict)
{
    const struct ws_summary *summary = &verdict->summary;

    if (cJSON_IsFalse(cJSON_GetObjectItem(verdict->suite->root, "complete")))
        ws_words_add(arena, &verdict->warnings, "The recording is of an interrupted run.");
    if (summary->noisy)
        ws_words_add(arena, &verdict->warnings,
                     ws_format(arena,
                               "%s varied from run to run. Launches of a few microseconds often "
                               "do; if longer ones did, something else may be using the GPU.",
                               ws_counted(summary->noisy, "case").text));
    if (summary->throttled)
        ws_words_add(arena, &verdict->warnings,
                     ws_format(arena, "Power or heat held the clock down in %s.",
                               ws_counted(summary->throttled, "case").text));
    if (summary->unanswered)
        ws_words_add(arena, &verdict->warnings,
                     ws_format(arena, "%s had no prediction, which counts as 100%% wrong.",
                               ws_counted(summary->unanswered, "case").text));
}

warpsim_status ws_verdict_make(struct ws_suite *suite, const warpsim_arch *arch,
                               struct ws_verdict *verdict, warpsim_error *err)
{
    *verdict = (struct ws_verdict){.suite = suite, .arch = arch};
    WS_TRY(ws_summarise(suite, &verdict->summary, err));
    WS_TRY(ws_measured_clock(suite, &verdict->clock_mhz, err));
    warn_of_card(&suite->arena, verdict);
    warn_of_cases(&suite->arena, verdict);
    return WARPSIM_OK;
}

const char *ws_verdict_gpu(struct ws_arena *arena, const struct ws_verdict *verdict)
{
    const struct ws_device *device = &verdict->suite->device;
    struct ws_words facts = {0};

    if (!device->name[0])
        return ws_format(arena, "as recorded in %s", verdict->suite->name);
    ws_words_add(arena, &facts, device->name);
    if (verdict->clock_mhz)
        ws_words_add(arena, &facts, ws_format(arena, "%.0f MHz", verdict->clock_mhz));
    if (device->driver[0])
        ws_words_add(arena, &facts, ws_format(arena, "driver %s", device->driver));
    if (device->toolkit[0])
        ws_words_add(arena, &facts, ws_format(arena, "toolkit %s", device->toolkit));
    return ws_words_join(arena, &facts, ", ", ", ");
}

const char *ws_case_error_text(struct ws_arena *arena, const struct ws_case *one)
{
    return one->unanswered.status ? "100%" : ws_format(arena, "%+.1f%%", 100 * ws_case_error(one));
}

void ws_case_table_begin(struct ws_table *table)
{
    ws_table_column(table, "Case", WS_LEFT);
    ws_table_column(table, "Measured", WS_RIGHT);
    ws_table_column(table, "Predicted", WS_RIGHT);
    ws_table_column(table, "Error", WS_RIGHT);
    ws_table_column(table, "Bound by", WS_LEFT);
    ws_table_column(table, "", WS_LEFT);
}

void ws_case_table_add(struct ws_table *table, const struct ws_case *one)
{
    const struct ws_measurement *measured = &one->measured;
    bool answered = !one->unanswered.status;

    ws_table_cell(table, "%s", one->id);
    if (measured->time_us == 0) {
        ws_table_cell(table, "failed");
        ws_table_end_row(table);
        return;
    }
    ws_table_cell(table, "%s", ws_time_text(measured->time_us, 3).text);
    ws_table_cell(table, "%s", answered ? ws_time_text(one->predicted_us, 3).text : "none");
    ws_table_cell(table, "%s", ws_case_error_text(&table->arena, one));
    ws_table_cell(table, "%s", answered ? one->bound_by : "");
    ws_table_cell(table, "%s%s%s", measured->noisy ? "noisy" : "",
                  measured->noisy && measured->throttled ? ", " : "",
                  measured->throttled ? "throttled" : "");
}

struct ws_words ws_suite_problems(struct ws_arena *arena, const struct ws_suite *suite)
{
    cJSON *failures = ws_failures_to_json(suite), *failure;
    struct ws_words lines = {0};

    cJSON_ArrayForEach (failure, failures) {
        const char *id = cJSON_GetStringValue(cJSON_GetObjectItem(failure, "id"));
        const char *reason = cJSON_GetStringValue(cJSON_GetObjectItem(failure, "reason"));
        if (id && reason)
            ws_words_add(arena, &lines, ws_format(arena, "%s was not measured: %s", id, reason));
    }
    cJSON_Delete(failures);
    for (const struct ws_case *one = suite->cases; one < suite->cases + suite->count; one++)
        if (one->unanswered.status && !one->unmeasured.status)
            ws_words_add(
                arena, &lines,
                ws_format(arena, "%s has no prediction: %s", one->id, one->unanswered.text));
    return lines;
}

void ws_print_list(FILE *out, const char *label, const struct ws_words *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        ws_print_field(out, i ? "" : label, lines->items[i]);
}

static void print_summary(FILE *out, struct ws_arena *arena, const struct ws_summary *summary)
{
    struct ws_words worst = {0};

    ws_print_field(out, "Error",
                   ws_format(arena, "%.1f%%, the mean over %s of their mean error",
                             100 * summary->error,
                             ws_counted(summary->kernel_count, "kernel").text));
    ws_print_field(out, "Cases",
                   ws_format(arena,
                             "%zu: median error %.1f%%, %.0f%% within 10%%, %.0f%% inside the "
                             "predicted range",
                             summary->measured, 100 * summary->median_error,
                             100 * summary->within_10_percent, 100 * summary->range_covers));
    if (summary->verified)
        ws_print_field(out, "",
                       ws_format(arena, "%zu had their results checked against the host's",
                                 summary->verified));
    for (size_t i = 0; summary->measured > WORST_SHOWN && i < WORST_SHOWN; i++)
        ws_words_add(arena, &worst,
                     ws_format(arena, "%s %s", ws_case_error_text(arena, summary->worst[i]),
                               summary->worst[i]->id));
    ws_print_list(out, "Worst", &worst);
}

void ws_verdict_print(FILE *out, const struct ws_verdict *verdict)
{
    struct ws_table table = {0};
    struct ws_words problems = ws_suite_problems(&table.arena, verdict->suite);

    ws_case_table_begin(&table);
    for (size_t i = 0; i < verdict->suite->count; i++)
        ws_case_table_add(&table, &verdict->suite->cases[i]);
    ws_table_print(out, &table);
    fputc('\n', out);
    ws_print_field(out, "GPU", ws_verdict_gpu(&table.arena, verdict));
    ws_print_field(out, "Profile",
                   ws_format(&table.arena, "%s (%s)", warpsim_arch_text(verdict->arch, "name"),
                             warpsim_arch_text(verdict->arch, "title")));
    print_summary(out, &table.arena, &verdict->summary);
    ws_print_list(out, "Problems", &problems);
    ws_print_list(out, "Note", &verdict->warnings);
    ws_table_free(&table);
}
