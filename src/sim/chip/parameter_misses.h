/* Parameters are new in each launch, so the first warps miss once on each line of them that they
 * read. The first line is part of the launch's overhead. */
#ifndef WS_SIM_CHIP_PARAMETER_MISSES_H
#define WS_SIM_CHIP_PARAMETER_MISSES_H

#include "sample/survey.h"

double ws_parameter_miss_cycles(const struct ws_job *job, const struct ws_survey *survey);

#endif
