"""What each deal's margin would have been with average luck.

Let stand-ins play the seats whose policies are unknown, and let Q(action) be the expected margin
if they play on after that action. By the performance difference lemma, the expected margin is

    E[the stand-ins' margin] + E[sum over the unknown seats' moves of Q(taken) - Q(stand-in's)]

The first term is averaged over fresh decks, and each of the others over the worlds of `Chains`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hearts_arena.rating.deals import NO_ACTION, Deals, Flags, Floats, Ints
from hearts_arena.rating.policies import Policy
from hearts_arena.rating.stand_ins import StandIns, legal_ratings
from hearts_arena.rating.worlds import UNKNOWN, Chains, Evidence
from hearts_env import Seating, StepResult, Tables
from hearts_env.compiled import Player
from hearts_env.game import CARDS_PASSED
from hearts_env.sampling import dealt_again

FRESH_DECKS = 128
# One long chain gains more than several short ones, since all start at the real deck.
STEPS_PER_WORLD = 12


class Cast:
    """Who plays each seat of some deals when they are played again. Arrays are (deals, players)."""

    def __init__(
        self,
        deals: Deals,
        known: Mapping[str, Policy],
        stand_ins: Mapping[str, StandIns],
        models: Sequence[Player],
    ) -> None:
        self.models = models
        self.policies = [known[name] for name in known if name in deals.names]
        self.policy, self.model = np.full((2, *deals.names.shape), UNKNOWN)
        self.temperature = np.zeros(deals.names.shape, np.float32)
        for place, name in enumerate(name for name in known if name in deals.names):
            self.policy[deals.names == name] = place
        for name, chosen in stand_ins.items():
            rows, seats = np.nonzero(deals.names == name)
            self.model[rows, seats] = chosen.model[deals.numbers[rows]]
            self.temperature[rows, seats] = chosen.temperature[deals.numbers[rows]]
        self._agents = [*(each.agent for each in self.policies), *models]
        self._seats = np.where(self.policy == UNKNOWN, len(self.policies) + self.model, self.policy)
        for agent in self._agents:
            agent.prepare(deals.start.rules)

    def scores(
        self, tables: Tables, rows: Ints, quirks: Floats, first: Ints, rng: np.random.Generator
    ) -> Ints:
        """(n, players): the deal's scores, after the `first` actions and then the cast's own.

        `quirks` is (n, actions): the Gumbel noise that the stand-ins at each table play by.
        """

        def results() -> Iterator[StepResult]:
            for actions in first.T:
                yield tables.step(actions, where=actions != NO_ACTION)
            noise = self.temperature[rows][:, :, None] * quirks[:, None]
            yield from Seating(tables, self._agents, self._seats[rows]).play(rng, noise=noise)

        scores, ended = np.zeros_like(self._seats[rows]), np.zeros(len(rows), bool)
        for result in results():
            scores += result.scores * ~ended[:, None]
            ended |= result.deal_ended
            if ended.all():
                break
        return scores


class Choice(NamedTuple):
    """A choice of an unknown seat. A whole pass is one choice."""

    row: int
    move: int
    actions: Ints  # (CARDS_PASSED,), filled up with NO_ACTION
    quirks: Floats  # (worlds, actions)
    departs: Flags  # (worlds,): whether the stand-in, with those quirks, chooses otherwise


def margins_without_luck(
    deals: Deals,
    weights: Floats,
    cast: Cast,
    worlds: int,
    rng: np.random.Generator,
    after_each_world: Callable[[], object] = lambda: None,
) -> Floats:
    """(deals,): estimates with the same expectation as each deal's scores times its `weights`."""

    def margins(tables: Tables, rows: Ints, quirks: Floats, first: Ints) -> Floats:
        return (cast.scores(tables, rows, quirks, first, rng) * weights[rows]).sum(1)

    rows, actions = np.arange(len(deals)).repeat(FRESH_DECKS), len(deals.start.rules.action_names)
    fresh = dealt_again(deals.start, rows, rng.permuted(deals.start.decks()[rows], axis=1))
    no_moves = np.zeros((len(rows), 0), np.int64)
    found = margins(fresh, rows, rng.gumbel(size=(len(rows), actions)), no_moves)
    estimates = found.reshape(len(deals), FRESH_DECKS).mean(1)

    if not (listed := list(_choices(deals, cast, worlds, rng))):
        return estimates
    rows, moves, taken, quirks, departs = map(np.array, zip(*listed, strict=True))
    chains = Chains(Evidence(deals, cast.policies, cast.policy), rows, moves)
    for world in range(worlds):
        for _ in range(STEPS_PER_WORLD):
            chains.step(rng)
        if len(tried := np.flatnonzero(departs[:, world])):
            tables, alike = chains.tables(tried), (rows[tried], quirks[tried, world])
            gains = margins(tables.copy(), *alike, taken[tried])
            gains -= margins(tables, *alike, taken[tried, :0])
            estimates += np.bincount(rows[tried], gains, len(deals)) / worlds
        after_each_world()
    return estimates


def _choices(deals: Deals, cast: Cast, worlds: int, rng: np.random.Generator) -> Iterator[Choice]:
    """One by one, those in which the stand-in departs from the record in some world."""
    shape = worlds, len(deals.start.rules.action_names)
    for place, model in enumerate(cast.models):
        found: dict[tuple[int, int], Choice] = {}
        for rows, move, view, actions in deals.moves_of(cast.model == place):
            passed = np.bitwise_count(view.passed) + np.bitwise_count(view.passed_twice)
            begun = (passed * view.in_phase("pass")).tolist()
            temperatures, ratings = cast.temperature[rows, view.seat], legal_ratings(model, view)
            for at, (row, picked) in enumerate(zip(rows, begun, strict=True)):
                if not picked:
                    quirks = rng.gumbel(size=shape)
                    taken, departs = np.full(CARDS_PASSED, NO_ACTION), np.zeros(worlds, bool)
                    found[row, move] = Choice(row, move, taken, quirks, departs)
                choice = found[row, move - picked]
                choice.actions[picked] = actions[at]
                preferred = (ratings[at] + temperatures[at] * choice.quirks).argmax(1)
                choice.departs[preferred != actions[at]] = True
        yield from (choice for choice in found.values() if choice.departs.any())
