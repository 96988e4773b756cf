/* The decimal that a user typed, recovered from the double that it was read into. */
#ifndef FEDPLAN_DECIMAL_H
#define FEDPLAN_DECIMAL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* digits * 10^exponent, with no trailing zero in digits. */
typedef struct fp_decimal {
    uint64_t digits;
    int exponent;
} fp_decimal;

/* The shortest decimal that reads back as |value|, which must be finite. */
fp_decimal fp_decimal_of(double value);

/* The room that the two printers need, which is more than they keep. Neither writes a NUL. */
#define FP_NUMBER_BYTES 32

/* Each returns the end of what it printed. A real prints as JavaScript prints it. */
char *fp_print_integer(char *out, int64_t value);
char *fp_print_real(char *out, double value);
/* With a comma after each. It needs that room for each. */
char *fp_print_indices(char *out, const uint32_t *values, size_t count);

typedef struct fp_number_text {
    char text[FP_NUMBER_BYTES + 8];
} fp_number_text;

/* For messages: printf("%s", fp_show_real(0.1).text). */
fp_number_text fp_show_real(double value);

#ifdef __cplusplus
}
#endif

#endif
