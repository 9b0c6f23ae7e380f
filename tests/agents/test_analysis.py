"""Analysis finds forced answers, states honest intervals, and knows only what the seat knows."""

from dataclasses import replace

import numpy as np
import pytest

from hearts_agents import SearchAgent
from hearts_agents.analysis import (
    analyse,
    card_chances,
    chances_along,
    decisions_of,
    review,
    winning_chances,
)
from hearts_arena import Tournament
from hearts_env import (
    HeartsError,
    Position,
    Seating,
    Tables,
    make_agent,
    sample_worlds,
    variant,
    variant_names,
)
from hearts_env.cards import parse_card, parse_cards
from hearts_env.records import read_records
from helpers import ONE_OF_EACH_MECHANISM, Game, random_actions

UNDER_THE_ACE = "hand 3C 9C 4D 8D JD 2H 7H KH 3S 8S QS KS; plays 2C AC 5C 4C AS"


def midgame(name, rng, moves=17, **settings):
    tables = Tables(name, seed=5, **settings)
    for _ in range(moves):
        tables.step(random_actions(tables, rng))
    return tables


def king_or_deuce():
    """Seat 2 takes the queen with its king only if seat 3 has her as its last spade."""
    hands = ("2C 5S 7S", "AC 3S QS", "4C KS 2S", "3C 4S 6S")
    return Game("standard", *hands, moon="none").play("2C AC 4C 3C  3S")


@pytest.fixture(scope="module")
def match(tmp_path_factory):
    folder = tmp_path_factory.mktemp("match")
    rules = variant("standard", target=30)
    Tournament(["heuristic", "random"], rules, matches=1, records=True).run(folder, workers=1)
    return next(read_records(folder / "records.jsonl"))


@pytest.mark.parametrize("searcher", [None, "ppo-search:worlds=8", "duck"])
def test_the_queen_goes_under_a_played_ace(searcher):
    analysis = analyse(UNDER_THE_ACE, searcher, worlds=48)
    assert (analysis.best.action, analysis.best.cost, analysis.best.ci95) == ("QS", 0, (0, 0))
    assert {each.action for each in analysis.actions} == {"3S", "8S", "QS", "KS"}
    for each in analysis.actions[1:]:
        assert 0 < each.ci95[0] < each.cost < each.ci95[1]
        assert each.cost == pytest.approx(each.points - analysis.best.points)
        assert each.win is None


def test_a_last_chance_to_stop_a_moon_is_taken():
    """Seat 1 has taken every point so far, and leads the king of hearts."""
    hands = ("2C 3D 3H 2D", "AC AD KH KD", "3C QS 4H 5C", "4C 5H AH 2H")
    game = Game("standard", *hands).play("2C AC 3C 4C  AD QS 5H 3D  KH 4H")
    assert game.legal == ["2H", "AH"]
    stop, duck = analyse(game.view()).actions
    assert (stop.action, duck.action) == ("AH", "2H")
    assert duck.ci95[0] > 0


def test_values_are_exact_where_nothing_is_hidden():
    game = Game("two-player", "AS 2S 3C", "QS 3D 2C", moon="none").play("3C 2C")
    found = [(each.action, each.points, each.margin) for each in analyse(game.view()).actions]
    assert found == [("2S", 0, 13), ("AS", 13, -13)]


def test_a_moon_is_judged_by_the_chosen_measure():
    game = Game("standard", "2C 3H", "AC AH", "3C 2H", moon="choose", moon_value=2, target=30)
    view = replace(Position.of(game.play("2C AC 3C  AH 2H 3H").view()), totals=[28, 29, 0]).view()
    assert [each.points for each in analyse(view).actions] == pytest.approx([-2, 0])
    assert [each.margin for each in analyse(view).actions] == pytest.approx([2, 2])
    add, subtract = analyse(view, by="win").actions
    assert (add.action, add.win) == ("moon add", pytest.approx(1))
    assert subtract.cost == pytest.approx(1 - subtract.win)
    assert subtract.cost > 0


