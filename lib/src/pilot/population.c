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

static void give_evaluations_training_rows(const census *all)
{
    const seen_client *client = all->clients;
    for (size_t i = 0; i < all->job_count; i++) {
        client += (uint64_t)client->id != all->by_client[i].key;
        if (all->by_client[i].index >= all->training_count)
            all->jobs[all->by_client[i].index]->rows = client->rows;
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

fp_status fp_find_population(fp_pilot *pilot, fp_timelines train, fp_timelines evaluate,
                             int64_t clients, fp_context *context)
{
    census all = {.training_count = fp_count_jobs(train)};
    const size_t job_count = all.training_count + fp_count_jobs(evaluate);
    FP_TRY(FP_ALLOC(context, all.jobs, job_count));
    FP_TRY(FP_ALLOC(context, all.by_client, job_count));
    FP_TRY(FP_ALLOC(context, all.clients, job_count));
    list_jobs(&all, train);
    list_jobs(&all, evaluate);
    FP_TRY(fp_sort(all.by_client, job_count, context));
    list_clients(&all);
    judge_by_evaluation(&all);
    give_evaluations_training_rows(&all);

    pilot->clients_seen = (int64_t)all.client_count;
    pilot->clients = FP_MAX(clients, pilot->clients_seen);
    int64_t *rows;
    FP_TRY(FP_ALLOC(context, rows, pilot->clients));
    pilot->rows = rows;
    for (int64_t i = 0; i < pilot->clients; i++)
        rows[i] = NOT_SEEN;
    /* Ids that are no partition numbers, such as node ids, keep only their order. */
    const bool ids_fit = all.clients[all.client_count - 1].id < pilot->clients;
    for (size_t i = 0; i < all.client_count; i++)
        rows[ids_fit ? (size_t)all.clients[i].id : i] = all.clients[i].rows;
    return size_unseen(rows, (size_t)pilot->clients, &all, context);
}
