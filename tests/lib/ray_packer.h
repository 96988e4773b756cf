/*
 * Small random clusters, and two packers that share no code with the library. One tries each way
 * in which Ray could place Flower's actors. The other places them one by one, as Ray does.
 */
#ifndef TESTS_RAY_PACKER_H
#define TESTS_RAY_PACKER_H

#include "suite.h"

#include <fedplan/flower.h>

enum {
    MOST_NODES = 3,
    MOST_GPUS = 3,
    MOST_CPUS = 6
};

#define GB 1e9

/* A spec, and all that it points to. */
typedef struct cluster {
    fp_flower_spec spec;
    fp_node nodes[MOST_NODES];
    double gpu_memory[MOST_NODES][MOST_GPUS];
    fp_gpu_card cards[MOST_NODES][MOST_GPUS];
    fp_resource slots[MOST_NODES + 1]; /* the last is the client's */
    fp_gpu_reserve gpu_reserves[MOST_GPUS];
} cluster;

static inline bool one_in(fp_random *random, int64_t count)
{
    return between(random, 1, count) == 1;
}

static inline void draw_node(cluster *drawn, size_t i, int64_t gpus, fp_random *random)
{
    for (size_t gpu = 0; gpu < MOST_GPUS; gpu++) {
        drawn->gpu_memory[i][gpu] = 4 * GB * (double)between(random, 1, 6);
        drawn->cards[i][gpu] =
            (fp_gpu_card){.number = (int64_t)gpu,
                          .mode = one_in(random, 12) ? FP_COMPUTE_EXCLUSIVE : FP_COMPUTE_SHARED};
    }
    drawn->slots[i] = (fp_resource){"slots", (double)between(random, 1, 8)};
    const double cpus = (double)between(random, 1, MOST_CPUS);
    drawn->nodes[i] = (fp_node){.count = 1,
                                .num_cpus = cpus,
                                .num_gpus = (double)gpus,
                                .memory = GB * (double)between(random, 4, 32),
                                .gpu_memory = {0, drawn->gpu_memory[i], (size_t)gpus},
                                .resources = {&drawn->slots[i], 1},
                                .max_clients = one_in(random, 8) ? between(random, 1, 4) : 0,
                                .gpu_cards = drawn->cards[i],
                                .host_cpus = one_in(random, 4) ? cpus + 2 : 0};
}

static inline void draw_cluster(cluster *drawn, fp_random *random)
{
    const bool has_gpu_reserves = one_in(random, 4);
    const int64_t common_gpus = between(random, 1, MOST_GPUS);
    for (size_t i = 0; i < MOST_NODES; i++)
        draw_node(drawn, i, has_gpu_reserves ? common_gpus : between(random, 0, MOST_GPUS), random);
    for (size_t gpu = 0; gpu < MOST_GPUS; gpu++)
        drawn->gpu_reserves[gpu] = (fp_gpu_reserve){GB * (double)between(random, 0, 2),
                                                    25.0 * (double)between(random, 0, 1)};
    drawn->slots[MOST_NODES] = (fp_resource){"slots", 1};
    drawn->spec = (fp_flower_spec){.clients = 100, .clients_per_round = 10};
    drawn->spec.ray_start = (fp_ray_start)between(random, 0, FP_RAY_STARTED_BY_SCRIPT);
    drawn->spec.model_bytes = one_in(random, 3) ? 3e7 : 0;
    fp_pool_spec *pool = &drawn->spec.pool;
    pool->nodes = drawn->nodes;
    pool->node_count = (size_t)between(random, 1, MOST_NODES);
    pool->client.num_cpus = one_in(random, 6) ? 2 : 1;
    pool->client.memory = GB * (double)between(random, 1, 6);
    pool->client.gpu_memory = one_in(random, 4) ? 0 : GB * (double)between(random, 2, 7);
    pool->client.resources = (fp_resources){&drawn->slots[MOST_NODES], one_in(random, 4)};
    pool->reserve.num_cpus = one_in(random, 3);
    pool->reserve.memory = GB * (double)between(random, 0, 2);
    pool->reserve.gpu_memory = GB * (double)between(random, 0, 1);
    pool->reserve_percent.memory = one_in(random, 4) ? 25 : 0;
    pool->reserve_percent.gpu_memory = one_in(random, 4) ? 12.5 : 0;
    pool->gpu_reserves = has_gpu_reserves ? drawn->gpu_reserves : NULL;
    pool->gpu_reserve_count = has_gpu_reserves ? (size_t)common_gpus : 0;
}

/* What a line tells Flower. */
typedef struct settings {
    const fp_flower_spec *spec;
    int cpus_seen; /* 0 for all that are listed */
    int num_cpus;
    double num_gpus;
} settings;

static inline int actors_by_cpus(const settings *line, const fp_node *node)
{
    return (line->cpus_seen ? line->cpus_seen : (int)node->num_cpus) / line->num_cpus;
}

/* In ten-thousandths of a GPU. */
static inline int ray_units(const settings *line)
{
    return (int)((int)((double)(float)line->num_gpus * 10000.0) / 10000.0 * 10000.0);
}

