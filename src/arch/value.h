/* One field of one profile: checking, storing and fetching its value. */
#ifndef WS_ARCH_VALUE_H
#define WS_ARCH_VALUE_H

#include "arch/fields.h"

#include <cJSON.h>

#define WS_ORIGIN_USER "set by the user"

/* Each setter leaves the profile as it was if the value is bad, and names the field. */
warpsim_status ws_value_set_json(warpsim_arch *arch, const struct ws_field *field,
                                 const cJSON *value, warpsim_error *err);
/* The value as people type it: "1980", "fma" or "0, 8, 16". */
warpsim_status ws_value_set_text(warpsim_arch *arch, const struct ws_field *field, const char *text,
                                 warpsim_error *err);
warpsim_status ws_value_copy(warpsim_arch *to, const warpsim_arch *from,
                             const struct ws_field *field, warpsim_error *err);
/* Record a copy of `origin`, unless the field is a label. */
warpsim_status ws_value_set_origin(warpsim_arch *arch, const struct ws_field *field,
                                   const char *origin, warpsim_error *err);

double ws_value_number(const warpsim_arch *arch, const struct ws_field *field);    /* or NaN */
const char *ws_value_text(const warpsim_arch *arch, const struct ws_field *field); /* or NULL */
/* NULL when memory runs out. */
cJSON *ws_value_json(const warpsim_arch *arch, const struct ws_field *field);

/* Whether `text` is short and free of control characters, so fit to show in a terminal. */
bool ws_is_one_line(const char *text);

#endif
