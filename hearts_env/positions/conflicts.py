"""Refusing a position that cannot be, with the card and the rule."""

from collections import Counter

import numpy as np

from hearts_env.cards import CARD_NAMES, N_CARDS, card_names, suit_cards
from hearts_env.engine.backends.batch import Flags, Ints
from hearts_env.engine.state import NOBODY
from hearts_env.game.rules import CARDS_PASSED, Rules
from hearts_env.positions.facts import Facts
from hearts_env.positions.public_play import DRAW_HINT, PublicPlay
from hearts_env.sampling.clues import Clues, read_clues
from hearts_env.support.errors import HeartsError
from hearts_env.tables.refusals import SUIT_NAMES
from hearts_env.tables.score_sheet import check_partners
from hearts_env.tables.view import View

MOST_REASONS = 3


def check_alone(told: Facts) -> None:
    """What can be checked without following the play."""
    rules = told.rules
    mechanisms = {
        "drawn": rules.stock != "none",
        "widow": rules.widow != "none",
        "discards": rules.widow == "exchange",
        "pot": rules.pot != "none",
        "bidder": rules.auction,
    }
    for name, exists in mechanisms.items():
        if not exists and (getattr(told, name) or (name, told.bidder) == ("bidder", 0)):
            raise HeartsError(f"{name} has no meaning in {rules.name}. Leave it out.")
    for name in ("seat", "bidder", "opener"):
        if (getattr(told, name) or 0) >= rules.players:
            raise HeartsError(f"{name} must be from 0 to {rules.players - 1}.")
    _check_the_match(told, rules)

    deck, plays = _deck(rules), tuple(move for move in told.plays if move in CARD_NAMES)
    face_down = told.discards if rules.widow == "exchange" else told.widow
    for card in (*told.hand, *plays, *told.passed, *told.received, *face_down):
        if card not in deck:
            raise HeartsError(f"{card} is not in the deck of {rules.name}, {rules.players} seats.")
    for card in Counter(told.hand + plays + face_down) - deck:
        places = {"in the hand": told.hand, "played": plays, "face down": face_down}
        counts = {name: cards.count(card) for name, cards in places.items() if card in cards}
        where = " and ".join(f"{name} {n} times" if n > 1 else name for name, n in counts.items())
        raise HeartsError(f"{card} is {where}, but the deck has only {deck[card]}.")


def _check_the_match(told: Facts, rules: Rules) -> None:
    if told.totals is None:
        if told.deals_played:
            raise HeartsError("deals_played belongs to a match. Give the totals too.")
        return
    if len(told.totals) != rules.players:
        raise HeartsError(f"totals must be {rules.players} numbers, not {len(told.totals)}.")
    if rules.target and max(told.totals) >= rules.target:
        raise HeartsError(
            f"A total of {max(told.totals)} is too high: {rules.target} ends a match."
        )
    if rules.deals and (told.deals_played or 0) >= rules.deals:
        raise HeartsError(f"deals_played is too high: a match ends after {rules.deals} deals.")
    check_partners(rules, np.array(told.totals))


def check_with_play(told: Facts, view: View, play: PublicPlay) -> None:
    _check_own_cards(told, view)
    _check_counts(told, view)
    if play.must_follow and not view.hand[0] & suit_cards(view.led_suit[0]):
        raise HeartsError(
            f"The hand has no {SUIT_NAMES[view.led_suit[0]]}, but while there is a stock, a seat "
            f"draws until it can follow. {DRAW_HINT}"
        )
    clues = read_clues(view)
    _check_room(view, clues, play)
    if view.rules.widow == "exchange" and view.widow_seat[0] != NOBODY:
        _check_first_trick_of_taker(view, clues, play)


def _check_own_cards(told: Facts, view: View) -> None:
    """The cards that came to the seat are its own, and those that it passed are not."""
    seat, players = int(view.seat[0]), view.rules.players
    own = Counter(told.hand + told.discards) + _played_by(view, seat)
    if view.rules.stock != "none":
        # When a deal ends early, the last seat in takes its own hand without playing it.
        own += Counter(card_names(view.taken[0, seat] & ~view.gone[0]))
    taken_up = told.widow if view.rules.widow == "exchange" else ()
    for name, cards in (("received", told.received), ("drawn", told.drawn), ("widow", taken_up)):
        for card in Counter(cards) - own:
            raise HeartsError(f"{card} is in {name}, but seat {seat} neither holds nor played it.")
        own -= Counter(cards)
    receiver = (seat + view.pass_offset[0]) % players
    elsewhere = Counter(told.hand + told.discards + told.widow * (not taken_up))
    for other in set(range(players)) - {receiver}:
        elsewhere += _played_by(view, other)
    for card in Counter(told.passed) - (_deck(view.rules) - elsewhere):
        raise HeartsError(
            f"Seat {seat} passes {card} to seat {receiver}, so no other seat can hold or play it."
        )


