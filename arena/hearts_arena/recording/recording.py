"""Playing games for their records: each on its own cards, with its agents' probabilities."""

import hashlib
from collections import defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearts_arena.names import MAX_AGENTS, distinct, spec_text
from hearts_arena.tournament.games import Chunk, Games, Job
from hearts_arena.tournament.plan import MOST_TABLES, tables_in_a_chunk
from hearts_arena.tournament.schedule import Ints, Lineup
from hearts_arena.workers import Mapper, Workers
from hearts_env import HeartsError, Rules, make_agent, variant
from hearts_env.players import AgentSpec, stated_chances, version_of, with_members
from hearts_env.records import Record
from hearts_env.support.checks import MAX_SEED, brief, flag, number, whole_number
from hearts_env.support.machine import usable_cores
from hearts_env.support.options import whole
from hearts_env.support.seeds import derive_seed

COUNT = whole(1, 10**8)
MOST_REPEATS_IN_A_ROW = 10_000

Recorded = tuple[Chunk, list[Record]]


def record_games(
    agents: AgentSpec | Sequence[AgentSpec] | Mapping[str, AgentSpec],
    rules: Rules | str = "standard",
    *,
    deals: int | None = None,
    matches: int | None = None,
    fixed_seats: bool = False,
    seed: int = 0,
    workers: int | None = None,
    ray: str | None = None,
) -> Generator[Record, None, None]:
    """Play `deals` lone deals or `matches` whole matches, and yield a `Record` of each.

    No two games are alike, and no tournament deals the same cards. `rules`, `seed`, `workers` and
    `ray` are as for a `Tournament`. The number of workers does not change the games.

    Args:
        agents: One or more agents, or a mapping to them from names of your choice. Each game seats
            them at random, as evenly as it can. One that is listed twice sits twice as often.
        fixed_seats: Whether to seat them in order instead. A short list is repeated.

    >>> from hearts_arena import record_games
    >>> games = list(record_games(["heuristic", "duck"], deals=5))
    >>> len(games), sorted(games[0].agents)
    (5, ['duck', 'duck', 'heuristic', 'heuristic'])
    """
    if (deals is None) == (matches is None):
        raise HeartsError("Give a number of deals, or else a number of matches.")
    count = COUNT.parse("deals", deals) if matches is None else COUNT.parse("matches", matches)
    game, (specs, listed) = variant(rules), _roster(agents)
    if flag("fixed_seats", fixed_seats) and len(listed) > game.players:
        raise HeartsError(
            f"{len(listed)} agents cannot have fixed seats at a table of {game.players}."
        )
    episode = "deal" if matches is None else "match"
    seed = derive_seed(whole_number("seed", seed, 0, MAX_SEED), "records")
    job = Job(game, episode, seed, list(specs), [], [Lineup(listed, "mixed", game.players)], True)
    job.versions.update({name: v for name, spec in specs.items() if (v := version_of(spec))})
    return _recorded(
        _Recording(job, fixed_seats), list(specs.values()), count, Workers(workers, ray)
    )


def _roster(agents: Any) -> tuple[dict[str, AgentSpec], tuple[int, ...]]:
    """Each different agent by name, and the list that was given as places among them."""
    given = list(agents.values()) if isinstance(agents, Mapping) else agents
    given = given if isinstance(given, list | tuple) else [given]
    given = given if isinstance(agents, Mapping) else with_members(given)
    if not 1 <= len(given) <= MAX_AGENTS:
        raise HeartsError(f"Give from 1 to {MAX_AGENTS} agents, not {brief(agents)}.")
    if isinstance(agents, Mapping):
        return dict(zip(distinct(list(map(str, agents))), given, strict=True)), (
            *range(len(given)),
        )
    different = [spec for place, spec in enumerate(given) if given.index(spec) == place]
    names = distinct(list(map(spec_text, different)))
    return dict(zip(names, different, strict=True)), (*map(different.index, given),)


