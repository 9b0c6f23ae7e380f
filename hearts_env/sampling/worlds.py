"""From placings of the cards to tables that stand where the view does."""

from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hearts_env.cards import N_CARDS, N_RANKS, unpack
from hearts_env.engine.backends.batch import Flags, Ints
from hearts_env.engine.state import NO_ACTION, NOBODY
from hearts_env.game.rules import CARDS_PASSED
from hearts_env.players.agent import Agent
from hearts_env.sampling.clues import Clues, read_clues
from hearts_env.sampling.histories import Histories, Watcher, replay
from hearts_env.sampling.matching import LEAST_WEIGHT, first_placing, shuffled
from hearts_env.support.checks import whole_number
from hearts_env.support.errors import HeartsError
from hearts_env.tables.encodings import Encoding
from hearts_env.tables.tables import Tables
from hearts_env.tables.view import View

MAX_WORLDS = 10**7
# After this many, worlds are steered towards giving the widow's taker fewer cards that it lacked.
FAIR_ATTEMPTS = 50


def sample_worlds(
    view: View,
    count: int,
    rng: np.random.Generator,
    *,
    reward: str = "relative",
    weights: ArrayLike | None = None,
    passer: Agent | None = None,
    watch: Watcher | None = None,
) -> Tables:
    """Return `count` complete tables for each row of a view, with the hidden cards drawn at random.

    Each world agrees with all that the seat knows, and every such way for the cards to lie is about
    equally likely. The worlds of row `i` begin at table `i * count`. They do not reset themselves.

    Args:
        view: What the seats know.
        count: The number of worlds for each row.
        rng: The source of random numbers.
        reward: The reward that the worlds pay, as for `Tables`.
        weights: Positive numbers in shape (n, players, 52). Each card that a seat holds after the
            pass multiplies a world's probability by its weight. A card in no hand has weight 1.
        passer: An agent that chooses what the other seats have put aside, while the pass is still
            going on. Without it, and once the pass is over, their passes are drawn at random.
        watch: A function that is called for the other seats' public moves as the deal is replayed.
            It gets the indices of some worlds, the mover's view in each, and the mover's action.

    >>> import numpy as np
    >>> from hearts_env import Tables, sample_worlds
    >>> view = Tables("standard", 2, seed=0).view()
    >>> worlds = sample_worlds(view, 50, np.random.default_rng(0))
    >>> len(worlds), bool((worlds.view().hand[:50] == view.hand[0]).all())
    (100, True)
    """
    if view.in_phase("over").any():
        raise HeartsError("sample_worlds needs a view of tables in play, and one of these is over.")
    histories = sample_histories(view, count, rng, reward=reward, weights=weights, passer=passer)
    return histories.tables(watch)


