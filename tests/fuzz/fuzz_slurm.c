/* One text as both of Slurm's listings, seeded with real ones. */
#include "api/text_request.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    fuzz_text_request("/v1/pool-size",
                      "{\"client\": {\"memory\": \"1Gi\"}, \"slurm\": {\"nodes\": @}}", bytes,
                      count);
    fuzz_text_request("/v1/pool-size",
                      "{\"client\": {\"gpu_memory\": \"1Gi\"}, \"gpu_memory\": {\"t4\": \"15Gi\"},"
                      "\"slurm\": {\"nodes\": @, \"partitions\": @, \"partition\": \"short\"}}",
                      bytes, count);
    fuzz_text_request(
        "/v1/cluster-plan?format=text",
        "{\"client\": {\"num_gpus\": 0.5}, \"slurm\": {\"nodes\": @, \"partitions\": @},"
        "\"run\": {\"clients\": 5, \"cost\": {\"overhead_ms\": 9}, \"trials\": 1,"
        "\"training\": {\"rounds\": 1}}}",
        bytes, count);
    return 0;
}
