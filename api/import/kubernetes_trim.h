#ifndef API_KUBERNETES_TRIM_H
#define API_KUBERNETES_TRIM_H

#define API_TRIM_LISTING_HINT \
    "jq -c 'del(.items[].metadata.managedFields, .items[].metadata.annotations)'"

#endif
