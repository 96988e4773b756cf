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
    return 0;
}
