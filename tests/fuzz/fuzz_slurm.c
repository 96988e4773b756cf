/* One text as each of Slurm's listings, seeded with real ones. */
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
    fuzz_text_request(
        "/v1/cluster-plan?format=text",
        "{\"client\": {\"num_gpus\": 1, \"memory\": \"1Gi\"}, \"slurm\": {\"nodes\": \"NodeName=a "
        "CPUTot=4 RealMemory=64000 State=IDLE Gres=gpu:a100:2 NodeName=b CPUTot=8 ThreadsPerCore=2 "
        "RealMemory=9000 State=IDLE Gres=gpu:a100:4\", \"partitions\": \"PartitionName=gpu "
        "MaxTime=60 QoS=part_gpu Nodes=a,b\", \"qos\": @, \"associations\": @, \"user\": @},"
        "\"runs\": 5, \"resume\": true, \"run\": {\"clients\": 5, \"cost\": {\"overhead_ms\": 9e4},"
        "\"trials\": 1, \"training\": {\"rounds\": 9}}}",
        bytes, count);
    fuzz_text_request("/v1/cluster-plan?format=text",
                      "{\"slurm\": {\"nodes\": \"NodeName=a CPUTot=1 RealMemory=9000 State=IDLE "
                      "Partitions=p\"}, \"sbatch\": [@], \"run\": {\"clients\": 1, \"trials\": 1,"
                      "\"cost\": {\"overhead_ms\": 9}, \"training\": {\"rounds\": 1}}}",
                      bytes, count);
    return 0;
}
