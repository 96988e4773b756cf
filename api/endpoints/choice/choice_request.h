/* A cluster-plan request, and the answer that its three formats are written from. */
#ifndef API_CHOICE_REQUEST_H
#define API_CHOICE_REQUEST_H

#include "endpoints/run/run_request.h"

#include <fedplan/slurm.h>

typedef struct api_machine {
    fp_machine_kind kind;
    bool has_price;
} api_machine;

typedef struct api_choice_request {
    api_flower_request flower;
    api_machine *machines;
    size_t machine_count;
    api_run_request run;
    fp_cluster_spec search; /* decoding fills its runs, its deadline and its max_side_by_side */
    bool has_max_side_by_side;

    /* For Slurm. */
    fp_resources prices;
    fp_resources speeds;
    double time_margin;
    bool has_time_margin;
    double max_time_ms;
    bool has_max_time;
    const char **sbatch; /* more options for the script's header */
    size_t sbatch_count;

    /* For the script. */
    const char *app;
    const char **run_configs;
    size_t run_config_count;
    const char **setup; /* lines of shell: the only text of a request that is code */
    size_t setup_count;
    bool resume;
} api_choice_request;

API_DECLARE_SCHEMA(api_choice_schema, api_choice_request);

typedef struct api_choice_answer {
    const api_choice_request *request;
    fp_cluster_plan plan;
    const fp_machine_kind *kinds;
    const fp_slurm_plan *slurm; /* NULL for `machines` */
    const char *price_unit;
    const fp_warning *notes; /* for the script */
} api_choice_answer;

/* Checks what no single field shows. */
fp_status api_check_choice_request(const api_choice_request *request, fp_context *context);

#endif
