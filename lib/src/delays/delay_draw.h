/* The delay types that are distributions. */
#ifndef FEDPLAN_DELAY_DRAW_H
#define FEDPLAN_DELAY_DRAW_H

#include <fedplan/delays.h>
#include <fedplan/limits.h>
#include <fedplan/random.h>

static inline bool fp_delays_are_drawn(const fp_delay_spec *spec)
{
    return spec->type != FP_DELAY_NONE && spec->type != FP_DELAY_GROUPS &&
           spec->type != FP_DELAY_LIST;
}

static inline double fp_cap_delay_ms(const fp_delay_spec *spec, double delay_ms)
{
    const double cap_ms = spec->has_cap ? spec->cap_ms : FP_MAX_MS;
    return delay_ms < cap_ms ? delay_ms : cap_ms;
}

fp_status fp_check_distribution(const fp_delay_spec *spec, fp_context *context);

/* Rounded and capped. The spec has passed the check. */
double fp_draw_delay_ms(const fp_delay_spec *spec, fp_random *random);

#endif
