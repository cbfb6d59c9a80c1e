/* A capture's report as JSON. */
#include "report/capture/summary.h"

#include <math.h>

static void add_known(cJSON *object, const char *key, double number)
{
    if (!isnan(number))
        cJSON_AddNumberToObject(object, key, number);
}

static cJSON *range_json(double low, double high)
{
    return cJSON_CreateDoubleArray((double[]){low, high}, 2);
}

static cJSON *entry_json(const struct ws_capture_report *report,
                         const warpsim_sequence_entry *entry)
{
    const warpsim_saved_launch *saved = warpsim_capture_launch(report->capture, entry->first);
    struct ws_arena arena = {0};
    struct ws_launch_report launch = ws_entry_report(&arena, report, entry);
    cJSON *item = entry->result ? ws_prediction_json(&launch) : cJSON_CreateObject();

    if (entry->result) {
        cJSON_ReplaceItemInObject(item, "time_us", cJSON_CreateNumber(entry->time_us));
        cJSON_ReplaceItemInObject(item, "range_us", range_json(entry->low_us, entry->high_us));
    } else {
        cJSON_AddStringToObject(item, "kernel", launch.kernel_name);
        ws_json_add_dims(item, "grid", saved->grid);
        ws_json_add_dims(item, "block", saved->block);
        cJSON_AddNumberToObject(item, "status", entry->status);
        cJSON_AddStringToObject(item, "error", entry->message);
    }
    cJSON_AddNumberToObject(item, "launch", (double)entry->first);
    cJSON_AddNumberToObject(item, "count", (double)entry->count);
    add_known(item, "measured_us", entry->measured_us);
    ws_arena_free(&arena);
    return item;
}

static cJSON *kernel_json(const struct ws_capture_report *report,
                          const struct ws_kernel_share *kernel)
{
    const warpsim_result *result = kernel->costliest->result;
    cJSON *item = cJSON_CreateObject();

    cJSON_AddStringToObject(item, "kernel", kernel->name);
    cJSON_AddNumberToObject(item, "count", (double)kernel->launches);
    cJSON_AddNumberToObject(item, "time_us", kernel->time_us);
    add_known(item, "share", kernel->time_us / report->totals->time_us);
    add_known(item, "measured_us", kernel->measured_us > 0 ? kernel->measured_us : NAN);
    cJSON_AddNumberToObject(item, "costliest_launch", (double)kernel->costliest->first);
    if (result) {
        cJSON_AddStringToObject(item, "bound_by", warpsim_result_bound_by(result));
        cJSON_AddStringToObject(item, "bottleneck", warpsim_result_bottleneck(result));
    }
    return item;
}

static void add_copies(cJSON *root, const struct ws_capture_report *report)
{
    cJSON *copies = cJSON_AddArrayToObject(root, "copies");

    for (warpsim_copy_kind kind = 0; kind < (warpsim_copy_kind)WS_COPY_KINDS; kind++) {
        const struct ws_copy_share *share = &report->copies[kind];

        if (!share->count)
            continue;

        cJSON *item = cJSON_CreateObject();
        cJSON_AddStringToObject(item, "kind", warpsim_copy_kind_name(kind));
        cJSON_AddNumberToObject(item, "count", (double)share->count);
        cJSON_AddNumberToObject(item, "bytes", share->bytes);
        cJSON_AddNumberToObject(item, "time_us", share->time_us);
        add_known(item, "measured_us", share->measured_us);
        cJSON_AddItemToArray(copies, item);
    }
    cJSON_AddNumberToObject(root, "copies_us", report->totals->copies_us);
}

static void add_order(cJSON *root, const struct ws_capture_report *report)
{
    cJSON *order = cJSON_AddArrayToObject(root, "predicted_as");

    for (size_t i = 0; i < report->info->launches; i++) {
        const warpsim_sequence_entry *entry = warpsim_sequence_entry_of(report->sequence, i);

        cJSON_AddItemToArray(order,
                             entry ? cJSON_CreateNumber((double)entry->first) : cJSON_CreateNull());
    }
}

cJSON *ws_capture_json(const struct ws_capture_report *report)
{
    const warpsim_totals *totals = report->totals;
    const warpsim_sequence_entry *entry;
    struct ws_arena arena = {0};
    struct ws_words assumptions = ws_capture_assumptions(&arena, report, SIZE_MAX);
    cJSON *root = cJSON_CreateObject();

    cJSON_AddNumberToObject(root, "version", 1);
    cJSON_AddStringToObject(root, "arch", warpsim_arch_text(report->arch, "name"));
    cJSON_AddStringToObject(root, "gpu", warpsim_arch_text(report->arch, "title"));
    cJSON_AddStringToObject(root, "command", report->info->command);
    cJSON_AddNumberToObject(root, "time_us", totals->time_us);
    cJSON_AddItemToObject(root, "range_us", range_json(totals->low_us, totals->high_us));
    cJSON_AddNumberToObject(root, "launch_count", (double)report->info->launches);
    cJSON_AddBoolToObject(root, "interrupted", report->info->interrupted);
    if (!isnan(totals->measured_us)) {
        cJSON_AddStringToObject(root, "measured_on", report->info->gpu);
        cJSON_AddNumberToObject(root, "measured_us", totals->measured_us);
        cJSON_AddNumberToObject(root, "overlap_us", totals->overlap_us);
    }
    ws_json_add_words(root, "assumptions", &assumptions);

    cJSON *kernels = cJSON_AddArrayToObject(root, "kernels");
    for (size_t i = 0; i < report->kernel_count; i++)
        cJSON_AddItemToArray(kernels, kernel_json(report, &report->kernels[i]));
    add_copies(root, report);

    cJSON *unanswered = cJSON_AddArrayToObject(root, "unanswered");
    cJSON *launches = cJSON_AddArrayToObject(root, "launches");
    for (size_t i = 0; (entry = warpsim_sequence_entry_at(report->sequence, i)); i++)
        cJSON_AddItemToArray(entry->result ? launches : unanswered, entry_json(report, entry));
    add_order(root, report);
    ws_arena_free(&arena);
    return root;
}
