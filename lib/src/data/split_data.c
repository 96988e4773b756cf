/* From a count, class counts or labels to sorted classes. */
#include "base/check.h"
#include "split_state.h"

#include <fedplan/decimal.h>

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define SPACES " \t\r\n"

typedef struct class_entry {
    fp_class_label label;
    fp_number_text digits; /* of a label that is a number */
    int64_t rows;
    uint32_t found_as; /* its place before sorting */
} class_entry;

static const char *text_of(const class_entry *entry)
{
    return entry->label.text ? entry->label.text : entry->digits.text;
}

static bool is_integer(const char *text)
{
    text += *text == '-' || *text == '+';
    return *text && !text[strspn(text, DIGITS)];
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(text_of(a), text_of(b));
}

/* On the text, since a label may have more digits than any integer type. */
static int by_value(const void *a, const void *b)
{
    const char *x = text_of(a), *y = text_of(b);
    const int sign = *x == '-' ? -1 : 1;
    if ((*x == '-') != (*y == '-'))
        return sign;
    x += strspn(x, "+-0");
    y += strspn(y, "+-0");
    const int order = strlen(x) == strlen(y) ? strcmp(x, y) : strlen(x) < strlen(y) ? -1 : 1;
    return order ? sign * order : by_bytes(a, b);
}

/* 0 for labels that differ only in spaces or letter case. */
static int compare_loosely(const char *x, const char *y)
{
    for (;; x++, y++) {
        x += strspn(x, SPACES);
        y += strspn(y, SPACES);
        const int order = tolower((unsigned char)*x) - tolower((unsigned char)*y);
        if (order || !*x)
            return order;
    }
}

static int by_looks(const void *a, const void *b)
{
    const char *x = *(const char *const *)a, *y = *(const char *const *)b;
    const int order = compare_loosely(x, y);
    return order ? order : strcmp(x, y);
}

static fp_status warn_of_similar_labels(const class_entry *entries, size_t count,
                                        fp_context *context)
{
    const char **texts;
    FP_TRY(FP_ALLOC(context, texts, count));
    for (size_t i = 0; i < count; i++)
        texts[i] = text_of(&entries[i]);
    qsort(texts, count, sizeof *texts, by_looks);
    for (size_t i = 1; i < count; i++) {
        /* In data sets of handwriting, "a" and "A" are meant to differ. */
        const bool letters = strlen(texts[i - 1]) == 1 && strlen(texts[i]) == 1;
        if (!letters && compare_loosely(texts[i - 1], texts[i]) == 0)
            return fp_warn(
                context, FP_CODE(similar_labels),
                "\"%.60s\" and \"%.60s\" differ only in spaces or letter case, and count as "
                "two classes. If they are one, spell them alike.",
                texts[i - 1], texts[i]);
    }
    return FP_OK;
}

static fp_status sort_classes(fp_data_set *data, class_entry *entries, fp_context *context)
{
    bool all_integers = true;
    for (size_t i = 0; i < data->class_count; i++) {
        entries[i].found_as = (uint32_t)i;
        if (!entries[i].label.text)
            *fp_print_integer(entries[i].digits.text, entries[i].label.number) = '\0';
        all_integers &= is_integer(text_of(&entries[i]));
    }
    qsort(entries, data->class_count, sizeof *entries, all_integers ? by_value : by_bytes);
    FP_TRY(FP_ALLOC(context, data->classes, data->class_count));
    FP_TRY(FP_ALLOC(context, data->class_rows, data->class_count));
    for (size_t i = 0; i < data->class_count; i++) {
        if (i > 0 && by_bytes(&entries[i - 1], &entries[i]) == 0)
            return fp_fail(context, FP_INVALID, fp_at("class_counts"),
                           "has the label \"%.60s\" twice", text_of(&entries[i]));
        data->classes[i] = entries[i].label;
        data->class_rows[i] = entries[i].rows;
    }
    return all_integers ? FP_OK : warn_of_similar_labels(entries, data->class_count, context);
}

static fp_path place_of(const fp_class_counts *counts, size_t index)
{
    const char *key = counts->labels ? counts->labels[index].text : NULL;
    return key ? fp_at("class_counts/%.170s", fp_at_key(key).text)
               : fp_at("class_counts/%zu", index);
}

static fp_status read_counts(fp_data_set *data, const fp_class_counts *counts, fp_context *context)
{
    FP_TRY(fp_check_list(context, "class_counts", counts->rows, counts->count, 1, FP_MAX_CLIENTS));
    class_entry *entries;
    FP_TRY(FP_ALLOC(context, entries, counts->count));
    data->class_count = counts->count;
    for (size_t i = 0; i < counts->count; i++) {
        FP_TRY_IN(context, place_of(counts, i),
                  fp_check_count(context, "", counts->rows[i], 0, FP_MAX_INTEGER));
        entries[i].label =
            counts->labels ? counts->labels[i] : (fp_class_label){.number = (int64_t)i};
        entries[i].rows = counts->rows[i];
        data->rows += counts->rows[i];
        if (data->rows > FP_MAX_INTEGER)
            return fp_fail(context, FP_OVER_LIMIT, fp_at("class_counts"),
                           "adds up to more than %" PRId64 " rows, which is the limit",
                           FP_MAX_INTEGER);
    }
    return sort_classes(data, entries, context);
}

