"""A rating has the raw margin's expectation, and less of its spread."""

import json
from collections import Counter
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from hearts_arena import rate
from hearts_arena.rating import luck
from hearts_arena.rating.deals import RecordedDeal, deals_of, in_batches
from hearts_arena.rating.policies import Policy, known_policies
from hearts_arena.rating.stand_ins import StandIns
from hearts_arena.rating.worlds import UNKNOWN, Chains, Evidence
from hearts_arena.tournament.recorder import Recorder
from hearts_env import Agent, HeartsError, Seating, Tables, make_agent, variant
from hearts_env.cards import CARD_NAMES
from hearts_env.records import notes_after, write_records
from hearts_env.sampling import dealt_again
from helpers import ONE_OF_EACH_MECHANISM


class Leaning(Agent):
    """Samples, and likes each card twice as much as the one below it in its hand."""

    def chances(self, view):
        mask = view.action_mask()
        odds = mask * 2.0 ** mask.cumsum(1)
        return odds / odds.sum(1, keepdims=True)

    def act(self, view, rng):
        return (self.chances(view).cumsum(1) > rng.random((len(view), 1))).argmax(1)


class Last(Agent):
    def act(self, view, rng):
        return view.action_mask().cumsum(1).argmax(1)


def games(agents, count, rules="standard", seed=0, **settings):
    """`agents` gives a spec for each name, and the seats are filled with the last."""
    tables = Tables(rules, count, seed=seed, autoreset=False, threads=1, **settings)
    seats = np.arange(tables.rules.players).clip(max=len(agents) - 1)
    seats = np.array([np.roll(seats, game) for game in range(count)])
    players = [make_agent(spec, tables.rules) for spec in agents.values()]
    seating = Seating(tables, players, seats, log=True)
    recorder = Recorder(seating)
    for result in seating.play(np.random.default_rng(seed)):
        recorder.note(result)
    return list(recorder.records([([list(agents)[at] for at in row], {}) for row in seats]))


def batch_of(records):
    (deals,) = in_batches(deals_of(records, "you")[1])
    return deals


@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
@pytest.mark.parametrize("opponent", [Last(), Leaning()], ids=["sure", "sampling"])
@pytest.mark.slow
def test_other_worlds_look_the_same_to_the_rated_seat(name, opponent, rng, numpy_only):
    deals = batch_of(games({"you": "random", "other": opponent}, 4, name))
    own = deals.names == "you"
    policies = list(known_policies(["other"], [deals], {"other": opponent}).values())
    real = [moves for moves in deals.moves_of(own) if moves.move < 24]
    rows = np.concatenate([each.rows for each in real])
    moves = np.concatenate([np.full(len(each.rows), each.move) for each in real])
    chains = Chains(Evidence(deals, policies, np.where(own, UNKNOWN, 0)), rows, moves)
    for _ in range(6):
        chains.step(rng)
    worlds = chains.tables(np.arange(len(rows)))
    assert (worlds.observe() == np.concatenate([each.view.observe() for each in real])).all()
    events = np.concatenate([each.view.events.actions for each in real])
    assert (worlds.view().events.actions == events).all()
    assert (worlds.decks() != deals.start.decks()[rows]).any()


@pytest.mark.slow
def test_a_chain_visits_each_world_as_often_as_bayes_rule_says(rng, numpy_only):
    deck = ["2C", "5C", "9D", "3C", "7C", "2D", "4C", "8C", "5D"]
    removed = [card for card in variant("standard").action_names if card not in deck]
    rules = variant("standard", players=3, removed_cards=removed, hand_size=3, passing="none")
    record = games({"you": "random", "other": Leaning()}, 1, replace(rules, moon="none"))[0]
    actions = list(map(rules.parse_action, ["2C", "3C", "8C", "5D", "9D", "2D", "5C", "7C", "4C"]))
    deal = replace(record.deals[0], deck=rules.parse_deck(deck), actions=actions)
    (deals,) = in_batches([RecordedDeal(replace(record, deals=[deal]), 0)])
    # Seat 1 has followed with 3C, and seat 2 with 8C. The other four cards may lie either way.
    hidden, expected = rules.parse_deck(deck)[4:7] + rules.parse_deck(deck)[8:], Counter()
    for order in permutations(hidden):
        cards = [*deal.deck[:4], *order[:3], deal.deck[7], order[3]]
        tables, chance = dealt_again(deals.start, [0], [cards]), 1.0
        for action in actions[:4]:
            chance *= Leaning().chances(tables.view())[0, action] if tables.seat[0] else 1
            if not chance:
                break
            tables.step([action])
        else:
            expected[tables.hands()[0, 1]] += chance

    evidence = Evidence(deals, [Policy(Leaning(), True)], np.array([[UNKNOWN, 0, 0]]))
    chains = Chains(evidence, np.zeros(3000, int), np.full(3000, 4))
    for _ in range(60):
        chains.step(rng)
    found = Counter(chains.tables(np.arange(3000)).hands()[:, 1].tolist())
    shares = {hand: chance / expected.total() for hand, chance in expected.items()}
    assert max(shares.values()) > 1.5 * min(shares.values())
    assert {hand: n / 3000 for hand, n in found.items()} == pytest.approx(shares, abs=0.03)


@pytest.mark.slow
def test_a_player_like_one_of_ours_is_rated_near_its_long_run_margin_from_few_deals():
    seats = {"you": "duck", "heuristic": "heuristic"}
    long_run = np.mean(
        [RecordedDeal(g, 0).weights("you") @ g.deals[0].scores for g in games(seats, 8000, seed=1)]
    )
    rating = rate(games(seats, 60), "you")
    assert (rating.known, rating.unknown, rating.deals) == (["heuristic"], ["you"], 60)
    assert rating.ci95[0] < long_run < rating.ci95[1]
    assert rating.worth > 4


