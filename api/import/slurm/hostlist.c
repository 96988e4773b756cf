#include "hostlist.h"

#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";

/*
 * Whether the number that `name` starts with is in `ranges`, such as "01-16,20]". A range pads its
 * numbers to the width of its first.
 */
static bool ranges_have(const char *ranges, const char *name)
{
    const size_t width = strspn(name, digits);
    const unsigned long long number = strtoull(name, NULL, 10);
    for (const char *at = ranges; strspn(at, digits) > 0;) {
        const size_t least_width = strspn(at, digits);
        char *end;
        const unsigned long long first = strtoull(at, &end, 10);
        const unsigned long long last = *end == '-' ? strtoull(end + 1, &end, 10) : first;
        const bool padded_alike = width == least_width || (width > least_width && name[0] != '0');
        if (padded_alike && first <= number && number <= last)
            return true;
        at = end + (*end == ',');
    }
    return false;
}

/* Compares the name with the entry at *hostlist, and moves on to the next entry. */
static bool entry_has(const char **hostlist, const char *name)
{
    bool matches = true;
    const char *at = *hostlist;
    while (*at && *at != ',') {
        if (*at == '[') {
            matches = matches && ranges_have(at + 1, name);
            name += matches ? strspn(name, digits) : 0;
            at += strcspn(at, "]");
            at += *at == ']';
        } else {
            matches = matches && *at == *name++;
            at++;
        }
    }
    *hostlist = at + (*at == ',');
    return matches && *name == '\0';
}

fp_status api_hostlist_has(bool *has, const char *hostlist, const char *name, fp_context *context)
{
    FP_TRY(fp_spend(context, (int64_t)(strlen(hostlist) * (2 + strlen(name) / 4))));
    *has = strcmp(hostlist, "ALL") == 0;
    while (*hostlist && !*has) {
        FP_TRY(fp_check_stop(context));
        *has = entry_has(&hostlist, name);
    }
    return FP_OK;
}
