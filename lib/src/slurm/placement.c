/* Where the jobs of the best choice may go, node by node, and how many of them could start now. */
#include "answer.h"
#include "sizes.h"

typedef struct placement {
    const fp_slurm_answer *answer;
    const fp_cluster_choice *best;
    const fp_slurm_offer *offer;
    const fp_slurm_origin *origin;
    int64_t free_places; /* for one node's part of a job */
    const char *gpu_shares;
} placement;

/* Whether the job could be put on such a node, and would cost more there or wait for a limit. */
static bool would_spoil_plan(const placement *placed, const fp_slurm_shape *shape)
{
    const fp_slurm_grant grant = fp_slurm_grant_on(shape, placed->offer);
    const double *planned = placed->origin->grant.amounts;
    if (!fp_slurm_has_room(shape, placed->offer))
        return false;
    if (placed->offer->partition->exclusive)
        return grant.amounts[FP_TRES_CPUS] > planned[FP_TRES_CPUS] ||
               grant.amounts[FP_TRES_GPUS] > planned[FP_TRES_GPUS];
    /* The rest of a core is not worth a longer wait, unless it would keep the job from starting. */
    const fp_slurm_bounds *bounds = &placed->origin->group->bounds;
    const int64_t nodes = placed->best->machines_per_run;
    const double time_ms =
        fp_slurm_job_time_ms(placed->offer, placed->best, placed->answer->spec->time_margin);
    const double jobs_on_allowed_nodes =
        (double)fp_slurm_jobs_on(shape, placed->offer) * bounds->together[FP_TRES_NODES].amount;
    return fp_bound_passed(bounds, &grant, nodes) ||
           jobs_on_allowed_nodes < (double)placed->best->side_by_side ||
           fp_longest_job_ms(bounds, &grant, nodes).amount < time_ms ||
           grant.amounts[FP_TRES_CPUS] * (double)(nodes * placed->best->side_by_side) >
               bounds->together[FP_TRES_CPUS].amount;
}

static int64_t free_places_on(const placement *placed, fp_slurm_shape shape, size_t index,
                              size_t type)
{
    const fp_node *node = &placed->answer->spec->search.flower.pool.nodes[index];
    const fp_slurm_layout *layout = &placed->answer->spec->layouts[index];
    const bool in_use = layout->cpus_in_use > 0 || layout->memory_in_use > 0;
    if (node->excluded || (in_use && placed->offer->partition->exclusive))
        return 0;
    shape.cpus =
        (int64_t)fmin((double)shape.cpus, fmax(node->num_cpus - (double)layout->cpus_in_use, 0));
    shape.memory = fmin(shape.memory, fmax(node->memory - layout->memory_in_use, 0));
    if (placed->offer->gpus > 0)
        shape.gpus -= layout->gpus[type].in_use;
    const int64_t jobs = fp_slurm_jobs_on(&shape, placed->offer);
    return placed->best->machines_per_run > 1 ? jobs > 0 : jobs;
}

static void judge_node(placement *placed, size_t index)
{
    const fp_slurm_spec *spec = placed->answer->spec;
    const fp_slurm_layout *layout = &spec->layouts[index];
    const fp_slurm_offer *offer = placed->offer;
    bool avoided = false;
    int64_t free_places = 0;
    for (size_t type = 0; type < (offer->gpus > 0 ? layout->gpu_type_count : 1); type++) {
        const fp_slurm_shape shape = fp_slurm_shape_of(spec, offer->partition, index, type);
        if (fp_compare_gpu_types(shape.gpu_type, offer->gpu_type) != 0) {
            /* A request for GPUs with no type can be granted any type. */
            avoided |= !offer->gpu_type;
            continue;
        }
        avoided |= shape.gpu_memory < offer->gpu_memory || would_spoil_plan(placed, &shape);
        free_places += free_places_on(placed, shape, index, type);
        if (offer->gpus > 0 && layout->gpu_shares)
            placed->gpu_shares = layout->gpu_shares;
    }
    fp_slurm_plan *plan = placed->answer->plan;
    if (avoided)
        plan->avoided_nodes[plan->avoided_count++] = spec->search.flower.pool.nodes[index].name;
    else
        placed->free_places += free_places;
}

static fp_status note_if_busy(const placement *placed)
{
    const int64_t startable = placed->free_places / placed->best->machines_per_run;
    const int64_t planned = placed->best->side_by_side;
    if (startable >= planned)
        return FP_OK;
    const fp_path shortage =
        planned == 1 ? fp_at("no room for the job")
                     : fp_at("room for %" PRId64 " of the %" PRId64 " jobs that run side by side",
                             startable, planned);
    return fp_note(placed->answer->context, fp_at("slurm/nodes"), FP_CODE(cluster_busy),
                   "Other jobs leave \"%.60s\" %s now. The plan's times do not count the wait in "
                   "the queue, which `squeue --start` estimates.",
                   placed->offer->partition->name, shortage.text);
}

fp_status fp_place_best_choice(const fp_slurm_answer *answer)
{
    const fp_cluster_choice *best = &answer->plan->search.best;
    placement placed = {.answer = answer,
                        .best = best,
                        .offer = &answer->list.offers[best->kind],
                        .origin = &answer->list.origins[best->kind]};
    const fp_slurm_partition *partition = placed.offer->partition;
    FP_TRY(FP_ALLOC(answer->context, answer->plan->avoided_nodes, partition->node_count));
    for (size_t i = 0; i < partition->node_count; i++)
        judge_node(&placed, partition->nodes[i]);
    if (placed.gpu_shares)
        FP_TRY(fp_note(answer->context, fp_at("slurm/nodes"), FP_CODE(gpu_shares_unused),
                       "These nodes also offer parts of GPUs as \"%s\", which the plan does not "
                       "use: a part has no memory of its own. The job asks for whole GPUs, and Ray "
                       "shares them among the clients.",
                       placed.gpu_shares));
    return note_if_busy(&placed);
}
