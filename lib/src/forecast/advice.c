#include "advice.h"

#include "pool/wording.h"

#include <fedplan/duration.h>

/* More workers are said not to help if any number of them saves less than this share of the time.
 */
#define LEAST_USEFUL_SAVING 0.05
/* A client sets the pace if it takes more than so many times as long as the others. */
#define STRAGGLER_FACTOR 2

static fp_path place_of_pool(const fp_run_spec *spec)
{
    if (spec->flower)
        return fp_at("flower");
    return fp_at(spec->pool ? "pool" : "workers");
}

static const char *what_is_shared(const fp_run *run, fp_worker_pool pool)
{
    if (fp_gpu_load(&run->train, pool) > fp_core_load(&run->train, pool))
        return " They would share the same GPUs, so add GPUs too.";
    return fp_is_crowded(run, pool) ? " They would share the same cores, so add CPUs too." : "";
}

fp_status fp_warn_of_full_pool(const fp_run_plan *plan, const fp_run *run, fp_worker_pool own)
{
    const double own_ms = plan->wall_clock.total_ms.p50;
    const fp_scaling_point *enough = plan->scaling, *largest = enough + plan->scaling_count - 1;
    /* A curve that ends at Flower's cap says nothing of larger pools. */
    const bool cut_short = run->spec->flower && largest->workers < fp_most_useful_workers(run);
    if (own_ms == 0 || cut_short || largest->total_ms < own_ms * (1 - LEAST_USEFUL_SAVING))
        return FP_OK;
    while (enough->total_ms * (1 - LEAST_USEFUL_SAVING) > largest->total_ms)
        enough++;
    return fp_warn_at(
        run->context, place_of_pool(run->spec), FP_CODE(more_workers_do_not_help),
        "More workers would not help: a pool of %" PRId64
        " would save %.0f%% of the time, and one of %" PRId64 " is within %.0f%% of that.%s",
        largest->workers, fmax(100 * (1 - largest->total_ms / own_ms), 0), enough->workers,
        100 * LEAST_USEFUL_SAVING, what_is_shared(run, fp_resize_pool(own, largest->workers)));
}

static size_t slowest_client(const fp_run *run, double speed)
{
    const fp_job *jobs = run->train.jobs;
    const fp_job_rule device = fp_device_rule(&run->train, speed);
    size_t slowest = 0;
    for (size_t i = 0; i < run->clients; i++) {
        if (fp_job_ms(jobs[i], device) > fp_job_ms(jobs[slowest], device))
            slowest = i;
    }
    return slowest;
}

fp_status fp_warn_of_straggler(const fp_pass *pass, const fp_run *run)
{
    if (2 * pass->paced_rounds <= pass->trials * pass->length ||
        pass->slowest_ms <= STRAGGLER_FACTOR * pass->others_ms)
        return FP_OK;
    /* A simulation with no delays is asked about its wall clock, which a busy pool sets. */
    const double workers = (double)pass->pools[0].workers;
    const bool simulated =
        (run->spec->pilot || run->spec->flower) && run->spec->delays.type == FP_DELAY_NONE;
    if (simulated && pass->slowest_ms * (workers - 1) <
                         STRAGGLER_FACTOR * pass->others_ms * (double)(run->train.plan.cohort - 1))
        return FP_OK;
    const bool always_the_same =
        (size_t)run->train.plan.cohort == run->clients && !run->redraws_delays && run->splits == 1;
    const fp_path who = always_the_same
                            ? fp_at("client %zu", slowest_client(run, pass->pools[0].speed))
                            : fp_at("its slowest");
    const double rounds = (double)pass->paced_rounds;
    return fp_warn_at(
        run->context, fp_at("training/deadline_ms"), FP_CODE(straggler),
        "One slow client sets the pace: a round waits %s for %s, while the others take %s "
        "on average. A deadline, over-selection or balanced data would shorten it.",
        fp_show_duration(pass->slowest_ms / rounds).text, who.text,
        fp_show_duration(pass->others_ms / rounds).text);
}

