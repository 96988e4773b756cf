#ifndef FEDPLAN_BALANCE_INDICES_H
#define FEDPLAN_BALANCE_INDICES_H

#include <fedplan/balance.h>

/* Draws which of its own rows each worker keeps or repeats. The plan has its counts already. */
fp_status fp_draw_balance_indices(fp_balance_plan *plan, const fp_balance_spec *spec,
                                  fp_context *context);

#endif
