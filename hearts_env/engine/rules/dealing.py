"""Starting an episode, and shuffling and dealing."""

from hearts_env.engine.dialect import below, cards_between, fill, freshen, pick, shuffle, when
from hearts_env.engine.rules.auction import open_auction
from hearts_env.engine.rules.tricks import open_play
from hearts_env.engine.spec import Spec
from hearts_env.engine.state import (
    NOBODY,
    PASS,
    RUNNING,
    Int,
    Table,
)
from hearts_env.support.seeds import scramble

USUAL_FIRST_DEAL = -1


def table_key(seed: Int, stream: Int) -> Int:
    return scramble(scramble(seed, 1), stream)


def begin_episode(r: Spec, t: Table, first_deal: Int) -> None:
    """Clear the score sheet. A match starts at deal 0, and a lone deal draws its number."""
    t.episode += 1
    drawn = below(scramble(scramble(t.key, t.episode), -1), 1 if r.match else r.deal_cycle)
    t.deal = pick(first_deal == USUAL_FIRST_DEAL, drawn, first_deal)
    t.deals_played = 0
    t.ending = RUNNING
    t.winners = 0
    t.pot = 0
    t.bidder = NOBODY
    fill(t.totals, 0)


def deal_key(t: Table) -> Int:
    """All of a deal's luck: a function of the seed, the stream, the episode and the deal."""
    return scramble(scramble(t.key, t.episode), t.deal)


def shuffle_deck(r: Spec, t: Table) -> None:
    shuffle(t.deck, r.deck, r.deck_size, deal_key(t))


def deal_cards(r: Spec, t: Table) -> None:
    """Deal the deck in blocks and open the first phase. Until a seat acts, it can be redone."""
    freshen(t)
    for seat in range(r.players):
        hand, twice = cards_between(t.deck, seat * r.hand_size, (seat + 1) * r.hand_size)
        t.hand[seat] = hand
        t.hand_sizes[seat] = r.hand_size
        if r.two_decks:
            t.hand_twice[seat] = twice
    dealt = r.players * r.hand_size
    if r.stock:
        t.stock_size = r.deck_size - dealt
    if r.widow:
        t.widow, t.widow_twice = cards_between(t.deck, dealt, r.deck_size)

    if r.auction:
        open_auction(r, t)
    else:
        t.pass_offset = r.pass_offsets[t.deal % r.pass_cycle]
        t.phase = PASS
        t.seat = 0
        for u in when(t, t.pass_offset == 0):
            open_play(r, u)
