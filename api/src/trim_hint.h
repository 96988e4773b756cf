#ifndef API_TRIM_HINT_H
#define API_TRIM_HINT_H

/* Keeps just what import/kubernetes/ reads from a listing of nodes or of pods. */
#define API_TRIM_LISTING_HINT                                                                      \
    "jq -c 'def set: with_entries(select(.value and .value != [])); "                              \
    "def each(f): map_values([.[]? | f | set]); .items |= map({kind, "                             \
    "metadata: (.metadata | {name, namespace, labels, deletionTimestamp} | set), "                 \
    "spec: (.spec | {nodeName, hostNetwork, overhead, resources, taints, unschedulable, affinity}" \
    " + ({containers, initContainers} | each({name, resources, ports, restartPolicy})) | set), "   \
    "status: (.status | {phase, allocatable, capacity, resize} + ({conditions} | "                 \
    "each(select(.type == \"PodResizePending\") | {type, reason})) + "                             \
    "({containerStatuses, initContainerStatuses} | "                                               \
    "each({name, resources, allocatedResources})) | set)})'"

#endif
