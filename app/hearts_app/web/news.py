"""What the engine does between two actions, which a person at a real table would see happen."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from hearts_env import View
from hearts_env.cards import N_RANKS, card_names, parse_cards

News = dict[str, Any]


def news_between(before: View, after: View, scores: Sequence[int] | None) -> list[News]:
    """Each item has `seats` and what they `did`. It holds only what every seat may know.

    `scores` are the deal's, if the action ended it.
    """
    news = [*_draws(before, after), *_widow(before, after)]
    if scores is not None:
        news += [*_last_cards(after), *_pot(after, scores)]
    return news


def _draws(before: View, after: View) -> Iterator[News]:
    if after.rules.stock != "draw_to_follow":
        return
    for seat, cards in enumerate((after.draws[0] - before.draws[0]).tolist()):
        if cards:
            yield _item([seat], f"could not follow suit, and drew {_counted(cards, 'card')}")
    mover = int(before.to_act[0])
    if not after.hand_sizes[0, mover] and not after.in_phase("over")[0]:
        yield _item([mover], "ran out of cards")


def _widow(before: View, after: View) -> Iterator[News]:
    spare = len(after.rules.deck) - after.rules.cards_dealt
    if spare and after.widow_seat[0] != before.widow_seat[0]:
        yield _item([int(after.widow_seat[0])], f"took the widow of {_counted(spare, 'card')}")


def _last_cards(after: View) -> Iterator[News]:
    for seat, taken in enumerate(after.taken[0]):
        if unplayed := parse_cards(card_names(taken & ~after.gone[0])):
            points = sum(after.rules.points[card] for card in unplayed)
            cards = f"{_counted(len(unplayed), 'card')} left in hand and stock"
            yield _item(
                [seat], f"stayed in longest, and took the {cards}: {_counted(points, 'point')}"
            )


def _pot(after: View, scores: Sequence[int]) -> Iterator[News]:
    rules = after.rules
    if rules.pot == "none":
        return
    gained = np.flatnonzero(np.array(scores) < after.points[0] + _bids_paid(after)).tolist()
    if gained:
        yield _item(gained, "won the pot" if len(gained) == 1 else "shared the pot")
    elif rules.auction and after.points[0].max() == N_RANKS:
        taker = int(after.points[0].argmax())
        yield _item([taker], f"took all {N_RANKS} penalty cards, so nobody won the pot")
    else:
        yield _item([], "Nobody won the pot")


def _bids_paid(view: View) -> Any:
    bids = view.bids[0].clip(0) * view.rules.auction
    return bids * (bids == bids.max())


def _item(seats: list[int], did: str) -> News:
    return {"seats": seats, "did": did}


def _counted(count: int, word: str) -> str:
    return f"{count} {word}" if abs(count) == 1 else f"{count} {word}s"
