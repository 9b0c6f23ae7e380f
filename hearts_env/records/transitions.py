"""Recorded games as transitions: from each decision of a seat to that seat's next."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearts_env.engine.backends.batch import Flags, Ints
from hearts_env.engine.rules.rewards import StepResult
from hearts_env.records.record import Record
from hearts_env.records.replay import replay
from hearts_env.support.errors import FileError
from hearts_env.tables.tables import Tables


class Transitions(NamedTuple):
    """Recorded decisions, with a row for each. A seat's rewards in a game add up to its return."""

    observations: NDArray[Any]
    """What the seat observed, in shape (n, size)."""
    masks: NDArray[np.bool_]
    """Which actions were legal, in shape (n, actions)."""
    actions: NDArray[np.int64]
    """The action that was taken."""
    rewards: NDArray[np.float32]
    """All that the seat earned until its next decision."""
    next_observations: NDArray[Any]
    """What the seat observed at its next decision, or at the end of the game."""
    next_masks: NDArray[np.bool_]
    """Which actions were legal then."""
    terminated: NDArray[np.bool_]
    """Whether this is the seat's last decision in a game that ended by its rules."""
    truncated: NDArray[np.bool_]
    """Whether this is its last decision in a game that was cut off or saved unfinished."""
    probabilities: NDArray[np.float32]
    """The distribution that the action was drawn from, in shape (n, actions), or NaN if unknown."""
    agents: NDArray[np.object_]
    """The name of the agent that acted, or an empty string."""
    seats: NDArray[np.int64]
    """The seat that acted."""
    games: NDArray[np.int64]
    """The index of the game among those given."""

    def take(self, rows: Any) -> "Transitions":
        """Return the rows that a slice, a list or a mask chooses."""
        return Transitions(*(part[rows] for part in self))


def joined(parts: Sequence[Transitions]) -> Transitions:
    return Transitions(*map(np.concatenate, zip(*parts, strict=True)))


def transitions(records: list[Record], tables: Tables, wanted: Flags, forced: bool) -> Transitions:
    """Of the seats in `wanted`, (games, players), in order of game and then of play."""
    earned, steps = np.zeros(wanted.shape), list[tuple[NDArray[Any], ...]]()
    every_game = np.arange(len(records))

    def note(actions: Ints, acting: Flags) -> None:
        masks, seats = tables.action_mask(), tables.seat
        kept = acting & wanted[every_game, seats] & (forced or masks.sum(1) > 1)
        moves, so_far = np.full(len(kept), len(steps)), earned[every_game, seats]
        whole = (every_game, moves, seats, tables.observe(), masks, actions, so_far)
        steps.append(tuple(part[kept] for part in whole))

    def step(actions: Ints, acting: Flags) -> StepResult:
        note(actions, acting)
        result = tables.step(actions, where=acting)
        earned[:] += result.rewards
        return result

    replay(records, tables, step)
    note(every_game, np.zeros(len(records), bool))  # so that no decisions still have a shape
    order = np.concatenate([each[0] for each in steps]).argsort(kind="stable")
    games, moves, seats, observations, masks, actions, so_far = (
        np.concatenate(parts)[order] for parts in zip(*steps, strict=True)
    )

    following, first, last = _neighbours(games * wanted.shape[1] + seats)
    rewards = np.where(last, earned[games, seats], so_far[following]) - np.where(first, 0, so_far)
    next_observations, next_masks = observations[following], masks[following]
    for seat in range(wanted.shape[1]):
        ends = last & (seats == seat)
        next_observations[ends] = tables.observe(seat)[games[ends]]
        next_masks[ends] = tables.view(seat).action_mask()[games[ends]]
    finished = np.array([record.winners is not None for record in records])[games]
    names = np.array([record.agents or [""] * wanted.shape[1] for record in records], object)
    return Transitions(
        observations,
        masks,
        actions,
        rewards.astype(np.float32),
        next_observations,
        next_masks,
        last & finished,
        last & ~finished,
        _probabilities(records, games, moves, masks),
        names[games, seats],
        seats,
        games,
    )


def _neighbours(owners: Ints) -> tuple[Ints, Flags, Flags]:
    """Each row's next row with the same owner, and whether it is its owner's first, and last."""
    order = owners.argsort(kind="stable")
    following, (first, last) = np.empty_like(order), np.empty((2, len(order)), bool)
    following[order] = np.roll(order, -1)
    first[order] = np.diff(owners[order], prepend=-1) != 0
    last[order] = np.diff(owners[order], append=-1) != 0
    return following, first, last


def _probabilities(
    records: list[Record], games: Ints, moves: Ints, masks: Flags
) -> NDArray[np.float32]:
    by_move = [
        [each for deal in record.deals for each in deal.probabilities or [None] * len(deal.actions)]
        for record in records
    ]
    stated = [
        by_move[g][move] or {} for g, move in zip(games.tolist(), moves.tolist(), strict=True)
    ]
    sizes = np.array([len(each) for each in stated], np.int64)
    found = np.zeros(masks.shape, np.float32)
    actions = [action for each in stated for action in each]
    found[np.arange(len(sizes)).repeat(sizes), actions] = [p for e in stated for p in e.values()]
    for row in np.flatnonzero((found * ~masks).any(1)):
        raise FileError(
            f"{records[games[row]].origin}: the probabilities of action {moves[row] + 1} "
            "give a chance to an illegal action."
        )
    found[sizes == 0] = np.nan
    return found
