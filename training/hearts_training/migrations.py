"""Settings and states of earlier versions, turned into today's as they are read."""

import re
from typing import Any, NamedTuple

from hearts_agents.user_code.classes import file_of
from hearts_env.players import split_settings, version_of
from hearts_env.support.checks import slug
from hearts_env.support.options import TABLE, TEXT, TEXTS

UNKNOWN = "unknown"

# What both methods took in version 2 unless the file said otherwise.
_BOTH_METHODS = {
    "critic_width": 128,
    "minibatch": 1024,
    "epochs": 1,
    "learning_rate": 0.01,
    "weight_decay": 0.1,
    "entropy_start": 0.12,
    "entropy_end": 0.06,
    "gae_lambda": 0.6,
}
_ONE_METHOD: dict[str, dict[str, Any]] = {
    "ppo": {"clip": 0.2, "focus": 1.0, "gamma": 1.0, "value_weight": 0.5},
    "lookahead": {"valued_options": 3},
}
_SHARED = {"method": "auto", "network": "rules-scorer", "tables": 384}
_VERSION_1 = {"method": "ppo", "network": "card-scorer", "critic_width": 96}
_SCORERS = ("card-scorer", "rules-scorer")


class RunHeaders(NamedTuple):
    """The metadata of a run's checkpoint and of its state. Each is empty if it was never saved."""

    policy: dict[str, Any]
    state: dict[str, Any]


def settings_of_version(
    version: int, stored: dict[str, Any], run: RunHeaders | None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The settings that say what a file of version 1 or 2 did, and the record of its run."""
    policy, state = run or ({}, {})
    parts = state.get("parts", [])
    record: dict[str, Any] = {"code": dict.fromkeys(parts, UNKNOWN)}
    settings = _BOTH_METHODS | _SHARED | (_VERSION_1 if version == 1 else {}) | stored

    method = settings["method"] = _method_that_ran(settings, parts)
    for name, defaults in _ONE_METHOD.items():
        if name == method:
            settings = defaults | settings
        else:
            settings = {key: value for key, value in settings.items() if key not in defaults}

    if "network" in policy:
        network = policy["network"]
        settings |= {"network": network["name"], "network_settings": network["settings"]}
    elif settings.get("start_from") and not file_of(TEXT.parse("network", settings["network"])):
        settings["network"] = ""  # start_from brought its own
    if settings.get("start_from"):
        settings |= {"fine_tuning_rate": settings["learning_rate"], "warmup_deals": 0}
    if settings.get("mid_match"):
        settings |= _paid_for_the_lowest_total(settings)

    if method == "ppo":
        if slug(str(settings["network"])) not in (*_SCORERS, ""):
            settings["critic_inputs"] = "network"
        weight, usual = settings["value_weight"], _ONE_METHOD["ppo"]["value_weight"]
        if run and weight not in (0, usual) and "optimizer" not in parts:
            # Any weight above 0 gave the critic the same step.
            settings["value_weight"], record["history"] = usual, [f"idle value_weight {weight}"]

    if state:
        lists = ("opponents", "evaluate_against")
        specs = [spec for name in lists for spec in TEXTS.parse(name, settings.get(name, []))]
        versions = state.get("versions") or {spec: version_of(spec, oldest=True) for spec in specs}
        record["versions"] = {spec: each for spec, each in versions.items() if each}
    return settings, record


def state_of_version_1(tensors: dict[str, Any], metadata: dict[str, Any]) -> dict[str, Any]:
    """The nested state that holds the same as a file of flat names."""

    def under(prefix: str) -> dict[str, Any]:
        return {n.removeprefix(prefix): t for n, t in tensors.items() if n.startswith(prefix)}

    method = {name: under(f"learner.{name}.") for name in ("policy", "critic", "terms")}
    optimizer = under("optimizer.")
    if "optimizer" in metadata.get("parts", []):
        method["optimizer"] = _state_of_a_torch_optimizer(optimizer)
    else:
        steps = optimizer.pop("steps")
        method["optimizer"] = optimizer | {f"steps.{name}": steps for name in method}
    players = [under(f"ahead.{index}.") for index in range(min(metadata.get("ahead", 0), 2))]
    ahead = players and {
        "method": {"policy": players[0], "critic": under("ahead.critic.")},
        "past": players[1:],
        "progress": metadata["ahead_progress"],
    }
    pool = [under(f"pool.{index}.") for index in range(min(metadata["pool"], len(tensors)))]
    return method | {"_spent": metadata["spent"], "_pool": pool, "_ahead": ahead or None}


def _method_that_ran(settings: dict[str, Any], parts: list[str]) -> str:
    """`auto` looked ahead, unless a part or a setting needed PPO."""
    if (method := slug(TEXT.parse("method", settings["method"]))) != "auto":
        return method
    usual = _ONE_METHOD["ppo"] | {"episode": "deal", "reward": "relative"}
    given = {name: settings.get(name, default) for name, default in usual.items()}
    given |= {name: slug(str(given[name])) for name in ("episode", "reward")}
    return "ppo" if parts or given != usual else "lookahead"


def _paid_for_the_lowest_total(settings: dict[str, Any]) -> dict[str, Any]:
    """`mid_match` counted the lowest total as the winner, whatever the rules said."""
    rules = TABLE.parse("rules", settings.get("rules", {}))
    rules = {key: value for key, value in rules.items() if slug(key) != "winner"}
    mix = [
        re.sub(r"winner\s*=[^,]*", "winner=lowest", entry, flags=re.IGNORECASE)
        if "winner" in entry.lower()
        else f"{entry}{',' if split_settings(entry)[1] else ':'}winner=lowest"
        for entry in TEXTS.parse("mix", settings.get("mix", []))
    ]
    return {"rules": rules | {"winner": "lowest"}, "mix": mix}


def _state_of_a_torch_optimizer(tensors: dict[str, Any]) -> dict[Any, Any]:
    """A name ended in `#` if the optimizer held it as a plain number."""
    state: dict[int, dict[str, Any]] = {}
    for key, tensor in tensors.items():
        index, _, name = key.partition(".")
        value = tensor.item() if name.endswith("#") else tensor
        state.setdefault(int(index), {})[name.removesuffix("#")] = value
    return state
