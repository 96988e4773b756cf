/* Helps a user who typed a name that we do not know. */
#ifndef API_SUGGEST_H
#define API_SUGGEST_H

#include <stdbool.h>
#include <stddef.h>

/* Set `typed`, zero the rest, and offer each known name. */
typedef struct api_suggester {
    const char *typed;
    const char *nearest; /* NULL while none is near */
    size_t distance;
    char names[480]; /* all of them, with commas */
} api_suggester;

void api_offer_name(api_suggester *suggester, const char *name);

/* Equal but for letter case, and for "_" in place of "-". */
bool api_same_name(const char *a, const char *b);

#endif
