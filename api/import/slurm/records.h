/* The Key=Value records that `scontrol show` prints, in either layout. */
#ifndef API_SLURM_RECORDS_H
#define API_SLURM_RECORDS_H

#include <fedplan/context.h>
#include <fedplan/slurm_limits.h>

enum {
    API_SLURM_MAX_KEYS = 24,
    API_SLURM_MAX_NAME_BYTES = 255,
};

typedef struct api_slurm_layout {
    const char *command;     /* that prints these records */
    const char *const *keys; /* those to keep. The first starts a record, and is its name. */
    size_t key_count;
    size_t required_count; /* of the first keys */
    size_t most_records;
} api_slurm_layout;

typedef struct api_slurm_record {
    const api_slurm_layout *layout;
    const char *values[API_SLURM_MAX_KEYS]; /* for each of the layout's keys, or NULL */
    uint32_t lines[API_SLURM_MAX_KEYS];
} api_slurm_record;

/* Gives at least one record, and no name twice. An error's message starts with its line. */
fp_status api_read_slurm_records(api_slurm_record **records, size_t *count, const char *text,
                                 const api_slurm_layout *layout, fp_context *context);

/* Says that a value is not what is `wanted`. */
fp_status api_refuse_slurm_value(const api_slurm_record *record, size_t key, const char *wanted,
                                 fp_context *context);

/* A key that is missing, or UNLIMITED, gives 0. */
fp_status api_read_slurm_count(int64_t *count, const api_slurm_record *record, size_t key,
                               fp_context *context);

/* Slurm's forms are M, M:S, H:M:S, D-H, D-H:M and D-H:M:S. False for anything else. */
bool api_parse_slurm_time(double *ms, const char *text);

/* From a PreemptMode, such as "GANG,SUSPEND", which may be NULL. */
fp_slurm_preemption api_slurm_preemption(const char *mode);

#endif
