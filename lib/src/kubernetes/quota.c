/* Resource quotas, which the API server applies to a namespace's total before any scheduling. */
#include "placement.h"

typedef struct quota_state {
    fp_placement *placement;
    fp_columns columns;
    /* What one client is charged, in thousandths. */
    fp_wide requests[FP_MAX_COLUMNS];
    fp_wide limits[FP_MAX_COLUMNS];
    /* Whether the pod may come under a quota on CPU or memory, by column. */
    bool states_request[FP_COLUMN_GPU];
    bool states_limit[FP_COLUMN_GPU];

    /* The tightest entry so far. */
    int64_t allowed;
    const fp_resource_quota *quota;
    const char *entry;
    bool unstated;
} quota_state;

/* NULL if `text` does not start with `prefix`. */
static const char *after(const char *prefix, const char *text)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool lists(const fp_resources *resources, const char *name)
{
    for (size_t i = 0; i < resources->count; i++) {
        if (strcmp(resources->items[i].name, name) == 0)
            return true;
    }
    return false;
}

static void note_unstated(quota_state *state, const fp_container *containers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const fp_requirements *stated = &containers[i].resources;
        for (size_t column = FP_COLUMN_CPU; column <= FP_COLUMN_MEMORY; column++) {
            const char *name = state->columns.names[column];
            const bool has_limit = lists(&stated->limits, name);
            state->states_limit[column] &= has_limit;
            state->states_request[column] &= has_limit || lists(&stated->requests, name);
        }
    }
}

/* Under a quota on CPU or memory each container must state it, unless the pod has amounts itself.
 */
static void charge_pod(quota_state *state, const fp_pod *pod)
{
    fp_pod_request(state->requests, pod, &state->columns);
    fp_pod_limit(state->limits, pod, &state->columns);
    for (size_t column = FP_COLUMN_CPU; column <= FP_COLUMN_MEMORY; column++)
        state->states_request[column] = state->states_limit[column] = true;
    if (pod->resources.requests.count + pod->resources.limits.count > 0)
        return;
    note_unstated(state, pod->containers, pod->container_count);
    note_unstated(state, pod->init_containers, pod->init_container_count);
}

/* A client that is no pod has no limits of its own, so they are taken to equal its requests. */
static void charge_client(quota_state *state, const fp_pool_spec *pool)
{
    const fp_amounts *client = &pool->client;
    fp_wide *requests = state->requests;
    fp_pod_request(requests, &(fp_pod){.overhead = client->resources}, &state->columns);
    requests[FP_COLUMN_CPU] = fp_millis_up(client->num_cpus);
    requests[FP_COLUMN_MEMORY] = fp_millis_up(ceil(client->memory));
    requests[FP_COLUMN_GPU] = fp_millis_up(fp_gpus_asked(pool));
    memcpy(state->limits, requests, sizeof state->limits);
    for (size_t column = FP_COLUMN_CPU; column <= FP_COLUMN_MEMORY; column++)
        state->states_request[column] = state->states_limit[column] = requests[column] > 0;
}

static bool asks_for_compute(const fp_requirements *stated)
{
    return fp_amount_named(&stated->requests, "cpu") + fp_amount_named(&stated->limits, "cpu") +
               fp_amount_named(&stated->requests, "memory") +
               fp_amount_named(&stated->limits, "memory") >
           0;
}

static bool is_best_effort(const fp_kubernetes_spec *spec)
{
    const fp_pod *pod = spec->pod;
    if (!pod)
        return spec->client.num_cpus + spec->client.memory == 0;
    bool asks = asks_for_compute(&pod->resources);
    for (size_t i = 0; i < pod->container_count; i++)
        asks |= asks_for_compute(&pod->containers[i].resources);
    for (size_t i = 0; i < pod->init_container_count; i++)
        asks |= asks_for_compute(&pod->init_containers[i].resources);
    return !asks;
}

/* The scopes that the pod is in, as labels, so that a quota's scopes are a selector. */
static fp_labels scopes_of(fp_label scopes[static 4], const fp_placement *placement)
{
    const fp_pod *pod = placement->pod;
    size_t count = 0;
    scopes[count++] = (fp_label){pod->has_deadline ? "Terminating" : "NotTerminating", ""};
    scopes[count++] =
        (fp_label){is_best_effort(placement->spec) ? "BestEffort" : "NotBestEffort", ""};
    if (!fp_is_blank(pod->priority_class))
        scopes[count++] = (fp_label){"PriorityClass", pod->priority_class};
    if (pod->looks_across_namespaces)
        scopes[count++] = (fp_label){"CrossNamespacePodAffinity", ""};
    return (fp_labels){scopes, count};
}

