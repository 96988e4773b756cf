#include "reply_warnings.h"

#include <api/write.h>

#include <stdio.h>
#include <string.h>

static void write_list(api_buffer *out, const char *key, const fp_warning *remark)
{
    api_open_list(out, key);
    for (; remark; remark = remark->next) {
        api_open_object(out, NULL);
        api_write_text(out, "code", remark->code);
        api_write_text(out, "message", remark->message);
        if (remark->pointer[0])
            api_write_text(out, "pointer", remark->pointer);
        api_close_object(out);
    }
    api_close_list(out);
}

void api_write_warnings(api_buffer *out, const fp_warning *warnings)
{
    write_list(out, "warnings", warnings);
}

void api_write_remarks(api_buffer *out, const fp_context *context)
{
    api_write_warnings(out, context->warnings);
    write_list(out, "notes", context->notes);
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
