/* Any text is refused, or gives a node that can be planned and whose GPUs are each listed. */
#include "import/nvidia_smi/listing.h"

#include <stdlib.h>
#include <string.h>

static void read_and_plan(const char *text, const char *visible)
{
    fp_context context = {.arena.unpooled = true};
    fp_node node = {.count = 1, .num_cpus = 8};
    if (api_read_nvidia_smi(&node, text, visible, &context) == FP_OK) {
        const fp_pool_spec spec = {&node, 1, .client = {.num_cpus = 1, .gpu_memory = 1e9}};
        fp_pool_plan plan;
        const fp_status status = fp_plan_pool(&plan, &spec, &context);
        if ((double)node.gpu_memory.count != node.num_gpus || (!visible && node.num_gpus == 0) ||
            (status != FP_OK && status != FP_POOL_EMPTY))
            abort();
    }
    fp_context_release(&context);
}

/* What follows a NUL is a value of CUDA_VISIBLE_DEVICES. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    char *text = calloc(count + 1, 1);
    if (!text)
        abort();
    memcpy(text, bytes, count);
    read_and_plan(text, strlen(text) < count ? text + strlen(text) + 1 : NULL);
    free(text);
    return 0;
}
