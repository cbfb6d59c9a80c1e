/* One case of a suite, from its JSON. */
#ifndef WS_VALIDATE_CASE_H
#define WS_VALIDATE_CASE_H

#include "validate/suite.h"

warpsim_status ws_case_read(struct ws_suite *suite, const cJSON *json, struct ws_case *one,
                            warpsim_error *err);

#endif
