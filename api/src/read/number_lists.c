/* Walks a body's objects by their schema. It checks no syntax, and gives up where it loses its way.
 */
#include "number_lists.h"

#include <string.h>

/* The tree of a smaller value costs little, and jansson gives its faults a line and a column. */
enum {
    LEAST_UNPARSED_BYTES = 1 << 16
};

typedef struct list_search {
    const char *at;
    const char *end;
    const char *keys[API_MOST_LIST_DEPTH];
    size_t depth;
    api_number_list **last_link;
    fp_context *context;
} list_search;

static bool is_plain_object(const api_field *field)
{
    return field->decode == api_decode_inner || field->decode == api_decode_pointer;
}

static bool has_lists(const api_schema *schema, size_t depth)
{
    for (size_t i = 0; i < schema->field_count && depth < API_MOST_LIST_DEPTH; i++) {
        const api_field *field = &schema->fields[i];
        if (field->numbers || field->in_pieces ||
            (is_plain_object(field) && has_lists(field->schema, depth + 1)))
            return true;
    }
    return false;
}

/* Moves past any spaces, and then past `mark` if that comes next. */
static bool take(list_search *search, char mark)
{
    search->at = api_skip_spaces(search->at, search->end);
    if (search->at == search->end || *search->at != mark)
        return false;
    search->at++;
    return true;
}

static void skip_value(list_search *search)
{
    search->at = api_skip_value(search->at, search->end, search->context);
}

static bool keep(list_search *search, api_number_list found)
{
    api_number_list *kept;
    if (FP_ALLOC(search->context, kept, 1) != FP_OK)
        return false;
    memcpy(found.keys, search->keys, (search->depth + 1) * sizeof *found.keys);
    *kept = found;
    *search->last_link = kept;
    search->last_link = &kept->next;
    search->at = found.close + 1;
    return true;
}

static bool read_as(api_number_list *list, api_number_type type, fp_context *context)
{
    if (type == API_NUMBERS_INT32_OR_DOUBLE)
        return read_as(list, API_NUMBERS_INT32, context) ||
               read_as(list, API_NUMBERS_DOUBLE, context);
    list->numbers.type = type;
    return api_read_numbers(&list->numbers, list->text, list->close, context);
}

/* From the "[". */
static bool read_list(list_search *search, api_number_type type)
{
    const char *text = search->at + 1, *close = memchr(text, ']', (size_t)(search->end - text));
    api_number_list found = {.text = text, .close = close};
    return close && read_as(&found, type, search->context) && keep(search, found);
}

/* From the "[" or the quote. */
static bool leave_unparsed(list_search *search)
{
    const char *text = search->at + 1;
    const char *close = *search->at == '"' ? api_find_quote(text, search->end)
                                           : api_find_close(text, search->end, search->context);
    return close < search->end && close - text >= LEAST_UNPARSED_BYTES &&
           keep(search, (api_number_list){.text = text, .close = close});
}

static bool is_named(const char *name, const char *key, size_t key_bytes)
{
    return strlen(name) == key_bytes && memcmp(name, key, key_bytes) == 0;
}

/* From after a key's first quote. A key with an escape in it matches no field, and nor does an
 * alias. */
static const api_field *take_key(list_search *search, const api_schema *schema)
{
    const char *key = search->at;
    search->at = api_find_quote(key, search->end);
    const size_t key_bytes = (size_t)(search->at - key);
    take(search, '"');
    for (size_t i = 0; i < schema->field_count; i++) {
        if (is_named(schema->fields[i].name, key, key_bytes))
            return &schema->fields[i];
    }
    return NULL;
}

static bool search_object(list_search *search, const api_schema *schema);

static bool search_value(list_search *search, const api_field *field)
{
    search->keys[search->depth] = field->name;
    search->at = api_skip_spaces(search->at, search->end);
    const int mark = search->at < search->end ? *search->at : 0;
    if (field->numbers && mark == '[' && read_list(search, field->numbers))
        return true;
    if (field->in_pieces && (mark == '[' || mark == '"') && leave_unparsed(search))
        return true;
    if (is_plain_object(field) && search->depth + 1 < API_MOST_LIST_DEPTH && take(search, '{')) {
        search->depth++;
        const bool sound = search_object(search, field->schema);
        search->depth--;
        return sound;
    }
    skip_value(search);
    return true;
}

/* From after the "{". False if the search should end here. */
static bool search_object(list_search *search, const api_schema *schema)
{
    uint64_t seen = 0;
    while (take(search, '"')) {
        const api_field *field = take_key(search, schema);
        const uint64_t bit = field ? UINT64_C(1) << (field - schema->fields) : 0;
        /* A repeated key is an error, and reading each of its lists would be wasted work. */
        if (seen & bit || !take(search, ':') || fp_check_stop(search->context) != FP_OK)
            return false;
        seen |= bit;
        if (!field)
            skip_value(search);
        else if (!search_value(search, field))
            return false;
        if (!take(search, ','))
            break;
    }
    return take(search, '}');
}

api_number_list *api_find_number_lists(const char *body, size_t body_bytes,
                                       const api_schema *schema, fp_context *context)
{
    api_number_list *lists = NULL;
    list_search search = {
        .at = body, .end = body + body_bytes, .last_link = &lists, .context = context};
    if (schema && has_lists(schema, 0) && take(&search, '{'))
        search_object(&search, schema);
    return lists;
}
