/*
 * A slow job may be chance, or a client that is always slow. The difference matters where most
 * clients train in each round: every round then waits for that client, while by chance some would
 * not. So if the clients' jobs show that each keeps a pace of its own, the forecast keeps it too.
 */
#include "base/numbers.h"
#include "stages.h"

/* The clients' paces must spread by this share, and by more than each client's own jobs do. */
#define LEAST_SPREAD 0.15

enum {
    LEAST_REPEATED_JOBS = 4
};

typedef struct client_jobs {
    double sum, count;
} client_jobs;

/* A one-way analysis of variance. */
static bool keep_their_pace(const client_jobs *clients, size_t client_count, const double *misses,
                            const fp_job_samples *jobs)
{
    double seen = 0, mean = 0, within = 0, between = 0;
    for (size_t i = 0; i < client_count; i++) {
        seen += clients[i].count > 0;
        mean += clients[i].sum / (double)jobs->count;
    }
    if (seen < 2 || (double)jobs->count - seen < LEAST_REPEATED_JOBS)
        return false;
    for (size_t i = 0; i < jobs->count; i++) {
        const client_jobs own = clients[jobs->clients[i]];
        within += pow(misses[i] - own.sum / own.count, 2) / ((double)jobs->count - seen);
        between += pow(own.sum / own.count - mean, 2) / (seen - 1);
    }
    const double pace_variance = (between - within) * seen / (double)jobs->count;
    return pace_variance > fmax(within, pow(LEAST_SPREAD * mean, 2));
}

/* A client that was not seen gets the pace of the seen one before it, or else of the first. */
static void list_paces(double *paces, const client_jobs *clients, size_t client_count)
{
    const client_jobs *seen = clients;
    while (seen->count == 0)
        seen++;
    for (size_t i = 0; i < client_count; i++) {
        if (clients[i].count > 0)
            seen = &clients[i];
        paces[i] = fp_round_to(seen->sum / seen->count, 1e6);
    }
}

fp_status fp_find_client_paces(fp_phase_fit *fit, double *misses, const fp_job_samples *jobs,
                               size_t client_count, fp_context *context)
{
    /* A cohort that is a small part of the clients meets the slow ones as if by chance. */
    if (jobs->count < client_count)
        return FP_OK;
    client_jobs *clients;
    FP_TRY(FP_ALLOC(context, clients, client_count));
    for (size_t i = 0; i < jobs->count; i++) {
        clients[jobs->clients[i]].sum += misses[i];
        clients[jobs->clients[i]].count++;
    }
    if (!keep_their_pace(clients, client_count, misses, jobs))
        return FP_OK;
    double *paces;
    FP_TRY(FP_ALLOC(context, paces, client_count));
    list_paces(paces, clients, client_count);
    for (size_t i = 0; i < jobs->count; i++)
        misses[i] = paces[jobs->clients[i]] > 0 ? misses[i] / paces[jobs->clients[i]] : 1;
    fit->client_paces = paces;
    fit->client_pace_count = client_count;
    return FP_OK;
}