/* Text that a number would print as, such as "7" but not "07", becomes that number. */
static fp_class_label canonical(fp_class_label label)
{
    if (!label.text)
        return label;
    const char *digits = label.text + (label.text[0] == '-');
    const size_t count = strspn(digits, DIGITS);
    if (count == 0 || count > 18 || digits[count] || (digits[0] == '0' && label.text[1]))
        return label;
    return (fp_class_label){.number = strtoll(label.text, NULL, 10)};
}

/* A hash table from a label to the first row that has it. */
typedef struct label_index {
    const fp_class_label *labels;
    uint32_t *slots; /* a row plus 1, or 0 */
    size_t slot_count;
} label_index;

static uint32_t *find_label(const label_index *index, fp_class_label label)
{
    /* Salted by an address, so that no request can be made to collide. No result depends on it. */
    uint64_t hash = (uintptr_t)index->slots ^ (uint64_t)(label.text ? 0 : label.number);
    for (const char *at = label.text; at && *at; at++)
        hash = fp_splitmix64(&hash) ^ (unsigned char)*at;
    size_t slot = (size_t)((__uint128_t)fp_splitmix64(&hash) * index->slot_count >> 64);
    for (; index->slots[slot]; slot = slot + 1 == index->slot_count ? 0 : slot + 1) {
        const fp_class_label other = canonical(index->labels[index->slots[slot] - 1]);
        if (label.text ? other.text && strcmp(label.text, other.text) == 0
                       : !other.text && label.number == other.number)
            break;
    }
    return &index->slots[slot];
}

/* Numbers the classes in the order in which they first appear. */
static fp_status find_classes(uint32_t *class_of, fp_data_set *data, const fp_class_label *labels,
                              fp_context *context)
{
    const fp_arena before = context->arena;
    label_index index = {labels, NULL, 2 * (size_t)FP_MIN(data->rows, FP_MAX_CLIENTS + 1)};
    FP_TRY(FP_ALLOC(context, index.slots, index.slot_count));
    for (uint32_t row = 0; row < data->rows; row++) {
        uint32_t *slot = find_label(&index, canonical(labels[row]));
        if (!*slot) {
            *slot = row + 1;
            class_of[row] = (uint32_t)data->class_count++;
        }
        class_of[row] = class_of[*slot - 1];
        if (data->class_count > FP_MAX_CLIENTS)
            return fp_fail(context, FP_OVER_LIMIT, fp_at("labels"),
                           "has more than %d classes, which is the limit", FP_MAX_CLIENTS);
    }
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

static fp_status read_labels(fp_data_set *data, const fp_class_label *labels, size_t count,
                             fp_context *context)
{
    FP_TRY(fp_check_list(context, "labels", labels, count, 1, FP_MAX_CELLS));
    data->rows = (int64_t)count;
    uint32_t *class_of, *next_place;
    class_entry *entries;
    FP_TRY(FP_ALLOC(context, class_of, count));
    FP_TRY(find_classes(class_of, data, labels, context));
    FP_TRY(FP_ALLOC(context, entries, data->class_count));
    for (size_t row = 0; row < count; row++) {
        class_entry *entry = &entries[class_of[row]];
        /* Given both as a number and as text, a label is a number, whichever comes first. */
        if (entry->rows++ == 0 || !labels[row].text)
            entry->label = labels[row];
    }
    FP_TRY(sort_classes(data, entries, context));

    FP_TRY(FP_ALLOC(context, next_place, data->class_count));
    FP_TRY(FP_ALLOC(context, data->by_class, count));
    for (uint32_t class_id = 0, place = 0; class_id < data->class_count; class_id++) {
        next_place[entries[class_id].found_as] = place;
        place += (uint32_t)entries[class_id].rows;
    }
    for (uint32_t row = 0; row < count; row++)
        data->by_class[next_place[class_of[row]]++] = row;
    return FP_OK;
}

fp_status fp_read_data_set(fp_data_set *data, const fp_split_spec *spec, fp_context *context)
{
    *data = (fp_data_set){0};
    const int given = spec->has_rows + !!spec->class_counts.rows + !!spec->labels;
    if (given != 1)
        return fp_fail(context, FP_INVALID, fp_at(given && spec->labels ? "labels" : "rows"),
                       "%s: give one of \"rows\", \"class_counts\" and \"labels\"",
                       given ? "describes the data a second time" : "is required");
    if (spec->labels)
        return read_labels(data, spec->labels, spec->label_count, context);
    if (!spec->has_rows)
        return read_counts(data, &spec->class_counts, context);
    FP_TRY(fp_check_count(context, "rows", spec->rows, 0, FP_MAX_INTEGER));
    FP_TRY(FP_ALLOC(context, data->class_rows, 1));
    data->rows = data->class_rows[0] = spec->rows;
    data->class_count = 1;
    return FP_OK;
}
