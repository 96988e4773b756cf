/* Which pods a term of affinity or anti-affinity selects, by their labels and their namespace. */
#ifndef FEDPLAN_KUBERNETES_POD_TERM_H
#define FEDPLAN_KUBERNETES_POD_TERM_H

#include "placement.h"

typedef enum fp_term_role {
    FP_TERM_ATTRACTS,      /* the client's affinity */
    FP_TERM_REPELS,        /* the client's anti-affinity */
    FP_TERM_REPELS_CLIENT, /* a running pod's anti-affinity */
} fp_term_role;

typedef struct fp_term_matcher {
    fp_term_role role;
    fp_matcher labels;
    const char *only_namespace; /* its pod's, or NULL if the term has namespaces of its own */
    fp_texts namespaces;        /* sorted */
    fp_matcher namespace_labels;
} fp_term_matcher;

/* `namespace_name` is that of the pod which has the term. */
fp_status fp_prepare_term(fp_term_matcher *matcher, const fp_pod_term *term, fp_term_role role,
                          const char *namespace_name, fp_placement *placement);

/* Each notes in the placement's doubts what it had to assume. */
fp_status fp_term_selects(bool *selected, const fp_term_matcher *matcher, const fp_bound_pod *bound,
                          fp_placement *placement);
fp_status fp_term_selects_client(bool *selected, const fp_term_matcher *matcher,
                                 fp_placement *placement);

#endif
