/* Which run of a trace counts, and what its peaks are. */
#include "suite.h"

#include <fedplan/trace.h>

static fp_trace_phase phases[32];
static size_t phase_count;

/* Rounds of `ms` each on a clock that starts at 0, with a model of `ms` bytes to know them by. */
static void add_rounds(int64_t first, int64_t last, double ms)
{
    for (int64_t round = first; round <= last; round++)
        phases[phase_count++] = (fp_trace_phase){.round = round,
                                                 .sent = 1,
                                                 .start_ms = (double)(round - first) * ms,
                                                 .end_ms = (double)(round - first + 1) * ms,
                                                 .model_bytes = ms};
}

static fp_trace_peaks take_peaks(void)
{
    fp_trace_peaks peaks;
    const fp_trace trace = {.phases = phases, .phase_count = phase_count};
    phase_count = 0;
    assert_ok(fp_find_trace_peaks(&peaks, &trace, context));
    return peaks;
}

TEST(a_run_that_starts_again_replaces_the_earlier_one_however_long_that_was)
{
    for (int64_t earlier_rounds = 1; earlier_rounds <= 9; earlier_rounds++) {
        add_rounds(1, earlier_rounds, 900);
        add_rounds(1, 4, 50);
        const fp_trace_peaks peaks = take_peaks();
        assert_true(peaks.model_bytes == 50 && peaks.jobs.sent == 4);
    }
}

TEST(a_resumed_run_keeps_the_rounds_before_its_checkpoint)
{
    add_rounds(1, 10, 900);
    add_rounds(6, 7, 50);
    const fp_trace_peaks peaks = take_peaks();
    assert_true(peaks.model_bytes == 900 && peaks.jobs.sent == 7);
}

TEST(phases_that_are_reported_twice_count_once)
{
    add_rounds(1, 6, 900);
    add_rounds(1, 2, 900);
    assert_int_equal(take_peaks().jobs.sent, 6);
}

TEST(a_run_that_starts_again_with_the_same_times_is_told_from_a_retry)
{
    add_rounds(1, 9, 900);
    add_rounds(1, 4, 900);
    assert_int_equal(take_peaks().jobs.sent, 4);
}

TEST(a_sample_stands_for_the_cohort_that_was_wanted)
{
    phases[phase_count++] = (fp_trace_phase){.round = 1, .sent = 4, .wanted = 50, .rounds = 9};
    phases[phase_count++] =
        (fp_trace_phase){.round = 1, .kind = FP_PHASE_EVALUATE, .sent = 3, .wanted = 100};
    const fp_trace_peaks peaks = take_peaks();
    assert_true(peaks.cohort == 50 && peaks.evaluate_cohort == 100 && peaks.clients == 100);
    assert_true(peaks.sent_cohort == 4 && peaks.sent_evaluate_cohort == 3);
    assert_true(peaks.jobs.sent == 7 && peaks.rounds == 9);
}

TEST(jobs_that_a_store_left_out_are_not_missing)
{
    phases[phase_count++] = (fp_trace_phase){.sent = 9, .failed = 1, .jobs_left_out = 6};
    const fp_job_counts jobs = take_peaks().jobs;
    assert_true(jobs.sent == 9 && jobs.missing == 3 && jobs.failed == 1);
}

TEST(a_clients_memory_has_its_childrens_or_is_known_to_lack_it)
{
    const fp_trace_job jobs[] = {{.memory = 500, .children_cpu_ms = 300, .children_memory = 80},
                                 {.memory = 550, .children_cpu_ms = 300},
                                 {.memory = 550, .children_cpu_ms = 10}};
    for (int64_t round = 1; round <= 2; round++) {
        phases[phase_count++] = (fp_trace_phase){.round = round, .jobs = jobs, .job_count = 3};
        const fp_trace_peaks peaks = take_peaks();
        assert_true(peaks.client_memory == 580);
        assert_int_equal(peaks.jobs_with_unmeasured_children, round);
    }
}

SUITE(CASE(a_run_that_starts_again_replaces_the_earlier_one_however_long_that_was),
      CASE(a_resumed_run_keeps_the_rounds_before_its_checkpoint),
      CASE(phases_that_are_reported_twice_count_once),
      CASE(a_run_that_starts_again_with_the_same_times_is_told_from_a_retry),
      CASE(a_sample_stands_for_the_cohort_that_was_wanted),
      CASE(jobs_that_a_store_left_out_are_not_missing),
      CASE(a_clients_memory_has_its_childrens_or_is_known_to_lack_it))
