#ifndef API_SRC_PROBLEM_H
#define API_SRC_PROBLEM_H

#include <api/api.h>

typedef struct api_text_position {
    int line; /* from 1; 0 when there is no position */
    int column;
} api_text_position;

api_problem api_problem_of(fp_status status);

void api_write_problem(api_reply *reply, api_problem problem, const fp_error *error,
                       api_text_position position);

#endif
