/* What a pod's spec holds that the count does not read. None of it passes in silence. */
#ifndef API_KUBERNETES_UNREAD_H
#define API_KUBERNETES_UNREAD_H

#include <fedplan/context.h>

#include <jansson.h>

/* Refuses the spec of a pod or a quota if a field that counts has the Python client's name. */
fp_status api_refuse_python_names(const json_t *spec, fp_context *context);

/* `admitted` is for a pod that the API server has completed, as in a server-side dry run. */
fp_status api_warn_of_constraints(const json_t *spec, bool admitted, fp_context *context);

/* Warns of fields in the client's pod that look misspelt or misplaced. */
fp_status api_warn_of_slips(json_t *spec, fp_context *context);

#endif
