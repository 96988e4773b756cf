/* The server's main thread: it starts the others, patrols the connections, and drains. */
#include "base/clock.h"
#include "commands.h"
#include "complain.h"
#include "http/http.h"
#include "http/lanes.h"
#include "http/listener.h"

#include <fedplan/decimal.h>

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    PATROL_MS = 200,
    DRAIN_POLL_MS = 10,
    LAST_REPLIES_US = 250000, /* for plans that are cut off to stop and say so */
};

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    return signals;
}

/* True if a signal to stop came. */
static bool patrol_and_wait(server *self, long wait_ms)
{
    watchdog_patrol(&self->watchdog);
    const sigset_t signals = stop_signals();
    return sigtimedwait(&signals, NULL, &(struct timespec){.tv_nsec = wait_ms * 1000000}) > 0;
}

/* Connections must run out before file descriptors do, or the watchdog could not make room. */
static void fit_connections_to_files(server *self)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    const settings *chosen = self->settings;
    const rlim_t other_files =
        HTTP_SPARE_CONNECTIONS + 4 * (chosen->threads + chosen->plan_threads) + 32;
    if (files.rlim_max > other_files && files.rlim_max - other_files < self->watchdog.limit)
        self->watchdog.limit = (unsigned)(files.rlim_max - other_files);
}

/*
 * The listener stays open to the end, so that /readyz says 503 and a late client is told to try
 * again. False if requests are left when the grace period ends or a second signal comes.
 */
static bool drain(server *self)
{
    self->host.draining = true;
    plan_pool_drain(&self->heavy);
    LOG(LOG_INFO, "draining", "requests", fp_show_real(self->accepted_count).text);
    const int64_t refuse_at_us = monotonic_us() + self->settings->drain_delay_us;
    const int64_t give_up_at_us = refuse_at_us + self->settings->grace_us;
    for (;;) {
        const bool hurried = patrol_and_wait(self, DRAIN_POLL_MS);
        const int64_t now_us = monotonic_us();
        self->refusing = hurried || now_us >= refuse_at_us;
        if (self->refusing && self->accepted_count == 0)
            return true;
        if (hurried || now_us >= give_up_at_us)
            return false;
    }
}

/* The callers of unfinished plans get a 503. libmicrohttpd aborts if it is stopped under a plan. */
_Noreturn static void exit_unfinished(server *self)
{
    LOG(LOG_WARN, "stopped with requests unfinished", "requests",
        fp_show_real(self->accepted_count).text);
    plan_pool_cut_off(&self->heavy);
    const int64_t exit_at_us = monotonic_us() + LAST_REPLIES_US;
    while (self->accepted_count > 0 && monotonic_us() < exit_at_us)
        patrol_and_wait(self, DRAIN_POLL_MS);
    _exit(EXIT_SUCCESS);
}

static bool run_daemon(server *self, const listener *listening)
{
    struct MHD_Daemon *daemon = http_start(self, listening->socket);
    if (!daemon)
        return false;
    LOG(LOG_INFO, "listening", "url", listening->url, "version", FEDPLAN_VERSION, "stats_store",
        self->settings->redis ? "redis" : "memory");
    while (!patrol_and_wait(self, PATROL_MS))
        continue;
    if (!drain(self))
        exit_unfinished(self);
    http_stop(daemon);
    LOG(LOG_INFO, "stopped");
    return true;
}

int serve(server *self, fp_context *context)
{
    /* Threads inherit the mask, so these signals reach only sigtimedwait. */
    const sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    fit_connections_to_files(self);

    const settings *chosen = self->settings;
    listener listening;
    if (listener_open(&listening, chosen->host, chosen->port, context) != FP_OK)
        return complain(EXIT_FAILURE, context->error.message);

    const bool ran = lanes_start(self) && run_daemon(self, &listening);
    lanes_stop(self);
    return ran ? EXIT_SUCCESS
               : complain(EXIT_FAILURE, "cannot start its threads: lower --threads or --workers");
}
