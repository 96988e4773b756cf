#include "matching.h"

#include <errno.h>
#include <stdlib.h>

const char *fp_label_value(const fp_labels *labels, const char *key)
{
    for (size_t i = 0; i < labels->count; i++) {
        if (strcmp(labels->items[i].key, key) == 0)
            return labels->items[i].value;
    }
    return NULL;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

fp_status fp_sort_texts(fp_texts *sorted, fp_texts texts, fp_context *context)
{
    *sorted = texts;
    if (texts.count < 2)
        return FP_OK;
    FP_TRY(fp_spend(context, (int64_t)(32 * texts.count)));
    const char **items;
    FP_TRY(FP_ALLOC(context, items, texts.count));
    memcpy(items, texts.items, texts.count * sizeof *items);
    qsort(items, texts.count, sizeof *items, by_text);
    sorted->items = items;
    return FP_OK;
}

bool fp_has_text(const fp_texts *sorted, const char *text)
{
    return sorted->count > 0 && bsearch(&text, sorted->items, sorted->count, sizeof text, by_text);
}

static void add_label(fp_matcher *matcher, const fp_label *label, fp_match_operator operation)
{
    matcher->matches[matcher->count++] = (fp_match){label->key, operation, {&label->value, 1}};
}

/* A key that the pod has no label for is skipped, as the API server skips it. */
static fp_status add_keys(fp_matcher *matcher, const fp_texts *keys, const fp_labels *labels,
                          fp_match_operator operation, fp_context *context)
{
    FP_TRY(fp_spend(context, (int64_t)(2 * keys->count * labels->count)));
    for (size_t i = 0; i < keys->count; i++) {
        size_t at = 0;
        while (at < labels->count && strcmp(labels->items[at].key, keys->items[i]) != 0)
            at++;
        if (at < labels->count)
            add_label(matcher, &labels->items[at], operation);
    }
    return FP_OK;
}

fp_status fp_prepare_matcher(fp_matcher *matcher, const fp_label_selector *selector,
                             const fp_label_keys *keys, fp_context *context)
{
    *matcher = (fp_matcher){.selects_nothing = !selector};
    if (!selector)
        return FP_OK;
    const size_t key_count = keys ? keys->same.count + keys->different.count : 0;
    FP_TRY(FP_ALLOC(context, matcher->matches,
                    selector->labels.count + selector->expressions.count + key_count));
    for (size_t i = 0; i < selector->labels.count; i++)
        add_label(matcher, &selector->labels.items[i], FP_MATCH_IN);
    for (size_t i = 0; i < selector->expressions.count; i++) {
        fp_match *match = &matcher->matches[matcher->count++];
        *match = selector->expressions.items[i];
        FP_TRY(fp_sort_texts(&match->values, match->values, context));
    }
    if (!keys)
        return FP_OK;
    FP_TRY(add_keys(matcher, &keys->same, &keys->labels, FP_MATCH_IN, context));
    return add_keys(matcher, &keys->different, &keys->labels, FP_MATCH_NOT_IN, context);
}

fp_status fp_prepare_matches(fp_matcher *matcher, fp_matches matches, fp_context *context)
{
    return fp_prepare_matcher(matcher, &(fp_label_selector){.expressions = matches}, NULL, context);
}

/* Text that is longer than a label's value may be is no number, which keeps a match quick. */
static bool parse_integer(long long *number, const char *text)
{
    enum {
        LONGEST_LABEL_BYTES = 63
    };
    if (!text[0] || !strchr("+-0123456789", text[0]) ||
        strnlen(text, LONGEST_LABEL_BYTES + 1) > LONGEST_LABEL_BYTES)
        return false;
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return errno == 0 && *end == '\0';
}

static bool compares(const fp_match *match, const char *value)
{
    long long number;
    long long bound;
    if (match->values.count != 1 || !parse_integer(&number, value) ||
        !parse_integer(&bound, match->values.items[0]))
        return false;
    return match->operation == FP_MATCH_GREATER ? number > bound : number < bound;
}

bool fp_match_value(const fp_match *match, const char *value)
{
    switch (match->operation) {
    case FP_MATCH_IN:
        return value && fp_has_text(&match->values, value);
    case FP_MATCH_NOT_IN:
        return !value || !fp_has_text(&match->values, value);
    case FP_MATCH_EXISTS:
        return value != NULL;
    case FP_MATCH_DOES_NOT_EXIST:
        return value == NULL;
    default:
        return value && compares(match, value);
    }
}

fp_status fp_match_labels(bool *selected, const fp_matcher *matcher, const fp_labels *labels,
                          fp_context *context)
{
    *selected = !matcher->selects_nothing;
    for (size_t i = 0; *selected && i < matcher->count; i++) {
        const fp_match *match = &matcher->matches[i];
        FP_TRY(fp_spend(context, (int64_t)(8 + 2 * labels->count)));
        *selected = fp_match_value(match, fp_label_value(labels, match->key));
    }
    return FP_OK;
}
