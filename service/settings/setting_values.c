#include "setting_values.h"

#include "settings.h"

#include <fedplan/quantity.h>

#include <ctype.h>
#include <errno.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

#define refuse(...) fp_fail(context, FP_INVALID, FP_HERE, __VA_ARGS__)

enum {
    MAX_TOKEN_BYTES = 4096
};

fp_status read_text(void *member, const char *text, fp_context *context)
{
    return fp_format(member, context, "%s", text);
}

static bool is_whole(unsigned *value, const char *text, unsigned least, unsigned most)
{
    char *end;
    const long number = strtol(text, &end, 10);
    *value = (unsigned)number;
    return end != text && !*end && number >= least && number <= most;
}

fp_status read_port(void *member, const char *text, fp_context *context)
{
    return is_whole(member, text, 0, 65535) ? FP_OK
                                            : refuse("must be from 0 to 65535, not \"%s\"", text);
}

fp_status read_count(void *member, const char *text, fp_context *context)
{
    return is_whole(member, text, 1, 1000000)
               ? FP_OK
               : refuse("must be a whole number from 1 to 1000000, not \"%s\"", text);
}

fp_status read_size_bytes(void *member, const char *text, fp_context *context)
{
    double bytes;
    if (fp_parse_amount(&bytes, text, context) != FP_OK || bytes < 1 || bytes > 0x1p50)
        return refuse("must be a size such as 512Mi or 2Gi, not \"%s\"", text);
    *(size_t *)member = (size_t)bytes;
    return FP_OK;
}

fp_status read_duration_us(void *member, const char *text, fp_context *context)
{
    static const struct {
        const char *name;
        double us;
    } units[] = {{"", 1e6}, {"s", 1e6}, {"ms", 1e3}, {"m", 60e6}, {"h", 3600e6}};
    char *unit;
    const double number = strtod(text, &unit);
    for (size_t i = 0; i < FP_COUNT_OF(units) && unit != text; i++) {
        const double us = number * units[i].us;
        if (strcmp(unit, units[i].name) == 0 && us >= 0 && us <= 24 * 3600e6) {
            *(int64_t *)member = (int64_t)us;
            return FP_OK;
        }
    }
    return refuse("must be a time of up to a day, such as 30, 500ms or 2m, not \"%s\"", text);
}

fp_status read_timeout_us(void *member, const char *text, fp_context *context)
{
    FP_TRY(read_duration_us(member, text, context));
    return *(int64_t *)member > 0 ? FP_OK : refuse("must be above 0");
}

fp_status read_token(void *member, const char *text, fp_context *context)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    text += strspn(text, " \t\r\n");
    size_t bytes = strlen(text);
    while (bytes > 0 && isspace((unsigned char)text[bytes - 1]))
        bytes--;
    if (bytes == 0)
        return refuse("is empty: give a token, or leave it out to serve without one");
    for (size_t i = 0; i < bytes; i++) {
        if (!isprint((unsigned char)text[i]) || i == MAX_TOKEN_BYTES)
            return refuse("must be one line of at most %d ASCII characters", MAX_TOKEN_BYTES);
    }
    return fp_format(member, context, "%.*s", (int)bytes, text);
}

fp_status read_token_file(void *member, const char *text, fp_context *context)
{
    FILE *file = fopen(text, "r");
    if (!file) {
        const int reason = errno;
        const char *copies = getenv("CREDENTIALS_DIRECTORY");
        if (reason == EACCES && copies)
            return refuse("cannot open %s as the service's user: put the token in "
                          "/etc/fedplan/token, and name systemd's copy of it, %s/token",
                          text, copies);
        return refuse("cannot open %s: %s", text, strerror(reason));
    }
    char token[2 * MAX_TOKEN_BYTES];
    token[fread(token, 1, sizeof token - 1, file)] = '\0';
    fclose(file);
    return read_token(member, token, context);
}

static fp_status add_origin(const origin **list, const char *text, size_t bytes,
                            fp_context *context)
{
    origin *added;
    FP_TRY(FP_ALLOC(context, added, 1));
    /* An address bar shows a closing slash, and a browser's Origin header has none. */
    FP_TRY(fp_format(&added->name, context, "%.*s", (int)(bytes - (text[bytes - 1] == '/')), text));
    const char *scheme_end = strstr(added->name, "://");
    if (strcmp(added->name, "*") != 0 && (!scheme_end || strpbrk(scheme_end + 3, "/*?#")))
        return refuse("takes * or origins with no path, such as https://dash.example.org, not "
                      "\"%s\"",
                      added->name);
    added->next = *list;
    *list = added;
    return FP_OK;
}

fp_status read_origins(void *member, const char *text, fp_context *context)
{
    for (text += strspn(text, ", "); *text; text += strspn(text, ", ")) {
        const size_t bytes = strcspn(text, ", ");
        FP_TRY(add_origin(member, text, bytes, context));
        text += bytes;
    }
    return FP_OK;
}

/* Ends `text` at `mark`, and returns what came after it. */
static char *cut_at(char *mark)
{
    if (!mark)
        return NULL;
    *mark = '\0';
    return mark + 1;
}

static void split_credentials(redis_address *address, char *text)
{
    char *password = cut_at(strchr(text, ':'));
    MHD_http_unescape(text);
    if (password)
        MHD_http_unescape(password);
    address->user = password && *text ? text : NULL;
    address->password = password ? password : text;
}

static bool split_redis_url(redis_address *address, char *text)
{
    char *host = cut_at(strrchr(text, '@'));
    if (host)
        split_credentials(address, text);
    else
        host = text;
    const char *database = cut_at(strchr(host, '/'));
    char *after_host = *host == '[' ? cut_at(strchr(++host, ']')) : host;
    const char *port = after_host ? cut_at(strchr(after_host, ':')) : "";
    address->host = host;
    return *host && is_whole(&address->port, port ? port : "6379", 1, 65535) &&
           is_whole(&address->database, database && *database ? database : "0", 0, 65535);
}

fp_status read_store(void *member, const char *text, fp_context *context)
{
    *(const redis_address **)member = NULL;
    if (strcmp(text, "memory") == 0)
        return FP_OK;
    redis_address *address;
    char *url;
    FP_TRY(FP_ALLOC(context, address, 1));
    FP_TRY(FP_ALLOC(context, url, strlen(text) + 1));
    memcpy(url, text, strlen(text) + 1);
    char *rest = cut_at(strstr(url, "://"));
    /* The text may hold a password, so the message does not repeat it. */
    if (!rest || (strcmp(url, "redis") != 0 && strcmp(url, "valkey") != 0) ||
        !split_redis_url(address, rest + strlen("//")))
        return refuse("must be memory or redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], without TLS");
    *(const redis_address **)member = address;
    return FP_OK;
}

fp_status read_log_level(void *member, const char *text, fp_context *context)
{
    for (log_level level = LOG_DEBUG; level <= LOG_ERROR; level++) {
        if (strcasecmp(text, log_level_names[level]) == 0) {
            *(log_level *)member = level;
            return FP_OK;
        }
    }
    return refuse("must be debug, info, warn or error, not \"%s\"", text);
}
