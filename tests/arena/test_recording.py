"""`hearts record`."""

from collections import Counter

import numpy as np
import pytest

from hearts_agents.scripted.baselines import RandomAgent
from hearts_arena import Tournament, record_games
from hearts_arena.recording import recording
from hearts_env import AgentError, HeartsError, Rules, variant
from hearts_env.players import version_of
from hearts_env.records import Dataset, read_records, verify

FEW_CARDS = Rules(
    players=2,
    passing="none",
    first_lead="eldest",
    removed_cards=[rank + suit for rank in "23456789TJQKA" for suit in "CDSH"][:-4],
)

FAILS_LATER = """
from hearts_agents.scripted.baselines import RandomAgent

class Tired(RandomAgent):
    cost, calls = 1e9, 0

    def act(self, view, rng):
        self.calls += 1
        assert self.calls < 150
        return super().act(view, rng)
"""


class Lopsided(RandomAgent):
    """Plays its lowest legal action four times in five, and otherwise its highest."""

    def chances(self, view):
        mask, chances = view.action_mask(), np.zeros((len(view), 52))
        chances[np.arange(len(view)), mask.argmax(1)] += 0.8
        chances[np.arange(len(view)), 51 - mask[:, ::-1].argmax(1)] += 0.2
        return chances

    def act(self, view, rng):
        return (self.chances(view).cumsum(1) > rng.random((len(view), 1))).argmax(1)


def test_agents_that_choose_alike_still_give_different_games_on_cards_of_their_own(hearts):
    assert hearts("record", "duck", "--deals", 30, "--out", "g.gz")[:2] == (
        0,
        "Saved 30 games in g.gz.\n",
    )
    Tournament(["duck", "random"], deals=30, seatings="paired", records=True).run("t")
    own, ranked = (
        {tuple(each.deals[0].deck) for each in read_records(path)}
        for path in ("g.gz", "t/records.jsonl")
    )
    assert (len(own), verify(read_records("g.gz")), own & ranked) == (30, 30, set())


def test_on_a_tiny_deck_repeats_are_skipped_until_no_game_is_left(monkeypatch):
    # Either seat leads, and the four aces come in any order with the heart in the second trick.
    games = record_games("random", FEW_CARDS, deals=24)
    assert len({(each.deals[0].number, *each.deals[0].actions) for each in games}) == 24
    monkeypatch.setattr(recording, "MOST_REPEATS_IN_A_ROW", 500)
    with pytest.raises(HeartsError, match="played 24 different games"):
        list(record_games("random", FEW_CARDS, deals=25))


def test_seats_are_drawn_evenly_or_fixed():
    def seatings(*agents, **more):
        return Counter(tuple(each.agents) for each in record_games(agents, deals=60, **more))

    assert len(one := seatings("random", "duck", "duck", "duck")) == 4
    assert {each.count("random") for each in one} == {1}
    assert seatings("random", "duck", fixed_seats=True) == {("random", "duck") * 2: 60}
    five = seatings(*(RandomAgent() for _ in range(5)))
    assert ({len(set(each)) for each in five}, len(set().union(*five))) == ({4}, 5)


def test_probabilities_are_those_that_the_moves_were_drawn_from():
    agents = {"lopsided": Lopsided(), "cool": "ppo:temperature=0.5", "greedy": "ppo"}
    games = list(record_games(agents, variant(deals=2), matches=40))
    assert games[0].notes == {"versions": {"cool": version_of("ppo"), "greedy": version_of("ppo")}}
    for name in agents:
        data = Dataset(games, agents=name, forced=False).load()
        likeliest = data.probabilities.max(1).mean()
        assert (data.probabilities.argmax(1) == data.actions).mean() == pytest.approx(
            likeliest, abs=0.025
        )
        assert data.probabilities[np.arange(len(data.actions)), data.actions].min() > 0
        assert (likeliest == 1) == (name == "greedy")


def test_probabilities_that_are_none_of_the_legal_actions_are_the_agents_fault():
    class Careless(RandomAgent):
        def chances(self, view):
            return np.full((len(view), 52), 1 / 52)

    with pytest.raises(AgentError, match=r"Careless failed in deal 0.*add up to 1"):
        list(record_games(Careless(), deals=2))


@pytest.mark.slow
def test_workers_change_no_game(monkeypatch):
    monkeypatch.setattr(recording, "tables_in_a_chunk", lambda *_: 3)
    assert list(record_games("random", deals=20, workers=2)) == list(
        record_games("random", deals=20)
    )


def test_the_games_before_a_failure_are_kept(hearts, tmp_path):
    (tmp_path / "mine.py").write_text(FAILS_LATER)
    code, _, errors = hearts("record", "mine.py:Tired", "--deals", 9, "--out", "failed")
    assert (code, errors.endswith("Saved the first 2 games in failed.\n")) == (2, True)
    assert verify(read_records("failed")) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("duck", "Say how many games"),
        ("duck --deals 0", "deals must be a whole number"),
        ("duck --deals 1 --matches 1", "or else a number of matches"),
        ("dukc --deals 1", "Did you mean 'duck'"),
        ("duck duck --name a --deals 1", "a different --name for each"),
        ("duck duck duck duck duck --deals 1 --fixed-seats", "cannot have fixed seats"),
        ("duck --deals 1 --out no/games", "Cannot write no/games"),
        ("duck --deals 1 --out .", "already exists"),
    ],
)
def test_what_cannot_be_recorded_is_named(hearts, tmp_path, arguments, message):
    code, _, errors = hearts("record", "--out", "games", *arguments.split())
    assert (code, errors.count("\n"), message in errors) == (2, 1, True)
    assert not list(tmp_path.iterdir())
