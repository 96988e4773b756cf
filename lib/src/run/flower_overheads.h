/* What Flower's simulation takes beside the clients' work. docs/measurements.md has the checks. */
#ifndef FEDPLAN_FLOWER_OVERHEADS_H
#define FEDPLAN_FLOWER_OVERHEADS_H

#define FP_FLOWER_POLL_MS 100
#define FP_FLOWER_PHASE_MS 110 /* on average, for its two polls */
#define FP_FLOWER_SERVER_MS 25

/* A training job moves the model both ways, and an evaluation one. */
static inline double fp_flower_message_ms(double moved_bytes)
{
    return 6 + 2 * moved_bytes / 1e6;
}

/* Averaging one reply's model. */
static inline double fp_flower_averaging_ms(double model_bytes)
{
    return 0.35 * model_bytes / 1e6;
}

#endif
