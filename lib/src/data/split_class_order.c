/* Puts classes in the order of their labels, and warns of labels that look like one another. */
#include "algorithms/sort.h"
#include "base/real_text.h"
#include "base/stop.h"
#include "split_state.h"

#include <fedplan/decimal.h>

#include <string.h>

/* A label as text, with what its comparisons need worked out once. */
typedef struct label_text {
    const char *text;
    const char *essence; /* the part that a sort goes by first */
    size_t essence_bytes;
} label_text;

static bool is_integer(const char *text)
{
    text += *text == '-' || *text == '+';
    return *text && !text[strspn(text, "0123456789")];
}

static int by_bytes(const void *labels, size_t a, size_t b)
{
    const label_text *x = (const label_text *)labels + a, *y = (const label_text *)labels + b;
    return strcmp(x->text, y->text);
}

/* Goes by the digits, since a label may have more of them than any integer type. */
static int by_value(const void *labels, size_t a, size_t b)
{
    const label_text *x = (const label_text *)labels + a, *y = (const label_text *)labels + b;
    const int sign = x->text[0] == '-' ? -1 : 1;
    if ((x->text[0] == '-') != (y->text[0] == '-'))
        return sign;
    if (x->essence_bytes != y->essence_bytes)
        return x->essence_bytes < y->essence_bytes ? -sign : sign;
    const int order = strcmp(x->essence, y->essence);
    return order ? sign * order : by_bytes(labels, a, b);
}

static int by_essence(const void *labels, size_t a, size_t b)
{
    const label_text *x = (const label_text *)labels + a, *y = (const label_text *)labels + b;
    return strcmp(x->essence, y->essence);
}

/* The length of the space at the start of `text`, or 0. Spreadsheets and web pages add odd ones. */
static size_t space_bytes(const char *text)
{
    static const char *const wide_spaces[] = {
        "\u00a0", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007", "\u2008",
        "\u2009", "\u200a", "\u200b", "\u202f", "\u205f", "\u2060", "\u3000", "\ufeff",
    };
    if ((unsigned char)*text < 0x80)
        return *text == ' ' || *text == '\t' || *text == '\r' || *text == '\n';
    for (size_t i = 0; i < FP_COUNT_OF(wide_spaces); i++) {
        const char *space = wide_spaces[i];
        if (*text == *space && strncmp(text, space, strlen(space)) == 0)
            return strlen(space);
    }
    return 0;
}

/* Leaves out the spaces, and puts ASCII letters in lower case. */
static fp_status fold(label_text *label, fp_context *context)
{
    char *out = fp_arena_bytes(&context->arena, strlen(label->text) + 1);
    if (!out)
        return FP_NO_MEMORY;
    label->essence = out;
    for (const char *at = label->text; *at;) {
        const size_t skipped = space_bytes(at);
        if (skipped == 0)
            *out++ = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
        at += skipped ? skipped : 1;
    }
    *out = '\0';
    return fp_check_stop(context);
}

/* `sorted` is by bytes, which then breaks ties. */
static fp_status warn_of_similar_labels(label_text *labels, const uint32_t *sorted, size_t count,
                                        fp_context *context)
{
    uint32_t *order;
    FP_TRY(FP_ALLOC(context, order, count));
    memcpy(order, sorted, count * sizeof *order);
    for (size_t i = 0; i < count; i++)
        FP_TRY(fold(&labels[i], context));
    FP_TRY(fp_sort_by(order, count, by_essence, labels, context));
    for (size_t i = 1; i < count; i++) {
        FP_TRY(fp_check_stop(context));
        const char *first = labels[order[i - 1]].text, *second = labels[order[i]].text;
        /* In data sets of handwriting, "a" and "A" are meant to differ. */
        const bool letters = strnlen(first, 2) == 1 && strnlen(second, 2) == 1;
        if (!letters && by_essence(labels, order[i - 1], order[i]) == 0)
            return fp_warn_at(
                context, FP_HERE, FP_CODE(similar_labels),
                "\"%.60s\" and \"%.60s\" differ only in spaces or letter case, and count as "
                "two classes. If they are one, spell them alike.",
                first, second);
    }
    return FP_OK;
}

