/*
 * JSON and CSV, written straight into a buffer. Each value ends in a comma, which the end of its
 * object, list or row overwrites.
 */
#ifndef API_WRITE_H
#define API_WRITE_H

#include <api/buffer.h>

/* `key` is a name of ours, and is not escaped. It is NULL in a list, and after api_write_key. */
void api_open_object(api_buffer *out, const char *key);
void api_close_object(api_buffer *out);
void api_open_list(api_buffer *out, const char *key);
void api_close_list(api_buffer *out);
/* Closes the outermost object, and ends the line. */
void api_close_document(api_buffer *out);

/* A key that a user chose. */
void api_write_key(api_buffer *out, const char *key);

void api_write_count(api_buffer *out, const char *key, int64_t value);
/* A real that is not finite, and NULL text, are written as null. */
void api_write_real(api_buffer *out, const char *key, double value);
void api_write_text(api_buffer *out, const char *key, const char *text);
void api_write_flag(api_buffer *out, const char *key, bool value);
/* value / 1000, exactly, for a value of at least 0. */
void api_write_thousandths(api_buffer *out, const char *key, int64_t value);

/* Whole lists. */
void api_write_counts(api_buffer *out, const char *key, const int64_t *values, size_t count);
void api_write_indices(api_buffer *out, const char *key, const uint32_t *values, size_t count);
void api_write_reals(api_buffer *out, const char *key, const double *values, size_t count);

/* Columns of ours, such as "client,delay_ms". api_csv_end_row ends them too. */
void api_csv_columns(api_buffer *out, const char *columns);
void api_csv_count(api_buffer *out, int64_t value);
/* A real that is not finite, and NULL text, give an empty cell. */
void api_csv_real(api_buffer *out, double value);
/* Text that a spreadsheet would run gets an apostrophe in front. */
void api_csv_text(api_buffer *out, const char *text);
void api_csv_end_row(api_buffer *out);

/* A JSON string, with no comma. Bytes that are not UTF-8 become U+FFFD. */
void api_write_quoted(api_buffer *out, const char *text);

/* How many bytes at the start of `text` make one well-formed UTF-8 character, or 0. */
size_t api_utf8_bytes(const char *text);

#endif
