#include "lanes.h"

enum {
    WAITING_THREADS = 4,
    WAITING_QUEUE_LENGTH = 1024,
};

static void answer(exchange *current)
{
    current->answered = api_answer(&current->reply, &current->request, &current->server->host);
}

static void answer_on_waiting_lane(void *argument)
{
    exchange *current = argument;
    answer(current);
    MHD_resume_connection(current->connection);
}

static bool lacked_memory(const exchange *current)
{
    return current->answered && current->reply.problem == API_OVERLOADED &&
           current->account.shortage == API_SHORTAGE_BUSY;
}

static bool run_plan(const queued_plan *plan)
{
    exchange *current = plan->owner;
    api_request *request = &current->request;
    request->stop_flag = &plan->stop_flag;
    request->step_limit = plan->step_limit;
    answer(current);
    request->stop_flag = NULL;
    /* By the plan's own turn, those ahead of it will have given their memory back. */
    if (plan->place == PLAN_ON_EXPRESS_THREAD && lacked_memory(current) && !request->next_handler) {
        api_buffer_release(&current->reply.body);
        current->answered = false;
    }
    return current->answered || request->lane != API_LANE_HEAVY;
}

static void refuse_full_queue(exchange *current)
{
    api_refuse(&current->reply, API_OVERLOADED, "the queue is full: try again in a second");
    current->answered = true;
}

static void refuse_stopped_plan(exchange *current, plan_outcome outcome)
{
    server *self = current->server;
    current->answered = true;
    switch (outcome) {
    case PLAN_ABANDONED:
        self->abandoned_count++;
        api_refuse(&current->reply, API_OVERLOADED,
                   "the plan gave way to other work, since its caller had closed its side of the "
                   "connection: try again, and keep it open until the reply comes");
        break;
    case PLAN_TIMED_OUT:
        self->timed_out_count++;
        api_refuse_slow_plan(&current->reply, current->route, self->settings->max_plan_us);
        break;
    case PLAN_CUT_OFF:
        api_refuse(&current->reply, API_DRAINING,
                   "this replica had to stop before the plan was done: try again");
        break;
    default:
        refuse_full_queue(current);
    }
}

static void finish_plan(const queued_plan *plan)
{
    exchange *current = plan->owner;
    if (plan->outcome != PLAN_DONE)
        refuse_stopped_plan(current, plan->outcome);
    MHD_resume_connection(current->connection);
}

static bool submit(exchange *current)
{
    if (current->request.lane != API_LANE_HEAVY) {
        current->task = (task){.run = answer_on_waiting_lane, .argument = current};
        return thread_pool_submit(&current->server->waiting, &current->task);
    }
    /* A reporter need not wait for its reply, so a write is made even if its caller has gone. */
    const bool writes = current->route->access == API_ACCESS_WRITE;
    current->plan =
        (queued_plan){.owner = current, .caller_socket = writes ? -1 : current->watch.socket};
    return plan_pool_submit(&current->server->heavy, &current->plan);
}

void lanes_submit(exchange *current)
{
    watchdog_pause(&current->watch);
    MHD_suspend_connection(current->connection);
    if (!submit(current)) {
        refuse_full_queue(current);
        MHD_resume_connection(current->connection);
    }
}

bool lanes_start(server *self)
{
    return thread_pool_start(&self->waiting, WAITING_THREADS, WAITING_QUEUE_LENGTH) &&
           plan_pool_start(&self->heavy, (plan_calls){.run = run_plan, .finish = finish_plan});
}

void lanes_stop(server *self)
{
    plan_pool_stop(&self->heavy);
    thread_pool_stop(&self->waiting);
}
