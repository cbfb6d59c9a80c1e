#include "arch/value.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 1000 };

_Static_assert(sizeof(enum ws_pipe) == sizeof(uint32_t), "choices are stored as uint32_t");

static void *place(warpsim_arch *arch, const struct ws_field *field)
{
    return (char *)arch + field->offset;
}

static const void *const_place(const warpsim_arch *arch, const struct ws_field *field)
{
    return (const char *)arch + field->offset;
}

bool ws_is_one_line(const char *text)
{
    size_t length = 0;

    for (; text[length]; length++)
        if ((unsigned char)text[length] < ' ' || text[length] == '\x7f')
            return false;
    return length > 0 && length <= LONGEST_LINE;
}

static void describe_choices(const char *const *choices, char *text, size_t size)
{
    size_t used = (size_t)snprintf(text, size, "one of %s", choices[0]);

    for (size_t i = 1; choices[i] && used < size; i++)
        used += (size_t)snprintf(text + used, size - used, ", %s", choices[i]);
}

static void describe_wanted(const struct ws_field *field, char *text, size_t size)
{
    static const char *const numbers[] = {[WS_ANY_NUMBER] = "number",
                                          [WS_WHOLE_NUMBERS] = "whole number",
                                          [WS_POWERS_OF_TWO] = "power of two"};
    const warpsim_field_info *info = &field->info;
    enum ws_spacing spacing = ws_field_spacing(field);

    if (info->choices)
        describe_choices(info->choices, text, size);
    else if (field->kind == WS_FIELD_TEXT)
        snprintf(text, size, "one line of text, of at most %d bytes", LONGEST_LINE);
    else if (field->kind == WS_FIELD_LIST)
        snprintf(text, size, "a list of at most %d rising whole numbers from %.10g to %.10g",
                 WS_MAX_LIST, info->least, info->most);
    else if (spacing == WS_EITHER_END)
        snprintf(text, size, "%.10g or %.10g", info->least, info->most);
    else
        snprintf(text, size, "a %s from %.10g to %.10g", numbers[spacing], info->least, info->most);
}

static warpsim_status reject(const struct ws_field *field, const cJSON *value, warpsim_error *err)
{
    char wanted[256];
    char *got = cJSON_PrintUnformatted(value);

    if (!got)
        return ws_no_memory(err);
    describe_wanted(field, wanted, sizeof wanted);
    bool overflowed = cJSON_IsNumber(value) && isinf(value->valuedouble);
    ws_error_set(err, "%s: want %s, got %.80s", field->info.path, wanted,
                 overflowed ? "infinity" : got);
    cJSON_free(got);
    return WARPSIM_EINPUT;
}

static bool is_in_range(const struct ws_field *field, const cJSON *value)
{
    double number = value->valuedouble;

    if (!cJSON_IsNumber(value) || !(number >= field->info.least && number <= field->info.most))
        return false;
    switch (ws_field_spacing(field)) {
    case WS_WHOLE_NUMBERS:
        return number == floor(number);
    case WS_POWERS_OF_TWO:
        return number == ldexp(1, ilogb(number));
    case WS_EITHER_END:
        return number == field->info.least || number == field->info.most;
    default:
        return true;
    }
}

/* The index of the word among the choices, or -1. */
static int find_choice(const struct ws_field *field, const cJSON *value)
{
    for (int i = 0; cJSON_IsString(value) && field->info.choices[i]; i++)
        if (strcasecmp(field->info.choices[i], value->valuestring) == 0)
            return i;
    return -1;
}

static warpsim_status store_text(warpsim_arch *arch, const char **to, const char *text,
                                 warpsim_error *err)
{
    if (*to && strcmp(*to, text) == 0)
        return WARPSIM_OK; /* so that setting a field again and again takes no memory */

    const char *copy = ws_arena_strndup(&arch->arena, text, strlen(text));
    if (!copy)
        return ws_no_memory(err);
    *to = copy;
    return WARPSIM_OK;
}

static warpsim_status set_choice(warpsim_arch *arch, const struct ws_field *field,
                                 const cJSON *value, warpsim_error *err)
{
    int choice = find_choice(field, value);

    if (choice < 0)
        return reject(field, value, err);
    if (field->kind == WS_FIELD_TEXT)
        *(const char **)place(arch, field) = field->info.choices[choice];
    else
        *(uint32_t *)place(arch, field) = (uint32_t)choice;
    return WARPSIM_OK;
}

