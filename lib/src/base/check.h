/* Checks of a spec's members, with the same wording in each planner. */
#ifndef FEDPLAN_CHECK_H
#define FEDPLAN_CHECK_H

#include <fedplan/context.h>
#include <fedplan/limits.h>

/* `member` is the error's path. Use "" inside FP_TRY_IN. NaN is refused. */
fp_status fp_check_real(fp_context *context, const char *member, double value, double least,
                        double most);
fp_status fp_check_positive(fp_context *context, const char *member, double value, double most);
fp_status fp_check_count(fp_context *context, const char *member, int64_t value, int64_t least,
                         int64_t limit);
fp_status fp_check_list(fp_context *context, const char *member, const void *items, size_t count,
                        size_t least, size_t limit);
/* An enum whose values run from 0 to `last`. */
fp_status fp_check_choice(fp_context *context, const char *member, unsigned value, unsigned last);
fp_status fp_check_seed(fp_context *context, int64_t seed);

#endif
