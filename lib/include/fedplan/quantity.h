/* Amounts as people and tools write them. */
#ifndef FEDPLAN_QUANTITY_H
#define FEDPLAN_QUANTITY_H

#include <fedplan/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Reads a number, a Kubernetes quantity ("500m", "3.5Gi", "129M", "1e9") or a size ("16.000 GiB",
 * "40GB") as the nearest double, in any locale. Units with an "i" are binary and the rest decimal.
 * Letter case matters only in "m" (milli) and "M" (mega). The result is from 0 to FP_MAX_AMOUNT.
 */
fp_status fp_parse_amount(double *amount, const char *text, fp_context *context);

/* Reads "10%" or "2.5 %", from 0 to 100. */
fp_status fp_parse_percent(double *percent, const char *text, fp_context *context);

#ifdef __cplusplus
}
#endif

#endif
