#include "suite.h"

#include <fedplan/duration.h>

TEST(times_read_as_people_write_them)
{
    static const struct {
        const char *text;
        double ms;
    } cases[] = {{"250ms", 250},
                 {"2s", 2000},
                 {"1.1 s", 1100},
                 {".5s", 500},
                 {"1.5 min", 90000},
                 {"8h", 28800000},
                 {"1h30m", 5400000},
                 {"2d", 172800000},
                 {" 3 h 20 min\r\n", 12000000},
                 {"2 Hours", 7200000},
                 {"30\u00a0s", 30000},
                 {"1m5ms", 60005},
                 {"250\u00b5s", 0.25},
                 {"0s", 0}};
    for (size_t i = 0; i < FP_COUNT_OF(cases); i++) {
        double ms;
        assert_ok(fp_parse_duration(&ms, cases[i].text, context));
        assert_near(ms, cases[i].ms, 0);
    }
}

TEST(what_could_be_misread_is_refused_with_advice)
{
    static const char *const cases[][2] = {{"4:00", "4 hours or 4 minutes"},
                                           {"1,5 s", "decimal point"},
                                           {"250", "add a unit"},
                                           {"1h30", "such as"},
                                           {"30m1h", "such as"},
                                           {"1s1s", "such as"},
                                           {"2 months", "such as"},
                                           {"-2s", "such as"},
                                           {"", "such as"},
                                           {"s", "such as"},
                                           {"1.2.3s", "such as"}};
    for (size_t i = 0; i < FP_COUNT_OF(cases); i++) {
        double ms;
        assert_refused(fp_parse_duration(&ms, cases[i][0], context), FP_INVALID, "");
        assert_contains(context->error.message, cases[i][1]);
    }
}

TEST(times_show_in_two_units_and_carry_when_they_round)
{
    static const struct {
        double ms;
        const char *text;
    } cases[] = {{0, "0 ms"},        {0.25, "0.25 ms"},        {999.7, "1 s"},
                 {1540, "1.5 s"},    {59990, "1 min"},         {125000, "2 min 5 s"},
                 {3599800, "1 h"},   {12000000, "3 h 20 min"}, {86400000, "24 h"},
                 {172790000, "2 d"}, {187200000, "2 d 4 h"}};
    for (size_t i = 0; i < FP_COUNT_OF(cases); i++)
        assert_string_equal(fp_show_duration(cases[i].ms).text, cases[i].text);
}

SUITE(CASE(times_read_as_people_write_them), CASE(what_could_be_misread_is_refused_with_advice),
      CASE(times_show_in_two_units_and_carry_when_they_round))
