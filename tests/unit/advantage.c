/* The advantage's interval and verdict. */
#include "lib/measure/advantage.h"
#include "tests/unit/unit.h"

#include <math.h>

/* T1 was predicted in `hits1` of `rounds1` rounds with bit 1, and likewise for bit 0. */
static struct advantage of(uint64_t hits1, uint64_t rounds1, uint64_t hits0, uint64_t rounds0)
{
    return advantage_of(&(struct tally){{rounds0, rounds1}, {hits0, hits1}});
}

static void assert_figures(struct advantage advantage, double value, double low, double high)
{
    assert_true(fabs(advantage.value - value) < 1e-5);
    assert_true(fabs(advantage.low - low) < 1e-5);
    assert_true(fabs(advantage.high - high) < 1e-5);
}

static void assert_verdict(struct advantage advantage, const char *name)
{
    assert_string_equal(verdict_names[advantage.verdict], name);
}

/* These limits were found another way: by bisection on (p - q)^2 = z^2 q (1 - q) / n. */
TEST(the_interval_is_newcombes_at_99_percent)
{
    assert_figures(of(56, 70, 48, 80), 0.2, 0.00537, 0.37181);
    assert_figures(of(9, 10, 3, 10), 0.6, 0.04303, 0.83741);
    assert_figures(of(5, 56, 0, 29), 0.08929, -0.10603, 0.23529);
    assert_figures(of(32, 32, 0, 32), 1, 0.75713, 1);
    assert_figures(of(0, 32, 32, 32), -1, -1, -0.75713);
    assert_figures(of(0, 32, 0, 32), 0, -0.17173, 0.17173);
    assert_figures(of(500, 1000, 500, 1000), 0, -0.05741, 0.05741);
}

TEST(any_sure_advantage_is_steered)
{
    assert_verdict(of(32, 32, 0, 32), "steered");
    assert_verdict(of(100, 10000, 0, 10000), "steered");
    assert_verdict(of(2, 2, 0, 2), "inconclusive");
}

TEST(blocked_needs_enough_rounds_for_each_bit)
{
    assert_verdict(of(0, 27, 0, 27), "blocked");
    assert_verdict(of(27, 27, 27, 27), "blocked");
    assert_verdict(of(0, 26, 0, 1000), "inconclusive");
    assert_verdict(of(0, 1000, 0, 26), "inconclusive");
    assert_verdict(of(16, 32, 16, 32), "inconclusive");
}

TEST(a_sure_disadvantage_is_not_blocked)
{
    assert_verdict(of(0, 32, 32, 32), "inconclusive");
    assert_verdict(of(0, 10000, 100, 10000), "inconclusive");
}

TEST(a_bit_without_rounds_says_nothing)
{
    assert_verdict(of(64, 64, 0, 0), "inconclusive");
    assert_verdict(of(0, 0, 0, 64), "inconclusive");
    assert_figures(of(0, 0, 0, 0), 0, -1, 1);
}
