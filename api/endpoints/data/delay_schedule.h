/* The fields that /v1/delay-schedule shares with the `delays` of /v1/run-plan. */
#ifndef API_DELAY_SCHEDULE_H
#define API_DELAY_SCHEDULE_H

#include "import/duration.h"
#include "read/decode.h"

#include <api/write.h>
#include <fedplan/delays.h>

extern const api_choice api_delay_types[];
API_DECLARE_SCHEMA(api_delay_group_schema, fp_delay_group);

#define API_DELAY_MS(member, types) \
    API_MS(#member, fp_delay_spec, member, .required = true, .only_for = (types))
#define API_DELAY_REAL(member, types) \
    API_REAL(#member, fp_delay_spec, member, .required = true, .only_for = (types))

/* All but `clients` and `seed`, for a struct that starts with an fp_delay_spec. */
#define API_DELAY_FIELDS                                                                         \
    API_CHOICE("type", fp_delay_spec, type, api_delay_types, .required = true, .selects = true), \
        API_OBJECTS("groups", fp_delay_spec, groups, group_count, api_delay_group_schema,        \
                    .required = true, .only_for = API_BIT(FP_DELAY_GROUPS)),                     \
        API_FLAG("shuffle", fp_delay_spec, shuffle, .only_for = API_BIT(FP_DELAY_GROUPS)),       \
        API_DELAY_MS(min_ms, API_BIT(FP_DELAY_UNIFORM) | API_BIT(FP_DELAY_PARETO)),              \
        API_DELAY_MS(max_ms, API_BIT(FP_DELAY_UNIFORM)),                                         \
        API_DELAY_MS(mean_ms, API_BIT(FP_DELAY_NORMAL) | API_BIT(FP_DELAY_EXPONENTIAL)),         \
        API_DELAY_MS(stddev_ms, API_BIT(FP_DELAY_NORMAL)),                                       \
        API_DELAY_MS(scale_ms, API_BIT(FP_DELAY_HALF_NORMAL)),                                   \
        API_DELAY_MS(median_ms, API_BIT(FP_DELAY_LOGNORMAL)),                                    \
        API_DELAY_REAL(sigma, API_BIT(FP_DELAY_LOGNORMAL)),                                      \
        API_DELAY_REAL(alpha, API_BIT(FP_DELAY_PARETO)),                                         \
        API_MS_LIST("samples_ms", fp_delay_spec, samples_ms, sample_count, .required = true,     \
                    .only_for = API_BIT(FP_DELAY_TRACE) | API_BIT(FP_DELAY_LIST)),               \
        API_MS("cap_ms", fp_delay_spec, cap_ms, .given = API_GIVEN(fp_delay_spec, has_cap))

void api_write_delay_summary(api_buffer *out, const char *key, const fp_delay_summary *summary);

#endif
