#include "gpu_labels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* 0 if the label is missing, or is no whole number of a sensible size. */
static double number_label(const fp_labels *labels, const char *key)
{
    const char *text = fp_label_value(labels, key);
    const size_t digits = text ? strspn(text, "0123456789") : 0;
    return digits > 0 && digits <= 12 && !text[digits] ? (double)strtoll(text, NULL, 10) : 0;
}

/* A map that names the product with its suffix still finds it. */
static fp_status read_model(const char **model, const fp_labels *labels, const json_t *added,
                            fp_context *context)
{
    static const char suffix[] = "-SHARED";
    const char *product = fp_label_value(labels, "nvidia.com/gpu.product");
    *model = product;
    if (!product || strlen(product) < sizeof suffix || json_object_get(added, product))
        return FP_OK;
    const size_t stem_bytes = strlen(product) - strlen(suffix);
    if (strcmp(product + stem_bytes, suffix) != 0)
        return FP_OK;
    return fp_format(model, context, "%.*s", (int)stem_bytes, product);
}

fp_status api_read_gpu_labels(api_cluster *cluster, const fp_kubernetes_spec *spec,
                              const json_t *added, fp_context *context)
{
    FP_TRY(FP_ALLOC(context, cluster->gpu_models, spec->node_count));
    for (size_t i = 0; i < spec->node_count; i++) {
        const fp_labels *labels = &spec->nodes[i].labels;
        FP_TRY(read_model(&cluster->gpu_models[i], labels, added, context));
        const double mebibytes = number_label(labels, "nvidia.com/gpu.memory");
        cluster->nodes[i].gpu_memory.each = mebibytes * (1 << 20);
    }
    return FP_OK;
}

/* A share is whole bytes. What is no size stays as it is, for the planner to refuse. */
static double share_of(double memory, double replicas)
{
    return memory >= replicas ? floor(memory / replicas) : memory;
}

fp_status api_share_sliced_gpus(api_cluster *cluster, const fp_kubernetes_spec *spec,
                                fp_context *context)
{
    for (size_t i = 0; i < spec->node_count; i++) {
        const double replicas = number_label(&spec->nodes[i].labels, "nvidia.com/gpu.replicas");
        fp_gpu_memory *memory = &cluster->nodes[i].gpu_memory;
        if (replicas <= 1)
            continue;
        memory->each = share_of(memory->each, replicas);
        if (!memory->list)
            continue;
        double *shares;
        FP_TRY(FP_ALLOC(context, shares, memory->count));
        for (size_t gpu = 0; gpu < memory->count; gpu++)
            shares[gpu] = share_of(memory->list[gpu], replicas);
        memory->list = shares;
    }
    return FP_OK;
}
