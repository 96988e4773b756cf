/* Traces are made here from known costs, spoiled as real ones are, and must give those costs back.
 */
#include "suite.h"

#include <fedplan/pilot.h>

enum {
    CLIENTS = 40,
    COHORT = 16,
    ROUNDS = 5,
    MOST_WORKERS = 8,
    OVERHEAD_MS = 40,
    MESSAGE_MS = 6,
    PHASE_MS = 110,
    SERVER_MS = 20,
    STARTUP_MS = 9000,
};
#define PER_ROW_MS 0.5

typedef struct recipe {
    size_t workers;
    size_t hosts;     /* the workers are dealt among them, and their clocks are hours apart */
    double cpu_share; /* of each job. Each host has two cores. */
    int slow_rounds;  /* after the first, whose messages take far longer */
    bool evaluates;   /* at a tenth of the cost, on a fifth of the rows */
} recipe;

static fp_trace_job jobs[2 * ROUNDS][COHORT];
static fp_trace_phase phases[4 * ROUNDS];

static int64_t rows_of(size_t client)
{
    return 100 + (int64_t)(client * 37 % CLIENTS) * 25;
}

/* Turns a time with enough CPUs into a real one, given when each worker of the host goes idle. */
static double stretch(double ms, const double *idle_ms, const recipe *made)
{
    double real_ms = 0;
    for (int tick = 0; tick < ms; tick++) {
        double busy = 0;
        for (size_t i = 0; i < made->workers; i += made->hosts)
            busy += idle_ms[i] > tick;
        real_ms += fmin(ms - tick, 1) * fmax(busy * made->cpu_share / 2, 1);
    }
    return real_ms;
}

/* Returns how long the jobs took. */
static double play_phase(fp_trace_job *out, int round, fp_phase_kind kind, const recipe *made)
{
    static const char *const names[MOST_WORKERS] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    const double message_ms = round > 1 && round <= 1 + made->slow_rounds ? 200 : MESSAGE_MS;
    double free_ms[MOST_WORKERS] = {0}, last_ms = 0;
    size_t workers[COHORT];
    for (size_t i = 0; i < COHORT; i++) {
        size_t worker = 0;
        for (size_t other = 1; other < made->workers; other++)
            worker = free_ms[other] < free_ms[worker] ? other : worker;
        const size_t client = (i * 7 + (size_t)round * 3 + kind) % CLIENTS;
        const double cost_ms =
            (OVERHEAD_MS + PER_ROW_MS * (double)rows_of(client)) / (kind ? 10 : 1);
        out[i] = (fp_trace_job){.client = (int64_t)client,
                                .rows = rows_of(client) / (kind ? 5 : 1),
                                .host = names[worker % made->hosts],
                                .cores = 2,
                                .worker = names[worker / made->hosts],
                                .start_ms = free_ms[worker] + message_ms,
                                .cpu_ms = cost_ms * made->cpu_share};
        free_ms[worker] = out[i].end_ms = out[i].start_ms + cost_ms;
        workers[i] = worker;
    }
    for (size_t i = 0; i < COHORT; i++) {
        const double end_ms = stretch(out[i].end_ms, free_ms, made),
                     clock_ms = (double)(workers[i] % made->hosts) * 1e7;
        out[i].start_ms = stretch(out[i].start_ms, free_ms, made) + clock_ms;
        out[i].end_ms = end_ms + clock_ms;
        last_ms = fmax(last_ms, end_ms);
    }
    return last_ms;
}

static fp_trace record(recipe made)
{
    fp_trace trace = {.phases = phases};
    double now_ms = 5e5;
    for (int round = 1; round <= ROUNDS; round++) {
        for (fp_phase_kind kind = FP_PHASE_TRAIN; kind <= made.evaluates; kind++) {
            fp_trace_job *own = jobs[trace.phase_count];
            const double length_ms = play_phase(own, round, kind, &made) + PHASE_MS +
                                     (trace.phase_count == 0 ? STARTUP_MS : 0);
            phases[trace.phase_count++] = (fp_trace_phase){.round = round,
                                                           .kind = kind,
                                                           .clients = CLIENTS,
                                                           .sent = COHORT,
                                                           .start_ms = now_ms,
                                                           .end_ms = now_ms + length_ms,
                                                           .jobs = own,
                                                           .job_count = COHORT};
            now_ms += length_ms + SERVER_MS;
        }
    }
    return trace;
}

static fp_pilot fit(fp_trace trace)
{
    fp_pilot pilot;
    assert_ok(fp_fit_pilot(&pilot, &trace, context));
    return pilot;
}