static inline int actors_created(const settings *line)
{
    int created = 0;
    for (size_t i = 0; i < line->spec->pool.node_count; i++) {
        const fp_node *node = &line->spec->pool.nodes[i];
        const int by_cpus = actors_by_cpus(line, node);
        created += ray_units(line)
                       ? (int)fmin(by_cpus, node->num_gpus / (double)(float)line->num_gpus)
                       : by_cpus;
    }
    return created;
}

static inline bool overloads_a_gpu(const fp_pool_spec *pool, const fp_node *node, const int *on_gpu)
{
    for (int gpu = 0; gpu < node->num_gpus && gpu < MOST_GPUS; gpu++) {
        const fp_gpu_reserve own =
            pool->gpu_reserves ? pool->gpu_reserves[gpu] : (fp_gpu_reserve){0, 0};
        const double share = 1 - (pool->reserve_percent.gpu_memory + own.percent) / 100;
        const double room =
            node->gpu_memory.list[gpu] * share - pool->reserve.gpu_memory - own.bytes;
        if (on_gpu[gpu] * pool->client.gpu_memory > fmax(room, 0) ||
            (on_gpu[gpu] > 1 && node->gpu_cards[gpu].mode == FP_COMPUTE_EXCLUSIVE))
            return true;
    }
    return false;
}

static inline bool overloads(const fp_flower_spec *spec, const fp_node *node, const int *on_gpu,
                             int actors)
{
    const fp_pool_spec *pool = &spec->pool;
    const bool holds_driver = pool->node_count == 1 && spec->model_bytes > 0;
    const double driver =
        holds_driver ? 0.2 * GB + (2.1 * (double)spec->clients_per_round + 30) * spec->model_bytes
                     : 0;
    const double room =
        node->memory * (1 - pool->reserve_percent.memory / 100) - pool->reserve.memory - driver;
    return actors * pool->client.memory > fmax(room, 0) ||
           actors * pool->client.num_cpus > node->num_cpus - pool->reserve.num_cpus ||
           (node->max_clients && actors > node->max_clients) ||
           (pool->client.resources.count && actors > node->resources.items[0].amount) ||
           overloads_a_gpu(pool, node, on_gpu);
}

typedef struct packing {
    int most;         /* actors that the node can take */
    int least_unsafe; /* the fewest with which some placement overloads it */
} packing;

static inline void note_placement(packing *found, const settings *line, const fp_node *node,
                                  const int *on_gpu, int actors)
{
    found->most = actors > found->most ? actors : found->most;
    if (actors < found->least_unsafe && overloads(line->spec, node, on_gpu, actors))
        found->least_unsafe = actors;
}

static inline void try_placements(packing *found, const settings *line, const fp_node *node,
                                  int *on_gpu, int gpu)
{
    const int units = ray_units(line), gpus_each = units > 10000 ? units / 10000 : 1;
    const int by_cpus = actors_by_cpus(line, node);
    if (gpu >= MOST_GPUS || gpu >= node->num_gpus) {
        const int used = on_gpu[0] + on_gpu[1] + on_gpu[2];
        if (used % gpus_each == 0 && used / gpus_each <= by_cpus)
            note_placement(found, line, node, on_gpu, used / gpus_each);
        return;
    }
    for (on_gpu[gpu] = 0; on_gpu[gpu] <= by_cpus && on_gpu[gpu] * units <= 10000 * gpus_each;
         on_gpu[gpu]++)
        try_placements(found, line, node, on_gpu, gpu + 1);
    on_gpu[gpu] = 0;
}

/* The actors that Flower creates, or 0 if any placement breaks the guarantee. */
static inline int safe_pool(const settings *line)
{
    const int units = ray_units(line), created = actors_created(line);
    int room = 0, usable = 0, least_unsafe = INT32_MAX;
    bool slivers = false;
    for (size_t i = 0; i < line->spec->pool.node_count; i++) {
        const fp_node *node = &line->spec->pool.nodes[i];
        const int by_cpus = actors_by_cpus(line, node);
        packing found = {0, least_unsafe};
        if (units > 0)
            try_placements(&found, line, node, (int[MOST_GPUS]){0}, 0);
        for (int actors = 0; units == 0 && actors <= by_cpus; actors++)
            note_placement(&found, line, node, (int[MOST_GPUS]){0}, actors);
        room += found.most;
        usable += found.most > 0;
        least_unsafe = found.least_unsafe;
        slivers |= units && units < 10000 && node->num_gpus * (10000 % units) >= units &&
                   found.most < by_cpus;
    }
    return created <= room && created < least_unsafe && !(slivers && usable > 1) ? created : 0;
}

/* Adds an actor to a node, on the first GPUs that have room for it. False if it does not fit. */
static inline bool place_as_ray(int *actors, int *on_gpu, const settings *line, const fp_node *node)
{
    const int units = ray_units(line), share = units > 10000 ? 10000 : units;
    int taken[MOST_GPUS] = {0}, wanted = (units + 9999) / 10000;
    for (int gpu = 0; gpu < node->num_gpus && gpu < MOST_GPUS && wanted > 0; gpu++) {
        taken[gpu] = (on_gpu[gpu] + 1) * share <= 10000;
        wanted -= taken[gpu];
    }
    if (wanted > 0 || *actors == actors_by_cpus(line, node))
        return false;
    ++*actors;
    for (int gpu = 0; gpu < MOST_GPUS; gpu++)
        on_gpu[gpu] += taken[gpu];
    return true;
}

#endif
