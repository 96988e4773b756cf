/*
 * The threads for heavy plans: the plan threads, the express thread, and a reviewer that stops
 * plans. plan_queue.h has the rules that they follow.
 */
#ifndef SERVICE_PLAN_POOL_H
#define SERVICE_PLAN_POOL_H

#include "plan_queue.h"

#include <pthread.h>

/* Both are called on the pool's threads, without its lock. */
typedef struct plan_calls {
    /* Plans within the plan's stop_flag and step_limit. False if it gave up. */
    bool (*run)(const queued_plan *plan);
    /* Called once, when the plan has its outcome. The pool does not touch the plan afterwards. */
    void (*finish)(const queued_plan *plan);
} plan_calls;

typedef struct plan_pool {
    plan_calls calls;
    pthread_mutex_t lock;
    plan_queue queue;
    bool stopping;
    pthread_cond_t wake_plan_thread;
    pthread_cond_t wake_express_thread;
    pthread_cond_t wake_reviewer;
    pthread_t *threads;
    unsigned started_count;
} plan_pool;

/* Makes a pool with no thread running yet. */
void plan_pool_init(plan_pool *pool, unsigned threads, unsigned queue_length,
                    int64_t time_limit_us);

/* Call plan_pool_stop afterwards, even if this fails. */
bool plan_pool_start(plan_pool *pool, plan_calls calls);

/* False if the queue is full. Neither call is then made. */
bool plan_pool_submit(plan_pool *pool, queued_plan *added);

/* Says that a plan was made on another thread, so that the server is not idle. */
static inline void plan_pool_note_small_plan(plan_pool *pool)
{
    if (pool->queue.plan_count > 0)
        pool->queue.saw_small_plan = true;
}

/* From now on, a plan whose caller has closed is stopped even if it is alone. */
void plan_pool_drain(plan_pool *pool);
/* From now on, each plan is stopped. */
void plan_pool_cut_off(plan_pool *pool);

/* No plan may be left. */
void plan_pool_stop(plan_pool *pool);

#endif
