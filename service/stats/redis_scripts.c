/*
 * Redis runs a script without interruption, but does not undo it when a command fails half way. So
 * a script that changes a run works in three steps. It reads, and works out the changes. It then
 * rehearses each command but the first that it will write with, in a form that changes nothing,
 * which brings out a missing permission or a key of the wrong type. Only then does it write.
 *
 * Redis compares its memory with maxmemory only at a script's first write, and only if that command
 * can take memory. So a report must begin with ZADD or HSET, and a reset must not.
 *
 * A run's phases are fields of the hash that holds its totals. A replica of release 0.1.0 knows
 * nothing of phases, and in this way still removes them when it resets the run.
 */
#include "redis_scripts.h"

#include <api/stats_store.h>

#define TEXT_OF(number) #number
#define LUA(number) TEXT_OF(number)

// clang-format off
/* `call` names the command that failed, which Redis's own message does not always do. */
#define PRELUDE                                                                 \
    "local totals, ids, runs, run = KEYS[1], KEYS[2], KEYS[3], ARGV[1]\n"       \
    "local function call(command, ...)\n"                                       \
    "  local reply = redis.pcall(command, ...)\n"                               \
    "  if type(reply) == 'table' and reply.err then\n"                          \
    "    error(command .. ': ' .. reply.err, 0)\n"                              \
    "  end\n"                                                                   \
    "  return reply\n"                                                          \
    "end\n"                                                                     \
    "local function get(field) return call('HGET', totals, field) end\n"        \
    "local function number(field) return 0 + (get(field) or 0) end\n"

/*
 * Phases are numbered from 0 as they arrive. The first part is those below `first_phases`, and the
 * latest part is the last `latest_phases` of them. See API_TRACE_BYTES for the rule.
 */
#define PLACE_PHASES                                                            \
    "local function place_phases(count, first, latest, left_out)\n"             \
    "  local seen, first_count = number('phases'), number('first_phases')\n"    \
    "  local first_bytes, latest_bytes = number('first_bytes'), number('latest_bytes')\n" \
    "  local oldest = seen - number('latest_phases')\n"                         \
    "  if first_count == seen then\n"                                           \
    "    for line in first:gmatch('[^\\n]*\\n') do\n"                           \
    "      if first_bytes + #line > " LUA(API_FIRST_PHASES_BYTES) " then break end\n" \
    "      set('phase:' .. first_count, line)\n"                                \
    "      first_count, first_bytes = first_count + 1, first_bytes + #line\n"   \
    "    end\n"                                                                 \
    "  end\n"                                                                   \
    "  local new, at = {}, seen + left_out\n"                                   \
    "  for line in latest:gmatch('[^\\n]*\\n') do\n"                            \
    "    if at >= first_count then new[at], latest_bytes = line, latest_bytes + #line end\n" \
    "    at = at + 1\n"                                                         \
    "  end\n"                                                                   \
    "  while first_bytes + latest_bytes > " LUA(API_TRACE_BYTES) " and oldest < seen + count do\n" \
    "    if oldest < seen then\n"                                               \
    "      dropped[#dropped + 1] = 'phase:' .. oldest\n"                        \
    "      latest_bytes = latest_bytes - #(get('phase:' .. oldest) or '')\n"    \
    "    elseif new[oldest] then\n"                                             \
    "      latest_bytes, new[oldest] = latest_bytes - #new[oldest], nil\n"      \
    "    end\n"                                                                 \
    "    oldest = oldest + 1\n"                                                 \
    "  end\n"                                                                   \
    "  oldest = math.max(oldest, first_count)\n"                                \
    "  for at = math.max(oldest, seen), seen + count - 1 do set('phase:' .. at, new[at]) end\n" \
    "  set('phases', seen + count)\n"                                           \
    "  set('first_phases', first_count)\n"                                      \
    "  set('first_bytes', first_bytes)\n"                                       \
    "  set('latest_phases', seen + count - oldest)\n"                           \
    "  set('latest_bytes', latest_bytes)\n"                                     \
    "end\n"

const char redis_add_script[] = PRELUDE
    "local changes, dropped = {}, {}\n"
    "local function set(field, value)\n"
    "  changes[#changes + 1] = field\n"
    "  changes[#changes + 1] = value\n"
    "end\n"
    /* Lua passes at most 8,000 arguments to a function. */
    "local function call_in_batches(command, words)\n"
    "  for i = 1, #words, 1000 do\n"
    "    call(command, totals, unpack(words, i, math.min(i + 999, #words)))\n"
    "  end\n"
    "end\n"
    PLACE_PHASES

    /* Read. */
    "local id, largest, phase_count = ARGV[2], 0 + ARGV[3], 0 + ARGV[4]\n"
    "if id ~= '' and call('ZSCORE', ids, id) then return 'duplicate' end\n"
    "if run ~= '' and not call('ZSCORE', runs, run)\n"
    "   and call('ZCARD', runs) >= " LUA(API_MAX_RUNS) " then return 'runs' end\n"
    "local since, ids_seen = get('since') or call('TIME')[1], number('ids_seen') + 1\n"
    "set('since', since)\n"
    "if id ~= '' then set('ids_seen', ids_seen) end\n"
    "for i = 8, #ARGV, 2 do\n"
    "  local total = number(ARGV[i]) + ARGV[i + 1]\n"
    "  if total > largest then return 'overflow' end\n"
    "  set(ARGV[i], total)\n"
    "end\n"
    "if phase_count > 0 then place_phases(phase_count, ARGV[5], ARGV[6], 0 + ARGV[7]) end\n"

    /* Rehearse. */
    "if run ~= '' then call('ZADD', runs, 'XX', 0, run) end\n"
    "if id ~= '' then call('ZADD', ids, 'XX', 0, id); call('ZREMRANGEBYRANK', ids, 1, 0) end\n"
    "if #dropped > 0 then call('HSET', totals, 'since', since); call('HDEL', totals, '') end\n"

    /* Write. */
    "call_in_batches('HSET', changes)\n"
    "call_in_batches('HDEL', dropped)\n"
    "if run ~= '' then call('ZADD', runs, 0, run) end\n"
    "if id ~= '' then\n"
    "  call('ZADD', ids, ids_seen, id)\n"
    "  call('ZREMRANGEBYRANK', ids, 0, -1 - " LUA(API_REMEMBERED_IDS) ")\n"
    "end\n"
    "return 'added'";

/* The default run begins when it is first looked at or reset, if the store takes the write. */
#define BEGIN_DEFAULT_RUN \
    "if run == '' then redis.pcall('HSETNX', totals, 'since', redis.pcall('TIME')[1]) end\n"

const char redis_read_script[] = PRELUDE
    BEGIN_DEFAULT_RUN
    "return call('HMGET', totals, 'since', 'phases', unpack(ARGV, 2))";

const char redis_trace_script[] = PRELUDE
    "local lines, seen = {}, number('phases')\n"
    "local function take(from, past)\n"
    "  for at = from, past - 1 do lines[#lines + 1] = get('phase:' .. at) or '' end\n"
    "end\n"
    "take(0, number('first_phases'))\n"
    "take(seen - number('latest_phases'), seen)\n"
    "return lines";

/* No run is listed as '', so the first ZREM is a rehearsal. */
const char redis_reset_script[] = PRELUDE
    "call('ZREM', runs, '')\n"
    "call('DEL', totals, ids)\n"
    "call('ZREM', runs, run)\n"
    BEGIN_DEFAULT_RUN
    "return 'reset'";
// clang-format on
