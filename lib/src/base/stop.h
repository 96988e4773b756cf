/* Looking at the stop flag from loops whose passes take nanoseconds. */
#ifndef FEDPLAN_STOP_H
#define FEDPLAN_STOP_H

#include <fedplan/context.h>

/* Even if each pass misses the cache, so many take only a few milliseconds. */
#define FP_PASSES_PER_STOP_CHECK ((size_t)1 << 15)

/*
 * For a loop's body, with its counter. A loop that writes here and there in fresh memory should use
 * fp_check_stop, since any one pass may wait for a huge page.
 */
static inline fp_status fp_check_stop_at(const fp_context *context, size_t pass)
{
    return pass % FP_PASSES_PER_STOP_CHECK == 0 ? fp_check_stop(context) : FP_OK;
}

#endif
