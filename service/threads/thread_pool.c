#include "thread_pool.h"

#include <stdlib.h>

static void *work(void *argument)
{
    thread_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    for (;;) {
        while (STAILQ_EMPTY(&pool->queue) && !pool->stopping)
            pthread_cond_wait(&pool->changed, &pool->lock);
        task *next = STAILQ_FIRST(&pool->queue);
        if (!next)
            break;
        STAILQ_REMOVE_HEAD(&pool->queue, link);
        pthread_mutex_unlock(&pool->lock);
        next->run(next->argument);
        pthread_mutex_lock(&pool->lock);
        pool->task_count--;
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

bool thread_pool_start(thread_pool *pool, unsigned threads, unsigned queue_length)
{
    *pool = (thread_pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER,
                          .queue = STAILQ_HEAD_INITIALIZER(pool->queue),
                          .task_limit = threads + queue_length,
                          .threads = calloc(threads, sizeof(pthread_t))};
    while (pool->threads && pool->thread_count < threads &&
           pthread_create(&pool->threads[pool->thread_count], NULL, work, pool) == 0)
        pool->thread_count++;
    return pool->thread_count == threads;
}

bool thread_pool_submit(thread_pool *pool, task *added)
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

void thread_pool_stop(thread_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    free(pool->threads);
}
