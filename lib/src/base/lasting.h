/* Arena memory that fp_arena_rewind leaves alone. Only fp_arena_release frees it. */
#ifndef FEDPLAN_LASTING_H
#define FEDPLAN_LASTING_H

#include <fedplan/arena.h>

/* NULL when the meter or the system refuses. */
void *fp_arena_lasting_bytes(fp_arena *arena, size_t bytes);

#endif
