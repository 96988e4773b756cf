/* What the scheduler minds and the count does not. */
#include "objects.h"

#include <string.h>

/* Whether anything is set at a path of keys, in which "*" stands for each item of a list. */
static bool is_set(const json_t *value, const char *const *path)
{
    if (!*path)
        return json_object_size(value) || json_array_size(value) || json_string_length(value) ||
               json_number_value(value) != 0;
    if (strcmp(*path, "*") != 0)
        return value && is_set(json_object_get(value, *path), path + 1);
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (is_set(json_array_get(value, i), path + 1))
            return true;
    }
    return false;
}

static bool has_other_scheduler(const json_t *spec)
{
    const char *name = json_string_value(json_object_get(spec, "schedulerName"));
    return name && name[0] && strcmp(name, "default-scheduler") != 0;
}

static fp_status warn(const char *constraint, fp_context *context)
{
    return fp_warn(context, FP_CODE(constraint_not_applied),
                   "The count leaves out the pod's %s, so fewer clients may fit.", constraint);
}

fp_status api_warn_of_constraints(const json_t *spec, fp_context *context)
{
    static const struct {
        const char *name;
        const char *path[6];
    } constraints[] = {
        {"node affinity", {"affinity", "nodeAffinity"}},
        {"pod affinity", {"affinity", "podAffinity"}},
        {"pod anti-affinity", {"affinity", "podAntiAffinity"}},
        {"topology spread (topologySpreadConstraints)", {"topologySpreadConstraints"}},
        {"hostPort", {"containers", "*", "ports", "*", "hostPort"}},
        {"persistentVolumeClaim", {"volumes", "*", "persistentVolumeClaim"}},
        {"ephemeral volume", {"volumes", "*", "ephemeral"}},
        {"resourceClaims", {"resourceClaims"}},
        {"schedulingGates", {"schedulingGates"}},
        {"runtimeClassName", {"runtimeClassName"}},
    };
    for (size_t i = 0; i < FP_COUNT_OF(constraints); i++) {
        if (is_set(spec, constraints[i].path))
            FP_TRY(warn(constraints[i].name, context));
    }
    if (json_is_true(json_object_get(spec, "hostNetwork")) &&
        is_set(spec, (const char *[]){"containers", "*", "ports", NULL}))
        FP_TRY(warn("ports on the host's network", context));
    return has_other_scheduler(spec) ? warn("schedulerName", context) : FP_OK;
}

bool api_pod_repels_others(const json_t *pod)
{
    return is_set(pod, (const char *[]){"spec", "affinity", "podAntiAffinity",
                                        "requiredDuringSchedulingIgnoredDuringExecution", NULL});
}
