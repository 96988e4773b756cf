/* Checks a split, and runs its stages: read the data set, count, measure, and number the rows. */
#include "split_state.h"

#include "base/check.h"

/* Past these, each class goes to one client, or evenly to all, as far as a double can tell. */
#define LEAST_ALPHA 1e-9
#define MOST_ALPHA 1e12
#define MOST_SIGMA 100

static const struct {
    fp_scheme *fill;
    bool needs_classes;
} schemes[] = {
    [FP_SPLIT_IID] = {fp_split_iid, false},
    [FP_SPLIT_CONTIGUOUS] = {fp_split_contiguous, false},
    [FP_SPLIT_ROUND_ROBIN] = {fp_split_round_robin, false},
    [FP_SPLIT_STRATIFIED] = {fp_split_stratified, true},
    [FP_SPLIT_DIRICHLET] = {fp_split_dirichlet, true},
    [FP_SPLIT_SHARDS] = {fp_split_shards, true},
    [FP_SPLIT_CLASSES_PER_CLIENT] = {fp_split_classes_per_client, true},
    [FP_SPLIT_SIZES] = {fp_split_sizes, false},
};

static fp_status check_one_for_each(const char *member, size_t count, const fp_split_spec *spec,
                                    fp_context *context)
{
    if (count == (size_t)spec->clients)
        return FP_OK;
    return fp_fail(context, FP_INVALID, fp_at("%s", member),
                   "has %zu entries for %" PRId64 " client%s: give one for each", count,
                   spec->clients, fp_plural(spec->clients));
}

static fp_status check_exact_sizes(const fp_split_spec *spec, fp_context *context)
{
    if (spec->weights || spec->has_sigma)
        return fp_fail(context, FP_INVALID, fp_at(spec->weights ? "weights" : "sigma"),
                       "cannot be given with \"sizes\", which are exact: give one of them");
    FP_TRY(check_one_for_each("sizes", spec->size_count, spec, context));
    for (size_t i = 0; i < spec->size_count; i++) {
        FP_TRY_IN(context, fp_at("sizes/%zu", i),
                  fp_check_count(context, "", spec->sizes[i], 0, FP_MAX_INTEGER));
        /* The usual minimum of 1 gives way to a size of 0, which can only be meant. */
        if (spec->min_rows > 1 && spec->sizes[i] < spec->min_rows)
            return fp_fail(context, FP_INFEASIBLE, fp_at("sizes/%zu", i),
                           "is %" PRId64 ", but min_rows is %" PRId64
                           ": raise it, or leave min_rows out",
                           spec->sizes[i], spec->min_rows);
    }
    return FP_OK;
}

static fp_status check_sizes(const fp_split_spec *spec, fp_context *context)
{
    if (spec->sizes)
        return check_exact_sizes(spec, context);
    if (!spec->weights == !spec->has_sigma)
        return fp_fail(
            context, FP_INVALID, fp_at(spec->weights ? "sigma" : "weights"),
            "the scheme \"sizes\" takes just one of \"sizes\", \"weights\" and \"sigma\"");
    if (spec->has_sigma)
        return fp_check_real(context, "sigma", spec->sigma, 0, MOST_SIGMA);
    FP_TRY(check_one_for_each("weights", spec->weight_count, spec, context));
    bool any = false;
    for (size_t i = 0; i < spec->weight_count; i++) {
        FP_TRY_IN(context, fp_at("weights/%zu", i),
                  fp_check_real(context, "", spec->weights[i], 0, 1e300));
        any |= spec->weights[i] > 0;
    }
    return any ? FP_OK
               : fp_fail(context, FP_INVALID, fp_at("weights"), "must have an entry above 0");
}

