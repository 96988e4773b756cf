#include "csv.h"

#include "import/text.h"

char *api_next_cell(char **rest, char separator)
{
    char *cell = *rest, *at = cell;
    size_t length = 0, kept = 0;
    for (bool quoted = false; *at && (quoted || *at != separator);) {
        const size_t blank_bytes = api_space_bytes(at);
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
