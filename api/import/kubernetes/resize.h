/* What a listed pod's status says of a resize. */
#ifndef API_KUBERNETES_RESIZE_H
#define API_KUBERNETES_RESIZE_H

#include <fedplan/kubernetes.h>

#include <jansson.h>

/* Gives each container of *pod, which was decoded from `object`, its status. */
fp_status api_read_resize(fp_pod *pod, const json_t *object, fp_context *context);

#endif
