#include "models.h"

#include <fedplan/context.h>

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A type's name rounds its memory up: a 1g.10gb lists 9,728 MiB, and a 1g.5gb 4,864. */
static const double bytes_per_named_gb = 0.95e9;

/* Reads a part such as "3g." and moves past it. 0 if there is none, and *at then stays. */
static double read_part(const char **at, const char *unit)
{
    const size_t digits = strspn(*at, "0123456789");
    if (digits == 0 || digits > 4 || strncasecmp(*at + digits, unit, strlen(unit)) != 0)
        return 0;
    const double count = (double)strtol(*at, NULL, 10);
    *at += digits + strlen(unit);
    *at += **at == '.' || **at == '_' || **at == '-';
    return count;
}

double api_mig_memory_bytes(const char *type)
{
    for (const char *start = type; start && *start; start++) {
        if (start > type && isalnum((unsigned char)start[-1]))
            continue;
        const char *at = start;
        /* A "1c.3g.40gb" is one of three parts that share the memory of a 3g.40gb. */
        const double own_parts = read_part(&at, "c");
        const double parts = read_part(&at, "g");
        const double gb = parts > 0 ? read_part(&at, "gb") : 0;
        if (gb > 0)
            return floor(gb * bytes_per_named_gb *
                         (own_parts > 0 ? fmin(own_parts / parts, 1) : 1));
    }
    return 0;
}

bool api_has_unified_memory(const char *model)
{
    static const char *const chips[] = {"GB10", "Orin", "Thor", "Xavier", "Tegra"};
    for (size_t i = 0; model && i < FP_COUNT_OF(chips); i++) {
        const char *found = strcasestr(model, chips[i]);
        if (found && !isalnum((unsigned char)found[strlen(chips[i])]))
            return true;
    }
    return false;
}
