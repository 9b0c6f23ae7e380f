"""One recorded game, and its form in JSON."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from hearts_env.cards import CARD_NAMES
from hearts_env.engine.rules.rewards import StepResult
from hearts_env.game.rules import EPISODES, MAX_DEALS, Rules
from hearts_env.game.variants import BUILT_IN, changed_options, recorded_rules
from hearts_env.support.checks import brief, one_of, whole_number
from hearts_env.support.errors import HeartsError
from hearts_env.support.files import check_version
from hearts_env.tables.tables import MAX_FIRST_DEAL

VERSION = 1
_LARGEST_SCORE = 2**31
_ROUNDING = 0.01


@dataclass(frozen=True)
class Deal:
    """One recorded deal: its deck, and every action that was taken."""

    number: int
    """The deal's number, which sets the pass and the eldest seat."""
    deck: list[int]
    """The cards in the order dealt. Seat 0 gets the first block of them."""
    actions: list[int]
    """The index of each action, in the order taken."""
    scores: list[int] | None = None
    """Each seat's score, or None if the deal is still in play."""
    shooter: int | None = None
    """The seat that shot the moon, if one did."""
    probabilities: list[dict[int, float] | None] | None = None
    """For each move, the probability with which the agent would take each action, if known."""

    @classmethod
    def scored(
        cls, number: int, deck: list[int], actions: list[int], result: StepResult, row: int
    ) -> "Deal":
        """Return the deal that ended at table `row` of a step's `result`."""
        moons = result.moons[row].tolist()
        shooter = moons.index(True) if True in moons else None
        return cls(int(number), deck, actions, result.scores[row].tolist(), shooter)


@dataclass(frozen=True)
class Record:
    """One recorded game, which is a lone deal or a match.

    >>> from hearts_arena import record_games
    >>> record = next(record_games(["heuristic", "duck"], deals=1, fixed_seats=True))
    >>> record.agents, len(record.deals), sum(record.totals)
    (['heuristic', 'duck', 'heuristic', 'duck'], 1, 26)
    """

    rules: Rules
    episode: str
    deals: list[Deal]
    winners: list[int] | None = None
    """The seats that won, or None if the episode has not ended by its rules."""
    agents: list[str] | None = None
    """The name of each seat's agent."""
    notes: dict[str, Any] = field(default_factory=dict)
    """Any JSON values. A tournament notes the game's `lineup`, `deal` and `seating`."""
    origin: str = field(default="record", compare=False)
    """The file and the line that it was read from, for error messages."""

    @property
    def totals(self) -> list[int]:
        """Each seat's total over the deals that were scored."""
        scored = [deal.scores for deal in self.deals if deal.scores]
        return [sum(scores[seat] for scores in scored) for seat in range(self.rules.players)]


def to_json(record: Record) -> str:
    """Return the record as one line of a file of records, without the newline."""
    names = record.rules.action_names
    deals = [
        {
            "number": deal.number,
            "deck": " ".join([CARD_NAMES[card] for card in deal.deck]),
            "actions": [names[action] for action in deal.actions],
            "scores": deal.scores,
            "shooter": deal.shooter,
        }
        | _probabilities_to_json(deal, names)
        for deal in record.deals
    ]
    game = {"episode": record.episode, "agents": record.agents, "deals": deals}
    outcome = {"winners": record.winners, "notes": record.notes}
    heading = {"version": VERSION} | named_rules(record.rules.name, record.rules)
    return json.dumps(heading | game | outcome, separators=(",", ":"))


def from_json(text: str, origin: str) -> Record:
    """Check a record's form. Whether its actions are legal is for `verify`."""
    try:
        found = json.loads(text)
    except json.JSONDecodeError as error:
        if text.startswith("{") and (error.pos >= len(text) or "Unterminated" in error.msg):
            raise HeartsError("The record is cut short. Restore it or remove it.") from None
        place = f"line {error.lineno} of the record" if "\n" in text else f"column {error.colno}"
        raise HeartsError(f"This is not JSON: {error.msg} ({place}).") from None
    except (RecursionError, ValueError):
        raise HeartsError("This JSON is nested too deeply, or holds a huge number.") from None
    check_version(origin, _entry(found, "version", object), VERSION)
    named = {key: found[key] for key in ("variant", "options", "rules") if key in found}
    rules = rules_from(json.dumps(named))
    deals = [_deal_from(each, rules) for each in _entry(found, "deals", list)]
    episode = one_of("episode", found.get("episode", "deal"), EPISODES)
    if not 1 <= len(deals) <= (MAX_DEALS if episode == "match" else 1):
        raise HeartsError(f"A record of one {episode} cannot hold {len(deals):,} deals.")
    agents = _entry(found, "agents", list, optional=True)
    if agents is not None and [type(each) for each in agents] != [str] * rules.players:
        raise HeartsError(f"agents must be {rules.players} names, not {brief(agents)}.")
    winners = _entry(found, "winners", list, optional=True)
    if winners is not None:
        winners = sorted(whole_number("A winner", seat, 0, rules.players - 1) for seat in winners)
    notes = _entry(found, "notes", dict, optional=True) or {}
    return Record(rules, episode, deals, winners, agents, notes, origin)


