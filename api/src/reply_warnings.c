#include "reply_warnings.h"

#include <api/write.h>

#include <stdio.h>
#include <string.h>

void api_write_warnings(api_buffer *out, const fp_warning *warnings)
{
    api_open_list(out, "warnings");
    for (const fp_warning *warning = warnings; warning; warning = warning->next) {
        api_open_object(out, NULL);
        api_write_text(out, "code", warning->code);
        api_write_text(out, "message", warning->message);
        api_close_object(out);
    }
    api_close_list(out);
}

static bool is_first_with_its_code(const fp_warning *warning, const fp_warning *warnings)
{
    while (strcmp(warnings->code, warning->code) != 0)
        warnings = warnings->next;
    return warnings == warning;
}

void api_list_warning_codes(char *codes, size_t room_bytes, const fp_warning *warnings)
{
    codes[0] = '\0';
    for (const fp_warning *warning = warnings; warning; warning = warning->next) {
        if (!is_first_with_its_code(warning, warnings))
            continue;
        const size_t used_bytes = strlen(codes);
        snprintf(codes + used_bytes, room_bytes - used_bytes, "%s%s", used_bytes ? ", " : "",
                 warning->code);
    }
}
