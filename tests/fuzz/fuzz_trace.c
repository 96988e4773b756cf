/* One text as the pilot of a forecast and of Flower's settings, and as a running job's trace,
 * seeded with real traces. */
#include "api/text_request.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    fuzz_text_request(
        "/v1/run-plan",
        "{\"pilot\": @, \"workers\": 3, \"training\": {\"rounds\": 2}, \"trials\": 2}", bytes,
        count);
    fuzz_text_request("/v1/flower-settings",
                      "{\"pilot\": @, \"nodes\": [{\"num_cpus\": 8, \"memory\": \"8Gi\"}]}", bytes,
                      count);
    fuzz_text_request("/v1/run-progress", "{\"trace\": @, \"rounds\": 50}", bytes, count);
    return 0;
}
