"""Playing deals while valuing several options of each decision, and what is learnt from them."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hearts_agents.neural import Choices, NeuralAgent
from hearts_env import Agent, Seating, Tables, View
from hearts_training.lookahead.critic import OutcomeCritic, Positions
from hearts_training.lookahead.outcomes import MOON, Floats, Ints, Payoffs, Stakes

# The reward that one unit of a logit stands for. A reward of 1 is 8 points in the standard game.
LOGIT = 0.04
# An option counts for less in the loss, and is valued less often, the further it lies behind the
# best. This much reward makes a factor of e, so even a move that is never played is still taught.
ATTENTION = 0.4


class Lessons(NamedTuple):
    """For `n` decisions, with only the `m` options that were valued."""

    choices: Choices
    values: Tensor  # (m,): the critic's, for the seat that chose
    corrections: Tensor  # (m,): the policy gradient of what the critic did not foresee
    positions: Positions  # (n,): after the move that was made
    outcomes: Tensor  # (n, 4, players): what the critic should foresee there


class Played(NamedTuple):
    lessons: Lessons | None
    deals: int
    moons: int
    engine_seconds: float

    @property
    def episodes(self) -> int:
        return self.deals


class Explorer(NamedTuple):
    policy: NeuralAgent
    critic: OutcomeCritic
    options: int  # the most that are valued in one decision
    temperature: float  # in units of reward


class _Turn(NamedTuple):
    """The real decisions of one step. A forecast is an outcome, and then each seat's reward."""

    tables: Ints
    seats: Ints
    next_seats: Ints
    choices: Choices
    values: Floats
    surprise: Floats  # (m,): 1 for the move that was made, less each option's chance
    positions: Positions
    forecast: Floats  # (n, 5, players), after the move that was made
    expected: Floats  # the same, averaged over the options


def play(
    tables: Tables,
    explorer: Explorer,
    opponents: Sequence[Agent],
    seats: Ints,
    trace: float,
    rng: np.random.Generator,
) -> Played:
    """`seats` has -1 for the learner. `trace` is lambda, from one decision to anybody's next."""
    seating, stakes = (
        Seating(tables, opponents, seats),
        Stakes(Payoffs(tables.rules), tables.view()),
    )
    turns, actions, moons, engine_seconds = [], None, 0, 0.0
    while True:
        started = time.perf_counter()
        moons += sum(int(np.count_nonzero(each.moons)) for each in seating.play(rng, actions))
        engine_seconds += time.perf_counter() - started
        if tables.done.all():
            break
        view = tables.view()
        candidates = explorer.policy.network.candidates(view)
        actions, rows = candidates.argmax(1), np.flatnonzero(candidates.sum(1) > 1)
        if len(rows):
            choices, logits = _shortlist(explorer, view[rows], candidates[rows], rng)
            actions[rows], turn = _decide(explorer, tables, rows, choices, logits, stakes, rng)
            turns.append(turn)
    lessons = _lessons(turns, _ending(tables, stakes), trace) if turns else None
    return Played(lessons, len(tables), moons, engine_seconds)


def _shortlist(
    explorer: Explorer, view: View, candidates: np.ndarray, rng: np.random.Generator
) -> tuple[Choices, Floats]:
    """The best option and a draw of the others, and their logits, padded with -inf."""
    choices = explorer.policy.network.choices(view, candidates)
    sizes = candidates.sum(1)
    real = np.arange(sizes.max()) < sizes[:, None]
    logits = np.full(real.shape, -np.inf, np.float32)
    logits[real] = explorer.policy.logits(view, candidates, choices)
    choices = choices.to(torch.device("cpu"))
    if real.shape[1] <= explorer.options:
        return choices, logits
    keys = logits * (LOGIT / ATTENTION) + rng.gumbel(size=real.shape)
    keys[np.arange(len(keys)), logits.argmax(1)] = np.inf
    places = (-keys).argsort(1)[:, : explorer.options]
    kept = np.take_along_axis(real, places, 1)
    options = torch.from_numpy(((sizes.cumsum() - sizes)[:, None] + places)[kept])
    few = torch.from_numpy(kept.sum(1))
    shortlist = Choices(choices.table, few, choices.action[options], choices.option[options])
    return shortlist, np.take_along_axis(logits, places, 1)


def _decide(
    explorer: Explorer,
    tables: Tables,
    rows: Ints,
    choices: Choices,
    logits: Floats,
    stakes: Stakes,
    rng: np.random.Generator,
) -> tuple[Ints, _Turn]:
    row, starts, actions = choices.row.numpy(), choices.starts.numpy(), choices.action.numpy()
    after, seats = tables.copy(rows[row]), tables.seat[rows]
    after.step(actions)
    positions = Positions.of(after)
    outcomes = _turned(explorer.critic.foresee(positions), after.seat)
    forecasts = np.hstack([outcomes, stakes.pay(outcomes, rows[row])[:, None]])

    odds = np.exp((logits - logits.max(1, keepdims=True)) * (LOGIT / explorer.temperature))
    made = starts + (odds / rng.exponential(size=odds.shape)).argmax(1)
    chances = (odds / odds.sum(1, keepdims=True))[np.isfinite(logits)]
    surprise = -chances
    surprise[made] += 1
    return actions[made], _Turn(
        tables=rows,
        seats=seats,
        next_seats=after.seat[made],
        choices=choices,
        values=forecasts[np.arange(len(row)), -1, seats[row]],
        surprise=surprise,
        positions=positions.take(torch.from_numpy(made)),
        forecast=forecasts[made],
        expected=np.add.reduceat(forecasts * chances[:, None, None], starts),
    )


def _ending(tables: Tables, stakes: Stakes) -> Floats:
    """(tables, 5, players): the forecasts that came true."""
    end = Positions.of(tables)
    outcomes = _turned(torch.cat([end.taken, end.may_shoot[:, None]], 1).numpy(), tables.seat)
    return np.hstack([outcomes, stakes.pay(outcomes, np.arange(len(tables)))[:, None]])


def _lessons(turns: list[_Turn], returns: Floats, trace: float) -> Lessons:
    """Returns by expected SARSA(lambda), which takes out the luck of the moves that were drawn."""
    corrections, outcomes = list[Floats](), list[Floats]()
    for turn in reversed(turns):
        unforeseen = returns[turn.tables] - turn.forecast
        own = unforeseen[np.arange(len(unforeseen)), -1, turn.seats]
        corrections.append(own[turn.choices.row.numpy()] * turn.surprise)
        outcomes.append(_turned(returns[turn.tables, : MOON + 1], -turn.next_seats))
        returns[turn.tables] = turn.expected + trace * unforeseen
    return Lessons(
        Choices.join([turn.choices for turn in turns]),
        torch.from_numpy(np.concatenate([turn.values for turn in turns])),
        torch.from_numpy(np.concatenate(corrections[::-1])),
        Positions.join([turn.positions for turn in turns]),
        torch.from_numpy(np.concatenate(outcomes[::-1])),
    )


def _turned(by_seat: Floats, steps: Ints) -> Floats:
    """(n, parts, players), with each row's seats rolled on by its own number of steps."""
    players, turned = by_seat.shape[2], np.empty_like(by_seat)
    for step in range(players):
        rows = np.flatnonzero(steps % players == step)
        turned[rows] = np.roll(by_seat[rows], step, 2)
    return turned
