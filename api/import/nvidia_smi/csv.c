#include "csv.h"

#include <stdbool.h>
#include <string.h>

char *api_next_line(char **rest)
{
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    if (*end == '\0')
        *rest = NULL;
    else
        *rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
    *end = '\0';
    return line;
}

/* In bytes, or 0. A paste may hold no-break spaces, and a file a byte-order mark. */
static size_t blank_at(const char *at)
{
    static const char *const blanks[] = {" ", "\t", "\xC2\xA0", "\xEF\xBB\xBF"};
    for (size_t i = 0; i < sizeof blanks / sizeof *blanks; i++) {
        if (at[0] == blanks[i][0] && strncmp(at, blanks[i], strlen(blanks[i])) == 0)
            return strlen(blanks[i]);
    }
    return 0;
}

char *api_next_cell(char **rest, char separator)
{
    char *cell = *rest, *at = cell;
    size_t length = 0, kept = 0;
    for (bool quoted = false; *at && (quoted || *at != separator);) {
        const size_t blank_bytes = blank_at(at);
        if (*at == '"') {
            quoted = !quoted;
        } else if (blank_bytes == 0) {
            cell[length++] = *at;
            kept = length;
        } else if (length > 0) {
            cell[length++] = ' ';
        }
        at += blank_bytes ? blank_bytes : 1;
    }
    *rest = *at ? at + 1 : NULL;
    cell[kept] = '\0';
    return cell;
}
