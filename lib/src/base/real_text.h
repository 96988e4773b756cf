/* A plain number in text, for where a unit or a percentage would be a mistake. */
#ifndef FEDPLAN_REAL_TEXT_H
#define FEDPLAN_REAL_TEXT_H

#include <stdbool.h>

/* Reads " -1.5e3 " in any locale. False for any other kind of text, and past a double's range. */
bool fp_read_real(double *value, const char *text);

#endif
