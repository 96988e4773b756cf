#include <fedplan/duration.h>

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define SECOND_MS 1e3
#define MINUTE_MS 6e4
#define HOUR_MS 3.6e6
#define DAY_MS 8.64e7
#define EXAMPLES "such as 250ms, 2s, 1.5 min, 1h30m or 2d"

enum {
    MOST_DURATION_BYTES = 100
};

/* By falling length, which is the order in which they may be written. */
static const struct unit {
    double ms;
    const char *names[7];
} units[] = {
    {7 * DAY_MS, {"w", "week", "weeks"}},
    {DAY_MS, {"d", "day", "days"}},
    {HOUR_MS, {"h", "hr", "hrs", "hour", "hours"}},
    {MINUTE_MS, {"m", "min", "mins", "minute", "minutes"}},
    {SECOND_MS, {"s", "sec", "secs", "second", "seconds"}},
    {1, {"ms", "msec", "millis", "millisecond", "milliseconds"}},
    {1e-3, {"us", "\u00b5s", "\u03bcs"}},
};

/* Documents and spreadsheets put a no-break space between a number and its unit. */
static const char *skip_spaces(const char *text)
{
    for (;;) {
        text += strspn(text, " \t\r\n");
        if (strncmp(text, "\u00a0", 2) == 0)
            text += 2;
        else if (strncmp(text, "\u202f", 3) == 0)
            text += 3;
        else
            return text;
    }
}

/* The number is digits / scale. They stay apart so that 1.1 s is exactly 1100 ms. */
static bool read_number(double *digits, double *scale, const char **text)
{
    bool has_digit = false, has_point = false;
    *digits = 0;
    *scale = 1;
    for (;; (*text)++) {
        if (**text == '.' && !has_point) {
            has_point = true;
        } else if (**text >= '0' && **text <= '9') {
            has_digit = true;
            *digits = *digits * 10 + (**text - '0');
            *scale *= has_point ? 10 : 1;
        } else {
            return has_digit;
        }
    }
}

/* The unit with the longest name that starts the text, or NULL. */
static const struct unit *read_unit(const char **text)
{
    const struct unit *found = NULL;
    size_t found_bytes = 0;
    for (const struct unit *unit = units; unit < units + FP_COUNT_OF(units); unit++) {
        for (const char *const *name = unit->names; *name; name++) {
            if (strlen(*name) > found_bytes && strncasecmp(*text, *name, strlen(*name)) == 0) {
                found = unit;
                found_bytes = strlen(*name);
            }
        }
    }
    *text += found_bytes;
    return found;
}

static fp_status refuse(const char *text, fp_context *context)
{
    const char *advice = "give a number of milliseconds, or text " EXAMPLES;
    if (strchr(text, ':'))
        advice = "4:00 could be 4 hours or 4 minutes, so write the units, as in 4h or 1h30m";
    else if (strchr(text, ','))
        advice = "write a decimal point as \".\", and no commas, as in 1.5 min or 1500ms";
    else if (*text && !text[strspn(text, "0123456789. ")])
        advice = "add a unit, or leave out the quotes if it is milliseconds";
    return fp_fail(context, FP_INVALID, FP_HERE, "cannot read \"%.60s\" as a time: %s", text,
                   advice);
}

fp_status fp_parse_duration(double *duration_ms, const char *text, fp_context *context)
{
    if (strnlen(text, MOST_DURATION_BYTES + 1) > MOST_DURATION_BYTES)
        return refuse(text, context);
    double total_ms = 0;
    const struct unit *last = NULL;
    const char *at = skip_spaces(text);
    do {
        double digits, scale;
        if (!read_number(&digits, &scale, &at))
            return refuse(text, context);
        at = skip_spaces(at);
        const struct unit *unit = read_unit(&at);
        if (!unit || (last && unit <= last))
            return refuse(text, context);
        total_ms += digits * unit->ms / scale;
        last = unit;
        at = skip_spaces(at);
    } while (*at);
    *duration_ms = total_ms;
    return FP_OK;
}

/* `smalls` is the whole time in the small unit. */
static fp_number_text show_pair(double smalls, double smalls_per_large, const char *large,
                                const char *small)
{
    fp_number_text shown;
    const double larges = floor(smalls / smalls_per_large), rest = fmod(smalls, smalls_per_large);
    if (rest == 0 || larges >= 1e6)
        snprintf(shown.text, sizeof shown.text, "%.15g %s", larges, large);
    else
        snprintf(shown.text, sizeof shown.text, "%.0f %s %.0f %s", larges, large, rest, small);
    return shown;
}

fp_number_text fp_show_duration(double duration_ms)
{
    const double seconds = round(duration_ms / SECOND_MS), minutes = round(duration_ms / MINUTE_MS);
    if (minutes >= 48 * 60)
        return show_pair(round(duration_ms / HOUR_MS), 24, "d", "h");
    if (seconds >= 60 * 60)
        return show_pair(minutes, 60, "h", "min");
    if (seconds >= 60)
        return show_pair(seconds, 60, "min", "s");
    fp_number_text shown;
    if (round(duration_ms) >= SECOND_MS)
        snprintf(shown.text, sizeof shown.text, "%g s", round(duration_ms / 100) / 10);
    else
        snprintf(shown.text, sizeof shown.text, "%.3g ms", duration_ms);
    return shown;
}
