/* The query of /stats, which has the most parameters. A run's name comes back in the replies. */
#include "api/host.h"

#include <stdio.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    static const char report[] = "{\"workers\": 1}";
    char target[1024];
    snprintf(target, sizeof target, "/stats?%.*s", (int)count, (const char *)bytes);
    test_host host;
    test_host_open(&host);
    host.unpooled = true;
    test_check_reply(test_ask(&host, "POST", target, report, strlen(report)));
    test_check_reply(test_ask(&host, "GET", target, NULL, 0));
    test_check_reply(test_ask(&host, "GET", "/stats/runs", NULL, 0));
    test_host_close(&host);
    return 0;
}
