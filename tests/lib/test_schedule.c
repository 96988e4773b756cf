#include "suite.h"

#include <fedplan/schedule.h>

enum {
    MOST_WORKERS = 40,
    MOST_CLIENTS = 300
};

static double time_on(const fp_schedule_spec *spec, size_t worker, double work)
{
    return work / (spec->workers ? spec->workers[worker].speed : 1);
}

static double brute_force(const fp_schedule_spec *spec, size_t client, double *work, double so_far,
                          double best)
{
    if (client == spec->client_count || so_far >= best)
        return fmin(so_far, best);
    for (size_t worker = 0; worker < (size_t)spec->worker_count; worker++) {
        const double before = work[worker];
        work[worker] += spec->costs[client] + spec->overhead;
        best = brute_force(spec, client + 1, work,
                           fmax(so_far, time_on(spec, worker, work[worker])), best);
        work[worker] = before;
    }
    return best;
}

static int falling(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

static double longest_first(const fp_schedule_spec *spec)
{
    double costs[MOST_CLIENTS], work[MOST_WORKERS] = {0}, makespan = 0;
    memcpy(costs, spec->costs, spec->client_count * sizeof *costs);
    qsort(costs, spec->client_count, sizeof *costs, falling);
    for (size_t i = 0; i < spec->client_count; i++) {
        const double cost = costs[i] + spec->overhead;
        size_t best = 0;
        for (size_t worker = 1; worker < (size_t)spec->worker_count; worker++)
            best =
                time_on(spec, worker, work[worker] + cost) < time_on(spec, best, work[best] + cost)
                    ? worker
                    : best;
        work[best] += cost;
        makespan = fmax(makespan, time_on(spec, best, work[best]));
    }
    return makespan;
}

/* Also checks that the loads and the makespan are those of the assignment. */
static fp_schedule plan_of(const fp_schedule_spec *spec)
{
    fp_schedule plan;
    assert_ok(fp_plan_schedule(&plan, spec, context));
    double work[MOST_WORKERS] = {0}, makespan = 0;
    for (size_t i = 0; i < spec->client_count; i++) {
        assert_true(plan.assignment[i] < spec->worker_count);
        work[plan.assignment[i]] += spec->costs[i] + spec->overhead;
    }
    for (size_t worker = 0; worker < (size_t)spec->worker_count; worker++) {
        assert_near(plan.loads[worker], time_on(spec, worker, work[worker]), 1e-12 * plan.makespan);
        makespan = fmax(makespan, plan.loads[worker]);
    }
    assert_true(plan.makespan == makespan && plan.lower_bound <= makespan &&
                makespan <= plan.fifo_makespan);
    return plan;
}

static fp_schedule_spec random_spec(double *costs, fp_schedule_worker *workers, int number,
                                    int64_t most_clients, int64_t most_workers)
{
    fp_random random = case_random(number);
    const fp_schedule_spec spec = {.costs = costs,
                                   .client_count = (size_t)between(&random, 0, most_clients),
                                   .workers = number % 2 ? workers : NULL,
                                   .worker_count = between(&random, 1, most_workers),
                                   .overhead = number % 5 ? 0 : 0.5,
                                   .effort = number % 7 ? 0.002 : 0};
    for (size_t i = 0; i < spec.client_count; i++)
        costs[i] = number % 3 ? (double)between(&random, 0, 40) : 40 * fp_random_unit(&random);
    for (int64_t i = 0; i < spec.worker_count; i++)
        workers[i].speed =
            number % 4 == 1 ? (double)between(&random, 1, 6) / 2 : 0.1 + fp_random_unit(&random);
    return spec;
}

TEST(the_bound_is_true_and_optimal_is_claimed_only_for_the_optimum)
{
    int proved = 0;
    for (int number = 0; number < 1500; number++) {
        double costs[9];
        fp_schedule_worker workers[4];
        const fp_schedule_spec spec = random_spec(costs, workers, number, 9, 4);
        const fp_schedule plan = plan_of(&spec);
        const double optimum = brute_force(&spec, 0, (double[4]){0}, 0, INFINITY);
        assert_true(plan.lower_bound <= optimum * (1 + 1e-12));
        if (plan.optimal)
            assert_near(plan.makespan, optimum, 1e-12 * optimum);
        proved += plan.optimal;
        fp_context_release(context);
    }
    assert_true(proved > 1200);
}

TEST(the_result_is_never_worse_than_longest_first)
{
    for (int number = 0; number < 300; number++) {
        double costs[MOST_CLIENTS];
        fp_schedule_worker workers[MOST_WORKERS];
        fp_schedule_spec spec = random_spec(costs, workers, number, MOST_CLIENTS, MOST_WORKERS);
        /* With speeds that tie, the greedy result depends on who wins the tie. */
        spec.workers = number % 4 == 1 ? NULL : spec.workers;
        assert_true(plan_of(&spec).makespan <= longest_first(&spec) * (1 + 1e-12));
        fp_context_release(context);
    }
}

TEST(perfect_packings_come_within_a_thousandth_on_average)
{
    enum {
        LOAD = 10000,
        WORKERS = 12,
        CASES = 15
    };
    double gaps = 0;
    for (int number = 0; number < CASES; number++) {
        fp_random random = case_random(number);
        const size_t each = 3 + (size_t)number % 5;
        double costs[WORKERS * 7];
        for (size_t worker = 0; worker < WORKERS; worker++) {
            double *own = costs + worker * each;
            own[0] = LOAD;
            for (size_t i = 1; i < each; i++)
                own[0] -= own[i] = (double)between(&random, 1, LOAD / (int64_t)each);
        }
        const fp_schedule_spec spec = {
            .costs = costs, .client_count = WORKERS * each, .worker_count = WORKERS, .effort = 0.2};
        gaps += plan_of(&spec).makespan / LOAD - 1;
    }
    assert_true(gaps / CASES <= 0.001);
}

TEST(decimal_costs_add_exactly)
{
    const fp_schedule_spec spec = {
        .costs = (double[]){0.1, 0.2, 0.3}, .client_count = 3, .worker_count = 2, .effort = 1};
    const fp_schedule plan = plan_of(&spec);
    assert_true(plan.makespan == 0.3 && plan.optimal);
}

TEST(idle_workers_is_given_only_for_more_workers_than_clients)
{
    fp_schedule_spec spec = {.costs = (double[]){3, 2, 1}, .client_count = 3};
    for (spec.worker_count = 2; spec.worker_count <= 4; spec.worker_count++) {
        plan_of(&spec);
        assert_int_equal(warned(FP_CODE(idle_workers)), spec.worker_count == 4);
    }
}

/* One fast worker holds nearly all clients, and no other can take one off it. */
TEST(a_crowded_worker_does_not_take_the_search_past_its_budget)
{
    enum {
        CLIENTS = 20000,
        WORKERS = CLIENTS / 10 + 1
    };
    static double costs[CLIENTS + 1];
    static fp_schedule_worker workers[WORKERS];
    for (size_t i = 0; i <= CLIENTS; i++)
        costs[i] = i < CLIENTS ? 100 : 101;
    for (size_t i = 0; i < WORKERS; i++)
        workers[i].speed = i == 0 ? CLIENTS / 1.5 : 1;
    const fp_schedule_spec spec = {costs, CLIENTS + 1, workers, WORKERS, .effort = 0.05};
    fp_schedule plan;
    assert_ok(fp_plan_schedule(&plan, &spec, context));
    assert_true(context->steps < 5000000);
}

TEST(fifo_makespan_is_that_of_giving_each_client_to_the_first_free_worker)
{
    for (int number = 0; number < 200; number++) {
        double costs[MOST_CLIENTS], work[MOST_WORKERS] = {0}, makespan = 0;
        fp_schedule_worker workers[MOST_WORKERS] = {0};
        fp_schedule_spec spec = random_spec(costs, workers, number, MOST_CLIENTS, MOST_WORKERS);
        spec.effort = 0;
        for (size_t i = 0; i < spec.client_count; i++) {
            size_t first = 0;
            for (size_t worker = 1; worker < (size_t)spec.worker_count; worker++) {
                if (time_on(&spec, worker, work[worker]) < time_on(&spec, first, work[first]))
                    first = worker;
            }
            work[first] += costs[i] + spec.overhead;
            makespan = fmax(makespan, time_on(&spec, first, work[first]));
        }
        assert_near(plan_of(&spec).fifo_makespan, makespan, 1e-12 * makespan);
    }
}

/* Costs that are not decimals take 52 bits, which leaves a word no room for 5,000 workers. */
TEST(many_workers_share_costs_of_many_digits)
{
    enum {
        WORKERS = 5000
    };
    static double costs[3 * WORKERS];
    for (size_t i = 0; i < FP_COUNT_OF(costs); i++)
        costs[i] = i == 0 ? 3 * WORKERS * M_PI : M_PI;
    const fp_schedule_spec spec = {costs, FP_COUNT_OF(costs), .worker_count = WORKERS};
    fp_schedule plan;
    assert_ok(fp_plan_schedule(&plan, &spec, context));
    assert_true(plan.makespan == costs[0] && plan.fifo_makespan == costs[0]);
}

TEST(bad_costs_and_speeds_are_refused_at_their_place)
{
    fp_schedule plan;
    fp_schedule_spec spec = {.costs = (double[]){1, NAN}, .client_count = 2, .worker_count = 1};
    assert_refused(fp_plan_schedule(&plan, &spec, context), FP_INVALID, "/costs/1");
    spec.client_count = 1;
    spec.workers = &(fp_schedule_worker){0};
    assert_refused(fp_plan_schedule(&plan, &spec, context), FP_INVALID, "/workers/0/speed");
}

SUITE(CASE(the_bound_is_true_and_optimal_is_claimed_only_for_the_optimum),
      CASE(the_result_is_never_worse_than_longest_first),
      CASE(perfect_packings_come_within_a_thousandth_on_average), CASE(decimal_costs_add_exactly),
      CASE(idle_workers_is_given_only_for_more_workers_than_clients),
      CASE(a_crowded_worker_does_not_take_the_search_past_its_budget),
      CASE(fifo_makespan_is_that_of_giving_each_client_to_the_first_free_worker),
      CASE(many_workers_share_costs_of_many_digits),
      CASE(bad_costs_and_speeds_are_refused_at_their_place))
