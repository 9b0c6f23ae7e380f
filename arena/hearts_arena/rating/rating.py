"""`rate`: from records to a margin and its interval."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hearts_arena.rating.deals import Floats, Ints, deals_of, in_batches, name_among
from hearts_arena.rating.luck import Cast, margins_without_luck
from hearts_arena.rating.policies import known_policies
from hearts_arena.rating.stand_ins import models, stand_ins_for
from hearts_env import HeartsError, make_agent
from hearts_env.players import AgentSpec
from hearts_env.records import Record
from hearts_env.support.checks import MAX_SEED, printable, whole_number
from hearts_env.support.columns import columns, in_a_list
from hearts_env.support.progress import progress_bar
from hearts_env.support.seeds import derive_rng

MAX_NAMES = 100
# Each choice is judged in MOST_WORLDS worlds, or in fewer where that many would take too long.
FEWEST_WORLDS, MOST_WORLDS, WORLDS_TIMES_DEALS = 12, 96, 20_000
# Before there are data, this share of the estimated luck is taken out. It counts as so many decks.
USUAL_SHARE, WEIGHT_OF_THE_USUAL = 0.6, 4


class Margin(NamedTuple):
    """In points per seat per deal. One deck gives no interval."""

    margin: float
    ci95: tuple[float, float] | None

    def __str__(self) -> str:
        value = f"{self.margin:+z.2f}"
        return f"{value} ± {self.ci95[1] - self.margin:.2f}" if self.ci95 else value


@dataclass(frozen=True)
class Rating:
    """An agent's margin over its opponents: with the luck taken out, and `raw`."""

    agent: str
    margin: float
    ci95: tuple[float, float] | None
    raw: Margin
    deals: int
    known: list[str]
    """The names whose policies were known, which may include the agent's own."""
    unknown: list[str]

    @property
    def worth(self) -> float | None:
        """How many raw deals would give an interval as narrow as one of these deals does."""
        if not (self.ci95 and self.raw.ci95 and self.ci95[1] > self.margin):
            return None
        return ((self.raw.ci95[1] - self.raw.margin) / (self.ci95[1] - self.margin)) ** 2

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"raw": self.raw._asdict(), "worth": self.worth}

    def __str__(self) -> str:
        rows = [("without the luck", str(Margin(self.margin, self.ci95))), ("raw", str(self.raw))]
        deals = f"{self.deals:,} deal{'s' * (self.deals > 1)}"
        lines = [f"{printable(self.agent)}: the margin in {deals}", "", columns(rows), ""]
        lines.append("It is per seat per deal. Positive is better than the opponents.")
        if self.worth:
            lines.append(f"The intervals are 95%. Each deal was worth {self.worth:.1f} raw ones.")
        if others := [printable(name) for name in self.unknown if name != self.agent]:
            lines.append(f"Less luck could be taken out without the policy of {in_a_list(others)}.")
        if not self.unknown:
            lines.append("Every policy was known, so the deals were played again with other cards.")
        return "\n".join(lines)


def rate(
    records: Iterable[Record],
    agent: str,
    *,
    known: Mapping[str, AgentSpec] | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Rating:
    """Estimate without bias the margin of the seats named `agent`, from the finished deals.

    Args:
        known: the agent behind a name in the records. Installed agents are found without it.
        seed: for the worlds and decks that are drawn.
    """
    seed = whole_number("seed", seed, 0, MAX_SEED)
    agent, recorded = deals_of(records, agent)
    names = list(dict.fromkeys(name for each in recorded for name in each.record.agents or ()))
    if len(names) > MAX_NAMES:
        raise HeartsError(f"These games seat over {MAX_NAMES} names. Rate a part of them.")
    weights = np.array([each.weights(agent) for each in recorded])
    raw = (weights * [each.deal.scores for each in recorded]).sum(1)
    numbers: dict[tuple[int, ...], int] = {}
    decks = np.array([numbers.setdefault(tuple(r.deal.deck), len(numbers)) for r in recorded])

    batches = list(in_batches(recorded))
    worlds = min(max(WORLDS_TIMES_DEALS // len(recorded), FEWEST_WORLDS), MOST_WORLDS)

    with ExitStack() as loaded, progress_bar(progress, len(batches) * worlds, unit="world") as bar:
        given = {}
        for name, spec in (known or {}).items():
            recorded_name = name_among(name, names)
            given[recorded_name] = player = make_agent(spec)
            if player is not spec:
                loaded.callback(player.close)
        policies = known_policies(names, batches, given)
        unknown = [name for name in names if name not in policies]
        players = models() if unknown else []
        stand_ins = {name: stand_ins_for(name, batches, players, decks) for name in unknown}
        estimates = np.zeros(len(recorded))
        for batch, deals in enumerate(batches):
            cast, rng = Cast(deals, policies, stand_ins, players), derive_rng(seed, "rate", batch)
            own = deals.numbers
            estimates[own] = margins_without_luck(
                deals, weights[own], cast, worlds, rng, bar.update
            )
            bar.update((batch + 1) * worlds - bar.n)

    luck = raw - estimates
    share = _shares_to_take_out(raw, luck, decks) if unknown else 1
    margin, ci95 = _mean(raw - share * luck, decks, surprise=float(raw.std()))
    return Rating(agent, margin, ci95, _mean(raw, decks), len(raw), list(policies), unknown)


def _shares_to_take_out(raw: Floats, luck: Floats, decks: Ints) -> Floats:
    """For each deal, the slope of the margin on the estimated luck, over earlier decks alone.

    The luck has the mean 0, so any share that is fixed before the deal leaves no bias.
    """
    sizes = np.bincount(decks)
    y, x = np.bincount(decks, raw) / sizes, np.bincount(decks, luck) / sizes
    n, sum_x, sum_y, xx, xy = (each.cumsum() - each for each in (sizes**0, x, y, x * x, x * y))
    slopes = (n * xy - sum_x * sum_y) / (n * xx - sum_x**2).clip(1e-9)
    seen = (n - 1).clip(0)
    shares = seen * slopes.clip(0, 1) + WEIGHT_OF_THE_USUAL * USUAL_SHARE
    return (shares / (seen + WEIGHT_OF_THE_USUAL))[decks]


def _mean(values: Floats, decks: Ints, surprise: float = 0) -> Margin:
    """Student's interval, where the games that share a deck count as one.

    A player may leave its stand-in's way so rarely that the sample looks too sure. So the spread
    counts one more deal, which differs from the mean by `surprise`.
    """
    from scipy.special import stdtrit

    mean, count = float(values.mean()), int(decks.max()) + 1
    if count == 1:
        return Margin(mean, None)
    scatter = np.square(np.bincount(decks, values - mean)).sum() * count / (count - 1)
    half = float(stdtrit(count - 1, 0.975) * (scatter + surprise**2) ** 0.5 / len(values))
    return Margin(mean, (mean - half, mean + half))
