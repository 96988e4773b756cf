/* Host ports: a node has each only once, so it takes one client, or none if a pod holds the port.
 */
#include "placement.h"

#include <stdlib.h>

typedef struct host_port {
    int64_t number;
    const char *protocol;
    const char *address; /* NULL for every address */
} host_port;

typedef struct host_ports {
    host_port *items;
    size_t count;
} host_ports;

/* A NULL address sorts first. */
static int by_port_and_address(const void *left, const void *right)
{
    const host_port *a = left;
    const host_port *b = right;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    const int order = strcmp(a->protocol, b->protocol);
    return order ? order : strcmp(a->address ? a->address : "", b->address ? b->address : "");
}

/* Equal for a port on any address. */
static int by_port(const void *left, const void *right)
{
    host_port a = *(const host_port *)left;
    host_port b = *(const host_port *)right;
    a.address = b.address = NULL;
    return by_port_and_address(&a, &b);
}

/* With no `items` yet, it only counts. */
static void add_ports(host_ports *ports, const fp_container *container, const fp_pod *pod)
{
    for (size_t i = 0; i < container->port_count; i++) {
        const fp_container_port *port = &container->ports[i];
        const bool implied = pod->host_network && port->host_port == 0;
        const bool everywhere = fp_is_blank(port->host_ip) || strcmp(port->host_ip, "0.0.0.0") == 0;
        const host_port found = {implied ? port->container_port : port->host_port,
                                 fp_is_blank(port->protocol) ? "TCP" : port->protocol,
                                 everywhere ? NULL : port->host_ip};
        if (found.number <= 0)
            continue;
        if (ports->items)
            ports->items[ports->count] = found;
        ports->count++;
    }
}

/* A plain init container has ended by the time the pod runs, so it holds no port. */
static void add_pod_ports(host_ports *ports, const fp_pod *pod)
{
    for (size_t i = 0; i < pod->container_count; i++)
        add_ports(ports, &pod->containers[i], pod);
    for (size_t i = 0; i < pod->init_container_count; i++) {
        if (pod->init_containers[i].is_sidecar)
            add_ports(ports, &pod->init_containers[i], pod);
    }
}

static fp_status list_ports(host_ports *ports, const fp_pod *pod, fp_context *context)
{
    *ports = (host_ports){0};
    add_pod_ports(ports, pod);
    if (ports->count == 0)
        return FP_OK;
    FP_TRY(fp_spend(context, (int64_t)(32 * ports->count)));
    FP_TRY(FP_ALLOC(context, ports->items, ports->count));
    ports->count = 0;
    add_pod_ports(ports, pod);
    return FP_OK;
}

static bool clashes(const host_port *held, const host_ports *sorted)
{
    if (!held->address)
        return bsearch(held, sorted->items, sorted->count, sizeof *held, by_port);
    const host_port everywhere = {held->number, held->protocol, NULL};
    return bsearch(held, sorted->items, sorted->count, sizeof *held, by_port_and_address) ||
           bsearch(&everywhere, sorted->items, sorted->count, sizeof *held, by_port_and_address);
}

static fp_status exclude_if_held(fp_placement *placement, const fp_bound_pod *bound,
                                 const host_ports *wanted)
{
    host_ports held;
    FP_TRY(list_ports(&held, bound->pod, placement->context));
    for (size_t i = 0; i < held.count; i++) {
        const host_port *port = &held.items[i];
        if (clashes(port, wanted))
            return fp_exclude_node(placement, bound->node, "hostPort: %s holds %" PRId64 "/%.10s",
                                   fp_pod_label(bound).text, port->number, port->protocol);
    }
    return FP_OK;
}

fp_status fp_apply_host_ports(fp_placement *placement)
{
    host_ports wanted;
    FP_TRY(list_ports(&wanted, placement->pod, placement->context));
    if (wanted.count == 0)
        return FP_OK;
    qsort(wanted.items, wanted.count, sizeof *wanted.items, by_port_and_address);
    for (size_t i = 0; i < placement->bound_count; i++)
        FP_TRY(exclude_if_held(placement, &placement->bound[i], &wanted));
    for (size_t i = 0; i < placement->spec->node_count; i++)
        fp_cap_node(placement, i, 1, "hostPort");
    return FP_OK;
}
