"""Every legal action's worth: all are tried in the same worlds, and compared world by world."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hearts_agents.analysis import card_sets
from hearts_agents.analysis.searchers import (
    AnyPosition,
    generator,
    searcher_for,
    view_of,
    weighted_worlds,
)
from hearts_agents.analysis.winning import winning_chances
from hearts_agents.options import Floats, Ints, Options
from hearts_agents.search.playing_out import Worlds, roll_out
from hearts_agents.search.rollouts import SearchAgent
from hearts_env import HeartsError, View
from hearts_env.cards import CARD_NAMES, parse_cards
from hearts_env.players import AgentSpec
from hearts_env.support.checks import one_of
from hearts_env.support.columns import columns

CHANCES = ("win", "lowest")
MEASURES = ("points", "margin", *CHANCES)

# By default a position gets the worlds that fit a budget of work, in rough microseconds. It is a
# count and not a time, so that results repeat.
BUDGET = 100_000
FEWEST_WORLDS, MOST_WORLDS = 128, 1024


@dataclass(frozen=True)
class ActionValue:
    """What one legal action is worth, averaged over the sampled worlds."""

    action: str
    """A card or a call, or all the cards of a pass or a discard, as in `KD KH QS`."""
    points: float
    """The seat's own score for the deal."""
    margin: float
    """The other seats' mean score less its own, which is the `relative` reward."""
    win: float | None
    """Its chance of winning the match, by the rules' `winner`. None in a lone deal."""
    cost: float
    """The loss against the best action, in the measure that the analysis ranks by."""
    ci95: tuple[float, float]
    """The 95% interval of `cost`. If it reaches below 0, this action may be the better one."""
    lowest: float | None = None
    """Its chance of ending the match with the lowest total, or None if that equals `win`."""


@dataclass(frozen=True)
class Analysis:
    """The values of a position's actions. `str` gives a table of them.

    `analysis["QS"]` is one action's value. For a pass or a discard, it is the value of the best
    set that holds the cards named.
    """

    actions: tuple[ActionValue, ...]
    """Best first: every legal action, or the sets that were tried as a pass or a discard."""
    by: str
    """The measure that ranks the actions, and that their costs are in."""
    worlds: int
    """The number of worlds that were sampled."""

    @property
    def best(self) -> ActionValue:
        """The value of the best action."""
        return self.actions[0]

    def __getitem__(self, action: str) -> ActionValue:
        with suppress(HeartsError):
            cards = Counter(CARD_NAMES[card] for card in parse_cards(action))
            for each in self.actions:
                if cards and cards <= Counter(each.action.split()):
                    return each
        values = {each.action: each for each in self.actions}
        return values[one_of("legal action", action, values)]

    def __str__(self) -> str:
        style = "z.1%" if self.by in CHANCES else "z.2f"
        chances = [name for name in CHANCES if getattr(self.best, name) is not None]
        rows = [["action", "points", "margin", *chances, "cost", "95% interval"]]
        for each in self.actions:
            interval = " to ".join(format(bound, style) for bound in each.ci95)
            rows.append([each.action, f"{each.points:z.2f}", f"{each.margin:z.2f}"])
            rows[-1] += [f"{getattr(each, name):.1%}" for name in chances]
            rows[-1] += ["best", ""] if each is self.best else [format(each.cost, style), interval]
        return columns(rows)


