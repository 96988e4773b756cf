#include "decode.h"
#include "json_heap.h"
#include "number_lists.h"
#include "suggest.h"

#include <fedplan/decimal.h>
#include <fedplan/limits.h>

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool reads_as_json(const char *text)
{
    char *end;
    const double number = strtod(text, &end);
    return (end != text && *end == '\0' && isfinite(number)) || strcmp(text, "true") == 0 ||
           strcmp(text, "false") == 0;
}

void api_set_type_error(fp_context *context, const json_t *value, const char *wanted)
{
    static const char *const kinds[] = {[JSON_OBJECT] = "an object",
                                        [JSON_ARRAY] = "a list",
                                        [JSON_TRUE] = "true",
                                        [JSON_FALSE] = "false",
                                        [JSON_NULL] = "null"};
    const char *text = json_string_value(value);
    if (text)
        fp_set_error(context, FP_HERE, "must be %s, not the text \"%.60s\"%s", wanted, text,
                     reads_as_json(text) ? ": leave out the quotes" : "");
    else
        fp_set_error(context, FP_HERE, "must be %s, not %s", wanted,
                     json_is_number(value) ? fp_show_real(json_number_value(value)).text
                                           : kinds[value ? json_typeof(value) : JSON_NULL]);
}

fp_status api_decode_count(void *member, json_t *value, const api_field *field, fp_context *context)
{
    (void)field;
    const double number = json_number_value(value);
    if (!json_is_integer(value) && (!json_is_real(value) || number != floor(number)))
        return api_wrong_type(context, value, "a whole number");
    if (fabs(number) > (double)FP_MAX_INTEGER)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                       "is out of range: whole numbers go up to %" PRId64, FP_MAX_INTEGER);
    *(int64_t *)member = (int64_t)number;
    return FP_OK;
}

fp_status api_decode_real(void *member, json_t *value, const api_field *field, fp_context *context)
{
    (void)field;
    if (!json_is_number(value))
        return api_wrong_type(context, value, "a number");
    *(double *)member = json_number_value(value) + 0.0; /* turns -0 into 0 */
    return FP_OK;
}

fp_status api_decode_flag(void *member, json_t *value, const api_field *field, fp_context *context)
{
    (void)field;
    if (!json_is_boolean(value))
        return api_wrong_type(context, value, "true or false");
    *(bool *)member = json_is_true(value);
    return FP_OK;
}

fp_status api_decode_text(void *member, json_t *value, const api_field *field, fp_context *context)
{
    (void)field;
    if (!json_is_string(value))
        return api_wrong_type(context, value, "text");
    *(const char **)member = json_string_value(value);
    return FP_OK;
}

fp_status api_decode_json(void *member, json_t *value, const api_field *field, fp_context *context)
{
    (void)field;
    (void)context;
    *(json_t **)member = value;
    return FP_OK;
}

const char *api_choice_name(const api_choice *choices, unsigned value)
{
    while (choices->name && choices->value != value)
        choices++;
    return choices->name;
}

static fp_status refuse_choice(const char *typed, const api_choice *choices, fp_context *context)
{
    api_suggester suggester = {.typed = typed};
    for (const api_choice *choice = choices; choice->name; choice++) {
        if (api_choice_name(choices, choice->value) == choice->name)
            api_offer_name(&suggester, choice->name);
    }
    if (suggester.nearest)
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "cannot be \"%.60s\": did you mean \"%s\"? The choices are %s", typed,
                       suggester.nearest, suggester.names);
    return fp_fail(context, FP_INVALID, FP_HERE, "cannot be \"%.60s\": the choices are %s", typed,
                   suggester.names);
}

fp_status api_decode_choice(void *member, json_t *value, const api_field *field,
                            fp_context *context)
{
    const char *typed;
    FP_TRY(api_decode_text(&typed, value, field, context));
    for (const api_choice *choice = field->choices; choice->name; choice++) {
        if (api_same_name(typed, choice->name)) {
            *(unsigned *)member = choice->value;
            return FP_OK;
        }
    }
    return refuse_choice(typed, field->choices, context);
}

static const api_number_list *list_behind(const json_t *value)
{
    const api_number_list *list = api_current_json_heap()->number_lists;
    while (list && list->stand_in != value)
        list = list->next;
    return list;
}

const api_numbers *api_numbers_of(const json_t *value)
{
    const api_number_list *list = list_behind(value);
    return list ? &list->numbers : NULL;
}

bool api_find_unparsed(api_span *text, const json_t *value)
{
    const api_number_list *list = list_behind(value);
    if (list)
        *text = (api_span){list->text - 1, list->close + 1};
    return list != NULL;
}

static void store_list(void *member, const api_field *field, const void *items, size_t count)
{
    memcpy(member, &items, sizeof items);
    memcpy((char *)member - field->offset + field->count_offset, &count, sizeof count);
}

fp_status api_decode_list(void *member, json_t *value, const api_field *field, fp_context *context)
{
    if (!json_is_array(value))
        return api_wrong_type(context, value, "a list");
    const api_numbers *numbers = api_numbers_of(value);
    if (numbers) {
        assert(numbers->type == field->numbers);
        store_list(member, field, numbers->items, numbers->count);
        return FP_OK;
    }
    const size_t count = json_array_size(value);
    char *items = fp_arena_zeroed(&context->arena, count, field->item_bytes);
    if (!items)
        return FP_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        void *item = items + i * field->item_bytes;
        FP_TRY(fp_check_stop(context));
        FP_TRY_IN(context, fp_at("%zu", i),
                  field->decode_item(item, json_array_get(value, i), field, context));
    }
    store_list(member, field, items, count);
    return FP_OK;
}
