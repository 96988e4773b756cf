#include <fedplan/arena.h>

#include "lasting.h"

#include <malloc.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The wheels are built on the headers of an older Linux. A kernel before 5.14 refuses the advice.
 */
#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum {
    ALIGNMENT = alignof(max_align_t),
    FIRST_POOL_BYTES = 16 << 10,
    LARGEST_POOL_BYTES = 4 << 20,
    HUGE_PAGE_BYTES = 2 << 20,
    LEAST_MAPPED_AHEAD_BYTES = 256 << 10,
    MOST_MAPPED_AHEAD_BYTES = 8 << 20,
};

struct fp_arena_block {
    struct fp_arena_block *older;
    void *start;  /* what malloc gave */
    size_t bytes; /* what the meter was charged */
    alignas(ALIGNMENT) char data[];
};

static void advise(void *block, size_t bytes, int advice)
{
    const size_t lead_bytes = (uintptr_t)block % (size_t)getpagesize();
    madvise((char *)block - lead_bytes, lead_bytes + bytes, advice);
}

void fp_prefer_huge_pages(void *block, size_t bytes)
{
    /* Advice for only a part would split the mapping, which realloc could then not move whole. */
    if (bytes >= HUGE_PAGE_BYTES / 2)
        advise(block, malloc_usable_size(block), MADV_HUGEPAGE);
    /* malloc has written its header there, so the start of the block stays on small pages. */
    if (bytes >= LEAST_MAPPED_AHEAD_BYTES)
        advise(block, bytes < HUGE_PAGE_BYTES ? bytes : HUGE_PAGE_BYTES, MADV_POPULATE_WRITE);
}

static size_t round_up(size_t bytes, size_t unit_bytes)
{
    return (bytes + unit_bytes - 1) / unit_bytes * unit_bytes;
}

/*
 * Fresh pages cost a large plan about as much as its own work. A huge page costs a fraction of the
 * small ones that it replaces, but it must be whole and aligned. So a large block is given slack to
 * align it in, which is never touched and so takes no memory.
 */
static struct fp_arena_block *allocate_in_huge_pages(size_t bytes, bool zeroed)
{
    char *start = zeroed ? calloc(1, bytes + HUGE_PAGE_BYTES) : malloc(bytes + HUGE_PAGE_BYTES);
    if (!start)
        return NULL;
    void *aligned = start + (round_up((uintptr_t)start, HUGE_PAGE_BYTES) - (uintptr_t)start);
    madvise(aligned, bytes, MADV_HUGEPAGE);
    struct fp_arena_block *block = aligned;
    block->start = start;
    return block;
}

static struct fp_arena_block *allocate(size_t bytes, bool zeroed)
{
    struct fp_arena_block *block = zeroed ? calloc(1, bytes) : malloc(bytes);
    if (block)
        block->start = block;
    return block;
}

static void *add_block(fp_arena *arena, size_t data_bytes, bool zeroed)
{
    if (data_bytes > PTRDIFF_MAX / 2)
        return NULL;
    const size_t used_bytes = sizeof(struct fp_arena_block) + data_bytes;
    const bool huge = used_bytes >= HUGE_PAGE_BYTES / 2 && !arena->unpooled;
    const size_t bytes = huge ? round_up(used_bytes, HUGE_PAGE_BYTES) : used_bytes;
    if (arena->meter && !arena->meter->charge(arena->meter, bytes))
        return NULL;
    struct fp_arena_block *block =
        huge ? allocate_in_huge_pages(bytes, zeroed) : allocate(bytes, zeroed);
    if (!block) {
        if (arena->meter)
            arena->meter->refund(arena->meter, bytes);
        return NULL;
    }
    /* With small pages, one call costs less than a fault for each. */
    if (bytes >= LEAST_MAPPED_AHEAD_BYTES && bytes < MOST_MAPPED_AHEAD_BYTES)
        advise(block, used_bytes, MADV_POPULATE_WRITE);
    block->older = arena->newest;
    block->bytes = bytes;
    arena->newest = block;
    return block->data;
}

static bool needs_own_block(const fp_arena *arena, size_t bytes)
{
    return arena->unpooled || bytes > FIRST_POOL_BYTES / 2;
}

/* Each pool is as large as all before it, so a large job needs few and a small one wastes little.
 */
static bool add_pool(fp_arena *arena)
{
    size_t bytes = arena->pooled_bytes ? arena->pooled_bytes : FIRST_POOL_BYTES;
    if (bytes > LARGEST_POOL_BYTES)
        bytes = LARGEST_POOL_BYTES;
    /* With its header, a large pool then fills whole huge pages. */
    const size_t room_bytes = bytes - sizeof(struct fp_arena_block);
    char *pool = add_block(arena, room_bytes, false);
    if (!pool)
        return false;
    arena->next = pool;
    arena->room_bytes = room_bytes;
    arena->pooled_bytes += bytes;
    return true;
}

void *fp_arena_bytes(fp_arena *arena, size_t bytes)
{
    if (needs_own_block(arena, bytes))
        return add_block(arena, bytes, false);
    const size_t padded_bytes = (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (padded_bytes >= arena->room_bytes && !add_pool(arena))
        return NULL;
    void *piece = arena->next;
    arena->next += padded_bytes;
    arena->room_bytes -= padded_bytes;
    return piece;
}

void *fp_arena_zeroed(fp_arena *arena, size_t count, size_t item_bytes)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, item_bytes, &bytes))
        return NULL;
    if (needs_own_block(arena, bytes))
        return add_block(arena, bytes, true);
    void *piece = fp_arena_bytes(arena, bytes);
    return piece ? memset(piece, 0, bytes) : NULL;
}

void *fp_arena_lasting_bytes(fp_arena *arena, size_t bytes)
{
    fp_arena lasting = {.meter = arena->meter, .newest = arena->lasting};
    void *piece = add_block(&lasting, bytes, false);
    arena->lasting = lasting.newest;
    return piece;
}

static void free_blocks(struct fp_arena_block *newest, const struct fp_arena_block *first_kept,
                        fp_meter *meter)
{
    while (newest != first_kept) {
        struct fp_arena_block *block = newest;
        const size_t bytes = block->bytes;
        newest = block->older;
        free(block->start);
        if (meter)
            meter->refund(meter, bytes);
    }
}

void fp_arena_rewind(fp_arena *arena, const fp_arena *earlier)
{
    struct fp_arena_block *lasting = arena->lasting;
    free_blocks(arena->newest, earlier->newest, arena->meter);
    *arena = *earlier;
    arena->lasting = lasting;
}

void fp_arena_release(fp_arena *arena)
{
    free_blocks(arena->newest, NULL, arena->meter);
    free_blocks(arena->lasting, NULL, arena->meter);
    *arena = (fp_arena){.meter = arena->meter, .unpooled = arena->unpooled};
}
