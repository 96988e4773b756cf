/*
 * How far a long run may be from a fit. Three things are unsure: the mean of the few rounds that
 * were timed, the machine's speed during the run, and the sizes of the clients that were not seen.
 */
#include "run/line.h"
#include "stages.h"

/*
 * A machine whose speed varies from round to round also varies from minute to minute, so its drift
 * does not average out, and counts whole. A few rounds often show too little of it. So a smaller
 * drift counts for more, up to what restless machines were seen to have.
 */
#define DRIFT_DOUBT 1.7
#define DRIFT_WHEN_RESTLESS 0.15
/* A steady machine's range allows for about this much anyway. */
#define NOTABLE_DRIFT_ERROR 0.07

/* The clients that were seen are a sample, and the others may be larger or smaller on average. */
static double error_of_unseen_rows(const fp_pilot *pilot)
{
    const double clients = (double)pilot->clients, seen = (double)pilot->clients_seen;
    double mean_ms = 0, squares = 0;
    for (int64_t i = 0; i < pilot->clients; i++)
        mean_ms += fp_cost_ms(&pilot->train.cost, pilot->rows[i]) / clients;
    for (int64_t i = 0; i < pilot->clients; i++)
        squares += pow(fp_cost_ms(&pilot->train.cost, pilot->rows[i]) - mean_ms, 2);
    return mean_ms > 0 ? sqrt(squares / clients * (1 / seen - 1 / clients)) / mean_ms : 0;
}

static double phase_ms(const fp_phase_fit *fit, const fp_phase_pace *pace)
{
    return pace->jobs_ms + fit->message_ms + fit->phase_ms + fit->server_ms;
}

void fp_find_uncertainty(fp_pilot *pilot, const fp_phase_pace *train, const fp_phase_pace *evaluate)
{
    const double every = (double)pilot->evaluate_every;
    const double round_ms =
        phase_ms(&pilot->train, train) + phase_ms(&pilot->evaluate, evaluate) / every;
    if (round_ms == 0)
        return;
    const double error_of_mean = hypot(train->error_ms, evaluate->error_ms / every) / round_ms;
    /* Flower's polls take as long on a slow machine as on a fast one. */
    const double polls_ms = pilot->train.phase_ms + pilot->evaluate.phase_ms / every;
    const double error_of_speed =
        (1 - polls_ms / round_ms) *
        fmax(pilot->drift, fmin(DRIFT_DOUBT * pilot->drift, DRIFT_WHEN_RESTLESS));
    pilot->uncertainty = fp_round_to(fmin(hypot(error_of_mean, error_of_speed), 1), 1e4);
    pilot->drift_widens_range = error_of_speed > fmax(NOTABLE_DRIFT_ERROR, error_of_mean);
    pilot->rows_uncertainty =
        fp_round_to(error_of_unseen_rows(pilot) * train->jobs_ms / round_ms, 1e4);
}
