#include "headers.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_HEADER_KIB = 20,
    MAX_ENTRIES = 150,    /* half of the buffer may be taken by bytes that follow the headers */
    BYTES_PER_ENTRY = 64, /* what libmicrohttpd takes for each header and query parameter */
};

/*
 * libmicrohttpd copies the first Cookie header and makes an entry for each cookie, so that a few
 * KiB of small ones fill its buffer. fedplan reads none, so it puts an empty header first. The
 * value must lie in the connection's buffer, since version 1.0 finds the headers' end from it.
 */
void headers_skip_cookies(struct MHD_Connection *connection, const char *target)
{
    MHD_set_connection_value(connection, MHD_HEADER_KIND, "Cookie", target + strlen(target));
}

typedef struct survey {
    size_t entry_count;
    size_t origin_bytes;
    unsigned length_count;
    unsigned encoding_count;
    bool has_other_encoding;
    bool has_spaced_name;
} survey;

static bool is_named(const char *name, size_t name_bytes, const char *wanted)
{
    return name_bytes == strlen(wanted) && strcasecmp(name, wanted) == 0;
}

static enum MHD_Result add_to_survey(void *closure, enum MHD_ValueKind kind, const char *name,
                                     size_t name_bytes, const char *value, size_t value_bytes)
{
    survey *found = closure;
    found->entry_count++;
    if (kind != MHD_HEADER_KIND)
        return MHD_YES;
    if (name_bytes > 0 && (name[name_bytes - 1] == ' ' || name[name_bytes - 1] == '\t')) {
        found->has_spaced_name = true;
    } else if (is_named(name, name_bytes, "Content-Length")) {
        found->length_count++;
    } else if (is_named(name, name_bytes, "Transfer-Encoding")) {
        found->encoding_count++;
        found->has_other_encoding |= strcasecmp(value, "chunked") != 0;
    } else if (is_named(name, name_bytes, "Origin")) {
        found->origin_bytes += value_bytes;
    }
    return MHD_YES;
}

/* A proxy might read such a request otherwise, and take a part of its body for the next request. */
static const char *doubt_about_body(const survey *found)
{
    if (found->length_count > 1)
        return "there are two Content-Length headers: send one";
    if (found->length_count > 0 && found->encoding_count > 0)
        return "there are both Content-Length and Transfer-Encoding: send one of them";
    if (found->encoding_count > 1 || found->has_other_encoding)
        return "the only Transfer-Encoding that is read is \"chunked\", given once";
    if (found->has_spaced_name)
        return "a header has a space before its colon: take that out";
    return NULL;
}

void headers_check(api_reply *reply, struct MHD_Connection *connection)
{
    survey found = {0};
    MHD_get_connection_values_n(connection, MHD_HEADER_KIND | MHD_GET_ARGUMENT_KIND, add_to_survey,
                                &found);
    const size_t sent_bytes =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size;
    /* The origin counts twice, since the reply may repeat it. */
    const size_t held_bytes = sent_bytes + found.entry_count * BYTES_PER_ENTRY + found.origin_bytes;
    const char *doubt = doubt_about_body(&found);
    if (held_bytes > MAX_HEADER_KIB << 10 || found.entry_count > MAX_ENTRIES) {
        char detail[160];
        snprintf(detail, sizeof detail,
                 "the request's line and headers pass %d KiB or %d entries: send fewer, or clear "
                 "this site's cookies",
                 MAX_HEADER_KIB, MAX_ENTRIES);
        api_refuse(reply, API_HEADERS_TOO_LARGE, detail);
    } else if (doubt) {
        api_refuse(reply, API_BAD_REQUEST, doubt);
    }
}