def analyse(
    position: AnyPosition,
    searcher: AgentSpec | None = None,
    *,
    by: str = "points",
    worlds: int | None = None,
    seed: int = 0,
    including: str = "",
) -> Analysis:
    """Return what each legal action is worth, if the searcher's players then play out the deal.

    Args:
        position: A `Position`, its text, or a `View` of one row whose seat is to act.
        searcher: A searching agent, or any other agent, which then plays out equally likely worlds.
            The default is `expert`, which plays each seat by its model of that seat.
        by: The measure that ranks the actions and that costs are in: `points`, `margin`, `win` or
            `lowest`.
        worlds: The number of worlds to sample. The default is as many as a fixed amount of work
            allows, and at least the searcher's own number.
        seed: The seed that fixes the worlds.
        including: The cards of a pass or a discard to try, besides those that the player suggests.

    >>> from hearts_agents.analysis import analyse
    >>> analysis = analyse("hand S:KQ83 H:K72 D:J84 C:93; plays 2C AC 5C 4C AS")
    >>> analysis.best.action, round(analysis["3S"].cost)
    ('QS', 7)
    """
    view, by = view_of(position), one_of("measure", by, MEASURES)
    legal, tried = np.flatnonzero(view.action_mask()), np.flatnonzero(view.distinct_actions())
    if not len(legal):
        raise HeartsError(f"Seat {view.seat[0]} has nothing to decide: it is not to act.")
    if by in CHANCES and not view.whole_match:
        raise HeartsError(
            "Only a match has a chance of winning. Give the totals, or rank by points."
        )
    if by == view.rules.winner == "lowest":
        by = "win"
    searching, rng = searcher_for(searcher, view.rules), generator(seed)
    count = _usual_worlds(searching, view, len(tried)) if worlds is None else worlds
    sampled, weights = weighted_worlds(searching, view, count, rng)
    # Of cards that are as good as each other, the lowest is tried for all.
    rows = tried.searchsorted(legal, "right") - 1
    row_of = {view.rules.action_names[action]: row for action, row in zip(legal, rows, strict=True)}
    if view.in_phase(*card_sets.PHASES)[0]:
        tried = sets = card_sets.sets_to_try(view, sampled.tables, searching.player, including, rng)
        row_of = {card_sets.name_of(cards): row for row, cards in enumerate(sets.tolist())}
    outcomes = _outcomes(sampled, view, tried, rng)

    means = {name: (each * weights).sum(1) for name, each in outcomes.items()}
    sign = 1 if by == "points" else -1
    best = np.lexsort((-means["margin"], sign * means[by]))[0]
    costs = sign * (means[by] - means[by][best]) + 0.0
    at_stake = 1 if by in CHANCES else sum(abs(view.rules.points[card]) for card in view.rules.deck)
    errors = _half_widths(outcomes[by] - outcomes[by][best], weights, at_stake / 2)
    errors[best] = 0
    values = []
    for action, row in row_of.items():
        found: Any = {"win": None} | {name: float(each[row]) for name, each in means.items()}
        cost, error = float(costs[row]), float(errors[row])
        values.append(ActionValue(action, **found, cost=cost, ci95=(cost - error, cost + error)))
    values.sort(key=lambda each: (each.cost, -each.margin))
    return Analysis(tuple(values), by, len(weights))


def _usual_worlds(searcher: SearchAgent, view: View, actions: int) -> int:
    player, played = searcher.player, int((view.events.actions >= 0).sum())
    each_move = getattr(player.as_compiled_player(), "compiled_cost", player.cost)
    moves = played + actions * max(len(view.rules.deck) - played, 1)
    affordable = int(BUDGET / (moves * max(each_move, 0.1)))
    return max(min(affordable, MOST_WORLDS), FEWEST_WORLDS, searcher.worlds)


def _outcomes(
    sampled: Worlds, view: View, tried: Ints, rng: np.random.Generator
) -> dict[str, Floats]:
    """Each measure as (actions, worlds)."""
    options = Options(np.zeros(len(tried), np.int64), tried)
    rewards, scores = roll_out(sampled, view, options, rng, sure_moons=True)
    by_seat: dict[str, Any] = {"points": scores, "margin": rewards}
    if view.whole_match:
        # In a chip game a score is what the seat has put into the pot, less what it took out.
        pot = (view.pot[0] + scores.sum(2) - _bid_paid(view)) * (view.rules.pot != "none")
        totals, deals = view.totals[0] + scores, int(view.deals_played[0]) + 1
        luck = np.arange(len(sampled.tables))
        by_seat["win"] = winning_chances(view.rules, totals, deals, pot, luck)
        if view.rules.winner != "lowest":
            for_lowest = replace(view.rules, winner="lowest")
            by_seat["lowest"] = winning_chances(for_lowest, totals, deals, pot, luck)
    return {name: each[:, :, view.seat[0]] for name, each in by_seat.items()}


def _bid_paid(view: View) -> int:
    """Once an auction has closed, its bid is in the pot although it is scored with the deal."""
    return int(view.bids.max()) if view.rules.auction and view.bids.min() >= 0 else 0


def _half_widths(differences: Floats, weights: Floats, swing: float) -> Floats:
    """Student's 95% interval for the weighted mean of each row.

    Choices often turn on a rare world, such as one with a moon, and a sample that lacks it looks
    too sure. So the spread counts one more world, which differs from the mean by `swing`.
    """
    from scipy.special import stdtrit

    luck = differences - (differences * weights).sum(1, keepdims=True)
    effective_worlds = 1 / (weights**2).sum()
    error = np.hypot(np.linalg.norm(luck * weights, axis=1), swing / effective_worlds)
    return stdtrit(max(effective_worlds - 1, 1), 0.975) * error
