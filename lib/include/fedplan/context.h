/*
 * What each call into libfedplan shares: memory, the error, and the warnings and notes.
 *
 *     fp_context context = {0};
 *     if (fp_plan_pool(&plan, &spec, &context) != FP_OK)
 *         printf("%s: %s\n", context.error.pointer, context.error.message);
 *     fp_context_release(&context);
 *
 * A plan lives in the context's arena and may point into its spec. The library keeps no other
 * state, so threads need only a context each.
 */
#ifndef FEDPLAN_CONTEXT_H
#define FEDPLAN_CONTEXT_H

#include <fedplan/arena.h>
#include <fedplan/version.h>
#include <fedplan/warnings.h>

#include <stdarg.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum fp_status {
    FP_OK,
    FP_INVALID,    /* a value is wrong in itself */
    FP_OVER_LIMIT, /* see limits.h */
    FP_INFEASIBLE, /* each value is fine, but no plan satisfies them all */
    FP_POOL_EMPTY,
    FP_NO_SAFE_SETTINGS,
    FP_NOT_ROW_FEDERATED,
    FP_BAD_TOPOLOGY,
    FP_SYSTEM,       /* the operating system failed us */
    FP_NO_MEMORY,    /* leaves the error as it was */
    FP_OUT_OF_STEPS, /* see step_limit; leaves the error as it was */
    FP_STOPPED,      /* see stop_flag; leaves the error as it was */
    FP_AMBIGUOUS_UNIT,
    FP_DEADLINE_UNREACHABLE,
} fp_status;

typedef struct fp_error {
    char pointer[256]; /* a JSON Pointer to the member of the spec at fault, or "" */
    char message[768]; /* what is wrong with it, and what to change */
} fp_error;

/*
 * A warning says that a plan may be unsafe or wrong. A note has the same form, and says that a
 * sound plan could be better. A remark is either.
 */
typedef struct fp_warning {
    const char *code;
    const char *message;
    struct fp_warning *next;
    char pointer[256]; /* a JSON Pointer to the member of the spec that it is about, or "" */
    size_t serial;     /* how many remarks the context had made before it */
} fp_warning;

typedef struct fp_context {
    fp_arena arena;
    fp_error error;
    fp_warning *warnings; /* oldest first */
    /*
     * Above 0, a planner gives up before it does more work than this. A step is a few
     * nanoseconds. Work in proportion to the memory allocated is not counted: a meter caps that.
     */
    int64_t step_limit;
    int64_t steps;
    /*
     * Optional. A planner looks at it at least each 50 ms of work, and returns FP_STOPPED once it
     * is not 0. Another thread sets it with __atomic_store_n.
     */
    const int *stop_flag;
    fp_warning *notes; /* oldest first */
    size_t remarks_made;
} fp_context;

/* Frees each plan and remark made with the context, which can then be used again. */
void fp_context_release(fp_context *context);

/* The rest is for code that builds on the library and reports errors in the same way. */

#define FP_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define FP_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define FP_TRY(expression)                    \
    do {                                      \
        const fp_status tried = (expression); \
        if (tried != FP_OK)                   \
            return tried;                     \
    } while (0)

/* Points `pointer` at `count` zeroed items. */
#define FP_ALLOC(context, pointer, count)                                                 \
    (((pointer) = fp_arena_zeroed(&(context)->arena, (size_t)(count), sizeof *(pointer))) \
         ? FP_OK                                                                          \
         : FP_NO_MEMORY)

/* A place in a spec, such as "groups/1/fraction". */
typedef struct fp_path {
    char text[192];
} fp_path;

fp_path fp_at(const char *format, ...) FP_PRINTF(1, 2);
/* A place named by the user, such as a map's key, with "/" and "~" escaped. */
fp_path fp_at_key(const char *key);
#define FP_HERE ((fp_path){""})

void fp_set_error(fp_context *context, fp_path at, const char *format, ...) FP_PRINTF(3, 4);
/* Puts `parent` in front of the error's pointer. */
void fp_nest_error(fp_context *context, fp_path parent);
/* Takes `parent`, such as "nodes", off the front of the error's pointer. False if it is not there.
 */
bool fp_unnest_error(fp_context *context, const char *parent);

/* Records an error and yields `status`. It is a macro so that analysers see which status. */
#define fp_fail(context, status, at, ...) (fp_set_error(context, at, __VA_ARGS__), (status))

/* `code` must outlive the context. fedplan's own are in warnings.h. */
fp_status fp_warn_at(fp_context *context, fp_path at, const char *code, const char *format, ...)
    FP_PRINTF(4, 5);
/* A warning that is about no one member. */
fp_status fp_warn(fp_context *context, const char *code, const char *format, ...) FP_PRINTF(3, 4);
fp_status fp_note(fp_context *context, fp_path at, const char *code, const char *format, ...)
    FP_PRINTF(4, 5);

/* A mark stands for the warnings and notes that are made after it. */
static inline size_t fp_mark_remarks(const fp_context *context)
{
    return context->remarks_made;
}

/* Takes them back, as after a trial plan that the user will not see. */
void fp_drop_remarks(fp_context *context, size_t mark);
/* Puts `parent` in front of their pointers, the empty ones too. */
void fp_nest_remarks(fp_context *context, size_t mark, fp_path parent);
/* In their pointers that start with `from`, such as "nodes/0", puts `to` in its place. */
void fp_move_remarks(fp_context *context, size_t mark, const char *from, fp_path to);
/* The same, but `to` replaces the whole pointer, for a place that has no such members. */
void fp_point_remarks(fp_context *context, size_t mark, const char *from, fp_path to);

/*
 * FP_TRY for a part of the spec: its error and its remarks point under `parent`, which is only
 * worked out if there are any.
 */
#define FP_TRY_IN(context, parent, expression)              \
    do {                                                    \
        const size_t tried_mark = fp_mark_remarks(context); \
        const fp_status tried = (expression);               \
        if (fp_mark_remarks(context) != tried_mark)         \
            fp_nest_remarks(context, tried_mark, parent);   \
        if (tried != FP_OK) {                               \
            fp_nest_error(context, parent);                 \
            return tried;                                   \
        }                                                   \
    } while (0)

/* Whether the context holds a warning with this code. */
bool fp_has_warned(const fp_context *context, const char *code);

/* Formats into the context's arena. */
fp_status fp_format(const char **text, fp_context *context, const char *format, ...)
    FP_PRINTF(3, 4);

/* Counts work that is about to be done against step_limit, and looks at stop_flag. */
fp_status fp_spend(fp_context *context, int64_t steps);

/* For long loops whose work has been counted already. It costs one load. */
static inline fp_status fp_check_stop(const fp_context *context)
{
    const int *flag = context->stop_flag;
    return flag && __atomic_load_n(flag, __ATOMIC_RELAXED) ? FP_STOPPED : FP_OK;
}

#ifdef __cplusplus
}
#endif

#endif
