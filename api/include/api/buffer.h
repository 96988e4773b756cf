/* Bytes that grow at their end. A buffer remembers its first failure, so callers check once. */
#ifndef API_BUFFER_H
#define API_BUFFER_H

#include <fedplan/context.h>

/* A zeroed buffer is ready for use. */
typedef struct api_buffer {
    fp_meter *meter; /* optional */
    char *bytes;
    size_t used_bytes;
    size_t capacity_bytes;
    bool failed;
    bool stopped;         /* it failed because of stop_flag */
    const int *stop_flag; /* optional: see fp_context */
} api_buffer;

/* Not charged to the meter, so that probes and refusals are answered whatever is left. */
#define API_BUFFER_FREE_BYTES ((size_t)1024)

char *api_buffer_grow(api_buffer *buffer, size_t more_bytes);

/* Where `bytes` more can be written, or NULL. api_buffer_keep then says how far they went. */
static inline char *api_buffer_room(api_buffer *buffer, size_t bytes)
{
    return buffer->capacity_bytes - buffer->used_bytes > bytes ? buffer->bytes + buffer->used_bytes
                                                               : api_buffer_grow(buffer, bytes);
}

static inline void api_buffer_keep(api_buffer *buffer, const char *end)
{
    buffer->used_bytes = (size_t)(end - buffer->bytes);
}

/* For the condition of a loop that writes much. It fails the buffer once stop_flag is set. */
static inline bool api_buffer_goes_on(api_buffer *buffer)
{
    if (buffer->stop_flag && __atomic_load_n(buffer->stop_flag, __ATOMIC_RELAXED))
        buffer->failed = buffer->stopped = true;
    return !buffer->failed;
}

void api_buffer_add(api_buffer *buffer, const void *bytes, size_t count);
void api_buffer_add_text(api_buffer *buffer, const char *text);
void api_buffer_print(api_buffer *buffer, const char *format, ...) FP_PRINTF(2, 3);

/* Gives back the room that a large buffer does not use. */
void api_buffer_trim(api_buffer *buffer);

/* Frees the bytes and forgets a failure. The buffer can be used again. */
void api_buffer_release(api_buffer *buffer);

#endif
