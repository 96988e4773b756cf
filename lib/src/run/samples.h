/* A cost from timed jobs: typed samples, or a pilot's. */
#ifndef FEDPLAN_RUN_SAMPLES_H
#define FEDPLAN_RUN_SAMPLES_H

#include <fedplan/run.h>

/* The sizes of the smallest and of the largest client. */
typedef struct fp_row_range {
    int64_t least, most;
} fp_row_range;

#define FP_ROWS_NOT_KNOWN ((fp_row_range){-1, -1})

/* Fits the spec's samples for clients of those sizes. Its pointers are relative to the samples. */
fp_status fp_fit_samples(fp_cost *cost, const fp_cost_spec *spec, fp_row_range clients,
                         fp_context *context);

/* Warns, with an empty pointer, if jobs of the timed sizes say too little about the clients'. */
fp_status fp_warn_of_untimed_sizes(fp_row_range timed, fp_row_range clients, fp_context *context);

#endif