def sample_histories(
    view: View,
    count: int,
    rng: np.random.Generator,
    *,
    reward: str = "relative",
    weights: ArrayLike | None = None,
    passer: Agent | None = None,
) -> Histories:
    """As `sample_worlds`, but with the moves that led to each world, for testing models of seats.

    The view may also be of finished deals, such as `view.earlier.deals`. Each mover's hand is then
    exact if every card was played. What stayed hidden, such as the passes between other seats, is
    drawn at random.

    >>> import numpy as np
    >>> from hearts_env import Position, sample_histories
    >>> view = Position.parse("hand S:KQ83 H:K72 D:J84 C:93; plays 2C AC 5C 4C AS").view()
    >>> history, movers, actions = next(sample_histories(view, 2, np.random.default_rng()).moves())
    >>> history.tolist(), movers.seat.tolist()
    ([0, 0, 0, 0, 1, 1, 1, 1], [2, 3, 1, 3, 2, 3, 1, 3])
    """
    count = whole_number("count", count, 1, MAX_WORLDS)
    if not len(view):
        raise HeartsError("Sampling needs a view of at least one table.")
    source, clues = np.arange(len(view)).repeat(count), read_clues(view)
    by_slot = clues.allowed.astype(np.float32)
    if weights is not None:
        by_slot *= _slot_weights(view, clues, weights)
    placing = first_placing(clues.allowed)[source]
    unfit, attempts = np.arange(len(source)), 0
    while len(unfit):
        if (attempts := attempts + 1) > FAIR_ATTEMPTS:
            late = _takers_pool(view, clues, np.arange(len(view)))[:, :, None]
            late = late & clues.not_dealt_to_taker[:, None] & (by_slot > LEAST_WEIGHT)
            by_slot[late] *= 0.8
        placing[unfit] = shuffled(view, placing[unfit], source[unfit], by_slot, clues.settled, rng)
        unfit = np.flatnonzero(_violates_count_clues(view, clues, placing, source))

    items, passes, discards = _decks(view, clues, placing, source, rng)
    cards = np.append(view.rules.deck, NO_ACTION)
    tables = _dealt(view, source, cards[items], reward, int(rng.integers(2**63)))
    passes, viewer = cards[passes], view.seat[source]
    passing = view.in_phase("pass")[source]
    if passer and passing.any():
        for actions in passes.T.copy():
            if (
                unseen := (moving := actions != NO_ACTION) & passing & (tables.seat != viewer)
            ).any():
                actions[unseen] = passer.act(tables._view(None, unseen), rng)
            tables.step(actions, where=moving)
    else:
        replay(tables, passes)
    return Histories(tables, *_script(view, source, cards[discards]))


def _script(view: View, source: Ints, discards: Ints) -> tuple[Ints, Flags]:
    """Each world's moves after the pass, and which of them were public moves of other seats."""
    public, first_trick = view.events.actions[source], view.rules.players
    by_others = (public != NO_ACTION) & (view.events.seats != view.seat[:, None])[source]
    discards = discards[:, (discards != NO_ACTION).any(0)]
    return (
        np.hstack([public[:, :first_trick], discards, public[:, first_trick:]]),
        np.insert(by_others, [first_trick] * discards.shape[1], False, axis=1),
    )


def _slot_weights(view: View, clues: Clues, weights: ArrayLike) -> NDArray[np.float32]:
    """(n, slots, items)."""
    shape, by_seat = (len(view), view.rules.players, N_CARDS), np.asarray(weights)
    numbers = by_seat.shape == shape and by_seat.dtype.kind in "iuf"
    if not numbers or not (np.isfinite(by_seat) & (by_seat > 0)).all():
        raise HeartsError(f"weights must be finite numbers above 0, in the shape {shape}.")
    in_a_hand = (clues.holder != NOBODY) & ~clues.discarded
    by_item = by_seat[:, :, view.rules.deck][np.arange(len(view))[:, None], clues.holder]
    by_item = np.where(in_a_hand[:, :, None], by_item, 1.0)
    # Every world places every item once, so an item's weights may be scaled together.
    most = by_item.max(1, keepdims=True, where=clues.allowed, initial=0)
    return (np.minimum(by_item, most) / most).clip(LEAST_WEIGHT).astype(np.float32)


def _by_slot(by_item: Flags, placing: Ints, source: Ints) -> Flags:
    return by_item[source[:, None], placing]


def _takers_pool(view: View, clues: Clues, source: Ints) -> Flags:
    taker = view.widow_seat[:, None]
    return ((clues.holder == taker) & (taker != NOBODY) & (view.rules.widow == "exchange"))[source]


