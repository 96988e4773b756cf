/* Finds the one Ray cluster among the documents that a user gave. */
#ifndef API_KUBERAY_DOCUMENT_H
#define API_KUBERAY_DOCUMENT_H

#include "import/yaml.h"

typedef struct api_kuberay_document {
    api_yaml yaml;          /* zeroed if the request gave JSON */
    json_t *root;           /* the document, which may be a List that holds the manifest */
    const json_t *manifest; /* the root, or an item of a List */
    json_t *spec;           /* the cluster's, or NULL if the manifest lacks it */
    fp_path spec_at;
} api_kuberay_document;

fp_status api_find_kuberay_document(api_kuberay_document *document, json_t *given,
                                    fp_context *context);

#endif
