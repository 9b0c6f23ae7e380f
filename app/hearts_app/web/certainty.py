"""Telling when a seat's remaining cards can be played in any order, from its `View` alone."""

from hearts_env import View
from hearts_env.cards import SUIT_MASKS, card_mask, highest, lowest


def why_the_rest_is_certain(view: View) -> str | None:
    """For a view of one row: why the seat's plays no longer matter, if that is so."""
    rules, seat = view.rules, view.seat[0]
    playing = view.in_phase("play")[0] and view.to_act[0] == seat
    if not playing or view.hand_sizes[0, seat] < 2 or not view.tricks_done[0]:
        return None
    hand, unseen, scoring = view.hand[0], view.unseen[0], _scoring_cards(view)
    bonus_is_open = rules.no_tricks_bonus and not view.tricks[0].all()
    if not scoring & (hand | unseen | view.trick_cards[0] | view.waiting[0]) and not bonus_is_open:
        return "No points are left to take."
    # Cancelling, drawing and running out of cards can each change who takes a trick.
    if rules.two_decks or rules.stock == "draw_to_follow" or view.stock_size[0]:
        return None
    leads, rivals = view.led_suit[0] < 0, unseen | view.trick_cards[0]
    suits = [(hand & suit, rivals & suit) for suit in SUIT_MASKS if hand & suit and rivals & suit]
    if leads and all(lowest(own) > highest(others) for own, others in suits):
        return "You take all the remaining tricks."
    always_under = all(highest(own) < lowest(others) for own, others in suits)
    if not leads and always_under and not hand & scoring:
        return "You cannot take another trick."
    return None


def _scoring_cards(view: View) -> int:
    rules = view.rules
    if rules.auction:
        return int(SUIT_MASKS[view.penalty_suit[0]])
    with_points = card_mask(card for card, points in enumerate(rules.points) if points)
    return with_points | card_mask(rules.moon_cards or ())
