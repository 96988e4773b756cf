#include <fedplan/quantity.h>

#include "numbers.h"
#include "real_text.h"

#include <fedplan/decimal.h>
#include <fedplan/limits.h>

#include <stdlib.h>
#include <string.h>

#define MAX_DIGITS 64
#define MAX_EXPONENT 9999 /* far outside a double's range, and far inside an int's */

/* digits * 10^exponent * 2^shift. With no decimal point, strtod reads it alike in each locale. */
typedef struct quantity {
    char digits[MAX_DIGITS + FP_NUMBER_BYTES + 2];
    size_t digit_count;
    int exponent;
    int shift;
} quantity;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c, char lower)
{
    return c == lower || c == lower - 'a' + 'A';
}

/* Also the no-break space, which a size copied from a web page has before its unit. */
static const char *skip_spaces(const char *at)
{
    for (;; at++) {
        if (at[0] == '\xc2' && at[1] == '\xa0')
            at++;
        else if (*at != ' ' && (*at < '\t' || *at > '\r'))
            return at;
    }
}

/* Each reader returns where it stopped. */
static const char *read_digits(quantity *read, const char *at)
{
    for (bool after_point = false; read->digit_count < MAX_DIGITS; at++) {
        if (is_digit(*at)) {
            read->digits[read->digit_count++] = *at;
            read->exponent -= after_point;
        } else if (*at == '.' && !after_point) {
            after_point = true;
        } else {
            break;
        }
    }
    return at;
}

static const char *read_exponent(quantity *read, const char *start)
{
    if (!is_letter(*start, 'e'))
        return start;
    const char *at = start + 1 + (start[1] == '+' || start[1] == '-');
    if (!is_digit(*at))
        return start;
    int exponent = 0;
    for (; is_digit(*at); at++)
        exponent = FP_MIN(exponent * 10 + (*at - '0'), MAX_EXPONENT);
    read->exponent += start[1] == '-' ? -exponent : exponent;
    return at;
}

static const char *read_unit(quantity *read, const char *at)
{
    static const char small[] = "mun";
    static const char large[] = "kmgtpe";
    const bool stands_alone = at[0] && !is_letter(at[1], 'i') && !is_letter(at[1], 'b');
    for (int i = 0; stands_alone && small[i]; i++) {
        if (*at == small[i]) {
            read->exponent -= 3 * (i + 1);
            return at + 1;
        }
    }
    for (int i = 0; large[i]; i++) {
        if (!is_letter(*at, large[i]))
            continue;
        const bool binary = is_letter(at[1], 'i');
        read->shift = binary ? 10 * (i + 1) : 0;
        read->exponent += binary ? 0 : 3 * (i + 1);
        at += 1 + binary;
        break;
    }
    return at + is_letter(*at, 'b');
}

static double value_of(quantity *read)
{
    read->digits[read->digit_count] = 'e';
    *fp_print_integer(read->digits + read->digit_count + 1, read->exponent) = '\0';
    return strtod(read->digits, NULL) * (double)(INT64_C(1) << read->shift);
}

static fp_status refuse_text(const char *text, fp_context *context)
{
    const char *remedy = "write a number, with or without a unit, such as 500m, 3.5Gi or 40GB";
    if (strchr(text, ','))
        remedy = "write one amount, with a point for decimals and no comma";
    else if (strchr(text, '%'))
        remedy = "only a reserve takes a percentage, so write an amount such as 0.25 or 3.5Gi";
    return fp_fail(context, FP_INVALID, FP_HERE, "cannot be \"%.60s\": %s", text, remedy);
}

fp_status fp_parse_amount(double *amount, const char *text, fp_context *context)
{
    if (!text)
        return fp_fail(context, FP_INVALID, FP_HERE, "is NULL");
    quantity read = {0};
    const char *at = skip_spaces(text);
    const bool negative = *at == '-';
    at = read_digits(&read, at + (negative || *at == '+'));
    at = read_unit(&read, skip_spaces(read_exponent(&read, at)));
    if (read.digit_count == 0 || *skip_spaces(at) != '\0')
        return refuse_text(text, context);

    const double value = value_of(&read);
    if (negative && value > 0)
        return fp_fail(context, FP_INVALID, FP_HERE, "must be at least 0, not %.60s", text);
    if (value > FP_MAX_AMOUNT)
        return fp_fail(context, FP_OVER_LIMIT, FP_HERE, "is %.60s, and the limit is 8Ei", text);
    *amount = value;
    return FP_OK;
}

bool fp_read_real(double *value, const char *text)
{
    quantity read = {0};
    const char *at = skip_spaces(text);
    const bool negative = *at == '-';
    at = read_exponent(&read, read_digits(&read, at + (negative || *at == '+')));
    if (read.digit_count == 0 || *skip_spaces(at) != '\0')
        return false;
    *value = negative ? -value_of(&read) : value_of(&read);
    return isfinite(*value);
}

fp_status fp_parse_percent(double *percent, const char *text, fp_context *context)
{
    if (!text)
        return fp_fail(context, FP_INVALID, FP_HERE, "is NULL");
    quantity read = {0};
    const char *at = skip_spaces(read_digits(&read, skip_spaces(text)));
    if (read.digit_count == 0 || *at != '%' || *skip_spaces(at + 1) != '\0' ||
        value_of(&read) > 100)
        return fp_fail(context, FP_INVALID, FP_HERE,
                       "cannot be \"%.60s\": write a percentage from 0%% to 100%%, such as 12.5%%",
                       text);
    *percent = value_of(&read);
    return FP_OK;
}
