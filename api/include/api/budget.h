/* One memory budget for the process, and each request's account with it. */
#ifndef API_BUDGET_H
#define API_BUDGET_H

#include <fedplan/arena.h>

#include <stdatomic.h>

typedef struct api_budget {
    size_t limit_bytes;
    atomic_size_t used_bytes;
} api_budget;

typedef enum api_shortage {
    API_SHORTAGE_NONE,   /* if an allocation failed, the system refused it */
    API_SHORTAGE_CAPPED, /* past cap_bytes */
    API_SHORTAGE_BUSY,   /* would fit if other requests held less */
    API_SHORTAGE_NEVER,  /* would not fit alone */
} api_shortage;

/* Used by one thread at a time. */
typedef struct api_account {
    fp_meter meter;
    api_budget *budget;
    size_t held_bytes;
    size_t cap_bytes;
    api_shortage shortage; /* why the last refused charge was refused */
} api_account;

/* The budget's last sixteenth is kept for capped accounts, and for bodies up to this size. */
#define API_SMALL_BODY_BYTES ((size_t)32 << 10)

api_account api_account_open(api_budget *budget);

/* The most that one request can ever hold. */
size_t api_budget_largest_bytes(const api_budget *budget);

#endif
