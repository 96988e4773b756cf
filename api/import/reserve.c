/*
 * One field of a reserve fills one of two members, the amount or the percentage. So each decoder
 * here is handed the amount's member, and finds the whole api_reserve from its field's offset.
 */
#include "reserve.h"

#include "amounts.h"

#include <fedplan/limits.h>
#include <fedplan/quantity.h>

#include <string.h>

static api_reserve *reserve_of(void *member, const api_field *field)
{
    return (void *)((char *)member - field->offset);
}

/* Sets one of the two. */
static fp_status decode_either(double *amount, double *percent, json_t *value, fp_context *context)
{
    const char *text = json_string_value(value);
    if (text && strchr(text, '%') && json_string_length(value) <= API_MAX_AMOUNT_BYTES)
        return fp_parse_percent(percent, text, context);
    return api_decode_amount(amount, value, NULL, context);
}

static fp_status decode_scalar(void *member, json_t *value, const api_field *field,
                               fp_context *context)
{
    char *percents = (char *)&reserve_of(member, field)->percent;
    void *percent = percents + (field->offset - offsetof(api_reserve, amounts));
    return decode_either(member, percent, value, context);
}

static fp_status decode_gpu_memory(void *member, json_t *value, const api_field *field,
                                   fp_context *context)
{
    if (!json_is_array(value))
        return decode_scalar(member, value, field, context);
    api_reserve *reserve = reserve_of(member, field);
    fp_gpu_reserve *gpus;
    FP_TRY(FP_ALLOC(context, gpus, json_array_size(value)));
    reserve->gpus = gpus;
    reserve->gpu_count = json_array_size(value);
    for (size_t i = 0; i < reserve->gpu_count; i++)
        FP_TRY_IN(
            context, fp_at("%zu", i),
            decode_either(&gpus[i].bytes, &gpus[i].percent, json_array_get(value, i), context));
    return FP_OK;
}

static fp_status decode_resources(void *member, json_t *value, const api_field *field,
                                  fp_context *context)
{
    if (!json_is_object(value))
        return api_decode_resources(member, value, field, context); /* which says what is wrong */
    fp_resource *amounts, *percents;
    FP_TRY(FP_ALLOC(context, amounts, json_object_size(value)));
    FP_TRY(FP_ALLOC(context, percents, json_object_size(value)));
    size_t count = 0;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        const char *name = json_object_iter_key(at);
        json_t *amount = json_object_iter_value(at);
        if (json_is_null(amount))
            continue;
        FP_TRY(api_check_resource_name(name, context));
        amounts[count].name = percents[count].name = name;
        FP_TRY_IN(context, fp_at_key(name),
                  decode_either(&amounts[count].amount, &percents[count].amount, amount, context));
        count++;
    }
    api_reserve *reserve = reserve_of(member, field);
    reserve->amounts.resources = (fp_resources){amounts, count};
    reserve->percent.resources = (fp_resources){percents, count};
    return FP_OK;
}

static const api_field reserve_fields[] = {
    API_TYPED("num_cpus", api_reserve, amounts.num_cpus, double, decode_scalar),
    API_TYPED("num_gpus", api_reserve, amounts.num_gpus, double, decode_scalar),
    API_TYPED("memory", api_reserve, amounts.memory, double, decode_scalar),
    API_TYPED("gpu_memory", api_reserve, amounts.gpu_memory, double, decode_gpu_memory),
    API_TYPED("resources", api_reserve, amounts.resources, fp_resources, decode_resources),
};
API_SCHEMA(api_reserve_schema, "Reserve", api_reserve, reserve_fields);

static bool names(const fp_resources *resources, const char *name)
{
    for (size_t i = 0; i < resources->count; i++) {
        if (strcmp(resources->items[i].name, name) == 0)
            return true;
    }
    return false;
}

fp_status api_apply_reserve(fp_pool_spec *spec, const api_reserve *reserve, fp_context *context)
{
    spec->reserve = reserve->amounts;
    spec->reserve_percent = reserve->percent;
    spec->gpu_reserves = reserve->gpus;
    spec->gpu_reserve_count = reserve->gpu_count;
    const fp_resources *kept = &reserve->amounts.resources;
    for (size_t i = 0; i < kept->count && i < FP_MAX_CLIENT_RESOURCES; i++) {
        if (!names(&spec->client.resources, kept->items[i].name))
            return fp_warn_at(
                context, fp_at("reserve/resources/%.150s", fp_at_key(kept->items[i].name).text),
                FP_CODE(ignored_field),
                "The reserve of \"%.100s\" has no effect, since the client asks for no "
                "resource of that name.",
                kept->items[i].name);
    }
    return FP_OK;
}
