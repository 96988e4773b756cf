/* jansson, with its memory taken from the request's account. */
#ifndef API_PARSE_H
#define API_PARSE_H

#include "problem.h"

#include <jansson.h>
#include <setjmp.h>
#include <stdalign.h>

/*
 * jansson corrupts memory when its allocator fails. So a refused allocation jumps out of it
 * instead, and the heap is dropped whole. No json_t is ever freed on its own.
 */
typedef struct api_json_heap {
    jmp_buf exhausted;
    fp_arena arena;
    char *next;
    size_t room_bytes;
    size_t chunk_bytes; /* the next one's. They grow, so that a large tree gets huge pages. */
    alignas(8) char first[8 << 10]; /* enough for a small request */
} api_json_heap;

void api_json_start(void);

/* Between these two, this thread's jansson calls allocate from *heap. Set `exhausted` first. */
void api_json_heap_open(api_json_heap *heap, fp_arena empty);
void api_json_heap_close(api_json_heap *heap);

/* A lower bound on the memory of the body's tree, found some 30 times faster than by parsing. */
size_t api_least_tree_bytes(const char *body, size_t body_bytes);

fp_status api_parse(json_t **tree, api_text_position *position, const char *body, size_t body_bytes,
                    fp_context *context);

#endif
