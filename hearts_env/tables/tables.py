"""`Tables`: many games of Hearts, stepped together."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hearts_env.engine.backends.batch import ACCEPTED, Batch, Bytes, Flags, Ints
from hearts_env.engine.backends.choice import batch_type
from hearts_env.engine.layout import layout_of
from hearts_env.engine.programs import NO_PLAYERS
from hearts_env.engine.rules.dealing import USUAL_FIRST_DEAL, table_key
from hearts_env.engine.rules.rewards import StepResult, empty_result
from hearts_env.engine.spec import Spec, spec_of
from hearts_env.engine.state import OVER, RUNNING
from hearts_env.game.rules import EPISODES, PAYMENTS, REWARDS, Rules
from hearts_env.game.variants import variant
from hearts_env.support.checks import MAX_SEED, flag, one_of, whole_number
from hearts_env.support.errors import HeartsError, IllegalActionError
from hearts_env.support.machine import usable_cores
from hearts_env.support.pickles import Stored
from hearts_env.tables import arguments
from hearts_env.tables.deck_queues import DeckQueues
from hearts_env.tables.encodings import DefaultEncoding, Encoding, find_encoding
from hearts_env.tables.finished_deals import RewardFunction, pay_by_function
from hearts_env.tables.full_state import full_state
from hearts_env.tables.memory import Memory
from hearts_env.tables.notebook import as_html
from hearts_env.tables.scene import Scene, scene_from
from hearts_env.tables.stored import restored_batch, stored_batch
from hearts_env.tables.view import Packed, View, empty_packed

MAX_THREADS = 1024
MAX_FIRST_DEAL = 10**9


class Tables(Stored):
    """A batch of games that follow the same rules and are stepped together.

    The cards are dealt when the tables are built, so they need no first `reset`.

    Args:
        rules: The `Rules`, or a variant's name.
        n: The number of tables.
        seed: The seed that fixes every deal. None draws one, which is then `tables.seed`.
        episode: Whether an episode is a `deal` or a `match`.
        reward: `relative`, `points`, `outcome`, or a function of `FinishedDeals`.
        pay: `deal` pays for points when the deal is scored, and `trick` as they are taken.
        autoreset: Whether a table whose episode ends starts the next one within the same step.
        streams: A number for each table, by default its index. Tables with the same seed and the
            same stream get the same cards.
        encoding: `default`, `history`, or an `Encoding` of your own.
        backend: `numpy`, `numba`, or `auto`, which takes Numba if it is installed.
        threads: The most threads that Numba may use. The default is one for each usable core.
        memory: Whether to keep each match's finished deals for `View.earlier`. An encoding or a
            seated agent that `remembers` turns this on.

    >>> from hearts_env import Tables
    >>> tables = Tables("standard", 100, seed=0)
    >>> tables.observe().shape, tables.action_mask().shape
    ((100, 645), (100, 52))
    >>> result = tables.step(tables.action_mask().argmax(1))
    >>> result.rewards.shape
    (100, 4)
    """

    _memory: Memory | None = None

    def __init__(
        self,
        rules: Rules | str = "standard",
        n: int = 1,
        *,
        seed: int | None = None,
        episode: str = "deal",
        reward: str | RewardFunction = "relative",
        pay: str = "deal",
        autoreset: bool = True,
        streams: ArrayLike | None = None,
        encoding: str | Encoding = "default",
        backend: str = "auto",
        threads: int | None = None,
        memory: bool = False,
    ) -> None:
        self.rules = variant(rules)
        self.encoding = find_encoding(encoding)
        self.episode = one_of("episode", episode, EPISODES)
        self.reward = reward if callable(reward) else one_of("reward", reward, REWARDS)
        self.pay = one_of("pay", pay, PAYMENTS)
        if callable(reward) and self.pay != "deal":
            raise HeartsError("A reward function pays for finished deals. Leave pay out.")
        spec = self._spec(flag("autoreset", autoreset))
        n = whole_number("The number of tables", n, 1, MAX_SEED)
        threads = (
            usable_cores() if threads is None else whole_number("threads", threads, 1, MAX_THREADS)
        )
        kind, layout = batch_type(backend), layout_of(self.rules)
        arguments.check_memory(n, kind.bytes_per_table(spec) + layout.size + spec.actions)

        self._batch: Batch = kind(spec, layout, n, threads)
        self._batch["index"][:] = np.arange(n)
        self._streams = np.arange(n)
        if streams is not None:
            self._streams = arguments.per_table("streams", streams, n, 0, MAX_SEED)
        self._decks = DeckQueues(self.rules, n)
        if flag("memory", memory) or self.encoding.remembers:
            self._start_remembering()
        self.seed = 0
        self.reset(seed=int.from_bytes(os.urandom(8)) >> 1 if seed is None else seed)

    def __len__(self) -> int:
        return self._batch.size

    def __copy__(self) -> "Tables":
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        memory = self._memory and self._memory.stored()
        return vars(self) | {"_batch": stored_batch(self._batch), "_memory": memory}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _batch=restored_batch(state["_batch"], state["rules"]))
        if state.get("_memory"):
            self._memory = Memory.restored(state["_memory"], self.rules)

    def __repr__(self) -> str:
        return f"Tables({self.rules.name!r}, {len(self)}, episode={self.episode!r})"

    def _repr_html_(self) -> str:
        return as_html(self._scene, len(self))

    @property
    def backend(self) -> str:
        """The back end in use, which is `numpy` or `numba`."""
        return self._batch.name

    @property
    def bytes_per_table(self) -> int:
        """The memory that each table's state takes."""
        return self._batch.bytes_per_table(self._batch.spec)

    @property
    def seat(self) -> Ints:
        """The seat to act at each table. At a table that is `done`, it is some valid seat."""
        return self._batch["seat"].astype(np.int64)

    @property
    def done(self) -> Flags:
        """Whether each table's episode is over, so that it waits for `reset`."""
        return np.equal(self._batch["phase"], OVER)

    @property
    def deal(self) -> Ints:
        """The number of each table's current deal."""
        return self._batch["deal"].astype(np.int64)

    @property
    def legal_cards(self) -> Ints:
        """The legal cards at each table, as a 64-bit mask. Calls such as bids are left out."""
        return self._batch["legal_cards"].copy()

    def reset(
        self,
        *,
        where: ArrayLike | None = None,
        seed: int | None = None,
        decks: Sequence[Any] | None = None,
        first_deal: ArrayLike | None = None,
        totals: ArrayLike | None = None,
    ) -> None:
        """Start a new episode at every table, or at some of them.

        Args:
            where: A boolean mask of the tables to reset.
            seed: Start again from the first episode of this seed.
            decks: One deck for each coming deal, in order. When they run out, deals come from the
                seed. Give one list of decks for all the tables being reset, or a list for each.
            first_deal: The number of the first deal, for all those tables or for each.
            totals: The totals that the seats start a match with, for all those tables or for each.
        """
        rows = self._rows(where)
        first_deals = None
        if first_deal is not None:
            first_deals = arguments.per_table(
                "first_deal", first_deal, len(rows), 0, MAX_FIRST_DEAL
            )
        if totals is not None:
            totals = arguments.match_totals(totals, len(rows), self.rules, self.episode)
        seed = None if seed is None else whole_number("seed", seed, 0, MAX_SEED)
        self._decks.replace(rows, decks)
        if seed is not None:
            self.seed = seed
            self._batch["key"][rows] = table_key(np.array([seed]), self._streams[rows])
            self._batch["episode"][rows] = 0
        self._deal(rows, first_deals)
        if totals is not None:
            self._batch["totals"][rows] = totals

    def action_mask(self, *, out: Flags | None = None) -> Flags:
        """Return which actions are legal for each seat to act, in shape (n, actions).

        The mask is written into `out` if that is given.
        """
        if out is not None:
            arguments.check_buffer(out, (len(self), self._batch.spec.actions), np.bool_)
        return self._batch.action_mask(out)

    def observe(
        self, seat: ArrayLike | None = None, *, out: NDArray[np.int8] | None = None
    ) -> NDArray[Any]:
        """Return the observation of `seat` at each table, in shape (n, size).

        The default is the seat to act. The observation is written into `out` if that is given.
        """
        if out is not None:
            arguments.check_buffer(out, (len(self), self._observation_size()), np.int8)
        return self._observe(None if seat is None else self._seats(seat), out)

    def observe_packed(self, seat: ArrayLike | None = None, *, out: Packed | None = None) -> Packed:
        """Return the default observation with its 0s and 1s packed into 64-bit masks.

        It takes less than a third of the memory. The result has the fields `masks` and `numbers`.
        """
        if out is None:
            out = empty_packed(self._batch)
        else:
            arguments.check_buffer(out[0], (len(self), len(self._batch.layout.widths)), np.int64)
            arguments.check_buffer(out[1], (len(self), self._batch.layout.numbers), np.int8)
        self._batch.observe_packed(None if seat is None else self._seats(seat), *out)
        return out

    def view(self, seat: ArrayLike | None = None, *, where: ArrayLike | None = None) -> View:
        """Return what `seat` may know, at all tables or at those that the mask `where` marks.

        The default is the seat to act. A `View` is what agents are given.
        """
        return self._view(seat, where, self.encoding)

    def step(
        self,
        actions: ArrayLike,
        *,
        where: ArrayLike | None = None,
        mask: Flags | None = None,
        observation: Bytes | None = None,
    ) -> StepResult:
        """Take one action at each table, or at those that the mask `where` marks.

        `actions` has an entry for every table, as an index or a name. It is ignored at tables that
        are left out or `done`. If any other is malformed or illegal, no table changes.

        The buffers `mask` and `observation` get what `action_mask()` and `observe()` would give
        next. That is faster than three calls, since each table is fetched from memory once.
        """
        size = self._batch.size
        chosen = None if where is None else arguments.table_mask(where, size)
        indices = arguments.action_indices(actions, size, self.rules, chosen)
        if mask is None and observation is None:
            return self._advance(indices, chosen)
        if mask is not None:
            arguments.check_buffer(mask, (size, self._batch.spec.actions), np.bool_, "mask")
        if observation is not None:
            shape = (size, self._observation_size())
            arguments.check_buffer(observation, shape, np.int8, "observation")
        if type(self.encoding) is DefaultEncoding and not self._decks.remain:
            return self._advance(indices, chosen, NO_PLAYERS, mask, observation)
        result = self._advance(indices, chosen)
        self.action_mask(out=mask)
        if observation is not None:
            self.observe(out=observation)
        return result

    def play_out(self, seed: int = 0, *, where: ArrayLike | None = None) -> StepResult:
        """Play uniformly random actions to the end of each table's deal, as one step.

        The actions are a function of `seed` and of each table's own seed, stream and deal.
        """
        chosen = None if where is None else arguments.table_mask(where, len(self))
        result = empty_result(len(self), self.rules.players)
        seed = whole_number("seed", seed, 0, MAX_SEED)
        if self._memory is None:
            self._batch.play_out(seed, chosen, result)
        else:
            with self._remembering(result):
                self._batch.play_out(seed, chosen, result)
        return self._after(result)

    def state(self, seat: ArrayLike | None = None) -> NDArray[np.int8]:
        """Return the default observation of `seat` followed by every hidden card, for a critic."""
        return full_state(self._batch, self.seat if seat is None else self._seats(seat))

    def hands(self) -> Ints:
        """Return every hand as a mask, in shape (n, players). Never show these to an agent."""
        return self._batch["hand"].copy()

    def decks(self) -> NDArray[np.int8]:
        """Return the deck of each current deal, in shape (n, cards). Never show it to an agent."""
        return self._batch["deck"].copy()

    def copy(self, rows: ArrayLike | None = None, *, episode: str | None = None) -> "Tables":
        """Return an independent copy of all the tables, or of those in `rows`, which may repeat.

        With `episode="deal"`, the copy of a match ends with the current deal.

        >>> from hearts_env import Tables
        >>> copies = Tables("standard", 8, seed=0).copy([3, 3, 3])
        >>> len(copies), bool((copies.hands() == copies.hands()[0]).all())
        (3, True)
        """
        chosen = np.arange(len(self))
        if rows is not None:
            chosen = arguments.per_table("rows", rows, np.size(rows), 0, len(self) - 1)
        twin = object.__new__(Tables)
        vars(twin).update(vars(self))
        twin._batch = self._batch.take(chosen)
        if episode is not None:
            twin.episode = one_of("episode", episode, EPISODES)
            twin._batch.set_spec(twin._spec(self._batch.spec.autoreset))
        twin._batch["index"][:] = np.arange(len(chosen))
        twin._streams = self._streams[chosen]
        twin._decks = self._decks.take(chosen)
        in_a_match = twin.episode == "match"
        twin._memory = self._memory.of_tables(chosen) if self._memory and in_a_match else None
        return twin

    def _spec(self, autoreset: bool, pauses: bool = False) -> Spec:
        reward = "points" if callable(self.reward) else self.reward
        return spec_of(self.rules, self.episode, reward, self.pay, autoreset, pauses)

    def _start_remembering(self) -> None:
        if self._memory is None and self.episode == "match":
            self._memory = Memory.empty(self._batch)

    @contextmanager
    def _remembering(
        self, result: StepResult, seated: Any = NO_PLAYERS, *buffers: Any
    ) -> Iterator[None]:
        """Within the block a table stops at a scored deal. Then that is kept, and it moves on."""
        batch, spec = self._batch, self._batch.spec
        batch.set_spec(self._spec(spec.autoreset, pauses=True))
        try:
            yield
        finally:
            batch.set_spec(spec)
        if self._memory and (scored := result.deal_ended.copy()).any():
            goes_on = batch["ending"] == RUNNING
            self._memory = self._memory.with_deals(batch, np.flatnonzero(scored & goes_on))
            if spec.autoreset:
                self._memory = self._memory.without(np.flatnonzero(scored & ~goes_on))
            uncounted = seated._replace(moves=NO_PLAYERS.moves, log=NO_PLAYERS.log)
            any_action = np.zeros((len(self), 1), np.int64)
            batch.advance(any_action, scored, result, uncounted, *buffers, check=False)  # type: ignore[misc]

    def _deal(self, rows: Ints, first_deals: Ints | None = None) -> None:
        self._memory = self._memory and self._memory.without(rows)
        usual = np.full(len(rows), USUAL_FIRST_DEAL)
        self._batch.deal(rows, usual if first_deals is None else first_deals)
        if self._decks.remain:
            self._decks.deal(self._batch, rows)

    @contextmanager
    def _pausing_at_the_end(self) -> Iterator[None]:
        """Every table is running when the block starts, and autoreset waits until it is over."""
        spec = self._batch.spec
        self._deal(np.flatnonzero(self.done))
        self._batch.set_spec(self._spec(autoreset=False))
        try:
            yield
        finally:
            self._batch.set_spec(spec)
            self._deal(np.flatnonzero(self.done & spec.autoreset))

    def _observe(self, seats: Ints | None, out: Bytes | None = None) -> NDArray[Any]:
        if type(self.encoding) is DefaultEncoding:
            return self._batch.observe(seats, out)
        observations = self.encoding.encode(self._view(seats, None))
        if out is None:
            return observations
        np.copyto(out, observations, casting="safe")
        return out

    def _view(
        self, seat: Any, where: Any, encoding: Encoding | None = None, remembers: bool = True
    ) -> View:
        rows = self._rows(where)
        seats = self.seat.take(rows) if seat is None else self._seats(seat).take(rows)
        memory = self._memory.seen_from(rows, seats) if self._memory and remembers else None
        return View(self.rules, seats, self._batch.hidden_copy(rows, seats), encoding, memory)

    def _scene(self, table: int) -> Scene:
        one = self.copy([table])
        views = [one.view(seat) for seat in range(self.rules.players)]
        return scene_from(views, one.decks()[0].tolist())

    def _advance(self, actions: Ints | None, where: Flags | None, *more: Any) -> StepResult:
        """A step, if there are `actions`, and then as `Batch.advance` says."""
        batch = self._batch
        script = np.empty((batch.size, 0), np.int64) if actions is None else actions[:, None]
        result = empty_result(batch.size, batch.spec.players)
        if self._memory is None:
            refused = batch.advance(script, where, result, *more)
        else:
            with self._remembering(result, *more):
                refused = batch.advance(script, where, result, *more)
        if refused != ACCEPTED:
            raise self._refusal(refused, int(script[refused, 0]))
        return self._after(result)

    def _observation_size(self) -> int:
        default = type(self.encoding) is DefaultEncoding
        return self._batch.layout.size if default else self.encoding.size(self.rules)

    def _after(self, result: StepResult) -> StepResult:
        if callable(self.reward):
            pay_by_function(self.reward, self._batch, result)
        if self._decks.remain:
            self._decks.deal(self._batch, np.flatnonzero(result.deal_ended & ~self.done))
        return result

    def _rows(self, where: ArrayLike | None) -> Ints:
        if where is None:
            return np.arange(len(self))
        return np.flatnonzero(arguments.table_mask(where, len(self)))

    def _seats(self, seat: ArrayLike) -> Ints:
        return arguments.per_table("seat", seat, len(self), 0, self.rules.players - 1)

    def _refusal(self, table: int, action: int) -> HeartsError:
        place = f" at table {table}" if len(self) > 1 else ""
        names = self.rules.action_names
        try:
            self.rules.parse_action(action)
        except HeartsError as error:
            return type(error)(f"Bad action{place}: {error}")
        view = self.view(where=np.arange(len(self)) == table)
        legal = ", ".join(names[index] for index in np.flatnonzero(view.action_mask()))
        return IllegalActionError(
            f"{names[action]} is illegal{place}: {view.why_illegal(action)}. Legal: {legal}."
        )
