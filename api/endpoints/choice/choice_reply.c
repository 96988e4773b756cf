#include "choice_reply.h"

#include "endpoints/pool/workload_reply.h"
#include "endpoints/run/fit_reply.h"

static const fp_slurm_offer *offer_of(const api_choice_answer *answer,
                                      const fp_cluster_choice *choice)
{
    return answer->slurm ? &answer->slurm->offers[choice->kind] : NULL;
}

static const char *machine_of(const api_choice_answer *answer, const fp_cluster_choice *choice)
{
    const fp_slurm_offer *offer = offer_of(answer, choice);
    return offer ? offer->machine : answer->kinds[choice->kind].node.name;
}

static bool meets_deadline(const api_choice_answer *answer, const fp_cluster_choice *choice)
{
    const fp_cluster_spec *search = &answer->request->search;
    return !search->has_deadline || choice->total_ms.p95 <= search->deadline_ms;
}

static bool is_best(const api_choice_answer *answer, const fp_cluster_choice *choice)
{
    const fp_cluster_choice *best = &answer->plan.best;
    return choice->kind == best->kind && choice->machines_per_run == best->machines_per_run &&
           choice->side_by_side == best->side_by_side;
}

static double time_limit_ms(const api_choice_answer *answer, const fp_cluster_choice *choice)
{
    return fp_slurm_job_time_ms(offer_of(answer, choice), choice, answer->request->time_margin);
}

/* Each of the three is left out where it is NULL. */
static void write_access(api_buffer *out, const fp_slurm_partition *partition, const char *account,
                         const char *qos)
{
    if (partition)
        api_write_text(out, "partition", partition->name);
    if (account)
        api_write_text(out, "account", account);
    if (qos)
        api_write_text(out, "qos", qos);
}

static void write_sbatch(api_buffer *out, const fp_slurm_offer *offer, double time_ms)
{
    api_open_object(out, "sbatch");
    api_write_count(out, "cpus", offer->cpus);
    api_write_count(out, "gpus", offer->gpus);
    if (offer->gpu_type)
        api_write_text(out, "gpu_type", offer->gpu_type);
    api_write_real(out, "memory", offer->memory);
    api_write_real(out, "time_ms", time_ms);
    api_close_object(out);
}

static void write_choice(api_buffer *out, const char *key, const api_choice_answer *answer,
                         const fp_cluster_choice *choice)
{
    const fp_slurm_offer *offer = offer_of(answer, choice);
    api_open_object(out, key);
    api_write_text(out, "machine", machine_of(answer, choice));
    if (offer) {
        write_access(out, offer->partition, offer->account, offer->qos);
        api_write_count(out, "jobs_per_run", choice->jobs_per_run);
    }
    api_write_count(out, "machines_per_run", choice->machines_per_run);
    api_write_count(out, "side_by_side", choice->side_by_side);
    api_write_count(out, "pool_size", choice->settings.pool_size);
    api_write_count(out, "at_once", choice->settings.at_once);
    api_write_spread(out, "run_ms", choice->run_ms);
    api_write_spread(out, "total_ms", choice->total_ms);
    api_write_real(out, "price", choice->price);
    api_write_flag(out, "meets_deadline", meets_deadline(answer, choice));
    api_write_count(out, "ray_cpus", choice->settings.ray_cpus);
    api_write_text(out, "federation_config", choice->settings.federation_config);
    api_write_real(out, "overhead_memory", answer->plan.workload->overhead_memory);
    if (offer)
        write_sbatch(out, offer, time_limit_ms(answer, choice));
    api_close_object(out);
}

static void write_rejection(api_buffer *out, const fp_slurm_rejection *rejected)
{
    api_open_object(out, NULL);
    api_write_text(out, "machine", rejected->machine);
    write_access(out, rejected->partition, rejected->account, rejected->qos);
    api_write_text(out, "reason", rejected->reason);
    api_close_object(out);
}

static void write_rejections(api_buffer *out, const api_choice_answer *answer)
{
    api_open_list(out, "rejected");
    for (size_t i = 0; answer->slurm && i < answer->slurm->rejected_count; i++)
        write_rejection(out, &answer->slurm->rejected[i]);
    for (size_t i = 0; !answer->slurm && i < answer->plan.rejected_count; i++) {
        const fp_rejected_kind *rejected = &answer->plan.rejected[i];
        write_rejection(out,
                        &(fp_slurm_rejection){.machine = answer->kinds[rejected->kind].node.name,
                                              .reason = rejected->reason});
    }
    api_close_list(out);
}

void api_write_choices_json(api_buffer *out, const api_choice_answer *answer)
{
    const fp_cluster_spec *search = &answer->request->search;
    write_choice(out, "best", answer, &answer->plan.best);
    api_open_list(out, "choices");
    for (size_t i = 0; i < answer->plan.choice_count && !out->failed; i++)
        write_choice(out, NULL, answer, &answer->plan.choices[i]);
    api_close_list(out);
    write_rejections(out, answer);
    api_write_text(out, "price_unit", answer->price_unit);
    api_write_count(out, "runs", search->runs);
    if (search->has_deadline)
        api_write_real(out, "deadline_ms", search->deadline_ms);
    api_write_workload(out, answer->plan.workload);
}

static void write_row(api_buffer *out, const api_choice_answer *answer,
                      const fp_cluster_choice *choice)
{
    api_csv_text(out, machine_of(answer, choice));
    api_csv_count(out, choice->machines_per_run);
    api_csv_count(out, choice->side_by_side);
    api_csv_count(out, choice->settings.pool_size);
    api_csv_count(out, choice->settings.at_once);
    api_csv_real(out, choice->run_ms.p50);
    api_csv_real(out, choice->total_ms.p50);
    api_csv_real(out, choice->total_ms.p95);
    api_csv_real(out, choice->price);
    api_csv_text(out, meets_deadline(answer, choice) ? "true" : "false");
    api_csv_text(out, is_best(answer, choice) ? "true" : "false");
    api_csv_count(out, choice->settings.ray_cpus);
    api_csv_text(out, choice->settings.federation_config);
    const fp_slurm_offer *offer = offer_of(answer, choice);
    if (offer) {
        api_csv_text(out, offer->partition->name);
        api_csv_count(out, offer->cpus);
        api_csv_count(out, offer->gpus);
        api_csv_real(out, offer->memory);
        api_csv_real(out, time_limit_ms(answer, choice));
        api_csv_text(out, offer->account ? offer->account : "");
        api_csv_text(out, offer->qos ? offer->qos : "");
        api_csv_count(out, choice->jobs_per_run);
    }
    api_csv_end_row(out);
}

void api_write_choices_csv(api_buffer *out, const api_choice_answer *answer)
{
    api_csv_columns(out, "machine,machines_per_run,side_by_side,pool_size,at_once,run_p50_ms,"
                         "total_p50_ms,total_p95_ms,price,meets_deadline,best,ray_cpus,"
                         "federation_config");
    if (answer->slurm)
        api_csv_columns(out, "partition,cpus,gpus,memory,time_ms,account,qos,jobs_per_run");
    api_csv_end_row(out);
    for (size_t i = 0; i < answer->plan.choice_count && !out->failed; i++)
        write_row(out, answer, &answer->plan.choices[i]);
}
