/* A user's text in the places of a script where it can stand. In all but one it is only text. */
#ifndef API_SHELL_H
#define API_SHELL_H

#include <api/buffer.h>

/* One word of a command. */
void api_shell_word(api_buffer *out, const char *text);
/* Part of a comment. The caller puts words of its own before and after it. */
void api_shell_remark(api_buffer *out, const char *text);
/* Part of an #SBATCH line, which is a comment to the shell, and has quotes of its own. */
void api_sbatch_value(api_buffer *out, const char *text);
/* Lines that are run as they are, apart from the carriage returns of a file saved on Windows. */
void api_shell_code(api_buffer *out, const char *text);

#endif
