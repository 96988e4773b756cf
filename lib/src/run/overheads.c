/* The time that a run takes beside its jobs: as typed, else a pilot's, else Flower's, else none. */
#include "base/check.h"
#include "flower_overheads.h"
#include "prepared.h"

#define BYTES_PER_MS_AT_1_MBPS 125.0
#define LEAST_MBPS 1e-6
#define MOST_MBPS 1e12

/* What Flower's server takes for each reply, whatever the model's size. */
#define REPLY_MS 2.1

/*
 * A pilot has one cohort, so it cannot tell the server's work on each reply from its work on each
 * round, such as a central evaluation. Up to Flower's usual time for a reply counts as the first.
 */
static double server_ms_of(const fp_phase_fit *fit, double pilot_bytes, double model_bytes,
                           int64_t cohort)
{
    const double replies = (double)(fit->sent > 0 ? fit->sent : fit->cohort);
    const double reply_ms =
        fmin(fit->server_ms / replies, REPLY_MS + fp_flower_averaging_ms(pilot_bytes));
    const double larger_model_ms =
        pilot_bytes > 0 ? fp_flower_averaging_ms(model_bytes - pilot_bytes) : 0;
    return fit->server_ms - reply_ms * replies +
           fmax(reply_ms + larger_model_ms, 0) * (double)cohort;
}

/* `moves` is how often a job moves the model. */
static void take_from_pilot(fp_phase_plan *phase, const fp_phase_fit *fit, double moves,
                            const fp_run *run)
{
    const double pilot_bytes = run->spec->pilot->model_bytes;
    phase->phase_ms = fit->phase_ms;
    phase->message_ms = fit->message_ms;
    if (pilot_bytes > 0)
        phase->message_ms *= fp_flower_message_ms(moves * run->model_bytes) /
                             fp_flower_message_ms(moves * pilot_bytes);
}

static void settle_from_pilot(fp_run *run, const fp_pilot *pilot)
{
    const bool evaluated = pilot->evaluate.cohort > 0;
    take_from_pilot(&run->train.plan, &pilot->train, 2, run);
    take_from_pilot(&run->evaluate.plan, evaluated ? &pilot->evaluate : &pilot->train, 1, run);
    run->train.plan.server_ms =
        server_ms_of(&pilot->train, pilot->model_bytes, run->model_bytes, run->train.plan.cohort);
    run->evaluate.plan.server_ms = pilot->evaluate.server_ms;
    /* The replies to an evaluation hold no model. */
    if (pilot->evaluate.sent > 0 && pilot->evaluate.sent < pilot->evaluate.cohort)
        run->evaluate.plan.server_ms =
            server_ms_of(&pilot->evaluate, 0, 0, run->evaluate.plan.cohort);
    run->startup_ms = pilot->startup_ms;
}

static void settle_from_flower(fp_run *run)
{
    fp_phase_plan *train = &run->train.plan, *evaluate = &run->evaluate.plan;
    train->message_ms = fp_flower_message_ms(2 * run->model_bytes);
    evaluate->message_ms = fp_flower_message_ms(run->model_bytes);
    train->phase_ms = evaluate->phase_ms = FP_FLOWER_PHASE_MS;
    train->server_ms =
        FP_FLOWER_SERVER_MS + fp_flower_averaging_ms(run->model_bytes) * (double)train->cohort;
}

static fp_status time_transfer(double *transfer_ms, const char *member, double mbps,
                               const fp_run *run)
{
    *transfer_ms = 0;
    if (mbps == 0)
        return FP_OK;
    FP_TRY(fp_check_real(run->context, member, mbps, LEAST_MBPS, MOST_MBPS));
    if (run->model_bytes == 0)
        return fp_fail(run->context, FP_INVALID, fp_at("model_bytes"),
                       "is required with \"network\", to say how much is sent");
    *transfer_ms = run->model_bytes / (mbps * BYTES_PER_MS_AT_1_MBPS);
    return FP_OK;
}

fp_status fp_settle_overheads(fp_run *run)
{
    const fp_run_spec *spec = run->spec;
    const fp_training *training = &spec->training;
    if (spec->pilot)
        settle_from_pilot(run, spec->pilot);
    else if (run->spec->flower)
        settle_from_flower(run);
    if (training->has_server_ms || training->server_ms > 0)
        run->train.plan.server_ms = training->server_ms;
    if (!fp_run_is_sync(run))
        run->train.plan.server_ms = run->train.plan.phase_ms = 0;
    if (training->has_startup)
        run->startup_ms = training->startup_ms;

    double up_ms, down_ms;
    FP_TRY(time_transfer(&up_ms, "network/up_mbps", spec->up_mbps, run));
    FP_TRY(time_transfer(&down_ms, "network/down_mbps", spec->down_mbps, run));
    run->train.transfer_ms = down_ms + up_ms;
    run->evaluate.transfer_ms = down_ms;
    return FP_OK;
}
