/* A plan's warnings and notes in a reply's body, and the warnings' codes for its header. */
#ifndef API_REPLY_WARNINGS_H
#define API_REPLY_WARNINGS_H

#include <api/buffer.h>

/* The member "warnings" of a JSON object. */
void api_write_warnings(api_buffer *out, const fp_warning *warnings);

/* The members "warnings" and "notes". */
void api_write_remarks(api_buffer *out, const fp_context *context);

/* Each code once, between commas. */
void api_list_warning_codes(char *codes, size_t room_bytes, const fp_warning *warnings);

#endif
