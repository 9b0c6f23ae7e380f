"""What the table tells a person: the news between moves, and when the rest is certain."""

import pytest

from hearts_app.web.certainty import why_the_rest_is_certain
from hearts_app.web.watched_table import WatchedTable
from hearts_env import Tables, variant, variant_names
from helpers import random_actions


def scores_of_playouts(tables, seat, rng):
    """The scores when the seat plays the rest at random, and the others their first legal cards."""
    scores = set()
    for _ in range(8):
        twin = tables.copy()
        while not twin.done[0]:
            first_legal = twin.action_mask().argmax(1)
            result = twin.step(random_actions(twin, rng) if twin.seat[0] == seat else first_legal)
        scores.add(tuple(result.scores[0]))
    return scores


@pytest.mark.parametrize(
    "name", ["standard", "omnibus", "partnership", "heartsette", "domino", "two-player"]
)
def test_a_rest_that_is_called_certain_scores_the_same_however_it_is_played(name, rng):
    reasons = []
    for seed in range(12):
        tables = Tables(name, seed=seed, autoreset=False)
        while not tables.done[0]:
            if reason := why_the_rest_is_certain(tables.view()):
                reasons.append(reason)
                assert len(scores_of_playouts(tables, tables.seat[0], rng)) == 1, reason
            tables.step(random_actions(tables, rng))
    assert reasons


@pytest.mark.parametrize("name", variant_names())
def test_the_news_tells_only_what_the_rules_can_bring_about(name, rng):
    rules = variant(name)
    table, told = WatchedTable(Tables(rules, seed=3, autoreset=False), ["a"] * rules.players), ""
    while not table.between_deals:
        table.act(random_actions(table.tables, rng)[0])
        told += " ".join(each["did"] for each in table.scene(0)["news"])
    draws = rules.stock == "draw_to_follow"
    assert ("drew" in told, "stayed in longest" in told) == (draws, draws)
    assert ("widow" in told) == (rules.widow != "none" and len(rules.deck) > rules.cards_dealt)
    assert ("pot" in told) == (rules.pot != "none")


@pytest.mark.parametrize("name", ["auction", "sweepstakes", "sweepstakes-zero"])
def test_the_pot_goes_to_those_who_are_said_to_win_it(name, rng):
    rules = variant(name, target=None, deals=12)
    table = WatchedTable(Tables(rules, seed=1, episode="match", autoreset=False), ["a"] * 4)
    while not table.finished:
        table.next_deal()
        while not table.between_deals:
            table.act(random_actions(table.tables, rng)[0])
        scene = table.scene(0)
        points, (news,) = scene["points"], scene["news"]
        least = 0 if rules.pot == "clean" else min(points)
        sharers = [seat for seat, each in enumerate(points) if each == least]
        if not (rules.auction and max(points) == 13):
            assert news["seats"] == sharers
