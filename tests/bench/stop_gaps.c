/*
 * Usage: stop_gaps TARGET < BODY. Answers one request, and prints its status, its CPU time, and the
 * most CPU time that went by with no look at the stop flag, both in milliseconds.
 *
 * The flag lies alone on a page. A timer keeps making that page unreadable, so that the next look
 * faults, and the fault's handler notes the time and makes it readable again.
 */
#include <api/api.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>

enum {
    MOST_BODY_BYTES = 32 << 20,
    TIMER_US = 1000,
};

static int *stop_flag;
static double last_look_ms, longest_gap_ms;

static double cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void note_look(void)
{
    const double now_ms = cpu_ms();
    if (now_ms - last_look_ms > longest_gap_ms)
        longest_gap_ms = now_ms - last_look_ms;
    last_look_ms = now_ms;
}

static void on_signal(int number, siginfo_t *info, void *unused)
{
    (void)unused;
    if (number == SIGSEGV && info->si_addr != stop_flag)
        abort();
    if (number == SIGSEGV)
        note_look();
    mprotect(stop_flag, sizeof *stop_flag, number == SIGSEGV ? PROT_READ : PROT_NONE);
}

int main(int argc, char **argv)
{
    static char body[MOST_BODY_BYTES];
    stop_flag = mmap(NULL, sizeof *stop_flag, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (argc != 2 || stop_flag == MAP_FAILED)
        return 2;
    api_start();
    static api_host host;
    api_budget budget = {.limit_bytes = (size_t)4 << 30};
    api_account account = api_account_open(&budget);
    api_request request = {.method = "POST",
                           .target = argv[1],
                           .body = body,
                           .body_bytes = fread(body, 1, sizeof body, stdin),
                           .lane = API_LANE_HEAVY,
                           .account = &account,
                           .stop_flag = stop_flag};

    const struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, TIMER_US}, {0, TIMER_US}}, NULL);
    const double start_ms = last_look_ms = cpu_ms();
    api_reply reply;
    api_answer(&reply, &request, &host);
    note_look();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    printf("%u %.0f %.1f\n", reply.status, last_look_ms - start_ms, longest_gap_ms);
    api_buffer_release(&reply.body);
    return 0;
}
