/* Why no client fits, and the smallest change that would help. */
#ifndef FEDPLAN_POOL_EMPTY_H
#define FEDPLAN_POOL_EMPTY_H

#include "capacity.h"

/* Sets the error for a spec whose pool is 0. */
fp_status fp_refuse_empty_pool(const fp_pool_spec *spec, const fp_demand *demand,
                               fp_context *context);

#endif
