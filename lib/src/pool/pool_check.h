/* Refuses a pool's spec where the scheduler would refuse it. */
#ifndef FEDPLAN_POOL_CHECK_H
#define FEDPLAN_POOL_CHECK_H

#include <fedplan/pool.h>

fp_status fp_check_pool_spec(const fp_pool_spec *spec, fp_context *context);
fp_status fp_check_amount(fp_context *context, const char *member, double amount);
fp_status fp_check_resources(const fp_resources *resources, size_t limit, fp_context *context);

#endif