def _deal_from(found: object, rules: Rules) -> Deal:
    scores = _entry(found, "scores", list, optional=True)
    if scores is not None:
        if len(scores) != rules.players:
            raise HeartsError(f"scores must be {rules.players} numbers, not {brief(scores)}.")
        scores = [whole_number("A score", each, -_LARGEST_SCORE, _LARGEST_SCORE) for each in scores]
    shooter = _entry(found, "shooter", object, optional=True)
    actions = [rules.parse_action(action) for action in _entry(found, "actions", list)]
    chances = _entry(found, "probabilities", list, optional=True)
    if chances is not None and len(chances) != len(actions):
        raise HeartsError(f"probabilities must have an entry for each of {len(actions)} actions.")
    return Deal(
        whole_number("A deal's number", _entry(found, "number", object), 0, MAX_FIRST_DEAL),
        rules.parse_deck(_entry(found, "deck", object)),
        actions,
        scores,
        None if shooter is None else whole_number("shooter", shooter, 0, rules.players - 1),
        chances and [_chances_from(*each, rules) for each in zip(chances, actions, strict=True)],
    )


def _probabilities_to_json(deal: Deal, names: Sequence[str]) -> dict[str, Any]:
    """1 stands for an action that was certain."""
    if deal.probabilities is None:
        return {}
    entries: list[object] = []
    for chances, taken in zip(deal.probabilities, deal.actions, strict=True):
        named = {names[action]: chance for action, chance in (chances or {}).items()}
        entries.append(1 if chances == {taken: 1} else named or None)
    return {"probabilities": entries}


def _chances_from(found: object, taken: int, rules: Rules) -> dict[int, float] | None:
    if found is None or found == 1:
        return None if found is None else {taken: 1.0}
    if isinstance(found, dict):
        with suppress(TypeError, OverflowError):
            if abs(sum(found.values()) - 1) < _ROUNDING and min(found.values()) >= 0:
                return dict(zip(map(rules.parse_action, found), found.values(), strict=True))
    raise HeartsError(
        f"Each of probabilities must be 1, null, or actions with chances that add up to 1, "
        f"not {brief(found)}."
    )


def _entry(found: object, key: str, kind: type, optional: bool = False) -> Any:
    if not isinstance(found, dict):
        raise HeartsError(f"Expected a JSON object with {key!r}, not {brief(found)}.")
    value = found.get(key)
    if value is None and not optional:
        raise HeartsError(f"The key {key!r} is missing.")
    if value is not None and not isinstance(value, kind):
        raise HeartsError(f"{key} must be a JSON {kind.__name__}, not {brief(value)}.")
    return value


@lru_cache(maxsize=64)
def named_rules(name: str, rules: Rules) -> dict[str, Any]:
    """A variant that a reader may not have registered is written out in full."""
    if name in BUILT_IN:
        options = changed_options(rules)
        with suppress(HeartsError):
            if recorded_rules(name, options) == rules:
                return {"variant": name, "options": options}
    # A game without teams is written as it was before there were any.
    left_out = {"name"} if rules.teams else {"name", "teams"}
    stated = {key: value for key, value in rules.to_dict().items() if key not in left_out}
    return {"variant": name, "rules": stated}


@lru_cache(maxsize=64)
def rules_from(named_json: str) -> Rules:
    named = json.loads(named_json)
    name = _entry(named, "variant", str)
    if "rules" not in named:
        return recorded_rules(name, _entry(named, "options", dict, optional=True) or {})
    try:
        return Rules(name=name, **_entry(named, "rules", dict))
    except TypeError as error:
        raise HeartsError(f"rules holds an unknown field: {error}.") from None
