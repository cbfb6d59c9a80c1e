/* GPU profiles, for people and for scripts. */
#ifndef WS_REPORT_PROFILES_H
#define WS_REPORT_PROFILES_H

#include <cJSON.h>
#include <stdio.h>
#include <warpsim.h>

/* Each chip with its boards under it, oldest first. Sorts the list. */
void ws_profiles_print(FILE *out, warpsim_arch **archs, size_t count);
cJSON *ws_profiles_json(warpsim_arch **archs, size_t count);

/* Every field, with where its figure came from. */
void ws_profile_print(FILE *out, const warpsim_arch *arch);

#endif
