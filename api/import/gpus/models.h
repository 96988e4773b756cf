/* What the name of a GPU's model says of its memory. */
#ifndef API_IMPORT_GPU_MODELS_H
#define API_IMPORT_GPU_MODELS_H

#include <stdbool.h>

/*
 * The bytes that a client can count on in a slice of that type, such as "1g.10gb" or
 * "nvidia_a100_3g.40gb". 0 if the name is no MIG type's, or is NULL.
 */
double api_mig_memory_bytes(const char *type);

/* Whether the chip has its CPUs and its GPU on one memory, as DGX Spark and the Jetsons do. */
bool api_has_unified_memory(const char *model);

#endif
