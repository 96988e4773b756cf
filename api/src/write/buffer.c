#include <api/buffer.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGE_BYTES = 256 << 10,
    HUGE_PAGE_BYTES = 2 << 20,
    MALLOC_HEADER_BYTES = 64,
};

static size_t charge_for(size_t capacity_bytes)
{
    return capacity_bytes > API_BUFFER_FREE_BYTES ? capacity_bytes - API_BUFFER_FREE_BYTES : 0;
}

static void refund(const api_buffer *buffer, size_t bytes)
{
    if (buffer->meter && bytes > 0)
        buffer->meter->refund(buffer->meter, bytes);
}

/*
 * A large block is remapped and not copied, so it can grow in steps that waste little budget. Linux
 * aligns a mapping of whole huge pages, which then costs far fewer faults.
 */
static size_t next_capacity(const api_buffer *buffer, size_t needed_bytes)
{
    const size_t now_bytes = buffer->capacity_bytes;
    size_t bytes = now_bytes < LARGE_BYTES ? 2 * now_bytes : now_bytes + now_bytes / 4;
    if (bytes < API_BUFFER_FREE_BYTES)
        bytes = API_BUFFER_FREE_BYTES;
    if (bytes < needed_bytes)
        bytes = needed_bytes;
    if (bytes < HUGE_PAGE_BYTES / 2)
        return bytes;
    const size_t pages = (bytes + MALLOC_HEADER_BYTES + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES;
    return pages * HUGE_PAGE_BYTES - MALLOC_HEADER_BYTES;
}

char *api_buffer_grow(api_buffer *buffer, size_t more_bytes)
{
    if (buffer->failed)
        return NULL;
    buffer->failed = true;
    if (more_bytes > PTRDIFF_MAX / 2)
        return NULL;
    const size_t capacity_bytes = next_capacity(buffer, buffer->used_bytes + more_bytes + 1);
    const size_t charge_bytes = charge_for(capacity_bytes) - charge_for(buffer->capacity_bytes);
    if (buffer->meter && charge_bytes > 0 && !buffer->meter->charge(buffer->meter, charge_bytes))
        return NULL;
    char *bytes = realloc(buffer->bytes, capacity_bytes);
    if (!bytes) {
        refund(buffer, charge_bytes);
        return NULL;
    }
    fp_prefer_huge_pages(bytes, capacity_bytes);
    buffer->bytes = bytes;
    buffer->capacity_bytes = capacity_bytes;
    buffer->failed = false;
    return bytes + buffer->used_bytes;
}

void api_buffer_add(api_buffer *buffer, const void *bytes, size_t count)
{
    char *out = api_buffer_room(buffer, count);
    if (out)
        api_buffer_keep(buffer, mempcpy(out, bytes, count));
}

void api_buffer_add_text(api_buffer *buffer, const char *text)
{
    api_buffer_add(buffer, text, strlen(text));
}

void api_buffer_print(api_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t bytes = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *out = api_buffer_room(buffer, bytes);
    if (!out)
        return;
    va_start(arguments, format);
    vsnprintf(out, bytes + 1, format, arguments);
    va_end(arguments);
    api_buffer_keep(buffer, out + bytes);
}

void api_buffer_trim(api_buffer *buffer)
{
    if (buffer->capacity_bytes < LARGE_BYTES)
        return;
    const size_t capacity_bytes = buffer->used_bytes + 1;
    char *bytes = realloc(buffer->bytes, capacity_bytes);
    if (!bytes)
        return;
    refund(buffer, charge_for(buffer->capacity_bytes) - charge_for(capacity_bytes));
    buffer->bytes = bytes;
    buffer->capacity_bytes = capacity_bytes;
}

void api_buffer_release(api_buffer *buffer)
{
    free(buffer->bytes);
    refund(buffer, charge_for(buffer->capacity_bytes));
    *buffer = (api_buffer){.meter = buffer->meter};
}
