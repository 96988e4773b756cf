/* Answers a request on the waiting or the heavy lane, away from its connection's thread. */
#ifndef SERVICE_LANES_H
#define SERVICE_LANES_H

#include "exchange.h"

/* Call lanes_stop afterwards, even if this fails. */
bool lanes_start(server *self);
/* No request may be on a lane. */
void lanes_stop(server *self);

/*
 * Suspends the connection, which frees its thread for the others. When it resumes, the request has
 * been answered or names another lane.
 */
void lanes_submit(exchange *current);

#endif
