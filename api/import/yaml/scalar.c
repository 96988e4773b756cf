#include "scalar.h"

#include <errno.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_NUMBER_BYTES = 64
};

static bool is_among(const char *text, const char *const *words)
{
    for (; *words; words++) {
        if (text[0] == (*words)[0] && strcmp(text, *words) == 0)
            return true;
    }
    return false;
}

/* NULL if the text is no number. */
static json_t *number_of(const char *text)
{
    char digits[LONGEST_NUMBER_BYTES + 1];
    if (!strchr("+-.0123456789", text[0]) || strlen(text) > LONGEST_NUMBER_BYTES)
        return NULL;
    size_t count = 0;
    for (; *text; text++) {
        if (*text != '_')
            digits[count++] = *text;
    }
    digits[count] = '\0';

    char *end;
    errno = 0;
    const bool marked_octal = strncmp(digits, "0o", 2) == 0 && count > 2;
    const long long whole = marked_octal ? strtoll(digits + 2, &end, 8) : strtoll(digits, &end, 0);
    if (!*end && errno == 0)
        return json_integer(whole);
    if (strspn(digits, "+-.0123456789eE") < count)
        return NULL;
    const double real = strtod(digits, &end);
    return !*end && isfinite(real) ? json_real(real) : NULL;
}

json_t *api_yaml_plain_value(const char *text)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    static const char *const truths[] = {"true", "True", "TRUE", "yes", "Yes", "YES",
                                         "on",   "On",   "ON",   "y",   "Y",   NULL};
    static const char *const falsehoods[] = {"false", "False", "FALSE", "no", "No", "NO",
                                             "off",   "Off",   "OFF",   "n",  "N",  NULL};
    if (is_among(text, nulls))
        return json_null();
    if (is_among(text, truths))
        return json_true();
    if (is_among(text, falsehoods))
        return json_false();
    json_t *number = number_of(text);
    return number ? number : json_string_nocheck(text);
}
