import numpy as np
import pytest
from scipy import stats

from teenpatti_agents.evaluation.stats import Moments, t_quantile


def test_quantiles_are_students():
    for freedom in [*range(1, 40), 1000, 10**9]:
        assert t_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-4)


def test_blocks_add_up_to_the_interval_of_all_their_rows():
    rows = np.random.default_rng(0).normal(1e6, 3, (12, 2))
    moments = Moments.of(rows[:1]) + Moments.of(rows[1:8]) + Moments.of(rows[8:])
    gap = moments.estimate(moments.mean(0) - moments.mean(1))
    expected = stats.ttest_rel(*rows.T).confidence_interval()
    assert (gap.low, gap.high) == pytest.approx(tuple(expected), rel=1e-4)


def test_a_ratios_interval_covers_it_95_times_in_100():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        hands = rng.integers(1, 30, 100)
        moments = Moments.of(np.column_stack([rng.normal(2 * hands, hands**0.5), hands]))
        ratio = moments.estimate(moments.ratio(0, 1))
        covered += ratio.low <= 2 <= ratio.high
    assert 925 <= covered <= 970


@pytest.mark.parametrize("heads", [0, 3, 500, 1000])
def test_a_share_has_wilsons_interval(heads):
    moments = Moments.of((np.arange(1000) < heads)[:, None])
    share = moments.share(moments.mean(0))
    expected = stats.binomtest(heads, 1000).proportion_ci(method="wilson")
    assert (share.low, share.high) == pytest.approx(tuple(expected), abs=1e-4)
