#include <api/write.h>

#include <fedplan/decimal.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Numbers are printed this many at a time, with one check for room. */
enum {
    BATCH = 256
};

/* Writes the key, and returns room for a number and its comma. */
static char *start_value(api_buffer *out, const char *key)
{
    const size_t key_bytes = key ? strlen(key) : 0;
    char *at = api_buffer_room(out, key_bytes + sizeof "\"\":," + FP_NUMBER_BYTES);
    if (!at || !key)
        return at;
    *at++ = '"';
    at = mempcpy(at, key, key_bytes);
    *at++ = '"';
    *at++ = ':';
    return at;
}

static void end_with(api_buffer *out, char *at, char last)
{
    *at = last;
    api_buffer_keep(out, at + 1);
}

static void open_with(api_buffer *out, const char *key, char bracket)
{
    char *at = start_value(out, key);
    if (at)
        end_with(out, at, bracket);
}

static void close_with(api_buffer *out, char bracket, char last)
{
    char *at = api_buffer_room(out, 2);
    if (!at)
        return;
    at -= out->used_bytes > 0 && at[-1] == ',';
    *at = bracket;
    end_with(out, at + 1, last);
}

void api_open_object(api_buffer *out, const char *key)
{
    open_with(out, key, '{');
}

void api_close_object(api_buffer *out)
{
    close_with(out, '}', ',');
}

void api_open_list(api_buffer *out, const char *key)
{
    open_with(out, key, '[');
}

void api_close_list(api_buffer *out)
{
    close_with(out, ']', ',');
}

void api_close_document(api_buffer *out)
{
    close_with(out, '}', '\n');
}

size_t api_utf8_bytes(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    if (at[0] < 0x80)
        return 1;
    if (at[0] < 0xc2 || at[0] > 0xf4)
        return 0;
    /* The second byte's range rules out overlong forms, surrogates and what lies past U+10FFFF. */
    const unsigned least = at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
    const unsigned most = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;
    if (at[1] < least || at[1] > most)
        return 0;
    const size_t bytes = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    for (size_t i = 2; i < bytes; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    }
    return bytes;
}

/* How many bytes at the start of `text` need no escape. */
static size_t plain_bytes(const char *text)
{
    for (size_t count = 0;;) {
        const unsigned char byte = (unsigned char)text[count];
        const size_t bytes = byte < ' ' || byte == '"' || byte == '\\' || byte == 0x7f
                                 ? 0
                                 : api_utf8_bytes(text + count);
        if (bytes == 0)
            return count;
        count += bytes;
    }
}

void api_write_quoted(api_buffer *out, const char *text)
{
    api_buffer_add(out, "\"", 1);
    for (;; text++) {
        const size_t bytes = plain_bytes(text);
        api_buffer_add(out, text, bytes);
        text += bytes;
        const unsigned char byte = (unsigned char)*text;
        if (byte == '\0')
            break;
        if (byte == '"' || byte == '\\')
            api_buffer_add(out, (char[]){'\\', *text}, 2);
        else if (byte == '\n')
            api_buffer_add(out, "\\n", 2);
        else
            api_buffer_print(out, "\\u%04x", byte < 0x80 ? byte : 0xfffd);
    }
    api_buffer_add(out, "\"", 1);
}

void api_write_key(api_buffer *out, const char *key)
{
    api_write_quoted(out, key);
    api_buffer_add(out, ":", 1);
}

static void write_word(api_buffer *out, const char *key, const char *word)
{
    char *at = start_value(out, key);
    if (at)
        end_with(out, stpcpy(at, word), ',');
}

void api_write_text(api_buffer *out, const char *key, const char *text)
{
    if (!text) {
        write_word(out, key, "null");
        return;
    }
    const char *at = start_value(out, key);
    if (!at)
        return;
    api_buffer_keep(out, at);
    api_write_quoted(out, text);
    api_buffer_add(out, ",", 1);
}

void api_write_flag(api_buffer *out, const char *key, bool value)
{
    write_word(out, key, value ? "true" : "false");
}

void api_write_count(api_buffer *out, const char *key, int64_t value)
{
    char *at = start_value(out, key);
    if (at)
        end_with(out, fp_print_integer(at, value), ',');
}

static char *print_real(char *at, double value)
{
    return isfinite(value) ? fp_print_real(at, value) : stpcpy(at, "null");
}

void api_write_real(api_buffer *out, const char *key, double value)
{
    char *at = start_value(out, key);
    if (at)
        end_with(out, print_real(at, value), ',');
}

void api_write_thousandths(api_buffer *out, const char *key, int64_t value)
{
    char *at = start_value(out, key);
    if (!at)
        return;
    at = fp_print_integer(at, value / 1000);
    int64_t rest = value % 1000;
    if (rest > 0)
        *at++ = '.';
    for (; rest > 0; rest = rest % 100 * 10)
        *at++ = (char)('0' + rest / 100);
    end_with(out, at, ',');
}

/* Prints values[first .. first + count), with a comma after each. */
typedef char *batch_printer(char *at, const void *values, size_t first, size_t count);

static void write_list(api_buffer *out, const char *key, const void *values, size_t count,
                       batch_printer *print)
{
    api_open_list(out, key);
    for (size_t first = 0; first < count; first += BATCH) {
        const size_t batch = count - first < BATCH ? count - first : BATCH;
        char *at = api_buffer_room(out, batch * (FP_NUMBER_BYTES + 1));
        /* A short list is always written, so that a handler that changed something can say so. */
        if (!at || (first > 0 && !api_buffer_goes_on(out)))
            return;
        api_buffer_keep(out, print(at, values, first, batch));
    }
    api_close_list(out);
}

static char *print_counts(char *at, const void *values, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++) {
        at = fp_print_integer(at, ((const int64_t *)values)[i]);
        *at++ = ',';
    }
    return at;
}

static char *print_indices(char *at, const void *values, size_t first, size_t count)
{
    return fp_print_indices(at, (const uint32_t *)values + first, count);
}

static char *print_reals(char *at, const void *values, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++) {
        at = print_real(at, ((const double *)values)[i]);
        *at++ = ',';
    }
    return at;
}

void api_write_counts(api_buffer *out, const char *key, const int64_t *values, size_t count)
{
    write_list(out, key, values, count, print_counts);
}

void api_write_indices(api_buffer *out, const char *key, const uint32_t *values, size_t count)
{
    write_list(out, key, values, count, print_indices);
}

void api_write_reals(api_buffer *out, const char *key, const double *values, size_t count)
{
    write_list(out, key, values, count, print_reals);
}
