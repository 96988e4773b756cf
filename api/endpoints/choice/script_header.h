/* The comments that open a script, with Slurm's #SBATCH lines. */
#ifndef API_SCRIPT_HEADER_H
#define API_SCRIPT_HEADER_H

#include "choice_request.h"

void api_write_script_header(api_buffer *out, const api_choice_answer *answer,
                             const fp_warning *warnings);

#endif
