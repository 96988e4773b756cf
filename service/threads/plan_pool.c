#include "plan_pool.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    REVIEW_EACH_US = 20000,
    NICENESS = 10, /* so that probes and small plans get a CPU first */
};

/* Called with the lock, which it gives up while it plans. */
static void run_plan(plan_pool *pool, queued_plan *plan)
{
    pthread_mutex_unlock(&pool->lock);
    const bool done = pool->calls.run(plan);
    pthread_mutex_lock(&pool->lock);
    if (!plan_queue_end_run(&pool->queue, plan, done)) {
        pthread_cond_signal(&pool->wake_plan_thread);
        return;
    }
    pthread_mutex_unlock(&pool->lock);
    pool->calls.finish(plan);
    pthread_mutex_lock(&pool->lock);
}

static void wake_express_if_needed(plan_pool *pool)
{
    const plan_queue *queue = &pool->queue;
    if (queue->busy_thread_count == queue->thread_count && queue->plan_count > queue->thread_count)
        pthread_cond_signal(&pool->wake_express_thread);
}

static void run_plans(plan_pool *pool, plan_place place, pthread_cond_t *wake)
{
    /* On Linux this touches the calling thread alone. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    pthread_mutex_lock(&pool->lock);
    while (!pool->stopping) {
        queued_plan *plan = plan_queue_start_run(&pool->queue, place);
        if (plan) {
            wake_express_if_needed(pool);
            run_plan(pool, plan);
        } else {
            pthread_cond_wait(wake, &pool->lock);
        }
    }
    pthread_mutex_unlock(&pool->lock);
}

static void *plan_thread(void *argument)
{
    plan_pool *pool = argument;
    run_plans(pool, PLAN_ON_PLAN_THREAD, &pool->wake_plan_thread);
    return NULL;
}

static void *express_thread(void *argument)
{
    plan_pool *pool = argument;
    run_plans(pool, PLAN_ON_EXPRESS_THREAD, &pool->wake_express_thread);
    return NULL;
}

/* False once the pool stops. It sleeps for as long as there is no plan. */
static bool wait_and_review(plan_pool *pool, struct plan_list *ended)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->queue.plan_count == 0 && !pool->stopping)
        pthread_cond_wait(&pool->wake_reviewer, &pool->lock);
    plan_queue_review(&pool->queue, ended);
    const bool goes_on = !pool->stopping;
    pthread_mutex_unlock(&pool->lock);
    return goes_on;
}

static void *reviewer_thread(void *argument)
{
    plan_pool *pool = argument;
    struct plan_list ended = TAILQ_HEAD_INITIALIZER(ended);
    while (wait_and_review(pool, &ended)) {
        for (queued_plan *plan; (plan = TAILQ_FIRST(&ended));) {
            TAILQ_REMOVE(&ended, plan, link);
            pool->calls.finish(plan);
        }
        usleep(REVIEW_EACH_US);
    }
    return NULL;
}

void plan_pool_init(plan_pool *pool, unsigned threads, unsigned queue_length, int64_t time_limit_us)
{
    *pool = (plan_pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                        .queue = {.plans = TAILQ_HEAD_INITIALIZER(pool->queue.plans),
                                  .thread_count = threads,
                                  .queue_length = queue_length,
                                  .time_limit_us = time_limit_us},
                        .wake_plan_thread = PTHREAD_COND_INITIALIZER,
                        .wake_express_thread = PTHREAD_COND_INITIALIZER,
                        .wake_reviewer = PTHREAD_COND_INITIALIZER};
}

static bool start_thread(plan_pool *pool, void *(*function)(void *))
{
    if (pthread_create(&pool->threads[pool->started_count], NULL, function, pool) != 0)
        return false;
    pool->started_count++;
    return true;
}

bool plan_pool_start(plan_pool *pool, plan_calls calls)
{
    pool->calls = calls;
    pool->threads = calloc(pool->queue.thread_count + 2, sizeof(pthread_t));
    bool started =
        pool->threads && start_thread(pool, reviewer_thread) && start_thread(pool, express_thread);
    for (unsigned i = 0; started && i < pool->queue.thread_count; i++)
        started = start_thread(pool, plan_thread);
    return started;
}

bool plan_pool_submit(plan_pool *pool, queued_plan *added)
{
    pthread_mutex_lock(&pool->lock);
    const bool has_room = plan_queue_add(&pool->queue, added);
    if (has_room) {
        pthread_cond_signal(&pool->wake_plan_thread);
        pthread_cond_signal(&pool->wake_reviewer);
        wake_express_if_needed(pool);
    }
    pthread_mutex_unlock(&pool->lock);
    return has_room;
}

static void set_under_lock(plan_pool *pool, bool *flag)
{
    pthread_mutex_lock(&pool->lock);
    *flag = true;
    pthread_mutex_unlock(&pool->lock);
}

void plan_pool_drain(plan_pool *pool)
{
    set_under_lock(pool, &pool->queue.draining);
}

void plan_pool_cut_off(plan_pool *pool)
{
    set_under_lock(pool, &pool->queue.cutting_off);
}

void plan_pool_stop(plan_pool *pool)
{
    set_under_lock(pool, &pool->stopping);
    pthread_cond_broadcast(&pool->wake_plan_thread);
    pthread_cond_signal(&pool->wake_express_thread);
    pthread_cond_signal(&pool->wake_reviewer);
    for (unsigned i = 0; i < pool->started_count; i++)
        pthread_join(pool->threads[i], NULL);
    free(pool->threads);
}
