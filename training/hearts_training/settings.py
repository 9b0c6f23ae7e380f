"""The settings of a run: those that every method shares, and the method's own."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hearts_agents.user_code.classes import file_of
from hearts_env import HeartsError, Rules, variant
from hearts_env.game import EPISODES, REWARDS, changed_options, find_variant
from hearts_env.players import with_members
from hearts_env.support.checks import MAX_SEED, one_of, slug
from hearts_env.support.files import AnyPath
from hearts_env.support.options import (
    TABLE,
    TEXT,
    TEXTS,
    Kind,
    check_options,
    choice,
    errors_of,
    option,
    optional,
    options_of,
    real,
    whole,
)
from hearts_env.support.settings import errors_in, read_settings, rule_options
from hearts_training import migrations
from hearts_training.games.mix import draw_rules
from hearts_training.games.seats import POOL, SELF
from hearts_training.registry import BUILT_IN, METHODS, built_in_options, checked

__all__ = ["Settings"]

VERSION = 3
DEFAULT_MINUTES = 0.5
DEFAULT_NETWORK = "rules-scorer"
# The table of a run's settings.toml that says what ran. It is not a setting.
RECORD = "record"


def _rule_options(name: str, value: object) -> dict[str, Any]:
    options = rule_options(TABLE.parse(name, value))
    with errors_of(name):
        return {one_of("rule option", key, options_of(Rules)): options[key] for key in options}


def _specs(text: str) -> list[str]:
    """A comma also separates one agent's settings, as in mc:worlds=8,depth=2."""
    return re.split(r",(?!\s*[\w-]+\s*=)", text) if text else []


_RULES = Kind(_rule_options, TABLE.allowed)
_AGENTS = replace(TEXTS, allowed="a list of agents", from_text=_specs)


@dataclass(frozen=True, init=False)
class Settings:
    """How to train. The same names are the keys of a TOML file and the flags of `hearts train`.

    A setting of the method may be given and read by its name alone, so these two are equal:

        Settings(minutes=5, clip=0.1)
        Settings(minutes=5, method_settings={"clip": 0.1})
    """

    variant: str = option("standard", TEXT, "The game, by a name from `hearts variants`.")
    rules: Mapping[str, Any] = option({}, _RULES, 'Options on top of the variant. "none" is None.')
    mix: tuple[str, ...] = option(
        (),
        replace(_AGENTS, allowed="a list of rule sets"),
        "Rule sets that share each update equally: variants, as in domino:players=3, any or house.",
    )
    mid_match: float = option(
        0.0, real(0, 1), "The share of deals that start in mid-match and are paid for winning it."
    )
    episode: str = option("deal", choice(*EPISODES), "Whether an episode is a deal or a match.")
    reward: str = option("relative", choice(*REWARDS), "What each seat is paid.")

    minutes: float | None = option(
        None, optional(real(0, 10**7)), f"The budget in time: {DEFAULT_MINUTES} if none is given."
    )
    deals: int | None = option(
        None, optional(whole(0, 10**12)), "The budget in deals. 0 saves the untrained network."
    )
    seed: int = option(
        0, whole(0, MAX_SEED), "It fixes the cards, the first weights and all draws."
    )
    threads: int | None = option(
        None, optional(whole(1, 1024)), "The cores to use. By default, all up to 2."
    )
    device: str = option("cpu", TEXT, "Where the networks compute: cpu, cuda or cuda:N.")
    precision: str = option(
        "auto",
        choice("auto", "float32", "bfloat16"),
        "auto takes bfloat16 on the x86 processors and GPUs that have it, and never on ARM.",
    )

    tables: int = option(384, whole(1, 10**6), "The episodes that are played for each update.")
    opponents: tuple[str, ...] = option(
        (SELF,), _AGENTS, "Each table draws one of these: self, pool or any agent."
    )
    partners: tuple[str, ...] = option(
        (),
        _AGENTS,
        "In a game of teams, each table draws one of these for the learner's team, and one of the "
        "opponents for the other teams.",
    )
    pool_size: int = option(8, whole(1, 100), "How many past copies of the policy the pool keeps.")
    pool_every: int = option(50, whole(1, 10**6), "The updates between the pool's copies.")

    network: str = option(
        "",
        TEXT,
        f"{DEFAULT_NETWORK}, card-scorer, mlp, transformer, FILE.py:Class or a registered one. "
        f"By default, that of start_from, or else {DEFAULT_NETWORK}.",
    )
    network_settings: Mapping[str, Any] = option(
        {}, TABLE, "The network's own settings, as in {width = 256, depth = 2}."
    )
    start_from: str = option("", TEXT, "A run or checkpoint whose network is to be fine-tuned.")

    method: str = option("ppo", TEXT, "ppo, lookahead, FILE.py:Class or a registered one.")
    method_settings: Mapping[str, Any] = option(
        {}, TABLE, "The method's own settings, as in {alpha=0.1}. {alpha=0.1},{alpha=0.2} sweeps."
    )

    evaluate_against: tuple[str, ...] = option(
        ("duck", "heuristic"), _AGENTS, "The agents that the greedy policy is measured against."
    )
    evaluations: int = option(
        5, whole(0, 10_000), "How often to evaluate and keep a checkpoint, evenly over the budget."
    )
    evaluation_deals: int = option(
        200, whole(2, 10**7), "The unseen deals in an evaluation, or an eighth as many matches."
    )

    def __init__(self, **given: Any) -> None:
        for name, declared in options_of(self).items():
            self._set(name, given.pop(name, declared.default))
        check_options(self)
        self._take_the_methods_settings(TABLE.parse("method_settings", given))
        if self.minutes is not None and self.deals is not None:
            raise HeartsError("minutes and deals are both budgets. Give one of them.")
        if self.minutes is None and self.deals is None:
            self._set("minutes", DEFAULT_MINUTES)
        if not self.opponents:
            raise HeartsError('opponents is empty. Name at least one, such as ["self"].')
        for name in ("network_settings", "method_settings"):
            if _holds_none(getattr(self, name)):
                raise HeartsError(f"{name} holds None, which TOML cannot store. Leave it out.")
        for name in ("opponents", "partners"):
            specs = (s.lower() if s.lower() in (SELF, POOL) else s for s in getattr(self, name))
            self._set(name, tuple(with_members(specs)))
        self._set("evaluate_against", tuple(with_members(self.evaluate_against)))
        self._set("variant", find_variant(self.variant).name)
        self._set("device", self.device.strip().lower())
        with errors_of("rules"):
            variant(self.variant, **self.rules)
        with errors_of("mix"):
            for entry in self.mix:
                draw_rules(entry, np.random.default_rng(0))
        if self.partners and not (self.mix or self.game.teams):
            raise HeartsError("partners needs a game of teams. Add --variant partnership.")
        if self.mid_match and (self.episode, self.reward) != ("deal", "relative"):
            raise HeartsError("mid_match has its own episodes and reward. Leave those out.")

    def __getattr__(self, name: str) -> Any:
        """A setting of the method, as it was given or else by its default."""
        known = vars(self)  # which is empty while a copy is being made
        if name in known.get("method_settings", ()):
            return known["method_settings"][name]
        if name in (options := built_in_options(known.get("method", ""))):
            return options[name].default
        raise AttributeError(f"These settings have no {name}.")

    @property
    def game(self) -> Rules:
        """The variant with its rule options."""
        return variant(self.variant, **self.rules)

    @property
    def other_players(self) -> tuple[str, ...]:
        """The opponents and the partners."""
        return (*self.opponents, *self.partners)

    def changed(self, changes: Mapping[str, Any]) -> "Settings":
        """A copy with some changes, as flags make them.

        A table changes only the entries that it names, and `rules.players` names one entry.
        A new budget replaces the old one, whether that was in minutes or in deals.
        """
        values = dict(vars(self))
        if changes.keys() & {"minutes", "deals"}:
            values |= {"minutes": None, "deals": None}
        for key, value in changes.items():
            head, dot, entry = str(key).partition(".")
            name = next((each for each in vars(self) if slug(each) == slug(head)), head)
            values[name] = _merged(values.get(name), {entry: value} if dot else value)
        return Settings(**values)

    @classmethod
    def load(cls, path: AnyPath) -> "Settings":
        """The settings in a TOML file of any version."""
        return read_settings_file(path)[0]

    def to_toml(self) -> str:
        """The text of a settings file, which `load` reads."""
        import tomli_w

        values = vars(self) | {
            "rules": {k: "none" if v is None else v for k, v in self.rules.items()}
        }
        given = {name: value for name, value in values.items() if value is not None}
        return tomli_w.dumps({"version": VERSION} | given)

    def _take_the_methods_settings(self, by_name: dict[str, Any]) -> None:
        """Those of a method that is not built in are checked when a run loads its code."""
        own = {**self.method_settings, **by_name}
        if slug(self.method) == "auto":
            raise HeartsError("There is no method auto. Choose ppo or lookahead.")
        if not file_of(self.method) and slug(self.method) in BUILT_IN:
            self._set("method", METHODS.proper_name(self.method))
            options = built_in_options(self.method)
            for name in by_name:
                one_of("setting", name, [*options_of(self), *_settings_of_built_in_methods()])
            own = checked(self.method, options, self.method_settings)
            own |= checked(self.method, options, by_name)
        self._set("method_settings", own)

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)


