#include "amounts.h"

#include <fedplan/decimal.h>
#include <fedplan/pool.h>
#include <fedplan/quantity.h>

#include <math.h>
#include <string.h>

fp_status api_decode_amount(void *member, json_t *value, const api_field *field,
                            fp_context *context)
{
    if (json_string_length(value) > API_MAX_AMOUNT_BYTES)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                       "has %zu bytes, and the limit for an amount is %d",
                       json_string_length(value), API_MAX_AMOUNT_BYTES);
    if (json_is_string(value))
        return fp_parse_amount(member, json_string_value(value), context);
    if (!json_is_number(value))
        return api_wrong_type(context, value, "a number, or text such as \"3.5Gi\"");
    return api_decode_real(member, value, field, context);
}

fp_status api_check_resource_name(const char *name, fp_context *context)
{
    if (strlen(name) <= API_MAX_RESOURCE_NAME_BYTES)
        return FP_OK;
    return fp_fail(context, FP_OVER_LIMIT, FP_HERE, "has a name of %zu bytes, and the limit is %d",
                   strlen(name), API_MAX_RESOURCE_NAME_BYTES);
}

fp_status api_decode_resources(void *member, json_t *value, const api_field *field,
                               fp_context *context)
{
    if (!json_is_object(value))
        return api_wrong_type(context, value, "a map of amounts, such as {\"NPU\": 2}");
    fp_resource *items;
    FP_TRY(FP_ALLOC(context, items, json_object_size(value)));
    size_t count = 0;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        json_t *amount = json_object_iter_value(at);
        if (json_is_null(amount))
            continue;
        fp_resource *item = &items[count++];
        item->name = json_object_iter_key(at);
        FP_TRY(api_check_resource_name(item->name, context));
        FP_TRY_IN(context, fp_at_key(item->name),
                  api_decode_amount(&item->amount, amount, field, context));
    }
    *(fp_resources *)member = (fp_resources){items, count};
    return FP_OK;
}

fp_status api_decode_gpu_memory(void *member, json_t *value, const api_field *field,
                                fp_context *context)
{
    static const api_field list =
        API_LIST("", fp_gpu_memory, list, count, double, api_decode_amount);
    fp_gpu_memory *memory = member;
    *memory = (fp_gpu_memory){0};
    return json_is_array(value) ? api_decode_list(&memory->list, value, &list, context)
                                : api_decode_amount(&memory->each, value, field, context);
}

fp_status api_decode_positive_count(void *member, json_t *value, const api_field *field,
                                    fp_context *context)
{
    FP_TRY(api_decode_count(member, value, field, context));
    return *(int64_t *)member >= 1 ? FP_OK : api_wrong_type(context, value, "at least 1");
}

fp_status api_decode_positive_real(void *member, json_t *value, const api_field *field,
                                   fp_context *context)
{
    FP_TRY(api_decode_real(member, value, field, context));
    return *(double *)member > 0 ? FP_OK : api_wrong_type(context, value, "above 0");
}

/* No model has part of a byte, so that is a size whose unit is missing, or is Docker's "m". */
fp_status api_decode_model_bytes(void *member, json_t *value, const api_field *field,
                                 fp_context *context)
{
    FP_TRY(api_decode_amount(member, value, field, context));
    const double bytes = *(double *)member;
    if (bytes <= 0 || bytes >= 1024 || bytes == floor(bytes))
        return FP_OK;
    return fp_fail(context, FP_AMBIGUOUS_UNIT, FP_HERE,
                   "reads as %s bytes: give it a unit, as in \"44.7MB\" or \"1.5GB\"",
                   fp_show_real(bytes).text);
}
