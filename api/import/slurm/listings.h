/* The `slurm` member of a request. */
#ifndef API_SLURM_LISTINGS_H
#define API_SLURM_LISTINGS_H

#include "import/importer.h"
#include "partitions.h"

typedef struct api_slurm_listings {
    const char *nodes;
    const char *partitions;
    const char *partition;
    /* Only cluster-plan reads the rest: sacctmgr's three listings, and names to keep to. */
    const char *qos;
    const char *associations;
    const char *user; /* its listing, or just the name */
    const char *cluster;
    const char *account;
    const char *use_qos;
    bool keeps_to_limits; /* no field: the endpoint applies each partition's limits itself */
} api_slurm_listings;

API_DECLARE_SCHEMA(api_slurm_schema, api_slurm_listings);

/* The `details` of a cluster that the importer has filled. */
typedef struct api_slurm_cluster {
    api_slurm_node *nodes; /* one for each of the cluster's */
    api_slurm_partition *partitions;
    size_t partition_count;
    const api_slurm_partition *chosen; /* or NULL */
} api_slurm_cluster;

extern const api_importer api_slurm_importer;

#endif
