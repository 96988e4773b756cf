/* Decoders for amounts, which may be numbers or text with a unit. None looks at its field. */
#ifndef API_AMOUNTS_H
#define API_AMOUNTS_H

#include "read/decode.h"

api_decoder api_decode_amount;     /* into a double */
api_decoder api_decode_resources;  /* a map of amounts, into an fp_resources */
api_decoder api_decode_gpu_memory; /* one amount or a list, into an fp_gpu_memory */

#define API_AMOUNT(key, type, member, ...) \
    API_TYPED(key, type, member, double, api_decode_amount, __VA_ARGS__)
#define API_RESOURCES(key, type, member, ...) \
    API_TYPED(key, type, member, fp_resources, api_decode_resources, __VA_ARGS__)

#endif
