/*
 * The heavy plans, and the rules for which runs next and which must stop. There are no threads
 * here: plan_pool.c calls these functions under its lock.
 *
 * The plan threads take plans in their order of arrival, and run each to its end. Nobody knows a
 * plan's length beforehand, so while those threads are all busy, one more, the express thread,
 * gives each waiting plan a short run. A short plan is thereby answered at once. A long one is
 * stopped, keeps its place, and later starts again from the beginning, which gives the same bytes.
 */
#ifndef SERVICE_PLAN_QUEUE_H
#define SERVICE_PLAN_QUEUE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>
#include <time.h>

typedef enum plan_outcome {
    PLAN_UNDECIDED,
    PLAN_DONE,
    PLAN_ABANDONED,   /* its caller closed, and something else needed the CPU */
    PLAN_TIMED_OUT,   /* past time_limit_us */
    PLAN_CROWDED_OUT, /* it is not short, and the queue is full */
    PLAN_CUT_OFF,     /* the process is about to exit */
} plan_outcome;

typedef enum plan_place {
    PLAN_WAITING,
    PLAN_ON_PLAN_THREAD,
    PLAN_ON_EXPRESS_THREAD,
} plan_place;

/* Whoever submits a plan sets the first two members, and zeroes the rest. */
typedef struct queued_plan {
    void *owner;
    int caller_socket; /* -1 if the plan is wanted even when its caller has gone */

    TAILQ_ENTRY(queued_plan) link;
    plan_place place;
    plan_outcome outcome;
    unsigned express_runs; /* that it has used up */

    /* Of the present run. */
    int stop_flag;      /* see fp_context */
    int64_t step_limit; /* the same */
    bool interrupted;   /* stopped before its express run was used up */
    int64_t start_us;
    clockid_t cpu_clock;
    int64_t start_cpu_us;
} queued_plan;

TAILQ_HEAD(plan_list, queued_plan);

typedef struct plan_queue {
    struct plan_list plans; /* running and waiting, oldest first */
    atomic_uint plan_count; /* the metrics read it without the lock */
    unsigned busy_thread_count;
    unsigned thread_count;
    unsigned queue_length;
    int64_t time_limit_us;
    atomic_bool saw_small_plan; /* since the last review. Any thread sets it, without the lock. */
    bool draining;
    bool cutting_off;
} plan_queue;

/* False if there is no room, even for a short run. */
bool plan_queue_add(plan_queue *queue, queued_plan *added);

/* The plan that the calling thread should now run, or NULL. */
queued_plan *plan_queue_start_run(plan_queue *queue, plan_place place);

/* True if the plan has left the queue with its outcome, and false if it waits again. */
bool plan_queue_end_run(plan_queue *queue, queued_plan *plan, bool done);

/* Raises the flag of each running plan that must stop, and moves such waiting ones to *ended. */
void plan_queue_review(plan_queue *queue, struct plan_list *ended);

#endif
