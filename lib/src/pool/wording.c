#include "wording.h"

#include "capacity.h"

#include <string.h>

fp_number_text fp_show_need(size_t need, double amount)
{
    static const struct {
        char name[3];
        double bytes;
    } units[] = {{"Ti", 0x1p40}, {"TB", 1e12}, {"Gi", 0x1p30}, {"GB", 1e9},
                 {"Mi", 0x1p20}, {"MB", 1e6},  {"Ki", 0x1p10}};
    const bool is_memory = need == FP_NEED_MEMORY || need == FP_NEED_GPU_MEMORY;
    for (size_t i = 0; is_memory && i < FP_COUNT_OF(units); i++) {
        /* Only a spelling that reads back as the amount, since users paste it. */
        const double scaled = fp_round_to(amount / units[i].bytes, 100);
        if (scaled >= 1 && fabs(scaled * units[i].bytes - amount) < 1.0 / FP_UNITS) {
            fp_number_text shown = fp_show_real(scaled);
            memcpy(shown.text + strlen(shown.text), units[i].name, sizeof units[i].name);
            return shown;
        }
    }
    return fp_show_real(amount);
}

fp_number_text fp_show_bytes_up(double bytes)
{
    return fp_show_need(FP_NEED_MEMORY, ceil(bytes / 0x1p20) * 0x1p20);
}

fp_path fp_node_label(const fp_pool_spec *spec, size_t index)
{
    const char *name = spec->nodes[index].name;
    return name ? fp_at("\"%.100s\"", name) : fp_at("%zu", index);
}
