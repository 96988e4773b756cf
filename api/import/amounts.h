/* Decoders for amounts, which may be numbers or text with a unit. None looks at its field. */
#ifndef API_AMOUNTS_H
#define API_AMOUNTS_H

#include "read/decode.h"

/* In bytes. A pool may look at each of these once for each node. */
#define API_MAX_AMOUNT_BYTES 256
#define API_MAX_RESOURCE_NAME_BYTES 1024

api_decoder api_decode_amount;     /* into a double */
api_decoder api_decode_resources;  /* a map of amounts, into an fp_resources */
api_decoder api_decode_gpu_memory; /* one amount or a list, into an fp_gpu_memory */

/* For a key of a map of amounts. */
fp_status api_check_resource_name(const char *name, fp_context *context);

#define API_AMOUNT(key, type, member, ...) \
    API_TYPED(key, type, member, double, api_decode_amount, __VA_ARGS__)
#define API_RESOURCES(key, type, member, ...) \
    API_TYPED(key, type, member, fp_resources, api_decode_resources, __VA_ARGS__)

/* For a member whose 0 tells the library that it was left out. They refuse a typed 0. */
api_decoder api_decode_positive_count, api_decode_positive_real;
#define API_POSITIVE_COUNT(key, type, member) \
    API_TYPED(key, type, member, int64_t, api_decode_positive_count)
#define API_POSITIVE_REAL(key, type, member) \
    API_TYPED(key, type, member, double, api_decode_positive_real)

/* An amount, which it refuses if it plainly lacks its unit. */
api_decoder api_decode_model_bytes;
#define API_MODEL_BYTES(key, type, member) \
    API_TYPED(key, type, member, double, api_decode_model_bytes)

#endif
