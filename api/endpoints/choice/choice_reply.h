/* A cluster-plan's answer as JSON and as CSV. */
#ifndef API_CHOICE_REPLY_H
#define API_CHOICE_REPLY_H

#include "choice_request.h"

void api_write_choices_json(api_buffer *out, const api_choice_answer *answer);
void api_write_choices_csv(api_buffer *out, const api_choice_answer *answer);

#endif
