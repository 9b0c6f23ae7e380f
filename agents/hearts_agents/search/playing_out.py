"""Sampled worlds with players in their seats, and playing them out after each option."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearts_agents.options import Floats, Ints, Options
from hearts_agents.search.sure_moon import SURE_SHOOTER, sure_moon_actions
from hearts_env import Agent, Seating, Tables, View


class Worlds(NamedTuple):
    """For each of a view's `n` rows, `count` guesses at the hidden cards and at the players."""

    tables: Tables
    """Those of row `i` come from table `i * count` on."""
    log_weights: Floats
    """(n, count): the logarithm of how much each should weigh."""
    players: Sequence[Agent]
    seats: Ints
    """(n * count, players): the index of the player in each seat."""
    temperatures: Floats | None = None
    """Like `seats`: how freely each samples from its ratings. Without them, all play their best."""


def roll_out(
    worlds: Worlds, view: View, options: Options, rng: np.random.Generator, sure_moons: bool = False
) -> tuple[Floats, Ints]:
    """Every seat's rewards and scores at the deal's end, each (options, count, players).

    A world keeps its luck whichever option is tried in it. An option's action may be a row of
    several, as for a pass. With `sure_moons`, the view's seat makes any moon that its option leaves
    certain, even if its player would not.
    """
    count = len(worlds.tables) // len(view)
    chosen = (options.row[:, None] * count + np.arange(count)).reshape(-1)
    tables = worlds.tables.copy(chosen, episode="deal")
    *first_actions, last_actions = np.atleast_2d(options.action.T)
    for actions in first_actions:
        tables.step(actions.repeat(count))

    players, seats, noise = list(worlds.players), worlds.seats[chosen], None
    if worlds.temperatures is not None:
        size = len(worlds.tables), 1, len(view.rules.action_names)
        luck = rng.gumbel(size=size).astype(np.float32)
        noise = luck[chosen] * worlds.temperatures[chosen, :, None].astype(np.float32)
    if sure_moons and (sure := sure_moon_actions(view)[options.row, last_actions]).any():
        shooting = np.flatnonzero(sure.repeat(count))
        seats[shooting, view.seat[chosen[shooting] // count]] = len(players)
        players.append(SURE_SHOOTER)

    rewards, scores = np.zeros(seats.shape, np.float32), np.zeros(seats.shape, np.int64)
    seating = _Rollout(tables, players, seats, noise)
    for result in seating.play(rng, last_actions.repeat(count), noise=noise):
        rewards += result.rewards
        scores += result.scores
    shape = (-1, count, view.rules.players)
    return rewards.reshape(shape), scores.reshape(shape)


class _Rollout(Seating):
    """A player that is not compiled gets its noise through its `probabilities`."""

    def __init__(
        self, tables: Tables, players: Sequence[Agent], seats: Ints, noise: Floats | None
    ) -> None:
        super().__init__(tables, players, seats)
        self.noise = noise

    def ask(self, agent: int, where: NDArray[np.bool_], rng: np.random.Generator) -> Ints:
        if self.noise is not None:
            view = self.tables.view(where=where)
            if (chances := self.agents[agent].probabilities(view)) is not None:
                return (chances * np.exp(self.noise[where, view.seat])).argmax(1)
        return super().ask(agent, where, rng)
