"""Every setting of a training run: its default, its range and what it does."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hearts_env import HeartsError, Rules, variant
from hearts_env.game import EPISODES, REWARDS, changed_options, find_variant
from hearts_env.support.checks import MAX_SEED, one_of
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
from hearts_training.mix import draw_rules
from hearts_training.parts import Parts

VERSION = 2
DEFAULT_MINUTES = 0.5
SELF, POOL = "self", "pool"
AUTO, LOOKAHEAD, PPO = "auto", "lookahead", "ppo"
_ONLY_FOR_PPO = ("clip", "focus", "gamma", "value_weight")
_FORMER_DEFAULTS: dict[int, dict[str, Any]] = {
    1: {"method": PPO, "network": "card-scorer", "critic_width": 96}
}


def _rule_options(name: str, value: object) -> dict[str, Any]:
    options = rule_options(TABLE.parse(name, value))
    with errors_of(name):
        return {one_of("rule option", key, options_of(Rules)): options[key] for key in options}


def _specs(text: str) -> list[str]:
    """A comma also separates one agent's settings, as in mc:worlds=8,depth=2."""
    return re.split(r",(?!\s*[\w-]+\s*=)", text) if text else []


_RULES = Kind(_rule_options, TABLE.allowed)
_AGENTS = replace(TEXTS, allowed="a list of agents", from_text=_specs)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to train. The same names are the keys of a TOML file and the flags of `hearts train`."""

    variant: str = option("standard", TEXT, "A name from `hearts variants`.")
    rules: Mapping[str, Any] = option({}, _RULES, 'Options on top of the variant. "none" is None.')
    mix: tuple[str, ...] = option(
        (),
        replace(_AGENTS, allowed="a list of rule sets"),
        "Each update plays these equally: a variant, as in domino:players=3, any or house.",
    )
    mid_match: float = option(
        0.0, real(0, 1), "The share of lone deals that start from totals, and pay for winning."
    )
    episode: str = option("deal", choice(*EPISODES), "A match has totals and any pot in view.")
    reward: str = option("relative", choice(*REWARDS), "What each seat is paid.")

    minutes: float | None = option(
        None, optional(real(0, 10**7)), f"The budget in time. {DEFAULT_MINUTES} without a budget."
    )
    deals: int | None = option(
        None, optional(whole(0, 10**12)), "Or the budget in deals. 0 saves the untrained network."
    )
    seed: int = option(0, whole(0, MAX_SEED), "With deals and one thread, it fixes the weights.")
    threads: int | None = option(None, optional(whole(1, 1024)), "By default the cores, up to 2.")
    device: str = option("cpu", TEXT, "cpu, cuda or cuda:N.")
    precision: str = option(
        "auto",
        choice("auto", "float32", "bfloat16"),
        "auto takes bfloat16 on the x86 processors and GPUs that have it, and never on ARM.",
    )

    opponents: tuple[str, ...] = option(
        (SELF,), _AGENTS, "Each table draws one: self, pool or any agent. Repeats add weight."
    )
    pool_size: int = option(8, whole(1, 100), "The past copies that the pool keeps.")
    pool_every: int = option(50, whole(1, 10**6), "The updates between the pool's copies.")

    network: str = option(
        "rules-scorer", TEXT, "rules-scorer, card-scorer, mlp, file.py:Class or a registered one."
    )
    network_settings: Mapping[str, Any] = option(
        {}, TABLE, "The network's own, as in {width = 256, depth = 2}."
    )
    critic_width: int = option(128, whole(1, 4096), "The units in each layer of the critic.")
    start_from: str = option("", TEXT, "A run or checkpoint to take the first network from.")

    method: str = option(
        AUTO, choice(AUTO, LOOKAHEAD, PPO), "auto looks ahead, unless a setting or part needs PPO."
    )
    valued_options: int = option(
        3, whole(2, 100), "When looking ahead, the most options that are valued in one decision."
    )
    tables: int = option(384, whole(1, 10**6), "The episodes played for each update.")
    minibatch: int = option(1024, whole(16, 10**7), "The decisions in each step of the optimizer.")
    focus: float = option(
        1.0, real(0.05, 1), "The share of decisions to learn from. Telling ones are likelier."
    )
    epochs: int = option(1, whole(1, 100), "The passes over each update's decisions.")
    learning_rate: float = option(0.01, real(0, 10), "It falls linearly to 0 over the budget.")
    weight_decay: float = option(0.1, real(0, 10), "Of the hidden matrices.")
    entropy_start: float = option(0.12, real(0, 10), "How much the policy explores at the start.")
    entropy_end: float = option(0.06, real(0, 10), "The same at the end, reached linearly.")
    clip: float = option(0.2, real(0.001, 10), "How far from 1 PPO follows a probability ratio.")
    value_weight: float = option(0.5, real(0, 1000), "Of the critic's squared error in the loss.")
    gamma: float = option(1.0, real(0, 1), "The discount from one real decision to a seat's next.")
    gae_lambda: float = option(0.6, real(0, 1), "0 trusts the critic, and 1 the rewards alone.")

    evaluate_against: tuple[str, ...] = option(
        ("duck", "heuristic"), _AGENTS, "Whom the greedy policy meets, in paired seatings."
    )
    evaluations: int = option(
        5, whole(0, 10_000), "How often to evaluate and keep a checkpoint, evenly over the budget."
    )
    evaluation_deals: int = option(
        200, whole(2, 10**7), "Deals that are never trained on, or an eighth as many matches."
    )

    def __post_init__(self) -> None:
        check_options(self)
        if self.minutes is not None and self.deals is not None:
            raise HeartsError("minutes and deals are both budgets. Give one of them.")
        if self.minutes is None and self.deals is None:
            object.__setattr__(self, "minutes", DEFAULT_MINUTES)
        if not self.opponents:
            raise HeartsError('opponents is empty. Name at least one, such as ["self"].')
        if _holds_none(self.network_settings):
            raise HeartsError("network_settings holds None, which TOML cannot store. Leave it out.")
        opponents = (s.lower() if s.lower() in (SELF, POOL) else s for s in self.opponents)
        object.__setattr__(self, "opponents", tuple(opponents))
        object.__setattr__(self, "variant", find_variant(self.variant).name)
        with errors_of("rules"):
            variant(self.variant, **self.rules)
        with errors_of("mix"):
            for entry in self.mix:
                draw_rules(entry, np.random.default_rng(0))
        if self.mid_match and (self.episode, self.reward) != ("deal", "relative"):
            raise HeartsError("mid_match has its own episodes and reward. Leave those out.")
        if self.method == LOOKAHEAD and (self.episode, self.reward) != ("deal", "relative"):
            raise HeartsError(
                "lookahead plays lone deals for the relative reward. Use mid_match, or method ppo."
            )

    @property
    def game(self) -> Rules:
        """The variant with its rule options."""
        return variant(self.variant, **self.rules)

    def entropy_at(self, progress: float) -> float:
        return self.entropy_start + progress * (self.entropy_end - self.entropy_start)

    @classmethod
    def load(cls, path: AnyPath) -> "Settings":
        """The settings in a TOML file."""
        found = read_settings(path, options_of(cls), VERSION, _FORMER_DEFAULTS)
        with errors_in(path):
            return cls(**found)

    def to_toml(self) -> str:
        """Every setting, so that the file means the same if a default changes."""
        import tomli_w

        values = {name: getattr(self, name) for name in options_of(self)}
        values["rules"] = {key: "none" if v is None else v for key, v in self.rules.items()}
        given = {name: value for name, value in values.items() if value is not None}
        return tomli_w.dumps({"version": VERSION} | given)


def with_its_method(settings: Settings, parts: Parts) -> Settings:
    """The same settings, with `auto` decided."""
    if settings.method == LOOKAHEAD and parts.names:
        raise HeartsError(f"The parts {parts.names} belong to PPO. Use method ppo.")
    if settings.method != AUTO:
        return settings
    needs_ppo = parts.names or _changed(settings) & {"episode", "reward", *_ONLY_FOR_PPO}
    return replace(settings, method=PPO if needs_ppo else LOOKAHEAD)


def with_former_defaults(settings: Settings) -> Settings:
    """What the command or program that gave these settings meant in version 1."""
    changed = _changed(settings)
    return replace(settings, **{k: v for k, v in _FORMER_DEFAULTS[1].items() if k not in changed})


def notices(settings: Settings) -> Iterator[str]:
    """What these settings do that their author may not expect, or fail to do."""
    rules = settings.game
    changed = _changed(settings) | {f"rules.{name}" for name in changed_options(rules)}
    pays_match_winners = (settings.episode, settings.reward) == ("match", "outcome")
    has_totals = settings.episode == "match" or settings.mid_match
    needs = {
        'episode = "match"': (has_totals, ("rules.target", "rules.deals")),
        'episode = "match" and reward = "outcome"': (pays_match_winners, ("rules.winner",)),
        '"pool" among the opponents': (POOL in settings.opponents, ("pool_size", "pool_every")),
        'method = "ppo"': (settings.method != LOOKAHEAD, _ONLY_FOR_PPO),
        'method = "lookahead"': (settings.method != PPO, ("valued_options",)),
        "evaluations": (settings.evaluations, ("evaluate_against", "evaluation_deals")),
    }
    for need, (met, names) in needs.items():
        for name in () if met else sorted(changed.intersection(names)):
            hint = " It is a match's length. The budget is deals, outside [rules]."
            yield f"{name} has no effect without {need}.{hint * (name == 'rules.deals')}"
    if pays_match_winners and rules.winner == "survivors" and rules.players > 2:
        yield (
            f"In {rules.name}, outcome pays +1 to every seat that does not lose the match, but "
            "tournaments count the lowest total. To train for that, add --rule winner=lowest."
        )


def _changed(settings: Settings) -> set[str]:
    declared = options_of(settings).items()
    return {name for name, each in declared if getattr(settings, name) != each.default}


def _holds_none(value: Any) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value is None or any(map(_holds_none, inner))