@dataclass(frozen=True)
class _Recording:
    job: Job
    fixed_seats: bool

    def do(self, chunk: Chunk) -> Recorded:
        (lineup,), numbers = self.job.lineups, np.arange(chunk.start, chunk.stop)
        seatings = lineup.seatings(numbers, self.job.seed)[:, :1]
        if self.fixed_seats:
            seatings[:] = np.arange(lineup.players) % len(lineup.agents)
        games = _GamesWithChances(self.job, chunk, seatings)
        games.play_to_the_end()
        return chunk, games.records()

    def close(self) -> None:
        self.job.close()


def _recorded(
    work: _Recording, specs: list[AgentSpec], count: int, where: Workers
) -> Generator[Record, None, None]:
    with ExitStack() as stack:
        job = work.job
        agents = [stack.enter_context(closing(make_agent(spec, job.rules))) for spec in specs]
        costs = [number("An agent's cost", agent.cost, 0, 1e12) for agent in agents]
        size = tables_in_a_chunk(job.rules, job.episode, costs)
        job = replace(job, agents=agents, threads=usable_cores() if where.here else 1)
        play = stack.enter_context(where.doing(replace(work, job=job)))
        seen, played, repeats = set[bytes](), 0, 0
        while len(seen) < count:
            stop = played + max(count - len(seen), min(played, MOST_TABLES))
            for record in _in_order(play, played, stop, size):
                moves = repr([(deal.number, deal.actions) for deal in record.deals])
                mark = hashlib.blake2b(moves.encode(), digest_size=12).digest()
                repeats = repeats + 1 if mark in seen else 0
                if not repeats and len(seen) < count:
                    seen.add(mark)
                    yield record
                if repeats == MOST_REPEATS_IN_A_ROW and len(seen) < count:
                    raise HeartsError(
                        f"These agents have played {len(seen):,} different games, and then "
                        f"{repeats:,} repeats in a row. Ask for fewer, or add one that is random."
                    )
            played = stop


def _in_order(play: Mapper[Chunk, Recorded], start: int, stop: int, size: int) -> Iterator[Record]:
    chunks = (Chunk(0, first, min(first + size, stop)) for first in range(start, stop, size))
    early, due = dict[int, list[Record]](), start
    for chunk, records in play(chunks):
        early[chunk.start] = records
        while due in early:
            yield from early.pop(due)
            due += size


class _GamesWithChances(Games):
    """An action is certain unless its agent drew a random number, as compiled players never do."""

    def __init__(self, job: Job, chunk: Chunk, seatings: Ints) -> None:
        super().__init__(job, chunk, seatings)
        self._uncertain = defaultdict[int, dict[int, dict[int, float] | None]](dict)

    def ask(self, agent: int, where: NDArray[np.bool_], rng: np.random.Generator) -> Ints:
        before, tables = rng.bit_generator.state, np.flatnonzero(where)
        actions = super().ask(agent, where, rng)
        if rng.bit_generator.state != before:
            view, moves = self.view_for(agent, where), self.moves.sum(1)[tables].tolist()
            with self._answering_for(agent, where):
                chances = stated_chances(self.agents[agent], view)
            entries: list[Any] = [None] * len(view) if chances is None else _sparse(chances)
            for row in np.flatnonzero(view.action_mask().sum(1) > 1).tolist():
                self._uncertain[int(tables[row])][moves[row]] = entries[row]
        return actions

    def records(self) -> list[Record]:
        assert self.recorder
        notes = {"versions": self.job.versions} if self.job.versions else {}
        records = list(self.recorder.records([(names, dict(notes)) for names, _ in self.labels()]))
        for table, record in enumerate(records):
            uncertain, made = self._uncertain[table], 0
            for index, deal in enumerate(record.deals):
                chances = [uncertain.get(m, {a: 1.0}) for m, a in enumerate(deal.actions, made)]
                record.deals[index] = replace(deal, probabilities=chances)
                made += len(chances)
        return records


def _sparse(chances: NDArray[np.float64]) -> list[dict[int, float]]:
    """Each row's chances that are not 0, to five figures."""
    entries: list[dict[int, float]] = [{} for _ in chances]
    rows, actions = np.nonzero(chances)
    for row, action, chance in zip(
        *(a.tolist() for a in (rows, actions, chances[rows, actions])), strict=True
    ):
        entries[row][action] = float(f"{chance:.5g}")
    return entries
