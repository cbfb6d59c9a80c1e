#include "arch/profile.h"

#include "arch/value.h"

#include <stdio.h>
#include <string.h>

/* Add the value inside the objects that its path names, making those that are absent. */
static bool add_value(cJSON *root, const warpsim_arch *arch, const struct ws_field *field)
{
    char path[WS_MAX_PATH], *key = path;
    cJSON *group = root;

    snprintf(path, sizeof path, "%s", field->info.path);
    for (char *dot; group && (dot = strchr(key, '.')); key = dot + 1) {
        *dot = '\0';
        cJSON *inner = cJSON_GetObjectItemCaseSensitive(group, key);
        group = inner ? inner : cJSON_AddObjectToObject(group, key);
    }
    cJSON *value = ws_value_json(arch, field);
    if (cJSON_AddItemToObject(group, key, value))
        return true;
    cJSON_Delete(value);
    return false;
}

static bool add_all(cJSON *root, const warpsim_arch *arch)
{
    if (!cJSON_AddNumberToObject(root, "version", WS_PROFILE_VERSION))
        return false;
    for (size_t i = 0; i < ws_field_count; i++)
        if (!add_value(root, arch, &ws_fields[i]))
            return false;

    cJSON *origins = cJSON_AddObjectToObject(root, "origins");
    for (size_t i = 0; i < ws_field_count; i++)
        if (ws_fields[i].role != WS_ROLE_LABEL &&
            !cJSON_AddStringToObject(origins, ws_fields[i].info.path, arch->origins[i]))
            return false;
    return true;
}

warpsim_status ws_profile_save(const warpsim_arch *arch, char **json, warpsim_error *err)
{
    cJSON *root = cJSON_CreateObject();
    char *text = root && add_all(root, arch) ? cJSON_Print(root) : NULL;

    /* The host program may have given cJSON an allocator of its own. */
    if (!text || asprintf(json, "%s\n", text) < 0)
        *json = NULL;
    cJSON_free(text);
    cJSON_Delete(root);
    return *json ? WARPSIM_OK : ws_no_memory(err);
}