def read_settings_file(
    path: AnyPath, headers: Callable[[], migrations.RunHeaders] | None = None
) -> tuple[Settings, dict[str, Any]]:
    """A file's settings, and its record of what ran, which is empty unless it is a run's."""
    known = [*options_of(Settings), *_settings_of_built_in_methods(), RECORD]
    found, version = read_settings(path, known, VERSION)
    with errors_in(path):
        record = TABLE.parse(RECORD, found.pop(RECORD, {}))
        if version < VERSION:
            found, record = migrations.settings_of_version(version, found, headers and headers())
        return Settings(**found), record


def notices(settings: Settings) -> Iterator[str]:
    """Say which of the settings have no effect."""
    declared = options_of(settings).items()
    changed = {name for name, each in declared if getattr(settings, name) != each.default}
    changed |= {f"rules.{name}" for name in changed_options(settings.game)}
    pays_for_winning = (settings.episode, settings.reward) == ("match", "outcome")
    needs = {
        'episode = "match"': (
            settings.episode == "match" or settings.mid_match,
            ("rules.target", "rules.deals"),
        ),
        'mid_match, or episode = "match" and reward = "outcome"': (
            pays_for_winning or settings.mid_match,
            ("rules.winner",),
        ),
        '"pool" among the opponents': (POOL in settings.other_players, ("pool_size", "pool_every")),
        "evaluations": (settings.evaluations, ("evaluate_against", "evaluation_deals")),
    }
    for need, (is_met, names) in needs.items():
        for name in () if is_met else sorted(changed.intersection(names)):
            notice = f"{name} has no effect without {need}."
            if name == "rules.deals":
                notice += " It is a match's length. The budget is deals, outside [rules]."
            yield notice


def _settings_of_built_in_methods() -> list[str]:
    return [name for method in BUILT_IN for name in built_in_options(method)]


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return {**old, **{key: _merged(old.get(key), value) for key, value in new.items()}}
    return new


def _holds_none(value: Any) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value is None or any(map(_holds_none, inner))
