/* A KubeRay manifest as YAML text. */
#include "api/text_request.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    fuzz_text_request(
        "/v1/pool-size",
        "{\"client\": {\"memory\": \"1Gi\", \"resources\": {\"TPU\": 1}}, \"kuberay\": @}", bytes,
        count);
    return 0;
}
