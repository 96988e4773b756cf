/* What the scheduler takes as written, though the user probably meant something else. */
#include "pool/wording.h"
#include "rules.h"

#define TINY_BYTES 0x1p20
#define USUAL_BYTES 0x1p26

static bool is_tiny(double memory)
{
    return memory > 0 && memory < TINY_BYTES;
}

/* The memory that the scheduler reads from these, if it is tiny, and otherwise 0. */
static double tiny_memory(const fp_requirements *stated)
{
    const double request = fp_amount_named(&stated->requests, "memory");
    const double limit = fp_amount_named(&stated->limits, "memory");
    if (is_tiny(request))
        return request;
    return is_tiny(limit) ? limit : 0;
}

static double tiny_memory_in_pod(const fp_pod *pod)
{
    double found = tiny_memory(&pod->resources);
    for (size_t i = 0; found == 0 && i < pod->container_count; i++)
        found = tiny_memory(&pod->containers[i].resources);
    for (size_t i = 0; found == 0 && i < pod->init_container_count; i++)
        found = tiny_memory(&pod->init_containers[i].resources);
    return found;
}

static fp_status warn_of_unit(fp_path at, const char *owner, double memory, fp_context *context)
{
    return fp_warn_at(
        context, at, FP_CODE(ambiguous_unit),
        "%s lists a memory of %s bytes, and is counted so, as the scheduler would count "
        "it. Give it a unit, such as %s.",
        owner, fp_show_real(memory).text, fp_likely_readings(memory).text);
}

static fp_status warn_of_units(const fp_kubernetes_spec *spec, const fp_amounts *client,
                               fp_context *context)
{
    double most = client->memory;
    const fp_kubernetes_node *tiny_node = NULL;
    for (size_t i = 0; i < spec->node_count; i++) {
        const double memory = fp_amount_named(&spec->nodes[i].allocatable, "memory");
        most = fmax(most, memory);
        if (!tiny_node && is_tiny(memory))
            tiny_node = &spec->nodes[i];
    }
    if (most < USUAL_BYTES)
        return FP_OK;
    const double in_pod = spec->pod ? tiny_memory_in_pod(spec->pod) : 0;
    if (in_pod > 0)
        FP_TRY(warn_of_unit(fp_at("pod"), "The pod", in_pod, context));
    if (!tiny_node)
        return FP_OK;
    return warn_of_unit(fp_at("nodes"), fp_at("Node \"%.100s\"", tiny_node->name).text,
                        fp_amount_named(&tiny_node->allocatable, "memory"), context);
}

fp_status fp_warn_of_requests(const fp_kubernetes_spec *spec, const fp_amounts *client,
                              fp_context *context)
{
    FP_TRY(warn_of_units(spec, client, context));
    const bool only_a_pod = client->resources.count == 1;
    if (!spec->pod || !only_a_pod || client->num_cpus + client->num_gpus + client->memory > 0)
        return FP_OK;
    return fp_warn_at(
        context, fp_at("pod"), FP_CODE(no_requests),
        "The pod requests nothing, so the count assumes that a client needs no CPU and no "
        "memory. Set resources.requests. If a LimitRange fills them in, send the Pod that "
        "`kubectl create --dry-run=server -o json` prints.");
}

/* Such as nvidia.com/mig-1g.10gb, nvidia.com/gpu.shared and gpu.intel.com/i915. */
static bool names_gpus(const char *name)
{
    return strchr(name, '/') && (strstr(name, "gpu") || strstr(name, "nvidia.com/") == name);
}

/* Sets *counted if the node has GPUs that the client can use, and otherwise finds its others. */
static const fp_resource *other_gpus(bool *counted, const fp_kubernetes_node *node,
                                     const fp_columns *columns)
{
    const fp_resource *found = NULL;
    for (size_t i = 0; i < node->allocatable.count; i++) {
        const fp_resource *resource = &node->allocatable.items[i];
        if (resource->amount == 0 || !names_gpus(resource->name))
            continue;
        if (fp_column_named(columns, resource->name) == FP_COLUMN_GPU) {
            *counted = true;
            return NULL;
        }
        if (!found)
            found = resource;
    }
    return found;
}

fp_status fp_explain_other_gpus(fp_pool_spec *pool, fp_node *nodes, const fp_kubernetes_spec *spec,
                                const fp_columns *columns, fp_context *context)
{
    if (pool->client.num_gpus + pool->client.gpu_memory == 0)
        return FP_OK;
    const char *wanted = columns->names[FP_COLUMN_GPU] ? columns->names[FP_COLUMN_GPU]
                                                       : "nvidia.com/gpu or amd.com/gpu";
    const char *why_empty = NULL;
    bool any_counted = false;
    for (size_t i = 0; i < spec->node_count; i++) {
        FP_TRY(fp_spend(context, (int64_t)(spec->nodes[i].allocatable.count * columns->count)));
        const fp_resource *other = other_gpus(&any_counted, &spec->nodes[i], columns);
        if (other && !nodes[i].excluded)
            FP_TRY(fp_format(&nodes[i].excluded, context,
                             "GPUs: it lists them as %.100s, not as %s", other->name, wanted));
        if (other && !why_empty)
            FP_TRY(fp_format(&why_empty, context,
                             "needs a GPU, and no node lists %s. Node \"%.100s\" has %s of %.100s: "
                             "request that by its name under \"resources\", in place of %s",
                             wanted, nodes[i].name, fp_show_real(other->amount).text, other->name,
                             spec->pod ? wanted : "num_gpus and gpu_memory"));
    }
    pool->why_empty = any_counted ? NULL : why_empty;
    return FP_OK;
}

fp_status fp_warn_of_actors_without_gpus(const fp_pool_spec *pool, fp_context *context)
{
    const fp_amounts *client = &pool->client;
    if (pool->scheduler != FP_SCHEDULER_RAY || fp_client_uses_gpus(client))
        return FP_OK;
    for (size_t i = 0; i < client->resources.count; i++) {
        const fp_resource *resource = &client->resources.items[i];
        if (resource->amount > 0 && names_gpus(resource->name))
            return fp_warn_at(
                context, fp_at("client/resources/%.150s", fp_at_key(resource->name).text),
                FP_CODE(ignored_field),
                "%.100s limits the count, but Flower's line cannot ask for it, so Ray "
                "may hide the GPUs from the actors. Describe the nodes as Ray sees "
                "them, with \"ray\" or \"kuberay\", and give the client num_gpus.",
                resource->name);
    }
    return FP_OK;
}
