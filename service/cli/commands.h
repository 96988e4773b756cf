/* What the program can do. Each returns its exit status. */
#ifndef SERVICE_COMMANDS_H
#define SERVICE_COMMANDS_H

#include "http/server.h"

enum {
    EXIT_USAGE = 2
};

/* Serves until SIGTERM or SIGINT, and then drains. */
int serve(server *self, fp_context *context);

/* Answers one request from standard input. `method` may be NULL. */
int call(server *self, const char *method, const char *target);

/* Prints one line on standard error, and returns `exit_status`. */
int complain(int exit_status, const char *message);

#endif
