/*
 * From a label for each row to classes. Each row first gets a key, a small number that is the same
 * for equal labels. Numbers that lie close together are their own keys, which takes no memory for
 * each row. Other labels get theirs from a hash table.
 */
#include "base/stop.h"
#include "split_state.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_DIGITS = 18, /* of text that counts as a number */
    FEW_KEYS = 1024,
    ROWS_PER_PAGE = 1024,
};

static fp_class_label label_of(const fp_split_spec *spec, size_t row)
{
    return spec->labels ? spec->labels[row] : (fp_class_label){.number = spec->label_numbers[row]};
}

/* Text that a number would print as, such as "7" but not "07", becomes that number. */
static fp_class_label canonical(fp_class_label label)
{
    if (!label.text)
        return label;
    const char *digits = label.text + (label.text[0] == '-');
    size_t count = 0;
    while (count < MOST_DIGITS && digits[count] >= '0' && digits[count] <= '9')
        count++;
    if (count == 0 || digits[count] || (digits[0] == '0' && label.text[1]))
        return label;
    return (fp_class_label){.number = strtoll(label.text, NULL, 10)};
}

/* A hash table from a label to the first row that has it. */
typedef struct label_index {
    const fp_split_spec *spec;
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
        const fp_class_label other = canonical(label_of(index->spec, index->slots[slot] - 1));
        if (label.text ? other.text && strcmp(label.text, other.text) == 0
                       : !other.text && label.number == other.number)
            break;
    }
    return &index->slots[slot];
}

static fp_status check_class_count(size_t count, fp_context *context)
{
    if (count <= FP_MAX_CLIENTS)
        return FP_OK;
    return fp_fail(
        context, FP_OVER_LIMIT, fp_at("labels"),
        "has more than %d classes, which is the limit: for a continuous target, give \"bins\"",
        FP_MAX_CLIENTS);
}

/* Numbers the labels in the order in which they first appear. */
static fp_status hash_labels(fp_row_keys *found, const fp_split_spec *spec, fp_context *context)
{
    int32_t *keys;
    FP_TRY(FP_ALLOC(context, keys, spec->label_count));
    *found = (fp_row_keys){.keys = keys};
    const fp_arena before = context->arena;
    label_index index = {spec, NULL, 2 * FP_MIN(spec->label_count, FP_MAX_CLIENTS + 1)};
    FP_TRY(FP_ALLOC(context, index.slots, index.slot_count));
    for (uint32_t row = 0; row < spec->label_count; row++) {
        FP_TRY(fp_check_stop(context));
        const fp_class_label label = label_of(spec, row);
        FP_TRY_IN(context, fp_at("labels/%u", row), fp_check_label(label, context));
        uint32_t *slot = find_label(&index, canonical(label));
        if (!*slot) {
            *slot = row + 1;
            keys[row] = (int32_t)found->key_count++;
            FP_TRY(check_class_count(found->key_count, context));
        }
        keys[row] = keys[*slot - 1];
    }
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}

/* False if the numbers lie too far apart for a table with an entry for each value between. */
static bool use_numbers_as_keys(fp_row_keys *found, const int32_t *numbers, size_t count)
{
    /* Most labels run from 0 to a few hundred, which their bits show sooner than comparisons. */
    uint32_t bits = 0;
    for (size_t row = 0; row < count; row++)
        bits |= (uint32_t)numbers[row];
    *found = (fp_row_keys){.keys = numbers, .key_count = (size_t)bits + 1};
    if (bits < FEW_KEYS)
        return true;
    int32_t least = numbers[0], most = numbers[0];
    for (size_t row = 0; row < count; row++) {
        least = FP_MIN(least, numbers[row]);
        most = FP_MAX(most, numbers[row]);
    }
    *found = (fp_row_keys){
        .keys = numbers, .least_key = least, .key_count = (size_t)((int64_t)most - least + 1)};
    return found->key_count <= count + FEW_KEYS;
}

