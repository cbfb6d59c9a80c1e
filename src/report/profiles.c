#include "report/profiles.h"

#include "report/escape.h"
#include "report/format.h"
#include "report/phrases.h"

#include <stdlib.h>
#include <string.h>

static bool is_chip(const warpsim_arch *arch)
{
    return strcmp(warpsim_arch_text(arch, "name"), warpsim_arch_text(arch, "chip")) == 0;
}

static int by_age(const void *left, const void *right)
{
    const warpsim_arch *a = *(warpsim_arch *const *)left, *b = *(warpsim_arch *const *)right;
    int order = (int)(warpsim_arch_number(a, "sm") - warpsim_arch_number(b, "sm"));

    if (!order)
        order = strcmp(warpsim_arch_text(a, "chip"), warpsim_arch_text(b, "chip"));
    if (!order)
        order = is_chip(b) - is_chip(a);
    return order ? order : strcmp(warpsim_arch_text(a, "name"), warpsim_arch_text(b, "name"));
}

void ws_profiles_print(FILE *out, warpsim_arch **archs, size_t count)
{
    static const char *const numbers[] = {"Code", "SMs", "MHz", "L2", "GB/s"};
    struct ws_table table = {0};

    ws_table_column(&table, "--arch", WS_LEFT);
    ws_table_column(&table, "GPU", WS_LEFT);
    ws_table_columns(&table, numbers, WS_COUNT(numbers), WS_RIGHT);
    ws_table_column(&table, "Timing", WS_LEFT);

    qsort((void *)archs, count, sizeof(warpsim_arch *), by_age);
    for (size_t i = 0; i < count; i++) {
        const warpsim_arch *arch = archs[i];

        ws_table_cell(&table, "%s%s", is_chip(arch) ? "" : "  ", warpsim_arch_text(arch, "name"));
        ws_table_cell(&table, "%s", warpsim_arch_text(arch, "title"));
        ws_table_cell(&table, "sm_%.0f", warpsim_arch_number(arch, "sm"));
        ws_table_cell(&table, "%.0f", warpsim_arch_number(arch, "sms"));
        ws_table_cell(&table, "%.0f", warpsim_arch_number(arch, "clock_mhz"));
        ws_table_cell(&table, "%s", ws_bytes_text(warpsim_arch_number(arch, "l2.bytes")).text);
        ws_table_cell(&table, "%.0f", warpsim_arch_number(arch, "dram.peak_gbs"));
        ws_table_cell(&table, "%s", ws_validation_phrase(arch));
    }
    ws_table_print(out, &table);
    fputs("\nBoards stand under their chips. 'warpsim archs NAME' shows where each figure came "
          "from.\n",
          out);
    ws_table_free(&table);
}

cJSON *ws_profiles_json(warpsim_arch **archs, size_t count)
{
    static const char *const texts[] = {"name", "chip", "title", "validation"};
    static const char *const numbers[] = {"sm", "sms", "clock_mhz"};
    cJSON *root = cJSON_CreateObject();

    cJSON_AddNumberToObject(root, "version", 1);
    cJSON *array = cJSON_AddArrayToObject(root, "archs");
    qsort((void *)archs, count, sizeof(warpsim_arch *), by_age);
    for (size_t i = 0; i < count; i++) {
        cJSON *item = cJSON_CreateObject();

        for (size_t j = 0; j < WS_COUNT(texts); j++)
            cJSON_AddStringToObject(item, texts[j], warpsim_arch_text(archs[i], texts[j]));
        for (size_t j = 0; j < WS_COUNT(numbers); j++)
            cJSON_AddNumberToObject(item, numbers[j], warpsim_arch_number(archs[i], numbers[j]));
        cJSON_AddItemToArray(array, item);
    }
    return root;
}

void ws_profile_print(FILE *out, const warpsim_arch *arch)
{
    struct ws_table table = {0};
    const char *path;

    ws_print(out, "%s; timing %s\n\n", ws_gpu_phrase(&table.arena, arch),
             ws_validation_phrase(arch));
    ws_table_column(&table, "Field", WS_LEFT);
    ws_table_column(&table, "Value", WS_LEFT);
    ws_table_column(&table, "Meaning, then origin", WS_LEFT);
    for (size_t i = 0; (path = warpsim_arch_field(i)); i++) {
        const char *text = warpsim_arch_text(arch, path), *origin = warpsim_arch_origin(arch, path);

        ws_table_cell(&table, "%s", path);
        if (text)
            ws_table_cell(&table, "%s", text);
        else
            ws_table_cell(&table, "%.12g", warpsim_arch_number(arch, path));
        ws_table_cell(&table, "%s", warpsim_arch_field_info(path)->meaning);
        if (origin && *origin) {
            ws_table_cell(&table, "%s", "");
            ws_table_cell(&table, "%s", "");
            ws_table_cell(&table, "[%s]", origin);
        }
    }
    ws_table_print(out, &table);
    ws_table_free(&table);
}
