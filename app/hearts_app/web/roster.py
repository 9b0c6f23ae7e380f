"""The agents that the page may choose among. A name that is not on this list is never loaded."""

import logging
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from logging.handlers import BufferingHandler

import numpy as np

from hearts_agents.analysis import DEFAULT_SEARCHER
from hearts_app.web.watched_table import Json, actions_due
from hearts_env import Agent, HeartsError, Rules, Tables, View, make_agent
from hearts_env.players import agent_names
from hearts_env.support.checks import brief

DEFAULT = "heuristic"

# Strongest first, as docs/ladder.md measures them.
_LADDER = {
    "expert": "A master who works out how the others play. It thinks briefly.",
    "ppo-search": "About as strong: a network that looks ahead. It thinks for a moment.",
    "ppo": "Very strong: a network that taught itself. It plays at once.",
    "mc": "Strong: it tries its cards in imagined hands. It thinks briefly.",
    "heuristic": "A club player who counts cards and stops moons. It plays at once.",
    "shooter": "A club player who likes to go for the moon. It plays at once.",
    "duck": "A beginner who loses every trick it can. It plays at once.",
    "random": "The weakest: any legal card. It plays at once.",
}
# A person who asks for a hint will wait longer than one who waits for an opponent.
_FOR_HINTS = {"expert": "expert:worlds=256,actions=6"}
_VERSION = re.compile(r"-v\d+$")


class Roster:
    """The user's own agents, which are loaded at once to show any fault, and the installed ones.

    An agent makes one decision at a time, so a slow one holds up only those who ask for it.
    """

    def __init__(self, specs: Sequence[str]) -> None:
        self._installed = agent_names()
        self.names = list(dict.fromkeys([*specs, DEFAULT, *self._installed]))
        self.own = [spec for spec in dict.fromkeys(specs) if spec not in self._installed]
        self._agents = {spec: make_agent(spec) for spec in specs}
        self._locks = {name: threading.Lock() for name in (*self.names, *_FOR_HINTS.values())}
        self._offers, self._offering = dict[Rules, Json](), threading.Lock()

    def name(self, asked: object) -> str:
        if not isinstance(asked, str) or asked not in self.names:
            raise HeartsError(
                f"The agent {brief(asked)} is not offered now. Reload the page to see who is, or "
                "restart the hearts command with that agent's name."
            )
        return asked

    @contextmanager
    def lent(self, name: str, rules: Rules) -> Iterator[Agent]:
        """The agent, prepared for the rules. Raises `AgentError` if it cannot play them."""
        with self._locks[name]:
            if name not in self._agents:
                self._agents[name] = make_agent(name)
            yield make_agent(self._agents[name], rules)

    def offer(self, rules: Rules) -> Json:
        """Those that can play the rules, the user's own and then the strongest first."""
        with self._offering:
            if rules not in self._offers:
                tried = {
                    name: self._tried(name, rules) for name in sorted(self.names, key=self._rank)
                }
                self._offers[rules] = {
                    "able": [each for each in tried.values() if each],
                    "unable": [name for name in tried if not tried[name]],
                }
            return self._offers[rules]

    def engines(self, rules: Rules) -> list[Json]:
        """Those that may judge a position: the default first, then searchers and the user's own."""
        able = sorted(self.offer(rules)["able"], key=lambda each: each["name"] != DEFAULT_SEARCHER)
        others = set(self._installed) - {DEFAULT_SEARCHER, "ppo-search", "mc"}
        return [each for each in able if each["name"] not in others]

    def advice(self, name: str, view: View) -> Json:
        """What an agent would do in a one-row view, and its probabilities if it has them."""
        with self.lent(name, view.rules) as agent:
            action = view.rules.parse_action(agent.act(view, np.random.default_rng(0))[0])
            chances, names = agent.probabilities(view), view.rules.action_names
        return {
            "action": names[action],
            "probabilities": None
            if chances is None
            else {names[a]: float(chances[0, a]) for a in np.flatnonzero(chances[0])},
        }

    def hint(self, asked: object, tables: Tables) -> Json:
        name = self.name(asked)
        return self.choice(_FOR_HINTS.get(name, name), tables)

    def choice(self, name: str, tables: Tables, actions: int | None = None) -> Json:
        """An agent's next actions, by default one move, with the probabilities of the first."""
        tables, advice = tables.copy(), []
        for _ in range(actions or actions_due(tables.view())):
            advice.append(self.advice(name, tables.view()))
            tables.step([advice[-1]["action"]])
        return {
            "actions": [each["action"] for each in advice],
            "probabilities": advice[0]["probabilities"],
        }

    def close(self) -> None:
        for agent in self._agents.values():
            agent.close()

    def _tried(self, name: str, rules: Rules) -> Json | None:
        """A spare agent answers for one that is thinking."""
        thinking = self._locks[name].locked()
        try:
            asked = closing(make_agent(name)) if thinking else self.lent(name, rules)
            with _notices() as notices, asked as agent:
                agent.prepare(rules)
        except HeartsError:
            return None
        words = self._words(name) + (" It learnt other rules." if notices else "")
        return {"name": name, "words": words}

    def _words(self, name: str) -> str:
        if (newest := _VERSION.sub("", name)) != name and newest in _LADDER:
            return f"A fixed version of {newest}, for results that must repeat."
        return _LADDER.get(name) or self._installed.get(name, "Your own agent.")

    def _rank(self, name: str) -> tuple[bool, bool, int]:
        newest, ladder = _VERSION.sub("", name), list(_LADDER)
        place = ladder.index(newest) if newest in ladder else len(ladder)
        return name in self._installed, newest != name, place


@contextmanager
def _notices() -> Iterator[list[logging.LogRecord]]:
    """Collect what agents say of the rules. It is for the page, since nobody is playing yet."""
    log, handler = logging.getLogger("hearts_agents"), BufferingHandler(capacity=100)
    propagates, log.propagate = log.propagate, False
    log.addHandler(handler)
    try:
        yield handler.buffer
    finally:
        log.removeHandler(handler)
        log.propagate = propagates
