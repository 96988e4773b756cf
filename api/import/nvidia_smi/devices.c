#include "devices.h"

#include "import/gpus/models.h"
#include "import/text.h"

#include <fedplan/topology.h>

#include <stdlib.h>

enum {
    STEPS_FOR_EACH_DEVICE = 300
};

/* "GPU 0: NVIDIA A100 (UUID: GPU-...)", or "MIG 3g.40gb  Device  0: (UUID: MIG-...)". */
static bool read_start(api_smi_device *device, const char **name, const char *line)
{
    if (api_starts_with(line, "MIG") && api_space_bytes(line + 3)) {
        *name = api_after_spaces(line + 3);
        device->is_slice = true;
        return **name >= '0' && **name <= '9';
    }
    if (!api_starts_with(line, "GPU"))
        return false;
    const char *number = api_after_spaces(line + 3);
    const size_t digits = strspn(number, "0123456789");
    if (digits == 0 || digits > 9 || number[digits] != ':')
        return false;
    device->card = strtol(number, NULL, 10);
    *name = api_after_spaces(number + digits + 1);
    return true;
}

static fp_status read_rest(api_smi_device *device, const char *name, const char *end,
                           fp_context *context)
{
    const char *uuid = memmem(name, (size_t)(end - name), "(UUID:", 6);
    const char *name_end = name;
    while (name_end < (uuid ? uuid : end) && !(device->is_slice && api_space_bytes(name_end)))
        name_end++;
    FP_TRY(fp_format(&device->name, context, "%.*s", (int)(name_end - name), name));
    if (device->is_slice && api_mig_memory_bytes(device->name) == 0)
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "\"%.60s\" is no MIG type, such as 1g.10gb: send what `nvidia-smi -L` "
                       "prints, unchanged",
                       device->name);
    if (!uuid)
        return FP_OK;
    uuid = api_after_spaces(uuid + 6);
    return fp_format(&device->uuid, context, "%.*s", (int)strcspn(uuid, ")\r\n"), uuid);
}

static fp_status add_device(api_smi_devices *devices, api_smi_device device, fp_context *context)
{
    if (devices->count == FP_MAX_GPUS)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                       "lists more than %d GPUs, which is the limit", FP_MAX_GPUS);
    if (device.is_slice && devices->count == 0)
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "has a slice with no GPU above it: send all that `nvidia-smi -L` prints");
    FP_TRY(fp_spend(context, STEPS_FOR_EACH_DEVICE + 4 * (int64_t)devices->count));
    for (const api_smi_device *other = devices->items;
         other && other < devices->items + devices->count; other++) {
        if (!device.is_slice && other->card == device.card)
            return fp_fail(context, FP_INVALID, FP_HERE,
                           "repeats GPU %d: give each machine's listing on a node of its own",
                           (int)device.card);
    }
    if (!devices->items)
        FP_TRY(FP_ALLOC(context, devices->items, FP_MAX_GPUS));
    if (device.is_slice)
        device.card = devices->items[devices->count - 1].card;
    devices->items[devices->count++] = device;
    return FP_OK;
}

fp_status api_smi_take_devices(api_smi_devices *devices, char *text, fp_context *context)
{
    *devices = (api_smi_devices){0};
    for (char *line = text; *line; line += strspn(line, "\r\n")) {
        char *end = line + strcspn(line, "\r\n");
        api_smi_device device = {0};
        const char *name;
        if (read_start(&device, &name, api_after_spaces(line))) {
            fp_status status = read_rest(&device, name, end, context);
            if (status == FP_OK)
                status = add_device(devices, device, context);
            if (status == FP_INVALID) {
                const fp_error error = context->error;
                fp_set_error(context, FP_HERE, "line %zu: %s", api_line_at(text, line),
                             error.message);
            }
            FP_TRY(status);
            memset(line, ' ', (size_t)(end - line));
        }
        line = end;
    }
    return FP_OK;
}