/* Given both as a number and as text, a label is a number, whichever comes first. */
static fp_status name_hashed_classes(fp_class_label *classes, const fp_row_keys *found,
                                     const fp_split_spec *spec, const fp_context *context)
{
    int32_t next_key = 0;
    for (size_t row = 0; row < spec->label_count; row++) {
        FP_TRY(fp_check_stop_at(context, row));
        const fp_class_label label = label_of(spec, row);
        const int32_t key = found->keys[row];
        if (key == next_key || !label.text)
            classes[key] = label;
        if (key == next_key)
            next_key++;
    }
    return FP_OK;
}

static fp_status count_keys(uint32_t *key_rows, fp_row_keys found, size_t rows,
                            const fp_context *context)
{
    for (size_t first = 0; first < rows; first += FP_PASSES_PER_STOP_CHECK) {
        FP_TRY(fp_check_stop(context));
        const size_t end = FP_MIN(first + FP_PASSES_PER_STOP_CHECK, rows);
        for (size_t row = first; row < end; row++)
            key_rows[found.keys[row] - found.least_key]++;
    }
    return FP_OK;
}

fp_status fp_read_labels(fp_data_set *data, const fp_split_spec *spec, fp_context *context)
{
    const size_t rows = spec->label_count;
    data->rows = (int64_t)rows;
    fp_row_keys *found = &data->row_keys;
    const bool hashed = spec->labels || !use_numbers_as_keys(found, spec->label_numbers, rows);
    if (hashed)
        FP_TRY(hash_labels(found, spec, context));
    uint32_t *key_rows;
    FP_TRY(FP_ALLOC(context, key_rows, found->key_count));
    FP_TRY(count_keys(key_rows, *found, rows, context));

    for (size_t key = 0; key < found->key_count; key++)
        data->class_count += key_rows[key] > 0;
    FP_TRY(check_class_count(data->class_count, context));
    fp_class_label *classes;
    FP_TRY(FP_ALLOC(context, classes, data->class_count));
    FP_TRY(FP_ALLOC(context, data->class_rows, data->class_count));
    FP_TRY(FP_ALLOC(context, found->class_keys, data->class_count));
    if (hashed) {
        FP_TRY(name_hashed_classes(classes, found, spec, context));
        FP_TRY_IN(context, fp_at("labels"),
                  fp_sort_classes(data, found->class_keys, classes, context));
    } else {
        data->classes = classes;
        for (uint32_t key = 0, class_id = 0; key < found->key_count; key++) {
            if (key_rows[key] == 0)
                continue;
            classes[class_id].number = (int64_t)found->least_key + key;
            found->class_keys[class_id++] = key;
        }
    }
    for (size_t class_id = 0; class_id < data->class_count; class_id++)
        data->class_rows[class_id] = key_rows[found->class_keys[class_id]];
    return FP_OK;
}

fp_status fp_list_rows_by_class(uint32_t *rows, const fp_data_set *data, fp_context *context)
{
    const fp_arena before = context->arena;
    const fp_row_keys found = data->row_keys;
    uint32_t *places;
    FP_TRY(FP_ALLOC(context, places, found.key_count));
    for (uint32_t class_id = 0, place = 0; class_id < data->class_count; class_id++) {
        places[found.class_keys[class_id]] = place;
        place += (uint32_t)data->class_rows[class_id];
    }
    /* Touching fresh pages is slow. Once that is done, the scatter need seldom look at the flag. */
    const size_t count = (size_t)data->rows;
    for (size_t at = 0; at < count; at += ROWS_PER_PAGE) {
        FP_TRY(fp_check_stop(context));
        rows[at] = 0;
    }
    for (size_t first = 0; first < count; first += FP_PASSES_PER_STOP_CHECK) {
        FP_TRY(fp_check_stop(context));
        const size_t end = FP_MIN(first + FP_PASSES_PER_STOP_CHECK, count);
        for (size_t row = first; row < end; row++)
            rows[places[found.keys[row] - found.least_key]++] = (uint32_t)row;
    }
    fp_arena_rewind(&context->arena, &before);
    return FP_OK;
}
