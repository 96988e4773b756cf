/* The words of a pasted listing. */
#ifndef API_SLURM_WORDS_H
#define API_SLURM_WORDS_H

#include "import/text.h"

static inline bool has_key(const char *word, const char *key)
{
    return api_starts_with(word, key) && word[strlen(key)] == '=';
}

static inline const char *skip_spaces(const char *at, size_t *count)
{
    for (*count = 0; api_space_bytes(at); ++*count)
        at += api_space_bytes(at);
    return at;
}

static inline bool ends_line(char letter)
{
    return letter == '\0' || letter == '\n' || letter == '\r';
}

static inline const char *end_of_word(const char *at)
{
    while (!ends_line(*at) && !api_space_bytes(at))
        at++;
    return at;
}

#endif
