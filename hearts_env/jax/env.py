"""`Env`: the rules and an episode's settings, as pure functions of a `State`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from hearts_env.engine.backends.jax.arithmetic import varying_with
from hearts_env.engine.backends.jax.control import while_first_holds
from hearts_env.engine.backends.jax.game import game_of
from hearts_env.engine.backends.jax.storage import Stored
from hearts_env.engine.backends.jax.views import Frozen
from hearts_env.engine.layout import layout_of
from hearts_env.engine.rules.dealing import USUAL_FIRST_DEAL
from hearts_env.engine.rules.rewards import empty_result
from hearts_env.engine.spec import spec_of
from hearts_env.engine.state import OVER, TERMINATED, TRUNCATED
from hearts_env.game import variants
from hearts_env.game.rules import EPISODES, PAYMENTS, REWARDS, Rules
from hearts_env.jax import arguments
from hearts_env.jax.opponents import Opponent, best_legal, compiled_player, seated
from hearts_env.jax.state import State
from hearts_env.players.compiled import Observation
from hearts_env.players.resolver import AgentSpec
from hearts_env.support.checks import brief, flag, one_of, whole_number
from hearts_env.support.errors import HeartsError
from hearts_env.tables.encodings import DefaultEncoding, Encoding, find_encoding
from hearts_env.tables.tables import MAX_FIRST_DEAL

_jit_method = partial(jax.jit, static_argnums=0)


def make(
    variant: str | Rules = "standard",
    *,
    episode: str = "deal",
    reward: str = "relative",
    pay: str = "deal",
    autoreset: bool = False,
    encoding: str | Encoding = "default",
    opponents: Opponent | Sequence[Opponent] | None = None,
    seat: int | None = None,
    **rule_options: Any,
) -> "Env":
    """An environment of one table. Use `jax.vmap` for many.

    Args:
        episode: `deal` or `match`.
        reward: `relative`, `points` or `outcome`.
        pay: `deal` pays points when a deal is scored, and `trick` as they are taken.
        autoreset: whether the step that ends an episode also deals the next one.
        encoding: `default`, or a compiled `Observation`.
        opponents: who plays the other seats within each step: one for all, or one for each from
            the learner's left. Each is `random`, a compiled player, or a function of an
            observation and a key that rates each action. By default you play every seat.
        seat: the learner's, among opponents. By default each episode draws one.
        rule_options: as for `variant`.
    """
    if callable(reward):
        raise HeartsError("On JAX, work out your own reward from state.scores and state.totals.")
    rules = variants.variant(variant, **rule_options)
    if seat is not None and opponents is None:
        raise HeartsError("seat is the learner's among opponents. Give opponents too.")
    return Env(
        rules,
        one_of("episode", episode, EPISODES),
        one_of("reward", reward, REWARDS),
        one_of("pay", pay, PAYMENTS),
        flag("autoreset", autoreset),
        find_encoding(encoding),
        opponents,
        None if seat is None else whole_number("seat", seat, 0, rules.players - 1),
    )


class Env:
    """What `make` returns. It holds no game, and its methods change nothing."""

    def __init__(
        self,
        rules: Rules,
        episode: str,
        reward: str,
        pay: str,
        autoreset: bool,
        encoding: Encoding,
        opponents: Opponent | Sequence[Opponent] | None,
        seat: int | None,
    ) -> None:
        self.rules, self.episode, self.encoding, self._seat = rules, episode, encoding, seat
        self.num_players, self.num_actions = rules.players, len(rules.action_names)
        self.observation_shape = (encoding.size(rules),)
        self._game = game_of(spec_of(rules, episode, reward, pay, autoreset), layout_of(rules))
        self._opponents = [] if opponents is None else seated(opponents, rules, self._game)
        if isinstance(encoding, Observation):
            self._encoder = Frozen(encoding._program(rules), self._game, encoding.dtype)
        elif type(encoding) is not DefaultEncoding:
            raise HeartsError(
                f"The encoding {brief(encoding.name)} cannot run inside jit. Use the default, or "
                "a subclass of hearts_env.compiled.Observation."
            )

    def __repr__(self) -> str:
        return f"make({self.rules.name!r}, episode={self.episode!r})"

    def init(self, key: Array, *, deck: Any = None, first_deal: Any = None) -> State:
        """Start an episode. `jax.random.key(7)` gives the cards that `Tables(seed=7)` does.

        Args:
            key: fixes every deal, also those of later episodes under `autoreset`.
            deck: the cards of the first deal, such as a row of `Tables.decks()`. Under `jit`, one
                that is not a whole deck sets `illegal`, and the key's own deck is dealt.
            first_deal: the number of the first deal, which decides the pass and the eldest seat.
        """
        number = np.int32(USUAL_FIRST_DEAL)
        if first_deal is not None:
            number = arguments.in_range("first_deal", first_deal, MAX_FIRST_DEAL)
        deck = None if deck is None else arguments.one_deck(deck, self.rules)
        return self._init(arguments.key_words(key), number, deck)

    def step(self, state: State, action: Any) -> State:
        """Take an action for the seat to act, and then let any opponents play.

        An illegal action leaves the game as it was, and sets `illegal`. A game that is over
        ignores every action and pays nothing more.
        """
        return self._step(
            arguments.one_state(state).table, arguments.one_action(action, self.rules)
        )

    def observe(self, state: State, seat: Any) -> Array:
        """What any seat sees. `state.observation` is that of the seat to act."""
        seat = arguments.in_range("seat", seat, self.num_players - 1)
        return self._observe(arguments.one_state(state).table, seat)

    def player(self, agent: AgentSpec) -> Callable[[State], Array]:
        """A compiled player as a function that gives the action of the seat to act.

        It plays with the code and the constants that it has now.
        """
        choose = jax.jit(compiled_player(agent, self.rules, self._game).choose)
        return lambda state: choose(arguments.one_state(state).table)

    @_jit_method
    def _init(self, key: Array, first_deal: Array, deck: Any) -> State:
        table, bad_deck = self._game.start(key, first_deal, deck)
        nothing = jax.tree.map(lambda each: each[0], empty_result(1, self.num_players))
        return varying_with(key[0] == 0, self._state(*self._played_on(table, nothing), bad_deck))

    @_jit_method
    def _step(self, table: Stored, action: Array) -> State:
        table, result, refused = self._game.step(table, action)
        return varying_with(refused, self._state(*self._played_on(table, result), refused))

    @_jit_method
    def _observe(self, table: Stored, seat: Array) -> Array:
        if isinstance(self.encoding, Observation):
            zeros = np.zeros(self.observation_shape, self.encoding.dtype)
            return self._encoder.run(table, seat, zeros)
        return self._game.observe(table, seat)

    def _state(self, table: Stored, result: Any, illegal: Array) -> State:
        phase, ending, seat = (self._game.field(table, n) for n in ("phase", "ending", "seat"))
        if self._opponents:
            seat = self._learner(table)
        result = result._replace(
            terminated=result.terminated | (phase == OVER) & (ending == TERMINATED),
            truncated=result.truncated | (phase == OVER) & (ending == TRUNCATED),
        )
        return State(
            current_player=seat,
            observation=self._observe(table, seat),
            legal_action_mask=self._game.action_mask(table),
            illegal=illegal,
            table=table,
            **result._asdict(),
        )

    def _played_on(self, table: Stored, result: Any) -> tuple[Stored, Any]:
        """Let the opponents play until it is the learner's turn, and add up what they cause."""
        if not self._opponents:
            return table, result

        def waits_for_them(table: Stored) -> Array:
            phase, seat = self._game.field(table, "phase"), self._game.field(table, "seat")
            return (phase != OVER) & (seat != self._learner(table))

        def one_move(now: Any) -> Any:
            table, more, refused = self._game.step(now[1], self._opponents_action(now[1]))
            return waits_for_them(table) & ~refused, table, jax.tree.map(jnp.add, now[2], more)

        return while_first_holds(one_move, (waits_for_them(table), table, result))[1:]

    def _opponents_action(self, table: Stored) -> Array:
        seat, mask = self._game.field(table, "seat"), self._game.action_mask(table)
        place, action = (seat - self._learner(table)) % self.num_players, jnp.int32(0)
        for opponent, places in self._opponents:
            if isinstance(opponent, Frozen):
                own = opponent.choose(table)
            else:
                key = self._game.key_of_move(table)
                own = best_legal(opponent(self._observe(table, seat), key), mask)
            action = jnp.where((place == np.array(places)).any(), own, action)
        return action

    def _learner(self, table: Stored) -> Array:
        if self._seat is not None:
            return jnp.int32(self._seat)
        return self._game.drawn_seat(table)
