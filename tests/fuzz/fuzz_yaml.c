/* Any YAML text. A tree that is accepted must be small and shallow enough to write out. */
#include "import/yaml.h"
#include "read/json_heap.h"

#include <stdlib.h>
#include <string.h>

static fp_status write_out(void *documents)
{
    const size_t bytes = json_dumpb(documents, NULL, 0, JSON_COMPACT);
    /* An escape takes 6 bytes, and an empty value as many. */
    if (bytes == 0 || bytes > 8 * (size_t)API_YAML_MAX_ALIASED_BYTES)
        abort();
    return FP_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    char *text = strndup((const char *)bytes, count);
    fp_context context = {.arena.unpooled = true};
    api_json_heap heap;
    api_json_start();
    api_json_heap_open(&heap, context.arena);
    api_yaml yaml;
    if (api_read_yaml(&yaml, text, &context) == FP_OK) {
        api_build_json(write_out, yaml.documents);
        api_yaml_line(&yaml, json_array_get(yaml.documents, 0), "/spec/a~1b/0");
    } else if (strncmp(context.error.message, "line ", 5) != 0) {
        abort();
    }
    api_json_heap_close(&heap);
    fp_context_release(&context);
    free(text);
    return 0;
}