def _violates_count_clues(view: View, clues: Clues, placing: Ints, source: Ints) -> Flags:
    """The two clues that are about how many, not about which. Worlds that fail are drawn again."""
    rules = view.rules
    late = _by_slot(clues.not_dealt_to_taker, placing, source) & _takers_pool(view, clues, source)
    broken = late.sum(1) > len(rules.deck) - rules.cards_dealt
    if rules.stock == "draw_to_follow":
        # While there is a stock, a follower whose turn it is holds the led suit.
        cards = np.array(rules.deck)
        follows = (cards // N_RANKS == view.led_suit[:, None]) & ~unpack(view.gone)[:, cards]
        held = _by_slot(follows, placing, source) & (clues.holder == view.to_act[:, None])[source]
        broken |= ((view.led_suit >= 0) & (view.stock_size > 0))[source] & ~held.any(1)
    return broken


def _decks(
    view: View, clues: Clues, placing: Ints, source: Ints, rng: np.random.Generator
) -> tuple[Ints, Ints, Ints]:
    """Each world's deck, passes and discards, as items. -1 stands for none."""
    rules, worlds = view.rules, np.arange(len(source))[:, None]
    dealt, players = rules.cards_dealt, rules.players
    discards = np.where(clues.discarded[source], placing, -1)
    in_a_pass = clues.passed_by_viewer | clues.received_by_viewer

    if rules.widow == "exchange":
        # Sort the taker's pool so that the cards which came from the widow end in its slots.
        pool = _takers_pool(view, clues, source)
        lateness = rng.random(placing.shape) + _by_slot(clues.not_dealt_to_taker, placing, source)
        lateness -= 2 * _by_slot(clues.first_trick | in_a_pass, placing, source)
        by_lateness = np.take_along_axis(placing, np.where(pool, lateness, 9).argsort(1), 1)
        placing = placing.copy()
        placing[pool] = by_lateness[np.arange(placing.shape[1]) < pool.sum(1, keepdims=True)]

    # Sort each hand so that the cards of the pass come first, and give those back to their giver.
    hands = placing[:, :dealt].reshape(len(source), players, -1)
    order = rng.random(hands.shape) - in_a_pass[source[:, None, None], hands]
    hands = np.take_along_axis(hands, order.argsort(2), 2)
    passing = view.in_phase("pass")[source, None]
    receivers = (np.arange(players) + view.pass_offset[source, None] * ~passing) % players
    hands[:, :, :CARDS_PASSED] = hands[worlds, receivers, :CARDS_PASSED]
    chosen = np.where(passing, hands.shape[2] - view.hand_sizes[source], CARDS_PASSED)
    chosen *= view.pass_offset[source, None] != 0
    first = hands[:, :, :CARDS_PASSED]
    passes = np.where(np.arange(first.shape[2]) < chosen[:, :, None], first, -1)
    deck = np.hstack([hands.reshape(len(source), -1), placing[:, dealt:]])
    return deck, passes.reshape(len(source), -1), discards


def _dealt(view: View, source: Ints, decks: Ints, reward: str, seed: int) -> Tables:
    """Tables at the start of the view's deal, with its score sheet and these decks."""
    episode = "match" if view.whole_match else "deal"
    tables = Tables(
        view.rules,
        len(source),
        seed=seed,
        episode=episode,
        reward=reward,
        autoreset=False,
        backend=view._batch.name,
        threads=view._batch.threads,
        encoding=cast(Encoding | None, view._encoding) or "default",
        memory=view._memory is not None,
    )
    asked = (view.bids >= 0) & view.rules.auction
    over, rules = view.in_phase("over"), view.rules
    scores = view.scores * over[:, None]
    paid_in = np.where(over, scores.sum(1) * (rules.pot != "none"), view.bids.max(1) * asked.all(1))
    named_the_suit = np.where(over & rules.auction, view.events.seats[:, 0], view.bidder)
    start = {
        "deal": view.deal,
        "deals_played": view.deals_played - over,
        "totals": view.totals - scores,
        "pot": view.pot - paid_in,
        "bidder": np.where(asked.any(1), NOBODY, named_the_suit),
    }
    for field, values in start.items():
        tables._batch[field][:] = values[source]
    tables._batch["deck"][:] = decks
    tables._batch.deal(np.arange(len(source)), None)
    return tables