static void assert_true_costs(const fp_pilot *pilot, double tolerance)
{
    assert_near(pilot->train.cost.per_row_ms, PER_ROW_MS, tolerance * PER_ROW_MS);
    assert_near(pilot->train.cost.overhead_ms, OVERHEAD_MS, tolerance * 300);
    assert_near(pilot->train.message_ms, MESSAGE_MS, tolerance * 100);
    assert_near(pilot->train.phase_ms, PHASE_MS, tolerance * 1000);
    assert_near(pilot->train.server_ms, SERVER_MS, 1e-3);
    assert_int_equal(pilot->train.cohort, COHORT);
}

static const recipe sleepers = {.workers = 4, .hosts = 1, .cpu_share = 0.02};

TEST(a_clean_trace_gives_its_costs_its_pool_and_its_start)
{
    const fp_pilot pilot = fit(record(sleepers));
    assert_true_costs(&pilot, 1e-5);
    assert_true(pilot.workers == 4 && pilot.cores == 2 && pilot.clients == CLIENTS);
    assert_true(pilot.warmup_rounds == 1 && pilot.wild_jobs == 0);
    assert_near(pilot.train.cpu_share, 0.02, 1e-9);
    assert_near(pilot.startup_ms, STARTUP_MS, 150);
    assert_int_equal(pilot.rows[jobs[1][3].client], jobs[1][3].rows);
    assert_null(context->warnings);
}

TEST(hosts_whose_clocks_differ_fit_as_one)
{
    const fp_pilot pilot = fit(record((recipe){.workers = 6, .hosts = 3, .cpu_share = 0.02}));
    assert_true_costs(&pilot, 1e-5);
    assert_true(pilot.workers == 6 && pilot.hosts == 3 && pilot.cores == 6);
}

TEST(workers_are_found_without_their_names)
{
    for (int nameless = 0; nameless < 2; nameless++) {
        const fp_trace trace = record(sleepers);
        for (size_t i = 0; i < (size_t)ROUNDS * COHORT; i++)
            jobs[i / COHORT][i % COHORT].worker = nameless ? NULL : "one process";
        const fp_pilot pilot = fit(trace);
        assert_true_costs(&pilot, 1e-3);
        assert_int_equal(pilot.workers, 4);
    }
}

TEST(a_warm_up_of_up_to_three_rounds_is_set_aside)
{
    for (int slow_rounds = 0; slow_rounds <= 2; slow_rounds++) {
        recipe made = sleepers;
        made.slow_rounds = slow_rounds;
        const fp_pilot pilot = fit(record(made));
        assert_int_equal(pilot.warmup_rounds, 1 + slow_rounds);
        assert_true_costs(&pilot, 1e-5);
        assert_near(pilot.startup_ms, STARTUP_MS + slow_rounds * 4 * (200 - MESSAGE_MS), 400);
    }
}

TEST(one_wild_timing_spoils_nothing_wherever_it_is)
{
    for (int number = 0; number < 120; number++) {
        fp_random random = case_random(number);
        const fp_trace trace = record(sleepers);
        const size_t round = (size_t)between(&random, 1, ROUNDS - 1);
        fp_trace_job *job = &jobs[round][between(&random, 0, COHORT - 1)];
        if (number % 3 == 0)
            job->end_ms += 60000;
        else if (number % 3 == 1)
            job->end_ms = job->start_ms - 5;
        else /* a job that really stalled, and held up its phase */
            for (size_t i = 0; i < COHORT; i++) {
                const bool follows = jobs[round][i].worker == job->worker && &jobs[round][i] >= job;
                jobs[round][i].start_ms += follows && &jobs[round][i] > job ? 20000 : 0;
                jobs[round][i].end_ms += follows ? 20000 : 0;
            }
        for (size_t i = round; number % 3 == 2 && i < ROUNDS; i++) {
            phases[i].start_ms += i > round ? 20000 : 0;
            phases[i].end_ms += 20000;
        }
        const fp_pilot pilot = fit(trace);
        assert_true_costs(&pilot, 1e-3);
        assert_int_equal(pilot.workers, 4);
        assert_true(warned("stall_left_out") == (number % 3 == 2 && pilot.warmup_rounds == 1));
        fp_context_release(context);
    }
}

TEST(missing_jobs_spoil_nothing)
{
    for (int number = 0; number < 50; number++) {
        fp_random random = case_random(number);
        const fp_trace trace = record(sleepers);
        for (size_t i = 0; i < ROUNDS; i++) {
            const int64_t lost = between(&random, 0, COHORT - 1);
            jobs[i][lost] = jobs[i][--phases[i].job_count];
        }
        const fp_pilot pilot = fit(trace);
        assert_true_costs(&pilot, 1e-3);
        assert_true(pilot.workers == 4 && pilot.jobs_missing == ROUNDS);
        fp_context_release(context);
    }
}

