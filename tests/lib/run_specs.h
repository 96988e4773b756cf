/* A small run, at 1 ms a row, for the suites that test forecasts. */
#ifndef FEDPLAN_TEST_RUN_SPECS_H
#define FEDPLAN_TEST_RUN_SPECS_H

#include "suite.h"

#include <fedplan/run.h>

enum {
    CLIENTS = 12
};

static const int64_t rising_rows[CLIENTS] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};

static inline fp_run_spec spec_for(const int64_t *rows, int64_t workers, int64_t rounds)
{
    fp_run_spec spec = {.workers = workers,
                        .rows = rows,
                        .row_count = CLIENTS,
                        .cost.per_row_ms = 1,
                        .training = FP_TRAINING_DEFAULTS};
    spec.training.rounds = rounds;
    return spec;
}

static inline fp_run_plan plan_of(const fp_run_spec *spec)
{
    fp_run_plan plan;
    assert_ok(fp_plan_run(&plan, spec, context));
    return plan;
}

#endif
