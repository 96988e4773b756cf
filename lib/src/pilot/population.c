/* Each client's training rows: as recorded, else judged by its evaluation, else like the others'.
 */
#include "algorithms/sort.h"
#include "base/numbers.h"
#include "stages.h"

#include <fedplan/limits.h>
#include <fedplan/random.h>

#define NOT_SEEN (-1)

typedef struct seen_client {
    int64_t id;
    int64_t rows, evaluated_rows; /* the latest of each, or NOT_SEEN */
} seen_client;

typedef struct census {
    fp_timed_job **jobs; /* those of training, and then those of evaluation */
    size_t job_count, training_count;
    fp_keyed *by_client;
    seen_client *clients; /* by rising id */
    size_t client_count;
} census;

static void list_jobs(census *all, fp_timelines timelines)
{
    for (fp_timeline *timeline = timelines.items; timeline < timelines.items + timelines.count;
         timeline++) {
        for (size_t i = 0; i < timeline->job_count; i++) {
            all->by_client[all->job_count] =
                (fp_keyed){(uint64_t)timeline->jobs[i].recorded->client, all->job_count};
            all->jobs[all->job_count++] = &timeline->jobs[i];
        }
    }
}

static void list_clients(census *all)
{
    for (size_t i = 0; i < all->job_count; i++) {
        const fp_keyed entry = all->by_client[i];
        if (i == 0 || entry.key != all->by_client[i - 1].key)
            all->clients[all->client_count++] =
                (seen_client){(int64_t)entry.key, NOT_SEEN, NOT_SEEN};
        seen_client *client = &all->clients[all->client_count - 1];
        *(entry.index < all->training_count ? &client->rows : &client->evaluated_rows) =
            all->jobs[entry.index]->rows;
    }
}

/* A client that only evaluated is taken to have as many training rows for each test row as others.
 */
static void judge_by_evaluation(census *all)
{
    double trained = 0, trained_count = 0, evaluated = 0, evaluated_count = 0, both_trained = 0,
           both_evaluated = 0;
    seen_client *const end = all->clients + all->client_count;
    for (const seen_client *client = all->clients; client < end; client++) {
        if (client->rows != NOT_SEEN) {
            trained += (double)client->rows;
            trained_count++;
        }
        if (client->evaluated_rows != NOT_SEEN) {
            evaluated += (double)client->evaluated_rows;
            evaluated_count++;
        }
        if (client->rows != NOT_SEEN && client->evaluated_rows != NOT_SEEN) {
            both_trained += (double)client->rows;
            both_evaluated += (double)client->evaluated_rows;
        }
    }
    const double mean_rows = trained / trained_count;
    for (seen_client *client = all->clients; client < end; client++) {
        double rows = mean_rows;
        if (both_evaluated > 0)
            rows = (double)client->evaluated_rows * both_trained / both_evaluated;
        else if (evaluated > 0)
            rows = (double)client->evaluated_rows * mean_rows * evaluated_count / evaluated;
        if (client->rows == NOT_SEEN)
            client->rows = (int64_t)fmin(round(rows), FP_MAX_INTEGER);
    }
}

/* Ids that are no partition numbers, such as node ids, keep only their order. */
static size_t place_of(const seen_client *client, const census *all, int64_t clients)
{
    const bool ids_fit = all->clients[all->client_count - 1].id < clients;
    return (size_t)(ids_fit ? client->id : client - all->clients);
}

/* Gives each job its client's place, and each evaluation its client's training rows. */
static void label_jobs(const census *all, int64_t clients)
{
    const seen_client *client = all->clients;
    for (size_t i = 0; i < all->job_count; i++) {
        client += (uint64_t)client->id != all->by_client[i].key;
        fp_timed_job *job = all->jobs[all->by_client[i].index];
        job->client = (uint32_t)place_of(client, all, clients);
        if (all->by_client[i].index >= all->training_count)
            job->rows = client->rows;
    }
}

/* The unseen get evenly spaced quantiles of the seen, shuffled since ids set the order of start. */
static fp_status size_unseen(int64_t *rows, size_t count, const census *all, fp_context *context)
{
    const size_t unseen = count - all->client_count;
    if (unseen == 0)
        return FP_OK;
    fp_keyed *by_rows = all->by_client;
    for (size_t i = 0; i < all->client_count; i++)
        by_rows[i].key = (uint64_t)all->clients[i].rows;
    FP_TRY(fp_sort(by_rows, all->client_count, context));
    uint32_t *ranks;
    FP_TRY(FP_ALLOC(context, ranks, unseen));
    fp_count_up(ranks, unseen);
    fp_random random = fp_random_stream(0, FP_STREAM_SPLIT_ORDER, 0);
    fp_random_shuffle(ranks, unseen, unseen, &random);
    for (size_t i = 0; i < count; i++) {
        if (rows[i] == NOT_SEEN)
            rows[i] =
                (int64_t)by_rows[(2 * (size_t)*ranks++ + 1) * all->client_count / (2 * unseen)].key;
    }
    return FP_OK;
}

static size_t count_clients(const census *all)
{
    size_t count = 0;
    for (size_t i = 0; i < all->job_count; i++)
        count += i == 0 || all->by_client[i].key != all->by_client[i - 1].key;
    return count;
}

static fp_status size_clients(fp_pilot *pilot, census *all, int64_t clients, fp_context *context)
{
    FP_TRY(fp_sort(all->by_client, all->job_count, context));
    pilot->clients_seen = (int64_t)count_clients(all);
    pilot->clients = FP_MAX(clients, pilot->clients_seen);
    int64_t *rows;
    FP_TRY(FP_ALLOC(context, rows, pilot->clients));
    pilot->rows = rows;

    const fp_arena before = context->arena;
    FP_TRY(FP_ALLOC(context, all->clients, pilot->clients_seen));
    list_clients(all);
    judge_by_evaluation(all);
    label_jobs(all, pilot->clients);
    for (int64_t i = 0; i < pilot->clients; i++)
        rows[i] = NOT_SEEN;
    for (size_t i = 0; i < all->client_count; i++)
        rows[place_of(&all->clients[i], all, pilot->clients)] = all->clients[i].rows;
    FP_TRY(size_unseen(rows, (size_t)pilot->clients, all, context));
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

fp_status fp_find_population(fp_pilot *pilot, fp_timelines train, fp_timelines evaluate,
                             int64_t clients, fp_context *context)
{
    census all = {.training_count = fp_count_jobs(train)};
    const size_t job_count = all.training_count + fp_count_jobs(evaluate);
    /* The list of jobs has an arena of its own, so that it goes while the rows stay. */
    fp_arena lists = {.meter = context->arena.meter, .unpooled = context->arena.unpooled};
    all.jobs = fp_arena_zeroed(&lists, job_count, sizeof(fp_timed_job *));
    all.by_client = fp_arena_zeroed(&lists, job_count, sizeof *all.by_client);
    fp_status status = FP_NO_MEMORY;
    if (all.jobs && all.by_client) {
        list_jobs(&all, train);
        list_jobs(&all, evaluate);
        status = size_clients(pilot, &all, clients, context);
    }
    fp_arena_release(&lists);
    return status;
}