/* `sorted` is by bytes. Labels of which any is no number are meant as text. */
static fp_status warn_of_unsorted_values(const label_text *labels, const uint32_t *sorted,
                                         size_t count, fp_context *context)
{
    size_t first_fall = 0;
    double value = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        FP_TRY(fp_check_stop(context));
        const double previous = value;
        if (!fp_read_real(&value, labels[sorted[i]].text))
            return FP_OK;
        if (value < previous && first_fall == 0)
            first_fall = i;
    }
    if (first_fall == 0)
        return FP_OK;
    return fp_warn_at(
        context, FP_HERE, FP_CODE(labels_sorted_as_text),
        "Labels with decimals are classes that sort as text, so %.60s comes before "
        "%.60s. To cut a continuous target into classes by value, give \"labels\" with \"bins\".",
        labels[sorted[first_fall - 1]].text, labels[sorted[first_fall]].text);
}

static fp_status spell(label_text *spelled, fp_class_label label, fp_context *context)
{
    const char *text = label.text;
    if (!text) {
        char *digits = fp_arena_bytes(&context->arena, FP_NUMBER_BYTES);
        if (!digits)
            return FP_NO_MEMORY;
        *fp_print_integer(digits, label.number) = '\0';
        text = digits;
    }
    const char *digits = text + strspn(text, "+-0");
    *spelled = (label_text){text, digits, strlen(digits)};
    return fp_check_stop(context);
}

static fp_status order_texts(uint32_t *order, const fp_class_label *classes, size_t count,
                             fp_context *context)
{
    label_text *labels;
    FP_TRY(FP_ALLOC(context, labels, count));
    bool all_integers = true;
    for (size_t i = 0; i < count; i++) {
        FP_TRY(spell(&labels[i], classes[i], context));
        all_integers = all_integers && is_integer(labels[i].text);
    }
    fp_count_up(order, count);
    FP_TRY(fp_sort_by(order, count, all_integers ? by_value : by_bytes, labels, context));
    for (size_t i = 1; i < count; i++) {
        FP_TRY(fp_check_stop(context));
        if (by_bytes(labels, order[i - 1], order[i]) == 0)
            return fp_fail(context, FP_INVALID, FP_HERE, "has the label \"%.60s\" twice",
                           labels[order[i]].text);
    }
    if (all_integers)
        return FP_OK;
    FP_TRY(warn_of_unsorted_values(labels, order, count, context));
    return warn_of_similar_labels(labels, order, count, context);
}

static bool are_rising_numbers(const fp_class_label *classes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (classes[i].text || (i > 0 && classes[i].number <= classes[i - 1].number))
            return false;
    }
    return true;
}

fp_status fp_sort_classes(fp_data_set *data, uint32_t *order, fp_class_label *classes,
                          fp_context *context)
{
    const size_t count = data->class_count;
    if (are_rising_numbers(classes, count)) {
        fp_count_up(order, count);
        data->classes = classes;
        return FP_OK;
    }
    const fp_arena before = context->arena;
    FP_TRY(order_texts(order, classes, count, context));
    fp_arena_rewind(&context->arena, &before);
    FP_TRY(FP_ALLOC(context, data->classes, count));
    for (size_t i = 0; i < count; i++) {
        FP_TRY(fp_check_stop_at(context, i));
        data->classes[i] = classes[order[i]];
    }
    return FP_OK;
}

fp_status fp_check_label(fp_class_label label, fp_context *context)
{
    if (!label.text ||
        strnlen(label.text, FP_MAX_CLASS_LABEL_BYTES + 1) <= FP_MAX_CLASS_LABEL_BYTES)
        return FP_OK;
    return fp_fail(context, FP_OVER_LIMIT, FP_HERE,
                   "has a label of %zu bytes, and the limit is %d: send a short name or a number "
                   "for each class",
                   strlen(label.text), FP_MAX_CLASS_LABEL_BYTES);
}
