/* Parts of a forecast's reply: percentiles, costs and overheads, and what its pilot gave. */
#ifndef API_FIT_REPLY_H
#define API_FIT_REPLY_H

#include <api/write.h>
#include <fedplan/pilot.h>

void api_write_spread(api_buffer *out, const char *key, fp_spread spread);

/* Members of an object that is open. `typed` may be NULL. */
void api_write_phase_plan(api_buffer *out, const fp_phase_plan *phase, const fp_cost_spec *typed,
                          bool with_overheads);

void api_write_pilot(api_buffer *out, const fp_pilot *pilot);

#endif
