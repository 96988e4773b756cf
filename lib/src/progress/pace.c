/*
 * A change of pace is looked for by splitting the rounds in two, where the two parts differ most.
 * The split stands if their means differ by far more than the rounds' own noise explains. The
 * latest part is then searched again, so a pace that changed twice, or keeps sliding, is followed.
 */
#include "pace.h"

/* The means must differ by this share, and by so many standard errors. */
#define LEAST_CHANGE 0.1
#define LEAST_STANDARD_ERRORS 5

enum {
    LEAST_ROUNDS_OF_A_PACE = 5
};

/* The phases of one kind, each with its pause. */
typedef struct series {
    double ms[FP_MOST_PACE_ROUNDS];
    size_t rounds[FP_MOST_PACE_ROUNDS]; /* the index of each one's round */
    size_t count;
} series;

static fp_average average_pause(const fp_round *rounds, size_t count, fp_phase_kind kind)
{
    double pauses_ms[FP_MOST_PACE_ROUNDS];
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(rounds[i].pause_ms[kind]))
            pauses_ms[known++] = rounds[i].pause_ms[kind];
    }
    return fp_robust_average(pauses_ms, known);
}

/* The last phase has no pause yet, and gets the usual one. */
static void list_phases(series *phases, const fp_round *rounds, size_t count, fp_phase_kind kind)
{
    const double usual_pause_ms = average_pause(rounds, count, kind).mean;
    phases->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!rounds[i].phases[kind])
            continue;
        const double pause_ms = rounds[i].pause_ms[kind];
        phases->rounds[phases->count] = i;
        phases->ms[phases->count++] =
            fp_length_ms(rounds[i].phases[kind]) + (isnan(pause_ms) ? usual_pause_ms : pause_ms);
    }
}

/* Luck is new in each round, and a machine's speed is not. So neighbours share only the speed. */
static double lasting_deviation_ms(const series *phases)
{
    const double mean_ms = fp_average_of(phases->ms, phases->count).mean;
    double products = 0;
    for (size_t i = 1; i < phases->count; i++)
        products += (phases->ms[i] - mean_ms) * (phases->ms[i - 1] - mean_ms);
    return products > 0 ? sqrt(products / (double)(phases->count - 1)) : 0;
}

fp_pace fp_pace_of(const fp_round *rounds, size_t count, fp_phase_kind kind)
{
    series phases;
    list_phases(&phases, rounds, count, kind);
    const double lasting_ms = lasting_deviation_ms(&phases);
    for (size_t i = 0; i < phases.count; i++)
        phases.ms[i] = fp_length_ms(rounds[phases.rounds[i]].phases[kind]);
    fp_average average = fp_robust_average(phases.ms, phases.count);
    const fp_average pause = average_pause(rounds, count, kind);
    average.mean += pause.mean;
    average.deviation = hypot(average.deviation, pause.deviation);
    return (fp_pace){average, fmin(lasting_ms, average.deviation)};
}

/* The later part counts as at least as noisy as the earlier, since a few rounds agree by chance. */
static bool differ_clearly(fp_average earlier, fp_average later)
{
    const double error_ms =
        hypot(earlier.deviation / sqrt((double)earlier.count),
              fmax(earlier.deviation, later.deviation) / sqrt((double)later.count));
    return fabs(later.mean - earlier.mean) >
           fmax(LEAST_CHANGE * earlier.mean, LEAST_STANDARD_ERRORS * error_ms);
}

/* Where the later part starts, or 0 if no split stands. */
static size_t find_split(const double *ms, size_t count)
{
    size_t best = 0;
    double best_squares = 0;
    for (size_t at = LEAST_ROUNDS_OF_A_PACE; at + LEAST_ROUNDS_OF_A_PACE <= count; at++) {
        const fp_average earlier = fp_average_of(ms, at),
                         later = fp_average_of(ms + at, count - at);
        const double squares = pow(later.mean - earlier.mean, 2) * (double)(at * (count - at));
        if (squares > best_squares && differ_clearly(earlier, later)) {
            best = at;
            best_squares = squares;
        }
    }
    return best;
}

size_t fp_find_pace_change(const fp_round *rounds, size_t count, fp_phase_kind kind)
{
    series phases;
    list_phases(&phases, rounds, count, kind);
    size_t first = 0;
    for (size_t split; (split = find_split(phases.ms + first, phases.count - first)) > 0;)
        first += split;
    return first > 0 ? phases.rounds[first] : 0;
}
