/* A plan's warnings, in a reply's body and in its header. */
#ifndef API_REPLY_WARNINGS_H
#define API_REPLY_WARNINGS_H

#include <api/buffer.h>

/* The member "warnings" of a JSON object. */
void api_write_warnings(api_buffer *out, const fp_warning *warnings);

/* Each code once, between commas. */
void api_list_warning_codes(char *codes, size_t room_bytes, const fp_warning *warnings);

#endif
