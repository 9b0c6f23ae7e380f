"""Who sits where."""

import pytest

from hearts_env import HeartsError, variant
from hearts_training import Settings, resume, train
from hearts_training.games.seats import seat_teams
from training_helpers import stop_after, weights


@pytest.mark.parametrize(
    ("options", "from_the_learner"),
    [
        ({}, "LOPO"),
        ({"players": 6, "teams": 2}, "LOPOPO"),
        ({"players": 6, "teams": 3}, "LOOPOO"),
    ],
)
def test_a_partner_fills_the_learners_team_and_an_opponent_the_rest(options, from_the_learner, rng):
    rules = variant("partnership", **options)
    rows = ["".join("LPO"[each] for each in row) for row in seat_teams([1], [2], 60, rules, rng)]
    assert {(row * 2)[row.index("L") :][: rules.players] for row in rows} == {from_the_learner}
    assert {row.index("L") for row in rows} == set(range(rules.players))


@pytest.mark.slow
def test_partners_change_what_is_learnt_and_resume_exactly(tmp_path):
    def settings(*partners):
        small = {"deals": 12, "tables": 4, "threads": 1, "evaluations": 0, "pool_every": 1}
        return Settings(variant="partnership", opponents=["duck"], partners=partners, **small)

    whole = train(settings("pool", "heuristic"), tmp_path / "whole")
    stopped = train(settings("pool", "heuristic"), tmp_path / "stopped", parts=stop_after(2))
    assert weights(resume(stopped)) == weights(whole)
    assert weights(train(settings("pool", "random"), tmp_path / "other")) != weights(whole)


def test_partners_need_teams():
    with pytest.raises(HeartsError, match="Add --variant partnership"):
        Settings(partners=["duck"])
