/* The slices that MIG cuts a GPU into. */
#ifndef API_IMPORT_MIG_H
#define API_IMPORT_MIG_H

/*
 * The bytes that a client can count on in a slice of that type, such as "1g.10gb" or
 * "nvidia_a100_3g.40gb". 0 if the name is no MIG type's, or is NULL.
 */
double api_mig_memory_bytes(const char *type);

#endif
