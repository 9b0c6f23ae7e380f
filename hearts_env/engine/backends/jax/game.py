"""`Game`: what the rules do to one table, as pure functions of a `Stored`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from types import SimpleNamespace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray

from hearts_env.cards import N_CARDS
from hearts_env.engine.backends.jax.arithmetic import computed_once, joined
from hearts_env.engine.backends.jax.control import recording, when
from hearts_env.engine.backends.jax.graph import Node, Value, cast, computed, is_same, node_of
from hearts_env.engine.backends.jax.primitives import ForJax
from hearts_env.engine.backends.jax.storage import WORD_BITS, Packing, Stored, Table, words_of
from hearts_env.engine.backends.jax.vectors import Short, constant, stacked
from hearts_env.engine.dialect import below
from hearts_env.engine.layout import Layout
from hearts_env.engine.rules import dealing, observation, turns
from hearts_env.engine.rules.rewards import StepResult, empty_result
from hearts_env.engine.spec import Spec
from hearts_env.engine.state import OVER
from hearts_env.support.checks import MAX_SEED
from hearts_env.support.seeds import scramble

# The rules salt their random numbers from -1 upwards.
_OWN_SALT = -2


@cache
def rule(function: Any) -> Any:
    """One of the engine's own functions, for recording."""
    return ForJax().translated(function)


def as_fields(values: Mapping[str, Any]) -> Any:
    """A spec or a program's constants, as functions of the dialect read them."""
    arrays = {name: np.asarray(value) for name, value in values.items()}
    return SimpleNamespace(
        **{name: constant(each) if each.ndim else each[()] for name, each in arrays.items()}
    )


def number(array: Array) -> Value:
    return cast(node_of(array), np.int64)


def results(tree: Any) -> Any:
    """A pytree of recorded values as one of JAX's arrays."""
    leaves, structure = jax.tree.flatten(tree)
    return jax.tree.unflatten(structure, computed(leaves))


