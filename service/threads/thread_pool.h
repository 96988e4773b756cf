/* A fixed number of threads behind a bounded queue, for tasks that wait more than they compute. */
#ifndef SERVICE_THREAD_POOL_H
#define SERVICE_THREAD_POOL_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/queue.h>

typedef struct task {
    void (*run)(void *argument);
    void *argument;
    STAILQ_ENTRY(task) link;
} task;

typedef struct thread_pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    STAILQ_HEAD(, task) queue;
    unsigned task_count; /* running or queued */
    unsigned task_limit;
    bool stopping;
    pthread_t *threads;
    unsigned thread_count;
} thread_pool;

/* Call thread_pool_stop afterwards, even if this fails. */
bool thread_pool_start(thread_pool *pool, unsigned threads, unsigned queue_length);

/* False if the queue is full. */
bool thread_pool_submit(thread_pool *pool, task *added);

/* Finishes the tasks first. */
void thread_pool_stop(thread_pool *pool);

#endif
