/* Lengths of time as people write and read them. */
#ifndef FEDPLAN_DURATION_H
#define FEDPLAN_DURATION_H

#include <fedplan/context.h>
#include <fedplan/decimal.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Reads text such as "250ms", "2s", "1.5 min", "8h", "1h30m" or "2d", in any letter case. Each
 * number needs a unit, so "4:00" is refused.
 */
fp_status fp_parse_duration(double *duration_ms, const char *text, fp_context *context);

/* In at most two units, such as "3 h 20 min", for a time of at least 0. */
fp_number_text fp_show_duration(double duration_ms);

#ifdef __cplusplus
}
#endif

#endif
