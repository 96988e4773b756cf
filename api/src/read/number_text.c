/*
 * Counts a list's commas, allocates its array, and reads each entry by the quickest of three ways:
 * a list of single digits all at once, a short whole number as one word, and any other on its own.
 */
#include "number_text.h"

#include "number_value.h"

#include <fedplan/limits.h>

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "digits are read a word at a time");

enum {
    BLOCK_BYTES = 64, /* a word has a bit for each */
    DIGITS_PER_STOP_CHECK = 1 << 18,
};

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

static uint64_t load_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

/*
 * The usual entry: an optional space and up to eight digits. It reads nine bytes, and no branch
 * depends on how many of them are digits. False for any other entry.
 */
static inline bool read_short_entry(uint32_t *value, const char *at, const char *comma)
{
    at += *at == ' ';
    const size_t count = (size_t)(comma - at);
    if (count - 1 >= sizeof(uint64_t))
        return false;
    /* Each byte becomes a digit's value, with zeros in front. */
    uint64_t word = (load_word(at) ^ EACH_BYTE('0')) << (64 - 8 * count);
    const uint64_t above_nine = (word | (word + EACH_BYTE(0x80 - 10))) & EACH_BYTE(0x80);
    /* Joins neighbours: digits into pairs, pairs into fours, and those into the number. */
    word = (word * (1 + (10 << 8)) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * (1 + (100 << 16)) >> 16) & UINT64_C(0x0000ffff0000ffff);
    *value = (uint32_t)(word * (1 + (UINT64_C(10000) << 32)) >> 32);
    /* A smaller number had a zero in front, which JSON forbids. */
    static const uint32_t least[] = {0, 0, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    return !above_nine && *value >= least[count];
}

static inline void store_whole(const api_numbers *numbers, size_t index, int64_t value)
{
    if (numbers->type == API_NUMBERS_INT32)
        ((int32_t *)numbers->items)[index] = (int32_t)value;
    else if (numbers->type == API_NUMBERS_INT64)
        ((int64_t *)numbers->items)[index] = value;
    else
        ((double *)numbers->items)[index] = (double)value;
}

static bool store(const api_numbers *numbers, size_t index, double value)
{
    if (numbers->type == API_NUMBERS_DOUBLE) {
        ((double *)numbers->items)[index] = value;
        return true;
    }
    const double most = numbers->type == API_NUMBERS_INT32 ? INT32_MAX : (double)FP_MAX_INTEGER;
    if (fabs(value) > most || (double)(int64_t)value != value)
        return false;
    store_whole(numbers, index, (int64_t)value);
    return true;
}

/* Any entry, with its spaces. `end` is its comma, or the "]". */
static bool read_entry(const api_numbers *numbers, size_t index, const char *at, const char *end)
{
    double value;
    at = api_read_number(&value, api_skip_spaces(at, end));
    return at && api_skip_spaces(at, end) == end && store(numbers, index, value);
}

/* Bit i is set if block[i] is a comma. */
static inline uint64_t find_commas(const char *block)
{
    uint64_t commas = 0;
    for (int i = 0; i < BLOCK_BYTES; i += 8) {
        const uint64_t word = load_word(block + i) ^ EACH_BYTE(',');
        const uint64_t zeros =
            ~(word | ((word & EACH_BYTE(0x7f)) + EACH_BYTE(0x7f))) & EACH_BYTE(0x80);
        /* The product gathers the top bit of each byte into the top byte. */
        commas |= (zeros * UINT64_C(0x0002040810204081) >> 56) << i;
    }
    return commas;
}

/*
 * Finds a block's commas before it reads the entries between them. No entry then waits for the one
 * before it, so the CPU works on several at once.
 */
static bool read_entries(const api_numbers *numbers, const char *at, const char *close,
                         const fp_context *context)
{
    const api_numbers list = *numbers; /* a copy stays in registers */
    size_t index = 0;
    for (const char *block = at; close - block > BLOCK_BYTES + 8; block += BLOCK_BYTES) {
        if (fp_check_stop(context) != FP_OK)
            return false;
        for (uint64_t commas = find_commas(block); commas; commas &= commas - 1, index++) {
            const char *comma = block + __builtin_ctzll(commas);
            uint32_t value;
            if (read_short_entry(&value, at, comma))
                store_whole(&list, index, value);
            else if (!read_entry(numbers, index, at, comma))
                return false;
            at = comma + 1;
        }
    }
    for (const char *comma; (comma = memchr(at, ',', (size_t)(close - at))); at = comma + 1) {
        if (!read_entry(numbers, index++, at, comma))
            return false;
    }
    return read_entry(numbers, index, at, close);
}

/* False unless each entry is one digit and its separator, in `stride` bytes. It is vectorised. */
static inline bool read_digits(int32_t *restrict items, size_t count, const char *restrict text,
                               size_t stride)
{
    uint8_t faults = 0;
    for (size_t i = 0; i < count; i++) {
        const char *entry = text + i * stride;
        faults |= (uint8_t)(!api_is_digit(entry[0]) | (entry[1] != ',') |
                            (stride > 2 && entry[2] != ' '));
        items[i] = entry[0] - '0';
    }
    return !faults;
}

/* The labels of up to ten classes, as "1,2" or "1, 2". The size of the text gives them away. */
static bool read_if_all_digits(const api_numbers *numbers, const char *text, const char *close,
                               const fp_context *context)
{
    const size_t bytes = (size_t)(close - text), commas = numbers->count - 1;
    const size_t stride = bytes == 2 * commas + 1 ? 2 : 3;
    if (numbers->type != API_NUMBERS_INT32 || bytes != stride * commas + 1)
        return false;
    int32_t *items = numbers->items;
    for (size_t done = 0; done < commas; done += DIGITS_PER_STOP_CHECK) {
        const size_t count =
            commas - done < DIGITS_PER_STOP_CHECK ? commas - done : DIGITS_PER_STOP_CHECK;
        const bool read = stride == 2 ? read_digits(items + done, count, text + 2 * done, 2)
                                      : read_digits(items + done, count, text + 3 * done, 3);
        if (!read || fp_check_stop(context) != FP_OK)
            return false;
    }
    items[commas] = close[-1] - '0';
    return api_is_digit(close[-1]);
}

static size_t count_commas(const char *at, const char *end)
{
    enum {
        RUN_BYTES = 240
    };
    size_t count = 0;
    /* A count of one byte for each run lets the compiler compare many bytes at once. */
    for (; end - at >= RUN_BYTES; at += RUN_BYTES) {
        uint8_t in_run = 0;
        for (size_t i = 0; i < RUN_BYTES; i++)
            in_run = (uint8_t)(in_run + (at[i] == ','));
        count += in_run;
    }
    for (; at < end; at++)
        count += *at == ',';
    return count;
}

bool api_read_numbers(api_numbers *numbers, const char *text, const char *close,
                      fp_context *context)
{
    const fp_arena before = context->arena;
    const size_t item_bytes = numbers->type == API_NUMBERS_INT32 ? sizeof(int32_t) : sizeof(double);
    numbers->count = count_commas(text, close) + 1;
    numbers->items = fp_arena_bytes(&context->arena, numbers->count * item_bytes);
    if (numbers->items && (read_if_all_digits(numbers, text, close, context) ||
                           read_entries(numbers, text, close, context)))
        return true;
    fp_arena_rewind(&context->arena, &before);
    return false;
}
