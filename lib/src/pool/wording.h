/* How nodes and amounts read in a pool's errors and warnings. */
#ifndef FEDPLAN_WORDING_H
#define FEDPLAN_WORDING_H

#include <fedplan/decimal.h>
#include <fedplan/pool.h>

/* An amount of that need (see capacity.h), such as "3.5Gi". */
fp_number_text fp_show_need(size_t need, double amount);

/* An estimate of memory, rounded up to whole MiB so that it is short and safe to paste. */
fp_number_text fp_show_bytes_up(double bytes);

/* A positive number to three digits, or as a whole number if it has more. */
fp_number_text fp_show_roughly(double value);

/* "gpu-1", in quotes, or the node's index. */
fp_path fp_node_label(const fp_pool_spec *spec, size_t index);

/* What a memory of under 1 MiB probably meant, such as "3900Mi", in quotes. */
fp_path fp_likely_readings(double bytes);

#endif
