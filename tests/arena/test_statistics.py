import numpy as np
import pytest
from scipy import stats

from hearts_arena import Tournament
from hearts_arena.tournament import statistics
from hearts_arena.tournament.tally import UNITS, WHOLE
from hearts_env import variant


def test_the_interval_is_students_over_deals():
    results = Tournament(["heuristic", "duck"], deals=40).run()
    test, (pair,) = stats.ttest_1samp(results.deals["margin"], 0), results.pairs
    assert pair["ci95"] == pytest.approx(list(test.confidence_interval()))
    assert (pair["p"], pair["deals"], pair["games"]) == (pytest.approx(test.pvalue), 40, 560)


def test_one_deal_gives_a_margin_and_no_interval(tmp_path):
    (pair,) = Tournament(["duck", "random"], deals=1).run(tmp_path).pairs
    assert (pair["ci95"], pair["significant"]) == (None, False)


def test_holms_correction():
    adjusted = statistics.holm([0.04, None, 0.01, 0.03, 0.5])
    assert adjusted == pytest.approx([0.09, None, 0.04, 0.09, 0.5])


def duels(scores):
    """(deals, pairs) scores from 0 to 1, as the sums of one game each."""
    games = np.full(scores.shape, WHOLE)
    return np.stack([games, 0 * games, (scores * WHOLE * UNITS["duels"]).astype(int)], axis=2)


def test_ties_count_as_ties_and_an_unbeaten_rating_is_finite():
    assert [r.value for r in statistics.ratings(duels(np.full((50, 3), 0.5)), 3)] == pytest.approx(
        [0] * 3
    )
    best, worst = statistics.ratings(duels(np.ones((50, 1))), 2)
    assert best.value - worst.value == pytest.approx(400 * np.log10(50.5 / 0.5))


def test_rating_intervals_cover_the_true_ratings(rng):
    true, covered = np.array([100, -20, -80]), []
    chances = 1 / (1 + 10 ** (-(true[[0, 0, 1]] - true[[1, 2, 2]]) / 400))
    for _ in range(400):
        # One number decides all of a deal's games, so they are as dependent as they can be.
        fitted = statistics.ratings(duels(rng.random((300, 1)) < chances), 3)
        covered += [r.interval[0] < t < r.interval[1] for r, t in zip(fitted, true, strict=True)]
    assert 0.93 < np.mean(covered) < 0.97


def test_precision_stops_as_soon_as_it_is_reached_or_at_the_limit():
    def run(**limit):
        return Tournament(["duck", "random"], seatings="paired", precision=0.4, **limit).run()

    (pair,) = run().pairs
    assert 0.35 < (pair["ci95"][1] - pair["ci95"][0]) / 2 <= 0.4
    assert "came before a precision of 0.4" in str(run(deals=250))


@pytest.mark.slow
@pytest.mark.parametrize("length", [{"deals": 100}, {"precision": 0.2}])
def test_intervals_cover_the_true_margin_95_times_in_100(length):
    # Two-card hands make hundreds of real tournaments quick, and their margins far from normal.
    kept = ["2C", "5C", "9C", "KC", "2H", "3H", "QS", "AS"]
    removed = [
        rank + suit for suit in "CDHS" for rank in "23456789TJQKA" if rank + suit not in kept
    ]
    rules = variant(
        "standard",
        removed_cards=removed,
        passing="none",
        first_lead="eldest",
        points_on_first_trick=True,
    )

    def margin(seed, **length):
        return (
            Tournament(["duck", "random"], rules, seatings="paired", seed=seed, **length)
            .run()
            .pairs[0]
        )

    true = margin(10**6, deals=300_000)["margin"]
    intervals = [margin(seed, **length)["ci95"] for seed in range(400)]
    assert 0.92 <= np.mean([low <= true <= high for low, high in intervals]) <= 0.98


@pytest.mark.parametrize("deals", [2, 5, 30, 200])
@pytest.mark.parametrize(
    "shares",
    [[0] * 49 + [1], [0] * 9 + [1], [0, 1], [0] * 80 + [0.05] * 19 + [0.6], [0.2, 0.25, 0.3]],
    ids=["rare", "uncommon", "even", "skewed", "steady"],
)
def test_a_rates_interval_covers_it_at_small_counts(shares, deals, rng):
    covered = []
    for hits in rng.choice(shares, (500, deals)) * 14:
        low, high = statistics.rate_interval(hits, np.full(deals, 14), 14)
        assert 0 <= low <= hits.mean() / 14 <= high <= 1
        covered.append(low <= np.mean(shares) <= high)
    assert np.mean(covered) >= 0.94


def test_a_rates_interval_is_the_exact_one_for_no_events_and_students_for_many(rng):
    assert statistics.rate_interval(np.zeros(400), np.ones(400, int), 1) == pytest.approx(
        list(stats.binomtest(0, 400).proportion_ci()), rel=0.01
    )
    shares = rng.random(10_000)
    assert statistics.rate_interval(shares, np.ones(10_000, int), 1) == pytest.approx(
        list(stats.ttest_1samp(shares, 0).confidence_interval()), abs=1e-4
    )


def test_intervals_stay_within_what_is_possible():
    for agent in Tournament(["duck", "random"], deals=2, seatings="paired", seed=1).run().agents:
        for key in ("win_rate", "moon_rate", "moons_conceded", "queens"):
            low, high = agent[f"{key}_ci95"]
            assert 0 <= low < high <= 1
        assert 1 <= agent["place_ci95"][0] < agent["place_ci95"][1] <= 4


def test_a_few_deals_that_happen_to_agree_prove_nothing():
    assert statistics.ratio(np.full(3, 7), np.full(3, 3)).p_value is None
    assert statistics.ratio(np.full(6, 8), np.full(6, 2)).p_value == 0
