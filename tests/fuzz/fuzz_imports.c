/* The body of a pool-size request, seeded with Ray's and Kubernetes' documents. */
#include "api/host.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    test_host host;
    test_host_open(&host);
    test_check_reply(test_ask(&host, "POST", "/v1/pool-size", (const char *)bytes, count));
    test_host_close(&host);
    return 0;
}
