/* The request's `sbatch`: more options for the script's header. */
#ifndef API_SBATCH_OPTIONS_H
#define API_SBATCH_OPTIONS_H

#include "choice_request.h"

/* Refuses one that the plan sets itself, and warns of one that changes where the job may go. */
fp_status api_check_sbatch_options(const api_choice_answer *answer, fp_context *context);

/* Whether the request has the option with this long name, such as "job-name". */
bool api_has_sbatch_option(const api_choice_request *request, const char *name);

/* Writes an #SBATCH line for each, once they have been checked. */
void api_write_sbatch_options(api_buffer *out, const api_choice_request *request);

#endif
