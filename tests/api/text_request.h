/* For the fuzzers of a format that is text, so that a mutation need not keep the JSON sound. */
#ifndef TESTS_API_TEXT_REQUEST_H
#define TESTS_API_TEXT_REQUEST_H

#include "api/host.h"

#include <api/write.h>

#include <stdlib.h>
#include <string.h>

/* Posts `body` with the bytes, as a JSON string, in place of each "@". */
static inline void fuzz_text_request(const char *target, const char *body, const uint8_t *bytes,
                                     size_t count)
{
    char *text = strndup((const char *)bytes, count);
    api_buffer request = {0};
    for (; *body; body++) {
        if (*body == '@')
            api_write_quoted(&request, text);
        else
            api_buffer_add(&request, body, 1);
    }
    test_host host;
    test_host_open(&host);
    host.unpooled = true;
    test_check_reply(test_ask(&host, "POST", target, request.bytes, request.used_bytes));
    test_host_close(&host);
    api_buffer_release(&request);
    free(text);
}

#endif
