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

fp_number_text fp_show_roughly(double value)
{
    const double decimals = fmin(fmax(2 - floor(log10(value)), 0), 9);
    return fp_show_real(fp_round_to(value, pow(10, decimals)));
}

fp_path fp_node_label(const fp_pool_spec *spec, size_t index)
{
    const char *name = spec->nodes[index].name;
    return name ? fp_at("\"%.100s\"", name) : fp_at("%zu", index);
}

/*
 * People count small memories in GiB and large ones in MiB. Docker writes MiB as "m", which reads
 * here as thousandths: 4096m arrives as 4.096, and 4000m cannot be told from 4.
 */
fp_path fp_likely_readings(double bytes)
{
    const fp_number_text typed = fp_show_real(bytes);
    const fp_number_text docker = fp_show_real(fp_round_to(bytes * 1000, 1000));
    if (fp_round_to(bytes, 100) != bytes)
        return fp_at("\"%sMi\", since a small m means thousandths", docker.text);
    if (bytes < 64)
        return fp_at("\"%sGi\" (or \"%sMi\" for Docker's %sm)", typed.text, docker.text,
                     docker.text);
    if (bytes <= 2048)
        return fp_at("\"%sMi\" or \"%sGi\"", typed.text, typed.text);
    return fp_at("\"%sMi\"", typed.text);
}