static double forecast_ms(const fp_pilot *pilot, int64_t workers)
{
    fp_run_spec spec = {.pilot = pilot, .workers = workers, .training = FP_TRAINING_DEFAULTS};
    spec.training.rounds = 30;
    spec.training.has_startup = true;
    fp_run_plan plan;
    assert_ok(fp_plan_run(&plan, &spec, context));
    const fp_spread total = plan.wall_clock.total_ms;
    assert_true(total.p05 < 0.96 * total.p50 && total.p95 > 1.04 * total.p50);
    return total.p50;
}

TEST(a_pilot_on_shared_cores_forecasts_as_one_with_a_core_each)
{
    for (int quarters = 3; quarters <= 6; quarters++) {
        const double share = quarters / 4.0;
        const fp_pilot alone = fit(record((recipe){.workers = 1, .hosts = 1, .cpu_share = share}));
        const fp_pilot crowded =
            fit(record((recipe){.workers = 6, .hosts = 1, .cpu_share = share}));
        assert_near(crowded.train.cpu_share / share, 1, 0.04);
        assert_near(forecast_ms(&crowded, 1) / forecast_ms(&alone, 1), 1, 0.04);
        assert_near(forecast_ms(&alone, 6) / forecast_ms(&crowded, 6), 1, 0.02);
    }
    const fp_pilot busy = fit(record((recipe){.workers = 2, .hosts = 1, .cpu_share = 1}));
    assert_near(forecast_ms(&busy, 4) / forecast_ms(&busy, 2), 1, 0.04);
}

TEST(evaluation_is_priced_by_training_rows)
{
    recipe made = sleepers;
    made.evaluates = true;
    const fp_pilot pilot = fit(record(made));
    assert_true_costs(&pilot, 1e-5);
    assert_near(pilot.evaluate.cost.per_row_ms, PER_ROW_MS / 10, 1e-6);
    assert_true(pilot.evaluate.cohort == COHORT && pilot.evaluate_every == 1);
}

TEST(the_last_run_of_a_file_counts_in_whatever_order_it_was_reported)
{
    fp_trace trace = record(sleepers);
    for (size_t i = 0; i < ROUNDS; i++)
        phases[ROUNDS + i] = phases[i < 2 ? i : ROUNDS + 1 - i];
    for (size_t i = 0; i < ROUNDS; i++) {
        phases[i].start_ms -= 1e5;
        phases[i].round += i == ROUNDS - 1 ? 10 : 0;
    }
    trace.phase_count = (size_t)2 * ROUNDS;
    const fp_pilot pilot = fit(trace);
    assert_true_costs(&pilot, 1e-5);
    assert_true(pilot.repeated_phases == ROUNDS && pilot.rounds == ROUNDS);
}

TEST(a_short_pilot_is_refused_or_doubted)
{
    fp_trace trace = record(sleepers);
    fp_pilot pilot;
    trace.phase_count = 1;
    assert_refused(fp_fit_pilot(&pilot, &trace, context), FP_INVALID, "");
    assert_contains(context->error.message, "no warm round");
    trace.phase_count = 3;
    fit(trace);
    assert_true(warned("short_pilot"));
}

TEST(the_time_that_remains_follows_the_warm_rounds)
{
    /* Rounds of 1 s of training and 0.5 s of evaluation, with 0.1 s after each, and two slow ones.
     */
    double now_ms = 0;
    for (size_t i = 0; i < FP_COUNT_OF(phases); i++) {
        const double length_ms = (i % 2 ? 500 : 1000) + (i == 0 || i == 2 ? 4000 : 0);
        phases[i] = (fp_trace_phase){.round = (int64_t)i / 2 + 1,
                                     .kind = (fp_phase_kind)(i % 2),
                                     .start_ms = now_ms,
                                     .end_ms = now_ms + length_ms};
        now_ms += length_ms + 100;
    }
    fp_remaining left;
    assert_ok(
        fp_forecast_remaining(&left, &(fp_trace){.phases = phases, .phase_count = 2}, 30, context));
    assert_true(left.rounds_done == 1 && !left.known);
    assert_ok(fp_forecast_remaining(&left, &(fp_trace){.phases = phases, .phase_count = 12}, 30,
                                    context));
    assert_true(left.rounds_done == 6 && left.known);
    assert_near(left.elapsed_ms, 8000 + 6 * 1700 - 100, 0);
    assert_near(left.remaining_ms.p50, 24 * 1700, 0);
    assert_true(left.remaining_ms.p05 < left.remaining_ms.p50 &&
                left.remaining_ms.p95 > left.remaining_ms.p50);
    assert_ok(fp_forecast_remaining(&left, &(fp_trace){.phases = phases, .phase_count = 13}, 30,
                                    context));
    assert_int_equal(left.rounds_done, 6);
    assert_near(left.remaining_ms.p50, 24 * 1700 - 1100, 0);
    assert_ok(fp_forecast_remaining(&left, &(fp_trace){.phases = phases, .phase_count = 20}, 10,
                                    context));
    assert_true(left.known && left.remaining_ms.p95 == 0);
}

