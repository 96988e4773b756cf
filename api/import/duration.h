/* Fields in milliseconds, which take a number or text such as "1.5 min". */
#ifndef API_IMPORT_DURATION_H
#define API_IMPORT_DURATION_H

#include "read/decode.h"

api_decoder api_decode_duration; /* into a double; it does not look at its field */

#define API_MS(key, type, member, ...) \
    API_TYPED(key, type, member, double, api_decode_duration, __VA_ARGS__)
#define API_MS_LIST(key, type, member, count_member, ...)                  \
    API_LIST(key, type, member, count_member, double, api_decode_duration, \
             .numbers = API_NUMBERS_DOUBLE, __VA_ARGS__)

#endif
