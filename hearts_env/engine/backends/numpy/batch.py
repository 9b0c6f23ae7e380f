"""The NumPy back end: one array for each field, and each rule applied to many tables at once."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hearts_env.cards import N_CARDS, count, lowest
from hearts_env.engine.backends.batch import ACCEPTED, Batch, Bytes, Flags, Ints
from hearts_env.engine.backends.numpy import views
from hearts_env.engine.backends.numpy.rows import Rows
from hearts_env.engine.dialect import when
from hearts_env.engine.layout import Layout
from hearts_env.engine.programs import NO_PLAYERS, RATING, UNRATED, Program, Seated, best_action
from hearts_env.engine.rules import sight, turns
from hearts_env.engine.rules.dealing import begin_episode, shuffle_deck
from hearts_env.engine.rules.observation import observe
from hearts_env.engine.rules.rewards import StepResult
from hearts_env.engine.spec import Spec
from hearts_env.engine.state import FIELDS, NO_ACTION, NOBODY, OVER, Field
from hearts_env.engine.vectors import Vector

# Larger batches are worked in blocks, whose temporary arrays stay in the processor's cache.
BLOCK = 8192


class NumpyBatch(Batch):
    name = "numpy"

    def __init__(self, spec: Spec, layout: Layout, size: int, threads: int) -> None:
        super().__init__(spec, layout, size, threads)
        self._arrays = {
            name: np.zeros((*_shape(field, spec), size), field.dtype)
            for name, field in FIELDS.items()
        }

    @staticmethod
    def bytes_per_table(spec: Spec) -> int:
        return sum(np.zeros(_shape(each, spec), each.dtype).nbytes for each in FIELDS.values())

    def __getitem__(self, field: str) -> NDArray[Any]:
        return self._arrays[field].T

    def take(self, rows: Ints) -> Self:
        arrays = {name: array.take(rows, -1) for name, array in self._arrays.items()}
        return self._twin(size=len(rows), _arrays=arrays)

    def deal(self, rows: Ints, first_deals: Ints | None) -> None:
        for span in _spans(len(rows)):
            t = self._rows(rows[span])
            if first_deals is not None:
                begin_episode(self.spec, t, first_deals[span])
                shuffle_deck(self.spec, t)
            turns.redeal(self.spec, t)

    def advance(
        self,
        script: Ints,
        where: Flags | None,
        result: StepResult,
        seated: Seated = NO_PLAYERS,
        mask: Flags | None = None,
        observation: Bytes | None = None,
        check: bool = True,
    ) -> int:
        for span, t in self._blocks() if check and script.size else ():
            refused = turns.refuses(self.spec, t, script[span, 0])
            if where is not None:
                refused &= where[span]
            if refused.any():
                return int(span.start + refused.argmax())
        for actions in script.T:
            acting = actions != NO_ACTION
            self._step(actions, acting if where is None else acting & where, result, seated)
        if len(seated.seats):
            self._let_play(seated, result)
        if mask is not None:
            self.action_mask(mask)
        if observation is not None:
            self.observe(None, observation)
        return ACCEPTED

    def load_players(self, programs: Sequence[Program | None]) -> Any:
        for program in filter(None, programs):
            views.caller(program, True, RATING)  # It refuses a program now, as Numba does.
        return programs

    def choose(self, program: Program) -> Ints:
        return self._choose(program, np.arange(self.size), NO_PLAYERS.noise)

    def run(self, program: Program, seats: Ints, out: NDArray[Any]) -> None:
        call = views.caller(program, True, out.dtype)
        for rows in views.blocks_by_size(count(self["legal_cards"])):
            view = views.SeatView(self.spec, self._rows(rows), seats[rows])
            out[rows] = call(view, out[rows].T).T

    @staticmethod
    def run_on_numbers(program: Program, rows: Ints, out: NDArray[Any], threads: int) -> None:
        call = views.caller(program, False, out.dtype)
        for start in range(0, len(rows), views.BLOCK):
            span = slice(start, start + views.BLOCK)
            out[span] = call(Vector(views.read_only(rows[span].T.copy())), out[span].T).T

    def play_out(self, seed: int, where: Flags | None, result: StepResult) -> None:
        for t in self._running(where):
            turns.play_out(self.spec, t, seed, result)

    def hidden_copy(self, rows: Ints, seats: Ints) -> Self:
        hidden = self.take(rows)
        for span, t in hidden._blocks():
            sight.hide(self.spec, t, seats[span])
        return hidden

    def random_actions(self, luck: Ints) -> Ints:
        actions = np.empty(self.size, np.int64)
        for span, t in self._blocks():
            actions[span] = turns.random_action(t, luck[span])
        return actions

    def action_mask(self, out: Flags | None) -> Flags:
        cards, calls = self["legal_cards"][:, None], self["legal_calls"][:, None]
        if self.spec.actions > N_CARDS:
            cards = np.hstack([cards | calls << N_CARDS, calls >> 64 - N_CARDS])
        mask = _unpack(cards, self.spec.actions).view(np.bool_)
        if out is None:
            return mask
        out[:] = mask
        return out

    def observe(self, seats: Ints | None, out: Bytes | None) -> Bytes:
        layout = self.layout
        if out is None and not 0 < self.size <= BLOCK:
            out = np.empty((self.size, layout.size), np.int8)
        for span, t in self._blocks():
            seat = t.seat if seats is None else seats[span]
            bits, numbers = _BitStrings(layout.widths), dict[int, Ints]()
            observe(self.spec, layout.offsets, t, seat, bits, numbers)
            block = _unpack(bits.words, layout.size)
            for place, values in numbers.items():
                block[:, layout.bits + place] = values
            if out is None:
                return block
            out[span] = block
        assert out is not None
        return out

    def observe_packed(self, seats: Ints | None, masks: Ints, numbers: Bytes) -> None:
        numbers.fill(0)
        for span, t in self._blocks():
            seat = t.seat if seats is None else seats[span]
            observe(self.spec, self.layout.offsets, t, seat, masks[span].T, numbers[span].T)

    def _blocks(self) -> Iterator[tuple[slice, Any]]:
        for span in _spans(self.size):
            yield span, Rows(self._arrays, np.arange(span.start, span.stop), span)

    def _rows(self, rows: Ints) -> Any:
        return Rows(self._arrays, rows, rows)

    def _step(self, actions: Ints, where: Flags, result: StepResult, seated: Seated) -> None:
        for t in self._running(where):
            t.action = actions[t.span]
            if len(seated.log):
                seated.log[t.rows, seated.moves[:, t.span].sum(0) % seated.log.shape[1]] = t.action
            if len(seated.moves):
                seated.moves[t.seat, t.rows] += 1
            turns.step(self.spec, t, result)

    def _let_play(self, seated: Seated, result: StepResult) -> None:
        everywhere, actions = np.arange(self.size), np.zeros(self.size, np.int64)
        while True:
            to_act = seated.seats[everywhere, self["seat"]]
            seated.waiting[:] = np.where(self["phase"] == OVER, NOBODY, to_act)
            moving = np.zeros(self.size, bool)
            for index, program in enumerate(seated.players):
                if program and (turn := (seated.waiting == index) & ~result.deal_ended).any():
                    actions[turn] = self._choose(program, everywhere[turn], seated.noise)
                    moving |= turn
            if not moving.any():
                return
            self._step(actions, moving, result, seated)

    def _choose(self, program: Program, rows: Ints, noise: NDArray[np.float32]) -> Ints:
        cards = self["legal_cards"][rows]
        actions, sizes = lowest(cards), count(cards)
        undecided, call = np.flatnonzero(sizes != 1), views.caller(program, True, RATING)
        for block in views.blocks_by_size(sizes[undecided]):
            t = self._rows(rows[undecided[block]])
            unrated = np.full((self.spec.actions, len(block)), UNRATED)
            ratings = call(views.SeatView(self.spec, t, t.seat), unrated)
            if len(noise):
                ratings += noise[t.rows, t.seat].T
            actions[undecided[block]] = best_action(Vector(ratings), t.legal_cards, t.legal_calls)
        return actions

    def _running(self, where: Flags | None) -> Iterator[Any]:
        for span, t in self._blocks():
            running = self["phase"][span] != OVER
            yield from when(t, running if where is None else running & where[span])


def _spans(size: int) -> Iterator[slice]:
    return (slice(start, min(start + BLOCK, size)) for start in range(0, size, BLOCK))


def _shape(field: Field, spec: Spec) -> tuple[int, ...]:
    return field.shape(spec.players, spec.deck_size, spec.events)


class _BitStrings:
    """Joins the masks of each table end to end as they are written, to unpack in one pass."""

    def __init__(self, widths: tuple[int, ...]) -> None:
        self._starts = [0, *accumulate(widths)]
        self._words: list[Any] = [None] * -(-self._starts[-1] // 64)

    def __setitem__(self, number: int, mask: Ints) -> None:
        word, shift = divmod(self._starts[number], 64)
        self._add(word, np.left_shift(mask, shift, dtype=np.int64))
        if self._starts[number + 1] > 64 * (word + 1):
            self._add(word + 1, mask >> 64 - shift)

    @property
    def words(self) -> Ints:
        words = np.empty((len(self._words[0]), len(self._words)), np.int64)
        for index, word in enumerate(self._words):
            words[:, index] = word
        return words

    def _add(self, word: int, bits: Ints) -> None:
        if self._words[word] is not None:
            bits |= self._words[word]
        self._words[word] = bits


def _unpack(words: Ints, width: int) -> Bytes:
    as_bytes = np.ascontiguousarray(words, "<i8").view(np.uint8)
    return np.unpackbits(as_bytes, 1, width, "little").view(np.int8)
