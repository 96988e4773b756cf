/* The bash script that carries out a cluster-plan's best choice. */
#ifndef API_SCRIPT_H
#define API_SCRIPT_H

#include "choice_request.h"

void api_write_choice_script(api_buffer *out, const api_choice_answer *answer,
                             const fp_warning *warnings);

#endif
