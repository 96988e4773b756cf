#include "workers.h"

#include <stdlib.h>
#include <sys/resource.h>

static void *work(void *argument)
{
    workers *pool = argument;
    /* On Linux this touches the calling thread alone. */
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + pool->niceness);
    pthread_mutex_lock(&pool->lock);
    for (;;) {
        while (STAILQ_EMPTY(&pool->queue) && !pool->stopping)
            pthread_cond_wait(&pool->changed, &pool->lock);
        task *next = STAILQ_FIRST(&pool->queue);
        if (!next)
            break;
        STAILQ_REMOVE_HEAD(&pool->queue, link);
        pthread_mutex_unlock(&pool->lock);
        next->run(next);
        pthread_mutex_lock(&pool->lock);
        pool->task_count--;
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

bool workers_start(workers *pool, unsigned threads, unsigned queue_length, int niceness)
{
    *pool = (workers){.lock = PTHREAD_MUTEX_INITIALIZER,
                      .changed = PTHREAD_COND_INITIALIZER,
                      .queue = STAILQ_HEAD_INITIALIZER(pool->queue),
                      .task_limit = threads + queue_length,
                      .niceness = niceness,
                      .threads = calloc(threads, sizeof(pthread_t))};
    while (pool->threads && pool->thread_count < threads &&
           pthread_create(&pool->threads[pool->thread_count], NULL, work, pool) == 0)
        pool->thread_count++;
    return pool->thread_count == threads;
}

bool workers_submit(workers *pool, task *added)
{
    pthread_mutex_lock(&pool->lock);
    const bool has_room = pool->task_count < pool->task_limit;
    if (has_room) {
        pool->task_count++;
        STAILQ_INSERT_TAIL(&pool->queue, added, link);
        pthread_cond_signal(&pool->changed);
    }
    pthread_mutex_unlock(&pool->lock);
    return has_room;
}

void workers_stop(workers *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    free(pool->threads);
}
