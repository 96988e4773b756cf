/* Cuts a row of items that cannot be divided into parts whose weights are as even as can be. */
#ifndef FEDPLAN_EVEN_CUTS_H
#define FEDPLAN_EVEN_CUTS_H

#include <fedplan/context.h>

/*
 * totals[i] is the weight of the first i items, for i from 0 to `count`. It rises strictly from 0,
 * and stays below 2^28. Part p is the items from cuts[p] to before cuts[p + 1]. No part is empty,
 * so `parts` is from 1 to `count`. The sum of the parts' squared weights is the least possible.
 */
fp_status fp_cut_evenly(uint32_t *cuts, size_t parts, const uint32_t *totals, size_t count,
                        fp_context *context);

#endif