static warpsim_status set_list(warpsim_arch *arch, const struct ws_field *field, const cJSON *value,
                               warpsim_error *err)
{
    struct ws_list list = {0};
    const cJSON *item;
    size_t used = 0;

    if (!cJSON_IsArray(value))
        return reject(field, value, err);
    cJSON_ArrayForEach (item, value) {
        if (list.count == WS_MAX_LIST || !is_in_range(field, item) ||
            (list.count > 0 && item->valuedouble <= list.items[list.count - 1]))
            return reject(field, value, err);
        used += (size_t)snprintf(list.text + used, sizeof list.text - used, "%s%d",
                                 list.count > 0 ? ", " : "", item->valueint);
        list.items[list.count++] = (uint32_t)item->valueint;
    }
    *(struct ws_list *)place(arch, field) = list;
    return WARPSIM_OK;
}

warpsim_status ws_value_set_json(warpsim_arch *arch, const struct ws_field *field,
                                 const cJSON *value, warpsim_error *err)
{
    if (field->info.choices)
        return set_choice(arch, field, value, err);
    if (field->kind == WS_FIELD_LIST)
        return set_list(arch, field, value, err);
    if (field->kind == WS_FIELD_TEXT) {
        if (!cJSON_IsString(value) || !ws_is_one_line(value->valuestring))
            return reject(field, value, err);
        return store_text(arch, place(arch, field), value->valuestring, err);
    }
    if (!is_in_range(field, value))
        return reject(field, value, err);
    if (field->kind == WS_FIELD_WHOLE)
        *(uint32_t *)place(arch, field) = (uint32_t)value->valuedouble;
    else
        *(double *)place(arch, field) = value->valuedouble;
    return WARPSIM_OK;
}

/* Numbers go through the JSON parser, which ignores the locale. What it refuses stays a string,
 * for the message. */
static cJSON *typed_to_json(const struct ws_field *field, const char *text)
{
    char list[LONGEST_LINE + 3];
    const char *json = text;
    cJSON *value = NULL;

    if (field->kind == WS_FIELD_LIST && !strchr(text, '[')) {
        snprintf(list, sizeof list, "[%s]", text);
        json = list;
    }
    if (field->kind != WS_FIELD_TEXT && field->kind != WS_FIELD_CHOICE) {
        const char *end;

        errno = 0;
        value = cJSON_ParseWithOpts(json, &end, 1);
        if (!value && errno == ENOMEM)
            return NULL;
    }
    return value ? value : cJSON_CreateString(text);
}

warpsim_status ws_value_set_text(warpsim_arch *arch, const struct ws_field *field, const char *text,
                                 warpsim_error *err)
{
    cJSON *value = typed_to_json(field, text);

    if (!value)
        return ws_no_memory(err);

    warpsim_status status = ws_value_set_json(arch, field, value, err);
    cJSON_Delete(value);
    return status;
}

warpsim_status ws_value_copy(warpsim_arch *to, const warpsim_arch *from,
                             const struct ws_field *field, warpsim_error *err)
{
    static const size_t sizes[] = {[WS_FIELD_CHOICE] = sizeof(uint32_t),
                                   [WS_FIELD_WHOLE] = sizeof(uint32_t),
                                   [WS_FIELD_REAL] = sizeof(double),
                                   [WS_FIELD_LIST] = sizeof(struct ws_list)};

    if (field->kind == WS_FIELD_TEXT)
        return store_text(to, place(to, field), ws_value_text(from, field), err);
    memcpy(place(to, field), const_place(from, field), sizes[field->kind]);
    return WARPSIM_OK;
}

warpsim_status ws_value_set_origin(warpsim_arch *arch, const struct ws_field *field,
                                   const char *origin, warpsim_error *err)
{
    return store_text(arch, &arch->origins[ws_field_index(field)],
                      field->role == WS_ROLE_LABEL ? "" : origin, err);
}

double ws_value_number(const warpsim_arch *arch, const struct ws_field *field)
{
    if (field->kind == WS_FIELD_WHOLE)
        return *(const uint32_t *)const_place(arch, field);
    return field->kind == WS_FIELD_REAL ? *(const double *)const_place(arch, field) : NAN;
}

const char *ws_value_text(const warpsim_arch *arch, const struct ws_field *field)
{
    const void *value = const_place(arch, field);

    switch (field->kind) {
    case WS_FIELD_TEXT:
        return *(const char *const *)value;
    case WS_FIELD_CHOICE:
        return field->info.choices[*(const uint32_t *)value];
    case WS_FIELD_LIST:
        return ((const struct ws_list *)value)->text;
    default:
        return NULL;
    }
}

cJSON *ws_value_json(const warpsim_arch *arch, const struct ws_field *field)
{
    const char *text = ws_value_text(arch, field);

    if (!text)
        return cJSON_CreateNumber(ws_value_number(arch, field));
    return field->kind == WS_FIELD_LIST ? typed_to_json(field, text) : cJSON_CreateString(text);
}
