/* The members that the replies of pool-size and flower-settings share. */
#ifndef API_NODES_REPLY_H
#define API_NODES_REPLY_H

#include <api/write.h>
#include <fedplan/pool.h>

/* `plans` has one for each of the spec's nodes. */
void api_write_client_and_nodes(api_buffer *out, const fp_node_plan *plans,
                                const fp_pool_spec *spec);

#endif