TEST(a_client_that_is_always_slow_stays_in_and_holds_up_the_forecast)
{
    /* Sixteen workers take a job each, so a phase lasts as long as its slowest. */
    fp_trace trace = {.phases = phases, .phase_count = ROUNDS};
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < COHORT; i++)
            jobs[round][i] =
                (fp_trace_job){.client = (int64_t)i, .end_ms = i == 5 && round % 2 ? 2000 : 100};
        const double start_ms = 3000 * (double)round;
        phases[round] = (fp_trace_phase){.round = (int64_t)round + 1,
                                         .start_ms = start_ms,
                                         .end_ms = start_ms + jobs[round][5].end_ms,
                                         .jobs = jobs[round],
                                         .job_count = COHORT};
    }
    const fp_pilot pilot = fit(trace);
    assert_int_equal(pilot.wild_jobs, 0);
    /* One job in 32 is slow, so two rounds in five wait for one. */
    const double jobs_ms = forecast_ms(&pilot, COHORT) / 30 - pilot.train.server_ms;
    assert_near(jobs_ms, 100 + 1900 * (1 - pow(31.0 / 32, COHORT)), 70);
}

TEST(the_servers_time_for_replies_grows_with_the_cohort)
{
    const fp_pilot pilot = fit(record(sleepers));
    fp_run_spec spec = {.pilot = &pilot, .training = FP_TRAINING_DEFAULTS};
    spec.training.rounds = 1;
    spec.training.has_clients_per_round = true;
    spec.training.clients_per_round = (int64_t)2 * COHORT;
    fp_run_plan plan;
    assert_ok(fp_plan_run(&plan, &spec, context));
    assert_near(plan.train.server_ms, 2 * SERVER_MS, 1e-3);
}

TEST(a_client_that_only_evaluated_gets_its_rows_from_that)
{
    recipe made = sleepers;
    made.evaluates = true;
    const fp_trace trace = record(made);
    const int64_t client = jobs[1][0].client;
    for (size_t i = 0; i < trace.phase_count; i += 2) {
        for (size_t at = phases[i].job_count; at-- > 0;) {
            if (jobs[i][at].client == client)
                jobs[i][at] = jobs[i][--phases[i].job_count];
        }
    }
    assert_int_equal(fit(trace).rows[client], rows_of((size_t)client));
}

TEST(a_few_phases_that_vary_as_polls_do_are_drawn_toward_flowers_average)
{
    const fp_trace trace = record(sleepers);
    for (size_t i = 1; i < ROUNDS; i++)
        phases[i].end_ms += i % 2 ? 30 : 70;
    assert_near(fit(trace).train.phase_ms, PHASE_MS + 50 * 4 / 10.0, 1e-3);
    for (size_t i = 1; i < ROUNDS; i++)
        phases[i].end_ms += 100;
    assert_near(fit(trace).train.phase_ms, PHASE_MS + 150, 1e-3);
}

SUITE(CASE(a_clean_trace_gives_its_costs_its_pool_and_its_start),
      CASE(hosts_whose_clocks_differ_fit_as_one), CASE(workers_are_found_without_their_names),
      CASE(a_warm_up_of_up_to_three_rounds_is_set_aside),
      CASE(one_wild_timing_spoils_nothing_wherever_it_is), CASE(missing_jobs_spoil_nothing),
      CASE(a_pilot_on_shared_cores_forecasts_as_one_with_a_core_each),
      CASE(evaluation_is_priced_by_training_rows),
      CASE(the_last_run_of_a_file_counts_in_whatever_order_it_was_reported),
      CASE(a_short_pilot_is_refused_or_doubted),
      CASE(the_time_that_remains_follows_the_warm_rounds),
      CASE(a_client_that_is_always_slow_stays_in_and_holds_up_the_forecast),
      CASE(the_servers_time_for_replies_grows_with_the_cohort),
      CASE(a_client_that_only_evaluated_gets_its_rows_from_that),
      CASE(a_few_phases_that_vary_as_polls_do_are_drawn_toward_flowers_average))
