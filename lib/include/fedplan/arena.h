/* Memory that is handed out piece by piece and released all at once. */
#ifndef FEDPLAN_ARENA_H
#define FEDPLAN_ARENA_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Lets the caller cap memory. It is asked before each block is taken from the system. */
typedef struct fp_meter {
    bool (*charge)(struct fp_meter *meter, size_t bytes);
    void (*refund)(struct fp_meter *meter, size_t bytes);
} fp_meter;

/* A zeroed arena is ready for use. */
typedef struct fp_arena {
    fp_meter *meter; /* optional */
    bool unpooled;   /* a block for each allocation, so that a meter or a sanitizer sees them all */

    struct fp_arena_block *newest;
    char *next;
    size_t room_bytes;
    size_t pooled_bytes;
    struct fp_arena_block *lasting; /* blocks that a rewind leaves alone */
} fp_arena;

/* These return NULL when the meter or the system refuses. Memory is aligned for any type. */
void *fp_arena_bytes(fp_arena *arena, size_t bytes);
void *fp_arena_zeroed(fp_arena *arena, size_t count, size_t item_bytes);

/* Frees all that was allocated since `earlier` was copied from *arena. Warnings are kept. */
void fp_arena_rewind(fp_arena *arena, const fp_arena *earlier);

/* Frees everything. The arena can be used again. */
void fp_arena_release(fp_arena *arena);

/* Asks for huge pages under a large block from malloc, which saves most of its page faults. */
void fp_prefer_huge_pages(void *block, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