static fp_status covers_pod(bool *covers, const fp_resource_quota *quota, const fp_labels *scopes,
                            fp_placement *placement)
{
    fp_matcher matcher;
    FP_TRY(fp_prepare_matches(&matcher, quota->scope_selector, placement->context));
    FP_TRY(fp_match_labels(covers, &matcher, scopes, placement->context));
    for (size_t i = 0; *covers && i < quota->scopes.count; i++)
        *covers = fp_label_value(scopes, quota->scopes.items[i]) != NULL;
    if (*covers && !fp_is_blank(quota->namespace_name) &&
        strcmp(quota->namespace_name, placement->namespace_name) != 0) {
        placement->doubts.own_namespace |= placement->namespace_assumed;
        *covers = false;
    }
    return FP_OK;
}

/* The column that an entry of `hard` counts, or FP_NO_COLUMN if it does not count the client. */
static size_t column_of_entry(bool *of_limits, const char *entry, const fp_columns *columns)
{
    const char *requested = after("requests.", entry);
    const char *limited = after("limits.", entry);
    *of_limits = limited != NULL;
    if (requested)
        return fp_column_named(columns, requested);
    if (strcmp(entry, "count/pods") == 0)
        return fp_column_named(columns, "pods");
    /* An extended resource, such as nvidia.com/gpu, counts only under "requests.". */
    const char *name = limited ? limited : entry;
    if (strchr(name, '/') || (limited && after("hugepages-", name)))
        return FP_NO_COLUMN;
    return fp_column_named(columns, name);
}

static fp_status weigh_entry(quota_state *state, const fp_resource_quota *quota,
                             const fp_resource *hard)
{
    bool of_limits;
    const size_t column = column_of_entry(&of_limits, hard->name, &state->columns);
    if (column == FP_NO_COLUMN)
        return FP_OK;
    const fp_wide charge = of_limits ? state->limits[column] : state->requests[column];
    const bool *stated = of_limits ? state->states_limit : state->states_request;
    const bool unstated = column <= FP_COLUMN_MEMORY && !stated[column];
    if (charge == 0 && !unstated)
        return FP_OK;
    if (of_limits && !state->placement->spec->pod)
        state->placement->doubts.own_limits = true;
    FP_TRY(fp_spend(state->placement->context, (int64_t)(2 * quota->used.count)));
    const fp_wide left =
        fp_millis_up(hard->amount) - fp_millis_up(fp_amount_named(&quota->used, hard->name));
    const int64_t allowed = unstated || left < 0 ? 0 : fp_at_most_many(left / charge);
    if (allowed < state->allowed) {
        state->allowed = allowed;
        state->quota = quota;
        state->entry = hard->name;
        state->unstated = unstated;
    }
    return FP_OK;
}

static fp_status find_tightest(quota_state *state)
{
    fp_placement *placement = state->placement;
    fp_label scope_labels[4];
    const fp_labels scopes = scopes_of(scope_labels, placement);
    for (size_t i = 0; i < placement->spec->quota_count; i++) {
        const fp_resource_quota *quota = &placement->spec->quotas[i];
        bool covers;
        FP_TRY(covers_pod(&covers, quota, &scopes, placement));
        for (size_t entry = 0; covers && entry < quota->hard.count; entry++) {
            FP_TRY(fp_spend(placement->context, (int64_t)(2 * state->columns.count)));
            FP_TRY(weigh_entry(state, quota, &quota->hard.items[entry]));
        }
    }
    return FP_OK;
}

static fp_status explain(const char **reason, const quota_state *state)
{
    fp_placement *placement = state->placement;
    fp_context *context = placement->context;
    const fp_path name = fp_at("%.63s/%.100s", placement->namespace_name,
                               state->quota->name ? state->quota->name : "(unnamed)");
    FP_TRY(fp_format(reason, context, "quota: %s has %.100s left for %" PRId64 " client%s",
                     name.text, state->entry, state->allowed, fp_plural(state->allowed)));
    if (state->unstated)
        return fp_format(&placement->pool->why_empty, context,
                         "is refused by the quota %s, under which each container must state its "
                         "%.100s: state it, or, if a LimitRange fills it in, send the Pod that "
                         "`kubectl create --dry-run=server -o json` prints",
                         name.text, state->entry);
    if (state->allowed == 0)
        return fp_format(&placement->pool->why_empty, context,
                         "is refused by the quota %s, which has too little %.100s left for one "
                         "client: ask for less, end other pods, or have the quota raised",
                         name.text, state->entry);
    return FP_OK;
}

fp_status fp_apply_quotas(fp_placement *placement)
{
    const fp_kubernetes_spec *spec = placement->spec;
    if (spec->quota_count == 0)
        return FP_OK;
    quota_state state = {.placement = placement,
                         .allowed = fp_total_room(placement->room, placement)};
    FP_TRY(fp_columns_of(&state.columns, spec, placement->context));
    if (spec->pod)
        charge_pod(&state, spec->pod);
    else
        charge_client(&state, placement->pool);
    FP_TRY(find_tightest(&state));
    if (!state.quota)
        return FP_OK;

    const char *reason;
    int64_t *parts;
    FP_TRY(explain(&reason, &state));
    FP_TRY(FP_ALLOC(placement->context, parts, spec->node_count));
    FP_TRY(fp_share_total(parts, state.allowed, placement));
    fp_keep_to_parts(placement, parts, "quota", reason);
    return FP_OK;
}
