"""`Tournament`: what to play, and playing it."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any

import hearts_env
from hearts_arena.names import distinct, named, spec_text
from hearts_arena.reports import text
from hearts_arena.reports.files import write_reports
from hearts_arena.tournament.folder import Folder
from hearts_arena.tournament.games import Chunk, Job, Played
from hearts_arena.tournament.plan import Entrant, Plan
from hearts_arena.tournament.results import Results
from hearts_arena.tournament.schedule import FORMATS, SEATINGS
from hearts_arena.tournament.tally import Tally
from hearts_arena.workers import Mapper, Workers
from hearts_env import Agent, HeartsError, Rules, make_agent, variant
from hearts_env.cards import CARD_NAMES, parse_card
from hearts_env.game import MAX_DEALS, changed_options, find_variant
from hearts_env.players import AgentSpec, pinned, version_of
from hearts_env.support.checks import MAX_SEED, number, one_of
from hearts_env.support.files import AnyPath
from hearts_env.support.machine import memory_bytes, usable_cores
from hearts_env.support.options import (
    FLAG,
    TEXT,
    check_options,
    choice,
    option,
    optional,
    options_of,
    real,
    whole,
)
from hearts_env.support.progress import progress_bar
from hearts_env.support.settings import errors_in, read_settings, rule_options

__all__ = ["OPTIONS", "Tournament"]

VERSION = 1
DEFAULT_DEALS = 1000
OPPONENT = "heuristic"
DEFAULT_PRECISION_CAP = 1_000_000

_LENGTHS = {"deals", "matches"}
_COUNT = optional(whole(1, 10**8))

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Tournament:
    """A duplicate tournament, in which every lineup and seating plays the same cards.

    Args:
        agents: Two or more specs or `Agent` objects, or a mapping to them from names of your
            choice.
        rules: The `Rules`, or a variant's name.

    >>> from hearts_arena import Tournament
    >>> results = Tournament(["heuristic", "duck"], deals=100).run()
    >>> pair = results.pairs[0]
    >>> round(pair["margin"], 1), [round(end, 1) for end in pair["ci95"]]
    (3.2, [2.6, 3.7])
    """

    agents: Sequence[AgentSpec] | Mapping[str, AgentSpec]
    rules: Rules | str = "standard"
    _: KW_ONLY
    format: str = option(
        "round-robin",
        choice(*FORMATS),
        "Who meets whom. round-robin: every pair. gauntlet: the first agent and each other one. "
        "solo: the first alone against copies of each other one. mixed: different agents share a "
        "table. crossplay: every pair plays as partners.",
    )
    against: str | None = option(
        None, optional(TEXT), f"The opponent of every pair in crossplay. By default {OPPONENT}."
    )
    seatings: str = option(
        "all",
        choice(*SEATINGS),
        "all plays each deal in every seating of a pair. paired plays it twice: the agents split "
        "the seats evenly, and then swap.",
    )
    deals: int | None = option(
        None, _COUNT, f"The number of lone deals to play. By default {DEFAULT_DEALS:,}."
    )
    matches: int | None = option(None, _COUNT, "The number of whole matches to play instead.")
    precision: float | None = option(
        None,
        optional(real(1e-4, 10**6)),
        "Play until the interval of every margin is within this much either way. The number of "
        f"deals or matches is then a limit, by default {DEFAULT_PRECISION_CAP:,} deals.",
    )
    seed: int = option(
        0, whole(0, MAX_SEED), "The seed of the cards and of the agents' random numbers."
    )
    records: bool = option(False, FLAG, "Also save every game, as records.jsonl in the folder.")
    on_illegal: str = option(
        "raise",
        choice("raise", "substitute"),
        "Whether an illegal choice stops play, or is replaced by a random legal one and counted.",
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "agents", named(self.agents))
        object.__setattr__(self, "rules", variant(self.rules))
        check_options(self)
        if self.deals is not None and self.matches is not None:
            raise HeartsError("deals and matches both set the length. Give one of them.")
        if self.format == "crossplay" and not variant(self.rules).teams:
            raise HeartsError("crossplay pairs agents as partners. Add --variant partnership.")
        if self.format != "crossplay" and self.against is not None:
            raise HeartsError("against names the opponent in crossplay. Add --format crossplay.")
        if self.format in ("solo", "mixed", "crossplay") and self.seatings != "all":
            raise HeartsError(
                f"seatings do not apply to the format {self.format!r}. Leave them out."
            )

    @classmethod
    def load(cls, path: AnyPath, **overrides: Any) -> "Tournament":
        """Read a tournament from a TOML file, in which `rules` holds the options of `variant`.

        `overrides` have the same keys as the file. Their `rules` replace the file's one by one.
        """
        found, _ = read_settings(path, ["variant", *(each.name for each in fields(cls))], VERSION)
        if _LENGTHS & overrides.keys():
            for name in (_LENGTHS - overrides.keys()) & found.keys():
                log.warning(
                    "%s = %s in %s gives way to the length given.", name, found.pop(name), path
                )
        source = f"{path} and its overrides" if overrides else path
        with errors_in(source):
            options = _rule_options(found.pop("rules", {}), overrides.pop("rules", {}))
            found |= overrides
            name = find_variant(found.pop("variant", "standard")).name
            with errors_in(f"{source}, under [rules]"):
                rules = variant(name, **options)
            return cls(found.pop("agents", []), rules, **found)

    def run(
        self,
        out: AnyPath | None = None,
        *,
        workers: int | None = None,
        ray: str | None = None,
        progress: bool = False,
    ) -> Results:
        """Play the tournament and return the results, which depend on none of these arguments.

        Args:
            out: A folder for the reports. Running again with the same folder resumes.
            workers: The number of processes that play. The default is this process alone, or on Ray
                every core of the cluster.
            ray: `local` to start Ray on this machine, or the address of a cluster to join.
            progress: Whether to show a progress bar on standard error.
        """
        where, specs = Workers(workers, ray), named(self.agents)
        if self.format == "crossplay":
            against = self.against or OPPONENT
            specs[distinct([*specs, against])[-1]] = against
        if self.records and out is None:
            raise HeartsError("records need a folder to go in. Give one with --out.")
        self._mention_idle_rules()
        objects = {name for name, spec in specs.items() if isinstance(spec, Agent)}
        with ExitStack() as stack:
            in_use = stack.enter_context(ExitStack())
            folder = None if out is None else Folder(out)
            began_with = folder.versions() if folder else {}
            agents = {}
            for name, spec in specs.items():
                made = make_agent(pinned(spec, began_with.get((name, spec_text(spec)))))
                agents[name] = in_use.enter_context(closing(made))
            plan, names = self._plan(specs, agents), sorted(agents)
            for agent in agents.values():
                agent.prepare(plan.rules)
            if folder:
                plan = stack.enter_context(folder.claimed(plan, agents, objects))
            seated = [agents[name] for name in names]
            job = Job(
                plan.rules, plan.episode, plan.seed, names, seated, plan.lineups, plan.records
            )
            job.versions.update({each.name: each.version for each in plan.entrants if each.version})
            job = replace(
                job,
                threads=usable_cores() if where.here else 1,
                substitutes=self.on_illegal == "substitute",
                moves_folder=folder.chunks.resolve() if folder and ray is None else None,
            )
            with in_use, where.doing(job) as play:
                tally, chunks = _play_stages(plan, play, folder, progress)
            results = Results(plan, tally)
            if tally.cut_off:
                log.warning(text.cut_off(results.to_dict()["tournament"]))
            if folder:
                if plan.records:
                    folder.write_records(plan, chunks)
                write_reports(folder.path, results.to_dict(), results.deals, objects)
        return results

    def _mention_idle_rules(self) -> None:
        changed = changed_options(variant(self.rules))
        idle = [f"{key}={changed[key]}" for key in ("deals", "target", "winner") if key in changed]
        if idle and not self.matches:
            log.warning(
                "In the rules, %s has no effect: it is about matches, and these are lone deals. "
                "Give --matches N, or set the number of deals with --deals N, above any [rules].",
                " and ".join(idle),
            )
        elif (changed.get("deals") or 0) > MAX_DEALS:
            log.warning(
                f"In the rules, {idle[0]} has no effect: a match has {MAX_DEALS:,} at most."
            )

    def _plan(self, specs: dict[str, AgentSpec], agents: dict[str, Agent]) -> Plan:
        count = self.matches or self.deals
        count = count or (DEFAULT_PRECISION_CAP if self.precision else DEFAULT_DEALS)
        if self.precision is None:
            _check_memory(count, len(agents))
        entrants = [
            Entrant(
                name,
                spec_text(specs[name]),
                agent.fingerprint,
                number(f"The cost of {name}", agent.cost, 0, 1e12),
                version_of(specs[name]),
            )
            for name, agent in agents.items()
        ]
        return Plan(
            entrants,
            variant(self.rules),
            self.format,
            self.seatings,
            "match" if self.matches else "deal",
            count,
            self.precision,
            self.seed,
            self.records,
            hearts_env.__version__,
        )


OPTIONS = options_of(Tournament) | options_of(Workers)
"""What a `Tournament` takes by keyword, and then where `run` plays it."""


def _rule_options(*tables: object) -> dict[str, Any]:
    """Each table on top of those before it. `card_points` changes only the cards that it names."""
    options: dict[str, Any] = {}
    for table in tables:
        for key, value in rule_options(table).items():
            name = one_of("rule option", key, options_of(Rules))
            if isinstance(value, Mapping) and isinstance(options.get(name), Mapping):
                both = (*options[name].items(), *value.items())
                value = {CARD_NAMES[parse_card(card)]: points for card, points in both}
            options[name] = value
    return options


def _play_stages(
    plan: Plan, play: Mapper[Chunk, Played], folder: Folder | None, progress: bool
) -> tuple[Tally, list[Chunk]]:
    tally, done = plan.empty_tally(), list[Chunk]()
    games = [lineup.games_per_deal for lineup in plan.lineups]

    def add(played: Played) -> int:
        chunk = played.chunk
        plan.count_in(tally, played)
        done.append(chunk)
        return played.tally.deals * games[chunk.lineup]

    while (stop := plan.next_stop(tally)) > (start := tally.deals):
        _check_memory(stop, len(plan.entrants))
        tally = tally.extended(stop)
        missing, finished = [], start * sum(games)
        for chunk in plan.chunks(start, stop):
            if played := folder and folder.find(plan, chunk):
                finished += add(played)
            else:
                missing.append(chunk)
        with progress_bar(progress, stop * sum(games), initial=finished, unit=" games") as bar:
            for played in play(missing):
                if folder:
                    folder.save(played)
                bar.update(add(played))
    return tally, done


def _check_memory(deals: int, agents: int) -> None:
    needed = 2 * deals * Tally.bytes_per_deal(agents)
    if needed > memory_bytes():
        raise HeartsError(
            f"The results of {deals:,} deals need {needed / 2**30:,.0f} GiB, which is more than "
            "this machine has. Play fewer deals or fewer agents."
        )
