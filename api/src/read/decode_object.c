#include "decode.h"
#include "suggest.h"

#include <string.h>

static const api_field *find_field(const api_schema *schema, const char *key)
{
    for (const api_field *field = schema->fields; field < schema->fields + schema->field_count;
         field++) {
        if ((key[0] == field->name[0] && strcmp(key, field->name) == 0) ||
            (field->alias && strcmp(key, field->alias) == 0))
            return field;
    }
    return NULL;
}

static fp_status refuse_unknown(const api_schema *schema, const char *key, fp_context *context)
{
    api_suggester suggester = {.typed = key};
    for (size_t i = 0; i < schema->field_count; i++)
        api_offer_name(&suggester, schema->fields[i].name);
    if (suggester.nearest)
        return fp_fail(context, FP_INVALID, FP_HERE, "is not known here: did you mean \"%s\"?",
                       suggester.nearest);
    return fp_fail(context, FP_INVALID, FP_HERE, "is not known here: the names are %s",
                   suggester.names);
}

/* `seen` has a bit for each field that was given. */
static fp_status decode_member(char *target, uint64_t *seen, const char *key, json_t *value,
                               const api_schema *schema, fp_context *context)
{
    const api_field *field = find_field(schema, key);
    if (!field)
        return schema->open ? FP_OK : refuse_unknown(schema, key, context);
    if (json_is_null(value) && field->refuses_null)
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "is null, as when the command that should fill it fails: give a value, or "
                       "leave the field out");
    if (json_is_null(value))
        return FP_OK;
    const uint64_t bit = UINT64_C(1) << (field - schema->fields);
    if (*seen & bit)
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "repeats a field: \"%s\" and \"%s\" mean the same, so give one", field->name,
                       field->alias);
    *seen |= bit;
    if (field->given)
        *(bool *)(target + field->given - 1) = true;
    return field->decode(target + field->offset, value, field, context);
}

static fp_status check_variant(const char *target, uint64_t seen, const api_schema *schema,
                               const api_field *selector, fp_context *context)
{
    const unsigned variant = *(const unsigned *)(target + selector->offset);
    const char *variant_name = api_choice_name(selector->choices, variant);
    for (size_t i = 0; i < schema->field_count; i++) {
        const api_field *field = &schema->fields[i];
        const bool given = seen >> i & 1;
        const bool applies = field->only_for & API_BIT(variant);
        if (applies && field->required && !given)
            return fp_fail(context, FP_INVALID, fp_at("%s", field->name),
                           "is required when %s is \"%s\"", selector->name, variant_name);
        if (field->only_for && !applies && given)
            FP_TRY(fp_warn_at(context, fp_at("%s", field->name), FP_CODE(ignored_field),
                              "\"%s\" has no effect when %s is \"%s\".", field->name,
                              selector->name, variant_name));
    }
    return FP_OK;
}

static fp_status check_presence(const char *target, uint64_t seen, const api_schema *schema,
                                fp_context *context)
{
    const api_field *selector = NULL;
    for (size_t i = 0; i < schema->field_count; i++) {
        const api_field *field = &schema->fields[i];
        if (field->required && !field->only_for && !(seen >> i & 1))
            return fp_fail(context, FP_INVALID, fp_at("%s", field->name), "is required");
        if (field->selects)
            selector = field;
    }
    return selector ? check_variant(target, seen, schema, selector, context) : FP_OK;
}

fp_status api_decode_members(void *target, json_t *value, const api_schema *schema,
                             fp_context *context)
{
    if (!json_is_object(value))
        return api_wrong_type(context, value, "an object");
    uint64_t seen = 0;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        const char *key = json_object_iter_key(at);
        FP_TRY(fp_check_stop(context));
        FP_TRY_IN(context, fp_at_key(key),
                  decode_member(target, &seen, key, json_object_iter_value(at), schema, context));
    }
    return check_presence(target, seen, schema, context);
}

fp_status api_decode_object(void *target, json_t *value, const api_schema *schema,
                            fp_context *context)
{
    if (schema->defaults)
        memcpy(target, schema->defaults, schema->struct_bytes);
    else
        memset(target, 0, schema->struct_bytes);
    return api_decode_members(target, value, schema, context);
}

fp_status api_decode_inner(void *member, json_t *value, const api_field *field, fp_context *context)
{
    return api_decode_object(member, value, field->schema, context);
}

fp_status api_decode_pointer(void *member, json_t *value, const api_field *field,
                             fp_context *context)
{
    void *inner = fp_arena_bytes(&context->arena, field->schema->struct_bytes);
    if (!inner)
        return FP_NO_MEMORY;
    memcpy(member, &inner, sizeof inner);
    return api_decode_object(inner, value, field->schema, context);
}