class Game:
    def __init__(self, spec: Spec, layout: Layout) -> None:
        self.spec, self.layout, self.r = spec, layout, as_fields(vars(spec))
        self._packing = Packing(spec, self._constant_fields())

    @contextmanager
    def table(self, stored: Stored) -> Iterator[Table]:
        """Within the block, rules can be applied to the table."""
        with recording():
            yield self._packing.unpacked(stored)

    def start(self, key: Array, first_deal: Array, deck: Any) -> tuple[Stored, Array]:
        """The first table of `Tables` with a key's two words as its seed, and whether the deck was
        refused.
        """
        with recording():
            t = Table(self.spec)
            refused: Value = np.False_
            if deck is not None:
                refused = node_of((jnp.sort(deck) != self.spec.deck[: len(deck)]).any())
                t.deck.write_array(0, len(deck), cast(node_of(deck), t.deck.dtype))
            seed = (number(key[0]) << WORD_BITS | number(key[1])) & MAX_SEED
            self._start(t, seed, number(first_deal), refused | (deck is None))
            return results((self._packing.packed(t), refused))

    def step(self, stored: Stored, action: Array) -> tuple[Stored, StepResult, Array]:
        """The table after an action, what the step reports, and whether the action was refused."""
        with self.table(stored) as t:
            result, refused = self._step(t, number(action))
            return results((self._packing.packed(t), result, refused))

    def field(self, stored: Stored, name: str) -> Array:
        with self.table(stored) as t:
            return results(cast(getattr(t, name), np.int32))

    def action_mask(self, stored: Stored) -> Array:
        with self.table(stored) as t:
            words = words_of([t.legal_cards, t.legal_calls], (N_CARDS, self.spec.actions - N_CARDS))
            return results(_spread(words, 1, self.spec.actions)).astype(bool)

    def observe(self, stored: Stored, seat: Array) -> Array:
        layout = self.layout
        masks, numbers = [0] * len(layout.widths), [0] * layout.numbers
        with self.table(stored) as t:
            rule(observation.observe)(self.r, layout.offsets, t, number(seat), masks, numbers)
            bits = _spread(words_of(masks, layout.widths), 1, layout.bits)
            small = _spread(words_of(numbers, [8] * layout.numbers), 8, layout.numbers)
            return joined(*results([bits, small]))

    def drawn_seat(self, stored: Stored) -> Array:
        """A random seat that lasts for the episode."""
        with self.table(stored) as t:
            return results(cast(rule(_drawn_seat)(self.r, t), np.int32))

    def key_of_move(self, stored: Stored) -> Array:
        """A key that is new at each decision, and from which the cards cannot be worked out."""
        with self.table(stored) as t:
            words = results(stacked(words_of([rule(_luck_of_move)(self.r, t)], [64])))
        return jax.random.fold_in(jax.random.wrap_key_data(words, impl="threefry2x32"), 0)

    def _start(self, t: Table, seed: Value, first_deal: Value, shuffles: Value) -> None:
        t.key = rule(dealing.table_key)(seed, 0)
        rule(dealing.begin_episode)(self.r, t, first_deal)
        for u in when(t, shuffles):
            rule(dealing.shuffle_deck)(self.r, u)
        rule(turns.redeal)(self.r, t)

    def _step(self, t: Table, action: Value) -> tuple[StepResult, Value]:
        rows: list[Any] = [_Row(zeros) for zeros in empty_result(1, self.spec.players)]
        refused = rule(turns.refuses)(self.r, t, action)
        for u in when(t, ~refused & (t.phase != OVER)):
            u.action = action
            rule(turns.step)(self.r, u, StepResult(*rows))
        return StepResult(*(row.value for row in rows)), refused

    def _constant_fields(self) -> dict[str, list[Value]]:
        """The fields that start the same in every game and that no step changes."""
        with recording():
            t, unknown = Table(self.spec), Node(np.int64, int)
            self._start(t, unknown, unknown, np.True_)
            found = {
                name: field.contents
                for name, field in t.fields.items()
                if isinstance(field, Short) and not any(isinstance(v, Node) for v in field.contents)
            }
            while True:
                for name, field in t.fields.items():
                    unknowns = [Node(field.dtype, int) for _ in field.contents]
                    field.contents = found.get(name, unknowns)
                self._step(t, unknown)
                kept = {
                    name: contents
                    for name, contents in found.items()
                    if all(map(is_same, contents, t.fields[name].contents))
                }
                if len(kept) == len(found):
                    return kept
                found = kept


game_of = lru_cache(maxsize=256)(Game)


class _Row:
    """A field of a `StepResult`. The rules index it by the table's row, which is the only one."""

    def __init__(self, zeros: NDArray[Any]) -> None:
        self._by_seat, self._vector = zeros.ndim > 1, Short(list(zeros.reshape(-1)))

    def __getitem__(self, index: Any) -> Value:
        return self._vector[index[1] if self._by_seat else 0]

    def __setitem__(self, index: Any, value: Value) -> None:
        self._vector[index[1] if self._by_seat else 0] = value

    @property
    def value(self) -> Value:
        return self._vector.array if self._by_seat else self._vector.read(0)


def _spread(words: list[Node], width: int, size: int) -> Node:
    """The first `size` numbers of `width` bits in some words, each as a byte."""
    return Node(np.int8, partial(_as_bytes, width, size), stacked(words))


def _as_bytes(width: int, size: int, words: Array) -> Array:
    shifted = computed_once(words)[:, None] >> np.arange(0, WORD_BITS, width, dtype=np.uint32)[None]
    return (shifted & (1 << width) - 1).astype(np.int8).reshape(-1)[:size]


def _drawn_seat(r: Spec, t: Any) -> Value:
    return below(scramble(scramble(t.key, t.episode), _OWN_SALT), r.players)


def _luck_of_move(r: Spec, t: Any) -> Value:
    """Each action adds an event or takes a card from a hand."""
    held = 0
    for seat in range(r.players):
        held = held + t.hand_sizes[seat]
    return scramble(scramble(scramble(dealing.deal_key(t), _OWN_SALT), t.event_count), held)