@pytest.mark.slow
@pytest.mark.parametrize("opponent", [Last(), Leaning()], ids=["sure", "sampling"])
def test_the_estimated_luck_averages_to_nothing(opponent, rng, numpy_only, monkeypatch):
    """In a small game with a pass, and with the shortest chains, so that many deals are quick."""
    monkeypatch.setattr(luck, "FRESH_DECKS", 2)
    monkeypatch.setattr(luck, "STEPS_PER_WORLD", 6)
    monkeypatch.setattr("hearts_arena.rating.deals.DEALS_AT_ONCE", count := 4000)
    removed = [card for card in CARD_NAMES if card[0] not in "QKA"]
    rules = variant("standard", players=3, removed_cards=removed, hand_size=4, moon="none")
    recorded = deals_of(games({"you": Leaning(), "other": opponent}, count, rules), "you")[1]
    (deals,) = in_batches(recorded)
    weights = np.array([each.weights("you") for each in recorded])
    raw = (weights * [each.deal.scores for each in recorded]).sum(1)
    known = known_policies(["other"], [deals], {"other": opponent})
    stand_ins = {"you": StandIns(np.zeros(count, int), np.ones(count))}
    cast = luck.Cast(deals, known, stand_ins, [make_agent("duck")])
    found = raw - luck.margins_without_luck(deals, weights, cast, 2, rng)
    ducking = games({"you": "duck", "other": opponent}, 1000, rules)
    stand_ins_own = np.mean([RecordedDeal(g, 0).weights("you") @ g.totals for g in ducking])
    error = found.std() / count**0.5
    assert abs(found.mean()) < 3 * error < abs(stand_ins_own - raw.mean()) / 3


def test_a_name_is_believed_only_if_its_agent_made_those_moves(tmp_path, caplog):
    (tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    seats = {
        "you": "duck",
        "heuristic": "duck",
        f"{tmp_path}/trap.py:Trap": "duck",
        "duck#2": "duck",
    }
    batches = [batch_of(games(seats, 4))]
    assert list(known_policies(list(seats), batches, {})) == ["duck#2"]
    assert not (tmp_path / "ran").exists()
    given = {"you": make_agent("duck"), "heuristic": Last(), "duck#2": make_agent("mc")}
    assert list(known_policies(list(seats), batches, given)) == ["you"]
    assert "'heuristic' counts as unknown. It would not have made" in caplog.text


def test_a_partner_is_no_opponent(numpy_only):
    (game,) = games({"you": "duck", "other": "duck"}, 1, "partnership")
    assert RecordedDeal(game, 0).weights("you").tolist() == [-1, 0.5, 0, 0.5]
    assert RecordedDeal(game, 0).weights("other") is None


def test_a_match_is_rated_from_each_deals_totals_and_after_any_handover():
    (match,) = games({"you": "duck", "other": "duck"}, 1, episode="match")
    notes = notes_after([], 1, 20, ["other"] * 4)
    start = batch_of([replace(match, notes=notes)]).start.view()
    totals = np.cumsum([deal.scores for deal in match.deals], 0)
    assert start.totals.tolist() == totals[1:-1].tolist()
    assert start.deal.tolist() == list(range(2, len(match.deals)))


def test_games_with_the_same_cards_count_as_one():
    records = games({"heuristic": "heuristic", "duck": "duck"}, 8)
    once, twice = rate(records, "duck"), rate(records * 2, "DUCK")
    assert twice.deals == 2 * once.deals
    assert twice.raw.ci95 == pytest.approx(once.raw.ci95)
    assert rate(records[:1] * 2, "duck").ci95 is None


def test_the_command_prints_both_figures(hearts):
    records = games({"heuristic": "heuristic", "duck": "duck"}, 12)
    write_records("a.jsonl", records[:6])
    write_records("b.jsonl", records[6:])
    found = json.loads(hearts("rate", "a.jsonl", "b.jsonl", "--agent", "heuristic", "--json")[1])
    scores = [np.roll(game.deals[0].scores, -seat) for seat, game in enumerate(records)]
    assert found["raw"]["margin"] == pytest.approx(np.mean([s[1:].mean() - s[0] for s in scores]))
    assert 0 < found["ci95"][0] < found["margin"] < found["ci95"][1]
    code, text, _ = hearts("rate", "a.jsonl", "b.jsonl", "--agent", "heuristic")
    assert (code, f"{found['margin']:+.2f} ±" in text) == (0, True)


@pytest.mark.parametrize(
    ("change", "agent", "message"),
    [
        ({}, "dcuk", "Did you mean 'duck'"),
        ({"agents": None}, "duck", "names its agents"),
        ({"agents": ["duck"] * 4}, "duck", "no whole deal against another name"),
        ({"winners": []}, "duck", "does not replay"),
    ],
)
def test_games_that_cannot_be_rated_are_refused(change, agent, message):
    (game,) = games({"you": "duck", "duck": "duck"}, 1)
    with pytest.raises(HeartsError, match=message):
        rate([replace(game, **change)], agent)


def test_margins_under_other_rules_are_not_averaged():
    (game,) = games({"you": "duck", "duck": "duck"}, 1)
    with pytest.raises(HeartsError, match="other rules"):
        rate([game, replace(game, rules=variant("spot"))], "you")


def test_a_deal_under_way_cannot_be_dealt_again():
    tables = Tables("standard", seed=0)
    with pytest.raises(HeartsError, match="every card"):
        dealt_again(tables, [0], np.zeros((1, 52), int))
    tables.step(tables.action_mask().argmax(1))
    with pytest.raises(HeartsError, match="before its first move"):
        dealt_again(tables, [0], tables.decks())
