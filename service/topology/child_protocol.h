/*
 * How the server and its child talk. The child reads the source from its standard input, and
 * writes a report and the topology's lists to its standard output. Both are files in memory, so
 * neither process can block the other.
 */
#ifndef TOPOLOGY_CHILD_PROTOCOL_H
#define TOPOLOGY_CHILD_PROTOCOL_H

#include <fedplan/topology.h>

#include <unistd.h>

enum {
    CHILD_CPU_LIMIT_S = 2,
    CHILD_WALL_LIMIT_S = 10,
    LIFELINE_FILENO = STDERR_FILENO + 1, /* a pipe that closes when the child ends */
};

/* The source's text follows it. */
typedef struct child_request {
    size_t memory_limit_bytes;
    size_t text_bytes;
    size_t is_xml; /* as wide as the rest, so that no padding is written */
} child_request;

typedef struct child_report {
    fp_status status;
    fp_error error;
    fp_topology topology; /* its pointers mean nothing to the parent */
} child_report;

static inline bool write_all(int file, const void *bytes, size_t count)
{
    return count == 0 || write(file, bytes, count) == (ssize_t)count;
}

static inline bool read_all(int file, void *bytes, size_t count)
{
    return count == 0 || read(file, bytes, count) == (ssize_t)count;
}

#endif
