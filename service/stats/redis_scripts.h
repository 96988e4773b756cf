/*
 * The Lua scripts that read and change a run. Each is given the run's keys (its totals, its ids and
 * the list of runs), and its name as the first argument.
 */
#ifndef SERVICE_REDIS_SCRIPTS_H
#define SERVICE_REDIS_SCRIPTS_H

/*
 * Its other arguments are the id or "", the largest total, the report's phase_count, first, latest
 * and latest_left_out, and then pairs of a field and an amount. It returns "added", "duplicate",
 * "runs" or "overflow".
 */
extern const char redis_add_script[];

/* Its other arguments are fields. It returns `since`, `phases`, and then their values. */
extern const char redis_read_script[];

/* It returns a list of the kept phases. */
extern const char redis_trace_script[];

extern const char redis_reset_script[];

#endif
