#include "spans.h"

#include "number_text.h"

#include <string.h>

const char *api_find_quote(const char *at, const char *end)
{
    while (at < end && *at != '"')
        at += *at == '\\' && end - at > 1 ? 2 : 1;
    return at;
}

static const char *scan(const char *at, const char *end, bool to_comma, const fp_context *context)
{
    for (size_t open = 0; at < end && fp_check_stop(context) == FP_OK; at++) {
        if (*at == '"') {
            at = api_find_quote(at + 1, end);
            if (at == end)
                break;
        } else if (*at == '[' || *at == '{') {
            open++;
        } else if (*at == ']' || *at == '}') {
            if (open-- == 0)
                return at;
        } else if (*at == ',' && open == 0 && to_comma) {
            return at;
        }
    }
    return end;
}

const char *api_find_close(const char *at, const char *end, const fp_context *context)
{
    return scan(at, end, false, context);
}

const char *api_skip_value(const char *at, const char *end, const fp_context *context)
{
    return scan(at, end, true, context);
}

api_items api_items_of(api_span inside, const fp_context *context)
{
    const char *first = api_skip_spaces(inside.at, inside.end);
    const bool empty = first == inside.end || *first == ']' || *first == '}';
    return (api_items){empty ? NULL : first, inside.end, context};
}

bool api_take_item(api_span *item, api_items *items)
{
    if (!items->next)
        return false;
    item->at = api_skip_spaces(items->next, items->end);
    item->end = api_skip_value(item->at, items->end, items->context);
    items->next = item->end < items->end && *item->end == ',' ? item->end + 1 : NULL;
    return true;
}

size_t api_count_items(api_span inside, const fp_context *context)
{
    size_t count = 0;
    api_span item;
    for (api_items items = api_items_of(inside, context); api_take_item(&item, &items);)
        count++;
    return count;
}

bool api_member_value(api_span *value, api_span member, const char *key)
{
    const size_t key_bytes = strlen(key);
    if (api_span_bytes(member) < key_bytes + 2 || member.at[0] != '"' ||
        memcmp(member.at + 1, key, key_bytes) != 0 || member.at[key_bytes + 1] != '"')
        return false;
    const char *colon = api_skip_spaces(member.at + key_bytes + 2, member.end);
    if (colon == member.end || *colon != ':')
        return false;
    *value = (api_span){api_skip_spaces(colon + 1, member.end), member.end};
    return value->at < value->end;
}
