/* A fixed number of threads behind a bounded queue. */
#ifndef SERVICE_WORKERS_H
#define SERVICE_WORKERS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>

typedef struct task {
    void (*run)(struct task *task);
    STAILQ_ENTRY(task) link;
} task;

typedef struct workers {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    STAILQ_HEAD(, task) queue;
    atomic_uint task_count; /* running or queued */
    unsigned task_limit;
    bool stopping;
    int niceness;
    pthread_t *threads;
    unsigned thread_count;
} workers;

/* Call workers_stop afterwards, even if this fails. */
bool workers_start(workers *pool, unsigned threads, unsigned queue_length, int niceness);

/* False if the queue is full. */
bool workers_submit(workers *pool, task *added);

/* Finishes the tasks first. */
void workers_stop(workers *pool);

#endif
