"""The command, or the Python, that plays a tournament again."""

import shlex
from collections.abc import Collection
from contextlib import suppress

from hearts_arena.names import distinct
from hearts_arena.reports.text import Row
from hearts_env import Rules, RulesError, variant
from hearts_env.game import BUILT_IN, changed_options, rule_flags
from hearts_env.players import pinned
from hearts_env.support.checks import slug


def how_to_reproduce(results: Row, objects: Collection[str]) -> str:
    """Python, if an agent was an object or if something else cannot be typed in a shell."""
    tournament = results["tournament"]
    agents = {
        each["name"]: str(pinned(each["spec"], each["version"])) for each in tournament["entrants"]
    }
    rules = Rules(**tournament["rules"])
    options = {"matches" if tournament["episode"] == "match" else "deals": tournament["count"]}
    for name in ("format", "seatings", "seed", "precision"):
        if tournament[name] is not None:
            options[name] = tournament[name]
    if tournament["format"] == "crossplay":
        options["against"] = agents.popitem()[1]
    if any(agent["illegal"] for agent in results["agents"]):
        options["on_illegal"] = "substitute"

    words = ["hearts", "tournament", *agents.values(), *rule_flags(rules)]
    if list(agents) != distinct(list(agents.values())):
        # The agents' seats and random numbers follow the order of their names.
        words += [f"--name={name}" for name in agents]
    command = shlex.join(words + [f"--{slug(name)}={value}" for name, value in options.items()])
    looks_like_a_flag = any(spec.startswith("-") for spec in agents.values())
    if command.isprintable() and _has_flags(rules) and not (objects or looks_like_a_flag):
        return command

    entries = (
        f"{name!r}: {f'{spec}(...)' if name in objects else repr(spec)}"
        for name, spec in agents.items()
    )
    return (
        "from hearts_arena import Tournament\nfrom hearts_env import Rules\n\n"
        f"agents = {{{', '.join(entries)}}}\n"
        f"rules = Rules(**{tournament['rules']!r})\n"
        f"results = Tournament(agents, rules, **{options!r}).run()"
    )


def _has_flags(rules: Rules) -> bool:
    with suppress(RulesError):
        return rules.name in BUILT_IN and variant(rules.name, **changed_options(rules)) == rules
    return False