def _check_counts(told: Facts, view: View) -> None:
    rules, seat = view.rules, view.seat[0]
    spare = (len(rules.deck) - rules.cards_dealt) * (view.widow_seat[0] == seat)
    exchanges = rules.widow == "exchange"
    discards = len(told.discards) if view.in_phase("discard")[0] else spare * exchanges
    own = "Give what the seat to act holds now, and every card played."
    hand = DRAW_HINT if rules.stock == "draw_to_follow" else own
    taker = "The first trick's winner takes the widow"
    if exchanges:
        taker += ", and discards as many"
    for name, wanted, needed, rule in (
        ("passed", min(len(told.passed), CARDS_PASSED), True, "Check the pass."),
        ("received", CARDS_PASSED, False, "Give all or none."),
        ("discards", discards, True, f"{taker}."),
        ("widow", spare, not exchanges, f"{taker}."),
        ("drawn", view.draws[0, seat], False, "Give all or none."),
        ("hand", view.hand_sizes[0, seat], True, hand),
    ):
        given = len(getattr(told, name))
        if given != wanted and (given or needed):
            cards = f"{wanted} card{'s' * int(wanted != 1)}"
            raise HeartsError(f"{name} must be {cards} here, not {given}. {rule}")


def _check_room(view: View, clues: Clues, play: PublicPlay) -> None:
    """Every card needs a place of its own, with a seat that has not shown that it lacks it."""
    allowed, opener = clues.allowed[0], _opener(view)
    homeless = np.flatnonzero(~allowed.any(0))[:1]
    crowd = homeless if len(homeless) else _items_with_too_few_slots(allowed)
    if not len(crowd):
        return
    owners = clues.owner[0, crowd]
    if view.rules.first_lead != "eldest" and crowd.tolist() == [0]:
        fault = f"seat {opener} cannot hold it"
        if clues.last_ban[0, opener, 0] >= 0:
            fault = play.showed_lacking(clues.last_ban[0, opener, 0] // 2, view.rules.deck[0])
        raise HeartsError(f"Whoever holds {_named(view, crowd)} leads first, but {fault}.")
    named = crowd[owners == NOBODY] if (owners == NOBODY).any() else crowd
    reasons = []
    for seat in range(view.rules.players):
        its = (owners == seat) | ((owners == NOBODY) & (seat != view.seat[0]))
        bans = np.where(its, clues.last_ban[0, seat, crowd], -1)
        if bans.max() >= 0:
            card = view.rules.deck[crowd[bans == bans.max()].max()]
            reasons.append(play.showed_lacking(bans.max() // 2, card))
    if len(crowd) > 1:
        fault = f"There is no room in the hands for all of {_named(view, named)}"
    elif owners[0] == NOBODY:
        fault = f"{_named(view, named)} has not been played, and no seat can hold it"
    else:
        fault = f"Seat {owners[0]} cannot have held {_named(view, named)}"
    because = "; ".join(reasons[:MOST_REASONS]) or "the draws do not allow it"
    raise HeartsError(f"{fault}: {because}.")


def _items_with_too_few_slots(allowed: Flags) -> Ints:
    """Some items that have too few slots between them, if there are any."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    item_in = maximum_bipartite_matching(csr_array(allowed), perm_type="column")
    crowd = np.setdiff1d(np.arange(len(allowed)), item_in)[:1]
    while len(rivals := np.union1d(crowd, item_in[allowed[:, crowd].any(1)])) > len(crowd):
        crowd = rivals
    return crowd


def _check_first_trick_of_taker(view: View, clues: Clues, play: PublicPlay) -> None:
    """What the widow's taker lacked in the first trick, it can only have got from the widow."""
    from scipy.optimize import linear_sum_assignment

    rules, taker, late = view.rules, view.widow_seat[0], clues.not_dealt_to_taker[0]
    dealt = clues.first_trick[0] | clues.passed_by_viewer[0] | clues.received_by_viewer[0]
    costs = np.where(clues.allowed[0], (clues.holder[0] == taker)[:, None] & late, np.inf)
    slots, items = linear_sum_assignment(costs)
    from_widow = items[costs[slots, items] > 0]
    if len(from_widow) <= len(rules.deck) - rules.cards_dealt:
        from_widow = from_widow[dealt[from_widow]]
    if len(from_widow):
        cards, event = np.array(rules.deck)[from_widow], (view.events.seats[0] == taker).argmax()
        unexplained = [card for card in cards.tolist() if not view.widow[0] >> card & 1]
        if not unexplained:
            raise HeartsError(f"{_named(view, from_widow)} was played before the widow was taken.")
        raise HeartsError(
            f"Seat {taker} cannot have held {_named(view, from_widow)}, even with the widow: "
            f"{play.showed_lacking(int(event), unexplained[0])}."
        )


def _opener(view: View) -> int:
    return int(view.events.seats[0, 0] if view.events.leads[0, 0] else view.leader[0])


def _deck(rules: Rules) -> Counter[str]:
    return Counter(card_names(rules.deck_mask, rules.deck_mask * rules.two_decks))


def _played_by(view: View, seat: int) -> Counter[str]:
    actions = view.events.actions[view.events.seats == seat].tolist()
    return Counter(CARD_NAMES[action] for action in actions if 0 <= action < N_CARDS)


def _named(view: View, items: Ints) -> str:
    return " ".join(CARD_NAMES[view.rules.deck[item]] for item in sorted(items))