def test_cards_that_are_as_good_as_each_other_share_their_values():
    analysis = analyse("hand 3C 9C 4D 8D JD 2H 7H KH 3S 4S 5S KS; plays 2C AC 5C 4C 9S", worlds=32)
    assert analysis["3S"].ci95 == analysis["4S"].ci95 == analysis["5s"].ci95 != analysis["KS"].ci95


@pytest.mark.parametrize("name", variant_names())
def test_every_legal_action_is_valued_in_every_variant(name, rng):
    view = midgame(name, rng, variant_names().index(name)).view()
    analysis = analyse(view, worlds=4)
    legal = np.array(view.rules.action_names)[view.action_mask()[0]]
    assert {part for each in analysis.actions for part in each.action.split()} == set(legal)
    costs = [each.cost for each in analysis.actions]
    assert costs == sorted(costs)
    assert costs[0] == 0


@pytest.mark.parametrize("name", ONE_OF_EACH_MECHANISM)
def test_no_value_depends_on_a_card_that_the_seat_has_not_seen(name, rng):
    tables = midgame(name, rng, episode="match")
    view, other = tables.view(), sample_worlds(tables.view(), 1, rng)
    assert (other.hands() != tables.hands()).any()
    sources = (view, other.view(), str(Position.of(view)))
    first, *others = (analyse(each, worlds=16) for each in sources)
    assert others == [first, first]
    assert first != analyse(view, worlds=16, seed=1)


class Biased(SearchAgent):
    """Believes that seat 3 is four times as likely to hold the queen as chance would have it."""

    def __init__(self):
        super().__init__(make_agent("duck"), worlds=2, actions=2)

    def prior(self, view):
        return np.where(view.action_mask(), 0, -np.inf)

    def sample(self, view, count, rng):
        worlds = super().sample(view, count, rng)
        holds = worlds.tables.hands()[None, :, 3] >> parse_card("QS") & 1
        return worlds._replace(log_weights=np.log(4) * holds)


def test_a_searchers_weights_count():
    view, queen = Position.of(king_or_deuce().view()).view(), parse_card("QS")
    even = card_chances(view, "mc", worlds=4000)[:, queen]
    assert even == pytest.approx([0.4, 0.2, 0, 0.4], abs=0.03)
    expected = np.array([0.4, 0.2, 0, 1.6]) / 2.2
    assert card_chances(view, Biased(), worlds=4000)[:, queen] == pytest.approx(expected, abs=0.03)


def test_a_waiting_seat_has_beliefs_but_no_decision():
    view = king_or_deuce().view(0)
    chances = card_chances(view)
    assert chances[0, parse_cards("5S 7S")] == pytest.approx(1)
    assert chances.sum(1) == pytest.approx([2, 1, 2, 2])
    with pytest.raises(HeartsError, match="not to act"):
        analyse(view)


@pytest.mark.slow
@pytest.mark.parametrize("searcher", [make_agent("duck"), Biased()], ids=["even", "weighted"])
def test_intervals_cover_a_long_run_about_95_times_in_100(searcher):
    view = Position.of(king_or_deuce().view()).view()
    long, covered = analyse(view, searcher, worlds=40_000), []
    for seed in range(1, 201):
        best, other = analyse(view, searcher, worlds=100, seed=seed).actions
        truth = long[other.action].points - long[best.action].points
        covered.append(other.ci95[0] <= truth <= other.ci95[1])
    assert 0.91 <= np.mean(covered) <= 0.985


