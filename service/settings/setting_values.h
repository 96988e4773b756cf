/* From the text of one flag to its member of `settings`. A message reads after the flag's name. */
#ifndef SERVICE_SETTING_VALUES_H
#define SERVICE_SETTING_VALUES_H

#include <fedplan/context.h>

typedef fp_status setting_reader(void *member, const char *text, fp_context *context);

setting_reader read_text, read_port, read_count, read_size_bytes, read_duration_us, read_timeout_us;
setting_reader read_token, read_token_file, read_origins, read_store, read_log_level;

#endif
