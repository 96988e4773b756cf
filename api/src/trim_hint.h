#ifndef API_TRIM_HINT_H
#define API_TRIM_HINT_H

/* Keeps just what import/kubernetes/ reads from a listing of nodes or of pods. */
#define API_TRIM_LISTING_HINT                                                                   \
    "jq -c '.items |= map({kind, metadata: (.metadata | {name, labels}), "                      \
    "status: (.status | {phase, allocatable}), spec: (.spec | {nodeName, overhead, resources, " \
    "taints, unschedulable, affinity, containers: [.containers[]? | {resources}], "             \
    "initContainers: [.initContainers[]? | {resources, restartPolicy}]})})'"

#endif
