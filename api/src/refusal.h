#ifndef API_REFUSAL_H
#define API_REFUSAL_H

#include "read/parse_advice.h"

#include <api/api.h>

api_problem api_problem_of(fp_status status);

void api_write_problem(api_reply *reply, api_problem problem, const fp_error *error,
                       api_text_position position);

/* For ?strict=true. */
void api_refuse_warned(api_reply *reply, const fp_warning *warnings);

#endif
