/* What each stage of the search asks about the schedule so far. */
#include "makespan.h"

#include "base/numbers.h"

void fp_makespan_recount(fp_makespan *search)
{
    for (size_t worker = 0; worker < search->workers; worker++)
        search->loads[worker] = 0;
    for (size_t client = 0; client < search->clients; client++)
        search->loads[search->owners[client]] += search->sizes[client];
    search->best = 0;
    for (size_t worker = 0; worker < search->workers; worker++) {
        const double finish = (double)search->loads[worker] / search->speeds[worker];
        search->best = FP_MAX(search->best, finish);
    }
}

int64_t fp_makespan_capacity(const fp_makespan *search, size_t worker, double time)
{
    const double speed = search->speeds[worker];
    int64_t load = (int64_t)FP_MIN(time * speed, (double)search->total);
    /* The product may round the other way from the quotient, which is what counts. */
    while (load < search->total && (double)(load + 1) / speed <= time)
        load++;
    while ((double)load / speed > time)
        load--;
    return load;
}

size_t fp_makespan_first_within(const fp_makespan *search, int64_t size)
{
    size_t first = 0;
    for (size_t count = search->clients; count > 1; count -= count / 2)
        first += search->sizes[first + count / 2] > size ? count / 2 : 0;
    return first + (search->sizes[first] > size);
}