def test_a_review_judges_each_move_from_what_the_seat_knew(match):
    decisions = decisions_of(match, seat=2)
    assert len(match.deals) > 1
    assert [each.deal for each in decisions_of(match, 2, deal=1)] == [1] * 14
    for each in decisions:
        cards = parse_cards(each.action)
        assert sorted(match.deals[each.deal].actions[each.move :][: len(cards)]) == list(cards)
        assert each.view.seat[0] == each.view.to_act[0] == 2
    assert [each.when for each in decisions[:3]] == ["pass", "trick 1", "trick 2"]
    for each in decisions[14:28:4]:
        verdict = review(each, "mc", worlds=16)
        line = str(Position.of(each.view))
        assert verdict.analysis == analyse(line, "mc", worlds=16, including=each.action)
        assert verdict.cost == verdict.analysis[each.action].cost
        assert verdict.analysis[verdict.best].cost == 0


def test_the_chances_along_a_match_start_even_and_end_certain(match):
    chances = chances_along(match)
    assert len(chances) == len(match.deals) + 1
    assert len(set(chances[0])) == 1
    assert chances[-1].tolist() == [seat in match.winners for seat in range(4)]


def test_the_last_deal_of_a_match_is_won_by_the_cards(rng):
    """Nothing is left to estimate, so the chance is the share of worlds in which the seat wins."""
    position = Position.parse(f"variant four-round; {UNDER_THE_ACE}; totals 0 13 90 90; deal 3")
    analysis = analyse(position, "duck", worlds=2000)
    worlds = sample_worlds(position.view(), 2000, rng)
    results = Seating(worlds, [make_agent("duck")], [0] * 4).play(rng, ["3S"] * 2000)
    won = np.any([each.winners[:, 0] for each in results], 0).mean()
    assert analysis["3S"].win == pytest.approx(won, abs=0.04)
    assert analysis["QS"].win > won + 0.1


def test_the_chance_of_finishing_lowest_stands_beside_that_of_surviving():
    line = f"{UNDER_THE_ACE}; totals 62 85 40 77"
    survivors = analyse(line, by="lowest", worlds=32)
    lowest = analyse(f'{line}; options {{"winner":"lowest"}}', by="lowest", worlds=32)
    assert [each.lowest for each in survivors.actions] == [each.win for each in lowest.actions]
    assert survivors["q♠"].win > 0.8 > 0.5 > survivors["q♠"].lowest
    assert ("lowest" in str(survivors), "lowest" in str(lowest)) == (True, False)


@pytest.mark.parametrize("name", ["standard", "omnibus", "auction", "partnership"])
def test_chances_of_winning_come_true(name, rng):
    tables = Tables(name, 600, seed=1, episode="match", autoreset=False)
    results = list(Seating(tables, [make_agent("heuristic")], [0] * 4).play(rng))
    won, totals = np.any([each.winners for each in results], 0), results[2].totals
    assert results[2].deal_ended.all()
    said = winning_chances(name, totals, 3, totals.sum(1) * (name == "auction"))
    for third in np.array_split(said.argsort(None), 3):
        assert said.take(third).mean() == pytest.approx(won.take(third).mean(), abs=0.05)
    assert np.mean((said - won) ** 2) < 0.95 * won.var()


def test_a_quick_estimate_of_winning_is_unbiased():
    totals = [40, 85, 62, 77]
    quick = winning_chances("standard", [totals] * 128, luck=np.arange(128))
    assert quick.mean(0) == pytest.approx(winning_chances("standard", totals))
    assert quick.std(0).min() > 0


def test_a_chance_does_not_depend_on_the_other_totals_asked_about():
    together = winning_chances("omnibus", [[90, 0, 0, 0], [-300, -300, -300, -300]])
    assert together[0].tolist() == winning_chances("omnibus", [90, 0, 0, 0]).tolist()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"by": "win"}, "Only a match"),
        ({"by": "pionts"}, "Did you mean 'points'"),
        ({"worlds": 1}, "worlds must be a whole number from 2"),
        ({"seed": -1}, "seed must be"),
        ({"position": 7}, "Give a Position"),
        ({"searcher": "ppo-search:policy=duck"}, "needs a policy with probabilities"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(HeartsError, match=message):
        analyse(**{"position": UNDER_THE_ACE} | settings)
