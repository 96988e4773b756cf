#include "suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_NAME = 40
};

static int fold(char letter)
{
    return letter == '_' ? '-' : tolower((unsigned char)letter);
}

bool api_same_name(const char *a, const char *b)
{
    for (; *a && fold(*a) == fold(*b); a++)
        b++;
    return *a == *b;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Edits from one to the other. Swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t a_bytes = strnlen(a, LONGEST_NAME);
    const size_t b_bytes = strnlen(b, LONGEST_NAME);
    size_t edits[LONGEST_NAME + 1][LONGEST_NAME + 1] = {0};
    for (size_t i = 0; i <= a_bytes; i++) {
        for (size_t j = 0; j <= b_bytes; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            edits[i][j] = least(edits[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1])),
                                1 + least(edits[i - 1][j], edits[i][j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                edits[i][j] = least(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[a_bytes][b_bytes];
}

void api_offer_name(api_suggester *suggester, const char *name)
{
    const size_t used_bytes = strlen(suggester->names);
    snprintf(suggester->names + used_bytes, sizeof suggester->names - used_bytes, "%s%s",
             used_bytes ? ", " : "", name);

    const char *typed = suggester->typed;
    size_t distance = edit_distance(typed, name);
    /* "cpus" for num_cpus is a shorter way off than its count of edits says. */
    if (strlen(typed) >= 3 && (strcasestr(name, typed) || strcasestr(typed, name)))
        distance = least(distance, 2);
    const bool near = distance <= 2 || 2 * distance <= strlen(name);
    if (near && (!suggester->nearest || distance < suggester->distance)) {
        suggester->nearest = name;
        suggester->distance = distance;
    }
}
