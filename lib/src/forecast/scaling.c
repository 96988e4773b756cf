#include "scaling.h"

#include "algorithms/tournament.h"

enum {
    /* The other pools replay only about so many jobs: the first trials, or the start of one. */
    SCALING_JOBS = 100000,
    /*
     * An async trial starts with every client at version 0, which no later part is like. So a part
     * of one must replace the jobs in flight at least this often.
     */
    LEAST_ASYNC_TURNOVERS = 100,
};

/* Powers of two up to the most jobs that can run at once, that number, and half and twice the pool.
 */
static size_t choose_sizes(int64_t *sizes, int64_t own, int64_t useful, int64_t most)
{
    const int64_t landmarks[] = {own / 2, own, FP_MIN(2 * own, most), FP_MIN(useful, most)};
    size_t count = 0;
    for (int64_t size = 1; size <= most;) {
        sizes[count++] = size;
        const int64_t power = (int64_t)fp_leaves_for((size_t)size + 1);
        int64_t next = power < useful ? power : INT64_MAX;
        for (size_t i = 0; i < FP_COUNT_OF(landmarks); i++) {
            if (landmarks[i] > size)
                next = FP_MIN(next, landmarks[i]);
        }
        size = next;
    }
    return count;
}

/* In rising order, and each once. */
static fp_status sort_typed_sizes(int64_t *sizes, size_t *count, const fp_run *run)
{
    const fp_run_spec *spec = run->spec;
    fp_keyed order[FP_MAX_SCALING_POINTS];
    for (size_t i = 0; i < spec->scaling_worker_count; i++)
        order[i] = (fp_keyed){(uint64_t)spec->scaling_workers[i], i};
    FP_TRY(fp_sort(order, spec->scaling_worker_count, run->context));
    *count = 0;
    for (size_t i = 0; i < spec->scaling_worker_count; i++) {
        if (i == 0 || order[i].key != order[i - 1].key)
            sizes[(*count)++] = (int64_t)order[i].key;
    }
    return FP_OK;
}

static void shorten(fp_pass *pass, const fp_run *run)
{
    const double cohort = (double)run->train.plan.cohort;
    const double least_jobs = fp_run_is_sync(run)
                                  ? 2 * (cohort + (double)run->evaluate.plan.cohort)
                                  : LEAST_ASYNC_TURNOVERS * (double)fp_most_useful_workers(run) /
                                        (1 - run->spec->training.dropout);
    const double trials = fmax(SCALING_JOBS, 2 * cohort) / run->jobs_per_trial;
    const double share = fmin(fmax(SCALING_JOBS, least_jobs) / run->jobs_per_trial, 1);
    pass->trials = (int64_t)fmin(fmax(trials, 1), (double)pass->trials);
    /* The part has its fair share of evaluations. */
    const int64_t every = run->evaluate.plan.cohort > 0 ? run->evaluate_every : 1;
    const int64_t length = fp_divide_up((int64_t)ceil((double)pass->length * share), every) * every;
    pass->length = FP_MIN(length, pass->length);
}

fp_status fp_trace_scaling(fp_run_plan *plan, const fp_run *run, fp_worker_pool own,
                           int64_t most_workers)
{
    int64_t sizes[FP_MAX_SCALING_POINTS];
    size_t count;
    if (run->spec->scaling_workers)
        FP_TRY(sort_typed_sizes(sizes, &count, run));
    else
        count = choose_sizes(sizes, own.workers, fp_most_useful_workers(run), most_workers);

    fp_worker_pool pools[FP_MAX_SCALING_POINTS + 1];
    size_t own_index = count;
    pools[count] = own;
    for (size_t i = 0; i < count; i++) {
        pools[i] = fp_resize_pool(own, FP_MIN(sizes[i], most_workers));
        if (pools[i].workers == own.workers)
            own_index = i;
    }
    fp_pass pass = fp_whole_pass(run, pools, FP_MAX(count, own_index + 1));
    shorten(&pass, run);
    FP_TRY(fp_play_pass(&pass, run));

    /* The pools replayed only the first jobs. Scale their times to match the full forecast. */
    FP_TRY(FP_ALLOC(run->context, plan->scaling, count));
    plan->scaling_count = count;
    const double whole_ms = plan->wall_clock.total_ms.p50,
                 own_ms = fp_wall_spread(&pass, own_index).p50;
    for (size_t i = 0; i < count; i++) {
        const double part_ms = fp_wall_spread(&pass, i).p50;
        plan->scaling[i] = (fp_scaling_point){sizes[i], whole_ms};
        if (part_ms != own_ms && own_ms > 0)
            plan->scaling[i].total_ms =
                fp_tidy_ms(run->startup_ms + part_ms * ((whole_ms - run->startup_ms) / own_ms));
    }
    return FP_OK;
}