static fp_status check_spec(const fp_split_spec *spec, fp_context *context)
{
    FP_TRY(fp_check_count(context, "clients", spec->clients, 1, FP_MAX_CLIENTS));
    FP_TRY(fp_check_count(context, "min_rows", spec->min_rows, 0, FP_MAX_INTEGER));
    FP_TRY(fp_check_count(context, "bins", spec->bins, 0, FP_MAX_CLIENTS));
    FP_TRY(fp_check_choice(context, "scheme", spec->scheme, FP_SPLIT_SIZES));
    FP_TRY(fp_check_seed(context, spec->seed));
    switch (spec->scheme) {
    case FP_SPLIT_DIRICHLET:
        FP_TRY(fp_check_positive(context, "alpha", spec->alpha, MOST_ALPHA));
        return fp_check_real(context, "alpha", spec->alpha, LEAST_ALPHA, MOST_ALPHA);
    case FP_SPLIT_SHARDS:
        return fp_check_count(context, "shards_per_client", spec->shards_per_client, 1,
                              FP_MAX_CELLS / spec->clients);
    case FP_SPLIT_CLASSES_PER_CLIENT:
        FP_TRY(fp_check_real(context, "size_sigma", spec->size_sigma, 0, MOST_SIGMA));
        return fp_check_count(context, "classes", spec->classes, 1, FP_MAX_CELLS / spec->clients);
    case FP_SPLIT_SIZES:
        return check_sizes(spec, context);
    default:
        return FP_OK;
    }
}

static fp_status check_fit(const fp_split *split)
{
    const fp_split_spec *spec = split->spec;
    const int64_t rows = split->data.rows;
    fp_context *context = split->context;
    if (schemes[spec->scheme].needs_classes && !split->data.classes)
        return fp_fail(context, FP_INVALID, fp_at("rows"),
                       "tells nothing of the classes that this scheme goes by: give "
                       "\"class_counts\" or \"labels\" in its place");
    const bool exact = spec->scheme == FP_SPLIT_SIZES && spec->sizes;
    if (!exact && spec->min_rows > rows / spec->clients)
        return fp_fail(context, FP_INFEASIBLE, fp_at(spec->min_rows > 1 ? "min_rows" : "clients"),
                       "%" PRId64 " rows cannot give %" PRId64 " client%s %" PRId64
                       " each: lower min_rows to %" PRId64 ", or clients to %" PRId64,
                       rows, spec->clients, fp_plural(spec->clients), spec->min_rows,
                       rows / spec->clients, rows / spec->min_rows);
    if (spec->indices && rows > FP_MAX_CELLS)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("indices"),
                       "would %s %" PRId64
                       " rows, and the limit is %d: leave it out to get the counts alone",
                       exact ? "draw from" : "list", rows, FP_MAX_CELLS);
    if (spec->label_counts && fp_table_cells(split) > FP_MAX_CELLS)
        return fp_fail(context, FP_OVER_LIMIT, fp_at("label_counts"),
                       "would have %" PRId64 " cells, and the limit is %d: set it to false",
                       fp_table_cells(split), FP_MAX_CELLS);
    return FP_OK;
}

static fp_status tabulate(fp_split_plan *plan, const fp_split *split)
{
    FP_TRY(FP_ALLOC(split->context, plan->label_counts, plan->clients * plan->class_count));
    for (size_t i = 0; i < split->cell_count && plan->class_count > 0; i++) {
        FP_TRY(fp_check_stop(split->context));
        const fp_cell *cell = &split->cells[i];
        plan->label_counts[cell->client * plan->class_count + cell->class_id] += cell->rows;
    }
    return FP_OK;
}

fp_status fp_plan_split(fp_split_plan *plan, const fp_split_spec *spec, fp_context *context)
{
    FP_TRY(check_spec(spec, context));
    fp_split split = {.spec = spec, .clients = (size_t)spec->clients, .context = context};
    FP_TRY(fp_read_data_set(&split.data, spec, context));
    FP_TRY(check_fit(&split));
    FP_TRY(FP_ALLOC(context, split.sizes, split.clients));
    FP_TRY(schemes[spec->scheme].fill(&split));

    *plan = (fp_split_plan){.clients = split.clients,
                            .rows = split.sizes,
                            .classes = split.data.classes,
                            .class_count = split.data.classes ? split.data.class_count : 0,
                            .rows_moved = split.rows_moved,
                            .rows_unused = split.rows_unused,
                            .bin_ranges = split.data.bin_ranges};
    FP_TRY(fp_measure_label_skew(&plan->hellinger, &split));
    FP_TRY(fp_measure_size_skew(&plan->gini, &split));
    if (spec->label_counts)
        FP_TRY(tabulate(plan, &split));
    return spec->indices ? fp_deal_indices(&plan->indices, &split) : FP_OK;
}
