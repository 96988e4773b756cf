#include "suite.h"

#include <fedplan/decimal.h>

#include <inttypes.h>
#include <stdio.h>

TEST(reals_print_short)
{
    const char *const texts[] = {"0",        "0.1",
                                 "-2.5",     "100",
                                 "0.001",    "0.30000000000000004",
                                 "0.000001", "1e-7",
                                 "1e+21",    "5e-324",
                                 "1.5e+300", "-1.7976931348623157e+308",
                                 "1234.567", "9007199254740991"};
    for (size_t i = 0; i < FP_COUNT_OF(texts); i++) {
        assert_string_equal(fp_show_real(strtod(texts[i], NULL)).text, texts[i]);
    }
}

static void assert_shortest(double value)
{
    assert_true(strtod(fp_show_real(value).text, NULL) == value);
    int digits = 0;
    for (uint64_t rest = fp_decimal_of(value).digits; rest; rest /= 10)
        digits++;
    char shorter[40];
    snprintf(shorter, sizeof shorter, "%.*e", digits > 1 ? digits - 2 : 0, value);
    assert_true(digits <= 1 || strtod(shorter, NULL) != value);
    /* Of the decimals with that many digits, it is the nearest. */
    char nearest[40], chosen[40];
    snprintf(nearest, sizeof nearest, "%.*e", digits > 0 ? digits - 1 : 0, value);
    snprintf(chosen, sizeof chosen, "%.*Le", digits > 0 ? digits - 1 : 0,
             strtold(fp_show_real(value).text, NULL));
    if (strtod(nearest, NULL) == value)
        assert_string_equal(chosen, nearest);
}

TEST(any_real_reads_back_and_no_shorter_one_does)
{
    fp_random random = case_random(0);
    for (int i = 0; i < 100000; i++) {
        assert_shortest(ldexp(fp_random_unit(&random), (int)between(&random, -40, 60)));
        assert_shortest((double)between(&random, 1, 99999999) / pow(10, i % 18));
        if (i % 10 == 0)
            assert_shortest(ldexp(fp_random_unit(&random), (int)between(&random, -1074, -30)));
    }
    for (int exponent = -1074; exponent < 1024; exponent++)
        assert_shortest(ldexp(1, exponent));
}

TEST(integers_print_as_printf_prints_them)
{
    fp_random random = case_random(1);
    for (int i = 0; i < 100000; i++) {
        const int64_t value = (int64_t)fp_random_next(&random) >> i % 64;
        char want[FP_NUMBER_BYTES], got[FP_NUMBER_BYTES];
        snprintf(want, sizeof want, "%" PRId64, value);
        *fp_print_integer(got, value) = '\0';
        assert_string_equal(got, want);
        const uint32_t index = (uint32_t)value >> i % 32;
        snprintf(want, sizeof want, "%" PRIu32 ",", index);
        *fp_print_indices(got, &index, 1) = '\0';
        assert_string_equal(got, want);
    }
}

SUITE(CASE(reals_print_short), CASE(any_real_reads_back_and_no_shorter_one_does),
      CASE(integers_print_as_printf_prints_them))
