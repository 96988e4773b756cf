/* A whole request, as a line of tests/api/requests.txt. */
#include "api/host.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    test_host host;
    test_host_open(&host);
    host.unpooled = true;
    /* Heavy plans may take seconds. Pinning is heavy only for the sake of its topology. */
    static const char pinning[] = "POST /v1/cpu-pinning";
    if (count < strlen(pinning) || memcmp(bytes, pinning, strlen(pinning)) != 0)
        host.last_lane = API_LANE_WAITING;
    test_check_reply(test_ask_line(&host, (const char *)bytes, count));
    test_host_close(&host);
    return 0;
}
