#include "plan_queue.h"

#include "base/clock.h"
#include "base/peer.h"

#include <fedplan/context.h>

#include <pthread.h>

/* The CPU time of a plan's first and second express run. The second yields to any first one. */
static const int64_t express_run_us[] = {200000, 1000000};

enum {
    /* About as fast as steps go. A plan that announces more leaves the express thread at once. */
    STEPS_PER_US = 400,
    /* A run that waits, as for a topology's child, uses no CPU. So the wall clock ends it too. */
    WALL_PER_CPU = 10,
};

/* As many again as may wait are let in for one express run, so a full queue stops no short plan. */
bool plan_queue_add(plan_queue *queue, queued_plan *added)
{
    if (queue->plan_count >= queue->thread_count + 2 * queue->queue_length)
        return false;
    if (queue->plan_count == 0)
        queue->saw_small_plan = false;
    TAILQ_INSERT_TAIL(&queue->plans, added, link);
    queue->plan_count++;
    return true;
}

static void remove_plan(plan_queue *queue, queued_plan *plan)
{
    TAILQ_REMOVE(&queue->plans, plan, link);
    queue->plan_count--;
}

static queued_plan *oldest_waiting(const plan_queue *queue)
{
    queued_plan *plan = TAILQ_FIRST(&queue->plans);
    while (plan && plan->place != PLAN_WAITING)
        plan = TAILQ_NEXT(plan, link);
    return plan;
}

/* Of those with the fewest runs it takes the newest, which so need not wait out a burst before it.
 */
static queued_plan *next_for_express(const plan_queue *queue)
{
    if (queue->busy_thread_count < queue->thread_count)
        return NULL;
    queued_plan *next = NULL;
    for (queued_plan *plan = TAILQ_FIRST(&queue->plans); plan; plan = TAILQ_NEXT(plan, link)) {
        if (plan->place == PLAN_WAITING && plan->express_runs < FP_COUNT_OF(express_run_us) &&
            (!next || plan->express_runs <= next->express_runs))
            next = plan;
    }
    return next;
}

queued_plan *plan_queue_start_run(plan_queue *queue, plan_place place)
{
    const bool express = place == PLAN_ON_EXPRESS_THREAD;
    queued_plan *plan = express ? next_for_express(queue) : oldest_waiting(queue);
    if (!plan)
        return NULL;
    if (!express)
        queue->busy_thread_count++;
    plan->place = place;
    plan->stop_flag = 0;
    plan->step_limit = express ? express_run_us[plan->express_runs] * STEPS_PER_US : 0;
    plan->interrupted = false;
    plan->start_us = monotonic_us();
    pthread_getcpuclockid(pthread_self(), &plan->cpu_clock);
    plan->start_cpu_us = clock_us(plan->cpu_clock);
    return plan;
}

static bool is_past_the_queue(const plan_queue *queue, const queued_plan *plan)
{
    unsigned ahead_count = 0;
    for (const queued_plan *other = TAILQ_FIRST(&queue->plans); other != plan;
         other = TAILQ_NEXT(other, link)) {
        if (!other->outcome)
            ahead_count++;
    }
    return ahead_count >= queue->thread_count + queue->queue_length;
}

bool plan_queue_end_run(plan_queue *queue, queued_plan *plan, bool done)
{
    if (plan->place == PLAN_ON_PLAN_THREAD)
        queue->busy_thread_count--;
    else if (!plan->interrupted)
        plan->express_runs++;
    plan->place = PLAN_WAITING;

    /* A plan that was told to stop may have finished before it looked. */
    if (done)
        plan->outcome = PLAN_DONE;
    else if (!plan->outcome && is_past_the_queue(queue, plan))
        plan->outcome = PLAN_CROWDED_OUT;
    if (plan->outcome)
        remove_plan(queue, plan);
    return plan->outcome != PLAN_UNDECIDED;
}

/* A caller that has only closed its sending side still wants the reply, so an idle server plans on.
 */
static bool is_abandoned(const plan_queue *queue, const queued_plan *plan, bool is_alone)
{
    const peer_state caller = peer_state_of(plan->caller_socket);
    return caller == PEER_GONE || (caller == PEER_CLOSED && (queue->draining || !is_alone));
}

static plan_outcome reason_to_end(const plan_queue *queue, const queued_plan *plan, bool is_alone)
{
    if (queue->cutting_off)
        return PLAN_CUT_OFF;
    if (is_abandoned(queue, plan, is_alone))
        return PLAN_ABANDONED;
    if (plan->place != PLAN_WAITING && monotonic_us() - plan->start_us >= queue->time_limit_us)
        return PLAN_TIMED_OUT;
    return PLAN_UNDECIDED;
}

static void raise_stop_flag(queued_plan *plan)
{
    __atomic_store_n(&plan->stop_flag, 1, __ATOMIC_RELAXED);
}

static void review_express_run(const plan_queue *queue, queued_plan *plan)
{
    const int64_t allowed_us = express_run_us[plan->express_runs];
    if (clock_us(plan->cpu_clock) - plan->start_cpu_us >= allowed_us ||
        monotonic_us() - plan->start_us >= allowed_us * WALL_PER_CPU) {
        raise_stop_flag(plan);
        return;
    }
    const queued_plan *next = next_for_express(queue);
    if (next && next->express_runs < plan->express_runs) {
        plan->interrupted = true;
        raise_stop_flag(plan);
    }
}

/* Oldest first, so that of several plans whose callers have closed, the newest is left alone. */
void plan_queue_review(plan_queue *queue, struct plan_list *ended)
{
    const bool saw_small_plan = atomic_exchange(&queue->saw_small_plan, false);
    unsigned undecided_count = 0;
    for (queued_plan *plan = TAILQ_FIRST(&queue->plans); plan; plan = TAILQ_NEXT(plan, link)) {
        if (!plan->outcome)
            undecided_count++;
    }
    for (queued_plan *plan = TAILQ_FIRST(&queue->plans), *next; plan; plan = next) {
        next = TAILQ_NEXT(plan, link);
        if (plan->outcome)
            continue;
        plan->outcome = reason_to_end(queue, plan, undecided_count == 1 && !saw_small_plan);
        if (!plan->outcome) {
            if (plan->place == PLAN_ON_EXPRESS_THREAD)
                review_express_run(queue, plan);
            continue;
        }
        undecided_count--;
        raise_stop_flag(plan);
        if (plan->place == PLAN_WAITING) {
            remove_plan(queue, plan);
            TAILQ_INSERT_TAIL(ended, plan, link);
        }
    }
}
