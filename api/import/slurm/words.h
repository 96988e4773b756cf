/* The words of a pasted listing, and what a paste puts between them. */
#ifndef API_SLURM_WORDS_H
#define API_SLURM_WORDS_H

#include <fedplan/context.h>

#include <ctype.h>
#include <string.h>

static inline bool starts_with(const char *text, const char *prefix)
{
    return text[0] == prefix[0] && strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool has_key(const char *word, const char *key)
{
    return starts_with(word, key) && word[strlen(key)] == '=';
}

/* A web page gives no-break spaces, and a Windows editor a byte-order mark. */
static inline size_t space_bytes(const char *at)
{
    if (*at == ' ' || *at == '\t')
        return 1;
    if (starts_with(at, "\xc2\xa0"))
        return 2;
    return starts_with(at, "\xef\xbb\xbf") ? 3 : 0;
}

static inline const char *skip_spaces(const char *at, size_t *count)
{
    for (*count = 0; space_bytes(at); ++*count)
        at += space_bytes(at);
    return at;
}

static inline bool ends_line(char letter)
{
    return letter == '\0' || letter == '\n' || letter == '\r';
}

static inline const char *end_of_word(const char *at)
{
    while (!ends_line(*at) && !space_bytes(at))
        at++;
    return at;
}

/* They are taken out whole, since grep puts them in the middle of a word. */
static inline fp_status drop_color_codes(const char **text, fp_context *context)
{
    if (!strchr(*text, '\033'))
        return FP_OK;
    char *plain;
    FP_TRY(FP_ALLOC(context, plain, strlen(*text) + 1));
    const char *at = *text;
    for (*text = plain; *at;) {
        if (starts_with(at, "\033[")) {
            at += 2 + strspn(at + 2, "0123456789;?");
            at += isalpha((unsigned char)*at) != 0;
        } else {
            *plain++ = *at++;
        }
    }
    return FP_OK;
}

#endif
