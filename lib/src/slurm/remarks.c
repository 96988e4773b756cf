/* What a plan on Slurm takes on trust, and what may keep its jobs from running to their end. */
#include "answer.h"
#include "pool/wording.h"

#include <string.h>

static fp_status warn_of_unused(const fp_slurm_answer *answer, const fp_resources *rates,
                                const char *field)
{
    for (size_t i = 0; i < rates->count; i++) {
        const char *name = rates->items[i].name;
        const fp_slurm_group *group = answer->list.groups;
        for (; group && strcmp(name, group->machine) != 0 &&
               strcmp(name, group->partition->name) != 0;
             group = group->next)
            FP_TRY(fp_spend(answer->context, 8));
        if (!group)
            return fp_warn_at(answer->context, fp_at("%s/%.150s", field, fp_at_key(name).text),
                              FP_CODE(ignored_field),
                              "\"%s\" has the key \"%.100s\", which is no GPU type or partition "
                              "that the client can use.",
                              field, name);
    }
    return FP_OK;
}

static fp_status note_assumed_prices(const fp_slurm_answer *answer)
{
    const fp_slurm_offer *offers = answer->list.offers;
    for (size_t i = 1; answer->spec->prices.count == 0 && i < answer->list.count; i++) {
        if (strcmp(offers[i].machine, offers[0].machine) != 0)
            return fp_note(answer->context, fp_at("prices"), FP_CODE(prices_assumed),
                           "The GPU types are ranked by GPU-hours, as if each cost the same. If "
                           "your site charges more for some, give \"prices\".");
    }
    return FP_OK;
}

static fp_status warn_of_size(const fp_slurm_answer *answer, const fp_slurm_offer *offer)
{
    fp_context *context = answer->context;
    const fp_flower_spec *flower = &answer->spec->search.flower;
    if (flower->pool.client.memory == 0 && offer->memory > 0)
        FP_TRY(fp_warn_at(context, fp_at("client/memory"), FP_CODE(memory_not_counted),
                          "The client gives no memory, so the job asks for its share of a node's: "
                          "%s. Slurm kills a job that passes that. Give client.memory, or a pilot.",
                          fp_show_bytes_up(offer->memory).text));
    /* No offer is larger than the cap, so the search cannot have seen what it rules out. */
    const int64_t useful = fp_slurm_useful_clients(answer->spec, answer->run->workload);
    if (flower->uncapped || answer->plan->search.best.settings.at_once < useful ||
        useful == answer->run->workload->most_at_once ||
        fp_has_warned(context, FP_CODE(flower_concurrency_cap)))
        return FP_OK;
    return fp_warn_at(context, fp_at("uncapped"), FP_CODE(flower_concurrency_cap),
                      "Flower runs at most %" PRId64 " clients at once, so no larger job was "
                      "considered. Set \"uncapped\", and the script lifts the cap.",
                      useful);
}

static fp_status warn_of_limits(const fp_slurm_answer *answer, const fp_slurm_group *group)
{
    const fp_slurm_bounds *bounds = &group->bounds;
    if (group->access->doubt)
        FP_TRY(fp_warn_at(answer->context, fp_at("slurm/partitions"),
                          FP_CODE(constraint_not_applied),
                          "sbatch may refuse the job in \"%.60s\", since %s. sacctmgr's listings "
                          "would tell, or give \"account\" and \"use_qos\".",
                          group->partition->name, group->access->doubt));
    if (!bounds->not_applied)
        return FP_OK;
    const int64_t others = (int64_t)bounds->not_applied_count - 1;
    return fp_warn_at(
        answer->context, fp_at("slurm"), FP_CODE(constraint_not_applied),
        "The plan cannot keep to %s%s, since the listings do not say how much of it "
        "the jobs would take, or how much is left. A job that passes it waits, or is "
        "ended.",
        bounds->not_applied,
        others ? fp_at(" or to %" PRId64 " more such limit%s", others, fp_plural(others)).text
               : "");
}

static fp_status note_unknown_limits(const fp_slurm_answer *answer, const fp_slurm_access *access)
{
    const fp_slurm_accounting *accounting = &answer->spec->accounting;
    const char *partition_qos = access->partition->qos;
    const char *field = "associations", *gap = NULL;
    if (!access->lineage)
        gap = accounting->qos_count ? "your account" : "your account and QOS";
    else if (!access->lineage->reaches_root)
        gap =
            "the accounts above yours, which a listing hides with user=NAME or without ParentName,";
    if (!gap &&
        (!access->job_qos || (partition_qos && !fp_find_slurm_qos(accounting, partition_qos)))) {
        field = "qos";
        gap = "the job's QOS or the partition's";
    }
    if (!gap)
        return FP_OK;
    return fp_note(
        answer->context, fp_at("slurm/%s", field), FP_CODE(limits_unknown),
        "The limits of %s are not known, and Slurm lets a job that passes one wait for "
        "ever. Give sacctmgr's whole listings as \"qos\", \"associations\" and \"user\", "
        "as `fedplan plan --slurm` does.",
        gap);
}

static fp_status warn_of_preemption(const fp_slurm_answer *answer, const fp_slurm_access *access)
{
    const bool by_qos = access->preempted == FP_PREEMPTED_FOR_QOS;
    if (answer->spec->resume || access->preempted == FP_NOT_PREEMPTED)
        return FP_OK;
    return fp_warn_at(answer->context, fp_at("resume"), FP_CODE(preemptible),
                      "Jobs of the %s \"%.60s\" can be preempted, and the run is then lost. Keep "
                      "checkpoints with fedplan.flower.start_resumable and set \"resume\", or name "
                      "another as \"%s\".",
                      by_qos ? "QOS" : "partition", by_qos ? access->qos : access->partition->name,
                      by_qos ? "use_qos" : "partition");
}

fp_status fp_remark_on_slurm_plan(const fp_slurm_answer *answer)
{
    const size_t best = answer->plan->search.best.kind;
    const fp_slurm_group *group = answer->list.origins[best].group;
    FP_TRY(warn_of_unused(answer, &answer->spec->prices, "prices"));
    FP_TRY(warn_of_unused(answer, &answer->spec->speeds, "speeds"));
    FP_TRY(warn_of_size(answer, &answer->list.offers[best]));
    FP_TRY(warn_of_limits(answer, group));
    FP_TRY(warn_of_preemption(answer, group->access));
    FP_TRY(note_unknown_limits(answer, group->access));
    return note_assumed_prices(answer);
}
