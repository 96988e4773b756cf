#include "suite.h"

#include "algorithms/shuffle.h"
#include "base/numbers.h"

TEST(splitmix64_gives_its_reference_vector)
{
    uint64_t seed = 1234567;
    const uint64_t reference[] = {6457827717110365317U, 3203168211198807973U, 9817491932198370423U,
                                  4593380528125082431U, 16408922859458223821U};
    for (size_t i = 0; i < FP_COUNT_OF(reference); i++)
        assert_int_equal(fp_splitmix64(&seed), reference[i]);
}

TEST(xoshiro256_plus_plus_gives_its_reference_vector)
{
    fp_random random = {{1, 2, 3, 4}};
    const uint64_t reference[] = {41943041U,
                                  58720359U,
                                  3588806011781223U,
                                  3591011842654386U,
                                  9228616714210784205U,
                                  9973669472204895162U,
                                  14011001112246962877U,
                                  12406186145184390807U,
                                  15849039046786891736U,
                                  10450023813501588000U};
    for (size_t i = 0; i < FP_COUNT_OF(reference); i++)
        assert_int_equal(fp_random_next(&random), reference[i]);
}

/* Without rejection, this bound would give multiples of 3 half of the time. */
TEST(bounded_draws_are_unbiased_where_bias_would_be_largest)
{
    fp_random random = case_random(0);
    int multiples = 0;
    for (int i = 0; i < 30000; i++)
        multiples += fp_random_below(&random, UINT64_C(3) << 62) % 3 == 0;
    assert_near(multiples, 10000, 350);
}

TEST(each_permutation_is_equally_likely)
{
    int seen[27] = {0};
    for (int i = 0; i < 60000; i++) {
        fp_random random = case_random(i);
        uint32_t items[] = {0, 1, 2};
        fp_random_shuffle(items, 3, 3, &random);
        seen[items[0] * 9 + items[1] * 3 + items[2]]++;
    }
    const int permutations[] = {5, 7, 11, 15, 19, 21};
    for (size_t i = 0; i < FP_COUNT_OF(permutations); i++)
        assert_near(seen[permutations[i]], 10000, 400);
}

TEST(a_sample_is_the_start_of_the_shuffle_however_it_is_held)
{
    for (int number = 0; number < 300; number++) {
        fp_random random = case_random(number);
        const size_t population = (size_t)between(&random, 1, 600);
        const size_t picks = (size_t)between(&random, 0, (int64_t)population) / (1 + number % 9);
        fp_random twin = random;
        uint32_t items[600];
        int64_t sample[600];
        for (uint32_t i = 0; i < population; i++)
            items[i] = i;
        fp_random_shuffle(items, population, population, &twin);
        assert_ok(fp_random_sample(sample, picks, (int64_t)population, &random, context));
        for (size_t i = 0; i < picks; i++)
            assert_int_equal(sample[i], items[i]);
    }
}

/* Long lists are drawn in batches, and in parts between looks at the stop flag. */
TEST(a_shuffle_is_the_plain_fisher_yates_at_any_length)
{
    static uint32_t got[200000], want[200000];
    for (size_t count = 200; count <= FP_COUNT_OF(got); count *= 1000) {
        fp_random ours = case_random(0), plain = ours;
        assert_ok(fp_number_items(got, count, context));
        memcpy(want, got, sizeof want);
        assert_ok(fp_shuffle(got, count, count - 7, &ours, context));
        for (size_t i = 0; i < count - 7; i++) {
            const size_t partner = i + fp_random_below(&plain, count - i);
            FP_SWAP(want[i], want[partner]);
        }
        assert_memory_equal(got, want, sizeof want);
        assert_memory_equal(&ours, &plain, sizeof ours);
    }
}

SUITE(CASE(a_shuffle_is_the_plain_fisher_yates_at_any_length),
      CASE(splitmix64_gives_its_reference_vector),
      CASE(xoshiro256_plus_plus_gives_its_reference_vector),
      CASE(bounded_draws_are_unbiased_where_bias_would_be_largest),
      CASE(each_permutation_is_equally_likely),
      CASE(a_sample_is_the_start_of_the_shuffle_however_it_is_held))
