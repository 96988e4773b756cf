/* What run-plan shares with POST /v1/partition-balance. */
#ifndef API_PARTITION_BALANCE_H
#define API_PARTITION_BALANCE_H

#include "endpoint.h"

#include <fedplan/balance.h>

/* The names of an fp_balance_scheme, for API_CHOICE. */
extern const api_choice api_balance_schemes[];

#endif
