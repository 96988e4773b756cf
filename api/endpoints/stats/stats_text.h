/* /stats in the layouts of SystemDS's parameter-server reports. */
#ifndef API_STATS_TEXT_H
#define API_STATS_TEXT_H

#include "endpoint.h"

bool api_stats_are_federated(const api_stats *stats);

void api_write_stats_text(api_buffer *out, const api_stats *stats, api_view view);

#endif
