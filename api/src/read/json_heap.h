/*
 * jansson's memory, taken from the request's account and dropped whole: no json_t is freed on its
 * own. jansson corrupts memory when its allocator returns NULL, so a refused allocation jumps out
 * of it instead. That jump ends at api_build_json, and never crosses a handler.
 */
#ifndef API_JSON_HEAP_H
#define API_JSON_HEAP_H

#include <fedplan/context.h>

#include <jansson.h>
#include <setjmp.h>
#include <stdalign.h>

typedef struct api_json_heap {
    jmp_buf *exhausted; /* NULL outside api_build_json */
    fp_arena arena;
    char *next;
    size_t room_bytes;
    size_t chunk_bytes; /* the next one's. They grow, so that a large tree gets huge pages. */
    const struct api_number_list *number_lists; /* that belong to the body's tree */
    alignas(8) char first[8 << 10];             /* enough for a small request */
} api_json_heap;

void api_json_start(void);

/* Between these two, this thread's jansson calls allocate from *heap. */
void api_json_heap_open(api_json_heap *heap, fp_arena empty);
void api_json_heap_close(api_json_heap *heap);
api_json_heap *api_current_json_heap(void);

/* Drops each tree that was built so far. */
void api_json_heap_clear(api_json_heap *heap);

/*
 * Calls build(job), which is the only place where a jansson call may allocate. If memory runs out,
 * `build` is left half way and the result is FP_NO_MEMORY. So what needs freeing, such as another
 * parser, must belong to the caller.
 */
typedef fp_status api_json_builder(void *job);
fp_status api_build_json(api_json_builder *build, void *job);

/* The same on a heap of its own, which is dropped after it. The request's tree stays as it is. */
fp_status api_build_json_apart(api_json_builder *build, void *job);

/* For such a builder: to drop all that it has built so far, and to take bytes that go with it. */
void api_json_heap_empty(void);
void *api_json_heap_bytes(size_t bytes);

#endif
