/* What the program can do. Each returns its exit status. */
#ifndef SERVICE_COMMANDS_H
#define SERVICE_COMMANDS_H

#include "http/server.h"

/* Serves until SIGTERM or SIGINT, and then drains. */
int serve(server *self, fp_context *context);

/* Answers one request from standard input. `method` may be NULL. */
int call(server *self, const char *method, const char *target);

#endif
