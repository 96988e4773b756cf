/* An amount that is accepted is in range, and prints as text that reads back as itself. */
#include <fedplan/decimal.h>
#include <fedplan/limits.h>
#include <fedplan/quantity.h>

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    char *text = strndup((const char *)bytes, count);
    fp_context context = {0};
    double amount, again;
    if (fp_parse_amount(&amount, text, &context) == FP_OK &&
        !(amount >= 0 && amount <= FP_MAX_AMOUNT &&
          fp_parse_amount(&again, fp_show_real(amount).text, &context) == FP_OK && again == amount))
        abort();
    free(text);
    return 0;
}