static fp_status warn_of_gpu_sharing(const fp_run *run, fp_worker_pool pool, int64_t at_once,
                                     bool knows_gpus)
{
    fp_context *context = run->context;
    const fp_pilot *pilot = run->spec->pilot;
    const fp_path at = fp_at("cost/gpu_share");
    if (run->train.plan.gpu_share > 0 && pool.workers_per_gpu == 0)
        return fp_warn_at(context, at, FP_CODE(ignored_field),
                          "\"gpu_share\" has no effect, since no client of this pool is known to "
                          "use a GPU. Describe the GPUs, and give the client's gpu_memory.");
    if (run->train.has_gpu_share)
        return FP_OK;
    if (!knows_gpus) {
        if (!pilot || pilot->clients_per_gpu == 0 || at_once <= pilot->workers)
            return FP_OK;
        return fp_warn_at(
            context, at, FP_CODE(gpu_sharing_unmeasured),
            "The pilot ran %" PRId64 " at once on its GPUs, and this forecast runs %" PRId64
            ". It takes each to be as fast as before, which holds only if the GPUs grow in step. "
            "Record a pilot with as many clients on a GPU, or give the cost's \"gpu_share\".",
            pilot->workers, at_once);
    }
    /* A cost that is typed was timed on a job alone, whatever the pilot shared. */
    const int64_t timed = pilot && run->train.fit ? FP_MAX(pilot->clients_per_gpu, 1) : 1;
    const int64_t on_one_gpu = FP_MIN(pool.workers_per_gpu, at_once);
    if (on_one_gpu <= timed)
        return FP_OK;
    return fp_warn_at(context, at, FP_CODE(gpu_sharing_unmeasured),
                      "This pool puts %" PRId64 " clients on one GPU, and each is taken to be as "
                      "fast as %s, so the run may take up to %s times as long. Record a pilot "
                      "with these settings, or give the cost's \"gpu_share\".",
                      on_one_gpu,
                      timed > 1 ? fp_at("among the pilot's %" PRId64, timed).text : "if alone",
                      fp_show_roughly((double)on_one_gpu / (double)timed).text);
}

static fp_status warn_of_core_sharing(const fp_run *run, fp_worker_pool pool, int64_t at_once)
{
    const fp_pilot *pilot = run->spec->pilot;
    const bool share_is_known = run->train.plan.cpu_share > 0 || run->spec->cost.has_cpu_share;
    const bool has_a_core_each = pool.cores >= (double)at_once;
    if (at_once > pilot->workers && !has_a_core_each && (!share_is_known || pool.cores == 0))
        FP_TRY(fp_warn_at(
            run->context, fp_at("cost/cpu_share"), FP_CODE(cpu_use_unknown),
            "The pilot has no %s, so %" PRId64 " workers are taken to be as fast as its %" PRId64
            " were. If they share cores, give \"cores\" and the cost's \"cpu_share\".",
            share_is_known ? "cores" : "cpu_ms", at_once, pilot->workers));
    if (fp_shares_cores_otherwise(run, pool))
        FP_TRY(fp_warn_at(
            run->context, fp_at("pilot"), FP_CODE(core_sharing_unmeasured),
            "The pilot ran %" PRId64 " worker%s on %g cores, and this pool runs %" PRId64
            " on %g. The forecast shares the cores out evenly, "
            "but on some machines taking turns on a core costs a third more. Record a "
            "pilot on this pool, or keep to a core for each worker.",
            pilot->workers, fp_plural(pilot->workers), pilot->cores, at_once, pool.cores));
    return FP_OK;
}

fp_status fp_warn_of_unmeasured(const fp_run *run, fp_worker_pool pool, bool knows_gpus)
{
    const int64_t at_once = FP_MIN(pool.workers, fp_most_useful_workers(run));
    if (run->spec->pilot)
        FP_TRY(warn_of_core_sharing(run, pool, at_once));
    return warn_of_gpu_sharing(run, pool, at_once, knows_gpus);
}
