"""One step of play: shortlist each decision's options, value them all, and make one."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from hearts_agents.neural import Choices, NeuralAgent, OpenHands
from hearts_env import Tables, View
from hearts_training.methods.lookahead.critic import OutcomeCritic, Positions
from hearts_training.methods.lookahead.outcomes import Floats, Ints, Stakes

# The reward that one unit of a logit stands for. A reward of 1 is 8 points in the standard game.
LOGIT = 0.04
# An option counts for less in the loss, and is valued less often, the further it lies behind the
# best. This much reward makes a factor of e, so even a move that is never played is still taught.
ATTENTION = 0.4


class Decisions(NamedTuple):
    """`n` decisions, with only the `m` options that were valued."""

    tables: Ints
    seats: Ints
    choices: Choices
    row: Ints  # (m,): each option's decision
    logits: Floats  # (m,)
    values: Floats  # (m,): the critic's, for the seat that chose
    surprise: Floats  # (m,): 1 for the move that was made, less each option's chance
    positions: Positions  # after the move that was made
    next_seats: Ints
    forecast: Floats  # of those positions, as `Stakes.forecasts` gives them
    expected: Floats  # the forecasts of all the options, weighted by their chances


class Explorer(NamedTuple):
    policy: NeuralAgent
    critic: OutcomeCritic
    options: int  # the most that are valued in one decision
    temperature: float  # in units of reward
    device: torch.device

    def act(
        self, tables: Tables, stakes: Stakes, rng: np.random.Generator
    ) -> tuple[Ints, Decisions | None]:
        """An action for each table, and the decisions of those that had a real choice."""
        view = tables.view()
        candidates = self.policy.network.candidates(view)
        actions, rows = candidates.argmax(1), np.flatnonzero(candidates.sum(1) > 1)
        if not len(rows):
            return actions, None
        choices, options, logits = self._shortlist(view[rows], candidates[rows], rng)
        real = np.isfinite(logits)
        row, starts = real.nonzero()[0], real.sum(1).cumsum() - real.sum(1)
        odds = np.exp((logits - logits.max(1, keepdims=True)) * (LOGIT / self.temperature))
        made = starts + (odds / rng.exponential(size=odds.shape)).argmax(1)
        chances = (odds / odds.sum(1, keepdims=True))[real]
        surprise = -chances
        surprise[made] += 1
        actions[rows] = options[made]

        after, seats = tables.copy(rows[row]), view.seat[rows]
        positions, outcomes = self._foresee(after, options, stakes)
        forecasts = stakes.forecasts(outcomes, rows[row])
        return actions, Decisions(
            tables=rows,
            seats=seats,
            choices=choices,
            row=row,
            logits=logits[real],
            values=forecasts[np.arange(len(row)), -1, seats[row]],
            surprise=surprise,
            positions=positions.take(self._on_device(made)),
            next_seats=after.seat[made],
            forecast=forecasts[made],
            expected=np.add.reduceat(forecasts * chances[:, None, None], starts),
        )

    def _shortlist(
        self, view: View, candidates: NDArray[np.bool_], rng: np.random.Generator
    ) -> tuple[Choices, Ints, Floats]:
        """The best option and a draw of the others, their actions, and logits padded with -inf."""
        choices, sizes = self.policy.network.choices(view, candidates), candidates.sum(1)
        real = np.arange(sizes.max()) < sizes[:, None]
        logits = np.full(real.shape, -np.inf, np.float32)
        logits[real] = np.nan_to_num(self.policy.logits(view, candidates, choices))
        actions = candidates.nonzero()[1]
        if real.shape[1] <= self.options:
            return choices, actions, logits
        keys = logits * (LOGIT / ATTENTION) + rng.gumbel(size=real.shape)
        keys[np.arange(len(keys)), logits.argmax(1)] = np.inf
        places = (-keys).argsort(1)[:, : self.options]
        kept = np.take_along_axis(real, places, 1)
        options = ((sizes.cumsum() - sizes)[:, None] + places)[kept]
        few, taken = self._on_device(kept.sum(1)), self._on_device(options)
        shortlist = Choices(choices.table, few, choices.action[taken], choices.option[taken])
        return shortlist, actions[options], np.take_along_axis(logits, places, 1)

    def _foresee(self, tables: Tables, actions: Ints, stakes: Stakes) -> tuple[Positions, Floats]:
        """Make the moves. The outcomes have the seats in their table numbering."""
        result, payoffs = tables.step(actions), stakes.payoffs
        hands = OpenHands.of(tables)
        positions = Positions.of(hands, self.device)
        outcomes = turned(self.critic.foresee(positions, payoffs), tables.seat)
        if (over := result.deal_ended).any():
            taken = turned(hands.taken[over], tables.seat[over])
            outcomes[over] = payoffs.outcomes(taken, result.moons[over], result.scores[over])
        return positions, outcomes

    def _on_device(self, places: Ints) -> torch.Tensor:
        return torch.from_numpy(places).to(self.device)


def turned(by_seat: Floats, steps: Ints) -> Floats:
    """(n, parts, players), with each row's seats rolled on by its own number of steps."""
    players, rolled = by_seat.shape[2], np.empty_like(by_seat)
    for step in range(players):
        rows = np.flatnonzero(steps % players == step)
        rolled[rows] = np.roll(by_seat[rows], step, 2)
    return rolled
