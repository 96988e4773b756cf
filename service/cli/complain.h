/* How a command fails. */
#ifndef SERVICE_COMPLAIN_H
#define SERVICE_COMPLAIN_H

#include <stdio.h>

enum {
    EXIT_USAGE = 2
};

/* Prints one line on standard error, and returns `exit_status`. */
static inline int complain(int exit_status, const char *message)
{
    fprintf(stderr, "fedplan: %s\n", message);
    return exit_status;
}

#endif
