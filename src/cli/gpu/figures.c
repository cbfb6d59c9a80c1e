#include "cli/gpu/figures.h"

#include "report/format.h"
#include "report/output.h"
#include "validate/recording.h"

#include <stdlib.h>

static const struct {
    const char *key, *words;
} outcomes[] = {
    [WS_NO_CASES] = {"no_cases", "kept: no launch measures it here"},
    [WS_UNDETERMINED] = {"undetermined", "kept: its launches do not depend on it"},
    [WS_UNEXPLAINED] = {"unexplained", "kept: no value explains its launches"},
    [WS_MEASURED] = {"measured", "measured"},
    [WS_FITTED] = {"fitted", "fitted: no value comes within 10%"},
};

static size_t fill_table(struct ws_table *table, const struct ws_calibration *calibration)
{
    size_t solved = 0;

    ws_table_column(table, "Figure", WS_LEFT);
    ws_table_column(table, "Start", WS_RIGHT);
    ws_table_column(table, "Now", WS_RIGHT);
    ws_table_column(table, "Off by", WS_RIGHT);
    ws_table_column(table, "", WS_LEFT);
    for (size_t i = 0; i < calibration->count; i++) {
        const struct ws_figure *figure = &calibration->figures[i];
        ws_table_cell(table, "%s", figure->path);
        ws_table_cell(table, "%s", figure->start.text);
        ws_table_cell(table, "%s", figure->value.text);
        ws_table_cell(table, "%s",
                      figure->cases ? ws_format(&table->arena, "%.1f%%", 100 * figure->misfit)
                                    : "");
        ws_table_cell(table, "%s", outcomes[figure->outcome].words);
        solved += figure->outcome >= WS_MEASURED;
    }
    return solved;
}

void ws_calibration_print(FILE *out, const struct ws_calibration *calibration)
{
    const struct ws_verdict *after = &calibration->after;
    struct ws_table table = {0};
    struct ws_arena *arena = &table.arena;
    struct ws_words problems = ws_suite_problems(arena, after->suite);
    size_t solved = fill_table(&table, calibration);

    ws_table_print(out, &table);
    fputc('\n', out);
    ws_print_field(out, "GPU", ws_verdict_gpu(arena, after));
    ws_print_field(out, "Wrote",
                   ws_format(arena,
                             "%s: the driver's limits and %s from the microbenchmarks; its "
                             "\"origins\" say where each of the others comes from",
                             calibration->output, ws_counted(solved, "figure").text));
    ws_print_field(out, "Fit",
                   ws_format(arena,
                             "the microbenchmarks were %.1f%% off, and are now %.1f%%. For other "
                             "kernels, run 'warpsim validate --arch %s'",
                             100 * calibration->error_before, 100 * after->summary.error,
                             calibration->output));
    ws_print_list(out, "Problems", &problems);
    ws_print_list(out, "Note", &after->warnings);
    ws_table_free(&table);
}

static void add_value(cJSON *json, const char *key, const char *text)
{
    char *end;
    double number = strtod(text, &end);

    cJSON_AddItemToObject(json, key, *end ? cJSON_CreateString(text) : cJSON_CreateNumber(number));
}

cJSON *ws_calibration_json(const struct ws_calibration *calibration)
{
    const struct ws_verdict *after = &calibration->after;
    cJSON *json = cJSON_CreateObject();

    cJSON_AddStringToObject(json, "output", calibration->output);
    cJSON_AddItemToObject(json, "device", ws_device_to_json(&after->suite->device));
    cJSON_AddNumberToObject(json, "error_before", calibration->error_before);
    cJSON_AddNumberToObject(json, "error", after->summary.error);
    cJSON *figures = cJSON_AddObjectToObject(json, "figures");
    for (size_t i = 0; i < calibration->count; i++) {
        const struct ws_figure *figure = &calibration->figures[i];
        cJSON *item = cJSON_AddObjectToObject(figures, figure->path);
        add_value(item, "start", figure->start.text);
        add_value(item, "value", figure->value.text);
        cJSON_AddStringToObject(item, "outcome", outcomes[figure->outcome].key);
        cJSON_AddNumberToObject(item, "cases", figure->cases);
        cJSON_AddNumberToObject(item, "misfit", figure->misfit);
        cJSON_AddStringToObject(item, "origin", warpsim_arch_origin(after->arch, figure->path));
    }
    cJSON_AddItemToObject(json, "failed", ws_failures_to_json(after->suite));
    return json;
}
