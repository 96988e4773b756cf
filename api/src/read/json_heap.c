#include "json_heap.h"

#include <assert.h>

enum {
    FIRST_CHUNK_BYTES = 64 << 10,
    LARGEST_CHUNK_BYTES = 16 << 20,
    HEADER_BYTES = 64, /* left for the arena, so that a large chunk fills whole huge pages */
};

/* jansson's allocator takes no argument to find its heap by. */
static _Thread_local api_json_heap *current_heap;

static void *take_from_arena(api_json_heap *heap, size_t bytes)
{
    void *block = fp_arena_bytes(&heap->arena, bytes);
    if (!block)
        longjmp(*heap->exhausted, 1);
    return block;
}

/* Packs closer than the arena does: a number takes 24 bytes, and bodies hold millions. */
static void *allocate(size_t bytes)
{
    api_json_heap *heap = current_heap;
    assert(heap->exhausted && "jansson may allocate only under api_build_json");
    if (bytes > FIRST_CHUNK_BYTES / 16 || heap->arena.unpooled)
        return take_from_arena(heap, bytes);
    bytes = (bytes + 7) & ~(size_t)7;
    if (bytes > heap->room_bytes) {
        heap->next = take_from_arena(heap, heap->chunk_bytes - HEADER_BYTES);
        heap->room_bytes = heap->chunk_bytes - HEADER_BYTES;
        heap->chunk_bytes *= heap->chunk_bytes < LARGEST_CHUNK_BYTES ? 2 : 1;
    }
    heap->next += bytes;
    heap->room_bytes -= bytes;
    return heap->next - bytes;
}

static void leave_to_heap(void *block)
{
    (void)block;
}

void api_json_start(void)
{
    json_set_alloc_funcs(allocate, leave_to_heap);
    json_object_seed(0);
}

void api_json_heap_open(api_json_heap *heap, fp_arena empty)
{
    heap->exhausted = NULL;
    heap->arena = empty;
    heap->next = heap->first;
    heap->room_bytes = sizeof heap->first;
    heap->chunk_bytes = FIRST_CHUNK_BYTES;
    heap->number_lists = NULL;
    current_heap = heap;
}

api_json_heap *api_current_json_heap(void)
{
    return current_heap;
}

void api_json_heap_clear(api_json_heap *heap)
{
    fp_arena_release(&heap->arena);
    api_json_heap_open(heap, heap->arena);
}

void api_json_heap_close(api_json_heap *heap)
{
    fp_arena_release(&heap->arena);
    current_heap = NULL;
}

fp_status api_build_json(api_json_builder *build, void *job)
{
    api_json_heap *heap = current_heap;
    jmp_buf *const outer = heap->exhausted;
    jmp_buf exhausted;
    if (setjmp(exhausted)) {
        heap->exhausted = outer;
        return FP_NO_MEMORY;
    }
    heap->exhausted = &exhausted;
    const fp_status status = build(job);
    heap->exhausted = outer;
    return status;
}

fp_status api_build_json_apart(api_json_builder *build, void *job)
{
    api_json_heap *const outer = current_heap;
    api_json_heap own;
    api_json_heap_open(&own,
                       (fp_arena){.meter = outer->arena.meter, .unpooled = outer->arena.unpooled});
    const fp_status status = api_build_json(build, job);
    api_json_heap_close(&own);
    current_heap = outer;
    return status;
}

void api_json_heap_empty(void)
{
    jmp_buf *const exhausted = current_heap->exhausted;
    api_json_heap_clear(current_heap);
    current_heap->exhausted = exhausted;
}

void *api_json_heap_bytes(size_t bytes)
{
    return allocate(bytes);
}
